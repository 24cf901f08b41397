//! Collects a module's symbols and chunks, and places the chunks in sections.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::architecture::{Architecture, Identity};
use crate::chunk::Chunk;
use crate::contents::TextStyle;
use crate::contents::{Contents, Definition, Location, PlacedChunk, PlacedSection};
use crate::error::{Error, lossy};
use crate::finished::{FinishedChunk, Format, Part};
use crate::fixup::{FixupKind, Label, SymbolId};
use crate::line_table::LineFiles;
use crate::section::{Section, SectionAttributes, SectionKind};
use crate::shrinking::Shrinks;
use crate::symbol::{Binding, Symbol, SymbolKind, Visibility};
use crate::unwind::{UnwindProperties, UnwindReader, UnwindTable};
use crate::{assembly, elf};

/// Name, comdat, retention and number: what makes two sections the same.
type SectionKey<'a> = (Cow<'a, [u8]>, Option<Cow<'a, [u8]>>, bool, Option<u32>);

/// An object file under construction. It borrows names for `'a`.
pub struct Object<'a> {
    format: Format,
    contents: Contents<'a>,
    section_indices: FxHashMap<SectionKey<'a>, usize>,
    /// The first fault, which `finish` reports.
    error: Option<Error>,
}

impl<'a> Object<'a> {
    pub fn new(architecture: Architecture, format: Format, source_name: &'a [u8]) -> Self {
        let contents = Contents {
            architecture,
            flags: 0,
            system: None,
            source_name,
            symbols: Vec::new(),
            definitions: Vec::new(),
            sections: Vec::new(),
            chunks: Vec::new(),
            personality_pointers: Vec::new(),
            line_files: None,
            required: Vec::new(),
            text_style: TextStyle::default(),
        };
        Self { format, contents, section_indices: FxHashMap::default(), error: None }
    }

    /// Adds a symbol, with the next id. Names must be distinct. A symbol that is never defined
    /// appears in the output only if something refers to it.
    pub fn declare(&mut self, symbol: Symbol<'a>) -> SymbolId {
        self.contents.symbols.push(symbol);
        self.contents.definitions.push(Definition::None);
        SymbolId(self.contents.symbols.len() as u32 - 1)
    }

    /// Appends a chunk to a section, and defines `symbol` as its main part.
    pub fn define(&mut self, symbol: SymbolId, section: Section<'a>, chunk: FinishedChunk) {
        self.set_definition(symbol, Definition::Chunk(self.contents.chunks.len()));
        self.place(Some(symbol), section, chunk);
    }

    /// Appends a chunk that has no name, such as an entry of `.init_array`.
    pub fn append(&mut self, section: Section<'a>, chunk: FinishedChunk) {
        self.place(None, section, chunk);
    }

    /// Defines `symbol` as `size` bytes at `target + offset`. This object must define `target`.
    pub fn define_alias(&mut self, symbol: SymbolId, target: SymbolId, offset: i64, size: u64) {
        self.set_definition(symbol, Definition::Alias { target, offset, size });
    }

    /// Defines a global symbol as zeroed memory that the linker allocates once for all objects.
    pub fn define_common(&mut self, symbol: SymbolId, size: u64, alignment: u64) {
        self.set_definition(symbol, Definition::Common { size, alignment });
    }

    /// Asks for a line table, which goes after whatever else `.debug_line` is given.
    pub fn set_line_files(&mut self, files: LineFiles) {
        self.contents.line_files = Some(files);
    }

    /// Defines `symbol` as a number.
    pub fn define_absolute(&mut self, symbol: SymbolId, value: u64, size: u64) {
        self.set_definition(symbol, Definition::Absolute { value, size });
    }

    /// Lists a symbol even if nothing defines it or refers to it.
    pub fn require(&mut self, symbol: SymbolId) {
        self.contents.required.push(symbol);
    }

