//! The commands, and what they have in common.

pub mod cc;
mod cc_flags;
pub mod llc;
pub mod opt;
pub mod run;
mod tool;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use wyrm::Options;

use crate::files;
use crate::flags::Form::{Joined, Switch};
use crate::flags::{Flag, Syntax, expand_response_files, set, text};

const NO_BITCODE_WRITER: &str = "wyrm cannot write bitcode; add -S to write LLVM text";

/// What every command's line can say.
#[derive(Default)]
struct Common {
    options: Options,
    output: Option<PathBuf>,
    help: bool,
    version: bool,
}

#[rustfmt::skip]
const fn common_flags<S: AsMut<Common>>() -> [Flag<S>; 5] {
    [
        Flag::new("-fthreads=", Joined, |s: &mut S, v| set(&mut s.as_mut().options.threads, Some(text(v)?.parse()?)))
            .help("N", "Use at most N threads; the output stays the same"),
        Flag::new("-ftime-report", Switch, |s: &mut S, _| set(&mut s.as_mut().options.time_report, true))
            .help("", "Print the time that each pass takes"),
        Flag::new("-fverify", Switch, |s: &mut S, _| set(&mut s.as_mut().options.verify, true))
            .help("", "Run every self-check"),
        Flag::new("--help -help", Switch, |s: &mut S, _| set(&mut s.as_mut().help, true))
            .help("", "Print this list"),
        Flag::new("--version -version", Switch, |s: &mut S, _| set(&mut s.as_mut().version, true))
            .help("", "Print the version"),
    ]
}

pub fn print_version() -> Result<()> {
    files::print(concat!("wyrm ", env!("CARGO_PKG_VERSION"), "\n"))
}

/// Reads a command line and gives it to `action`, unless it only asks for help or the version.
fn execute<S: Default + AsMut<Common>>(
    syntax: &Syntax<S>,
    arguments: &[OsString],
    action: impl FnOnce(S) -> Result<()>,
) -> Result<()> {
    let mut line = syntax.parse(&expand_response_files(arguments)?)?;
    match line.as_mut() {
        Common { help: true, .. } => files::print(syntax.help()),
        Common { version: true, .. } => print_version(),
        _ => action(line),
    }
}

/// Compiles one input, prints the reports that were asked for and returns the product.
fn compile(input: &Path, options: &Options) -> Result<Vec<u8>> {
    let output = wyrm::compile(&files::display_name(input), &files::read(input)?, options)?;
    std::io::stderr().write_all(output.log.as_bytes())?;
    Ok(output.bytes)
}
