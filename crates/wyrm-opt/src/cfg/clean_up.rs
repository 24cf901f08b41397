//! Tidies the control-flow graph: merges blocks, bypasses empty ones, drops edges that lead only
//! to `unreachable`, and applies [`flatten`](super::flatten), [`switches`](super::switches),
//! [`unwinding`](super::unwinding) and, if asked, [`share`](super::share).
//!
//! Blocks are taken in order, and a change puts the blocks just before it back on the list. Every
//! change removes a block, an edge or an instruction, so the pass is linear.

use wyrm_analysis::effects::always_continues;
use wyrm_ir::{Block, IdSet, Module, Opcode, UseCounts, Value};

use super::graph::{Blocks, Graph};
use crate::unit::Unit;

/// A chain of empty blocks passes its predecessors on from each to the next, up to this many.
const MAX_BYPASSED: usize = 24;

pub(super) struct CleanUp<'a> {
    pub module: &'a Module,
    pub g: Graph<'a>,
    /// Never too low. A value made by this pass may have no entry.
    pub uses: UseCounts,
    headers: IdSet<Block>,
    /// The blocks that common code has been sunk to, if code is being shared at all.
    joins: Option<IdSet<Block>>,
    work: Vec<Block>,
    pub buffer: Vec<Value>,
}

pub(crate) fn run(unit: &mut Unit) -> bool {
    clean_up(unit, false)
}

/// Sharing code hides constants from the inliner, so the schedule asks for it only at the end.
pub(crate) fn run_and_share(unit: &mut Unit) -> bool {
    clean_up(unit, true)
}

fn clean_up(unit: &mut Unit, shares: bool) -> bool {
    let flow = unit.flow();
    let order = flow.cfg.order();
    if order.len() == 1 {
        return false;
    }
    let mut pass = CleanUp {
        module: unit.module,
        uses: unit.f.use_counts(),
        g: Graph::new(unit.f, &flow.cfg),
        headers: IdSet::default(),
        joins: shares.then(IdSet::default),
        work: order.iter().rev().copied().collect(),
        buffer: Vec::new(),
    };
    order
        .iter()
        .filter(|&&block| flow.starts_cycle(block))
        .for_each(|&b| _ = pass.headers.insert(b));
    let mut changed = shares && pass.unite_blocks(order, unit.level.prefers_size());
    while let Some(block) = pass.work.pop() {
        let mut improved = false;
        while !pass.g.insts(block).is_empty() && pass.improve(block) {
            improved = true;
        }
        if improved && let &[from] = pass.g.predecessors(block) {
            pass.work.push(from);
        }
        changed |= improved;
    }
    if changed {
        unit.edges_changed();
        unit.f.sweep();
    }
    changed
}

