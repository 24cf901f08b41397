//! Writes a relocatable ELF object in one pass over its contents.
//!
//! The file holds the header, the sections' bytes, the tables that describe them, and last the
//! section headers. Section indices run: null, comdat groups (which must precede their members),
//! the object's own sections, the unwind table, and then the remaining tables.

mod relocations;
mod symbols;

use object::LittleEndian;
use object::elf;
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader};
use rustc_hash::FxHashMap;

use self::relocations::{Anchor, Relocation, resolve};
use self::symbols::{SymbolTable, add_string};
use crate::contents::{Contents, Location};
use crate::error::{Error, MAX_SIZE, lossy};
use crate::frame::{INDIRECT_POINTER, RELATIVE_POINTER};
use crate::section::{SectionAttributes, SectionKind};
use crate::symbol::SymbolKind;
use crate::unwind::{EncodedPointer, UnwindProperties, UnwindReader, UnwindTable};

/// Without this section, linkers make the stack executable.
const STACK_NOTE: &[u8] = b".note.GNU-stack";

pub(crate) fn write(contents: &Contents<'_>) -> Result<Vec<u8>, Error> {
    let groups = comdat_groups(contents);
    let mut writer = Writer::new(contents, groups.len())?;
    let mut relocations = Vec::with_capacity(contents.sections.len() + 1);
    for index in 0..contents.sections.len() {
        relocations.push(writer.section(index)?);
    }
    relocations.extend(writer.unwind_table()?);
    let stack_note =
        SectionHeader { sh_type: elf::SHT_PROGBITS, sh_addralign: 1, ..Default::default() };
    if contents.sections.iter().all(|placed| *placed.section.name != *STACK_NOTE) {
        writer.table(STACK_NOTE, stack_note, &[])?;
    }

    let signatures: Vec<_> = groups.iter().map(|group| (group.name, group.sections[0])).collect();
    let symbols = SymbolTable::build(
        contents,
        writer.encoder,
        writer.first_section,
        &relocations,
        &signatures,
    )?;
    let symbol_table = writer.symbol_table(&symbols)?;
    let mut relocation_tables = Vec::with_capacity(relocations.len());
    for (index, relocations) in relocations.iter().enumerate() {
        relocation_tables.push(writer.relocation_table(
            index,
            relocations,
            &symbols,
            symbol_table,
        )?);
    }
    for (index, group) in groups.iter().enumerate() {
        writer.group(index, group, &relocation_tables, symbol_table, symbols.signatures[index])?;
    }
    writer.finish()
}

struct Group<'a> {
    name: &'a [u8],
    sections: Vec<usize>,
}

fn comdat_groups<'a>(contents: &'a Contents<'_>) -> Vec<Group<'a>> {
    let mut groups = Vec::new();
    let mut indices = FxHashMap::default();
    for (section, placed) in contents.sections.iter().enumerate() {
        if let Some(name) = placed.section.comdat.as_deref() {
            let index = *indices.entry(name).or_insert_with(|| {
                groups.push(Group { name, sections: Vec::new() });
                groups.len() - 1
            });
            groups[index].sections.push(section);
        }
    }
    groups
}

struct Writer<'a> {
    contents: &'a Contents<'a>,
    encoder: Encoder<LittleEndian>,
    out: Vec<u8>,
    /// Indexed as in the file, so the first is a placeholder.
    headers: Vec<SectionHeader>,
    section_names: Vec<u8>,
    /// The index in the file of the first of the object's own sections.
    first_section: u32,
}

impl<'a> Writer<'a> {
    fn new(contents: &'a Contents<'a>, groups: usize) -> Result<Self, Error> {
        let stored = contents.sections.iter().filter(|placed| !placed.section.kind.is_zeroed());
        let size = stored.fold(0u64, |size, placed| size.saturating_add(placed.size));
        if size > MAX_SIZE {
            return Err(Error::TooLarge);
        }
        let encoder = Encoder::new(LittleEndian, true, contents.architecture.elf_machine());
        let mut out = Vec::with_capacity(size as usize + 128 * contents.chunks.len() + 2048);
        out.resize(encoder.file_header_size() as usize, 0);
        let headers = vec![SectionHeader::default(); 1 + groups];
        Ok(Self {
            contents,
            encoder,
            out,
            first_section: headers.len() as u32,
            headers,
            section_names: vec![0],
        })
    }

    /// Pads the file for the start of a section. Linkers copy sections, so more alignment than any
    /// field needs would only waste space.
    fn align(&mut self, alignment: u64) -> usize {
        self.out.resize(self.out.len().next_multiple_of(alignment.clamp(1, 64) as usize), 0);
        self.out.len()
    }

