//! One compiler's build of one workload, and what it costs to make and to run.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde::Serialize;

use super::stopwatch::{Sample, measure};
use super::workload::{self, Workload};
use crate::machine::Machine;
use crate::tools::{command, machine_code, output, root};

#[derive(Default, Serialize)]
pub struct Costs {
    pub compile_cpu_seconds: f64,
    pub compile_wall_seconds: f64,
    pub peak_mebibytes: f64,
    pub run_seconds: Option<f64>,
    /// Counted in place of the time, for a program that is emulated.
    pub million_instructions: Option<f64>,
    pub code_kibibytes: Option<f64>,
}

pub struct Build {
    program: PathBuf,
    arguments: Vec<String>,
    /// Otherwise its output is text, which has no code size and cannot be run.
    makes_objects: bool,
    folder: tempfile::TempDir,
    outputs: Vec<PathBuf>,
    pub costs: Costs,
}

impl Build {
    /// `arguments` are separated by spaces.
    pub fn new(program: &Path, arguments: &str, makes_objects: bool) -> Result<Self> {
        Ok(Self {
            program: program.to_owned(),
            arguments: arguments.split_whitespace().map(str::to_owned).collect(),
            makes_objects,
            folder: tempfile::tempdir()?,
            outputs: Vec::new(),
            costs: Costs::default(),
        })
    }

    pub fn compile(&mut self, unit: &Path, flags: &[String]) -> Result<()> {
        let path = self.folder.path().join(format!("{}.o", self.outputs.len()));
        let mut command = Command::new(&self.program);
        let sample =
            measure(command.args(&self.arguments).args(flags).arg(unit).arg("-o").arg(&path))?;
        self.costs.compile_cpu_seconds += sample.cpu;
        self.costs.compile_wall_seconds += sample.wall;
        self.costs.peak_mebibytes = self.costs.peak_mebibytes.max(sample.peak_mebibytes);
        if self.makes_objects {
            *self.costs.code_kibibytes.get_or_insert(0.0) +=
                machine_code(&path)?.len() as f64 / 1024.0;
        }
        self.outputs.push(path);
        Ok(())
    }

    /// Runs the program, which is linked on first use, and returns what it printed.
    pub fn run(&mut self, machine: &Machine, workload: &Workload) -> Result<Vec<u8>> {
        let (program, args) = (self.folder.path().join("program"), &workload.args);
        if !program.exists() {
            // tcc's code calls a run-time library of its own.
            let linker = match self.program.ends_with("tcc") {
                true => "tcc".into(),
                false => machine.tool(if workload.is_cxx() { "g++" } else { "gcc" }),
            };
            output(command!(linker, "-o", &program).args(&self.outputs).arg("-lm"))?;
        }
        if !machine.is_host() {
            return self.emulate(machine, &program, args);
        }
        let Sample { cpu, stdout, .. } =
            measure(Command::new(program).args(args).current_dir(workload::drivers()))?;
        self.costs.run_seconds = Some(self.costs.run_seconds.map_or(cpu, |best| best.min(cpu)));
        Ok(stdout)
    }

    fn emulate(&mut self, machine: &Machine, program: &Path, args: &[String]) -> Result<Vec<u8>> {
        let [plugin, count] = ["counter.so", "count"].map(|name| self.folder.path().join(name));
        let source = root().join("xtask/src/bench/counter.c");
        output(command!("cc", "-O2", "-shared", "-fPIC", source, "-o", &plugin))?;
        let plugin = format!("{},out={}", plugin.display(), count.display());
        let mut qemu = Command::new("env");
        qemu.args(machine.emulator().split_whitespace()).args(["-plugin", &plugin]);
        let stdout = output(qemu.arg(program).args(args).current_dir(workload::drivers()))?;
        self.costs.million_instructions =
            Some(std::fs::read_to_string(count)?.parse::<f64>()? / 1e6);
        Ok(stdout)
    }
}
