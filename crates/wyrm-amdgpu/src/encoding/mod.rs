//! Instructions, and their bytes and text. One table drives the encoder, the printer, the
//! assembler, and the roles that operands have for selection and allocation.

mod bytes;
mod check;
mod dual;
mod inst;
mod row;
mod table;
mod text;

pub use bytes::{encode, inline_code, literal};
pub use check::{bus_limit, check};
pub use dual::{check_dual, issues};
pub use inst::{Bank, Counts, Inst, Modifiers, Operand, Reg};
pub use row::{Format, Slot};
pub use table::Op;
pub use text::{NAMED_REGISTERS, Text};
