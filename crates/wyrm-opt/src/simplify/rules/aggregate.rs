//! Reading back the members of aggregates and the lanes of vectors.

use wyrm_ir::Opcode::*;
use wyrm_ir::{Inst, Value};

use crate::simplify::Simplifier;

/// How many insertions an extraction looks through.
const MAX_INSERTIONS: usize = 32;

impl Simplifier<'_> {
    pub(super) fn extract_value(&mut self, inst: &mut Inst) -> Option<Value> {
        for _ in 0..MAX_INSERTIONS {
            let whole = inst.arg(0);
            match self.def(whole) {
                (InsertValue, _, member) if self.f[whole].index() == inst.index() => {
                    rule!(self, "extract-inserted", member)
                }
                (InsertValue, rest, _) => inst.set_arg(0, rest),
                (Intrinsic, ..) if let &[a, b] = self.f.operands(whole) => {
                    return self.checked(self.f[whole].intrinsic()?, [a, b], inst.index() == 1);
                }
                _ => rule!(
                    self,
                    "extract-constant",
                    self.f.constant_member(whole, inst.index(), inst.ty)?
                ),
            }
        }
        None
    }

    /// A pair that is put together again from its members, as an exception is for `resume`.
    pub(super) fn insert_value(&mut self, inst: &Inst) -> Option<Value> {
        let [partial, second] = inst.args();
        let ((InsertValue, _, first), (ExtractValue, whole, _)) =
            (self.def(partial), self.def(second))
        else {
            return None;
        };
        let is_member = |member, index| {
            matches!(self.def(member), (ExtractValue, from, _) if from == whole)
                && self.f[member].index() == index
        };
        let is_same = self.f.ty(whole) == inst.ty
            && self.module.types.member_count(inst.ty) == 2
            && [self.f[partial].index(), inst.index()] == [0, 1]
            && is_member(first, 0)
            && is_member(second, 1);
        is_same.then_some(())?;
        rule!(self, "insert-extracted", whole)
    }

    pub(super) fn extract_element(&mut self, inst: &mut Inst) -> Option<Value> {
        let lane = self.f.as_u64(inst.arg(1))?;
        if lane >= self.f.ty(inst.arg(0)).lanes().into() {
            rule!(self, "lane-out-of-range", self.f.poison(inst.ty));
        }
        for _ in 0..MAX_INSERTIONS {
            let whole = inst.arg(0);
            let (InsertElement, rest, element) = self.def(whole) else {
                rule!(self, "lane-constant", self.f.constant_member(whole, lane as u32, inst.ty)?)
            };
            if self.f.as_u64(self.f[whole].arg(2))? == lane {
                rule!(self, "lane-inserted", element);
            }
            inst.set_arg(0, rest);
        }
        None
    }
}
