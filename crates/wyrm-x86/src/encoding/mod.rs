//! x86-64 instructions as values, as bytes and as text.
//!
//! One constant table (`table.rs`) lists the forms of each [`Mnemonic`]. The encoder, the printer
//! and the parser all pick a [`Form`] from it, and the register allocator reads operand roles from
//! the same rows.
//!
//! ```
//! use wyrm_object::{Architecture, Chunk, Format};
//! use wyrm_x86::encoding::*;
//!
//! let mut chunk = Chunk::new(Architecture::X86_64, Format::Elf);
//! let slot = Mem::base(Reg::RSP, 8).sized(8);
//! encode(&Inst::new(Mnemonic::Add, &[Reg::RAX.into(), slot.into()]), Syntax::Att, &mut chunk).unwrap();
//! assert_eq!(chunk.finish().unwrap().bytes(), [0x48, 0x03, 0x44, 0x24, 0x08]);
//! ```

#![expect(
    clippy::unusual_byte_groupings,
    clippy::mistyped_literal_suffixes,
    reason = "opcodes are grouped as prefix, map and byte"
)]

mod binary;
mod class;
mod condition;
mod emit;
mod expand;
mod families;
mod form;
mod inst;
mod operand;
mod register;
mod row;
mod syntax;
mod table;
#[cfg(test)]
mod tests;

pub use self::condition::Condition;
pub use self::emit::encode;
pub use self::form::{Features, Form, Role};
pub use self::inst::{Inst, NoSuchForm, Prefix, find_form, reads_flags, roles, writes_flags};
pub use self::operand::{Mem, Modifier, Operand, Reference, Segment};
pub use self::register::{Reg, RegKind};
pub use self::syntax::{Parser, Syntax};
pub(crate) use self::syntax::{is_reserved_word, printer};
pub use self::table::Mnemonic;
