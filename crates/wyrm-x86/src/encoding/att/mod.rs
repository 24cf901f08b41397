//! AT&T syntax: a printer and a parser.
//!
//! It differs from Intel's in that operands are reversed, a suffix on the mnemonic gives the size,
//! and some instructions have other names.

pub mod expression;
pub mod instruction;
mod names;
mod printer;
pub mod scanner;

pub use self::printer::print;
