//! The symbols that an input defines and needs, whether it is an object, a library or IR.

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, SectionTable, Sym};
use serde::{Deserialize, Serialize};
use wyrm_ir::{Global, GlobalKind, Linkage, Module};

pub type Elf = FileHeader64<LE>;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Symbol<'a> {
    pub name: &'a [u8],
    pub role: Role,
}

/// From the weakest claim on a name to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    /// A reference that loads nothing from an archive.
    WeakReference,
    Reference,
    /// A definition in a shared library.
    Shared,
    Weak,
    Common,
    Strong,
}

impl Role {
    pub fn defines(self) -> bool {
        self >= Self::Shared
    }
}

pub fn sections_of(file: &[u8]) -> object::Result<SectionTable<'_, Elf>> {
    let header = Elf::parse(file)?;
    header.sections(header.endian()?, file)
}

pub fn is_shared_library(file: &[u8]) -> bool {
    Elf::parse(file).is_ok_and(|header| header.e_type(LE) == elf::ET_DYN)
}

pub fn of_elf(file: &[u8]) -> object::Result<Vec<Symbol<'_>>> {
    let (sections, is_shared) = (sections_of(file)?, is_shared_library(file));
    let table =
        sections.symbols(LE, file, if is_shared { elf::SHT_DYNSYM } else { elf::SHT_SYMTAB })?;
    let versions = sections.gnu_versym(LE, file)?.map_or(&[][..], |(versions, _)| versions);
    let mut symbols = Vec::new();
    for (index, symbol) in table.iter().enumerate().filter(|(_, symbol)| !symbol.is_local()) {
        let role = match () {
            () if symbol.is_undefined(LE) && symbol.is_weak() => Role::WeakReference,
            () if symbol.is_undefined(LE) => Role::Reference,
            // An old version of a symbol serves only programs that were linked long ago.
            () if versions.get(index).is_some_and(|it| it.0.get(LE).is_hidden()) => continue,
            () if is_shared => Role::Shared,
            () if symbol.is_common(LE) => Role::Common,
            () if symbol.st_bind() == elf::STB_GLOBAL => Role::Strong,
            () => Role::Weak,
        };
        symbols.push(Symbol { name: table.symbol_name(LE, symbol)?, role });
    }
    Ok(symbols)
}

/// The name that other modules know a global by, if they can.
pub fn name_of(global: &Global) -> Option<&[u8]> {
    let is_symbol = !global.linkage.is_local() && !matches!(global.kind, GlobalKind::Removed);
    match &global.name[..] {
        [] => None,
        // A leading byte 1 asks for no mangling, which ELF has none of anyway.
        [1, name @ ..] | name => is_symbol.then_some(name),
    }
}

pub fn of_module<'a>(module: &'a Module) -> Vec<Symbol<'a>> {
    let symbol = |global: &'a Global| {
        let role = match global.linkage {
            Linkage::ExternWeak => Role::WeakReference,
            _ if !global.is_emitted() => Role::Reference,
            Linkage::External => Role::Strong,
            Linkage::Common => Role::Common,
            _ => Role::Weak,
        };
        Some(Symbol { name: name_of(global)?, role })
    };
    module.globals.as_slice().iter().filter_map(symbol).collect()
}
