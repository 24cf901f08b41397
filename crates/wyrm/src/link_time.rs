//! Joins the compiler to `wyrm-lto`, for the `wyrm` binary. It is not part of the library's promise.

use std::path::Path;

use serde::{Deserialize, Serialize};
use wyrm_ir::Program;
use wyrm_lto::{Compiler, Settings};

use crate::stages::Stages;
use crate::{Error, FlowProtection, FramePointer, OptLevel, Options, RelocationModel};

/// The options that the code for some IR depends on, besides the level.
#[derive(Serialize, Deserialize)]
struct Saved {
    triple: Option<String>,
    cpu: Option<String>,
    features: Vec<String>,
    abi: Option<String>,
    relocation_model: Option<usize>,
    frame_pointer: usize,
    dwarf_version: Option<u16>,
    flow_protection: u8,
    function_sections: bool,
    data_sections: bool,
    intel_syntax: bool,
    assembler_definitions: Vec<String>,
    has_executable_stack: bool,
    verify: bool,
}

const MODELS: [RelocationModel; 3] =
    [RelocationModel::Static, RelocationModel::Pie, RelocationModel::Pic];
const FRAME_POINTERS: [FramePointer; 3] =
    [FramePointer::None, FramePointer::NonLeaf, FramePointer::All];

fn save(options: &Options) -> Settings {
    let saved = Saved {
        triple: options.triple.clone(),
        cpu: options.cpu.clone(),
        features: options.features.clone(),
        abi: options.abi.clone(),
        relocation_model: MODELS.iter().position(|&it| Some(it) == options.relocation_model),
        frame_pointer: FRAME_POINTERS
            .iter()
            .position(|&it| it == options.frame_pointer)
            .unwrap_or(0),
        dwarf_version: options.debug.version,
        flow_protection: options.flow_protection.bits(),
        function_sections: options.function_sections,
        data_sections: options.data_sections,
        intel_syntax: options.intel_syntax,
        assembler_definitions: options.assembler.definitions.clone(),
        has_executable_stack: options.assembler.has_executable_stack,
        verify: options.verify,
    };
    Settings {
        level: options.level,
        options: postcard::to_allocvec(&saved).expect("memory takes any data"),
    }
}

fn restore(settings: &Settings) -> Option<Options> {
    let saved: Saved = postcard::from_bytes(&settings.options).ok()?;
    let mut options = Options {
        level: settings.level,
        triple: saved.triple,
        cpu: saved.cpu,
        features: saved.features,
        abi: saved.abi,
        relocation_model: saved.relocation_model.and_then(|it| MODELS.get(it).copied()),
        frame_pointer: *FRAME_POINTERS.get(saved.frame_pointer)?,
        flow_protection: FlowProtection::from_bits(saved.flow_protection)?,
        function_sections: saved.function_sections,
        data_sections: saved.data_sections,
        intel_syntax: saved.intel_syntax,
        verify: saved.verify,
        ..Options::default()
    };
    options.debug.version = saved.dwarf_version;
    options.assembler.definitions = saved.assembler_definitions;
    options.assembler.has_executable_stack = saved.has_executable_stack;
    Some(options)
}

/// The object that `compile` makes, with the program's IR added if a link could make use of it.
pub(crate) fn fat_object(
    program: &mut Program,
    options: &Options,
    compile: impl FnOnce(&mut Program) -> Result<Vec<u8>, Error>,
) -> Result<Vec<u8>, Error> {
    let is_plain = options.level == OptLevel::O0 || options.passes.is_some();
    if is_plain || program.module.target.arch.is_gpu() || wyrm_lto::reads_files(program) {
        return compile(program);
    }
    let ir = wyrm_llvm::write_bitcode(program);
    Ok(wyrm_lto::embed_ir(compile(program)?, &ir, save(options)))
}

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
