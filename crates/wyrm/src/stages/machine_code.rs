//! The last stage: gives each optimized function to the back end of its target.

use wyrm_codegen::{Sources, Target, compile_function, write_object};
use wyrm_ir::target::{Arch, RelocationModel};
use wyrm_ir::{FlowProtection, Module, Program, Visibility};
use wyrm_opt::Observer;

use super::Stages;
#[cfg(feature = "amdgpu")]
use crate::amdgpu;
use crate::assembler;
use crate::error::{Error, ErrorKind};
use crate::forbidden::ForbiddenCalls;
use crate::options::Emit;

impl Stages<'_> {
    pub(super) fn machine_code(
        &self,
        program: &mut Program,
        optimizer: &wyrm_opt::Options,
    ) -> Result<Vec<u8>, Error> {
        match program.module.target.arch {
            #[cfg(feature = "x86-64")]
            Arch::X86_64 => self.machine_code_for::<wyrm_x86::X86_64>(program, optimizer),
            #[cfg(feature = "riscv")]
            Arch::RiscV64 => self.machine_code_for::<wyrm_riscv::RiscV64>(program, optimizer),
            #[cfg(feature = "aarch64")]
            Arch::AArch64 => self.machine_code_for::<wyrm_aarch64::AArch64>(program, optimizer),
            #[cfg(feature = "amdgpu")]
            Arch::Amdgpu => amdgpu::compile(program, optimizer, self.options, self.monitor),
            #[cfg(feature = "ptx")]
            Arch::Nvptx => self.ptx(program, optimizer),
            Arch::Spir | Arch::R600 => Err(Error::of(
                ErrorKind::Unsupported,
                format_args!(
                    "for `{}` wyrm writes only IR (-emit-llvm)",
                    program.module.target.triple
                ),
            )),
            #[allow(unreachable_patterns, reason = "a build may leave targets out")]
            _ => Err(Error::left_out(format_args!("code for `{}`", program.module.target.triple))),
        }
    }

    #[cfg(feature = "ptx")]
    fn ptx(&self, program: &mut Program, optimizer: &wyrm_opt::Options) -> Result<Vec<u8>, Error> {
        let Self { options, monitor, .. } = *self;
        if options.emit != Emit::Assembly {
            return Err(Error::of(
                ErrorKind::Unsupported,
                "PTX is text that NVIDIA's driver compiles: ask for assembly (-S)",
            ));
        }
        let sources = Sources::new(&program.module.metadata, options.debug.version);
        let functions = wyrm_opt::compile(program, optimizer, |module, global, function| {
            monitor
                .timed("ptx", || {
                    wyrm_ptx::compile_function(module, global, &function, sources.as_ref())
                })
                .map_err(|error| Error::in_function(module, global, error))
        })?;
        Ok(wyrm_ptx::write_module(
            &program.module,
            &functions,
            options.cpu.as_deref(),
            sources.as_ref(),
        )?)
    }

    /// A linker refuses a direct reference to what a shared library exports, even if the IR promises
    /// that nothing replaces it.
    fn reach_exports_indirectly(&self, module: &mut Module) {
        #[cfg(feature = "jit")]
        if self.options.is_for_jit {
            return;
        }
        if module.relocation_model == RelocationModel::Pic {
            for global in module.globals.as_mut_slice() {
                global.dso_local &=
                    global.linkage.is_local() || global.visibility != Visibility::Default;
            }
        }
    }

    fn machine_code_for<T: Target>(
        &self,
        program: &mut Program,
        optimizer: &wyrm_opt::Options,
    ) -> Result<Vec<u8>, Error> {
        let Self { options, monitor, .. } = *self;
        let sources = Sources::new(&program.module.metadata, options.debug.version);
        let is_text = options.emit == Emit::Assembly || assembler::is_needed::<T>(program);
        let back_end = &options.for_back_end(is_text, sources.as_ref());
        self.reach_exports_indirectly(&mut program.module);
        if program.module.flow_protection.contains(FlowProtection::BRANCH) {
            wyrm_opt::mark_direct_only(program);
        }
        let checks_calls = ForbiddenCalls::are_possible(&program.module);
        let functions = wyrm_opt::compile(program, optimizer, |module, global, function| {
            if checks_calls {
                self.forbidden.find(module, global, &function);
            }
            let record: &dyn Fn(_, _) = &|stage, time| monitor.after_stage(stage, time, global);
            let report = monitor.wants_times().then_some(record);
            compile_function::<T>(module, global, function, back_end, report).map_err(|error| {
                match error {
                    wyrm_codegen::Error::At(origin, cause) => Error::at(&origin, cause),
                    wyrm_codegen::Error::Internal(_) => Error {
                        kind: ErrorKind::Internal,
                        ..Error::in_function(module, global, error)
                    },
                    _ => Error::in_function(module, global, error),
                }
            })
        })?;
        let write = || write_object::<T>(&program.module, functions, back_end);
        let output = monitor.timed("write", write).map_err(Error::new)?;
        if !is_text || options.emit == Emit::Assembly {
            return Ok(output);
        }
        let features = program.module.target.features;
        let assemble = || assembler::finish_module::<T>(output, features, options);
        Ok(self.take_assembled(monitor.timed("assemble", assemble)?))
    }
}
