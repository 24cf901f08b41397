//! Reading back the members of aggregates and the lanes of vectors.

use wyrm_ir::Opcode::*;
use wyrm_ir::{Inst, Value};

use crate::fold;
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
                    let which = self.f[whole].intrinsic()?;
                    let (sum, wrapped) =
                        fold::int::with_overflow(which, self.int(a)?, self.int(b)?)?;
                    let member =
                        if inst.index() == 0 { sum } else { wyrm_ir::Int::new(1, wrapped.into()) };
                    rule!(self, "extract-overflow", self.constant(inst.ty, member))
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