    /// Writes one of the object's own sections and returns what is left to the linker.
    fn section(&mut self, index: usize) -> Result<Vec<Relocation>, Error> {
        let placed = &self.contents.sections[index];
        let kind = placed.section.kind;
        let start = self.align(placed.alignment);
        let mut relocations = Vec::new();
        for &(chunk, piece) in &placed.members {
            let (part, piece) = &self.contents.chunks[chunk].chunk.pieces[piece];
            let base = self.contents.chunks[chunk].starts[*part as usize];
            if kind.is_zeroed() {
                if !piece.fixups.is_empty() || piece.bytes.iter().any(|&byte| byte != 0) {
                    return Err(Error::NonZeroInZeroSection(lossy(&placed.section.name)));
                }
                continue;
            }
            let offset = start + base.offset as usize;
            if kind == SectionKind::Text {
                let padding = offset - self.out.len();
                self.contents.architecture.write_nops(&mut self.out, padding);
            }
            self.out.resize(offset, 0);
            self.out.extend_from_slice(&piece.bytes);
            self.out.resize(offset + piece.size as usize, 0);
            for fixup in &piece.fixups {
                let field = &mut self.out[offset + fixup.offset as usize..];
                resolve(self.contents, chunk, base, fixup, field, &mut relocations)?;
            }
        }
        if self.contents.architecture.relaxes() {
            relocations.extend(placed.paddings.iter().map(|&(offset, size)| Relocation {
                offset,
                kind: elf::R_RISCV_ALIGN,
                anchor: Anchor::Nothing,
                addend: size as i64,
            }));
            // Linkers shorten code in one sweep.
            relocations.sort_by_key(|relocation| relocation.offset);
        }
        self.headers.push(SectionHeader {
            sh_name: add_string(&mut self.section_names, b"", &placed.section.name)?,
            sh_type: kind.elf_type(),
            sh_link: self.linked_section(kind)?,
            sh_flags: placed.flags,
            sh_offset: start as u64,
            sh_size: placed.size,
            sh_addralign: placed.alignment,
            sh_entsize: kind.entry_size(),
            ..Default::default()
        });
        Ok(relocations)
    }

    fn linked_section(&self, kind: SectionKind) -> Result<u32, Error> {
        let SectionKind::Stated(SectionAttributes { linked_to: Some(symbol), .. }) = kind else {
            return Ok(0);
        };
        let location = self.contents.locate_symbol(symbol)?;
        Ok(self.first_section + location.ok_or(self.contents.undefined(symbol))?.section as u32)
    }

    fn unwind_table(&mut self) -> Result<Option<Vec<Relocation>>, Error> {
        let contents = self.contents;
        let mut table = UnwindTable::new(contents.architecture, UnwindReader::Runtime);
        let base = Location { section: contents.sections.len(), offset: 0 };
        let mut relocations = Vec::new();
        for (index, chunk) in contents.chunks.iter().map(|placed| &placed.chunk).enumerate() {
            let Some((frame, start)) = chunk.frame.zip(chunk.frame_start) else { continue };
            let properties = UnwindProperties {
                personality: frame.personality.map(|routine| EncodedPointer {
                    encoding: INDIRECT_POINTER,
                    target: contents.personality_pointer(routine).into(),
                }),
                language_data: frame.language_data.map(|label| EncodedPointer {
                    encoding: RELATIVE_POINTER,
                    target: label.into(),
                }),
                ..UnwindProperties::default()
            };
            let symbol = contents.chunks[index].symbol.filter(|_| !chunk.is_settled());
            table.add(
                symbol.map_or(start.into(), Into::into),
                chunk.size(),
                &properties,
                &chunk.frame_instructions,
            );
            for fixup in table.fixups.drain(..) {
                let field = &mut table.bytes[fixup.offset as usize..];
                resolve(contents, index, base, &fixup, field, &mut relocations)?;
            }
        }
        if table.bytes.is_empty() {
            return Ok(None);
        }
        let sh_type = self.contents.architecture.elf_unwind_section_type();
        self.table(
            b".eh_frame",
            SectionHeader {
                sh_type,
                sh_flags: elf::SHF_ALLOC,
                sh_addralign: 8,
                ..Default::default()
            },
            &table.bytes,
        )?;
        Ok(Some(relocations))
    }

