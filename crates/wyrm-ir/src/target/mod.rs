//! What target-independent code may know about the machine it compiles for.

mod features;
pub mod space;

pub use features::gpu::compute_capability;
pub use features::{Features, riscv};

use crate::Unsupported;
use crate::align::Align;
use crate::attributes::FnAttrs;
use crate::types::Type;

/// The default is the machine that wyrm runs on, or x86-64 if that is no target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Arch {
    /// AMD's and Intel's 64-bit processors.
    #[cfg_attr(not(any(target_arch = "aarch64", target_arch = "riscv64")), default)]
    X86_64,
    /// Arm's 64-bit processors.
    #[cfg_attr(target_arch = "aarch64", default)]
    AArch64,
    /// 64-bit RISC-V.
    #[cfg_attr(target_arch = "riscv64", default)]
    RiscV64,
    /// AMD's GPUs, which LLVM calls `amdgcn`.
    Amdgpu,
    /// NVIDIA's GPUs, with 64-bit addresses.
    Nvptx,
    /// Portable IR for OpenCL, with 32-bit addresses. No code is generated for it.
    Spir,
    /// AMD's older GPUs. No code is generated for them.
    R600,
}

impl Arch {
    /// The architecture that a triple starts with.
    pub fn of_triple(triple: &str) -> Option<Self> {
        match triple.split('-').next()? {
            "x86_64" | "amd64" => Some(Self::X86_64),
            "aarch64" | "arm64" => Some(Self::AArch64),
            "riscv64" => Some(Self::RiscV64),
            "amdgcn" => Some(Self::Amdgpu),
            "nvptx64" => Some(Self::Nvptx),
            "spir" => Some(Self::Spir),
            "r600" => Some(Self::R600),
            _ => None,
        }
    }

    /// Whether programs are kernels, which many lanes run at once with no operating system.
    #[inline]
    pub fn is_gpu(self) -> bool {
        matches!(self, Self::Amdgpu | Self::Nvptx | Self::Spir | Self::R600)
    }

    /// The type of a pointer into an address space.
    #[inline]
    pub fn pointer(self, address_space: u32) -> Type {
        match (self, address_space) {
            (Self::Amdgpu, 2 | 3 | 5 | 6) | (Self::Spir | Self::R600, _) => {
                Type::short_ptr(address_space)
            }
            _ => Type::ptr(address_space),
        }
    }

    /// The bits of the pointer to nothing. GPUs have objects at address 0 of their small spaces.
    pub fn null(self, address_space: u32) -> i64 {
        -i64::from(match self {
            Self::Amdgpu | Self::R600 => matches!(address_space, space::LOCAL | space::PRIVATE),
            Self::Nvptx => address_space == space::LOCAL,
            _ => false,
        })
    }

    /// The type of an `alloca`.
    #[inline]
    pub fn stack_pointer(self) -> Type {
        let has_own_space = matches!(self, Self::Amdgpu | Self::R600);
        self.pointer(if has_own_space { space::PRIVATE } else { 0 })
    }

    /// The size in bytes of the largest object whose atomic operations need no library.
    pub fn widest_atomic(self, features: Features) -> u64 {
        if self == Self::AArch64 || features.contains(Features::CX16) { 16 } else { 8 }
    }

    /// What code may use unless it is told otherwise.
    #[inline]
    pub fn baseline(self) -> Features {
        match self {
            Self::X86_64 => Features::BASELINE,
            Self::RiscV64 => riscv::BASELINE,
            _ => Features::FMA,
        }
    }

    /// AArch64 and RISC-V have many extensions that wyrm need not know, so they take any name
    /// that is not x86-64's.
    fn takes_change(self, change: &str) -> bool {
        let of_x86 = change.strip_prefix(['+', '-']).and_then(Features::named);
        match self {
            Self::X86_64 => of_x86.is_some(),
            Self::AArch64 => of_x86.is_none_or(|it| it == Features::AES),
            Self::RiscV64 => of_x86.is_none(),
            Self::Amdgpu | Self::Nvptx | Self::Spir | Self::R600 => false,
        }
    }

