//! Comparisons, and the branches and selections that use them.

use wyrm_codegen::mir::{InstFlags, Operand};
use wyrm_codegen::registers::Class;
use wyrm_codegen::select::class_of;
use wyrm_ir::{Flags, FloatPredicate, Inst, IntPredicate, Opcode, Type, Value};

use super::build::{Arg, ZERO, args};
use super::{Selector, size_of_type, wide_size};
use crate::encoding::{Condition, Extend, Form, bitmask, is_arithmetic};
use crate::op::{Constant, Op, Test};

/// The overflow flag alone, as `fccmp` sets it when its condition fails.
const UNORDERED: i32 = 1;

/// How many conditional comparisons may follow a plain one.
const MAX_CHAIN: u32 = 4;

fn condition_of(predicate: IntPredicate) -> Condition {
    use IntPredicate::*;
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

/// The same comparison with a number that is one off, if only that fits an instruction.
fn with_nearby_immediate(predicate: IntPredicate, number: i64) -> Option<(IntPredicate, i64)> {
    use IntPredicate::*;
    let (looser, step) = match predicate {
        Ult => (Ule, -1),
        Slt => (Sle, -1),
        Ugt => (Uge, 1),
        Sgt => (Sge, 1),
        _ => return None,
    };
    let near = number.checked_add(step)?;
    (!is_arithmetic(number.unsigned_abs()) && is_arithmetic(near.unsigned_abs()))
        .then_some((looser, near))
}

impl Selector<'_> {
    /// Whether `condition` is a comparison that is best made again just before its user.
    fn is_repeatable(&self, condition: Value) -> bool {
        let (inst, home) = (&self.f[condition], self.f.block_of(condition));
        let is_just_before = || {
            self.uses[condition] == 1 && self.context.flow.cfg.predecessors(self.block) == [home]
        };
        matches!(inst.opcode, Opcode::ICmp | Opcode::FCmp)
            && !inst.flags.contains(Flags::STRICT_FP)
            && (home == self.block || self.f.is_constant(inst.arg(1)) || is_just_before())
    }

    /// If `condition` is the flag of an operation just before, which has left it in the processor's
    /// flags: that operation, and the condition that stands for true.
    fn as_fresh_flag(&self, condition: Value) -> Option<(Value, Condition)> {
        let source =
            (self.f.opcode(condition) == Opcode::ExtractValue).then(|| self.f[condition].arg(0))?;
        let mut before = self.f.insts(self.block)[..self.position].iter().rev().take(3);
        let previous = before.find(|&&it| self.f.opcode(it) != Opcode::ExtractValue)?;
        Some((source, self.flag_condition(source).filter(|_| *previous == source)?))
    }

    fn flag_condition(&self, operation: Value) -> Option<Condition> {
        (self.f.opcode(operation) == Opcode::CmpXchg)
            .then_some(Condition::Eq)
            .or_else(|| self.overflow_condition(operation))
    }

    /// Ends an operation whose second result is in the flags.
    pub(super) fn keep_flag(&mut self, operation: Value) {
        if let Some(condition) =
            self.flag_condition(operation).filter(|_| self.wants_flag.contains(operation))
        {
            let flag = self.member(operation, 1);
            self.emit_to(flag, Form::Cset, 2, args![condition]);
        }
    }

    /// If `value` is a conjunction (`true`) or disjunction of a test and a comparison that `ccmp`
    /// can make, those two.
    fn as_link(&self, value: Value, depth: u32) -> Option<(bool, Value, Value)> {
        let inst = Some(&self.f[value]).filter(|inst| inst.ty == Type::I1 && depth > 0)?;
        let (is_and, a, b) = match inst.opcode {
            Opcode::And | Opcode::Or => (inst.opcode == Opcode::And, inst.arg(0), inst.arg(1)),
            Opcode::Select if self.f.as_u64(inst.arg(2)) == Some(0) => {
                (true, inst.arg(0), inst.arg(1))
            }
            Opcode::Select if self.f.as_u64(inst.arg(1)) == Some(1) => {
                (false, inst.arg(0), inst.arg(2))
            }
            _ => return None,
        };
        let is_test = |it| {
            self.is_repeatable(it) || self.uses[it] == 1 && self.as_link(it, depth - 1).is_some()
        };
        let is_last = |it| self.is_repeatable(it) && self.f.opcode(it) == Opcode::ICmp;
        let mut orders = [(is_and, a, b), (is_and, b, a)].into_iter();
        orders.find(|&(_, first, last)| is_last(last) && is_test(first))
    }

    /// Whether `value` combines comparisons, which conditional ones can do in the flags.
    pub(super) fn is_chain(&self, value: Value) -> bool {
        self.f.ty(value) == Type::I1
            && self.context.optimize
            && self.as_link(value, MAX_CHAIN).is_some()
    }

    /// Sets the flags from an `i1`, and returns the condition that stands for true.
    fn test(&mut self, condition: Value) -> Condition {
        if self.is_repeatable(condition)
            || self.can_fold(condition, self.f.opcode(condition)) && self.is_chain(condition)
        {
            return self.compare(condition);
        } else if let Some((operation, condition)) = self.as_fresh_flag(condition) {
            self.member(operation, 0);
            return condition;
        }
        let bit = self.reg(condition);
        self.emit(Form::TstImm, 2, args![bit, bitmask(1, 2).unwrap_or_default()]);
        Condition::Ne
    }

    /// For a comparison, or a chain of them.
    fn compare(&mut self, value: Value) -> Condition {
        let inst = &self.f[value];
        let Some((is_and, first, last)) = self.as_link(value, MAX_CHAIN) else {
            return if inst.opcode == Opcode::ICmp {
                self.compare_integers(inst)
            } else {
                self.compare_floats(inst)
            };
        };
        // If the first test decides, the flags are made to give its answer.
        let (so_far, last) = (self.compare(first), &self.f[last]);
        let ([a, b], condition) = (last.args(), condition_of(last.int_predicate()));
        let (is_open, decided) =
            if is_and { (so_far, condition.negated()) } else { (so_far.negated(), condition) };
        let (size, is_signed) = (wide_size(self.f.ty(a)), self.compares_signed(last));
        let a = self.widened(a, is_signed);
        let (form, b) = match self.compared_number(b, is_signed) {
            Some(number @ 0..32) => (Form::CcmpImm, Arg::Number(number as i32)),
            Some(number @ -31..0) => (Form::CcmnImm, Arg::Number(-number as i32)),
            _ => (Form::Ccmp, self.widened(b, is_signed).into()),
        };
        self.emit(form, size, args![a, b, decided.satisfying_flags(), is_open]);
        condition
    }

    /// How the operands of a comparison are widened. For equality either way will do.
    fn compares_signed(&self, compare: &Inst) -> bool {
        let predicate = compare.int_predicate();
        predicate.is_signed()
            || predicate.is_equality() && self.signed_loads.contains(compare.arg(0))
    }

    fn compared_number(&self, value: Value, is_signed: bool) -> Option<i64> {
        match is_signed || self.f.ty(value).bits() >= 32 {
            true => self.f.as_i64(value),
            false => self.f.as_u64(value).map(|it| it as i64),
        }
    }

    fn compare_integers(&mut self, inst: &Inst) -> Condition {
        let (mut predicate, [mut a, mut b]) = (inst.int_predicate(), inst.args());
        let (ty, is_signed) = (self.f.ty(a), self.compares_signed(inst));
        let (size, is_word, mut number) =
            (wide_size(ty), ty.bits() >= 32, self.compared_number(b, is_signed));
        let folds =
            |it| is_word && (self.as_shift(it).is_some() || self.as_extension(it).is_some());
        if let Some((looser, near)) = number.and_then(|it| with_nearby_immediate(predicate, it)) {
            (predicate, number) = (looser, Some(near));
        } else if number.is_none() && folds(a) && !folds(b) {
            (predicate, a, b) = (predicate.swapped(), b, a);
        }
        match number {
            Some(0)
                if predicate.is_equality()
                    && self.can_fold(a, Opcode::And)
                    && (is_word || self.f.as_u64(self.f[a].arg(1)).is_some()) =>
            {
                let [x, mask] = self.f[a].args();
                let (form, mask) = match self.f.as_u64(mask).and_then(|it| bitmask(it, size)) {
                    Some(bits) => (Form::TstImm, bits.into()),
                    None => (Form::Tst, self.shifted(mask)),
                };
                let x = self.reg(x);
                self.emit(form, size, args![x, mask]);
            }
            Some(number) if is_arithmetic(number.unsigned_abs()) => {
                let form = if number < 0 { Form::CmnImm } else { Form::CmpImm };
                let a = self.widened(a, is_signed);
                self.emit(form, size, args![a, number.unsigned_abs() as i32]);
            }
            _ => {
                let a = self.widened(a, is_signed);
                let (form, b) = match self.as_extension(b) {
                    Some((narrow, extend)) if is_word => {
                        (Form::CmpExt, Arg::Read(self.reg(narrow), extend.by(0)))
                    }
                    _ if is_word => (Form::Cmp, self.shifted(b)),
                    _ => (
                        Form::CmpExt,
                        Arg::Read(self.reg(b), Extend { size: size_of_type(ty), is_signed }.by(0)),
                    ),
                };
                self.emit(form, size, args![a, b]);
            }
        }
        condition_of(predicate)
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
        let condition = self.compare(value);
        self.define(value, Form::Cset, 2, args![condition]);
    }

    /// If a conditional instruction can make `value` from another value, or else from zero: how.
    fn as_alteration(&self, value: Value) -> Option<(Form, Option<Value>)> {
        let inst = &self.f[value];
        let has = |index, number| {
            self.can_fold(value, inst.opcode) && self.f.as_i64(inst.arg(index)) == Some(number)
        };
        Some(match inst.opcode {
            Opcode::Int if self.f.as_u64(value) == Some(1) => (Form::Csinc, None),
            Opcode::Int if self.f.as_i64(value) == Some(-1) => (Form::Csinv, None),
            Opcode::Add if has(1, 1) => (Form::Csinc, Some(inst.arg(0))),
            Opcode::Xor if has(1, -1) => (Form::Csinv, Some(inst.arg(0))),
            Opcode::Sub if has(0, 0) => (Form::Csneg, Some(inst.arg(1))),
            _ => return None,
        })
    }

    /// Computes `value` as `base` plus an `i1`, if `addend` is a comparison that is extended for that.
    pub(super) fn try_increment(&mut self, value: Value, base: Value, addend: Value) -> bool {
        let fits = self.can_fold(addend, Opcode::ZExt) && self.is_repeatable(self.f[addend].arg(0));
        if fits {
            let (condition, base) = (self.compare(self.f[addend].arg(0)), self.reg(base));
            self.define(
                value,
                Form::Csinc,
                wide_size(self.f.ty(value)),
                args![base, base, condition.negated()],
            );
        }
        fits
    }

    /// Computes `value`, which is all ones if `condition` holds and else zero.
    pub(super) fn mask_of(&mut self, value: Value, condition: Value) {
        let condition = self.test(condition);
        self.define(value, Form::Csetm, wide_size(self.f.ty(value)), args![condition]);
    }

    pub(super) fn select(&mut self, value: Value) {
        let ([condition, mut a, mut b], ty) = (self.f[value].args(), self.f.ty(value));
        let (mut condition, size) = (self.test(condition), wide_size(ty));
        if class_of(ty) == Class::Int {
            let is_special = |it| self.as_alteration(it).is_some();
            if is_special(a) && !is_special(b) {
                (a, b, condition) = (b, a, condition.negated());
            }
            let (form, b) = self.as_alteration(b).unwrap_or((Form::Csel, Some(b)));
            let (a, b) = (self.reg_or_zero(a), b.map_or(ZERO, |it| self.reg_or_zero(it)));
            return self.define(value, form, size, args![a, b, condition]);
        }
        let [a, b] = [a, b].map(|it| self.reg(it));
        if size < 4 {
            return self.define(value, Form::Fcsel, size, args![a, b, condition]);
        }
        let word = self.int(Form::Csetm, 3, args![condition]);
        let (mask, result) = (self.simd(Form::Dup, 3, args![word]), self.vreg(value));
        self.modify([result, mask], Form::BslV, 0, args![a, b]);
    }

    pub(super) fn branch(&mut self, branch: Value) {
        let (condition, none) = (self.f[branch].arg(0), InstFlags::empty());
        let (test, tested) = if !self.is_repeatable(condition)
            && !self.is_chain(condition)
            && self.as_fresh_flag(condition).is_none()
        {
            (Test::Bit(0, false), self.reg(condition))
        } else if let Some((test, tested)) = self.as_register_test(&self.f[condition]) {
            (
                test,
                if let Test::Zero(..) = test {
                    self.widened(tested, self.signed_loads.contains(tested))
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
            (compare.opcode == Opcode::ICmp).then(|| (compare.args(), compare.int_predicate()))?;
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
            // `tst` does the masking for free, and its result is needed no further.
            (Eq | Ne, 0) if self.can_fold(x, Opcode::And) => None,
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
