//! Basic blocks and the edges between them.

use smallvec::SmallVec;

use super::Function;
use crate::id::{Block, BlockLabel, Id, Value};
use crate::inst::Inst;
use crate::opcode::Opcode;
use crate::types::Type;

#[derive(Clone, Debug, Default)]
pub(super) struct BlockData {
    /// Most blocks are short, and then cost no allocation and no cache miss.
    pub(super) insts: SmallVec<[Value; 8]>,
    pub(super) edges: Edges,
    pub(super) label: Option<BlockLabel>,
}

/// Where a block's terminator can go, in the order that its [`Opcode`] describes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edges {
    pub targets: SmallVec<[Block; 4]>,
    /// Branch weights: one for each target, or none.
    pub weights: SmallVec<[u32; 4]>,
}

impl Edges {
    #[inline]
    pub fn to(targets: &[Block]) -> Self {
        Self { targets: SmallVec::from_slice(targets), weights: SmallVec::new() }
    }
}

impl Function {
    #[inline]
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// The length of a table indexed by this function's blocks, deleted ones included.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// Every block. A deleted block is empty and has no edges, in or out.
    #[inline]
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<> {
        (0..self.blocks.len()).map(Block::new)
    }

    #[inline]
    pub fn insts(&self, block: Block) -> &[Value] {
        &self.blocks[block].insts
    }

    /// How many instructions are in blocks.
    pub fn inst_count(&self) -> usize {
        self.blocks.as_slice().iter().map(|block| block.insts.len()).sum()
    }

    /// The block that holds `value`, or [`Block::NONE`] for constants and parameters.
    #[inline]
    pub fn block_of(&self, value: Value) -> Block {
        self.block_of[value]
    }

    /// The number of phis that start `block`, with any dead instructions before or among them.
    #[inline]
    pub fn phi_count(&self, block: Block) -> usize {
        let mut count = 0;
        for (index, &inst) in self.insts(block).iter().enumerate() {
            match self.opcode(inst) {
                Opcode::Phi => count = index + 1,
                Opcode::Forward | Opcode::Removed => {}
                _ => break,
            }
        }
        count
    }

    /// The live phis of `block`.
    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Value> {
        let live = self.insts(block).iter().copied().filter(|&inst| !self.opcode(inst).is_dead());
        live.take_while(|&inst| self.opcode(inst) == Opcode::Phi)
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        *self.insts(block).last().expect("a block has a terminator")
    }

    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        &self.blocks[block].edges.targets
    }

    #[inline]
    pub fn edges(&self, block: Block) -> &Edges {
        &self.blocks[block].edges
    }

    #[inline]
    pub fn edges_mut(&mut self, block: Block) -> &mut Edges {
        &mut self.blocks[block].edges
    }

    /// The label of a block whose address is taken. Such a block is never merged or copied.
    #[inline]
    pub fn label(&self, block: Block) -> Option<BlockLabel> {
        self.blocks[block].label
    }

    pub fn set_label(&mut self, block: Block, label: Option<BlockLabel>) {
        self.blocks[block].label = label;
    }

    /// Creates an instruction at the end of `block`.
    #[inline]
    pub fn append(&mut self, block: Block, inst: Inst) -> Value {
        self.block_of.push(block);
        let value = self.values.push(inst);
        self.blocks[block].insts.push(value);
        value
    }

    /// Puts an instruction that is in no block at the end of `block`.
    #[inline]
    pub fn push(&mut self, block: Block, value: Value) {
        self.block_of[value] = block;
        self.blocks[block].insts.push(value);
    }

    /// Puts instructions that are in no block at position `index` of `block`.
    pub fn insert(&mut self, block: Block, index: usize, values: &[Value]) {
        for &value in values {
            self.block_of[value] = block;
        }
        self.blocks[block].insts.insert_from_slice(index, values);
    }

    pub fn insert_before_terminator(&mut self, block: Block, value: Value) {
        self.block_of[value] = block;
        let insts = &mut self.blocks[block].insts;
        insts.insert(insts.len() - 1, value);
    }

    /// Empties `block` into `buffer`, keeping its edges. A pass that rebuilds the block pushes
    /// every instruction back, dead ones too, with new ones between them.
    #[inline]
    pub fn take_insts(&mut self, block: Block, buffer: &mut Vec<Value>) {
        buffer.clear();
        buffer.extend_from_slice(self.insts(block));
        self.blocks[block].insts.clear();
    }

    /// Changes the terminator of `block` in place, keeping its location. Phis are not updated.
    pub fn set_terminator(&mut self, block: Block, inst: Inst, edges: Edges) {
        let terminator = self.terminator(block);
        self.values[terminator] = Inst { loc: self.values[terminator].loc, ..inst };
        self.blocks[block].edges = edges;
    }

    /// Ends an unfinished block with a jump.
    pub fn append_jump(&mut self, block: Block, target: Block) -> Value {
        self.blocks[block].edges = Edges::to(&[target]);
        self.append(block, Inst::new(Opcode::Jump, Type::VOID, &[]))
    }

    /// Gives the edges of `from` to `to`, and tells the phis at their other ends.
    pub fn move_edges(&mut self, from: Block, to: Block) {
        let edges = std::mem::take(&mut self.blocks[from].edges);
        let mut targets = edges.targets.clone();
        targets.sort_unstable();
        targets.dedup();
        for target in targets {
            self.rename_predecessor(target, from, to);
        }
        self.blocks[to].edges = edges;
    }

    /// Moves the instructions from `index` on, and the edges, to a new block. `block` is left
    /// unfinished.
    pub fn split_block(&mut self, block: Block, index: usize) -> Block {
        let tail = self.add_block();
        let moved = SmallVec::from_slice(&self.insts(block)[index..]);
        self.blocks[block].insts.truncate(index);
        for &value in &moved {
            self.block_of[value] = tail;
        }
        self.blocks[tail].insts = moved;
        self.move_edges(block, tail);
        tail
    }

    /// Puts a new block on all edges from `from` to `to`.
    pub fn split_edge(&mut self, from: Block, to: Block) -> Block {
        let middle = self.add_block();
        let jump = self.append_jump(middle, to);
        self.values[jump].loc = self.values[self.terminator(from)].loc;
        for target in &mut self.blocks[from].edges.targets {
            if *target == to {
                *target = middle;
            }
        }
        self.rename_predecessor(to, from, middle);
        middle
    }

    /// Removes all that is in `block`. Its successors' phis are not updated.
    pub fn delete_block(&mut self, block: Block) {
        for value in std::mem::take(&mut self.blocks[block]).insts {
            if self.opcode(value) != Opcode::Forward {
                self.remove(value);
            }
        }
    }
}
