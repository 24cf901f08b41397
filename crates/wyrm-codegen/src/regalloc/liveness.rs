//! Where each value is live, and what each block demands of the registers.
//!
//! A value that stays inside its block needs nothing here. For any other we climb from each use
//! to the definition, making one [`Segment`] for each block on the way, so the cost is the size
//! of the answer. Once that passes a budget, long-lived values are left untracked.

use std::ops::Range;

use wyrm_ir::{Block, Grouped, IdVec, define_id};

use crate::flow::Flow;
use crate::mir::{Constraint, InstFlags, InstId, Mir, VReg};
use crate::registers::{Class, Reg, RegSet};

const SEGMENTS_PER_INST: usize = 16;
const SEGMENTS_ALWAYS_ALLOWED: usize = 1 << 18;
/// How many blocks a value may span after the budget is spent.
const SHORT_LIFE: usize = 8;

/// A position in a block: an instruction's id plus one, or one of the two ends.
pub type Point = u32;
pub const ENTRY: Point = 0;
pub const EXIT: Point = u32::MAX;

#[inline]
pub fn point(inst: InstId) -> Point {
    inst.0 + 1
}

define_id! {
    pub struct SegmentId = "segment";
}

/// The part of one block in which a value is live. It touches at least one end of the block.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub vreg: VReg,
    pub block: Block,
    pub from: Point,
    pub to: Point,
    pub uses: Uses,
    /// The register that the plan reserves for the value here.
    pub home: Option<Reg>,
    /// The plan wants the value in its home when the block starts.
    pub enters_at_home: bool,
}

impl Segment {
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.from < other.to && other.from < self.to
    }

    /// Whether the value is live both before and after `at`.
    #[inline]
    pub fn crosses(&self, at: Point) -> bool {
        self.from < at && at < self.to
    }
}

/// The instructions of one block that read a value.
#[derive(Clone, Copy, Debug)]
pub struct Uses {
    pub count: u32,
    pub first: Point,
    pub last: Point,
}

impl Uses {
    const NONE: Self = Self { count: 0, first: EXIT, last: ENTRY };

    #[inline]
    fn add(&mut self, at: Point) {
        *self = Self { count: self.count + 1, first: self.first.min(at), last: at };
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Used only in the block that defines it, or a constant that each block makes for itself.
    Local,
    /// It has segments.
    Tracked,
    /// It is in its slot from its definition on.
    Untracked,
}

#[derive(Clone, Debug)]
pub struct Life {
    pub block: Block,
    /// [`ENTRY`] for a phi.
    pub def: Point,
    /// The uses in the defining block.
    pub uses: Uses,
    pub reach: Reach,
    segments: Range<u32>,
}

/// What a block needs apart from the values that cross its boundaries.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demand {
    pub calls: Uses,
    pub clobbered: RegSet,
    /// Registers that instructions other than calls insist on.
    pub fixed: RegSet,
    /// The most local values of each class that are live at once, and the point after which.
    pub peak: [(u32, Point); Class::COUNT],
}

impl Default for Uses {
    fn default() -> Self {
        Self::NONE
    }
}

pub struct Liveness {
    pub lives: IdVec<VReg, Life>,
    pub segments: IdVec<SegmentId, Segment>,
    pub demands: IdVec<Block, Demand>,
    by_block: Grouped<Block, SegmentId>,
}

impl Liveness {
    /// Without `track`, every value that crosses a block boundary is untracked.
    pub fn new(mir: &Mir, flow: &Flow, track: bool) -> Self {
        let (mut lives, far_uses) = scan(mir, flow);
        let mut tracer = Tracer {
            flow,
            segments: IdVec::with_capacity(if track { 4 * flow.cfg.order().len() } else { 0 }),
            latest: IdVec::filled(SegmentId(u32::MAX), if track { mir.blocks.len() } else { 0 }),
            pending: Vec::new(),
            budget: SEGMENTS_ALWAYS_ALLOWED + SEGMENTS_PER_INST * mir.insts.len(),
        };
        for (vreg, life) in lives.iter_mut().filter(|(_, life)| life.reach == Reach::Tracked) {
            if !(track && tracer.trace(vreg, life, &far_uses[vreg])) {
                life.reach = if mir.is_constant(vreg) { Reach::Local } else { Reach::Untracked };
            }
        }
        let segments = tracer.segments;
        let pairs: Vec<_> = segments.iter().map(|(id, segment)| (segment.block, id)).collect();
        let demands =
            if segments.is_empty() { IdVec::default() } else { demands(mir, flow, &lives) };
        Self { lives, segments, demands, by_block: Grouped::new(mir.blocks.len(), &pairs) }
    }

    #[inline]
    pub fn segment_ids(&self, vreg: VReg) -> impl ExactSizeIterator<Item = SegmentId> + use<> {
        self.lives[vreg].segments.clone().map(SegmentId)
    }

    #[inline]
    pub fn segments_of(&self, vreg: VReg) -> impl ExactSizeIterator<Item = &Segment> {
        self.segment_ids(vreg).map(|id| &self.segments[id])
    }

    #[inline]
    pub fn segments_in(&self, block: Block) -> impl ExactSizeIterator<Item = &Segment> {
        self.by_block[block].iter().map(|&id| &self.segments[id])
    }

    #[inline]
    pub fn is_phi(&self, segment: &Segment) -> bool {
        segment.from == ENTRY && self.lives[segment.vreg].block == segment.block
    }
}

