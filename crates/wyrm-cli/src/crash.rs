//! Reports an internal error, and saves what it takes to repeat it.
//!
//! The reproducer is a folder with the input and a script. C is saved as the IR that the optimizer
//! started from, which needs no headers or flags and is what `wyrm reduce` takes. If the front end is
//! at fault, it is saved as preprocessed text.

use std::fmt::Write;
use std::fs;
use std::panic::PanicHookInfo;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use wyrm::{Activity, Emit, ErrorKind, FramePointer, Language, OptLevel, Options, RelocationModel};

use crate::files::STANDARD_STREAM;
use crate::{failure, link};

/// Names the folder to save reproducers in. If it is empty, none is saved.
pub const FOLDER: &str = "WYRM_REPRODUCERS";
/// The thread that runs the front end once more.
const SAVER: &str = "reproducer";
const FRONT_END_STEPS: [&str; 3] = ["preprocess", "parse", "lower"];

static RUNNING: Mutex<Option<Compilation>> = Mutex::new(None);

struct Compilation {
    path: PathBuf,
    /// `None` for a source that can be read again, which is not worth a copy.
    input: Option<Vec<u8>>,
    options: Options,
}

/// Runs `compile`, as the compilation that an internal error would be about.
pub fn watch<T>(
    path: &Path,
    input: Vec<u8>,
    options: &Options,
    compile: impl FnOnce(Vec<u8>) -> Result<T, wyrm::Error>,
) -> Result<T, wyrm::Error> {
    let set =
        |new| std::mem::replace(&mut *RUNNING.lock().unwrap_or_else(PoisonError::into_inner), new);
    // IR may have come from clang++.
    let is_fleeting =
        options.language == Some(Language::Ir) || path == STANDARD_STREAM || !path.is_file();
    set(Some(Compilation {
        path: path.into(),
        input: is_fleeting.then(|| input.clone()),
        options: options.clone(),
    }));
    let result = compile(input);
    if let (Some(compilation), Err(wyrm::Error { kind: ErrorKind::Internal, .. })) =
        (set(None), &result)
    {
        compilation.save_if_wanted(false);
    }
    result
}

/// The panic hook.
pub fn report(panic: &PanicHookInfo) {
    if std::thread::current().name() == Some(SAVER) {
        std::process::exit(1);
    }
    // Any other thread that panics waits here until the process has ended.
    let running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    let Activity { step, function } = Activity::current();
    let mut message = "wyrm: internal error".to_owned();
    step.inspect(|step| _ = write!(message, " in `{step}`"));
    function.inspect(|function| _ = write!(message, " on @{function}"));
    failure::print(format_args!("{message}, please report it: {panic}"));
    let backtrace = std::backtrace::Backtrace::capture();
    if backtrace.status() == std::backtrace::BacktraceStatus::Captured {
        failure::print(format_args!("{backtrace}"));
    }
    if let Some(compilation) = &*running {
        compilation.save_if_wanted(step.is_some_and(|it| FRONT_END_STEPS.contains(&it)));
    }
    std::process::exit(1);
}

impl Compilation {
    fn save_if_wanted(&self, is_in_front_end: bool) {
        let parent = std::env::var_os(FOLDER).map_or_else(std::env::temp_dir, PathBuf::from);
        if parent != Path::new("")
            && let Err(error) = self.save(&parent, is_in_front_end)
        {
            failure::print(format_args!(
                "wyrm: cannot save a reproducer in '{}': {error:#}",
                parent.display()
            ));
        }
    }

    /// The input is saved as it is first, since the front end may well fail again.
    fn save(&self, parent: &Path, is_in_front_end: bool) -> Result<PathBuf> {
        let input = self.input.clone().map_or_else(|| fs::read(&self.path), Ok)?;
        let folder = tempfile::Builder::new().prefix("wyrm-reproducer-").tempdir_in(parent)?.keep();
        let mut original = Command::new("wyrm");
        fs::write(
            folder.join("command.txt"),
            link::show(original.args(std::env::args_os().skip(1)), false) + "\n",
        )?;
        let language = self.options.language.unwrap_or(Language::Ir);
        let extension = match language {
            Language::Ir if input.starts_with(b"BC") => "bc",
            Language::Ir => "ll",
            Language::C | Language::PreprocessedC => "c",
            Language::OpenCl => "cl",
            Language::Assembly => "s",
            Language::AssemblyWithMacros => "S",
        };
        let mut saved = format!("input.{extension}");
        fs::write(folder.join(&saved), &input)?;
        failure::print(format_args!("wyrm: a reproducer is in {}", folder.display()));

        if matches!(language, Language::C | Language::PreprocessedC | Language::OpenCl) {
            if is_in_front_end {
                fs::write(folder.join("input.i"), self.translate(input, Emit::Preprocessed)?)?;
                return Ok(folder);
            }
            saved = "input.ll".into();
            fs::write(folder.join(&saved), self.translate(input, Emit::Ir)?)?;
        }
        if !matches!(language, Language::Assembly | Language::AssemblyWithMacros) {
            fs::write(folder.join("run.sh"), self.script(&saved))?;
        }
        Ok(folder)
    }

