//! The C front end: from tokens to a checked [`Unit`], and from that to IR.
//!
//! [`parse`] reads and checks in one pass. It leaves a tree in which every expression has its
//! type, every conversion is written out and every static object has its bytes, so that lowering
//! needs to know few of C's rules and can run on many threads.

mod abi;
pub mod ast;
mod check;
mod environment;
pub mod eval;
mod list;
mod lower;
pub mod neon;
mod options;
mod parse;
pub mod types;

pub use ast::{Checks, Unit};
pub use environment::{CLANG_VERSION, predefined_macros};
pub use list::{List, Pool};
pub use lower::{AutoInit, CodeOptions, DebugLevel, DebugOptions, DebugSource, Fault, lower};
pub use options::{FlexibleArrays, OpenClOptions, Options};
pub use parse::{MAX_NESTING, STACK_BYTES, answer, keywords, parse};
