//! Jump threading: a predecessor from which the outcome of a branch is known skips the test.
//!
//! The outcome is known if the condition works out to a constant from that predecessor's phi
//! operands, or follows from the branches just above it. The predecessor then gets a copy of the
//! block that ends in a jump. Loop headers are left alone, which keeps loops reducible.

use smallvec::SmallVec;
use wyrm_analysis::{Interval, is_never_null};
use wyrm_ir::{Block, Function, Id, Int, IntPredicate, Module, Opcode, Value};

use super::duplicate::{Duplicator, is_small};
use super::graph::{Blocks, Graph};
use crate::fold;
use crate::simplify::implication;
use crate::unit::{Flow, Unit};

/// How many blocks above a predecessor are searched for branches that tell something.
const MAX_HISTORY: usize = 3;
const MAX_DEPTH: u32 = 4;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let flow = unit.flow();
    // On a GPU a wave may well run every copy.
    let avoids_copies = unit.level.prefers_size() || unit.module.target.arch.is_gpu();
    let (module, limit) = (unit.module, if avoids_copies { 2 } else { 7 });
    let is_candidate = |f: &Function, block| {
        matches!(f.opcode(f.terminator(block)), Opcode::Branch | Opcode::Switch)
            && !flow.starts_cycle(block)
            && !is_counting_latch(f, block)
    };
    let is_join = |&block: &Block| flow.cfg.predecessors(block).len() > 1;
    let Some(first) = flow.cfg.order().iter().position(|b| is_join(b) && is_candidate(unit.f, *b))
    else {
        return false;
    };
    let mut g = Graph::new(unit.f, &flow.cfg);
    let mut duplicator = Duplicator::default();
    for &block in &flow.cfg.order()[first..] {
        if g.predecessors(block).len() > 1
            && is_candidate(&g, block)
            && is_small(module, &g, block, limit)
            && !g.is_crowded(block)
            && g.successors(block).iter().all(|&to| !g.is_crowded(to))
        {
            thread_block(module, &flow, &mut g, &mut duplicator, block);
        }
    }
    duplicator.finish(unit)
}

fn thread_block(
    module: &Module,
    flow: &Flow,
    g: &mut Graph,
    duplicator: &mut Duplicator,
    block: Block,
) {
    // Predecessors that come to the same target share a copy.
    let mut routes = SmallVec::<[(Option<Block>, Block); 8]>::new();
    for &from in g.predecessors(block).iter().filter(|&&from| g.can_redirect(from)) {
        let edge = Edge { module, flow, g, from, to: block };
        if let Some(target) = edge.target() {
            routes.push((Some(target), from));
        } else if edge.brings_comparison() {
            routes.push((None, from));
        }
    }
    routes.sort_by_key(|&(target, _)| target);
    for group in routes.chunk_by(|a, b| a.0 == b.0 && a.0.is_some()) {
        let (target, sources): (_, Blocks) =
            (group[0].0, group.iter().map(|route| route.1).collect());
        if target.is_none() && g.predecessors(block).len() == 1 {
            continue;
        }
        if let Some(target) = target {
            sources.iter().for_each(|&from| pass_weights_up(g, from, block, target));
        }
        duplicator.copy(g, (&sources, block), target);
    }
}

/// Whether `block` ends a round by testing the loop's counter. A copy of it for the round that an
/// earlier branch has singled out would hide the count from the unroller and the vectorizer.
fn is_counting_latch(f: &Function, block: Block) -> bool {
    let operand = |of: Value, opcode| (f.opcode(of) == opcode).then(|| f.resolve(f[of].arg(0)));
    let counter = [Opcode::Branch, Opcode::ICmp, Opcode::Add]
        .into_iter()
        .try_fold(f.terminator(block), operand);
    counter
        .filter(|&it| f.opcode(it) == Opcode::Phi)
        .map(|it| f.block_of(it))
        .is_some_and(|header| f.successors(block).contains(&header))
}

/// A branch that leads straight to the unlikely side of a weighted one is as unlikely.
fn pass_weights_up(g: &mut Graph, from: Block, block: Block, target: Block) {
    let edges = g.edges(block);
    let &[a, b] = &edges.weights[..] else { return };
    let (taken, other) = if edges.targets[0] == target { (a, b) } else { (b, a) };
    let above = g.edges_mut(from);
    if taken < other && above.weights.is_empty() && above.targets.len() == 2 {
        above.weights =
            above.targets.iter().map(|&to| if to == block { taken } else { other }).collect();
    }
}

/// Evaluates the values of a block for one way into it.
struct Edge<'a> {
    module: &'a Module,
    flow: &'a Flow,
    g: &'a Graph<'a>,
    from: Block,
    to: Block,
}

