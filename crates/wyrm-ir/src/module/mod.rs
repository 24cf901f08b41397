//! A module: its globals, and the tables that all of its functions share.

mod data;
mod global;

pub use data::{Data, Relocation, RelocationTarget};
pub use global::*;

use crate::attributes::{Signature, SignatureId};
use crate::id::{GlobalId, IdVec};
use crate::interner::Interner;
use crate::metadata::Metadata;
use crate::notes::{Notes, NotesId, TbaaType, TbaaTypeId};
use crate::target::{Arch, RelocationModel, Target};
use crate::types::Types;

/// All of a translation unit except its function bodies.
#[derive(Debug)]
pub struct Module {
    pub source_filename: Box<[u8]>,
    pub target: Target,
    /// What the `PIC Level` and `PIE Level` module flags ask for, until the driver settles it.
    pub relocation_model: RelocationModel,
    /// What the `cf-protection` module flags ask for.
    pub flow_protection: FlowProtection,
    pub types: Types,
    pub globals: IdVec<GlobalId, Global>,
    pub comdats: IdVec<ComdatId, Comdat>,
    /// `llvm.global_ctors`
    pub constructors: Vec<Structor>,
    /// `llvm.global_dtors`
    pub destructors: Vec<Structor>,
    /// Module-level assembly.
    pub assembly: Vec<u8>,
    pub signatures: Interner<SignatureId, Signature>,
    pub notes: Interner<NotesId, Notes>,
    pub tbaa_types: Interner<TbaaTypeId, TbaaType>,
    pub metadata: Metadata,
}

impl Module {
    pub fn new(target: Target) -> Self {
        Self {
            source_filename: Box::default(),
            relocation_model: RelocationModel::Static,
            flow_protection: FlowProtection::empty(),
            types: Types::new(target.max_int_align()),
            target,
            globals: IdVec::default(),
            comdats: IdVec::default(),
            constructors: Vec::new(),
            destructors: Vec::new(),
            assembly: Vec::new(),
            signatures: Interner::default(),
            notes: Interner::starting_with(Notes::default()),
            tbaa_types: Interner::default(),
            metadata: Metadata::default(),
        }
    }

    /// Adds to the protection, and to the module flags that record it.
    pub fn protect_flow(&mut self, protection: FlowProtection) {
        for (kind, key) in FlowProtection::module_flags(self.target.arch) {
            if protection.contains(kind) {
                self.metadata.add_module_flag(key, 1);
            }
        }
        self.flow_protection |= protection;
    }

    /// The declared signature of `global`, if it is a function.
    #[inline]
    pub fn signature_of(&self, global: GlobalId) -> Option<&Signature> {
        match &self.globals[global].kind {
            GlobalKind::Function(function) => Some(&self.signatures[function.signature]),
            _ => None,
        }
    }
}

bitflags::bitflags! {
    /// The checks of control flow that the code allows the processor to make. The bits are those
    /// of the ELF property that says so, and of `__CET__`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FlowProtection: u8 {
        /// An indirect call or jump must arrive at a landing pad.
        const BRANCH = 1;
        /// A return must agree with a shadow stack, or on AArch64 with its signature.
        const RETURN = 2;
    }
}

impl FlowProtection {
    /// The module flag that stands for each protection on a target.
    pub fn module_flags(arch: Arch) -> [(Self, &'static str); 2] {
        let [returns, branches] = match arch {
            Arch::AArch64 => ["sign-return-address", "branch-target-enforcement"],
            _ => ["cf-protection-return", "cf-protection-branch"],
        };
        [(Self::RETURN, returns), (Self::BRANCH, branches)]
    }
}

/// A function that runs before or after `main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Structor {
    pub priority: u32,
    pub function: GlobalId,
    /// The entry is discarded together with this global's comdat.
    pub associated: Option<GlobalId>,
}
