//! Quotients and remainders. Other constant divisors are the back end's business.

use wyrm_ir::Opcode::*;
use wyrm_ir::{Flags, Inst, Int, Type, Value};

use crate::simplify::Simplifier;

impl Simplifier<'_> {
    pub(super) fn unsigned_division(&mut self, inst: &Inst) -> Option<Value> {
        let [a, b] = inst.args();
        let is_quotient = inst.opcode == UDiv;
        let log = match self.def(b) {
            (Shl, one, by) if self.int(one).is_some_and(Int::is_one) => Some(by),
            _ => {
                self.int(b).and_then(Int::exact_log2).map(|n| self.constant(inst.ty, i64::from(n)))
            }
        };
        match log {
            Some(by) if is_quotient => {
                rule!(self, "udiv-power", self.binary_with(inst.flags, LShr, a, by))
            }
            Some(_) => {
                let mask = self.binary(Add, b, -1);
                rule!(self, "urem-power", self.binary(And, a, mask))
            }
            None => {}
        }
        if self.int(b).is_some_and(|c| self.possible(a).unsigned() < c.unsigned()) {
            rule!(self, "udiv-small", if is_quotient { self.constant(inst.ty, 0) } else { a });
        }
        // A narrow division is several times quicker.
        if inst.ty == Type::I64 && (self.possible(a) | self.possible(b)).leading_zeros() >= 32 {
            let [a, b] = [a, b].map(|operand| self.cast(Trunc, operand, Type::I32));
            let narrow = self.binary_with(inst.flags, inst.opcode, a, b);
            rule!(self, "udiv-narrow", self.cast(ZExt, narrow, inst.ty));
        }
        None
    }

    pub(super) fn signed_division(&mut self, inst: &Inst) -> Option<Value> {
        let [a, b] = inst.args();
        let is_quotient = inst.opcode == SDiv;
        if self.is_non_negative(b) && self.is_non_negative(a) {
            let opcode = if is_quotient { UDiv } else { URem };
            rule!(self, "sdiv-non-negative", self.binary_with(inst.flags, opcode, a, b));
        }
        let c = self.int(b)?;
        match self.def(a) {
            _ if !is_quotient && (c.is_one() || c.is_all_ones()) => {
                rule!(self, "srem-one", self.constant(inst.ty, 0))
            }
            _ if !is_quotient => None,
            _ if c.is_one() => rule!(self, "sdiv-one", a),
            _ if c.is_all_ones() => rule!(self, "sdiv-minus-one", self.subtract_from(0, a)),
            _ if inst.flags.contains(Flags::EXACT)
                && let Some(log) = c.exact_log2().filter(|_| !c.is_negative()) =>
            {
                rule!(self, "sdiv-exact", self.binary_with(Flags::EXACT, AShr, a, i64::from(log)))
            }
            // (p * C) / C  =>  p, if the product did not wrap.
            (Mul, p, by) if by == b && self.has(a, Flags::NSW) => rule!(self, "sdiv-mul", p),
            _ => None,
        }
    }
}
