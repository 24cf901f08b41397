//! `wyrm-cc`, one word for `CC`: it becomes `wyrm cc`.
//!
//! Cargo cannot install a link, and a second copy of the compiler would double the time that
//! installing takes. So this program starts the `wyrm` that lies beside it.

mod launcher;

use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    // Without /proc there is only the search path to go by.
    let compiler = std::env::current_exe().unwrap_or_default().with_file_name("wyrm");
    launcher::replace_with(Command::new(compiler).arg("cc"))
}
