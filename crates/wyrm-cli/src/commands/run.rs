//! `wyrm run`: compiles and links a program in a temporary folder, then becomes that program.

use std::ffi::OsString;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::cc::{
    Cc, Input, Stage, TABLES, compile_for_linking, execute, in_temporary_folder, link,
};
use crate::flags::Syntax;

pub const SYNTAX: Syntax<Cc> = Syntax {
    name: "run",
    usage: "[OPTIONS] FILE... [-- ARGUMENTS]",
    summary: "Compile a program and run it",
    details: "The options are those of `wyrm cc`, and the default level is -O2.",
    tables: TABLES,
    operand: Cc::add_input,
    optional_dash: false,
};

pub fn main(arguments: &[OsString]) -> Result<()> {
    let mut parts = arguments.splitn(2, |argument| argument == "--");
    let (own, passed_on) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    execute(&SYNTAX, &[&["-O2".into()], own].concat(), |mut cc| {
        ensure!(
            cc.stage == Stage::Link && cc.common.output.is_none() && !cc.is_dry_run,
            "`wyrm run` writes no file; use `wyrm cc` for -c, -S, -o and -###"
        );
        let name = cc.inputs.iter().find_map(|input| match input {
            Input::Source(path, _) | Input::LinkerFile(path) => Some(path.clone()),
            Input::LinkerFlag(_) => None,
        });
        let name = name.context("no input files")?;
        cc.inputs.push(Input::LinkerFlag("-lm".into()));

        let objects = compile_for_linking(&mut cc, "".as_ref())?;
        // Running the open file after deleting it leaves nothing behind, however the program
        // ends, and gives it this process's signals and exit status.
        let program = in_temporary_folder(|folder| {
            let path = folder.join("program");
            link(&cc, objects, folder, &path)?;
            Ok(File::open(&path)?)
        })?;
        let mut command = Command::new(format!("/proc/self/fd/{}", program.as_raw_fd()));
        Err(command.arg0(name).args(passed_on).exec()).context("cannot start the program")
    })
}
