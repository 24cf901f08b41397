//! What a compilation should do, in terms that belong to no particular command line.

use std::num::NonZeroUsize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OptLevel {
    #[default]
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationModel {
    Static,
    Pie,
    Pic,
}

/// What a compilation produces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Emit {
    /// An ELF object.
    #[default]
    Object,
    /// Assembly in the syntax of GNU `as`.
    Assembly,
    /// LLVM IR as text.
    Ir,
    /// Nothing: the input is only checked and optimized.
    Nothing,
}

/// The default makes an unoptimized object for the target that the input names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    pub emit: Emit,
    pub level: OptLevel,
    /// The IR passes to run, by LLVM's names, in place of those that `level` stands for.
    pub passes: Option<Vec<String>>,
    /// Replaces the input's target triple.
    pub triple: Option<String>,
    /// The processor, for functions that name none.
    pub cpu: Option<String>,
    /// Features such as `+popcnt`, added to each function's own.
    pub features: Vec<String>,
    /// Without one, the input's `PIC Level` and `PIE Level` module flags decide.
    pub relocation_model: Option<RelocationModel>,
    pub function_sections: bool,
    pub data_sections: bool,
    /// The most threads to use. Without a number, as many as the machine and `make` allow.
    /// The output does not depend on it.
    pub threads: Option<NonZeroUsize>,
    /// Runs every self-check. The input is verified in any case.
    pub verify: bool,
    /// Logs the time that each pass takes.
    pub time_report: bool,
    /// Logs the IR after each pass.
    pub print_after_all: bool,
}
