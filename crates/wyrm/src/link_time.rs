//! Joins the compiler to `wyrm-lto`, for the `wyrm` binary. It is not part of the library's promise.

use std::path::Path;

use wyrm_ir::Program;
use wyrm_lto::{Compiler, Settings};

use crate::fat_object::{restore, save};
use crate::stages::Stages;
use crate::{Error, Options};

/// Compiles modules for a link. The function gives the options for bitcode that brings none: a file,
/// or a member of an archive.
pub struct Backend<F>(pub F);

impl<F: Fn(&Path, Option<&[u8]>) -> Options + Sync> Compiler for Backend<F> {
    fn settings_for(&self, file: &Path, member: Option<&[u8]>) -> Settings {
        save(&self.0(file, member))
    }

    fn read(&self, ir: &[u8], settings: &Settings, parallel: bool) -> Result<Program, String> {
        with_stages(settings, |stages| stages.read(ir, parallel))
    }

    fn compile(
        &self,
        program: Program,
        settings: &Settings,
        parallel: bool,
    ) -> Result<Vec<u8>, String> {
        with_stages(settings, |stages| {
            let object = stages.finish(program, parallel)?;
            stages.judge_calls(Path::new("")).map(|_| object)
        })
    }
}

fn with_stages<T>(
    settings: &Settings,
    work: impl FnOnce(Stages) -> Result<T, Error>,
) -> Result<T, String> {
    let options = restore(settings).ok_or("the options that it holds are damaged")?;
    Stages::with(&options, Path::new(""), work).map_err(|error| error.message)
}
