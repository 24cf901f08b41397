//! The extensions of RISC-V, the strings that name sets of them, and its ABIs.

use super::Features;
use crate::Unsupported;

/// RV64GC with the LP64D ABI, which Linux distributions assume.
pub const BASELINE: Features = GENERAL.union(Features::RV_C).union(ABI).union(Features::RELAX);

const GENERAL: Features = Features::RV_M.union(Features::RV_A).union(DOUBLE);
const SINGLE: Features = Features::RV_F.union(Features::FMA);
const DOUBLE: Features = SINGLE.union(Features::RV_D);
const BIT_MANIPULATION: Features = Features::ZBA.union(Features::ZBB).union(Features::ZBS);
const ABI: Features = Features::FLOAT_ARGUMENTS.union(Features::DOUBLE_ARGUMENTS);
/// What an ISA string leaves as it was.
const SETTINGS: Features = ABI.union(Features::RELAX).union(Features::MISALIGNED);

/// The name, version and feature of each extension that wyrm uses, in the canonical order.
pub const EXTENSIONS: [(&str, (u32, u32), Features); 13] = [
    ("i", (2, 1), Features::empty()),
    ("m", (2, 0), Features::RV_M),
    ("a", (2, 1), Features::RV_A),
    ("f", (2, 2), Features::RV_F),
    ("d", (2, 2), Features::RV_D),
    ("c", (2, 0), Features::RV_C),
    ("v", (1, 0), Features::RV_V),
    ("zicond", (1, 0), Features::ZICOND),
    ("zicsr", (2, 0), Features::empty()),
    ("zifencei", (2, 0), Features::empty()),
    ("zba", (1, 0), Features::ZBA),
    ("zbb", (1, 0), Features::ZBB),
    ("zbs", (1, 0), Features::ZBS),
];

/// What turning a name on adds, and what turning it off removes.
fn effect(name: &str) -> (Features, Features) {
    let both = |feature| (feature, feature);
    match name {
        "m" => both(Features::RV_M),
        "a" => both(Features::RV_A),
        "f" => (SINGLE, DOUBLE | Features::RV_V),
        "d" => (DOUBLE, Features::RV_D | Features::RV_V),
        "c" => both(Features::RV_C),
        "v" => (DOUBLE | Features::RV_V, Features::RV_V),
        "g" => (GENERAL, Features::empty()),
        "b" => (BIT_MANIPULATION, Features::empty()),
        "zba" => both(Features::ZBA),
        "zbb" => both(Features::ZBB),
        "zbs" => both(Features::ZBS),
        "zicond" => both(Features::ZICOND),
        "relax" => both(Features::RELAX),
        "unaligned-scalar-mem" => both(Features::MISALIGNED),
        _ => both(Features::empty()),
    }
}

/// Applies a list such as `+zba,-c`.
pub fn with_changes(mut features: Features, list: &str) -> Result<Features, Unsupported> {
    for change in list.split(',') {
        match change.split_at_checked(1) {
            Some(("+", name)) if matches!(name, "e" | "32bit") || name.starts_with("reserve-") => {
                return Err(Unsupported(format!("the processor feature `{change}`")));
            }
            Some((sign, "strict-align")) => features.set(Features::MISALIGNED, sign == "-"),
            Some(("+", name)) => features |= effect(name).0,
            Some((_, name)) => features -= effect(name).1,
            None => {}
        }
    }
    Ok(features)
}

/// What a processor, a list of changes and an ABI, each if given, make of the default features.
pub(in crate::target) fn of_options(
    default: Features,
    cpu: Option<&str>,
    changes: &[String],
    abi: Option<&str>,
) -> Result<Features, Unsupported> {
    // As for llc, a list that names a basic extension names all that the processor has.
    let is_complete =
        changes.iter().any(|it| ["+i", "+m", "+a", "+f", "+d", "+c"].contains(&&**it));
    let base = match cpu {
        Some(isa) => with_isa(default, isa)?,
        None if is_complete => bare(default),
        None => default,
    };
    let features = with_changes(base, &changes.join(","))?;
    // The input's own ABI stays, if the processor can follow it.
    let kept = Some(abi_name(default)).filter(|&it| with_abi(features, Some(it)).is_ok());
    with_abi(features, abi.or(kept))
}

/// The settings of `features` with no extension at all.
fn bare(features: Features) -> Features {
    features & SETTINGS
}

/// The features of a function with this `target-features` attribute.
pub(in crate::target) fn of_function(
    module: Features,
    list: &str,
) -> Result<Features, Unsupported> {
    // A list from clang or rustc that names the width is complete.
    let base = if list.starts_with("+64bit") { bare(module) } else { module };
    // The object's header tells the linker whether any code is compressed.
    let features = with_changes(base, list)? - (Features::RV_C - module);
    check_abi(features).map(|()| features)
}

