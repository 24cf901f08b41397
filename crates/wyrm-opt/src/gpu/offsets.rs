//! Adds the constant part of an address last: `(p + C) + i` becomes `(p + i) + C`.
//!
//! Unrolling turns `tile[k][x]` into one address for each `k`. In the first form each of them takes
//! a register for as long as the loop around them runs. In the second they share `p + i`, and `C`
//! goes into the access. A GPU's accesses have an offset but no index, so this costs nothing.
//!
//! One walk. The simplifier then finds the equal parts.

use wyrm_analysis::{Address, Base};
use wyrm_ir::{Inst, Opcode, Type};

use crate::unit::Unit;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let flow = unit.flow();
    let (f, mut insts, mut changed) = (&mut *unit.f, Vec::new(), false);
    for &block in flow.cfg.order() {
        f.take_insts(block, &mut insts);
        for &value in &insts {
            let inst = f[value];
            if inst.opcode == Opcode::PtrAdd
                && inst.ty.is_ptr()
                && !f.is_constant(inst.arg(1))
                && let Address { base, offset } = Address::of(f, inst.arg(0))
                && offset != 0
            {
                let start = match base {
                    Base::Global(global) => f.global(inst.ty, global, 0),
                    Base::Value(pointer) => pointer,
                };
                // The new step may leave the object, so neither keeps its flags.
                let step = |base, index, scale| {
                    Inst::ptr_add(inst.ty, base, index, scale).inheriting(&inst)
                };
                let element = f.append(block, step(start, inst.arg(1), inst.scale()));
                let offset = f.int(Type::I64, offset);
                let last = f.append(block, step(element, offset, 1));
                f.replace(value, last);
                changed = true;
            }
            f.push(block, value);
        }
    }
    if changed {
        f.sweep();
    }
    changed
}
