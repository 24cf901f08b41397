//! Sections: their conventional names, and the ELF types and flags that go with them.

use std::borrow::Cow;

use object::elf;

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
        matches!(self, Self::Zeroed | Self::ThreadZeroed)
    }

    pub(crate) fn is_mergeable(self) -> bool {
        matches!(self, Self::Strings(_) | Self::Constants(_) | Self::MetadataStrings)
    }

    pub(crate) fn entry_size(self) -> u64 {
        match self {
            Self::Strings(size) | Self::Constants(size) => size.into(),
            Self::MetadataStrings => 1,
            _ => 0,
        }
    }

    /// The ELF type and its name in assembly text.
    pub(crate) fn elf_type(self) -> (elf::SectionType, &'static str) {
        match self {
            Self::Zeroed | Self::ThreadZeroed => (elf::SHT_NOBITS, "nobits"),
            Self::InitArray => (elf::SHT_INIT_ARRAY, "init_array"),
            Self::FiniArray => (elf::SHT_FINI_ARRAY, "fini_array"),
            Self::PreinitArray => (elf::SHT_PREINIT_ARRAY, "preinit_array"),
            Self::Note => (elf::SHT_NOTE, "note"),
            _ => (elf::SHT_PROGBITS, "progbits"),
        }
    }

    fn elf_flags(self) -> elf::SectionFlags {
        match self {
            Self::Metadata => elf::SectionFlags(0),
            Self::MetadataStrings => elf::SHF_MERGE | elf::SHF_STRINGS,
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
}

impl<'a> Section<'a> {
    pub(crate) fn new(name: impl Into<Cow<'a, [u8]>>, kind: SectionKind) -> Self {
        Self { name: name.into(), kind, comdat: None, retain: false }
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
        let extends = |standard| matches!(name.strip_prefix(standard), Some([] | [b'.', ..]));
        let implied = STANDARD_NAMES.iter().find(|standard| extends(standard.1));
        let kind = match (implied, contents) {
            (None | Some((ReadOnly | Data, _)), Text) => Text,
            (None | Some((ReadOnly, _)), Zeroed | Data | ReadOnlyAfterRelocation) => Data,
            (Some(&(kind, _)), _) => kind,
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
