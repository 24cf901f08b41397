//! The fields of RISC-V instructions that refer to an address, and the forms of its branches.

use object::elf;

use super::FixupKind;

/// A field of an instruction. A high part is 20 bits, and a low part the signed 12 that remain.
/// Those ending in `Store` are for the format of stores, which splits its immediate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RvField {
    Branch,
    Jump,
    CompressedBranch,
    CompressedJump,
    /// Both halves of an `auipc` and a `jalr`.
    Call,
    High,
    Low,
    LowStore,
    RelativeHigh,
    /// The target is the instruction with the high part.
    RelativeLow,
    RelativeLowStore,
    GotHigh,
    /// No-operations, as many bytes as the addend says, of which the linker keeps enough to align
    /// what follows.
    Padding,
    TlsInitialExecHigh,
    TlsGeneralDynamicHigh,
    TlsLocalExecHigh,
    TlsLocalExecLow,
    TlsLocalExecLowStore,
    /// Marks the addition of the thread pointer.
    TlsLocalExecAdd,
}

impl RvField {
    /// For a branch, the bit of the instruction that each bit of the distance goes to, from bit 1.
    pub(crate) const fn distance_bits(self) -> Option<&'static [u8]> {
        Some(match self {
            Self::Branch => &[8, 9, 10, 11, 25, 26, 27, 28, 29, 30, 7, 31],
            Self::Jump => {
                &[21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 20, 12, 13, 14, 15, 16, 17, 18, 19, 31]
            }
            Self::CompressedBranch => &[3, 4, 10, 11, 2, 5, 6, 12],
            Self::CompressedJump => &[3, 4, 5, 11, 2, 7, 6, 9, 10, 8, 12],
            _ => return None,
        })
    }

    pub(crate) const fn size(self) -> usize {
        if let Self::CompressedBranch | Self::CompressedJump = self { 2 } else { 4 }
    }

    pub(crate) const fn is_thread_local(self) -> bool {
        self as u8 >= Self::TlsInitialExecHigh as u8
    }

    /// Whether the field can store this distance. Only the linker fills in the other fields.
    pub(crate) fn holds(self, value: i64) -> bool {
        let fits = |bits: &[u8]| (-1 << bits.len()..1 << bits.len()).contains(&value);
        value % 2 == 0 && self.distance_bits().is_some_and(fits)
    }

    /// Adds a distance that the field [holds](Self::holds) to an instruction.
    pub(crate) fn store(self, value: i64, instruction: &mut [u8]) {
        let places = self.distance_bits().unwrap_or_default().iter().zip(1..);
        let bits =
            places.fold(0u32, |bits, (to, from)| bits | (((value >> from) as u32 & 1) << to));
        instruction.iter_mut().zip(bits.to_le_bytes()).for_each(|(byte, bits)| *byte |= bits);
    }

    /// The name of the operator that asks for this field in assembly text, as in `%hi(symbol)`.
    pub const fn operator(self) -> Option<&'static str> {
        Some(match self {
            Self::High => "hi",
            Self::Low | Self::LowStore => "lo",
            Self::RelativeHigh => "pcrel_hi",
            Self::RelativeLow | Self::RelativeLowStore => "pcrel_lo",
            Self::GotHigh => "got_pcrel_hi",
            Self::TlsInitialExecHigh => "tls_ie_pcrel_hi",
            Self::TlsGeneralDynamicHigh => "tls_gd_pcrel_hi",
            Self::TlsLocalExecHigh => "tprel_hi",
            Self::TlsLocalExecLow | Self::TlsLocalExecLowStore => "tprel_lo",
            Self::TlsLocalExecAdd => "tprel_add",
            _ => return None,
        })
    }

    /// The fixup for this field. If `relaxes`, the linker may shorten the sequences that it can.
    pub const fn fixup(self, relaxes: bool) -> FixupKind {
        let is_fixed = self.distance_bits().is_some()
            || matches!(self, Self::TlsInitialExecHigh | Self::TlsGeneralDynamicHigh);
        if relaxes && !is_fixed { FixupKind::Relaxable(self) } else { FixupKind::RiscV(self) }
    }
}

/// The forms of a branch or jump, from the shortest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Compressed,
    Plain,
    /// The opposite branch, over a jump.
    OverJump,
}

/// A `jal` or a conditional branch whose form depends on how far it goes.
#[derive(Debug, Clone, Copy)]
pub struct RvBranch {
    instruction: u32,
    /// Zero if it has no compressed form.
    compressed: u16,
    reach: Reach,
}

const JAL: u32 = 0x6f;

impl RvBranch {
    /// Both encodings have a distance of zero.
    pub fn new(instruction: u32, compressed: Option<u16>) -> Self {
        let reach = if compressed.is_some() { Reach::Compressed } else { Reach::Plain };
        Self { instruction, compressed: compressed.unwrap_or(0), reach }
    }

