//! Builds the symbol table: local symbols first, and nothing that no one needs.

use object::LittleEndian;
use object::elf;
use object::write::elf::{Encoder, Sym};
use rustc_hash::FxHashMap;

use super::relocations::{Anchor, Relocation};
use crate::contents::{Contents, Definition, Location};
use crate::error::{Error, lossy};
use crate::fixup::SymbolId;
use crate::symbol::{Binding, SymbolKind, Visibility};

/// Appends `prefix` and `name` to a string table and returns their offset.
pub(super) fn add_string(table: &mut Vec<u8>, prefix: &[u8], name: &[u8]) -> Result<u32, Error> {
    if name.contains(&0) {
        return Err(Error::BadName(lossy(name)));
    }
    let offset = u32::try_from(table.len()).map_err(|_| Error::TooLarge)?;
    table.extend_from_slice(prefix);
    table.extend_from_slice(name);
    table.push(0);
    Ok(offset)
}

pub(super) struct SymbolTable {
    pub entries: Vec<u8>,
    pub names: Vec<u8>,
    /// A word for each entry, if any has a section index too large for the entry itself.
    pub large_section_indices: Vec<u8>,
    pub local_count: u32,
    /// The entry that names each comdat group.
    pub signatures: Vec<u32>,
    /// The entry of each section and symbol, or zero if it has none.
    section_entries: Vec<u32>,
    symbol_entries: Vec<u32>,
    place_entries: FxHashMap<Location, u32>,
    count: u32,
    encoder: Encoder<LittleEndian>,
    first_section: u32,
}

impl SymbolTable {
    /// `groups` holds the name and first section of each comdat group.
    pub fn build(
        contents: &Contents<'_>,
        encoder: Encoder<LittleEndian>,
        first_section: u32,
        relocations: &[Vec<Relocation>],
        groups: &[(&[u8], usize)],
    ) -> Result<Self, Error> {
        let mut table = Self {
            entries: Vec::new(),
            names: vec![0],
            large_section_indices: Vec::new(),
            local_count: 0,
            signatures: vec![0; groups.len()],
            section_entries: vec![0; contents.sections.len()],
            symbol_entries: vec![0; contents.symbols.len()],
            place_entries: FxHashMap::default(),
            count: 0,
            encoder,
            first_section,
        };
        table.push(&entry(0, elf::STT_NOTYPE));
        if !contents.source_name.is_empty() {
            let st_name = add_string(&mut table.names, b"", contents.source_name)?;
            table.push(&Sym { st_shndx: elf::SHN_ABS, ..entry(st_name, elf::STT_FILE) });
        }

        let is_defined = |id| !matches!(contents.definition(id), Definition::None);
        let is_listed = |id| is_defined(id) && contents.symbol(id).binding != Binding::Private;
        let mut is_needed: Vec<bool> = contents.symbol_ids().map(is_listed).collect();
        contents.required.iter().for_each(|id| is_needed[id.0 as usize] = true);
        let mut place_name = None;
        for relocation in relocations.iter().flatten() {
            match relocation.anchor {
                Anchor::Symbol(id) => is_needed[id.0 as usize] = true,
                Anchor::Section(section) if table.section_entries[section] == 0 => {
                    table.section_entries[section] =
                        table.push_in_section(section, 0, elf::STT_SECTION);
                }
                Anchor::Place(place) if !table.place_entries.contains_key(&place) => {
                    // Linkers drop names with this prefix, and tools know this one for a stand-in.
                    let name = place_name
                        .map_or_else(|| add_string(&mut table.names, b".L", b"0 "), Ok)?;
                    place_name = Some(name);
                    let section = Some(first_section + place.section as u32);
                    let index = table.push(&Sym {
                        section,
                        st_value: place.offset,
                        ..entry(name, elf::STT_NOTYPE)
                    });
                    table.place_entries.insert(place, index);
                }
                _ => {}
            }
        }

        // A group is named by the symbol of that name, or else by a local symbol made for it.
        let mut by_name = FxHashMap::default();
        if !groups.is_empty() {
            by_name.extend(
                contents
                    .symbol_ids()
                    .filter(|&id| is_listed(id))
                    .map(|id| (&*contents.symbol(id).name, id)),
            );
        }
        for (index, &(name, section)) in
            groups.iter().enumerate().filter(|(_, group)| !by_name.contains_key(group.0))
        {
            let st_name = add_string(&mut table.names, b"", name)?;
            table.signatures[index] = table.push_in_section(section, st_name, elf::STT_NOTYPE);
        }

        for locals in [true, false] {
            table.local_count = table.count;
            let is_local = |id| is_defined(id) && contents.symbol(id).binding.is_local();
            for id in contents
                .symbol_ids()
                .filter(|&id| is_needed[id.0 as usize] && is_local(id) == locals)
            {
                table.push_symbol(contents, id)?;
            }
        }
        for (signature, group) in table.signatures.iter_mut().zip(groups) {
            if let Some(id) = by_name.get(group.0) {
                *signature = table.symbol_entries[id.0 as usize];
            }
        }
        if !table.large_section_indices.is_empty() {
            table.large_section_indices.resize(4 * table.count as usize, 0);
        }
        Ok(table)
    }