    /// Writes a section that the writer itself made, and returns its index.
    fn table(&mut self, name: &[u8], header: SectionHeader, bytes: &[u8]) -> Result<u32, Error> {
        let sh_name = add_string(&mut self.section_names, b"", name)?;
        let sh_offset = self.align(header.sh_addralign) as u64;
        self.out.extend_from_slice(bytes);
        self.headers.push(SectionHeader {
            sh_name,
            sh_offset,
            sh_size: bytes.len() as u64,
            ..header
        });
        Ok(self.headers.len() as u32 - 1)
    }

    fn symbol_table(&mut self, symbols: &SymbolTable) -> Result<u32, Error> {
        let names = self.table(b".strtab", self.encoder.strtab_section_header(), &symbols.names)?;
        let index = self.table(
            b".symtab",
            self.encoder.symtab_section_header(names, symbols.local_count),
            &symbols.entries,
        )?;
        if !symbols.large_section_indices.is_empty() {
            self.table(
                b".symtab_shndx",
                self.encoder.symtab_shndx_section_header(index),
                &symbols.large_section_indices,
            )?;
        }
        Ok(index)
    }

    fn relocation_table(
        &mut self,
        section: usize,
        relocations: &[Relocation],
        symbols: &SymbolTable,
        symbol_table: u32,
    ) -> Result<Option<u32>, Error> {
        if relocations.is_empty() {
            return Ok(None);
        }
        let mut bytes =
            Vec::with_capacity(relocations.len() * self.encoder.rel_size(true) as usize);
        for relocation in relocations {
            let entry = Rel {
                r_offset: relocation.offset,
                r_sym: symbols.index(relocation.anchor),
                r_type: relocation.kind,
                r_addend: relocation.addend,
            };
            self.encoder.relocation(&mut bytes, true, &entry);
        }
        let mut header = self.encoder.relocation_section_header(true);
        (header.sh_link, header.sh_info) = (symbol_table, self.first_section + section as u32);
        let section = self.contents.sections.get(section).map(|placed| &placed.section);
        if section.is_some_and(|section| section.comdat.is_some()) {
            header.sh_flags |= elf::SHF_GROUP;
        }
        let name =
            [&b".rela"[..], section.map_or(&b".eh_frame"[..], |section| &section.name)].concat();
        self.table(&name, header, &bytes).map(Some)
    }

    fn group(
        &mut self,
        index: usize,
        group: &Group<'_>,
        relocation_tables: &[Option<u32>],
        symbol_table: u32,
        signature: u32,
    ) -> Result<(), Error> {
        let members = group.sections.iter().flat_map(|&section| {
            [Some(self.first_section + section as u32), relocation_tables[section]]
        });
        let bytes: Vec<u8> = [elf::GRP_COMDAT.0]
            .into_iter()
            .chain(members.flatten())
            .flat_map(u32::to_le_bytes)
            .collect();
        let header = SectionHeader {
            sh_link: symbol_table,
            sh_info: signature,
            ..self.encoder.comdat_section_header()
        };
        self.table(b".group", header, &bytes)?;
        // The new header takes the place that was kept for it.
        self.headers.swap_remove(1 + index);
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<u8>, Error> {
        // The table of names holds its own name, so that goes in before the table is written.
        let own_name = add_string(&mut self.section_names, b"", b".shstrtab")?;
        let names = std::mem::take(&mut self.section_names);
        let shstrtab_index = self.table(b"", self.encoder.strtab_section_header(), &names)?;
        self.headers[shstrtab_index as usize].sh_name = own_name;

        let layout = FileHeaderLayout {
            e_shoff: self.align(8) as u64,
            section_num: self.headers.len() as u32,
            shstrtab_index,
            ..Default::default()
        };
        self.encoder.null_section_header(&mut self.out, &layout);
        for header in &self.headers[1..] {
            self.encoder.section_header(&mut self.out, header);
        }

        let contents = self.contents;
        let uses_gnu_extensions = contents
            .sections
            .iter()
            .any(|placed| placed.flags.0 & elf::SHF_GNU_RETAIN.0 != 0)
            || contents.symbols.iter().any(|symbol| symbol.kind == SymbolKind::IndirectFunction);
        let header = FileHeader {
            os_abi: match contents.system {
                Some((system, _)) => elf::OsAbi(system),
                None if uses_gnu_extensions => elf::ELFOSABI_GNU,
                None => elf::ELFOSABI_NONE,
            },
            abi_version: contents.system.map_or(0, |(_, version)| version),
            e_type: elf::ET_REL,
            e_machine: contents.architecture.elf_machine(),
            e_flags: elf::FileFlags(contents.flags),
            ..Default::default()
        };
        self.encoder
            .file_header(&mut &mut self.out[..], &header, &layout)
            .map_err(|_| Error::TooLarge)?;
        Ok(self.out)
    }
}
