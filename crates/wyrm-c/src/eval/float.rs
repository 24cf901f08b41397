//! Floating-point arithmetic in software, on the bits of any format.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use wyrm_ir::{FloatKind, Int, Intrinsic};

use crate::ast::BinaryOp;

/// Evaluates `$body` with `$name` standing for the software float of `$kind`.
macro_rules! with_format {
    ($kind:expr, $name:ident => $body:expr) => {
        with_format!($kind, $name => $body; Half Half, BFloat BFloat, Single Single, Double Double,
            X87 X87DoubleExtended, Quad Quad)
    };
    ($kind:expr, $name:ident => $body:expr; $($variant:ident $format:ty),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $name = $format;
                $body
            })*
        }
    };
}

/// The bits of a literal without its suffix, and whether it is too large for the format.
pub fn parse(kind: FloatKind, text: &str) -> Option<(u128, bool)> {
    // The standard library is much faster, and rounds correctly too.
    match kind {
        FloatKind::Single if let Ok(value) = text.parse::<f32>() => {
            Some((value.to_bits().into(), value.is_infinite()))
        }
        FloatKind::Double if let Ok(value) = text.parse::<f64>() => {
            Some((value.to_bits().into(), value.is_infinite()))
        }
        _ => with_format!(kind, F => {
            let parsed = F::from_str_r(text, Round::NearestTiesToEven).ok()?;
            Some((parsed.value.to_bits(), parsed.status.contains(Status::OVERFLOW)))
        }),
    }
}

pub fn infinity(kind: FloatKind) -> u128 {
    with_format!(kind, F => F::INFINITY.to_bits())
}

pub fn nan(kind: FloatKind, is_signalling: bool, payload: u128) -> u128 {
    with_format!(kind, F => if is_signalling { F::snan(Some(payload)) } else { F::qnan(Some(payload)) }.to_bits())
}

pub(super) fn sign_bit(kind: FloatKind) -> u128 {
    1 << (kind.bits() - 1)
}

pub(super) fn from_int(kind: FloatKind, int: Int, is_signed: bool) -> u128 {
    with_format!(kind, F => if is_signed { F::from_i128(int.signed()) } else { F::from_u128(int.unsigned()) }.value.to_bits())
}

/// A value out of range saturates.
pub(super) fn to_int(kind: FloatKind, bits: u128, width: u32, is_signed: bool) -> Int {
    let value = widen(kind, bits);
    if is_signed {
        Int::from_signed(width, value.to_i128(width as usize).value)
    } else {
        Int::new(width, value.to_u128(width as usize).value)
    }
}

/// Quad precision holds every other format exactly.
fn widen(kind: FloatKind, bits: u128) -> Quad {
    with_format!(kind, F => F::from_bits(bits).convert(&mut false).value)
}

pub(super) fn convert(from: FloatKind, to: FloatKind, bits: u128) -> u128 {
    if from == to {
        return bits;
    }
    with_format!(to, F => FloatConvert::<F>::convert(widen(from, bits), &mut false).value.to_bits())
}

pub(super) fn compare(kind: FloatKind, a: u128, b: u128) -> Option<Ordering> {
    widen(kind, a).partial_cmp(&widen(kind, b))
}

pub(super) fn binary(kind: FloatKind, op: BinaryOp, a: u128, b: u128) -> Option<u128> {
    with_format!(kind, F => {
        let (a, b) = (F::from_bits(a), F::from_bits(b));
        let result = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Subtract => a - b,
            BinaryOp::Multiply => a * b,
            BinaryOp::Divide => a / b,
            _ => return None,
        };
        Some(result.value.to_bits())
    })
}

/// The exponent of the larger of two numbers, or 0 if it has none.
pub(super) fn exponent(kind: FloatKind, a: u128, b: u128) -> i32 {
    let larger = widen(kind, a).abs().max(widen(kind, b).abs());
    if larger.is_finite_non_zero() { larger.ilogb() } else { 0 }
}

pub(super) fn scale(kind: FloatKind, bits: u128, exponent: i32) -> u128 {
    with_format!(kind, F => F::from_bits(bits).scalbn(exponent).to_bits())
}

pub(super) fn intrinsic(kind: FloatKind, which: Intrinsic, a: u128, b: u128) -> Option<u128> {
    with_format!(kind, F => {
        let (x, y) = (F::from_bits(a), F::from_bits(b));
        let result = match which {
            Intrinsic::IsFpClass => return Some(b >> class_bit(x) & 1),
            Intrinsic::FAbs => x.abs(),
            Intrinsic::CopySign => x.copy_sign(y),
            Intrinsic::MinNum => x.min(y),
            Intrinsic::MaxNum => x.max(y),
            _ => return None,
        };
        Some(result.to_bits())
    })
}

/// The bit that stands for the value's class in the mask of `is.fpclass`.
fn class_bit(value: impl Float) -> u32 {
    if value.is_nan() {
        return u32::from(!value.is_signaling());
    }
    let classes = [value.is_zero(), value.is_denormal(), value.is_finite(), true];
    let magnitude = classes.iter().take_while(|&&is_in| !is_in).count() as u32;
    if value.is_negative() { 5 - magnitude } else { 6 + magnitude }
}
