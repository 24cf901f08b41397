//! Machine IR: selected instructions over virtual registers, still in SSA form.
//!
//! It records only what allocation and layout need: operands, clobbers and control flow. What an
//! instruction does is an [`OpId`], an index into a table that the target keeps for itself.
//!
//! The code that the allocator adds (moves, spills, reloads and [`Recipe`]s) never changes the
//! condition flags, so an instruction may read flags that an earlier one in its block set.

use std::ops::Range;

use bitflags::bitflags;
use smallvec::SmallVec;
use wyrm_ir::{Block, IdVec, Loc, define_id};

use crate::registers::{Class, Reg, RegSet, RegisterFile};

define_id! {
    /// A virtual register. It has one definition, or else a [`Recipe`].
    pub struct VReg = "%";
}

impl VReg {
    pub const NONE: Self = Self(u32::MAX);
}

define_id! {
    /// An operation in the target's own table.
    pub struct OpId = "op";
}

define_id! {
    /// A machine instruction. Ids increase along each block, and in reverse postorder.
    pub struct InstId = "i";
}

#[derive(Clone, Copy, Debug, Default)]
pub struct VRegInfo {
    pub class: Class,
    pub recipe: Option<Recipe>,
}

/// Makes a constant in any register. Such a value is made where needed and never spilled.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub op: OpId,
    pub uses_frame: bool,
    /// The value may be kept in a register from the end of this block on, which lifts it out of a
    /// loop. With [`Block::NONE`], each block makes it anew.
    pub available_after: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Use,
    /// Written after all uses are read, so it may share a register with one.
    Def,
    /// Written before the uses are read. A scratch register is one that nothing reads.
    EarlyDef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    Reg,
    /// A use that can also be read straight from its spill slot.
    RegOrSlot,
    /// Must be in its spill slot.
    Slot,
    Fixed(Reg),
    /// A definition that overwrites the register of the use with this index.
    Reuse(u8),
    /// A definition that is cheaper in the register of the use with this index.
    Prefer(u8),
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub vreg: VReg,
    pub role: Role,
    pub constraint: Constraint,
}

pub type Operands = SmallVec<[Operand; 8]>;

impl Operand {
    #[inline]
    pub const fn read(vreg: VReg) -> Self {
        Self { vreg, role: Role::Use, constraint: Constraint::Reg }
    }

    #[inline]
    pub const fn write(vreg: VReg) -> Self {
        Self { vreg, role: Role::Def, constraint: Constraint::Reg }
    }

    #[inline]
    pub const fn write_early(vreg: VReg) -> Self {
        Self { vreg, role: Role::EarlyDef, constraint: Constraint::Reg }
    }

    #[inline]
    pub const fn with(self, constraint: Constraint) -> Self {
        Self { constraint, ..self }
    }

    #[inline]
    pub const fn fixed(self, reg: Reg) -> Self {
        self.with(Constraint::Fixed(reg))
    }

    #[inline]
    pub fn is_use(self) -> bool {
        self.role == Role::Use
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct InstFlags: u8 {
        /// Operands 1 and 2 may be exchanged.
        const COMMUTES = 1 << 0;
        /// It addresses the stack frame or makes a call, so the prologue must have run.
        const USES_FRAME = 1 << 1;
        /// The clobbered registers are lost before the uses are read.
        const CLOBBERS_EARLY = 1 << 2;
        /// It only tells the allocator something, and makes no code.
        const SILENT = 1 << 3;
        /// It is never duplicated.
        const UNIQUE = 1 << 4;
        /// It keeps a code address of its own.
        const NOMERGE = 1 << 5;
        /// It clobbers registers or has a fixed operand. Set when the instruction is made.
        const CONSTRAINED = 1 << 6;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: OpId,
    pub flags: InstFlags,
    pub clobbers: RegSet,
    pub loc: Loc,
    pub(crate) first_operand: u32,
    pub(crate) operand_count: u16,
}

impl Inst {
    /// Where the operands are in [`Mir::operands`].
    #[inline]
    pub fn operands(&self) -> Range<usize> {
        self.first_operand as usize..self.first_operand as usize + usize::from(self.operand_count)
    }
}

/// How control leaves a block. Except with `Jump` and `Stop`, the last instruction does it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    Jump,
    /// To the first successor if the condition holds, and else to the second.
    Branch,
    /// Through a jump table whose entries are the successors.
    Table,
    /// To an address. Each successor has a label and no other predecessor with code on its edge.
    Indirect,
    /// A call that returns to the first successor or unwinds to the second.
    Invoke,
    /// Assembly that falls through to the first successor or jumps to another.
    AsmGoto,
    /// A return or a tail call. The epilogue comes just before it.
    Return,
    /// Never reached.
    #[default]
    Stop,
}

#[derive(Clone, Debug, Default)]
pub struct MirBlock {
    pub insts: Range<u32>,
    /// Where the block's phis are in [`Mir::phis`].
    pub phis: Range<u32>,
    pub exit: Exit,
    pub successors: SmallVec<[Block; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Phi {
    pub result: VReg,
    /// Where its arguments start in [`Mir::phi_arguments`], in the order of the predecessors.
    pub(crate) first_argument: u32,
}

#[derive(Debug, Default)]
pub struct Mir {
    pub registers: RegisterFile,
    pub vregs: IdVec<VReg, VRegInfo>,
    /// Numbered as in the IR.
    pub blocks: IdVec<Block, MirBlock>,
    pub insts: IdVec<InstId, Inst>,
    pub operands: Vec<Operand>,
    pub phis: Vec<Phi>,
    pub phi_arguments: Vec<VReg>,
    /// A debugger is to be told where its values are.
    pub has_variables: bool,
}

impl Mir {
    #[inline]
    pub fn insts_of(&self, block: Block) -> impl DoubleEndedIterator<Item = InstId> + use<> {
        self.blocks[block].insts.clone().map(InstId)
    }

    #[inline]
    pub fn operands_of(&self, inst: InstId) -> &[Operand] {
        &self.operands[self.insts[inst].operands()]
    }

    #[inline]
    pub fn phis_of(&self, block: Block) -> &[Phi] {
        let Range { start, end } = self.blocks[block].phis;
        &self.phis[start as usize..end as usize]
    }

    /// What `phi` takes from its block's predecessor number `index`.
    #[inline]
    pub fn argument(&self, phi: Phi, index: usize) -> VReg {
        self.phi_arguments[phi.first_argument as usize + index]
    }

    #[inline]
    pub fn class(&self, vreg: VReg) -> Class {
        self.vregs[vreg].class
    }

    #[inline]
    pub fn is_constant(&self, vreg: VReg) -> bool {
        self.vregs[vreg].recipe.is_some()
    }
}
