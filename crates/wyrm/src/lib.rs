//! A fast optimizing compiler for C and LLVM IR.
//!
//! [`compile`] takes C, LLVM text or bitcode and returns an object file, assembly or optimized IR.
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

#![warn(missing_docs)]
// What only some front ends and targets use is not worth a condition of its own.
#![cfg_attr(not(feature = "default"), allow(dead_code, unused_imports, unused_variables))]

#[cfg(feature = "amdgpu")]
pub mod amdgpu;
mod assembler;
#[cfg(feature = "c")]
pub mod c;
mod error;
mod forbidden;
mod monitor;
mod options;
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
pub use wyrm_opt::OptLevel;

pub use wyrm_assembler::Options as AssemblerOptions;

pub use error::{Diagnostic, Error, ErrorKind, Severity};
pub use options::{Emit, Language, Options};

use self::stages::Stages;

/// All that a compilation gives.
#[derive(Clone, Debug, Default)]
pub struct Product {
    /// What [`Options::emit`] asked for.
    pub bytes: Vec<u8>,
    /// The warnings, ready to be printed.
    pub diagnostics: String,
    /// The same warnings, in parts.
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
