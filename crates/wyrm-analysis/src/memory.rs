//! The states that memory goes through, in the manner of MemorySSA.
//!
//! Each instruction that may write makes a new state from the one before, and a block whose
//! predecessors end in different states starts with a merge of them. Asking whether some bytes
//! are the same in two states walks back from the later one, and meets only writes.

use wyrm_ir::{Access, Block, Cfg, Function, Id, IdVec, Module, Value, define_id};

use crate::effects::memory_access;

define_id! {
    /// All of memory, at some point in a function.
    pub struct MemoryState = "memory";
}

#[derive(Clone, Copy, Debug)]
enum Node {
    Write {
        inst: Value,
        before: MemoryState,
    },
    /// The start of a block. That of the entry has nothing before it.
    Merge(Block),
}

/// A position in a block, for a pass that walks it forward.
#[derive(Clone, Copy, Debug, Default)]
pub struct MemoryCursor {
    pub state: MemoryState,
    next_write: MemoryState,
}

#[derive(Debug)]
pub struct MemoryGraph<'a> {
    cfg: &'a Cfg,
    /// Each state, and the last walk that met it.
    nodes: IdVec<MemoryState, (Node, u32)>,
    starts: IdVec<Block, MemoryCursor>,
    ends: IdVec<Block, MemoryState>,
    walks: u32,
    work: Vec<MemoryState>,
}

impl<'a> MemoryGraph<'a> {
    pub fn new(module: &Module, f: &Function, cfg: &'a Cfg) -> Self {
        let mut nodes = IdVec::with_capacity(3 * cfg.order().len());
        let mut starts = IdVec::filled(MemoryCursor::default(), cfg.block_count());
        let mut ends = IdVec::filled(MemoryState(u32::MAX), cfg.block_count());
        for &block in cfg.order() {
            let mut state = match cfg.predecessors(block) {
                [first, rest @ ..] if rest.iter().all(|&from| ends[from] == ends[*first]) => {
                    ends[*first]
                }
                _ => nodes.push((Node::Merge(block), 0)),
            };
            starts[block] = MemoryCursor { state, next_write: MemoryState::new(nodes.len()) };
            for &inst in f.insts(block) {
                if memory_access(module, f, inst).contains(Access::WRITE) {
                    state = nodes.push((Node::Write { inst, before: state }, 0));
                }
            }
            ends[block] = state;
        }
        Self { cfg, nodes, starts, ends, walks: 0, work: Vec::new() }
    }

    #[inline]
    pub fn start_of(&self, block: Block) -> MemoryCursor {
        self.starts[block]
    }

    #[inline]
    pub fn end_of(&self, block: Block) -> MemoryState {
        self.ends[block]
    }

    /// Whether `inst`, the next instruction of its block after `cursor`, may write.
    #[inline]
    pub fn is_write(&self, cursor: MemoryCursor, inst: Value) -> bool {
        matches!(self.nodes.get(cursor.next_write), Some((Node::Write { inst: write, .. }, _)) if *write == inst)
    }

    /// Moves `cursor` past `inst`, the next instruction of its block.
    #[inline]
    pub fn step(&self, cursor: &mut MemoryCursor, inst: Value) {
        if self.is_write(*cursor, inst) {
            let next = cursor.next_write;
            *cursor = MemoryCursor { state: next, next_write: MemoryState(next.0 + 1) };
        }
    }

    /// Lets `new` do the writing of the next write after `cursor`.
    pub fn substitute(&mut self, cursor: MemoryCursor, new: Value) {
        if let (Node::Write { inst, .. }, _) = &mut self.nodes[cursor.next_write] {
            *inst = new;
        }
    }

    /// Whether no write between `earlier` and `later` is one that `matters`. The point with the
    /// `earlier` state dominates the other. Gives up, and says no, after `budget` steps.
    pub fn is_unchanged(
        &mut self,
        earlier: MemoryState,
        later: MemoryState,
        mut budget: usize,
        mut matters: impl FnMut(Value) -> bool,
    ) -> bool {
        self.walks += 1;
        self.nodes[earlier].1 = self.walks;
        self.work.clear();
        self.work.push(later);
        while let Some(state) = self.work.pop() {
            let (node, walk) = &mut self.nodes[state];
            if std::mem::replace(walk, self.walks) == self.walks {
                continue;
            }
            match *node {
                Node::Write { inst, before } if budget > 0 && !matters(inst) => {
                    budget -= 1;
                    self.work.push(before);
                }
                Node::Merge(block)
                    if (1..=budget).contains(&self.cfg.predecessors(block).len()) =>
                {
                    let predecessors = self.cfg.predecessors(block);
                    budget -= predecessors.len() / 2;
                    self.work.extend(predecessors.iter().map(|&from| self.ends[from]));
                }
                _ => return false,
            }
        }
        true
    }
}
