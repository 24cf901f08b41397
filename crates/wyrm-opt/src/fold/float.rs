//! Floating-point operations on known operands, in software, so that the result does not depend
//! on the machine that compiles.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use wyrm_ir::{FloatKind, Inst, Int, Intrinsic, Opcode, Type, TypeKind};

/// Evaluates `$body` with `$name` standing for the software float that matches `$ty`.
macro_rules! with_format {
    ($ty:expr, $name:ident => $body:expr) => {
        with_format!($ty, $name => $body; Half Half, BFloat BFloat, Single Single, Double Double,
            X87 X87DoubleExtended, Quad Quad)
    };
    ($ty:expr, $name:ident => $body:expr; $($kind:ident $format:ty),*) => {
        match $ty.kind() {
            $(TypeKind::Float(FloatKind::$kind) => {
                type $name = $format;
                $body
            })*
            _ => None,
        }
    };
}

/// The bits of the result, of type `ty`, given those of the operands. The first has type `source`.
pub(super) fn evaluate(inst: &Inst, source: Type, ty: Type, operands: &[u128]) -> Option<u128> {
    let first = operands[0];
    match inst.opcode {
        Opcode::UiToFp => with_format!(ty, F => Some(F::from_u128(first).value.to_bits())),
        Opcode::SiToFp => {
            let value = Int::new(source.bits(), first).signed();
            with_format!(ty, F => Some(F::from_i128(value).value.to_bits()))
        }
        Opcode::FpExt | Opcode::FpTrunc => {
            // Quad precision holds every other format exactly, so this rounds only once.
            let exact: Quad =
                with_format!(source, F => Some(F::from_bits(first).convert(&mut false).value))?;
            with_format!(ty, F => Some(FloatConvert::<F>::convert(exact, &mut false).value.to_bits()))
        }
        _ => with_format!(source, F => operate::<F>(inst, ty, operands)),
    }
}

fn operate<F: Float>(inst: &Inst, ty: Type, operands: &[u128]) -> Option<u128> {
    let [a, b, c] = [0, 1, 2].map(|index| F::from_bits(operands.get(index).copied().unwrap_or(0)));
    let width = Some(ty.bits() as usize).filter(|&bits| bits <= 128)?;
    let rounded = |mode| a.round_to_integral(mode).value;
    let result = match inst.opcode {
        Opcode::FAdd => (a + b).value,
        Opcode::FSub => (a - b).value,
        Opcode::FMul => (a * b).value,
        Opcode::FDiv => (a / b).value,
        Opcode::FRem => a.c_fmod(b).value,
        Opcode::FNeg => -a,
        Opcode::FCmp => return Some(inst.float_predicate().accepts(a.partial_cmp(&b)).into()),
        Opcode::FpToUi => {
            let int = a.to_u128(width);
            return (!int.status.contains(Status::INVALID_OP)).then_some(int.value);
        }
        Opcode::FpToSi => {
            let int = a.to_i128(width);
            return (!int.status.contains(Status::INVALID_OP)).then_some(int.value as u128);
        }
        _ => match inst.intrinsic()? {
            Intrinsic::FAbs => a.abs(),
            Intrinsic::CopySign => a.copy_sign(b),
            Intrinsic::Fma => a.mul_add(b, c).value,
            Intrinsic::FMulAdd => ((a * b).value + c).value,
            Intrinsic::Floor => rounded(Round::TowardNegative),
            Intrinsic::Ceil => rounded(Round::TowardPositive),
            Intrinsic::FTrunc => rounded(Round::TowardZero),
            Intrinsic::Round => rounded(Round::NearestTiesToAway),
            Intrinsic::Rint | Intrinsic::NearbyInt | Intrinsic::RoundEven => {
                rounded(Round::NearestTiesToEven)
            }
            _ => return None,
        },
    };
    Some(result.to_bits())
}
