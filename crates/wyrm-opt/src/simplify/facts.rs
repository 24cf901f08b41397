//! What the branches and assumptions above the current point say about values.
//!
//! Each value has a stack of comparisons that are known to hold. The walk is in preorder, so a
//! fact whose block no longer dominates never will again, and is popped when it is next met.

use std::cmp::Ordering;

use wyrm_analysis::{Interval, KnownBits, is_never_null};
use wyrm_ir::{
    Block, FloatPredicate, IdVec, Inst, Int, IntPredicate, Opcode, Type, Value, define_id,
};

use super::Simplifier;

/// How many of a value's facts a question looks at.
const MAX_FACTS: usize = 6;

define_id! {
    /// The default id stands for no fact.
    pub(super) struct FactId = "fact";
}

/// Says that `value predicate other` holds in the blocks that `block` dominates.
#[derive(Clone, Copy)]
pub(super) struct Fact {
    predicate: IntPredicate,
    other: Value,
    block: Block,
    previous: FactId,
}

/// The same for a comparison of floats. These are few, and share one stack.
pub(super) struct FloatFact {
    predicate: FloatPredicate,
    operands: [Value; 2],
    block: Block,
}

impl Fact {
    pub fn empty_table(capacity: usize) -> IdVec<FactId, Self> {
        let mut table = IdVec::with_capacity(capacity);
        let (other, block, previous) = (Value::NONE, Block::ENTRY, FactId::default());
        table.push(Self { predicate: IntPredicate::Eq, other, block, previous });
        table
    }
}

