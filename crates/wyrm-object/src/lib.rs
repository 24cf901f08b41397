//! Turns machine code and data into an ELF object, or into the equivalent assembly text.
//!
//! The work has two stages. A [`Chunk`] holds one function or variable. It shares no state, so a
//! worker thread fills it, relaxes its branches and encodes its unwind information. An [`Object`]
//! then places the [`FinishedChunk`]s in sections, serially, and writes the file. The calls are
//! the same for both [`Format`]s.
//!
//! ```
//! use wyrm_object::*;
//!
//! let mut object = Object::new(Architecture::X86_64, Format::Elf, b"answer.c");
//! let answer = object.declare(Symbol::new(&b"answer"[..], Binding::Global, SymbolKind::Data));
//!
//! let mut chunk = Chunk::new(Architecture::X86_64, Format::Elf);
//! chunk.align(4);
//! chunk.integer(42, 4);
//!
//! object.define(answer, Section::standard(SectionKind::ReadOnly), chunk.finish()?);
//! assert!(object.finish()?.starts_with(b"\x7fELF"));
//! # Ok::<(), Error>(())
//! ```

mod architecture;
mod assembly;
mod chunk;
mod contents;
mod elf;
mod error;
mod finished;
mod fixup;
mod frame;
mod line_table;
mod lines;
mod listing;
mod object;
pub mod script;
mod section;
mod shrinking;
mod stream;
mod symbol;
mod unwind;

pub use crate::architecture::{Architecture, Identity};
pub use crate::chunk::Chunk;
pub use crate::contents::TextStyle;
pub use crate::error::Error;
pub use crate::finished::{FinishedChunk, Format, Part};
pub use crate::fixup::aarch64::{A64Field, A64Slot};
pub use crate::fixup::amdgpu::{AMD_RELOCATIONS, AmdField};
pub use crate::fixup::riscv::{RvBranch, RvField};
pub use crate::fixup::{Fixup, FixupKind, Label, SymbolId, Target};
pub use crate::frame::{Cfi, Frame, FrameConventions, write_sleb128, write_uleb128};
pub use crate::line_table::{LineFile, LineFiles};
pub use crate::lines::{Row, RowFlags};
pub use crate::listing::write_string;
pub use crate::object::Object;
pub use crate::section::{
    SECTION_FLAG_LETTERS, SECTION_TYPE_NAMES, Section, SectionAttributes, SectionKind,
};
pub use crate::shrinking::{Script, Shrinks};
pub use crate::stream::{Branch, BranchForm, Gap, Position, Stream};
pub use crate::symbol::{Binding, Symbol, SymbolKind, Visibility};
pub use crate::unwind::{EncodedPointer, UnwindProperties, UnwindReader, UnwindTable};
