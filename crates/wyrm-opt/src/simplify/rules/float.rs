//! Floating-point arithmetic. Without fast-math flags, only exact rewrites apply.

use wyrm_ir::Opcode::*;
use wyrm_ir::{Flags, Inst, Type, Value};

use crate::simplify::Simplifier;

impl Simplifier<'_> {
    pub(super) fn float(&mut self, inst: &mut Inst) -> Option<Value> {
        if inst.opcode == FNeg {
            let (FNeg, p, _) = self.def(inst.arg(0)) else { return None };
            rule!(self, "fneg-fneg", p);
        }
        self.put_constant_second(inst);
        let [a, b] = inst.args();
        let any_zero = inst.flags.contains(Flags::NSZ);
        match (inst.opcode, self.as_double(b)) {
            (FMul | FDiv, Some(1.0)) => rule!(self, "fmul-one", a),
            (FAdd, Some(c @ 0.0)) if c.is_sign_negative() || any_zero => {
                rule!(self, "fadd-zero", a)
            }
            (FSub, Some(c @ 0.0)) if c.is_sign_positive() || any_zero => {
                rule!(self, "fsub-zero", a)
            }
            // The inverse of a power of two is exact.
            (FDiv, Some(c)) if c.to_bits() << 12 == 0 && (1e-30..1e30).contains(&c.abs()) => {
                let bits = match inst.ty {
                    Type::F32 => ((1.0 / c) as f32).to_bits().into(),
                    _ => (1.0 / c).to_bits().into(),
                };
                let inverse = self.f.bits(inst.ty, bits);
                rule!(self, "fdiv-power", self.binary_with(inst.flags, FMul, a, inverse))
            }
            (FAdd | FSub, _) if let (FNeg, q, _) = self.def(b) => {
                let opcode = if inst.opcode == FAdd { FSub } else { FAdd };
                rule!(self, "fadd-fneg", self.binary_with(inst.flags, opcode, a, q))
            }
            _ => None,
        }
    }

    fn as_double(&self, value: Value) -> Option<f64> {
        match self.f.ty(value) {
            Type::F32 => Some(f32::from_bits(self.f.as_bits(value)? as u32).into()),
            Type::F64 => Some(f64::from_bits(self.f.as_bits(value)? as u64)),
            _ => None,
        }
    }
}