/// The list of changes for the text of C's `target` attribute, such as `arch=+zbb;tune=rocket`.
pub fn changes_of_attribute(text: &str) -> Result<String, Unsupported> {
    let isa = ["arch=", "cpu="]
        .iter()
        .find_map(|key| text.split(';').find_map(|it| it.strip_prefix(key)));
    let Some(isa) = isa.filter(|it| !it.starts_with('+')) else {
        return Ok(isa.unwrap_or_default().into());
    };
    let features = with_isa(Features::empty(), isa)?;
    let present = EXTENSIONS.iter().filter(|it| features.contains(it.2));
    Ok(present.fold("+64bit".into(), |list, (name, ..)| list + ",+" + name))
}

/// Replaces the extensions by those of a string such as `rv64gc_zba`, of a profile or of a processor.
pub fn with_isa(features: Features, isa: &str) -> Result<Features, Unsupported> {
    let unsupported = || Unsupported(format!("the RISC-V architecture `{isa}`"));
    let (first, rest) = isa.split_once('_').unwrap_or((isa, ""));
    let first = match first {
        "generic" | "generic-rv64" | "rocket-rv64" | "rvi20u64" => "rv64i",
        "rva20u64" | "sifive-u54" | "sifive-u74" | "sifive-s76" => "rv64gc",
        "rva22u64" | "sifive-p450" | "sifive-p470" => "rv64gcb",
        "rva23u64" | "spacemit-x60" => "rv64gcbv_zicond",
        other => other,
    };
    let listed = first.strip_prefix("rv64").filter(|it| it.starts_with(['i', 'g']));
    let mut features = bare(features);
    for part in listed.ok_or_else(unsupported)?.split('_').chain(rest.split('_')) {
        if !part.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
            return Err(unsupported());
        }
        let (letters, long) = part.split_at(part.find(['z', 's', 'x']).unwrap_or(part.len()));
        for letter in letters.chars().filter(|it| !it.is_ascii_digit() && *it != 'p') {
            if !"igmafdqcbvh".contains(letter) {
                return Err(unsupported());
            }
            features |= effect(letter.encode_utf8(&mut [0; 4])).0;
        }
        features |= effect(without_version(long)).0;
    }
    Ok(features)
}

/// `zba` for `zba1p0`.
pub fn without_version(name: &str) -> &str {
    let is_digit = |it: char| it.is_ascii_digit();
    let stem = name.trim_end_matches(is_digit);
    let major = stem.strip_suffix('p').filter(|it| it.ends_with(is_digit));
    major.map_or(stem, |it| it.trim_end_matches(is_digit))
}

/// The canonical string for the extensions, with their versions.
pub fn isa_string(features: Features) -> String {
    let present = EXTENSIONS.iter().filter(|it| features.contains(it.2));
    let names = present.map(|(name, (major, minor), _)| format!("{name}{major}p{minor}"));
    format!("rv64{}", names.collect::<Vec<_>>().join("_"))
}

/// Chooses the ABI of this name, or else the one that makes most of the extensions.
pub fn with_abi(features: Features, name: Option<&str>) -> Result<Features, Unsupported> {
    let abi = match name {
        None if features.contains(Features::RV_D) => ABI,
        None if features.contains(Features::RV_F) => Features::FLOAT_ARGUMENTS,
        None | Some("lp64") => Features::empty(),
        Some("lp64f") => Features::FLOAT_ARGUMENTS,
        Some("lp64d") => ABI,
        Some(name) => return Err(Unsupported(format!("the ABI `{name}`"))),
    };
    let features = (features - ABI) | abi;
    check_abi(features).map(|()| features)
}

pub fn abi_name(features: Features) -> &'static str {
    match features.contains(Features::FLOAT_ARGUMENTS) {
        true if features.contains(ABI) => "lp64d",
        true => "lp64f",
        false => "lp64",
    }
}

fn check_abi(features: Features) -> Result<(), Unsupported> {
    let lacks = |abi, extension| features.contains(abi) && !features.contains(extension);
    if lacks(Features::FLOAT_ARGUMENTS, Features::RV_F) || lacks(ABI, Features::RV_D) {
        let abi = abi_name(features);
        return Err(Unsupported(format!("the ABI `{abi}` without its floating-point extension")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn isa_strings_round_trip() {
        let features = with_isa(BASELINE, "rv64gcv_zba_zbs1p0_zihintpause").unwrap();
        assert_eq!(features, BASELINE | Features::RV_V | Features::ZBA | Features::ZBS);
        assert_eq!(with_isa(BASELINE, &isa_string(features)).unwrap(), features);
        for wrong in ["rv32gc", "rv64e", "rv64gK", "rv64gy", "znver3"] {
            assert!(with_isa(BASELINE, wrong).is_err(), "{wrong}");
        }
    }
}
