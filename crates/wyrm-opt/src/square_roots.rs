//! Computes `sqrt` in line, and keeps the call only for a negative operand, for which it must set
//! `errno`.

use wyrm_ir::{Builder, Flags, FloatPredicate, Intrinsic, Opcode, TailKind};

use crate::library::builtin_name;
use crate::unit::Unit;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let (module, f) = (unit.module, &mut *unit.f);
    let mut changed = false;
    for block in f.blocks().filter(|_| !unit.level.prefers_size()) {
        for index in (0..f.insts(block).len()).rev() {
            let call = f.insts(block)[index];
            let inst = f[call];
            if inst.opcode != Opcode::Call
                || !inst.ty.is_float()
                || !matches!(builtin_name(module, f, call), Some(b"sqrt" | b"sqrtf"))
                || inst.flags.intersects(Flags::PROMISES)
                || inst.tail_kind() == TailKind::MustTail
            {
                continue;
            }
            let operand = f.arguments(call)[0];
            let (rest, slow) = (f.split_block(block, index + 1), f.add_block());
            let mut b = Builder::new(f, block);
            b.inherit(&inst);
            let (root, zero) = (b.intrinsic(Intrinsic::Sqrt, inst.ty, &[operand]), b.zero(inst.ty));
            let is_negative = b.fcmp(FloatPredicate::Olt, operand, zero);
            b.branch(is_negative, slow, rest);
            b.edges_mut(block).weights.extend([1, 2000]);
            // Taking the call's own result there keeps `root` from being live across it.
            b.block = slow;
            let result = b.emit(inst);
            b.jump(rest);
            let phi = f.make_phi(inst.ty, &[block, slow], &[root, result]).at(inst.loc);
            let phi = f.create(phi);
            f.insert(rest, 0, &[phi]);
            f.replace(call, phi);
            changed = true;
        }
    }
    if changed {
        unit.f.sweep();
        unit.forget_edges();
    }
    changed
}
