//! The few facts about each architecture that object files depend on.

use object::elf;

use crate::error::Error;
use crate::fixup::FixupKind;
use crate::fixup::{aarch64, riscv};
use crate::frame::{Cfi, FrameConventions};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Architecture {
    X86_64,
    AArch64,
    RiscV64,
    Amdgpu,
}

/// What an object says about the processors and the ABI that it is for.
#[derive(Debug, Clone, Default)]
pub struct Identity {
    /// Those of the ELF header.
    pub flags: u32,
    /// The OS ABI and its version, unless they are the usual ones.
    pub system: Option<(u8, u8)>,
    /// The contents of the architecture's section of attributes.
    pub attributes: Vec<u8>,
}

/// The recommended no-operation instruction of each length.
const X86_NOPS: [&[u8]; 10] = [
    b"\x90",
    b"\x66\x90",
    b"\x0f\x1f\0",
    b"\x0f\x1f\x40\0",
    b"\x0f\x1f\x44\0\0",
    b"\x66\x0f\x1f\x44\0\0",
    b"\x0f\x1f\x80\0\0\0\0",
    b"\x0f\x1f\x84\0\0\0\0\0",
    b"\x66\x0f\x1f\x84\0\0\0\0\0",
    b"\x66\x2e\x0f\x1f\x84\0\0\0\0\0",
];

impl Architecture {
    /// Whether the linker may shorten code.
    #[inline]
    pub fn relaxes(self) -> bool {
        self == Self::RiscV64
    }

    /// The alignment that makes functions and loops faster, where it is worth its bytes.
    pub fn preferred_code_alignment(self) -> u64 {
        if self.relaxes() || self == Self::AArch64 { 1 } else { 16 }
    }

    /// Appends `count` bytes of instructions that do nothing.
    pub fn write_nops(self, out: &mut Vec<u8>, mut count: usize) {
        let nops = match self {
            Self::X86_64 => &X86_NOPS,
            Self::RiscV64 => return riscv::write_nops(out, count),
            Self::AArch64 | Self::Amdgpu => {
                let nop: u32 = if self == Self::Amdgpu { 0xbf80_0000 } else { 0xd503_201f };
                out.resize(out.len() + count % 4, 0);
                return out.extend(nop.to_le_bytes().repeat(count / 4));
            }
        };
        while count > 0 {
            let nop = nops[count.min(nops.len()) - 1];
            out.extend_from_slice(nop);
            count -= nop.len();
        }
    }

    pub fn frame_conventions(self) -> FrameConventions {
        match self {
            Self::X86_64 => FrameConventions {
                data_alignment: -8,
                return_address: 16,
                on_entry: &[
                    Cfi::DefCfa { register: 7, offset: 8 },
                    Cfi::Offset { register: 16, offset: -8 },
                ],
            },
            Self::AArch64 => FrameConventions {
                data_alignment: -8,
                return_address: 30,
                on_entry: &[Cfi::DefCfa { register: 31, offset: 0 }],
            },
            Self::Amdgpu => {
                FrameConventions { data_alignment: 4, return_address: 16, on_entry: &[] }
            }
            Self::RiscV64 => FrameConventions {
                data_alignment: -8,
                return_address: 1,
                on_entry: &[Cfi::DefCfa { register: 2, offset: 0 }],
            },
        }
    }

    pub(crate) fn elf_machine(self) -> elf::Machine {
        match self {
            Self::X86_64 => elf::EM_X86_64,
            Self::AArch64 => elf::EM_AARCH64,
            Self::RiscV64 => elf::EM_RISCV,
            Self::Amdgpu => elf::EM_AMDGPU,
        }
    }

    pub fn elf_unwind_section_type(self) -> elf::SectionType {
        match self {
            Self::X86_64 => elf::SHT_X86_64_UNWIND,
            _ => elf::SHT_PROGBITS,
        }
    }

    pub(crate) fn elf_relocation(self, kind: FixupKind) -> Result<elf::RelocationType, Error> {
        let relocation = match self {
            Self::X86_64 => x86_relocation(kind),
            Self::AArch64 => aarch64::relocation(kind),
            Self::RiscV64 => riscv::relocation(kind),
            Self::Amdgpu => crate::fixup::amdgpu::relocation(kind),
        };
        relocation.ok_or(Error::NoRelocation(kind.size()))
    }
}

fn x86_relocation(kind: FixupKind) -> Option<elf::RelocationType> {
    Some(match kind {
        FixupKind::Absolute8 => elf::R_X86_64_8,
        FixupKind::Absolute16 => elf::R_X86_64_16,
        FixupKind::Absolute32 => elf::R_X86_64_32,
        FixupKind::Absolute32Signed => elf::R_X86_64_32S,
        FixupKind::Absolute64 => elf::R_X86_64_64,
        FixupKind::Relative8 => elf::R_X86_64_PC8,
        FixupKind::Relative16 => elf::R_X86_64_PC16,
        FixupKind::Relative32 => elf::R_X86_64_PC32,
        FixupKind::Relative64 => elf::R_X86_64_PC64,
        FixupKind::Plt32 => elf::R_X86_64_PLT32,
        FixupKind::GotRelative32 => elf::R_X86_64_GOTPCREL,
        FixupKind::GotRelative32Relaxable => elf::R_X86_64_GOTPCRELX,
        FixupKind::GotRelative32RexRelaxable => elf::R_X86_64_REX_GOTPCRELX,
        FixupKind::TlsGeneralDynamic => elf::R_X86_64_TLSGD,
        FixupKind::TlsLocalDynamic => elf::R_X86_64_TLSLD,
        FixupKind::TlsModuleOffset32 => elf::R_X86_64_DTPOFF32,
        FixupKind::TlsModuleOffset64 => elf::R_X86_64_DTPOFF64,
        FixupKind::TlsInitialExec => elf::R_X86_64_GOTTPOFF,
        FixupKind::TlsLocalExec => elf::R_X86_64_TPOFF32,
        FixupKind::TlsLocalExec64 => elf::R_X86_64_TPOFF64,
        FixupKind::GotOffset64 => elf::R_X86_64_GOTOFF64,
        _ => return None,
    })
}
