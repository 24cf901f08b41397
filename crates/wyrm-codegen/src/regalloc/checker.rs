//! Checks an allocation by running it on symbols.
//!
//! For each place we track the virtual registers whose value it certainly holds. At a join only
//! what holds on every path remains. Every use must find its value in its place, and every
//! constraint must be met. Nothing that the allocator computed is trusted, apart from the code.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use wyrm_ir::{Block, Id, IdVec};

use crate::code::{Code, Place, Step};
use crate::flow::Flow;
use crate::mir::{Constraint, InstFlags, InstId, Mir, Role, VReg};

#[derive(Clone, Default, PartialEq)]
struct State(FxHashMap<Place, SmallVec<[VReg; 4]>>);

/// The error describes the first fault found.
pub fn check(mir: &Mir, flow: &Flow, code: &Code) -> Result<(), String> {
    let mut entries = IdVec::<Block, Option<State>>::filled(None, mir.blocks.len());
    entries[Block::ENTRY] = Some(State::default());
    let mut pending = BTreeSet::from([0]);
    while let Some(position) = pending.pop_first() {
        let block = flow.cfg.order()[position as usize];
        let mut state = entries[block].clone().unwrap_or_default();
        let ran = code.steps_of(block).iter().filter(|step| matches!(step, Step::Inst(_)));
        if !ran.copied().eq(mir.insts_of(block).map(Step::Inst)) {
            return Err(format!("{block:?} does not hold its own instructions"));
        }
        state.run(mir, code, block)?;
        for (next, &target) in code.successors(block).zip(&mir.blocks[block].successors) {
            let mut state = state.clone();
            if next.index() >= mir.blocks.len() {
                state.run(mir, code, next)?;
            }
            if next != target && !code.successors(next).eq([target]) {
                return Err(format!("the edge from {block:?} to {target:?} leads elsewhere"));
            }
            let predecessors = flow.cfg.predecessors(target);
            state.enter(
                mir,
                target,
                predecessors.partition_point(|&p| flow.cfg.position(p) < position),
            );
            if let Some(known) = &entries[target] {
                state = known.intersection(&state);
            }
            if entries[target].as_ref() != Some(&state) {
                entries[target] = Some(state);
                pending.insert(flow.cfg.position(target));
            }
        }
    }
    Ok(())
}

impl State {
    fn holds(&self, place: Place, vreg: VReg) -> bool {
        self.0.get(&place).is_some_and(|values| values.contains(&vreg))
    }

    fn copy(&mut self, from: Place, to: Place) {
        match self.0.get(&from).cloned() {
            Some(values) => self.0.insert(to, values),
            None => self.0.remove(&to),
        };
    }

    fn intersection(&self, other: &Self) -> Self {
        let mut common = self.clone();
        common.0.retain(|&place, values| {
            values.retain(|vreg| other.holds(place, *vreg));
            !values.is_empty()
        });
        common
    }

    /// Defines the phis of `block`, coming from its predecessor number `index`.
    fn enter(&mut self, mir: &Mir, block: Block, index: usize) {
        let phis = mir.phis_of(block);
        if phis.is_empty() {
            return;
        }
        let mut renamed = FxHashMap::<VReg, (bool, SmallVec<[VReg; 2]>)>::default();
        for &phi in phis {
            renamed.entry(phi.result).or_default().0 = true;
            renamed.entry(mir.argument(phi, index)).or_default().1.push(phi.result);
        }
        for values in self.0.values_mut() {
            for vreg in std::mem::take(values) {
                let (is_redefined, results) = renamed.get(&vreg).cloned().unwrap_or_default();
                values.extend(results.into_iter().chain((!is_redefined).then_some(vreg)));
            }
        }
    }

    fn run(&mut self, mir: &Mir, code: &Code, block: Block) -> Result<(), String> {
        for &step in code.steps_of(block) {
            match step {
                Step::Move { from, to } => self.copy(Place::Reg(from), Place::Reg(to)),
                Step::Spill { from, to } => self.copy(Place::Reg(from), Place::Slot(to)),
                Step::Reload { from, to } => self.copy(Place::Slot(from), Place::Reg(to)),
                Step::Make { constant, to } => {
                    drop(self.0.insert(Place::Reg(to), smallvec![constant]))
                }
                Step::Inst(inst) => self
                    .execute(mir, code, inst)
                    .map_err(|fault| format!("{inst:?} in {block:?}: {fault}"))?,
            }
        }
        Ok(())
    }

    fn execute(&mut self, mir: &Mir, code: &Code, id: InstId) -> Result<(), String> {
        let inst = &mir.insts[id];
        let (operands, places) = (mir.operands_of(id), &code.places[inst.operands()]);
        for (index, (operand, &place)) in operands.iter().zip(places).enumerate() {
            let class = mir.class(operand.vreg);
            let fits = match (operand.constraint, place) {
                (Constraint::Fixed(reg), _) => place == Place::Reg(reg),
                (Constraint::Reuse(source), _) => place == places[usize::from(source)],
                (Constraint::Slot | Constraint::RegOrSlot, Place::Slot(slot)) => {
                    code.slots[slot] == class
                }
                (Constraint::Slot, _) | (_, Place::Slot(_)) => false,
                (_, Place::Reg(reg)) => mir.registers.of(class).contains(reg),
            };
            let is_fixed = matches!(operand.constraint, Constraint::Fixed(_));
            let is_clobbered_early = inst.flags.contains(InstFlags::CLOBBERS_EARLY)
                && !(inst.clobbers & place.reg()).is_empty();
            let collides = (operands.iter().zip(places).enumerate()).any(|(i, (other, &at))| {
                let is_tied = other.constraint == Constraint::Reuse(index as u8) || is_fixed;
                let excludes = match operand.role {
                    Role::Use => other.role == Role::EarlyDef && !is_tied,
                    _ => !other.is_use(),
                };
                i != index && at == place && excludes
            });
            if !fits || collides || is_clobbered_early && !is_fixed {
                return Err(format!("{operand:?} cannot be in {place:?}"));
            } else if operand.is_use() && !self.holds(place, operand.vreg) {
                return Err(format!("{:?} is not in {place:?}", operand.vreg));
            }
        }
        for reg in inst.clobbers.iter() {
            self.0.remove(&Place::Reg(reg));
        }
        for (operand, &place) in operands.iter().zip(places).filter(|(o, _)| !o.is_use()) {
            self.0.insert(place, smallvec![operand.vreg]);
        }
        Ok(())
    }
}
