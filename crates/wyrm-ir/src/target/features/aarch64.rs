//! The features of AArch64: by name, by version of the architecture, and by processor.

use super::Features;
use crate::Unsupported;

const CRYPTO: Features = Features::AES.union(Features::SHA);
const V8_1: Features = Features::LSE.union(Features::CRC32).union(Features::RDM);
const V8_4: Features = V8_1.union(Features::DOT_PRODUCT);
const V8_5: Features = V8_4.union(Features::FRINT);

const NAMES: [(&str, Features); 11] = [
    ("lse", Features::LSE),
    ("crc", Features::CRC32),
    ("aes", Features::AES),
    ("sha2", Features::SHA),
    ("crypto", CRYPTO),
    ("sha3", Features::SHA3),
    ("rdm", Features::RDM),
    ("rdma", Features::RDM),
    ("dotprod", Features::DOT_PRODUCT),
    ("fptoint", Features::FRINT),
    ("reserve-x18", Features::RESERVED_X18),
];

/// Those that forbid something which wyrm's code does.
#[rustfmt::skip]
const RESTRICTIONS: [&str; 10] = [
    "-fp", "-fp-armv8", "-neon", "-simd", "+general-regs-only", "+strict-align", "+reserve-",
    "+call-saved-", "+harden-sls", "+tpidr-el",
];

/// What a version such as `v8.2` includes.
fn of_version(version: &str) -> Option<Features> {
    let version = version.strip_prefix('v')?;
    let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
    Some(match (major, minor.parse::<u8>().ok()?) {
        ("8", 0) => Features::empty(),
        ("8", 1..4) => V8_1,
        ("8", 4) => V8_4,
        ("8" | "9", _) => V8_5,
        _ => return None,
    })
}

fn of_processor(name: &str) -> Option<Features> {
    Some(match name {
        "" | "generic" => Features::empty(),
        "native" => of_host()?,
        "cortex-a34" | "cortex-a35" | "cortex-a53" | "cortex-a57" | "cortex-a72" | "cortex-a73" => {
            Features::CRC32
        }
        "thunderx2t99" | "a64fx" => V8_1,
        _ if let Some(name) = name.strip_prefix("arm") => of_version(name.strip_suffix("-a")?)?,
        _ if ["cortex-a", "cortex-x", "neoverse-", "ampere1", "apple-m", "grace"]
            .iter()
            .any(|family| name.starts_with(family)) =>
        {
            V8_4
        }
        _ => return None,
    })
}

#[cfg(target_arch = "aarch64")]
fn of_host() -> Option<Features> {
    use std::arch::is_aarch64_feature_detected as has;
    let detected = [
        (has!("lse"), Features::LSE),
        (has!("crc"), Features::CRC32),
        (has!("aes"), Features::AES),
        (has!("sha2"), Features::SHA),
        (has!("sha3"), Features::SHA3),
        (has!("rdm"), Features::RDM),
        (has!("dotprod"), Features::DOT_PRODUCT),
        (has!("frintts"), Features::FRINT),
    ];
    Some(detected.into_iter().filter(|it| it.0).map(|it| it.1).collect())
}

#[cfg(not(target_arch = "aarch64"))]
fn of_host() -> Option<Features> {
    None
}

/// From a modifier such as `crc` or `nolse`.
fn change(modifier: &str) -> String {
    match modifier.strip_prefix("no") {
        Some(name) => format!("-{}", name.trim_start_matches('-')),
        None => format!("+{modifier}"),
    }
}

impl Features {
    /// From the value of `-march=` or `-mcpu=`, such as `armv8.2-a+crypto+nolse`.
    pub fn of_aarch64(text: &str) -> Result<Self, Unsupported> {
        let mut parts = text.split('+');
        let base = parts.next().and_then(of_processor);
        let base = base.ok_or_else(|| Unsupported(format!("the AArch64 processor `{text}`")))?;
        parts.try_fold(base | Self::FMA, |all, part| all.with_aarch64_changes(&change(part)))
    }

    /// The list of changes that C's `target` attribute asks for, as in `arch=armv8-a+crc,lse`.
    pub fn aarch64_changes_of_attribute(text: &str) -> Result<String, Unsupported> {
        let mut changes = Vec::new();
        for item in text.split(',').map(str::trim) {
            match item.split_once('=') {
                Some(("arch" | "cpu", name)) => {
                    let all = Self::of_aarch64(name)?;
                    changes.extend(
                        NAMES.iter().filter(|it| all.contains(it.1)).map(|it| format!("+{}", it.0)),
                    );
                }
                Some(("tune", _)) => {}
                Some(_) => return Err(Unsupported(format!("the target attribute `{item}`"))),
                None => changes.extend(item.split('+').filter(|it| !it.is_empty()).map(change)),
            }
        }
        Ok(changes.join(","))
    }

    /// Applies a list such as `+v8.1a,-lse`.
    pub fn with_aarch64_changes(mut self, changes: &str) -> Result<Self, Unsupported> {
        for change in changes.split(',') {
            let Some((sign, name)) = change.split_at_checked(1) else { continue };
            let named = NAMES.iter().find(|it| it.0 == name).map(|it| it.1);
            let is_refused = |it: &&str| change == *it || sign == "+" && change.starts_with(it);
            match named {
                Some(features) => self.set(features, sign == "+"),
                None if RESTRICTIONS.iter().any(is_refused) => {
                    return Err(Unsupported(format!("the processor feature `{change}`")));
                }
                None if sign == "+" => self.extend(name.strip_suffix('a').and_then(of_version)),
                None => {}
            }
        }
        Ok(self)
    }
}
