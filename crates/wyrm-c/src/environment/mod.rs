//! What a C program finds before its first line: the compiler's own headers and macros.
//!
//! The headers are part of the binary, so an installed wyrm needs no file beside it.

mod macros;
mod opencl;

use wyrm_ir::target::Arch;
use wyrm_preprocess::{Environment, Query};

pub use self::macros::{CLANG_VERSION, predefined_macros};
use crate::options::Options;

macro_rules! headers {
    ($($name:literal)*) => {
        &[$(($name, include_bytes!(concat!("../../include/", $name))),)*]
    };
}

const HEADERS: &[(&str, &[u8])] = headers! {
    "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdatomic.h" "stdbool.h" "stdckdint.h"
    "stddef.h" "stdint.h" "stdnoreturn.h" "tgmath.h" "unwind.h"
};

const X86_HEADERS: &[(&str, &[u8])] = headers! {
    "avx2intrin.h" "avxintrin.h" "bmiintrin.h" "cet.h" "cpuid.h" "emmintrin.h" "f16cintrin.h"
    "fmaintrin.h" "immintrin.h" "mm_malloc.h" "nmmintrin.h" "pmmintrin.h" "shaintrin.h"
    "smmintrin.h" "tmmintrin.h" "wmmintrin.h" "x86intrin.h" "xmmintrin.h"
};

const ARM_HEADERS: &[(&str, &[u8])] = headers! { "arm_acle.h" "arm_neon.h" };

impl Environment for Options {
    fn has_ms_extensions(&self) -> bool {
        self.has_ms_extensions
    }

    fn built_in_header(&self, name: &[u8]) -> Option<&'static [u8]> {
        let own = match self.target.arch {
            Arch::X86_64 => X86_HEADERS,
            Arch::AArch64 => ARM_HEADERS,
            _ => &[],
        };
        HEADERS.iter().chain(own).find(|(known, _)| known.as_bytes() == name).map(|&(_, text)| text)
    }

    fn answer(&self, query: Query, name: &[u8]) -> u32 {
        crate::answer(self, query, name)
    }
}
