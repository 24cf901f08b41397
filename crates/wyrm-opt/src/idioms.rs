//! Replaces what a counted loop does to memory with one fill or copy, and deletes a counted loop
//! that is left with nothing to do.
//!
//! ```text
//! for (i = 0; i < n; i++) a[i] = 0;     =>  memset(a, 0, n * sizeof *a)
//! for (i = 0; i < n; i++) a[i] = b[i];  =>  memcpy(a, b, n * sizeof *a)
//! ```
//!
//! It takes the loops of one block that the vectorizer would look at, and goes before it.

use smallvec::SmallVec;
use wyrm_analysis::{Aliases, Region};
use wyrm_ir::{
    Block, Builder, Edges, Flags, Function, IdSet, Inst, Int, IntPredicate, Module, Opcode, Type,
    Value,
};

use crate::library::allows_builtin;
use crate::loops::{first_value, preheader, with_preheaders};
use crate::remarks::{Remarks, loc_of_loop};
use crate::unit::Unit;
use crate::vectorize::loops::escaping_values;
use crate::vectorize::loops::shape::{Access, Exit, Shape, is_plausible};

/// A store that one instruction can stand for.
struct Idiom {
    opcode: Opcode,
    store: Access,
    /// The byte of a fill, or the load of a copy.
    source: Value,
}

pub(crate) fn run(unit: &mut Unit) -> bool {
    if !unit.flow().has_cycle() || !unit.f.blocks().any(|block| is_candidate(unit.f, block)) {
        return false;
    }
    let Some(flow) = with_preheaders(unit) else { return false };
    let remarks = unit.remarks();
    let (module, f, loops) = (unit.module, &mut *unit.f, flow.loops());
    // The functions that these become must not end up calling themselves.
    let (own_name, attrs) =
        (&module.globals[unit.global].name, &module.signatures[f.signature].attrs);
    let may_call = [b"memset".as_slice(), b"memcpy", b"memmove"]
        .iter()
        .all(|&name| **own_name != *name && allows_builtin(attrs, name));
    let (aliases, escaping) = (Aliases::new(module, f), escaping_values(f));
    let mut plans = Vec::new();
    for id in loops.iter() {
        let shape = preheader(f, &flow.cfg, loops, id)
            .filter(|_| loops.blocks(id).len() == 1 && is_candidate(f, loops.header(id)))
            .and_then(|preheader| Shape::of(f, loops.header(id), preheader, &escaping).ok())
            .filter(|shape| shape.unproven.is_empty() && has_exact_count(f, shape));
        let Some(shape) = shape else { continue };
        let stores = shape.accesses.iter().filter(|it| f.opcode(it.inst) == Opcode::Store);
        let stores: SmallVec<[Access; 4]> = stores.copied().collect();
        let recognized = |&store: &Access| idiom(module, f, &aliases, &shape, store);
        let idioms: Vec<_> = stores.iter().filter(|_| may_call).filter_map(recognized).collect();
        let outputs =
            shape.outputs.iter().map(|&output| Some((output, counter_stride(f, &shape, output)?)));
        let outputs = (outputs.collect::<Option<Vec<_>>>())
            .filter(|_| idioms.len() == stores.len() && shape.reductions.is_empty());
        if !idioms.is_empty() || outputs.is_some() {
            plans.push((shape, idioms, outputs));
        }
    }
    for (shape, idioms, outputs) in &plans {
        remarks.inspect(|&it| describe(it, f, shape, idioms));
        rewrite(f, shape, idioms, outputs.as_deref());
    }
    !plans.is_empty() && {
        // A loop that has gone leaves the values of its first round, and not those of its last.
        let mut stale = IdSet::default();
        let gone =
            plans.iter().filter(|plan| plan.2.is_some()).flat_map(|plan| f.insts(plan.0.block));
        gone.for_each(|&value| _ = stale.insert(value));
        f.refresh_records();
        f.forget_values(&stale);
        unit.edges_changed();
        unit.f.sweep();
        true
    }
}

#[cold]
fn describe(remarks: Remarks, f: &Function, shape: &Shape, idioms: &[Idiom]) {
    let loc = loc_of_loop(f, &[shape.block]);
    if idioms.is_empty() {
        remarks.done(f, loc, format_args!("removed loop: its results need no iterations"));
    }
    for idiom in idioms {
        let name = match idiom.opcode {
            Opcode::MemSet => "memset",
            Opcode::MemCopy => "memcpy",
            _ => "memmove",
        };
        remarks.done(f, loc, format_args!("the stores of a loop became {name}"));
    }
}

