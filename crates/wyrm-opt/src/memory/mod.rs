//! Passes that remove writes to memory. Loads are the simplifier's business.

pub(crate) mod copies;
pub(crate) mod dead_stores;
pub(crate) mod merge_stores;
mod objects;
mod store_back;

use wyrm_analysis::Region;
use wyrm_ir::{Flags, Function, Module, Opcode, Value};

/// What `inst` writes, if it is a store, a copy or a fill that is neither volatile nor atomic.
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

/// A `MemCopy` of a known size that may be rewritten or dropped.
#[inline]
fn is_plain_copy(f: &Function, inst: Value) -> bool {
    let data = &f[inst];
    data.opcode == Opcode::MemCopy
        && !data.flags.intersects(Flags::VOLATILE | Flags::PROMISES)
        && f.as_u64(data.arg(2)).is_some()
}
