//! The fused simplifier: one walk in dominator order that folds constants, applies the
//! [`rules`], numbers values, tracks known bits and the [`facts`] that branches establish,
//! forwards loads from [`memory`], and prunes the branches whose outcome is known.
//!
//! An instruction is visited after its operands, so it sees them in their final form. What a rule
//! builds is simplified in turn as it is emitted, to a fixed depth. Nothing is visited twice, and
//! there is no iteration to a fixed point. Instructions left unused are removed at the end.

/// Returns `$result` from a rule, after reporting the rule's name.
macro_rules! rule {
    ($simplifier:ident, $name:literal, $result:expr) => {{
        if $simplifier.observer.is_some_and(|it| !it.admits($crate::observer::Rewrite::Rule($name)))
        {
            return None;
        }
        let result = $result;
        $simplifier.report($name);
        return Some(result);
    }};
}

mod build;
mod calls;
mod choices;
mod control;
mod facts;
mod library;
mod memory;
mod object_size;
mod rules;

use std::hash::BuildHasher;
use std::num::NonZeroU32;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wyrm_analysis::effects::never_continues;
use wyrm_analysis::{KnownBits, MemoryState};
use wyrm_ir::{Block, Cfg, Dominators, Flags, Function, IdVec, Inst, Module, Opcode, Value};

use self::control::Liveness;
pub(crate) use self::facts::implication;
use self::facts::{Fact, FactId, FloatFact};
use self::memory::Memory;
use crate::observer::Observer;
use crate::unit::Unit;
use crate::{dead_code, fold};

/// How deeply the instructions that rules emit are simplified in turn.
const MAX_DEPTH: u32 = 6;

struct Simplifier<'a> {
    module: &'a Module,
    f: &'a mut Function,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    observer: Option<&'a dyn Observer>,
    is_late: bool,
    block: Block,
    /// The instruction being visited, whose location and promises its replacements inherit.
    original: Inst,
    depth: u32,
    notes: IdVec<Value, ValueNotes>,
    /// The latest instruction to compute each expression that is no value's `first_expression`. It
    /// is reused where it dominates.
    expressions: HashTable<Value>,
    /// By a hash of its operands, the latest call that only reads, and the memory that it saw.
    calls: FxHashMap<u64, (Value, MemoryState)>,
    facts: IdVec<FactId, Fact>,
    float_facts: Vec<FloatFact>,
    memory: Memory<'a>,
    liveness: IdVec<Block, Liveness>,
    changed: bool,
    edges_changed: bool,
}

#[derive(Clone, Copy, Default)]
struct ValueNotes {
    bits: KnownBits,
    /// An estimate, which decides only whether a rule is worth applying.
    uses: u32,
    latest_fact: FactId,
    /// Stands in for an entry of `expressions` that has this as an operand. Most values have one
    /// user, which then needs no hashing and touches no distant memory.
    first_expression: Option<NonZeroU32>,
}