/// A loop that fills or copies, or that does not touch memory at all.
fn is_candidate(f: &Function, block: Block) -> bool {
    let insts = || f.insts(block).iter().map(|&inst| &f[inst]);
    let moves_data = |inst: &Inst| {
        inst.opcode == Opcode::Store
            && (f.block_of(inst.arg(1)) != block || f.opcode(inst.arg(1)) == Opcode::Load)
    };
    f.successors(block).contains(&block)
        && is_plausible(f, block)
        && (insts().any(moves_data)
            || insts().all(|inst| !matches!(inst.opcode, Opcode::Load | Opcode::Store)))
}

/// Whether the counter is sure to stop at its bound, and not to wrap around past it.
fn has_exact_count(f: &Function, shape: &Shape) -> bool {
    use IntPredicate::*;
    let Exit { counter, stride, predicate, .. } = shape.exit;
    let promise = |value: Value| match predicate {
        _ if f[value].flags.contains(Flags::INBOUNDS) => !predicate.is_signed(),
        Ne => f[value].flags.intersects(Flags::NSW | Flags::NUW),
        _ if predicate.is_signed() => f[value].flags.contains(Flags::NSW) && f.ty(value).is_int(),
        _ => f[value].flags.contains(Flags::NUW) && stride > 0,
    };
    let is_step = |value| {
        let mut phis = shape.inductions.iter();
        promise(value) && phis.any(|&phi| f.incoming_from(phi, shape.block) == Some(value))
    };
    stride.abs() == 1 && !matches!(predicate, Ule | Sle | Uge | Sge)
        || is_step(counter)
        || f.opcode(counter) == Opcode::Trunc && promise(counter) && is_step(f[counter].arg(0))
}

/// The stride of a counter or of its next value. Anything else may be poison in the first round
/// and yet not in the last.
fn counter_stride(f: &Function, shape: &Shape, value: Value) -> Option<i64> {
    let counter = if f.opcode(value) == Opcode::Trunc { f[value].arg(0) } else { value };
    let counts =
        |&phi: &Value| phi == counter || f.incoming_from(phi, shape.block) == Some(counter);
    shape.inductions.iter().any(counts).then(|| shape.stride(f, value))?
}

fn idiom(
    module: &Module,
    f: &mut Function,
    aliases: &Aliases,
    shape: &Shape,
    store: Access,
) -> Option<Idiom> {
    let value = f[store.inst].arg(1);
    let region = |access: &Access| Region::of(module, f, access.inst);
    let may_meet = |a: &Access, b: &Access| {
        let [a, b] = [a, b].map(|access| Region { size: None, ..region(access) });
        aliases.may_overlap(f, &a, &b)
    };
    let mut others = shape.accesses.iter().filter(|it| it.inst != store.inst && it.inst != value);
    if !store.is_dense()
        || f.ty(value).bits() != 8 * store.size
        || others.any(|other| may_meet(&store, other))
    {
        return None;
    } else if f.block_of(value) != shape.block {
        return Some(Idiom { opcode: Opcode::MemSet, store, source: repeated_byte(f, value)? });
    }
    let load = shape.accesses.iter().find(|it| it.inst == value && it.stride == store.stride)?;
    let is_changed = |other: &Access| {
        other.inst != store.inst && f.opcode(other.inst) == Opcode::Store && may_meet(load, other)
    };
    if shape.accesses.iter().any(is_changed) {
        return None;
    } else if !may_meet(load, &store) {
        return Some(Idiom { opcode: Opcode::MemCopy, store, source: value });
    }
    // Elements that are read before they are written move as `memmove` moves them.
    let [from, to] = [load, &store].map(|access| region(access).address);
    let lead = from.offset.checked_sub(to.offset)?.checked_mul(store.stride.signum())?;
    let is_load_shared = f
        .insts(shape.block)
        .iter()
        .any(|&user| user != store.inst && f.operands(user).contains(&value));
    (from.base == to.base && lead >= 0 && !is_load_shared && !shape.outputs.contains(&value))
        .then_some(Idiom { opcode: Opcode::MemMove, store, source: value })
}

/// The byte that `value` is made of.
fn repeated_byte(f: &mut Function, value: Value) -> Option<Value> {
    if f.ty(value) == Type::I8 {
        return Some(value);
    }
    let bytes = f.as_bits(value)?.to_le_bytes();
    let bytes = &bytes[..f.ty(value).bits() as usize / 8];
    bytes.iter().all(|&byte| byte == bytes[0]).then(|| f.int(Type::I8, bytes[0].into()))
}

