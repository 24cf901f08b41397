//! Intrinsics.

use wyrm_ir::Intrinsic::{self, *};
use wyrm_ir::{Inst, IntPredicate, Opcode, Value};

use crate::simplify::Simplifier;

impl Simplifier<'_> {
    pub(super) fn pure_intrinsic(&mut self, inst: &mut Inst) -> Option<Value> {
        let (which, a) = (inst.intrinsic()?, *self.f.operands_of(inst).first()?);
        let inner = self.f[a].intrinsic();
        match which {
            Expect => rule!(self, "expect", a),
            IsConstant => {
                let is_constant = self.f.is_constant(a) && self.f.opcode(a) != Opcode::Global;
                (is_constant || self.is_late).then_some(())?;
                rule!(self, "is-constant", self.f.bool(is_constant))
            }
            ByteSwap | BitReverse if inner == Some(which) => {
                rule!(self, "reverse-twice", self.f[a].arg(0))
            }
            FAbs => self.float_magnitude(inst),
            MinNum | MaxNum | Minimum | Maximum if inst.arg(1) == a => rule!(self, "fmin-self", a),
            Abs if self.is_non_negative(a) => rule!(self, "abs-non-negative", a),
            Fshl if self.f.is_zero(inst.arg(2)) => rule!(self, "fshl-zero", a),
            // Where the operand is not zero, the back end need not test for it.
            Ctlz | Cttz if inst.ty.is_int() && self.f.is_zero(inst.arg(1)) => {
                let zero = self.f.zero(inst.ty);
                self.decide(IntPredicate::Ne, a, zero).filter(|&is_set| is_set)?;
                let zero_is_poison = self.f.bool(true);
                rule!(self, "count-non-zero", self.intrinsic(which, &[a, zero_is_poison]))
            }
            _ => None,
        }
    }

    /// Intrinsics that have effects or many operands, and so are not numbered.
    pub(in crate::simplify) fn special_intrinsic(
        &mut self,
        which: Intrinsic,
        call: Value,
    ) -> Option<Value> {
        match (which, self.f.operands(call)) {
            (Assume, &[condition]) => {
                self.assume(condition, true, 3);
                // From now on it would only stand in the way of selects and vectors.
                if self.f.as_u64(condition).map_or(self.is_late, |truth| truth == 1) {
                    self.remove(call);
                }
            }
            (ObjectSize, _) => return self.object_size(call),
            _ => {}
        }
        None
    }
}
