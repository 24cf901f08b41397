//! Decides which register each long-lived value should have, block by block.
//!
//! Webs are taken in order of benefit for the room they take up. A web gets the register that
//! costs least, counting the blocks where another web has it or a call destroys it, and the moves
//! it would save. It is then granted that register only where it pays: at a join, if the chance
//! that the value arrives in the register plus the chance that it is used before it must leave is
//! at least one. What remains of the web may try for another register.
//!
//! The result is each segment's `home`. The walk may depart from it, so a poor plan gives slow
//! code, never wrong code.

use std::collections::BinaryHeap;

use smallvec::SmallVec;
use wyrm_analysis::Loop;
use wyrm_ir::{Block, Grouped, IdVec};

use super::liveness::{ENTRY, EXIT, Liveness, Point, Reach, Segment, SegmentId};
use super::webs::{Webs, edge_frequency};
use crate::flow::Flow;
use crate::mir::{Constraint, Mir, VReg};
use crate::registers::{Class, Reg, RegSet};

// Costs, in units of one reload.
const MOVE_COST: f32 = 0.5;
const CALL_CROSSING_COST: f32 = 1.5;
/// For the first use of a callee-saved register, each time the function runs.
const SAVE_AND_RESTORE_COST: f32 = 1.4;
/// For the bytes of a reload, however seldom it runs, in code made for speed and for size.
const CODE_COSTS: [f32; 2] = [0.1, 1.0];

/// How many registers one web may be granted in different places.
const MAX_ROUNDS: u8 = 3;
/// A smaller chance of being used does not justify holding a register.
const NEGLIGIBLE: f32 = 0.002;
/// A call this frequent, relative to its loop, makes callee-saved registers the scarce ones.
const FREQUENT_CALL: f32 = 0.5;

/// Sets the segments' homes, and returns all registers that were granted.
pub fn run(
    mir: &Mir,
    flow: &Flow,
    webs: &Webs,
    liveness: &mut Liveness,
    prefers_size: bool,
) -> RegSet {
    if liveness.segments.is_empty() {
        return RegSet::EMPTY;
    }
    let mut planner =
        Planner::new(mir, flow, webs, liveness, CODE_COSTS[usize::from(prefers_size)]);
    let mut candidates = planner.candidates();
    planner.relieve_loops(&mut candidates);
    let mut queue: BinaryHeap<(u32, usize)> = (candidates.iter().enumerate())
        .map(|(index, candidate)| (planner.priority(candidate), index))
        .collect();
    while let Some((_, index)) = queue.pop() {
        if planner.place(&mut candidates[index]) {
            queue.push((planner.priority(&candidates[index]), index));
        }
    }
    planner.granted
}

/// A web that is waiting for a register.
struct Candidate {
    leader: VReg,
    /// Its segments are `Planner::pool[start..end]`.
    start: usize,
    end: usize,
    rounds: u8,
}

#[derive(Clone, Copy)]
enum Hint {
    Reg(Reg),
    /// The register of another web.
    Web(VReg),
}

impl Default for Hint {
    fn default() -> Self {
        Self::Reg(Reg(0))
    }
}

/// What has been granted in one block.
#[derive(Clone, Default)]
struct Occupancy {
    at_entry: RegSet,
    at_exit: RegSet,
    /// The granted segments that touch only one end.
    partial: SmallVec<[SegmentId; 4]>,
    /// How many more values can stay in registers where the block's own values need the most.
    room: [u8; Class::COUNT],
}

/// The web being placed, as one block sees it. Both chances refer to the chosen register.
#[derive(Clone, Copy, Default)]
struct Outlook {
    /// Which placement the rest belongs to.
    turn: u32,
    /// The chance, from the block's entry, of a use before the value must leave the register.
    wanted: f32,
    /// The chance that the value is in the register at the block's exit.
    held: f32,
}

struct Planner<'a> {
    mir: &'a Mir,
    flow: &'a Flow,
    webs: &'a Webs,
    liveness: &'a mut Liveness,
    code_cost: f32,
    pool: Vec<SegmentId>,
    /// Segments in busy loops that never use the value.
    banished: IdVec<SegmentId, bool>,
    hints: Grouped<VReg, (Hint, f32)>,
    /// The first register that each web was granted.
    chosen: IdVec<VReg, Option<Reg>>,
    occupancy: IdVec<Block, Occupancy>,
    outlooks: IdVec<Block, Outlook>,
    turn: u32,
    granted: RegSet,
}

