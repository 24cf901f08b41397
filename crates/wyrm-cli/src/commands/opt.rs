//! `wyrm opt`: from IR to IR, with the flags of LLVM's `opt`.

use std::ffi::OsString;
use std::io::{IsTerminal, stdout};

use anyhow::{Result, bail, ensure};
use wyrm::Emit;

use super::tool::{self, Tool, boolean};
use super::{LEVELS, add_passes, common_flags, compile_ir, execute, plain_version};
use crate::files::{self, STANDARD_STREAM};
use crate::flags::Form::{Equals, Joined, Optional, Switch};
use crate::flags::{Flag, Syntax, choose, set, text};

#[rustfmt::skip]
const FLAGS: &[Flag<Tool>] = &[
    Flag::<Tool>::new("-S", Switch, |t, _| set(&mut t.emit, Some(Emit::Ir)))
        .help("", "Write LLVM text instead of bitcode"),
    Flag::<Tool>::new("-O", Joined, |t, v| set(&mut t.level, Some(choose(v, LEVELS)?)))
        .help("LEVEL", "Run the passes of level 0, 1, 2, 3, s or z"),
    Flag::<Tool>::new("-passes -p", Equals, |t, v| set(&mut t.common.options.passes, Some(text(v)?.into())))
        .help("A,B", "Run these passes, by LLVM's names"),
    Flag::<Tool>::new("-pass-remarks", Equals, |t, v| add_passes(&mut t.common.options.remarks.done, v))
        .help("REGEX", "Say what these passes did"),
    Flag::<Tool>::new("-pass-remarks-missed -pass-remarks-analysis", Equals, |t, v| add_passes(&mut t.common.options.remarks.missed, v))
        .help("REGEX", "Say what they did not do, and why"),
    Flag::<Tool>::new("-disable-output", Optional, |t, v| set(&mut t.discard_output, boolean(v)?))
        .help("", "Write nothing"),
];

pub const SYNTAX: Syntax<Tool> = Syntax {
    name: "opt",
    usage: "[OPTIONS] [FILE]",
    summary: "Optimize LLVM IR, with opt's flags",
    details: "It reads text or bitcode, from FILE or standard input.",
    tables: &[("Passes", FLAGS), ("Input and output", tool::FLAGS), ("General", &common_flags())],
    operand: Tool::take_input,
    optional_dash: true,
};

pub fn main(arguments: &[OsString]) -> Result<()> {
    execute(&SYNTAX, arguments, plain_version, |mut tool| {
        let output = tool.common.output.clone().unwrap_or(STANDARD_STREAM.into());
        let options = &mut tool.common.options;
        options.emit =
            if tool.discard_output { Emit::Nothing } else { tool.emit.unwrap_or(Emit::Bitcode) };
        ensure!(
            options.emit != Emit::Bitcode || output != *STANDARD_STREAM || !stdout().is_terminal(),
            "bitcode is not for a terminal; name a file with -o, or add -S to write LLVM text"
        );
        match tool.level {
            Some(_) if options.passes.is_some() => bail!("give either -O or -passes, not both"),
            Some(level) => options.level = level,
            None => _ = options.passes.get_or_insert_default(),
        }
        let bytes = compile_ir(tool.input(), &tool.common.options)?;
        if tool.discard_output {
            return Ok(());
        }
        files::write(&output, &bytes)
    })
}
