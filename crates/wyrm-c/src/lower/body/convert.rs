//! Conversions between scalars, vectors and complex numbers.

use wyrm_ir::{FloatPredicate, IntPredicate, Opcode, Type as IrType, Value};

use super::place::Place;
use super::{Lowerer, Operand};
use crate::types::{Type, TypeKind};

impl Lowerer<'_> {
    /// An `i1` that says whether a condition has the truth value `wanted`.
    pub(super) fn test(&mut self, value: Operand, wanted: bool) -> Value {
        let value = match value {
            Operand::Scalar(value) => value,
            Operand::Complex(real, imaginary) => {
                let [real, imaginary] =
                    [real, imaginary].map(|it| self.test(Operand::Scalar(it), wanted));
                return self.op(if wanted { Opcode::Or } else { Opcode::And }, real, imaginary);
            }
            _ => unreachable!("a condition is a scalar"),
        };
        match self.f.ty(value) {
            IrType::I1 if wanted => value,
            IrType::I1 => self.not(value),
            ty if ty.is_float() => {
                let zero = self.f.zero(ty);
                self.fcmp(
                    if wanted { FloatPredicate::Une } else { FloatPredicate::Oeq },
                    value,
                    zero,
                )
            }
            ty => {
                let predicate = if wanted { IntPredicate::Ne } else { IntPredicate::Eq };
                self.icmp_int(predicate, value, self.types.null(ty))
            }
        }
    }

    pub(super) fn null(&mut self, pointer: IrType) -> Value {
        self.f.int(pointer, self.types.null(pointer))
    }

    pub(super) fn convert(&mut self, value: Operand, from: Type, to: Type) -> Operand {
        let (from_part, to_part) = (self.types.scalar_of(from), self.types.scalar_of(to));
        match (value, self.types.kind(to)) {
            (_, TypeKind::Void) => Operand::Void,
            (Operand::Void | Operand::Aggregate(_), _) => value,
            _ if self.types.is_bool(to) => Operand::Scalar(self.test(value, true)),
            (_, TypeKind::Complex(_)) => {
                let (real, imaginary) = self.as_complex(value, from);
                let [real, imaginary] =
                    [real, imaginary].map(|it| self.convert_scalar(it, from_part, to_part));
                Operand::Complex(real, imaginary)
            }
            (Operand::Scalar(flag), _)
                if self.f.ty(flag) == IrType::I1 && self.types.is_integer(to) =>
            {
                value
            }
            (Operand::Scalar(value), _) => Operand::Scalar(self.convert_scalar(value, from, to)),
            (Operand::Complex(real, _), _) => {
                Operand::Scalar(self.convert_scalar(real, from_part, to))
            }
        }
    }

    fn convert_scalar(&mut self, value: Value, from: Type, to: Type) -> Value {
        let (source, target) = (self.f.ty(value), self.types.value_type(to));
        if source == target {
            return value;
        }
        let is_signed = source != IrType::I1 && self.types.is_signed(from);
        match (source.scalar().is_float(), target.scalar().is_float()) {
            (true, true) => self.convert_float(value, target),
            (true, false) if self.types.is_signed(to) => self.cast(Opcode::FpToSi, value, target),
            (true, false) => self.cast(Opcode::FpToUi, value, target),
            (false, true) if source == IrType::I1 => {
                let number = self.resize(value, IrType::I32, false);
                self.cast(Opcode::SiToFp, number, target)
            }
            (false, true) if is_signed => self.cast(Opcode::SiToFp, value, target),
            (false, true) => self.cast(Opcode::UiToFp, value, target),
            (false, false) if source.is_ptr() && target.is_ptr() => {
                self.cast(Opcode::AddrSpaceCast, value, target)
            }
            (false, false) if target.is_ptr() && self.f.is_zero(value) => self.null(target),
            (false, false) => self.resize_word(value, target, is_signed),
        }
    }

    /// Converts between integers and pointers of any width.
    pub(super) fn resize_word(&mut self, value: Value, ty: IrType, is_signed: bool) -> Value {
        let from = self.f.ty(value);
        if from == ty || self.f.as_int(value).is_some() && ty.bits() <= 128 {
            self.resize(value, ty, is_signed)
        } else if from.is_ptr() {
            let number = self.cast(Opcode::PtrToInt, value, IrType::I64);
            self.resize(number, ty, false)
        } else if ty.is_ptr() {
            let number = self.resize(value, IrType::I64, is_signed);
            self.cast(Opcode::IntToPtr, number, ty)
        } else {
            self.resize(value, ty, is_signed)
        }
    }

    pub(super) fn convert_float(&mut self, mut value: Value, ty: IrType) -> Value {
        let from = self.f.ty(value);
        // The two formats of 16 bits meet in one that holds both.
        if from != ty && from.bits() == ty.bits() {
            value = self.cast(Opcode::FpExt, value, ty.with_scalar(IrType::F32));
        }
        let widens = self.f.ty(value).bits() < ty.bits();
        self.cast(if widens { Opcode::FpExt } else { Opcode::FpTrunc }, value, ty)
    }

    /// The value of type `to` that has the same bits.
    pub(super) fn reinterpret(&mut self, value: Operand, from: Type, to: Type) -> Operand {
        let (source, target) = (self.types.value_type(from), self.types.value_type(to));
        if source.bits() == target.bits() && source.bits() > 0 && source.is_ptr() == target.is_ptr()
        {
            let value = self.as_scalar(value, from);
            return Operand::Scalar(self.cast(Opcode::BitCast, value, target));
        }
        let place = self.spill(value, from);
        self.load(Place { ty: to, ..place })
    }
}
