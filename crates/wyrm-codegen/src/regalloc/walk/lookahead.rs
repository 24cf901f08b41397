//! A backward pass over one block that tells the walk what is coming: next uses, registers that
//! values would like, and registers that later instructions will take.

use wyrm_ir::Block;

use super::Walk;
use crate::mir::{Constraint, VReg};
use crate::regalloc::liveness::{ENTRY, EXIT, Point, point};
use crate::registers::RegSet;

/// The next use of a value that has none.
pub const DEAD: Point = 0;
/// How many claims ahead are considered when a register is picked.
const CLAIMS_CONSIDERED: usize = 12;

/// The registers that one instruction will need.
#[derive(Clone, Copy)]
pub struct Claim {
    pub at: Point,
    pub reads: RegSet,
    pub writes: RegSet,
}

impl Walk<'_> {
    pub(super) fn look_ahead(&mut self, block: Block) {
        self.promised = RegSet::EMPTY;
        for segment in self.liveness.segments_in(block) {
            let value = &mut self.values[segment.vreg];
            (value.home, value.hint) = (segment.home, None);
            if segment.to == EXIT {
                (value.next_use, value.last_use) = (EXIT, EXIT);
            }
            if segment.from == ENTRY {
                self.promised |= segment.home;
            }
        }
        self.claims.clear();
        for inst in self.mir.insts_of(block).rev() {
            let (at, inst) = (point(inst), &self.mir.insts[inst]);
            let mut claim = Claim { at, reads: RegSet::EMPTY, writes: inst.clobbers };
            let operands = &self.mir.operands[inst.operands()];
            for (operand, next_use) in operands.iter().zip(&mut self.next_uses[inst.operands()]) {
                let value = &mut self.values[operand.vreg];
                *next_use = value.next_use;
                if value.next_use == DEAD {
                    (value.last_use, value.hint) = (at, None);
                }
            }
            for operand in operands {
                let value = &mut self.values[operand.vreg];
                value.next_use = if operand.is_use() { at } else { DEAD };
                match (operand.constraint, operand.is_use()) {
                    (Constraint::Fixed(reg), true) => {
                        claim.reads |= reg;
                        value.hint = Some(reg);
                    }
                    (Constraint::Fixed(reg), false) => claim.writes |= reg,
                    (_, true) => {}
                    (constraint, false) => {
                        claim.writes |= value.home;
                        let wish = value.home.or(value.hint);
                        if let Constraint::Reuse(index) | Constraint::Prefer(index) = constraint {
                            let source = &mut self.values[operands[usize::from(index)].vreg];
                            if source.last_use == at {
                                source.hint = wish;
                            }
                        }
                    }
                }
            }
            if !(claim.reads | claim.writes).is_empty() {
                self.claims.push(claim);
            }
        }
    }

    /// Undoes what [`Self::look_ahead`] noted about the values that cross the block's ends.
    pub(super) fn forget(&mut self, block: Block) {
        for segment in self.liveness.segments_in(block) {
            let value = &mut self.values[segment.vreg];
            (value.home, value.next_use) = (None, DEAD);
        }
    }

    /// The registers from which `vreg` would be driven before its last use in the block.
    pub(super) fn contested(&self, vreg: VReg) -> RegSet {
        let value = &self.values[vreg];
        let mut contested = RegSet::EMPTY;
        for claim in self.claims.iter().rev().take(CLAIMS_CONSIDERED) {
            if claim.at > value.last_use {
                break;
            }
            contested |= claim.reads - value.hint;
            if claim.at < value.last_use {
                contested |= claim.writes;
            }
        }
        contested
    }
}
