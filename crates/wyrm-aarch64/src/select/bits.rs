//! Logic, shifts, bit fields, and counting and reordering bits.

use wyrm_codegen::mir::VReg;
use wyrm_ir::{Intrinsic, Opcode, Type, Value};

use super::build::{Arg, args};
use super::{Selector, wide_size};
use crate::encoding::{Form, HALF, Shift, bit_range, bitmask};

impl Selector<'_> {
    /// If `value` is the complement of a word and has one user, that word.
    fn as_complement(&self, value: Value) -> Option<Value> {
        let inst = &self.f[value];
        (self.can_fold(value, Opcode::Xor)
            && inst.ty.bits() >= 32
            && self.f.as_i64(inst.arg(1)) == Some(-1))
        .then(|| inst.arg(0))
    }

    /// If `value` is a rotation of a word by a constant and has one user, that word and the amount
    /// to the right.
    fn as_rotation(&self, value: Value) -> Option<(Value, u32)> {
        let (inst, bits) = (&self.f[value], self.f.ty(value).bits());
        let intrinsic =
            inst.intrinsic().filter(|it| matches!(it, Intrinsic::Fshl | Intrinsic::Fshr))?;
        let ([word, other, amount], is_left) = (inst.args(), intrinsic == Intrinsic::Fshl);
        let amount = self.f.as_u64(amount)? as u32;
        (word == other && bits >= 32 && self.can_fold(value, inst.opcode))
            .then_some((word, if is_left { amount.wrapping_neg() } else { amount } % bits))
    }

    /// If `value` is a word with some bits masked off and has one user, that word and the mask.
    fn as_masked(&self, value: Value) -> Option<(Value, u64)> {
        let [word, mask] = self.can_fold(value, Opcode::And).then(|| self.f[value].args())?;
        Some((word, self.f.as_u64(mask)?))
    }

    /// If `value` replaces a run of one word's bits with some of another's: the two, and how.
    fn as_insertion(&self, value: Value) -> Option<(Value, Value, Form, i32)> {
        let (inst, bits) = (&self.f[value], self.f.ty(value).bits());
        let [a, b] = (inst.opcode == Opcode::Or).then(|| inst.args())?;
        [[a, b], [b, a]].into_iter().find_map(|[kept, new]| {
            let ((whole, kept), (new, mask @ 1..)) = (self.as_masked(kept)?, self.as_masked(new)?)
            else {
                return None;
            };
            let (lowest, width) = (mask.trailing_zeros(), mask.count_ones());
            (kept ^ mask == u64::MAX >> (64 - bits) && (mask >> lowest).trailing_ones() == width)
                .then_some(())?;
            match (lowest, self.as_shift(new)) {
                (0, Some((field, Shift::Lsr, from))) if from + width <= bits => {
                    Some((whole, field, Form::Bfxil, bit_range(from, width)))
                }
                (0, _) => Some((whole, new, Form::Bfxil, bit_range(0, width))),
                (_, Some((field, Shift::Lsl, by))) if by == lowest => {
                    Some((whole, field, Form::Bfi, bit_range(lowest, width)))
                }
                _ => None,
            }
        })
    }

    pub(super) fn logic(&mut self, value: Value) {
        let (inst, size) = (&self.f[value], wide_size(self.f.ty(value)));
        let [plain, inverting, immediate] = match inst.opcode {
            Opcode::And => [Form::And, Form::Bic, Form::AndImm],
            Opcode::Or => [Form::Orr, Form::Orn, Form::OrrImm],
            _ => [Form::Eor, Form::Eon, Form::EorImm],
        };
        let [mut a, mut b] = inst.args();
        let is_shifted = self.as_shift(a).is_some() || self.as_rotation(a).is_some();
        if self.as_complement(a).is_some()
            || is_shifted && !self.f.is_constant(b) && self.as_complement(b).is_none()
        {
            (a, b) = (b, a);
        }
        let [source, constant] = inst.args();
        let number = self.f.as_u64(constant);
        if let (Opcode::And, Some(mask @ 1..), Some((whole, Shift::Lsr, lowest))) =
            (inst.opcode, number, self.as_shift(source))
            && mask.wrapping_add(1).is_power_of_two()
        {
            let range = bit_range(lowest, mask.count_ones().min((8 << size) - lowest));
            let whole = self.reg(whole);
            self.define(value, Form::Ubfx, size, args![whole, range]);
        } else if let (Opcode::And, Some(mask @ 1..), Some((whole, Shift::Lsl, lowest))) =
            (inst.opcode, number, self.as_shift(source))
            && (mask >> lowest).checked_add(1).is_some_and(|it| it > 1 && it.is_power_of_two())
        {
            let args = args![self.reg(whole), bit_range(lowest, (mask >> lowest).count_ones())];
            self.define(value, Form::Ubfiz, size, args);
        } else if let Some((whole, field, form, range)) = self.as_insertion(value) {
            let (registers, field) = ([self.vreg(value), self.reg(whole)], self.reg(field));
            self.modify(registers, form, size, args![field, range]);
        } else if let Some(mask) = number.and_then(|it| bitmask(it, size)) {
            let source = self.reg(source);
            self.define(value, immediate, size, args![source, mask]);
        } else if inst.opcode == Opcode::Xor && number == Some(u64::MAX >> (64 - (8 << size))) {
            let source = self.shifted(source);
            self.define(value, Form::Mvn, size, [source]);
        } else {
            let (form, b) = self.as_complement(b).map_or((plain, b), |it| (inverting, it));
            let b = match self.as_rotation(b) {
                Some((word, amount)) => Arg::Read(self.reg(word), Shift::Ror.by(amount)),
                None => self.shifted(b),
            };
            let args = args![self.reg(a), b];
            self.define(value, form, size, args);
        }
    }

    pub(super) fn shift(&mut self, value: Value) {
        let (inst, size) = (&self.f[value], wide_size(self.f.ty(value)));
        let ([x, amount], bits) = (inst.args(), inst.ty.bits());
        let Some(amount) = self.f.as_u64(amount).map(|it| it as u32 % bits) else {
            // Only the low five or six bits of the amount count.
            let (form, x) = match inst.opcode {
                Opcode::Shl => (Form::Lsl, self.reg(x)),
                Opcode::LShr => (Form::Lsr, self.widened(x, false)),
                _ => (Form::Asr, self.widened(x, true)),
            };
            let amount = self.shift_amount(amount, bits);
            return self.define(value, form, size, args![x, amount]);
        };
        let extract = if inst.opcode == Opcode::LShr { Form::Ubfx } else { Form::Sbfx };
        let (form, x, field) = match (inst.opcode, self.as_shift(x)) {
            (Opcode::Shl, _) if let Some((narrow, extend)) = self.as_extension(x) => {
                let range = bit_range(amount, (8 << extend.size).min(bits - amount));
                (if extend.is_signed { Form::Sbfiz } else { Form::Ubfiz }, narrow, range)
            }
            (Opcode::Shl, _)
                if let Some((whole, mask @ 1..)) = self.as_masked(x)
                    && mask.wrapping_add(1).is_power_of_two() =>
            {
                (Form::Ubfiz, whole, bit_range(amount, mask.count_ones().min(bits - amount)))
            }
            (Opcode::Shl, _) => (Form::LslImm, x, amount as i32),
            (_, Some((whole, Shift::Lsl, up))) if up <= amount => {
                (extract, whole, bit_range(amount - up, bits - amount))
            }
            _ if bits < 32 => (extract, x, bit_range(amount, bits - amount)),
            (Opcode::LShr, _) => (Form::LsrImm, x, amount as i32),
            _ => (Form::AsrImm, x, amount as i32),
        };
        let x = self.reg(x);
        self.define(value, form, size, args![x, field]);
    }

    /// A register with the bits of `amount` that a shift of a word of this width looks at.
    fn shift_amount(&mut self, mut amount: Value, bits: u32) -> VReg {
        let needed = u64::from(bits.max(32) - 1);
        loop {
            let inst = &self.f[amount];
            amount = match inst.opcode {
                Opcode::ZExt | Opcode::SExt
                    if self.f.ty(inst.arg(0)) != Type::I1 && self.uses[amount] == 1 =>
                {
                    inst.arg(0)
                }
                Opcode::And
                    if let Some((whole, mask)) = self.as_masked(amount)
                        && mask & needed == needed =>
                {
                    whole
                }
                Opcode::Sub
                    if self.can_fold(amount, Opcode::Sub)
                        && self.f.as_u64(inst.arg(0)).is_some_and(|it| it & needed == 0) =>
                {
                    let subtrahend = self.reg(inst.arg(1));
                    return self.int(Form::Neg, 2, args![subtrahend]);
                }
                _ => return self.reg(amount),
            };
        }
    }

    /// One of fewer than 32 bits is a rotation.
    pub(super) fn funnel_shift(&mut self, value: Value, is_left: bool) {
        let ([high, low, amount], ty) = (self.f[value].args(), self.f.ty(value));
        let (size, bits) = (wide_size(ty), ty.bits());
        let [mut a, mut b] = [high, low].map(|it| self.widened(it, false));
        // Copies side by side rotate as one does.
        for width in [8, 16].into_iter().filter(|&width| width >= bits) {
            a = self.int(Form::Orr, 2, args![a, Arg::Read(a, Shift::Lsl.by(width))]);
            b = a;
        }
        if let Some(amount) = self.f.as_u64(amount).map(|it| it as u32 % bits) {
            let (b, right) = if is_left && amount == 0 {
                (a, 0)
            } else {
                (b, if is_left { bits - amount } else { amount })
            };
            return self.define(value, Form::Extr, size, args![a, b, right as i32]);
        }
        let amount = self.reg(amount);
        if high == low {
            let right = if is_left { self.int(Form::Neg, 2, args![amount]) } else { amount };
            return self.define(value, Form::Ror, size, args![a, right]);
        }
        // The other half moves by one and then by the rest, which works for an amount of zero too.
        let ([main, other], [forward, by_one, backward]) = match is_left {
            true => ([a, b], [Form::Lsl, Form::LsrImm, Form::Lsr]),
            false => ([b, a], [Form::Lsr, Form::LslImm, Form::Lsl]),
        };
        let (main, other) =
            (self.int(forward, size, args![main, amount]), self.int(by_one, size, args![other, 1]));
        let rest = self.int(Form::Mvn, 2, args![amount]);
        let other = self.int(backward, size, args![other, rest]);
        self.define(value, Form::Orr, size, args![main, other]);
    }

    pub(super) fn count_or_reverse(&mut self, value: Value, intrinsic: Intrinsic) {
        let (x, ty) = (self.reg(self.f[value].arg(0)), self.f.ty(value));
        let size = wide_size(ty);
        let (form, x) = match (intrinsic, ty.bits()) {
            (Intrinsic::ByteSwap, 16) => (Form::Rev16, x),
            (Intrinsic::ByteSwap, 32) => (Form::RevW, x),
            (Intrinsic::ByteSwap, _) => (Form::RevX, x),
            (Intrinsic::BitReverse, _) => (Form::Rbit, x),
            (Intrinsic::Ctlz, _) => (Form::Clz, x),
            (Intrinsic::Cttz, _) => (Form::Clz, self.int(Form::Rbit, size, args![x])),
            _ => {
                let bytes = self.simd(
                    if size == 3 { Form::FmovFromX } else { Form::FmovFromW },
                    size,
                    args![x],
                );
                let counts = self.simd(Form::CntV, HALF, args![bytes]);
                let total = self.simd(Form::Addv, HALF, args![counts]);
                return self.define(value, Form::FmovToW, 2, args![total]);
            }
        };
        self.define(value, form, size, args![x]);
    }
}