pub(crate) fn run(unit: &mut Unit) -> bool {
    let flow = unit.flow();
    let f = &mut *unit.f;
    let mut notes = IdVec::<Value, ValueNotes>::with_capacity(f.value_count() * 5 / 4);
    notes.resize(f.value_count(), ValueNotes::default());
    for &block in flow.cfg.order() {
        for &inst in f.insts(block) {
            f.operands(inst).iter().for_each(|&operand| notes[operand].uses += 1);
        }
    }
    for (&param, declared) in f.params().iter().zip(&unit.module.signatures[f.signature].params) {
        let range = declared.attrs.range.as_deref().filter(|_| KnownBits::tracks(declared.ty));
        notes[param].bits = KnownBits::within(range);
    }
    let mut simplifier = Simplifier {
        module: unit.module,
        cfg: &flow.cfg,
        dominators: flow.dominators(),
        observer: unit.observer,
        is_late: unit.is_late,
        block: Block::ENTRY,
        original: f[f.terminator(Block::ENTRY)],
        depth: 0,
        notes,
        expressions: HashTable::with_capacity(f.inst_count() / 4),
        calls: FxHashMap::default(),
        facts: Fact::empty_table(2 * f.block_count()),
        float_facts: Vec::new(),
        memory: Memory::new(unit.module, f, &flow.cfg),
        liveness: IdVec::filled(Liveness::Whole, f.block_count()),
        changed: false,
        edges_changed: false,
        f,
    };
    let mut insts = Vec::new();
    for &block in flow.dominators().preorder() {
        simplifier.visit_block(block, &mut insts);
    }
    let Simplifier { changed, edges_changed, .. } = simplifier;
    if edges_changed {
        unit.edges_changed();
    }
    // Only a phi can name something that was replaced after it was visited.
    for &block in flow.cfg.order().iter().filter(|&&block| flow.starts_cycle(block)) {
        unit.f.edit_phis(block, Function::resolve_operands);
    }
    dead_code::run(unit) | changed | edges_changed
}

