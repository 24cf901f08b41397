//! A whole translation unit.

use crate::function::Function;
use crate::id::{GlobalId, IdVec};
use crate::module::{Global, GlobalKind, Module};

/// A module and its function bodies. They are separate fields so that threads can each change a
/// body while all of them read the module.
#[derive(Debug)]
pub struct Program {
    pub module: Module,
    /// As long as `module.globals`.
    pub bodies: IdVec<GlobalId, Option<Box<Function>>>,
}

impl Program {
    pub fn new(module: Module) -> Self {
        let bodies = module.globals.ids().map(|_| None).collect();
        Self { module, bodies }
    }

    pub fn add_global(&mut self, global: Global) -> GlobalId {
        self.bodies.push(None);
        self.module.globals.push(global)
    }

    /// Drops a global that nothing refers to.
    pub fn remove_global(&mut self, global: GlobalId) {
        self.module.globals[global].kind = GlobalKind::Removed;
        self.bodies[global] = None;
    }

    /// The functions that have a body, in module order.
    pub fn functions(&self) -> impl Iterator<Item = (GlobalId, &Function)> {
        self.bodies.iter().filter_map(|(global, body)| Some((global, body.as_deref()?)))
    }
}
