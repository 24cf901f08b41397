//! Conversions.

use wyrm_ir::Opcode::*;
use wyrm_ir::{Flags, Inst, Int, IntPredicate, Type, Value};

use crate::simplify::Simplifier;

/// How deep an expression is evaluated again in a narrower type.
const NARROWING_DEPTH: u32 = 3;

impl Simplifier<'_> {
    pub(super) fn conversion(&mut self, inst: &Inst) -> Option<Value> {
        let (a, ty) = (inst.arg(0), inst.ty);
        let (inner, p, _) = self.def(a);
        let is_small = ty.scalar_bits().max(self.width(a)) <= Int::MAX_WIDTH;
        match (inst.opcode, inner) {
            (Trunc | BitCast | PtrToInt | IntToPtr, Undef) => {
                rule!(self, "cast-undef", self.f.undef(ty))
            }
            (ZExt | SExt, Undef) => rule!(self, "extend-undef", self.f.zero(ty)),
            (BitCast, BitCast) | (ZExt | SExt, ZExt) | (SExt, SExt) | (Trunc, Trunc) => {
                rule!(self, "cast-cast", self.cast(inner, p, ty))
            }
            (Trunc, ZExt | SExt) => rule!(self, "trunc-extension", self.resize(inner, p, ty)),
            (PtrToInt, IntToPtr) | (IntToPtr, PtrToInt) | (FpTrunc, FpExt)
                if self.f.ty(p) == ty
                    && self.width(a) >= self.width(p)
                    && !self.has(a, Flags::STRICT_FP) =>
            {
                rule!(self, "cast-round-trip", p)
            }
            (Trunc, _) if is_small => self.truncate(a, ty),
            (ZExt, Trunc) if inst.flags.contains(Flags::NNEG) && self.has(a, Flags::NSW) => {
                rule!(self, "zext-trunc-signed", self.resize(SExt, p, ty))
            }
            (ZExt, Trunc) if is_small => self.zero_extend_truncation(a, p, ty),
            // A `bool` of C or C++ that is negated in memory need not become a bit in between.
            (ZExt, Xor)
                if let Some((Trunc, wide, _)) = self.as_not(a).map(|bit| self.def(bit))
                    && self.width(a) == 1
                    && self.f.ty(wide) == ty
                    && is_small
                    && self.possible(wide).is_one() =>
            {
                rule!(self, "zext-not-bool", self.binary(Xor, wide, 1))
            }
            (SExt, Trunc) if self.has(a, Flags::NSW) => {
                rule!(self, "sext-trunc", self.resize(SExt, p, ty))
            }
            (SExt, _) if self.is_non_negative(a) => {
                rule!(
                    self,
                    "sext-non-negative",
                    self.emit(Inst::new(ZExt, ty, &[a]).with_flags(Flags::NNEG))
                )
            }
            // Converting a signed integer is the cheaper of the two.
            (UiToFp, _) if self.is_non_negative(a) => {
                rule!(self, "uitofp-non-negative", self.cast(SiToFp, a, ty))
            }
            _ => None,
        }
        .or_else(|| self.fold_into_select(inst))
    }

    fn zero_extend_truncation(&mut self, a: Value, p: Value, ty: Type) -> Option<Value> {
        if self.width(p) > Int::MAX_WIDTH {
            return None;
        }
        let kept = Int::low_mask(self.width(p), self.width(a));
        if self.has(a, Flags::NUW) || (self.possible(p) & !kept).is_zero() {
            rule!(self, "zext-trunc-lossless", self.resize(ZExt, p, ty));
        } else if self.f.ty(p) == ty && self.is_single_use(a) {
            rule!(self, "zext-trunc", self.binary(And, p, kept));
        }
        None
    }

    fn truncate(&mut self, a: Value, ty: Type) -> Option<Value> {
        let width = ty.scalar_bits();
        if width == 1
            && let Some((p, _)) = self.shifted(LShr, a).filter(|&(p, by)| by + 1 == self.width(p))
        {
            rule!(self, "trunc-sign", self.icmp(IntPredicate::Slt, p, 0));
        } else if let Some(simpler) = self.for_bits(a, Int::low_mask(self.width(a), width)) {
            rule!(self, "trunc-demanded", self.cast(Trunc, simpler, ty));
        } else if width == 1 && self.f.opcode(a) == Phi && self.possible(a).is_one() {
            rule!(self, "trunc-bool", self.icmp(IntPredicate::Ne, a, 0));
        } else if let Some(rotated) = self.narrow_rotation(a, ty) {
            return Some(rotated);
        } else if self.narrowing_gain(a, width, NARROWING_DEPTH) >= 0 {
            rule!(self, "trunc-narrows", self.narrowed(a, ty, NARROWING_DEPTH));
        }
        None
    }

    /// The operands of `value`, if its low `width` bits depend only on theirs.
    fn narrowable(&self, value: Value, width: u32, depth: u32) -> Option<[Value; 2]> {
        let (opcode, p, q) = self.def(value);
        let shifts_within = || self.int(q).is_some_and(|by| by.unsigned() < width.into());
        let is_narrowable = match opcode {
            _ if depth == 0 || !self.is_single_use(value) => false,
            Add | Sub | Mul | And | Or | Xor => true,
            Shl => shifts_within(),
            LShr => shifts_within() && self.possible(p).lshr(width).is_zero(),
            _ => false,
        };
        is_narrowable.then_some([p, q])
    }

    /// The casts saved by computing `value` in `width` bits. It is below zero if any are added.
    fn narrowing_gain(&self, value: Value, width: u32, depth: u32) -> i32 {
        match (self.narrowable(value, width, depth), self.def(value)) {
            (Some(operands), _) => {
                operands.map(|operand| self.narrowing_gain(operand, width, depth - 1)).iter().sum()
            }
            (_, (ZExt | SExt, p, _)) => i32::from(self.width(p) == width),
            _ if self.f.is_constant(value) => -i32::from(depth == NARROWING_DEPTH),
            _ => -1,
        }
    }

    fn narrowed(&mut self, value: Value, ty: Type, depth: u32) -> Value {
        let Some(operands) = self.narrowable(value, ty.scalar_bits(), depth) else {
            return self.cast(Trunc, value, ty);
        };
        let [p, q] = operands.map(|operand| self.narrowed(operand, ty, depth - 1));
        self.binary(self.f.opcode(value), p, q)
    }
}
