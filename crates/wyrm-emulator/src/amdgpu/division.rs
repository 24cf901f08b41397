//! The three helpers of exact division: `v_div_scale`, `v_div_fmas` and `v_div_fixup`.
//!
//! The first scales operands away from overflow and denormals, and says in a mask whether the
//! quotient is then scaled. The second undoes that in its one rounding, and the third handles zeros,
//! infinities and NaNs.

use anyhow::Result;
use rustc_apfloat::ieee::{Double, Quad};
use rustc_apfloat::{Float, FloatConvert};

use super::vector::{Instruction, Lane};
use super::wave::{Kind, VCC};
use crate::float::{scale, split};

pub struct Format {
    kind: Kind,
    fraction_bits: i32,
    /// The exponent, as [`split`] gives it, of the least normal number.
    least_exponent: i32,
    /// Operands are scaled by two to this power.
    step: i32,
    /// A quotient with this exponent is too near to overflow.
    large_exponent: i32,
}

pub const SINGLE: Format = Format {
    kind: Kind::Single,
    fraction_bits: 23,
    least_exponent: -125,
    step: 64,
    large_exponent: 96,
};
pub const DOUBLE: Format = Format {
    kind: Kind::Double,
    fraction_bits: 52,
    least_exponent: -1021,
    step: 128,
    large_exponent: 768,
};

impl Format {
    fn decode(&self, bits: u64) -> f64 {
        if self.kind == Kind::Double { f64::from_bits(bits) } else { f32::from_lane(bits).into() }
    }

    fn encode(&self, value: f64) -> u64 {
        if self.kind == Kind::Double { value.to_bits() } else { (value as f32).into_lane() }
    }

    fn is_tiny(&self, value: f64) -> bool {
        value.abs() < scale(0.5, self.least_exponent)
    }

    /// The exponent field, which is 0 for denormals.
    fn biased_exponent(&self, value: f64) -> i32 {
        (split(value).1 - self.least_exponent + 1).max(0)
    }

    /// What becomes of `value`, which is one of the other two, and whether the quotient changes.
    fn prescale(&self, value: f64, divisor: f64, dividend: f64) -> (f64, bool) {
        let (up, down) = (scale(value, self.step), scale(value, -self.step));
        let only = |which: f64, scaled| (if value == which { scaled } else { value }, true);
        let difference = self.biased_exponent(dividend) - self.biased_exponent(divisor);
        match (self.is_tiny(divisor.recip()), self.is_tiny(dividend / divisor)) {
            _ if divisor == 0.0 || dividend == 0.0 => (f64::NAN, false),
            _ if difference >= self.large_exponent => only(divisor, up),
            _ if self.is_tiny(divisor) => (up, false),
            (true, true) => only(divisor, down),
            (true, false) => (down, false),
            (false, true) => only(dividend, up),
            _ if self.biased_exponent(dividend) <= self.fraction_bits + 1 => (up, false),
            _ => (value, false),
        }
    }
}

pub fn prescale(x: &mut Instruction, format: &Format) -> Result<()> {
    let results = x.operands(&[format.kind; 3])?.map(|operands| {
        let [value, divisor, dividend] = operands.map(|bits| format.decode(bits));
        format.prescale(value, divisor, dividend)
    });
    x.write(format.kind, results.map(|(value, _)| format.encode(value)))?;
    x.write_mask(x.carry_target, |lane| results[lane].1)
}

pub fn multiply_add(x: &mut Instruction, format: &Format) -> Result<()> {
    let (operands, is_scaled) = (x.operands(&[format.kind; 3])?, x.wave.word(VCC)?);
    let results = std::array::from_fn(|lane| {
        let [a, b, c] = operands[lane].map(|bits| format.decode(bits));
        if is_scaled >> lane & 1 == 0 {
            let single = || (a as f32).mul_add(b as f32, c as f32).into_lane();
            return if format.kind == Kind::Double { a.mul_add(b, c).to_bits() } else { single() };
        }
        let step = if c.abs() >= 2.0 { format.step } else { -format.step };
        let [a, b, c]: [Quad; 3] =
            [a, b, c].map(|it| Double::from_bits(it.to_bits().into()).convert(&mut false).value);
        let sum: Double = a.mul_add(b, c).value.scalbn(step).convert(&mut false).value;
        format.encode(f64::from_bits(sum.to_bits() as u64))
    });
    x.write(format.kind, results)
}

pub fn fix_up(quotient: f64, divisor: f64, dividend: f64, format: &Format) -> f64 {
    let exact = dividend / divisor;
    let is_special = [divisor, dividend].iter().any(|it| *it == 0.0 || !it.is_finite());
    let is_out_of_range = format.encode(exact.abs()) == 0 || !quotient.is_finite();
    if is_special || is_out_of_range { exact } else { quotient.copysign(exact) }
}
