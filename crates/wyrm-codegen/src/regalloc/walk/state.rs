//! Changes to what the registers hold: assigning, choosing, moving aside and evicting.

use super::lookahead::DEAD;
use super::{DraftStep, Walk};
use crate::code::{Place, Slot, Step};
use crate::mir::VReg;
use crate::regalloc::OutOfRegisters;
use crate::regalloc::liveness::{EXIT, Reach};
use crate::regalloc::moves::Source;
use crate::registers::{Reg, RegSet};

/// In a block that runs less often than this, a spill is cheaper than a save in the prologue.
const WORTH_A_SAVE: f32 = 0.7;

impl Walk<'_> {
    #[inline]
    pub(super) fn assign(&mut self, vreg: VReg, reg: Reg, saved: bool) {
        debug_assert!(!self.occupied.contains(reg) && self.values[vreg].reg.is_none());
        self.values[vreg].reg = Some(reg);
        self.holders[reg.index()] = vreg;
        self.occupied |= reg;
        self.saved = if saved { self.saved | reg } else { self.saved - reg };
        self.untouched -= reg;
    }

    /// Forgets the value in `reg`, which must be dead or saved.
    #[inline]
    pub(super) fn release(&mut self, reg: Reg) {
        self.values[self.holders[reg.index()]].reg = None;
        self.occupied -= reg;
    }

    pub(super) fn release_all(&mut self) {
        self.occupied.iter().for_each(|reg| self.release(reg));
    }

    pub(super) fn slot(&mut self, vreg: VReg) -> Slot {
        let leader = self.webs.leader(vreg);
        *self.draft.spills[leader].slot.get_or_insert_with(|| self.draft.slot_owners.push(leader))
    }

    /// Where a live value can be read from.
    #[inline]
    pub(super) fn source(&mut self, vreg: VReg) -> Source {
        match self.values[vreg].reg {
            Some(reg) => Source::Place(Place::Reg(reg)),
            None if self.mir.is_constant(vreg) => Source::Constant(vreg),
            None => Source::Place(Place::Slot(self.slot(vreg))),
        }
    }

    /// Makes sure that the value in `reg` is in its slot too.
    pub(super) fn save(&mut self, reg: Reg) {
        if !self.saved.contains(reg) {
            let vreg = self.holders[reg.index()];
            self.slot(vreg);
            self.draft.spills[vreg].frequency += self.frequency;
            self.draft.steps.push(DraftStep::Evict { vreg, from: reg });
            self.saved |= reg;
        }
    }

    /// Marks the first point at which a new value could be stored, and stores it if it must be.
    #[inline]
    pub(super) fn note_definition(&mut self, vreg: VReg, reg: Reg) {
        match self.liveness.lives[vreg].reach {
            Reach::Local => {}
            Reach::Tracked => self.draft.steps.push(DraftStep::Defined { vreg, from: reg }),
            Reach::Untracked => {
                let to = self.slot(vreg);
                self.push(Step::Spill { from: reg, to });
                self.saved |= reg;
            }
        }
    }

    /// Whether the value in `reg` is there only in case a later block can use it.
    #[inline]
    pub(super) fn is_idle(&self, reg: Reg) -> bool {
        let value = &self.values[self.holders[reg.index()]];
        value.next_use == EXIT && value.home.is_none()
    }

    /// Finds a register outside `forbidden` for `vreg`, and empties it.
    #[inline]
    pub(super) fn acquire(&mut self, vreg: VReg, forbidden: RegSet) -> Result<Reg, OutOfRegisters> {
        let allowed = self.mir.registers.of(self.mir.class(vreg)) - forbidden;
        if let Some(home) = self.values[vreg].home.filter(|&home| allowed.contains(home)) {
            self.vacate(home);
            return Ok(home);
        }
        // A constant is not worth protecting: it can be made again.
        let contested =
            if self.mir.is_constant(vreg) { RegSet::EMPTY } else { self.contested(vreg) };
        if let Some(reg) = self.pick_free(vreg, allowed - contested) {
            return Ok(reg);
        }
        let free = allowed - self.occupied;
        let cheap = free - self.untouched;
        let idle = |among: RegSet| (among & self.occupied).iter().find(|&reg| self.is_idle(reg));
        let fresh = |among: RegSet| among.first().filter(|_| self.frequency >= WORTH_A_SAVE);
        let reg = (fresh((free & self.untouched) - contested))
            .or_else(|| idle((allowed & self.saved) - contested - self.promised))
            .or_else(|| (cheap & self.values[vreg].hint).first())
            .or_else(|| (cheap - self.promised).first())
            .or_else(|| cheap.first())
            .or_else(|| idle(allowed))
            .or_else(|| fresh(free))
            .or_else(|| self.victim(allowed & self.occupied))
            .or_else(|| free.first())
            .ok_or(OutOfRegisters)?;
        if self.occupied.contains(reg) {
            self.save(reg);
            self.release(reg);
        }
        Ok(reg)
    }

    /// A register among `allowed` that costs nothing and that no other value is planned for.
    #[inline]
    pub(super) fn pick_free(&self, vreg: VReg, allowed: RegSet) -> Option<Reg> {
        let free = allowed - self.occupied - self.untouched - self.promised;
        let plain = free - self.mir.registers.callee_saved;
        (free & self.values[vreg].hint).first().or(plain.first()).or(free.first())
    }

    /// How well the value in `reg` can be spared: the distance to its next use, which counts
    /// double if the value needs no store.
    fn idleness(&self, reg: Reg) -> u64 {
        let next_use = self.values[self.holders[reg.index()]].next_use;
        u64::from(next_use.wrapping_sub(self.at)) << u32::from(self.saved.contains(reg))
    }

    fn victim(&self, among: RegSet) -> Option<Reg> {
        among.iter().max_by_key(|&reg| self.idleness(reg))
    }

    /// Empties a register for the value in `needy`, if another value can be spared far better.
    fn displace(&mut self, needy: Reg, allowed: RegSet) -> Option<Reg> {
        let leaves_at_home = |reg: Reg| {
            let value = &self.values[self.holders[reg.index()]];
            value.next_use == EXIT && value.home.is_some()
        };
        let candidates = (allowed & self.occupied).iter().filter(|&reg| !leaves_at_home(reg));
        let victim = candidates.max_by_key(|&reg| self.idleness(reg))?;
        (self.idleness(victim) > 2 * self.idleness(needy)).then(|| {
            self.save(victim);
            self.release(victim);
            victim
        })
    }

    /// Empties `reg`, moving its value to a free register if that is worth it.
    #[inline]
    pub(super) fn vacate(&mut self, reg: Reg) {
        if self.occupied.contains(reg) && !self.move_aside(reg, self.read | self.written) {
            self.save(reg);
            self.release(reg);
        }
    }

    /// Tries to move the value in `reg` to a free register outside `forbidden`.
    pub(super) fn move_aside(&mut self, reg: Reg, forbidden: RegSet) -> bool {
        let (vreg, saved) = (self.holders[reg.index()], self.saved.contains(reg));
        let allowed = self.mir.registers.of(self.mir.class(vreg)) - forbidden - reg;
        let home = self.values[vreg].home.filter(|&home| allowed.contains(home));
        let to = match home {
            Some(home) if !self.occupied.contains(home) => Some(home),
            Some(home) if self.is_idle(home) => {
                self.save(home);
                self.release(home);
                Some(home)
            }
            // Reloading it once costs about as much as moving it would.
            _ if saved && self.values[vreg].next_use != DEAD => None,
            _ if self.is_idle(reg) => None,
            _ => {
                let lasting = allowed - self.contested(vreg);
                let fresh = (lasting & self.untouched).first();
                (self.pick_free(vreg, lasting))
                    .or(fresh.filter(|_| self.frequency >= WORTH_A_SAVE))
                    .or_else(|| self.pick_free(vreg, allowed))
                    .or_else(|| self.displace(reg, allowed))
            }
        };
        let Some(to) = to else { return false };
        self.push(Step::Move { from: reg, to });
        self.release(reg);
        self.assign(vreg, to, saved);
        true
    }

    /// Registers that can hold a value for a moment at no cost.
    pub(super) fn spare(&self) -> RegSet {
        let registers = &self.mir.registers;
        (registers.allocatable[0] | registers.allocatable[1])
            - registers.callee_saved
            - self.occupied
    }
}
