//! Decides which assignments still hold when a block starts.
//!
//! One holds if it does on every way in, or if the ways differ just as the operands of a phi do.
//! There is no iteration: at the top of a loop, a variable that the loop assigns needs such a phi.

use std::ops::Range;

use smallvec::SmallVec;
use wyrm_analysis::Loop;
use wyrm_ir::{Block, Function, Grouped, IdVec, Value};

use super::events::{Assignment, AssignmentId, Event, Lag, PieceId, Variables};
use crate::flow::Flow;
use crate::mir::VReg;

/// A phi is looked for only among this many, with at most this many ways in.
const MAX_PHIS: usize = 32;
const MAX_WAYS: usize = 8;
/// How many blocks before the end of a loop are searched for a variable's last assignment.
const MAX_BLOCKS_BACK: usize = 4;
/// With more missing writes than this, no stack object is trusted for the rest of the function.
pub const MAX_LAGS: usize = 256;

pub type Lags = SmallVec<[Lag; 2]>;

pub struct Joins<'a> {
    f: &'a Function,
    flow: &'a Flow,
    variables: &'a Variables,
    /// Those of `variables`, then those that phis stand for.
    pub assignments: IdVec<AssignmentId, Assignment>,
    /// The assignments that hold at the end of each block that has been passed, and its lags.
    exits: IdVec<Block, (Range<usize>, Lags)>,
    pool: Vec<(PieceId, AssignmentId)>,
    /// Where each block's events are.
    pub events: IdVec<Block, Range<usize>>,
    /// The blocks that assign each piece, in reverse postorder.
    assigning: Grouped<PieceId, Block>,
    /// The writes that are still missing at the end of their blocks.
    long_lags: Vec<(Block, Lag)>,
    /// For each piece: the first way's assignment, how many ways have one, and whether they differ.
    votes: IdVec<PieceId, (AssignmentId, u32, bool)>,
}

impl<'a> Joins<'a> {
    pub fn new(
        f: &'a Function,
        flow: &'a Flow,
        variables: &'a Variables,
        assignments: IdVec<AssignmentId, Assignment>,
    ) -> Self {
        let mut events = IdVec::filled(0..0, f.block_count());
        let (mut assigning, mut long_lags, mut start) = (Vec::new(), Vec::new(), 0);
        for group in variables.events.chunk_by(|a, b| a.0 == b.0) {
            let block = group[0].0;
            events[block] = start..start + group.len();
            start += group.len();
            for &(.., event) in group {
                match event {
                    Event::Assign(piece, _) => assigning.push((piece, block)),
                    Event::Lags(lag) if long_lags.len() <= MAX_LAGS => long_lags.push((block, lag)),
                    Event::CatchesUp(lag) if long_lags.len() <= MAX_LAGS => {
                        long_lags.retain(|&other| other != (block, lag));
                    }
                    _ => {}
                }
            }
        }
        Self {
            f,
            flow,
            variables,
            assignments,
            exits: IdVec::filled(Default::default(), f.block_count()),
            pool: Vec::with_capacity(4 * f.block_count()),
            events,
            assigning: Grouped::new(variables.pieces.len(), &assigning),
            long_lags,
            votes: IdVec::filled(Default::default(), variables.pieces.len()),
        }
    }

    pub fn leave(
        &mut self,
        block: Block,
        holding: impl Iterator<Item = (PieceId, AssignmentId)>,
        lags: &Lags,
    ) {
        let start = self.pool.len();
        self.pool.extend(holding);
        self.exits[block].0 = start..self.pool.len();
        if !lags.is_empty() {
            self.exits[block].1.clone_from(lags);
        }
    }

    fn at_exit(&self, block: Block) -> &[(PieceId, AssignmentId)] {
        &self.pool[self.exits[block].0.clone()]
    }

    /// Whether there are too many missing writes to tell which cross the end of a loop.
    pub fn has_too_many_lags(&self) -> bool {
        self.long_lags.len() > MAX_LAGS
    }

    /// The writes that may be missing when `block` starts.
    pub fn lags(&self, block: Block) -> Lags {
        let (Flow { cfg, loops, .. }, mut lags) = (self.flow, Lags::new());
        if self.long_lags.is_empty() {
            return lags;
        }
        let ways = cfg.predecessors(block);
        let starts_cycle = ways.last().is_some_and(|&from| cfg.is_retreating(from, block));
        let own = loops.innermost(block).filter(|_| loops.is_header(block));
        let around = self.long_lags.iter().take_while(|_| starts_cycle);
        let around = around.filter(|(at, _)| own.is_none_or(|id| loops.contains(id, *at)));
        for lag in ways.iter().flat_map(|&from| &self.exits[from].1).chain(around.map(|it| &it.1)) {
            if lags.len() <= MAX_LAGS && !lags.contains(lag) {
                lags.push(*lag);
            }
        }
        lags
    }

