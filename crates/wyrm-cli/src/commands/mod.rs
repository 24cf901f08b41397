//! The commands, and what they have in common.

pub mod about;
pub mod cargo;
mod cc;
mod explain;
mod llc;
mod opt;
mod reduce;
mod run;
mod stress;
mod tool;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::Result;
use wyrm::{OptLevel, Options, Product};

use crate::flags::Form::{Equals, Joined, Switch};
use crate::flags::{Flag, Syntax, expand_response_files, set, text};
use crate::jobs::JobSlots;
use crate::reference::Reference;
use crate::{crash, files};

type Main = fn(&[OsString]) -> Result<()>;

pub struct Command {
    /// Its own name, and those of the programs that it stands in for.
    pub names: &'static [&'static str],
    pub main: Main,
    reference: fn() -> Reference,
}

pub const COMMANDS: &[Command] = &[
    Command {
        names: &["cc", "clang", "gcc"],
        main: cc::main,
        reference: || cc::SYNTAX.reference(),
    },
    Command {
        names: &["c++", "cxx", "clang++", "g++"],
        main: cc::cxx::main,
        reference: || cc::cxx::SYNTAX.reference(),
    },
    Command { names: &["opt"], main: opt::main, reference: || opt::SYNTAX.reference() },
    Command { names: &["llc"], main: llc::main, reference: || llc::SYNTAX.reference() },
    Command { names: &["run"], main: run::main, reference: || run::SYNTAX.reference() },
    Command { names: &["reduce"], main: reduce::main, reference: || reduce::SYNTAX.reference() },
    Command { names: &["stress"], main: stress::main, reference: || stress::SYNTAX.reference() },
    Command { names: &["cargo"], main: cargo::main, reference: cargo::reference },
    Command { names: &["explain"], main: explain::main, reference: || explain::SYNTAX.reference() },
    Command {
        names: &["completions"],
        main: about::completions,
        reference: about::completions_reference,
    },
    Command { names: &["manual"], main: about::manual, reference: about::manual_reference },
];

const LEVELS: &[(&str, OptLevel)] = &[
    ("0", OptLevel::O0),
    ("1", OptLevel::O1),
    ("2", OptLevel::O2),
    ("3", OptLevel::O3),
    ("s", OptLevel::Os),
    ("z", OptLevel::Oz),
];

/// What every command's line can say.
#[derive(Default)]
struct Common {
    options: Options,
    output: Option<PathBuf>,
    help: bool,
    version: bool,
}

#[rustfmt::skip]
const fn common_flags<S: AsMut<Common>>() -> [Flag<S>; 8] {
    let [help, version] = about_flags();
    [
        // It is only here to be listed: such files have been read by now.
        Flag::accept("@FILE", Switch).help("", "Read more arguments from FILE"),
        Flag::new("-fthreads=", Joined, |s: &mut S, v| set(&mut s.as_mut().options.threads, Some(text(v)?.parse()?)))
            .help("N", "Use N threads; the output stays the same"),
        Flag::new("-ftime-report", Switch, |s: &mut S, _| set(&mut s.as_mut().options.time_report, true))
            .help("", "Print the time that each pass takes"),
        Flag::new("-fverify", Switch, |s: &mut S, _| set(&mut s.as_mut().options.verify, true))
            .help("", "Run every self-check"),
        Flag::new("-fverify-locations -debugify-each", Switch, |s: &mut S, _| set(&mut s.as_mut().options.checks_locations, true))
            .help("", "Make up a location for each instruction, and name the passes that drop one"),
        Flag::new("-opt-bisect-limit", Equals, set_bisect_limit)
            .help("N", "List the optimizer's rewrites, and make only the first N; -1 makes all"),
        help,
        version,
    ]
}

#[rustfmt::skip]
const fn about_flags<S: AsMut<Common>>() -> [Flag<S>; 2] {
    [
        Flag::new("--help -help", Switch, |s: &mut S, _| set(&mut s.as_mut().help, true))
            .help("", "Print this list"),
        Flag::new("--version -version", Switch, |s: &mut S, _| set(&mut s.as_mut().version, true))
            .help("", "Print the version"),
    ]
}

fn set_bisect_limit<S: AsMut<Common>>(state: &mut S, value: &OsStr) -> Result<()> {
    let limit = if value == "-1" { u64::MAX } else { text(value)?.parse()? };
    set(&mut state.as_mut().options.bisect_limit, Some(limit))
}

/// Adds the passes whose names match a regular expression to those that make remarks.
fn add_passes(passes: &mut Vec<&'static str>, pattern: &OsStr) -> Result<()> {
    let pattern = regex_lite::Regex::new(text(pattern)?)?;
    passes.extend(wyrm::Remarks::passes().filter(|name| pattern.is_match(name)));
    Ok(())
}

pub fn plain_version(_: &Options) -> String {
    concat!("wyrm ", env!("CARGO_PKG_VERSION"), "\n").to_owned()
}

/// Reads a command line and gives it to `action`, unless it only asks for help or the version.
fn execute<S: Default + AsMut<Common>>(
    syntax: &Syntax<S>,
    arguments: &[OsString],
    version: fn(&Options) -> String,
    action: impl FnOnce(S) -> Result<()>,
) -> Result<()> {
    let mut line = syntax.parse(&expand_response_files(arguments)?)?;
    match line.as_mut() {
        Common { help: true, .. } => files::print(syntax.reference().help()),
        Common { version: true, options, .. } => files::print(version(options)),
        _ => action(line),
    }
}

/// Compiles one input. After the last, the process ends, which frees memory faster than code could.
fn compile(path: &Path, input: Vec<u8>, options: &Options, is_last: bool) -> Result<Product> {
    let product = compile_quietly(path, input, options, is_last)?;
    eprint!("{}", product.diagnostics);
    Ok(product)
}

fn compile_quietly(
    path: &Path,
    input: Vec<u8>,
    options: &Options,
    is_last: bool,
) -> Result<Product> {
    let mut options = options.clone();
    options.leak_memory = is_last;
    let mut slots = None;
    let mut grant = |useful| slots.insert(JobSlots::take(useful)).count();
    let compile = |input| wyrm::compile_with(files::shown(path), input, &options, &mut grant);
    Ok(crash::watch(path, input, &options, compile)?)
}

/// Compiles the one input of `opt` or `llc`, which is IR whatever its name.
fn compile_ir(path: &Path, options: &Options) -> Result<Vec<u8>> {
    let mut options = options.clone();
    options.language = Some(wyrm::Language::Ir);
    Ok(compile(path, files::read(path)?, &options, true)?.bytes)
}
