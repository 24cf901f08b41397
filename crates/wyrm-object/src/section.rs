//! Sections: their conventional names, and the ELF types and flags that go with them.

use std::borrow::Cow;

use object::elf;

use crate::fixup::SymbolId;

/// How assembly text spells the flags of a section.
pub const SECTION_FLAG_LETTERS: [(elf::SectionFlags, u8); 10] = [
    (elf::SHF_ALLOC, b'a'),
    (elf::SHF_WRITE, b'w'),
    (elf::SHF_EXECINSTR, b'x'),
    (elf::SHF_MERGE, b'M'),
    (elf::SHF_STRINGS, b'S'),
    (elf::SHF_TLS, b'T'),
    (elf::SHF_LINK_ORDER, b'o'),
    (elf::SHF_GROUP, b'G'),
    (elf::SHF_GNU_RETAIN, b'R'),
    (elf::SHF_EXCLUDE, b'e'),
];

/// How assembly text spells the type of a section.
pub const SECTION_TYPE_NAMES: [(elf::SectionType, &str); 7] = [
    (elf::SHT_PROGBITS, "progbits"),
    (elf::SHT_NOBITS, "nobits"),
    (elf::SHT_NOTE, "note"),
    (elf::SHT_INIT_ARRAY, "init_array"),
    (elf::SHT_FINI_ARRAY, "fini_array"),
    (elf::SHT_PREINIT_ARRAY, "preinit_array"),
    (elf::SHT_X86_64_UNWIND, "unwind"),
];

/// The header of a section, as assembly source gives it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SectionAttributes {
    pub elf_type: elf::SectionType,
    pub flags: elf::SectionFlags,
    pub entry_size: u32,
    /// A symbol in the section that this one is kept and ordered with.
    pub linked_to: Option<SymbolId>,
}

impl SectionAttributes {
    /// What a section has by its name alone.
    pub fn implied_by(name: &[u8]) -> Self {
        let kind = match name {
            b".init" | b".fini" => SectionKind::Text,
            b".data1" | b".ctors" | b".dtors" => SectionKind::Data,
            b".rodata1" => SectionKind::ReadOnly,
            b".note.GNU-stack" | b".debug_str" => SectionKind::Metadata,
            _ => kind_implied_by(name).unwrap_or(SectionKind::Metadata),
        };
        let flags = if kind == SectionKind::Note { elf::SectionFlags(0) } else { kind.elf_flags() };
        Self { elf_type: kind.elf_type(), flags, entry_size: 0, linked_to: None }
    }
}

