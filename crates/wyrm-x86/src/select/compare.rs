//! Conditions: setting the flags, and the instructions that read them.
//!
//! A compare is repeated at each branch or select that uses it, since that is cheaper than keeping
//! its result in a register.

use wyrm_codegen::mir::{Constraint, InstFlags, Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_codegen::select::class_of;
use wyrm_ir::{Flags, FloatPredicate, Inst, IntPredicate, Intrinsic, Opcode, Type, Value};

use super::build::{Source, immediate};
use super::integer::overflow_condition;
use super::{Selector, size_of_type, wide_size};
use crate::encoding::{Condition, Mnemonic, Reg};
use crate::op::{Op, Test};

/// The most selects that share one compare.
const MAX_SELECT_RUN: usize = 16;

impl Selector<'_> {
    /// Sets the flags from an `i1`, and returns the test that holds if it is true.
    pub(super) fn test(&mut self, condition: Value) -> Test {
        let inst = &self.f[condition];
        match inst.opcode {
            Opcode::ICmp | Opcode::FCmp if self.is_worth_repeating(condition) => self.compare(inst),
            Opcode::Xor
                if self.f.as_u64(inst.arg(1)) == Some(1)
                    && self.f.opcode(inst.arg(0)) != Opcode::Xor =>
            {
                self.test(inst.arg(0)).negate()
            }
            Opcode::Intrinsic
                if matches!(
                    inst.intrinsic(),
                    Some(Intrinsic::WideULess | Intrinsic::WideSLess)
                ) && self.f.block_of(condition) == self.block =>
            {
                Test::Flag(self.compare_wide(condition))
            }
            Opcode::ExtractValue if let Some(flag) = self.fresh_flag(inst.arg(0)) => {
                self.member(inst.arg(0), 0);
                Test::Flag(flag)
            }
            opcode => {
                let is_low_bit = matches!(opcode, Opcode::Trunc | Opcode::Freeze);
                let byte = match self.received_bit(condition) {
                    Some(vreg) => Source::Any(vreg),
                    None => self.reg_or_memory(if is_low_bit { inst.arg(0) } else { condition }, 1),
                };
                self.emit(Mnemonic::Test, &[(byte, 1), immediate(1)]);
                Test::Flag(Condition::Ne)
            }
        }
    }

    /// A compare that was lifted out of a loop stays there if repeating it would need two
    /// registers for one.
    fn is_worth_repeating(&self, compare: Value) -> bool {
        let inst = &self.f[compare];
        let is_ordinary = matches!(self.f.ty(inst.arg(0)), Type::F32 | Type::F64 | Type::F80);
        let loops = &self.context.flow.loops;
        if inst.opcode == Opcode::FCmp && (!is_ordinary || inst.flags.contains(Flags::STRICT_FP)) {
            return false;
        }
        self.f.is_constant(inst.arg(1))
            || loops.depth(self.f.block_of(compare)) >= loops.depth(self.block)
    }

    /// The condition that the flag member of `tuple` stands for, if the flags still hold it.
    fn fresh_flag(&self, tuple: Value) -> Option<Condition> {
        let mut earlier = self.f.insts(self.block)[..self.position].iter().rev();
        let setter = *earlier.find(|&&inst| self.f.opcode(inst) != Opcode::ExtractValue)?;
        match self.f.opcode(tuple) {
            _ if setter != tuple => None,
            Opcode::CmpXchg => Some(Condition::E),
            _ => overflow_condition(self.f[tuple].intrinsic()?),
        }
    }

    /// Puts the flag member of `tuple` in its register, if that is needed.
    pub(super) fn keep_flag(&mut self, tuple: Value, condition: Condition) {
        if self.wants_flag.contains(tuple) {
            let flag = self.member(tuple, 1);
            self.emit(Mnemonic::setcc(condition), &[(flag.into(), 1)]);
        }
    }

    fn compare(&mut self, inst: &Inst) -> Test {
        match inst.opcode {
            Opcode::ICmp => Test::Flag(self.compare_integers(inst.int_predicate(), inst.args())),
            _ => self.compare_floats(inst.float_predicate(), inst.args(), inst.flags),
        }
    }

    fn compare_integers(&mut self, mut predicate: IntPredicate, operands: [Value; 2]) -> Condition {
        use IntPredicate::*;
        let size = size_of_type(self.f.ty(operands[0]));
        let [mut a, mut b] = operands;
        if self.f.is_constant(a) {
            (a, b, predicate) = (b, a, predicate.swapped());
        }
        let of_zero_or_sign = match (predicate, self.as_immediate(b)) {
            (Eq, Some(0)) => Some(Condition::E),
            (Ne, Some(0)) => Some(Condition::Ne),
            (Slt, Some(0)) | (Sle, Some(-1)) => Some(Condition::S),
            (Sge, Some(0)) | (Sgt, Some(-1)) => Some(Condition::Ns),
            _ => None,
        };
        if let Some(condition) = of_zero_or_sign.filter(|_| !self.can_fold_as(a, size)) {
            return self.test_zero(a, size, condition);
        }
        let args = if self.can_fold_as(a, size) || self.as_immediate(b).is_some() {
            [(self.reg_or_memory(a, size), size), (self.reg_or_immediate(b), size)]
        } else {
            [(self.reg(a).into(), size), (self.reg_or_memory(b, size), size)]
        };
        self.emit(Mnemonic::Cmp, &args);
        match predicate {
            Eq => Condition::E,
            Ne => Condition::Ne,
            Ugt => Condition::A,
            Uge => Condition::Ae,
            Ult => Condition::B,
            Ule => Condition::Be,
            Sgt => Condition::G,
            Sge => Condition::Ge,
            Slt => Condition::L,
            Sle => Condition::Le,
        }
    }

    /// Tests whether `value` is zero or negative, as `condition` asks.
    fn test_zero(&mut self, value: Value, size: u8, condition: Condition) -> Condition {
        let is_equality = matches!(condition, Condition::E | Condition::Ne);
        if self.f.opcode(value) != Opcode::And || self.uses[value] != 1 {
            let operand = Operand::read(self.reg(value)).with(Constraint::RegOrSlot);
            self.add(Op::TestZero { size }, &[operand], InstFlags::empty());
            return condition;
        }
        let [a, b] = self.f[value].args();
        if let Some((word, position)) = self.bit_test([a, b]).filter(|_| is_equality && size >= 4) {
            let args = [(self.reg(word).into(), size), (position, size)];
            self.emit(Mnemonic::Bt, &args);
            return if condition == Condition::Ne { Condition::B } else { Condition::Ae };
        }
        let args = match self.f.as_u64(b).filter(|_| is_equality) {
            // In memory, a mask within one byte needs only that byte.
            Some(mask)
                if let byte = mask.trailing_zeros() / 8 % 8
                    && mask >> (8 * byte) <= 0xff
                    && self.can_fold_as(a, size) =>
            {
                let memory = self.address(self.f[a].arg(0)).plus(byte as i32);
                [(memory.into(), 1), immediate((mask >> (8 * byte)) as i64)]
            }
            Some(mask @ ..=0xffff_ffff) => {
                let size = if mask <= 0xff { 1 } else { 4 };
                [(self.reg_or_memory(a, size), size), immediate(mask as i64)]
            }
            _ => {
                let [a, b] = if self.can_fold_as(b, size) { [b, a] } else { [a, b] };
                [(self.reg_or_memory(a, size), size), (self.reg_or_immediate(b), size)]
            }
        };
        self.emit(Mnemonic::Test, &args);
        condition
    }

    /// The word and the position, if an `and` of these picks out one bit that `test` cannot.
    fn bit_test(&mut self, [a, b]: [Value; 2]) -> Option<(Value, Source)> {
        let size = size_of_type(self.f.ty(a));
        let is_one = |value| self.f.as_u64(value) == Some(1);
        let one_shifted = |value| self.can_fold(value, Opcode::Shl) && is_one(self.f[value].arg(0));
        let (word, position) = match self.f.as_u64(b) {
            Some(mask) if mask.is_power_of_two() && mask >> 32 != 0 => {
                return Some((a, Source::Immediate(mask.trailing_zeros().into())));
            }
            Some(1) if self.can_fold(a, Opcode::LShr) => (self.f[a].arg(0), self.f[a].arg(1)),
            None if one_shifted(a) => (b, self.f[a].arg(1)),
            None if one_shifted(b) => (a, self.f[b].arg(1)),
            _ => return None,
        };
        Some(match self.f.as_u64(position) {
            Some(position) => (word, Source::Immediate((position % 64) as i64)),
            None => (word, self.reg(self.count(position, size)).into()),
        })
    }

    /// An unordered result sets the zero, parity and carry flags, so only "above" tests are false
    /// for it, and only "below" tests are true.
    fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        [a, b]: [Value; 2],
        flags: Flags,
    ) -> Test {
        use FloatPredicate::*;
        let test = match predicate {
            Olt | Ole | Ugt | Uge => {
                return self.compare_floats(predicate.swapped(), [b, a], flags);
            }
            False | True => {
                let zero = Operand::read(self.number(0));
                self.add(Op::TestZero { size: 4 }, &[zero], InstFlags::empty());
                return Test::Flag(if predicate == True { Condition::E } else { Condition::Ne });
            }
            Oeq => Test::FloatEqual,
            Une => Test::FloatUnequal,
            Ogt => Test::Flag(Condition::A),
            Oge => Test::Flag(Condition::Ae),
            Ult => Test::Flag(Condition::B),
            Ule => Test::Flag(Condition::Be),
            One => Test::Flag(Condition::Ne),
            Ueq => Test::Flag(Condition::E),
            Ord => Test::Flag(Condition::Np),
            Uno => Test::Flag(Condition::P),
        };
        let size = size_of_type(self.f.ty(a));
        let [x87, single, double] = if flags.contains(Flags::SIGNALING) {
            [Mnemonic::Fcomip, Mnemonic::Comiss, Mnemonic::Comisd]
        } else {
            [Mnemonic::Fucomip, Mnemonic::Ucomiss, Mnemonic::Ucomisd]
        };
        if self.f.ty(a) == Type::F80 {
            let top = |depth| (Reg::st(depth).into(), 0);
            for operand in [b, a] {
                let source = self.x87_source(operand);
                self.emit(Mnemonic::Fld, &[(source, size)]);
            }
            self.emit(x87, &[top(0), top(1)]);
            self.emit(Mnemonic::Fstp, &[top(0)]);
        } else {
            let args = [(self.reg(a).into(), size), (self.reg_or_memory(b, size), size)];
            self.emit(if size == 4 { single } else { double }, &args);
        }
        test
    }

    pub(super) fn materialize_condition(&mut self, value: Value) {
        let (result, test) = (self.vreg(value), self.compare(&self.f[value]));
        let (first, second, join) = match test {
            Test::Flag(condition) => {
                return self.emit(Mnemonic::setcc(condition), &[(result.into(), 1)]);
            }
            Test::FloatEqual => (Condition::E, Condition::Np, Mnemonic::And),
            Test::FloatUnequal => (Condition::Ne, Condition::P, Mnemonic::Or),
        };
        let args = [first, second].map(|condition| {
            let bit = (self.temporary(Class::Int).into(), 1);
            self.emit(Mnemonic::setcc(condition), &[bit]);
            bit
        });
        self.modify(join, result, &args);
    }

    /// Selects this `select` together with those on the same condition just before it.
    pub(super) fn select(&mut self, value: Value) {
        if self.try_float_select(value) {
            return;
        }
        let (insts, condition, last) =
            (self.f.insts(self.block), self.f[value].arg(0), self.position);
        while last - self.position < MAX_SELECT_RUN
            && let Some(previous) = self.previous()
            && self.f.opcode(previous) == Opcode::Select
            && self.f[previous].arg(0) == condition
        {
            self.position -= 1;
        }
        let test = self.test(condition);
        for &select in &insts[self.position..=last] {
            let ([_, if_true, if_false], result) = (self.f[select].args(), self.vreg(select));
            // The result overwrites one operand, which is best one that nothing else needs.
            let is_spare = |value| {
                self.uses[value] == 1 && !self.can_fold_load(value) || self.f.is_constant(value)
            };
            if is_spare(if_true) && !is_spare(if_false) && matches!(test, Test::Flag(_))
                || test == Test::FloatEqual
            {
                self.move_if(test.negate(), result, if_true, if_false);
            } else {
                self.move_if(test, result, if_false, if_true);
            }
        }
    }

    /// Makes `result` be `other` if the test holds, and else `default`.
    fn move_if(&mut self, test: Test, result: VReg, default: Value, other: Value) {
        let (ty, kept) = (self.f.ty(default), self.reg_to_copy(default));
        if class_of(ty) == Class::Vector {
            let write = Operand::write(result).with(Constraint::Reuse(1));
            let operands = [write, Operand::read(kept), Operand::read(self.reg(other))];
            return self.add(Op::MoveVectorIf(test), &operands, InstFlags::empty());
        }
        let size = wide_size(ty);
        if let Test::Flag(condition) = test {
            let source = self.reg_or_memory(other, size);
            return self.modify(
                Mnemonic::cmovcc(condition),
                result,
                &[(kept.into(), size), (source, size)],
            );
        }
        debug_assert_eq!(test, Test::FloatUnequal);
        let other = (self.reg(other).into(), size);
        let partial = self.modified(Mnemonic::Cmovne, Class::Int, &[(kept.into(), size), other]);
        self.modify(Mnemonic::Cmovp, result, &[(partial.into(), size), other]);
    }

    pub(super) fn extremum(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let [a, b] = inst.args();
        let [a, b] = if self.uses[a] == 1 && !self.f.is_constant(b) { [b, a] } else { [a, b] };
        let first_wins = match inst.opcode {
            Opcode::SMin => Condition::L,
            Opcode::SMax => Condition::G,
            Opcode::UMin => Condition::B,
            _ => Condition::A,
        };
        let (size, wide) = (size_of_type(inst.ty), wide_size(inst.ty));
        let first = self.reg(a);
        let args = [(first.into(), size), (self.reg_or_immediate(b), size)];
        self.emit(Mnemonic::Cmp, &args);
        let second = if self.as_immediate(b).is_some() { self.reg_to_copy(b) } else { self.reg(b) };
        self.modify(
            Mnemonic::cmovcc(first_wins),
            result,
            &[(second.into(), wide), (first.into(), wide)],
        );
    }

    pub(super) fn absolute(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let (operand, wide) = (self.reg(inst.arg(0)), wide_size(inst.ty));
        let negated =
            self.modified(Mnemonic::Neg, Class::Int, &[(operand.into(), size_of_type(inst.ty))]);
        self.modify(Mnemonic::Cmovs, result, &[(negated.into(), wide), (operand.into(), wide)]);
    }
}