impl<'a> Planner<'a> {
    fn new(
        mir: &'a Mir,
        flow: &'a Flow,
        webs: &'a Webs,
        liveness: &'a mut Liveness,
        code_cost: f32,
    ) -> Self {
        let occupancy = (liveness.demands.as_slice().iter())
            .map(|demand| Occupancy {
                room: Class::ALL.map(|class| {
                    mir.registers.of(class).len().saturating_sub(demand.peak[class as usize].0)
                        as u8
                }),
                ..Occupancy::default()
            })
            .collect();
        Self {
            mir,
            flow,
            webs,
            code_cost,
            pool: Vec::with_capacity(liveness.segments.len()),
            banished: IdVec::filled(false, liveness.segments.len()),
            hints: hints(mir, flow, webs, liveness),
            chosen: IdVec::filled(None, mir.vregs.len()),
            occupancy,
            outlooks: IdVec::filled(Outlook::default(), mir.blocks.len()),
            turn: 0,
            granted: RegSet::EMPTY,
            liveness,
        }
    }

    fn candidates(&mut self) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for (leader, life) in self.liveness.lives.iter() {
            if life.reach == Reach::Tracked && self.webs.leader(leader) == leader {
                let start = self.pool.len();
                for member in self.webs.members(leader) {
                    self.pool.extend(self.liveness.segment_ids(member));
                }
                candidates.push(Candidate { leader, start, end: self.pool.len(), rounds: 0 });
            }
        }
        candidates
    }

    fn segments(&self, candidate: &Candidate) -> impl Iterator<Item = (SegmentId, &Segment)> {
        self.pool[candidate.start..candidate.end]
            .iter()
            .map(|&id| (id, &self.liveness.segments[id]))
    }

    /// The segments that may still be granted a register.
    fn open_segments(&self, candidate: &Candidate) -> impl Iterator<Item = &Segment> {
        self.segments(candidate)
            .filter(|&(id, segment)| segment.home.is_none() && !self.banished[id])
            .map(|(_, segment)| segment)
    }

    fn frequency(&self, block: Block) -> f32 {
        self.flow.frequencies.block(block)
    }

    /// What a register saves in one segment.
    fn benefit(&self, segment: &Segment) -> f32 {
        let is_stored = segment.from != ENTRY && !self.mir.is_constant(segment.vreg);
        let uses = segment.uses.count.min(1) as f32 + 0.1 * segment.uses.count.min(8) as f32;
        self.frequency(segment.block) * (uses + f32::from(is_stored))
    }

    /// Orders like the benefit, discounted for how long the register is tied up.
    fn priority(&self, candidate: &Candidate) -> u32 {
        let (mut benefit, mut extent) = (0.0, f32::MIN_POSITIVE);
        for segment in self.open_segments(candidate) {
            benefit += self.benefit(segment);
            let insts = &self.mir.blocks[segment.block].insts;
            let length =
                segment.to.min(insts.end + 1).saturating_sub(segment.from.max(insts.start));
            extent += self.frequency(segment.block) * (length + 1) as f32;
        }
        (benefit / extent.sqrt()).to_bits()
    }

    /// Where a loop has more live values than registers, sends those that it never uses to
    /// memory for the whole loop, the least valuable first.
    fn relieve_loops(&mut self, candidates: &mut [Candidate]) {
        let loops = &self.flow.loops;
        let mut excess = self.excess_pressure();
        if excess.as_slice().iter().flatten().all(|&excess| excess == 0) {
            return;
        }
        candidates.sort_by_cached_key(|candidate| self.priority(candidate));
        let mut used_in = IdVec::<Loop, VReg>::filled(VReg::NONE, loops.len());
        let mut banished_from = used_in.clone();
        for candidate in candidates {
            let (web, class) = (candidate.leader, self.mir.class(candidate.leader) as usize);
            for (_, segment) in self.segments(candidate) {
                let is_touched = segment.uses.count > 0 || segment.from != ENTRY;
                let mut around = loops.innermost(segment.block).filter(|_| is_touched);
                while let Some(id) = around.filter(|&id| used_in[id] != web) {
                    used_in[id] = web;
                    around = loops.parent(id);
                }
            }
            for &segment in &self.pool[candidate.start..candidate.end] {
                let Some(id) = loops.innermost(self.liveness.segments[segment].block) else {
                    continue;
                };
                if used_in[id] != web && banished_from[id] != web && excess[id][class] > 0 {
                    excess[id][class] -= 1;
                    banished_from[id] = web;
                }
                self.banished[segment] = banished_from[id] == web;
            }
        }
    }

    /// How many values too many are live in the frequent blocks of each loop.
    fn excess_pressure(&self) -> IdVec<Loop, [u32; Class::COUNT]> {
        let (loops, registers) = (&self.flow.loops, &self.mir.registers);
        let excess_in = |block: Block, class: Class, calls_matter: bool| {
            let demand = &self.liveness.demands[block];
            let (mut entering, mut leaving, mut crossing) = (0u32, 0, 0u32);
            for segment in self.liveness.segments_in(block) {
                if self.mir.class(segment.vreg) == class {
                    entering += u32::from(segment.from == ENTRY);
                    leaving += u32::from(segment.to == EXIT);
                    crossing += u32::from(calls_matter && segment.crosses(demand.calls.first));
                }
            }
            let pressure = entering.max(leaving) + demand.peak[class as usize].0;
            let preserved = registers.of(class) - demand.clobbered;
            (pressure.saturating_sub(registers.of(class).len()))
                .max(crossing.saturating_sub(preserved.len()))
        };
        (loops.iter())
            .map(|id| {
                Class::ALL.map(|class| {
                    let share = |block| self.frequency(block) / self.frequency(loops.header(id));
                    (loops.own_blocks(id).iter())
                        .filter(|&&block| share(block) >= FREQUENT_CALL / 4.0)
                        .map(|&block| excess_in(block, class, share(block) >= FREQUENT_CALL))
                        .max()
                        .unwrap_or(0)
                })
            })
            .collect()
    }

    /// The registers that other webs hold somewhere in `segment`.
    #[inline]
    fn taken(&self, segment: &Segment) -> RegSet {
        let occupancy = &self.occupancy[segment.block];
        let mut taken = match (segment.from, segment.to) {
            (ENTRY, EXIT) => return occupancy.at_entry | occupancy.at_exit,
            (ENTRY, _) => occupancy.at_entry,
            _ => occupancy.at_exit,
        };
        for other in occupancy.partial.iter().map(|&id| &self.liveness.segments[id]) {
            if other.overlaps(segment) {
                taken |= other.home;
            }
        }
        taken
    }

    #[inline]
    fn crosses_call(&self, segment: &Segment) -> bool {
        let calls = self.liveness.demands[segment.block].calls;
        segment.crosses(calls.first) || segment.crosses(calls.last)
    }

    /// The point at which the block's own values would push this one out of any register.
    #[inline]
    fn squeeze(&self, segment: &Segment, class: Class) -> Option<Point> {
        let (_, peak) = self.liveness.demands[segment.block].peak[class as usize];
        (self.occupancy[segment.block].room[class as usize] == 0 && segment.crosses(peak))
            .then_some(peak)
    }

    /// Gives the web one register. Says whether what is left of it should try again.
    fn place(&mut self, candidate: &mut Candidate) -> bool {
        let class = self.mir.class(candidate.leader);
        let Some((reg, is_unobstructed)) = self.choose(candidate, class) else { return false };
        if is_unobstructed {
            for index in candidate.start..candidate.end {
                self.grant(self.pool[index], reg, true);
            }
            return false;
        }
        if candidate.rounds == 0 {
            let (cfg, segments) = (&self.flow.cfg, &self.liveness.segments);
            self.pool[candidate.start..candidate.end]
                .sort_unstable_by_key(|&id| (cfg.position(segments[id].block), segments[id].from));
        }
        candidate.rounds += 1;
        self.grant_where_it_pays(candidate, reg, class)
            && candidate.rounds < MAX_ROUNDS
            && self.open_segments(candidate).any(|segment| segment.uses.count > 0)
    }

    /// The cheapest register, and whether the web can keep it throughout.
    fn choose(&self, candidate: &Candidate, class: Class) -> Option<(Reg, bool)> {
        let registers = self.mir.registers.of(class);
        // A value pushed out of a block that is hotter than its uses returns at the exits.
        let hottest = (self.open_segments(candidate))
            .filter(|segment| segment.uses.count > 0 || segment.from != ENTRY)
            .fold(0.0, |hottest, segment| self.frequency(segment.block).max(hottest));
        let mut costs = [0.0; Reg::LIMIT];
        let mut charge = |regs: RegSet, cost: f32| {
            (regs & registers).iter().for_each(|reg| costs[reg.index()] += cost);
        };
        let (mut obstructed, mut available) = (RegSet::EMPTY, RegSet::EMPTY);
        // Nearly all calls destroy the same registers, so their costs are added up first.
        let (mut destroyed, mut call_cost) = (RegSet::EMPTY, 0.0);
        for (id, segment) in self.segments(candidate) {
            if segment.home.is_some() || self.banished[id] {
                obstructed = registers;
                continue;
            }
            let demand = &self.liveness.demands[segment.block];
            let frequency = self.frequency(segment.block).min(hottest);
            let taken = self.taken(segment);
            let passes_through = segment.from == ENTRY && segment.to == EXIT;
            charge(
                taken,
                self.benefit(segment) + frequency * if passes_through { 0.5 } else { 1.0 },
            );
            charge(demand.fixed - taken, frequency * MOVE_COST);
            if self.crosses_call(segment) {
                let reloads = segment.uses.count.clamp(1, demand.calls.count);
                call_cost += (frequency * CALL_CROSSING_COST + self.code_cost) * reloads as f32;
                destroyed |= demand.clobbered;
            }
            obstructed |= if self.squeeze(segment, class).is_some() { registers } else { taken };
            available |= registers - taken;
        }
        charge(destroyed, call_cost);
        charge(self.mir.registers.callee_saved - self.granted, SAVE_AND_RESTORE_COST);
        for &(hint, frequency) in &self.hints[candidate.leader] {
            let reg = match hint {
                Hint::Reg(reg) => Some(reg),
                Hint::Web(other) => self.chosen[other],
            };
            charge(reg.into(), -frequency * MOVE_COST);
        }
        // Among equals, callee-saved registers are left for the values that need them.
        let callee_saved = self.mir.registers.callee_saved;
        let in_order = (available - callee_saved).iter().chain((available & callee_saved).iter());
        let best = in_order.min_by(|a, b| costs[a.index()].total_cmp(&costs[b.index()]))?;
        Some((best, !(obstructed | destroyed).contains(best)))
    }

    /// The first and last point in `segment` at which the value must leave `reg`. `None` if there
    /// is no such point.
    fn barriers(&self, segment: &Segment, reg: Reg, class: Class) -> Option<(Point, Point)> {
        let demand = &self.liveness.demands[segment.block];
        if demand.clobbered.contains(reg) && self.crosses_call(segment) {
            return Some((demand.calls.first, demand.calls.last));
        }
        self.squeeze(segment, class).map(|peak| (peak, peak))
    }

    /// Whether the segment could be in a register after this round.
    fn is_eligible(&self, id: SegmentId, reg: Reg) -> bool {
        let segment = &self.liveness.segments[id];
        segment.home.is_some() || !self.banished[id] && !self.taken(segment).contains(reg)
    }

    /// The chance, from the exit of `block`, of a use before the value must leave the register.
    fn wanted_after(&self, block: Block) -> f32 {
        let successors = self.mir.blocks[block].successors.iter();
        (successors.zip(self.flow.frequencies.probabilities(block)))
            .map(|(&successor, chance)| (&self.outlooks[successor], chance))
            .filter(|(outlook, _)| outlook.turn == self.turn)
            .map(|(outlook, chance)| outlook.wanted * chance)
            .sum()
    }

    /// The chance that the value arrives at `block` in a register. A phi's argument from another
    /// web has to be put somewhere anyway, so it counts as held.
    fn held_before(&self, block: Block) -> f32 {
        let (mut held, mut total) = (0.0, f32::MIN_POSITIVE);
        for &from in self.flow.cfg.predecessors(block) {
            let (frequency, outlook) =
                (edge_frequency(self.mir, self.flow, from, block), &self.outlooks[from]);
            held += frequency * if outlook.turn == self.turn { outlook.held } else { 1.0 };
            total += frequency;
        }
        held / total
    }

    /// Says whether anything was granted. Each direction is swept twice, to go round loops.
    fn grant_where_it_pays(&mut self, candidate: &Candidate, reg: Reg, class: Class) -> bool {
        self.turn += 1;
        let mut eligible = SmallVec::<[_; 32]>::new();
        for index in candidate.start..candidate.end {
            let id = self.pool[index];
            let segment = self.liveness.segments[id];
            self.outlooks[segment.block] = Outlook { turn: self.turn, wanted: 0.0, held: 0.0 };
            if self.is_eligible(id, reg) {
                let barriers = self.barriers(&segment, segment.home.unwrap_or(reg), class);
                eligible.push((id, segment, barriers, None));
            }
        }
        let sweeps = if self.flow.loops.is_empty() { 1 } else { 2 };
        for _ in 0..sweeps {
            for (_, segment, barriers, _) in eligible.iter().rev().filter(|e| e.1.from == ENTRY) {
                self.outlooks[segment.block].wanted = match barriers {
                    Some((first, _)) => f32::from(segment.uses.first <= *first),
                    None if segment.uses.count > 0 => 1.0,
                    None => self.wanted_after(segment.block),
                };
            }
        }
        for (_, segment, ..) in eligible.iter().filter(|e| e.1.to == EXIT) {
            self.outlooks[segment.block].held = 1.0;
        }
        for _ in 0..sweeps {
            for (_, segment, barriers, decision) in &mut eligible {
                *decision = self.decide(segment, *barriers);
            }
        }
        eligible.retain(|(_, segment, _, decision)| segment.home.is_none() && decision.is_some());
        for &(id, _, _, decision) in &eligible {
            self.grant(id, reg, decision == Some(true));
        }
        !eligible.is_empty()
    }

    /// `None` if a register is no use in `segment`, or else whether to enter the block in it.
    fn decide(&mut self, segment: &Segment, barriers: Option<(Point, Point)>) -> Option<bool> {
        let block = segment.block;
        let wanted = self.outlooks[block].wanted;
        let enters = match segment.home {
            Some(_) => segment.enters_at_home,
            None => {
                segment.from == ENTRY && wanted > NEGLIGIBLE && {
                    let held = self.held_before(block);
                    let is_join = self.flow.cfg.predecessors(block).len() > 1;
                    if is_join { held + wanted > 1.0 } else { held > 0.5 }
                }
            }
        };
        let is_computed = segment.from != ENTRY && !self.mir.is_constant(segment.vreg);
        let is_held = enters || is_computed || segment.uses.count > 0;
        if segment.to == EXIT {
            let survives = barriers.is_none_or(|(_, last)| segment.uses.last > last);
            self.outlooks[block].held = f32::from(is_held && survives);
        }
        let is_useful = enters || segment.uses.count > 0 || self.wanted_after(block) > NEGLIGIBLE;
        (is_held && is_useful).then_some(enters)
    }

    fn grant(&mut self, id: SegmentId, reg: Reg, enters_at_home: bool) {
        let segment = &mut self.liveness.segments[id];
        (segment.home, segment.enters_at_home) = (Some(reg), enters_at_home);
        let occupancy = &mut self.occupancy[segment.block];
        if segment.from == ENTRY {
            occupancy.at_entry |= reg;
        }
        if segment.to == EXIT {
            occupancy.at_exit |= reg;
        }
        if segment.from != ENTRY || segment.to != EXIT {
            occupancy.partial.push(id);
        }
        let class = self.mir.class(segment.vreg) as usize;
        if segment.crosses(self.liveness.demands[segment.block].peak[class].1) {
            occupancy.room[class] = occupancy.room[class].saturating_sub(1);
        }
        self.chosen[self.webs.leader(segment.vreg)].get_or_insert(reg);
        self.granted |= reg;
    }
}

