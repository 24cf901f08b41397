//! The flags that change what a C program means.

use wyrm_ir::target::{Arch, Target};
use wyrm_preprocess::Dialect;

/// The choices that change what C source means.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `-std=` and `-funsigned-char`. The preprocessor must be given the same.
    pub dialect: Dialect,
    /// It decides sizes, alignments and builtins.
    pub target: Target,
    /// These apply if the dialect is OpenCL C.
    pub opencl: OpenClOptions,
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
    /// `-fexcess-precision=16`: each operation on 16-bit floats is rounded.
    pub has_no_excess_precision: bool,
    /// `-frounding-math`: the initializer of a local is computed when it is reached.
    pub has_rounding_modes: bool,
    /// `-fpack-struct=N`, in bytes.
    pub struct_packing: Option<u32>,
    /// `-fstrict-flex-arrays=`
    pub flexible_arrays: FlexibleArrays,
}

/// The choices that only concern OpenCL C.
#[derive(Clone, Debug)]
pub struct OpenClOptions {
    /// `-cl-std=`: 120 for 1.2.
    pub version: u16,
    /// `None` leaves it to the target.
    pub has_fp64: Option<bool>,
    /// `-cl-single-precision-constant`
    pub has_single_constants: bool,
    /// `-cl-fp32-correctly-rounded-divide-sqrt`
    pub has_exact_division: bool,
    /// `-cl-fast-relaxed-math`
    pub is_relaxed: bool,
    /// `-cl-uniform-work-group-size`
    pub has_uniform_groups: bool,
    /// `-cl-kernel-arg-info`
    pub has_argument_names: bool,
    /// Says where an AMDGPU kernel finds the size of its grid.
    pub code_object_version: u16,
}

impl Default for OpenClOptions {
    fn default() -> Self {
        Self {
            version: 120,
            has_fp64: None,
            has_single_constants: false,
            has_exact_division: false,
            is_relaxed: false,
            has_uniform_groups: false,
            has_argument_names: false,
            code_object_version: 5,
        }
    }
}

/// Which arrays at the end of a structure may have more elements than they declare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FlexibleArrays {
    /// Those of any length.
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
    /// Whether a last member of this length may be longer than it says.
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
    /// Those that are always there. `cl_khr_fp64` is the only other.
    pub const OPENCL_EXTENSIONS: [&str; 7] = [
        "cl_khr_byte_addressable_store",
        "cl_khr_global_int32_base_atomics",
        "cl_khr_global_int32_extended_atomics",
        "cl_khr_local_int32_base_atomics",
        "cl_khr_local_int32_extended_atomics",
        "cl_khr_int64_base_atomics",
        "cl_khr_int64_extended_atomics",
    ];

    /// Whether the source is OpenCL C.
    #[inline]
    pub fn is_opencl(&self) -> bool {
        self.dialect.is_opencl
    }

    /// Whether there is `double`.
    pub fn has_fp64(&self) -> bool {
        !self.is_opencl() || self.opencl.has_fp64.unwrap_or(self.target.arch != Arch::R600)
    }

    /// Whether OpenCL C has the generic address space.
    pub fn has_generic_pointers(&self) -> bool {
        self.is_opencl() && self.opencl.version >= 200
    }

    /// Whether the size of a grid is a multiple of that of its work-groups.
    pub fn has_uniform_groups(&self) -> bool {
        self.opencl.version < 200 || self.opencl.has_uniform_groups
    }

    /// Whether a function of this name can be taken for the C library's.
    pub fn trusts_library(&self, name: &[u8]) -> bool {
        !self.is_freestanding
            && !self.has_no_builtins
            && !self.disabled_builtins.iter().any(|disabled| disabled.as_bytes() == name)
    }
}
