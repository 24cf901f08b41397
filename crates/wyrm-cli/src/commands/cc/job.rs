//! The compilation of one input, and the files that it writes besides its output.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wyrm::{Emit, Language, OptLevel};

use super::flags::{Cc, Kind, Stage, Temporaries};
use super::precompiled;
use crate::commands::{compile, compile_quietly};
use crate::files::{self, STANDARD_STREAM};

pub struct Job {
    pub source: PathBuf,
    /// `None` if the product is dropped or goes to the linker.
    pub output: Option<PathBuf>,
    language: Language,
    emit: Emit,
    precompiles: bool,
    is_linked: bool,
}

impl Job {
    pub fn new(source: &Path, kind: Kind, emit: Emit, output: Option<&Path>) -> Self {
        let precompiles =
            kind == Kind::Header && !matches!(emit, Emit::Preprocessed | Emit::Nothing);
        let output = match (output, emit) {
            (_, Emit::Nothing) => None,
            (Some(output), _) => Some(output.to_owned()),
            (None, Emit::Preprocessed) => Some(STANDARD_STREAM.into()),
            (None, _) if precompiles => Some(source.with_added_extension("pch")),
            (None, _) => Some(named_after(source, emit)),
        };
        Self {
            source: source.to_owned(),
            output,
            language: if let Kind::Compiled(language) = kind { language } else { Language::C },
            emit: if precompiles { Emit::Nothing } else { emit },
            precompiles,
            is_linked: false,
        }
    }

    pub fn for_linking(source: &Path, kind: Kind) -> Self {
        Self { output: None, is_linked: true, ..Self::new(source, kind, Emit::Object, None) }
    }

    /// Returns what belongs in the output. After the last job of all, memory is not freed.
    pub fn run(&self, cc: &mut Cc, is_last: bool) -> Result<Vec<u8>> {
        if cc.is_dry_run {
            let output = self.output.as_ref().map_or(String::new(), |it| format!(" to {it:?}"));
            eprintln!(" (in-process) compile {:?}{output}", self.source);
            return Ok(Vec::new());
        } else if self.language == Language::Ir && cc.source.hardens {
            eprintln!(
                "wyrm: warning: hardening flags add nothing to IR; give them to the compiler that writes it"
            );
        }
        let input = files::read(&self.source)?;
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
        if matches!(self.language, Language::C | Language::OpenCl | Language::AssemblyWithMacros) {
            let target = cc.common.output.as_deref().filter(|_| cc.stage != Stage::Preprocess);
            let dependencies = &cc.source.dependencies;
            if let Some(rule) = dependencies.report(&self.source, target, &product.dependencies)? {
                return Ok(rule);
            }
        }
        if self.precompiles { precompiled::contents(&self.source) } else { Ok(product.bytes) }
    }

    /// `-save-temps`. wyrm passes no files between its steps, so each is compiled for the purpose.
    fn save_steps(&self, cc: &mut Cc, place: Temporaries, input: &[u8]) -> Result<()> {
        let steps: &[Emit] = match self.language {
            _ if matches!(self.emit, Emit::Preprocessed | Emit::Nothing) => &[],
            Language::C | Language::OpenCl => {
                &[Emit::Preprocessed, Emit::Ir, Emit::Assembly, Emit::Object]
            }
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
