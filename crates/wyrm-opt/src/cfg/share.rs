//! Keeps one copy of code that several paths have in common: what starts both sides of a branch,
//! what ends every way into a block, and whole blocks that are alike.
//!
//! [`Inst::can_merge`] alone decides what may become one, so `nomerge` needs no mention here.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use wyrm_analysis::effects::argument_flags;
use wyrm_ir::{Block, Inst, Opcode, ParamFlags, TailKind, Value};

use super::clean_up::CleanUp;
use super::duplicate::can_duplicate;
use super::graph::Blocks;

/// The most blocks to sink from, phis in the block to sink to, and instructions to sink.
const MAX_WAYS: usize = 8;
const MAX_PHIS: usize = 16;
const MAX_SUNK: usize = 32;
/// Longer blocks are not compared.
const MAX_BLOCK: usize = 16;

/// One value for each way into a block.
type Row = SmallVec<[Value; 4]>;

impl CleanUp<'_> {
    /// Whether `a` could stand for `b` too, given the same operands.
    fn are_alike(&self, a: Value, b: Value) -> bool {
        let g = &self.g;
        g[a].can_merge(&g[b])
            && g.operands(a).len() == g.operands(b).len()
            && g.opcode(a) != Opcode::Phi
            && can_duplicate(self.module, g, a)
            && !(g.opcode(a).is_call() && g[a].tail_kind() == TailKind::MustTail)
    }

    fn operand(&self, inst: Value, index: usize) -> Value {
        self.g.resolve(self.g.operands(inst)[index])
    }

    fn are_identical(&self, a: Value, b: Value) -> bool {
        self.are_alike(a, b)
            && (0..self.g.operands(a).len()).all(|i| self.operand(a, i) == self.operand(b, i))
    }

    /// Lets `kept` stand for `other` too. Code that comes from two lines is on neither.
    fn unite(&mut self, kept: Value, other: Value) {
        let other = self.g[other];
        self.g[kept].merge(&other);
        let ours = self.g[kept].loc;
        self.g[kept].loc = self.g.common_location(ours, other.loc);
    }

    /// Moves what starts both sides of the branch that ends `block` to before it.
    pub fn hoist_common(&mut self, block: Block) -> bool {
        let &[left, right] = self.g.successors(block) else { return false };
        if left == right || !self.follows_only(left, block) || !self.follows_only(right, block) {
            return false;
        }
        let (mut next, mut changed) = ([0, 0], false);
        loop {
            let [a, b] = [(left, 0), (right, 1)].map(|(side, index)| {
                let insts = self.g.insts(side);
                while self.g.opcode(insts[next[index]]).is_dead() {
                    next[index] += 1;
                }
                insts[next[index]]
            });
            if self.g.opcode(a).is_terminator() || !self.are_identical(a, b) {
                return changed;
            }
            self.unite(a, b);
            let uses = self.use_count(a).saturating_add(self.use_count(b));
            let moved = self.g.relocate(a);
            self.g.replace(b, moved);
            self.g.insert_before_terminator(block, moved);
            self.set_uses(moved, uses);
            changed = true;
        }
    }

    /// Moves what ends all the predecessors of `join` to its start.
    pub fn sink_common(&mut self, join: Block) -> bool {
        let sources = Blocks::from_slice(self.g.predecessors(join));
        if !(2..=MAX_WAYS).contains(&sources.len())
            || sources.iter().any(|&from| self.g.ending(from) != Opcode::Jump)
        {
            return false;
        }
        let count = (0..MAX_SUNK).take_while(|_| self.sink_last(join, &sources).is_some()).count();
        if count > 0 {
            self.revisit(&sources);
        }
        count > 0
    }

    fn sink_last(&mut self, join: Block, sources: &[Block]) -> Option<()> {
        let g = &self.g;
        let row: Row =
            sources.iter().map(|&from| g.body(from).next_back()).collect::<Option<_>>()?;
        let first = row[0];
        if !row[1..].iter().all(|&other| self.are_alike(first, other))
            || g.phi_count(join) > MAX_PHIS
        {
            return None;
        }
        let gathers =
            |&phi: &Value| sources.iter().zip(&row).all(|(&b, &v)| g.operand_from(phi, b) == v);
        let result = g.phis(join).find(gathers);
        if row.iter().any(|&inst| self.use_count(inst) > u32::from(result.is_some())) {
            return None;
        }
        let column = |index| row.iter().map(|&inst| self.operand(inst, index)).collect::<Row>();
        let mut differing = (0..g.operands(first).len())
            .map(|index| (index, column(index)))
            .filter(|(_, values)| values.iter().any(|&value| value != values[0]));
        let differing: SmallVec<[_; 3]> = differing.by_ref().take(4).collect();
        let mut chosen = differing.iter().filter(|(_, values)| !self.is_one_address(values));
        let is_worth_it = chosen.next().is_none_or(|(i, values)| self.may_vary(first, *i, values));
        if !is_worth_it || chosen.next().is_some() || differing.len() > 3 {
            return None;
        }

        row[1..].iter().for_each(|&other| self.unite(first, other));
        let sunk = self.g[first];
        let sunk = self.add_to_start(join, sunk);
        for (index, values) in differing {
            self.g.operands_mut(sunk)[index] = self.gather(join, sources, &values);
        }
        if let Some(phi) = result {
            self.set_uses(sunk, self.use_count(phi));
            self.g.replace(phi, sunk);
        }
        row.iter().for_each(|&inst| self.g.remove(inst));
        Some(())
    }

    /// Whether the values are one offset from one pointer, worked out several times.
    fn is_one_address(&self, values: &[Value]) -> bool {
        self.g.opcode(values[0]) == Opcode::PtrAdd
            && values.iter().all(|&other| self.are_identical(values[0], other))
    }

    /// Whether an operand of `inst` can be a phi of `values`, and the code be no worse for it.
    fn may_vary(&self, inst: Value, index: usize, values: &[Value]) -> bool {
        let (g, ty) = (&self.g, self.g.ty(values[0]));
        let fits = |&value: &Value| g.ty(value) == ty && g.opcode(value) != Opcode::Alloca;
        ty.is_scalar()
            && values.iter().all(fits)
            && match g.opcode(inst) {
                Opcode::Store => index == 1,
                Opcode::Call if index > 0 => {
                    !argument_flags(self.module, g, inst, index - 1).contains(ParamFlags::BYVAL)
                }
                opcode => {
                    (opcode.is_binary() || opcode == Opcode::ICmp)
                        && values.iter().all(|&value| !g.is_constant(value))
                }
            }
    }

    /// A value at the start of `join` that is each of `values` on its way in.
    fn gather(&mut self, join: Block, sources: &[Block], values: &[Value]) -> Value {
        if !self.is_one_address(values) {
            let ty = self.g.ty(values[0]);
            let phi = self.g.make_phi(ty, sources, values);
            let phi = self.g.create(phi);
            self.g.insert(join, 0, &[phi]);
            self.set_uses(phi, 1);
            return phi;
        }
        let address = self.g[values[0]];
        let address = self.add_to_start(join, address);
        self.set_uses(address, 1);
        for index in 0..2 {
            self.add_uses(self.operand(address, index), 1);
        }
        for &value in values {
            self.unite(address, value);
        }
        for &value in values {
            if self.use_count(value) == 1 {
                self.g.remove(value);
            }
        }
        address
    }

    fn add_to_start(&mut self, block: Block, inst: Inst) -> Value {
        let (value, position) = (self.g.create(inst), self.g.phi_count(block));
        self.g.insert(block, position, &[value]);
        self.set_uses(value, 0);
        value
    }

    /// Sends the predecessors of a block to an earlier one that does the same. Unless size matters
    /// most, this is only for blocks that end the program, since it may cost a jump.
    pub fn unite_blocks(&mut self, order: &[Block], prefers_size: bool) -> bool {
        let mut known = FxHashMap::<u64, Block>::default();
        let mut changed = false;
        for &block in &order[1..] {
            let is_wanted = match self.g.ending(block) {
                Opcode::Unreachable => true,
                Opcode::Jump => prefers_size && self.can_share_jump(block),
                _ => false,
            };
            if !is_wanted || self.g.insts(block).len() > MAX_BLOCK || self.g.label(block).is_some()
            {
                continue;
            }
            let twin = known.entry(self.fingerprint(block)).or_insert(block);
            if *twin != block && self.can_replace(block, *twin) {
                self.replace_block(block, *twin);
                changed = true;
            } else {
                *twin = block;
            }
        }
        changed
    }

    /// A second way into a block that heads no cycle shows that only its phis use these values.
    fn can_share_jump(&self, block: Block) -> bool {
        let next = self.g.successors(block)[0];
        self.g.insts(block).len() > 1 && !self.is_header(next) && !self.g.is_crowded(next)
    }

    fn fingerprint(&self, block: Block) -> u64 {
        let mut hasher = FxBuildHasher.build_hasher();
        self.g.successors(block).hash(&mut hasher);
        for &inst in self.g.insts(block) {
            self.g.opcode(inst).hash(&mut hasher);
            let outer = self.g.operands(inst).iter().filter(|&&v| self.g.block_of(v) != block);
            outer.for_each(|operand| operand.hash(&mut hasher));
        }
        hasher.finish()
    }

    fn can_replace(&self, block: Block, twin: Block) -> bool {
        let g = &self.g;
        let pairs = || g.insts(block).iter().copied().zip(g.insts(twin).iter().copied());
        let correspond = |a, b| a == b || pairs().any(|pair| pair == (a, b));
        let do_the_same = |(a, b)| {
            self.are_alike(a, b)
                && g.operands(a).iter().zip(g.operands(b)).all(|(&x, &y)| correspond(x, y))
        };
        let agrees = |phi| correspond(g.operand_from(phi, block), g.operand_from(phi, twin));
        g.insts(block).len() == g.insts(twin).len()
            && g.successors(block) == g.successors(twin)
            && !g.is_crowded(block)
            && !g.is_crowded(twin)
            && g.predecessors(block).iter().all(|&from| g.can_redirect(from))
            && pairs().all(do_the_same)
            && g.successors(block).iter().all(|&next| g.phis(next).all(agrees))
    }

    fn replace_block(&mut self, block: Block, twin: Block) {
        for index in 0..self.g.insts(block).len() {
            self.unite(self.g.insts(twin)[index], self.g.insts(block)[index]);
        }
        for from in Blocks::from_slice(self.g.predecessors(block)) {
            self.g.link(from, twin, |_, phi| phi);
            self.g.redirect(from, block, twin);
        }
        self.g.doubt_assignments(twin);
        self.g.skip_assignments(block, twin);
        self.g.delete(block);
    }
}
