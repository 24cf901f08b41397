//! `wyrm completions` and `wyrm manual`, which print files for the user to install.

use std::ffi::OsString;

use anyhow::{Context, Result, bail, ensure};

use super::COMMANDS;
use crate::files;
use crate::flags::choose;
use crate::reference::{self, Reference, SHELLS, Shell};

pub fn completions_reference() -> Reference {
    Reference {
        name: "completions",
        usage: "bash|zsh|fish",
        summary: "Print the script that completes wyrm's flags in a shell",
        details: "Save it where the shell looks for completions.",
        topics: Vec::new(),
    }
}

pub fn manual_reference() -> Reference {
    Reference {
        name: "manual",
        usage: "[> wyrm.1]",
        summary: "Print the manual page",
        details: "To read it without installing it, run `wyrm manual | man -l -`.",
        topics: Vec::new(),
    }
}

pub fn references() -> Vec<Reference> {
    COMMANDS.iter().map(|command| (command.reference)()).collect()
}

pub fn completions(arguments: &[OsString]) -> Result<()> {
    let [name] = arguments else { bail!("name one shell: bash, zsh or fish") };
    if name == "--help" {
        return files::print(completions_reference().help());
    }
    let shell: Shell =
        choose(name, SHELLS).with_context(|| format!("unknown shell '{}'", name.display()))?;
    files::print(shell(&references()))
}

pub fn manual(arguments: &[OsString]) -> Result<()> {
    if arguments == ["--help"] {
        return files::print(manual_reference().help());
    }
    ensure!(arguments.is_empty(), "`wyrm manual` takes no arguments");
    files::print(reference::manual(&references()))
}
