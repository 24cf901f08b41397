//! `wyrm cc`: compiles each input and, unless a flag stops it earlier, links the results.

mod assembler_flags;
pub(super) mod cxx;
mod debug_flags;
mod dependencies;
mod flags;
mod job;
mod opencl_flags;
mod precompiled;
mod questions;
mod source_flags;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use wyrm::{Emit, OptLevel};

pub(super) use self::flags::{Cc, Input, Kind, Row, Stage, TABLES};
use self::job::Job;
use self::questions::{search_list, version};
use crate::flags::{Syntax, with_configuration};
use crate::link_time::{self, LinkTime};
use crate::{failure, files, interrupts, link};

pub const SYNTAX: Syntax<Cc> = Syntax {
    name: "cc",
    usage: "[OPTIONS] FILE...",
    summary: "Compile and link C, assembly or LLVM IR, with clang's flags",
    details: "Files named .c, .i, .s, .S, .ll and .bc are compiled, and others go to the linker.
        `wyrm-cc` is the same command in one word, for CC=wyrm-cc. Of two flags that disagree, the
        later wins. A flag that is not listed here is an error.",
    tables: TABLES,
    operand: Cc::add_input,
    optional_dash: false,
};

pub fn main(arguments: &[OsString]) -> Result<()> {
    execute(&SYNTAX, arguments, run)
}

fn run(mut cc: Cc) -> Result<()> {
    if let Some(question) = cc.question.take() {
        return question.answer(&cc.common.options, &cc.link);
    } else if cc.verbose || cc.is_dry_run {
        eprint!("{}", version(&cc.common.options));
        if cc.inputs.is_empty() {
            return Ok(());
        } else if !cc.is_dry_run && cc.front_end.is_none() {
            eprint!("{}", search_list(&cc.common.options));
        }
    }
    let is_header = |input: &Input| matches!(input, Input::Source(_, kind) if kind.is_header());
    if cc.stage < Stage::Link || cc.inputs.iter().any(is_header) {
        return compile_each(cc);
    }
    let output = cc.common.output.clone().unwrap_or("a.out".into());
    let objects = compile_for_linking(&mut cc, &output)?;
    if is_for_amdgpu(&cc, &objects) {
        return link_code_object(&cc, objects, &output);
    }
    in_temporary_folder(|folder| link(&cc, objects, folder, &output))
}

/// Reads a command line of clang's flags, and gives it to `action`.
pub(super) fn execute(
    syntax: &Syntax<Cc>,
    arguments: &[OsString],
    action: impl FnOnce(Cc) -> Result<()>,
) -> Result<()> {
    super::execute(syntax, &with_configuration(arguments)?, version, |mut cc| {
        cc.settle()?;
        action(cc)
    })
}

fn compile_each(mut cc: Cc) -> Result<()> {
    let emit = match (cc.stage, cc.emit_llvm) {
        (Stage::Preprocess, _) => Emit::Preprocessed,
        (Stage::Check, _) => Emit::Nothing,
        (Stage::Assembly, true) => Emit::Ir,
        (Stage::Assembly, false) => Emit::Assembly,
        (_, true) => Emit::Bitcode,
        (_, false) => Emit::Object,
    };
    let mut jobs = Vec::new();
    for input in &cc.inputs {
        match input {
            Input::Source(path, kind) => {
                let is_alien = cc.stage == Stage::Link && !kind.is_header();
                ensure!(!is_alien, "a header cannot be linked; take it off the command line");
                jobs.push(Job::new(&cc, path, *kind, emit));
            }
            Input::LinkerFile(path) => {
                let name = path.display();
                path.metadata().with_context(|| format!("cannot read '{name}'"))?;
                eprintln!("wyrm: warning: '{name}' is unused because nothing is linked");
            }
            Input::LinkerFlag(_) => {}
        }
    }
    ensure!(!jobs.is_empty(), "no input files");
    ensure!(
        cc.common.output.is_none() || jobs.len() == 1 || emit == Emit::Nothing,
        "-o cannot name the outputs of several inputs"
    );
    let count = jobs.len();
    let outcomes = (1..).zip(jobs).map(|(number, job)| {
        let output = job.output.as_deref().filter(|_| !cc.is_dry_run);
        output.map_or(Ok(()), |output| files::protect(&job.source, output))?;
        let product = job.run(&mut cc, number == count)?;
        output.map_or(Ok(()), |output| files::write(output, &product))
    });
    failure::try_all(outcomes).map(drop)
}

