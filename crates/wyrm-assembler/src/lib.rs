//! An assembler for the syntax of GNU `as`. A [`Machine`] supplies the instructions.
//!
//! The source is read once. Each statement appends to the stream of the current section, and
//! whatever depends on an address is left as a gap or a fixup. Then `layout` settles the sizes of
//! the gaps, and `output` evaluates the fixups and fills an object file.
//!
//! [`assemble`] takes a whole file. [`assemble_into`] is the short cut for a statement of inline
//! assembly that needs nothing from the file around it.

mod assembler;
mod conventions;
mod error;
mod evaluate;
mod expression;
mod scanner;
mod sections;
mod source;
mod symbols;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use crate::assembler::Assembler;
pub use crate::assembler::inline::{assemble_into, is_self_contained};
pub use crate::assembler::machine::Machine;
pub use crate::conventions::Conventions;
pub use crate::error::{Diagnostic, Fault};
pub use crate::expression::Expr;
pub use crate::scanner::{Keyword, Scanner};

/// What the command line can ask of the assembler.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Where `.include` and `.incbin` look, after the working directory.
    pub include_paths: Vec<PathBuf>,
    /// Assignments such as `size=16`, which come before the source.
    pub definitions: Vec<String>,
    /// `--execstack`
    pub has_executable_stack: bool,
    /// The code is not position-independent, which changes what some pseudo-instructions mean.
    pub has_fixed_addresses: bool,
    /// `--fatal-warnings`
    pub warnings_are_errors: bool,
    /// `--no-warn`
    pub hides_warnings: bool,
    /// Describes the source's own lines to a debugger, unless it has `.file` numbers of its own.
    pub debug: Option<DebugOptions>,
}

#[derive(Debug, Clone, Default)]
pub struct DebugOptions {
    /// The version of DWARF: 4 or 5.
    pub version: u16,
    /// The directory that relative names start from.
    pub directory: Vec<u8>,
    /// Replacements for the starts of names. The last that matches applies.
    pub prefix_maps: Vec<(Vec<u8>, Vec<u8>)>,
}

#[derive(Debug)]
pub struct Assembled {
    /// The contents of an ELF file.
    pub object: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
    /// What `.include` and `.incbin` read.
    pub files: BTreeSet<PathBuf>,
}

/// Assembles a file that diagnostics call `name`.
pub fn assemble(
    name: &[u8],
    text: Vec<u8>,
    machine: &dyn Machine,
    options: &Options,
) -> Result<Assembled, Diagnostic> {
    let mut assembler = Assembler::new(machine, options);
    let object = assembler.translate(name, text).map_err(|fault| assembler.diagnose(fault))?;
    Ok(Assembled { object, warnings: assembler.warnings, files: assembler.files })
}
