//! Makes switches out of chains of comparisons, and branches out of switches with little to choose.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use wyrm_ir::{Block, Edges, Inst, Int, IntPredicate, Opcode, Type, Value};

use super::clean_up::CleanUp;

/// Fewer comparisons than this are as quick one after another.
const MIN_CHAIN: usize = 3;
/// A longer chain becomes several switches.
const MAX_CHAIN: usize = 512;

/// A terminator that compares `key` with constants.
struct Test {
    key: Value,
    cases: SmallVec<[(Value, Block); 1]>,
    default: Block,
}

impl CleanUp<'_> {
    fn as_test(&self, block: Block) -> Option<Test> {
        let (g, targets) = (&self.g, self.g.successors(block));
        let operands = g.operands(g.terminator(block));
        let decider = g.resolve(*operands.first().filter(|_| g.edges(block).weights.is_empty())?);
        match g.ending(block) {
            Opcode::Switch => {
                let cases = operands.iter().copied().zip(targets.iter().copied()).skip(1).collect();
                Some(Test { key: decider, cases, default: targets[0] })
            }
            Opcode::Branch if g.opcode(decider) == Opcode::ICmp => {
                let (predicate, [key, case]) = (g[decider].int_predicate(), g[decider].args());
                let equal = usize::from(predicate == IntPredicate::Ne);
                let is_case =
                    predicate.is_equality() && g.ty(key).is_int() && g.as_u64(case).is_some();
                let cases = [(case, targets[equal])].into();
                is_case.then(|| Test { key: g.resolve(key), cases, default: targets[1 - equal] })
            }
            _ => None,
        }
    }

    /// The test of `block`, if it does nothing else and follows only `from`.
    fn as_link(&self, block: Block, from: Block, key: Value) -> Option<Test> {
        let g = &self.g;
        let decider = g.resolve(*g.operands(g.terminator(block)).first()?);
        let is_bare = self.follows_only(block, from)
            && g.phis(block).next().is_none()
            && g.body(block).all(|inst| inst == decider && self.use_count(inst) == 1);
        is_bare.then(|| self.as_test(block))?.filter(|test| test.key == key)
    }

    /// Turns `x == 1 ? .. : x == 2 ? .. : x == 3 ? ..` into one switch.
    pub fn chain(&mut self, head: Block) -> bool {
        let is_bare =
            |&next: &Block| self.follows_only(next, head) && self.g.body(next).nth(1).is_none();
        let Some(mut test) =
            self.g.successors(head).iter().any(is_bare).then(|| self.as_test(head)).flatten()
        else {
            return false;
        };
        // The block of the chain through which each target was first reached.
        let mut sources = FxHashMap::default();
        let mut links = SmallVec::<[Block; 4]>::new();
        let mut last = head;
        while test.cases.len() < MAX_CHAIN
            && let Some(next) = self.as_link(test.default, last, test.key)
        {
            let (g, link) = (&self.g, test.default);
            if links.is_empty() {
                sources.insert(test.cases[0].1, head);
            }
            let agrees = |target: &Block| {
                let same = |&from| {
                    g.phis(*target)
                        .all(|phi| g.operand_from(phi, from) == g.operand_from(phi, link))
                };
                !g.is_crowded(*target) && sources.get(target).is_none_or(same)
            };
            if link == head || sources.contains_key(&link) || !g.successors(link).iter().all(agrees)
            {
                break;
            }
            next.cases.iter().for_each(|&(_, target)| _ = sources.entry(target).or_insert(link));
            test.cases.extend(next.cases);
            (test.default, last) = (next.default, link);
            links.push(link);
        }
        if test.cases.len() < MIN_CHAIN {
            return false;
        }
        sources.entry(test.default).or_insert(last);
        let mut seen = FxHashSet::default();
        test.cases.retain(|(case, _)| seen.insert(*case));
        let (operands, targets): (Vec<_>, Vec<_>) =
            [(test.key, test.default)].into_iter().chain(test.cases).unzip();
        for target in &targets {
            self.g.link(head, *target, |g, phi| g.operand_from(phi, sources[target]));
        }
        self.add_uses(test.key, 1);
        let switch = self.g.make(Opcode::Switch, Type::VOID, &operands);
        self.g.retarget(head, switch, Edges::to(&targets));
        links.into_iter().for_each(|link| self.g.skip(link));
        true
    }

    /// Drops the cases that do what the default does, and makes a branch of what is then a choice
    /// between two blocks.
    pub fn trim_switch(&mut self, block: Block) -> bool {
        let switch = self.g.terminator(block);
        let targets = self.g.successors(block);
        let default = self.better_default(targets).unwrap_or(targets[0]);
        if !targets[1..].contains(&default) {
            return self.switch_to_branch(block);
        }
        let (old, mut edges) = (self.g.edges(block), Edges::default());
        let mut operands = Vec::new();
        for (index, &target) in old.targets.iter().enumerate() {
            let weight = old.weights.get(index).copied();
            if index == 0 || target != default {
                operands.push(self.g.operands(switch)[index]);
                edges.targets.push(if index == 0 { default } else { target });
                edges.weights.extend(weight);
            } else if let Some(weight) = weight {
                edges.weights[0] = edges.weights[0].saturating_add(weight);
            }
        }
        let switch = self.g.make(Opcode::Switch, Type::VOID, &operands);
        self.g.retarget(block, switch, edges);
        true
    }

    /// Where a switch that covers every value goes for all of its cases but one.
    fn better_default(&self, targets: &[Block]) -> Option<Block> {
        let (&default, cases) = targets.split_first()?;
        let is_usual = |it: &Block| cases.iter().filter(|&other| other != it).count() == 1;
        cases.iter().copied().take(2).rfind(is_usual).filter(|_| self.is_dead_end(default))
    }

    fn switch_to_branch(&mut self, block: Block) -> bool {
        let (g, switch) = (&self.g, self.g.terminator(block));
        let Edges { targets, weights } = g.edges(block);
        let (default, Some(&other)) = (targets[0], targets.get(1)) else {
            self.g.jump_instead(block, targets[0]);
            return true;
        };
        if targets[1..].iter().any(|&target| target != other) {
            return false;
        } else if self.is_dead_end(default) {
            self.g.jump_instead(block, other);
            return true;
        }
        let (mut key, cases) = (g.resolve(g.operands(switch)[0]), &g.operands(switch)[1..]);
        let values: Option<Vec<Int>> = cases.iter().map(|&case| g.as_int(case)).collect();
        let Some(mut values) = values else { return false };
        values.sort_unstable_by_key(|value| value.signed());
        let (first, span) = (values[0], values[values.len() - 1] - values[0]);
        if span.unsigned() != values.len() as u128 - 1 {
            return false;
        }
        let mut edges = Edges::to(&[other, default]);
        if let [otherwise, rest @ ..] = &weights[..] {
            edges.weights.extend([rest.iter().fold(0, |sum, w| w.saturating_add(sum)), *otherwise]);
        }
        let (ty, switch) = (g.ty(key), g[switch]);
        self.add_uses(key, 1);
        let emit = |pass: &mut Self, inst: Inst| {
            let value = pass.g.create(inst.inheriting(&switch));
            pass.g.insert_before_terminator(block, value);
            value
        };
        let (predicate, bound) = if span.is_zero() {
            (IntPredicate::Eq, first)
        } else {
            let bias = self.g.int_value(ty, -first);
            key = emit(self, Inst::new(Opcode::Add, ty, &[key, bias]));
            (IntPredicate::Ule, span)
        };
        let bound = self.g.int_value(ty, bound);
        let test = emit(self, Inst::icmp(predicate, Type::I1, key, bound));
        self.g.retarget(block, Inst::new(Opcode::Branch, Type::VOID, &[test]), edges);
        true
    }
}
