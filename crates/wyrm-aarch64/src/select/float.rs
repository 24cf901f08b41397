//! Scalar floating-point arithmetic and conversions.

use wyrm_codegen::mir::VReg;
use wyrm_ir::{Intrinsic, Opcode, Type, Value};

use super::build::args;
use super::{Selector, size_of_type};
use crate::encoding::Form;

/// The scalar and the vector form that do an intrinsic on floats, each operand in its own field.
pub fn direct_forms(intrinsic: Intrinsic) -> Option<[Form; 2]> {
    use Form::*;
    Some(match intrinsic {
        Intrinsic::FAbs => [Fabs, FabsV],
        Intrinsic::Sqrt => [Fsqrt, FsqrtV],
        Intrinsic::Floor => [Frintm, FrintmV],
        Intrinsic::Ceil => [Frintp, FrintpV],
        Intrinsic::FTrunc => [Frintz, FrintzV],
        Intrinsic::Rint => [Frintx, FrintxV],
        Intrinsic::NearbyInt => [Frinti, FrintiV],
        Intrinsic::Round => [Frinta, FrintaV],
        Intrinsic::RoundEven => [Frintn, FrintnV],
        Intrinsic::MinNum => [Fminnm, FminnmV],
        Intrinsic::MaxNum => [Fmaxnm, FmaxnmV],
        Intrinsic::Minimum => [Fmin, FminV],
        Intrinsic::Maximum => [Fmax, FmaxV],
        _ => return None,
    })
}

impl Selector<'_> {
    /// Computes `value` with a form that takes its one or two operands as they are.
    pub(super) fn apply(&mut self, value: Value, form: Form, size: u8) {
        let operands = self.f.operands(value);
        let first = self.reg(operands[0]);
        match operands.get(1).map(|&second| self.reg(second)) {
            Some(second) => self.define(value, form, size, args![first, second]),
            None => self.define(value, form, size, args![first]),
        }
    }

    pub(super) fn float_arithmetic(&mut self, value: Value) {
        let form = match self.f.opcode(value) {
            Opcode::FAdd => Form::Fadd,
            Opcode::FSub => Form::Fsub,
            Opcode::FMul => Form::Fmul,
            Opcode::FDiv => Form::Fdiv,
            _ => Form::Fneg,
        };
        self.apply(value, form, size_of_type(self.f.ty(value)));
    }

    pub(super) fn convert(&mut self, value: Value) {
        use Form::*;
        let (to, from) = (self.f.ty(value), self.f.ty(self.f[value].arg(0)));
        if self.f.opcode(value) == Opcode::BitCast
            && let Some((vector, lane)) = self.as_lane(self.f[value].arg(0))
            && to.is_float()
        {
            let vector = self.reg(vector);
            return self.define(value, Form::DupScalar, size_of_type(to), args![vector, lane]);
        }
        let (float, other) = if from.is_float() { (from, to) } else { (to, from) };
        let forms = match self.f.opcode(value) {
            Opcode::SiToFp => [ScvtfW, ScvtfX],
            Opcode::UiToFp => [UcvtfW, UcvtfX],
            Opcode::FpToSi => [FcvtzsW, FcvtzsX],
            Opcode::FpToUi => [FcvtzuW, FcvtzuX],
            Opcode::BitCast if from.is_float() => [FmovToW, FmovToX],
            Opcode::BitCast => [FmovFromW, FmovFromX],
            _ if to == Type::HALF => [FcvtToH; 2],
            _ => [FcvtToS, FcvtToD],
        };
        self.apply(value, forms[usize::from(other.bits() == 64)], size_of_type(float));
    }

    pub(super) fn fused_multiply_add(&mut self, value: Value) {
        let [a, b, c] = self.f[value].args();
        let negated = |it| (self.f.opcode(it) == Opcode::FNeg).then(|| self.f[it].arg(0));
        let (form, operands) = match [a, b, c].map(negated) {
            [Some(a), ..] => (Form::Fmsub, [a, b, c]),
            [_, Some(b), _] => (Form::Fmsub, [a, b, c]),
            [.., Some(c)] => (Form::Fnmsub, [a, b, c]),
            _ => (Form::Fmadd, [a, b, c]),
        };
        let operands = operands.map(|it| self.reg(it).into());
        self.define(value, form, size_of_type(self.f.ty(value)), operands);
    }

    pub(super) fn copy_sign(&mut self, value: Value) {
        let [magnitude, sign]: [VReg; 2] = self.f[value].args().map(|it| self.reg(it));
        let size = size_of_type(self.f.ty(value));
        let zero = self.vector_constant(0);
        let (mask, result) = (self.simd(Form::Fneg, size, args![zero]), self.vreg(value));
        self.modify([result, mask], Form::BslV, 0, args![sign, magnitude]);
    }
}
