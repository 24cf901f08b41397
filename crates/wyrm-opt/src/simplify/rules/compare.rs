//! Comparisons of integers and pointers.

use std::cmp::Ordering;

use wyrm_analysis::Interval;
use wyrm_ir::IntPredicate::{self, *};
use wyrm_ir::Opcode::*;
use wyrm_ir::{Flags, Inst, Int, Type, Value};

use super::logic::as_comparison;
use crate::simplify::Simplifier;

impl Simplifier<'_> {
    pub(super) fn compare(&mut self, inst: &mut Inst) -> Option<Value> {
        let (mut predicate, [mut a, mut b]) = (inst.int_predicate(), inst.args());
        if self.f.is_constant(a) && self.int(b).is_none() {
            (predicate, a, b) = (predicate.swapped(), b, a);
        }
        let known = if a == b || self.f.is_undefined(b) {
            Some(predicate.accepts(Ordering::Equal))
        } else {
            self.f.ty(a).is_scalar().then(|| self.decide(predicate, a, b)).flatten()
        };
        if let Some(outcome) = known {
            rule!(self, "icmp-known", self.constant(inst.ty, i64::from(outcome)));
        } else if self.width(a) > Int::MAX_WIDTH {
            return None;
        }
        let mut bound = self.int(b);
        if let Some(c) = bound.filter(|_| !predicate.is_equality()) {
            let (strict, c) = Interval::satisfying(predicate, c).and_then(as_comparison)?;
            (predicate, b, bound) = (strict, self.constant(self.f.ty(a), c), Some(c));
        }
        if (predicate, [a, b]) != (inst.int_predicate(), inst.args()) {
            *inst = Inst::icmp(predicate, inst.ty, a, b).inheriting(inst);
        }
        match bound {
            Some(c) if let Some(test) = self.test_order(predicate, a, c) => Some(test),
            Some(c) if predicate.is_equality() => self.equals_constant(predicate, a, c),
            Some(c) => self.ordered_constant(predicate, a, c),
            None => self.compare_values(predicate, a, b),
        }
        .or_else(|| self.fold_into_select(inst))
        .or_else(|| self.compare_choice(predicate, a, bound?))
    }

    /// `(c ? null : p) == null`  =>  `c`, and likewise wherever each arm decides the comparison.
    fn compare_choice(&mut self, predicate: IntPredicate, a: Value, c: Int) -> Option<Value> {
        let choice = Some(self.f[a]).filter(|it| it.opcode == Select && it.ty.is_scalar())?;
        let mut outcome = |index| match self.int(choice.arg(index)) {
            Some(arm) => Some(predicate.holds(arm, c)),
            None => self.decide_constant(predicate, choice.arg(index), c),
        };
        let [if_true, if_false] = [outcome(1)?, outcome(2)?].map(|it| self.f.bool(it));
        rule!(self, "icmp-select", self.select(choice.arg(0), if_true, if_false))
    }

    pub(super) fn outcome(&mut self, compared: Value, outcome: bool) -> Value {
        self.constant(self.f.ty(compared).with_scalar(Type::I1), i64::from(outcome))
    }

    /// `predicate` is `Eq` or `Ne`.
    fn equals_constant(&mut self, predicate: IntPredicate, a: Value, c: Int) -> Option<Value> {
        let (width, possible) = (c.width(), self.possible(a));
        let (opcode, p, q) = self.def(a);
        match opcode {
            _ if width == 1 => {
                rule!(
                    self,
                    "eq-bool",
                    if c.is_one() == (predicate == Eq) { a } else { self.not(a) }
                )
            }
            _ if !(c & !possible).is_zero() => {
                rule!(self, "eq-impossible", self.outcome(a, predicate == Ne))
            }
            ZExt | SExt => {
                let narrow = c.zext(self.width(p));
                if c != if opcode == ZExt { narrow.zext(width) } else { narrow.sext(width) } {
                    rule!(self, "eq-out-of-range", self.outcome(a, predicate == Ne));
                }
                rule!(self, "eq-extension", self.icmp(predicate, p, narrow))
            }
            Add if self.is_single_use(a)
                && let Some(c1) = self.int(q) =>
            {
                rule!(self, "eq-add", self.icmp(predicate, p, c - c1))
            }
            Xor if let Some(c1) = self.int(q) => {
                rule!(self, "eq-xor", self.icmp(predicate, p, c ^ c1))
            }
            Sub if let Some(c1) = self.int(p) => {
                rule!(self, "eq-sub", self.icmp(predicate, q, c1 - c))
            }
            // (p & bit) == bit  =>  (p & bit) != 0
            And if c == possible && c.count_ones() == 1 => {
                rule!(self, "eq-single-bit", self.icmp(predicate.negated(), a, 0))
            }
            Intrinsic if self.f[a].intrinsic() == Some(wyrm_ir::Intrinsic::ByteSwap) => {
                let swapped = c.with_bits(c.unsigned().swap_bytes() >> (Int::MAX_WIDTH - width));
                rule!(self, "eq-byte-swap", self.icmp(predicate, p, swapped))
            }
            _ if c.is_zero() => self.equals_zero(predicate, a),
            _ => None,
        }
    }

    fn equals_zero(&mut self, predicate: IntPredicate, a: Value) -> Option<Value> {
        let width = self.width(a);
        match self.def(a) {
            (Sub, p, q) if let Some((x, y)) = self.as_difference_of_tests(p, q) => {
                rule!(self, "zero-three-way", self.icmp(predicate, x, y))
            }
            (Sub | Xor, p, q) if self.is_single_use(a) => {
                rule!(self, "zero-difference", self.icmp(predicate, p, q))
            }
            (PtrToInt | IntToPtr, p, _) if self.width(p) == self.width(a) => {
                rule!(self, "zero-address", self.icmp(predicate, p, 0))
            }
            (Shl, p, _) if self.f[a].flags.intersects(Flags::NUW | Flags::NSW) => {
                rule!(self, "zero-shl", self.icmp(predicate, p, 0))
            }
            (LShr | AShr | SDiv | UDiv, p, _) if self.has(a, Flags::EXACT) => {
                rule!(self, "zero-exact", self.icmp(predicate, p, 0))
            }
            // (p >> n) == 0  =>  p < 1 << n
            (LShr, ..)
                if self.is_single_use(a)
                    && let Some((p, by)) = self.shifted(LShr, a) =>
            {
                let limit =
                    Some(Int::one(width).shift_left(by)).filter(|_| by < 31 || by == width - 1)?;
                rule!(
                    self,
                    "zero-lshr",
                    self.icmp(if predicate == Eq { Ult } else { Uge }, p, limit)
                )
            }
            (And, p, mask)
                if self.is_single_use(a)
                    && let Some(mask) = self.int(mask) =>
            {
                if mask == Int::signed_min(width) {
                    rule!(
                        self,
                        "zero-sign",
                        self.icmp(if predicate == Eq { Sge } else { Slt }, p, 0)
                    );
                }
                // ((x >> n) & C) == 0  =>  (x & (C << n)) == 0
                let (x, by) = self.shifted(LShr, p).filter(|_| self.is_single_use(p))?;
                let mask = Some(mask.shift_left(by)).filter(|mask| mask.unsigned() < 1 << 31)?;
                let masked = self.binary(And, x, mask);
                rule!(self, "zero-field", self.icmp(predicate, masked, 0))
            }
            // p % 2^n == 0  =>  (p & (2^n - 1)) == 0
            (SRem, p, by)
                if self.is_single_use(a)
                    && let Some(log) = self.int(by)?.exact_log2() =>
            {
                let masked = self.binary(And, p, Int::low_mask(width, log));
                rule!(self, "zero-srem", self.icmp(predicate, masked, 0))
            }
            _ => None,
        }
    }

    /// `(x, y)` if `above - below` is the three-way comparison of `x` with `y`.
    fn as_difference_of_tests(&self, above: Value, below: Value) -> Option<(Value, Value)> {
        let ((ZExt, above, _), (ZExt, below, _)) = (self.def(above), self.def(below)) else {
            return None;
        };
        match (self.as_compare(above)?, self.as_compare(below)?) {
            ((first, x, y), (second, z, w)) if (x, y) == (z, w) => {
                matches!((first, second), (Ugt, Ult) | (Sgt, Slt)).then_some((x, y))
            }
            _ => None,
        }
    }

    /// `predicate` is strict, and neither always nor never holds.
    fn ordered_constant(&mut self, predicate: IntPredicate, a: Value, c: Int) -> Option<Value> {
        let width = c.width();
        let holds = Interval::satisfying(predicate, c)?;
        let (opcode, p, q) = self.def(a);
        match opcode {
            ZExt | SExt => {
                let narrow = self.width(p);
                let (first, last) = match opcode {
                    ZExt => (Int::zero(width), Int::low_mask(width, narrow)),
                    _ => (Int::signed_min(narrow).sext(width), Int::low_mask(width, narrow - 1)),
                };
                let wyrm_analysis::Overlap::One(part) = holds.overlap(Interval { first, last })
                else {
                    return None;
                };
                let part =
                    Interval { first: part.first.zext(narrow), last: part.last.zext(narrow) };
                let (predicate, bound) = as_comparison(part)?;
                rule!(self, "icmp-extension", self.icmp(predicate, p, bound))
            }
            // p + C1 < C  =>  p < C - C1, if the sum did not wrap.
            Add if self.is_single_use(a)
                && let Some(c1) = self.int(q) =>
            {
                let bound = match predicate.is_signed() {
                    true if self.has(a, Flags::NSW) => c.checked_signed(i128::checked_sub, c1),
                    false if self.has(a, Flags::NUW) => c.checked_unsigned(u128::checked_sub, c1),
                    _ => None,
                };
                let (predicate, bound) = (bound.map(|bound| (predicate, bound)))
                    .or_else(|| as_comparison(holds.shifted(-c1)))?;
                rule!(self, "icmp-add", self.icmp(predicate, p, bound))
            }
            // p - q < 0  =>  p < q
            Sub if predicate.is_signed() && self.has(a, Flags::NSW) && self.is_single_use(a) => {
                let predicate = match (predicate, c.signed()) {
                    (_, 0) => predicate,
                    (Sgt, -1) => Sge,
                    (Slt, 1) => Sle,
                    _ => return None,
                };
                rule!(self, "icmp-difference", self.icmp(predicate, p, q))
            }
            _ => None,
        }
    }

    fn compare_values(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
        // The flag that lets a common term be dropped from both sides.
        let no_wrap = match predicate {
            Eq | Ne => Flags::empty(),
            _ if predicate.is_signed() => Flags::NSW,
            _ => Flags::NUW,
        };
        let both = |flags| self.has(a, flags) && self.has(b, flags);
        match (self.def(a), self.def(b)) {
            ((ZExt, p, _), (ZExt, q, _)) if self.f.ty(p) == self.f.ty(q) => {
                rule!(self, "icmp-zexts", self.icmp(predicate.to_unsigned(), p, q))
            }
            ((SExt, p, _), (SExt, q, _))
            | ((PtrToInt, p, _), (PtrToInt, q, _))
            | ((IntToPtr, p, _), (IntToPtr, q, _))
                if self.f.ty(p) == self.f.ty(q)
                    && (self.f.opcode(a) == SExt || self.width(p) == self.width(a)) =>
            {
                rule!(self, "icmp-casts", self.icmp(predicate, p, q))
            }
            ((Add, p, q), (Add, r, s)) if (p == r || q == s) && both(no_wrap) => {
                let (x, y) = if p == r { (q, s) } else { (p, r) };
                rule!(self, "icmp-common-term", self.icmp(predicate, x, y))
            }
            ((Add, p, q), _) if p == b && self.has(a, no_wrap) => {
                rule!(self, "icmp-own-sum", self.icmp(predicate, q, 0))
            }
            ((Intrinsic, p, _), (Intrinsic, q, _))
                if predicate.is_equality()
                    && [a, b].map(|v| self.f[v].intrinsic())
                        == [Some(wyrm_ir::Intrinsic::ByteSwap); 2] =>
            {
                rule!(self, "eq-byte-swaps", self.icmp(predicate, p, q))
            }
            _ if self.f.ty(a).is_ptr() => self.compare_addresses(predicate, a, b),
            _ => None,
        }
    }
}
