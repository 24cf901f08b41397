//! Comparisons, and the branches and selections that use them.

use wyrm_codegen::mir::{InstFlags, Operand};
use wyrm_codegen::registers::Class;
use wyrm_codegen::select::class_of;
use wyrm_ir::{Flags, FloatPredicate, Inst, IntPredicate, Opcode, Value};

use super::build::{ZERO, args};
use super::{Selector, wide_size};
use crate::encoding::{Condition, Form, bitmask, is_arithmetic};
use crate::op::{Constant, Op, Test};

/// The overflow flag alone, as `fccmp` sets it when its condition fails.
const UNORDERED: i32 = 1;

impl Selector<'_> {
    /// Whether `condition` is a comparison that is best made again just before its user.
    fn is_repeatable(&self, condition: Value) -> bool {
        let inst = &self.f[condition];
        matches!(inst.opcode, Opcode::ICmp | Opcode::FCmp)
            && !inst.flags.contains(Flags::STRICT_FP)
            && (self.f.block_of(condition) == self.block || self.f.is_constant(inst.arg(1)))
    }

    /// Sets the flags from an `i1`, and returns the condition that stands for true.
    fn test(&mut self, condition: Value) -> Condition {
        if self.is_repeatable(condition) {
            return self.compare(&self.f[condition]);
        }
        let bit = self.reg(condition);
        self.emit(Form::TstImm, 2, args![bit, bitmask(1, 2).unwrap_or_default()]);
        Condition::Ne
    }

    fn compare(&mut self, inst: &Inst) -> Condition {
        match inst.opcode {
            Opcode::ICmp => self.compare_integers(inst.int_predicate(), inst.args()),
            _ => self.compare_floats(inst),
        }
    }

    fn compare_integers(&mut self, predicate: IntPredicate, [a, b]: [Value; 2]) -> Condition {
        use IntPredicate::*;
        let (ty, is_signed) = (self.f.ty(a), predicate.is_signed());
        let (size, is_word) = (wide_size(ty), ty.bits() >= 32);
        let number = if is_signed || is_word {
            self.f.as_i64(b)
        } else {
            self.f.as_u64(b).map(|it| it as i64)
        };
        match number {
            Some(0) if predicate.is_equality() && is_word && self.can_fold(a, Opcode::And) => {
                let [x, mask] = self.f[a].args();
                let (form, mask) = match self.f.as_u64(mask).and_then(|it| bitmask(it, size)) {
                    Some(bits) => (Form::TstImm, bits.into()),
                    None => (Form::Tst, self.shifted(mask)),
                };
                let x = self.reg(x);
                self.emit(form, size, args![x, mask]);
            }
            Some(number) if is_arithmetic(number.unsigned_abs()) => {
                let (form, a) = (
                    if number < 0 { Form::CmnImm } else { Form::CmpImm },
                    self.widened(a, is_signed),
                );
                self.emit(form, size, args![a, number.unsigned_abs() as i32]);
            }
            _ => {
                let a = self.widened(a, is_signed);
                let b = if is_word { self.shifted(b) } else { self.widened(b, is_signed).into() };
                self.emit(Form::Cmp, size, args![a, b]);
            }
        }
        match predicate {
            Eq => Condition::Eq,
            Ne => Condition::Ne,
            Ugt => Condition::Hi,
            Uge => Condition::Hs,
            Ult => Condition::Lo,
            Ule => Condition::Ls,
            Sgt => Condition::Gt,
            Sge => Condition::Ge,
            Slt => Condition::Lt,
            Sle => Condition::Le,
        }
    }

    fn compare_floats(&mut self, inst: &Inst) -> Condition {
        use FloatPredicate::*;
        let ([a, b], predicate) = (inst.args(), inst.float_predicate());
        let (size, x) = (wide_size(self.f.ty(a)), self.reg(a));
        let is_signaling = inst.flags.contains(Flags::SIGNALING);
        if self.f.is_zero(b) && !is_signaling {
            self.emit(Form::FcmpZero, size, args![x]);
        } else {
            let y = self.reg(b);
            self.emit(if is_signaling { Form::Fcmpe } else { Form::Fcmp }, size, args![x, y]);
        }
        if let One | Ueq = predicate {
            // No one condition says this, so equal numbers are made to look unordered.
            let y = self.reg(b);
            self.emit(Form::Fccmp, size, args![x, y, UNORDERED, Condition::Ne]);
        } else if let True | False = predicate {
            self.emit(Form::Cmp, 2, [ZERO, ZERO]);
        }
        match predicate {
            Oeq | True => Condition::Eq,
            Une | False => Condition::Ne,
            Ogt => Condition::Gt,
            Oge => Condition::Ge,
            Olt => Condition::Mi,
            Ole => Condition::Ls,
            Ord | One => Condition::Vc,
            Uno | Ueq => Condition::Vs,
            Ugt => Condition::Hi,
            Uge => Condition::Pl,
            Ult => Condition::Lt,
            Ule => Condition::Le,
        }
    }

    pub(super) fn materialize_condition(&mut self, value: Value) {
        let condition = self.compare(&self.f[value]);
        self.define(value, Form::Cset, 2, args![condition]);
    }

    pub(super) fn select(&mut self, value: Value) {
        let ([condition, mut a, mut b], ty) = (self.f[value].args(), self.f.ty(value));
        let (mut condition, size) = (self.test(condition), wide_size(ty));
        if class_of(ty) == Class::Int {
            let is_special = |it| matches!(self.f.as_i64(it), Some(1 | -1));
            if is_special(a) {
                (a, b, condition) = (b, a, condition.negated());
            }
            let (form, b) = match (self.f.as_u64(b), self.f.as_i64(b)) {
                (Some(1), _) => (Form::Csinc, ZERO),
                (_, Some(-1)) => (Form::Csinv, ZERO),
                _ => (Form::Csel, self.reg_or_zero(b)),
            };
            let a = self.reg_or_zero(a);
            return self.define(value, form, size, args![a, b, condition]);
        }
        let [a, b] = [a, b].map(|it| self.reg(it));
        if size < 4 {
            return self.define(value, Form::Fcsel, size, args![a, b, condition]);
        }
        let word = self.int(Form::Csetm, 3, args![condition]);
        let (mask, result) = (self.simd(Form::DupX, 3, args![word]), self.vreg(value));
        self.modify([result, mask], Form::BslV, 0, args![a, b]);
    }

    pub(super) fn branch(&mut self, branch: Value) {
        let (condition, none) = (self.f[branch].arg(0), InstFlags::empty());
        let (test, tested) = if !self.is_repeatable(condition) {
            (Test::Bit(0, false), self.reg(condition))
        } else if let Some((test, tested)) = self.as_register_test(&self.f[condition]) {
            (
                test,
                if let Test::Zero(..) = test {
                    self.widened(tested, false)
                } else {
                    self.reg(tested)
                },
            )
        } else {
            let condition = self.test(condition);
            return self.add(Op::Branch(Test::Flags(condition)), &[], none);
        };
        self.add(Op::Branch(test), &[Operand::read(tested)], none);
    }

    /// The test of one value that a branch can make instead of this comparison.
    fn as_register_test(&self, compare: &Inst) -> Option<(Test, Value)> {
        use IntPredicate::*;
        let ([x, other], predicate) =
            (compare.args(), (compare.opcode == Opcode::ICmp).then(|| compare.int_predicate())?);
        let ty = self.f.ty(x);
        match (predicate, self.f.as_i64(other)?) {
            (Slt, 0) | (Sgt, -1) => Some((Test::Bit(ty.bits() as u8 - 1, predicate == Sgt), x)),
            (Eq | Ne, 0)
                if self.can_fold(x, Opcode::And)
                    && let Some(mask) = self.f.as_u64(self.f[x].arg(1))
                    && mask.is_power_of_two() =>
            {
                Some((Test::Bit(mask.ilog2() as u8, predicate == Eq), self.f[x].arg(0)))
            }
            (Eq | Ne, 0) => Some((Test::Zero(wide_size(ty), predicate == Eq), x)),
            _ => None,
        }
    }

    pub(super) fn jump_table(&mut self, switch: Value) {
        let table = self.recipe(Class::Int, Constant::Table(self.block), self.hoisting_point());
        let index = self.reg(self.f[switch].arg(0));
        self.add(Op::JumpThroughTable, &[index, table].map(Operand::read), InstFlags::empty());
    }

    pub(super) fn indirect_branch(&mut self, branch: Value) {
        let target = self.reg(self.f[branch].arg(0));
        self.emit(Form::Br, 3, args![target]);
    }
}
