//! Stands between Cargo and rustc or rustdoc, and asks them for bitcode that LLVM has not optimized.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use wyrm::{Arch, OptLevel};

use super::linker::{OWN_LINKER, TARGET, link_time};
use super::{LINKER, LINKS, OWN_RUSTDOC, OWN_WRAPPER, levels, take_option};
use crate::commands::cc::in_temporary_folder;
use crate::files;
use crate::link_time::{SHOWS_PROGRESS, variable};

/// Of two `-C` flags the later wins, so these follow the user's. wyrm inlines across crates whatever
/// the profile says of LTO, and keeps debug information in the objects.
const FOR_BITCODE: [&str; 5] = [
    "-Clinker-plugin-lto",
    "-Cembed-bitcode=yes",
    "-Cno-prepopulate-passes",
    "-Clto=off",
    "-Csplit-debuginfo=off",
];
/// These are for the passes of LLVM, which no longer runs.
const REFUSED: [&str; 5] =
    ["instrument-coverage", "llvm-args", "profile-generate", "profile-use", "passes"];

/// What a command line of rustc says.
struct Invocation {
    words: Vec<OsString>,
    /// The values of `-C`.
    codegen: Vec<String>,
}

impl Invocation {
    fn read(arguments: &[OsString]) -> Result<Self> {
        let mut words = Vec::new();
        for argument in arguments {
            match argument.as_bytes().strip_prefix(b"@") {
                // Cargo puts a very long command line in a file, a word to a line.
                Some(path) => {
                    let text = files::read(OsStr::from_bytes(path).as_ref())?;
                    words.extend(
                        text.split(|&it| it == b'\n').map(|it| OsStr::from_bytes(it).into()),
                    );
                }
                None => words.push(argument.clone()),
            }
        }
        let (mut codegen, mut texts) =
            (Vec::new(), words.iter().map(|it: &OsString| it.to_string_lossy()));
        while let Some(word) = texts.next() {
            codegen.extend(match &*word {
                "-C" | "--codegen" => texts.next().map(String::from),
                "-O" => Some("opt-level=3".into()),
                _ => word.strip_prefix("-C").or(word.strip_prefix("--codegen=")).map(String::from),
            });
        }
        Ok(Self { words, codegen })
    }

    fn values(&self, name: &str) -> Vec<OsString> {
        take_option(&mut self.words.clone(), name)
    }

    /// The last value of a `-C` flag, which is empty if it has none.
    fn codegen(&self, name: &str) -> Option<&str> {
        let parts = self.codegen.iter().map(|it| it.split_once('=').unwrap_or((it, "")));
        parts.rev().find(|(key, _)| key.replace('_', "-") == name).map(|(_, value)| value)
    }

    /// The folder of the outputs, and what their names have in common.
    fn outputs(&self) -> Option<(PathBuf, String)> {
        let name = self.values("--crate-name").pop()?;
        let stem =
            format!("{}{}", name.display(), self.codegen("extra-filename").unwrap_or_default());
        Some((self.values("--out-dir").pop()?.into(), stem))
    }

    /// Adds the flags for bitcode, and what the linker is to know.
    fn redirect(&self, command: &mut Command) -> Result<()> {
        let is_on = |name: &&str| {
            self.codegen(name).is_some_and(|it| !["n", "no", "off", "false"].contains(&it))
        };
        if let Some(name) = REFUSED.into_iter().find(is_on) {
            bail!("rustc's flag '-C {name}' is not supported");
        }
        let target = self.values("--target").pop().unwrap_or_default();
        let triple = target.to_string_lossy().replacen("riscv64gc", "riscv64", 1);
        let is_known = Arch::of_triple(&triple).is_some_and(|it| !it.is_gpu())
            && triple.contains("-linux-")
            && !triple.ends_with("32");
        ensure!(
            triple.is_empty() || is_known,
            "the target '{}' is not supported",
            target.display()
        );

        let links = variable(LINKS).context("only `cargo wyrm` can run this")?;
        let linker =
            OsString::from_iter(["-Clinker=".as_ref(), Path::new(&links).join(LINKER).as_os_str()]);
        command
            .args(FOR_BITCODE)
            .arg(linker)
            .env(TARGET, triple)
            .env(OWN_LINKER, self.codegen("linker").unwrap_or("cc"));
        // wyrm divides its work by functions, and each further unit repeats the inline functions.
        if self.codegen("incremental").or(self.codegen("codegen-units")).is_none() {
            command.arg("-Ccodegen-units=1");
        }
        Ok(())
    }
}

/// The first argument is rustc itself.
pub fn main(arguments: &[OsString]) -> Result<()> {
    let words: Vec<_> =
        variable(OWN_WRAPPER).into_iter().chain(arguments.iter().cloned()).collect();
    let (program, rest) = words.split_first().context("no compiler given")?;
    let (invocation, mut command) = (Invocation::read(arguments)?, Command::new(program));
    invocation.redirect(command.args(rest))?;
    let cannot_run = || format!("cannot run '{}'", program.display());
    let makes_code =
        invocation.values("--emit").iter().any(|it| it.to_string_lossy().contains("link"));
    let Some((folder, stem)) = invocation.outputs().filter(|_| makes_code) else {
        return Err(command.exec()).with_context(cannot_run);
    };
    levels::record(&folder, &stem, invocation.codegen("opt-level").unwrap_or("0"))?;
    let kinds = invocation.values("--crate-type");
    if !kinds.is_empty() && kinds.iter().all(|kind| kind == "lib" || kind == "rlib") {
        return Err(command.exec()).with_context(cannot_run);
    }
    let status = command.status().with_context(cannot_run)?;
    if !status.success() {
        std::process::exit(status.code().unwrap_or(1));
    } else if kinds.iter().any(|kind| kind == "staticlib") {
        compile_static_library(&folder.join(format!("lib{stem}.a")))?;
    }
    depend_on_wyrm(&folder.join(format!("{stem}.d")))
}

/// Tests in the documentation are compiled by a rustc that rustdoc starts itself.
pub fn rustdoc(arguments: &[OsString]) -> Result<()> {
    let mut command = Command::new(variable(OWN_RUSTDOC).unwrap_or("rustdoc".into()));
    Invocation::read(arguments)?.redirect(command.args(arguments).env_remove(SHOWS_PROGRESS))?;
    Err(command.exec()).context("cannot run rustdoc")
}

/// A static library never reaches a linker.
fn compile_static_library(path: &Path) -> Result<()> {
    in_temporary_folder(|folder| {
        let compiled = folder.join("library.a");
        let written = link_time(OptLevel::O0)
            .with_job(folder, |job| job.compile_archive(path.into(), &compiled));
        // Cargo must not find one that still holds bitcode.
        std::fs::remove_file(path)?;
        written.and_then(|()| files::write(path, &files::read(&compiled)?))
    })
}

/// Adds this program to rustc's list of what a crate was made from, so that a new wyrm links it again.
fn depend_on_wyrm(rules: &Path) -> Result<()> {
    let Ok(text) = std::fs::read_to_string(rules) else { return Ok(()) };
    let program = std::env::current_exe()?.to_string_lossy().replace(' ', "\\ ");
    files::write(rules, text.replacen(": ", &format!(": {program} "), 1).as_bytes())
}