    fn is_jump(self) -> bool {
        self.instruction & 0x7f == JAL
    }

    /// The next longer form, if there is one.
    pub(crate) fn grown(self) -> Option<Self> {
        let reach = match self.reach {
            Reach::Compressed => Reach::Plain,
            Reach::Plain if !self.is_jump() => Reach::OverJump,
            _ => return None,
        };
        Some(Self { reach, ..self })
    }

    /// The field for the distance, and the offset of its instruction, which comes last.
    pub(crate) fn field(self) -> (RvField, u64) {
        match (self.reach, self.is_jump()) {
            (Reach::Compressed, true) => (RvField::CompressedJump, 0),
            (Reach::Compressed, false) => (RvField::CompressedBranch, 0),
            (Reach::Plain, true) => (RvField::Jump, 0),
            (Reach::Plain, false) => (RvField::Branch, 0),
            (Reach::OverJump, _) => (RvField::Jump, if self.compressed == 0 { 4 } else { 2 }),
        }
    }

    pub(crate) fn length(self) -> u64 {
        let (field, offset) = self.field();
        offset + field.size() as u64
    }

    pub(crate) fn write(self, out: &mut Vec<u8>) {
        let (start, (_, offset)) = (out.len(), self.field());
        let negates = self.reach == Reach::OverJump;
        let field = if self.reach == Reach::Compressed || offset == 2 {
            out.extend((self.compressed ^ u16::from(negates) << 13).to_le_bytes());
            RvField::CompressedBranch
        } else {
            out.extend((self.instruction ^ u32::from(negates) << 12).to_le_bytes());
            RvField::Branch
        };
        if negates {
            field.store(self.length() as i64, &mut out[start..]);
            out.extend(JAL.to_le_bytes());
        }
    }
}

/// An odd byte is not code, and the one compressed instruction comes first.
pub(crate) fn write_nops(out: &mut Vec<u8>, count: usize) {
    out.extend(&[0, 1, 0][1 - count % 2..1 + (count & 2)]);
    out.extend(0x13u32.to_le_bytes().repeat(count / 4));
}

/// The relocations that add one address to a field of this size, and subtract another.
pub(crate) fn difference(size: usize) -> [elf::RelocationType; 2] {
    match size {
        1 => [elf::R_RISCV_ADD8, elf::R_RISCV_SUB8],
        2 => [elf::R_RISCV_ADD16, elf::R_RISCV_SUB16],
        4 => [elf::R_RISCV_ADD32, elf::R_RISCV_SUB32],
        _ => [elf::R_RISCV_ADD64, elf::R_RISCV_SUB64],
    }
}

pub(crate) fn relocation(kind: FixupKind) -> Option<elf::RelocationType> {
    use RvField::*;
    Some(match kind {
        FixupKind::Absolute32 => elf::R_RISCV_32,
        FixupKind::Absolute64 => elf::R_RISCV_64,
        FixupKind::Relative32 => elf::R_RISCV_32_PCREL,
        FixupKind::TlsModuleOffset32 => elf::R_RISCV_TLS_DTPREL32,
        FixupKind::TlsModuleOffset64 => elf::R_RISCV_TLS_DTPREL64,
        FixupKind::RiscV(field) | FixupKind::Relaxable(field) => match field {
            Branch => elf::R_RISCV_BRANCH,
            Jump => elf::R_RISCV_JAL,
            CompressedBranch => elf::R_RISCV_RVC_BRANCH,
            CompressedJump => elf::R_RISCV_RVC_JUMP,
            Call => elf::R_RISCV_CALL_PLT,
            High => elf::R_RISCV_HI20,
            Low => elf::R_RISCV_LO12_I,
            LowStore => elf::R_RISCV_LO12_S,
            RelativeHigh => elf::R_RISCV_PCREL_HI20,
            RelativeLow => elf::R_RISCV_PCREL_LO12_I,
            RelativeLowStore => elf::R_RISCV_PCREL_LO12_S,
            GotHigh => elf::R_RISCV_GOT_HI20,
            Padding => elf::R_RISCV_ALIGN,
            TlsInitialExecHigh => elf::R_RISCV_TLS_GOT_HI20,
            TlsGeneralDynamicHigh => elf::R_RISCV_TLS_GD_HI20,
            TlsLocalExecHigh => elf::R_RISCV_TPREL_HI20,
            TlsLocalExecLow => elf::R_RISCV_TPREL_LO12_I,
            TlsLocalExecLowStore => elf::R_RISCV_TPREL_LO12_S,
            TlsLocalExecAdd => elf::R_RISCV_TPREL_ADD,
        },
        _ => return None,
    })
}
