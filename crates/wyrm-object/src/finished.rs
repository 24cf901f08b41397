//! A chunk whose layout is final, ready to be placed in an object.

use crate::fixup::{Fixup, Label, SymbolId};
use crate::frame::Frame;
use crate::lines::{self, Row};
use crate::listing::{Hole, Listing};
use crate::shrinking::{Script, Shrinks};

/// The kind of file being written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Elf,
    /// Text for the GNU assembler.
    Assembly,
}

/// A chunk has up to three parts, which share its labels but go to different sections.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// The code or data itself.
    Main,
    /// Jump tables and constants. The loader cannot write here, so position-independent code must
    /// use differences rather than addresses.
    ReadOnly,
    ExceptionTable,
}

impl Part {
    pub(crate) const ALL: [Self; 3] = [Self::Main, Self::ReadOnly, Self::ExceptionTable];
}

/// The contents of one part: bytes and fixups for ELF, or a listing for assembly.
#[derive(Debug, Default)]
pub(crate) struct Piece {
    pub bytes: Vec<u8>,
    /// The bytes are followed by zeros up to this size.
    pub size: u64,
    pub alignment: u64,
    pub fixups: Vec<Fixup>,
    pub listing: Listing,
}

/// The result of [`Chunk::finish`](crate::Chunk::finish).
#[derive(Debug, Default)]
pub struct FinishedChunk {
    /// The parts that are used. The main part is first.
    pub(crate) pieces: Vec<(Part, Piece)>,
    pub(crate) labels: Vec<Option<(Part, u64)>>,
    pub(crate) frame: Option<Frame>,
    /// A label at the start of the main part, if there is a frame or a line program.
    pub(crate) frame_start: Option<Label>,
    pub(crate) frame_instructions: Script,
    pub(crate) line_program: Script,
    /// Of the main part.
    pub(crate) shrinks: Shrinks,
}

impl FinishedChunk {
    /// Contents that were laid out elsewhere: `bytes`, then zeros up to `size`. The only label is
    /// label zero, at the start.
    pub fn laid_out(bytes: Vec<u8>, size: u64, alignment: u64, fixups: Vec<Fixup>) -> Self {
        let piece = Piece { bytes, size, alignment, fixups, listing: Listing::default() };
        Self {
            pieces: vec![(Part::Main, piece)],
            labels: vec![Some((Part::Main, 0))],
            ..Self::default()
        }
    }

    /// Says where the linker may shorten contents that were laid out elsewhere.
    pub fn with_shrinks(self, shrinks: Shrinks) -> Self {
        Self { shrinks, ..self }
    }

    /// Whether the distances in the main part are final.
    pub fn is_settled(&self) -> bool {
        self.shrinks.is_empty()
    }

    /// Gives contents that were laid out elsewhere their rows of the line table, with offsets.
    pub fn set_lines(&mut self, rows: &[(u64, Row)]) {
        if !rows.is_empty() {
            self.line_program =
                lines::encode_sequence(rows.iter().copied(), self.size(), &self.shrinks);
            self.frame_start = Some(Label(0));
        }
    }

    /// The size of the main part. Zero for assembly text, whose layout the assembler decides.
    pub fn size(&self) -> u64 {
        self.pieces[0].1.size
    }

    /// The main part without trailing zeros, and with zeros in the fields left to the object.
    pub fn bytes(&self) -> &[u8] {
        &self.pieces[0].1.bytes
    }

    /// The offset of a label in its part, if it was bound. Zero for assembly text.
    #[inline]
    pub fn offset(&self, label: Label) -> Option<u64> {
        self.locate(label).map(|(_, offset)| offset)
    }

    #[inline]
    pub(crate) fn locate(&self, label: Label) -> Option<(Part, u64)> {
        *self.labels.get(label.0 as usize)?
    }

    /// Renumbers every symbol, for a chunk that was built before its symbols were declared.
    pub fn map_symbols(&mut self, mut map: impl FnMut(SymbolId) -> SymbolId) {
        let mut renumber = |symbol: Option<&mut SymbolId>| {
            if let Some(symbol) = symbol {
                *symbol = map(*symbol);
            }
        };
        for (_, piece) in &mut self.pieces {
            for fixup in &mut piece.fixups {
                renumber(fixup.target.symbol_mut());
                renumber(fixup.minus.as_mut().and_then(|minus| minus.symbol_mut()));
            }
            for (_, hole) in &mut piece.listing.holes {
                renumber(match hole {
                    Hole::Name(target) => target.symbol_mut(),
                    Hole::PersonalityPointer(symbol) => Some(symbol),
                });
            }
        }
        renumber(self.frame.as_mut().and_then(|frame| frame.personality.as_mut()));
    }
}
