//! Puts the `byval` arguments of a required tail call where the callee will look for them.
//!
//! Such a call has the caller's own prototype, so that place is the caller's own parameter. Afterwards
//! each of these arguments is that parameter, and selection has nothing to copy.

use wyrm_ir::{Align, Function, Inst, Module, Opcode, ParamFlags, TailKind, Type, Value};

pub fn place_arguments(module: &Module, f: &mut Function) {
    let params = &module.signatures[f.signature].params;
    if !params.iter().any(|param| param.attrs.flags.contains(ParamFlags::BYVAL)) {
        return;
    }
    for block in f.blocks() {
        let is_required =
            |&it: &Value| f.opcode(it) == Opcode::Call && f[it].tail_kind() == TailKind::MustTail;
        let Some(position) = f.insts(block).iter().rposition(is_required) else { continue };
        let call = f.insts(block)[position];
        // One argument may lie in the place of another, so all are read before any is written.
        let (mut objects, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::new());
        for (index, param) in params.iter().enumerate() {
            let (own, Some(&argument)) = (f.params()[index], f.arguments(call).get(index)) else {
                break;
            };
            if !param.attrs.flags.contains(ParamFlags::BYVAL) || argument == own {
                continue;
            }
            let size = f.int(Type::I64, module.types.alloc_size(param.attrs.pointee) as i64);
            let object = f.create(Inst::alloca(size, Align::at_least(8)));
            let mut copy = |to, from| {
                let inst =
                    Inst::mem_op(Opcode::MemCopy, [to, from, size], Align::BYTE, Align::BYTE);
                f.create(inst.at(f[call].loc))
            };
            objects.push(object);
            reads.push(copy(object, argument));
            writes.push(copy(own, object));
            f.operands_mut(call)[1 + index] = own;
        }
        f.insert(block, position, &[reads, writes].concat());
        f.insert(wyrm_ir::Block::ENTRY, 0, &objects);
    }
}