    /// For ELF only, and before anything is defined.
    pub fn identify(&mut self, Identity { flags, system, attributes }: Identity) {
        self.contents.system = system;
        self.contents.flags = flags;
        if !attributes.is_empty() {
            let (name, size) = (&b".riscv.attributes"[..], attributes.len() as u64);
            let elf_type = object::elf::SHT_RISCV_ATTRIBUTES;
            let kind = SectionKind::Stated(SectionAttributes {
                elf_type,
                ..SectionAttributes::implied_by(name)
            });
            self.append(
                Section::new(name, kind),
                FinishedChunk::laid_out(attributes, size, 1, Vec::new()),
            );
        }
    }

    pub fn set_text_style(&mut self, style: TextStyle<'a>) {
        self.contents.text_style = style;
    }

    /// The contents of the file.
    pub fn finish(mut self) -> Result<Vec<u8>, Error> {
        if self.format == Format::Elf {
            self.add_debug_frames();
            self.add_line_table()?;
        }
        match (self.error, self.format) {
            (Some(error), _) => Err(error),
            (None, Format::Elf) => elf::write(&self.contents),
            (None, Format::Assembly) => assembly::write(&self.contents),
        }
    }

    fn name_label(&mut self, chunk: usize, label: Label) -> SymbolId {
        let symbol = self.declare(Symbol::new(&[], Binding::Private, SymbolKind::Unknown));
        self.set_definition(symbol, Definition::Label { chunk, label, size: 0 });
        symbol
    }

    /// Takes the unwinding rules out of the running program, if it needs none of them.
    fn add_debug_frames(&mut self) {
        if !self.contents.has_only_debug_frames() {
            return;
        }
        let mut table = UnwindTable::new(self.contents.architecture, UnwindReader::Debugger);
        for index in 0..self.contents.chunks.len() {
            let chunk = &mut self.contents.chunks[index].chunk;
            if let Some((_, label)) = chunk.frame.take().zip(chunk.frame_start) {
                let start = self.name_label(index, label).into();
                let (chunk, plain) =
                    (&self.contents.chunks[index].chunk, UnwindProperties::default());
                table.add(start, chunk.size(), &plain, &chunk.frame_instructions);
            }
        }
        let size = table.bytes.len() as u64;
        let table = FinishedChunk::laid_out(table.bytes, size, 8, table.fixups);
        self.append(Section::new(&b".debug_frame"[..], SectionKind::Metadata), table);
    }

    fn add_line_table(&mut self) -> Result<(), Error> {
        let Some(files) = self.contents.line_files.take() else { return Ok(()) };
        let mut sequences = Vec::new();
        for index in 0..self.contents.chunks.len() {
            let chunk = &mut self.contents.chunks[index].chunk;
            let program = std::mem::take(&mut chunk.line_program);
            if let Some(label) = chunk.frame_start.filter(|_| !program.bytes.is_empty()) {
                sequences.push((self.name_label(index, label), program));
            }
        }
        let mut table = Chunk::new(self.contents.architecture, self.format);
        files.write_table(&mut table, &sequences);
        self.append(Section::new(&b".debug_line"[..], SectionKind::Metadata), table.finish()?);
        Ok(())
    }

    fn set_definition(&mut self, symbol: SymbolId, definition: Definition) {
        let previous =
            std::mem::replace(&mut self.contents.definitions[symbol.0 as usize], definition);
        if !matches!(previous, Definition::None) {
            self.error.get_or_insert(Error::Redefined(lossy(&self.contents.symbol(symbol).name)));
        }
    }