/// The object of each source among the inputs, in order.
pub(super) fn compile_for_linking(cc: &mut Cc, output: &Path) -> Result<Vec<Vec<u8>>> {
    ensure!(!cc.inputs.is_empty(), "no input files");
    ensure!(!cc.emit_llvm, "-emit-llvm needs -c or -S");
    // What is being linked says more than the default, or the flags that IR was written with.
    if let Some(model) = cc.link.relocation_model() {
        cc.common.options.relocation_model.get_or_insert(model);
    }
    let mut jobs = Vec::new();
    for input in &cc.inputs {
        match input {
            Input::Source(path, kind) => {
                files::protect(path, output)?;
                jobs.push(Job::for_linking(cc, path, *kind));
            }
            Input::LinkerFile(path) if !cc.is_dry_run => {
                path.metadata().with_context(|| format!("cannot read '{}'", path.display()))?;
            }
            _ => {}
        }
    }
    failure::try_all(jobs.iter().map(|job| job.run(cc, false)))
}

fn is_for_amdgpu(cc: &Cc, objects: &[Vec<u8>]) -> bool {
    let arch = cc.common.options.triple.as_deref().and_then(wyrm::Arch::of_triple);
    arch == Some(wyrm::Arch::Amdgpu) || objects.iter().any(|object| wyrm::amdgpu::is_object(object))
}

/// No other program is needed for this.
fn link_code_object(cc: &Cc, mut objects: Vec<Vec<u8>>, output: &Path) -> Result<()> {
    let (path, object) = match &cc.inputs[..] {
        [_] if cc.is_dry_run => return Ok(()),
        [Input::Source(path, _)] => (path, objects.swap_remove(0)),
        [Input::LinkerFile(path)] => (path, files::read(path)?),
        _ => {
            bail!("a code object for AMDGPU is made from one input, and with no flags for a linker")
        }
    };
    let linked = wyrm::amdgpu::link(&object)
        .map_err(|error| anyhow::anyhow!("cannot link '{}': {}", path.display(), error.message))?;
    files::write(output, &linked)
}

/// Runs `work` with a folder that is removed afterwards, even if the process is interrupted.
pub(super) fn in_temporary_folder<T>(work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    interrupts::deferred(|| {
        let folder = tempfile::Builder::new().prefix("wyrm-").tempdir();
        work(folder.context("cannot create a temporary folder")?.path())
    })
}

/// Links the inputs, with `objects` in place of the sources.
pub(super) fn link(cc: &Cc, objects: Vec<Vec<u8>>, folder: &Path, output: &Path) -> Result<()> {
    let mut objects = objects.into_iter().enumerate();
    let mut arguments = Vec::new();
    for input in &cc.inputs {
        arguments.push(match input {
            Input::Source(source, _) => {
                let (index, object) = objects.next().expect("each source has an object");
                let stem = source.file_stem().unwrap_or_default().display().to_string();
                let path: PathBuf = folder.join(format!("{stem:.50}-{index}.o"));
                files::write(&path, &object)?;
                link::as_operand(path).into()
            }
            Input::LinkerFile(path) => link::as_operand(path.clone()).into(),
            Input::LinkerFlag(flag) => flag.clone(),
        });
    }
    let mut command = cc.link.command(&arguments, output)?;
    if cc.common.options.embeds_ir && !cc.is_dry_run {
        command = inline_across_files(cc, &command, folder)?;
    }
    if cc.verbose || cc.is_dry_run {
        eprintln!("{}", link::show(&command, cc.is_dry_run));
    }
    if cc.is_dry_run { Ok(()) } else { link::run(command, output) }
}

/// The same link, with the files that hold IR compiled again.
fn inline_across_files(cc: &Cc, command: &Command, folder: &Path) -> Result<Command> {
    let mut options = cc.common.options.clone();
    // As with clang, bitcode is optimized when it is linked, unless a level says otherwise.
    options.level = if cc.source.has_level { options.level } else { OptLevel::O2 };
    let link_time = LinkTime {
        options_for: |_: &Path, _: Option<&[u8]>| options.clone(),
        threads: options.threads,
        allows_interposition: true,
    };
    let arguments: Vec<OsString> = command.get_args().map(Into::into).collect();
    let prepared = link_time.prepare(&arguments, folder)?;
    let mut command = Command::new(command.get_program());
    command.args(link_time::replace(arguments, prepared));
    Ok(command)
}
