//! `cargo xtask bench`: wyrm beside another compiler, on real programs.
//!
//! The compilers get the same files and take turns unit by unit, so that they see the same machine
//! load. Linking is not timed. The programs then take turns too; each one's least CPU time counts,
//! and every run must print what the reference printed. Programs for another machine run once, under
//! qemu, and their instructions are counted instead.

mod build;
mod chart;
pub mod stopwatch;
mod workload;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::machine::Machine;
use crate::tools::{build_wyrm, command, output};
use build::{Build, Costs};
use workload::Workload;

#[derive(clap::Args)]
pub struct Options {
    /// Measure only these workloads.
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Measure the C++ workloads in place of the C ones.
    #[arg(long, conflicts_with_all = ["only", "chart"])]
    cxx: bool,
    /// The command to measure.
    #[arg(long, value_enum, default_value_t = Tool::Cc)]
    tool: Tool,
    /// What it is given: the source, or unoptimized IR as bitcode or text. `opt` and `llc` need IR.
    #[arg(long, default_value = "c", value_parser = ["c", "bc", "ll"])]
    via: String,
    /// Flags for both compilers, separated by spaces.
    #[arg(long, default_value = "-O2", allow_hyphen_values = true)]
    flags: String,
    /// The machine to compile for, with `cc`.
    #[arg(long, default_value = "x86_64-linux-gnu", value_parser = Machine::parse, conflicts_with_all = ["tool", "chart"])]
    target: &'static Machine,
    /// The reference, in place of LLVM 22's namesake.
    #[arg(long)]
    vs: Option<PathBuf>,
    /// The binary to measure, in place of a fresh release build.
    #[arg(long)]
    wyrm: Option<PathBuf>,
    /// Runs of each program, of which the best counts. With 0, only compile.
    #[arg(long, default_value_t = 3)]
    runs: u32,
    /// Also write the figures to this file.
    #[arg(long)]
    json: Option<PathBuf>,
    /// Compare wyrm, Clang, GCC and tcc instead, and draw the result in this SVG file.
    #[arg(long, conflicts_with_all = ["tool", "via", "flags", "vs", "json"])]
    chart: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tool {
    Cc,
    Preprocess,
    Opt,
    Llc,
    /// Assembles what `wyrm cc -S` prints, beside GNU `as`.
    As,
}

impl Tool {
    /// wyrm's command, LLVM's program, and the flags that both get.
    fn commands(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Cc => ("cc", "clang-22", "-c"),
            Self::Preprocess => ("cc", "clang-22", "-E"),
            Self::Opt => ("opt", "opt-22", "-S"),
            Self::Llc => ("llc", "llc-22", "-filetype=obj -relocation-model=pic"),
            Self::As => ("cc -c", "as", ""),
        }
    }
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
const COLUMNS: [Column; 6] = [
    Column { heading: "compile CPU s", value: |c| Some(c.compile_cpu_seconds), decimals: 2, is_speedup: true },
    Column { heading: "compile wall s", value: |c| Some(c.compile_wall_seconds), decimals: 2, is_speedup: true },
    Column { heading: "peak MiB", value: |c| Some(c.peak_mebibytes), decimals: 0, is_speedup: false },
    Column { heading: "run s", value: |c| c.run_seconds, decimals: 3, is_speedup: false },
    Column { heading: "M instructions", value: |c| c.million_instructions, decimals: 0, is_speedup: false },
    Column { heading: "code KiB", value: |c| c.code_kibibytes, decimals: 0, is_speedup: false },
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
}

/// `None` if any ratio is missing.
fn geometric_mean(ratios: impl ExactSizeIterator<Item = Option<f64>>) -> Option<f64> {
    let count = ratios.len() as f64;
    Some((ratios.map(|ratio| ratio.map(f64::ln)).sum::<Option<f64>>()? / count).exp())
}

fn print_row(label: &str, cell: impl Fn(&Column) -> Option<String>) {
    let cells = COLUMNS.each_ref().map(|c| format!("{:>22}", cell(c).as_deref().unwrap_or("-")));
    println!("{label:<12}{}", cells.concat());
}

pub fn run(options: &Options) -> Result<()> {
    let mut workloads = workload::load()?;
    for name in &options.only {
        ensure!(workloads.contains_key(name), "no workload {name} among {:?}", workloads.keys());
    }
    workloads.retain(|name, workload| {
        options.only.contains(name)
            || options.only.is_empty()
                && !workload.only_on_request
                && workload.is_cxx() == options.cxx
    });
    let wyrm = options.wyrm.clone().map_or_else(|| build_wyrm("release"), Ok)?;
    if let Some(path) = &options.chart {
        let workloads: Vec<_> = workloads.into_iter().collect();
        return Ok(std::fs::write(path, chart::draw(&workloads, &wyrm, options.runs)?)?);
    }

    let reference = options.reference().display();
    println!("Cells are wyrm/{reference}, then the speedup (compile) or the cost ratio (others).");
    print_row("workload", |column| Some(column.heading.to_owned()));
    let mut rows = BTreeMap::new();
    for (name, workload) in workloads {
        let row = compare(&workload, &wyrm, options).with_context(|| format!("in {name}"))?;
        print_row(&name, |column| column.cell(&row));
        rows.insert(name, row);
    }
    print_row("geomean", |column| {
        Some(format!("{:.2}x", geometric_mean(rows.values().map(|row| column.ratio(row)))?))
    });
    if let Some(path) = &options.json {
        std::fs::write(path, serde_json::to_string_pretty(&rows)? + "\n")?;
    }
    Ok(())
}

impl Options {
    fn reference(&self) -> &Path {
        self.vs.as_deref().unwrap_or(Path::new(self.tool.commands().1))
    }
}

fn compare(workload: &Workload, wyrm: &Path, options: &Options) -> Result<Comparison> {
    if let Tool::As = options.tool {
        return compare_assemblers(workload, wyrm, options);
    }
    let (command, _, stop) = options.tool.commands();
    let command = if command == "cc" && workload.is_cxx() { "c++" } else { command };
    let makes_objects = matches!(options.tool, Tool::Cc | Tool::Llc);
    let flags = format!("{stop} {}", options.flags);
    let mut builds = [
        Build::new(options.reference(), &flags, makes_objects)?,
        Build::new(wyrm, &format!("{command} {flags}"), makes_objects)?,
    ];
    build_and_run(
        workload,
        (&options.via, options.target),
        &mut builds,
        if makes_objects { options.runs } else { 0 },
    )?;
    let [reference, wyrm] = builds.map(|build| build.costs);
    Ok(Comparison { wyrm, reference })
}

/// The flags go to the compilation that makes the text, which is not timed.
fn compare_assemblers(workload: &Workload, wyrm: &Path, options: &Options) -> Result<Comparison> {
    let (command, _, stop) = options.tool.commands();
    let mut builds =
        [Build::new(options.reference(), stop, true)?, Build::new(wyrm, command, true)?];
    let (folder, (units, flags)) =
        (tempfile::tempdir()?, workload.units(&options.via, options.target)?);
    let text = folder.path().join("unit.s");
    for unit in units {
        output(
            command!(wyrm, "cc", "-S", unit, "-o", &text)
                .args(options.flags.split_whitespace())
                .args(&flags),
        )?;
        builds.iter_mut().try_for_each(|build| build.compile(&text, &[]))?;
    }
    run_programs(workload, options.target, &mut builds, options.runs)?;
    let [reference, wyrm] = builds.map(|build| build.costs);
    Ok(Comparison { wyrm, reference })
}

/// The first build is the reference.
fn build_and_run(
    workload: &Workload,
    (via, machine): (&str, &Machine),
    builds: &mut [Build],
    runs: u32,
) -> Result<()> {
    let (units, flags) = workload.units(via, machine)?;
    for unit in units {
        builds.iter_mut().try_for_each(|build| build.compile(&unit, &flags))?;
    }
    run_programs(workload, machine, builds, runs)
}

fn run_programs(
    workload: &Workload,
    machine: &Machine,
    builds: &mut [Build],
    runs: u32,
) -> Result<()> {
    for _ in 0..if machine.is_host() { runs } else { runs.min(1) } {
        let run = |build: &mut Build| build.run(machine, workload);
        let printed = builds.iter_mut().map(run).collect::<Result<Vec<_>>>()?;
        ensure!(!printed[0].is_empty(), "the reference printed nothing");
        ensure!(
            printed.iter().all(|it| *it == printed[0]),
            "the programs printed different things"
        );
    }
    Ok(())
}
