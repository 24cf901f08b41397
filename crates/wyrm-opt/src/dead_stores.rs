//! Removes a store whose bytes are overwritten, or go out of scope, before anything can read them.
//!
//! Each block is walked backward with a short list of what is overwritten later in it.

use std::cell::LazyCell;

use smallvec::SmallVec;
use wyrm_analysis::effects::always_continues;
use wyrm_analysis::{Aliases, Base, Region};
use wyrm_ir::{Access, Flags, Function, Intrinsic, Module, Opcode, Value};

use crate::unit::Unit;

/// How many instructions may lie between a store and what makes it dead.
const WINDOW: usize = 48;
const MAX_LATER_STORES: usize = 12;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let (module, f) = (unit.module, &*unit.f);
    let aliases = LazyCell::new(|| Aliases::new(module, f));
    let mut later = SmallVec::<[(Region, usize); MAX_LATER_STORES]>::new();
    let mut dead = Vec::new();
    for insts in f.blocks().map(|block| f.insts(block)) {
        later.clear();
        for (index, &inst) in insts.iter().enumerate().rev() {
            let Some(region) = written(module, f, inst) else { continue };
            let overwritten = later.iter().rev().find(|(other, _)| other.covers(&region));
            let end = (overwritten.map(|&(_, end)| end))
                .or_else(|| Some(index + end_of_scope(f, &region, &insts[index..])?));
            let is_unseen = |&other: &Value| {
                always_continues(module, f, other)
                    && !aliases.may_access(f, other, &region, Access::READ)
            };
            if end.is_some_and(|end| {
                end - index <= WINDOW && insts[index + 1..=end].iter().all(is_unseen)
            }) {
                dead.push(inst);
            } else {
                if later.len() == MAX_LATER_STORES {
                    later.remove(0);
                }
                later.push((region, index));
            }
        }
    }
    drop(aliases);
    dead.iter().for_each(|&store| unit.f.remove(store));
    !dead.is_empty() && {
        unit.f.drop_dead();
        true
    }
}

/// What `inst` writes, if that is all it does.
#[inline]
fn written(module: &Module, f: &Function, inst: Value) -> Option<Region> {
    let is_plain = match f.opcode(inst) {
        Opcode::Store => f[inst].is_simple_access(),
        Opcode::MemSet | Opcode::MemCopy | Opcode::MemMove => {
            !f[inst].flags.contains(Flags::VOLATILE)
        }
        _ => false,
    };
    is_plain.then(|| Region::of(module, f, inst))
}

/// The position in `insts` at which the stack object that holds `region` ends.
fn end_of_scope(f: &Function, region: &Region, insts: &[Value]) -> Option<usize> {
    let Base::Value(object) = region.address.base.origin(f) else { return None };
    let ends = |&inst: &Value| {
        f.opcode(inst) == Opcode::Ret
            || f[inst].intrinsic() == Some(Intrinsic::LifetimeEnd) && f[inst].arg(0) == object
    };
    (f.opcode(object) == Opcode::Alloca).then(|| insts.iter().take(WINDOW).position(ends))?
}
