//! The fields of AArch64 instructions that refer to an address.

use object::elf;

use crate::fixup::FixupKind;

/// A field of a four-byte instruction. A page is 4 KiB, and counts from the instruction's own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum A64Field {
    Call,
    Jump,
    /// Of `b.cond` and `cbz`.
    Branch,
    /// Of `tbz`.
    TestBranch,
    Page,
    /// The offset in the page, for `add` and for loads of 4, 8 and 16 bytes.
    Low,
    Low4,
    Low8,
    Low16,
    GotPage,
    GotLow,
    TlsDescriptorPage,
    TlsDescriptorLoad,
    TlsDescriptorLow,
    TlsDescriptorCall,
    TlsInitialExecPage,
    TlsInitialExecLow,
    TlsLocalExecHigh,
    TlsLocalExecLow,
}

impl A64Field {
    /// The lowest bit and the width of a branch's distance, which counts instructions.
    pub(crate) const fn distance_bits(self) -> Option<(u32, u32)> {
        match self {
            Self::Call | Self::Jump => Some((0, 26)),
            Self::Branch => Some((5, 19)),
            Self::TestBranch => Some((5, 14)),
            _ => None,
        }
    }

    pub(crate) const fn needs_only_address(self) -> bool {
        (self as u8) < Self::GotPage as u8
    }

    pub(crate) const fn is_thread_local(self) -> bool {
        self as u8 >= Self::TlsDescriptorPage as u8
    }

    /// Whether the field can store this distance. Only the linker fills in the other fields.
    pub(crate) fn holds(self, value: i64) -> bool {
        self.distance_bits()
            .is_some_and(|(_, width)| value % 4 == 0 && (-2 << width..2 << width).contains(&value))
    }

    /// Adds a distance that the field [holds](Self::holds) to an instruction.
    pub(crate) fn store(self, value: i64, instruction: &mut [u8]) {
        let (lowest, width) = self.distance_bits().unwrap_or_default();
        let bits = ((value >> 2) as u32 & ((1 << width) - 1)) << lowest;
        instruction.iter_mut().zip(bits.to_le_bytes()).for_each(|(byte, bits)| *byte |= bits);
    }

    /// What precedes a symbol in assembly text to ask for this field.
    pub const fn prefix(self) -> &'static str {
        match self {
            Self::Low | Self::Low4 | Self::Low8 | Self::Low16 => ":lo12:",
            Self::GotPage => ":got:",
            Self::GotLow => ":got_lo12:",
            Self::TlsDescriptorPage => ":tlsdesc:",
            Self::TlsDescriptorLoad | Self::TlsDescriptorLow => ":tlsdesc_lo12:",
            Self::TlsInitialExecPage => ":gottprel:",
            Self::TlsInitialExecLow => ":gottprel_lo12:",
            Self::TlsLocalExecHigh => ":tprel_hi12:",
            Self::TlsLocalExecLow => ":tprel_lo12_nc:",
            _ => "",
        }
    }
}

pub(crate) fn relocation(kind: FixupKind) -> Option<elf::RelocationType> {
    use A64Field::*;
    Some(match kind {
        FixupKind::Absolute16 => elf::R_AARCH64_ABS16,
        FixupKind::Absolute32 => elf::R_AARCH64_ABS32,
        FixupKind::Absolute64 => elf::R_AARCH64_ABS64,
        FixupKind::Relative16 => elf::R_AARCH64_PREL16,
        FixupKind::Relative32 => elf::R_AARCH64_PREL32,
        FixupKind::Relative64 => elf::R_AARCH64_PREL64,
        FixupKind::A64(field) => match field {
            Call => elf::R_AARCH64_CALL26,
            Jump => elf::R_AARCH64_JUMP26,
            Branch => elf::R_AARCH64_CONDBR19,
            TestBranch => elf::R_AARCH64_TSTBR14,
            Page => elf::R_AARCH64_ADR_PREL_PG_HI21,
            Low => elf::R_AARCH64_ADD_ABS_LO12_NC,
            Low4 => elf::R_AARCH64_LDST32_ABS_LO12_NC,
            Low8 => elf::R_AARCH64_LDST64_ABS_LO12_NC,
            Low16 => elf::R_AARCH64_LDST128_ABS_LO12_NC,
            GotPage => elf::R_AARCH64_ADR_GOT_PAGE,
            GotLow => elf::R_AARCH64_LD64_GOT_LO12_NC,
            TlsDescriptorPage => elf::R_AARCH64_TLSDESC_ADR_PAGE21,
            TlsDescriptorLoad => elf::R_AARCH64_TLSDESC_LD64_LO12,
            TlsDescriptorLow => elf::R_AARCH64_TLSDESC_ADD_LO12,
            TlsDescriptorCall => elf::R_AARCH64_TLSDESC_CALL,
            TlsInitialExecPage => elf::R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
            TlsInitialExecLow => elf::R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC,
            TlsLocalExecHigh => elf::R_AARCH64_TLSLE_ADD_TPREL_HI12,
            TlsLocalExecLow => elf::R_AARCH64_TLSLE_ADD_TPREL_LO12_NC,
        },
        _ => return None,
    })
}
