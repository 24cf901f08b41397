//! Recognizes a store that puts a loaded value back where it came from.
//!
//! Another store of that same value may come between. If both are aligned to their size, it either
//! misses the place or covers it exactly, and the place holds the value either way.

use wyrm_analysis::{Address, Aliases, Region};
use wyrm_ir::{Cfg, Function, NotesId, Opcode, Value};

/// How many instructions may lie between the load and the store.
const WINDOW: usize = 48;

/// The load whose value `store` writes to the address that it was loaded from.
#[inline]
pub(super) fn origin(f: &Function, store: Value, region: &Region) -> Option<Value> {
    let load = (f.opcode(store) == Opcode::Store).then(|| f[store].arg(1))?;
    let inst = &f[load];
    (inst.opcode == Opcode::Load
        && inst.is_simple_access()
        && Address::of(f, inst.arg(0)) == region.address)
        .then_some(load)
}

/// Whether `region` still holds what `load` gave when `store`, at `index` in its block, is reached.
pub(super) fn is_unchanged(
    (f, cfg, aliases): (&Function, &Cfg, &Aliases),
    (store, index): (Value, usize),
    load: Value,
    region: &Region,
) -> bool {
    // A store of another type may reuse the place, and then this one changes it back.
    let region = &Region { notes: NotesId::NONE, ..*region };
    let is_aligned = |inst: Value| region.size.is_some_and(|size| f[inst].align().bytes() >= size);
    let is_harmless = |inst: Value| {
        let is_twin = f.opcode(inst) == Opcode::Store
            && f[inst].is_simple_access()
            && f[inst].arg(1) == load
            && is_aligned(inst)
            && is_aligned(store);
        is_twin || !aliases.may_write(f, inst, region)
    };
    let block = f.block_of(store);
    let only_predecessor = |&block: &_| match *cfg.predecessors(block) {
        [from] => Some(from),
        _ => None,
    };
    let above = std::iter::successors(only_predecessor(&block), only_predecessor);
    let earlier = f.insts(block)[..index].iter().rev();
    (earlier.chain(above.flat_map(|block| f.insts(block).iter().rev())).take(WINDOW))
        .find(|&&inst| inst == load || !is_harmless(inst))
        .is_some_and(|&inst| inst == load)
}
