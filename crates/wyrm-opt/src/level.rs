//! How much to optimize.

use wyrm_ir::FnFlags;

/// How much to optimize, as clang's `-O` says it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptLevel {
    /// Only what `always_inline` demands.
    O0,
    /// For speed, with less inlining and no vectorization or unrolling.
    O1,
    /// For speed.
    O2,
    /// For speed, with more inlining and unrolling.
    O3,
    /// For size, unless that costs much speed.
    Os,
    /// For size alone.
    Oz,
}

impl OptLevel {
    /// Whether it is `Os` or `Oz`.
    pub fn prefers_size(self) -> bool {
        matches!(self, Self::Os | Self::Oz)
    }

    /// The level for a function with these attributes.
    pub fn for_function(self, flags: FnFlags) -> Self {
        match self {
            _ if flags.intersects(FnFlags::OPTNONE | FnFlags::NAKED) => Self::O0,
            Self::O0 | Self::Oz => self,
            _ if flags.contains(FnFlags::MINSIZE) => Self::Oz,
            _ if flags.contains(FnFlags::OPTSIZE) => Self::Os,
            _ => self,
        }
    }
}
