//! `select` and `freeze`.

use wyrm_ir::IntPredicate::{self, *};
use wyrm_ir::Opcode::*;
use wyrm_ir::{Flags, Inst, Int, NotesId, Type, Value};

use super::extremum::picked_by;
use crate::fold;
use crate::simplify::Simplifier;

impl Simplifier<'_> {
    pub(super) fn choice(&mut self, inst: &Inst) -> Option<Value> {
        let [condition, a, b] = inst.args();
        if let Some(truth) = self.int(condition) {
            rule!(self, "select-constant", if truth.is_one() { a } else { b });
        } else if a == b || self.yields_to(b, a) {
            rule!(self, "select-same", a);
        } else if self.yields_to(a, b) || self.f.is_undefined(condition) {
            rule!(self, "select-undef", b);
        } else if let Some(inverse) = self.as_not(condition).filter(|_| inst.notes == NotesId::NONE)
        {
            rule!(self, "select-not", self.select(inverse, b, a));
        }
        match (self.def(a), self.def(b)) {
            ((Select, inner, p), _) if inner == condition => {
                rule!(self, "select-nested-true", self.select(condition, p, b))
            }
            (_, (Select, inner, _)) if inner == condition => {
                rule!(self, "select-nested-false", self.select(condition, a, self.f[b].arg(2)))
            }
            _ => {}
        }
        // p == null ? null : p  =>  p
        if let Some((predicate @ (Eq | Ne), p, null)) = self.as_compare(condition)
            && inst.ty.is_ptr()
            && self.f.is_zero(null)
            && [a, b] == if predicate == Eq { [null, p] } else { [p, null] }
        {
            rule!(self, "select-null", p);
        }
        let is_lane_wise = self.f.ty(condition) == inst.ty.with_scalar(Type::I1);
        if !inst.ty.scalar().is_int() || !is_lane_wise || inst.ty.scalar_bits() > Int::MAX_WIDTH {
            return None;
        } else if inst.ty.scalar() == Type::I1 {
            return self.choose_bool(condition, a, b);
        } else if let Some((x, y)) = self.int(a).zip(self.int(b)) {
            return self.choose_constant(condition, inst.ty, x, y);
        }
        let (predicate, p, q) = self.as_compare(condition)?;
        // d == 0 ? 0 : d  =>  d, even if the test has been rewritten and no longer names `d`.
        let (zero, difference) = if predicate == Eq { (a, b) } else { (b, a) };
        if predicate.is_equality()
            && self.f.is_zero(zero)
            && self.f.opcode(difference) == Sub
            && self.icmp(predicate, difference, 0) == condition
        {
            rule!(self, "select-own-zero", difference);
        }
        (self.choose_by_order(predicate, [p, q], a, b))
            .or_else(|| self.choose_by_order(predicate.negated(), [p, q], b, a))
            .or_else(|| self.choose_extremum(predicate, [p, q], [a, b]))
            .or_else(|| self.choose_extremum(predicate.negated(), [p, q], [b, a]))
    }

    fn choose_bool(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        let truth =
            |arm, own| if arm == condition { Some(own) } else { self.int(arm).map(Int::is_one) };
        match (truth(a, true), truth(b, false)) {
            (Some(true), Some(false)) => rule!(self, "select-bool", condition),
            (Some(false), Some(true)) => rule!(self, "select-bool-not", self.not(condition)),
            (None, Some(false)) => self.join_conditions(true, condition, a, true),
            (Some(true), None) => self.join_conditions(false, condition, b, true),
            // Put the constant where `&&` and `||` have it.
            (Some(false), None) | (None, Some(true)) if self.f.opcode(condition) == ICmp => {
                let inverse = self.not(condition);
                rule!(self, "select-bool-swap", self.select(inverse, b, a))
            }
            _ => None,
        }
    }

    /// A choice between neighbouring constants is arithmetic on the condition.
    fn choose_constant(&mut self, condition: Value, ty: Type, x: Int, y: Int) -> Option<Value> {
        let one = Int::one(x.width());
        let (condition, low) = match () {
            () if x.is_all_ones() && y.is_zero() => {
                rule!(self, "select-mask", self.cast(SExt, condition, ty))
            }
            () if x == y + one => (condition, y),
            () if y == x + one && self.f.opcode(condition) == ICmp => (self.not(condition), x),
            () => return None,
        };
        let bit = self.cast(ZExt, condition, ty);
        rule!(self, "select-neighbours", self.binary(Add, bit, low))
    }

    /// Recognizes `p predicate q ? a : b` as a minimum, a maximum or an absolute value.
    fn choose_by_order(
        &mut self,
        predicate: IntPredicate,
        [p, q]: [Value; 2],
        a: Value,
        b: Value,
    ) -> Option<Value> {
        if predicate == Eq && ([a, b] == [p, q] || [a, b] == [q, p]) {
            rule!(self, "select-equal", b);
        } else if a != p {
            return None;
        }
        let bound = self.int(q).filter(|_| self.width(q) > 2).map(Int::signed);
        if self.as_negation(b) == Some(p)
            && matches!((predicate, bound), (Sgt, Some(-1 | 0)) | (Sge, Some(0 | 1)))
        {
            let minimum_is_poison = self.f.bool(self.has(b, Flags::NSW));
            rule!(
                self,
                "select-abs",
                self.intrinsic(wyrm_ir::Intrinsic::Abs, &[p, minimum_is_poison])
            );
        }
        let (opcode, inward) = (picked_by(predicate)?, matches!(predicate, Slt | Sge | Ult | Uge));
        // Making a comparison strict may have moved its constant by one.
        let is_next_to = |(q, b): (Int, Int)| {
            let (low, high) = if inward { (b, q) } else { (q, b) };
            let is_below = if predicate.is_signed() { Slt } else { Ult };
            (high - low).is_one() && is_below.holds(low, high)
        };
        if b == q || self.int(q).zip(self.int(b)).is_some_and(is_next_to) {
            rule!(self, "select-extremum", self.binary(opcode, p, b));
        }
        None
    }

    /// `op (c ? C1 : C2), C`  =>  `c ? op C1, C : op C2, C`
    pub(super) fn fold_into_select(&mut self, inst: &Inst) -> Option<Value> {
        let operands = self.f.operands_of(inst);
        let choice = self.f[operands[0]];
        if choice.opcode != Select
            || !operands[1..].iter().all(|&operand| self.f.is_constant(operand))
            || inst.opcode != ICmp && !self.is_single_use(operands[0])
            || inst.ty.with_scalar(Type::I1) != choice.ty.with_scalar(Type::I1)
        {
            return None;
        }
        let [a, b] = [choice.arg(1), choice.arg(2)].map(|arm| {
            let mut inst = *inst;
            inst.set_arg(0, arm);
            self.f.is_constant(arm).then(|| fold::constant(self.f, &inst)).flatten()
        });
        let (a, b) = a.zip(b)?;
        rule!(self, "fold-into-select", self.select(choice.arg(0), a, b))
    }

    pub(super) fn freeze(&mut self, a: Value) -> Option<Value> {
        if self.is_defined(a) {
            rule!(self, "freeze-defined", a);
        } else if self.f.is_undefined(a) {
            rule!(self, "freeze-undef", self.f.zero(self.f.ty(a)));
        }
        None
    }
}
