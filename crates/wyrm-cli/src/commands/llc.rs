//! `wyrm llc`: from IR to machine code without the IR optimizer, with the flags of LLVM's `llc`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::Result;
use wyrm::{Emit, FramePointer, OptLevel, RelocationModel};

use super::tool::{self, Tool, boolean};
use super::{LEVELS, common_flags, compile_ir, execute, plain_version};
use crate::files::{self, STANDARD_STREAM};
use crate::flags::Form::{Equals, Joined, Optional};
use crate::flags::{Flag, Syntax, choose, set};

const MODELS: &[(&str, RelocationModel)] =
    &[("static", RelocationModel::Static), ("pic", RelocationModel::Pic)];

const FRAME_POINTERS: &[(&str, FramePointer)] = &[
    ("none", FramePointer::None),
    ("non-leaf", FramePointer::NonLeaf),
    ("all", FramePointer::All),
];

#[rustfmt::skip]
const FLAGS: &[Flag<Tool>] = &[
    Flag::<Tool>::new("-O", Joined, |t, v| set(&mut t.level, Some(choose(v, LEVELS)?)))
        .help("LEVEL", "Generate code at level 0, 1, 2 (the default) or 3"),
    Flag::<Tool>::new("-O=", Joined, |t, v| set(&mut t.level, Some(choose(v, LEVELS)?))),
    Flag::new("-filetype", Equals, set_file_type)
        .help("asm|obj|null", "What to write; the default is asm"),
    Flag::<Tool>::new("-relocation-model", Equals, |t, v| set(&mut t.common.options.relocation_model, Some(choose(v, MODELS)?)))
        .help("static|pic", "By default the module's flags decide, or else PIE"),
    Flag::<Tool>::new("-frame-pointer", Equals, |t, v| set(&mut t.common.options.frame_pointer, choose(v, FRAME_POINTERS)?))
        .help("none|non-leaf|all", "For functions that do not say"),
    Flag::<Tool>::new("-function-sections", Optional, |t, v| set(&mut t.common.options.function_sections, boolean(v)?))
        .help("", "Put each function in a section of its own"),
    Flag::<Tool>::new("-data-sections", Optional, |t, v| set(&mut t.common.options.data_sections, boolean(v)?))
        .help("", "Put each variable in a section of its own"),
    Flag::<Tool>::new("-march", Equals, |t, v| set(&mut t.common.options.triple, Some(choose(v, &[("x86-64", "x86_64-unknown-linux-gnu"), ("aarch64", "aarch64-unknown-linux-gnu"), ("riscv64", "riscv64-unknown-linux-gnu")])?.into()))),
    Flag::<Tool>::new("-target-abi", Equals, |t, v| set(&mut t.common.options.abi, Some(crate::flags::text(v)?.into())))
        .help("lp64|lp64f|lp64d", "For RISC-V: which floats are passed in their own registers"),
    Flag::<Tool>::new("-amdhsa-code-object-version", Equals, |t, v| set(&mut t.common.options.code_object_version, Some(choose(v, &[("4", 4), ("5", 5), ("6", 6)])?)))
        .help("4|5|6", "For AMDGPU, in place of the module's flag"),
    Flag::new("-code-model", Equals, |_, v| choose(v, &[("small", ())])),
    Flag::new("-x86-asm-syntax", Equals, |t, v| set(&mut t.common.options.intel_syntax, choose(v, &[("att", false), ("intel", true)])?)),
];

pub const SYNTAX: Syntax<Tool> = Syntax {
    name: "llc",
    usage: "[OPTIONS] [FILE]",
    summary: "Turn LLVM IR into machine code, with llc's flags",
    details: "It reads text or bitcode, from FILE or standard input, and runs no IR optimizer.",
    tables: &[("Code", FLAGS), ("Input and output", tool::FLAGS), ("General", &common_flags())],
    operand: Tool::take_input,
    optional_dash: true,
};

fn set_file_type(tool: &mut Tool, name: &OsStr) -> Result<()> {
    let types = [("asm", Emit::Assembly), ("obj", Emit::Object), ("null", Emit::Object)];
    tool.emit = Some(choose(name, &types)?);
    set(&mut tool.discard_output, name == "null")
}

/// The output goes beside the input, or to standard output if that is where the input came from.
fn default_output(input: &Path, emit: Emit) -> PathBuf {
    let extension = if emit == Emit::Object { "o" } else { "s" };
    match input.extension() {
        _ if input == STANDARD_STREAM => input.to_owned(),
        Some(old) if old == "ll" || old == "bc" => input.with_extension(extension),
        _ => input.with_added_extension(extension),
    }
}

pub fn main(arguments: &[OsString]) -> Result<()> {
    execute(&SYNTAX, arguments, plain_version, |mut tool| {
        let emit = tool.emit.unwrap_or(Emit::Assembly);
        let options = &mut tool.common.options;
        options.emit = emit;
        options.level = tool.level.unwrap_or(OptLevel::O2);
        options.passes = Some(String::new());
        let code = compile_ir(tool.input(), &tool.common.options)?;
        if tool.discard_output {
            return Ok(());
        }
        let output = tool.common.output.take();
        files::write(&output.unwrap_or_else(|| default_output(tool.input(), emit)), &code)
    })
}
