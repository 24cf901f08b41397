//! Marks the functions that no pointer can lead to, so that they get no landing pad for indirect
//! branches. Each pad that is left out is one place fewer for a corrupted pointer to go.
//!
//! This may run before all passes, since none of them turns a direct call into an indirect one.

use wyrm_ir::{FnFlags, GlobalKind, Program};

use super::call_graph::CallGraph;

pub fn mark_direct_only(program: &mut Program) {
    let graph = CallGraph::of(program);
    let Program { module, bodies } = program;
    for id in bodies.ids().filter(|&id| graph.is_private(id)) {
        if let (Some(body), GlobalKind::Function(declaration)) =
            (&mut bodies[id], &mut module.globals[id].kind)
        {
            let mut signature = module.signatures[body.signature].clone();
            signature.attrs.flags |= FnFlags::NOCF_CHECK;
            body.signature = module.signatures.intern(signature);
            declaration.signature = body.signature;
        }
    }
}
