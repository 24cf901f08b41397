//! Turns LLVM's constructs into wyrm's, whichever syntax they were written in.
//!
//! Nothing here trusts its arguments: the input has not been verified yet, so each step checks
//! what it needs in order to go on, and leaves the rest to the verifier.

mod attributes;
mod body;
mod calls;
mod constants;
mod data;
mod debug;
mod lanes;
mod module;
mod notes;
mod operations;
mod types;
mod workers;

use std::ops::Index;

use wyrm_ir::Id;

pub use attributes::{apply_to_function, apply_to_param, set_string};
pub use body::{Body, Cache};
pub use calls::{Call, Callee, MetadataArgument};
pub use constants::{Constant, ConstantId, Constants, Expression, Form};
pub use debug::{Anchor, scalar_node};
pub use module::{ModuleBuilder, Referent, finish};
pub use notes::Nodes;
pub use operations::Operation;
pub use types::{FunctionType, MAX_NESTING, Ty};
pub use workers::Workers;

#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions<'a> {
    /// Replaces the input's target triple.
    pub triple: Option<&'a str>,
    /// Lets the bitcode reader drop what nothing refers to, without decoding it.
    pub skip_unreferenced: bool,
    /// Allows the use of the current rayon pool. Otherwise rayon is left untouched.
    pub parallel: bool,
}

/// A table that all functions share, continued by items that only one of them sees.
pub struct Layered<'a, T> {
    shared: &'a [T],
    pub own: Vec<T>,
}

impl<'a, T> Layered<'a, T> {
    pub fn new(shared: &'a [T]) -> Self {
        Self { shared, own: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.shared.len() + self.own.len()
    }

    pub fn push<K: Id>(&mut self, item: T) -> K {
        self.own.push(item);
        K::new(self.len() - 1)
    }

    #[inline]
    pub fn get(&self, id: impl Id) -> Option<&T> {
        self.shared.get(id.index()).or_else(|| self.own.get(id.index() - self.shared.len()))
    }

    pub fn is_shared(&self, id: impl Id) -> bool {
        id.index() < self.shared.len()
    }
}

impl<K: Id, T> Index<K> for Layered<'_, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: K) -> &T {
        self.get(id).expect("ids are checked as they are read")
    }
}
