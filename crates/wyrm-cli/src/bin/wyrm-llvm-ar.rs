//! The system's `ar`, under the name that CMake needs beside `wyrm-cc` to build with `-flto`.

mod launcher;

use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    launcher::replace_with(&mut Command::new("ar"))
}
