//! What LLVM attaches to an instruction as metadata, decoded for the passes that use it.
//!
//! Notes are facts that may always be dropped. They are interned in the module, so an
//! instruction carries one id.

use crate::align::Align;
use crate::define_id;
use crate::int::IntRange;
use crate::metadata::MetadataId;

define_id! {
    /// A set of [`Notes`] in the module's table.
    pub struct NotesId = "notes";
}

impl NotesId {
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Notes {
    pub tbaa: Option<TbaaTag>,
    /// `!alias.scope`
    pub scopes: Vec<AliasScope>,
    /// `!noalias`
    pub noalias: Vec<AliasScope>,
    /// A range that covers all of `!range`.
    pub range: Option<Box<IntRange>>,
    pub nonnull: bool,
    pub noundef: bool,
    pub align: Option<Align>,
    pub dereferenceable: u64,
    pub invariant_load: bool,
    pub nontemporal: bool,
    pub unpredictable: bool,
    /// `!coro.outside.frame`: an object of a coroutine stays on its stack. This one binds, and is
    /// used up before any pass could drop it.
    pub outside_frame: bool,
    /// `!fpmath`: the bits of an `f32` that gives the error allowed, in ulps.
    pub accuracy: Option<u32>,
    /// The `!prof` weights of a `select`. Those of a terminator are on its edges.
    pub select_weights: Option<[u32; 2]>,
    /// `!llvm.loop`
    pub loop_hints: Option<MetadataId>,
}

/// A scope of `noalias` facts, numbered within one function. The inliner moves a callee's numbers
/// past the caller's, which makes each inlined copy a scope of its own.
///
/// A scope holds throughout one run of its function, across the rounds of every loop, so passes may
/// move and copy what carries it. Facts that hold for less than that are dropped when they are read
/// or inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AliasScope {
    pub domain: u32,
    pub number: u32,
}

define_id! {
    /// A [`TbaaType`] in the module's table.
    pub struct TbaaTypeId = "tbaa";
}

/// Says that an access is to a scalar of type `access`, at `offset` in an object of type `base`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TbaaTag {
    pub base: TbaaTypeId,
    pub access: TbaaTypeId,
    pub offset: u64,
    /// The memory never changes.
    pub immutable: bool,
}

/// A type for type-based alias analysis. It is interned after its members, so there is no cycle.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TbaaType {
    pub name: Box<[u8]>,
    /// A struct's fields by offset, a scalar's parent at offset 0, and nothing for a root.
    pub members: Vec<(u64, TbaaTypeId)>,
}
