//! Intrinsics on integers.

use num_bigint::BigInt;

use super::integer::{Number, fits, limits};
use super::{Datum, Run, Stop};
use crate::Intrinsic::{self, *};
use crate::{Opcode, Type};

/// The operation that a reduction of a vector of integers combines lanes with.
pub(super) fn reduction(which: Intrinsic) -> Option<Opcode> {
    Some(match which {
        ReduceAdd => Opcode::Add,
        ReduceMul => Opcode::Mul,
        ReduceAnd => Opcode::And,
        ReduceOr => Opcode::Or,
        ReduceXor => Opcode::Xor,
        ReduceSMin => Opcode::SMin,
        ReduceSMax => Opcode::SMax,
        ReduceUMin => Opcode::UMin,
        ReduceUMax => Opcode::UMax,
        _ => return None,
    })
}

pub(super) fn apply(which: Intrinsic, ty: Type, operands: &[Number]) -> Run<Datum> {
    let is_set = |flag: &Number| flag.unsigned != BigInt::ZERO;
    match (which, operands) {
        (Trap | UbsanTrap, _) => Err(Stop::Trap),
        (Assume, [holds]) if !is_set(holds) => Err(Stop::Undefined("a false assumption")),
        (Assume | SideEffect | Prefetch, _) => Ok(Datum::List(Vec::new())),
        (Abs, [a, flag]) if is_set(flag) && !fits(a.width, true, &-&a.signed) => Ok(Datum::Poison),
        (Ctlz | Cttz, [a, flag]) if is_set(flag) && !is_set(a) => Ok(Datum::Poison),
        (SCmp | UCmp, [a, b]) => {
            Ok(Datum::int(ty.bits(), a.reading(which == SCmp).cmp(b.reading(which == SCmp)) as i8))
        }
        (_, [a, b]) if let Some(datum) = checked(which, a, b) => Ok(datum),
        (_, [a, rest @ ..]) if let Some(exact) = on_bits(which, a, rest) => {
            Ok(Datum::int(a.width, exact))
        }
        _ => Err(unsupported(which)),
    }
}

/// Arithmetic that saturates, or says whether it overflowed.
fn checked(which: Intrinsic, a: &Number, b: &Number) -> Option<Datum> {
    let is_signed = matches!(which, SAddOverflow | SSubOverflow | SMulOverflow | SAddSat | SSubSat);
    let (x, y) = (a.reading(is_signed), b.reading(is_signed));
    let exact = match which {
        SAddOverflow | UAddOverflow | SAddSat | UAddSat => x + y,
        SSubOverflow | USubOverflow | SSubSat | USubSat => x - y,
        SMulOverflow | UMulOverflow => x * y,
        _ => return None,
    };
    if matches!(which, SAddSat | UAddSat | SSubSat | USubSat) {
        let (least, greatest) = limits(a.width, is_signed);
        return Some(Datum::int(a.width, exact.clamp(least, greatest)));
    }
    let overflowed = u64::from(!fits(a.width, is_signed, &exact));
    Some(Datum::List(vec![Datum::int(a.width, exact), overflowed.into()]))
}

fn on_bits(which: Intrinsic, a: &Number, rest: &[Number]) -> Option<BigInt> {
    let width = u64::from(a.width);
    let bits = || (0..width).map(|index| a.unsigned.bit(index));
    let permuted = |source: &dyn Fn(u64) -> u64| {
        (0..width).filter(|&to| a.unsigned.bit(source(to))).map(|to| BigInt::from(1) << to).sum()
    };
    Some(match (which, rest) {
        (Expect | ThreadLocalAddress, _) => a.unsigned.clone(),
        (PtrMask, [mask]) => &a.unsigned & &mask.unsigned,
        (Abs, _) => a.signed.magnitude().clone().into(),
        (Ctpop, _) => bits().filter(|&bit| bit).count().into(),
        (Cttz, _) => bits().take_while(|&bit| !bit).count().into(),
        (Ctlz, _) => bits().rev().take_while(|&bit| !bit).count().into(),
        (BitReverse, _) => permuted(&|to| width - 1 - to),
        (ByteSwap, _) => permuted(&|to| (width / 8 - 1 - to / 8) * 8 + to % 8),
        (Fshl | Fshr, [b, amount]) => {
            let amount = u64::try_from(&amount.unsigned % width).ok()?;
            let both = (&a.unsigned << width) | &b.unsigned;
            both >> if which == Fshl { width - amount } else { amount }
        }
        _ => return None,
    })
}

pub(super) fn unsupported(which: Intrinsic) -> Stop {
    Stop::Unsupported(format!("`llvm.{}`", which.name()))
}
