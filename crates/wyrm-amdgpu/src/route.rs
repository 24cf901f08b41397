//! The way that a wave takes through a structurized function.
//!
//! Blocks are put in an order in which only the latch of a loop leads backward, and in which each
//! loop, and all that a block dominates, is contiguous. The wave goes through them in that order.
//! Lanes that it cannot take along wait at a later block, which *gathers* them when the wave gets
//! there. The wave never passes a block where lanes may be waiting, and skips one that has none.

use std::collections::BTreeSet;

use wyrm_analysis::{Loops, Uniformity};
use wyrm_ir::{Block, Cfg, Dominators, Function, Grouped, IdVec};

#[derive(Clone, Debug)]
pub struct Stop {
    pub block: Block,
    pub gather: Option<Gather>,
    /// The gathering stops whose masks are set up at the end of this one.
    pub anchored: Vec<u32>,
    /// The next stop where lanes may be waiting, on the way in and on the way out.
    pub next_on_entry: Option<u32>,
    pub next_on_exit: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Gather {
    /// The first stop that may run while lanes wait.
    pub from: u32,
    /// The last stop that all of those lanes pass, once each time that they come here.
    pub anchor: u32,
    /// Every lane that leaves the anchor comes here, so none needs to be noted on the way.
    pub is_complete: bool,
}

pub struct Route {
    pub stops: Vec<Stop>,
    pub position: IdVec<Block, u32>,
}

impl Route {
    pub fn new(
        f: &Function,
        (cfg, dominators, loops): (&Cfg, &Dominators, &Loops),
        uniformity: &Uniformity,
    ) -> Self {
        let anchor_of = |block: Block| {
            let mut above =
                std::iter::successors(dominators.parent(block), |&it| dominators.parent(it));
            above.find(|&it| loops.innermost(it).is_none_or(|id| loops.contains(id, block)))
        };
        let pairs: Vec<_> =
            cfg.order().iter().filter_map(|&block| Some((anchor_of(block)?, block))).collect();
        let children = Grouped::new(f.block_count(), &pairs);
        let mut route = Self { stops: Vec::new(), position: IdVec::filled(0, f.block_count()) };
        let (mut anchors, mut work) = (Vec::new(), vec![(Block::ENTRY, 0)]);
        while let Some((block, anchor)) = work.pop() {
            let position = route.stops.len() as u32;
            route.position[block] = position;
            let anchored = Vec::new();
            route.stops.push(Stop {
                block,
                gather: None,
                anchored,
                next_on_entry: None,
                next_on_exit: None,
            });
            anchors.push(anchor);
            work.extend(children[block].iter().rev().map(|&child| (child, position)));
        }
        let gathers = route.candidates(f, cfg, loops, &anchors);
        while route.find_gathers(f, cfg, uniformity, &gathers) {}
        for position in 0..route.stops.len() {
            if let Some(gather) = route.stops[position].gather {
                route.stops[gather.anchor as usize].anchored.push(position as u32);
            }
        }
        route
    }

    /// What each stop would be like if it gathered.
    fn candidates(&self, f: &Function, cfg: &Cfg, loops: &Loops, anchors: &[u32]) -> Vec<Gather> {
        let furthest =
            |stop: &Stop| f.successors(stop.block).iter().map(|&to| self.position[to]).max();
        // How far the edges reach from each stop, and then from all that is anchored at it too.
        let mut own: Vec<u32> = self.stops.iter().map(|stop| furthest(stop).unwrap_or(0)).collect();
        let mut whole = own.clone();
        for (position, &anchor) in anchors.iter().enumerate().rev() {
            whole[anchor as usize] = whole[anchor as usize].max(whole[position]);
        }
        let candidate = |(stop, position): (&Stop, u32)| {
            let anchor = anchors[position as usize];
            let is_complete = own[anchor as usize] <= position;
            if position > 0 {
                own[anchor as usize] = own[anchor as usize].max(whole[position as usize]);
            }
            let start = |&from: &Block| {
                let around = std::iter::successors(loops.innermost(from), |&id| loops.parent(id));
                let left = around.take_while(|&id| !loops.contains(id, stop.block)).last();
                left.map_or(self.position[from] + 1, |id| self.position[loops.header(id)])
            };
            let from = cfg.predecessors(stop.block).iter().map(start).min().unwrap_or(0);
            Gather { from, anchor, is_complete }
        };
        self.stops.iter().zip(0..).map(candidate).collect()
    }

    /// Follows the wave once, and says whether more stops turned out to gather.
    fn find_gathers(
        &mut self,
        f: &Function,
        cfg: &Cfg,
        uniformity: &Uniformity,
        candidates: &[Gather],
    ) -> bool {
        let known =
            self.stops.iter().zip(0..).filter_map(|(stop, at)| Some((stop.gather?.from, at)));
        let mut starts: BTreeSet<(u32, u32)> = known.collect();
        let (mut waiting, mut has_changed) = (BTreeSet::new(), false);
        let mut ahead = Vec::new();
        for at in 0..self.stops.len() as u32 {
            while starts.first().is_some_and(|start| start.0 <= at) {
                waiting.extend(starts.pop_first().map(|start| start.1));
            }
            waiting.remove(&at);
            let (block, next) = (self.stops[at as usize].block, waiting.first().copied());
            let is_divergent =
                uniformity.is_divergent(f.terminator(block)) && f.successors(block).len() > 1;
            ahead.clear();
            ahead.extend(
                f.successors(block).iter().map(|&to| self.position[to]).filter(|&to| to > at),
            );
            for &to in &ahead {
                let stop = &mut self.stops[to as usize];
                let goes_straight_on = to == at + 1
                    && cfg.predecessors(stop.block).len() == 1
                    && candidates[to as usize].anchor == at;
                if stop.gather.is_none()
                    && (is_divergent && !goes_straight_on || next.is_some_and(|next| next < to))
                {
                    stop.gather = Some(candidates[to as usize]);
                    starts.insert((candidates[to as usize].from, to));
                    has_changed = true;
                }
            }
            let parked =
                ahead.iter().copied().filter(|&to| self.stops[to as usize].gather.is_some());
            let next_on_exit = parked.chain(next).min();
            (self.stops[at as usize].next_on_entry, self.stops[at as usize].next_on_exit) =
                (next, next_on_exit);
        }
        has_changed
    }
}
