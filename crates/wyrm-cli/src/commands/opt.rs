//! `wyrm opt`: from IR to IR, with the flags of LLVM's `opt`.

use std::ffi::{OsStr, OsString};

use anyhow::{Result, ensure};
use wyrm::{Emit, OptLevel};

use super::tool::{self, Tool, boolean};
use super::{NO_BITCODE_WRITER, common_flags, compile, execute};
use crate::files::{self, STANDARD_STREAM};
use crate::flags::Form::{Equals, Joined, Optional, Switch};
use crate::flags::{Flag, Syntax, choose, set, text};

const LEVELS: &[(&str, OptLevel)] = &[
    ("0", OptLevel::O0),
    ("1", OptLevel::O1),
    ("2", OptLevel::O2),
    ("3", OptLevel::O3),
    ("s", OptLevel::Os),
    ("z", OptLevel::Oz),
];

#[rustfmt::skip]
const FLAGS: &[Flag<Tool>] = &[
    Flag::<Tool>::new("-S", Switch, |t, _| set(&mut t.emit, Some(Emit::Ir)))
        .help("", "Write LLVM text"),
    Flag::<Tool>::new("-O", Joined, |t, v| set(&mut t.level, Some(choose(v, LEVELS)?)))
        .help("LEVEL", "Run the passes of level 0, 1, 2, 3, s or z"),
    Flag::new("-passes -p", Equals, set_passes)
        .help("A,B", "Run these passes, by LLVM's names"),
    Flag::<Tool>::new("-disable-output", Optional, |t, v| set(&mut t.discard_output, boolean(v)?))
        .help("", "Write nothing"),
];

const SYNTAX: Syntax<Tool> = Syntax {
    usage: "Usage: wyrm opt [OPTIONS] [FILE]\n\n\
            Optimizes LLVM text or bitcode, from FILE or standard input.",
    tables: &[FLAGS, tool::FLAGS, &common_flags()],
    operand: Tool::take_input,
    optional_dash: true,
};

fn set_passes(tool: &mut Tool, pipeline: &OsStr) -> Result<()> {
    let pipeline = text(pipeline)?;
    match pipeline.strip_prefix("default<O").and_then(|rest| rest.strip_suffix('>')) {
        Some(level) => set(&mut tool.level, Some(choose(level.as_ref(), LEVELS)?)),
        None => set(&mut tool.common.options.passes, Some(pass_names(pipeline))),
    }
}

/// Flattens a pipeline such as `function(sroa,loop-mssa(licm))`. What a pass runs on is a property
/// of the pass here, so LLVM's adaptors have nothing to add.
fn pass_names(pipeline: &str) -> Vec<String> {
    const ADAPTORS: [&str; 5] = ["module(", "cgscc(", "function(", "loop(", "loop-mssa("];
    pipeline
        .split_inclusive([',', '(', ')'])
        .map(|item| item.trim_end_matches([',', ')']).trim())
        .filter(|name| !name.is_empty() && !ADAPTORS.contains(name))
        .map(str::to_owned)
        .collect()
}

pub fn main(arguments: &[OsString]) -> Result<()> {
    execute(&SYNTAX, arguments, |mut tool| {
        ensure!(tool.discard_output || tool.emit.is_some(), NO_BITCODE_WRITER);
        let options = &mut tool.common.options;
        options.emit = if tool.discard_output { Emit::Nothing } else { Emit::Ir };
        match tool.level {
            Some(level) => {
                ensure!(options.passes.is_none(), "give either -O or -passes, not both");
                options.level = level;
            }
            None => {
                options.passes.get_or_insert_default();
                options.level = OptLevel::O2;
            }
        }
        let text = compile(tool.input(), &tool.common.options)?;
        if tool.discard_output {
            return Ok(());
        }
        files::write(tool.common.output.as_deref().unwrap_or(STANDARD_STREAM.as_ref()), &text)
    })
}
