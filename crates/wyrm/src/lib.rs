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

pub mod amdgpu;
mod assembler;
pub mod c;
mod error;
mod forbidden;
mod monitor;
mod options;
mod stages;
mod threads;

use std::num::NonZeroUsize;
use std::path::Path;

pub use wyrm_c::{DebugLevel, DebugOptions};
pub use wyrm_codegen::FramePointer;
pub use wyrm_ir::FlowProtection;
pub use wyrm_ir::target::{Arch, RelocationModel};
pub use wyrm_opt::OptLevel;

pub use wyrm_assembler::Options as AssemblerOptions;

pub use error::Error;
pub use options::{Emit, Language, Options};

/// All that a compilation gives.
#[derive(Clone, Debug, Default)]
pub struct Product {
    /// What [`Options::emit`] asked for.
    pub bytes: Vec<u8>,
    /// The warnings, ready to be printed.
    pub diagnostics: String,
    /// The files that were read besides the input.
    pub dependencies: Vec<c::Dependency>,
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
    let monitor = monitor::Monitor::new(options);
    let stages = stages::Stages { options, monitor: &monitor, forbidden: &Default::default() };
    let product = match options.language.or_else(|| Language::of_file(path)) {
        Some(
            language @ (Language::C
            | Language::OpenCl
            | Language::PreprocessedC
            | Language::AssemblyWithMacros),
        ) => {
            // Only the pages of the new stack that are touched cost anything.
            stacker::grow(wyrm_c::STACK_BYTES, || c::compile(stages, path, input, language, grant))
        }
        Some(Language::Assembly) => {
            stacker::grow(threads::STACK_BYTES, || stages.assemble(path, input))
        }
        Some(Language::Ir) | None => {
            let count = threads::count(options, threads::work_of_ir(&input), grant);
            threads::with_threads(count, threads::STACK_BYTES, |parallel| {
                stages.run(&input, parallel)
            })
            .and_then(|bytes| {
                Ok(Product { diagnostics: stages.judge_calls(path)?, ..bytes.into() })
            })
        }
    };
    let name = path.display().to_string();
    if options.time_report && product.is_ok() {
        eprint!("{}", monitor.time_report(&name));
    }
    product.map_err(
        |error| if error.input.is_empty() { Error { input: name, ..error } } else { error },
    )
}