    /// Debian's name for the architecture's folders.
    pub fn multiarch(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64-linux-gnu",
            Self::AArch64 => "aarch64-linux-gnu",
            Self::RiscV64 => "riscv64-linux-gnu",
            Self::Amdgpu | Self::Nvptx | Self::Spir | Self::R600 => "",
        }
    }

    /// LLVM's description of sizes and alignments.
    pub fn data_layout(self) -> &'static str {
        match self {
            Self::X86_64 => {
                "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
            }
            Self::AArch64 => {
                "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
            }
            Self::RiscV64 => "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
            Self::Amdgpu => {
                "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
            }
            Self::Nvptx => "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
            Self::Spir => {
                "e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
            }
            Self::R600 => {
                "e-m:e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1"
            }
        }
    }
}

/// How code refers to addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RelocationModel {
    /// An executable at a fixed address.
    Static,
    /// A position-independent executable.
    Pie,
    /// A shared library.
    Pic,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub arch: Arch,
    pub triple: Box<str>,
    /// What a function may use unless its own attributes say otherwise.
    pub features: Features,
}

impl Default for Target {
    fn default() -> Self {
        let arch = Arch::default();
        let triple = arch.multiarch().replacen('-', "-unknown-", 1).into();
        Self { arch, triple, features: arch.baseline() }
    }
}

impl Target {
    /// Accepts a known architecture with Linux, with no operating system, or with a GPU's runtime.
    pub fn from_triple(triple: &str) -> Result<Self, Unsupported> {
        let parts = triple.split('-').skip(1);
        let known = ["", "unknown", "pc", "linux", "gnu", "musl", "none", "elf"];
        // Distributions put their own name in the vendor field.
        let is_elf = parts
            .enumerate()
            .all(|(index, part)| known.contains(&part) || index == 0 && triple.contains("-linux"));
        let is_device = || {
            let known = ["", "unknown", "amd", "amdhsa", "nvidia", "cuda", "nvidiacl"];
            triple.split('-').skip(1).all(|part| known.contains(&part))
        };
        if let Some(arch) = Arch::of_triple(triple)
            && if arch.is_gpu() { is_device() } else { is_elf }
        {
            Ok(Self { arch, triple: triple.into(), features: arch.baseline() })
        } else {
            Err(Unsupported(format!("the target `{triple}`")))
        }
    }

    /// The alignment of integers wider than 64 bits.
    pub fn max_int_align(&self) -> Align {
        Align::from_log2(4)
    }

    /// The features that a function with these attributes may use.
    pub fn features_of(&self, attrs: &FnAttrs) -> Result<Features, Unsupported> {
        let changes = attrs.string("target-features").unwrap_or_default();
        match self.arch {
            Arch::X86_64 => {
                let base =
                    attrs.string("target-cpu").map_or(Ok(self.features), Features::of_cpu)?;
                Ok(base.with_changes(changes))
            }
            Arch::AArch64 => self.features.with_aarch64_changes(changes),
            Arch::RiscV64 => riscv::of_function(self.features, changes),
            Arch::Amdgpu | Arch::Nvptx | Arch::Spir | Arch::R600 => Ok(self.features),
        }
    }

    /// What `-mcpu=`, changes such as `+avx2`, and `-mabi=` make of the features.
    pub fn features_with(
        &self,
        cpu: Option<&str>,
        changes: &[String],
        abi: Option<&str>,
    ) -> Result<Features, Unsupported> {
        let Self { arch, features: default, ref triple } = *self;
        let has_abi = |abi| arch == Arch::RiscV64 || arch == Arch::AArch64 && abi == "lp64";
        if let Some(abi) = abi.filter(|&abi| !has_abi(abi)) {
            return Err(Unsupported(format!("the ABI `{abi}` for `{triple}`")));
        } else if let Some(change) = changes.iter().find(|change| !arch.takes_change(change)) {
            return Err(Unsupported(format!("the processor feature `{change}` for `{triple}`")));
        }
        match arch {
            Arch::X86_64 => {
                Ok(cpu.map_or(Ok(default), Features::of_cpu)?.with_changes(&changes.join(",")))
            }
            Arch::AArch64 => cpu
                .map_or(Ok(default), Features::of_aarch64)?
                .with_aarch64_changes(&changes.join(",")),
            Arch::RiscV64 => riscv::of_options(default, cpu, changes, abi),
            Arch::Amdgpu | Arch::Nvptx | Arch::Spir | Arch::R600 => {
                cpu.iter().try_for_each(|cpu| arch.check_gpu(cpu)).map(|()| default)
            }
        }
    }
}
