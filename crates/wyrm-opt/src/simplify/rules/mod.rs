//! Rewrites of pure instructions. Each rule holds at every width and for vectors, and has a name.
//!
//! Rules can count on these canonical forms:
//!
//! - A constant is the second operand of a commutative instruction or a comparison.
//! - A comparison with a constant is strict, and is an equality where it can be.
//! - Subtracting a constant is adding its negation, and multiplying by a power of two is a shift.
//! - A constant offset from a pointer has scale 1, and constant offsets are merged.
//! - Extending a value that is not negative is `zext nneg`.
//!
//! A rule that builds more than one instruction asks that what it replaces has no other use.

mod aggregate;
mod arithmetic;
mod bitwise;
mod bytes;
mod cast;
mod compare;
mod division;
mod extremum;
mod float;
mod intrinsic;
mod logic;
mod overflow;
mod pointer;
mod select;
mod shift;
mod three_way;

use wyrm_ir::{Inst, Opcode, Value};

use super::Simplifier;

impl Simplifier<'_> {
    #[inline]
    pub(super) fn apply_rules(&mut self, inst: &mut Inst) -> Option<Value> {
        use Opcode::*;
        match inst.opcode {
            PtrAdd => self.pointer_offset(inst),
            ICmp => self.compare(inst),
            Select => self.choice(inst),
            Freeze => self.freeze(inst.arg(0)),
            Intrinsic => self.pure_intrinsic(inst),
            ExtractValue => self.extract_value(inst),
            InsertValue => self.insert_value(inst),
            ExtractElement => self.extract_element(inst),
            FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp => self.float(inst),
            opcode if opcode.is_cast() => self.conversion(inst),
            opcode if opcode.is_binary() && inst.ty.scalar_bits() <= wyrm_ir::Int::MAX_WIDTH => {
                self.integer_binary(inst)
            }
            _ => None,
        }
    }

    fn integer_binary(&mut self, inst: &mut Inst) -> Option<Value> {
        use Opcode::*;
        self.put_constant_second(inst);
        let [a, b] = inst.args();
        if self.f.is_undefined(a) || self.f.is_undefined(b) {
            // Whatever `undef` is taken to be gives a result that the original could have.
            let choice = self.constant(inst.ty, i64::from(!inst.opcode.is_speculatable()));
            let [a, b] = [a, b].map(|v| if self.f.is_undefined(v) { choice } else { v });
            rule!(self, "binary-undef", self.binary(inst.opcode, a, b));
        }
        let simpler = match inst.opcode {
            Add => self.add(inst),
            Sub => self.sub(inst),
            Mul => self.mul(inst),
            UDiv | URem => self.unsigned_division(inst),
            SDiv | SRem => self.signed_division(inst),
            Shl | LShr | AShr => self.any_shift(inst),
            And => self.and(a, b),
            Or => self.or(inst),
            Xor => self.xor(a, b),
            SMin | SMax | UMin | UMax => self.extremum(inst),
            _ => None,
        };
        simpler.or_else(|| self.fold_into_select(inst))
    }

    fn put_constant_second(&self, inst: &mut Inst) {
        let [a, b] = inst.args();
        if inst.opcode.is_commutative() && self.f.is_constant(a) {
            inst.set_arg(0, b);
            inst.set_arg(1, a);
        }
    }
}
