//! The bytes of a shared object whose sections have been laid out: its headers and segments.

use object::elf;

pub const PAGE: u64 = 4096;
pub const MACHINE: u16 = 224;
pub const HEADER_SIZE: u64 = 64;
pub const SEGMENT_COUNT: u64 = 5;
pub const SEGMENT_HEADER_SIZE: u64 = 56;
/// Of a symbol, and of a relocation.
pub const ENTRY_SIZE: u64 = 24;

pub const WRITE: u64 = 1;
pub const ALLOC: u64 = 2;
pub const EXECUTE: u64 = 4;

pub mod kind {
    pub const BYTES: u32 = 1;
    pub const SYMBOLS: u32 = 2;
    pub const STRINGS: u32 = 3;
    pub const RELOCATIONS: u32 = 4;
    pub const HASH: u32 = 5;
    pub const DYNAMIC: u32 = 6;
    pub const NOTE: u32 = 7;
    pub const ZEROS: u32 = 8;
    pub const DYNAMIC_SYMBOLS: u32 = 11;
}

#[derive(Default)]
pub struct Section<'a> {
    pub name: &'a [u8],
    pub kind: u32,
    pub flags: u64,
    pub alignment: u64,
    pub size: u64,
    /// Empty if it is all zeros.
    pub bytes: Vec<u8>,
    pub offset: u64,
    /// The name of the section that its header links to, and its extra number.
    pub link: (&'a [u8], u32),
    /// Its index in the input.
    pub source: Option<usize>,
}

impl Section<'_> {
    pub fn address(&self) -> u64 {
        if self.flags & ALLOC == 0 { 0 } else { self.offset }
    }

    /// The segment, counting what is not loaded as a fourth.
    pub fn segment(&self) -> u64 {
        match self.flags {
            flags if flags & ALLOC == 0 => 3,
            flags if flags & WRITE != 0 => 2,
            flags => u64::from(flags & EXECUTE != 0),
        }
    }
}

/// Appends numbers, each with its size in bytes.
pub fn put(out: &mut Vec<u8>, fields: &[(u64, usize)]) {
    fields.iter().for_each(|&(value, size)| out.extend(&value.to_le_bytes()[..size]));
}

/// The index of a section that the linker makes.
pub fn index_of(sections: &[Section], name: &[u8]) -> usize {
    sections
        .iter()
        .position(|section| section.source.is_none() && section.name == name)
        .unwrap_or(0)
}

/// The identification and the flags are those of the `original`.
pub fn write(sections: &[Section], original: &[u8]) -> Vec<u8> {
    const SHARED_OBJECT: u64 = 3;
    let count = sections.len() as u64;
    let headers = sections.last().map_or(0, |last| last.offset + last.size).next_multiple_of(8);
    let mut out = original[..16].to_vec();
    put(
        &mut out,
        &[(SHARED_OBJECT, 2), (MACHINE.into(), 2), (1, 4), (0, 8), (HEADER_SIZE, 8), (headers, 8)],
    );
    out.extend(&original[48..52]);
    put(
        &mut out,
        &[HEADER_SIZE, SEGMENT_HEADER_SIZE, SEGMENT_COUNT, 64, count, count - 1].map(|it| (it, 2)),
    );
    write_segments(sections, &mut out);
    for section in &sections[1..] {
        out.resize(section.offset as usize, 0);
        out.extend(&section.bytes);
    }
    out.resize(headers as usize, 0);
    let mut name = 0;
    for section in sections {
        let entry_size = match section.kind {
            kind::SYMBOLS | kind::DYNAMIC_SYMBOLS | kind::RELOCATIONS => ENTRY_SIZE,
            kind::DYNAMIC => 16,
            kind::HASH => 4,
            _ => 0,
        };
        put(
            &mut out,
            &[
                (name, 4),
                (section.kind.into(), 4),
                (section.flags, 8),
                (section.address(), 8),
                (section.offset, 8),
                (section.size, 8),
            ],
        );
        put(
            &mut out,
            &[
                (index_of(sections, section.link.0) as u64, 4),
                (section.link.1.into(), 4),
                (section.alignment, 8),
                (entry_size, 8),
            ],
        );
        name += section.name.len() as u64 + 1;
    }
    out
}

fn write_segments(sections: &[Section], out: &mut Vec<u8>) {
    let mut segment =
        |kind: elf::ProgramType, access: u64, alignment, is_member: &dyn Fn(&Section) -> bool| {
            let members = || sections[1..].iter().filter(|section| is_member(section));
            let is_first = kind == elf::PT_LOAD && access == 4;
            let start = members().next().filter(|_| !is_first).map_or(0, |first| first.offset);
            let size = members().next_back().map_or(0, |last| last.offset + last.size - start);
            let kind = if members().next().is_some() { kind.0.into() } else { 0 };
            put(
                out,
                &[
                    (kind, 4),
                    (access, 4),
                    (start, 8),
                    (start, 8),
                    (start, 8),
                    (size, 8),
                    (size, 8),
                    (alignment, 8),
                ],
            );
        };
    for (index, access) in (0..).zip([4, 5, 6]) {
        segment(elf::PT_LOAD, access, PAGE, &|section| section.segment() == index);
    }
    segment(elf::PT_DYNAMIC, 6, 8, &|section| section.kind == kind::DYNAMIC);
    segment(elf::PT_NOTE, 4, 4, &|section| section.kind == kind::NOTE && section.segment() == 0);
}
