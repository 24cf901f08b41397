//! What a compilation should do, in terms that belong to no particular command line.

#[cfg(feature = "c")]
pub(crate) mod c;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use wyrm_codegen::{Format, FramePointer, Sources};
use wyrm_ir::FlowProtection;
use wyrm_ir::debug::DebugOptions;
use wyrm_ir::target::RelocationModel;
use wyrm_opt::OptLevel;

/// What an input is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// C89 to C23.
    C,
    /// C that gets no macros from the compiler or the options.
    PreprocessedC,
    /// OpenCL C, which is for a GPU.
    OpenCl,
    /// LLVM text or bitcode.
    Ir,
    /// In the syntax of GNU `as`.
    Assembly,
    /// Assembly that goes through the C preprocessor first.
    AssemblyWithMacros,
}

impl Language {
    /// The language that a file's extension stands for.
    pub fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "c" | "h" => Some(Self::C),
            "cl" => Some(Self::OpenCl),
            "i" => Some(Self::PreprocessedC),
            "ll" | "bc" => Some(Self::Ir),
            "s" => Some(Self::Assembly),
            "S" => Some(Self::AssemblyWithMacros),
            _ => None,
        }
    }
}

/// What a compilation produces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emit {
    /// An ELF object.
    Object,
    /// Assembly in the syntax of GNU `as`.
    Assembly,
    /// LLVM IR as text.
    Ir,
    /// LLVM IR as bitcode.
    Bitcode,
    /// C after the preprocessor.
    Preprocessed,
    /// Nothing: C is only checked, and IR is only checked and optimized.
    Nothing,
}

/// The default makes an unoptimized object for the target that the input names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// By default the input's name decides, and an unknown extension means IR.
    pub language: Option<Language>,
    /// The options that only concern C.
    #[cfg(feature = "c")]
    pub c: c::Options,
    /// The options that only concern assembly.
    pub assembler: crate::AssemblerOptions,
    /// For x86-64: assembly is printed in Intel's syntax, and C's inline assembly is written in it.
    pub intel_syntax: bool,
    /// What to produce.
    pub emit: Emit,
    /// How much to optimize.
    pub level: OptLevel,
    /// The IR passes to run in place of those that `level` stands for, as `opt -passes=` takes
    /// them. It may be empty.
    pub passes: Option<String>,
    /// Replaces the input's target triple.
    pub triple: Option<String>,
    /// The processor, for functions that name none.
    pub cpu: Option<String>,
    /// Changes such as `+popcnt` to the features of `cpu`.
    pub features: Vec<String>,
    /// For RISC-V: `lp64`, `lp64f` or `lp64d`. By default the input or the processor decides.
    pub abi: Option<String>,
    /// Without one, the input's `PIC Level` and `PIE Level` module flags decide. If it has neither,
    /// the code is for a position-independent executable, which also suits any other executable.
    pub relocation_model: Option<RelocationModel>,
    /// Makes code that can lie anywhere in a running process, whatever the relocation model. A
    /// linker takes it too.
    #[cfg(feature = "jit")]
    pub is_for_jit: bool,
    /// For functions that have no `frame-pointer` attribute.
    pub frame_pointer: FramePointer,
    /// What to tell debuggers.
    pub debug: DebugOptions,
    /// Beyond what the input's module flags ask for. Assembly files must see to it themselves.
    pub flow_protection: FlowProtection,
    /// For AMDGPU: 4, 5 or 6. Without one the input's module flags decide, or else it is 5.
    pub code_object_version: Option<u16>,
    /// Gives each function a section, which a linker can drop.
    pub function_sections: bool,
    /// Gives each variable a section, which a linker can drop.
    pub data_sections: bool,
    /// An optimized object for a CPU also holds its IR, so that `wyrm cc -flto` can inline across files.
    #[cfg(feature = "link-time")]
    pub embeds_ir: bool,
    /// By default, as many as the input can keep busy. The output does not depend on it.
    pub threads: Option<NonZeroUsize>,
    /// Which of the optimizer's decisions to report.
    pub remarks: crate::Remarks,
    /// Runs every self-check, and panics if one fails. IR input is verified in any case.
    pub verify: bool,
    /// Gives every instruction a made-up location, and fails if any pass drops one.
    pub checks_locations: bool,
    /// Prints the time that each pass takes to standard error.
    pub time_report: bool,
    /// Prints the IR after each pass to standard error, and so uses one thread.
    pub print_after_all: bool,
    /// Makes only so many rewrites, on one thread, and prints each to standard error.
    pub bisect_limit: Option<u64>,
    /// Saves the time that freeing the IR takes, for a process that is about to end.
    pub leak_memory: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            language: None,
            #[cfg(feature = "c")]
            c: c::Options::default(),
            assembler: crate::AssemblerOptions::default(),
            intel_syntax: false,
            emit: Emit::Object,
            level: OptLevel::O0,
            passes: None,
            triple: None,
            cpu: None,
            features: Vec::new(),
            abi: None,
            relocation_model: None,
            #[cfg(feature = "jit")]
            is_for_jit: false,
            frame_pointer: FramePointer::None,
            debug: DebugOptions::default(),
            flow_protection: FlowProtection::empty(),
            code_object_version: None,
            function_sections: false,
            data_sections: false,
            #[cfg(feature = "link-time")]
            embeds_ir: false,
            threads: None,
            remarks: crate::Remarks::default(),
            verify: false,
            checks_locations: false,
            time_report: false,
            print_after_all: false,
            bisect_limit: None,
            leak_memory: false,
        }
    }
}

impl Options {
    pub(crate) fn for_back_end<'a>(
        &self,
        is_text: bool,
        sources: Option<&'a Sources>,
    ) -> wyrm_codegen::Options<'a> {
        wyrm_codegen::Options {
            intel_syntax: self.intel_syntax && is_text,
            format: if is_text { Format::Assembly } else { Format::Elf },
            optimize: self.level != OptLevel::O0,
            verify: self.verify,
            function_sections: self.function_sections,
            data_sections: self.data_sections,
            frame_pointer: self.frame_pointer,
            sources,
        }
    }
}

/// The name that the shell knows the current folder by, which is the one that prefix maps are given.
pub(crate) fn current_folder() -> Vec<u8> {
    let real = std::env::current_dir().unwrap_or_default();
    let is_same =
        |named: &PathBuf| named.is_absolute() && named.canonicalize().is_ok_and(|it| it == real);
    let named = std::env::var_os("PWD").map(PathBuf::from).filter(is_same);
    named.unwrap_or(real).into_os_string().into_encoded_bytes()
}
