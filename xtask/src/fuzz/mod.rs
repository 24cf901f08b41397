//! `cargo xtask fuzz`: seeded campaigns of random programs, and of random input to the parsers.
//!
//! A trial makes one program from its seed, and compares what wyrm makes of it with a reference. The
//! files of a trial that fails are kept, with a smaller program that fails too.

mod generator;
mod parsers;
mod reduce;
mod trial;

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

pub use self::trial::{Kind, Trial, Verdict};
use crate::machine::Machine;
use crate::scratch::Scratch;
use crate::tools::{build_wyrm, target_folder};

/// After this many, more findings would only repeat them.
const MAX_FINDINGS: u64 = 20;

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    campaign: Campaign,
}

#[derive(clap::Subcommand)]
enum Campaign {
    /// Csmith's programs, against GCC.
    Csmith(Seeds),
    /// C and C++ with what Csmith lacks, against GCC.
    Programs(Seeds),
    /// The modules of `wyrm stress`, against the interpreter and `lli`.
    Modules(Seeds),
    /// Kernels whose lanes diverge, on the emulators, against PoCL.
    Kernels(Seeds),
    /// Coverage-guided input, which must not cause a panic or a hang, or use up memory.
    Parsers(parsers::Options),
}

#[derive(clap::Args)]
struct Seeds {
    /// One seed, or a range such as 1-500.
    #[arg(value_parser = range)]
    seeds: RangeInclusive<u64>,
    /// The processors to compile for.
    #[arg(long, value_delimiter = ',', default_value = "x86_64", value_parser = Machine::parse)]
    targets: Vec<&'static Machine>,
    /// The binary to try, in place of a fresh release build.
    #[arg(long)]
    wyrm: Option<PathBuf>,
}

fn range(text: &str) -> Result<RangeInclusive<u64>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Ok(first.parse()?..=last.parse()?)
}

pub fn run(options: &Options) -> Result<()> {
    let findings = target_folder().join("fuzz");
    fs::create_dir_all(&findings)?;
    match &options.campaign {
        Campaign::Csmith(seeds) => campaign(Kind::Csmith, seeds, &findings),
        Campaign::Programs(seeds) => campaign(Kind::Program, seeds, &findings),
        Campaign::Modules(seeds) => campaign(Kind::Module, seeds, &findings),
        Campaign::Kernels(seeds) => campaign(Kind::Kernel, seeds, &findings),
        Campaign::Parsers(options) => parsers::run(options, &findings),
    }
}

fn campaign(kind: Kind, options: &Seeds, findings: &Path) -> Result<()> {
    let wyrm =
        options.wyrm.as_ref().map_or_else(|| build_wyrm("release"), |it| Ok(it.canonicalize()?))?;
    let [passed, skipped, failed] = [(); 3].map(|()| AtomicU64::new(0));
    let seeds = options.seeds.clone().take_while(|_| failed.load(Relaxed) < MAX_FINDINGS);
    seeds.par_bridge().try_for_each(|seed| -> Result<()> {
        let prefix = format!("{kind:?}-{seed}-").to_lowercase();
        let folder = tempfile::Builder::new().prefix(&prefix).tempdir_in(findings)?;
        let scratch = Scratch { wyrm: &wyrm, folder: folder.path(), stride: 1 };
        let trial = Trial { kind, seed, machines: &options.targets, scratch: &scratch };
        let count = match trial.run().with_context(|| format!("with seed {seed}"))? {
            Verdict::Passed => &passed,
            Verdict::Endless => &skipped,
            Verdict::Failed(fault) => {
                let reduced = reduce::run(&trial, &fault)?;
                println!(
                    "seed {seed}: {:.600}\nsee {}",
                    format!("{:#}", fault.error),
                    reduced.display()
                );
                _ = folder.keep();
                &failed
            }
        };
        count.fetch_add(1, Relaxed);
        Ok(())
    })?;
    let [passed, skipped, failed] = [passed, skipped, failed].map(AtomicU64::into_inner);
    println!("{passed} passed, {failed} failed, {skipped} only compiled since they run too long");
    ensure!(failed == 0, "some programs failed");
    Ok(())
}
