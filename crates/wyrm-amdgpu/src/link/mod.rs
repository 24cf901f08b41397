//! Makes the shared object that the HSA runtime loads from one relocatable object.
//!
//! There are three segments: what is only read, the code, and what is written. Each section's
//! address is its offset in the file. The runtime moves the whole, and then fixes each absolute
//! address that a dynamic relocation lists.

mod file;

use object::elf;
use object::read::elf::{ElfFile64, ElfSection64, ElfSymbol64};
use object::{
    LittleEndian, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget,
    SymbolIndex, SymbolSection,
};
use wyrm_object::{AMD_RELOCATIONS, AmdField, FixupKind};

use self::file::{
    ALLOC, ENTRY_SIZE, EXECUTE, HEADER_SIZE, MACHINE, PAGE, SEGMENT_COUNT, SEGMENT_HEADER_SIZE,
    Section, WRITE, index_of, kind, put,
};

const RELATIVE_64: u64 = 13;
const MAX_SIZE: u64 = 1 << 31;

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("it is not a relocatable object for AMDGPU")]
    Foreign,
    #[error("the object is damaged")]
    Damaged,
    #[error("the object is larger than {MAX_SIZE} bytes")]
    TooLarge,
    #[error("undefined symbol `{0}`: a code object must define all that it uses")]
    Undefined(String),
    #[error("relocation type {0} is not supported here")]
    Relocation(u32),
}

impl From<object::Error> for LinkError {
    fn from(_: object::Error) -> Self {
        Self::Damaged
    }
}

type Input<'a> = ElfFile64<'a, LittleEndian>;

/// Whether these are the bytes of an ELF file for AMDGPU.
pub fn is_object(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF") && bytes.get(18..20) == Some(&MACHINE.to_le_bytes())
}

pub fn link(bytes: &[u8]) -> Result<Vec<u8>, LinkError> {
    let input = Input::parse(bytes)
        .ok()
        .filter(|it| is_object(bytes) && it.kind() == object::ObjectKind::Relocatable);
    let input = &input.ok_or(LinkError::Foreign)?;
    let mut linker =
        Linker { input, sections: vec![Section::default()], table: Vec::new(), moved: Vec::new() };
    linker.collect()?;
    linker.lay_out()?;
    linker.relocate()?;
    linker.fill_tables()?;
    Ok(file::write(&linker.sections, bytes))
}

struct Linker<'a> {
    input: &'a Input<'a>,
    sections: Vec<Section<'a>>,
    /// The symbols that have an entry in the global offset table.
    table: Vec<SymbolIndex>,
    /// The dynamic relocations.
    moved: Vec<u8>,
}

fn kind_of(relocation: &object::Relocation) -> Result<FixupKind, LinkError> {
    let RelocationFlags::Elf { r_type: elf::RelocationType(number) } = relocation.flags() else {
        return Err(LinkError::Damaged);
    };
    AMD_RELOCATIONS
        .iter()
        .find(|row| row.1 == number)
        .map(|row| row.0)
        .ok_or(LinkError::Relocation(number))
}

