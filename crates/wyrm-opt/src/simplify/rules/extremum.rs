//! Integer minimum and maximum.

use wyrm_ir::IntPredicate::{self, *};
use wyrm_ir::Opcode::{self, *};
use wyrm_ir::{Inst, Value};

use crate::fold;
use crate::simplify::Simplifier;

/// The operation that gives `p` whenever `p predicate q` holds, and `q` otherwise.
pub(super) fn picked_by(predicate: IntPredicate) -> Option<Opcode> {
    match predicate {
        Slt | Sle => Some(SMin),
        Sgt | Sge => Some(SMax),
        Ult | Ule => Some(UMin),
        Ugt | Uge => Some(UMax),
        Eq | Ne => None,
    }
}

impl Simplifier<'_> {
    pub(super) fn extremum(&mut self, inst: &Inst) -> Option<Value> {
        let [a, b] = inst.args();
        let (first_wins, opposite) = match inst.opcode {
            SMin => (Sle, SMax),
            SMax => (Sge, SMin),
            UMin => (Ule, UMax),
            _ => (Uge, UMin),
        };
        if a == b {
            rule!(self, "extremum-self", a);
        } else if inst.ty.is_scalar()
            && let Some(outcome) = self.decide(first_wins, a, b)
        {
            rule!(self, "extremum-known", if outcome { a } else { b });
        }
        for (x, y) in [(a, b), (b, a)] {
            match self.def(x) {
                (_, p, q) if p != y && q != y => {}
                (inner, ..) if inner == inst.opcode => rule!(self, "extremum-repeated", x),
                (inner, ..) if inner == opposite => rule!(self, "extremum-absorbs", y),
                _ => {}
            }
        }
        let (p, c1) = self.with_constant(inst.opcode, a)?;
        let bound = fold::int::binary(inst.opcode, c1, self.int(b)?)?;
        rule!(self, "extremum-nested", self.binary(inst.opcode, p, bound))
    }

    /// `p > q ? p : max(p, q)`  =>  `max(p, q)`, and likewise wherever each arm is that maximum
    /// when it is chosen.
    pub(super) fn choose_extremum(
        &mut self,
        predicate: IntPredicate,
        [p, q]: [Value; 2],
        [a, b]: [Value; 2],
    ) -> Option<Value> {
        let opcode = picked_by(predicate)?;
        let is_either = |value, winner| {
            value == winner || [(opcode, p, q), (opcode, q, p)].contains(&self.def(value))
        };
        let gives = |arm, winner| match self.def(arm) {
            (Shuffle, x, y) if is_either(x, winner) && is_either(y, winner) => self.is_blend(arm),
            _ => is_either(arm, winner),
        };
        (gives(a, p) && gives(b, q)).then_some(())?;
        rule!(self, "select-of-extremum", self.binary(opcode, p, q))
    }

    /// Whether each lane of a shuffle is that same lane of one of its operands.
    fn is_blend(&self, shuffle: Value) -> bool {
        let lanes = self.f.ty(shuffle).lanes();
        let stays = |(from, to): (Option<u32>, u32)| from.is_none_or(|from| from % lanes == to);
        self.f.ty(self.f[shuffle].arg(0)).lanes() == lanes
            && self.f.shuffle_mask(&self.f[shuffle]).into_iter().zip(0..).all(stays)
    }
}
