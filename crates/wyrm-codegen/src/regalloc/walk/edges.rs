//! Joins: choosing what the registers hold on entry, and making every predecessor agree.

use wyrm_ir::Block;

use super::lookahead::DEAD;
use super::{DraftStep, EdgeCode, Resident, Walk};
use crate::code::Place;
use crate::mir::VReg;
use crate::regalloc::liveness::{ENTRY, EXIT};
use crate::regalloc::moves::Source;
use crate::regalloc::webs::edge_frequency;
use crate::registers::{Reg, RegSet};

/// A value with no home stays in its register if it arrives there this often.
const USUALLY: f32 = 0.85;

impl Walk<'_> {
    pub(super) fn enter_join(&mut self, block: Block) {
        let (flow, liveness) = (self.flow, self.liveness);
        let predecessors = flow.cfg.predecessors(block);
        let visited = predecessors.partition_point(|&from| !flow.cfg.is_retreating(from, block));
        let (earlier, is_loop) = (&predecessors[..visited], visited < predecessors.len());

        let mut phis = RegSet::EMPTY;
        for segment in liveness.segments_in(block).filter(|s| s.from == ENTRY && s.enters_at_home) {
            if let Some(home) = segment.home.filter(|_| self.values[segment.vreg].next_use != DEAD)
            {
                self.assign(segment.vreg, home, !liveness.is_phi(segment));
                phis |= Some(home).filter(|_| liveness.is_phi(segment));
            }
        }
        if !is_loop {
            self.keep_unplanned(block, earlier);
        }
        // A value counts as saved if it is on every path. Edges that close a loop add any store
        // that this makes them owe.
        let mut arriving = phis;
        for &from in earlier {
            for index in self.exits[from].clone() {
                let Resident { vreg, saved, .. } = self.residents[index as usize];
                arriving |= self.values[vreg].reg;
                self.saved -= self.values[vreg].reg.filter(|_| !saved);
            }
        }
        if !is_loop {
            (self.occupied - arriving).iter().for_each(|reg| self.release(reg));
        }
        self.entries[block] = self.snapshot();
        for reg in phis.iter() {
            self.note_definition(self.holders[reg.index()], reg);
        }
    }

    /// Leaves values in the registers that they nearly always arrive in, where those are free.
    fn keep_unplanned(&mut self, block: Block, predecessors: &[Block]) {
        let frequency = |from| edge_frequency(self.mir, self.flow, from, block);
        let hottest = predecessors.iter().max_by(|&&a, &&b| frequency(a).total_cmp(&frequency(b)));
        let Some(&hottest) = hottest else { return };
        let (mut expected, mut open) = ([VReg::NONE; Reg::LIMIT], RegSet::EMPTY);
        for &Resident { vreg, reg, .. } in self.residents(&self.exits[hottest]) {
            let value = &self.values[vreg];
            if value.reg.is_none() && value.next_use != DEAD && !self.occupied.contains(reg) {
                expected[reg.index()] = vreg;
                open |= reg;
            }
        }
        if open.is_empty() {
            return;
        }
        let (mut arrivals, mut total) = ([0.0; Reg::LIMIT], 0.0);
        for &from in predecessors {
            total += frequency(from);
            for resident in self.residents(&self.exits[from]) {
                if expected[resident.reg.index()] == resident.vreg {
                    arrivals[resident.reg.index()] += frequency(from);
                }
            }
        }
        for reg in open.iter() {
            let vreg = expected[reg.index()];
            let share = if self.values[vreg].next_use == EXIT { 1.0 } else { USUALLY };
            if arrivals[reg.index()] >= share * total {
                self.assign(vreg, reg, true);
            }
        }
    }

    /// Writes the code for every edge into the join `block`.
    pub(super) fn connect(&mut self, block: Block) {
        let (flow, liveness) = (self.flow, self.liveness);
        // From here on, `next_use` says that a value passes into the block, and `home` says where.
        for segment in liveness.segments_in(block).filter(|s| s.from == ENTRY) {
            self.values[segment.vreg].next_use = if liveness.is_phi(segment) { DEAD } else { EXIT };
        }
        let mut must_be_saved = RegSet::EMPTY;
        for index in self.entries[block].clone() {
            let Resident { vreg, reg, saved } = self.residents[index as usize];
            self.values[vreg].home = Some(reg);
            must_be_saved |= Some(reg).filter(|_| saved);
        }
        for (index, &from) in flow.cfg.predecessors(block).iter().enumerate() {
            let start = self.draft.steps.len() as u32;
            self.frequency = edge_frequency(self.mir, flow, from, block);
            self.connect_edge(from, index, block, must_be_saved);
            let steps = start..self.draft.steps.len() as u32;
            if !steps.is_empty() {
                self.draft.edges.push(EdgeCode { from, to: block, steps });
            }
        }
        self.forget(block);
    }

    fn connect_edge(&mut self, from: Block, position: usize, to: Block, must_be_saved: RegSet) {
        for index in self.exits[from].clone() {
            let Resident { vreg, reg, saved } = self.residents[index as usize];
            self.assign(vreg, reg, saved);
            let value = self.values[vreg];
            if value.next_use != DEAD && value.home.is_none_or(|home| must_be_saved.contains(home))
            {
                self.save(reg);
            }
        }
        let mut filled = RegSet::EMPTY;
        for index in self.entries[to].clone() {
            let Resident { vreg, reg, .. } = self.residents[index as usize];
            filled |= reg;
            if self.values[vreg].next_use != DEAD {
                let source = self.source(vreg);
                self.moves.add(source, Place::Reg(reg), self.mir.class(vreg));
            }
        }
        for index in 0..self.mir.phis_of(to).len() {
            let phi = self.mir.phis_of(to)[index];
            let argument = self.mir.argument(phi, position);
            let shares_slot = self.webs.leader(argument) == self.webs.leader(phi.result);
            let place = match (self.values[phi.result].home, self.source(argument)) {
                (Some(reg), _) => Place::Reg(reg),
                (None, Source::Place(Place::Reg(reg))) if shares_slot => {
                    self.save(reg);
                    continue;
                }
                (None, _) => Place::Slot(self.slot(phi.result)),
            };
            let source = self.source(argument);
            self.moves.add(source, place, self.mir.class(phi.result));
        }
        self.release_all();
        let (spare, steps) = (self.spare() - filled, &mut self.draft.steps);
        self.moves.emit(&self.mir.registers, spare, &mut |step| steps.push(DraftStep::Step(step)));
    }
}
