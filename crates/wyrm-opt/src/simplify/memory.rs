//! Replaces a load with a value that is already known to be in memory.
//!
//! After `store %v, %p; store 0, %q`, a load of `%p` is `%v` if `%q` cannot alias `%p`. Loads and
//! stores are listed by address, so a load with no earlier access to match costs one lookup. If
//! the value is known at the end of each predecessor, or of all but one, the load becomes a phi.
//! Volatile and atomic accesses are left alone.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_analysis::effects::always_continues;
use wyrm_analysis::{
    Address, Aliases, Base, KnownBits, MemoryCursor, MemoryGraph, MemoryState, Region,
};
use wyrm_ir::{Block, Cfg, Flags, Function, Inst, Module, NotesId, Opcode, Type, Value};

use super::Simplifier;
use crate::fold;

/// How many writes and merges a load looks past.
const WALK_BUDGET: usize = 48;
/// How many earlier accesses to its address a load looks at.
const MAX_CANDIDATES: usize = 6;
/// A load becomes a phi only of this many values, and only this near the start of its block.
const MAX_PREDECESSORS: usize = 4;
const MAX_POSITION: usize = 24;

pub(super) struct Memory<'a> {
    aliases: Aliases<'a>,
    graph: MemoryGraph<'a>,
    cursor: MemoryCursor,
    latest: FxHashMap<Address, u32>,
    contents: Vec<Content>,
}

/// Says that some address held `value` at a point in `block`.
#[derive(Clone, Copy)]
struct Content {
    value: Value,
    block: Block,
    state: MemoryState,
    /// The one before it for the same address.
    previous: Option<u32>,
}

impl<'a> Memory<'a> {
    pub fn new(module: &'a Module, f: &Function, cfg: &'a Cfg) -> Self {
        let accesses = f.value_count() / 6;
        Self {
            aliases: Aliases::new(module, f),
            graph: MemoryGraph::new(module, f, cfg),
            cursor: MemoryCursor::default(),
            latest: FxHashMap::with_capacity_and_hasher(accesses, Default::default()),
            contents: Vec::with_capacity(accesses),
        }
    }

    pub fn enter(&mut self, block: Block) {
        self.cursor = self.graph.start_of(block);
    }

    #[inline]
    pub fn step(&mut self, inst: Value) {
        self.graph.step(&mut self.cursor, inst);
    }

    pub fn state(&self) -> MemoryState {
        self.cursor.state
    }

    /// Whether `inst`, which is being visited, may write.
    #[inline]
    pub fn is_write(&self, inst: Value) -> bool {
        self.graph.is_write(self.cursor, inst)
    }

    /// Lets `new` take the place of the write that is being visited.
    pub fn substitute(&mut self, new: Value) {
        self.graph.substitute(self.cursor, new);
    }

    /// Whether `call` reads now what it would have read in the `earlier` state.
    pub fn gives_the_same(&mut self, f: &Function, call: Value, earlier: MemoryState) -> bool {
        let disturbs = |write| self.aliases.may_disturb(f, write, call);
        self.graph.is_unchanged(earlier, self.cursor.state, WALK_BUDGET, disturbs)
    }

    /// Records the value at `address`, and returns the previous record for it.
    fn record(&mut self, address: Address, value: Value, block: Block) -> Option<u32> {
        let previous = self.latest.insert(address, self.contents.len() as u32);
        self.contents.push(Content { value, block, state: self.cursor.state, previous });
        previous
    }

    fn is_unchanged(&mut self, f: &Function, region: &Region, states: [MemoryState; 2]) -> bool {
        let writes = |inst| self.aliases.may_write(f, inst, region);
        states[0] == states[1] || self.graph.is_unchanged(states[0], states[1], WALK_BUDGET, writes)
    }
}

