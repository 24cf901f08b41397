//! A unit of IR that the caller holds between the steps of a compilation.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::Path;

use wyrm_ir::{Program, verify};

use crate::error::{Diagnostic, Error, ErrorKind};
use crate::options::{Emit, Language, Options};
use crate::stages::Stages;
use crate::{Arch, Product, threads};

/// A thread pays for its start with this many instructions.
const INSTRUCTIONS_PER_THREAD: usize = 6000;

/// Functions and data as verified IR, for one target.
///
/// It comes from [`Module::parse`] or a [`ModuleBuilder`](crate::ModuleBuilder), and goes to
/// [`Module::emit`] or the JIT. With the `llvm` feature it shows as LLVM text.
///
/// ```
/// use wyrm::{Emit, Module, OptLevel, Options};
///
/// let mut options = Options::default();
/// options.level = OptLevel::O2;
/// let mut module = Module::parse("twice.c", "int twice(int n) { return n * 2; }", &options)?;
/// module.optimize(&options)?;
/// assert!(module.to_string().contains("shl"));
///
/// options.emit = Emit::Object;
/// assert!(module.emit(&options)?.bytes.starts_with(b"\x7fELF"));
/// # Ok::<(), wyrm::Error>(())
/// ```
pub struct Module {
    pub(crate) program: Box<Program>,
    pub(crate) name: String,
    warnings: Vec<Diagnostic>,
}

impl Module {
    pub(crate) fn new(name: String, program: Program) -> Self {
        Self { program: Box::new(program), name, warnings: Vec::new() }
    }

    /// Reads C, OpenCL C, LLVM text or bitcode. Messages call it `name`, whose extension also decides
    /// the language unless the options do.
    ///
    /// C is translated for the target and the level in `options`. At [`OptLevel::O0`](crate::OptLevel::O0)
    /// it lacks the facts about aliasing and lifetimes that the optimizer would use.
    pub fn parse(name: &str, source: impl AsRef<[u8]>, options: &Options) -> Result<Self, Error> {
        let (path, options) = (Path::new(name), Options { emit: Emit::Object, ..options.clone() });
        Stages::with(&options, path, |stages| {
            let no_ir =
                || Error::of(ErrorKind::Unsupported, "assembly has no IR; use `wyrm::compile`");
            let language = options.language.or_else(|| Language::of_file(path));
            if matches!(language, Some(Language::Assembly | Language::AssemblyWithMacros)) {
                return Err(no_ir());
            }
            let mut parsed = None;
            let product = stages.compile(
                path,
                source.as_ref().into(),
                &mut |useful| useful,
                &mut |_, program, _| {
                    parsed = Some(program);
                    Ok(Vec::new())
                },
            )?;
            Ok(Self {
                warnings: product.details,
                ..Self::new(name.into(), parsed.ok_or_else(no_ir)?)
            })
        })
    }

    /// What the front end had to say, with the notes that belong to it.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The architecture that the module is for.
    pub fn arch(&self) -> Arch {
        self.program.module.target.arch
    }

    /// Checks the IR again. It was checked when it was made, so a failure is a fault in wyrm.
    pub fn verify(&self) -> Result<(), Error> {
        verify::program(&self.program).map_err(|error| Error::new(error).in_input(&self.name))
    }

    /// Runs the passes that `options` names, or else those of its level.
    ///
    /// This is for looking at the result. [`Module::emit`] and the JIT optimize by themselves.
    /// It returns the [remarks](Options::remarks) that were asked for.
    pub fn optimize(&mut self, options: &Options) -> Result<Vec<Diagnostic>, Error> {
        Stages::with(options, Path::new(&self.name), |stages| {
            let count = settle(stages, &mut self.program)?;
            threads::with_threads(count, threads::STACK_BYTES, |parallel| {
                wyrm_opt::optimize(&mut self.program, &stages.optimizer(parallel)?)
            })?;
            Ok(stages.monitor.take_remarks())
        })
    }

    /// Optimizes the module, and makes what [`Options::emit`] asks for.
    pub fn emit(mut self, options: &Options) -> Result<Product, Error> {
        let path = Path::new(&self.name);
        Stages::with(options, path, |stages| {
            let count = settle(stages, &mut self.program)?;
            let bytes = threads::with_threads(count, threads::STACK_BYTES, |parallel| {
                stages.finish(*self.program, parallel)
            })?;
            Ok(stages.with_reports(Product::from(bytes).with(stages.judge_calls(path)?)))
        })
    }
}

/// Applies the options to a program that was made without them, and says how many threads it gets.
fn settle(stages: Stages, program: &mut Program) -> Result<NonZeroUsize, Error> {
    let own = &program.module.target;
    if let Some(other) =
        stages.options.triple.as_ref().filter(|it| Arch::of_triple(it) != Some(own.arch))
    {
        return Err(Error::new(format_args!(
            "the module is for `{}` and not `{other}`",
            own.triple
        )));
    }
    stages.configure(&mut program.module)?;
    let size: usize = program.functions().map(|(_, body)| body.value_count()).sum();
    Ok(threads::count(stages.options, size / INSTRUCTIONS_PER_THREAD, &mut |useful| useful))
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("name", &self.name).finish_non_exhaustive()
    }
}

#[cfg(feature = "llvm")]
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&wyrm_llvm::print(&self.program))
    }
}
