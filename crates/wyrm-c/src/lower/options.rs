//! The flags that leave a program's syntax and types alone and change the IR that it becomes.

use wyrm_ir::target::RelocationModel;
use wyrm_ir::{Flags, FlowProtection, FnFlags, TlsModel, Visibility};

use crate::ast::{Checks, Contraction};

/// The choices that change the IR that is made of C.
#[derive(Clone, Debug)]
pub struct CodeOptions {
    /// Whether to give the optimizer hints, which nothing else needs.
    pub optimizes: bool,
    /// It decides which symbols are known to be local.
    pub relocation_model: RelocationModel,
    /// For every function that is defined: unwind tables, stack protector, `optsize` and the like.
    pub function_flags: FnFlags,
    /// `-fno-omit-frame-pointer`
    pub keeps_frame_pointer: bool,
    /// `-fno-optimize-sibling-calls` turns it off.
    pub makes_tail_calls: bool,
    /// `-fno-jump-tables` turns it off.
    pub makes_jump_tables: bool,
    /// `-falign-functions=`: a power of two.
    pub function_align: u64,
    /// `-fcf-protection` and `-mbranch-protection=`
    pub flow_protection: FlowProtection,
    /// `-ftrivial-auto-var-init=`
    pub auto_init: Option<AutoInit>,
    /// `-fstack-clash-protection`
    pub probes_stack: bool,
    /// `-fno-plt` turns it off.
    pub binds_lazily: bool,
    /// `-fvisibility=`
    pub visibility: Visibility,
    /// `-ftls-model=`
    pub tls_model: TlsModel,
    /// `-fexceptions`: calls may unwind, and cleanups then run.
    pub has_exceptions: bool,
    /// Whether accesses of different types are taken not to overlap.
    pub has_strict_aliasing: bool,
    /// `-fwrapv`
    pub integers_wrap: bool,
    /// `-fwrapv-pointer`
    pub pointers_wrap: bool,
    /// The parts of `-ffast-math` that are on.
    pub fast_math: Flags,
    /// `-ffp-contract=`
    pub contraction: Contraction,
    /// `-frounding-math` or `-ftrapping-math`
    pub has_strict_floats: bool,
    /// `-fsanitize=`
    pub checks: Checks,
    /// `-masm=intel`
    pub has_intel_assembly: bool,
    /// `-ftrap-function=`
    pub trap_function: Option<String>,
}

impl Default for CodeOptions {
    fn default() -> Self {
        Self {
            optimizes: false,
            relocation_model: RelocationModel::Pie,
            function_flags: FnFlags::UWTABLE,
            keeps_frame_pointer: false,
            makes_tail_calls: true,
            makes_jump_tables: true,
            function_align: 1,
            flow_protection: FlowProtection::empty(),
            auto_init: None,
            probes_stack: false,
            binds_lazily: true,
            visibility: Visibility::Default,
            tls_model: TlsModel::GeneralDynamic,
            has_exceptions: false,
            has_strict_aliasing: true,
            integers_wrap: false,
            pointers_wrap: false,
            fast_math: Flags::empty(),
            contraction: Contraction::On,
            has_strict_floats: false,
            has_intel_assembly: false,
            checks: Checks::empty(),
            trap_function: None,
        }
    }
}

/// What `-ftrivial-auto-var-init` fills locals with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AutoInit {
    /// Zeros.
    Zero,
    /// Bytes that make a use of the value likely to fail.
    Pattern,
}