impl Simplifier<'_> {
    pub(super) fn load(&mut self, load: Value) -> Option<Value> {
        let inst = self.f[load];
        if !inst.is_simple_access() {
            return None;
        }
        let region = Region::of(self.module, self.f, load);
        if let Address { base: Base::Global(global), offset } = region.address
            && let Some(constant) = fold::data::load(self.module, self.f, inst.ty, (global, offset))
        {
            rule!(self, "load-constant", constant);
        }
        if inst.notes != NotesId::NONE && inst.ty.is_int() {
            self.notes[load].bits = KnownBits::of(self.module, self.f, &inst, |v| self.bits(v));
        }
        if let Some(earlier) = self.memory.record(region.address, load, self.block) {
            let here = (self.block, self.memory.cursor.state);
            if let Some(value) = self.content(earlier, &region, inst.ty, here) {
                rule!(self, "load-known", self.reuse(value, &inst));
            } else if let Some(phi) = self.load_at_join(earlier, &region, &inst) {
                return Some(phi);
            }
        }
        self.load_of_choice(&inst, &region)
    }

    /// What `region` holds now, if that can stand for a load of `ty`.
    pub(super) fn known_here(&mut self, region: &Region, ty: Type) -> Option<Value> {
        let latest = *self.memory.latest.get(&region.address)?;
        self.content(latest, region, ty, (self.block, self.memory.cursor.state))
    }

    /// What `region` holds at the end of a block that has been visited, if that has the type `ty`.
    pub(super) fn known_at_end(
        &mut self,
        block: Block,
        region: &Region,
        ty: Type,
    ) -> Option<Value> {
        let latest = *self.memory.latest.get(&region.address)?;
        let value = self.content(latest, region, ty, (block, self.memory.graph.end_of(block)));
        value.filter(|&value| self.f.ty(value) == ty)
    }

    /// A value that can stand for a load of `ty` at some point, from the records from `id` back.
    fn content(
        &mut self,
        mut id: u32,
        region: &Region,
        ty: Type,
        (block, state): (Block, MemoryState),
    ) -> Option<Value> {
        for _ in 0..MAX_CANDIDATES {
            let content = self.memory.contents[id as usize];
            if self.dominators.dominates(content.block, block) {
                let value = self.f.resolve(content.value);
                if can_reinterpret(self.f.ty(value), ty) {
                    let states = [content.state, state];
                    return self.memory.is_unchanged(self.f, region, states).then_some(value);
                }
            }
            id = content.previous?;
        }
        None
    }

    /// Makes `value` fit to stand for `load`.
    pub(super) fn reuse(&mut self, value: Value, load: &Inst) -> Value {
        self.weaken_notes(value, load);
        let value = self.current(value);
        let (source, ty) = (self.f.ty(value), load.ty);
        let opcode = match () {
            () if source.is_ptr() => Opcode::PtrToInt,
            () if ty.is_ptr() => Opcode::IntToPtr,
            () if source.bits() > ty.bits() => Opcode::Trunc,
            () => Opcode::BitCast,
        };
        self.cast(opcode, value, ty)
    }

    /// Drops the notes of an earlier load that could make it poison where `load` is not.
    fn weaken_notes(&mut self, value: Value, load: &Inst) {
        let earlier = self.f[value];
        if earlier.opcode == Opcode::Load && earlier.notes != load.notes {
            let notes = &self.module.notes[earlier.notes];
            if !notes.noundef && (notes.range.is_some() || notes.nonnull || notes.align.is_some()) {
                self.f[value].notes = NotesId::NONE;
                self.notes.entry(value).bits = KnownBits::default();
            }
        }
    }

    /// Whether this block is a small join, and nothing in it has changed `region` yet.
    pub(super) fn sees_what_predecessors_leave(&mut self, region: &Region) -> bool {
        let (block, predecessors) = (self.block, self.cfg.predecessors(self.block));
        let is_plain_join = (2..=MAX_PREDECESSORS).contains(&predecessors.len())
            && self.f.insts(block).len() <= MAX_POSITION
            && predecessors.iter().all(|&from| {
                !self.cfg.is_retreating(from, block) && self.is_live_edge(from, block)
            });
        let states = [self.memory.graph.start_of(block).state, self.memory.cursor.state];
        is_plain_join && self.memory.is_unchanged(self.f, region, states)
    }

    /// A phi of what the predecessors leave in `region`. One that leaves nothing known gets a
    /// load of its own, if it leads only here and the original load is sure to run.
    fn load_at_join(&mut self, earlier: u32, region: &Region, load: &Inst) -> Option<Value> {
        let predecessors = self.cfg.predecessors(self.block);
        self.sees_what_predecessors_leave(region).then_some(())?;
        let mut values = SmallVec::<[Value; MAX_PREDECESSORS]>::new();
        let mut missing = None;
        for &from in predecessors {
            let end = (from, self.memory.graph.end_of(from));
            let value = self.content(earlier, region, load.ty, end);
            let value = value.filter(|&value| self.f.ty(value) == load.ty);
            if value.is_none() && missing.replace(values.len()).is_some() {
                return None;
            }
            values.push(value.unwrap_or(Value::NONE));
        }
        rule!(self, "load-phi", {
            if let Some(index) = missing {
                values[index] = self.load_at_end(predecessors[index], load)?;
            }
            self.phi_for_load(&values, load)
        })
    }

    /// A phi in this block, of one value for each predecessor.
    pub(super) fn phi_for_load(&mut self, values: &[Value], load: &Inst) -> Value {
        let (block, predecessors) = (self.block, self.cfg.predecessors(self.block));
        // A later load without these notes may get the phi too.
        let mut bare = *load;
        bare.notes = NotesId::NONE;
        for &value in values {
            self.weaken_notes(value, &bare);
            self.notes.entry(value).uses += 1;
        }
        let phi = self.f.make_phi(load.ty, predecessors, values).inheriting(load);
        let phi = self.f.create(phi);
        self.f.insert(block, 0, &[phi]);
        phi
    }

    /// Repeats `load`, which is in the current block, at the end of a predecessor.
    fn load_at_end(&mut self, from: Block, load: &Inst) -> Option<Value> {
        let is_above = |pointer| {
            let home = self.f.block_of(pointer);
            home == Block::NONE || home != self.block && self.dominators.dominates(home, from)
        };
        let mut address = load.arg(0);
        let offset = (!is_above(address)).then_some(self.f[address]);
        let is_possible = self.f.opcode(self.f.terminator(from)) == Opcode::Jump
            && offset.is_none_or(|inst| {
                inst.opcode == Opcode::PtrAdd && inst.args::<2>().into_iter().all(is_above)
            })
            && self.f.insts(self.block).iter().all(|&i| always_continues(self.module, self.f, i));
        if !is_possible {
            return None;
        }
        if let Some(offset) = offset {
            address = self.f.create(offset);
            self.f.insert_before_terminator(from, address);
        }
        let copy = self.f.create(*load);
        self.f[copy].set_arg(0, address);
        self.f.insert_before_terminator(from, copy);
        Some(copy)
    }

    pub(super) fn store(&mut self, store: Value) {
        let inst = self.f[store];
        if !inst.is_simple_access() {
            return;
        }
        let (region, value) = (Region::of(self.module, self.f, store), inst.arg(1));
        let before = (self.block, self.memory.cursor.state);
        if self.f.is_undefined(value) {
            self.report("store-undef");
            return self.remove(store);
        }
        self.memory.step(store);
        let earlier = self.memory.record(region.address, value, self.block);
        // Only a store of the very value that was last seen there is worth a walk.
        if let Some(id) = earlier
            && self.f.resolve(self.memory.contents[id as usize].value) == value
            && self.content(id, &region, self.f.ty(value), before) == Some(value)
        {
            self.report("store-same");
            self.remove(store);
        }
    }

    /// Turns a copy or a fill of 1, 2, 4 or 8 bytes into a load and a store.
    pub(super) fn bulk(&mut self, value: Value) {
        let inst = self.f[value];
        let [destination, source, size] = inst.args();
        let size = self.f.as_u64(size);
        if inst.flags.intersects(Flags::VOLATILE | Flags::PROMISES) {
            return;
        } else if size == Some(0) || destination == source {
            self.report("copy-nothing");
            return self.remove(value);
        }
        let Some(size @ (1 | 2 | 4 | 8)) = size else { return };
        let ty = Type::int(8 * size as u32);
        let bytes = if inst.opcode == Opcode::MemSet {
            let byte = self.cast(Opcode::ZExt, source, ty);
            self.binary(Opcode::Mul, byte, 0x0101_0101_0101_0101)
        } else {
            self.emit_load(Inst::load(ty, source, inst.source_align()))
        };
        self.report("copy-small");
        self.notes.entry(bytes).uses += 1;
        self.f[value] = Inst::store(destination, bytes, inst.align()).inheriting(&inst);
        self.store(value);
    }

    pub(super) fn emit_load(&mut self, load: Inst) -> Value {
        let load = self.f.append(self.block, load.at(self.original.loc));
        self.notes.entry(load);
        let Some(known) = self.load(load) else { return load };
        self.replace(load, known);
        known
    }
}

/// Whether the first bytes of a value of type `source` can be read as `ty` with one cast.
fn can_reinterpret(source: Type, ty: Type) -> bool {
    let is_plain = |ty: Type| ty.bits() > 0 && ty.scalar_bits().is_multiple_of(8);
    source == ty
        || match (source.scalar().is_ptr(), ty.scalar().is_ptr()) {
            (false, false) if is_plain(source) && is_plain(ty) => {
                source.bits() == ty.bits()
                    || source.is_int() && ty.is_int() && source.bits() > ty.bits()
            }
            _ => [(source, ty), (ty, source)].contains(&(Type::PTR, Type::I64)),
        }
}
