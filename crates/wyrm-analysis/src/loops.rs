//! The forest of natural loops.
//!
//! A loop is a header and the blocks that reach one of its back edges without passing it. A cycle
//! with several entries has no header, and is no loop. Inner loops are found first and then
//! stepped over as one node, so the cost is close to linear at any depth of nesting.

use wyrm_ir::{Block, Cfg, Dominators, Id, IdVec, define_id};

define_id! {
    /// One of a function's [`Loops`]. A loop's number is above that of every loop around it.
    pub struct Loop = "loop";
}

const NONE: Loop = Loop(u32::MAX);

#[derive(Clone, Debug, Default)]
pub struct Loops {
    nodes: IdVec<Loop, Node>,
    /// Empty if there are no loops.
    innermost: IdVec<Block, Loop>,
    /// Each loop's own blocks in reverse postorder, followed by those of the loops inside it.
    blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    header: Block,
    parent: Loop,
    depth: u32,
    /// Where the loop starts in `blocks`.
    first: u32,
    own_size: u32,
    size: u32,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let latches = |header| {
            let predecessors = cfg.predecessors(header).iter().copied();
            predecessors.filter(move |&from| dominators.dominates(header, from))
        };
        let nodes: IdVec<Loop, Node> = (cfg.order().iter())
            .filter(|&&block| latches(block).next().is_some())
            .map(|&header| Node { header, parent: NONE, depth: 1, first: 0, own_size: 1, size: 0 })
            .collect();
        if nodes.is_empty() {
            return Self::default();
        }
        let innermost = IdVec::filled(NONE, cfg.block_count());
        let mut loops = Self { nodes, innermost, blocks: Vec::new() };
        let mut outermost: IdVec<Loop, Loop> = loops.nodes.ids().collect();
        let mut work = Vec::new();
        for id in loops.nodes.ids().rev() {
            let header = loops.nodes[id].header;
            loops.innermost[header] = id;
            work.extend(latches(header));
            while let Some(block) = work.pop() {
                if loops.innermost[block] == NONE {
                    loops.innermost[block] = id;
                    loops.nodes[id].own_size += 1;
                    work.extend(cfg.predecessors(block));
                    continue;
                }
                let inner = find_root(&mut outermost, loops.innermost[block]);
                if inner != id {
                    (outermost[inner], loops.nodes[inner].parent) = (id, id);
                    work.extend(cfg.predecessors(loops.nodes[inner].header));
                }
            }
        }
        loops.list_blocks(cfg);
        loops
    }

    fn list_blocks(&mut self, cfg: &Cfg) {
        for id in self.nodes.ids().rev() {
            self.nodes[id].size += self.nodes[id].own_size;
            if let Some(parent) = self.parent(id) {
                self.nodes[parent].size += self.nodes[id].size;
            }
        }
        // A loop is filled from its end: inner loops first, then its own blocks.
        let mut free_end = IdVec::<Loop, u32>::filled(0, self.nodes.len());
        let mut total = 0;
        for id in self.nodes.ids() {
            let size = self.nodes[id].size;
            if let Some(parent) = self.parent(id) {
                free_end[parent] -= size;
                self.nodes[id].first = free_end[parent];
                self.nodes[id].depth = self.nodes[parent].depth + 1;
            } else {
                self.nodes[id].first = total;
                total += size;
            }
            free_end[id] = self.nodes[id].first + size;
        }
        self.blocks = vec![Block::NONE; total as usize];
        for &block in cfg.order().iter().rev() {
            if let Some(id) = self.innermost(block) {
                free_end[id] -= 1;
                self.blocks[free_end[id] as usize] = block;
            }
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Every loop, each before those inside it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        (0..self.nodes.len()).map(Loop::new)
    }

    /// The innermost loop around `block`. A block added since the analysis is in none.
    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost.get(block).copied().filter(|&id| id != NONE)
    }

    #[inline]
    pub fn header(&self, id: Loop) -> Block {
        self.nodes[id].header
    }

    #[inline]
    pub fn is_header(&self, block: Block) -> bool {
        self.innermost(block).is_some_and(|id| self.header(id) == block)
    }

    #[inline]
    pub fn parent(&self, id: Loop) -> Option<Loop> {
        Some(self.nodes[id].parent).filter(|&parent| parent != NONE)
    }

    /// How many loops are around `block`.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |id| self.nodes[id].depth)
    }

    /// Whether `inner` is `outer` or is inside it.
    #[inline]
    pub fn encloses(&self, outer: Loop, inner: Loop) -> bool {
        self.nodes[inner].first.wrapping_sub(self.nodes[outer].first) < self.nodes[outer].size
    }

    #[inline]
    pub fn contains(&self, id: Loop, block: Block) -> bool {
        self.innermost(block).is_some_and(|inner| self.encloses(id, inner))
    }

    /// The loop's [own blocks](Self::own_blocks), then those of the loops inside it.
    pub fn blocks(&self, id: Loop) -> &[Block] {
        &self.blocks[self.nodes[id].first as usize..][..self.nodes[id].size as usize]
    }

    /// The blocks whose innermost loop is `id`, in reverse postorder: the header is first.
    pub fn own_blocks(&self, id: Loop) -> &[Block] {
        &self.blocks(id)[..self.nodes[id].own_size as usize]
    }

    pub fn is_innermost(&self, id: Loop) -> bool {
        self.nodes[id].own_size == self.nodes[id].size
    }
}

/// Union-find with path halving.
fn find_root(links: &mut IdVec<Loop, Loop>, mut id: Loop) -> Loop {
    while links[id] != id {
        links[id] = links[links[id]];
        id = links[id];
    }
    id
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_nested_loops_and_skips_irreducible_cycles() {
        let graph: [&[u32]; 7] = [&[1], &[2], &[2, 3], &[1, 4, 5], &[5], &[4, 6], &[]];
        let graph = graph.map(|targets| targets.iter().copied().map(Block).collect::<Vec<_>>());
        let cfg = Cfg::of_graph(graph.len(), |block| &graph[block.index()]);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let depths: Vec<_> = (0..7).map(|block| loops.depth(Block(block))).collect();
        assert_eq!(depths, [0, 1, 2, 1, 0, 0, 0]);
        assert_eq!(loops.blocks(Loop(0)), [Block(1), Block(3), Block(2)]);
        assert!(loops.contains(Loop(0), Block(2)) && !loops.contains(Loop(1), Block(3)));
    }
}