impl CleanUp<'_> {
    fn improve(&mut self, block: Block) -> bool {
        if block != Block::ENTRY && self.g.predecessors(block).is_empty() {
            let is_cheap = self.g.successors(block).iter().all(|&to| !self.g.is_crowded(to));
            if is_cheap {
                self.g.delete(block);
            }
            return is_cheap;
        }
        match self.g.ending(block) {
            Opcode::Jump => self.merge(block) || self.bypass(block) || self.share_end(block),
            Opcode::Branch => {
                self.trim_branch(block)
                    || self.chain(block)
                    || self.joins.is_some() && self.hoist_common(block)
                    || self.flatten(block)
            }
            Opcode::Switch => self.trim_switch(block),
            Opcode::Invoke => self.lower_invoke(block),
            _ => false,
        }
    }

    /// Each join is tried once, when the last of its predecessors has been cleaned up.
    fn share_end(&mut self, block: Block) -> bool {
        let join = self.g.successors(block)[0];
        let Some(joins) = &mut self.joins else { return false };
        self.g.predecessors(join).last() == Some(&block)
            && !self.headers.contains(join)
            && joins.insert(join)
            && self.sink_common(join)
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.headers.contains(block)
    }

    /// Puts these blocks back on the list, and what leads to them.
    pub fn revisit(&mut self, blocks: &[Block]) {
        for &block in blocks {
            self.work.extend(self.g.predecessors(block).first());
        }
        self.work.extend(blocks);
    }

    pub fn set_uses(&mut self, value: Value, count: u32) {
        self.uses.resize(self.g.value_count(), u32::MAX);
        self.uses[value] = count;
    }

    pub fn add_uses(&mut self, value: Value, count: u32) {
        if let Some(uses) = self.uses.as_mut_slice().get_mut(value.0 as usize) {
            *uses = uses.saturating_add(count);
        }
    }

    pub fn use_count(&self, value: Value) -> u32 {
        self.uses.get(value).copied().unwrap_or(u32::MAX)
    }

    /// Whether `block` can only be entered from `from`.
    pub fn follows_only(&self, block: Block, from: Block) -> bool {
        self.g.predecessors(block) == [from] && block != from && self.g.label(block).is_none()
    }

    /// Replaces the phis of a block that has one predecessor.
    pub fn drop_phis(&mut self, block: Block) {
        for index in 0..self.g.phi_count(block) {
            let phi = self.g.insts(block)[index];
            if self.g.opcode(phi) == Opcode::Phi {
                let (value, ty) = (self.g.resolve(self.g.operands(phi)[0]), self.g.ty(phi));
                // A phi is its own operand only in a cycle that nothing leads to.
                let value = if value == phi { self.g.poison(ty) } else { value };
                self.add_uses(value, self.use_count(phi));
                self.g.replace(phi, value);
            }
        }
    }

    fn merge(&mut self, block: Block) -> bool {
        let next = self.g.successors(block)[0];
        if !self.follows_only(next, block)
            || self.g.successors(next).iter().any(|&to| self.g.is_crowded(to))
        {
            return false;
        }
        self.drop_phis(next);
        self.g.absorb(block, next, &mut self.buffer);
        true
    }

    /// Sends the predecessors of a block that only jumps straight to its successor.
    fn bypass(&mut self, block: Block) -> bool {
        let (g, next) = (&self.g, self.g.successors(block)[0]);
        let sources = g.predecessors(block);
        // The block before a loop's header, and the one that ends it, are kept as the only ones.
        let shapes_loop = self.headers.contains(block)
            || self.headers.contains(next) && (sources.len() > 1 || g.phi_count(block) > 0);
        if g.body(block).next_back().is_some()
            || block == Block::ENTRY
            || block == next
            || shapes_loop
            || g.label(block).is_some()
            || sources.len() > MAX_BYPASSED
            || g.is_crowded(next)
            || !self.phis_only_feed(block, next)
        {
            return false;
        }
        let through = |g: &Graph, phi, from| match g.operand_from(phi, block) {
            value if g.block_of(value) == block => g.operand_from(value, from),
            value => value,
        };
        let agrees = |&from: &Block| {
            g.can_redirect(from)
                && (!g.predecessors(next).contains(&from)
                    || g.phis(next).all(|phi| g.operand_from(phi, from) == through(g, phi, from)))
        };
        if !sources.iter().all(agrees) {
            return false;
        }
        for from in Blocks::from_slice(sources) {
            let uses = &mut self.uses;
            self.g.link(from, next, |g, phi| {
                let value = through(g, phi, from);
                if let Some(count) = uses.as_mut_slice().get_mut(value.0 as usize) {
                    *count = count.saturating_add(1);
                }
                value
            });
            self.g.redirect(from, block, next);
            // A large switch is not worth another look for each of its cases.
            self.work.extend((self.g.successors(from).len() <= 8).then_some(from));
        }
        self.g.skip(block);
        true
    }

    /// Whether the phis of `block` are used by those of `next` and by nothing else.
    fn phis_only_feed(&self, block: Block, next: Block) -> bool {
        let g = &self.g;
        let uses: u64 = g.phis(block).map(|phi| u64::from(self.use_count(phi))).sum();
        let fed = g.phis(next).filter(|&phi| g.block_of(g.operand_from(phi, block)) == block);
        uses == 0 || uses == fed.count() as u64
    }

    /// Whether entering `block` is undefined behaviour.
    pub fn is_dead_end(&self, block: Block) -> bool {
        self.g.ending(block) == Opcode::Unreachable
            && self.g.body(block).rev().all(|inst| always_continues(self.module, &self.g, inst))
    }

    fn trim_branch(&mut self, block: Block) -> bool {
        let &[if_true, if_false] = self.g.successors(block) else { return false };
        let condition = self.g.resolve(self.g[self.g.terminator(block)].arg(0));
        let target = match self.g.as_u64(condition) {
            Some(0) => if_false,
            Some(_) => if_true,
            None if if_true == if_false || self.is_dead_end(if_false) => if_true,
            None if self.is_dead_end(if_true) => if_false,
            None => return false,
        };
        self.g.jump_instead(block, target);
        true
    }
}
