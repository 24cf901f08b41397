//! `float` and `double` in SSE registers.

use wyrm_codegen::mir::VReg;
use wyrm_codegen::registers::Class;
use wyrm_codegen::select::class_of;
use wyrm_ir::{Flags, FloatPredicate, Intrinsic, Opcode, Type, Value};

use super::build::{Extras, Sized, Source, immediate};
use super::{Selector, size_of_type, wide_size};
use crate::encoding::{self, Mnemonic, Role};

/// The first instruction for `float`, and the second for `double`.
fn by_type(ty: Type, single: Mnemonic, double: Mnemonic) -> Mnemonic {
    if ty == Type::F32 { single } else { double }
}

fn sign_bit(ty: Type) -> u128 {
    1 << (ty.bits() - 1)
}

/// The immediate of `roundss` and its kin for a rounding intrinsic. Adding 8 suppresses the
/// inexact exception, and 4 uses the current rounding mode.
pub fn rounding_mode(intrinsic: Intrinsic) -> Option<i64> {
    Some(match intrinsic {
        Intrinsic::RoundEven => 8,
        Intrinsic::Floor => 8 + 1,
        Intrinsic::Ceil => 8 + 2,
        Intrinsic::FTrunc => 8 + 3,
        Intrinsic::Rint => 4,
        Intrinsic::NearbyInt => 8 + 4,
        _ => return None,
    })
}

