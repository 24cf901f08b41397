//! Counting and reordering the bits of a word, for processors that have no instructions for that.

use wyrm_ir::Opcode::{Add, And, LShr, Or, Shl, Sub, ZExt};
use wyrm_ir::*;

use crate::legalize::Legalizer;

const EXPONENT_SHIFT: u32 = 52;
const EXPONENT_BIAS: u32 = 1023;

impl Legalizer<'_> {
    /// Swaps bytes, and then ever larger groups of them.
    pub(super) fn swap_bytes(&mut self, value: Value) -> Value {
        let half = self.ty(value).bits() / 2;
        let groups = [8, 16].into_iter().filter(|&group| group < half);
        let halves = groups.fold(value, |value, group| self.swap_groups(value, group));
        let [up, down] = [Shl, LShr].map(|shift| self.binary_int(shift, halves, half));
        self.binary(Or, up, down)
    }

    pub(super) fn count_zeros(
        &mut self,
        value: Value,
        is_leading: bool,
        may_be_zero: bool,
    ) -> Value {
        let bits = self.ty(value).bits();
        let flags = self.module.signatures[self.signature].attrs.flags;
        if !self.target.has_cast(Opcode::UiToFp, Type::I64, Type::F64)
            || flags.contains(FnFlags::NOIMPLICITFLOAT)
        {
            let zeros = self.zeros_as_ones(value, is_leading);
            return self.count_ones(zeros);
        }
        let count = if is_leading {
            let (most, highest) = (self.int_like(value, bits - 1), self.highest_bit(value));
            self.binary(Sub, most, highest)
        } else {
            let negated = self.negate(value);
            let lowest = self.binary(And, value, negated);
            self.exponent(lowest)
        };
        if !may_be_zero {
            return count;
        }
        let (is_zero, all) =
            (self.icmp_int(IntPredicate::Eq, value, 0), self.int_like(value, bits));
        self.select(is_zero, all, count)
    }

    /// A mask of the zeros above the highest one, or below the lowest.
    fn zeros_as_ones(&mut self, value: Value, is_leading: bool) -> Value {
        if is_leading {
            let smeared = (0..self.ty(value).bits().ilog2()).fold(value, |value, log| {
                let shifted = self.binary_int(LShr, value, 1 << log);
                self.binary(Or, value, shifted)
            });
            return self.not(smeared);
        }
        let (below, inverse) = (self.binary_int(Add, value, -1), self.not(value));
        self.binary(And, below, inverse)
    }

    /// A number too long for a `double` first loses its low bits, so that nothing is rounded.
    fn highest_bit(&mut self, value: Value) -> Value {
        if self.ty(value) != Type::I64 {
            return self.exponent(value);
        }
        let top = self.binary_int(LShr, value, EXPONENT_SHIFT);
        let (is_long, short) =
            (self.icmp_int(IntPredicate::Ne, top, 0), self.binary_int(And, value, -2048));
        let exact = self.select(is_long, short, value);
        self.exponent(exact)
    }

    /// The number of the highest bit of an integer that a `double` holds exactly.
    fn exponent(&mut self, value: Value) -> Value {
        let float = self.cast(Opcode::UiToFp, value, Type::F64);
        let bits = self.as_integer(float);
        let biased = self.binary_int(LShr, bits, EXPONENT_SHIFT);
        let biased = self.resize(ZExt, biased, self.ty(value));
        self.binary_int(Sub, biased, EXPONENT_BIAS)
    }
}
