//! A fast optimizing compiler for C and LLVM IR.
//!
//! | To | Start at |
//! |---|---|
//! | Turn a file's contents into an object, assembly or IR | [`compile`] |
//! | Parse, optimize and emit in steps | [`Module`] |
//! | Make IR for a language of your own | [`builder`] |
//! | Run code in this process | [`jit`] |
//! | See what the optimizer does, and why | [`explain()`], [`Remarks`] |
//!
//! Bad input gives an [`Error`]. Nothing is printed unless an option says that it prints.
//!
//! ```
//! let mut options = wyrm::Options::default();
//! options.level = wyrm::OptLevel::O2;
//! options.emit = wyrm::Emit::Ir;
//! let input = "define i32 @answer() {\n  %n = mul i32 6, 7\n  ret i32 %n\n}";
//! let output = wyrm::compile("answer.ll", input.as_bytes(), &options)?;
//! assert!(String::from_utf8_lossy(&output).contains("ret i32 42"));
//! # Ok::<(), wyrm::Error>(())
//! ```
//!
//! # Cargo features
//!
//! All are on by default. The builder and the optimizer are always there.
//!
//! | Feature | Adds |
//! |---|---|
//! | `c` | The front end for C and OpenCL C. Only this one runs a C compiler in the build. |
//! | `llvm` | Reading and writing LLVM text and bitcode |
//! | `x86-64`, `aarch64`, `riscv`, `amdgpu`, `ptx` | A target each |
//! | `explain` | [`explain()`], and `llvm` |
//! | `link-time` | What the `wyrm` binary needs for `-flto`, and `llvm` |
//! | `jit` | [`Jit`], and the target `x86-64` |
//! | `gdb` | Showing the JIT's code to debuggers, through two symbols that only one JIT in a program can define |

#![warn(missing_docs)]
// What only some front ends and targets use is not worth a condition of its own.
#![cfg_attr(not(feature = "default"), allow(dead_code, unused_imports, unused_variables))]

#[cfg(feature = "amdgpu")]
pub mod amdgpu;
mod assembler;
mod bisect;
pub mod builder;
#[cfg(feature = "c")]
pub mod c;
mod error;
#[cfg(feature = "explain")]
mod explain;
#[cfg(feature = "link-time")]
mod fat_object;
mod forbidden;
mod front_end;
#[cfg(feature = "jit")]
pub mod jit;
#[cfg(feature = "link-time")]
#[doc(hidden)]
pub mod link_time;
mod module;
mod monitor;
mod options;
mod remarks;
mod stages;
mod threads;

use std::num::NonZeroUsize;
use std::path::Path;

pub use wyrm_codegen::FramePointer;
pub use wyrm_ir::FlowProtection;
pub use wyrm_ir::debug::{DebugLevel, DebugOptions};
pub use wyrm_ir::target::{Arch, RelocationModel};
#[cfg(feature = "llvm")]
pub use wyrm_llvm::KNOWN_VERSIONS as LLVM_VERSIONS;
pub use wyrm_opt::{Activity, OptLevel};

pub use wyrm_assembler::Options as AssemblerOptions;

pub use builder::ModuleBuilder;
pub use error::{Diagnostic, Error, ErrorKind, Severity};
#[cfg(feature = "explain")]
pub use explain::explain;
#[cfg(feature = "jit")]
pub use jit::Jit;
pub use module::Module;
pub use options::{Emit, Language, Options};
pub use remarks::Remarks;

use self::stages::Stages;

/// The code in these pages is tested.
#[cfg(doctest)]
#[doc = include_str!("../docs/jit.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/tutorial.md")]
struct Manual;

/// All that a compilation gives.
#[derive(Clone, Debug, Default)]
pub struct Product {
    /// What [`Options::emit`] asked for.
    pub bytes: Vec<u8>,
    /// The warnings and remarks, ready to be printed.
    pub diagnostics: String,
    /// The same, in parts.
    pub details: Vec<Diagnostic>,
    /// The files that were read besides the input.
    #[cfg(feature = "c")]
    pub dependencies: Vec<c::Dependency>,
}

impl Product {
    /// Adds diagnostics that take a line each.
    fn with(mut self, details: impl IntoIterator<Item = Diagnostic>) -> Self {
        for detail in details {
            self.diagnostics += &format!("{detail}\n");
            self.details.push(detail);
        }
        self
    }

    /// Adds all that a later step gave besides its bytes.
    fn with_reports_of(mut self, later: Option<Self>) -> Self {
        let Some(later) = later else { return self };
        #[cfg(feature = "c")]
        for file in later.dependencies {
            if !self.dependencies.iter().any(|known| known.path == file.path) {
                self.dependencies.push(file);
            }
        }
        self.diagnostics += &later.diagnostics;
        self.details.extend(later.details);
        self
    }
}

impl From<Vec<u8>> for Product {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, ..Self::default() }
    }
}

/// The processor features that [`Options::features`] can turn on and off.
pub fn feature_names() -> impl Iterator<Item = &'static str> {
    wyrm_ir::target::Features::names()
}

/// Compiles an input into what [`Options::emit`] asks for, and drops any warnings. Errors call it
/// `name`, whose extension also decides the language unless the options do.
pub fn compile(name: &str, input: &[u8], options: &Options) -> Result<Vec<u8>, Error> {
    compile_with(Path::new(name), input.to_vec(), options, &mut |useful| useful).map(|it| it.bytes)
}

/// Compiles the contents of a file. If the options name no number of threads and several would be
/// useful, `grant` is told how many and says how many may run.
pub fn compile_with(
    path: &Path,
    input: Vec<u8>,
    options: &Options,
    grant: &mut (dyn FnMut(NonZeroUsize) -> NonZeroUsize + Send),
) -> Result<Product, Error> {
    Stages::with(options, path, |stages| {
        stages.compile(path, input, grant, &mut |stages, program, parallel| {
            stages.finish(program, parallel)
        })
    })
}
