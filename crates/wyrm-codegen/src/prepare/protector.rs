//! The stack protector: a canary above the function's buffers, checked before each return.
//!
//! `ssp` and `sspstrong` protect every function that still has a stack object after optimization,
//! which covers all that LLVM's heuristics would.

use wyrm_ir::{
    Align, Block, Builder, Flags, FnFlags, Function, Inst, IntPredicate, Module, Opcode, Signature,
    TailKind, Type, Value,
};

use super::set_chances;

const WORD: Align = Align::from_log2(3);

/// Returns the canary's `alloca` if the function is protected.
pub fn insert(
    module: &Module,
    f: &mut Function,
    guard_address: fn(&mut Builder<'_>) -> Value,
) -> Option<Value> {
    let flags = module.signatures[f.signature].attrs.flags;
    let has_objects = || f.values().any(|value| f.opcode(value) == Opcode::Alloca);
    let is_protected = flags.contains(FnFlags::SSPREQ)
        || flags.intersects(FnFlags::SSP | FnFlags::SSPSTRONG) && has_objects();
    if !is_protected || flags.contains(FnFlags::NAKED) {
        return None;
    }
    let load = |builder: &mut Builder<'_>, address| {
        builder.emit(Inst::load(Type::I64, address, WORD).with_flags(Flags::VOLATILE))
    };

    let mut body = Vec::new();
    f.take_insts(Block::ENTRY, &mut body);
    let mut builder = Builder::new(f, Block::ENTRY);
    let size = builder.int(Type::I64, 8);
    let canary = builder.emit(Inst::alloca(size, WORD));
    let guard = guard_address(&mut builder);
    let value = load(&mut builder, guard);
    builder.emit(Inst::store(canary, value, WORD).with_flags(Flags::VOLATILE));
    body.into_iter().for_each(|inst| f.push(Block::ENTRY, inst));

    let (blocks, failure) = (f.blocks(), f.add_block());
    for block in blocks {
        let position = match *f.insts(block) {
            [.., last] if f.opcode(last) != Opcode::Ret => continue,
            [.., call, _] if is_required_tail_call(&f[call]) => f.insts(block).len() - 2,
            [.., _] => f.insts(block).len() - 1,
            [] => continue,
        };
        let exit = f.split_block(block, position);
        let mut builder = Builder::new(f, block);
        builder.loc = builder[builder.terminator(exit)].loc;
        let (actual, expected) = (load(&mut builder, canary), load(&mut builder, guard));
        let is_intact = builder.icmp(IntPredicate::Eq, actual, expected);
        builder.branch(is_intact, exit, failure);
        set_chances(f, block, &[1.0, 0.0]);
    }
    let mut builder = Builder::new(f, failure);
    let signature = module.signatures.intern(Signature::new(Type::VOID, &[]));
    let handler = builder.library_function("__stack_chk_fail");
    builder.call(Type::VOID, signature, handler, &[]);
    builder.terminate(Opcode::Unreachable, &[], &[]);
    Some(canary)
}

fn is_required_tail_call(inst: &Inst) -> bool {
    inst.opcode == Opcode::Call && inst.tail_kind() == TailKind::MustTail
}
