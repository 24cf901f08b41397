//! What the programs in this folder share: each only replaces itself with another.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

/// Becomes `command` with this process's arguments added. It only returns if that fails.
pub fn replace_with(command: &mut Command) -> ExitCode {
    let error = command.args(std::env::args_os().skip(1)).exec();
    eprintln!("wyrm: error: cannot run '{}': {error}", command.get_program().display());
    ExitCode::FAILURE
}
