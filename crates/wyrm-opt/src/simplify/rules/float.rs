//! Floating-point arithmetic. Without fast-math flags, only exact rewrites apply: ones that hold
//! for NaN, the infinities and both zeros.

use wyrm_analysis::FloatClasses;
use wyrm_ir::Opcode::*;
use wyrm_ir::{Flags, Inst, Intrinsic, Type, Value};

use crate::simplify::Simplifier;

/// What regrouping sums needs. It can change the sign of a zero.
const REGROUP: Flags = Flags::REASSOC.union(Flags::NSZ);

impl Simplifier<'_> {
    pub(super) fn float(&mut self, inst: &mut Inst) -> Option<Value> {
        if inst.opcode == FNeg {
            let (FNeg, p, _) = self.def(inst.arg(0)) else { return None };
            rule!(self, "fneg-fneg", p);
        }
        self.put_constant_second(inst);
        let exact = match inst.opcode {
            FCmp => return self.float_compare(inst),
            FAdd | FSub => self.float_sum(inst),
            FMul | FDiv => self.float_product(inst),
            _ => None,
        };
        exact.or_else(|| self.regroup(inst))
    }

    fn float_sum(&mut self, inst: &Inst) -> Option<Value> {
        let ([a, b], any_zero) = (inst.args(), inst.flags.contains(Flags::NSZ));
        let is_zero = |value| self.as_double(value).filter(|&c| c == 0.0);
        // Adding -0 changes nothing, and adding +0 changes only -0.
        if let Some(zero) = is_zero(b)
            && (zero.is_sign_negative() == (inst.opcode == FAdd)
                || any_zero
                || !FloatClasses::of(self.f, a).contains(FloatClasses::MINUS_ZERO))
        {
            rule!(self, "fadd-zero", a);
        }
        match (inst.opcode, self.def(b)) {
            (FSub, _) if is_zero(a).is_some_and(|zero| zero.is_sign_negative() || any_zero) => {
                rule!(self, "fsub-from-zero", self.negate(inst.flags, b))
            }
            // An infinity would give a NaN too.
            (FSub, _) if a == b && inst.flags.contains(Flags::NNAN) => {
                rule!(self, "fsub-self", self.f.zero(inst.ty))
            }
            (opcode, (FNeg, q, _)) => {
                let opcode = if opcode == FAdd { FSub } else { FAdd };
                rule!(self, "fadd-fneg", self.binary_with(inst.flags, opcode, a, q))
            }
            _ => None,
        }
    }

    fn float_product(&mut self, inst: &Inst) -> Option<Value> {
        let [a, b] = inst.args();
        let has = |flags| inst.flags.contains(flags);
        match (inst.opcode, self.as_double(b)) {
            (_, Some(1.0)) => rule!(self, "fmul-one", a),
            (_, Some(-1.0)) => rule!(self, "fmul-minus-one", self.negate(inst.flags, a)),
            (FMul, Some(0.0)) if has(Flags::NNAN | Flags::NSZ) => rule!(self, "fmul-zero", b),
            (FDiv, _) if a == b && has(Flags::NNAN) => {
                rule!(self, "fdiv-self", self.float_constant(inst.ty, 1.0)?)
            }
            // The inverse of a power of two is exact.
            (FDiv, Some(c))
                if (c.to_bits() << 12 == 0 || has(Flags::ARCP))
                    && (1e-30..1e30).contains(&c.abs()) =>
            {
                let inverse = self.float_constant(inst.ty, 1.0 / c)?;
                rule!(self, "fdiv-constant", self.binary_with(inst.flags, FMul, a, inverse))
            }
            (opcode, _) if let ((FNeg, p, _), (FNeg, q, _)) = (self.def(a), self.def(b)) => {
                rule!(self, "fmul-fneg-fneg", self.binary_with(inst.flags, opcode, p, q))
            }
            _ => None,
        }
    }

    fn regroup(&mut self, inst: &Inst) -> Option<Value> {
        let [a, b] = inst.args();
        let flags = inst.flags & self.f[a].flags;
        if !flags.contains(REGROUP) || self.has(a, Flags::STRICT_FP) {
            return None;
        }
        match (inst.opcode, self.def(a)) {
            (FSub, (FAdd, p, q)) if p == b || q == b => {
                rule!(self, "fsub-fadd", if q == b { p } else { q })
            }
            (FAdd, (FSub, p, q)) if q == b => rule!(self, "fadd-fsub", p),
            // (p + C1) + C2  =>  p + (C1 + C2), unless that constant is out of range.
            (outer @ (FAdd | FMul), (inner, p, c)) if inner == outer => {
                self.as_double(b).and(self.as_double(c))?;
                let both = self.binary(outer, c, b);
                self.as_double(both).filter(|both| (1e-30..1e30).contains(&both.abs()))?;
                rule!(self, "float-constants", self.binary_with(flags, outer, p, both))
            }
            _ => None,
        }
    }

    fn float_compare(&mut self, inst: &mut Inst) -> Option<Value> {
        let [a, b] = inst.args();
        if self.f.is_constant(a) && !self.f.is_constant(b) {
            let swapped = Inst::fcmp(inst.float_predicate().swapped(), inst.ty, b, a);
            *inst = swapped.with_flags(inst.flags).at(inst.loc);
        }
        let [a, b] = inst.args().map(|side| FloatClasses::of(self.f, side).allowed_by(inst.flags));
        let outcome = a.compare(inst.float_predicate(), b).or_else(|| self.decide_float(inst))?;
        rule!(self, "fcmp-classes", self.constant(inst.ty, i64::from(outcome)))
    }

    pub(super) fn float_magnitude(&mut self, inst: &Inst) -> Option<Value> {
        let a = inst.arg(0);
        let signed = FloatClasses::NEGATIVE | FloatClasses::NAN;
        if self.f[a].intrinsic() == Some(Intrinsic::FAbs)
            || !FloatClasses::of(self.f, a).allowed_by(inst.flags).intersects(signed)
        {
            rule!(self, "fabs-positive", a);
        }
        let (FNeg, p, _) = self.def(a) else { return None };
        rule!(self, "fabs-fneg", self.intrinsic(Intrinsic::FAbs, &[p]))
    }

    fn negate(&mut self, flags: Flags, a: Value) -> Value {
        self.emit(Inst::new(FNeg, self.f.ty(a), &[a]).with_flags(flags))
    }

    fn float_constant(&mut self, ty: Type, number: f64) -> Option<Value> {
        let bits = match ty.scalar() {
            Type::F32 => (number as f32).to_bits().into(),
            Type::F64 => number.to_bits().into(),
            _ => return None,
        };
        Some(self.f.bits(ty, bits))
    }

    /// A `float` or `double` constant, or the element of a vector of copies of one.
    pub(in crate::simplify) fn as_double(&self, value: Value) -> Option<f64> {
        let bits = match (self.f.opcode(value), self.f.operands(value)) {
            (Zero, _) => 0,
            (Composite, [first, rest @ ..]) if rest.iter().all(|lane| lane == first) => {
                self.f.as_bits(*first)?
            }
            _ => self.f.as_bits(value)?,
        };
        match self.f.ty(value).scalar() {
            Type::F32 => Some(f32::from_bits(bits as u32).into()),
            Type::F64 => Some(f64::from_bits(bits as u64)),
            _ => None,
        }
    }
}
