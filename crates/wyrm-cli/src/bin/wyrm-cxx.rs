//! `wyrm-cxx`, one word for `CXX`: it becomes the `wyrm c++` that lies beside it.
//!
//! Cargo cannot build a program with `+` in its name, so `wyrm-c++` is a link that the user makes.

mod launcher;

fn main() -> std::process::ExitCode {
    let compiler = std::env::current_exe().unwrap_or_default().with_file_name("wyrm");
    launcher::replace_with(std::process::Command::new(compiler).arg("c++"))
}
