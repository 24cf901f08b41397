//! Edits of instructions, their operands and their signatures.

use wyrm_ir::{
    Flags, FnAttrs, Function, GlobalKind, Module, NotesId, Opcode, ParamAttrs, ParamFlags, Program,
    Signature, Type, Value,
};

use crate::{Places, each_body, globals, instructions};

/// Whether an operand keeps an instruction, a parameter or a global in the module.
pub fn is_link(f: &Function, operand: Value) -> bool {
    !f.is_constant(operand) || f[operand].global().is_some()
}

/// The instructions that a block can do without.
fn removable(f: &Function) -> Vec<Value> {
    instructions(f)
        .filter(|&it| !f.opcode(it).is_terminator() && f.opcode(it) != Opcode::LandingPad)
        .collect()
}

pub fn replace_with_zero(program: &mut Program, places: &mut Places) {
    each_body(program, |_, f| {
        for inst in removable(f).into_iter().filter(|_| places.next_is_chosen()) {
            if f.ty(inst) == Type::VOID {
                f.remove(inst);
            } else {
                let zero = f.zero(f.ty(inst));
                f.replace(inst, zero);
            }
        }
    });
}

/// Unlike a constant, a parameter lets nothing be folded.
pub fn replace_with_parameter(program: &mut Program, places: &mut Places) {
    each_unreferenced_body(program, |module, f| {
        let mut chosen = removable(f);
        chosen.retain(|&it| f.ty(it) != Type::VOID && places.next_is_chosen());
        set_parameters(module, f, &[f.params(), &chosen].concat());
    });
}

pub fn replace_with_operand(program: &mut Program, places: &mut Places) {
    each_body(program, |_, f| {
        for inst in removable(f) {
            let mut operands = f.operands(inst).iter().map(|&it| f.resolve(it));
            if let Some(operand) =
                operands.find(|&it| f.ty(it) == f.ty(inst) && it != inst && !f.is_constant(it))
                && places.next_is_chosen()
            {
                f.replace(inst, operand);
            }
        }
    });
}

pub fn zero_operands(program: &mut Program, places: &mut Places) {
    each_body(program, |_, f| {
        for inst in instructions(f).collect::<Vec<_>>() {
            let first = usize::from(f.opcode(inst).is_call());
            for index in first..f.operands(inst).len() {
                let operand = f.operands(inst)[index];
                if is_link(f, operand) && places.next_is_chosen() {
                    f.operands_mut(inst)[index] = f.zero(f.ty(operand));
                }
            }
        }
    });
}

pub fn drop_parameters(program: &mut Program, places: &mut Places) {
    each_unreferenced_body(program, |module, f| {
        let (uses, mut kept) = (f.use_counts(), f.params().to_vec());
        kept.retain(|&it| uses[it] > 0 || !places.next_is_chosen());
        set_parameters(module, f, &kept);
    });
}

/// The signature of such a function can change without a call to change with it.
fn each_unreferenced_body(program: &mut Program, mut edit: impl FnMut(&Module, &mut Function)) {
    let referenced = globals::referenced(program);
    for (id, body) in program.bodies.iter_mut() {
        if let Some(f) = body.as_mut().filter(|_| !referenced.contains(id)) {
            edit(&program.module, f);
            if let GlobalKind::Function(declaration) = &mut program.module.globals[id].kind {
                declaration.signature = f.signature;
            }
        }
    }
}

/// Gives the function one parameter for each of `values`, in its place.
fn set_parameters(module: &Module, f: &mut Function, values: &[Value]) {
    let old = &module.signatures[f.signature];
    let params = values.iter().map(|&it| match f.opcode(it) {
        Opcode::Param => old.params[f[it].index() as usize].clone(),
        _ => f.ty(it).into(),
    });
    let variadic_after = old.variadic_after.map(|_| values.len() as u32);
    let signature = Signature { params: params.collect(), variadic_after, ..old.clone() };
    f.set_signature(module, module.signatures.intern(signature));
    values.iter().enumerate().for_each(|(index, &value)| f.replace(value, f.params()[index]));
}

/// Removes metadata, branch weights, and the flags that only promise something.
pub fn drop_hints(program: &mut Program, places: &mut Places) {
    let hints = Flags::POISON | Flags::FAST_MATH;
    each_body(program, |_, f| {
        for inst in instructions(f).collect::<Vec<_>>() {
            if f[inst].notes != NotesId::NONE && places.next_is_chosen() {
                f[inst].notes = NotesId::NONE;
            }
            if f[inst].flags.intersects(hints) && places.next_is_chosen() {
                f[inst].flags -= hints;
            }
        }
        for block in f.blocks() {
            if !f.edges(block).weights.is_empty() && places.next_is_chosen() {
                f.edges_mut(block).weights.clear();
            }
        }
        f.personality.take_if(|_| places.next_is_chosen());
    });
}

pub fn drop_attributes(program: &mut Program, places: &mut Places) {
    for id in program.module.globals.ids() {
        let signatures = &program.module.signatures;
        let mut simplify =
            |old| signatures.intern(with_fewer_attributes(signatures[old].clone(), places));
        let GlobalKind::Function(declaration) = &mut program.module.globals[id].kind else {
            continue;
        };
        declaration.signature = simplify(declaration.signature);
        let Some(f) = &mut program.bodies[id] else { continue };
        f.signature = declaration.signature;
        for call in instructions(f).filter(|&it| f.opcode(it).is_call()).collect::<Vec<_>>() {
            let signature = simplify(f[call].signature());
            f[call].set_signature(signature);
        }
    }
}

/// Those that say how a value is passed stay.
fn with_fewer_attributes(mut signature: Signature, places: &mut Places) -> Signature {
    let FnAttrs { mut flags, mut strings, .. } = signature.attrs.clone();
    flags = flags.iter().filter(|_| !places.next_is_chosen()).collect();
    strings.retain(|_| !places.next_is_chosen());
    let rest = if places.next_is_chosen() { FnAttrs::default() } else { signature.attrs };
    signature.attrs = FnAttrs { flags, strings, ..rest };
    for param in signature.params.iter_mut().chain([&mut signature.result]) {
        let is_droppable =
            param.attrs != ParamAttrs::default() && !param.attrs.flags.intersects(ParamFlags::ABI);
        if is_droppable && places.next_is_chosen() {
            param.attrs = ParamAttrs::default();
        }
    }
    signature
}
