//! What an object holds once its chunks are placed. Both writers read this.

use std::borrow::Cow;

use object::elf::{self, SectionFlags};

use crate::architecture::Architecture;
use crate::error::{Error, lossy};
use crate::finished::FinishedChunk;
use crate::fixup::{Label, SymbolId, Target};
use crate::line_table::LineFiles;
use crate::section::Section;
use crate::shrinking::Shrinks;
use crate::symbol::Symbol;

/// An offset in the section with this index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub section: usize,
    pub offset: u64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Definition {
    None,
    /// The whole main part of the chunk with this index.
    Chunk(usize),
    Label {
        chunk: usize,
        label: Label,
        size: u64,
    },
    Absolute {
        value: u64,
        size: u64,
    },
    Alias {
        target: SymbolId,
        offset: i64,
        size: u64,
    },
    Common {
        size: u64,
        alignment: u64,
    },
}

pub(crate) struct PlacedSection<'a> {
    pub section: Section<'a>,
    /// The union of what the section's members ask for.
    pub flags: SectionFlags,
    pub size: u64,
    pub alignment: u64,
    /// The members in order: the index of a chunk, and of one of its pieces.
    pub members: Vec<(usize, usize)>,
    pub shrinks: Shrinks,
    /// The offset and size of the padding between members that the linker is to trim.
    pub paddings: Vec<(u64, u64)>,
}

impl PlacedSection<'_> {
    pub fn is_code(&self) -> bool {
        self.flags.0 & elf::SHF_EXECINSTR.0 != 0
    }
}

pub(crate) struct PlacedChunk {
    pub chunk: FinishedChunk,
    pub symbol: Option<SymbolId>,
    /// Where each part starts, if it is used.
    pub starts: [Location; 3],
}

pub(crate) struct Contents<'a> {
    pub architecture: Architecture,
    /// Those of the ELF header.
    pub flags: u32,
    pub system: Option<(u8, u8)>,
    pub source_name: &'a [u8],
    pub symbols: Vec<Symbol<'a>>,
    pub definitions: Vec<Definition>,
    pub sections: Vec<PlacedSection<'a>>,
    pub chunks: Vec<PlacedChunk>,
    /// Each personality routine, and the word that points to it.
    pub personality_pointers: Vec<(SymbolId, SymbolId)>,
    pub line_files: Option<LineFiles>,
    /// Symbols that are listed even if they are unused.
    pub required: Vec<SymbolId>,
    pub text_style: TextStyle<'a>,
}

impl<'a> Contents<'a> {
    pub fn symbol(&self, id: SymbolId) -> &Symbol<'a> {
        &self.symbols[id.0 as usize]
    }

    pub fn definition(&self, id: SymbolId) -> Definition {
        self.definitions[id.0 as usize]
    }

    pub fn symbol_ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.len() as u32).map(SymbolId)
    }

    pub fn personality_pointer(&self, routine: SymbolId) -> SymbolId {
        let pair = self.personality_pointers.iter().find(|pair| pair.0 == routine);
        pair.expect("placing a chunk adds the pointer to its personality routine").1
    }

    /// Whether there are unwinding rules, and only a debugger needs them.
    pub fn has_only_debug_frames(&self) -> bool {
        let mut frames = self.chunks.iter().filter_map(|placed| placed.chunk.frame).peekable();
        frames.peek().is_some() && frames.all(|frame| frame.is_for_debugger)
    }

    pub fn undefined(&self, id: SymbolId) -> Error {
        Error::Undefined(lossy(&self.symbol(id).name))
    }

    /// The index of the chunk that defines a symbol.
    pub fn chunk_of(&self, id: SymbolId) -> Result<usize, Error> {
        match self.definition(id) {
            Definition::Chunk(chunk) => Ok(chunk),
            _ => Err(self.undefined(id)),
        }
    }

    /// Where a target that `chunk` mentions is, if it is in this object.
    pub fn locate(&self, chunk: usize, target: Target) -> Result<Option<Location>, Error> {
        match target {
            Target::Label(label) => self.locate_label(chunk, label).map(Some),
            Target::LabelIn(symbol, label) => {
                self.locate_label(self.chunk_of(symbol)?, label).map(Some)
            }
            Target::Symbol(symbol) => self.locate_symbol(symbol),
            Target::After(symbol, offset) => Ok(self
                .locate_symbol(symbol)?
                .map(|start| Location { offset: start.offset + u64::from(offset), ..start })),
        }
    }

    /// The distance between two places, if linking cannot change it.
    #[inline]
    pub fn distance(&self, from: Location, to: Location) -> Option<i64> {
        let is_final = from.section == to.section
            && !self.sections[to.section].shrinks.separate(from.offset, to.offset);
        is_final.then(|| to.offset.wrapping_sub(from.offset) as i64)
    }

    fn locate_label(&self, chunk: usize, label: Label) -> Result<Location, Error> {
        let placed = &self.chunks[chunk];
        let (part, offset) = placed.chunk.locate(label).ok_or(Error::UnboundLabel)?;
        let start = placed.starts[part as usize];
        Ok(Location { offset: start.offset + offset, ..start })
    }

    pub fn locate_symbol(&self, id: SymbolId) -> Result<Option<Location>, Error> {
        let (mut current, mut total) = (id, 0u64);
        // A longer chain of aliases is a cycle.
        for _ in 0..self.symbols.len() {
            let start = match self.definition(current) {
                Definition::Chunk(chunk) => self.chunks[chunk].starts[0],
                Definition::Label { chunk, label, .. } => self.locate_label(chunk, label)?,
                Definition::Alias { target, offset, .. } => {
                    (current, total) = (target, total.wrapping_add_signed(offset));
                    continue;
                }
                _ if current == id => return Ok(None),
                _ => break,
            };
            return Ok(Some(Location { offset: start.offset.wrapping_add(total), ..start }));
        }
        Err(self.undefined(current))
    }
}

/// What assembly text needs beyond the object's contents.
#[derive(Default)]
pub struct TextStyle<'a> {
    /// Source text that comes before everything else, in the text section.
    pub preamble: Cow<'a, [u8]>,
    /// Whether a name would be taken for a register or an operator unless it is quoted.
    pub is_reserved_word: Option<fn(&[u8]) -> bool>,
}
