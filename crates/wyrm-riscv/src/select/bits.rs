//! Logic, shifts, and counting and reordering bits.

use wyrm_codegen::mir::VReg;
use wyrm_ir::target::Features;
use wyrm_ir::{Block, Intrinsic, Opcode, Type, Value};

use super::build::args;
use super::{Selector, by_width};
use crate::encoding::Form;

impl Selector<'_> {
    /// If `value` is the complement of a whole word and has one user, that word.
    fn as_complement(&self, value: Value) -> Option<Value> {
        let inst = &self.f[value];
        let is_possible = self.has(Features::ZBB) && self.can_fold(value, Opcode::Xor);
        let is_plain = inst.ty != Type::I1 && !self.has_detour(value);
        (is_possible && is_plain && self.f.as_i64(inst.arg(1)) == Some(-1)).then(|| inst.arg(0))
    }

    /// All 64 bits of the result are those of the operation on the operands' registers.
    pub(super) fn logic(&mut self, value: Value) {
        let (opcode, [a, b]) = (self.f.opcode(value), self.f[value].args());
        let [plain, immediate, inverting, one_bit] = match opcode {
            Opcode::And => [Form::And, Form::Andi, Form::Andn, Form::Bclri],
            Opcode::Or => [Form::Or, Form::Ori, Form::Orn, Form::Bseti],
            _ => [Form::Xor, Form::Xori, Form::Xnor, Form::Binvi],
        };
        let number = self.canonical(b);
        let changed = number.map_or(0, |it| if opcode == Opcode::And { !it } else { it });
        if opcode == Opcode::And && number.is_some_and(|mask| self.mask_by_shifts(value, a, mask)) {
            return;
        }
        let (form, args) = if let Some(number) = self.small(b) {
            (immediate, args![self.reg(a), number])
        } else if self.has(Features::ZBS) && changed.count_ones() == 1 {
            (one_bit, args![self.reg(a), changed.trailing_zeros() as i32])
        } else if let Some((kept, inverted)) =
            [(a, b), (b, a)].into_iter().find_map(|(a, b)| Some((a, self.as_complement(b)?)))
        {
            (inverting, args![self.reg(kept), self.reg(inverted)])
        } else {
            (plain, args![self.reg(a), self.reg(b)])
        };
        self.define(value, form, args);
    }

    /// Keeps a run of bits at either end of a word without loading a mask, if that is no slower.
    fn mask_by_shifts(&mut self, value: Value, source: Value, mask: i64) -> bool {
        let (width, bits) = (mask.trailing_ones(), self.f.ty(value).bits());
        let is_low = mask > 0 && width == mask.count_ones();
        let (is_large, is_once) =
            (self.small(self.f[value].arg(1)).is_none(), self.hoisting_point() == Block::NONE);
        let has_own =
            width == 16 && self.has(Features::ZBB) || width == 32 && self.has(Features::ZBA);
        let result = self.vreg(value);
        match self.as_shift(source, Opcode::LShr) {
            Some((whole, lowest)) if mask == 1 && self.has(Features::ZBS) => {
                let whole = self.reg(whole);
                self.emit_to(result, Form::Bexti, &args![whole, lowest as i32]);
            }
            Some((whole, lowest)) if is_low && (is_large || bits < 32) => {
                let whole = self.reg(whole);
                self.extract(result, whole, lowest..bits.min(lowest + width), 0, false);
            }
            _ if is_low && is_large && (is_once || has_own) => {
                let source = self.reg(source);
                self.extend(result, source, width, false);
            }
            _ if is_once
                && i32::try_from(mask).is_err()
                && mask.leading_ones() == mask.count_ones() =>
            {
                let (source, zeros) = (self.reg(source), mask.trailing_zeros() as i32);
                let down = self.int(Form::Srli, args![source, zeros]);
                self.emit_to(result, Form::Slli, &args![down, zeros]);
            }
            _ => return false,
        }
        true
    }

    /// Shifts 64 bits, which may first have to be made from fewer.
    pub(super) fn shift_left(&mut self, result: VReg, x: Value, amount: u32) {
        let narrow = self.as_unsigned(x).map(|it| (it, self.f.ty(it).bits()));
        let (form, x) = match narrow {
            Some((word, 32)) if self.has(Features::ZBA) => (Form::SlliUw, word),
            Some((narrow, bits)) if bits + amount >= 64 => (Form::Slli, narrow),
            Some((narrow, bits @ 16..)) => {
                let narrow = self.reg(narrow);
                return self.extract(result, narrow, 0..bits, amount, false);
            }
            _ => (Form::Slli, x),
        };
        let x = self.reg(x);
        self.emit_to(result, form, &args![x, amount as i32]);
    }

    /// The register for the amount of a shift of `bits` bits, of which only the low bits count.
    fn amount(&mut self, mut amount: Value, bits: u32) -> VReg {
        let needed = u64::from(bits.max(32) - 1);
        loop {
            let inst = &self.f[amount];
            let changes_nothing = match inst.opcode {
                Opcode::ZExt | Opcode::SExt => self.f.ty(inst.arg(0)) != Type::I1,
                Opcode::And => self.f.as_u64(inst.arg(1)).is_some_and(|it| it & needed == needed),
                _ => false,
            };
            if !(changes_nothing && self.can_fold(amount, inst.opcode)) {
                return self.reg(amount);
            }
            amount = inst.arg(0);
        }
    }

    pub(super) fn shift(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let ([x, amount], ty, is_signed) = (inst.args(), inst.ty, inst.opcode == Opcode::AShr);
        let [by_register, by_number] = match inst.opcode {
            Opcode::Shl => by_width(ty, [Form::Sll, Form::Slli], [Form::Sllw, Form::Slliw]),
            Opcode::LShr => by_width(ty, [Form::Srl, Form::Srli], [Form::Srlw, Form::Srliw]),
            _ => by_width(ty, [Form::Sra, Form::Srai], [Form::Sraw, Form::Sraiw]),
        };
        let Some(number) = self.f.as_u64(amount).map(|it| it as u32 % ty.bits()) else {
            let x =
                if inst.opcode == Opcode::Shl { self.reg(x) } else { self.as_word(x, is_signed) };
            let amount = self.amount(amount, ty.bits());
            return self.emit_to(result, by_register, &args![x, amount]);
        };
        let form = match (inst.opcode, ty.bits()) {
            (Opcode::Shl, 64) => return self.shift_left(result, x, number),
            (Opcode::Shl, 32) => by_number,
            (Opcode::Shl, _) => Form::Slli,
            (_, 32..) => by_number,
            _ if self.is_extended(x, is_signed) => {
                if is_signed {
                    Form::Srai
                } else {
                    Form::Srli
                }
            }
            (_, bits) => {
                let x = self.reg(x);
                return self.extract(result, x, number..bits, 0, is_signed);
            }
        };
        let x = self.reg(x);
        self.emit_to(result, form, &args![x, number as i32]);
    }

    pub(super) fn rotate(&mut self, value: Value, is_left: bool) {
        let ([x, _, amount], ty) = (self.f[value].args(), self.f.ty(value));
        let x = self.reg(x);
        if let Some(amount) = self.f.as_u64(amount).map(|it| it as u32) {
            let right = (if is_left { amount.wrapping_neg() } else { amount }) % ty.bits();
            return self.define(
                value,
                by_width(ty, Form::Rori, Form::Roriw),
                args![x, right as i32],
            );
        }
        let form = if is_left {
            by_width(ty, Form::Rol, Form::Rolw)
        } else {
            by_width(ty, Form::Ror, Form::Rorw)
        };
        let amount = self.amount(amount, ty.bits());
        self.define(value, form, args![x, amount]);
    }

    pub(super) fn count_or_swap(&mut self, value: Value, intrinsic: Intrinsic) {
        let (x, ty) = (self.reg(self.f[value].arg(0)), self.f.ty(value));
        let form = match intrinsic {
            Intrinsic::Ctlz => by_width(ty, Form::Clz, Form::Clzw),
            Intrinsic::Cttz => by_width(ty, Form::Ctz, Form::Ctzw),
            Intrinsic::Ctpop => by_width(ty, Form::Cpop, Form::Cpopw),
            _ if ty == Type::I64 => Form::Rev8,
            _ => {
                let swapped = self.int(Form::Rev8, args![x]);
                return self.define(value, Form::Srai, args![swapped, 32]);
            }
        };
        self.define(value, form, args![x]);
    }
}
