//! `scmp` and `ucmp`, whose result is -1, 0 or 1. Rust compares by way of them.

use std::cmp::Ordering::{Equal, Greater, Less};

use wyrm_ir::Intrinsic::{SCmp, UCmp};
use wyrm_ir::Opcode::*;
use wyrm_ir::{Int, IntPredicate, Value};

use crate::simplify::Simplifier;

/// A value that depends only on how `operands` compare.
pub(in crate::simplify) struct ThreeWay {
    operands: [Value; 2],
    is_signed: bool,
    /// What it is if the first is less, equal and greater.
    pub results: [Int; 3],
}

impl Simplifier<'_> {
    pub(in crate::simplify) fn as_three_way(&self, value: Value) -> Option<ThreeWay> {
        let width = self.width(value);
        let plain = |value: Value| {
            let which = self.f[value].intrinsic().filter(|it| matches!(it, SCmp | UCmp))?;
            let width = Some(self.width(value)).filter(|&it| it <= Int::MAX_WIDTH)?;
            let results = [-1, 0, 1].map(|it| Int::from_signed(width, it));
            Some(ThreeWay { operands: self.f[value].args(), is_signed: which == SCmp, results })
        };
        match self.def(value) {
            (Intrinsic, ..) => plain(value),
            (opcode @ (ZExt | SExt), narrow, _) if width <= Int::MAX_WIDTH => {
                let extend = if opcode == ZExt { Int::zext } else { Int::sext };
                plain(narrow)
                    .map(|it| ThreeWay { results: it.results.map(|r| extend(r, width)), ..it })
            }
            (Add, order, bias) => {
                let (order, bias) = (plain(order)?, self.int(bias)?);
                Some(ThreeWay { results: order.results.map(|it| it + bias), ..order })
            }
            _ => None,
        }
    }

    /// `cmp(a, b) > 0`  =>  `a > b`, and likewise for any test against a constant.
    pub(super) fn test_order(&mut self, test: IntPredicate, order: Value, c: Int) -> Option<Value> {
        let ThreeWay { operands: [a, b], is_signed, results } = self.as_three_way(order)?;
        let accepted = results.map(|result| test.holds(result, c));
        let fits = |it: &IntPredicate| {
            (it.is_equality() || it.is_signed() == is_signed)
                && [Less, Equal, Greater].map(|order| it.accepts(order)) == accepted
        };
        match IntPredicate::ALL.into_iter().find(fits) {
            Some(predicate) => rule!(self, "order-test", self.icmp(predicate, a, b)),
            None => rule!(self, "order-test-known", self.outcome(order, accepted[0])),
        }
    }

    /// `0 - cmp(a, b)`  =>  `cmp(b, a)`
    pub(super) fn reverse_order(&mut self, order: Value) -> Option<Value> {
        let inst = self.f[order];
        let which = inst.intrinsic().filter(|it| matches!(it, SCmp | UCmp))?;
        let reversed = self.f.make_intrinsic(which, inst.ty, &[inst.arg(1), inst.arg(0)]);
        rule!(self, "order-reversed", self.emit(reversed))
    }
}
