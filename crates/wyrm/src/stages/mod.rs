//! One compilation, from the reader to the output.

mod machine_code;

use std::path::Path;
use std::sync::OnceLock;

use wyrm_ir::target::{Arch, Features, RelocationModel, Target as Machine};
use wyrm_ir::{Module, Program, Unsupported};
use wyrm_opt::Pipeline;

#[cfg(feature = "amdgpu")]
use crate::amdgpu;
use crate::error::{Diagnostic, Error};
use crate::forbidden::ForbiddenCalls;
use crate::monitor::Monitor;
use crate::options::{Emit, Options};
use crate::{Product, assembler};

#[derive(Clone, Copy)]
pub struct Stages<'a> {
    pub options: &'a Options,
    pub monitor: &'a Monitor<'a>,
    pub forbidden: &'a ForbiddenCalls,
    /// What the assembler reported, if the code went through it. The bytes have been taken.
    pub assembled: &'a OnceLock<Product>,
}

/// What is done with a program once it has been read. The flag says whether this is in a rayon pool.
pub type Finish<'a> = &'a mut (dyn FnMut(Stages, Program, bool) -> Result<Vec<u8>, Error> + Send);

impl Stages<'_> {
    /// Gives `work` the stages for the input at `path`.
    pub fn with<T>(
        options: &Options,
        path: &Path,
        work: impl FnOnce(Stages) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let monitor = Monitor::new(options);
        let (forbidden, assembled) = &Default::default();
        let result = work(Stages { options, monitor: &monitor, forbidden, assembled });
        if options.time_report && result.is_ok() {
            eprint!("{}", monitor.time_report(&path.display().to_string()));
        }
        result.map_err(|error| error.in_input(path.display()))
    }

    /// Adds what the optimizer and the assembler had to say.
    pub fn with_reports(&self, product: Product) -> Product {
        product.with(self.monitor.take_remarks()).with_reports_of(self.assembled.get().cloned())
    }

    /// The bytes of what the assembler made. The rest is kept for [`Self::with_reports`].
    pub fn take_assembled(&self, mut product: Product) -> Vec<u8> {
        let bytes = std::mem::take(&mut product.bytes);
        self.assembled.get_or_init(|| product);
        bytes
    }

    #[cfg(feature = "llvm")]
    pub fn read(&self, input: &[u8], parallel: bool) -> Result<Program, Error> {
        let Self { options, monitor, .. } = *self;
        // Named passes must see everything, and every level drops what is unreferenced.
        let skip_unreferenced = options.passes.is_none();
        let triple = options.triple.as_deref();
        let reader = wyrm_llvm::ReadOptions { triple, skip_unreferenced, parallel };
        let mut program = monitor.timed("read", || wyrm_llvm::read(input, &reader))?;
        self.configure(&mut program.module)?;
        Ok(program)
    }

    /// The warnings about the calls that IR should not have kept, unless one is an error.
    pub fn judge_calls(&self, path: &Path) -> Result<Vec<Diagnostic>, Error> {
        let warnings = self.forbidden.take().into_iter().map(|call| match call.is_error {
            true => Err(Error::new(call)),
            false => Ok(Diagnostic::warning(path.display().to_string(), call.to_string())),
        });
        warnings.collect()
    }

    /// Assembles a file.
    pub fn assemble(&self, path: &Path, text: Vec<u8>) -> Result<Product, Error> {
        let Machine { arch, features, .. } = self.target()?;
        match (self.options.emit, arch) {
            (Emit::Assembly | Emit::Preprocessed, _) => Ok(text.into()),
            #[cfg(feature = "x86-64")]
            (_, Arch::X86_64) => {
                let work =
                    || assembler::run::<wyrm_x86::X86_64>(path, text, features, self.options);
                self.monitor.timed("assemble", work)
            }
            #[cfg(feature = "aarch64")]
            (_, Arch::AArch64) => {
                assembler::run::<wyrm_aarch64::AArch64>(path, text, features, self.options)
            }
            #[cfg(feature = "riscv")]
            (_, Arch::RiscV64) => {
                assembler::run::<wyrm_riscv::RiscV64>(path, text, features, self.options)
            }
            #[cfg(feature = "amdgpu")]
            (_, Arch::Amdgpu) => amdgpu::assemble(path, text, self.options),
            (_, arch) => Err(Unsupported(format!("assembly for {arch:?}")).into()),
        }
    }

    /// The machine for an input that names none.
    pub fn target(&self) -> Result<Machine, Unsupported> {
        let target =
            self.options.triple.as_deref().map_or(Ok(Machine::default()), Machine::from_triple)?;
        Ok(Machine { features: self.features(&target)?, ..target })
    }

    /// Takes a program from unoptimized IR to the output.
    pub fn finish(&self, mut program: Program, parallel: bool) -> Result<Vec<u8>, Error> {
        let Self { options, monitor, .. } = *self;
        #[cfg(feature = "jit")]
        if options.is_for_jit {
            crate::jit::adapt(&mut program.module);
        }
        if options.checks_locations {
            program.add_synthetic_locations();
        }
        let optimizer = self.optimizer(parallel)?;
        let output = match options.emit {
            #[cfg(feature = "link-time")]
            Emit::Object if options.embeds_ir => {
                crate::fat_object::make(&mut program, options, |program| {
                    self.machine_code(program, &optimizer)
                })?
            }
            Emit::Object | Emit::Assembly => self.machine_code(&mut program, &optimizer)?,
            #[cfg(not(feature = "llvm"))]
            Emit::Ir | Emit::Bitcode => return Err(Error::left_out("LLVM IR")),
            #[cfg(feature = "llvm")]
            Emit::Ir => {
                wyrm_opt::optimize(&mut program, &optimizer)?;
                monitor.timed("print", || wyrm_llvm::print(&program)).into_bytes()
            }
            #[cfg(feature = "llvm")]
            Emit::Bitcode => {
                wyrm_opt::optimize(&mut program, &optimizer)?;
                monitor.timed("write", || wyrm_llvm::write_bitcode(&program))
            }
            Emit::Nothing => wyrm_opt::optimize(&mut program, &optimizer).map(|()| Vec::new())?,
            Emit::Preprocessed => return Err(Error::new("only C can be preprocessed")),
        };
        self.dispose(program);
        monitor.dropped_locations().map_or(Ok(output), |report| Err(Error::new(report)))
    }

    pub fn optimizer(&self, parallel: bool) -> Result<wyrm_opt::Options<'_>, Unsupported> {
        let pipeline = match &self.options.passes {
            Some(passes) => Pipeline::parse(passes)?,
            None => Pipeline::Level(self.options.level),
        };
        Ok(wyrm_opt::Options { pipeline, parallel, observer: self.monitor.observer() })
    }

    /// Frees something large, unless the end of the process will.
    pub fn dispose<T>(&self, garbage: T) {
        if self.options.leak_memory {
            std::mem::forget(garbage);
        }
    }

    /// What the options make of the features that a target has by default.
    fn features(&self, target: &Machine) -> Result<Features, Unsupported> {
        let Options { cpu, features, abi, .. } = self.options;
        target.features_with(cpu.as_deref(), features, abi.as_deref())
    }

    /// Applies the options that describe the machine and the program's place in memory.
    pub fn configure(&self, module: &mut Module) -> Result<(), Unsupported> {
        module.target.features = self.features(&module.target)?;
        module.protect_flow(self.options.flow_protection);
        module.relocation_model =
            self.options.relocation_model.unwrap_or(match module.relocation_model {
                RelocationModel::Static => RelocationModel::Pie,
                flagged => flagged,
            });
        Ok(())
    }
}
