//! How code for each kind of GPU is compiled, validated and run.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wyrm_emulator::{Launch, Outcome};

use crate::tools::{UNOPTIMIZED_IR, command, output, root, target_folder};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Gpu {
    Amdgpu,
    Ptx,
}

#[derive(Clone, Copy)]
pub enum Compiler<'a> {
    Clang,
    Wyrm { binary: &'a Path, flags: &'a str, via_ir: bool },
}

impl Compiler<'_> {
    pub fn name(self) -> &'static str {
        match self {
            Self::Clang => "clang",
            Self::Wyrm { .. } => "wyrm",
        }
    }
}

impl Gpu {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Amdgpu => "hsaco",
            Self::Ptx => "ptx",
        }
    }

    /// Where a compiler's output goes.
    pub fn product(self, compiler: Compiler, folder: &Path) -> PathBuf {
        folder.join(compiler.name()).with_extension(self.extension())
    }

    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Amdgpu => &["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-w"],
            Self::Ptx => &["--target=nvptx64-nvidia-cuda", "-march=sm_90", "-w", "-S"],
        }
    }

    fn clang(self, source: &Path) -> Command {
        let mut clang = Command::new("clang-22");
        clang.args(self.flags()).args([
            "-nogpulib",
            "-Xclang",
            "-cl-ext=+cl_khr_int64_base_atomics",
            "-Xclang",
            "-mlink-builtin-bitcode",
            "-Xclang",
        ]);
        match self {
            Self::Amdgpu => clang.arg("/usr/lib/clc/amdgcn-amd-amdhsa.bc"),
            Self::Ptx => clang.args(["/usr/lib/clc/nvptx64--nvidiacl.bc", "--cuda-feature=+ptx78"]),
        };
        clang.arg("-include").arg(root().join("xtask/samples/opencl/clang.h")).arg(source);
        clang
    }

    /// The command that turns `source` into the loadable file `product`.
    pub fn command(self, compiler: Compiler, source: &Path, product: &Path) -> Result<Command> {
        let Compiler::Wyrm { binary, flags, via_ir } = compiler else {
            let mut clang = self.clang(source);
            clang.args(["-O3", "-o"]).arg(product);
            return Ok(clang);
        };
        let ir = product.with_extension("ll");
        if via_ir {
            output(self.clang(source).args(UNOPTIMIZED_IR).args(["-S", "-o"]).arg(&ir))?;
        }
        let mut wyrm = Command::new(binary);
        wyrm.arg("cc").args(self.flags()).args(flags.split_whitespace());
        wyrm.arg(if via_ir { &ir } else { source }).arg("-o").arg(product);
        Ok(wyrm)
    }

    /// Has the usual tool read a file. `ptxas` also says how many registers a kernel needs.
    pub fn validate(self, product: &Path) -> Result<Option<u32>> {
        if self == Self::Amdgpu {
            let listing = output(command!("llvm-objdump-22", "-d", product))?;
            let listing = String::from_utf8_lossy(&listing);
            let bad = listing
                .lines()
                .find(|it| [".long", "<unknown>", "Invalid"].iter().any(|mark| it.contains(mark)));
            ensure!(bad.is_none(), "llvm-objdump-22 cannot read `{}`", bad.unwrap_or_default());
            return Ok(None);
        }
        let ptxas = target_folder().join("nvcc/nvidia/cuda_nvcc/bin/ptxas");
        let done = command!(&ptxas, "-v", "-arch=sm_90", "-o", "/dev/null", product).output();
        let done = done.with_context(|| format!("cannot run {}", ptxas.display()))?;
        let report = String::from_utf8_lossy(&done.stderr);
        ensure!(done.status.success(), "{report:.2000}");
        let counts =
            report.split("Used ").skip(1).filter_map(|it| it.split(' ').next()?.parse().ok());
        Ok(counts.max())
    }

    pub fn run(self, product: &Path, launch: &Launch) -> Result<Outcome> {
        match self {
            Self::Amdgpu => wyrm_emulator::amdgpu::run(&std::fs::read(product)?, launch),
            Self::Ptx => wyrm_emulator::ptx::run(&std::fs::read_to_string(product)?, launch),
        }
    }
}
