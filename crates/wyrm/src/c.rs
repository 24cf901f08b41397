//! C as an input: its options, and the steps that turn it into IR.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub use wyrm_c::ast::Contraction;
pub use wyrm_c::{
    AutoInit, CLANG_VERSION, Checks, CodeOptions, FlexibleArrays, OpenClOptions,
    Options as LanguageOptions,
};
use wyrm_c::{DebugLevel, DebugSource, Fault, Unit};
use wyrm_ir::target::RelocationModel;
pub use wyrm_ir::{Flags as FloatFlags, FnFlags as FunctionFlags, TlsModel, Visibility};
use wyrm_opt::OptLevel;
pub use wyrm_preprocess::{Dependency, Dialect, SearchPath, TextOptions, WarningPolicy};
use wyrm_preprocess::{Names, Preprocessor, Session, Warning, write_text};

use crate::error::{Diagnostic, Error, ErrorKind, Severity};
pub use crate::options::c::{Folders, Options, RESOURCE_FOLDER};
use crate::options::{Emit, Language, current_folder};
use crate::stages::{Finish, Stages};
use crate::threads::{self, Grant};
use crate::{Arch, Product};

/// A thread pays for its start with this many.
const EXPRESSIONS_PER_THREAD: usize = 8000;

/// Compiles C. The calling thread needs a stack of [`wyrm_c::STACK_BYTES`].
pub(crate) fn compile(
    stages: Stages,
    path: &Path,
    input: Vec<u8>,
    language: Language,
    grant: Grant,
    finish: Finish,
) -> Result<Product, Error> {
    let (options, c) = (stages.options, &stages.options.c);
    let (mut dialect, mut code) = settle(stages)?;
    if language == Language::OpenCl || dialect.target.arch.is_gpu() {
        settle_for_gpu(language, &mut dialect, &mut code)?;
    }
    dialect.dialect.is_assembly = language == Language::AssemblyWithMacros;
    let mut preprocessing = wyrm_preprocess::Options {
        dialect: dialect.dialect,
        search_paths: c.folders.search_paths_for(dialect.target.arch),
        embed_paths: c.folders.embedded.clone(),
        time: c.time,
        prefix_maps: c.prefix_maps.clone(),
        allows_missing_headers: c.allows_missing_headers,
        ..Default::default()
    };
    if language != Language::PreprocessedC {
        preprocessing.command_line = c.directives.clone();
        if !c.has_no_macros {
            preprocessing.predefined = wyrm_c::predefined_macros(&dialect, &code);
        }
    }
    let names = Names::starting_with(wyrm_c::keywords());
    let session = Session::new(names, c.warnings.clone(), c.error_limit);
    let name = path.as_os_str().as_bytes();
    let mut preprocessor = Preprocessor::new(session, &preprocessing, &dialect, name, input);

    let mut output = Ok(Vec::new());
    if options.emit == Emit::Preprocessed {
        output = Ok(stages.monitor.timed("preprocess", || write_text(&mut preprocessor, c.text)));
    } else if language == Language::AssemblyWithMacros {
        let text = write_text(&mut preprocessor, TextOptions::default());
        if !preprocessor.session.has_errors() {
            output = stages.assemble(path, text).map(|product| stages.take_assembled(product));
        }
    } else {
        let mut unit = stages.monitor.timed("parse", || wyrm_c::parse(&mut preprocessor, &dialect));
        let session = &mut preprocessor.session;
        if !session.has_errors() && options.emit != Emit::Nothing {
            match translate(stages, name, &mut unit, session, (&dialect, &code), grant, finish) {
                Ok(translated) => output = translated,
                Err(fault) => _ = session.error(fault.span, fault.message),
            }
            report_forbidden_calls(stages, &unit, session);
        }
        stages.dispose(unit);
    }
    let diagnostics = preprocessor.session.render_diagnostics(c.has_colours);
    let details = details_of(&preprocessor.session);
    let (has_errors, dependencies) =
        (preprocessor.session.has_errors(), preprocessor.dependencies());
    stages.dispose(preprocessor);
    match output {
        Ok(bytes) if !has_errors => Ok(Product { bytes, diagnostics, details, dependencies }),
        Ok(_) => Err(Error { diagnostics, details: details.into(), ..Error::new("") }),
        Err(error) => Err(Error { diagnostics, details: details.into(), ..error }),
    }
}

/// Each diagnostic, followed by its notes.
fn details_of(session: &Session) -> Vec<Diagnostic> {
    use wyrm_preprocess::Severity::*;
    let all = session.diagnostics().iter().flat_map(|it| std::iter::once(it).chain(&it.notes));
    all.map(|it| {
        let place = session.sources.place(session.sources.outermost(it.span));
        Diagnostic {
            severity: match it.severity {
                Note => Severity::Note,
                Warning => Severity::Warning,
                Error | Fatal => Severity::Error,
            },
            file: place
                .as_ref()
                .map_or_else(String::new, |it| String::from_utf8_lossy(it.file).into()),
            position: place.map(|it| (it.line as usize, it.column as usize)),
            message: it.message.clone(),
            name: it.warning.map(|warning| warning.name()),
        }
    })
    .collect()
}

