//! The flags for arithmetic on floats, of which later ones take back parts of earlier ones.

use std::ffi::OsStr;

use anyhow::Result;
use wyrm::OptLevel;
use wyrm::c::{Contraction, FloatFlags};

use crate::commands::cc::flags::{Cc, Row};
use crate::flags::Form::{Joined, Switch};
use crate::flags::{choose, set};

impl Cc {
    pub(super) fn settle_floats(&mut self) {
        let (flags, c) = (&self.source, &mut self.common.options.c);
        // A library must not change the arithmetic of the program that loads it.
        self.link.flushes_subnormals =
            flags.flushes_subnormals.unwrap_or(flags.has_unsafe_math && !self.link.shared);
        c.code.has_strict_floats = flags.has_rounding_modes || flags.has_float_exceptions;
        c.language.has_rounding_modes = flags.has_rounding_modes;
    }

    /// `-Ofast`
    fn optimize_with_fast_math(&mut self) -> Result<()> {
        self.optimize(OptLevel::O3)?;
        let was_fast = self.source.has_unsafe_math;
        self.fast_math(true).and(set(&mut self.source.is_fast_by_level, !was_fast))
    }

    fn contract(&mut self, contraction: Contraction) -> Result<()> {
        self.source.contraction = Some(contraction);
        set(&mut self.code().contraction, contraction)
    }

    pub fn relax(&mut self, flags: FloatFlags, is_on: bool) -> Result<()> {
        self.code().fast_math.set(flags, is_on);
        Ok(())
    }

    pub fn fast_math(&mut self, is_on: bool) -> Result<()> {
        self.language().has_no_math_errno = is_on;
        let careful = self.source.contraction.unwrap_or(Contraction::On);
        self.code().contraction = if is_on { Contraction::Fast } else { careful };
        self.source.is_fast_by_level = false;
        self.source.has_rounding_modes &= !is_on;
        self.source.has_float_exceptions &= !is_on;
        self.relax(FINITE, is_on).and(self.unsafe_math(is_on))
    }

    pub fn unsafe_math(&mut self, is_on: bool) -> Result<()> {
        self.source.has_unsafe_math = is_on;
        self.relax(UNSAFE, is_on)
    }

    fn float_model(&mut self, model: &OsStr) -> Result<()> {
        let (is_fast, is_strict) = choose(
            model,
            &[("precise", (false, false)), ("strict", (false, true)), ("fast", (true, false))],
        )?;
        self.source.contraction = None;
        self.fast_math(is_fast)?;
        (self.source.has_rounding_modes, self.source.has_float_exceptions) = (is_strict, is_strict);
        self.relax(FINITE, false)
    }
}

const FINITE: FloatFlags = FloatFlags::NNAN.union(FloatFlags::NINF);
const UNSAFE: FloatFlags = FloatFlags::FAST_MATH.difference(FINITE);
const CONTRACTIONS: &[(&str, Contraction)] =
    &[("off", Contraction::Off), ("on", Contraction::On), ("fast", Contraction::Fast)];

#[rustfmt::skip]
pub const FLOATS: &[Row] = &[
    Row::new("-ffast-math", Switch, |c, _| c.fast_math(true))
        .help("", "Treat floats as real numbers, and in a program subnormal ones as zero"),
    Row::new("-fno-fast-math", Switch, |c, _| c.fast_math(false)),
    Row::new("-Ofast", Switch, |c, _| c.optimize_with_fast_math()),
    Row::new("-ffp-model=", Joined, Cc::float_model),
    Row::new("-ffp-contract=", Joined, |c, v| c.contract(choose(v, CONTRACTIONS)?))
        .help("off|on|fast", "Fuse a multiplication and an addition: never, in one expression, or anywhere"),
    Row::new("-mdaz-ftz", Switch, |c, _| set(&mut c.source.flushes_subnormals, Some(true))),
    Row::new("-mno-daz-ftz", Switch, |c, _| set(&mut c.source.flushes_subnormals, Some(false))),
    Row::new("-fmath-errno", Switch, |c, _| set(&mut c.language().has_no_math_errno, false)),
    Row::new("-fno-math-errno", Switch, |c, _| set(&mut c.language().has_no_math_errno, true))
        .help("", "Let sqrt and its like leave errno alone"),
    Row::new("-frounding-math", Switch, |c, _| set(&mut c.source.has_rounding_modes, true))
        .help("", "Allow for a rounding mode that changes at run time"),
    Row::new("-fno-rounding-math", Switch, |c, _| set(&mut c.source.has_rounding_modes, false)),
    Row::new("-ftrapping-math", Switch, |c, _| set(&mut c.source.has_float_exceptions, true)),
    Row::new("-fno-trapping-math", Switch, |c, _| set(&mut c.source.has_float_exceptions, false)),
    Row::new("-ffp-exception-behavior=", Joined, |c, v| {
        set(&mut c.source.has_float_exceptions, choose(v, &[("ignore", false), ("maytrap", true), ("strict", true)])?)
    }),
    Row::new("-funsafe-math-optimizations", Switch, |c, _| c.unsafe_math(true)),
    Row::new("-fno-unsafe-math-optimizations", Switch, |c, _| c.unsafe_math(false)),
    Row::new("-ffinite-math-only", Switch, |c, _| c.relax(FINITE, true)),
    Row::new("-fno-finite-math-only", Switch, |c, _| c.relax(FINITE, false)),
    Row::new("-fno-honor-nans", Switch, |c, _| c.relax(FloatFlags::NNAN, true)),
    Row::new("-fhonor-nans", Switch, |c, _| c.relax(FloatFlags::NNAN, false)),
    Row::new("-fno-honor-infinities", Switch, |c, _| c.relax(FloatFlags::NINF, true)),
    Row::new("-fhonor-infinities", Switch, |c, _| c.relax(FloatFlags::NINF, false)),
    Row::new("-fno-signed-zeros", Switch, |c, _| c.relax(FloatFlags::NSZ, true)),
    Row::new("-fsigned-zeros", Switch, |c, _| c.relax(FloatFlags::NSZ, false)),
    Row::new("-fassociative-math", Switch, |c, _| c.relax(FloatFlags::REASSOC, true)),
    Row::new("-fno-associative-math", Switch, |c, _| c.relax(FloatFlags::REASSOC, false)),
    Row::new("-freciprocal-math", Switch, |c, _| c.relax(FloatFlags::ARCP, true)),
    Row::new("-fno-reciprocal-math", Switch, |c, _| c.relax(FloatFlags::ARCP, false)),
    Row::new("-fapprox-func", Switch, |c, _| c.relax(FloatFlags::AFN, true)),
    Row::new("-fno-approx-func", Switch, |c, _| c.relax(FloatFlags::AFN, false)),
    Row::new("-mfpmath=", Joined, |_, v| choose(v, &[("sse", ())])),
    Row::new("-fexcess-precision=", Joined, |c, v| {
        set(&mut c.language().has_no_excess_precision, choose(v, &[("standard", false), ("fast", false), ("16", true)])?)
    }),
];
