//! Removes the stores, and the ends of copies and fills, that nothing can read.
//!
//! From a write, a search goes forward along every path until the bytes are overwritten, their
//! object ends, or something may read them. It has a budget, and starts only if the object ends
//! with the function or a later write has the same base and a nearby offset.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_analysis::effects::may_unwind;
use wyrm_analysis::{Aliases, Base, Lifetime, Region};
use wyrm_ir::{Access, Block, Cfg, Flags, Function, Inst, Intrinsic, Module, Opcode, Type, Value};

use super::{Offsets, store_back, written};
use crate::library::builtin_name;
use crate::unit::Unit;

/// How many instructions one search looks at.
const BUDGET: usize = 96;
/// A copy or a fill is shortened by multiples of this, so that it stays a run of whole words.
const TRIM_STEP: u64 = 8;

/// A set of the at most 64 equal pieces that a write is cut into.
type Pieces = u64;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let flow = unit.flow();
    let (module, cfg, f) = (unit.module, &flow.cfg, &mut *unit.f);
    let aliases = OnceCell::new();
    let mut later = FxHashMap::<Base, u64>::default();
    let (mut changed, mut is_freeing) = (false, false);
    for &block in cfg.order().iter().rev() {
        let mut offsets = Offsets::default();
        for index in (0..f.insts(block).len()).rev() {
            let inst = f.insts(block)[index];
            if let Some(object) = freed(module, f, inst) {
                is_freeing = true;
                later.insert(Base::Value(object), u64::MAX);
            }
            let Some(region) = written(module, f, inst) else { continue };
            let aliases = |f: &Function| aliases.get_or_init(|| Aliases::new(module, f));
            if let Some(load) = store_back::origin(f, inst, &region)
                && store_back::is_unchanged((f, cfg, aliases(f)), (inst, index), load, &region)
            {
                f.remove(inst);
                changed = true;
                continue;
            }
            let (own, seen) = (footprint(&region), later.entry(region.address.base).or_default());
            let is_rewritten = std::mem::replace(seen, *seen | own) & own != 0;
            let object = region.address.base.origin(f);
            let lifetime = Lifetime::of(module, f, object);
            if is_rewritten || lifetime >= Lifetime::Allocation {
                let aliases = aliases(f);
                let lifetime = aliases.refine(object, lifetime);
                let search =
                    Search { module, f, cfg, aliases, region, object, lifetime, is_freeing };
                let ((needed, ends), piece) =
                    (search.needed(block, index + 1), search.piece_size());
                let (address, next) = (f[inst].arg(0), f.insts(block)[index + 1]);
                if keep_only(f, &mut offsets, (inst, index), needed, piece) {
                    f.note_missing_write(address, next, &ends);
                    changed = true;
                }
            }
        }
        offsets.insert_into(f, block);
    }
    if changed {
        f.drop_dead();
    }
    changed
}

/// A bit for each four bytes of `region`, wrapping around. Regions that overlap share a bit.
fn footprint(region: &Region) -> u64 {
    let start = region.address.offset as u64;
    match region.size {
        Some(size @ 1..=128) => {
            let words = (start % 4 + size).div_ceil(4);
            ((1u64 << words) - 1).rotate_left((start / 4 % 64) as u32)
        }
        _ => u64::MAX,
    }
}

/// The pointer that `inst` passes to `free`.
#[inline]
fn freed(module: &Module, f: &Function, inst: Value) -> Option<Value> {
    match (f.opcode(inst), f.operands(inst)) {
        (Opcode::Call, &[_, pointer]) if builtin_name(module, f, inst)? == b"free" => Some(pointer),
        _ => None,
    }
}

/// Removes a write of which nothing is `needed`, or shortens a copy or a fill at either end.
fn keep_only(
    f: &mut Function,
    offsets: &mut Offsets,
    (write, index): (Value, usize),
    needed: Pieces,
    piece: u64,
) -> bool {
    let mut inst = f[write];
    if needed == 0 {
        f.remove(write);
        return true;
    } else if inst.opcode == Opcode::Store {
        return false;
    }
    let Some(size) = f.as_u64(inst.arg(2)) else { return false };
    let start = u64::from(needed.trailing_zeros()) * piece / TRIM_STEP * TRIM_STEP;
    let end = u64::from(needed.ilog2() + 1).saturating_mul(piece).min(size);
    let end = end.checked_next_multiple_of(TRIM_STEP).map_or(size, |end| end.min(size));
    if end - start == size {
        return false;
    }
    let pointers = if inst.opcode == Opcode::MemSet { 1 } else { 2 };
    for operand in 0..pointers {
        inst.set_arg(operand, offsets.add(f, (write, index), inst.arg(operand), start as i64));
    }
    let operands = [inst.arg(0), inst.arg(1), f.int(Type::I64, (end - start) as i64)];
    let [to, from] = [inst.align(), inst.source_align()].map(|align| align.at_offset(start));
    f[write] = Inst::mem_op(inst.opcode, operands, to, from).with_flags(inst.flags).at(inst.loc);
    true
}

/// The search from one write.
struct Search<'a> {
    module: &'a Module,
    f: &'a Function,
    cfg: &'a Cfg,
    aliases: &'a Aliases<'a>,
    region: Region,
    object: Base,
    lifetime: Lifetime,
    /// Whether any call to `free` has been seen.
    is_freeing: bool,
}

