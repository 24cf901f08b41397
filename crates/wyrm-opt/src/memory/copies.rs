//! Copy forwarding: makes a copy take its bytes from where they first came, so that the object in
//! between may become dead.
//!
//! ```text
//! memcpy(b, a); memcpy(c, b)  =>  memcpy(b, a); memcpy(c, a)
//! memset(b, x); memcpy(c, b)  =>  memset(b, x); memset(c, x)
//! ```
//!
//! Before that, [`objects`] drops the copies whose two sides can be one object.

use wyrm_analysis::{Aliases, Region};
use wyrm_ir::{Flags, Function, Inst, Module, Opcode, Value};

use super::{Offsets, is_plain_copy, objects};
use crate::unit::Unit;

/// How far before a copy the write of its source may be.
const WINDOW: usize = 32;

pub(crate) fn run(unit: &mut Unit) -> bool {
    if !unit.f.values().any(|value| is_plain_copy(unit.f, value)) {
        return false;
    }
    let flow = unit.flow();
    let (module, f) = (unit.module, &mut *unit.f);
    let mut aliases = Aliases::new(module, f);
    let mut changed = objects::unite(module, f, &flow, &mut aliases);
    for &block in flow.cfg.order() {
        let mut offsets = Offsets::default();
        for index in 0..f.insts(block).len() {
            let copy = f.insts(block)[index];
            if is_plain_copy(f, copy) {
                changed |= forward(module, f, &aliases, &mut offsets, (copy, index)).is_some();
            }
        }
        offsets.insert_into(f, block);
    }
    if changed {
        f.sweep();
    }
    changed
}

/// Rewrites `copy`, which is at `index` in its block.
fn forward(
    module: &Module,
    f: &mut Function,
    aliases: &Aliases,
    offsets: &mut Offsets,
    (copy, index): (Value, usize),
) -> Option<()> {
    let (block, inst) = (f.block_of(copy), f[copy]);
    let source = Region::source_of(module, f, copy);
    let before = &f.insts(block)[index.saturating_sub(WINDOW)..index];
    let position = before.iter().rposition(|&other| aliases.may_write(f, other, &source))?;
    let (writer, first) = (before[position], f[before[position]]);
    if !matches!(first.opcode, Opcode::MemCopy | Opcode::MemSet)
        || first.flags.contains(Flags::VOLATILE)
        || !Region::of(module, f, writer).covers(&source)
    {
        return None;
    }
    let ([to, _, size], mut from) = (inst.args(), f.resolve(first.arg(1)));
    let offset = source.address.offset.wrapping_sub(Region::of(module, f, writer).address.offset);
    if first.opcode == Opcode::MemCopy {
        let mut original = Region { size: source.size, ..Region::around(f, from) };
        original.address.offset = original.address.offset.wrapping_add(offset);
        let destination = Region::of(module, f, copy);
        if before[position + 1..].iter().any(|&other| aliases.may_write(f, other, &original)) {
            return None;
        } else if destination.address == original.address {
            f.remove(copy);
            return Some(());
        } else if aliases.may_overlap(f, &destination, &original) {
            return None;
        }
        from = offsets.add(f, (copy, index), from, offset);
    }
    let align = first.source_align().at_offset(offset as u64);
    let forwarded = Inst::mem_op(first.opcode, [to, from, size], inst.align(), align);
    f[copy] = forwarded.with_flags(inst.flags).inheriting(&inst);
    Some(())
}
