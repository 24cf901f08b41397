//! wyrm's intermediate representation: LLVM's semantics in dense, per-function storage.
//!
//! A [`Program`] is a [`Module`] (globals, types and other tables that all functions share) and
//! the [`Function`] bodies. Bodies own their data and only read the module, so they are
//! compiled in parallel. Start reading at [`Inst`] and [`Function`].

mod align;
pub mod attributes;
mod builder;
mod cfg;
mod costs;
pub mod debug;
mod dominators;
mod function;
mod id;
mod inst;
mod int;
mod interner;
pub mod interpreter;
mod intrinsic;
mod kernel;
mod legal;
pub mod metadata;
mod module;
mod notes;
mod opcode;
mod predicate;
mod program;
pub mod target;
mod types;
pub mod verify;

pub use align::Align;
pub use attributes::{
    Access, Bundle, CallConv, FnAttrs, FnFlags, MemoryEffects, MemoryKind, Param, ParamAttrs,
    ParamFlags, Signature, SignatureId,
};
pub use builder::Builder;
pub use cfg::Cfg;
pub use costs::Costs;
pub use debug::{Loc, Location};
pub use dominators::Dominators;
pub use function::{Edges, Function, InlineAsm, Origin, Translation, UseCounts};
pub use id::{Block, BlockLabel, GlobalId, Grouped, Id, IdSet, IdVec, Value};
pub use inst::{Flags, Inst, MemoryAccess, Ordering, RmwOp, Scope, TailKind};
pub use int::{Int, IntRange};
pub use interner::Interner;
pub use intrinsic::Intrinsic;
pub use kernel::{KernelArgument, KernelNote};
pub use legal::{Legality, WideShuffle};
pub use module::*;
pub use notes::{AliasScope, Notes, NotesId, TbaaTag, TbaaType, TbaaTypeId};
pub use opcode::Opcode;
pub use predicate::{FloatPredicate, IntPredicate};
pub use program::Program;
pub use types::{Aggregate, FloatKind, StructType, Type, TypeKind, Types};

/// Valid IR that asks for something wyrm cannot compile. The text names the construct.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not supported")]
pub struct Unsupported(pub String);