impl Simplifier<'_> {
    /// Notes that `condition` has the value `truth` from here on.
    pub(super) fn assume(&mut self, condition: Value, truth: bool, depth: u32) {
        // A comparison that is made again is decided by the facts about its operands.
        if !self.is_single_use(condition) || self.f.opcode(condition) != Opcode::ICmp {
            let constant = self.f.bool(truth);
            self.add_fact(condition, IntPredicate::Eq, constant);
        }
        if let Some((predicate, a, b)) = self.as_compare(condition) {
            let predicate = if truth { predicate } else { predicate.negated() };
            self.add_fact(a, predicate, b);
            self.add_fact(b, predicate.swapped(), a);
        } else if let (Opcode::FCmp, a, b) = self.def(condition) {
            let predicate = self.f[condition].float_predicate();
            let predicate = if truth { predicate } else { predicate.negated() };
            self.forget_float_facts();
            self.float_facts.push(FloatFact { predicate, operands: [a, b], block: self.block });
        } else if let Some((is_and, a, b)) = self.as_logic(condition)
            && is_and == truth
            && depth > 0
        {
            self.assume(a, truth, depth - 1);
            self.assume(b, truth, depth - 1);
        }
    }

    /// `(is_and, a, b)` if `value` is `a && b` or `a || b`, with or without a short circuit.
    pub(super) fn as_logic(&self, value: Value) -> Option<(bool, Value, Value)> {
        match self.def(value) {
            _ if self.f.ty(value) != Type::I1 => None,
            (Opcode::And, a, b) => Some((true, a, b)),
            (Opcode::Or, a, b) => Some((false, a, b)),
            (Opcode::Select, a, b) if self.f.is_zero(self.f[value].arg(2)) => Some((true, a, b)),
            (Opcode::Select, a, b) if self.f.as_u64(b) == Some(1) => {
                Some((false, a, self.f[value].arg(2)))
            }
            _ => None,
        }
    }

    pub(super) fn add_fact(&mut self, value: Value, predicate: IntPredicate, other: Value) {
        if !self.f.is_constant(value) {
            let previous = self.latest_fact(value);
            let fact = self.facts.push(Fact { predicate, other, block: self.block, previous });
            self.notes.entry(value).latest_fact = fact;
        }
    }

    #[inline]
    fn latest_fact(&mut self, value: Value) -> FactId {
        let mut id = self.notes.get(value).map(|notes| notes.latest_fact).unwrap_or_default();
        while id != FactId::default()
            && !self.dominators.dominates(self.facts[id].block, self.block)
        {
            id = self.facts[id].previous;
            self.notes[value].latest_fact = id;
        }
        id
    }

    /// What stands for `value` here: its replacement, or the constant that it is known to equal.
    #[inline]
    pub(super) fn current(&mut self, value: Value) -> Value {
        let value = self.f.resolve(value);
        let id = self.latest_fact(value);
        if id == FactId::default() {
            return value;
        }
        let Fact { predicate, other, .. } = self.facts[id];
        // Equal pointers need not point to the same object, unless they are null.
        let is_constant = predicate == IntPredicate::Eq
            && self.f.opcode(other) == Opcode::Int
            && (self.f.ty(other).is_int() || self.f.is_zero(other));
        if is_constant { other } else { value }
    }

    /// The outcome of `a predicate b` for scalars, if it is known.
    pub(super) fn decide(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Option<bool> {
        if let Some(bound) = self.f.as_int(b) {
            return self.decide_constant(predicate, a, bound);
        }
        let mut id = self.latest_fact(a);
        for _ in 0..MAX_FACTS {
            let fact = self.facts[id];
            if id == FactId::default() {
                break;
            } else if fact.other == b
                && let Some(outcome) = implication(fact.predicate, predicate)
            {
                return Some(outcome);
            }
            id = fact.previous;
        }
        None
    }

    /// The outcome of a comparison of floats, if those above it leave only one.
    pub(super) fn decide_float(&mut self, compare: &Inst) -> Option<bool> {
        self.forget_float_facts();
        let [a, b] = compare.args();
        let allows = |fact: &FloatFact, order| {
            (fact.operands != [a, b] || fact.predicate.accepts(order))
                && (fact.operands != [b, a] || fact.predicate.swapped().accepts(order))
        };
        let facts = self.float_facts.iter().rev().take(MAX_FACTS);
        let mut outcomes =
            [Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None]
                .into_iter()
                .filter(|&order| facts.clone().all(|fact| allows(fact, order)))
                .map(|order| compare.float_predicate().accepts(order));
        let first = outcomes.next()?;
        outcomes.all(|outcome| outcome == first).then_some(first)
    }

    /// Leaves the facts whose blocks dominate the current one.
    fn forget_float_facts(&mut self) {
        let is_stale = |fact: &mut FloatFact| !self.dominators.dominates(fact.block, self.block);
        while self.float_facts.pop_if(is_stale).is_some() {}
    }

    pub(super) fn decide_constant(
        &mut self,
        predicate: IntPredicate,
        a: Value,
        bound: Int,
    ) -> Option<bool> {
        let Some(mut holds) = Interval::satisfying(predicate, bound) else { return Some(false) };
        let Some(mut fails) = holds.complement() else { return Some(true) };
        let mut narrow = |known: Interval| match (holds.narrowed(known), fails.narrowed(known)) {
            (None, _) => Some(false),
            (_, None) => Some(true),
            (Some(still_holds), Some(still_fails)) => {
                (holds, fails) = (still_holds, still_fails);
                None
            }
        };
        if let Some(outcome) = self.own_interval(a).and_then(&mut narrow) {
            return Some(outcome);
        }
        let mut id = self.latest_fact(a);
        for _ in 0..MAX_FACTS {
            if id == FactId::default() {
                break;
            } else if let Some(outcome) = self.interval_of(self.facts[id]).and_then(&mut narrow) {
                return Some(outcome);
            }
            id = self.facts[id].previous;
        }
        None
    }

    /// The values that the definition of `value` allows.
    fn own_interval(&self, value: Value) -> Option<Interval> {
        let (width, bits) = (self.width(value), self.bits(value));
        match self.def(value) {
            _ if self.f.ty(value).is_ptr() => {
                let was_tested =
                    |value, block| self.was_found_non_zero(value, block).then_some(true);
                is_never_null(self.module, self.f, (value, self.block), &was_tested)
                    .then(|| Interval { first: Int::one(width), last: Int::all_ones(width) })
            }
            (Opcode::Load, ..)
                if let Some(range) = &self.module.notes[self.f[value].notes].range =>
            {
                Some((**range).into())
            }
            (Opcode::Intrinsic, ..) if let Some(order) = self.as_three_way(value) => {
                Some(Interval { first: order.results[0], last: order.results[2] })
            }
            // A sum that crosses zero, such as `zext(bit) - 1`, has no known bits.
            (Opcode::Add, term, bias)
                if bits == KnownBits::default()
                    && !matches!(self.f.opcode(term), Opcode::Add | Opcode::Forward)
                    && let Some(bias) = self.f.as_int(bias) =>
            {
                Some(self.own_interval(term)?.shifted(bias))
            }
            _ if bits != KnownBits::default() => Some(bits.interval(width)),
            (Opcode::SExt, narrow, _) => {
                let first = Int::signed_min(self.width(narrow)).sext(width);
                Some(Interval { first, last: !first })
            }
            _ => None,
        }
    }

    /// Whether a fact that is still on record says so for the end of `block`.
    fn was_found_non_zero(&self, value: Value, block: Block) -> bool {
        let latest = self.notes.get(value).map(|notes| notes.latest_fact);
        let ids = std::iter::successors(latest, |&id| Some(self.facts[id].previous));
        ids.take_while(|&id| id != FactId::default()).take(MAX_FACTS).any(|id| {
            let fact = self.facts[id];
            fact.predicate == IntPredicate::Ne
                && self.f.is_zero(fact.other)
                && self.cfg.is_reachable(block)
                && self.dominators.dominates(fact.block, block)
        })
    }

    fn interval_of(&self, Fact { predicate, other, .. }: Fact) -> Option<Interval> {
        use IntPredicate::*;
        let width = Some(self.width(other)).filter(|&width| width <= Int::MAX_WIDTH)?;
        let bound = match predicate {
            _ if let Some(bound) = self.f.as_int(other) => bound,
            Ult | Ule => self.possible(other),
            Ugt => Int::zero(width),
            Sgt | Sge if self.bits(other).is_non_negative(width) => Int::zero(width),
            _ => return None,
        };
        Interval::satisfying(predicate, bound)
    }

    pub(super) fn is_non_negative(&mut self, value: Value) -> bool {
        let width = self.width(value);
        self.bits(value).is_non_negative(width)
            || self.latest_fact(value) != FactId::default()
                && width <= Int::MAX_WIDTH
                && self.decide_constant(IntPredicate::Slt, value, Int::zero(width)) == Some(false)
    }
}

/// The outcome of the comparison `asked`, given that `known` holds for the same operands.
pub(crate) fn implication(known: IntPredicate, asked: IntPredicate) -> Option<bool> {
    let same_order =
        known.is_signed() == asked.is_signed() || known.is_equality() || asked.is_equality();
    let mut outcomes = [Ordering::Less, Ordering::Equal, Ordering::Greater]
        .into_iter()
        .filter(|&order| known.accepts(order))
        .map(|order| asked.accepts(order));
    let first = outcomes.next()?;
    (same_order && outcomes.all(|outcome| outcome == first)).then_some(first)
}
