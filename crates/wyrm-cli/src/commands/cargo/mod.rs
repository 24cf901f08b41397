//! `cargo wyrm`: runs Cargo so that rustc stops at unoptimized bitcode, and wyrm does the rest.
//!
//! Cargo is told to call this program in place of rustc and rustdoc, by links whose names say which
//! part to play. [`rustc`] adds the flags for bitcode, and has rustc call it again as the [`linker`],
//! which compiles all the bitcode of a program together. The project's own flags stay as they are.

mod levels;
mod linker;
mod rustc;
mod tools;

use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use self::tools::Tools;
use super::Main;
use crate::files;
use crate::link_time::{CACHE_FOLDER, SHOWS_PROGRESS, variable};
use crate::reference::Reference;

const SUBCOMMANDS: [&str; 8] = ["build", "run", "test", "bench", "b", "r", "t", "clean"];

/// The options of `cargo run` that have a value.
const RUN_OPTIONS: &str = "bin color config example features jobs lockfile-path manifest-path
    message-format package profile target target-dir";
const RUN_LETTERS: &[u8] = b"FZjmp";

const RUSTC: &str = "wyrm-rustc";
const RUSTDOC: &str = "wyrm-rustdoc";
const LINKER: &str = "wyrm-linker";
const PARTS: [(&str, Main); 3] =
    [(RUSTC, rustc::main), (RUSTDOC, rustc::rustdoc), (LINKER, linker::main)];

/// What the parts are told through the environment: the folder of the links, and the programs that
/// the user's configuration names.
const LINKS: &str = "WYRM_CARGO_LINKS";
const OWN_WRAPPER: &str = "WYRM_CARGO_WRAPPER";
const OWN_RUSTDOC: &str = "WYRM_CARGO_RUSTDOC";

pub fn reference() -> Reference {
    Reference {
        name: "cargo",
        usage: "build|run|test|bench|clean [CARGO'S OPTIONS]",
        summary: "Build a Rust project with wyrm in place of LLVM",
        details:
            "`cargo wyrm` is the same command. It takes the options of Cargo's own commands, and
            builds in the folder wyrm under Cargo's target folder.",
        topics: Vec::new(),
    }
}

/// The part that a link to this program stands for.
pub fn part_linked_as(program: &OsStr) -> Option<Main> {
    let name = Path::new(program).file_name()?;
    PARTS.iter().find(|(part, _)| name == *part).map(|&(_, main)| main)
}

pub fn main(arguments: &[OsString]) -> Result<()> {
    // Cargo repeats the name of an external command.
    let arguments = arguments.strip_prefix(&["wyrm".into()]).unwrap_or(arguments);
    let (subcommand, rest) = match arguments {
        [name, rest @ ..] if SUBCOMMANDS.iter().any(|it| name == it) => (name, rest),
        [flag] if flag == "--help" || flag == "-h" => return files::print(reference().help()),
        [flag] if flag == "--version" || flag == "-V" => {
            return files::print(super::plain_version(&Default::default()));
        }
        [name, ..] => bail!(
            "`cargo wyrm` has no command '{}'; it has build, run, test, bench and clean",
            name.display()
        ),
        [] => bail!("no command given\n\n{}", reference().help()),
    };
    let (options, passed_on) = rest.split_at(count_options(subcommand, rest));
    let mut options = options.to_vec();
    let mut cargo = cargo(subcommand);
    if !options.iter().any(|it| it == "--help" || it == "-h") {
        let settings = set_up(&mut options, &mut cargo)?;
        options.extend(settings);
    }
    let error = cargo.args(options).args(passed_on).exec();
    Err(error).context("cannot run cargo")
}

/// How many of the words are Cargo's. The others are for the program, whose first argument needs no
/// `--` before it under `cargo run`.
fn count_options(subcommand: &OsStr, words: &[OsString]) -> usize {
    let (runs, mut is_value) = (subcommand == "run" || subcommand == "r", false);
    let ends_options = |word: &OsString| {
        let is_option = matches!(word.as_bytes(), [b'-', _, ..]);
        let is_operand = !is_option && !is_value;
        is_value = is_option && takes_next_word(word.as_bytes());
        word == "--" || runs && is_operand
    };
    words.iter().position(ends_options).unwrap_or(words.len())
}

/// For an option of `cargo run`. One letter of several takes the rest of the word, if there is any.
fn takes_next_word(option: &[u8]) -> bool {
    match option.strip_prefix(b"--") {
        Some(name) => RUN_OPTIONS.split_whitespace().any(|it| it.as_bytes() == name),
        None => option.iter().position(|it| RUN_LETTERS.contains(it)) == Some(option.len() - 1),
    }
}

