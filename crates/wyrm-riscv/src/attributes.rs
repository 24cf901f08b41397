//! What an object file says about the extensions and the ABI of its code.

use std::collections::BTreeMap;

use wyrm_ir::target::{Features, riscv};
use wyrm_object::{Identity, write_uleb128};

/// The tags that have names. An odd one has a string for its value, and an even one a number.
pub const TAGS: [(&str, u64); 8] = [
    ("stack_align", 4),
    ("arch", ARCH),
    ("unaligned_access", 6),
    ("priv_spec", 8),
    ("priv_spec_minor", 10),
    ("priv_spec_revision", 12),
    ("atomic_abi", 14),
    ("x3_reg_usage", 16),
];
pub const ARCH: u64 = 5;

/// The encoded value of each tag.
pub type Attributes = BTreeMap<u64, Vec<u8>>;

/// Unless `stated` names an architecture, it is that of `features`.
pub fn identity(features: Features, mut stated: Attributes) -> Identity {
    const FILE_SCOPE: u8 = 1;
    const HEADER_FLAGS: [(Features, u32); 3] =
        [(Features::RV_C, 1), (Features::FLOAT_ARGUMENTS, 2), (Features::DOUBLE_ARGUMENTS, 2)];
    stated.entry(ARCH).or_insert_with(|| (riscv::isa_string(features) + "\0").into_bytes());
    let mut pairs = Vec::new();
    for (tag, value) in stated {
        write_uleb128(&mut pairs, tag);
        pairs.extend(value);
    }
    let length = |body: &[u8], header: usize| ((body.len() + header) as u32).to_le_bytes();
    let vendor = [&b"riscv\0"[..], &[FILE_SCOPE], &length(&pairs, 5), &pairs].concat();
    Identity {
        system: None,
        flags: HEADER_FLAGS.iter().filter(|it| features.contains(it.0)).map(|it| it.1).sum(),
        attributes: [&b"A"[..], &length(&vendor, 4), &vendor].concat(),
    }
}
