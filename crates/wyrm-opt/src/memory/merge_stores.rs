//! Makes one store of neighbouring narrow ones that write constants, or the bytes of one number in
//! either order.
//!
//! Only stores with no other effect between them are merged, so no alias analysis is needed.

use smallvec::SmallVec;
use wyrm_analysis::effects::{always_continues, memory_access};
use wyrm_analysis::{Address, Base, known_alignment};
use wyrm_ir::{Block, Builder, Function, Intrinsic, Module, Opcode, Type, Value};

use crate::unit::Unit;

/// The most stores that are considered together.
const MAX_RUN: usize = 32;

#[derive(Clone, Copy)]
struct Store {
    inst: Value,
    /// Its place in the block.
    position: usize,
    offset: i64,
    size: i64,
    /// It writes `source >> shift`, truncated.
    source: Value,
    shift: i64,
}

type Run = SmallVec<[Store; 8]>;

/// What a group of stores writes.
enum Whole {
    Constant(u64),
    Bits { source: Value, shift: i64, is_reversed: bool },
}

pub(crate) fn run(unit: &mut Unit) -> bool {
    let (module, f) = (unit.module, &mut *unit.f);
    let mut changed = false;
    for block in f.blocks() {
        let is_barrier =
            |inst| !memory_access(module, f, inst).is_empty() || !always_continues(module, f, inst);
        let (mut groups, mut run, mut base) = (Vec::new(), Run::new(), None);
        for (position, &inst) in f.insts(block).iter().enumerate() {
            if let Some((own_base, store)) = narrow_store(f, inst, position) {
                let overlaps = |other: &Store| {
                    other.offset < store.offset + store.size
                        && store.offset < other.offset + other.size
                };
                if base != Some(own_base) || run.len() == MAX_RUN || run.iter().any(overlaps) {
                    take_groups(module, f, &mut run, &mut groups);
                }
                base = Some(own_base);
                run.push(store);
            } else if !run.is_empty() && is_barrier(inst) {
                take_groups(module, f, &mut run, &mut groups);
            }
        }
        take_groups(module, f, &mut run, &mut groups);
        if !groups.is_empty() {
            rewrite(f, block, groups);
            changed = true;
        }
    }
    if changed {
        f.sweep();
        f.drop_dead();
    }
    changed
}

fn narrow_store(f: &Function, inst: Value, position: usize) -> Option<(Base, Store)> {
    if f.opcode(inst) != Opcode::Store || !f[inst].is_simple_access() {
        return None;
    }
    let [address, mut source] = f[inst].args();
    let ty = Some(f.ty(source)).filter(|ty| matches!(*ty, Type::I8 | Type::I16 | Type::I32))?;
    let mut shift = 0;
    if f.opcode(source) == Opcode::Trunc && f.ty(f[source].arg(0)).bits() <= 64 {
        source = f[source].arg(0);
        if f.opcode(source) == Opcode::LShr
            && let Some(amount @ ..64) = f.as_u64(f[source].arg(1))
        {
            (source, shift) = (f[source].arg(0), amount as i64);
        }
    }
    let Address { base, offset } = Address::of(f, address);
    let (offset, size) = (i32::try_from(offset).ok()?.into(), i64::from(ty.bits() / 8));
    Some((base, Store { inst, position, offset, size, source, shift }))
}

/// Empties `run`, keeping the widest groups of it that can become one store.
fn take_groups(module: &Module, f: &Function, run: &mut Run, groups: &mut Vec<(Run, Whole)>) {
    run.sort_unstable_by_key(|store| store.offset);
    let mut rest = &run[..];
    while rest.len() > 1 {
        let group_of = |size: i64| {
            let group = &rest[..rest.partition_point(|store| store.offset < rest[0].offset + size)];
            let is_dense =
                group.windows(2).all(|pair| pair[0].offset + pair[0].size == pair[1].offset);
            let fills = group.iter().map(|store| store.size).sum::<i64>() == size;
            let is_aligned = || {
                !module.target.legality().needs_alignment()
                    || known_alignment(module, f, &f[rest[0].inst]).bytes() as i64 >= size
            };
            (group.len() > 1 && is_dense && fills && is_aligned()).then_some(())?;
            Some((Run::from_slice(group), whole(f, group, size)?))
        };
        let group = [8, 4, 2].into_iter().find_map(group_of);
        rest = &rest[group.as_ref().map_or(1, |group| group.0.len())..];
        groups.extend(group);
    }
    run.clear();
}

fn whole(f: &Function, group: &[Store], size: i64) -> Option<Whole> {
    let (first, last) = (group[0], group[group.len() - 1]);
    let place = |store: &Store| 8 * (store.offset - first.offset);
    let bits = |store: &Store| {
        let mask = (1 << (8 * store.size)) - 1;
        Some((f.as_u64(f[store.inst].arg(1))? & mask) << place(store))
    };
    if let Some(constant) = group.iter().map(bits).sum() {
        return Some(Whole::Constant(constant));
    }
    let source = first.source;
    if group.iter().any(|store| store.source != source) || i64::from(f.ty(source).bits()) < 8 * size
    {
        None
    } else if group.iter().all(|store| store.shift == first.shift + place(store)) {
        Some(Whole::Bits { source, shift: first.shift, is_reversed: false })
    } else {
        let is_reversed =
            |store: &Store| store.size == 1 && store.shift == first.shift - place(store);
        group.iter().all(is_reversed).then_some(Whole::Bits {
            source,
            shift: last.shift,
            is_reversed: true,
        })
    }
}

/// Each merged store goes where the last of its group was.
fn rewrite(f: &mut Function, block: Block, mut groups: Vec<(Run, Whole)>) {
    let end = |group: &Run| group.iter().map(|store| store.position).max();
    groups.sort_unstable_by_key(|(group, _)| end(group));
    let (mut groups, mut insts) = (groups.into_iter().peekable(), Vec::new());
    f.take_insts(block, &mut insts);
    for (position, &inst) in insts.iter().enumerate() {
        f.push(block, inst);
        let Some((group, whole)) = groups.next_if(|(group, _)| end(group) == Some(position)) else {
            continue;
        };
        let (lowest, ty) =
            (f[group[0].inst], Type::int(8 * group.iter().map(|it| it.size as u32).sum::<u32>()));
        let mut b = Builder::new(f, block);
        b.loc = b[inst].loc;
        let value = match whole {
            Whole::Constant(bits) => b.int(ty, bits as i64),
            Whole::Bits { source, shift, is_reversed } => {
                let shifted =
                    if shift == 0 { source } else { b.binary_int(Opcode::LShr, source, shift) };
                let bits = b.resize(Opcode::ZExt, shifted, ty);
                if is_reversed { b.intrinsic(Intrinsic::ByteSwap, ty, &[bits]) } else { bits }
            }
        };
        b.store(lowest.arg(0), value, lowest.align());
        let first = group.iter().min_by_key(|store| store.position).map_or(inst, |it| it.inst);
        f.note_missing_write(lowest.arg(0), first, &[insts[position + 1]]);
        group.iter().for_each(|store| f.remove(store.inst));
    }
}
