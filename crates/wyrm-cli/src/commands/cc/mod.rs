//! `wyrm cc`: compiles each input and, unless a flag stops it earlier, links the results.

mod debug_flags;
mod dependencies;
mod flags;
mod questions;
mod source_flags;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wyrm::{Emit, Language};

use self::flags::Kind;
pub(super) use self::flags::{Cc, Input, Stage, TABLES};
use self::questions::{search_list, version};
use super::NO_BITCODE_WRITER;
use crate::flags::{Syntax, with_configuration};
use crate::{files, link};

const SYNTAX: Syntax<Cc> = Syntax {
    usage: "Usage: wyrm cc [OPTIONS] FILE...\n\n\
            Compiles C, LLVM text (.ll) and bitcode (.bc), and links them with objects and libraries.",
    tables: TABLES,
    operand: Cc::add_input,
    optional_dash: false,
};

pub fn main(arguments: &[OsString]) -> Result<()> {
    execute(&SYNTAX, arguments, |mut cc| {
        if let Some(question) = cc.question.take() {
            return question.answer(&cc.common.options, &cc.link);
        } else if cc.verbose {
            eprint!("{}", version(&cc.common.options));
            if cc.inputs.is_empty() {
                return Ok(());
            }
            eprint!("{}", search_list(&cc.common.options));
        }
        match cc.stage {
            Stage::Link => {
                let output = cc.common.output.clone().unwrap_or("a.out".into());
                compile_and_link(cc, &output)
            }
            _ => compile_each(cc),
        }
    })
}

/// Reads a command line of clang's flags, and gives it to `action`.
pub(super) fn execute(
    syntax: &Syntax<Cc>,
    arguments: &[OsString],
    action: impl FnOnce(Cc) -> Result<()>,
) -> Result<()> {
    super::execute(syntax, &with_configuration(arguments)?, version, |mut cc| {
        cc.settle_source_flags()?;
        action(cc)
    })
}

/// Compiles one input, and writes the dependencies of C if they are asked for.
fn compile(cc: &mut Cc, source: &Path, kind: Kind, is_last: bool) -> Result<Vec<u8>> {
    let language = match kind {
        Kind::Compiled(language) => language,
        _ if cc.stage <= Stage::Check => Language::C,
        _ => bail!("'{}': wyrm cannot precompile headers", source.display()),
    };
    if language == Language::Ir && cc.source.hardens {
        eprintln!(
            "wyrm: warning: hardening flags add nothing to IR; give them to the compiler that writes it"
        );
    }
    cc.common.options.language = Some(language);
    let product = super::compile(source, &cc.common.options, is_last)?;
    if !matches!(language, Language::C | Language::AssemblyWithMacros) {
        return Ok(product.bytes);
    }
    let output = cc.common.output.as_deref().filter(|_| cc.stage != Stage::Preprocess);
    let rule = cc.source.dependencies.report(source, output, &product.dependencies)?;
    Ok(rule.unwrap_or(product.bytes))
}

fn compile_each(mut cc: Cc) -> Result<()> {
    let (emit, extension) = match (cc.stage, cc.emit_llvm) {
        (Stage::Preprocess, _) => (Emit::Preprocessed, ""),
        (Stage::Check, _) => (Emit::Nothing, ""),
        (Stage::Assembly, true) => (Emit::Ir, "ll"),
        (Stage::Assembly, false) => (Emit::Assembly, "s"),
        (_, true) => bail!(NO_BITCODE_WRITER),
        (_, false) => (Emit::Object, "o"),
    };
    cc.common.options.emit = emit;
    let mut sources = Vec::new();
    for input in std::mem::take(&mut cc.inputs) {
        match input {
            Input::Source(path, kind) => sources.push((path, kind)),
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
    for (index, (source, kind)) in sources.iter().enumerate() {
        let product = compile(&mut cc, source, *kind, index + 1 == sources.len())?;
        let output = match (&cc.common.output, emit) {
            (_, Emit::Nothing) => continue,
            (Some(output), _) => output.clone(),
            (None, Emit::Preprocessed) => files::STANDARD_STREAM.into(),
            (None, _) => default_output(source, extension)?,
        };
        files::write(&output, &product)?;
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
    // What is being linked says more than the default, or the flags that IR was written with.
    if let Some(model) = cc.link.relocation_model() {
        cc.common.options.relocation_model.get_or_insert(model);
    }
    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let mut arguments = Vec::new();
    for (index, input) in std::mem::take(&mut cc.inputs).into_iter().enumerate() {
        arguments.push(match input {
            Input::Source(source, kind) => {
                let stem = source.file_stem().unwrap_or_default().display();
                let object = scratch.path().join(format!("{stem}-{index}.o"));
                files::write(&object, &compile(&mut cc, &source, kind, false)?)?;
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
