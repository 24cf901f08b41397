//! The dominator tree.
//!
//! Immediate dominators come from the iterative algorithm of Cooper, Harvey and Kennedy, which
//! needs one round for a reducible graph. Numbering the tree then makes each query two compares.

use crate::cfg::Cfg;
use crate::id::{Block, IdVec};

#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: IdVec<Block, Node>,
    preorder: Vec<Block>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: Block,
    depth: u32,
    /// The block's subtree is `preorder[first..first + size]`.
    first: u32,
    size: u32,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let order = cfg.order();
        let parents = immediate_dominators(cfg);
        let mut sizes = vec![1u32; order.len()];
        for index in (1..order.len()).rev() {
            sizes[parents[index] as usize] += sizes[index];
        }

        let unreachable = Node { parent: Block::NONE, depth: 0, first: u32::MAX, size: 0 };
        let mut nodes = IdVec::filled(unreachable, cfg.block_count());
        let mut preorder = vec![Block::ENTRY; order.len()];
        nodes[Block::ENTRY] = Node { first: 0, size: sizes[0], ..unreachable };
        // Once a block is placed, its size turns into the offset of its next child.
        sizes[0] = 1;
        for (index, &block) in order.iter().enumerate().skip(1) {
            let (parent_index, size) = (parents[index] as usize, sizes[index]);
            let parent = order[parent_index];
            let first = nodes[parent].first + sizes[parent_index];
            nodes[block] = Node { parent, depth: nodes[parent].depth + 1, first, size };
            preorder[first as usize] = block;
            sizes[parent_index] += size;
            sizes[index] = 1;
        }
        Self { nodes, preorder }
    }

    /// The immediate dominator; `None` for the entry and for unreachable blocks.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        Some(self.nodes[block].parent).filter(|&parent| parent != Block::NONE)
    }

    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block].depth
    }

    /// Whether every path to `b` passes through `a`. False if either is unreachable.
    #[inline]
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        self.nodes[b].first.wrapping_sub(self.nodes[a].first) < self.nodes[a].size
    }

    /// The reachable blocks, each followed by those it dominates. Siblings are in reverse
    /// postorder, so in a reducible graph a block comes after all its forward predecessors.
    #[inline]
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The index of a reachable block in [`Self::preorder`].
    #[inline]
    pub fn preorder_index(&self, block: Block) -> u32 {
        self.nodes[block].first
    }

    /// A reachable block, then all others that it dominates.
    pub fn subtree(&self, block: Block) -> &[Block] {
        let Node { first, size, .. } = self.nodes[block];
        &self.preorder[first as usize..][..size as usize]
    }

    /// The blocks that a reachable block dominates immediately.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> {
        let mut rest = &self.subtree(block)[1..];
        std::iter::from_fn(move || {
            let &child = rest.first()?;
            rest = &rest[self.nodes[child].size as usize..];
            Some(child)
        })
    }

    /// The deepest block that dominates two reachable blocks.
    pub fn common(&self, mut a: Block, b: Block) -> Block {
        while !self.dominates(a, b) {
            a = self.nodes[a].parent;
        }
        a
    }
}

/// The immediate dominator of each block, both as positions in the order.
fn immediate_dominators(cfg: &Cfg) -> Vec<u32> {
    const UNKNOWN: u32 = u32::MAX;
    let order = cfg.order();
    let mut parents = vec![UNKNOWN; order.len()];
    parents[0] = 0;
    let intersect = |parents: &[u32], mut a: u32, mut b: u32| {
        while a != b {
            if a > b { a = parents[a as usize] } else { b = parents[b as usize] }
        }
        a
    };

    // Forward edges first. Taking the latest predecessor first climbs a long chain only once.
    let mut cyclic = Vec::new();
    for (&block, index) in order.iter().zip(0..).skip(1) {
        let mut parent = UNKNOWN;
        for from in cfg.predecessors(block).iter().rev().map(|&from| cfg.position(from)) {
            if from >= index {
                cyclic.push((from, index));
            } else {
                parent = if parent == UNKNOWN { from } else { intersect(&parents, parent, from) };
            }
        }
        parents[index as usize] = parent;
    }
    // An edge back to a dominator changes nothing, and a reducible graph has no other kind.
    if all_reach_ancestors(&parents, &cyclic) {
        return parents;
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, &block) in order.iter().enumerate().skip(1) {
            let positions = cfg.predecessors(block).iter().rev().map(|&from| cfg.position(from));
            let parent = positions.reduce(|a, b| intersect(&parents, a, b)).unwrap_or(0);
            changed |= std::mem::replace(&mut parents[index], parent) != parent;
        }
    }
    parents
}

/// Whether each edge leads from a node of the tree `parents` to itself or an ancestor.
fn all_reach_ancestors(parents: &[u32], edges: &[(u32, u32)]) -> bool {
    if edges.is_empty() {
        return true;
    }
    // Inner loops come first, and what has been climbed is skipped next time.
    let mut shortcuts = parents.to_vec();
    edges.iter().rev().all(|&(mut node, target)| {
        while node > target {
            node = std::mem::replace(&mut shortcuts[node as usize], target);
        }
        node == target
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `to` can be reached from the entry without entering `avoided`.
    fn reaches(graph: &[Vec<Block>], avoided: Block, to: Block) -> bool {
        let (mut seen, mut stack) = (vec![false; graph.len()], vec![Block::ENTRY]);
        while let Some(block) = stack.pop() {
            if block != avoided && !std::mem::replace(&mut seen[block.0 as usize], true) {
                stack.extend(&graph[block.0 as usize]);
            }
        }
        seen[to.0 as usize]
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let blocks = random.u32(2..12);
            let graph: Vec<Vec<Block>> = (0..blocks)
                .map(|_| (0..random.u32(0..4)).map(|_| Block(random.u32(1..blocks))).collect())
                .collect();
            let cfg = Cfg::of_graph(graph.len(), |block| &graph[block.0 as usize]);
            let dominators = Dominators::new(&cfg);
            for &a in cfg.order() {
                for &b in cfg.order() {
                    assert_eq!(dominators.dominates(a, b), !reaches(&graph, a, b), "{graph:?}");
                }
            }
        }
    }
}
