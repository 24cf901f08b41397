//! Comparisons, and the branches and selections that use them.

use wyrm_codegen::mir::{InstFlags, Operands, VReg};
use wyrm_codegen::registers::Class;
use wyrm_ir::target::Features;
use wyrm_ir::{Flags, IntPredicate, Opcode, Type, Value};

use super::build::{Arg, ZERO, args, in_place, template};
use super::extension::Promises;
use super::{Selector, by_width};
use crate::encoding::{Form, is_small};
use crate::op::{Constant, Op};

/// A conditional branch and its two registers.
pub type Test = (Form, [Arg; 2]);

impl Selector<'_> {
    /// The branch that is taken if an `i1` is true.
    fn test(&mut self, condition: Value) -> Test {
        let inst = &self.f[condition];
        let is_near = || self.f.block_of(condition) == self.block;
        let (bit, is_negated) = match inst.opcode {
            Opcode::ICmp if is_near() || self.f.is_constant(inst.arg(1)) => {
                return self.test_integers(inst.int_predicate(), inst.args());
            }
            Opcode::FCmp
                if self.can_fold(condition, Opcode::FCmp)
                    && !inst.flags.contains(Flags::STRICT_FP) =>
            {
                self.compare_floats(inst)
            }
            Opcode::Xor
                if self.can_fold(condition, Opcode::Xor) && self.small(inst.arg(1)) == Some(1) =>
            {
                (self.extended(inst.arg(0), false), true)
            }
            _ => (self.extended(condition, false), false),
        };
        (if is_negated { Form::Beq } else { Form::Bne }, args![bit, ZERO])
    }

    /// How to extend the operands of a comparison. Where either way keeps the order, words have
    /// their signs, and narrower numbers whatever the first has.
    fn extends_signs(&self, predicate: IntPredicate, a: Value) -> bool {
        let promised = self.promises[a] & (Promises::SIGN | Promises::ZEROS);
        match self.f.ty(a) {
            _ if predicate.is_signed() => true,
            Type::I32 => {
                promised != Promises::ZEROS || !self.promises[a].contains(Promises::CHOSEN)
            }
            _ => promised == Promises::SIGN,
        }
    }

    fn test_integers(&mut self, predicate: IntPredicate, [a, b]: [Value; 2]) -> Test {
        use IntPredicate::*;
        let (predicate, b) = match (predicate, self.f.as_i64(b)) {
            (Eq | Ne, Some(0)) if let Some(test) = self.test_bits(a) => {
                return (if predicate == Ne { test.0 } else { test.0.negated() }, test.1);
            }
            (Sgt, Some(-1)) => (Sge, None),
            (Slt, Some(1)) => (Sle, None),
            _ => (predicate, Some(b)),
        };
        let is_signed = self.extends_signs(predicate, a);
        let [x, y] =
            [Some(a), b].map(|it| it.map_or(ZERO, |it| self.extended_or_zero(it, is_signed)));
        match predicate {
            Eq => (Form::Beq, [x, y]),
            Ne => (Form::Bne, [x, y]),
            Slt => (Form::Blt, [x, y]),
            Sge => (Form::Bge, [x, y]),
            Sgt => (Form::Blt, [y, x]),
            Sle => (Form::Bge, [y, x]),
            Ult => (Form::Bltu, [x, y]),
            Uge => (Form::Bgeu, [x, y]),
            Ugt => (Form::Bltu, [y, x]),
            Ule => (Form::Bgeu, [y, x]),
        }
    }

    /// If `value` keeps one bit or the low bits of a word by a large mask, the branch that a shift
    /// lets be taken when any is set.
    fn test_bits(&mut self, value: Value) -> Option<Test> {
        let inst = self.can_fold(value, Opcode::And).then(|| &self.f[value])?;
        let mask = self.f.as_u64(inst.arg(1)).filter(|_| self.small(inst.arg(1)).is_none())?;
        let form = match mask {
            _ if mask.is_power_of_two() => Form::Blt,
            _ if mask.trailing_ones() == mask.count_ones() => Form::Bne,
            _ => return None,
        };
        let whole = self.reg(inst.arg(0));
        Some((form, args![self.int(Form::Slli, args![whole, mask.leading_zeros() as i32]), ZERO]))
    }

    pub(super) fn materialize_condition(&mut self, value: Value) {
        let inst = &self.f[value];
        let (bit, is_negated) = match inst.opcode {
            Opcode::FCmp => self.compare_floats(inst),
            _ => self.compare_integers(inst.int_predicate(), inst.args()),
        };
        if is_negated {
            self.define(value, Form::Xori, args![bit, 1])
        } else {
            self.finish_as(value, bit)
        }
    }

    /// A temporary that is one or zero, and whether it says the opposite.
    fn compare_integers(&mut self, predicate: IntPredicate, [a, b]: [Value; 2]) -> (VReg, bool) {
        use IntPredicate::*;
        let is_signed = self.extends_signs(predicate, a);
        let number = self.constant_as(b, is_signed || self.f.ty(b).bits() == 64);
        if predicate.is_equality() {
            let difference = self.difference([a, b], number, is_signed);
            let bit = match predicate {
                Eq => self.int(Form::Sltiu, args![difference, 1]),
                _ => self.int(Form::Sltu, args![ZERO, difference]),
            };
            return (bit, false);
        }
        let [less, less_than_number] =
            if predicate.is_signed() { [Form::Slt, Form::Slti] } else { [Form::Sltu, Form::Sltiu] };
        let (x, order) = (self.extended_or_zero(a, is_signed), predicate.to_unsigned());
        match (order, number) {
            (Ult | Uge, Some(number)) if is_small(number) => {
                (self.int(less_than_number, args![x, number as i32]), order == Uge)
            }
            (Ult | Uge, _) => {
                let y = self.extended_or_zero(b, is_signed);
                (self.int(less, [x, y]), order == Uge)
            }
            _ => {
                let y = self.extended_or_zero(b, is_signed);
                (self.int(less, [y, x]), order == Ule)
            }
        }
    }

    /// A register that is zero just if two values are equal. `number` is the second, if constant.
    fn difference(&mut self, [a, b]: [Value; 2], number: Option<i64>, is_signed: bool) -> VReg {
        let is_word = self.f.ty(a) == Type::I32;
        let x =
            if is_word && number != Some(0) { self.reg(a) } else { self.extended(a, is_signed) };
        match number.map(i64::wrapping_neg) {
            Some(0) => x,
            Some(step) if is_small(step) => {
                self.int(if is_word { Form::Addiw } else { Form::Addi }, args![x, step as i32])
            }
            _ => {
                let y = self.as_word(b, is_signed);
                self.int(if is_word { Form::Subw } else { Form::Xor }, args![x, y])
            }
        }
    }

    /// Makes `result` from `old`, with an instruction that the test's branch skips.
    pub(super) fn unless(
        &mut self,
        [result, old]: [VReg; 2],
        test: Test,
        form: Form,
        args: &[Arg],
    ) {
        let mut operands = in_place(result, old);
        let branch = template(test.0, false, &test.1, &mut operands);
        let then = template(form, true, args, &mut operands);
        self.add(Op::Unless { branch, then }, &operands, InstFlags::empty());
    }

    pub(super) fn select(&mut self, value: Value) {
        let ([condition, a, b], ty, result) =
            (self.f[value].args(), self.f.ty(value), self.vreg(value));
        let is_comparison = |it| matches!(self.f.opcode(it), Opcode::ICmp | Opcode::FCmp);
        let logic = match (self.small(a), self.small(b)) {
            (_, Some(0)) if ty == Type::I1 => Some((Form::And, a)),
            // The garbage of a poison operand must not show.
            (Some(1), _) if ty == Type::I1 && is_comparison(b) && !self.has_detour(b) => {
                Some((Form::Or, b))
            }
            _ => None,
        };
        if let Some((form, other)) =
            logic.filter(|_| !self.promises[value].contains(Promises::SIGN))
        {
            let args = args![self.extended(condition, false), self.reg(other)];
            return self.emit_to(result, form, &args);
        } else if self.has(Features::ZICOND) && self.class(result) == Class::Int {
            return self.select_by_zeroing(value);
        }
        // The result starts as one operand, which is best one that nothing else needs.
        let rank =
            |it| (self.small(it).is_none(), self.f.opcode(it) == Opcode::Phi, self.uses[it] == 1);
        let keeps_first = rank(a) > rank(b);
        let ((branch, tested), (kept, moved)) =
            (self.test(condition), if keeps_first { (a, b) } else { (b, a) });
        let (test, old) =
            ((if keeps_first { branch } else { branch.negated() }, tested), self.reg_to_copy(kept));
        match self.class(result) {
            Class::Int if let Some(number) = self.small(moved) => {
                self.unless([result, old], test, Form::Addi, &args![ZERO, number]);
            }
            class => {
                let new = self.reg(moved);
                match class {
                    Class::Int => self.unless([result, old], test, Form::Addi, &args![new]),
                    Class::Vector => self.unless(
                        [result, old],
                        test,
                        by_width(ty, Form::FsgnjD, Form::FsgnjS),
                        &args![new, new],
                    ),
                    Class::Lanes => self.unless([result, old], test, Form::Vmv1rV, &args![new]),
                }
            }
        }
    }

    fn select_by_zeroing(&mut self, value: Value) {
        let [condition, a, b] = self.f[value].args();
        let inst = &self.f[condition];
        let (tested, is_negated) =
            match self.can_fold(condition, Opcode::ICmp).then(|| inst.int_predicate()) {
                Some(predicate) if predicate.is_equality() => {
                    let is_signed = self.extends_signs(predicate, inst.arg(0));
                    let number = self.constant_as(inst.arg(1), is_signed);
                    (self.difference(inst.args(), number, is_signed), predicate == IntPredicate::Eq)
                }
                Some(predicate) => self.compare_integers(predicate, inst.args()),
                None => (self.extended(condition, false), false),
            };
        let arms = [
            (Form::CzeroEqz, if is_negated { b } else { a }),
            (Form::CzeroNez, if is_negated { a } else { b }),
        ];
        let result = match arms.map(|(form, arm)| match self.reg_or_zero(arm) {
            ZERO => None,
            arm => Some(self.int(form, args![arm, tested])),
        }) {
            [Some(only), None] | [None, Some(only)] => only,
            both => self.int(Form::Or, both.map(|it| it.map_or(ZERO, Arg::from))),
        };
        self.finish_as(value, result);
    }

    pub(super) fn branch(&mut self, branch: Value) {
        let ((form, args), mut operands) = (self.test(self.f[branch].arg(0)), Operands::new());
        let op = Op::Branch(template(form, false, &args, &mut operands));
        self.add(op, &operands, InstFlags::empty());
    }

    pub(super) fn jump_table(&mut self, switch: Value) {
        let table = self.recipe(Class::Int, Constant::Table(self.block), self.hoisting_point());
        let index = self.f[switch].arg(0);
        let entry = if self.has(Features::ZBA) {
            let index = self.reg(index);
            self.int(Form::Sh2add, args![index, table])
        } else {
            let offset = self.temporary(Class::Int);
            self.shift_left(offset, index, 2);
            self.int(Form::Add, args![offset, table])
        };
        let distance = self.int(Form::Lw, args![0, entry]);
        let target = self.int(Form::Add, args![distance, table]);
        self.emit(Form::Jalr, args![ZERO, 0, target]);
    }

    pub(super) fn indirect_branch(&mut self, branch: Value) {
        let target = self.reg(self.f[branch].arg(0));
        self.emit(Form::Jalr, args![ZERO, 0, target]);
    }
}
