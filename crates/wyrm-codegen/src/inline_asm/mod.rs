//! Inline assembly, apart from each machine's own constraint letters and operand modifiers.
//!
//! [`select`] turns the constraints of a statement into operands for the register allocator. Once
//! the registers are known, [`fill`] puts them into the template, and
//! [`Emission::write_assembly`](crate::emit::Emission::write_assembly) prints or assembles it.

mod constraints;
mod statement;
mod template;

pub use self::constraints::{Code, Constraint, Dialect, Direction};
pub use self::statement::{Arg, Assembly, AssemblyRules, Statement, select};
pub use self::template::{Filled, fill, is_self_contained};
