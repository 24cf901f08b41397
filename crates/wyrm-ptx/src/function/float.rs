//! Floats, and conversions.

use wyrm_ir::{Flags, FloatPredicate, Intrinsic, Opcode, Type, Value};

use super::operands::{Class, Operand, sign};
use super::{Outcome, Writer, emit};

impl Writer<'_> {
    /// Whether a `float` result may be wrong by `ulps`.
    fn may_err(&self, value: Value, ulps: f32) -> bool {
        let inst = &self.f[value];
        let allowed = self.module.notes[inst.notes].accuracy.map(f32::from_bits);
        inst.ty == Type::F32
            && (inst.flags.contains(Flags::AFN) || allowed.is_some_and(|it| it >= ulps))
    }

    pub(super) fn float(&mut self, value: Value) -> Outcome {
        let (f, inst) = (self.f, &self.f[value]);
        let bits = f.ty(inst.arg(0)).bits();
        // The driver fuses a product and a sum unless their rounding is spelt out.
        let rounding = if inst.flags.contains(Flags::CONTRACT) { "" } else { ".rn" };
        let is_reciprocal = f.as_bits(inst.arg(0)) == Some(1f32.to_bits().into());
        let name = match inst.opcode {
            _ if inst.flags.contains(Flags::STRICT_FP) => return self.unsupported(value),
            Opcode::FNeg => "neg",
            Opcode::FCmp => return self.compare_floats(value),
            Opcode::FDiv if is_reciprocal && self.may_err(value, 1.0) => {
                let divisor = self.operand(inst.arg(1))?;
                emit!(self, "rcp.approx.f32 {}, {divisor}", self.result(value));
                return Ok(());
            }
            Opcode::FDiv if inst.flags.contains(Flags::AFN | Flags::ARCP) && bits == 32 => {
                "div.approx"
            }
            Opcode::FDiv if self.may_err(value, 2.0) => "div.full",
            Opcode::FDiv => "div.rn",
            opcode => &format!("{}{rounding}", &opcode.name()[1..]),
        };
        self.apply(&format!("{name}.f{bits}"), value)
    }

    fn compare_floats(&mut self, value: Value) -> Outcome {
        // In the order of `FloatPredicate`, from `Oeq` on.
        const NAMES: [&str; 14] = [
            "eq", "gt", "ge", "lt", "le", "ne", "num", "nan", "equ", "gtu", "geu", "ltu", "leu",
            "neu",
        ];
        let inst = &self.f[value];
        match inst.float_predicate() {
            known @ (FloatPredicate::False | FloatPredicate::True) => {
                self.copy(
                    self.result(value),
                    Operand::Integer((known == FloatPredicate::True).into()),
                );
                Ok(())
            }
            other => self.apply(
                &format!("setp.{}.f{}", NAMES[other as usize - 1], self.f.ty(inst.arg(0)).bits()),
                value,
            ),
        }
    }

    pub(super) fn conversion(&mut self, value: Value) -> Outcome {
        use Opcode::*;
        let (inst, to) = (&self.f[value], self.result(value));
        let (from_type, letter) =
            (self.f.ty(inst.arg(0)), sign(matches!(inst.opcode, FpToSi | SiToFp)));
        let from = match inst.opcode {
            SiToFp | UiToFp if from_type.bits() < 32 => {
                self.extended(inst.arg(0), inst.opcode == SiToFp)?
            }
            _ => self.register(inst.arg(0))?,
        };
        let [from_bits, to_bits] = [from_type, inst.ty].map(|ty| Class::of(ty).bits());
        match inst.opcode {
            _ if [from_type, inst.ty]
                .iter()
                .any(|&it| it.is_float() && !matches!(it, Type::HALF | Type::F32 | Type::F64)) =>
            {
                return self.unsupported(value);
            }
            BitCast if from_bits == to_bits => self.copy(to, from),
            BitCast => emit!(self, "cvt.u{to_bits}.u{from_bits} {to}, {from}"),
            FpExt => emit!(self, "cvt.f{to_bits}.f{from_bits} {to}, {from}"),
            FpTrunc => emit!(self, "cvt.rn.f{to_bits}.f{from_bits} {to}, {from}"),
            FpToSi | FpToUi if to_bits > 1 => {
                emit!(self, "cvt.rzi.{letter}{to_bits}.f{from_bits} {to}, {from}")
            }
            SiToFp | UiToFp => {
                emit!(self, "cvt.rn.f{to_bits}.{letter}{} {to}, {from}", from_bits.max(32))
            }
            _ => return self.unsupported(value),
        }
        Ok(())
    }

    pub(super) fn float_intrinsic(&mut self, value: Value, which: Intrinsic) -> Outcome {
        use Intrinsic::*;
        let (to, bits) = (self.result(value), self.f.ty(value).bits());
        let name = match (which, self.f.operands(value)) {
            (CopySign, &[magnitude, sign]) => {
                let (magnitude, sign) = (self.operand(magnitude)?, self.operand(sign)?);
                emit!(self, "copysign.f{bits} {to}, {sign}, {magnitude}");
                return Ok(());
            }
            (Canonicalize, &[a]) => {
                emit!(self, "max.f{bits} {to}, {a}, {a}", a = self.operand(a)?);
                return Ok(());
            }
            (Fma | FMulAdd, _) => "fma.rn",
            (FAbs, _) => "abs",
            (MinNum | MinimumNum, _) => "min",
            (MaxNum | MaximumNum, _) => "max",
            (Sqrt, _) if self.may_err(value, 2.0) => "sqrt.approx",
            (Sqrt, _) => "sqrt.rn",
            (Floor, _) => &format!("cvt.rmi.f{bits}"),
            (Ceil, _) => &format!("cvt.rpi.f{bits}"),
            (FTrunc, _) => &format!("cvt.rzi.f{bits}"),
            (Rint | NearbyInt | RoundEven, _) => &format!("cvt.rni.f{bits}"),
            (PtxExp2 | PtxLog2 | PtxSin | PtxCos | PtxRcp | PtxSqrt | PtxRsqrt, _) => {
                which.name().trim_start_matches("nvvm.").trim_end_matches(".f")
            }
            _ => return self.unsupported(value),
        };
        self.apply(&format!("{name}.f{bits}"), value)
    }
}
