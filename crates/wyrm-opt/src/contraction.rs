//! Lets a product and the sum that uses it be rounded once, where both have the `contract` flag and
//! the processor has an instruction for it. This comes late, so that other passes see plain sums.

use wyrm_ir::target::Features;
use wyrm_ir::{Flags, Function, Inst, Intrinsic, Opcode, Type, Value};

use crate::unit::Unit;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let (module, f) = (unit.module, &mut *unit.f);
    let has_fma = || {
        let features = module.target.features_of(&module.signatures[f.signature].attrs);
        features.is_ok_and(|features| features.contains(Features::FMA))
    };
    if !f.values().any(|value| may_contract(f, value, Opcode::FMul)) || !has_fma() {
        return false;
    }
    let uses = f.use_counts();
    let (mut insts, mut changed) = (Vec::new(), false);
    for block in f.blocks() {
        f.take_insts(block, &mut insts);
        for &sum in &insts {
            let is_product = |&side: &usize| {
                let product = f[sum].arg(side);
                may_contract(f, product, Opcode::FMul)
                    && uses[product] == 1
                    && f.block_of(product) == block
            };
            if (may_contract(f, sum, Opcode::FAdd) || may_contract(f, sum, Opcode::FSub))
                && let Some(side) = (0..2).find(is_product)
            {
                fuse(f, sum, side);
                changed = true;
            }
            f.push(block, sum);
        }
    }
    if changed {
        f.drop_dead();
    }
    changed
}

fn may_contract(f: &Function, value: Value, opcode: Opcode) -> bool {
    let inst = &f[value];
    inst.opcode == opcode
        && inst.flags & (Flags::CONTRACT | Flags::STRICT_FP) == Flags::CONTRACT
        && matches!(inst.ty.scalar(), Type::F32 | Type::F64)
}

/// Operand `side` of `sum` is the product. The block is being rebuilt, and has reached `sum`.
fn fuse(f: &mut Function, sum: Value, side: usize) {
    let (inst, product) = (f[sum], f[sum].arg(side));
    let mut operands = [f[product].arg(0), f[product].arg(1), inst.arg(1 - side)];
    if inst.opcode == Opcode::FSub {
        let subtracted = &mut operands[if side == 0 { 2 } else { 0 }];
        let negation = Inst::new(Opcode::FNeg, inst.ty, &[*subtracted]).at(inst.loc);
        *subtracted = f.append(f.block_of(sum), negation);
    }
    let fused = f.make_intrinsic(Intrinsic::FMulAdd, inst.ty, &operands);
    f[sum] = fused.with_flags(inst.flags & f[product].flags).inheriting(&inst);
    f.remove(product);
}
