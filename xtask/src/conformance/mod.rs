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
mod packages;
mod programs;
mod toolchain;
mod unwinding;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::scratch::Scratch;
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
    checks.extend(packages::checks());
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
