//! The optional instruction sets that wyrm knows. All but `FMA` are those of x86-64.
//!
//! A feature only permits instructions, so one that wyrm makes no use of can be ignored. An
//! intrinsic that needs it is refused by name.

use bitflags::bitflags;

use crate::Unsupported;

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Features: u64 {
        const X87 = 1 << 0;
        const SSE = 1 << 1;
        const SSE2 = 1 << 2;
        const SSE3 = 1 << 3;
        const SSSE3 = 1 << 4;
        const SSE4_1 = 1 << 5;
        const SSE4_2 = 1 << 6;
        const AVX = 1 << 7;
        const AVX2 = 1 << 8;
        const FMA = 1 << 9;
        const F16C = 1 << 10;
        const POPCNT = 1 << 11;
        const CX16 = 1 << 12;
        const CRC32 = 1 << 13;
        const BMI = 1 << 14;
        const BMI2 = 1 << 15;
        const LZCNT = 1 << 16;
        const MOVBE = 1 << 17;
        const AES = 1 << 18;
        const PCLMUL = 1 << 19;
        const SHA = 1 << 20;
        const ADX = 1 << 21;
    }
}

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

    /// The features of a `-mcpu=` or `target-cpu` name, rounded down to a psABI level.
    pub fn of_cpu(cpu: &str) -> Result<Self, Unsupported> {
        const V2: &str = "+sse4.2,+popcnt,+cx16,+crc32";
        const V3: &str = "+avx2,+fma,+f16c,+popcnt,+cx16,+crc32,+bmi,+bmi2,+lzcnt,+movbe";
        let changes = match cpu {
            "native" => return Ok(Self::of_host()),
            "" | "generic" | "x86-64" | "k8" | "opteron" | "athlon64" | "nocona" | "core2"
            | "penryn" | "amdfam10" | "btver1" => "",
            "x86-64-v2" | "nehalem" | "corei7" | "westmere" | "sandybridge" | "ivybridge"
            | "silvermont" | "goldmont" | "tremont" | "btver2" | "bdver1" | "bdver2" => V2,
            "x86-64-v3" | "x86-64-v4" | "haswell" | "core-avx2" | "broadwell" | "skylake"
            | "skylake-avx512" | "cascadelake" | "icelake-client" | "icelake-server"
            | "tigerlake" | "rocketlake" | "alderlake" | "raptorlake" | "meteorlake"
            | "arrowlake" | "lunarlake" | "sapphirerapids" | "emeraldrapids" | "graniterapids"
            | "znver1" | "znver2" | "znver3" | "znver4" | "znver5" => V3,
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
        for (sign, name) in list.split(',').filter_map(|change| change.split_at_checked(1)) {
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
        self
    }
}

/// AArch64 code keeps to Armv8.0, so only the features that forbid something matter.
pub(super) fn check_aarch64(changes: &str) -> Result<(), Unsupported> {
    const RESTRICTIONS: [&str; 8] = [
        "-fp-armv8",
        "-neon",
        "+general-regs-only",
        "+strict-align",
        "+reserve-",
        "+call-saved-",
        "+harden-sls",
        "+tpidr-el",
    ];
    match changes.split(',').find(|change| RESTRICTIONS.iter().any(|it| change.starts_with(it))) {
        Some(change) => Err(Unsupported(format!("the processor feature `{change}`"))),
        None => Ok(()),
    }
}
