//! Turns the address constants that cannot be made in one step into instructions.
//!
//! Those are a thread-local variable, which older IR names without `llvm.threadlocal.address`,
//! and a global plus an offset too large for a relocation.

use wyrm_ir::{Function, Inst, Intrinsic, Module, Opcode, Type, Value};

/// The small code models keep symbols this far from the edge of what a relocation can reach.
const MAX_OFFSET: u64 = 1 << 24;

pub fn expand(module: &Module, f: &mut Function) {
    let needs_code = |f: &Function, value: Value| {
        f[value].global().is_some_and(|(global, offset)| {
            module.globals[global].thread_local.is_some() || offset.unsigned_abs() >= MAX_OFFSET
        })
    };
    if !f.values().any(|value| needs_code(f, value)) {
        return;
    }
    let (mut insts, mut for_phis) = (Vec::new(), Vec::new());
    for block in f.blocks() {
        f.take_insts(block, &mut insts);
        for &inst in &insts {
            let is_lookup = f[inst].intrinsic() == Some(Intrinsic::ThreadLocalAddress);
            for index in 0..f.operands(inst).len() {
                let operand = f.operands(inst)[index];
                let is_bare = f[operand].global().is_some_and(|(_, offset)| offset == 0);
                if !needs_code(f, operand) || is_lookup && is_bare {
                    continue;
                }
                let steps = compute(module, f, operand);
                f.operands_mut(inst)[index] = steps[steps.len() - 1];
                match f.opcode(inst) {
                    Opcode::Phi => for_phis.push((f.phi_blocks(inst)[index], steps)),
                    _ => steps.into_iter().for_each(|step| f.push(block, step)),
                }
            }
            f.push(block, inst);
        }
    }
    for (block, steps) in for_phis {
        steps.into_iter().for_each(|step| f.insert_before_terminator(block, step));
    }
}

/// The instructions, in no block yet, whose last gives the address `constant`.
fn compute(module: &Module, f: &mut Function, constant: Value) -> Vec<Value> {
    let (ty, (global, offset)) = (f.ty(constant), f[constant].global().unwrap_or_default());
    let mut steps = Vec::new();
    let mut address = f.global(ty, global, 0);
    if module.globals[global].thread_local.is_some() {
        let lookup = f.make_intrinsic(Intrinsic::ThreadLocalAddress, ty, &[address]);
        address = f.create(lookup);
        steps.push(address);
    }
    if offset != 0 {
        let offset = f.int(Type::I64, offset);
        steps.push(f.create(Inst::ptr_add(ty, address, offset, 1)));
    }
    steps
}
