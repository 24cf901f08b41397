//! Objects that also hold their IR and their options, so that a link can compile them again.

use serde::{Deserialize, Serialize};
use wyrm_ir::Program;
use wyrm_lto::Settings;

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

pub fn save(options: &Options) -> Settings {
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

pub fn restore(settings: &Settings) -> Option<Options> {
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
pub fn make(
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
