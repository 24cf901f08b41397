//! A function together with predecessor lists that stay right while its edges are edited.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;
use wyrm_ir::{Block, Cfg, Edges, Function, IdVec, Inst, Opcode, Type, Value};

/// Editing one edge into a block takes time in proportion to its predecessors. Passes leave a
/// block with more than this alone, and so stay linear.
const CROWDED: usize = 1024;

pub(crate) type Blocks = SmallVec<[Block; 4]>;

pub(crate) struct Graph<'a> {
    f: &'a mut Function,
    predecessors: IdVec<Block, Blocks>,
}

impl<'a> Graph<'a> {
    pub fn new(f: &'a mut Function, cfg: &Cfg) -> Self {
        let predecessors = f.blocks().map(|block| Blocks::from_slice(cfg.predecessors(block)));
        Self { predecessors: predecessors.collect(), f }
    }

    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }

    #[inline]
    pub fn is_crowded(&self, block: Block) -> bool {
        self.predecessors[block].len() > CROWDED
    }

    #[inline]
    pub fn ending(&self, block: Block) -> Opcode {
        self.opcode(self.terminator(block))
    }

    /// Whether the edges of `block` can be pointed elsewhere.
    #[inline]
    pub fn can_redirect(&self, block: Block) -> bool {
        matches!(self.ending(block), Opcode::Jump | Opcode::Branch | Opcode::Switch)
    }

    /// The live instructions between the phis and the terminator.
    #[inline]
    pub fn body(&self, block: Block) -> impl DoubleEndedIterator<Item = Value> {
        let insts = self.insts(block);
        insts[..insts.len() - 1].iter().copied().filter(|&inst| {
            !matches!(self.opcode(inst), Opcode::Phi | Opcode::Forward | Opcode::Removed)
        })
    }

    /// The operand of `phi` for one of its block's predecessors.
    pub fn operand_from(&self, phi: Value, from: Block) -> Value {
        self.resolve(self.incoming_from(phi, from).expect("a phi covers every predecessor"))
    }

    pub fn new_block(&mut self) -> Block {
        self.predecessors.push(Blocks::new());
        self.f.add_block()
    }

    /// Notes a new edge, unless there is one already. Each phi of `to` gets the operand that
    /// `operand` gives for it.
    pub fn link(&mut self, from: Block, to: Block, mut operand: impl FnMut(&Self, Value) -> Value) {
        if self.predecessors[to].contains(&from) {
            return;
        }
        for index in 0..self.phi_count(to) {
            let phi = self.insts(to)[index];
            if self.opcode(phi) == Opcode::Phi {
                let value = operand(self, phi);
                self.f.add_incoming(phi, from, value);
            }
        }
        self.predecessors[to].push(from);
    }

    /// Notes that there is no edge any more.
    pub fn unlink(&mut self, from: Block, to: Block) {
        self.predecessors[to].retain(|&mut block| block != from);
        self.f.remove_predecessor(to, from);
    }

    /// Points the edges from `from` to `old` at `new`, which [`Self::link`] is told of separately.
    pub fn redirect(&mut self, from: Block, old: Block, new: Block) {
        let targets = self.f.edges_mut(from).targets.iter_mut();
        targets.filter(|target| **target == old).for_each(|target| *target = new);
        self.unlink(from, old);
    }

    /// Gives `block` a terminator whose targets are all linked, and unlinks its other targets.
    pub fn retarget(&mut self, block: Block, terminator: Inst, edges: Edges) {
        let kept = distinct(&edges.targets);
        for target in distinct(self.successors(block)) {
            if kept.binary_search(&target).is_err() {
                self.unlink(block, target);
            }
        }
        self.f.set_terminator(block, terminator, edges);
    }

    pub fn jump_instead(&mut self, block: Block, target: Block) {
        self.retarget(block, Inst::new(Opcode::Jump, Type::VOID, &[]), Edges::to(&[target]));
    }

    /// Deletes a block that nothing leads to.
    pub fn delete(&mut self, block: Block) {
        for target in distinct(self.successors(block)) {
            self.unlink(block, target);
        }
        self.f.delete_block(block);
    }

    /// Deletes a block whose work is now done on the way to its successors.
    pub fn skip(&mut self, block: Block) {
        if self.debug.has_records() {
            distinct(self.successors(block))
                .iter()
                .for_each(|&to| self.skip_assignments(block, to));
        }
        self.delete(block);
    }

    /// Appends to `block` its only successor, which has no other predecessor and no phis.
    pub fn absorb(&mut self, block: Block, next: Block, buffer: &mut Vec<Value>) {
        self.f.remove(self.f.terminator(block));
        self.f.take_insts(next, buffer);
        buffer.iter().for_each(|&inst| self.f.push(block, inst));
        for target in distinct(self.successors(next)) {
            let predecessors = self.predecessors[target].iter_mut();
            predecessors.filter(|from| **from == next).for_each(|from| *from = block);
        }
        self.predecessors[next].clear();
        self.f.move_edges(next, block);
    }

    /// Moves the edges from `sources` to `block` to a new, unfinished block, and gives that a phi
    /// for each phi of `block`. Returns the block and the pairs of old and new phis.
    pub fn divert(&mut self, sources: &[Block], block: Block) -> (Block, Vec<(Value, Value)>) {
        let new = self.new_block();
        let mut phis: Vec<_> = self.phis(block).map(|phi| (phi, phi)).collect();
        for (old, copy) in &mut phis {
            let values: SmallVec<[Value; 4]> =
                sources.iter().map(|&from| self.operand_from(*old, from)).collect();
            let phi = self.f.make_phi(self.f.ty(*old), sources, &values).inheriting(&self.f[*old]);
            *copy = self.f.append(new, phi);
        }
        sources.iter().for_each(|&from| self.redirect(from, block, new));
        self.predecessors[new] = sources.into();
        (new, phis)
    }

    /// Puts a new block on the edges from `sources` to `block`.
    pub fn gather(&mut self, sources: &[Block], block: Block) -> Block {
        if let &[from] = sources {
            let new = self.f.split_edge(from, block);
            self.predecessors.push(sources.into());
            self.predecessors[block]
                .iter_mut()
                .filter(|old| **old == from)
                .for_each(|old| *old = new);
            return new;
        }
        let loc = self[self.terminator(sources[0])].loc;
        let (new, phis) = self.divert(sources, block);
        let jump = self.f.append_jump(new, block);
        self.f[jump].loc = loc;
        for (old, copy) in phis {
            self.f.add_incoming(old, new, copy);
        }
        self.predecessors[block].push(new);
        new
    }
}

/// The blocks, sorted and without repeats.
pub(crate) fn distinct(blocks: &[Block]) -> Blocks {
    let mut blocks = Blocks::from_slice(blocks);
    if blocks.len() > 1 {
        blocks.sort_unstable();
        blocks.dedup();
    }
    blocks
}

impl Deref for Graph<'_> {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        self.f
    }
}

impl DerefMut for Graph<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Function {
        self.f
    }
}
