//! Integer arithmetic at any width. Each operation is done exactly, and then wrapped.

use num_bigint::{BigInt, BigUint};

use super::{Datum, Run, Stop};
use crate::{Flags, Opcode};

/// The two ways to read the bits of an integer.
#[derive(Clone)]
pub(super) struct Number {
    pub width: u32,
    pub unsigned: BigInt,
    pub signed: BigInt,
}

impl Number {
    pub fn new(width: u32, bits: &BigUint) -> Self {
        let unsigned = BigInt::from(bits.clone());
        let sign = BigInt::from(u8::from(bits.bit((width - 1).into())));
        Self { width, signed: &unsigned - (sign << width), unsigned }
    }

    pub fn reading(&self, is_signed: bool) -> &BigInt {
        if is_signed { &self.signed } else { &self.unsigned }
    }
}

/// The least and the greatest integer of a width.
pub(super) fn limits(width: u32, is_signed: bool) -> (BigInt, BigInt) {
    let count = BigInt::from(1) << width;
    let least = if is_signed { -(&count / 2u8) } else { BigInt::ZERO };
    (least.clone(), least + count - 1)
}

pub(super) fn fits(width: u32, is_signed: bool, exact: &BigInt) -> bool {
    let (least, greatest) = limits(width, is_signed);
    least <= *exact && *exact <= greatest
}

/// The wrapped result of `exact`, which is given whether to read its operands as signed, or
/// poison if a flag says that it does not wrap.
pub(super) fn wrapping(width: u32, flags: Flags, exact: impl Fn(bool) -> BigInt) -> Datum {
    let breaks =
        |flag, is_signed| flags.contains(flag) && !fits(width, is_signed, &exact(is_signed));
    if breaks(Flags::NUW, false) || breaks(Flags::NSW, true) {
        return Datum::Poison;
    }
    Datum::int(width, exact(false))
}

pub(super) fn binary(opcode: Opcode, flags: Flags, a: &Number, b: &Number) -> Run<Datum> {
    use Opcode::{
        AShr, Add, And, LShr, Mul, MulHighS, MulHighU, Or, SDiv, SMax, SMin, SRem, Shl, Sub, UDiv,
        UMax, UMin, URem, Xor,
    };
    let width = a.width;
    let is_signed = matches!(opcode, SDiv | SRem | AShr | SMin | SMax | MulHighS);
    let (x, y) = (a.reading(is_signed), b.reading(is_signed));
    let amount = u32::try_from(&b.unsigned).ok().filter(|&amount| amount < width);
    let is_inexact = |rest: BigInt| flags.contains(Flags::EXACT) && rest != BigInt::ZERO;
    let result = match (opcode, amount) {
        (Add, _) => return Ok(wrapping(width, flags, |s| a.reading(s) + b.reading(s))),
        (Sub, _) => return Ok(wrapping(width, flags, |s| a.reading(s) - b.reading(s))),
        (Mul, _) => return Ok(wrapping(width, flags, |s| a.reading(s) * b.reading(s))),
        (Shl, Some(amount)) => return Ok(wrapping(width, flags, |s| a.reading(s) << amount)),
        (LShr | AShr, Some(amount)) if !is_inexact(x % (BigInt::from(1) << amount)) => x >> amount,
        (UDiv | SDiv | URem | SRem, _)
            if *y == BigInt::ZERO || !fits(width, is_signed, &(x / y)) =>
        {
            return Err(Stop::Undefined("a division by zero, or one that overflows"));
        }
        (UDiv | SDiv, _) if !is_inexact(x % y) => x / y,
        (URem | SRem, _) => x % y,
        (And, _) => x & y,
        (Or, _) if !flags.contains(Flags::DISJOINT) || x & y == BigInt::ZERO => x | y,
        (Xor, _) => x ^ y,
        (SMin | UMin, _) => x.min(y).clone(),
        (SMax | UMax, _) => x.max(y).clone(),
        (MulHighS | MulHighU, _) => (x * y) >> width,
        _ => return Ok(Datum::Poison),
    };
    Ok(Datum::int(width, result))
}
