//! Turns wyrm's constructs into LLVM's, whichever syntax they will be written in.
//!
//! It is the mirror of `build`. What wyrm does not keep is not made up again: addresses are
//! computed in bytes, and stack objects are arrays of bytes. The printer and the bitcode writer only
//! spell what is decided here.

pub mod attributes;
mod body;
mod constants;
mod graph;
mod intrinsics;
mod notes;

use rustc_hash::FxHashSet;
use wyrm_ir::{BlockLabel, Global, GlobalId, Module, Program, Type};

pub use self::body::{Body, DebugRecord, flags, promises, without_lowered_opcodes};
pub use self::constants::{Constant, Form, List, numbers};
pub use self::graph::{Graph, subprogram_flags};
pub use self::intrinsics::{Extra, IntrinsicCall, IntrinsicName};
pub use self::notes::Attachments;

/// What all parts of a module are expressed against.
pub struct Context<'a> {
    pub module: &'a Module,
    /// The labelled blocks that still exist, if that is known.
    labels: Option<FxHashSet<(GlobalId, BlockLabel)>>,
}

impl<'a> Context<'a> {
    pub fn of_program(program: &'a Program) -> Self {
        let labels = program.functions().flat_map(|(global, body)| {
            body.blocks().filter_map(move |block| Some((global, body.label(block)?)))
        });
        Self { module: &program.module, labels: Some(labels.collect()) }
    }

    pub fn of_module(module: &'a Module) -> Self {
        Self { module, labels: None }
    }

    /// The type of a stack object of `count` bytes, or of a step of that many in an address.
    pub fn bytes(&self, count: u64) -> Option<Type> {
        if count == 1 { Some(Type::I8) } else { self.module.types.array(Type::I8, count) }
    }

    /// The type of a global's address.
    pub fn pointer_to(&self, global: GlobalId) -> Type {
        self.module.target.arch.pointer(self.module.globals[global].address_space)
    }
}

/// LLVM allows a comdat only on what the object file defines.
pub fn comdat(global: &Global) -> Option<wyrm_ir::ComdatId> {
    global.comdat.filter(|_| global.is_emitted())
}
