//! Floating-point behaviour that both kinds of GPU have and Rust's types lack.

use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert};

pub fn from_half(bits: u16) -> f64 {
    let wide: Double = Half::from_bits(bits.into()).convert(&mut false).value;
    f64::from_bits(wide.to_bits() as u64)
}

pub fn to_half(value: f64) -> u16 {
    let narrow: Half = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
    narrow.to_bits() as u16
}

pub fn flush(value: f32) -> f32 {
    if value.is_subnormal() { 0f32.copysign(value) } else { value }
}

/// One of the two floats around `exact`, and not always the nearer: an error of under 1 ulp.
pub fn approximate(exact: f64) -> f32 {
    let nearest = exact as f32;
    let errs = exact.to_bits().count_ones().is_multiple_of(2) && nearest.is_normal();
    match f64::from(nearest).partial_cmp(&exact) {
        Some(std::cmp::Ordering::Less) if errs && nearest < f32::MAX => nearest.next_up(),
        Some(std::cmp::Ordering::Greater) if errs && nearest > f32::MIN => nearest.next_down(),
        _ => nearest,
    }
}

/// A first guess at a double, good to single precision only.
pub fn estimate(exact: f64) -> f64 {
    if exact.is_normal() { f64::from_bits(exact.to_bits() & !0x0FFF_FFFF) } else { exact }
}

/// The lesser, where a NaN loses and -0 is less than +0.
pub fn minimum(a: f64, b: f64) -> f64 {
    if a == b { f64::from_bits(a.to_bits() | b.to_bits()) } else { a.min(b) }
}

pub fn maximum(a: f64, b: f64) -> f64 {
    -minimum(-a, -b)
}

/// `value * 2^exponent`, rounded once.
pub fn scale(value: f64, exponent: i32) -> f64 {
    let scaled = Double::from_bits(value.to_bits().into()).scalbn(exponent.clamp(-4000, 4000));
    f64::from_bits(scaled.to_bits() as u64)
}

/// A fraction of magnitude in [0.5, 1) and an exponent. Zero, infinity and NaN have exponent 0.
pub fn split(value: f64) -> (f64, i32) {
    if value == 0.0 || !value.is_finite() {
        return (value, 0);
    }
    let exponent = Double::from_bits(value.to_bits().into()).ilogb() + 1;
    (scale(value, -exponent), exponent)
}
