//! Non-empty runs of consecutive integers, which may wrap round.
//!
//! A comparison with a constant, signed or not, holds on one interval. Deciding one comparison
//! from another and joining two into one are then both intersection.

use std::cmp::Ordering::{Equal, Greater, Less};

use wyrm_ir::{Int, IntPredicate, IntRange};

/// The integers from `first` up to and including `last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub first: Int,
    pub last: Int,
}

/// What two intervals have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    Nothing,
    One(Interval),
    /// Each covers both ends of the other.
    Two,
}

impl Interval {
    /// The values `x` for which `x predicate bound` holds, if there are any.
    #[inline]
    pub fn satisfying(predicate: IntPredicate, bound: Int) -> Option<Self> {
        let one = Int::one(bound.width());
        let min = if predicate.is_signed() {
            Int::signed_min(bound.width())
        } else {
            Int::zero(bound.width())
        };
        let max = min - one;
        let accepts = |order| predicate.accepts(order);
        let (first, last) = match [accepts(Less), accepts(Equal), accepts(Greater)] {
            [true, false, true] => (bound + one, bound - one),
            [true, false, _] => (bound != min).then(|| (min, bound - one))?,
            [_, false, _] => (bound != max).then(|| (bound + one, max))?,
            [less, true, greater] => {
                (if less { min } else { bound }, if greater { max } else { bound })
            }
        };
        Some(Self { first, last })
    }

    /// One less than the number of members.
    #[inline]
    pub fn span(self) -> Int {
        self.last - self.first
    }

    #[inline]
    pub fn contains(self, value: Int) -> bool {
        (value - self.first).unsigned() <= self.span().unsigned()
    }

    /// All other values, if there are any.
    pub fn complement(self) -> Option<Self> {
        let one = Int::one(self.first.width());
        (!self.span().is_all_ones())
            .then(|| Self { first: self.last + one, last: self.first - one })
    }

    pub fn shifted(self, by: Int) -> Self {
        Self { first: self.first + by, last: self.last + by }
    }

    pub fn overlap(self, other: Self) -> Overlap {
        let last = if self.contains(other.last) { other.last } else { self.last };
        match (self.contains(other.first), other.contains(self.first)) {
            _ if self.span().is_all_ones() => Overlap::One(other),
            _ if other.span().is_all_ones() => Overlap::One(self),
            (false, false) => Overlap::Nothing,
            (true, true) if self.first != other.first => Overlap::Two,
            (true, _) => Overlap::One(Self { first: other.first, last }),
            (false, true) => Overlap::One(Self { first: self.first, last }),
        }
    }

    /// The smallest part of `self` that holds all it shares with `other`, if they share anything.
    #[inline]
    pub fn narrowed(self, other: Self) -> Option<Self> {
        match self.overlap(other) {
            Overlap::Nothing => None,
            Overlap::One(common) => Some(common),
            Overlap::Two => Some(self),
        }
    }
}

impl From<IntRange> for Interval {
    fn from(range: IntRange) -> Self {
        Self { first: range.start, last: range.end - Int::one(range.end.width()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all_values() -> impl Iterator<Item = Int> {
        (0..8).map(|bits| Int::new(3, bits))
    }

    fn all_intervals() -> impl Iterator<Item = Interval> {
        all_values().flat_map(|first| all_values().map(move |last| Interval { first, last }))
    }

    #[test]
    fn matches_every_comparison() {
        for (predicate, bound) in all_values().flat_map(|c| IntPredicate::ALL.map(|p| (p, c))) {
            let interval = Interval::satisfying(predicate, bound);
            for x in all_values() {
                assert_eq!(interval.is_some_and(|i| i.contains(x)), predicate.holds(x, bound));
            }
        }
    }

    #[test]
    fn overlap_is_exact() {
        for (a, b) in all_intervals().flat_map(|a| all_intervals().map(move |b| (a, b))) {
            for x in all_values() {
                let in_both = a.contains(x) && b.contains(x);
                match a.overlap(b) {
                    Overlap::Nothing => assert!(!in_both),
                    Overlap::One(common) => assert_eq!(common.contains(x), in_both),
                    Overlap::Two => assert!(a.contains(x) || b.contains(x)),
                }
            }
        }
    }
}