    /// A panic within the hook would abort, so this has a thread of its own.
    fn translate(&self, input: Vec<u8>, emit: Emit) -> Result<Vec<u8>> {
        let (path, mut options) = (self.path.clone(), self.options.clone());
        (options.emit, options.passes, options.verify) = (emit, Some(String::new()), false);
        (options.threads, options.bisect_limit) = (Some(std::num::NonZeroUsize::MIN), None);
        let work = move || wyrm::compile_with(&path, input, &options, &mut |count| count);
        let thread = std::thread::Builder::new().name(SAVER.into()).spawn(work)?;
        Ok(thread.join().expect("the hook ends the process")?.bytes)
    }

    /// Repeats the compilation of IR, with `wyrm opt` and `wyrm llc`.
    fn script(&self, input: &str) -> String {
        let options = &self.options;
        let level = match options.level {
            OptLevel::O0 => "-O0",
            OptLevel::O1 => "-O1",
            OptLevel::O2 => "-O2",
            OptLevel::O3 => "-O3",
            OptLevel::Os => "-Os",
            OptLevel::Oz => "-Oz",
        };
        let [mut opt, mut llc] = ["opt", "llc"].map(|name| {
            let mut command = Command::new("wyrm");
            command.arg(name).args(options.verify.then_some("-fverify"));
            command.args(options.triple.iter().map(|it| format!("-mtriple={it}")));
            command.args(options.cpu.iter().map(|it| format!("-mcpu={it}")));
            command.args(options.features.iter().map(|it| format!("-mattr={it}")));
            command
        });
        opt.arg(options.passes.as_ref().map_or(level.into(), |it| format!("-passes={it}")));
        llc.args([level, "-o", "/dev/null"])
            .args((options.emit == Emit::Object).then_some("-filetype=obj"));
        llc.args(options.abi.iter().map(|it| format!("-target-abi={it}")));
        llc.args(match options.relocation_model {
            Some(RelocationModel::Static) => Some("-relocation-model=static"),
            Some(RelocationModel::Pic) => Some("-relocation-model=pic"),
            _ => None,
        });
        llc.args((options.frame_pointer != FramePointer::None).then_some("-frame-pointer=all"));
        llc.args(options.function_sections.then_some("-function-sections"));
        let [opt, llc] = [opt, llc].map(|it| link::show(&it, false).trim_start().to_owned());
        let has_code = matches!(options.emit, Emit::Object | Emit::Assembly);
        format!(
            "# Fails with an internal error. To shrink the input, run in this folder:\n\
             #   wyrm reduce {input} --test '! sh run.sh' -o reduced.ll\n\
             set -e; export {FOLDER}=\n\
             optimized=$(mktemp); trap 'rm -f \"$optimized\"' EXIT\n\
             {opt} \"${{1:-$(dirname \"$0\")/{input}}}\" > \"$optimized\"\n{}",
            if has_code { llc + " \"$optimized\"\n" } else { String::new() }
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn c_is_saved_in_a_form_that_needs_no_headers() {
        let (parent, mut options) = (tempfile::tempdir().unwrap(), Options::default());
        (options.language, options.level) = (Some(Language::C), OptLevel::O2);
        let input = Some(b"#include <stddef.h>\nsize_t twice(size_t n) { return n + n; }".into());
        let compilation = Compilation { path: "twice.c".into(), input, options };
        let saved = |is_in_front_end, name| {
            fs::read_to_string(compilation.save(parent.path(), is_in_front_end).unwrap().join(name))
                .unwrap()
        };
        assert!(saved(true, "input.i").contains("typedef"));
        assert!(saved(false, "input.ll").contains("add i64"));
        assert!(saved(false, "run.sh").contains("wyrm opt -O2"));
    }
}
