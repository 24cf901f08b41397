//! What selected instructions do: the meaning of each `OpId` in the machine IR.
//!
//! Most are [`Plain`], one row of the encoding table. The rest stand for a choice of instructions
//! that depends on the registers, or for a sequence that must stay together.

use wyrm_codegen::frame::ObjectId;
use wyrm_codegen::inline_asm::Assembly;
use wyrm_codegen::mir::OpId;
use wyrm_codegen::registers::RegSet;
use wyrm_ir::{Block, IdVec};
use wyrm_object::{SymbolId, Target};

use crate::encoding::{Condition, Mnemonic, Modifier, Prefix, Reg, Segment};

/// One function's operations, and what else selection tells emission.
#[derive(Debug, Default)]
pub struct Operations {
    pub ops: IdVec<OpId, Op>,
    pub assemblies: Vec<Assembly<AssemblyArg>>,
    pub has_frame_pointer: bool,
    /// The alignment to force on the stack pointer, if the caller's is not enough.
    pub realignment: Option<u64>,
    /// Each page of a large frame must be touched in turn.
    pub probes_stack: bool,
    /// Some value takes a whole AVX register, so all vector registers are moved whole, and their
    /// upper halves are cleared before other code runs.
    pub has_wide_vectors: bool,
}

/// The comments list the machine IR operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Plain(Plain),
    /// Results that are in their registers already. No code.
    Receive,
    /// A recipe.
    Constant(Constant),
    /// `result, a, b`: `add`, or `lea` if the result is in a third register.
    Add {
        size: u8,
    },
    /// `result, a`
    AddImmediate {
        size: u8,
        value: i32,
    },
    /// `a`: sets the zero and sign flags from it, unless they are set so already.
    TestZero {
        size: u8,
    },
    /// `result, if_false, if_true`: a conditional move between vector registers.
    MoveVectorIf(Test),
    Branch(Test),
    /// `scratch, index, table`
    JumpThroughTable,
    /// Afterwards the results in `loose_bits` are masked to their lowest bit, and the last
    /// `x87_results` operands are popped off the x87 stack. No code can follow an `invoke`.
    Call {
        callee: Callee,
        loose_bits: RegSet,
        x87_results: u8,
    },
    /// `keeps_upper_halves` if a result is in one.
    Return {
        keeps_upper_halves: bool,
    },
    /// `rax`: the address of a thread-local variable, in the exact form that linkers relax.
    ThreadLocalCall(SymbolId),
    /// `scratch, size`: lowers the stack pointer, touching each page on the way.
    ProbeStack,
    /// The trap of a failed sanitizer check of this kind.
    CheckFailed(i32),
    /// The statement with this index in [`Operations::assemblies`].
    Assembly(u32),
}

impl Op {
    /// A call that leaves nothing to be done afterwards.
    pub fn plain_call(callee: Callee) -> Self {
        Self::Call { callee, loose_bits: RegSet::EMPTY, x87_results: 0 }
    }
}

/// An operand of inline assembly that the register allocator does not provide.
#[derive(Clone, Copy, Debug)]
pub enum AssemblyArg {
    /// This place on the x87 stack.
    X87(u8),
    Memory(Address<u8>),
}

/// An instruction from the encoding table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plain {
    pub mnemonic: Mnemonic,
    pub prefix: Option<Prefix>,
    /// In Intel's order.
    pub args: [Arg; 4],
    pub address: Address<u8>,
    pub immediate: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Arg {
    #[default]
    None,
    /// The register or spill slot of the machine IR operand with this index, at this size.
    Operand {
        index: u8,
        size: u8,
    },
    /// A register that is not allocated, such as `rsp` or `st(1)`.
    Physical(Reg),
    Memory {
        size: u8,
    },
    Immediate,
}

/// `anchor + base + index * scale + displacement`. Registers are virtual ones during selection, and
/// then indices of operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address<R> {
    pub anchor: Anchor,
    pub base: Option<R>,
    pub index: Option<R>,
    pub scale: u8,
    pub displacement: i32,
    pub segment: Option<Segment>,
}

impl<R> Address<R> {
    pub const fn at(anchor: Anchor, displacement: i32) -> Self {
        Self { anchor, base: None, index: None, scale: 1, displacement, segment: None }
    }

    pub fn based(base: R, displacement: i32) -> Self {
        Self { base: Some(base), ..Self::at(Anchor::None, displacement) }
    }

    /// Displacements are kept small enough that an offset within one access cannot overflow.
    pub fn plus(self, offset: i32) -> Self {
        Self { displacement: self.displacement + offset, ..self }
    }

    pub fn map<S>(self, mut convert: impl FnMut(R) -> S) -> Address<S> {
        let Self { anchor, base, index, scale, displacement, segment } = self;
        let (base, index) = (base.map(&mut convert), index.map(&mut convert));
        Address { anchor, base, index, scale, displacement, segment }
    }
}

/// The part of an address that is known only later. All but `None` and `Absolute` take the place
/// of the base, and those that are relative to the instruction also rule out an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    None,
    Object(ObjectId),
    /// The arguments that this function passes on the stack, which start at the stack pointer.
    Outgoing,
    /// The end of those arguments, above which a dynamic `alloca` starts.
    AboveOutgoing,
    /// The arguments that this function receives on the stack.
    Incoming,
    /// Relative to the instruction.
    Symbol(SymbolId, Modifier),
    /// A symbol's value as a 32-bit displacement.
    Absolute(SymbolId, Modifier),
    /// A symbol or a block of some function, relative to the instruction.
    Near(Target),
    /// The jump table of a block, relative to the instruction.
    Table(Block),
}

impl Anchor {
    pub fn is_in_frame(self) -> bool {
        matches!(self, Self::Object(_) | Self::Outgoing | Self::AboveOutgoing | Self::Incoming)
    }
}

/// A value that can be made in any register of its class without changing the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Int(i64),
    Address(Anchor, i32),
    /// The address of a symbol that another module may define, plus an offset.
    FromTable(SymbolId, i32),
    VectorZero,
    VectorOnes,
    /// 4, 8 or 16 bytes from the constant pool.
    Pooled(SymbolId, u8),
    /// The two halves of an AVX register, from the constant pool.
    PooledHalves([SymbolId; 2]),
}

/// A condition on the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Flag(Condition),
    /// After a floating-point compare: equal and ordered.
    FloatEqual,
    FloatUnequal,
}

impl Test {
    pub fn negate(self) -> Self {
        match self {
            Self::Flag(condition) => Self::Flag(condition.negate()),
            Self::FloatEqual => Self::FloatUnequal,
            Self::FloatUnequal => Self::FloatEqual,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Callee {
    /// `call`, or `jmp` for a tail call.
    pub mnemonic: Mnemonic,
    pub target: CallTarget,
    /// An argument takes a whole AVX register.
    pub keeps_upper_halves: bool,
    pub returns_twice: bool,
    /// `nocf_check`
    pub is_untracked: bool,
}

impl Callee {
    pub fn new(mnemonic: Mnemonic, target: CallTarget) -> Self {
        Self {
            mnemonic,
            target,
            keeps_upper_halves: false,
            returns_twice: false,
            is_untracked: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallTarget {
    Direct(SymbolId, Modifier),
    /// The first operand.
    Operand,
    Memory(Address<u8>),
}