/// With `outputs`, the values that are used afterwards and their strides, the loop goes too.
fn rewrite(f: &mut Function, shape: &Shape, idioms: &[Idiom], outputs: Option<&[(Value, i64)]>) {
    let (before, branch) = (f.split_edge(shape.preheader, shape.block), f.terminator(shape.block));
    f.remove(f.terminator(before));
    let mut rounds = Rounds { b: Builder::new(f, before), shape, repeats: Value::NONE };
    rounds.b.loc = rounds.b[branch].loc;
    rounds.repeats = rounds.count_repeats();
    idioms.iter().for_each(|idiom| rounds.emit(idiom));
    let results: Vec<_> = (outputs.into_iter().flatten())
        .map(|&(output, stride)| (output, rounds.last(output, stride)))
        .collect();
    rounds.b.jump(shape.block);
    idioms.iter().for_each(|idiom| f.remove(idiom.store.inst));
    f.skip_assignments(shape.block, before);
    results.into_iter().for_each(|(output, last)| f.replace(output, last));
    if let Some(&exit) = f.successors(shape.block).iter().find(|&&to| to != shape.block)
        && outputs.is_some()
    {
        f.doubt_assignments(shape.block);
        f.set_terminator(shape.block, Inst::new(Opcode::Jump, Type::VOID, &[]), Edges::to(&[exit]));
    }
}

/// Works out, in a block just before a loop, what its values are in its first and last rounds.
struct Rounds<'a> {
    b: Builder<'a>,
    shape: &'a Shape,
    /// How often the loop goes round again, as an `i64`.
    repeats: Value,
}

impl Rounds<'_> {
    /// `value` has a stride, so it is a short expression of the loop's counters.
    fn first(&mut self, value: Value) -> Value {
        let (own, before) = (self.shape.block, self.b.block);
        first_value(&mut self.b, value, &|block| block == own, before, before)
    }

    fn last(&mut self, value: Value, stride: i64) -> Value {
        let (first, ty) = (self.first(value), self.b.ty(value));
        let distance = self.b.binary_int(Opcode::Mul, self.repeats, stride);
        if ty.is_ptr() {
            return self.b.emit(Inst::ptr_add(ty, first, distance, 1));
        }
        let distance = self.b.resize(Opcode::ZExt, distance, ty);
        self.b.binary(Opcode::Add, first, distance)
    }

    fn count_repeats(&mut self) -> Value {
        use IntPredicate::*;
        let Exit { counter, stride, predicate, bound } = self.shape.exit;
        let [first, mut bound] = [counter, bound].map(|value| {
            let value = self.first(value);
            if self.b.ty(value).is_ptr() {
                self.b.cast(Opcode::PtrToInt, value, Type::I64)
            } else {
                value
            }
        });
        let b = &mut self.b;
        if matches!(predicate, Ule | Sle | Uge | Sge) {
            bound = b.binary_int(Opcode::Add, bound, stride.signum());
        }
        // The body runs once even if the counter starts beyond its bound.
        let end = match predicate {
            Ult | Ule => b.binary(Opcode::UMax, bound, first),
            Slt | Sle => b.binary(Opcode::SMax, bound, first),
            Ugt | Uge => b.binary(Opcode::UMin, bound, first),
            Sgt | Sge => b.binary(Opcode::SMin, bound, first),
            Eq | Ne => bound,
        };
        let [high, low] = if stride > 0 { [end, first] } else { [first, end] };
        let distance = b.binary(Opcode::Sub, high, low);
        let distance = b.resize(Opcode::ZExt, distance, Type::I64);
        let whole = b.binary_int(Opcode::UDiv, distance, stride.abs());
        let rest = b.binary_int(Opcode::URem, distance, stride.abs());
        let one = b.int_value(Type::I64, Int::new(64, (predicate != Ne).into()));
        let partial = b.binary(Opcode::UMin, rest, one);
        b.binary(Opcode::Add, whole, partial)
    }

    fn emit(&mut self, &Idiom { opcode, store, source }: &Idiom) {
        let mut lowest = |access: Value| {
            let (address, align) = (self.b[access].arg(0), self.b[access].align());
            let lowest = if store.stride < 0 {
                self.last(address, store.stride)
            } else {
                self.first(address)
            };
            (lowest, align)
        };
        let (to, align) = lowest(store.inst);
        let (from, from_align) =
            if opcode == Opcode::MemSet { (source, align) } else { lowest(source) };
        let count = self.b.binary_int(Opcode::Add, self.repeats, 1);
        let size = self.b.binary_int(Opcode::Mul, count, store.size.into());
        self.b.emit(Inst::mem_op(opcode, [to, from, size], align, from_align));
    }
}
