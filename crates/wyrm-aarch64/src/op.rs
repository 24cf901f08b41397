//! What a selected instruction does. Sizes are the logarithm of a number of bytes.

use wyrm_codegen::calls::Linkage;
pub use wyrm_codegen::frame::Anchor;
use wyrm_codegen::mir::OpId;
use wyrm_ir::{Block, IdVec, TlsModel};
use wyrm_object::{SymbolId, Target};

use crate::encoding::{Condition, Form};

#[derive(Default)]
pub struct Operations {
    pub ops: IdVec<OpId, Op>,
    pub has_frame_pointer: bool,
    /// Some constant fills a whole vector register.
    pub has_full_constants: bool,
    /// The alignment that the prologue gives the stack pointer, if the ABI's is not enough.
    pub realignment: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// One instruction. Each argument is a number, plus the register of an operand if one is named.
    Plain {
        form: Form,
        size: u8,
        args: [i32; 4],
        operands: [Option<u8>; 4],
    },
    /// The operands are the data unless zero is stored, the base if there is no anchor, and the index.
    Access {
        kind: Transfer,
        size: u8,
        anchor: Option<Anchor>,
        offset: i32,
        index: Option<u16>,
        may_pair: bool,
    },
    Constant(Constant),
    /// A test of a register has it as its operand.
    Branch(Test),
    /// The operands are the index and the table.
    JumpThroughTable,
    Linkage(Linkage),
    /// An atomic update with a `form`, or else an exchange: old value, address, operand.
    Update {
        form: Option<Form>,
        exclusive: Exclusive,
    },
    /// Old value, address, expected value, new value. Sets the flags to "equal" if it swaps.
    CompareAndSwap(Exclusive),
    /// A dynamic model leaves the address in `x0`, and clobbers `x1`.
    ThreadLocal(SymbolId, TlsModel),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transfer {
    Load,
    /// Extends the sign to 64 bits.
    LoadSigned,
    Store,
    StoreZero,
}

/// The two halves of an atomic loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Exclusive {
    pub size: u8,
    pub load: Form,
    pub store: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Int(u64),
    InFrame(Anchor, i32),
    Near(Target, i32),
    /// By way of the global offset table.
    Far(SymbolId, i32),
    Table(Block),
    VectorZero,
    /// The size, and the eight bits that `fmov` expands.
    ShortFloat(u8, u8),
    Pooled(SymbolId, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Flags(Condition),
    /// Whether a register of this size is zero is as the flag says.
    Zero(u8, bool),
    /// Whether this bit of a register is zero is as the flag says.
    Bit(u8, bool),
}

impl Test {
    pub fn negated(self) -> Self {
        match self {
            Self::Flags(condition) => Self::Flags(condition.negated()),
            Self::Zero(size, is_zero) => Self::Zero(size, !is_zero),
            Self::Bit(bit, is_zero) => Self::Bit(bit, !is_zero),
        }
    }
}
