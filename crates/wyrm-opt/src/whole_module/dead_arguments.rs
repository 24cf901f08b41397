//! Removes the parameters that a function never uses, if all of its calls are known.

use wyrm_ir::{
    FnFlags, Function, GlobalId, GlobalKind, IdVec, Module, Opcode, ParamFlags, Program,
    SignatureId, TailKind,
};

use super::call_graph::CallGraph;

/// A bit for each of the first 64 parameters.
type Params = u64;

pub(crate) fn run(program: &mut Program, graph: &CallGraph) {
    let Program { module, bodies } = program;
    let mut dead: IdVec<GlobalId, Params> = (bodies.iter())
        .map(|(id, body)| body.as_deref().filter(|_| graph.is_private(id)))
        .map(|body| body.map_or(0, |f| unused_params(module, f)))
        .collect();
    for (caller, references) in graph.references.iter() {
        for &(callee, call) in &references.calls {
            let (Some(f), 1..) = (&bodies[caller], dead[callee]) else { continue };
            let site = &module.signatures[f[call].signature()];
            if f[call].tail_kind() == TailKind::MustTail
                || !module.signature_of(callee).is_some_and(|declared| site.same_type(declared))
            {
                dead[callee] = 0;
            }
        }
    }
    for (id, body) in bodies.iter_mut() {
        let Some(f) = body.as_deref_mut() else { continue };
        for &(callee, call) in graph.references[id].calls.iter().filter(|call| dead[call.0] != 0) {
            let operands = without(f.operands(call), u128::from(dead[callee]) << 1);
            let mut inst = f.with_operands(f[call], &operands);
            inst.set_signature(narrowed(module, inst.signature(), dead[callee]));
            f[call] = inst;
        }
        if dead[id] != 0 {
            drop_params(module, f, dead[id]);
            if let GlobalKind::Function(declaration) = &mut module.globals[id].kind {
                declaration.signature = f.signature;
            }
        }
    }
}

fn unused_params(module: &Module, f: &Function) -> Params {
    let signature = &module.signatures[f.signature];
    if signature.variadic_after.is_some()
        || signature.attrs.alloc_size.is_some()
        || signature.attrs.flags.intersects(FnFlags::OPTNONE | FnFlags::NAKED)
    {
        return 0;
    }
    let special = ParamFlags::SRET | ParamFlags::NEST;
    let mut unused = (signature.params.iter().zip(0..Params::BITS))
        .filter(|(param, _)| !param.attrs.flags.intersects(special))
        .fold(0, |unused, (_, index)| unused | 1 << index);
    for &inst in f.blocks().flat_map(|block| f.insts(block)) {
        // A `musttail` call needs its caller's parameters to be like its callee's.
        if unused == 0
            || f.opcode(inst) == Opcode::Call && f[inst].tail_kind() == TailKind::MustTail
        {
            return 0;
        }
        for param in f.operands(inst).iter().map(|&v| &f[v]).filter(|v| v.opcode == Opcode::Param) {
            unused &= !Params::checked_shl(1, param.index()).unwrap_or(0);
        }
    }
    unused
}

fn has_bit(set: u128, index: usize) -> bool {
    index < 128 && set >> index & 1 != 0
}

fn without<T: Clone>(items: &[T], dropped: u128) -> Vec<T> {
    let kept = items.iter().enumerate().filter(|&(index, _)| !has_bit(dropped, index));
    kept.map(|(_, item)| item.clone()).collect()
}

fn narrowed(module: &Module, signature: SignatureId, dead: Params) -> SignatureId {
    let mut signature = module.signatures[signature].clone();
    signature.params = without(&signature.params, dead.into());
    module.signatures.intern(signature)
}

fn drop_params(module: &Module, f: &mut Function, dead: Params) {
    let old = f.set_signature(module, narrowed(module, f.signature, dead));
    let mut new = f.params().to_vec().into_iter();
    for (index, param) in old.into_iter().enumerate() {
        match (!has_bit(dead.into(), index)).then(|| new.next()).flatten() {
            Some(new) => f.replace(param, new),
            None => f.remove(param),
        }
    }
    f.sweep();
}
