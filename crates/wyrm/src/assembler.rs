//! Runs the assembler: on a file, or on the text of a module whose inline assembly needs it.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use wyrm_assembler::{Assembled, DebugOptions, Diagnostic, Machine, assemble};
use wyrm_codegen::Target;
use wyrm_ir::Program;
use wyrm_ir::debug::DebugLevel;
use wyrm_ir::target::{Features, RelocationModel};

use crate::Product;
use crate::error::Error;
use crate::options::{Options, current_folder};

pub fn run<T: Target>(
    path: &Path,
    text: Vec<u8>,
    features: Features,
    options: &Options,
) -> Result<Product, Error> {
    run_for(&T::assembler(features), path, text, options)
}

pub fn run_for(
    machine: &dyn Machine,
    path: &Path,
    text: Vec<u8>,
    options: &Options,
) -> Result<Product, Error> {
    let name = path.as_os_str().as_bytes();
    Ok(product(assemble(name, text, machine, &settle(options, describe(options)))?))
}

fn product(assembled: Assembled) -> Product {
    let convert = |Diagnostic { file, line, column, message }| crate::Diagnostic {
        position: Some((line as usize, column as usize)),
        ..crate::Diagnostic::warning(file, message)
    };
    let product = Product {
        bytes: assembled.object,
        #[cfg(feature = "c")]
        dependencies: (assembled.files.into_iter())
            .map(|path| crate::c::Dependency { path, is_system: false })
            .collect(),
        ..Product::default()
    };
    product.with(assembled.warnings.into_iter().map(convert))
}

/// Whether a program can become an object only by way of text.
pub fn is_needed<T: Target>(program: &Program) -> bool {
    let mut statements = program.functions().flat_map(|(_, function)| function.inline_asms());
    !program.module.assembly.is_empty() || !statements.all(T::is_self_contained)
}

/// Assembles the text that a module was compiled to.
pub fn finish_module<T: Target>(
    text: Vec<u8>,
    features: Features,
    options: &Options,
) -> Result<Product, Error> {
    let assembled =
        assemble(b"<generated assembly>", text, &T::assembler(features), &settle(options, None));
    assembled.map(product).map_err(|fault| match fault.file.starts_with('<') {
        // Such a place is in no file, so the message names the input too.
        true => Error::new(format_args!("in assembly: {fault}")),
        false => fault.into(),
    })
}

/// As in clang, the folders of `-I` serve the assembler too.
fn settle(options: &Options, debug: Option<DebugOptions>) -> wyrm_assembler::Options {
    let include_paths = options.assembler.include_paths.clone();
    #[cfg(feature = "c")]
    let include_paths = [options.c.folders.user.clone(), include_paths].concat();
    let has_fixed_addresses = options.relocation_model == Some(RelocationModel::Static);
    wyrm_assembler::Options {
        include_paths,
        debug,
        has_fixed_addresses,
        ..options.assembler.clone()
    }
}

/// How an assembly file is to be described to a debugger, if at all.
fn describe(options: &Options) -> Option<DebugOptions> {
    let debug = &options.debug;
    (debug.level != DebugLevel::None).then(|| DebugOptions {
        version: debug.version.unwrap_or(5),
        directory: debug.folder.clone().unwrap_or_else(current_folder),
        prefix_maps: debug.prefix_maps.clone(),
    })
}

impl From<Diagnostic> for Error {
    fn from(Diagnostic { file, line, column, message }: Diagnostic) -> Self {
        Self { input: file, position: Some((line as usize, column as usize)), ..Self::new(message) }
    }
}
