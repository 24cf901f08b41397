//! The `wyrm` binary: picks a command, runs it, and turns its failure into a message and status 1.

mod commands;
mod files;
mod flags;
mod heap;
mod jobs;
mod link;

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};

#[global_allocator]
static HEAP: heap::Heap = heap::Heap;

type Command = fn(&[OsString]) -> Result<()>;

const USAGE: &str = "\
wyrm, an LLVM-compatible optimizing compiler

Usage: wyrm COMMAND [ARGUMENTS]

Commands:
  cc    Compile and link C or LLVM IR, with clang's flags
  opt   Optimize LLVM IR, with opt's flags
  llc   Turn LLVM IR into machine code, with llc's flags
  run   Compile a program and run it

`wyrm COMMAND --help` lists a command's flags.
";

fn command_named(name: &OsStr) -> Option<Command> {
    Some(match name.to_str()? {
        "cc" | "clang" => commands::cc::main,
        "opt" => commands::opt::main,
        "llc" => commands::llc::main,
        "run" => commands::run::main,
        _ => return None,
    })
}

/// The command that a link such as `cc` or `wyrm-opt` stands for.
fn command_linked_as(program: &OsStr) -> Option<Command> {
    let name = Path::new(program).file_name()?.to_str()?;
    command_named(name.rsplit('-').next()?.as_ref())
}

fn dispatch(arguments: &[OsString]) -> Result<()> {
    match arguments {
        [program, rest @ ..] if let Some(command) = command_linked_as(program) => command(rest),
        [_, name, rest @ ..] if let Some(command) = command_named(name) => command(rest),
        [_, flag] if flag == "--version" || flag == "-V" => {
            files::print(commands::plain_version(&wyrm::Options::default()))
        }
        [_, flag] if flag == "--help" || flag == "-h" || flag == "help" => files::print(USAGE),
        [_, name, ..] => bail!("unknown command '{}'\n\n{USAGE}", name.display()),
        _ => bail!("no command given\n\n{USAGE}"),
    }
}

/// Writes to standard error. If that fails there is nowhere left to say so.
fn report(message: std::fmt::Arguments) {
    let _ = std::io::stderr().write_all(format!("{message}\n").as_bytes());
}

fn main() -> ExitCode {
    jobs::connect();
    std::panic::set_hook(Box::new(|panic| {
        report(format_args!("wyrm: internal error, please report it: {panic}"));
        let backtrace = std::backtrace::Backtrace::capture();
        if backtrace.status() == std::backtrace::BacktraceStatus::Captured {
            report(format_args!("{backtrace}"));
        }
        std::process::exit(1);
    }));
    let Err(error) = dispatch(&std::env::args_os().collect::<Vec<_>>()) else {
        return ExitCode::SUCCESS;
    };
    match error.downcast_ref::<wyrm::Error>() {
        // An error in the input leads with its place, which editors look for.
        Some(error) => report(format_args!("{error}")),
        None => report(format_args!("wyrm: error: {error:#}")),
    }
    ExitCode::FAILURE
}
