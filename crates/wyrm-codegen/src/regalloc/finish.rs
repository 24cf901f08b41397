//! Turns the walk's draft into [`Code`]: settles where stores go, lets slots share memory, and
//! finds a block for the code on each edge.

use std::ops::Range;

use smallvec::smallvec;
use wyrm_ir::{Block, Grouped, IdVec};

use super::liveness::{ENTRY, EXIT, Liveness, Reach};
use super::moves::SCRATCH_SLOTS;
use super::walk::{Draft, DraftStep};
use super::webs::Webs;
use crate::code::{Code, CodeBlock, Place, Slot, Step, Successor};
use crate::flow::Flow;
use crate::mir::{Exit, Mir, VReg};
use crate::registers::RegSet;
use crate::sharing::{Lifetime, share};

pub fn run(
    mir: &Mir,
    flow: &Flow,
    liveness: &Liveness,
    webs: &Webs,
    mut draft: Draft,
    may_share_slots: bool,
) -> Code {
    let lifetime = |owner| match owner {
        VReg::NONE => Lifetime::ALWAYS,
        _ if may_share_slots => slot_lifetime(mir, flow, liveness, webs, owner),
        _ => Lifetime::ALWAYS,
    };
    let classes = (draft.slot_owners.iter()).map(|(slot, &owner)| {
        SCRATCH_SLOTS.get(slot.0 as usize).copied().unwrap_or_else(|| mir.class(owner))
    });
    let tenants: Vec<_> = (draft.slot_owners.as_slice().iter().zip(classes))
        .map(|(&owner, class)| (lifetime(owner), class as usize))
        .collect();
    let groups = share(&tenants);

    let code = Code {
        blocks: IdVec::filled(CodeBlock::default(), mir.blocks.len()),
        steps: Vec::with_capacity(draft.steps.len()),
        places: std::mem::take(&mut draft.places),
        ..Code::default()
    };
    let slots = vec![None; groups.len()];
    let mut writer = Writer { mir, flow, liveness, webs, draft: &draft, groups, slots, code };
    for index in 0..writer.code.places.len() {
        match writer.code.places[index] {
            Place::Slot(slot) => writer.code.places[index] = Place::Slot(writer.slot(slot)),
            Place::Reg(reg) => writer.code.saved_registers |= reg,
        }
    }
    writer.write_blocks();
    if mir.has_variables {
        writer.write_arrivals();
    }
    writer.code.saved_registers = writer.code.saved_registers & mir.registers.callee_saved;
    writer.code
}

/// The instructions between which the slot of a web may be in use.
fn slot_lifetime(mir: &Mir, flow: &Flow, liveness: &Liveness, webs: &Webs, web: VReg) -> Lifetime {
    let life = &liveness.lives[web];
    match life.reach {
        Reach::Untracked => Lifetime::ALWAYS,
        Reach::Local => Lifetime { first: life.def, last: life.uses.last.max(life.def) },
        Reach::Tracked => {
            let mut lifetime = Lifetime::NEVER;
            for segment in webs.members(web).flat_map(|member| liveness.segments_of(member)) {
                let insts = &mir.blocks[segment.block].insts;
                lifetime.include(if segment.from == ENTRY { insts.start } else { segment.from });
                lifetime.include(if segment.to == EXIT { insts.end + 1 } else { segment.to });
                // The edges write a phi's slot while their other moves still have to be read.
                if liveness.is_phi(segment) {
                    for &from in flow.cfg.predecessors(segment.block) {
                        lifetime.include(mir.blocks[from].insts.end);
                    }
                }
            }
            lifetime
        }
    }
}

struct Writer<'a> {
    mir: &'a Mir,
    flow: &'a Flow,
    liveness: &'a Liveness,
    webs: &'a Webs,
    draft: &'a Draft,
    /// The group of each draft slot, and the final slot of each group that has been used.
    groups: Vec<usize>,
    slots: Vec<Option<Slot>>,
    code: Code,
}

