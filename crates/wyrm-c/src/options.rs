//! The flags that change what a C program means.

use wyrm_ir::target::Target;
use wyrm_preprocess::Dialect;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `-std=` and `-funsigned-char`. The preprocessor must be given the same.
    pub dialect: Dialect,
    pub target: Target,
    /// `-fshort-enums`
    pub has_short_enums: bool,
    /// `-fms-extensions`
    pub has_ms_extensions: bool,
    /// `-fgnu89-inline`, which C89 implies.
    pub has_gnu89_inline: bool,
    /// `-fcommon`
    pub has_common_symbols: bool,
    /// `-ffreestanding`: `main` is not special, and neither is any library function.
    pub is_freestanding: bool,
    /// `-fno-builtin`
    pub has_no_builtins: bool,
    /// The names of `-fno-builtin-NAME`.
    pub disabled_builtins: Vec<String>,
    /// `-fno-math-errno`: `sqrt` and its like need not set `errno`, so they can be intrinsics.
    pub has_no_math_errno: bool,
    /// `-fpack-struct=N`, in bytes.
    pub struct_packing: Option<u32>,
    /// `-fstrict-flex-arrays=`
    pub flexible_arrays: FlexibleArrays,
}

/// Which arrays at the end of a structure may have more elements than they declare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FlexibleArrays {
    #[default]
    Any,
    /// `[1]`, `[0]` and `[]`
    UpToOne,
    /// `[0]` and `[]`
    Empty,
    /// `[]`
    Incomplete,
}

impl FlexibleArrays {
    pub fn allows(self, length: u64) -> bool {
        match self {
            Self::Any => true,
            Self::UpToOne => length <= 1,
            Self::Empty => length == 0,
            Self::Incomplete => false,
        }
    }
}

impl Options {
    /// Whether a function of this name can be taken for the C library's.
    pub fn trusts_library(&self, name: &[u8]) -> bool {
        !self.is_freestanding
            && !self.has_no_builtins
            && !self.disabled_builtins.iter().any(|disabled| disabled.as_bytes() == name)
    }
}
