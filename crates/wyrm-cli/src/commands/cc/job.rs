//! The compilation of one input, and the files that it writes besides its output.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wyrm::{Emit, Language, OptLevel};

use super::flags::{Cc, CxxKind, Kind, Temporaries};
use super::precompiled;
use crate::commands::{compile, compile_quietly};
use crate::files::{self, STANDARD_STREAM};

pub struct Job {
    pub source: PathBuf,
    /// `None` if the product is dropped or goes to the linker.
    pub output: Option<PathBuf>,
    /// For C++, what clang++ is told that the source is. wyrm itself then gets IR.
    cxx: Option<CxxKind>,
    language: Language,
    emit: Emit,
    precompiles: bool,
    is_linked: bool,
}

impl Job {
    pub fn new(cc: &Cc, source: &Path, kind: Kind, emit: Emit) -> Self {
        let (cxx, language) = match kind {
            Kind::Cxx(kind) => (Some(kind), Language::Ir),
            Kind::Compiled(language) => (None, language),
            _ => (None, Language::C),
        };
        let is_module = cxx.and(cc.front_end.as_ref()).is_some_and(|it| it.precompiles_modules);
        let precompiles =
            (kind.is_header() || is_module) && !matches!(emit, Emit::Preprocessed | Emit::Nothing);
        let output = match (&cc.common.output, emit) {
            (_, Emit::Nothing) => None,
            (Some(output), _) => Some(output.to_owned()),
            (None, Emit::Preprocessed) => Some(STANDARD_STREAM.into()),
            (None, _) if is_module => Some(named_after(source, emit).with_extension("pcm")),
            (None, _) if precompiles => Some(source.with_added_extension("pch")),
            (None, _) => Some(named_after(source, emit)),
        };
        Self {
            source: source.to_owned(),
            output,
            cxx,
            language,
            emit: if precompiles && cxx.is_none() { Emit::Nothing } else { emit },
            precompiles,
            is_linked: false,
        }
    }

    pub fn for_linking(cc: &Cc, source: &Path, kind: Kind) -> Self {
        Self { output: None, is_linked: true, ..Self::new(cc, source, kind, Emit::Object) }
    }

    /// Returns what belongs in the output. After the last job of all, memory is not freed.
    pub fn run(&self, cc: &mut Cc, is_last: bool) -> Result<Vec<u8>> {
        let from_front_end = self.translate(cc).transpose()?;
        if cc.is_dry_run {
            let output = self.output.as_ref().map_or(String::new(), |it| format!(" to {it:?}"));
            eprintln!(" (in-process) compile {:?}{output}", self.source);
            return Ok(Vec::new());
        } else if self.language == Language::Ir && self.cxx.is_none() && cc.source.hardens {
            eprintln!(
                "wyrm: warning: hardening flags add nothing to IR; give them to the compiler that writes it"
            );
        }
        let input = match from_front_end {
            Some(product)
                if self.precompiles || matches!(self.emit, Emit::Preprocessed | Emit::Nothing) =>
            {
                return Ok(product);
            }
            Some(bitcode) => bitcode,
            None => files::read(&self.source)?,
        };
        cc.common.options.language = Some(self.language);
        if !cc.source.has_level {
            cc.common.options.level =
                if self.language == Language::OpenCl { OptLevel::O2 } else { OptLevel::O0 };
        }
        if let Some(place) = cc.temporaries {
            self.save_steps(cc, place, &input)?;
        }
        cc.common.options.emit = self.emit;
        let product = compile(&self.source, input, &cc.common.options, is_last)?;
        let is_preprocessed =
            matches!(self.language, Language::C | Language::OpenCl | Language::AssemblyWithMacros);
        if is_preprocessed || self.language == Language::Assembly && self.emit == Emit::Object {
            let target = &cc.dependent(&self.source);
            let dependencies = &cc.source.dependencies;
            if let Some(rule) = dependencies.report(&self.source, target, &product.dependencies)? {
                return Ok(rule);
            }
        }
        if self.precompiles { precompiled::contents(&self.source) } else { Ok(product.bytes) }
    }

    /// What clang++ makes of the source, if it is C++.
    fn translate(&self, cc: &Cc) -> Option<Result<Vec<u8>>> {
        Some(cc.front_end.as_ref()?.run(cc, &self.source, self.cxx?, self.emit))
    }

    /// `-save-temps`. wyrm passes no files between its steps, so each is compiled for the purpose.
    fn save_steps(&self, cc: &mut Cc, place: Temporaries, input: &[u8]) -> Result<()> {
        let steps: &[Emit] = match self.language {
            _ if matches!(self.emit, Emit::Preprocessed | Emit::Nothing) => &[],
            Language::C | Language::OpenCl => {
                &[Emit::Preprocessed, Emit::Ir, Emit::Assembly, Emit::Object]
            }
            Language::Ir if self.cxx.is_some() => &[Emit::Ir, Emit::Assembly, Emit::Object],
            Language::PreprocessedC => &[Emit::Ir, Emit::Assembly, Emit::Object],
            Language::Ir => &[Emit::Assembly, Emit::Object],
            Language::AssemblyWithMacros => &[Emit::Preprocessed, Emit::Object],
            Language::Assembly => &[Emit::Object],
        };
        let last = if self.emit == Emit::Bitcode { Emit::Ir } else { self.emit };
        let beside = cc.common.output.clone().filter(|_| place == Temporaries::BesideOutput);
        for &step in steps.iter().take_while(|&&step| self.is_linked || step != last) {
            let is_assembly = self.language == Language::AssemblyWithMacros && step != Emit::Object;
            let name = named_after(&self.source, if is_assembly { Emit::Assembly } else { step });
            let path = beside.as_ref().map_or(name.clone(), |output| output.with_file_name(name));
            cc.common.options.emit = step;
            // The real compilation follows, and reports any fault.
            let Ok(product) =
                compile_quietly(&self.source, input.into(), &cc.common.options, false)
            else {
                break;
            };
            files::protect(&self.source, &path)?;
            files::write(&path, &product.bytes)?;
        }
        Ok(())
    }
}

/// The source's name with the extension of a product, in the current folder.
fn named_after(source: &Path, emit: Emit) -> PathBuf {
    Path::new(source.file_name().unwrap_or_default()).with_extension(match emit {
        Emit::Preprocessed => "i",
        Emit::Ir => "ll",
        Emit::Bitcode => "bc",
        Emit::Assembly => "s",
        Emit::Object | Emit::Nothing => "o",
    })
}