impl Simplifier<'_> {
    fn visit_block(&mut self, block: Block, insts: &mut Vec<Value>) {
        if !self.enter(block) {
            return;
        }
        self.memory.enter(block);
        self.f.take_insts(block, insts);
        for (index, &value) in insts.iter().enumerate() {
            self.visit(value);
            self.memory.step(value);
            self.f.push(block, value);
            if never_continues(self.module, self.f, value) {
                return self.cut_off(&insts[index + 1..]);
            }
        }
    }

    #[inline]
    fn visit(&mut self, value: Value) {
        self.original = self.f[value];
        let replacement = match self.original.opcode {
            Opcode::Phi => self.phi(value),
            opcode => {
                self.update_operands(value);
                match opcode {
                    Opcode::Load => self.load(value),
                    Opcode::Store => return self.store(value),
                    Opcode::MemCopy | Opcode::MemMove | Opcode::MemSet => return self.bulk(value),
                    Opcode::Call => self.call(value),
                    Opcode::Branch => return self.branch(value),
                    Opcode::Switch => return self.switch(value),
                    _ if opcode.is_pure() || opcode == Opcode::Intrinsic => self.expression(value),
                    _ => None,
                }
            }
        };
        if let Some(replacement) = replacement {
            self.replace(value, replacement);
        }
    }

    /// Follows replacements, and puts in the constants that branches have established.
    #[inline]
    fn update_operands(&mut self, value: Value) {
        let is_stale = |&operand: &Value| {
            self.f.opcode(operand) == Opcode::Forward
                || self
                    .notes
                    .get(operand)
                    .is_some_and(|notes| notes.latest_fact != FactId::default())
        };
        if self.f.operands(value).iter().any(is_stale) {
            for index in 0..self.f.operands(value).len() {
                self.f.operands_mut(value)[index] = self.current(self.f.operands(value)[index]);
            }
        }
    }

    fn expression(&mut self, value: Value) -> Option<Value> {
        let mut inst = self.f[value];
        if let Some(which) = inst.intrinsic()
            && !(which.is_pure() && inst.has_inline_operands())
        {
            return self.special_intrinsic(which, value);
        } else if inst.flags.intersects(Flags::PROMISES) {
            return None;
        }
        self.simplify(&mut inst).or_else(|| {
            self.f[value] = inst;
            Some(self.number(inst, Some(value))).filter(|&known| known != value)
        })
    }

    /// A simpler value for a pure instruction. Failing that, puts it in canonical form.
    #[inline]
    fn simplify(&mut self, inst: &mut Inst) -> Option<Value> {
        if inst.opcode != Opcode::PtrAdd
            && self.f.operands_of(inst).iter().all(|&operand| self.f.is_constant(operand))
            && let Some(constant) = fold::constant(self.f, inst)
        {
            return Some(constant);
        }
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = self.apply_rules(inst);
        self.depth -= 1;
        result
    }

    /// An earlier value that is equal to `inst`, or else `inst` itself, which is created in the
    /// current block unless it has an id already.
    #[inline]
    fn number(&mut self, inst: Inst, id: Option<Value>) -> Value {
        let mut bits = KnownBits::of(self.module, self.f, &inst, |operand| self.bits(operand));
        if bits != KnownBits::default()
            && let Some(constant) = bits.as_constant(inst.ty.scalar_bits())
        {
            return self.f.int(inst.ty, constant as i64);
        }
        let key = expression_key(&inst);
        let anchor = self.anchor(&inst);
        let first = self.notes.entry(anchor).first_expression.map(|id| Value(id.get()));
        let Self { f, expressions, .. } = self;
        let entry = first.is_some_and(|first| expression_key(&f[first]) != key).then(|| {
            expressions.entry(
                hash_key(key),
                |&known| expression_key(&f[known]) == key,
                |&known| hash_key(expression_key(&f[known])),
            )
        });
        let earlier = match &entry {
            Some(Entry::Occupied(entry)) => Some(*entry.get()),
            Some(Entry::Vacant(_)) => None,
            None => first,
        };
        let value = if let Some(earlier) = earlier
            && self.dominators.dominates(f.block_of(earlier), self.block)
        {
            f[earlier].merge(&inst);
            let merged = f[earlier];
            if merged.flags != inst.flags {
                bits = KnownBits::of(self.module, self.f, &merged, |operand| self.bits(operand));
            }
            earlier
        } else {
            let value = id.unwrap_or_else(|| {
                f.operands_of(&inst).iter().for_each(|&used| self.notes.entry(used).uses += 1);
                f.append(self.block, inst)
            });
            match entry {
                Some(entry) => _ = entry.insert(value),
                None => self.notes[anchor].first_expression = NonZeroU32::new(value.0),
            }
            value
        };
        // The bits of an earlier value may have rested on a flag that merging has just dropped.
        self.notes.entry(value).bits = bits;
        value
    }

    /// The operand that an expression is filed under: the latest that is not a constant.
    #[inline]
    fn anchor(&self, inst: &Inst) -> Value {
        let operands = self.f.operands_of(inst).iter().copied();
        operands.filter(|&operand| !self.f.is_constant(operand)).max().unwrap_or(Value(0))
    }

    fn replace(&mut self, old: Value, new: Value) {
        self.notes.entry(new).uses += self.notes[old].uses;
        self.release_operands(old, 3);
        self.f.replace(old, new);
        self.changed = true;
    }

    fn remove(&mut self, inst: Value) {
        self.release_operands(inst, 3);
        self.f.remove(inst);
        self.changed = true;
    }

    /// Takes the uses of an instruction that is going away out of the counts.
    fn release_operands(&mut self, inst: Value, depth: u32) {
        for index in 0..self.f.operands(inst).len() {
            let operand = self.f.operands(inst)[index];
            let uses = &mut self.notes.entry(operand).uses;
            let was_last = *uses == 1;
            *uses = uses.saturating_sub(1);
            if was_last && depth > 0 && self.f.opcode(operand).is_pure() {
                self.release_operands(operand, depth - 1);
            }
        }
    }

    fn report(&mut self, rule: &'static str) {
        self.changed = true;
        if let Some(observer) = self.observer {
            observer.after_rule(rule);
        }
    }
}

/// What an instruction computes, whichever way round commutative operands are written.
#[inline]
fn expression_key(inst: &Inst) -> [u32; 5] {
    let mut key = inst.key();
    if key[2] > key[3] && inst.opcode.is_commutative() {
        key.swap(2, 3);
    }
    key
}

#[inline]
fn hash_key([head, ty, a, b, c]: [u32; 5]) -> u64 {
    let pair = |high, low| u64::from(high) << 32 | u64::from(low);
    FxBuildHasher.hash_one((pair(head ^ ty, c), pair(a, b)))
}
