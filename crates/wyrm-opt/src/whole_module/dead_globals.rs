//! Drops the globals that nothing needs. A comdat is kept or dropped as a whole.

use wyrm_ir::{GlobalId, GlobalKind, Grouped, IdSet, Linkage, Program};

/// Drops the globals that nothing needs.
pub fn run(program: &mut Program) {
    let module = &program.module;
    let members: Vec<_> =
        module.globals.iter().filter_map(|(id, g)| Some((g.comdat?, id))).collect();
    let members = Grouped::new(module.comdats.len(), &members);
    let structors = module.constructors.iter().chain(&module.destructors);
    let mut work: Vec<GlobalId> = (module.globals.iter())
        .filter_map(|(id, global)| (!global.is_discardable()).then_some(id))
        .chain(structors.flat_map(|entry| [Some(entry.function), entry.associated]).flatten())
        .collect();
    let (mut live, mut live_comdats) = (IdSet::default(), IdSet::default());
    while let Some(id) = work.pop() {
        if !live.insert(id) {
            continue;
        }
        let global = &module.globals[id];
        if let Some(comdat) = global.comdat.filter(|&comdat| live_comdats.insert(comdat)) {
            work.extend(&members[comdat]);
        }
        match &global.kind {
            GlobalKind::Function(_) => {
                work.extend(program.bodies[id].iter().flat_map(|f| f.referenced_globals()));
            }
            GlobalKind::Variable(variable) => {
                work.extend(variable.initializer.iter().flat_map(|data| data.references()));
            }
            &GlobalKind::Alias { target, .. } | &GlobalKind::IFunc { resolver: target, .. } => {
                work.push(target);
            }
            GlobalKind::Removed => {}
        }
    }
    for id in program.module.globals.ids().filter(|&id| !live.contains(id)) {
        program.remove_global(id);
    }
}

/// Makes declarations of the functions whose bodies were only there to be inlined.
pub(crate) fn drop_available_bodies(program: &mut Program) {
    for (id, global) in program.module.globals.iter_mut() {
        if let (Linkage::AvailableExternally, GlobalKind::Function(function)) =
            (global.linkage, &mut global.kind)
        {
            (function.has_body, global.linkage, global.comdat) = (false, Linkage::External, None);
            program.bodies[id] = None;
        }
    }
}
