//! Groups each phi with those of its arguments that are never live at the same time as it.
//!
//! The members of a web behave like one variable: they are planned together and share a spill
//! slot, so an edge between them usually needs no code. The hottest edges are joined first.

use wyrm_ir::{Block, IdVec};

use super::liveness::{Liveness, Reach};
use crate::flow::Flow;
use crate::mir::{Mir, VReg};

/// In a block with more live values than this, they are all assumed to overlap.
const CROWDED_BLOCK: usize = 256;
/// Segments that may be compared, for each one that exists.
const COMPARISONS_PER_SEGMENT: usize = 256;

/// A phi and one of its arguments, which are best kept in the same place.
#[derive(Clone, Copy, Debug)]
pub struct Affinity {
    pub values: [VReg; 2],
    pub frequency: f32,
}

pub struct Webs {
    members: IdVec<VReg, Member>,
    /// The affinities whose values are in different webs.
    pub broken: Vec<Affinity>,
}

#[derive(Clone, Copy)]
struct Member {
    leader: VReg,
    /// The members of a web form a ring.
    next: VReg,
    /// For a leader, how many segments its web has.
    size: u32,
}

impl Webs {
    pub fn new(mir: &Mir, flow: &Flow, liveness: &Liveness) -> Self {
        let mut affinities = affinities(mir, flow, liveness);
        if affinities.is_empty() {
            return Self { members: IdVec::default(), broken: affinities };
        }
        let alone = |v| Member { leader: v, next: v, size: liveness.segment_ids(v).len() as u32 };
        let mut webs = Self { members: mir.vregs.ids().map(alone).collect(), broken: Vec::new() };
        let mut budget = COMPARISONS_PER_SEGMENT * liveness.segments.len();
        affinities.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
        affinities.retain(|affinity| {
            let [mut small, mut large] = affinity.values.map(|vreg| webs.leader(vreg));
            if webs.members[small].size > webs.members[large].size {
                (small, large) = (large, small);
            }
            let apart = small != large && webs.overlap(liveness, small, large, &mut budget);
            if small != large && !apart {
                webs.join(small, large);
            }
            apart
        });
        webs.broken = affinities;
        webs
    }

    /// The member that stands for the whole web of `vreg`.
    #[inline]
    pub fn leader(&self, vreg: VReg) -> VReg {
        self.members.get(vreg).map_or(vreg, |member| member.leader)
    }

    pub fn members(&self, leader: VReg) -> impl Iterator<Item = VReg> {
        std::iter::successors(Some(leader), move |&member| {
            Some(self.members.get(member)?.next).filter(|&next| next != leader)
        })
    }

    fn overlap(&self, liveness: &Liveness, small: VReg, large: VReg, budget: &mut usize) -> bool {
        self.members(small).flat_map(|member| liveness.segments_of(member)).any(|segment| {
            let mut others = liveness.segments_in(segment.block);
            *budget = budget.saturating_sub(others.len());
            *budget == 0
                || others.len() > CROWDED_BLOCK
                || others.any(|other| self.leader(other.vreg) == large && other.overlaps(segment))
        })
    }

    fn join(&mut self, small: VReg, large: VReg) {
        let mut member = small;
        while self.members[member].leader == small {
            self.members[member].leader = large;
            member = self.members[member].next;
        }
        let Member { next, size, .. } = self.members[small];
        self.members[small].next = std::mem::replace(&mut self.members[large].next, next);
        self.members[large].size += size;
    }
}

fn affinities(mir: &Mir, flow: &Flow, liveness: &Liveness) -> Vec<Affinity> {
    let is_tracked = |vreg| liveness.lives[vreg].reach == Reach::Tracked && !mir.is_constant(vreg);
    let mut affinities = Vec::new();
    for &block in flow.cfg.order() {
        for &phi in mir.phis_of(block).iter().filter(|phi| is_tracked(phi.result)) {
            for (index, &from) in flow.cfg.predecessors(block).iter().enumerate() {
                let argument = mir.argument(phi, index);
                if is_tracked(argument) {
                    let frequency = edge_frequency(mir, flow, from, block);
                    affinities.push(Affinity { values: [phi.result, argument], frequency });
                }
            }
        }
    }
    affinities
}

/// How often control passes from `from` to `to`. For a wide switch this is an estimate, so that
/// it takes constant time.
pub fn edge_frequency(mir: &Mir, flow: &Flow, from: Block, to: Block) -> f32 {
    match mir.blocks[from].successors[..] {
        [_] => flow.frequencies.block(from),
        [first, _] => flow.frequencies.edge(from, usize::from(first != to)),
        ref all => flow.frequencies.block(from) / all.len() as f32,
    }
}
