//! Sums, products and quotients. One on fewer than 64 bits ends with a 32-bit instruction.

use wyrm_codegen::Error;
use wyrm_codegen::mir::VReg;
use wyrm_codegen::registers::Class;
use wyrm_ir::target::Features;
use wyrm_ir::{Block, Flags, Intrinsic, Opcode, Type, Value};

use super::build::{ZERO, args};
use super::{Selector, by_width};
use crate::encoding::{Form, is_small};

/// The sums whose first operand is shifted by 0 to 3, plain and from an unsigned word.
const SHIFTED_SUMS: [[Form; 4]; 2] = [
    [Form::Add, Form::Sh1add, Form::Sh2add, Form::Sh3add],
    [Form::AddUw, Form::Sh1addUw, Form::Sh2addUw, Form::Sh3addUw],
];

impl Selector<'_> {
    /// If `value` is this shift by a constant and has no other user, what is shifted and how far.
    pub(super) fn as_shift(&self, value: Value, opcode: Opcode) -> Option<(Value, u32)> {
        let inst = self.can_fold(value, opcode).then(|| &self.f[value])?;
        Some((inst.arg(0), self.f.as_u64(inst.arg(1))? as u32 % inst.ty.bits()))
    }

    /// If `value` takes instructions to add zeros to a narrower one that its user could add, that.
    pub(super) fn as_unsigned(&mut self, value: Value) -> Option<Value> {
        let inst = &self.f[value];
        let is_cheap = inst.flags.contains(Flags::NNEG) || self.is_wanted(value);
        (self.can_fold(value, Opcode::ZExt) && !is_cheap && self.alias(value).is_none())
            .then(|| inst.arg(0))
    }

    pub(super) fn add_or_subtract(&mut self, value: Value) {
        let (ty, [a, b]) = (self.f.ty(value), self.f[value].args());
        if self.f.opcode(value) == Opcode::Sub {
            let args = [a, b].map(|it| self.reg_or_zero(it));
            return self.define(value, by_width(ty, Form::Sub, Form::Subw), args);
        }
        let is_rich = |this: &mut Self, it| {
            this.as_shift(it, Opcode::Shl).is_some() || this.as_unsigned(it).is_some()
        };
        let swaps = self.f.is_constant(a)
            || !self.f.is_constant(b) && self.has(Features::ZBA) && is_rich(self, a);
        let (a, b) = if swaps { (b, a) } else { (a, b) };
        if let Some(number) = self.f.as_i64(b) {
            self.add_number(value, a, number);
        } else if ty == Type::I64 {
            self.add_scaled(value, a, b, 0);
        } else {
            let args = args![self.reg(a), self.reg(b)];
            self.define(value, Form::Addw, args);
        }
    }

    fn add_number(&mut self, value: Value, base: Value, number: i64) {
        let (ty, base) = (self.f.ty(value), self.reg(base));
        let (form, half) = (by_width(ty, Form::Addi, Form::Addiw), number / 2);
        if is_small(number) {
            self.define(value, form, args![base, number as i32]);
        } else if is_small(half) && is_small(number - half) && self.hoisting_point() == Block::NONE
        {
            let partial = self.int(form, args![base, half as i32]);
            self.define(value, form, args![partial, (number - half) as i32]);
        } else {
            let number = self.number(number);
            self.define(value, by_width(ty, Form::Add, Form::Addw), args![base, number]);
        }
    }

    /// `base + (index << amount)`, in 64 bits.
    fn add_scaled(&mut self, value: Value, base: Value, index: Value, amount: u32) {
        let (index, amount) = match self.as_shift(index, Opcode::Shl) {
            Some((inner, more)) if amount + more < 64 => (inner, amount + more),
            _ => (index, amount),
        };
        let (base, is_fused) = (self.reg(base), self.has(Features::ZBA) && amount < 4);
        if is_fused {
            let word = self.as_unsigned(index).filter(|&it| self.f.ty(it) == Type::I32);
            let (form, index) = (
                SHIFTED_SUMS[usize::from(word.is_some())][amount as usize],
                self.reg(word.unwrap_or(index)),
            );
            return self.define(value, form, args![index, base]);
        }
        let scaled = if amount == 0 { self.reg(index) } else { self.temporary(Class::Int) };
        if amount > 0 {
            self.shift_left(scaled, index, amount);
        }
        self.define(value, Form::Add, args![scaled, base]);
    }

    pub(super) fn pointer_add(&mut self, value: Value) -> Result<(), Error> {
        let ([base, index], scale) = (self.f[value].args(), self.f[value].scale());
        if let Some(index) = self.f.as_i64(index) {
            self.add_number(value, base, index.wrapping_mul(scale.into()));
        } else if scale.is_power_of_two() {
            self.add_scaled(value, base, index, scale.ilog2());
        } else {
            let index = self.reg(index);
            let args = args![self.times(value, index, scale.into())?, self.reg(base)];
            self.define(value, Form::Add, args);
        }
        Ok(())
    }

    /// Multiplies by a constant, for `value`. Two quick instructions beat a product, as do three
    /// where the factor would have to be loaded first.
    fn times(&mut self, value: Value, x: VReg, factor: i64) -> Result<VReg, Error> {
        let (ty, low) = (self.f.ty(value), factor.trailing_zeros() % 64);
        let (odd, has_room) = (factor >> low, low == 0 || !self.has(Features::RV_M));
        let [shift, sum, difference] =
            by_width(ty, [Form::Slli, Form::Add, Form::Sub], [Form::Slliw, Form::Addw, Form::Subw]);
        let power = |number: i64| {
            (number > 1 && number.count_ones() == 1)
                .then(|| number.ilog2() as i32)
                .filter(|&it| it < by_width(ty, 64, 32))
        };
        let product = match (power(odd.wrapping_sub(1)), power(odd.wrapping_add(1))) {
            _ if odd == 1 => return Ok(self.int(shift, args![x, low as i32])),
            (Some(log @ 1..4), _) if self.has(Features::ZBA) && ty.bits() == 64 => {
                self.int(SHIFTED_SUMS[0][log as usize], args![x, x])
            }
            (above, below) if has_room && let Some(log) = above.or(below) => {
                let shifted = self.int(shift, args![x, log]);
                self.int(if above.is_some() { sum } else { difference }, args![shifted, x])
            }
            _ => {
                self.require(Features::RV_M, "M", value)?;
                let factor = self.number(factor);
                return Ok(self.int(by_width(ty, Form::Mul, Form::Mulw), args![x, factor]));
            }
        };
        Ok(if low == 0 { product } else { self.int(shift, args![product, low as i32]) })
    }

    pub(super) fn multiply(&mut self, value: Value) -> Result<(), Error> {
        let (inst, [a, b]) = (&self.f[value], self.f[value].args());
        let x = self.reg(a);
        let form = match inst.opcode {
            Opcode::MulHighU => Form::Mulhu,
            Opcode::MulHighS => Form::Mulh,
            _ if let Some(factor) = self.f.as_i64(b) => {
                let product = self.times(value, x, factor)?;
                self.finish_as(value, product);
                return Ok(());
            }
            _ => by_width(inst.ty, Form::Mul, Form::Mulw),
        };
        let y = self.reg(b);
        self.define(value, form, args![x, y]);
        self.require(Features::RV_M, "M", value)
    }

    pub(super) fn divide(&mut self, value: Value) -> Result<(), Error> {
        let inst = &self.f[value];
        let (long, short) = match inst.opcode {
            Opcode::UDiv => (Form::Divu, Form::Divuw),
            Opcode::SDiv => (Form::Div, Form::Divw),
            Opcode::URem => (Form::Remu, Form::Remuw),
            _ => (Form::Rem, Form::Remw),
        };
        let is_signed = matches!(inst.opcode, Opcode::SDiv | Opcode::SRem);
        let args = inst.args::<2>().map(|it| self.as_word(it, is_signed).into());
        self.define(value, by_width(inst.ty, long, short), args);
        self.require(Features::RV_M, "M", value)
    }

    /// A register in which at least the low 32 bits are those of `value`, extended if need be.
    pub(super) fn as_word(&mut self, value: Value, is_signed: bool) -> VReg {
        if self.f.ty(value).bits() >= 32 {
            self.reg(value)
        } else {
            self.extended(value, is_signed)
        }
    }

    /// Extending the signs of two words keeps their unsigned order too.
    pub(super) fn extremum(&mut self, value: Value) {
        let inst = &self.f[value];
        let (form, is_signed) = match inst.opcode {
            Opcode::SMin => (Form::Min, true),
            Opcode::SMax => (Form::Max, true),
            Opcode::UMin => (Form::Minu, inst.ty == Type::I32),
            _ => (Form::Maxu, inst.ty == Type::I32),
        };
        let args = inst.args::<2>().map(|it| self.extended_or_zero(it, is_signed));
        self.define(value, form, args);
    }

    pub(super) fn absolute(&mut self, value: Value) {
        let x = self.extended(self.f[value].arg(0), true);
        let negated = self.int(Form::Sub, args![ZERO, x]);
        self.define(value, Form::Max, args![x, negated]);
    }

    /// An operation on 128-bit integers, which legalization has left as pairs of words.
    pub(super) fn wide(&mut self, value: Value, intrinsic: Intrinsic) -> Result<(), Error> {
        use Intrinsic::*;
        let operands = self.f.operands(value);
        let [a, b] = [0, operands.len() / 2].map(|index| self.reg_or_zero(operands[index]));
        if let WideUMul | WideSMul = intrinsic {
            let [low, high] = [0, 1].map(|half| self.member(value, half));
            self.emit_to(
                high,
                if intrinsic == WideUMul { Form::Mulhu } else { Form::Mulh },
                &[a, b],
            );
            self.emit_to(low, Form::Mul, &[a, b]);
            return self.require(Features::RV_M, "M", value);
        }
        let highs = [1, 3].map(|index| self.reg_or_zero(operands[index]));
        if let WideULess | WideSLess = intrinsic {
            // The high words decide if they differ.
            let less = if intrinsic == WideSLess { Form::Slt } else { Form::Sltu };
            let (decided, result) = (self.int(less, highs), self.vreg(value));
            self.unless([result, decided], (Form::Bne, highs), Form::Sltu, &[a, b]);
            return Ok(());
        }
        let [low, high] = [0, 1].map(|half| self.member(value, half));
        let form = if intrinsic == WideAdd { Form::Add } else { Form::Sub };
        self.emit_to(low, form, &[a, b]);
        let carry =
            self.int(Form::Sltu, if intrinsic == WideAdd { [low.into(), a] } else { [a, b] });
        let partial = self.int(form, highs);
        self.emit_to(high, form, &args![partial, carry]);
        Ok(())
    }
}
