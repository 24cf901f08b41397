//! A function after register allocation: blocks of steps over physical places.
//!
//! Steps refer to the machine IR's instructions rather than copy them, so duplicating or
//! reordering code is cheap.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_ir::{Block, BlockLabel, Function, IdSet, IdVec, Location, define_id};

use crate::mir::{Exit, InstFlags, InstId, Mir, VReg};
use crate::registers::{Class, Reg, RegSet};

define_id! {
    /// A spill slot.
    pub struct Slot = "slot";
}

define_id! {
    /// A step's place in the code as the allocator left it, by which debug information knows it.
    pub struct Cell = "cell";
}

impl Cell {
    /// For a step that stands for several, and for all if no variable is followed.
    pub const UNKNOWN: Self = Self(u32::MAX);

    #[inline]
    pub fn known(self) -> Option<Self> {
        (self != Self::UNKNOWN).then_some(self)
    }
}

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Reg(Reg),
    Slot(Slot),
}

impl Place {
    #[inline]
    pub fn reg(self) -> Option<Reg> {
        match self {
            Self::Reg(reg) => Some(reg),
            Self::Slot(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Inst(InstId),
    Move {
        from: Reg,
        to: Reg,
    },
    Spill {
        from: Reg,
        to: Slot,
    },
    Reload {
        from: Slot,
        to: Reg,
    },
    /// Follows the recipe of a constant.
    Make {
        constant: VReg,
        to: Reg,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Successor {
    pub block: Block,
    pub chance: f32,
}

#[derive(Clone, Debug, Default)]
pub struct CodeBlock {
    pub steps: Range<u32>,
    pub exit: Exit,
    pub successors: SmallVec<[Successor; 2]>,
    pub frequency: f32,
    /// Where the block would go if frequencies said nothing.
    pub rank: u32,
    pub frame: FrameState,
    pub has_label: bool,
    pub is_in_loop: bool,
    /// The block was cut short, so its successor may read condition flags that it sets.
    pub keeps_flags: bool,
}

/// Whether a block runs with the stack frame set up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FrameState {
    #[default]
    Absent,
    /// The block starts with the prologue.
    Entered,
    Present,
}

#[derive(Debug, Default)]
pub struct Code {
    /// The machine IR's blocks, then those that were added on edges or by duplication.
    pub blocks: IdVec<Block, CodeBlock>,
    pub steps: Vec<Step>,
    /// The place of each of the machine IR's operands.
    pub places: Vec<Place>,
    pub slots: IdVec<Slot, Class>,
    /// The callee-saved registers that the function overwrites.
    pub saved_registers: RegSet,
    /// The blocks whose address is taken.
    pub labels: Vec<(BlockLabel, Block)>,
    /// The rest is empty unless there is debug information. Each step has a cell.
    pub cells: Vec<Cell>,
    pub arrivals: Arrivals,
    /// The locations of the instructions that stand for those of several lines.
    pub merged: FxHashMap<InstId, Location>,
}

/// Where the live values are when each block of the machine IR starts.
#[derive(Debug, Default)]
pub struct Arrivals {
    pub places: Vec<(VReg, Place)>,
    pub blocks: IdVec<Block, Range<usize>>,
    /// The values that are not listed after their definitions, since they keep their slots for good.
    pub settled: IdSet<VReg>,
}

impl Arrivals {
    #[inline]
    pub fn on_entry(&self, block: Block) -> &[(VReg, Place)] {
        &self.places[self.blocks[block].clone()]
    }
}

impl Code {
    #[inline]
    pub fn location(&self, mir: &Mir, f: &Function, inst: InstId) -> Option<Location> {
        let merged = if self.merged.is_empty() { None } else { self.merged.get(&inst) };
        merged.or_else(|| f.debug.location(mir.insts[inst].loc)).copied()
    }

    #[inline]
    pub fn steps_of(&self, block: Block) -> &[Step] {
        let Range { start, end } = self.blocks[block].steps;
        &self.steps[start as usize..end as usize]
    }

    #[inline]
    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.blocks[block].successors.iter().map(|successor| successor.block)
    }

    /// Whether a second copy of `block` would behave like the first.
    pub fn can_copy(&self, mir: &Mir, block: Block) -> bool {
        let is_unique = |step: &Step| matches!(*step, Step::Inst(inst) if mir.insts[inst].flags.contains(InstFlags::UNIQUE));
        !self.blocks[block].has_label && !self.steps_of(block).iter().any(is_unique)
    }

    /// The blocks that can run, in no particular order.
    pub fn reachable(&self) -> Vec<Block> {
        let mut seen = IdVec::<Block, bool>::filled(false, self.blocks.len());
        let mut found = Vec::with_capacity(self.blocks.len());
        let mut visit = |block, found: &mut Vec<Block>| {
            if !std::mem::replace(&mut seen[block], true) {
                found.push(block);
            }
        };
        visit(Block::ENTRY, &mut found);
        let mut next = 0;
        while let Some(&block) = found.get(next) {
            self.successors(block).for_each(|successor| visit(successor, &mut found));
            next += 1;
        }
        found
    }
}
