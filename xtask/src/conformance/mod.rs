//! `cargo xtask conformance`: checks wyrm against LLVM, GCC, Csmith and the system's linkers.
//!
//! These checks need more than Rust and a C toolchain, so they are not among the tests. A missing
//! tool is a failure, never a skip; `.ci/run` installs them all.

mod aarch64;
mod abi;
mod amdgpu;
mod assembler;
mod cross;
mod cxx;
mod debugging;
mod embedding;
mod explain;
mod formats;
mod intrinsics;
mod kernels;
mod lowering;
mod objects;
mod programs;
mod toolchain;
mod unwinding;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::tools::{build_wyrm, command, output, root};

#[derive(clap::Args)]
pub struct Options {
    /// Run only the checks whose names contain this.
    filter: Option<String>,
    /// The binary to check, in place of a fresh build.
    #[arg(long)]
    wyrm: Option<PathBuf>,
    /// How many programs of Csmith, and of `wyrm stress`, to try.
    #[arg(long, default_value_t = 40)]
    seeds: u32,
    /// Try every case under qemu, rather than a sample.
    #[arg(long)]
    thorough: bool,
}

type Steps = dyn Fn(&Scratch) -> Result<()> + Sync;

struct Check {
    name: String,
    run: Box<Steps>,
}

impl Check {
    fn new(name: String, run: impl Fn(&Scratch) -> Result<()> + Sync + 'static) -> Self {
        Self { name, run: Box::new(run) }
    }
}

/// A check's own folder, in which all its commands run.
struct Scratch<'a> {
    wyrm: &'a Path,
    folder: &'a Path,
    /// Of the cases that need emulation, one in this many is tried.
    stride: usize,
}

impl Scratch<'_> {
    /// Runs a line of words, then `paths`. The word `wyrm` stands for the binary under test.
    fn run_on(&self, line: &str, paths: &[&Path]) -> Result<Vec<u8>> {
        let words = line.split_whitespace();
        let words = words.map(|w| if w == "wyrm" { self.wyrm.as_os_str() } else { OsStr::new(w) });
        output(self.limited().args(words).args(paths))
    }

    fn run(&self, line: &str) -> Result<Vec<u8>> {
        self.run_on(line, &[])
    }

    /// A hang must fail its check and not the whole run.
    fn limited(&self) -> Command {
        let mut command = Command::new("timeout");
        command.arg("120").current_dir(self.folder);
        command
    }

    /// LLVM only warns about broken debug information, so any message counts as a refusal.
    fn expect_valid_ir(&self, file: &str) -> Result<()> {
        let done = self.limited().args(["opt-22", "-disable-output", file]).output()?;
        let message = String::from_utf8_lossy(&done.stderr);
        ensure!(done.status.success() && message.is_empty(), "opt-22: {message:.1000}");
        Ok(())
    }

    fn expect_output(&self, line: &str, expected: &[u8]) -> Result<()> {
        let found = self.run(line)?;
        let (found_text, expected_text) = (found.escape_ascii(), expected.escape_ascii());
        ensure!(found == expected, "`{line}` printed\n{found_text}\nand not\n{expected_text}");
        Ok(())
    }
}

fn sample(name: &str) -> PathBuf {
    root().join("xtask/samples").join(name)
}

pub fn run(options: &Options) -> Result<()> {
    let wyrm =
        options.wyrm.as_ref().map_or_else(|| build_wyrm("dev"), |p| Ok(p.canonicalize()?))?;
    output(command!(&wyrm, "--version"))?;
    let mut checks = formats::checks();
    checks.extend(cross::checks());
    checks.extend(abi::checks());
    checks.extend(amdgpu::checks());
    checks.extend(assembler::checks());
    checks.extend(lowering::checks());
    checks.extend(intrinsics::checks());
    checks.extend(aarch64::checks());
    checks.extend(kernels::checks());
    checks.extend(unwinding::checks());
    checks.extend(cxx::checks());
    checks.extend(debugging::checks());
    checks.extend(toolchain::checks());
    checks.extend(embedding::checks());
    checks.extend(explain::checks());
    checks.extend(programs::checks(options.seeds));
    checks.retain(|check| check.name.contains(options.filter.as_deref().unwrap_or("")));
    ensure!(!checks.is_empty(), "no check has such a name");

    let stride = if options.thorough { 1 } else { 7 };
    let failed = checks.par_iter().filter(|check| !passes(check, &wyrm, stride)).count();
    println!("{} passed, {failed} failed", checks.len() - failed);
    ensure!(failed == 0, "some checks failed");
    Ok(())
}

fn passes(check: &Check, wyrm: &Path, stride: usize) -> bool {
    let start = Instant::now();
    let result = tempfile::tempdir().map_err(Into::into).and_then(|folder| {
        (check.run)(&Scratch { wyrm, folder: folder.path(), stride })
            .map_err(|error| error.context(format!("files kept in {}", folder.keep().display())))
    });
    match &result {
        Ok(()) => println!("ok      {} ({:.1} s)", check.name, start.elapsed().as_secs_f64()),
        Err(error) => println!("FAILED  {}: {error:#}", check.name),
    }
    result.is_ok()
}