    fn place(&mut self, symbol: Option<SymbolId>, section: Section<'a>, chunk: FinishedChunk) {
        let index = self.contents.chunks.len();
        let mut starts = [Location { section: 0, offset: 0 }; 3];
        for (piece_index, (part, piece)) in chunk.pieces.iter().enumerate() {
            let section = self.section_index(self.section_of_part(*part, &section, symbol));
            let placed = &mut self.contents.sections[section];
            let offset = if placed.shrinks.is_empty() {
                placed.size.checked_next_multiple_of(piece.alignment)
            } else {
                Some(reserve_padding(placed, piece.alignment, self.contents.flags))
            };
            let Some(end) = offset.and_then(|offset| offset.checked_add(piece.size)) else {
                self.error.get_or_insert(Error::TooLarge);
                continue;
            };
            starts[*part as usize] = Location { section, offset: end - piece.size };
            placed.size = end;
            if *part == Part::Main {
                placed.shrinks.extend(end - piece.size, chunk.shrinks.offsets());
            }
            placed.alignment = placed.alignment.max(piece.alignment);
            placed.members.push((index, piece_index));
        }
        let personality = chunk.frame.and_then(|frame| frame.personality);
        self.contents.chunks.push(PlacedChunk { chunk, symbol, starts });
        if let Some(routine) = personality {
            self.add_personality_pointer(routine);
        }
    }

    /// If the linker can discard a function, its tables get sections that go with it.
    fn section_of_part(
        &self,
        part: Part,
        main: &Section<'a>,
        symbol: Option<SymbolId>,
    ) -> Section<'a> {
        let stem: &[u8] = match part {
            Part::Main => return main.clone(),
            Part::ReadOnly => b".rodata",
            Part::ExceptionTable => b".gcc_except_table",
        };
        let name = match symbol {
            Some(symbol) if *main.name != *b".text" => {
                [stem, b".", &self.contents.symbol(symbol).name].concat().into()
            }
            _ => Cow::Borrowed(stem),
        };
        Section { comdat: main.comdat.clone(), ..Section::new(name, SectionKind::ReadOnly) }
    }

    fn section_index(&mut self, section: Section<'a>) -> usize {
        let sections = &mut self.contents.sections;
        let flags = section.elf_flags();
        let key = (section.name.clone(), section.comdat.clone(), section.retain, section.unique);
        let index = *self.section_indices.entry(key).or_insert_with(|| {
            sections.push(PlacedSection {
                section,
                flags,
                size: 0,
                alignment: 1,
                members: Vec::new(),
                shrinks: Shrinks::default(),
                paddings: Vec::new(),
            });
            sections.len() - 1
        });
        sections[index].flags |= flags;
        index
    }

    /// The unwind table is read-only, so it reaches the routine through a word that the loader can
    /// fill in. By convention all objects share one such word for each routine.
    fn add_personality_pointer(&mut self, routine: SymbolId) {
        if self.contents.personality_pointers.iter().any(|pair| pair.0 == routine) {
            return;
        }
        let name = [b"DW.ref.", &*self.contents.symbol(routine).name].concat();
        let mut section = Section::with_suffix(SectionKind::Data, &name);
        let mut symbol = Symbol::new(name.clone(), Binding::Local, SymbolKind::Data);
        if !self.contents.symbol(routine).binding.is_local() {
            (symbol.binding, symbol.visibility) = (Binding::Weak, Visibility::Hidden);
            section.comdat = Some(name.into());
        }
        let pointer = self.declare(symbol);
        self.contents.personality_pointers.push((routine, pointer));

        let mut chunk = Chunk::new(self.contents.architecture, self.format);
        chunk.align(8);
        chunk.address(FixupKind::Absolute64, routine, 0);
        self.define(pointer, section, chunk.finish().expect("the chunk has no labels"));
    }
}

/// After code that may shrink, only the linker can tell how much padding is needed, so it gets the
/// most. Returns the offset after that.
fn reserve_padding(section: &mut PlacedSection<'_>, alignment: u64, flags: u32) -> u64 {
    let unit = if flags & object::elf::EF_RISCV_RVC.0 == 0 { 4 } else { 2 };
    let (start, size) = (section.size.next_multiple_of(unit), alignment.saturating_sub(unit));
    if size > 0 {
        section.paddings.push((start, size));
        section.shrinks.extend(start, [0]);
    }
    start + size
}
