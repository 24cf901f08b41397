//! Conjunctions and disjunctions of comparisons.

use wyrm_analysis::{Interval, Overlap};
use wyrm_ir::Opcode::*;
use wyrm_ir::{Int, IntPredicate, Type, Value};

use crate::simplify::Simplifier;
use crate::simplify::facts::implication;

impl Simplifier<'_> {
    /// One comparison for `a && b` or `a || b`. With `is_lazy`, `b` may be poison where `a`
    /// decides the outcome, so the result must not depend on anything that only `b` uses.
    pub(super) fn join_conditions(
        &mut self,
        is_and: bool,
        a: Value,
        b: Value,
        is_lazy: bool,
    ) -> Option<Value> {
        let ((first, p, q), (second, r, s)) = (self.as_compare(a)?, self.as_compare(b)?);
        let ty = self.f.ty(a);
        if let (Some((x, a_holds)), Some((y, b_holds))) =
            (self.as_range_test(a), self.as_range_test(b))
            && x == y
        {
            return self.join_ranges(is_and, x, a_holds, b_holds);
        }
        // `b` only matters where `a` has this outcome.
        let undecided = if is_and { first } else { first.negated() };
        if (p, q) == (r, s)
            && let Some(outcome) = implication(undecided, second)
        {
            let constant = self.constant(ty, i64::from(outcome));
            rule!(self, "logic-implied", if outcome == is_and { a } else { constant });
        }
        // p == 0 && r == 0  =>  (p | r) == 0
        let all_zero = if is_and { IntPredicate::Eq } else { IntPredicate::Ne };
        if !is_lazy
            && (first, second, q) == (all_zero, all_zero, s)
            && self.f.is_zero(q)
            && self.f.ty(p).scalar().is_int()
            && self.is_single_use(a)
            && self.is_single_use(b)
        {
            let either = self.binary(Or, p, r);
            rule!(self, "logic-both-zero", self.icmp(all_zero, either, q));
        }
        None
    }

    /// `(x, interval)` if `condition` holds exactly when `x` is in the interval.
    fn as_range_test(&self, condition: Value) -> Option<(Value, Interval)> {
        let (predicate, a, b) = self.as_compare(condition)?;
        let interval = Interval::satisfying(predicate, self.int(b)?)?;
        let (x, bias) = self.with_constant(Add, a).unwrap_or((a, Int::zero(self.width(a))));
        self.f.ty(x).scalar().is_int().then(|| (x, interval.shifted(-bias)))
    }

    fn join_ranges(&mut self, is_and: bool, x: Value, a: Interval, b: Interval) -> Option<Value> {
        let ty = self.f.ty(x).with_scalar(Type::I1);
        // A disjunction fails where both of its parts do.
        let (a, b) = if is_and { (a, b) } else { (a.complement()?, b.complement()?) };
        match a.overlap(b) {
            Overlap::Nothing => {
                rule!(self, "logic-disjoint", self.constant(ty, i64::from(!is_and)))
            }
            Overlap::One(both) => {
                let interval = if is_and { both } else { both.complement()? };
                rule!(self, "logic-range", self.test_range(x, interval)?)
            }
            // x == C1 || x == C2  =>  (x | bit) == C2, if the two differ in that one bit.
            Overlap::Two => {
                let (a, b) = (a.complement()?, b.complement()?);
                let bit = a.first ^ b.first;
                (a.span().is_zero() && b.span().is_zero() && bit.count_ones() == 1).then_some(())?;
                let merged = self.binary(Or, x, bit);
                let predicate = if is_and { IntPredicate::Ne } else { IntPredicate::Eq };
                rule!(self, "logic-one-bit", self.icmp(predicate, merged, a.first | bit))
            }
        }
    }

    /// Whether `x` is in an interval that does not hold every value.
    fn test_range(&mut self, x: Value, interval: Interval) -> Option<Value> {
        if let Some((predicate, bound)) = as_comparison(interval) {
            return Some(self.icmp(predicate, x, bound));
        }
        let outside = interval.complement()?;
        let (predicate, measured) = if interval.span().unsigned() <= outside.span().unsigned() {
            (IntPredicate::Ule, interval)
        } else {
            (IntPredicate::Ugt, outside)
        };
        let distance = self.binary(Add, x, -measured.first);
        Some(self.icmp(predicate, distance, measured.span()))
    }
}

/// The canonical comparison that holds on `interval`, if one comparison is enough.
pub(super) fn as_comparison(interval: Interval) -> Option<(IntPredicate, Int)> {
    let Interval { first, last } = interval;
    let outside = interval.complement()?;
    let width = first.width();
    Some(match () {
        () if first == last => (IntPredicate::Eq, first),
        () if outside.first == outside.last => (IntPredicate::Ne, outside.first),
        () if first == Int::signed_min(width) => (IntPredicate::Slt, outside.first),
        () if last == Int::signed_max(width) => (IntPredicate::Sgt, outside.last),
        () if first.is_zero() => (IntPredicate::Ult, outside.first),
        () if last.is_all_ones() => (IntPredicate::Ugt, outside.last),
        () => return None,
    })
}
