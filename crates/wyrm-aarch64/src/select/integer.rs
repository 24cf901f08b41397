//! Sums, products and quotients, with the shifts and extensions that their operands can do.

use wyrm_codegen::mir::VReg;
use wyrm_ir::{Intrinsic, Opcode, Type, Value};

use super::build::{Arg, ZERO, args};
use super::{Selector, size_of_type, wide_size};
use crate::encoding::{Condition, Extend, Form, Shift, is_arithmetic};

/// The forms with a shifted register, an extended register and an immediate.
const ADD: [Form; 3] = [Form::Add, Form::AddExt, Form::AddImm];
const SUBTRACT: [Form; 3] = [Form::Sub, Form::SubExt, Form::SubImm];

impl Selector<'_> {
    /// If `value` is a shift by a constant that its only user can do, what is shifted and how.
    pub(super) fn as_shift(&self, value: Value) -> Option<(Value, Shift, u32)> {
        let inst = &self.f[value];
        let shift = match inst.opcode {
            Opcode::Shl => Shift::Lsl,
            Opcode::LShr => Shift::Lsr,
            Opcode::AShr => Shift::Asr,
            _ => return None,
        };
        let amount = self.f.as_u64(inst.arg(1)).filter(|&it| it < inst.ty.bits().into())?;
        (inst.ty.bits() >= 32 && self.can_fold(value, inst.opcode)).then_some((
            inst.arg(0),
            shift,
            amount as u32,
        ))
    }

    /// If `value` is an extension that its only user can do, what is extended and how.
    pub(super) fn as_extension(&self, value: Value) -> Option<(Value, Extend)> {
        let is_signed = self.can_fold(value, Opcode::SExt);
        let is_extension =
            is_signed || self.can_fold(value, Opcode::ZExt) && self.alias(value).is_none();
        let source =
            is_extension.then(|| self.f[value].arg(0)).filter(|&it| self.f.ty(it) != Type::I1)?;
        Some((source, Extend { size: size_of_type(self.f.ty(source)), is_signed }))
    }

    /// `value` for a field that takes a shifted register.
    pub(super) fn shifted(&mut self, value: Value) -> Arg {
        match self.as_shift(value) {
            Some((source, shift, amount)) => Arg::Read(self.reg(source), shift.by(amount)),
            None => self.reg_or_zero(value),
        }
    }

    pub(super) fn add_or_subtract(&mut self, value: Value) {
        let (inst, size) = (&self.f[value], wide_size(self.f.ty(value)));
        let ([mut a, mut b], is_sum) = (inst.args(), inst.opcode == Opcode::Add);
        let folds = |it| {
            self.is_product(it) || self.as_shift(it).is_some() || self.as_extension(it).is_some()
        };
        if is_sum && (self.f.is_constant(a) || folds(a) && !folds(b) && !self.f.is_constant(b)) {
            (a, b) = (b, a);
        }
        if let Some(number) = self.f.as_i64(b) {
            self.add_number(value, a, if is_sum { number } else { number.wrapping_neg() });
        } else if self.is_product(b) {
            let [x, y] = self.f[b].args();
            let args = args![self.reg(x), self.reg(y), self.reg_or_zero(a)];
            self.define(value, if is_sum { Form::Madd } else { Form::Msub }, size, args);
        } else if !is_sum && self.f.as_u64(a) == Some(0) {
            let operand = self.shifted(b);
            self.define(value, Form::Neg, size, [operand]);
        } else {
            self.combine(value, if is_sum { ADD } else { SUBTRACT }, a, b, 0);
        }
    }

    fn is_product(&self, value: Value) -> bool {
        self.can_fold(value, Opcode::Mul)
    }

    fn add_number(&mut self, value: Value, base: Value, number: i64) {
        let (size, base, distance) =
            (wide_size(self.f.ty(value)), self.reg(base), number.unsigned_abs());
        if is_arithmetic(distance) {
            let form = if number < 0 { Form::SubImm } else { Form::AddImm };
            self.define(value, form, size, args![base, distance as i32]);
        } else {
            let number =
                self.number(if size == 3 { number as u64 } else { (number as u32).into() });
            self.define(value, Form::Add, size, args![base, number]);
        }
    }

    /// `a` plus or minus `b << amount`.
    fn combine(
        &mut self,
        value: Value,
        [plain, extending, _]: [Form; 3],
        a: Value,
        b: Value,
        amount: u32,
    ) {
        let (size, a) = (wide_size(self.f.ty(value)), self.reg(a));
        let (b, shift, amount) =
            self.as_shift(b).filter(|_| amount == 0).unwrap_or((b, Shift::Lsl, amount));
        let (form, b) = match (shift, self.as_extension(b)) {
            (Shift::Lsl, Some((source, extend))) if amount <= 4 => {
                (extending, Arg::Read(self.reg(source), extend.by(amount)))
            }
            _ => (plain, Arg::Read(self.reg(b), shift.by(amount))),
        };
        self.define(value, form, size, args![a, b]);
    }

    pub(super) fn pointer_add(&mut self, value: Value) {
        let ([base, index], scale) = (self.f[value].args(), self.f[value].scale());
        if let Some(index) = self.f.as_i64(index) {
            self.add_number(value, base, index.wrapping_mul(scale.into()));
        } else if scale.is_power_of_two() {
            self.combine(value, ADD, base, index, scale.ilog2());
        } else {
            let args = args![self.reg(index), self.number(scale.into()), self.reg(base)];
            self.define(value, Form::Madd, 3, args);
        }
    }

    /// A factor of 2^n + 2^m or 2^n - 2^m takes two quick instructions at most, as many as loading
    /// it and multiplying would.
    pub(super) fn multiply(&mut self, value: Value) {
        let ([a, b], size) = (self.f[value].args(), wide_size(self.f.ty(value)));
        let (x, factor) = (self.reg(a), self.f.as_u64(b).unwrap_or(0));
        let (low, shifted) =
            (factor.trailing_zeros(), |amount| Arg::Read(x, Shift::Lsl.by(amount)));
        let above = factor.wrapping_add(factor & factor.wrapping_neg());
        let rest = self.f.as_i64(b).map_or(0, |it| it & it.wrapping_sub(1));
        if rest.unsigned_abs().is_power_of_two() {
            let lower =
                if low == 0 { x } else { self.int(Form::LslImm, size, args![x, low as i32]) };
            let form = if rest < 0 { Form::Sub } else { Form::Add };
            self.define(value, form, size, args![lower, shifted(rest.trailing_zeros())]);
        } else if above.is_power_of_two() && above.ilog2() < 8 << size {
            let upper = self.int(Form::LslImm, size, args![x, above.ilog2() as i32]);
            self.define(value, Form::Sub, size, args![upper, shifted(low)]);
        } else {
            let y = self.reg(b);
            self.define(value, Form::Mul, size, args![x, y]);
        }
    }

    pub(super) fn multiply_high(&mut self, value: Value) {
        let form = if self.f.opcode(value) == Opcode::MulHighU { Form::Umulh } else { Form::Smulh };
        let operands = self.f[value].args::<2>().map(|it| self.reg(it).into());
        self.define(value, form, 3, operands);
    }

    pub(super) fn divide(&mut self, value: Value) {
        let (inst, size) = (&self.f[value], wide_size(self.f.ty(value)));
        let is_signed = matches!(inst.opcode, Opcode::SDiv | Opcode::SRem);
        let [a, b] = inst.args().map(|it| self.widened(it, is_signed));
        let quotient = self.int(if is_signed { Form::Sdiv } else { Form::Udiv }, size, args![a, b]);
        match inst.opcode {
            Opcode::UDiv | Opcode::SDiv => self.finish_as(value, quotient),
            _ => self.define(value, Form::Msub, size, args![quotient, b, a]),
        }
    }

    pub(super) fn extremum(&mut self, value: Value) {
        let (inst, size) = (&self.f[value], wide_size(self.f.ty(value)));
        let (is_signed, condition) = match inst.opcode {
            Opcode::SMin => (true, Condition::Lt),
            Opcode::SMax => (true, Condition::Gt),
            Opcode::UMin => (false, Condition::Lo),
            _ => (false, Condition::Hi),
        };
        let [a, b] = inst.args().map(|it| self.widened(it, is_signed));
        self.emit(Form::Cmp, size, args![a, b]);
        self.define(value, Form::Csel, size, args![a, b, condition]);
    }

    pub(super) fn absolute(&mut self, value: Value) {
        let (x, size) = (self.widened(self.f[value].arg(0), true), wide_size(self.f.ty(value)));
        self.emit(Form::CmpImm, size, args![x, 0]);
        self.define(value, Form::Csneg, size, args![x, x, Condition::Pl]);
    }

    pub(super) fn with_overflow(&mut self, value: Value, intrinsic: Intrinsic) {
        use Intrinsic::*;
        let is_signed = matches!(intrinsic, SAddOverflow | SSubOverflow | SMulOverflow);
        let [result, flag] = [0, 1].map(|index| self.member(value, index));
        let size = size_of_type(self.f.ty(self.f[value].arg(0)));
        let [a, b] = self.f[value].args().map(|it| self.widened(it, is_signed));
        let (form, unsigned) = match intrinsic {
            SAddOverflow | UAddOverflow => (Form::Adds, Condition::Hs),
            SSubOverflow | USubOverflow => (Form::Subs, Condition::Lo),
            SMulOverflow if size == 2 => (Form::Smull, Condition::Ne),
            UMulOverflow if size == 2 => (Form::Umull, Condition::Ne),
            _ => (Form::Mul, Condition::Ne),
        };
        self.emit_to(result, form, size.max(2), args![a, b]);
        let condition = match form {
            Form::Adds | Form::Subs if size >= 2 => {
                if is_signed {
                    Condition::Vs
                } else {
                    unsigned
                }
            }
            _ if size == 3 => self.compare_high_half([a, b, result], is_signed),
            // The result is exact in a wider register.
            _ => {
                let narrowed = Arg::Read(result, Extend { size, is_signed }.by(0));
                self.emit(Form::CmpExt, size.max(1) + 1, args![result, narrowed]);
                Condition::Ne
            }
        };
        self.emit_to(flag, Form::Cset, 2, args![condition]);
    }

    /// The condition that the product of two words does not fit in its `low` half.
    fn compare_high_half(&mut self, [a, b, low]: [VReg; 3], is_signed: bool) -> Condition {
        let high = self.int(if is_signed { Form::Smulh } else { Form::Umulh }, 3, args![a, b]);
        self.emit(
            Form::Cmp,
            3,
            args![high, if is_signed { Arg::Read(low, Shift::Asr.by(63)) } else { ZERO }],
        );
        Condition::Ne
    }

    /// An operation on 128-bit integers, which legalization has left as pairs of words.
    pub(super) fn wide(&mut self, value: Value, intrinsic: Intrinsic) {
        use Intrinsic::*;
        let operands = self.f.operands(value);
        let words =
            |this: &mut Self, indices: [usize; 2]| indices.map(|it| this.reg_or_zero(operands[it]));
        let (forms, inputs) = match intrinsic {
            WideUMul => ([Form::Mul, Form::Umulh], [[0, 1]; 2]),
            WideSMul => ([Form::Mul, Form::Smulh], [[0, 1]; 2]),
            WideAdd => ([Form::Adds, Form::Adc], [[0, 2], [1, 3]]),
            WideSub => ([Form::Subs, Form::Sbc], [[0, 2], [1, 3]]),
            _ => {
                let [low, high] = [[0, 2], [1, 3]].map(|it| words(self, it));
                self.emit(Form::Cmp, 3, low);
                self.int(Form::Sbcs, 3, high);
                let less = if intrinsic == WideSLess { Condition::Lt } else { Condition::Lo };
                return self.define(value, Form::Cset, 2, args![less]);
            }
        };
        for ((form, inputs), half) in forms.into_iter().zip(inputs).zip(0..) {
            let (result, args) = (self.member(value, half), words(self, inputs));
            self.emit_to(result, form, 3, args);
        }
    }
}
