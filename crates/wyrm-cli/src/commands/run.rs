//! `wyrm run`: compiles and links a program in a temporary folder, then becomes that program.

use std::ffi::OsString;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::cc::{Cc, Input, Stage, TABLES, compile_and_link, execute};
use crate::flags::Syntax;

const SYNTAX: Syntax<Cc> = Syntax {
    usage: "Usage: wyrm run [OPTIONS] FILE... [-- ARGUMENTS]\n\n\
            Compiles a program, at -O2 unless told otherwise, and runs it with ARGUMENTS.\n\
            The options are those of `wyrm cc`.",
    tables: TABLES,
    operand: Cc::add_input,
    optional_dash: false,
};

pub fn main(arguments: &[OsString]) -> Result<()> {
    let mut parts = arguments.splitn(2, |argument| argument == "--");
    let (own, passed_on) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    execute(&SYNTAX, &[&["-O2".into()], own].concat(), |mut cc| {
        ensure!(
            cc.stage == Stage::Link && cc.common.output.is_none(),
            "`wyrm run` writes no file; use `wyrm cc` for -c, -S and -o"
        );
        let name = cc.inputs.iter().find_map(|input| match input {
            Input::Source(path, _) | Input::LinkerFile(path) => Some(path.clone()),
            Input::LinkerFlag(_) => None,
        });
        let name = name.context("no input files")?;
        cc.inputs.push(Input::LinkerFlag("-lm".into()));

        let folder = tempfile::tempdir().context("cannot create a temporary folder")?;
        let path = folder.path().join("program");
        compile_and_link(cc, &path)?;
        // Running the open file after deleting it leaves nothing behind, however the program
        // ends, and gives it this process's signals and exit status.
        let program = File::open(&path)?;
        folder.close()?;
        let mut command = Command::new(format!("/proc/self/fd/{}", program.as_raw_fd()));
        Err(command.arg0(name).args(passed_on).exec()).context("cannot start the program")
    })
}
