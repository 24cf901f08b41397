//! A function as machine instructions, in blocks that are in their final order.
//!
//! Two graphs run through the blocks. Each lane follows the edges of the source program, and
//! liveness is worked out along those. The wave follows the branch instructions, which take it
//! through the blocks in order while some of its lanes wait. Scalar registers belong to the wave,
//! so they also have to last through each wait.

use wyrm_object::{AmdField, FixupKind, Label, Target};

use crate::encoding::{Bank, Inst, Op, Operand, Reg};

#[derive(Debug, Default)]
pub struct Block {
    pub insts: Vec<Inst>,
    /// Where lanes come from.
    pub predecessors: Vec<u32>,
    /// If lanes wait here for the wave, the first block that may run while they do.
    pub waits_from: Option<u32>,
    /// The register that says which lanes are waiting.
    pub waiting: Option<Reg>,
    pub loop_depth: u32,
}

#[derive(Debug, Default)]
pub struct Mir {
    pub blocks: Vec<Block>,
    /// For each virtual unit, the register that it was created as part of.
    tuples: Vec<Reg>,
    pub frame: Frame,
}

/// A lane's private memory, and what else the start and the end of a function depend on.
#[derive(Debug, Default)]
pub struct Frame {
    pub is_kernel: bool,
    /// The stack pointer is in use, for calls or for objects whose size varies.
    pub has_stack: bool,
    /// What offsets count from. A kernel's frame is at address 0.
    pub base: Operand,
    pub size: u32,
}

impl Frame {
    /// The offset of new room.
    pub fn reserve(&mut self, size: u32, alignment: u32) -> u32 {
        let offset = self.size.next_multiple_of(alignment);
        self.size = offset + size;
        offset
    }
}

impl Mir {
    pub fn new_reg(&mut self, bank: Bank, width: u8) -> Reg {
        let reg = Reg { first: self.unit_count() as u32, width, bank };
        self.tuples.extend(reg.units().map(|_| reg));
        reg
    }

    /// The length of a table indexed by unit, real ones included.
    pub fn unit_count(&self) -> usize {
        Reg::FIRST_VIRTUAL as usize + self.tuples.len()
    }

    /// The whole of the register that a virtual unit is part of.
    pub fn tuple(&self, unit: u32) -> Reg {
        self.tuples[(unit - Reg::FIRST_VIRTUAL) as usize]
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }
}

pub fn branch(op: Op, block: u32) -> Inst {
    let kind = FixupKind::Amd(AmdField::Branch);
    Inst::new(op, &[Operand::Address { kind, target: Target::Label(Label(block)), addend: 0 }])
}

/// The block that `inst` may branch to.
pub fn destination(inst: &Inst) -> Option<u32> {
    match inst.operands[0] {
        Operand::Address { target: Target::Label(Label(block)), .. } => Some(block),
        _ => None,
    }
}

/// The branch that is taken exactly when `op` is not.
pub fn opposite(op: Op) -> Option<Op> {
    let pairs =
        [[Op::s_cbranch_scc0, Op::s_cbranch_scc1], [Op::s_cbranch_execz, Op::s_cbranch_execnz]];
    pairs.into_iter().find(|pair| pair.contains(&op)).map(|pair| pair[usize::from(pair[0] == op)])
}
