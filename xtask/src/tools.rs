//! Finds and runs other programs, and looks into the objects that they write.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection, SectionKind};

/// Makes clang write the IR that its optimizer would start from.
pub const UNOPTIMIZED_IR: [&str; 4] = ["-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm"];

/// Builds a [`Command`] from a program and arguments of mixed types.
macro_rules! command {
    ($program:expr $(, $argument:expr)* $(,)?) => {
        std::process::Command::new($program)$(.arg($argument))*
    };
}
pub(crate) use command;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

pub fn target_folder() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Builds the `wyrm` binary with a Cargo profile and returns its path.
pub fn build_wyrm(profile: &str) -> Result<PathBuf> {
    // The tests have built the whole workspace, and a part of it would need other features.
    let packages = if profile == "dev" { "--workspace" } else { "--package=wyrm-cli" };
    let status = command!(env!("CARGO"), "build", packages, "--profile", profile)
        .current_dir(root())
        .status()?;
    ensure!(status.success(), "wyrm does not build");
    Ok(target_folder().join(if profile == "dev" { "debug" } else { profile }).join("wyrm"))
}

/// Runs a command that must succeed and returns its standard output.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let done = command.stdin(Stdio::null()).output();
    let done = done.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let stderr = String::from_utf8_lossy(&done.stderr);
    ensure!(done.status.success(), "{command:?} failed ({})\n{stderr:.2000}", done.status);
    Ok(done.stdout)
}

/// The executable sections of an object file, joined.
pub fn machine_code(path: &Path) -> Result<Vec<u8>> {
    let bytes = std::fs::read(path)?;
    let file = object::File::parse(&*bytes)
        .with_context(|| format!("{} is not an ELF object", path.display()))?;
    let sections = file.sections().filter(|section| section.kind() == SectionKind::Text);
    Ok(sections.map(|section| section.data()).collect::<Result<Vec<_>, _>>()?.concat())
}
