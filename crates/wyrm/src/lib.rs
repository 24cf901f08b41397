//! A fast optimizing compiler for LLVM IR.

mod error;
mod options;

use wyrm_ir::Unsupported;
use wyrm_llvm::ReadOptions;

pub use error::Error;
pub use options::*;

#[derive(Clone, Debug, Default)]
pub struct Output {
    /// What [`Options::emit`] asked for.
    pub bytes: Vec<u8>,
    /// The reports that the options asked for.
    pub log: String,
}

/// Compiles LLVM text or bitcode. `name` is what errors call it.
pub fn compile(name: &str, input: &[u8], options: &Options) -> Result<Output, Error> {
    run(input, options).map_err(|error| Error { input: name.to_owned(), ..error })
}

fn run(input: &[u8], options: &Options) -> Result<Output, Error> {
    let read = ReadOptions {
        triple: options.triple.as_deref(),
        skip_unreferenced: options.passes.is_none(),
        parallel: false,
    };
    let program = wyrm_llvm::read(input, &read)?;
    let bytes = match options.emit {
        Emit::Ir => wyrm_llvm::print(&program).into_bytes(),
        Emit::Nothing => Vec::new(),
        Emit::Object | Emit::Assembly => return Err(Unsupported("machine code".into()).into()),
    };
    Ok(Output { bytes, log: String::new() })
}
