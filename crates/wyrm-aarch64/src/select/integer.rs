//! Sums, products and quotients, with the shifts and extensions that their operands can do.

use wyrm_codegen::mir::VReg;
use wyrm_ir::{Block, Intrinsic, Opcode, Type, Value};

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

    /// If `value` is an extension that its users can do, what is extended and how.
    pub(super) fn as_extension(&self, value: Value) -> Option<(Value, Extend)> {
        let opcode = self.f.opcode(value);
        let is_signed = opcode == Opcode::SExt;
        let is_extension = (is_signed || opcode == Opcode::ZExt)
            && self.f.block_of(value) == self.block
            && self.alias(value).is_none();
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
        if is_sum && (self.try_increment(value, a, b) || self.try_increment(value, b, a)) {
            return;
        }
        if let Some(number) = self.f.as_i64(b) {
            self.add_number(value, a, if is_sum { number } else { number.wrapping_neg() });
        } else if self.is_product(b) {
            let ([x, y], [_, sum, difference]) = self.factors(self.f[b].args());
            let args = args![x, y, self.reg_or_zero(a)];
            self.define(value, if is_sum { sum } else { difference }, size, args);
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

    /// If a factor of 64 bits is a word that is extended in this way, that word.
    fn as_word(&self, factor: Value, is_signed: bool) -> Option<Value> {
        let limit = if is_signed { i32::MAX as u64 } else { u32::MAX.into() };
        match self.as_extension(factor) {
            Some((word, extend)) => (extend == Extend { size: 2, is_signed }).then_some(word),
            None if let Some(number) = self.f.as_u64(factor) => (number <= limit).then_some(factor),
            None => self.is_extended_word(factor, is_signed).then_some(factor),
        }
    }

    /// The registers to multiply, and the forms that give, add and subtract their product.
    fn factors(&mut self, [a, b]: [Value; 2]) -> ([VReg; 2], [Form; 3]) {
        let is_long = self.f.ty(a) == Type::I64;
        let words = |is_signed| {
            Some([self.as_word(a, is_signed)?, self.as_word(b, is_signed)?]).filter(|_| is_long)
        };
        let (factors, forms) = match [true, false].map(words) {
            [Some(words), _] => (words, [Form::Smull, Form::Smaddl, Form::Smsubl]),
            [_, Some(words)] => (words, [Form::Umull, Form::Umaddl, Form::Umsubl]),
            _ => ([a, b], [Form::Mul, Form::Madd, Form::Msub]),
        };
        (factors.map(|it| self.reg(it)), forms)
    }

    fn add_number(&mut self, value: Value, base: Value, number: i64) {
        let (size, base, distance) =
            (wide_size(self.f.ty(value)), self.reg(base), number.unsigned_abs());
        let form = if number < 0 { Form::SubImm } else { Form::AddImm };
        if is_arithmetic(distance) {
            self.define(value, form, size, args![base, distance as i32]);
        } else if (1 << 16..1 << 24).contains(&distance) && self.hoisting_point() == Block::NONE {
            let high = self.int(form, size, args![base, distance as i32 & !0xfff]);
            self.define(value, form, size, args![high, distance as i32 & 0xfff]);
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
            let (form, index) =
                match self.as_extension(index).filter(|it| it.1.size == 2 && scale < 1 << 31) {
                    Some((word, extend)) => {
                        (if extend.is_signed { Form::Smaddl } else { Form::Umaddl }, word)
                    }
                    None => (Form::Madd, index),
                };
            let args = args![self.reg(index), self.number(scale.into()), self.reg(base)];
            self.define(value, form, 3, args);
        }
    }

    /// A factor of 2^n + 2^m or 2^n - 2^m takes two quick instructions at most, as many as loading
    /// it and multiplying would.
    pub(super) fn multiply(&mut self, value: Value) {
        let ([a, b], size) = (self.f[value].args(), wide_size(self.f.ty(value)));
        let factor = self.f.as_u64(b).unwrap_or(0);
        let (low, shifted) =
            (factor.trailing_zeros(), |x, amount| Arg::Read(x, Shift::Lsl.by(amount)));
        let above = factor.wrapping_add(factor & factor.wrapping_neg());
        let rest = self.f.as_i64(b).map_or(0, |it| it & it.wrapping_sub(1));
        if rest.unsigned_abs().is_power_of_two() && rest.trailing_zeros() < 8 << size {
            let x = self.reg(a);
            let lower =
                if low == 0 { x } else { self.int(Form::LslImm, size, args![x, low as i32]) };
            let form = if rest < 0 { Form::Sub } else { Form::Add };
            self.define(value, form, size, args![lower, shifted(x, rest.trailing_zeros())]);
        } else if above.is_power_of_two() && above.ilog2() < 8 << size {
            let x = self.reg(a);
            let upper = self.int(Form::LslImm, size, args![x, above.ilog2() as i32]);
            self.define(value, Form::Sub, size, args![upper, shifted(x, low)]);
        } else {
            let ([x, y], [form, ..]) = self.factors([a, b]);
            self.define(value, form, size, args![x, y]);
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
        let ([a, b], small) = (inst.args(), self.f.as_u64(inst.arg(1)).filter(|&it| it < 128));
        let a = self.widened(a, is_signed);
        if let Some(number @ (0 | 1)) = small {
            self.emit(Form::CmpImm, size, args![a, number as i32]);
            let form = if number == 0 { Form::Csel } else { Form::Csinc };
            return self.define(value, form, size, args![a, ZERO, condition]);
        }
        let b = self.widened(b, is_signed);
        self.emit(Form::Cmp, size, args![a, b]);
        self.define(value, Form::Csel, size, args![a, b, condition]);
    }

    pub(super) fn absolute(&mut self, value: Value) {
        let (x, size) = (self.widened(self.f[value].arg(0), true), wide_size(self.f.ty(value)));
        self.emit(Form::CmpImm, size, args![x, 0]);
        self.define(value, Form::Csneg, size, args![x, x, Condition::Pl]);
    }

    /// If `value` is an operation that tells of overflow, the condition under which its rule leaves
    /// the flags saying so.
    pub(super) fn overflow_condition(&self, value: Value) -> Option<Condition> {
        use Intrinsic::*;
        let condition = match self.f[value].intrinsic()? {
            SAddOverflow | SSubOverflow => Condition::Vs,
            UAddOverflow => Condition::Hs,
            USubOverflow => Condition::Lo,
            SMulOverflow | UMulOverflow => Condition::Ne,
            _ => return None,
        };
        Some(if self.f.ty(self.f[value].arg(0)).bits() < 32 { Condition::Ne } else { condition })
    }

    pub(super) fn with_overflow(&mut self, value: Value, intrinsic: Intrinsic) {
        use Intrinsic::*;
        let is_signed = matches!(intrinsic, SAddOverflow | SSubOverflow | SMulOverflow);
        let ([x, y], result) = (self.f[value].args(), self.member(value, 0));
        let (size, a) = (size_of_type(self.f.ty(x)), self.widened(x, is_signed));
        let small = self.f.as_u64(y).filter(|&it| size >= 2 && is_arithmetic(it));
        let form = match (intrinsic, small) {
            (SAddOverflow | UAddOverflow, Some(_)) => Form::AddsImm,
            (SSubOverflow | USubOverflow, Some(_)) => Form::SubsImm,
            (SAddOverflow | UAddOverflow, _) => Form::Adds,
            (SSubOverflow | USubOverflow, _) => Form::Subs,
            (SMulOverflow, _) if size == 2 => Form::Smull,
            (UMulOverflow, _) if size == 2 => Form::Umull,
            _ => Form::Mul,
        };
        let b = match small.filter(|_| matches!(form, Form::AddsImm | Form::SubsImm)) {
            Some(number) => Arg::Number(number as i32),
            None => self.widened(y, is_signed).into(),
        };
        self.emit_to(result, form, size.max(2), args![a, b]);
        if (form, size) == (Form::Mul, 3) {
            let high = self.int(if is_signed { Form::Smulh } else { Form::Umulh }, 3, args![a, b]);
            let expected = if is_signed { Arg::Read(result, Shift::Asr.by(63)) } else { ZERO };
            self.emit(Form::Cmp, 3, args![high, expected]);
        } else if size < 2 || matches!(form, Form::Smull | Form::Umull) {
            // The result is exact in a wider register.
            let narrowed = Arg::Read(result, Extend { size, is_signed }.by(0));
            self.emit(Form::CmpExt, size.max(1) + 1, args![result, narrowed]);
        }
        self.keep_flag(value);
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
