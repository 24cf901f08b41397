//! Code objects for AMD's GPUs.
//!
//! With an `amdgcn` triple, [`compile`](crate::compile) gives a relocatable object. [`link`] turns
//! that into what the HSA, HIP and OpenCL runtimes load.

use std::path::Path;

pub use wyrm_amdgpu::is_object;
use wyrm_amdgpu::{Gfx11, Version};
use wyrm_codegen::Sources;
use wyrm_ir::{Program, Unsupported};

use crate::monitor::Monitor;
use crate::{Emit, Error, Options, Product, assembler};

/// Makes a loadable code object from one relocatable object, which must define all that it uses.
pub fn link(object: &[u8]) -> Result<Vec<u8>, Error> {
    wyrm_amdgpu::link(object).map_err(Error::new)
}

fn chosen_version(options: &Options) -> Result<Option<Version>, Unsupported> {
    options.code_object_version.map(|number| Version::new(number.into())).transpose()
}

pub(crate) fn assemble(path: &Path, text: Vec<u8>, options: &Options) -> Result<Product, Error> {
    assembler::run_for(
        &Gfx11::new(chosen_version(options)?.unwrap_or_default()),
        path,
        text,
        options,
    )
}

pub(crate) fn compile(
    program: &mut Program,
    optimizer: &wyrm_opt::Options,
    options: &Options,
    monitor: &Monitor,
) -> Result<Vec<u8>, Error> {
    let version = chosen_version(options)?.map_or_else(|| Version::of(&program.module), Ok)?;
    let sources = Sources::new(&program.module.metadata, options.debug.version);
    let shared = &options.for_back_end(options.emit == Emit::Assembly, sources.as_ref());
    let functions =
        wyrm_opt::compile(program, optimizer, |_, _, function| Ok::<_, Error>(function))?;
    let (module, options) = (&program.module, wyrm_amdgpu::Options { shared, version });
    monitor.timed("amdgpu", || wyrm_amdgpu::compile(module, &functions, &options)).map_err(
        |(place, error)| match place {
            Some(global) => Error::in_function(module, global, error),
            None => Error::new(error),
        },
    )
}
