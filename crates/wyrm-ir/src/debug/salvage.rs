//! Keeps a record alive when its value goes, by working the value out from what it was made of.

use smallvec::SmallVec;

use super::expression::{self as op, sign_extension, zero_extension};
use super::{Record, RecordKind};
use crate::{Function, IntPredicate, Opcode, Value};

/// The most values and words that salvaging gives a record.
pub const MAX_VALUES: usize = 2;
const MAX_WORDS: usize = 40;
/// The longest chain of instructions that is looked through at once.
const MAX_STEPS: usize = 8;

type Words = SmallVec<[u64; 16]>;

impl Function {
    /// Puts a record in terms of values that are still there.
    #[inline]
    pub fn refresh(&self, record: &mut Record) {
        self.restate(record, |value| self.opcode(value) != Opcode::Removed);
    }

    /// Puts a record in terms of values that `exist`, or else makes its variable optimized out.
    #[inline]
    pub fn restate(&self, record: &mut Record, exists: impl Fn(Value) -> bool) {
        let (mut index, mut steps) = (0, 0);
        while let Some(value) = record.values.get_mut(index) {
            *value = self.resolve(*value);
            if exists(*value) {
                index += 1;
            } else if steps == MAX_STEPS || self.salvage(record, index).is_none() {
                record.forget();
            } else {
                steps += 1;
            }
        }
    }

    /// Replaces value number `index` of the record by its operands.
    fn salvage(&self, record: &mut Record, index: usize) -> Option<()> {
        let (first, second, steps) = self.derivation(record.values[index], record.values.len())?;
        record.values[index] = first;
        record.values.extend(second);
        if steps.is_empty() {
            return Some(());
        }
        let old = &record.expression;
        let (computation, _) = op::split_fragment(old);
        let mut words = Vec::with_capacity(old.len() + steps.len() + 3);
        if op::names_arguments(computation) {
            for operation in op::operations(computation) {
                words.extend(operation);
                if operation == [op::ARG, index as u64] {
                    words.extend(&steps);
                }
            }
        } else {
            words.extend(second.iter().flat_map(|_| [op::ARG, 0]));
            words.extend(&steps);
            words.extend(computation);
        }
        if computation.is_empty() && record.kind == RecordKind::Value {
            words.push(op::STACK_VALUE);
        }
        words.extend(&old[computation.len()..]);
        record.expression = words;
        let most = if record.kind == RecordKind::Value { MAX_VALUES } else { 1 };
        (record.values.len() <= most && record.expression.len() <= MAX_WORDS).then_some(())
    }

    /// The operands of `value` that are not constants, and the words that turn the first into the
    /// result. They call the second argument number `next`.
    fn derivation(&self, value: Value, next: usize) -> Option<(Value, Option<Value>, Words)> {
        use Opcode::*;
        let inst = &self[value];
        let opcode = self.debug.former_opcode(value).unwrap_or(inst.opcode);
        let is_word = |value| self.ty(value).is_scalar() && self.ty(value).bits() <= 64;
        let [first, second, scale] = inst.slots;
        if !can_salvage(opcode) || !is_word(value) || !is_word(first) {
            return None;
        }
        let (bits, mut words) = (self.ty(first).bits(), Words::new());
        match opcode {
            // A `bool` is held in a byte, of which only the value's type says to ignore the rest.
            Trunc if !inst.ty.bits().is_multiple_of(8) => {
                words.extend(zero_extension(inst.ty.bits()))
            }
            ZExt | PtrToInt | IntToPtr | LShr | ICmp => words.extend(zero_extension(bits)),
            SExt | AShr => words.extend(sign_extension(bits)),
            _ => {}
        }
        let operation = match opcode {
            Trunc | ZExt | SExt | PtrToInt | IntToPtr | BitCast | Freeze => {
                return Some((first, None, words));
            }
            Add | PtrAdd => op::PLUS,
            Sub => op::MINUS,
            Mul => op::MUL,
            And => op::AND,
            Or => op::OR,
            Xor => op::XOR,
            Shl => op::SHL,
            LShr => op::SHR,
            AShr => op::SHRA,
            _ if inst.int_predicate() == IntPredicate::Eq => op::EQ,
            _ if inst.int_predicate() == IntPredicate::Ne => op::NE,
            _ => return None,
        };
        let (second, scale) = (self.resolve(second), if opcode == PtrAdd { scale.0 } else { 1 });
        let constant = self.as_i64(second).map(|number| number.wrapping_mul(scale.into()));
        match constant {
            Some(number @ 0..) if operation == op::PLUS => {
                words.extend([op::PLUS_UCONST, number as u64]);
            }
            Some(number) if operation == op::PLUS => {
                words.extend([op::CONSTU, number.unsigned_abs(), op::MINUS]);
            }
            Some(_) => words.extend([op::CONSTU, self.as_u64(second)?, operation]),
            None if !is_word(second) => return None,
            None => {
                words.extend([op::ARG, next as u64]);
                match opcode {
                    PtrAdd => words.extend(sign_extension(self.ty(second).bits())),
                    Shl | LShr | AShr | ICmp => words.extend(zero_extension(bits)),
                    _ => {}
                }
                words
                    .extend([op::CONSTU, scale.into(), op::MUL].into_iter().filter(|_| scale != 1));
                words.push(operation);
            }
        }
        if opcode != ICmp && !bits.is_multiple_of(8) {
            words.extend(zero_extension(bits));
        }
        Some((first, constant.is_none().then_some(second), words))
    }
}

/// Whether an expression may be able to do the work of such an instruction.
#[inline]
pub(crate) fn can_salvage(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Trunc | ZExt | SExt | PtrToInt | IntToPtr | BitCast | Freeze | PtrAdd | ICmp)
        || matches!(opcode, Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr)
}
