//! `cargo wyrm`: it becomes `wyrm cargo`, by the `wyrm` that lies beside it.

mod launcher;

use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let compiler = std::env::current_exe().unwrap_or_default().with_file_name("wyrm");
    launcher::replace_with(Command::new(compiler).arg("cargo"))
}
