//! Edits of whole functions and variables, and of the module itself.

use wyrm_ir::{
    Global, GlobalId, GlobalKind, IdSet, Linkage, Loc, Program, Retention, UnnamedAddr, Visibility,
};

use crate::{Places, each_body, instructions};

pub fn drop_debug_information(program: &mut Program, places: &mut Places) {
    if !places.next_is_chosen() {
        return;
    }
    each_body(program, |module, f| {
        f.debug = Default::default();
        for inst in instructions(f).collect::<Vec<_>>() {
            // The hints of a loop say where it starts and ends.
            let notes = wyrm_ir::Notes { loop_hints: None, ..module.notes[f[inst].notes].clone() };
            (f[inst].loc, f[inst].notes) = (Loc::NONE, module.notes.intern(notes));
        }
    });
    for (_, global) in program.module.globals.iter_mut() {
        if let GlobalKind::Variable(variable) = &mut global.kind {
            variable.debug.clear();
        }
    }
    program.module.metadata.named.retain(|(name, _)| **name != *b"llvm.dbg.cu");
}

pub fn drop_bodies(program: &mut Program, places: &mut Places) {
    // An alias must name a definition.
    for id in program.module.globals.ids() {
        let signature = match program.module.globals[id].kind {
            GlobalKind::IFunc { signature, .. }
            | GlobalKind::Alias { value_type: wyrm_ir::ValueType::Function(signature), .. } => {
                signature
            }
            GlobalKind::Function(function) if function.has_body => function.signature,
            _ => continue,
        };
        if places.next_is_chosen() {
            let global = &mut program.module.globals[id];
            global.kind =
                GlobalKind::Function(wyrm_ir::FunctionDecl { signature, has_body: false });
            make_external(global);
            program.bodies[id] = None;
        }
    }
}

pub fn drop_initializers(program: &mut Program, places: &mut Places) {
    for (_, global) in program.module.globals.iter_mut() {
        if let GlobalKind::Variable(variable) = &mut global.kind
            && variable.initializer.is_some()
            && places.next_is_chosen()
        {
            variable.initializer = None;
            make_external(global);
        }
    }
}

fn make_external(global: &mut Global) {
    (global.linkage, global.comdat) = (Linkage::External, None);
}

/// The globals that some other global names.
pub fn referenced(program: &Program) -> IdSet<GlobalId> {
    let module = &program.module;
    let mut all = Vec::new();
    for (id, global) in module.globals.iter() {
        match &global.kind {
            GlobalKind::Function(_) => {
                all.extend(program.bodies[id].iter().flat_map(|f| f.referenced_globals()))
            }
            GlobalKind::Variable(variable) => {
                all.extend(variable.initializer.iter().flat_map(|it| it.references()))
            }
            &GlobalKind::Alias { target, .. } | &GlobalKind::IFunc { resolver: target, .. } => {
                all.push(target)
            }
            GlobalKind::Removed => {}
        }
    }
    let structors = module.constructors.iter().chain(&module.destructors);
    all.extend(structors.flat_map(|it| [Some(it.function), it.associated]).flatten());
    let mut set = IdSet::default();
    all.into_iter().for_each(|id| _ = set.insert(id));
    set
}

pub fn drop_unused(program: &mut Program, places: &mut Places) {
    let referenced = referenced(program);
    for id in program.module.globals.ids().filter(|&id| !referenced.contains(id)) {
        if !matches!(program.module.globals[id].kind, GlobalKind::Removed)
            && places.next_is_chosen()
        {
            program.remove_global(id);
        }
    }
}

pub fn drop_properties(program: &mut Program, places: &mut Places) {
    let module = &mut program.module;
    module.constructors.retain(|_| !places.next_is_chosen());
    module.destructors.retain(|_| !places.next_is_chosen());
    for (_, roots) in &mut module.metadata.named {
        roots.retain(|_| !places.next_is_chosen());
    }
    module.metadata.named.retain(|(_, roots)| !roots.is_empty());
    if !module.assembly.is_empty() && places.next_is_chosen() {
        module.assembly.clear();
    }
    if !module.source_filename.is_empty() && places.next_is_chosen() {
        module.source_filename = Box::default();
    }
    for (_, global) in module.globals.iter_mut() {
        if !matches!(global.kind, GlobalKind::Removed) && places.next_is_chosen() {
            make_external(global);
            (global.visibility, global.dso_local) = (Visibility::Default, false);
            (global.unnamed_addr, global.retention) = (UnnamedAddr::None, Retention::None);
            (global.section, global.align) = (None, None);
        }
    }
}