fn cargo(subcommand: impl AsRef<OsStr>) -> Command {
    let mut cargo = Command::new(variable("CARGO").unwrap_or("cargo".into()));
    cargo.arg(subcommand);
    cargo
}

/// Makes the links, and returns the options that lead Cargo to them and to wyrm's own folders. As
/// options, they do not reach a Cargo that a test or a program starts.
fn set_up(options: &mut Vec<OsString>, cargo: &mut Command) -> Result<Vec<OsString>> {
    let folders = Folders::of(options)?;
    let chosen = take_option(options, "--target-dir").pop().map(PathBuf::from);
    let target =
        std::path::absolute(chosen.unwrap_or(folders.target_directory.clone()))?.join("wyrm");
    let links = target.join(".links");
    make_links(&links).with_context(|| format!("cannot write in '{}'", links.display()))?;

    let tools = Tools::configured(&take_option(&mut options.clone(), "--config"))?;
    let is_foreign = |path: &PathBuf| part_linked_as(path.as_ref()).is_none();
    for (name, own) in [(OWN_WRAPPER, tools.rustc_wrapper), (OWN_RUSTDOC, tools.rustdoc)] {
        cargo.env(name, own.filter(is_foreign).unwrap_or_default());
    }
    let is_quiet = options.iter().any(|it| it == "-q" || it == "--quiet");
    let shows_progress = std::io::stderr().is_terminal()
        && !is_quiet
        && variable("TERM").is_some_and(|it| it != "dumb");
    cargo.env(SHOWS_PROGRESS, if shows_progress { "1" } else { "" });
    cargo.env(
        CACHE_FOLDER,
        variable(CACHE_FOLDER).map_or(Ok(target.join(".cache")), std::path::absolute)?,
    );
    cargo.env(LINKS, &links).env_remove("RUSTC_WRAPPER").env_remove("RUSTDOC");

    let separate = folders.build_directory.filter(|it| *it != folders.target_directory);
    let paths = [
        ("rustc-wrapper", Some(links.join(RUSTC))),
        ("rustdoc", Some(links.join(RUSTDOC))),
        ("build-dir", separate.map(|it| it.join("wyrm"))),
    ];
    let mut settings = vec!["--target-dir".into(), target.into()];
    for (key, path) in paths.into_iter().filter_map(|(key, path)| Some((key, path?))) {
        // A string of JSON is one of TOML.
        settings.push(format!("--config=build.{key}={}", serde_json::to_string(&path)?).into());
    }
    Ok(settings)
}

/// Where plain Cargo would build.
#[derive(Deserialize)]
struct Folders {
    target_directory: PathBuf,
    build_directory: Option<PathBuf>,
}

impl Folders {
    fn of(options: &[OsString]) -> Result<Self> {
        let mut metadata = cargo("metadata");
        metadata.args(["--format-version=1", "--no-deps", "--quiet"]).stderr(Stdio::inherit());
        for name in ["--manifest-path", "--config"] {
            metadata.args(
                take_option(&mut options.to_vec(), name)
                    .iter()
                    .flat_map(|it| [name.as_ref(), &**it]),
            );
        }
        let output = metadata.output().context("cannot run cargo")?;
        ensure!(output.status.success(), "cargo cannot read the project");
        serde_json::from_slice(&output.stdout).context("cannot understand `cargo metadata`")
    }
}

/// Removes each `name value` and `name=value`, and returns the values.
fn take_option(options: &mut Vec<OsString>, name: &str) -> Vec<OsString> {
    let (mut values, mut words) = (Vec::new(), std::mem::take(options).into_iter());
    while let Some(word) = words.next() {
        match word.as_bytes().strip_prefix(name.as_bytes()) {
            Some([]) => values.extend(words.next()),
            Some([b'=', value @ ..]) => values.push(OsStr::from_bytes(value).into()),
            _ => options.push(word),
        }
    }
    values
}

fn make_links(folder: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    let program = env::current_exe()?;
    for link in PARTS.map(|(name, _)| folder.join(name)) {
        if !fs::read_link(&link).is_ok_and(|it| it == program) {
            // Another build may be using the link, so it is replaced in one step.
            let new = tempfile::Builder::new()
                .make_in(folder, |path| std::os::unix::fs::symlink(&program, path))?;
            new.persist(link)?;
        }
    }
    Ok(())
}