impl<'a> Linker<'a> {
    /// The symbols that the output lists. If `is_dynamic`, only those that the runtime may see.
    fn symbols(
        &self,
        is_dynamic: bool,
    ) -> impl Iterator<Item = ElfSymbol64<'a, 'a, LittleEndian>> + use<'a> {
        let is_listed = move |symbol: &ElfSymbol64<_>| {
            symbol.section_index().is_some()
                && symbol.kind() != object::SymbolKind::Section
                && (!is_dynamic || symbol.scope() == object::SymbolScope::Dynamic)
        };
        self.input.symbols().filter(is_listed)
    }

    fn collect(&mut self) -> Result<(), LinkError> {
        let mut moved = 0;
        for section in self.input.sections() {
            let header = section.elf_section_header();
            let (kind, flags) = (
                header.sh_type.get(LittleEndian).0,
                header.sh_flags.get(LittleEndian).0 & (WRITE | ALLOC | EXECUTE),
            );
            if !matches!(kind, kind::BYTES | kind::NOTE | kind::ZEROS)
                || section.size() == 0 && flags & ALLOC == 0
            {
                continue;
            }
            moved += self.count_relocations(&section, flags)?;
            let (name, bytes, source) =
                (section.name_bytes()?, section.data()?.to_vec(), Some(section.index().0));
            self.sections.push(Section {
                name,
                kind,
                flags,
                alignment: section.align(),
                size: section.size(),
                bytes,
                source,
                ..Section::default()
            });
        }
        let entries = self.table.len() as u64;
        let [(dynamic, dynamic_names), (all, all_names)] = [true, false].map(|is_dynamic| {
            self.symbols(is_dynamic).fold((1, 1), |(count, size), it| {
                (count + 1, size + 1 + it.name_bytes().map_or(0, <[u8]>::len) as u64)
            })
        });
        let locals = 1 + self.symbols(false).filter(|symbol| symbol.is_local()).count() as u32;
        let tables: [(&[u8], _, _, _, (&[u8], _)); 9] = [
            (b".dynsym", kind::DYNAMIC_SYMBOLS, ALLOC, ENTRY_SIZE * dynamic, (b".dynstr", 1)),
            (b".hash", kind::HASH, ALLOC, 4 * (3 + dynamic), (b".dynsym", 0)),
            (b".dynstr", kind::STRINGS, ALLOC, dynamic_names, (b"", 0)),
            (
                b".rela.dyn",
                kind::RELOCATIONS,
                ALLOC,
                ENTRY_SIZE * (moved + entries),
                (b".dynsym", 0),
            ),
            (b".dynamic", kind::DYNAMIC, ALLOC | WRITE, 16 * 9, (b".dynstr", 0)),
            (b".got", kind::BYTES, ALLOC | WRITE, 8 * entries, (b"", 0)),
            (b".symtab", kind::SYMBOLS, 0, ENTRY_SIZE * all, (b".strtab", locals)),
            (b".strtab", kind::STRINGS, 0, all_names, (b"", 0)),
            (b".shstrtab", kind::STRINGS, 0, 0, (b"", 0)),
        ];
        let made = tables.map(|(name, kind, flags, size, link)| Section {
            name,
            kind,
            flags,
            alignment: 8,
            size,
            link,
            ..Section::default()
        });
        self.sections.extend(made);
        Ok(())
    }

    /// Notes the entries that a section needs in the table, and counts its absolute addresses.
    fn count_relocations(
        &mut self,
        section: &ElfSection64<LittleEndian>,
        flags: u64,
    ) -> Result<u64, LinkError> {
        let mut count = 0;
        for (_, relocation) in section.relocations() {
            match (kind_of(&relocation)?, relocation.target()) {
                (FixupKind::Absolute64, _) => count += u64::from(flags & ALLOC != 0),
                (
                    FixupKind::Amd(AmdField::GotLow | AmdField::GotHigh),
                    RelocationTarget::Symbol(symbol),
                ) if !self.table.contains(&symbol) => {
                    self.table.push(symbol);
                }
                _ => {}
            }
        }
        Ok(count)
    }

    /// The names of the sections come last, so their size does not matter yet.
    fn lay_out(&mut self) -> Result<(), LinkError> {
        self.sections[1..].sort_by_key(|section| (section.segment(), section.kind != kind::NOTE));
        let (mut end, mut segment) = (HEADER_SIZE + SEGMENT_COUNT * SEGMENT_HEADER_SIZE, 0);
        for section in &mut self.sections[1..] {
            let starts_segment =
                std::mem::replace(&mut segment, section.segment()) != segment && segment < 3;
            let alignment =
                section.alignment.clamp(if starts_segment { PAGE } else { 1 }, MAX_SIZE);
            section.offset = end.next_multiple_of(alignment);
            end = section
                .offset
                .checked_add(section.size)
                .filter(|&end| end <= MAX_SIZE)
                .ok_or(LinkError::TooLarge)?;
        }
        Ok(())
    }

    fn made(&mut self, name: &[u8]) -> &mut Section<'a> {
        let index = index_of(&self.sections, name);
        &mut self.sections[index]
    }

    /// The index of the symbol's section in the output, and its address.
    fn locate(&self, symbol: &ElfSymbol64<LittleEndian>) -> Result<(usize, u64), LinkError> {
        match symbol.section() {
            SymbolSection::Section(source) => {
                let index = self
                    .sections
                    .iter()
                    .position(|section| section.source == Some(source.0))
                    .unwrap_or(0);
                Ok((index, self.sections[index].address().wrapping_add(symbol.address())))
            }
            _ => Err(LinkError::Undefined(symbol.name_bytes()?.escape_ascii().to_string())),
        }
    }

    fn address_of(&self, symbol: SymbolIndex) -> Result<u64, LinkError> {
        Ok(self.locate(&self.input.symbol_by_index(symbol)?)?.1)
    }

    fn relocate(&mut self) -> Result<(), LinkError> {
        let table = self.made(b".got").offset;
        for (index, &symbol) in (0..).zip(&self.table) {
            let address = self.address_of(symbol)?;
            put(&mut self.moved, &[(table + 8 * index, 8), (RELATIVE_64, 8), (address, 8)]);
        }
        for index in 0..self.sections.len() {
            let Some(source) = self.sections[index].source else { continue };
            for (offset, relocation) in
                self.input.section_by_index(object::SectionIndex(source))?.relocations()
            {
                let (kind, RelocationTarget::Symbol(symbol)) =
                    (kind_of(&relocation)?, relocation.target())
                else {
                    return Err(LinkError::Damaged);
                };
                let entry = self.table.iter().position(|&it| it == symbol);
                let entry = entry.filter(|_| {
                    matches!(kind, FixupKind::Amd(AmdField::GotLow | AmdField::GotHigh))
                });
                let target = entry.map_or_else(
                    || self.address_of(symbol),
                    |entry| Ok(table + 8 * entry as u64),
                )?;
                self.apply(index, offset, kind, target.wrapping_add_signed(relocation.addend()))?;
            }
        }
        Ok(())
    }

    fn apply(
        &mut self,
        section: usize,
        offset: u64,
        kind: FixupKind,
        target: u64,
    ) -> Result<(), LinkError> {
        let section = &mut self.sections[section];
        let (place, is_loaded) =
            (section.address().wrapping_add(offset), section.flags & ALLOC != 0);
        let field = section
            .bytes
            .get_mut(offset as usize..)
            .filter(|rest| rest.len() >= kind.size())
            .ok_or(LinkError::Damaged)?;
        let distance = target.wrapping_sub(place) as i64;
        let (kind, value) = match kind {
            FixupKind::Absolute64 if is_loaded => {
                put(&mut self.moved, &[(place, 8), (RELATIVE_64, 8), (target, 8)]);
                return Ok(());
            }
            FixupKind::Absolute32 if is_loaded => return Err(LinkError::Relocation(6)),
            FixupKind::Absolute32 | FixupKind::Absolute64 => (kind, target as i64),
            FixupKind::Amd(AmdField::Low | AmdField::GotLow) => (FixupKind::Relative32, distance),
            FixupKind::Amd(AmdField::High | AmdField::GotHigh) => {
                (FixupKind::Relative32, distance >> 32)
            }
            _ => (kind, distance),
        };
        kind.store(value, field).map_err(|_| LinkError::TooLarge)
    }

    fn fill_tables(&mut self) -> Result<(), LinkError> {
        for (is_dynamic, table, strings) in
            [(true, &b".dynsym"[..], &b".dynstr"[..]), (false, b".symtab", b".strtab")]
        {
            let (mut entries, mut names) = (vec![0; ENTRY_SIZE as usize], vec![0]);
            for symbol in self.symbols(is_dynamic) {
                let ((section, address), raw) = (self.locate(&symbol)?, symbol.elf_symbol());
                let kinds =
                    [(raw.st_info.0.into(), 1), (raw.st_other.0.into(), 1), (section as u64, 2)];
                put(
                    &mut entries,
                    &[&[(names.len() as u64, 4)][..], &kinds, &[(address, 8), (symbol.size(), 8)]]
                        .concat(),
                );
                names.extend(symbol.name_bytes()?.iter().chain(&[0]));
            }
            (self.made(table).bytes, self.made(strings).bytes) = (entries, names);
        }
        // One bucket, in which each symbol leads to the one before it.
        let count = self.made(b".dynsym").size / ENTRY_SIZE;
        let hash = [1, count, count - 1]
            .into_iter()
            .chain((0..count).map(|index| index.saturating_sub(1)));
        self.made(b".hash").bytes = hash.flat_map(|word| (word as u32).to_le_bytes()).collect();
        self.made(b".rela.dyn").bytes = std::mem::take(&mut self.moved);
        let [hash, strings, symbols, moved] = [&b".hash"[..], b".dynstr", b".dynsym", b".rela.dyn"]
            .map(|name| &self.sections[index_of(&self.sections, name)]);
        let tags = [
            (elf::DT_HASH, hash.offset),
            (elf::DT_STRTAB, strings.offset),
            (elf::DT_STRSZ, strings.size),
            (elf::DT_SYMTAB, symbols.offset),
            (elf::DT_SYMENT, ENTRY_SIZE),
            (elf::DT_RELA, moved.offset),
            (elf::DT_RELASZ, moved.size),
            (elf::DT_RELAENT, ENTRY_SIZE),
        ];
        // An empty table would lie in no segment.
        let count = if moved.size == 0 { tags.len() - 3 } else { tags.len() };
        self.made(b".dynamic").bytes = tags[..count]
            .iter()
            .flat_map(|&(tag, value)| [tag.0 as u64, value])
            .flat_map(u64::to_le_bytes)
            .collect();
        let names: Vec<u8> = self
            .sections
            .iter()
            .flat_map(|section| section.name.iter().chain(&[0]))
            .copied()
            .collect();
        let last = self.made(b".shstrtab");
        (last.size, last.bytes) = (names.len() as u64, names);
        Ok(())
    }
}
