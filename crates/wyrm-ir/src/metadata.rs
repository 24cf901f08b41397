//! The module's metadata graph: debug information, loop hints and module flags.

use crate::define_id;
use crate::id::{GlobalId, IdVec};
use crate::int::Int;

define_id! {
    /// A node of the module's [`Metadata`].
    pub struct MetadataId = "!";
}

/// Filled by a reader or a front end, and not changed by passes.
#[derive(Debug, Default)]
pub struct Metadata {
    pub nodes: IdVec<MetadataId, MetadataNode>,
    /// Roots such as `!llvm.module.flags`.
    pub named: Vec<(Box<[u8]>, Vec<MetadataId>)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MetadataNode {
    String(Box<[u8]>),
    Int(Int),
    Global(GlobalId),
    Tuple { distinct: bool, operands: Vec<Option<MetadataId>> },
}
