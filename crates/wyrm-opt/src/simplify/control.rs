//! Phis and terminators, and which blocks can still be reached.

use smallvec::SmallVec;
use wyrm_analysis::KnownBits;
use wyrm_ir::{Block, Edges, Flags, Inst, IntPredicate, Intrinsic, Opcode, Type, Value};

use super::Simplifier;

/// The weights that `llvm.expect` gives the expected edge and the others.
const LIKELY: u32 = 2000;
const UNLIKELY: u32 = 1;
/// How many earlier phis of a block a phi is compared with.
const PHI_WINDOW: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Liveness {
    /// It has all the edges that it had when the walk began.
    Whole,
    /// It has lost some.
    Pruned,
    Dead,
}

impl Simplifier<'_> {
    pub(super) fn is_live_edge(&self, from: Block, to: Block) -> bool {
        match self.liveness[from] {
            Liveness::Whole => true,
            Liveness::Pruned => {
                let targets = self.f.successors(from);
                targets.len() > 16 || targets.contains(&to)
            }
            Liveness::Dead => false,
        }
    }

    /// Starts on `block` with the facts that its only way in gives. False if it has no way in.
    pub(super) fn enter(&mut self, block: Block) -> bool {
        self.block = block;
        let mut entries = (self.cfg.predecessors(block).iter().copied())
            .filter(|&from| self.is_live_edge(from, block))
            .filter(|&from| !self.dominators.dominates(block, from));
        let is_cut_off =
            self.dominators.parent(block).is_some_and(|up| self.liveness[up] == Liveness::Dead);
        match (entries.next(), entries.next()) {
            (first, _) if is_cut_off || first.is_none() && block != Block::ENTRY => {
                self.liveness[block] = Liveness::Dead;
                return false;
            }
            (Some(from), None) if !self.cfg.is_retreating(from, block) => self.follow_edge(from),
            _ => {}
        }
        self.weigh_by_expectation();
        true
    }

    fn follow_edge(&mut self, from: Block) {
        let terminator = self.f.terminator(from);
        let targets = self.f.successors(from);
        match self.f.opcode(terminator) {
            Opcode::Branch if targets[0] != targets[1] => {
                self.assume(self.f[terminator].arg(0), targets[0] == self.block, 3);
            }
            Opcode::Switch if targets.len() <= 512 => {
                let mut edges = (0..targets.len()).filter(|&index| targets[index] == self.block);
                if let (Some(case @ 1..), None) = (edges.next(), edges.next()) {
                    let operands = self.f.operands(terminator);
                    self.add_fact(operands[0], IntPredicate::Eq, operands[case]);
                }
            }
            _ => {}
        }
    }

    /// Turns an `llvm.expect` that decides the block's terminator into branch weights.
    fn weigh_by_expectation(&mut self) {
        let terminator = self.f.terminator(self.block);
        if !matches!(self.f.opcode(terminator), Opcode::Branch | Opcode::Switch) {
            return;
        }
        let operands = self.f.operands(terminator);
        let compare = self.as_compare(operands[0]);
        let hint = &self.f[compare.map_or(operands[0], |(_, a, _)| a)];
        if hint.intrinsic() != Some(Intrinsic::Expect) {
            return;
        }
        let Some(expected) = self.f.as_int(hint.arg(1)) else { return };
        let likely = match (self.f.opcode(terminator), compare) {
            (Opcode::Branch, None) => usize::from(expected.is_zero()),
            (Opcode::Branch, Some((predicate, _, b))) if let Some(b) = self.f.as_int(b) => {
                usize::from(!predicate.holds(expected, b))
            }
            (_, None) => operands.iter().position(|&case| case == hint.arg(1)).unwrap_or(0),
            _ => return,
        };
        let edges = self.f.edges_mut(self.block);
        let weight = |index| if index == likely { LIKELY } else { UNLIKELY };
        edges.weights = (0..edges.targets.len()).map(weight).collect();
    }

    pub(super) fn phi(&mut self, phi: Value) -> Option<Value> {
        self.f.resolve_operands(phi);
        self.choose_by_edge(phi);
        let (mut only, mut undefined, mut varies, mut enters) = (None, None, false, false);
        let mut bits = KnownBits { zeros: u64::MAX, ones: u64::MAX };
        for (from, value) in self.f.incoming(phi) {
            if value == phi || !self.is_live_edge(from, self.block) {
                continue;
            }
            let is_forward = !self.cfg.is_retreating(from, self.block);
            bits =
                bits.either(if is_forward { self.bits(value) } else { self.step_bits(phi, value) });
            if self.f.is_undefined(value) {
                // Poison yields to all that `undef` yields to.
                if undefined.is_none() || self.f.opcode(value) == Opcode::Undef {
                    undefined = Some(value);
                }
            } else {
                varies |= only.replace(value).is_some_and(|other| other != value);
                enters |= is_forward;
            }
        }
        let ty = self.f.ty(phi);
        let Some(value) = only else { rule!(self, "phi-undef", self.f.undef(ty)) };
        let home = self.f.block_of(value);
        let is_above = home == Block::NONE
            || home != self.block && self.dominators.dominates(home, self.block);
        let is_same = match undefined {
            Some(undefined) => is_above && self.yields_to(undefined, value),
            None => is_above || enters && home != self.block,
        };
        if !varies && is_same {
            rule!(self, "phi-same", value);
        }
        let is_twin = |&other: &Value| {
            self.f.opcode(other) == Opcode::Phi
                && self.f.operands(other) == self.f.operands(phi)
                && self.f.phi_blocks(other) == self.f.phi_blocks(phi)
                && self.f[other].flags == self.f[phi].flags
        };
        let earlier = self.f.insts(self.block).iter().copied().rev().take(PHI_WINDOW);
        if let Some(twin) = { earlier }.find(is_twin) {
            rule!(self, "phi-twin", twin);
        }
        if KnownBits::tracks(ty) {
            self.notes.entry(phi).bits = bits;
        }
        if ty == Type::PTR { self.common_address(phi) } else { None }
    }

    /// Replaces an operand that selects by the condition of the branch that leads here.
    fn choose_by_edge(&mut self, phi: Value) {
        for index in 0..self.f.operands(phi).len() {
            let (choice, from) =
                (&self.f[self.f.operands(phi)[index]], self.f.phi_blocks(phi)[index]);
            if choice.opcode == Opcode::Select
                && from != self.block
                && let &[if_true, if_false] = self.f.successors(from)
                && let branch = &self.f[self.f.terminator(from)]
                && branch.opcode == Opcode::Branch
                && branch.arg(0) == choice.arg(0)
                && if_true != if_false
            {
                let arm = self.f.resolve(choice.arg(if if_true == self.block { 1 } else { 2 }));
                self.notes.entry(arm).uses += 1;
                self.f.operands_mut(phi)[index] = arm;
                self.report("phi-select");
            }
        }
    }

    /// The bits of `next`, which comes round a loop and has not been visited, given that `phi`
    /// has those same bits.
    fn step_bits(&self, phi: Value, next: Value) -> KnownBits {
        match self.def(next) {
            // A counter that starts at zero or above and never wraps stays there.
            (Opcode::Add, a, step)
                if self.f.resolve(a) == phi
                    && self.has(next, Flags::NSW)
                    && self.f.as_i64(step).is_some_and(|step| step >= 0) =>
            {
                KnownBits { zeros: 1 << (self.width(phi) - 1), ones: 0 }
            }
            _ => self.bits(next),
        }
    }

    pub(super) fn branch(&mut self, branch: Value) {
        let mut condition = self.f[branch].arg(0);
        if let Some(inverse) = self.as_not(condition) {
            condition = inverse;
            self.f[branch].set_arg(0, inverse);
            let edges = self.f.edges_mut(self.block);
            edges.targets.reverse();
            edges.weights.reverse();
        }
        if self.f.is_undefined(condition) {
            self.jump(branch, 1);
        } else if let Some(truth) = self.f.as_u64(condition) {
            self.jump(branch, usize::from(truth == 0));
        }
    }

    pub(super) fn switch(&mut self, switch: Value) {
        let operands = self.f.operands(switch);
        let key = operands[0];
        if self.f.is_undefined(key) || self.f.as_words(key).is_some() {
            let case = operands[1..].iter().position(|&case| case == key);
            return self.jump(switch, case.map_or(0, |case| case + 1));
        } else if operands.len() > 64 || self.width(key) > 64 {
            return;
        }
        let mut cases: SmallVec<[Value; 8]> = operands.into();
        let mut edges = self.f.edges(self.block).clone();
        for index in (1..cases.len()).rev() {
            if self.decide(IntPredicate::Eq, key, cases[index]) == Some(false) {
                cases.remove(index);
                edges.targets.remove(index);
                if !edges.weights.is_empty() {
                    edges.weights.remove(index);
                }
            }
        }
        if cases.len() < self.f.operands(switch).len() {
            self.f[switch] = self.f.with_operands(self.f[switch], &cases);
            self.prune(edges);
        }
    }

    /// Makes the terminator go to its successor number `index`.
    fn jump(&mut self, terminator: Value, index: usize) {
        self.f[terminator] = Inst::new(Opcode::Jump, Type::VOID, &[]).inheriting(&self.original);
        self.prune(Edges::to(&[self.f.successors(self.block)[index]]));
    }

    /// Ends the block with `unreachable`, in place of the `rest` of its instructions.
    pub(super) fn cut_off(&mut self, rest: &[Value]) {
        rest.iter().for_each(|&inst| self.f.push(self.block, inst));
        if self.f.opcode(rest[0]) != Opcode::Unreachable {
            rest.iter().for_each(|&inst| self.f.remove(inst));
            let end = Inst::new(Opcode::Unreachable, Type::VOID, &[]).at(self.original.loc);
            self.f.append(self.block, end);
            self.prune(Edges::default());
        }
    }

    fn prune(&mut self, edges: Edges) {
        *self.f.edges_mut(self.block) = edges;
        self.liveness[self.block] = Liveness::Pruned;
        self.edges_changed = true;
    }
}
