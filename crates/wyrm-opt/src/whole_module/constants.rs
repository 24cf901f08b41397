//! Finds variables that are never written, and parameters that always get the same constant.

use wyrm_ir::{
    FnFlags, GlobalId, GlobalKind, IdVec, MemoryKind, Opcode, ParamFlags, Program, Value,
};

use super::call_graph::{CallGraph, References};

pub(crate) fn mark_unwritten_variables(program: &mut Program, graph: &CallGraph) {
    for (id, global) in program.module.globals.iter_mut() {
        // The flags of a named section are shared with whatever else is in it.
        if let GlobalKind::Variable(variable) = &mut global.kind
            && graph.is_private(id)
            && global.section.is_none()
            && global.thread_local.is_none()
            && !variable.externally_initialized
        {
            variable.constant = true;
        }
    }
}

/// A constant argument of some caller.
type Argument = (GlobalId, Value);

/// A call that this makes direct is added to `graph`.
pub(crate) fn propagate_arguments(program: &mut Program, graph: &mut CallGraph) {
    for (callee, arguments) in common_arguments(program, graph).iter() {
        let Some(arguments) = arguments.as_ref().filter(|list| list.iter().any(Option::is_some))
        else {
            continue;
        };
        let Some(mut f) = program.bodies[callee].take() else { continue };
        let signature = &program.module.signatures[f.signature];
        let is_opaque = signature.attrs.flags.intersects(FnFlags::OPTNONE | FnFlags::NAKED);
        let mut constants = IdVec::filled(None, f.value_count());
        for (index, &argument) in arguments.iter().enumerate().filter(|_| !is_opaque) {
            let is_copied = signature.params[index].attrs.flags.contains(ParamFlags::BYVAL);
            if let Some((caller, constant)) = argument.filter(|_| !is_copied) {
                let param = f.params()[index];
                let source = program.bodies[caller].as_deref();
                constants[param] =
                    Some(source.map_or(constant, |source| f.import_constant(source, constant)));
            }
        }
        for value in f.values().filter(|&value| value.0 < constants.len() as u32) {
            for operand in f.operands_mut(value) {
                *operand = constants[*operand].unwrap_or(*operand);
            }
        }
        if constants.as_slice().iter().flatten().any(|&constant| f[constant].global().is_some()) {
            graph.references[callee] = References::of(&program.module, &f);
        }
        program.bodies[callee] = Some(f);
    }
}

/// For each private function that is called, the constant that all calls pass for each parameter.
fn common_arguments(
    program: &Program,
    graph: &CallGraph,
) -> IdVec<GlobalId, Option<Vec<Option<Argument>>>> {
    let module = &program.module;
    let mut common =
        IdVec::<GlobalId, Option<Vec<Option<Argument>>>>::filled(None, module.globals.len());
    let key = |(caller, value): Argument| program.bodies[caller].as_ref().map(|f| f[value].key());
    for (caller, f) in program.functions() {
        for &(callee, call) in
            graph.references[caller].calls.iter().filter(|c| graph.is_private(c.0))
        {
            let Some(declared) = module.signature_of(callee) else { continue };
            let site = &module.signatures[f[call].signature()];
            let matches = site.same_type(declared);
            // What was promised about memory would not hold with an address in an argument's place.
            let takes_addresses = [site, declared].iter().all(|signature| {
                let memory = signature.attrs.memory;
                memory.on(MemoryKind::Other).contains(memory.on(MemoryKind::Argument))
            });
            let passed = (0..declared.params.len()).map(|index| {
                let &argument = f.arguments(call).get(index).filter(|_| matches)?;
                let is_address = f.ty(argument).is_ptr() && !f.is_zero(argument);
                (matches!(f.opcode(argument), Opcode::Int | Opcode::Global)
                    && (takes_addresses || !is_address))
                    .then_some((caller, argument))
            });
            match &mut common[callee] {
                Some(known) => {
                    for (known, passed) in known.iter_mut().zip(passed) {
                        *known =
                            known.filter(|&known| passed.is_some_and(|new| key(new) == key(known)));
                    }
                }
                unseen => *unseen = Some(passed.collect()),
            }
        }
    }
    common
}
