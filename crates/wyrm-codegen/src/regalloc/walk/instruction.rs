//! Places the operands of one instruction: fixed uses, other uses, then definitions.
//!
//! All code that this adds goes before the instruction, apart from stores of its results.

use std::ops::Range;

use super::lookahead::DEAD;
use super::{DraftStep, Walk};
use crate::code::{Place, Step};
use crate::mir::{Constraint, InstFlags, InstId, Operand, Role, VReg};
use crate::regalloc::OutOfRegisters;
use crate::regalloc::liveness::{EXIT, point};
use crate::regalloc::moves::{Source, load};
use crate::registers::{Reg, RegSet};

impl Walk<'_> {
    pub(super) fn instruction(
        &mut self,
        id: InstId,
        is_terminator: bool,
    ) -> Result<(), OutOfRegisters> {
        let inst = self.mir.insts[id];
        let operands = inst.operands();
        self.at = point(id);
        self.claims.pop_if(|claim| claim.at == self.at);
        (self.read, self.written) = (RegSet::EMPTY, RegSet::EMPTY);
        for index in operands.clone() {
            self.values[self.mir.operands[index].vreg].next_use = self.next_uses[index];
        }
        if inst.flags.contains(InstFlags::COMMUTES) {
            self.commute(operands.start);
        }
        let mut lost_early = RegSet::EMPTY;
        if inst.flags.contains(InstFlags::CONSTRAINED) {
            lost_early = self.place_fixed(id);
        }
        let lost = self.written;
        self.place_uses(operands.clone(), lost_early)?;
        self.place_early_definitions(operands.clone())?;

        for index in operands.clone() {
            let Operand { vreg, role, .. } = self.mir.operands[index];
            if role == Role::Use && self.values[vreg].next_use == DEAD {
                self.retire(vreg);
            }
        }
        (lost & self.occupied).iter().for_each(|reg| self.release(reg));
        self.place_late_definitions(operands.clone())?;
        self.draft.steps.push(DraftStep::Step(Step::Inst(id)));

        for index in operands {
            let Operand { vreg, role, .. } = self.mir.operands[index];
            if role != Role::Use {
                self.promised |= self.values[vreg].home;
                if let Place::Reg(reg) = self.draft.places[index] {
                    self.assign(vreg, reg, false);
                    if !is_terminator {
                        self.note_definition(vreg, reg);
                    }
                }
                if self.values[vreg].next_use == DEAD {
                    self.retire(vreg);
                }
            }
        }
        Ok(())
    }

    /// Frees what a value held, now that the block is done with it.
    #[inline]
    fn retire(&mut self, vreg: VReg) {
        self.promised -= self.values[vreg].home;
        if let Some(reg) = self.values[vreg].reg {
            self.release(reg);
        }
    }

    /// Puts first the operand that is better overwritten by the result.
    fn commute(&mut self, first: usize) {
        let result = self.values[self.mir.operands[first].vreg];
        let merit = |index: usize| {
            let value = &self.values[self.mir.operands[index].vreg];
            let wanted = result.home.or(result.hint);
            match (value.reg, value.next_use == DEAD) {
                (Some(_), true) if value.reg == wanted => 4,
                (Some(_), true) => 3,
                (None, true) => 2,
                (Some(_), false) => 1,
                (None, false) => 0,
            }
        };
        if merit(first + 2) > merit(first + 1) {
            let (a, b) = (self.mir.operands[first + 1].vreg, self.mir.operands[first + 2].vreg);
            (self.mir.operands[first + 1].vreg, self.mir.operands[first + 2].vreg) = (b, a);
        }
    }

    /// Rescues the values in registers that the instruction takes, and loads its fixed uses.
    /// Returns the registers that are lost too early to hold any other use.
    fn place_fixed(&mut self, id: InstId) -> RegSet {
        let inst = self.mir.insts[id];
        let clobbers_early = inst.flags.contains(InstFlags::CLOBBERS_EARLY);
        let mut lost_early = if clobbers_early { inst.clobbers } else { RegSet::EMPTY };
        let [mut loaded, mut sources, mut read_elsewhere] = [RegSet::EMPTY; 3];
        self.written = inst.clobbers;
        for index in inst.operands() {
            let Operand { vreg, role, constraint } = self.mir.operands[index];
            let current = self.values[vreg].reg;
            match (constraint, role) {
                (Constraint::Fixed(reg), Role::Use) => {
                    let from = self.source(vreg);
                    self.moves.add(from, Place::Reg(reg), self.mir.class(vreg));
                    self.draft.places[index] = Place::Reg(reg);
                    self.read |= reg;
                    sources |= current;
                    loaded |= RegSet::from(reg) - current;
                }
                (Constraint::Fixed(reg), _) => {
                    self.draft.places[index] = Place::Reg(reg);
                    self.written |= reg;
                    lost_early |= Some(reg).filter(|_| role == Role::EarlyDef);
                }
                (_, Role::Use) => read_elsewhere |= current,
                _ => {}
            }
        }
        self.untouched -= self.read | self.written;

        let emptied = loaded | lost_early;
        let forbidden = self.read | self.written | sources | read_elsewhere;
        for reg in (self.occupied & (emptied | self.written)).iter() {
            let lives_on = self.values[self.holders[reg.index()]].next_use != DEAD;
            let is_needed = lives_on || emptied.contains(reg) && read_elsewhere.contains(reg);
            if is_needed && self.move_aside(reg, forbidden) {
                continue;
            } else if is_needed {
                self.save(reg);
            }
            if emptied.contains(reg) {
                self.release(reg);
            }
        }

        let (spare, steps) = (self.spare() - self.read, &mut self.draft.steps);
        self.moves.emit(&self.mir.registers, spare, &mut |step| steps.push(DraftStep::Step(step)));
        for index in inst.operands() {
            let Operand { vreg, role, constraint } = self.mir.operands[index];
            let value = self.values[vreg];
            // A value that lives on and is in no register now has just been saved.
            if let (Constraint::Fixed(reg), Role::Use) = (constraint, role)
                && value.reg.is_none()
                && value.next_use != DEAD
                && !lost_early.contains(reg)
            {
                self.assign(vreg, reg, true);
            }
        }
        lost_early
    }

    #[inline]
    fn place_uses(&mut self, operands: Range<usize>, lost: RegSet) -> Result<(), OutOfRegisters> {
        let is_flexible = |operand: Operand| {
            operand.is_use() && !matches!(operand.constraint, Constraint::Fixed(_))
        };
        let mut all_placed = true;
        for index in operands.clone() {
            let operand = self.mir.operands[index];
            match self.values[operand.vreg].reg {
                _ if !is_flexible(operand) => {}
                Some(reg) => {
                    self.read |= reg;
                    self.draft.places[index] = Place::Reg(reg);
                    all_placed &= operand.constraint != Constraint::Slot;
                }
                None => all_placed = false,
            }
        }
        if !all_placed {
            for index in operands {
                if is_flexible(self.mir.operands[index]) {
                    self.draft.places[index] = self.fetch(self.mir.operands[index], lost)?;
                }
            }
        }
        Ok(())
    }

    /// Brings a used value to where its constraint allows.
    fn fetch(&mut self, operand: Operand, lost: RegSet) -> Result<Place, OutOfRegisters> {
        let (vreg, value) = (operand.vreg, self.values[operand.vreg]);
        let is_wanted_soon = match value.next_use {
            DEAD => false,
            EXIT => value.home.is_some(),
            _ => self.pick_free(vreg, self.mir.registers.of(self.mir.class(vreg))).is_some(),
        };
        match (self.source(vreg), operand.constraint) {
            (_, Constraint::Slot) => {
                debug_assert!(!self.mir.is_constant(vreg), "a constant has no slot");
                value.reg.inspect(|&reg| self.save(reg));
                Ok(Place::Slot(self.slot(vreg)))
            }
            (Source::Place(place @ Place::Reg(_)), _) => Ok(place),
            (Source::Place(slot), Constraint::RegOrSlot) if !is_wanted_soon => Ok(slot),
            (source, _) => {
                let reg = self.acquire(vreg, self.read | lost)?;
                self.push(load(source, reg));
                self.assign(vreg, reg, true);
                self.read |= reg;
                Ok(Place::Reg(reg))
            }
        }
    }

    /// Places the definitions whose registers are taken before the uses are released.
    #[inline]
    fn place_early_definitions(&mut self, operands: Range<usize>) -> Result<(), OutOfRegisters> {
        for index in operands.clone() {
            let operand = self.mir.operands[index];
            let reg = match (operand.role, operand.constraint) {
                (Role::Use, _) => continue,
                (_, Constraint::Reuse(source)) => {
                    self.reuse(operand, operands.start + usize::from(source), &operands)?
                }
                (Role::EarlyDef, Constraint::Reg) => {
                    self.acquire(operand.vreg, self.read | self.written)?
                }
                _ => continue,
            };
            self.written |= reg;
            self.draft.places[index] = Place::Reg(reg);
        }
        Ok(())
    }

    /// Finds the register that the use at `source` is read from and `result` is written to.
    fn reuse(
        &mut self,
        result: Operand,
        source: usize,
        operands: &Range<usize>,
    ) -> Result<Reg, OutOfRegisters> {
        let from = self.draft.places[source].reg().expect("a reused operand is in a register");
        let vreg = self.mir.operands[source].vreg;
        let is_read_twice = result.role == Role::EarlyDef
            && operands
                .clone()
                .any(|other| other != source && self.mir.operands[other].vreg == vreg);
        if !self.written.contains(from) && !is_read_twice {
            let home = self.values[result.vreg].home;
            let home_is_free =
                home.is_some_and(|home| !(self.occupied | self.read | self.written).contains(home));
            let is_expendable = self.values[vreg].next_use == DEAD
                || self.is_idle(from) && self.saved.contains(from)
                || self.mir.is_constant(vreg) && self.values[vreg].home.is_none();
            if is_expendable && !home_is_free {
                self.release(from);
                return Ok(from);
            } else if home == Some(from) {
                self.vacate(from);
                return Ok(from);
            }
        }
        let to = self.acquire(result.vreg, self.read | self.written).or_else(|error| {
            // With every register taken, the source itself can still make way.
            if self.written.contains(from) || is_read_twice {
                return Err(error);
            }
            self.vacate(from);
            Ok(from)
        })?;
        if to != from {
            self.push(Step::Move { from, to });
        }
        self.draft.places[source] = Place::Reg(to);
        self.read |= to;
        Ok(to)
    }

    #[inline]
    fn place_late_definitions(&mut self, operands: Range<usize>) -> Result<(), OutOfRegisters> {
        for index in operands.clone() {
            let Operand { vreg, role, constraint } = self.mir.operands[index];
            match (role, constraint) {
                (Role::Def, Constraint::Slot) => {
                    self.draft.places[index] = Place::Slot(self.slot(vreg));
                    continue;
                }
                (Role::Def, Constraint::Prefer(source)) => {
                    let from = self.draft.places[operands.start + usize::from(source)].reg();
                    self.values[vreg].hint = self.values[vreg].hint.or(from);
                }
                (Role::Def, Constraint::Reg | Constraint::RegOrSlot) => {}
                _ => continue,
            }
            let reg = self.acquire(vreg, self.written)?;
            self.written |= reg;
            self.draft.places[index] = Place::Reg(reg);
        }
        Ok(())
    }
}
