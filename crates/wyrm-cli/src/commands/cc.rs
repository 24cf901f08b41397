//! `wyrm cc`: compiles each IR input and, unless a flag stops it earlier, links the results.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wyrm::Emit;

use super::cc_flags::{Cc, Input, Stage, TABLES};
use super::{NO_BITCODE_WRITER, compile, execute};
use crate::flags::Syntax;
use crate::{files, link};

const DEFAULT_TRIPLE: &str = "x86_64-pc-linux-gnu";

const SYNTAX: Syntax<Cc> = Syntax {
    usage: "Usage: wyrm cc [OPTIONS] FILE...\n\n\
            Compiles LLVM text (.ll) and bitcode (.bc), and links them with objects and libraries.\n\
            Flags that only concern C source, such as -I, -D, -std= and -W, are accepted.",
    tables: TABLES,
    operand: Cc::add_input,
    optional_dash: false,
};

pub fn main(arguments: &[OsString]) -> Result<()> {
    execute(&SYNTAX, arguments, |mut cc| {
        let triple = cc.common.options.triple.as_deref().unwrap_or(DEFAULT_TRIPLE);
        if cc.print_machine {
            return files::print(format!("{triple}\n"));
        }
        if cc.verbose {
            eprintln!("wyrm {}\nTarget: {triple}", env!("CARGO_PKG_VERSION"));
            if cc.inputs.is_empty() {
                return Ok(());
            }
        }
        match cc.stage {
            Stage::Link => {
                let output = cc.common.output.take().unwrap_or("a.out".into());
                compile_and_link(cc, &output)
            }
            _ => compile_each(cc),
        }
    })
}

fn compile_each(mut cc: Cc) -> Result<()> {
    let (emit, extension) = match (cc.stage, cc.emit_llvm) {
        (Stage::Check, _) => (Emit::Nothing, ""),
        (Stage::Assembly, true) => (Emit::Ir, "ll"),
        (Stage::Assembly, false) => (Emit::Assembly, "s"),
        (_, true) => anyhow::bail!(NO_BITCODE_WRITER),
        (_, false) => (Emit::Object, "o"),
    };
    cc.common.options.emit = emit;
    let mut sources = Vec::new();
    for input in &cc.inputs {
        match input {
            Input::Ir(path) => sources.push(path),
            Input::LinkerFile(path) => {
                let name = path.display();
                path.metadata().with_context(|| format!("cannot read '{name}'"))?;
                eprintln!("wyrm: warning: '{name}' is unused because nothing is linked");
            }
            Input::LinkerFlag(_) => {}
        }
    }
    ensure!(!sources.is_empty(), "no input files");
    ensure!(
        cc.common.output.is_none() || sources.len() == 1,
        "-o cannot name the outputs of several inputs"
    );
    for (index, source) in sources.iter().enumerate() {
        let product = compile(source, &cc.common.options, index + 1 == sources.len())?;
        if emit != Emit::Nothing {
            let output =
                cc.common.output.clone().map_or_else(|| default_output(source, extension), Ok)?;
            files::write(&output, &product)?;
        }
    }
    Ok(())
}

/// The default output: the source's name with another extension, in the current folder.
fn default_output(source: &Path, extension: &str) -> Result<PathBuf> {
    let output = Path::new(source.file_name().unwrap_or_default()).with_extension(extension);
    let is_source = output.canonicalize().is_ok_and(|it| source.canonicalize().ok() == Some(it));
    ensure!(!is_source, "the output would replace '{}'; name it with -o", source.display());
    Ok(output)
}

pub(super) fn compile_and_link(mut cc: Cc, output: &Path) -> Result<()> {
    ensure!(!cc.inputs.is_empty(), "no input files");
    ensure!(!cc.emit_llvm, "-emit-llvm needs -S");
    // What is being linked says more than the flags that the IR was written with.
    if let Some(model) = cc.link.relocation_model() {
        cc.common.options.relocation_model.get_or_insert(model);
    }
    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let mut arguments = Vec::new();
    for (index, input) in cc.inputs.into_iter().enumerate() {
        arguments.push(match input {
            Input::Ir(source) => {
                let stem = source.file_stem().unwrap_or_default().display();
                let object = scratch.path().join(format!("{stem}-{index}.o"));
                files::write(&object, &compile(&source, &cc.common.options, false)?)?;
                object.into()
            }
            Input::LinkerFile(path) => {
                path.metadata().with_context(|| format!("cannot read '{}'", path.display()))?;
                link::as_operand(path).into()
            }
            Input::LinkerFlag(flag) => flag,
        });
    }
    let command = cc.link.command(&arguments, output)?;
    if cc.verbose {
        eprintln!(" {command:?}");
    }
    link::run(command)
}
