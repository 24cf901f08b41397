//! A fast optimizing compiler for LLVM IR.
//!
//! [`compile`] takes LLVM text or bitcode and returns an object file, assembly or optimized IR.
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

mod error;
mod monitor;
mod options;
mod stages;
mod threads;

use std::num::NonZeroUsize;

pub use wyrm_codegen::FramePointer;
pub use wyrm_ir::target::RelocationModel;
pub use wyrm_opt::OptLevel;

pub use error::Error;
pub use options::{Emit, Options};
pub use threads::useful_threads;

/// Compiles LLVM text or bitcode into what [`Options::emit`] asks for. Errors call it `name`.
pub fn compile(name: &str, input: &[u8], options: &Options) -> Result<Vec<u8>, Error> {
    let threads = match options.threads {
        _ if options.print_after_all => NonZeroUsize::MIN,
        Some(count) => count,
        None => useful_threads(input),
    };
    let monitor = monitor::Monitor::new(options);
    let output = threads::with_threads(threads, |parallel| {
        stages::Stages { options, monitor: &monitor, parallel }.run(input)
    });
    if options.time_report && output.is_ok() {
        eprint!("{}", monitor.time_report(name));
    }
    output.map_err(|error| Error { input: name.to_owned(), ..error })
}