/// For each web, the registers that would save it a move, and how often.
fn hints(mir: &Mir, flow: &Flow, webs: &Webs, liveness: &Liveness) -> Grouped<VReg, (Hint, f32)> {
    let is_tracked = |vreg| liveness.lives[vreg].reach == Reach::Tracked;
    let mut hints = Vec::new();
    let relate = |hints: &mut Vec<_>, values: [VReg; 2], frequency| {
        let [a, b] = values.map(|vreg| webs.leader(vreg));
        hints.extend([(a, (Hint::Web(b), frequency)), (b, (Hint::Web(a), frequency))]);
    };
    for affinity in &webs.broken {
        relate(&mut hints, affinity.values, affinity.frequency);
    }
    for &block in flow.cfg.order() {
        let frequency = flow.frequencies.block(block);
        for operands in mir.insts_of(block).map(|inst| mir.operands_of(inst)) {
            for operand in operands {
                match operand.constraint {
                    Constraint::Fixed(reg) if is_tracked(operand.vreg) => {
                        hints.push((webs.leader(operand.vreg), (Hint::Reg(reg), frequency)));
                    }
                    Constraint::Reuse(index) if is_tracked(operand.vreg) => {
                        let source = operands[usize::from(index)].vreg;
                        if is_tracked(source) {
                            relate(&mut hints, [operand.vreg, source], frequency);
                        }
                    }
                    _ => {}
                }
            }
        }
    }
    Grouped::new(mir.vregs.len(), &hints)
}
