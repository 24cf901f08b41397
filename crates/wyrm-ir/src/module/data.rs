//! The initializer of a variable, as the bytes and relocations that it becomes.
//!
//! Keeping this flat form, and no tree of constants, makes a load from it a slice and emitting
//! it a copy.

use crate::id::{BlockLabel, GlobalId};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Data {
    /// May be shorter than the variable. The rest is zero, as are undefined bytes and the bytes
    /// under a relocation.
    pub bytes: Vec<u8>,
    /// Sorted by offset, and not overlapping.
    pub relocations: Vec<Relocation>,
    /// No value at all was asked for. Only such data can lie in a GPU's local memory.
    pub is_undefined: bool,
}

/// A field that holds `target + addend - relative_to`, truncated to `size` bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relocation {
    pub offset: u64,
    pub size: u8,
    pub target: RelocationTarget,
    pub addend: i64,
    pub relative_to: Option<RelocationTarget>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RelocationTarget {
    Global(GlobalId),
    Block(GlobalId, BlockLabel),
}

impl RelocationTarget {
    /// The global, or the function that holds the block.
    pub fn global(self) -> GlobalId {
        let (Self::Global(global) | Self::Block(global, _)) = self;
        global
    }
}

impl Data {
    pub fn is_zero(&self) -> bool {
        self.relocations.is_empty() && self.bytes.iter().all(|&byte| byte == 0)
    }

    pub fn byte(&self, offset: u64) -> u8 {
        self.bytes.get(offset as usize).copied().unwrap_or(0)
    }

    /// The relocations that overlap `size` bytes at `offset`.
    pub fn relocations_in(&self, offset: u64, size: u64) -> &[Relocation] {
        let start = self.relocations.partition_point(|r| r.offset + u64::from(r.size) <= offset);
        let end = self.relocations.partition_point(|r| r.offset < offset + size);
        &self.relocations[start..end.max(start)]
    }

    /// The globals that the data refers to, with repeats.
    pub fn references(&self) -> impl Iterator<Item = GlobalId> {
        let targets = self.relocations.iter().flat_map(|r| [Some(r.target), r.relative_to]);
        targets.flatten().map(RelocationTarget::global)
    }
}
