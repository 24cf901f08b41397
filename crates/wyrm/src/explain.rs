//! A compilation as a web page.

use std::num::NonZeroUsize;
use std::path::Path;

use wyrm_explain::Recorder;

use crate::error::{Error, ErrorKind};
use crate::monitor::Monitor;
use crate::options::{Emit, Language, Options};
use crate::stages::Stages;
use crate::{DebugLevel, Product};

/// How many names are offered in place of one that is not there.
const MAX_SUGGESTIONS: usize = 10;

/// Compiles an input, and gives one page of HTML that shows the source, the IR after each pass, the
/// control flow, the assembly and the optimizer's remarks.
///
/// It shows every function, or those that have the name `function` in the source or as a symbol.
/// Lines from other files that the input's debug information names are read into the page.
///
/// ```
/// let mut options = wyrm::Options::default();
/// options.level = wyrm::OptLevel::O2;
/// let page = wyrm::explain("f.c", b"int f(int n) { return n * 8; }", Some("f"), &options)?;
/// assert!(String::from_utf8_lossy(&page.bytes).contains("shl"));
/// # Ok::<(), wyrm::Error>(())
/// ```
pub fn explain(
    path: impl AsRef<Path>,
    input: &[u8],
    function: Option<&str>,
    options: &Options,
) -> Result<Product, Error> {
    let (path, mut options) = (path.as_ref(), options.clone());
    let language = options.language.or_else(|| Language::of_file(path));
    if matches!(language, Some(Language::Assembly | Language::AssemblyWithMacros)) {
        return Err(Error::of(ErrorKind::Unsupported, "assembly has no passes to explain")
            .in_input(path.display()));
    }
    // Threads would disturb each other's times, and mapped paths would lead to no source.
    (options.emit, options.threads) = (Emit::Assembly, Some(NonZeroUsize::MIN));
    (options.debug.level, options.debug.version) =
        (DebugLevel::Lines, Some(Recorder::DWARF_VERSION));
    (options.debug.prefix_maps, options.debug.folder) = Default::default();

    let recorder = Recorder::default();
    let product = Stages::with(&options, path, |stages| {
        let monitor = &Monitor::new(&options).with_recorder(&recorder);
        let mut finish = |stages: Stages, mut program, parallel| {
            recorder.start(&mut program, function).map_err(|names| missing(function, names))?;
            stages.finish(program, parallel)
        };
        Stages { monitor, ..stages }.compile(path, input.into(), &mut |useful| useful, &mut finish)
    })?;
    let source = matches!(language, Some(Language::C | Language::OpenCl)).then_some(input);
    let page = recorder.page(&path.to_string_lossy(), source, &product.bytes);
    Ok(Product { bytes: page.into_bytes(), ..product })
}

fn missing(function: Option<&str>, mut names: Vec<String>) -> Error {
    let function = function.unwrap_or_default();
    names.sort_by_key(|it| !it.contains(function));
    let more = if names.len() > MAX_SUGGESTIONS { ", ..." } else { "" };
    names.truncate(MAX_SUGGESTIONS);
    let others = if names.is_empty() { "none".into() } else { names.join(", ") };
    let message =
        format!("no function '{function}' is defined and used; there are: {others}{more}");
    Error::of(ErrorKind::Symbol, message)
}