fn report_forbidden_calls(stages: Stages, unit: &Unit, session: &mut Session) {
    let calls = stages.forbidden.take();
    if calls.is_empty() {
        return;
    }
    let places = wyrm_c::ast::Places::new(unit);
    for call in calls {
        let [caller, callee] = [&call.caller, &call.callee].map(|it| session.names.intern(it));
        match places.of_call(caller, callee) {
            span if call.is_error => session.error(span, call.to_string()),
            span => session.warn(Warning::AttributeWarning, span, call.to_string()),
        };
    }
}

/// The front end's options, completed from the general ones.
fn settle(stages: Stages) -> Result<(LanguageOptions, CodeOptions), Error> {
    let (options, c) = (stages.options, &stages.options.c);
    let target = stages.target()?;
    let optimizes = options.level != OptLevel::O0;
    let for_size = match options.level {
        OptLevel::Os => FunctionFlags::OPTSIZE,
        OptLevel::Oz => FunctionFlags::OPTSIZE | FunctionFlags::MINSIZE,
        _ => FunctionFlags::empty(),
    };
    let code = CodeOptions {
        optimizes,
        relocation_model: options.relocation_model.unwrap_or(RelocationModel::Pie),
        function_flags: c.code.function_flags | for_size,
        keeps_frame_pointer: c.keeps_frame_pointer.unwrap_or(!optimizes),
        flow_protection: options.flow_protection,
        has_intel_assembly: options.intel_syntax,
        ..c.code.clone()
    };
    let mut language = LanguageOptions { target, ..c.language.clone() };
    if let Some(version) = options.code_object_version {
        language.opencl.code_object_version = version;
    }
    language.dialect.char_is_signed &= c.forces_signed_char || language.target.arch == Arch::X86_64;
    Ok((language, code))
}

/// OpenCL C is C99 without a library or an operating system.
fn settle_for_gpu(
    source: Language,
    language: &mut LanguageOptions,
    code: &mut CodeOptions,
) -> Result<(), Error> {
    if source == Language::AssemblyWithMacros {
        return Ok(());
    } else if source != Language::OpenCl {
        return Err(Error::of(
            ErrorKind::Unsupported,
            "a GPU takes OpenCL C and not C; name the file .cl or give -x cl",
        ));
    } else if !language.target.arch.is_gpu() {
        return Err(Error::of(
            ErrorKind::Unsupported,
            "OpenCL C needs --target=amdgcn-amd-amdhsa or --target=nvptx64-nvidia-cuda",
        ));
    }
    language.dialect = Dialect::opencl();
    (language.is_freestanding, language.has_no_math_errno) = (true, true);
    code.function_flags -= FunctionFlags::UWTABLE | FunctionFlags::UWTABLE_SYNC;
    code.keeps_frame_pointer = false;
    Ok(())
}

/// Lowers a unit and finishes the compilation, on as many threads as its size is worth.
fn translate(
    stages: Stages,
    name: &[u8],
    unit: &mut Unit,
    session: &Session,
    (dialect, code): (&LanguageOptions, &CodeOptions),
    grant: Grant,
    finish: Finish,
) -> Result<Result<Vec<u8>, Error>, Fault> {
    let (names, options) = (&session.names, &stages.options.debug);
    let is_described = options.level != DebugLevel::None || stages.options.remarks.are_wanted();
    let locator = (is_described || unit.has_assembly()).then(|| session.sources.locator());
    let folder = is_described.then(|| options.folder.clone().unwrap_or_else(current_folder));
    let debug = locator.as_ref().zip(folder.as_deref());
    // Preprocessed text starts by saying what it was made from.
    let file = session.sources.original_name().unwrap_or(name);
    let debug = debug.map(|(locator, folder)| DebugSource { options, locator, file, folder });
    let count =
        threads::count(stages.options, unit.expression_count() / EXPRESSIONS_PER_THREAD, grant);
    threads::with_threads(count, wyrm_c::STACK_BYTES, |parallel| {
        let lower = || wyrm_c::lower(unit, names, dialect, code, debug, locator.as_ref(), parallel);
        let mut program = stages.monitor.timed("lower", lower)?;
        // The optimizer reuses the pages of the tree, which are cheaper than new ones.
        if !unit.forbids_calls() {
            *unit = Unit::default();
        }
        program.module.source_filename = name.into();
        if stages.options.verify
            && let Err(error) = wyrm_ir::verify::program(&program)
        {
            panic!("lowering made invalid IR: {error}");
        }
        Ok(finish(stages, program, parallel))
    })
}
