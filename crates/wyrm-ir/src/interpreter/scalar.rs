//! Operations on scalars that touch no memory.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};

use super::integer::{self, Number};
use super::{Datum, Run, Stop, intrinsic, unsupported};
use crate::{Flags, Inst, Intrinsic, Opcode, Type};

/// `source` is the type of the first operand.
pub(super) fn apply(inst: &Inst, source: Type, operands: &[Datum]) -> Run<Datum> {
    use Opcode::*;
    let mut numbers = Vec::new();
    match (inst.opcode, operands) {
        (Select, [Datum::Bits(condition), a, b]) => {
            return Ok(if condition.bit(0) { a } else { b }.clone());
        }
        (UDiv | SDiv | URem | SRem, [_, Datum::Poison]) => {
            return Err(Stop::Undefined("a division by poison"));
        }
        // The dividend could be the one that overflows.
        (UDiv | SDiv | URem | SRem, [Datum::Poison, divisor]) => {
            let least = Datum::int(source.bits(), integer::limits(source.bits(), true).0);
            return apply(inst, source, &[least, divisor.clone()]).map(|_| Datum::Poison);
        }
        _ => {}
    }
    for operand in operands {
        match operand {
            Datum::Bits(bits) => numbers.push(Number::new(source.bits(), bits)),
            _ if inst.ty.is_aggregate() => return Ok(Datum::List(vec![Datum::Poison; 2])),
            _ => return Ok(Datum::Poison),
        }
    }
    let (ty, flags) = (inst.ty.scalar(), inst.flags);
    let breaks = |flag, is_broken: bool| flags.contains(flag) && is_broken;
    let is_negative = |number: &Number| number.signed < BigInt::ZERO;
    Ok(match (inst.opcode, &numbers[..]) {
        _ if source.is_float() => float(inst, source, &numbers)?,
        _ if let Some(which) = inst.intrinsic() => intrinsic::apply(which, ty, &numbers)?,
        (_, [a]) if breaks(Flags::NNEG, is_negative(a)) => Datum::Poison,
        (Trunc, [a]) => {
            integer::wrapping(ty.bits(), flags, |is_signed| a.reading(is_signed).clone())
        }
        (ZExt | SExt | PtrToInt | IntToPtr | AddrSpaceCast, [a]) => {
            Datum::int(ty.bits(), a.reading(inst.opcode == SExt).clone())
        }
        (UiToFp | SiToFp, [a]) => {
            let exact = a.reading(inst.opcode == SiToFp);
            let rounded =
                if ty == Type::F32 { exact.to_f32().map(f64::from) } else { exact.to_f64() };
            from_double(ty, rounded.unwrap_or(f64::NAN))?
        }
        (ICmp, [a, b]) if breaks(Flags::SAMESIGN, is_negative(a) != is_negative(b)) => {
            Datum::Poison
        }
        (ICmp, [a, b]) => {
            let predicate = inst.int_predicate();
            let order = a.reading(predicate.is_signed()).cmp(b.reading(predicate.is_signed()));
            u64::from(predicate.accepts(order)).into()
        }
        (opcode, [a, b]) if opcode.is_binary() => integer::binary(opcode, flags, a, b)?,
        (opcode, _) => return Err(unsupported(opcode)),
    })
}

fn to_double(ty: Type, number: &Number) -> Run<f64> {
    match (ty, number.unsigned.to_u64()) {
        (Type::F32, Some(bits)) => Ok(f32::from_bits(bits as u32).into()),
        (Type::F64, Some(bits)) => Ok(f64::from_bits(bits)),
        _ => Err(Stop::Unsupported(format!("`{ty}`"))),
    }
}

/// Every NaN becomes the same one, since a program may not count on which it gets.
fn from_double(ty: Type, value: f64) -> Run<Datum> {
    let value = if value.is_nan() { f64::NAN } else { value };
    match ty {
        Type::F32 => Ok(u64::from((value as f32).to_bits()).into()),
        Type::F64 => Ok(value.to_bits().into()),
        _ => Err(Stop::Unsupported(format!("`{ty}`"))),
    }
}

/// A `float` operation is done in `double`, which is wide enough that rounding twice is harmless.
fn float(inst: &Inst, source: Type, numbers: &[Number]) -> Run<Datum> {
    let (ty, values) = (inst.ty.scalar(), numbers.iter().map(|number| to_double(source, number)));
    let values: Vec<f64> = values.collect::<Run<_>>()?;
    let (a, b) = (values[0], values[values.len() - 1]);
    let is_excluded = |value: &f64| {
        inst.flags.contains(Flags::NNAN) && value.is_nan()
            || inst.flags.contains(Flags::NINF) && value.is_infinite()
    };
    let result = match (inst.opcode, inst.intrinsic()) {
        _ if values.iter().any(is_excluded) => return Ok(Datum::Poison),
        (Opcode::FCmp, _) => {
            return Ok(u64::from(inst.float_predicate().accepts(a.partial_cmp(&b))).into());
        }
        (Opcode::FpToUi | Opcode::FpToSi, _) => {
            let fits =
                |exact: &BigInt| integer::fits(ty.bits(), inst.opcode == Opcode::FpToSi, exact);
            let exact = BigInt::from_f64(a.trunc()).filter(fits);
            return Ok(exact.map_or(Datum::Poison, |exact| Datum::int(ty.bits(), exact)));
        }
        (Opcode::FpExt | Opcode::FpTrunc, _) => a,
        (Opcode::FNeg, _) => -a,
        (Opcode::FAdd, _) => a + b,
        (Opcode::FSub, _) => a - b,
        (Opcode::FMul, _) => a * b,
        (Opcode::FDiv, _) => a / b,
        (Opcode::FRem, _) => a % b,
        (_, Some(Intrinsic::FAbs)) => a.abs(),
        (_, Some(Intrinsic::CopySign)) => a.copysign(b),
        (_, Some(Intrinsic::Sqrt)) => a.sqrt(),
        (_, Some(Intrinsic::Floor)) => a.floor(),
        (_, Some(Intrinsic::Ceil)) => a.ceil(),
        (_, Some(Intrinsic::FTrunc)) => a.trunc(),
        (_, Some(Intrinsic::Round)) => a.round(),
        (_, Some(Intrinsic::Rint | Intrinsic::NearbyInt | Intrinsic::RoundEven)) => {
            a.round_ties_even()
        }
        (_, Some(Intrinsic::MinNum)) => a.min(b),
        (_, Some(Intrinsic::MaxNum)) => a.max(b),
        (_, Some(Intrinsic::Fma | Intrinsic::FMulAdd)) if ty == Type::F64 => {
            a.mul_add(values[1], b)
        }
        (_, Some(Intrinsic::Fma | Intrinsic::FMulAdd)) => {
            (a as f32).mul_add(values[1] as f32, b as f32).into()
        }
        (_, Some(which)) => return Err(intrinsic::unsupported(which)),
        (opcode, None) => return Err(unsupported(opcode)),
    };
    if is_excluded(&result) { Ok(Datum::Poison) } else { from_double(ty, result) }
}
