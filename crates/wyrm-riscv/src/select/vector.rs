//! Operations on vectors of 128 bits, which every processor with the V extension can hold in one
//! register. A size is that of a lane.
//!
//! `v0` is never allocated. A rule sets the mask in it, and uses that in the instructions that follow.

use wyrm_codegen::Error;
use wyrm_codegen::mir::{InstFlags, Operand, Operands, VReg};
use wyrm_codegen::registers::Class;
use wyrm_ir::{FloatPredicate, Intrinsic, Opcode, Value};

use super::build::{Arg, ZERO, args, in_place, template};
use super::float::rounding;
use super::{Selector, size_of_type};
use crate::encoding::Form::{self, *};
use crate::encoding::Rounding;
use crate::op::Op;

/// The control register for the rounding mode.
const FRM: i32 = 2;
/// The last argument of an instruction that only the lanes in `v0` take part in.
const MASKED: i32 = 1;

/// The forms whose second operand is a vector, a scalar and a small number.
type Forms = (Form, Form, Option<Form>);

impl Selector<'_> {
    pub(super) fn lanes_to(&mut self, result: Operand, form: Form, size: u8, args: &[Arg]) {
        let mut operands = Operands::from_slice(&[result]);
        let op = Op::Lanes(template(form, true, args, &mut operands), size);
        self.add(op, &operands, InstFlags::empty());
    }

    /// An instruction that computes a temporary vector.
    pub(super) fn lanes(&mut self, form: Form, size: u8, args: &[Arg]) -> VReg {
        let result = self.temporary(Class::Lanes);
        self.lanes_to(Operand::write(result), form, size, args);
        result
    }

    /// For an instruction that may not overwrite its sources.
    pub(super) fn lanes_apart(&mut self, form: Form, size: u8, args: &[Arg]) -> VReg {
        let result = self.temporary(Class::Lanes);
        self.lanes_to(Operand::write_early(result), form, size, args);
        result
    }

    /// An instruction that sets `v0`.
    pub(super) fn set_mask(&mut self, form: Form, size: u8, [a, b]: [Arg; 2]) {
        let mut operands = Operands::new();
        let op = Op::Lanes(template(form, false, &[ZERO, a, b], &mut operands), size);
        self.add(op, &operands, InstFlags::empty());
    }

    pub(super) fn vector(&mut self, value: Value) -> Result<(), Error> {
        let (inst, operands) = (&self.f[value], self.f.operands(value));
        let first = *operands.first().ok_or_else(|| self.cannot_select(value))?;
        let size = size_of_type(self.f.ty(first).scalar());
        let result = match (inst.opcode, inst.intrinsic()) {
            _ if let Some(forms) = self.binary_forms(value) => {
                let (form, args) = self.with_second(forms, inst.args());
                self.lanes(form, size, &args)
            }
            _ if let Some((form, count)) = self.unary_form(value) => {
                let x = self.reg(first).into();
                self.lanes(form, size, &[x, x][..count])
            }
            (Opcode::ExtractElement, _) => {
                self.extract_lane(value, size);
                return Ok(());
            }
            // qemu 7 crashes on the forms that truncate whatever the mode.
            (opcode @ (Opcode::FpToSi | Opcode::FpToUi), _) => {
                let (form, x) =
                    (if opcode == Opcode::FpToSi { VfcvtXFV } else { VfcvtXuFV }, self.reg(first));
                let result = Operand::write(self.vreg(value));
                self.with_rounding(Rounding::TowardZero, |this| {
                    this.lanes_to(result, form, size, &args![x])
                });
                return Ok(());
            }
            (Opcode::InsertElement, _) => self.insert_lane(value, size),
            (Opcode::Shuffle, _) => self.shuffle(value, size),
            (_, Some(intrinsic)) => self.vector_intrinsic(value, intrinsic, size)?,
            _ => return Err(self.cannot_select(value)),
        };
        self.finish_as(value, result);
        Ok(())
    }

    fn binary_forms(&self, value: Value) -> Option<Forms> {
        Some(match self.f.opcode(value) {
            Opcode::Add => (VaddVv, VaddVx, Some(VaddVi)),
            Opcode::Sub => (VsubVv, VsubVx, None),
            Opcode::Mul => (VmulVv, VmulVx, None),
            Opcode::And => (VandVv, VandVx, Some(VandVi)),
            Opcode::Or => (VorVv, VorVx, Some(VorVi)),
            Opcode::Xor => (VxorVv, VxorVx, Some(VxorVi)),
            Opcode::Shl => (VsllVv, VsllVx, Some(VsllVi)),
            Opcode::LShr => (VsrlVv, VsrlVx, Some(VsrlVi)),
            Opcode::AShr => (VsraVv, VsraVx, Some(VsraVi)),
            Opcode::SMin => (VminVv, VminVx, None),
            Opcode::SMax => (VmaxVv, VmaxVx, None),
            Opcode::UMin => (VminuVv, VminuVx, None),
            Opcode::UMax => (VmaxuVv, VmaxuVx, None),
            Opcode::FAdd => (VfaddVv, VfaddVf, None),
            Opcode::FSub => (VfsubVv, VfsubVf, None),
            Opcode::FMul => (VfmulVv, VfmulVf, None),
            Opcode::FDiv => (VfdivVv, VfdivVf, None),
            _ => match self.f[value].intrinsic()? {
                Intrinsic::SAddSat => (VsaddVv, VsaddVx, Some(VsaddVi)),
                Intrinsic::UAddSat => (VsadduVv, VsadduVx, Some(VsadduVi)),
                Intrinsic::SSubSat => (VssubVv, VssubVx, None),
                Intrinsic::USubSat => (VssubuVv, VssubuVx, None),
                Intrinsic::CopySign => (VfsgnjVv, VfsgnjVf, None),
                Intrinsic::MinNum | Intrinsic::MinimumNum => (VfminVv, VfminVf, None),
                Intrinsic::MaxNum | Intrinsic::MaximumNum => (VfmaxVv, VfmaxVf, None),
                _ => return None,
            },
        })
    }

    /// The form, and how many times it takes the operand.
    fn unary_form(&self, value: Value) -> Option<(Form, usize)> {
        Some(match (self.f.opcode(value), self.f[value].intrinsic()) {
            (Opcode::FNeg, _) => (VfsgnjnVv, 2),
            (Opcode::SiToFp, _) => (VfcvtFXV, 1),
            (Opcode::UiToFp, _) => (VfcvtFXuV, 1),

            (_, Some(Intrinsic::FAbs)) => (VfsgnjxVv, 2),
            (_, Some(Intrinsic::Sqrt)) => (VfsqrtV, 1),
            _ => return None,
        })
    }

    /// A second operand that is the same in all lanes need not be made a vector.
    fn with_second(
        &mut self,
        (plain, by_scalar, by_number): Forms,
        [a, b]: [Value; 2],
    ) -> (Form, [Arg; 2]) {
        let (x, scalar) = (self.reg(a), self.f.splat_source(b));
        let number = scalar.and_then(|it| self.small(it));
        match (by_number.zip(number), scalar) {
            (Some((form, number)), _) if form.row().fields[2].takes(number) => {
                (form, args![x, number])
            }
            (_, Some(scalar)) => (by_scalar, args![x, self.reg(scalar)]),
            _ => (plain, args![x, self.reg(b)]),
        }
    }

    fn vector_intrinsic(
        &mut self,
        value: Value,
        intrinsic: Intrinsic,
        size: u8,
    ) -> Result<VReg, Error> {
        use Intrinsic::*;
        let operands = self.f.operands(value);
        let x = self.reg(operands[0]);
        Ok(match intrinsic {
            Abs => {
                let negated = self.lanes(VrsubVi, size, &args![x, 0]);
                self.lanes(VmaxVv, size, &args![x, negated])
            }
            Fma | FMulAdd => {
                let (y, result) = (self.reg(operands[1]), self.temporary(Class::Lanes));
                let mut all = in_place(result, self.reg(operands[2]));
                let op = Op::Lanes(template(VfmaccVv, true, &args![x, y], &mut all), size);
                self.add(op, &all, InstFlags::empty());
                result
            }
            LanesSExt | LanesZExt => {
                let wide = size_of_type(self.f.ty(value).scalar());
                let forms = if intrinsic == LanesSExt {
                    [VsextVf2, VsextVf4, VsextVf8]
                } else {
                    [VzextVf2, VzextVf4, VzextVf8]
                };
                self.lanes_apart(forms[usize::from(wide - size - 1)], wide, &args![x])
            }
            LanesEqual | LanesGreater => {
                let (form, args) = match intrinsic {
                    LanesEqual => self
                        .with_second((VmseqVv, VmseqVx, Some(VmseqVi)), [operands[0], operands[1]]),
                    _ => self
                        .with_second((VmsltVv, VmsgtVx, Some(VmsgtVi)), [operands[0], operands[1]]),
                };
                self.set_mask(form, size, if form == VmsltVv { [args[1], args[0]] } else { args });
                self.merge_ones(None, size)
            }
            LanesCompare => {
                let (y, predicate) =
                    (self.reg(operands[1]), self.f.as_u64(operands[2]).unwrap_or(0));
                self.compare_lanes(FloatPredicate::ALL[predicate as usize], size, [x, y])
            }
            SignMask => {
                self.set_mask(VmsltVx, size, args![x, ZERO]);
                let [bits, result] = [(); 2].map(|()| self.temporary(Class::Int));
                self.lanes_to(Operand::write(bits), VmvXS, size.max(1), &[ZERO]);
                self.extend(result, bits, 16 >> size, false);
                result
            }
            _ if let Some(mode) = rounding(intrinsic) => {
                let whole = self.quietly(self.rounds_quietly(value), |this| {
                    this.round_lanes(value, x, mode, size)
                });
                let signed = self.lanes(VfsgnjVv, size, &args![whole, x]);
                self.lanes(VmergeVvm, size, &args![x, signed])
            }
            _ => return Err(self.cannot_select(value)),
        })
    }

    /// All ones in the lanes that `v0` selects, and elsewhere `others` or else zeros.
    fn merge_ones(&mut self, others: Option<VReg>, size: u8) -> VReg {
        let others = others.unwrap_or_else(|| self.vector_constant(0, size));
        self.lanes(VmergeVim, size, &args![others, -1])
    }

    fn compare_lanes(&mut self, predicate: FloatPredicate, size: u8, [a, b]: [VReg; 2]) -> VReg {
        use FloatPredicate::*;
        let (form, args, others) = match predicate {
            False => return self.lanes(VmvVI, size, &args![0]),
            Oeq => (VmfeqVv, [a, b], None),
            Une => (VmfneVv, [a, b], None),
            Olt => (VmfltVv, [a, b], None),
            Ole => (VmfleVv, [a, b], None),
            Ogt | Oge => return self.compare_lanes(predicate.swapped(), size, [b, a]),
            One => (VmfltVv, [b, a], Some(self.compare_lanes(Olt, size, [a, b]))),
            Uno => (VmfneVv, [b, b], Some(self.compare_lanes(Une, size, [a, a]))),
            _ => {
                let opposite = self.compare_lanes(predicate.negated(), size, [a, b]);
                return self.lanes(VxorVi, size, &args![opposite, -1]);
            }
        };
        self.set_mask(form, size, args.map(Arg::from));
        self.merge_ones(others, size)
    }

    fn with_rounding<T>(&mut self, mode: Rounding, body: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (mode != Rounding::Dynamic).then(|| self.int(Csrrwi, args![FRM, mode as i32]));
        let result = body(self);
        saved.into_iter().for_each(|saved| self.emit(Csrrw, args![ZERO, FRM, saved]));
        result
    }

    /// Selects the lanes that may have a fraction, and takes those to integers and back.
    fn round_lanes(&mut self, value: Value, x: VReg, mode: Rounding, size: u8) -> VReg {
        let (magnitude, limit) = (
            self.lanes(VfsgnjxVv, size, &args![x, x]),
            self.whole_limit(self.f.ty(value).scalar()),
        );
        self.set_mask(VmfltVf, size, args![magnitude, limit]);
        let integers =
            self.with_rounding(mode, |this| this.lanes(VfcvtXFV, size, &args![x, MASKED]));
        self.lanes(VfcvtFXV, size, &args![integers, MASKED])
    }
}