impl Selector<'_> {
    pub(super) fn round(&mut self, value: Value, mode: i64) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let operand = (self.reg(inst.arg(0)).into(), 16);
        let mnemonic = by_type(inst.ty, Mnemonic::Roundss, Mnemonic::Roundsd);
        self.modify(mnemonic, result, &[operand, operand, immediate(mode)]);
    }

    pub(super) fn fused_multiply_add(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let args = self.fused_operands(inst.args(), size_of_type(inst.ty));
        self.modify(by_type(inst.ty, Mnemonic::Vfmadd231ss, Mnemonic::Vfmadd231sd), result, &args);
    }

    /// The operands of the form that overwrites the addend, which suits a running sum.
    pub(super) fn fused_operands(&mut self, [a, b, addend]: [Value; 3], size: u8) -> [Sized; 3] {
        let [a, b] = self.foldable_last([a, b], size);
        [self.reg(addend).into(), self.reg(a).into(), self.reg_or_memory(b, size)]
            .map(|it| (it, size))
    }

    pub(super) fn float_arithmetic(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let (size, commutes) = (size_of_type(inst.ty), inst.opcode.is_commutative());
        let mnemonic = match inst.opcode {
            Opcode::FAdd => by_type(inst.ty, Mnemonic::Addss, Mnemonic::Addsd),
            Opcode::FSub => by_type(inst.ty, Mnemonic::Subss, Mnemonic::Subsd),
            Opcode::FMul => by_type(inst.ty, Mnemonic::Mulss, Mnemonic::Mulsd),
            _ => by_type(inst.ty, Mnemonic::Divss, Mnemonic::Divsd),
        };
        let [a, b] = if commutes { self.foldable_last(inst.args(), size) } else { inst.args() };
        let args = [(self.reg(a).into(), size), (self.reg_or_memory(b, size), size)];
        self.emit_with(
            mnemonic,
            &args,
            Extras { result: Some(result), commutes, ..Extras::default() },
        );
    }

    /// Applies a bitwise instruction to a float and a constant.
    fn mask(&mut self, mnemonic: Mnemonic, result: VReg, value: Value, bits: u128) {
        let args = [(self.reg(value).into(), 16), (self.pooled(bits, 16).into(), 16)];
        self.modify(mnemonic, result, &args);
    }

    pub(super) fn float_negate(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        self.mask(Mnemonic::Xorps, result, inst.arg(0), sign_bit(inst.ty));
    }

    pub(super) fn float_absolute(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        self.mask(Mnemonic::Andps, result, inst.arg(0), sign_bit(inst.ty) - 1);
    }

    pub(super) fn copy_sign(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let (magnitude, sign) = (self.temporary(Class::Vector), self.temporary(Class::Vector));
        self.mask(Mnemonic::Andps, magnitude, inst.arg(0), sign_bit(inst.ty) - 1);
        self.mask(Mnemonic::Andps, sign, inst.arg(1), sign_bit(inst.ty));
        self.modify(Mnemonic::Orps, result, &[(magnitude.into(), 16), (sign.into(), 16)]);
    }

    pub(super) fn square_root(&mut self, value: Value) {
        let inst = &self.f[value];
        self.scalar_unary(by_type(inst.ty, Mnemonic::Sqrtss, Mnemonic::Sqrtsd), value);
    }

    pub(super) fn float_convert(&mut self, value: Value) {
        let inst = &self.f[value];
        let mnemonic = match inst.opcode {
            Opcode::FpTrunc => Mnemonic::Cvtsd2ss,
            Opcode::FpExt => Mnemonic::Cvtss2sd,
            Opcode::SiToFp => by_type(inst.ty, Mnemonic::Cvtsi2ss, Mnemonic::Cvtsi2sd),
            _ => by_type(self.f.ty(inst.arg(0)), Mnemonic::Cvttss2si, Mnemonic::Cvttsd2si),
        };
        self.scalar_unary(mnemonic, value);
    }

    /// Most of these keep the other lanes of their destination. Starting from the operand or from
    /// zero avoids waiting for whatever was in that register.
    fn scalar_unary(&mut self, mnemonic: Mnemonic, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let size = size_of_type(self.f.ty(inst.arg(0)));
        let source = (self.reg_or_memory(inst.arg(0), size), size);
        if encoding::roles(mnemonic, 2)[0] == Role::Write {
            return self.emit(mnemonic, &[(result.into(), wide_size(inst.ty)), source]);
        }
        let start = match source.0 {
            Source::Any(operand) if self.class(operand) == Class::Vector => operand,
            _ => self.vector_constant(0, 16),
        };
        self.modify(mnemonic, result, &[(start.into(), 16), source]);
    }

    /// Moves bits between an integer register and a vector register.
    pub(super) fn bitcast(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let size = wide_size(inst.ty);
        let source = match class_of(inst.ty) {
            Class::Int => self.reg(inst.arg(0)).into(),
            _ => self.reg_or_memory(inst.arg(0), size),
        };
        let mnemonic = if size == 8 { Mnemonic::Movq } else { Mnemonic::Movd };
        self.emit(mnemonic, &[(result.into(), size), (source, size)]);
    }

    /// Selects between floats on a compare of floats without a branch. Says whether it could.
    pub(super) fn try_float_select(&mut self, value: Value) -> bool {
        use FloatPredicate::*;
        let (inst, ty) = (&self.f[value], self.f.ty(value));
        let [condition, if_true, if_false] = inst.args();
        let compare = &self.f[condition];
        if !matches!(ty, Type::F32 | Type::F64)
            || compare.opcode != Opcode::FCmp
            || compare.flags.contains(Flags::STRICT_FP)
            || self.f.ty(compare.arg(0)) != ty
        {
            return false;
        }
        let (mut predicate, mut arms) = (compare.float_predicate(), [if_true, if_false]);
        let [mut a, mut b] = compare.args();
        if matches!(predicate, Ugt | Uge | Ult | Ule | Une | Ord) {
            (predicate, arms) = (predicate.negated(), [if_false, if_true]);
        }
        if matches!(predicate, Ogt | Oge) {
            (predicate, a, b) = (predicate.swapped(), b, a);
        }
        // The numbering of `cmpss`.
        let Some(code) = [Oeq, Olt, Ole, Uno].iter().position(|&known| known == predicate) else {
            return false;
        };
        let (result, size) = (self.vreg(value), size_of_type(ty));
        let mut operand = |value| -> Sized { (self.reg(value).into(), size) };
        if predicate == Olt && (arms == [a, b] || arms == [b, a]) {
            // Both give their second operand unless the first is strictly beyond it.
            let minimum = by_type(ty, Mnemonic::Minss, Mnemonic::Minsd);
            let maximum = by_type(ty, Mnemonic::Maxss, Mnemonic::Maxsd);
            let args = arms.map(operand);
            self.modify(if arms[0] == a { minimum } else { maximum }, result, &args);
            return true;
        }
        let (args, arms) = ([operand(a), operand(b), immediate(code as i64)], arms.map(operand));
        let mask =
            self.modified(by_type(ty, Mnemonic::Cmpss, Mnemonic::Cmpsd), Class::Vector, &args);
        let taken = self.modified(Mnemonic::Andps, Class::Vector, &[arms[0], (mask.into(), 16)]);
        let other = self.modified(Mnemonic::Andnps, Class::Vector, &[(mask.into(), 16), arms[1]]);
        let extras = Extras { result: Some(result), commutes: true, ..Extras::default() };
        self.emit_with(Mnemonic::Orps, &[(taken.into(), 16), (other.into(), 16)], extras);
        true
    }
}
