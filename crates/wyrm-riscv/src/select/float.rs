//! Scalar floating-point arithmetic, comparisons, conversions and rounding.

use wyrm_codegen::mir::{InstFlags, Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_ir::{Flags, FloatPredicate, Inst, Intrinsic, Opcode, Type, Value};

use super::build::{ZERO, args, in_place};
use super::{Selector, by_width};
use crate::encoding::{Form, Form::*, Rounding};
use crate::op::Op;

/// The control register that gathers exceptions.
const FFLAGS: i32 = 1;

/// The mode in which an intrinsic rounds to a whole number.
pub fn rounding(intrinsic: Intrinsic) -> Option<Rounding> {
    Some(match intrinsic {
        Intrinsic::Floor => Rounding::Down,
        Intrinsic::Ceil => Rounding::Up,
        Intrinsic::FTrunc => Rounding::TowardZero,
        Intrinsic::Round => Rounding::NearestAway,
        Intrinsic::RoundEven => Rounding::NearestEven,
        Intrinsic::Rint | Intrinsic::NearbyInt => Rounding::Dynamic,
        _ => return None,
    })
}

impl Selector<'_> {
    pub(super) fn float_arithmetic(&mut self, value: Value) {
        let (inst, operands) = (&self.f[value], self.f.operands(value));
        let (double, single) = match (inst.opcode, inst.intrinsic()) {
            (Opcode::FAdd, _) => (FaddD, FaddS),
            (Opcode::FSub, _) => (FsubD, FsubS),
            (Opcode::FMul, _) => (FmulD, FmulS),
            (Opcode::FDiv, _) => (FdivD, FdivS),
            (Opcode::FNeg, _) => (FsgnjnD, FsgnjnS),
            (_, Some(Intrinsic::FAbs)) => (FsgnjxD, FsgnjxS),
            (_, Some(Intrinsic::CopySign)) => (FsgnjD, FsgnjS),
            (_, Some(Intrinsic::MinNum | Intrinsic::MinimumNum)) => (FminD, FminS),
            (_, Some(Intrinsic::MaxNum | Intrinsic::MaximumNum)) => (FmaxD, FmaxS),
            _ => {
                let x = self.reg(operands[0]);
                return self.define(value, by_width(inst.ty, FsqrtD, FsqrtS), args![x]);
            }
        };
        let args = [operands[0], operands[operands.len() - 1]].map(|it| self.reg(it).into());
        self.define(value, by_width(inst.ty, double, single), args);
    }

    pub(super) fn fused_multiply_add(&mut self, value: Value) {
        let (f, ty) = (self.f, self.f.ty(value));
        let negated = f[value].args::<3>().map(|it| f.opcode(it) == Opcode::FNeg);
        let args = f[value].args::<3>().map(|it| {
            self.reg(if f.opcode(it) == Opcode::FNeg { f[it].arg(0) } else { it }).into()
        });
        let form = match (negated[0] != negated[1], negated[2]) {
            (false, false) => by_width(ty, FmaddD, FmaddS),
            (false, true) => by_width(ty, FmsubD, FmsubS),
            (true, false) => by_width(ty, FnmsubD, FnmsubS),
            (true, true) => by_width(ty, FnmaddD, FnmaddS),
        };
        self.define(value, form, args);
    }

    pub(super) fn convert(&mut self, value: Value) {
        let (inst, source) = (&self.f[value], self.f[value].arg(0));
        let (to, from, x) = (inst.ty, self.f.ty(source), self.reg(source));
        let (float, other) = if from.is_float() { (from, to) } else { (to, from) };
        // By the float's size, and then by that of the other type.
        let [double, single] = match inst.opcode {
            Opcode::SiToFp => [[FcvtDL, FcvtDW], [FcvtSL, FcvtSW]],
            Opcode::UiToFp => [[FcvtDLu, FcvtDWu], [FcvtSLu, FcvtSWu]],
            Opcode::FpToSi => [[FcvtLD, FcvtWD], [FcvtLS, FcvtWS]],
            Opcode::FpToUi => [[FcvtLuD, FcvtWuD], [FcvtLuS, FcvtWuS]],
            Opcode::FpExt | Opcode::FpTrunc => [[FcvtSD; 2], [FcvtDS; 2]],
            _ => {
                let result = self.vreg(value);
                return self.transfer(result, x, to);
            }
        };
        let [long, short] = by_width(float, double, single);
        let mode = if to.is_int() { Rounding::TowardZero.arg() } else { 0 };
        self.define(value, by_width(other, long, short), args![x, mode]);
    }

    /// `lround` or `lrint`.
    pub(super) fn round_to_integer(&mut self, value: Value, mode: Rounding) {
        let source = self.f[value].arg(0);
        let x = self.reg(source);
        self.define(value, by_width(self.f.ty(source), FcvtLD, FcvtLS), args![x, mode.arg()]);
    }

    /// Runs `body`, and if `is_quiet`, forgets the exceptions that it raises.
    pub(super) fn quietly<T>(&mut self, is_quiet: bool, body: impl FnOnce(&mut Self) -> T) -> T {
        let saved = is_quiet.then(|| self.int(Csrrs, args![FFLAGS, ZERO]));
        let result = body(self);
        saved.into_iter().for_each(|saved| self.emit(Csrrw, args![ZERO, FFLAGS, saved]));
        result
    }

    /// Whether an intrinsic that rounds must not raise the inexact exception.
    pub(super) fn rounds_quietly(&self, value: Value) -> bool {
        let (inst, intrinsic) = (&self.f[value], self.f[value].intrinsic());
        intrinsic == Some(Intrinsic::NearbyInt)
            || inst.flags.contains(Flags::STRICT_FP) && intrinsic != Some(Intrinsic::Rint)
    }

    /// The least number of this type from which on all are whole.
    pub(super) fn whole_limit(&mut self, ty: Type) -> VReg {
        self.float_constant(
            by_width(ty, 2f64.powi(52).to_bits(), 2f32.powi(23).to_bits().into()),
            ty,
        )
    }

    pub(super) fn round(&mut self, value: Value, mode: Rounding) {
        let (ty, x) = (self.f.ty(value), self.reg(self.f[value].arg(0)));
        self.quietly(self.rounds_quietly(value), |this| {
            let (magnitude, limit) =
                (this.float(by_width(ty, FsgnjxD, FsgnjxS), args![x, x]), this.whole_limit(ty));
            let has_fraction = this.int(by_width(ty, FltD, FltS), args![magnitude, limit]);
            let mut operands = in_place(this.vreg(value), x);
            operands.extend([
                Operand::write_early(this.temporary(Class::Vector)),
                Operand::read(has_fraction),
            ]);
            this.add(Op::Round { is_double: ty == Type::F64, mode }, &operands, InstFlags::empty());
        });
    }

    /// A temporary that is one or zero, and whether it says the opposite.
    pub(super) fn compare_floats(&mut self, inst: &Inst) -> (VReg, bool) {
        use FloatPredicate::*;
        let ([a, b], ty) = (inst.args().map(|it| self.reg(it)), self.f.ty(inst.arg(0)));
        let [equal, less, at_most] = by_width(ty, [FeqD, FltD, FleD], [FeqS, FltS, FleS]);
        let is_negated =
            matches!(inst.float_predicate(), Uno | Ueq | Une | Ugt | Uge | Ult | Ule | True);
        let predicate =
            if is_negated { inst.float_predicate().negated() } else { inst.float_predicate() };
        // Only `feq` is quiet about quiet NaNs.
        let (is_signaling, is_equality) =
            (inst.flags.contains(Flags::SIGNALING), matches!(predicate, Oeq | Ord | False));
        let needs_other_kind = inst.flags.contains(Flags::STRICT_FP) && is_signaling == is_equality;
        let bit = self.quietly(needs_other_kind && !is_signaling, |this| match predicate {
            Oeq => this.int(equal, args![a, b]),
            Olt => this.int(less, args![a, b]),
            Ogt => this.int(less, args![b, a]),
            Ole => this.int(at_most, args![a, b]),
            Oge => this.int(at_most, args![b, a]),
            Ord if a == b || this.f.is_zero(inst.arg(1)) => this.int(equal, args![a, a]),
            Ord => {
                let sides = args![this.int(equal, args![a, a]), this.int(equal, args![b, b])];
                this.int(And, sides)
            }
            One => {
                let sides = args![this.int(less, args![a, b]), this.int(less, args![b, a])];
                this.int(Or, sides)
            }
            _ => this.int(Addi, args![ZERO]),
        });
        if needs_other_kind {
            let form: Form = if is_signaling { less } else { equal };
            self.emit(form, args![ZERO, a, b]);
        }
        (bit, is_negated)
    }
}