impl Writer<'_> {
    fn write_blocks(&mut self) {
        let (mir, flow, draft) = (self.mir, self.flow, self.draft);
        let edges: Vec<_> = draft.edges.iter().enumerate().map(|(i, e)| (e.from, i)).collect();
        let edges = Grouped::new(mir.blocks.len(), &edges);
        // The block that carries the code from the current block to each target.
        let mut detours = IdVec::<Block, Block>::filled(Block::NONE, mir.blocks.len());
        for &block in flow.cfg.order() {
            let (source, rank) = (&mir.blocks[block], 2 * flow.cfg.position(block));
            let is_in_loop = flow.loops.innermost(block).is_some();
            let outgoing = || edges[block].iter().map(|&index| &draft.edges[index]);
            let mut steps = self.write(&draft.blocks[block]);
            for edge in outgoing() {
                let on_edge = self.write(&edge.steps);
                if source.exit == Exit::Jump {
                    steps.end = on_edge.end;
                } else if !on_edge.is_empty() {
                    detours[edge.to] = self.code.blocks.push(CodeBlock {
                        steps: on_edge,
                        exit: Exit::Jump,
                        successors: smallvec![Successor { block: edge.to, chance: 1.0 }],
                        rank: rank + 1,
                        is_in_loop,
                        ..CodeBlock::default()
                    });
                }
            }
            let frequency = flow.frequencies.block(block);
            let successors = (source.successors.iter().zip(flow.frequencies.probabilities(block)))
                .map(|(&target, &chance)| match detours[target] {
                    Block::NONE => Successor { block: target, chance },
                    detour => {
                        self.code.blocks[detour].frequency += frequency * chance;
                        Successor { block: detour, chance }
                    }
                })
                .collect();
            outgoing().for_each(|edge| detours[edge.to] = Block::NONE);
            let exit = source.exit;
            self.code.blocks[block] = CodeBlock {
                steps,
                exit,
                successors,
                frequency,
                rank,
                is_in_loop,
                ..CodeBlock::default()
            };
        }
    }

    fn write_arrivals(&mut self) {
        let slot = |vreg| {
            let slot = self.draft.spills[self.webs.leader(vreg)].slot?;
            self.slots[self.groups[slot.0 as usize]].map(Place::Slot)
        };
        let out = &mut self.code.arrivals;
        out.places.reserve(self.draft.arrivals.len());
        out.blocks.resize(self.mir.blocks.len(), 0..0);
        for group in self.draft.arrivals.chunk_by(|a, b| a.0 == b.0) {
            let start = out.places.len();
            let place = |&(_, vreg, reg): &(_, _, Option<_>)| {
                Some((vreg, reg.map(Place::Reg).or_else(|| slot(vreg))?))
            };
            out.places.extend(group.iter().filter_map(place));
            out.blocks[group[0].0] = start..out.places.len();
        }
        for (vreg, _) in self.liveness.lives.iter().filter(|it| it.1.reach == Reach::Untracked) {
            out.settled.insert(vreg);
        }
    }

    fn write(&mut self, steps: &Range<u32>) -> Range<u32> {
        let start = self.code.steps.len() as u32;
        for &step in &self.draft.steps[steps.start as usize..steps.end as usize] {
            let step = match step {
                DraftStep::Step(Step::Spill { from, to }) => {
                    Step::Spill { from, to: self.slot(to) }
                }
                DraftStep::Step(Step::Reload { from, to }) => {
                    Step::Reload { from: self.slot(from), to }
                }
                DraftStep::Step(step) => step,
                DraftStep::Evict { vreg, .. } if self.is_stored_at_definition(vreg) => continue,
                DraftStep::Defined { vreg, .. } if !self.is_stored_at_definition(vreg) => continue,
                DraftStep::Evict { vreg, from } | DraftStep::Defined { vreg, from } => {
                    let slot = self.draft.spills[self.webs.leader(vreg)].slot;
                    Step::Spill { from, to: self.slot(slot.expect("an evicted value has a slot")) }
                }
            };
            self.code.saved_registers |= match step {
                Step::Move { to, .. } | Step::Reload { to, .. } | Step::Make { to, .. } => {
                    to.into()
                }
                Step::Inst(inst) => self.mir.insts[inst].clobbers,
                Step::Spill { .. } => RegSet::EMPTY,
            };
            self.code.steps.push(step);
        }
        start..self.code.steps.len() as u32
    }

    /// Ties go to the definition, where one store serves all paths.
    #[inline]
    fn is_stored_at_definition(&self, vreg: VReg) -> bool {
        let (evictions, life) = (self.draft.spills[vreg].frequency, &self.liveness.lives[vreg]);
        evictions > 0.0
            && life.reach == Reach::Tracked
            && evictions >= 0.9 * self.flow.frequencies.block(life.block)
    }

    fn slot(&mut self, draft: Slot) -> Slot {
        *self.slots[self.groups[draft.0 as usize]].get_or_insert_with(|| {
            let scratch = SCRATCH_SLOTS.get(draft.0 as usize).copied();
            self.code
                .slots
                .push(scratch.unwrap_or_else(|| self.mir.class(self.draft.slot_owners[draft])))
        })
    }
}
