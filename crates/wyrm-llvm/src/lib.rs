//! Reads LLVM IR, as text or bitcode from LLVM 15 to 22, and writes either for LLVM 22.
//!
//! The two readers, `text` and `bitcode`, only decode their own syntax, and what the IR means is
//! worked out once, in `build`. Likewise `print` and `bitcode::writer` only spell what `express`
//! decides. How LLVM names and numbers things is in `vocabulary`, which all share. All that is read
//! is verified before it is returned.

mod bitcode;
mod build;
mod error;
mod express;
mod numbering;
mod print;
mod text;
mod vocabulary;

use wyrm_ir::Program;

pub use bitcode::KNOWN_VERSIONS;
pub use bitcode::writer::write_bitcode;
pub use build::ReadOptions;
pub use error::{Place, ReadError};
pub use express::without_lowered_opcodes;
pub use print::{list, print, print_annotated, print_function};

pub fn is_bitcode(input: &[u8]) -> bool {
    input.starts_with(bitcode::MAGIC)
}

/// Reads bitcode or text.
pub fn read(input: &[u8], options: &ReadOptions) -> Result<Program, ReadError> {
    if is_bitcode(input) {
        bitcode::read(input, options).map_err(|fault| fault.in_bitcode())
    } else {
        let input = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input);
        text::read(input, options).map_err(|fault| fault.in_text(input))
    }
}
