//! `cargo xtask rust`: `cargo wyrm` beside plain Cargo, on a copy of one project.
//!
//! Both build it afresh and after an edit, in each profile. Then LLVM and wyrm each compile the bitcode
//! of its libraries, and the two optimized builds take turns at the workloads of `bench/rust`.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::bench::stopwatch::measure;
use crate::tools::{build_wyrm, command, output, root};

#[derive(clap::Args)]
pub struct Options {
    /// A Cargo project to build, in place of `bench/rust`. Nothing of it is run.
    #[arg(long)]
    project: Option<PathBuf>,
    /// The file to change between builds.
    #[arg(long, default_value = "src/main.rs")]
    edit: PathBuf,
    /// The binary to measure, in place of a fresh release build.
    #[arg(long)]
    wyrm: Option<PathBuf>,
    /// Runs of each workload, of which the best counts.
    #[arg(long, default_value_t = 5)]
    runs: u32,
}

pub fn run(options: &Options) -> Result<()> {
    let wyrm =
        options.wyrm.as_ref().map_or_else(|| build_wyrm("release"), |it| Ok(it.canonicalize()?))?;
    let copy = tempfile::tempdir()?;
    let source = options.project.clone().unwrap_or(root().join("bench/rust"));
    output(command!("cp", "-r", source.join("."), copy.path()))?;
    let project = Project { folder: copy.path(), wyrm: &wyrm };
    output(project.cargo(false).arg("clean"))?;
    output(project.cargo(false).arg("fetch"))?;

    println!("{:<28}{:>10}{:>10}{:>8}", "seconds", "wyrm", "LLVM", "ratio");
    for profile in ["dev", "release"] {
        project.build(profile, "clean")?;
        let mut file = fs::File::options().append(true).open(copy.path().join(&options.edit))?;
        writeln!(file, "#[used] static EDITED_{}: u8 = 1;", profile.to_uppercase())?;
        project.build(profile, "after an edit")?;
    }
    project.compile_bitcode()?;
    if options.project.is_none() {
        project.run_workloads(options.runs)?;
    }
    Ok(())
}

/// Prints wyrm's seconds and LLVM's, and returns their ratio.
fn report(label: &str, [ours, theirs]: [f64; 2]) -> f64 {
    println!("{label:<28}{ours:>10.2}{theirs:>10.2}{:>8.3}", ours / theirs);
    ours / theirs
}

struct Project<'a> {
    folder: &'a Path,
    wyrm: &'a Path,
}

impl Project<'_> {
    fn cargo(&self, with_wyrm: bool) -> Command {
        let mut cargo = Command::new(if with_wyrm { self.wyrm } else { env!("CARGO").as_ref() });
        cargo.args(with_wyrm.then_some("cargo")).current_dir(self.folder);
        cargo.env_remove("CARGO_TARGET_DIR").env_remove("WYRM_CACHE_DIR");
        cargo
    }

    fn build(&self, profile: &str, kind: &str) -> Result<()> {
        let flags = ["build", "--quiet", "--ignore-rust-version", "--profile", profile];
        let [ours, theirs] = [true, false].map(|it| measure(self.cargo(it).args(flags)));
        let samples = [ours?, theirs?];
        report(&format!("{profile}, {kind}: CPU"), samples.each_ref().map(|it| it.cpu));
        report(&format!("{profile}, {kind}: wall"), samples.each_ref().map(|it| it.wall));
        Ok(())
    }

    /// rustc calls its bitcode `.o`, and leaves it in each library's archive.
    fn compile_bitcode(&self) -> Result<()> {
        let members = tempfile::tempdir()?;
        for library in files(&self.folder.join("target/wyrm/release/deps"), "rlib")? {
            // Nothing here links the others, which are for macros and build scripts.
            let stem = library.file_stem().unwrap_or_default().to_string_lossy();
            let level = library.with_file_name(format!("{}.opt-level", &stem["lib".len()..]));
            if fs::read(level)? == b"3" {
                output(command!("ar", "x", library).current_dir(&members))?;
            }
        }
        let mut seconds = [0.0; 2];
        for module in files(members.path(), "o")? {
            let flags = ["-O3", "-w", "-c", "-o", "/dev/null", "-x", "ir"];
            seconds[0] += measure(command!(self.wyrm, "cc").args(flags).arg(&module))?.cpu;
            seconds[1] += measure(Command::new("clang-22").args(flags).arg(&module))?.cpu;
        }
        report("bitcode to objects: CPU", seconds);
        Ok(())
    }

    fn run_workloads(&self, runs: u32) -> Result<()> {
        let programs =
            ["target/wyrm", "target"].map(|it| self.folder.join(it).join("release/workloads"));
        let names = String::from_utf8(output(&mut Command::new(&programs[1]))?)?;
        let mut logarithms = Vec::new();
        for name in names.lines() {
            let mut best = [f64::INFINITY; 2];
            for _ in 0..runs {
                let [ours, theirs] = programs.each_ref().map(|it| measure(command!(it, name)));
                let (ours, theirs) = (ours?, theirs?);
                ensure!(ours.stdout == theirs.stdout, "the builds disagree on {name}");
                best = [best[0].min(ours.cpu), best[1].min(theirs.cpu)];
            }
            logarithms.push(report(&format!("run {name}"), best).ln());
        }
        let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
        println!("{:<48}{mean:>8.3}", "run, geometric mean");
        Ok(())
    }
}

fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    Ok(paths.into_iter().filter(|it| it.extension() == Some(OsStr::new(extension))).collect())
}
