//! `cargo xtask bench`: wyrm beside another compiler, on real programs.
//!
//! Both compilers get the same C files, or the same unoptimized IR, and compile it unit by unit, in turn, so that they
//! see the same machine load. Linking is not timed. The two programs then alternate too; each
//! one's least CPU time counts, and every run must print what the reference printed.

mod stopwatch;
mod workload;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::tools::{build_wyrm, command, machine_code, output};
use stopwatch::{Sample, measure};
use workload::Workload;

#[derive(clap::Args)]
pub struct Options {
    /// Measure only these workloads.
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// What the compilers are given: C, or IR as bitcode or text.
    #[arg(long, default_value = "c", value_parser = ["c", "bc", "ll"])]
    via: String,
    /// Flags for both compilers, separated by spaces.
    #[arg(long, default_value = "-O2", allow_hyphen_values = true)]
    flags: String,
    /// The reference compiler.
    #[arg(long, default_value = "clang-22")]
    vs: PathBuf,
    /// The binary to measure, in place of a fresh release build.
    #[arg(long)]
    wyrm: Option<PathBuf>,
    /// Runs of each program, of which the best counts. With 0, only compile.
    #[arg(long, default_value_t = 3)]
    runs: u32,
    /// Also write the figures to this file.
    #[arg(long)]
    json: Option<PathBuf>,
}

/// What one compiler's build of one workload cost.
#[derive(Default, Serialize)]
struct Costs {
    compile_cpu_seconds: f64,
    compile_wall_seconds: f64,
    peak_mebibytes: f64,
    run_seconds: Option<f64>,
    code_kibibytes: f64,
}

#[derive(Serialize)]
struct Comparison {
    wyrm: Costs,
    reference: Costs,
}

struct Column {
    heading: &'static str,
    value: fn(&Costs) -> Option<f64>,
    decimals: usize,
    /// A speedup is reference / wyrm. The other ratios are costs, wyrm / reference.
    is_speedup: bool,
}

#[rustfmt::skip]
const COLUMNS: [Column; 5] = [
    Column { heading: "compile CPU s", value: |c| Some(c.compile_cpu_seconds), decimals: 2, is_speedup: true },
    Column { heading: "compile wall s", value: |c| Some(c.compile_wall_seconds), decimals: 2, is_speedup: true },
    Column { heading: "peak MiB", value: |c| Some(c.peak_mebibytes), decimals: 0, is_speedup: false },
    Column { heading: "run s", value: |c| c.run_seconds, decimals: 3, is_speedup: false },
    Column { heading: "code KiB", value: |c| Some(c.code_kibibytes), decimals: 0, is_speedup: false },
];

impl Column {
    fn ratio(&self, row: &Comparison) -> Option<f64> {
        let cost = (self.value)(&row.wyrm)? / (self.value)(&row.reference)?;
        Some(if self.is_speedup { cost.recip() } else { cost })
    }

    fn cell(&self, row: &Comparison) -> Option<String> {
        let (ours, theirs) = ((self.value)(&row.wyrm)?, (self.value)(&row.reference)?);
        Some(format!("{ours:.0$}/{theirs:.0$} {1:6.2}x", self.decimals, self.ratio(row)?))
    }

    fn geometric_mean(&self, rows: &BTreeMap<String, Comparison>) -> Option<String> {
        let sum: Option<f64> = rows.values().map(|row| self.ratio(row).map(f64::ln)).sum();
        Some(format!("{:.2}x", (sum? / rows.len() as f64).exp()))
    }
}

fn print_row(label: &str, cell: impl Fn(&Column) -> Option<String>) {
    let cells = COLUMNS.each_ref().map(|c| format!("{:>22}", cell(c).as_deref().unwrap_or("-")));
    println!("{label:<10}{}", cells.concat());
}

pub fn run(options: &Options) -> Result<()> {
    let mut workloads = workload::load()?;
    for name in &options.only {
        ensure!(workloads.contains_key(name), "no workload {name} among {:?}", workloads.keys());
    }
    workloads.retain(|name, _| options.only.is_empty() || options.only.contains(name));
    let wyrm = options.wyrm.clone().map_or_else(|| build_wyrm("release"), Ok)?;

    let reference = options.vs.display();
    println!("Cells are wyrm/{reference}, then the speedup (compile) or the cost ratio (others).");
    print_row("workload", |column| Some(column.heading.to_owned()));
    let mut rows = BTreeMap::new();
    for (name, workload) in workloads {
        let row = compare(&workload, &wyrm, options).with_context(|| format!("in {name}"))?;
        print_row(&name, |column| column.cell(&row));
        rows.insert(name, row);
    }
    print_row("geomean", |column| column.geometric_mean(&rows));
    if let Some(path) = &options.json {
        std::fs::write(path, serde_json::to_string_pretty(&rows)? + "\n")?;
    }
    Ok(())
}

/// One compiler's build of one workload.
struct Build<'a> {
    compiler: &'a Path,
    subcommand: Option<&'static str>,
    folder: tempfile::TempDir,
    objects: Vec<PathBuf>,
    costs: Costs,
}

impl<'a> Build<'a> {
    fn new(compiler: &'a Path, subcommand: Option<&'static str>) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        Ok(Self { compiler, subcommand, folder, objects: Vec::new(), costs: Costs::default() })
    }

    fn compile(&mut self, unit: &Path, flags: &[String]) -> Result<()> {
        let object = self.folder.path().join(format!("{}.o", self.objects.len()));
        let mut command = Command::new(self.compiler);
        command.args(self.subcommand).args(flags);
        let sample = measure(command.arg("-c").arg(unit).arg("-o").arg(&object))?;
        self.costs.compile_cpu_seconds += sample.cpu;
        self.costs.compile_wall_seconds += sample.wall;
        self.costs.peak_mebibytes = self.costs.peak_mebibytes.max(sample.peak_mebibytes);
        self.costs.code_kibibytes += machine_code(&object)?.len() as f64 / 1024.0;
        self.objects.push(object);
        Ok(())
    }

    /// Runs the program, which is linked on first use, and returns what it printed.
    fn run(&mut self, args: &[String]) -> Result<Vec<u8>> {
        let program = self.folder.path().join("program");
        if !program.exists() {
            output(command!("cc", "-o", &program).args(&self.objects).arg("-lm"))?;
        }
        let Sample { cpu, stdout, .. } =
            measure(Command::new(program).args(args).current_dir(workload::drivers()))?;
        self.costs.run_seconds = Some(self.costs.run_seconds.map_or(cpu, |best| best.min(cpu)));
        Ok(stdout)
    }
}

fn compare(workload: &Workload, wyrm: &Path, options: &Options) -> Result<Comparison> {
    let (mut ours, mut theirs) = (Build::new(wyrm, Some("cc"))?, Build::new(&options.vs, None)?);
    let (units, mut flags) = workload.units(&options.via)?;
    flags.extend(options.flags.split_whitespace().map(str::to_owned));
    for unit in units {
        ours.compile(&unit, &flags)?;
        theirs.compile(&unit, &flags)?;
    }
    for _ in 0..options.runs {
        let expected = theirs.run(&workload.args)?;
        ensure!(!expected.is_empty(), "the reference printed nothing");
        ensure!(ours.run(&workload.args)? == expected, "wyrm's program printed something else");
    }
    Ok(Comparison { wyrm: ours.costs, reference: theirs.costs })
}
