//! `cargo xtask kernels`: runs the kernels in `tests/kernels` on the emulators, beside clang's.
//!
//! Both compilers' results must be PoCL's, so clang's code proves the emulators and the emulators
//! then judge wyrm. The table says what each kernel cost to compile and to run.

mod gpu;
pub mod math;
mod reference;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wyrm_emulator::case::Case;

pub use self::gpu::{Compiler, Gpu};
use crate::bench::stopwatch::measure;
use crate::tools::{build_wyrm, root};

#[derive(clap::Args)]
pub struct Options {
    /// Run only the kernels whose file names contain this.
    filter: Option<String>,
    /// The binary to measure, in place of a fresh release build.
    #[arg(long)]
    wyrm: Option<PathBuf>,
    #[arg(long, default_value = "amdgpu")]
    target: Gpu,
    /// wyrm's flags.
    #[arg(long, default_value = "-O3", allow_hyphen_values = true)]
    flags: String,
    /// Give wyrm the unoptimized IR that clang makes, with libclc, in place of the source.
    #[arg(long)]
    via_ir: bool,
    /// How many times to compile each file. The least time counts.
    #[arg(long, default_value_t = 1)]
    runs: u32,
    /// In place of the kernels, try each math function on this many random arguments.
    #[arg(long)]
    math: Option<usize>,
}

/// A file of kernels, and what PoCL makes of its cases.
pub struct Subject {
    pub source: PathBuf,
    cases: Vec<(Case, Vec<Vec<u8>>)>,
}

/// Compile CPU in milliseconds, instructions executed, and registers.
type Figures = [f64; 3];

/// The kernels in a folder of `tests`.
pub fn sources(folder: &str) -> Vec<PathBuf> {
    let pattern = root().join("tests").join(folder).join("*.cl");
    glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten().collect()
}

impl Subject {
    pub fn new(source: &Path, folder: &Path) -> Result<Self> {
        let cases = Case::all_in(&std::fs::read_to_string(source)?)?;
        ensure!(!cases.is_empty(), "there is no `run:` line");
        let solve = |case: Case| reference::run(source, &case.launch, folder).map(|it| (case, it));
        Ok(Self {
            source: source.into(),
            cases: cases.into_iter().map(solve).collect::<Result<_>>()?,
        })
    }

    /// Compiles the file into `folder`, and checks each case.
    pub fn check(&self, gpu: Gpu, compiler: Compiler, runs: u32, folder: &Path) -> Result<Figures> {
        let output = gpu.product(compiler, folder);
        let mut command = gpu.command(compiler, &self.source, &output)?;
        let mut figures = [f64::MAX, 0.0, 0.0];
        for _ in 0..runs {
            figures[0] = figures[0].min(1e3 * measure(&mut command)?.cpu);
        }
        for (case, expected) in &self.cases {
            let outcome = gpu.run(&output, &case.launch);
            let outcome = outcome.and_then(|it| case.compare(&it.buffers, expected).map(|()| it));
            let outcome = outcome.with_context(|| format!("from {}", compiler.name()))?;
            figures[1] += outcome.instructions as f64;
            figures[2] = figures[2].max(outcome.registers.into());
        }
        Ok(figures)
    }
}

pub fn run(options: &Options) -> Result<()> {
    let wyrm = options.wyrm.clone().map_or_else(|| build_wyrm("release"), Ok)?;
    if let Some(count) = options.math {
        return sweep(options.target, &wyrm, count);
    }
    let wyrm = Compiler::Wyrm { binary: &wyrm, flags: &options.flags, via_ir: options.via_ir };
    println!(
        "{:20}{:>26}{:>26}{:>26}",
        "clang, wyrm, ratio", "compile ms", "instructions", "registers"
    );
    let (mut logarithms, mut failed) = (Vec::new(), 0);
    for source in sources("kernels") {
        let name = source.file_stem().unwrap_or_default().to_string_lossy();
        if !name.contains(options.filter.as_deref().unwrap_or("")) {
            continue;
        }
        let folder = tempfile::tempdir()?;
        let measured = Subject::new(&source, folder.path()).and_then(|subject| {
            let check = |compiler| -> Result<Figures> {
                let [time, count, registers] =
                    subject.check(options.target, compiler, options.runs, folder.path())?;
                let assembled =
                    options.target.validate(&options.target.product(compiler, folder.path()))?;
                Ok([time, count, assembled.map_or(registers, f64::from)])
            };
            Ok((check(Compiler::Clang)?, check(wyrm)?))
        });
        match measured {
            Ok((theirs, ours)) => {
                let ratios = [theirs[0] / ours[0], ours[1] / theirs[1], ours[2] / theirs[2]];
                let cell =
                    |n: usize| format!("{:10.0}{:8.0}{:7.2}x", theirs[n], ours[n], ratios[n]);
                println!("{name:20}{}", [0, 1, 2].map(cell).concat());
                logarithms.push(ratios.map(f64::ln));
            }
            Err(error) => {
                println!("{name:20}FAILED in {}: {error:#}", folder.keep().display());
                failed += 1;
            }
        }
    }
    let mean = |n: usize| logarithms.iter().map(|it| it[n]).sum::<f64>() / logarithms.len() as f64;
    println!(
        "{:20}{}",
        "geometric mean",
        [0, 1, 2].map(|n| format!("{:25.2}x", mean(n).exp())).concat()
    );
    ensure!(failed == 0, "{failed} kernels failed");
    Ok(())
}

fn sweep(gpu: Gpu, wyrm: &Path, count: usize) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [singles, doubles] = math::TYPES.map(|ty| math::sweep(gpu, wyrm, ty, count, folder.path()));
    println!("{:16}{:>8}{:>8}", "worst ulps", "float", "double");
    let mut failures = Vec::new();
    for ((name, single), (_, double)) in singles?.into_iter().zip(doubles?) {
        let [single, double] =
            [single, double].map(|it| it.map_err(|error| failures.push(format!("{error:#}"))));
        println!(
            "{name:16}{:>8}{:>8}",
            single.unwrap_or("over".into()),
            double.unwrap_or("over".into())
        );
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}