impl Edge<'_> {
    fn target(&self) -> Option<Block> {
        let operands = self.g.operands(self.g.terminator(self.to));
        let key = self.evaluate(operands[0], MAX_DEPTH)?;
        let index = if self.g.ending(self.to) == Opcode::Branch {
            usize::from(key.is_zero())
        } else {
            (1..operands.len()).find(|&i| self.g.as_int(operands[i]) == Some(key)).unwrap_or(0)
        };
        Some(self.g.successors(self.to)[index])
    }

    /// Whether the block only branches on a phi whose operand here is a fresh comparison. A copy
    /// of the branch then saves making a value of the outcome.
    fn brings_comparison(&self) -> bool {
        let g = self.g;
        let condition = g[g.terminator(self.to)];
        condition.opcode == Opcode::Branch
            && g.ending(self.from) == Opcode::Jump
            && g.body(self.to).next().is_none()
            && g.block_of(condition.arg(0)) == self.to
            && matches!(g.opcode(self.incoming(condition.arg(0))), Opcode::ICmp | Opcode::FCmp)
    }

    /// What `value` is on this edge, if it is a phi.
    fn incoming(&self, mut value: Value) -> Value {
        let g = self.g;
        if g.opcode(value) == Opcode::Phi && g.block_of(value) == self.to {
            value = g.operand_from(value, self.from);
        }
        // Copies made earlier in this pass have phis that choose nothing. One that is further up
        // may stand for its own copies as well.
        if g.opcode(value) == Opcode::Phi
            && g.block_of(value) == self.from
            && let [first, rest @ ..] = g.operands(value)
            && rest.iter().all(|other| other == first)
            && g.block_of(*first) != self.to
        {
            return *first;
        }
        value
    }

    fn evaluate(&self, value: Value, depth: u32) -> Option<Int> {
        let (g, value) = (self.g, self.incoming(value));
        let inst = &g[value];
        if inst.opcode.is_constant() {
            return g.as_int(value);
        } else if g.block_of(value) != self.to {
            return self.known_above(value);
        } else if depth == 0 || !inst.opcode.is_pure() || !inst.ty.is_scalar() {
            return None;
        }
        let mut operands = [Int::zero(1); 3];
        let known = g.operands(value).iter().zip(&mut operands).try_for_each(|(&operand, int)| {
            self.evaluate(operand, depth - 1).map(|known| *int = known)
        });
        match known {
            Some(()) => fold::int::evaluate(inst, &operands[..g.operands(value).len()]),
            None if inst.opcode == Opcode::ICmp => {
                let [a, b] = inst.args().map(|operand| self.incoming(operand));
                self.decide(inst.int_predicate(), a, b).map(|outcome| Int::new(1, outcome.into()))
            }
            None => None,
        }
    }

    /// The edges that must just have been taken, the latest first.
    fn history(&self) -> impl Iterator<Item = (Block, Block)> {
        let earlier = |&(block, _): &(Block, Block)| match self.g.predecessors(block) {
            &[from] => Some((from, block)),
            _ => None,
        };
        std::iter::successors(Some((self.from, self.to)), earlier).take(MAX_HISTORY)
    }

    /// The constant that taking an edge shows a value to be.
    fn selector(&self, (from, to): (Block, Block)) -> Option<(Value, Int)> {
        let (operands, targets) =
            (self.g.operands(self.g.terminator(from)), self.g.successors(from));
        let mut edges = (0..targets.len().min(64)).filter(|&index| targets[index] == to);
        match (self.g.ending(from), edges.next(), edges.next()) {
            (Opcode::Branch, Some(index), None) => {
                Some((operands[0], Int::new(1, 1 - index as u128)))
            }
            (Opcode::Switch, Some(case @ 1..), None) if targets.len() <= 64 => {
                Some((operands[0], self.g.as_int(operands[case])?))
            }
            _ => None,
        }
    }

    fn known_above(&self, value: Value) -> Option<Int> {
        let g = self.g;
        self.history().filter_map(|edge| self.selector(edge)).find_map(|(tested, outcome)| {
            let test = &g[tested];
            if tested == value {
                return Some(outcome);
            }
            let equal = if outcome.is_one() { IntPredicate::Eq } else { IntPredicate::Ne };
            (test.opcode == Opcode::ICmp && test.arg(0) == value && test.int_predicate() == equal)
                .then(|| g.as_int(test.arg(1)))?
        })
    }

    /// A phi may stand for its copies until the pass ends. Those of a loop's header have none.
    fn distrusts(&self, value: Value) -> Option<bool> {
        let is_header = |block: Block| {
            block.index() < self.flow.cfg.block_count() && self.flow.starts_cycle(block)
        };
        (self.g.opcode(value) == Opcode::Phi && !is_header(self.g.block_of(value))).then_some(false)
    }

    fn decide(&self, asked: IntPredicate, a: Value, b: Value) -> Option<bool> {
        let g = self.g;
        if asked.is_equality()
            && g.is_zero(b)
            && g.ty(a).is_ptr()
            && is_never_null(self.module, g, (a, self.from), &|value, _| self.distrusts(value))
        {
            return Some(asked == IntPredicate::Ne);
        }
        self.history().filter_map(|edge| self.selector(edge)).find_map(|(tested, outcome)| {
            let test = Some(&g[tested]).filter(|t| t.opcode == Opcode::ICmp && t.arg(0) == a)?;
            let known = test.int_predicate();
            let known = if outcome.is_one() { known } else { known.negated() };
            if test.arg(1) == b {
                return implication(known, asked);
            }
            let possible = Interval::satisfying(known, g.as_int(test.arg(1))?)?;
            let holds = Interval::satisfying(asked, g.as_int(b)?)?;
            match (possible.narrowed(holds), possible.narrowed(holds.complement()?)) {
                (None, _) => Some(false),
                (_, None) => Some(true),
                _ => None,
            }
        })
    }
}
