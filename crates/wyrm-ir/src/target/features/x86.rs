//! The features and processors of x86-64.

use super::Features;
use crate::Unsupported;

/// Each feature's name, and the feature that it builds on. A row comes after that feature's row.
const TABLE: &[(&str, Features, Features)] = &[
    ("x87", Features::X87, Features::empty()),
    ("sse", Features::SSE, Features::empty()),
    ("sse2", Features::SSE2, Features::SSE),
    ("sse3", Features::SSE3, Features::SSE2),
    ("ssse3", Features::SSSE3, Features::SSE3),
    ("sse4.1", Features::SSE4_1, Features::SSSE3),
    ("sse4.2", Features::SSE4_2, Features::SSE4_1),
    ("avx", Features::AVX, Features::SSE4_2),
    ("avx2", Features::AVX2, Features::AVX),
    ("fma", Features::FMA, Features::AVX),
    ("f16c", Features::F16C, Features::AVX),
    ("popcnt", Features::POPCNT, Features::empty()),
    ("cx16", Features::CX16, Features::empty()),
    ("crc32", Features::CRC32, Features::empty()),
    ("bmi", Features::BMI, Features::empty()),
    ("bmi2", Features::BMI2, Features::empty()),
    ("lzcnt", Features::LZCNT, Features::empty()),
    ("movbe", Features::MOVBE, Features::empty()),
    ("aes", Features::AES, Features::SSE2),
    ("pclmul", Features::PCLMUL, Features::SSE2),
    ("sha", Features::SHA, Features::SSE2),
    ("adx", Features::ADX, Features::empty()),
];

impl Features {
    /// What every x86-64 processor has.
    pub const BASELINE: Self = Self::X87.union(Self::SSE).union(Self::SSE2);

    /// The features of a `-mcpu=` or `target-cpu` name, rounded down to a psABI level. What
    /// decides how vectors are passed is kept.
    pub fn of_cpu(cpu: &str) -> Result<Self, Unsupported> {
        const V2: &str = "+sse4.2,+popcnt,+cx16,+crc32";
        const AVX: &str = "+avx,+popcnt,+cx16,+crc32";
        const V3: &str = "+avx2,+fma,+f16c,+popcnt,+cx16,+crc32,+bmi,+bmi2,+lzcnt,+movbe";
        let changes = match cpu {
            "native" => return Ok(Self::of_host()),
            "" | "generic" | "x86-64" | "k8" | "opteron" | "athlon64" | "nocona" | "core2"
            | "penryn" | "amdfam10" | "btver1" => "",
            "x86-64-v2" | "nehalem" | "corei7" | "westmere" | "silvermont" | "goldmont"
            | "tremont" => V2,
            "sandybridge" | "ivybridge" | "btver2" | "bdver1" | "bdver2" => AVX,
            "x86-64-v3" | "haswell" | "core-avx2" | "broadwell" | "skylake" | "alderlake"
            | "raptorlake" | "meteorlake" | "arrowlake" | "lunarlake" | "znver1" | "znver2"
            | "znver3" => V3,
            "x86-64-v4" | "skylake-avx512" | "cascadelake" | "icelake-client"
            | "icelake-server" | "tigerlake" | "rocketlake" | "sapphirerapids"
            | "emeraldrapids" | "graniterapids" | "znver4" | "znver5" => {
                return Ok(Self::BASELINE.with_changes(V3) | Self::ZMM_ARGUMENTS);
            }
            _ => return Err(Unsupported(format!("the processor `{cpu}`"))),
        };
        Ok(Self::BASELINE.with_changes(changes))
    }

    /// Those of these features that the running processor has.
    #[cfg(target_arch = "x86_64")]
    fn of_host() -> Self {
        macro_rules! detected {
            ($($name:tt => $features:expr,)*) => {
                [$((is_x86_feature_detected!($name), $features)),*]
            };
        }
        let detected = detected! {
            "sse3" => Self::SSE3,
            "ssse3" => Self::SSSE3,
            "sse4.1" => Self::SSE4_1,
            "sse4.2" => Self::SSE4_2 | Self::CRC32,
            "avx" => Self::AVX,
            "avx2" => Self::AVX2,
            "fma" => Self::FMA,
            "f16c" => Self::F16C,
            "popcnt" => Self::POPCNT,
            "cmpxchg16b" => Self::CX16,
            "bmi1" => Self::BMI,
            "bmi2" => Self::BMI2,
            "lzcnt" => Self::LZCNT,
            "movbe" => Self::MOVBE,
        };
        detected
            .into_iter()
            .filter(|found| found.0)
            .fold(Self::BASELINE, |all, found| all | found.1)
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn of_host() -> Self {
        Self::BASELINE
    }

    /// The feature that LLVM calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        TABLE.iter().find(|row| row.0 == name).map(|row| row.1)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        TABLE.iter().map(|row| row.0)
    }

    /// Applies a list such as `+avx2,-bmi`. Adding a feature adds what it builds on, and removing
    /// one removes what builds on it.
    pub fn with_changes(mut self, list: &str) -> Self {
        let mut is_soft = false;
        for (sign, name) in list.split(',').filter_map(|change| change.split_at_checked(1)) {
            if let "soft-float" | "general-regs-only" = name {
                is_soft = sign == "+";
            } else if name == "avx512f" && sign == "-" {
                self -= Self::ZMM_ARGUMENTS;
            } else if name.starts_with("avx512") && sign == "+" {
                self = self.with_changes("+avx2,+fma,+f16c") | Self::ZMM_ARGUMENTS;
            }
            let Some(feature) = Self::named(name) else { continue };
            if sign == "+" {
                self |= feature;
                for &(_, feature, base) in TABLE.iter().rev() {
                    self |= if self.contains(feature) { base } else { Self::empty() };
                }
            } else {
                self -= feature;
                for &(_, feature, base) in TABLE {
                    self -= if self.contains(base) { Self::empty() } else { feature };
                }
            }
        }
        if !self.contains(Self::AVX2) {
            self -= Self::ZMM_ARGUMENTS;
        }
        if is_soft { self.with_changes("-x87,-sse") } else { self }
    }
}
