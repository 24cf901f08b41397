//! Finds clang++ and runs it.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use wyrm::Emit;

use super::super::dependencies::Mode;
use super::super::flags::{Cc, CxxKind};
use crate::{files, link};

/// Names the program to run.
const CHOICE: &str = "WYRM_CLANG";
/// Set for clang++, so that wyrm notices if it is started in its place.
const MARK: &str = "WYRM_RUNS_CLANG";
const NAME: &str = "clang++";

pub struct FrontEnd {
    /// The flags that every run gets.
    arguments: Vec<OsString>,
    /// `--precompile`
    pub precompiles_modules: bool,
}

impl FrontEnd {
    pub fn new(arguments: Vec<OsString>) -> Self {
        Self { arguments, precompiles_modules: false }
    }

    /// What clang++ makes of a source on the way to `emit`: bitcode, unless it needs no code.
    pub fn run(&self, cc: &Cc, source: &Path, kind: CxxKind, emit: Emit) -> Result<Vec<u8>> {
        let mut command = command()?;
        command.args(&self.arguments).args(match emit {
            Emit::Preprocessed => &["-E"][..],
            Emit::Nothing => &["-fsyntax-only"],
            _ if kind.is_header() => &["-c"],
            _ if self.precompiles_modules => &["--precompile"],
            _ => &["-c", "-emit-llvm", "-fno-lto", "-Xclang", "-disable-llvm-passes"],
        });
        // clang++ would name these after its own output.
        let rule = &cc.source.dependencies;
        if rule.mode != Mode::None {
            let object = cc.dependent(source);
            if rule.targets.is_empty() {
                command.arg("-MQ").arg(&object);
            }
            if rule.file.is_none() && rule.mode == Mode::Beside {
                command.arg("-MF").arg(object.with_extension("d"));
            }
        }
        if self.arguments.iter().any(|it| it == "-fmodule-output") {
            let interface = cc.dependent(source).with_extension("pcm");
            command.arg(OsString::from_iter(["-fmodule-output=".as_ref(), interface.as_os_str()]));
        }
        command.args(["-o", files::STANDARD_STREAM].iter().filter(|_| emit != Emit::Nothing));
        command.args(["-x", kind.0]);
        command.arg(if source == files::STANDARD_STREAM {
            source.into()
        } else {
            link::as_operand(source.into())
        });
        if cc.is_dry_run {
            eprintln!("{}", link::show(&command, true));
            return Ok(Vec::new());
        }
        output(command)
    }
}

pub fn version() -> Result<String> {
    let mut command = command()?;
    command.arg("-dumpversion");
    Ok(String::from_utf8_lossy(&output(command)?).trim().to_owned())
}

/// Prints what clang++ says to the command line.
pub fn answer(cc: &Cc) -> Result<()> {
    let mut command = command()?;
    command.args(cc.front_end.iter().flat_map(|it| &it.arguments));
    files::print(output(command)?)
}

/// Where an installation of clang keeps its own libc++.
pub fn library_folder() -> Option<PathBuf> {
    Some(program().ok()?.canonicalize().ok()?.parent()?.with_file_name("lib"))
}

fn command() -> Result<Command> {
    ensure!(
        std::env::var_os(MARK).is_none(),
        "the {NAME} that wyrm ran has run wyrm again; set {CHOICE} to the path of the real one"
    );
    let mut command = Command::new(program()?);
    command.env(MARK, "1");
    Ok(command)
}

/// clang++ reads standard input itself, and prints its own messages.
fn output(mut command: Command) -> Result<Vec<u8>> {
    let done = command.stdin(Stdio::inherit()).stderr(Stdio::inherit()).output();
    let name = command.get_program().display();
    let done = done.with_context(|| format!("cannot run the C++ front end '{name}'"))?;
    ensure!(done.status.success(), "the C++ front end '{name}' failed ({})", done.status);
    Ok(done.stdout)
}

/// `clang++` on the path, unless it is of a version whose IR wyrm cannot read and one that suits is
/// installed as `clang++-N`.
fn program() -> Result<PathBuf> {
    if let Some(chosen) = std::env::var_os(CHOICE).filter(|it| !it.is_empty()) {
        return Ok(chosen.into());
    }
    let folders: Vec<_> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let find = |name: &str| {
        folders.iter().map(|it| it.join(name)).find_map(|it| Some((real_program(&it)?, it)))
    };
    let plain = find(NAME);
    let suits = |(real, _): &(PathBuf, _)| {
        stated_version(real).is_none_or(|it| wyrm::LLVM_VERSIONS.contains(&it))
    };
    let numbered =
        || wyrm::LLVM_VERSIONS.rev().find_map(|version| find(&format!("{NAME}-{version}")));
    let found = plain.clone().filter(suits).or_else(numbered).or(plain);
    found.map(|(_, path)| path).with_context(|| {
        let (first, last) = wyrm::LLVM_VERSIONS.into_inner();
        format!("cannot find {NAME}, which is wyrm's front end for C++; install clang {first} to {last}, or set {CHOICE}")
    })
}

/// The file that a path leads to, if it can be run and is not wyrm under another name.
fn real_program(path: &Path) -> Option<PathBuf> {
    let real = path.canonicalize().ok()?;
    let is_program =
        real.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
    let is_wyrm = real.file_name()?.as_encoded_bytes().starts_with(b"wyrm")
        || std::env::current_exe().is_ok_and(|own| files::is_same(&own, &real));
    (is_program && !is_wyrm).then_some(real)
}

/// The version in a path such as `/usr/lib/llvm-14/bin/clang` or `/usr/bin/clang-14`. Asking the
/// program would cost as much as a small compilation.
fn stated_version(real: &Path) -> Option<u32> {
    real.iter().rev().filter_map(OsStr::to_str).find_map(|part| {
        ["clang-", "llvm-"].iter().find_map(|prefix| part.strip_prefix(prefix)?.parse().ok())
    })
}
