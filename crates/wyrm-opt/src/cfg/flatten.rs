//! If-conversion: runs both sides of a small branch, and chooses between their results.
//!
//! A branch that the weights call predictable is left alone. So is `a && b` in general, since two
//! branches are as quick as a combined condition, unless both parts test the same value.

use smallvec::SmallVec;
use wyrm_analysis::effects::is_speculatable;
use wyrm_analysis::{Interval, Overlap};
use wyrm_ir::{Block, Edges, Inst, Opcode, Type, Value};

use super::clean_up::CleanUp;

/// The most that may run in vain on one side, and the most for both sides and their selects.
const SIDE_BUDGET: u32 = 2;
const TOTAL_BUDGET: u32 = 5;
/// The same on a GPU, where a branch costs several instructions and both sides often run anyway.
const GPU_SIDE_BUDGET: u32 = 6;
const GPU_TOTAL_BUDGET: u32 = 14;
/// A branch is predictable if one weight is this many times the other.
const PREDICTABLE: u32 = 50;

impl CleanUp<'_> {
    pub fn flatten(&mut self, block: Block) -> bool {
        let edges = self.g.edges(block);
        if let [a, b] = edges.weights[..]
            && a.max(b) / PREDICTABLE >= a.min(b).max(1)
        {
            return false;
        }
        let targets = [edges.targets[0], edges.targets[1]];
        // Where each side goes on to, if it is a block that only this branch enters.
        let onward = |side| {
            (self.follows_only(side, block) && self.g.ending(side) == Opcode::Jump)
                .then(|| self.g.successors(side)[0])
        };
        match [onward(targets[0]), onward(targets[1])] {
            [Some(a), Some(b)] if a == b => self.convert(block, targets, a),
            [Some(join), _] if join == targets[1] => self.convert(block, [targets[0], block], join),
            [_, Some(join)] if join == targets[0] => self.convert(block, [block, targets[1]], join),
            _ => self.join_tests(block, 0) || self.join_tests(block, 1),
        }
    }

    /// What it costs to run `side` whether or not it is needed, if that is possible at all.
    fn speculation_cost(&self, side: Block) -> Option<u32> {
        use Opcode::*;
        if self.module.target.arch.is_gpu() {
            return self.speculation_cost_on_gpu(side);
        }
        let mut total = 0;
        for (count, inst) in self.g.body(side).enumerate() {
            total += match self.g.opcode(inst) {
                _ if count > 4 || !is_speculatable(&self.g, inst) => return None,
                Trunc | ZExt | BitCast | PtrToInt | IntToPtr | Freeze | ExtractValue => 0,
                UDiv | SDiv | URem | SRem | FDiv | FRem | Intrinsic => return None,
                _ if self.g.ty(inst).scalar_bits() > 64 => return None,
                Mul | FAdd | FSub | FMul | FpToSi | FpToUi | SiToFp | UiToFp => 2,
                _ => 1,
            };
        }
        (total <= SIDE_BUDGET).then_some(total)
    }

    fn speculation_cost_on_gpu(&self, side: Block) -> Option<u32> {
        use Opcode::*;
        use wyrm_ir::Intrinsic::{Abs, CopySign, FAbs, FMulAdd, Fma, MaxNum, MinNum};
        self.g.body(side).try_fold(0, |total, inst| {
            let data = &self.g[inst];
            let is_cheap = match data.intrinsic() {
                Some(it) => matches!(it, Abs | CopySign | FAbs | FMulAdd | Fma | MaxNum | MinNum),
                None => !matches!(data.opcode, UDiv | SDiv | URem | SRem | FDiv | FRem),
            };
            let total = total + data.ty.bits().div_ceil(32).max(1);
            (is_cheap && is_speculatable(&self.g, inst) && total <= GPU_SIDE_BUDGET)
                .then_some(total)
        })
    }

    /// `ends` are the blocks from which the true and the false side enter `join`.
    fn convert(&mut self, block: Block, ends: [Block; 2], join: Block) -> bool {
        let sides = || ends.into_iter().filter(|&side| side != block);
        let Some(mut cost) = sides().map(|side| self.speculation_cost(side)).sum::<Option<u32>>()
        else {
            return false;
        };
        if join == block || self.g.is_crowded(join) {
            return false;
        }
        let is_gpu = self.module.target.arch.is_gpu();
        let mut choices = SmallVec::<[(Value, [Value; 2]); 4]>::new();
        for phi in self.g.phis(join) {
            let [a, b] = ends.map(|from| self.g.operand_from(phi, from));
            let ty = self.g.ty(phi);
            cost += match () {
                () if a == b => 0,
                () if ty.is_ptr() || ty.is_int() && ty.bits() <= 64 => 1,
                () if ty.is_aggregate() || ty == Type::TOKEN => return false,
                () if is_gpu => ty.bits().div_ceil(32),
                () => TOTAL_BUDGET,
            };
            if cost > if is_gpu { GPU_TOTAL_BUDGET } else { TOTAL_BUDGET } {
                return false;
            }
            choices.push((phi, [a, b]));
        }
        sides().for_each(|side| self.hoist(side, block));
        let branch = self.g[self.g.terminator(block)];
        let condition = self.g.resolve(branch.arg(0));
        self.g.link(block, join, |_, phi| phi);
        for (phi, [a, b]) in choices {
            let mut value = a;
            if a != b {
                let select = Inst::new(Opcode::Select, self.g.ty(phi), &[condition, a, b]);
                value = self.insert_at_end(block, select.inheriting(&branch));
            }
            self.add_uses(value, 1);
            let index = self.g.phi_blocks(phi).iter().position(|&from| from == block);
            self.g.operands_mut(phi)[index.expect("the edge was linked")] = value;
        }
        self.g.jump_instead(block, join);
        sides().for_each(|side| self.g.skip(side));
        true
    }

    fn insert_at_end(&mut self, block: Block, inst: Inst) -> Value {
        for index in 0..self.g.operands_of(&inst).len() {
            self.add_uses(self.g.resolve(inst.arg(index)), 1);
        }
        let value = self.g.create(inst);
        self.g.insert_before_terminator(block, value);
        value
    }

    /// Moves the body of `side` to the end of its only predecessor.
    fn hoist(&mut self, side: Block, block: Block) {
        self.drop_phis(side);
        for inst in self.g.body(side).collect::<SmallVec<[Value; 8]>>() {
            let moved = self.g.relocate(inst);
            self.g.insert_before_terminator(block, moved);
        }
    }

    /// `(x, interval)` if `block` goes to `target` exactly when `x` is in the interval.
    fn range_test(&self, block: Block, target: Block) -> Option<(Value, Interval)> {
        let g = &self.g;
        let branch = Some(&g[g.terminator(block)]).filter(|inst| inst.opcode == Opcode::Branch)?;
        let test = Some(&g[g.resolve(branch.arg(0))]).filter(|inst| inst.opcode == Opcode::ICmp)?;
        let holds = Interval::satisfying(test.int_predicate(), g.as_int(test.arg(1))?)?;
        let interval = match g.successors(block) {
            [a, b] if a == b => return None,
            &[a, _] if a == target => holds,
            &[_, b] if b == target => holds.complement()?,
            _ => return None,
        };
        Some((g.resolve(test.arg(0)), interval))
    }

    /// Joins the test of `block` with that of its successor number `index`, if they leave for the
    /// same block and the simplifier can make one range check of them. On a GPU any two will do.
    fn join_tests(&mut self, block: Block, index: usize) -> bool {
        let g = &self.g;
        let (second, shared) = (g.successors(block)[index], g.successors(block)[1 - index]);
        if !self.follows_only(second, block) {
            return false;
        }
        let is_one_range = || {
            g.body(second).nth(1).is_none().then_some(())?;
            let (y, leaves) = self.range_test(second, shared)?;
            let (x, first) = self.range_test(block, second)?;
            Some(x == y && g.ty(x).is_int() && first.overlap(leaves.complement()?) != Overlap::Two)
        };
        let pays = match *g.successors(second) {
            [a, b] if self.module.target.arch.is_gpu() => {
                g.ending(second) == Opcode::Branch && (a == shared) != (b == shared)
            }
            _ => is_one_range() == Some(true),
        };
        let agree = |phi| g.operand_from(phi, block) == g.operand_from(phi, second);
        if !pays
            || self.speculation_cost(second).is_none()
            || g.is_crowded(shared)
            || !g.phis(shared).all(agree)
        {
            return false;
        }
        let onward = g.successors(second)[usize::from(g.successors(second)[0] == shared)];
        self.hoist(second, block);
        let [a, b] = [(block, second), (second, onward)].map(|(from, to)| {
            let branch = self.g[self.g.terminator(from)];
            let flip = self.g.successors(from)[0] != to;
            let flip = self.g.bool(flip);
            let test = Inst::new(Opcode::Xor, Type::I1, &[branch.arg(0), flip]);
            self.insert_at_end(block, test.inheriting(&branch))
        });
        let (never, branch) = (self.g.bool(false), self.g[self.g.terminator(block)]);
        let both = Inst::new(Opcode::Select, Type::I1, &[a, b, never]).inheriting(&branch);
        let both = self.insert_at_end(block, both);
        self.g.link(block, onward, |g, phi| g.operand_from(phi, second));
        let branch = Inst::new(Opcode::Branch, Type::VOID, &[both]);
        self.g.retarget(block, branch, Edges::to(&[onward, shared]));
        self.g.skip(second);
        true
    }
}
