//! What a selected instruction does. Sizes are the logarithm of a number of bytes.

use wyrm_codegen::calls::Linkage;
pub use wyrm_codegen::frame::Anchor;
use wyrm_codegen::inline_asm::Assembly;
use wyrm_codegen::mir::OpId;
use wyrm_codegen::registers::Reg;
use wyrm_ir::{Block, IdVec, TlsModel};
use wyrm_object::{SymbolId, Target};

use crate::encoding::{Condition, Form};

#[derive(Default)]
pub struct Operations {
    pub ops: IdVec<OpId, Op>,
    pub has_frame_pointer: bool,
    /// Inline assembly overwrites it.
    pub saves_frame_pointer: bool,
    /// Some value fills a whole vector register.
    pub has_full_vectors: bool,
    /// A copy of memory fills one for a moment, during which it may be spilled.
    pub has_full_copies: bool,
    /// Each page of a large frame must be touched in turn.
    pub probes_stack: bool,
    pub signing: Signing,
    pub assemblies: Vec<Assembly<AssemblyArg>>,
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
    /// The operands are the data unless zero is stored, and then the registers of the address.
    Access {
        kind: Transfer,
        size: u8,
        mode: Mode,
        offset: i32,
        is_simple: bool,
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
    /// The old value's halves, two scratch registers, the address, and the halves of the expected
    /// and the new value.
    CompareAndSwapPair,
    /// Lowers the stack pointer to its operand, touching each page on the way.
    ProbeStack,
    /// Takes the signature off a return address: result, address.
    StripSignature,
    /// The statement with this index in [`Operations::assemblies`].
    Assembly(u32),
}

impl Operations {
    /// The size of the spill slot of a vector register.
    pub fn slot_size(&self) -> u8 {
        3 + u8::from(self.has_full_vectors || self.has_full_copies)
    }
}

/// When a function signs its return address.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Signing {
    #[default]
    Never,
    WhenSaved,
    Always,
}

/// What an access adds its offset to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Based,
    InFrame(Anchor),
    /// A base and an index, with this [`indexing`](crate::encoding::indexing).
    Indexed(u16),
    /// A symbol, whose page is in the base.
    InPage(SymbolId),
}

/// An operand of inline assembly. A number is the index of an operand in the machine IR.
#[derive(Clone, Copy, Debug)]
pub enum AssemblyArg {
    Memory(u8),
    Zero,
    /// It is copied to or from a register that is never allocated.
    Input(u8, Reg),
    Output(u8, Reg),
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
    /// The page that has this address.
    Page(SymbolId, i32),
    /// One instruction that fills a vector register from an immediate: its form, size and argument.
    Immediate(Form, u8, i32),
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
