//! Writes DWARF 4 or 5 from a module's debug metadata. Nothing here knows a target.
//!
//! 1. [`Sources`] numbers the module's files, so that any thread can write rows of the line table.
//! 2. The back end fills a [`Function`] for each function, on the thread that compiles it. That
//!    encodes the lists of ranges and locations, which are most of the bytes.
//! 3. [`write()`] joins them, and describes the types and declarations that they lead to.
//!
//! The sections are written directly, and not with `gimli`'s writer, which allocates for each entry
//! and attribute and cannot leave addresses to an assembler.

mod buffer;
mod entries;
mod function;
mod location;
mod sources;
mod unit;

pub use crate::function::{Address, CallSite, Function, ScopeId};
pub use crate::location::{Operand, Piece, Source, can_express};
pub use crate::sources::{MAX_DEPTH, Sources};
pub use crate::unit::write;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("a scope in the debug information encloses itself")]
    CircularScope,
    #[error(transparent)]
    Object(#[from] wyrm_object::Error),
}