fn kind_implied_by(name: &[u8]) -> Option<SectionKind> {
    let extends = |standard| matches!(name.strip_prefix(standard), Some([] | [b'.', ..]));
    STANDARD_NAMES.iter().find(|standard| extends(standard.1)).map(|standard| standard.0)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SectionKind {
    Text,
    Data,
    /// Zero-initialized data, which takes no space in the file.
    Zeroed,
    ReadOnly,
    /// Constant data with addresses that the loader fills in.
    ReadOnlyAfterRelocation,
    /// Terminated strings that the linker may merge. Characters have this many bytes, and no string
    /// may ask for more alignment.
    Strings(u8),
    /// Constants of this many bytes that the linker may merge.
    Constants(u8),
    ThreadData,
    ThreadZeroed,
    InitArray,
    FiniArray,
    PreinitArray,
    Note,
    /// Information that is not loaded with the program.
    Metadata,
    /// Terminated strings that are not loaded, and that the linker may merge.
    MetadataStrings,
    Stated(SectionAttributes),
}

/// The usual section of each kind. A name that extends one of these implies its kind.
const STANDARD_NAMES: [(SectionKind, &[u8]); 13] = [
    (SectionKind::Text, b".text"),
    (SectionKind::ReadOnlyAfterRelocation, b".data.rel.ro"),
    (SectionKind::Data, b".data"),
    (SectionKind::Zeroed, b".bss"),
    (SectionKind::ReadOnly, b".rodata"),
    (SectionKind::ThreadData, b".tdata"),
    (SectionKind::ThreadZeroed, b".tbss"),
    (SectionKind::InitArray, b".init_array"),
    (SectionKind::FiniArray, b".fini_array"),
    (SectionKind::PreinitArray, b".preinit_array"),
    (SectionKind::Note, b".note"),
    (SectionKind::Metadata, b".comment"),
    (SectionKind::MetadataStrings, b".debug_str"),
];

impl SectionKind {
    pub(crate) fn is_zeroed(self) -> bool {
        self.elf_type() == elf::SHT_NOBITS
    }

    pub(crate) fn is_mergeable(self) -> bool {
        self.elf_flags().0 & elf::SHF_MERGE.0 != 0
    }

    pub(crate) fn entry_size(self) -> u64 {
        match self {
            Self::Strings(size) | Self::Constants(size) => size.into(),
            Self::MetadataStrings => 1,
            Self::Stated(attributes) => attributes.entry_size.into(),
            _ => 0,
        }
    }

    pub(crate) fn elf_type(self) -> elf::SectionType {
        match self {
            Self::Zeroed | Self::ThreadZeroed => elf::SHT_NOBITS,
            Self::InitArray => elf::SHT_INIT_ARRAY,
            Self::FiniArray => elf::SHT_FINI_ARRAY,
            Self::PreinitArray => elf::SHT_PREINIT_ARRAY,
            Self::Note => elf::SHT_NOTE,
            Self::Stated(attributes) => attributes.elf_type,
            _ => elf::SHT_PROGBITS,
        }
    }

    fn elf_flags(self) -> elf::SectionFlags {
        match self {
            Self::Metadata => elf::SectionFlags(0),
            Self::MetadataStrings => elf::SHF_MERGE | elf::SHF_STRINGS,
            Self::Stated(attributes) => attributes.flags,
            Self::Text => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
            Self::ReadOnly | Self::Note => elf::SHF_ALLOC,
            Self::Strings(_) => elf::SHF_ALLOC | elf::SHF_MERGE | elf::SHF_STRINGS,
            Self::Constants(_) => elf::SHF_ALLOC | elf::SHF_MERGE,
            Self::ThreadData | Self::ThreadZeroed => elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_TLS,
            _ => elf::SHF_ALLOC | elf::SHF_WRITE,
        }
    }
}

/// Where a chunk goes. Chunks share a section if name, group and retention agree.
#[derive(Debug, Clone)]
pub struct Section<'a> {
    pub name: Cow<'a, [u8]>,
    pub kind: SectionKind,
    /// The name of the group of sections of which the linker keeps one copy.
    pub comdat: Option<Cow<'a, [u8]>>,
    /// Whether the linker must keep the section even if nothing refers to it.
    pub retain: bool,
    /// Tells apart sections that would otherwise be one.
    pub unique: Option<u32>,
}

impl<'a> Section<'a> {
    pub fn new(name: impl Into<Cow<'a, [u8]>>, kind: SectionKind) -> Self {
        Self { name: name.into(), kind, comdat: None, retain: false, unique: None }
    }

    /// The usual section for contents of this kind, such as `.text`.
    pub fn standard(kind: SectionKind) -> Self {
        match kind {
            SectionKind::Strings(1) => Self::new(&b".rodata.str1.1"[..], kind),
            SectionKind::Strings(size) => {
                Self::new(format!(".rodata.str{size}.{size}").into_bytes(), kind)
            }
            SectionKind::Constants(size) => {
                Self::new(format!(".rodata.cst{size}").into_bytes(), kind)
            }
            _ => {
                let standard = STANDARD_NAMES.iter().find(|standard| standard.0 == kind);
                Self::new(standard.expect("every other kind has a standard name").1, kind)
            }
        }
    }

    /// The usual name followed by a dot and `suffix`: a section for one symbol (`.text.main`) or
    /// one priority (`.init_array.101`).
    pub fn with_suffix(kind: SectionKind, suffix: &[u8]) -> Self {
        Self::new([&Self::standard(kind).name, &b"."[..], suffix].concat(), kind)
    }

    /// A section that the program names. A conventional name decides the kind; otherwise it is the
    /// most general kind that suits `contents`, since other objects may add to the section.
    pub fn named(name: impl Into<Cow<'a, [u8]>>, contents: SectionKind) -> Self {
        use SectionKind::*;
        let name = name.into();
        let kind = match (kind_implied_by(&name), contents) {
            (None | Some(ReadOnly | Data), Text) => Text,
            (None | Some(ReadOnly), Zeroed | Data | ReadOnlyAfterRelocation) => Data,
            (Some(Text), Zeroed | Data) => Data,
            (Some(Text | ReadOnly | Data | Zeroed), ThreadData | ThreadZeroed) => ThreadData,
            (Some(kind), _) => kind,
            (None, Strings(_) | Constants(_)) => ReadOnly,
            (None, ThreadZeroed) => ThreadData,
            (None, kind) => kind,
        };
        Self::new(name, kind)
    }

    pub(crate) fn elf_flags(&self) -> elf::SectionFlags {
        let mut flags = self.kind.elf_flags();
        if self.comdat.is_some() {
            flags |= elf::SHF_GROUP;
        }
        if self.retain {
            flags |= elf::SHF_GNU_RETAIN;
        }
        flags
    }
}