impl Search<'_> {
    fn piece_size(&self) -> u64 {
        self.region.size.map_or(1, |size| size.div_ceil(64).next_power_of_two())
    }

    /// A write of unknown size is one piece.
    fn whole(&self) -> Pieces {
        first_pieces(self.region.size.map_or(1, |size| size.div_ceil(self.piece_size())))
    }

    /// The pieces that something may read, from position `start` of `block` on, and the
    /// instructions before which all the others have been overwritten.
    fn needed(&self, block: Block, start: usize) -> (Pieces, SmallVec<[Value; 4]>) {
        let mut work = SmallVec::<[_; 8]>::from_slice(&[(block, start, self.whole())]);
        let mut visited = SmallVec::<[(Block, Pieces); 16]>::new();
        let (mut needed, mut budget, mut ends) = (0, BUDGET, SmallVec::new());
        while let Some((block, start, mut live)) = work.pop() {
            let insts = self.f.insts(block);
            for (index, &inst) in insts.iter().enumerate().skip(start) {
                if budget == 0 {
                    needed |= live;
                } else if !self.f.opcode(inst).is_pure() {
                    needed |= live & self.read_by(inst);
                    live &= !self.ended_by(inst);
                }
                budget = budget.saturating_sub(1);
                let is_overwritten = live == 0;
                live &= !needed;
                if live == 0 {
                    ends.extend(insts.get(index + usize::from(is_overwritten)).copied());
                    break;
                }
            }
            for &to in self.f.successors(block).iter().take_while(|_| live != 0) {
                if work.len() > BUDGET || self.cfg.is_retreating(block, to) && !self.is_fixed() {
                    needed |= live;
                    break;
                }
                let earlier = visited.iter().filter(|entry| entry.0 == to);
                let new = earlier.fold(live, |new, (_, pieces)| new & !pieces);
                if new != 0 {
                    visited.push((to, new));
                    work.push((to, 0, new));
                }
            }
        }
        (needed, ends)
    }

    /// Whether the region is the same bytes of a stack object in every round of every loop.
    fn is_fixed(&self) -> bool {
        matches!(self.region.address.base, Base::Value(base)
            if self.f.opcode(base) == Opcode::Alloca && self.f.block_of(base) == Block::ENTRY)
    }

    fn read_by(&self, inst: Value) -> Pieces {
        let (module, f) = (self.module, self.f);
        let shows = match f.opcode(inst) {
            // What comes before `unreachable` may be a `longjmp`.
            Opcode::Ret | Opcode::Unreachable => self.lifetime < Lifetime::Local,
            Opcode::Resume => self.lifetime < Lifetime::UntilUnwind,
            Opcode::Call if self.frees_object(inst) => return 0,
            opcode if opcode.is_call() => {
                self.lifetime < Lifetime::UntilUnwind && may_unwind(module, f, inst)
            }
            // A volatile access may be what tells a device or a signal handler to look.
            _ => f[inst].flags.contains(Flags::VOLATILE) && !self.aliases.is_private(self.object),
        };
        if !shows && !self.aliases.may_access(f, inst, &self.region, Access::READ) {
            return 0;
        }
        let is_plain_load = f.opcode(inst) == Opcode::Load && f[inst].is_simple_access();
        let span = is_plain_load.then(|| self.span_of(&Region::of(module, f, inst))).flatten();
        span.map_or(Pieces::MAX, |(start, end)| {
            let piece = self.piece_size();
            first_pieces(end.div_ceil(piece)) & !first_pieces(start / piece)
        })
    }

    /// The pieces that no longer hold what was written once `inst` has run.
    fn ended_by(&self, inst: Value) -> Pieces {
        let f = self.f;
        if let Some(other) = written(self.module, f, inst) {
            let Some((start, end)) = self.span_of(&other) else { return 0 };
            let piece = self.piece_size();
            let last = if Some(end) == self.region.size { 64 } else { end / piece };
            return first_pieces(last) & !first_pieces(start.div_ceil(piece));
        }
        let ends_object = match f[inst].intrinsic() {
            Some(Intrinsic::LifetimeEnd) => {
                f.opcode(f[inst].arg(0)) == Opcode::Alloca
                    && Base::Value(f[inst].arg(0)) == self.object
            }
            _ => self.frees_object(inst),
        };
        if ends_object { Pieces::MAX } else { 0 }
    }

    fn frees_object(&self, inst: Value) -> bool {
        self.is_freeing && freed(self.module, self.f, inst).map(Base::Value) == Some(self.object)
    }

    /// Which bytes of the region `other` surely is, if they are known to overlap.
    fn span_of(&self, other: &Region) -> Option<(u64, u64)> {
        let (own, size) = self.region.size.zip(other.size)?;
        let start = i128::from(other.address.offset.wrapping_sub(self.region.address.offset));
        let [start, end] =
            [start, start + i128::from(size)].map(|at| at.clamp(0, own.into()) as u64);
        (other.address.base == self.region.address.base && start < end).then_some((start, end))
    }
}

fn first_pieces(count: u64) -> Pieces {
    if count >= 64 { Pieces::MAX } else { (1 << count) - 1 }
}