/// Finds each definition, and the uses outside its block. A phi's argument is used at the
/// [`EXIT`] of the predecessor.
fn scan(mir: &Mir, flow: &Flow) -> (IdVec<VReg, Life>, Grouped<VReg, (Block, Point)>) {
    let unborn = |block| Life {
        block,
        def: EXIT - 1,
        uses: Uses::NONE,
        reach: Reach::Local,
        segments: 0..0,
    };
    let mut lives: IdVec<VReg, Life> = (mir.vregs.as_slice().iter())
        .map(|info| unborn(info.recipe.map_or(Block::NONE, |recipe| recipe.available_after)))
        .collect();
    let mut far_uses = Vec::with_capacity(mir.insts.len() / 2);
    for &block in flow.cfg.order() {
        for &phi in mir.phis_of(block) {
            lives[phi.result] = Life { def: ENTRY, reach: Reach::Tracked, ..unborn(block) };
        }
        for inst in mir.insts_of(block) {
            for operand in mir.operands_of(inst) {
                let life = &mut lives[operand.vreg];
                if !operand.is_use() {
                    (life.block, life.def) = (block, point(inst));
                } else if life.block == block {
                    life.uses.add(point(inst));
                } else if life.block != Block::NONE {
                    life.reach = Reach::Tracked;
                    far_uses.push((operand.vreg, (block, point(inst))));
                } else {
                    debug_assert!(mir.is_constant(operand.vreg), "{operand:?} has no definition");
                }
            }
        }
    }
    for &block in flow.cfg.order() {
        for &phi in mir.phis_of(block) {
            for (index, &from) in flow.cfg.predecessors(block).iter().enumerate() {
                let argument = mir.argument(phi, index);
                if !mir.is_constant(argument) {
                    lives[argument].reach = Reach::Tracked;
                    far_uses.push((argument, (from, EXIT)));
                }
            }
        }
    }
    (lives, Grouped::new(mir.vregs.len(), &far_uses))
}

struct Tracer<'a> {
    flow: &'a Flow,
    segments: IdVec<SegmentId, Segment>,
    /// The segment most recently made for each block.
    latest: IdVec<Block, SegmentId>,
    /// Blocks that the value enters live, and whose predecessors are still to be visited.
    pending: Vec<Block>,
    budget: usize,
}

impl Tracer<'_> {
    /// Makes the segments of one value, or none if they would exceed the budget.
    fn trace(&mut self, vreg: VReg, life: &mut Life, far_uses: &[(Block, Point)]) -> bool {
        let first = self.segments.len();
        let defining = self.segment(vreg, life.block);
        (defining.from, defining.uses) = (life.def, life.uses);
        defining.to = life.uses.last.max(life.def + 1);
        self.pending.clear();
        for &(block, at) in far_uses {
            let segment = self.segment(vreg, block);
            segment.to = segment.to.max(at);
            if at != EXIT {
                segment.uses.add(at);
            }
        }
        let limit = first + self.budget.max(SHORT_LIFE);
        while self.segments.len() <= limit
            && let Some(block) = self.pending.pop()
        {
            for &from in self.flow.cfg.predecessors(block) {
                self.segment(vreg, from).to = EXIT;
            }
        }
        self.budget = self.budget.saturating_sub(self.segments.len() - first);
        if self.segments.len() > limit {
            self.segments.truncate(first);
            return false;
        }
        life.segments = first as u32..self.segments.len() as u32;
        true
    }

    /// The segment of `vreg` in `block`, which starts out as live on entry only.
    #[inline]
    fn segment(&mut self, vreg: VReg, block: Block) -> &mut Segment {
        let known = self.segments.get(self.latest[block]);
        if !known.is_some_and(|segment| segment.vreg == vreg && segment.block == block) {
            self.latest[block] = self.segments.push(Segment {
                vreg,
                block,
                from: ENTRY,
                to: ENTRY,
                uses: Uses::NONE,
                home: None,
                enters_at_home: false,
            });
            self.pending.push(block);
        }
        &mut self.segments[self.latest[block]]
    }
}

fn demands(mir: &Mir, flow: &Flow, lives: &IdVec<VReg, Life>) -> IdVec<Block, Demand> {
    let mut demands = IdVec::filled(Demand::default(), mir.blocks.len());
    for &block in flow.cfg.order() {
        let demand = &mut demands[block];
        let mut live = [0u32; Class::COUNT];
        for inst in mir.insts_of(block) {
            let at = point(inst);
            // Counted just before the instruction (with the constants it needs) and just after.
            let (mut before, mut unused) = (live, [0; Class::COUNT]);
            let mut last_dead = VReg::NONE;
            for operand in mir.operands_of(inst) {
                let (life, class) = (&lives[operand.vreg], mir.class(operand.vreg) as usize);
                if life.reach != Reach::Local {
                    continue;
                } else if !operand.is_use() {
                    live[class] += 1;
                    unused[class] += u32::from(life.uses.count == 0);
                } else if life.block != block {
                    before[class] += 1;
                } else if life.uses.last == at && operand.vreg != last_dead {
                    live[class] = live[class].saturating_sub(1);
                    last_dead = operand.vreg;
                }
            }
            for class in 0..Class::COUNT {
                if before[class].max(live[class]) > demand.peak[class].0 {
                    demand.peak[class] = (before[class].max(live[class]), at);
                }
                live[class] = live[class].saturating_sub(unused[class]);
            }
            if mir.insts[inst].flags.contains(InstFlags::CONSTRAINED) {
                demand.add_constraints(mir, inst);
            }
        }
    }
    demands
}

impl Demand {
    fn add_constraints(&mut self, mir: &Mir, inst: InstId) {
        let clobbers = mir.insts[inst].clobbers;
        if !clobbers.is_empty() {
            self.calls.add(point(inst));
            self.clobbered |= clobbers;
        } else if !mir.insts[inst].flags.contains(InstFlags::SILENT) {
            for operand in mir.operands_of(inst) {
                if let Constraint::Fixed(reg) = operand.constraint {
                    self.fixed |= reg;
                }
            }
        }
    }
}
