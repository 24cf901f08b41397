//! The rules for globals: linkage, initializers and aliases.

use super::types::is_storable;
use super::{Subject, Verdict, VerifyError, require};
use crate::id::GlobalId;
use crate::module::{Data, Global, GlobalKind, Linkage, Module, Visibility};

/// Ends a cycle of aliases, and keeps the walk along a chain cheap.
const MAX_ALIAS_CHAIN: usize = 64;

/// Checks everything outside the function bodies, except for signatures.
pub fn module(module: &Module) -> Result<(), VerifyError> {
    for (id, global) in module.globals.iter() {
        let name = || String::from_utf8_lossy(&global.name);
        let verdict = check(module, global).map_err(|cause| format!("@{}: {cause}", name()));
        Subject::Global(id).blame(verdict)?;
    }
    for structor in module.constructors.iter().chain(&module.destructors) {
        Subject::Whole.blame(check_exists(module, structor.function))?;
    }
    Ok(())
}

fn check(module: &Module, global: &Global) -> Verdict {
    match &global.kind {
        GlobalKind::Removed => return Ok(()),
        GlobalKind::Function(_) => {
            require!(global.linkage != Linkage::Common, "a function cannot be `common`");
        }
        GlobalKind::Variable(variable) => {
            if let Some(data) = &variable.initializer {
                require!(is_storable(&module.types, variable.ty), "its type has no size");
                check_data(module, data, module.types.alloc_size(variable.ty))?;
                require!(
                    global.linkage != Linkage::Common || data.is_zero() && !variable.constant,
                    "a `common` variable must be zero and not constant"
                );
            }
        }
        GlobalKind::Alias { target, .. } => check_aliasee(module, *target)?,
        GlobalKind::IFunc { resolver, .. } => check_aliasee(module, *resolver)?,
    }
    let is_definition = !global.is_declaration();
    match global.linkage {
        Linkage::External => {}
        Linkage::ExternWeak => require!(!is_definition, "a definition cannot be `extern_weak`"),
        _ => require!(is_definition, "a declaration must be external"),
    }
    require!(
        !global.linkage.is_local() || global.visibility == Visibility::Default,
        "a private or internal global has no visibility"
    );
    require!(!global.name.contains(&0), "a name cannot hold a NUL byte");
    Ok(())
}

fn check_exists(module: &Module, id: GlobalId) -> Verdict {
    let global = module.globals.get(id).ok_or("it refers to a global that does not exist")?;
    let name = || String::from_utf8_lossy(&global.name);
    require!(!matches!(global.kind, GlobalKind::Removed), "@{} has no address", name());
    Ok(())
}

fn check_data(module: &Module, data: &Data, size: u64) -> Verdict {
    let mut end = 0;
    for relocation in &data.relocations {
        require!(relocation.offset >= end, "its relocations overlap or are out of order");
        end = relocation.offset + u64::from(relocation.size);
    }
    require!(end.max(data.bytes.len() as u64) <= size, "its initializer is larger than its type");
    data.references().try_for_each(|target| check_exists(module, target))
}

fn check_aliasee(module: &Module, mut target: GlobalId) -> Verdict {
    for _ in 0..MAX_ALIAS_CHAIN {
        check_exists(module, target)?;
        let global = &module.globals[target];
        require!(!global.is_declaration(), "it must refer to a definition");
        let GlobalKind::Alias { target: next, .. } = global.kind else { return Ok(()) };
        target = next;
    }
    Err(format!("aliases form a cycle, or a chain of more than {MAX_ALIAS_CHAIN}"))
}
