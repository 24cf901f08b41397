//! A snapshot of a control-flow graph: its reachable blocks in order, and their predecessors.

use crate::function::Function;
use crate::id::{Block, Grouped, IdVec};

const UNREACHABLE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct Cfg {
    order: Vec<Block>,
    position: IdVec<Block, u32>,
    predecessors: Grouped<Block, Block>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        Self::of_graph(function.block_count(), |block| function.successors(block))
    }

    /// The same for any graph that starts at [`Block::ENTRY`], such as machine code's.
    pub fn of_graph<'a>(blocks: usize, successors: impl Fn(Block) -> &'a [Block]) -> Self {
        let mut position = IdVec::filled(UNREACHABLE, blocks);
        let mut order = Vec::with_capacity(blocks);
        let mut stack = Vec::with_capacity(blocks.min(64));
        stack.push((Block::ENTRY, successors(Block::ENTRY)));
        position[Block::ENTRY] = 0;
        // Visiting the last successor first puts the first one first in the reversed order.
        while let Some((block, unvisited)) = stack.last_mut() {
            match unvisited.split_off_last() {
                Some(&next) if position[next] == UNREACHABLE => {
                    position[next] = 0;
                    stack.push((next, successors(next)));
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();

        // `position` briefly holds each block's latest predecessor, to skip repeated edges.
        let mut edges = Vec::with_capacity(2 * order.len());
        for &block in &order {
            for &successor in successors(block) {
                if std::mem::replace(&mut position[successor], block.0 + 1) != block.0 + 1 {
                    edges.push((successor, block));
                }
            }
        }
        for (&block, index) in order.iter().zip(0..) {
            position[block] = index;
        }
        Self { order, position, predecessors: Grouped::new(blocks, &edges) }
    }

    /// The reachable blocks in reverse postorder: each comes after all that dominate it.
    #[inline]
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The length of a table indexed by block.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.position.len()
    }

    /// The index of a reachable block in [`Self::order`].
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.position[block]
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.position[block] != UNREACHABLE
    }

    /// The distinct, reachable predecessors of `block`, in reverse postorder.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }

    /// Whether an edge goes backward in the order, and so closes a cycle.
    #[inline]
    pub fn is_retreating(&self, from: Block, to: Block) -> bool {
        self.position[to] <= self.position[from]
    }
}