    pub fn index(&self, anchor: Anchor) -> u32 {
        match anchor {
            Anchor::Nothing => 0,
            Anchor::Place(place) => self.place_entries[&place],
            Anchor::Section(section) => self.section_entries[section],
            Anchor::Symbol(id) => self.symbol_entries[id.0 as usize],
        }
    }

    fn push(&mut self, entry: &Sym) -> u32 {
        if let Some(section) = self.encoder.symbol(&mut self.entries, entry) {
            self.large_section_indices.resize(4 * self.count as usize, 0);
            self.large_section_indices.extend(section.to_le_bytes());
        }
        self.count += 1;
        self.count - 1
    }

    fn push_in_section(&mut self, section: usize, st_name: u32, kind: elf::SymbolType) -> u32 {
        self.push(&Sym {
            section: Some(self.first_section + section as u32),
            ..entry(st_name, kind)
        })
    }

    fn push_symbol(&mut self, contents: &Contents<'_>, id: SymbolId) -> Result<(), Error> {
        let (symbol, definition) = (contents.symbol(id), contents.definition(id));
        let is_defined = !matches!(definition, Definition::None);
        let binding = match symbol.binding {
            Binding::Private if !is_defined => return Err(contents.undefined(id)),
            Binding::Private | Binding::Local if is_defined => elf::STB_LOCAL,
            Binding::Weak => elf::STB_WEAK,
            _ => elf::STB_GLOBAL,
        };
        let kind = match symbol.kind {
            SymbolKind::ThreadLocal => elf::STT_TLS,
            SymbolKind::Function if is_defined => elf::STT_FUNC,
            SymbolKind::Data if is_defined => elf::STT_OBJECT,
            SymbolKind::IndirectFunction if is_defined => elf::STT_GNU_IFUNC,
            _ => elf::STT_NOTYPE,
        };
        let mut entry = entry(add_string(&mut self.names, symbol.prefix(), &symbol.name)?, kind);
        entry.st_info = elf::SymbolInfo::new(binding, kind);
        entry.st_other = entry.st_other.with_visibility(match symbol.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Internal => elf::STV_INTERNAL,
            Visibility::Protected => elf::STV_PROTECTED,
        });
        if let Some(location) = contents.locate_symbol(id)? {
            (entry.section, entry.st_value) =
                (Some(self.first_section + location.section as u32), location.offset);
        }
        match definition {
            Definition::None => {}
            Definition::Chunk(chunk) => entry.st_size = contents.chunks[chunk].chunk.size(),
            Definition::Label { size, .. } | Definition::Alias { size, .. } => entry.st_size = size,
            Definition::Absolute { value, size } => {
                (entry.st_shndx, entry.st_value, entry.st_size) = (elf::SHN_ABS, value, size)
            }
            Definition::Common { size, alignment } => {
                (entry.st_shndx, entry.st_value, entry.st_size) = (elf::SHN_COMMON, alignment, size)
            }
        }
        self.symbol_entries[id.0 as usize] = self.push(&entry);
        Ok(())
    }
}

/// A local entry in no section.
fn entry(st_name: u32, kind: elf::SymbolType) -> Sym {
    Sym {
        section: None,
        st_name,
        st_info: elf::SymbolInfo::new(elf::STB_LOCAL, kind),
        st_other: elf::SymbolOther::default(),
        st_shndx: elf::SHN_UNDEF,
        st_value: 0,
        st_size: 0,
    }
}
