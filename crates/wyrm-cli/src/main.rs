//! The `wyrm` binary: picks a command, runs it, and turns its failure into a message and status 1.

mod commands;
mod crash;
mod failure;
mod files;
mod flags;
mod heap;
mod inherited;
mod interrupts;
mod jobs;
mod link;
mod link_time;
mod reference;

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};

use self::commands::{COMMANDS, Command};

#[global_allocator]
static HEAP: heap::Heap = heap::Heap;

fn usage() -> String {
    let line = |it: reference::Reference| format!("  {:<13}{}\n", it.name, it.summary);
    format!(
        "wyrm, an LLVM-compatible optimizing compiler\n\n\
         Usage: wyrm COMMAND [ARGUMENTS]\n\n\
         Commands:\n{}\n\
         `wyrm COMMAND --help` lists a command's flags. To build a project, set CC=wyrm-cc.\n",
        commands::about::references().into_iter().map(line).collect::<String>()
    )
}

fn command_named(name: &OsStr) -> Option<&'static Command> {
    COMMANDS.iter().find(|command| command.names.iter().any(|it| name == *it))
}

/// The command that a link such as `cc`, `wyrm-opt` or `clang-22` stands for.
fn command_linked_as(program: &OsStr) -> Option<&'static Command> {
    let name = Path::new(program).file_name()?.to_str()?;
    let is_version = |word: &&str| word.starts_with(|it: char| it.is_ascii_digit());
    command_named(name.rsplit('-').find(|word| !is_version(word))?.as_ref())
}

fn dispatch(arguments: &[OsString]) -> Result<()> {
    match arguments {
        [program, rest @ ..] if let Some(main) = commands::cargo::part_linked_as(program) => {
            main(rest)
        }
        [program, rest @ ..] if let Some(it) = command_linked_as(program) => (it.main)(rest),
        [_, name, rest @ ..] if let Some(it) = command_named(name) => (it.main)(rest),
        // The kernel passes all that follows the interpreter in a `#!` line as one argument.
        [program, line, rest @ ..]
            if let Some(words) = line.to_str().map(str::split_ascii_whitespace)
                && words.clone().next() == Some("run") =>
        {
            let words: Vec<_> = words.map(OsString::from).collect();
            dispatch(&[std::slice::from_ref(program), &words, rest].concat())
        }
        [_, flag] if flag == "--version" || flag == "-V" => {
            files::print(commands::plain_version(&wyrm::Options::default()))
        }
        [_, flag] if flag == "--help" || flag == "-h" || flag == "help" => files::print(usage()),
        [_, name, ..] => bail!("unknown command '{}'\n\n{}", name.display(), usage()),
        _ => bail!("no command given\n\n{}", usage()),
    }
}

fn main() -> ExitCode {
    jobs::connect();
    std::panic::set_hook(Box::new(crash::report));
    let outcome = dispatch(&std::env::args_os().collect::<Vec<_>>());
    outcome.inspect_err(failure::report).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
