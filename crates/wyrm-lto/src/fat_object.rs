//! Objects that hold their IR beside their machine code, in a section that linkers leave out.
//!
//! Any tool can treat such an object as an ordinary one, and some change it: `ld -r` joins it with
//! others, and `objcopy` renames its symbols. The IR would then be stale, so it comes with a
//! fingerprint of the code that it stands for.

use object::elf::{self, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{LittleEndian as LE, U32, U64, pod};
use serde::{Deserialize, Serialize};

use crate::cache::{Digest, encode};
use crate::link::symbols::{Elf, sections_of};
use crate::settings::Settings;

const SECTION: &[u8] = b".wyrm.lto";
/// Only the version that wrote the section reads it. Any other uses the machine code.
const VERSION: &str = concat!("wyrm ", env!("CARGO_PKG_VERSION"), "\0");

#[derive(Serialize, Deserialize)]
pub(crate) struct Embedded<'a> {
    fingerprint: u64,
    pub settings: Settings,
    pub ir: &'a [u8],
}

/// Adds `ir`, and how it was compiled, to the object that it was compiled to.
pub fn embed_ir(mut object: Vec<u8>, ir: &[u8], settings: Settings) -> Vec<u8> {
    let read = || -> object::Result<_> {
        let (table, names) = (sections_of(&object)?, Elf::parse(&*object)?.shstrndx(LE, &*object)?);
        let headers = table.iter().as_slice().to_vec();
        let text = [headers[names as usize].data(LE, &*object)?, SECTION, b"\0"].concat();
        Ok((fingerprint(&object)?, headers, names as usize, text))
    };
    let (fingerprint, mut headers, names, text) = read().expect("wyrm writes well-formed objects");
    let mut append = |header: &mut SectionHeader64<LE>, bytes: &[u8]| {
        header.sh_offset = U64::new(LE, object.len() as u64);
        header.sh_size = U64::new(LE, bytes.len() as u64);
        object.extend_from_slice(bytes);
    };
    let mut header = SectionHeader64 {
        sh_name: U32::new(LE, headers[names].sh_size(LE) as u32),
        sh_type: U32::new(LE, elf::SHT_PROGBITS),
        sh_flags: U64::new(LE, elf::SHF_EXCLUDE),
        ..headers[names]
    };
    append(
        &mut header,
        &[VERSION.as_bytes(), &encode(&Embedded { fingerprint, settings, ir })].concat(),
    );
    append(&mut headers[names], &text);
    headers.push(header);

    // A count that is too large for the file's header is the size of the first section.
    let count = u16::try_from(headers.len()).ok().filter(|&count| count < 0xff00);
    headers[0].sh_size = U64::new(LE, if count.is_some() { 0 } else { headers.len() as u64 });
    let start = object.len().next_multiple_of(8);
    object.resize(start, 0);
    object.extend_from_slice(pod::bytes_of_slice(&headers));
    let (file, _) = pod::from_bytes_mut::<Elf>(&mut object).expect("the header was just read");
    file.e_shoff.set(LE, start as u64);
    file.e_shnum.set(LE, count.unwrap_or(0));
    object
}

/// The IR in an object, if it has any, or why that cannot be used.
pub(crate) fn extract(object: &[u8]) -> Option<Result<Embedded<'_>, &'static str>> {
    let (_, section) = sections_of(object).ok()?.section_by_name(LE, SECTION)?;
    let Some(bytes) = section.data(LE, object).ok()?.strip_prefix(VERSION.as_bytes()) else {
        return Some(Err("another version of wyrm made it"));
    };
    Some(match postcard::take_from_bytes::<Embedded>(bytes) {
        Ok((embedded, [])) if fingerprint(object) == Ok(embedded.fingerprint) => Ok(embedded),
        _ => Err("it has been changed since it was compiled"),
    })
}

/// Covers the global symbols and the sections that hold code or data, in any order.
fn fingerprint(object: &[u8]) -> object::Result<u64> {
    let (sections, mut sum) = (sections_of(object)?, 0u64);
    let mut add = |name: &[u8], numbers: [u64; 3]| {
        sum = sum.wrapping_add(Digest::of_bytes(name).short() ^ Digest::of(&numbers).short());
    };
    let matters = |section: &&SectionHeader64<LE>| {
        // Stripping an object leaves its code as it was.
        let is_own = |name: &[u8]| name == SECTION || name.starts_with(b".debug");
        section.sh_flags(LE).contains(elf::SHF_ALLOC)
            || matches!(section.sh_type(LE), elf::SHT_PROGBITS | elf::SHT_NOTE)
                && !sections.section_name(LE, section).is_ok_and(is_own)
    };
    for section in sections.iter().filter(matters) {
        let contents = Digest::of_bytes(section.data(LE, object)?).short();
        add(
            sections.section_name(LE, section)?,
            [section.sh_size(LE), section.sh_flags(LE).0, contents],
        );
    }
    let symbols = sections.symbols(LE, object, elf::SHT_SYMTAB)?;
    for symbol in symbols.iter().filter(|symbol| !symbol.is_local()) {
        let kind =
            [symbol.st_info().0.into(), symbol.st_other().0.into(), symbol.is_undefined(LE).into()];
        add(symbols.symbol_name(LE, symbol)?, kind);
    }
    Ok(sum)
}