    /// Appends the assignments that hold when `block` starts, with the instruction `start`.
    pub fn enter(&mut self, block: Block, start: u32, out: &mut Vec<(PieceId, AssignmentId)>) {
        let Flow { cfg, loops, .. } = self.flow;
        let ways = cfg.predecessors(block);
        let (earlier, latches) =
            ways.split_at(ways.partition_point(|&it| !cfg.is_retreating(it, block)));
        let own = loops.innermost(block).filter(|_| loops.is_header(block));
        let is_natural = |&latch: &Block| own.is_some_and(|id| loops.contains(id, latch));
        match earlier {
            [only] if latches.is_empty() => return out.extend(self.at_exit(*only)),
            [_, ..] if latches.iter().all(is_natural) => self.count_votes(earlier),
            _ => return,
        }
        let span = own.map(|id| {
            let last = loops.blocks(id).iter().map(|&inner| cfg.position(inner)).max();
            (id, cfg.position(block)..=last.unwrap_or(0))
        });
        for index in self.exits[earlier[0]].0.clone() {
            let piece = self.pool[index].0;
            let (first, count, differs) = self.votes[piece];
            if count as usize != earlier.len() || start >= self.variables.pieces[piece].end {
                continue;
            }
            if !differs && span.clone().is_none_or(|(id, span)| !self.is_assigned(piece, id, span))
            {
                out.push((piece, first));
            } else if ways.len() <= MAX_WAYS
                && let Some(merged) = self.through_phi(block, start, first)
            {
                out.push((piece, self.assignments.push(merged)));
            }
        }
    }

    fn count_votes(&mut self, ways: &[Block]) {
        for &(piece, assignment) in &self.pool[self.exits[ways[0]].0.clone()] {
            self.votes[piece] = (assignment, 1, false);
        }
        // The count of a piece that the first way lacks is never read.
        for &from in &ways[1..] {
            for &(piece, assignment) in &self.pool[self.exits[from].0.clone()] {
                let (first, count, differs) = &mut self.votes[piece];
                *count += 1;
                *differs = *differs
                    || *first != assignment
                        && !self.assignments[*first].is_equivalent(&self.assignments[assignment]);
            }
        }
    }

    /// `span` holds the positions of all the loop's blocks in reverse postorder.
    fn is_assigned(&self, piece: PieceId, id: Loop, span: std::ops::RangeInclusive<u32>) -> bool {
        let Flow { cfg, loops, .. } = self.flow;
        self.variables.pieces[piece].overlaps.iter().chain([&piece]).any(|&piece| {
            let blocks = &self.assigning[piece];
            let first = blocks.partition_point(|&block| cfg.position(block) < *span.start());
            let within = blocks[first..].iter().take_while(|&&it| span.contains(&cfg.position(it)));
            within.copied().any(|block| loops.contains(id, block))
        })
    }

    /// The assignment of a phi of `block` that agrees with those on all the ways in.
    fn through_phi(&self, block: Block, start: u32, first: AssignmentId) -> Option<Assignment> {
        let (f, cfg, first) = (self.f, &self.flow.cfg, &self.assignments[first]);
        f.phis(block).next()?;
        // Most often the block's first events assign the piece anyway.
        let events = &self.variables.events[self.events[block].clone()];
        let starting = events.iter().take(MAX_PHIS).take_while(|it| it.1 == start);
        if starting
            .into_iter()
            .any(|it| matches!(it.2, Event::Assign(piece, _) if piece == first.piece))
        {
            return None;
        }
        let mut values = SmallVec::<[(Block, Value); MAX_WAYS]>::new();
        for &from in cfg.predecessors(block) {
            let last = if cfg.is_retreating(from, block) {
                self.last_assignment(from, first.piece)?
            } else {
                self.at_exit(from).iter().find(|it| it.0 == first.piece)?.1
            };
            let last = Some(&self.assignments[last]).filter(|it| it.has_same_form(first))?;
            let [value, Value::NONE] = last.values else { return None };
            values.push((from, value));
        }
        // A counter may have been widened, and then starts from a constant of another type.
        let is_same =
            |a, b| a == b || f.as_i64(a).is_some_and(|number| f.as_i64(b) == Some(number));
        let widest = values.iter().map(|it| f.ty(it.1).bits()).max()?;
        let phi = f.phis(block).take(MAX_PHIS).find(|&phi| {
            f.ty(phi).bits() == widest
                && values.iter().all(|&(from, value)| {
                    f.incoming_from(phi, from).is_some_and(|operand| is_same(operand, value))
                })
        })?;
        let vreg = Some(self.variables.values.vregs[phi]).filter(|&vreg| vreg != VReg::NONE)?;
        Some(Assignment {
            values: [phi, Value::NONE],
            vregs: [vreg, VReg::NONE],
            home: None,
            ..*first
        })
    }

    /// What a piece is at the end of a block that has not been passed yet, if that is plain to see.
    fn last_assignment(&self, mut block: Block, piece: PieceId) -> Option<AssignmentId> {
        let overlaps = &self.variables.pieces[piece].overlaps;
        for _ in 0..MAX_BLOCKS_BACK {
            for &(.., event) in self.variables.events[self.events[block].clone()].iter().rev() {
                match event {
                    Event::Assign(other, assignment) if other == piece => return assignment,
                    Event::Assign(other, _) if overlaps.contains(&other) => return None,
                    _ => {}
                }
            }
            let &[only] = self.flow.cfg.predecessors(block) else { return None };
            block = only;
        }
        None
    }
}
