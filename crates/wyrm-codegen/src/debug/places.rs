//! Which value each register and spill slot holds, at one point of a walk in reverse postorder.
//!
//! The allocator says where the live values are when a block starts. A dead value is remembered for
//! as long as nothing can have overwritten it.

use wyrm_ir::{Block, Dominators, IdVec};

use crate::code::{Code, Place, Slot};
use crate::mir::VReg;
use crate::registers::{Reg, RegSet};

pub type Registers = [VReg; Reg::LIMIT];
pub const EMPTY: Registers = [VReg::NONE; Reg::LIMIT];

#[derive(Clone, Copy, Default)]
struct Seen {
    /// The last slot that held the value, and the first block in which one did.
    stored: Option<(Slot, Block)>,
    /// The registers that have held it.
    registers: RegSet,
}

pub struct Places<'a> {
    pub registers: Registers,
    code: &'a Code,
    dominators: &'a Dominators,
    callee_saved: RegSet,
    block: Block,
    /// What each slot was last given, which counts only in the era when it was.
    slots: IdVec<Slot, (VReg, u32)>,
    era: u32,
    seen: IdVec<VReg, Seen>,
}

impl<'a> Places<'a> {
    pub fn new(
        code: &'a Code,
        dominators: &'a Dominators,
        vregs: usize,
        callee_saved: RegSet,
    ) -> Self {
        Self {
            registers: EMPTY,
            code,
            dominators,
            callee_saved,
            block: Block::ENTRY,
            slots: IdVec::filled((VReg::NONE, 0), code.slots.len()),
            era: 1,
            seen: IdVec::filled(Seen::default(), vregs),
        }
    }

    /// Starts a block of the machine IR. Unless it `continues` the last, the slots are unknown.
    pub fn enter(&mut self, block: Block, continues: bool) {
        (self.block, self.era) = (block, self.era + u32::from(!continues));
        for &(vreg, place) in self.code.arrivals.on_entry(block) {
            self.set(place, vreg);
        }
    }

    #[inline]
    pub fn set(&mut self, place: Place, vreg: VReg) {
        let seen = self.seen.as_mut_slice().get_mut(vreg.0 as usize);
        match place {
            Place::Reg(reg) => {
                self.registers[reg.index()] = vreg;
                seen.into_iter().for_each(|seen| seen.registers |= reg);
            }
            Place::Slot(slot) => {
                self.slots[slot] = (vreg, self.era);
                if let Some(seen) = seen {
                    seen.stored = Some((slot, seen.stored.map_or(self.block, |it| it.1)));
                }
            }
        }
    }

    /// What a slot is known to have been given.
    #[inline]
    pub fn content(&self, slot: Slot) -> VReg {
        let (vreg, era) = self.slots[slot];
        if era == self.era { vreg } else { VReg::NONE }
    }

    #[inline]
    pub fn holds(&self, place: Place, vreg: VReg) -> bool {
        match place {
            Place::Reg(reg) => self.registers[reg.index()] == vreg,
            Place::Slot(slot) if self.slots[slot].1 == self.era => self.slots[slot].0 == vreg,
            Place::Slot(_) => {
                let is_below = |(_, home)| self.dominators.dominates(home, self.block);
                self.code.arrivals.settled.contains(vreg)
                    && self.seen[vreg].stored.is_some_and(is_below)
            }
        }
    }

    /// Of the places that hold a value, the one that is likely to do so longest.
    #[inline]
    pub fn find(&self, vreg: VReg) -> Option<Place> {
        let Seen { stored, registers } = self.seen[vreg];
        let slot = stored.map(|(slot, _)| Place::Slot(slot));
        let among = |set: RegSet| set.iter().find(|reg| self.registers[reg.index()] == vreg);
        slot.filter(|&slot| self.holds(slot, vreg)).or_else(|| {
            let reg = among(registers & self.callee_saved);
            reg.or_else(|| among(registers - self.callee_saved)).map(Place::Reg)
        })
    }

    /// Whether the value has been anywhere yet.
    #[inline]
    pub fn is_defined(&self, vreg: VReg) -> bool {
        !self.seen[vreg].registers.is_empty() || self.seen[vreg].stored.is_some()
    }
}
