//! The fields of AArch64 instructions that refer to an address.

use object::elf;

use super::FixupKind;

/// The kind of operand that a field is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum A64Slot {
    Call,
    Jump,
    /// Of `b.cond` and `cbz`.
    Branch,
    /// Of `tbz`.
    Test,
    /// Of a load from a label.
    Literal,
    /// Of `adr` and `adrp`.
    Address,
    Page,
    /// The immediate of `add`.
    Sum,
    /// The offset of a load or store, with the logarithm of its size.
    Access(u8),
    /// Of `movz` and `movk`.
    Move,
    Keep,
    /// It only marks an instruction for the linker.
    Mark,
}

macro_rules! fields {
    ($($field:ident $slot:ident $(($size:literal))? $operator:literal $bits:tt $relocation:ident,)*) => {
        /// A field of a four-byte instruction. A page is 4 KiB, and counts from the instruction's own.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum A64Field {
            $($field,)*
        }

        const FIELDS: &[(A64Field, A64Slot, &str, u32, elf::RelocationType)] =
            &[$((A64Field::$field, A64Slot::$slot $(($size))?, $operator, $bits << 21, elf::$relocation),)*];
    };
}

// The operator that asks for a field in text, and what that sets in bits 21 and 22: the shift of the
// immediate. The order matters to the ranges below.
fields! {
    Call Call "" 0 R_AARCH64_CALL26,
    Jump Jump "" 0 R_AARCH64_JUMP26,
    Branch Branch "" 0 R_AARCH64_CONDBR19,
    TestBranch Test "" 0 R_AARCH64_TSTBR14,
    Literal Literal "" 0 R_AARCH64_LD_PREL_LO19,
    Address Address "" 0 R_AARCH64_ADR_PREL_LO21,
    Page Page "" 0 R_AARCH64_ADR_PREL_PG_HI21,
    NamedPage Page "pg_hi21" 0 R_AARCH64_ADR_PREL_PG_HI21,
    Low1 Access(0) "lo12" 0 R_AARCH64_LDST8_ABS_LO12_NC,
    Low2 Access(1) "lo12" 0 R_AARCH64_LDST16_ABS_LO12_NC,
    Low4 Access(2) "lo12" 0 R_AARCH64_LDST32_ABS_LO12_NC,
    Low8 Access(3) "lo12" 0 R_AARCH64_LDST64_ABS_LO12_NC,
    Low16 Access(4) "lo12" 0 R_AARCH64_LDST128_ABS_LO12_NC,
    Low Sum "lo12" 0 R_AARCH64_ADD_ABS_LO12_NC,
    Number12 Sum "" 0 R_AARCH64_NONE,
    Number16 Move "" 0 R_AARCH64_NONE,
    Quarter0 Move "abs_g0" 0 R_AARCH64_MOVW_UABS_G0,
    Quarter1 Move "abs_g1" 1 R_AARCH64_MOVW_UABS_G1,
    Quarter2 Move "abs_g2" 2 R_AARCH64_MOVW_UABS_G2,
    Quarter3 Move "abs_g3" 3 R_AARCH64_MOVW_UABS_G3,
    MovedPart0 Move "abs_g0_nc" 0 R_AARCH64_MOVW_UABS_G0_NC,
    Part0 Keep "abs_g0_nc" 0 R_AARCH64_MOVW_UABS_G0_NC,
    Part1 Keep "abs_g1_nc" 1 R_AARCH64_MOVW_UABS_G1_NC,
    Part2 Keep "abs_g2_nc" 2 R_AARCH64_MOVW_UABS_G2_NC,
    Part3 Keep "abs_g3" 3 R_AARCH64_MOVW_UABS_G3,
    GotPage Page "got" 0 R_AARCH64_ADR_GOT_PAGE,
    GotLow Access(3) "got_lo12" 0 R_AARCH64_LD64_GOT_LO12_NC,
    GotLiteral Literal "got" 0 R_AARCH64_GOT_LD_PREL19,
    GotPageOffset Access(3) "gotpage_lo15" 0 R_AARCH64_LD64_GOTPAGE_LO15,
    TlsDescriptorPage Page "tlsdesc" 0 R_AARCH64_TLSDESC_ADR_PAGE21,
    TlsDescriptorLoad Access(3) "tlsdesc_lo12" 0 R_AARCH64_TLSDESC_LD64_LO12,
    TlsDescriptorLow Sum "tlsdesc_lo12" 0 R_AARCH64_TLSDESC_ADD_LO12,
    TlsDescriptorCall Mark "" 0 R_AARCH64_TLSDESC_CALL,
    TlsGeneralDynamicPage Page "tlsgd" 0 R_AARCH64_TLSGD_ADR_PAGE21,
    TlsGeneralDynamicLow Sum "tlsgd_lo12" 0 R_AARCH64_TLSGD_ADD_LO12_NC,
    TlsModuleHigh Sum "dtprel_hi12" 2 R_AARCH64_TLSLD_ADD_DTPREL_HI12,
    TlsModuleLow Sum "dtprel_lo12_nc" 0 R_AARCH64_TLSLD_ADD_DTPREL_LO12_NC,
    TlsInitialExecPage Page "gottprel" 0 R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
    TlsInitialExecLow Access(3) "gottprel_lo12" 0 R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC,
    TlsLocalExecHigh Sum "tprel_hi12" 2 R_AARCH64_TLSLE_ADD_TPREL_HI12,
    TlsLocalExecLow Sum "tprel_lo12_nc" 0 R_AARCH64_TLSLE_ADD_TPREL_LO12_NC,
    TlsLocalExecSmall Sum "tprel_lo12" 0 R_AARCH64_TLSLE_ADD_TPREL_LO12,
    TlsLocalExecQuarter1 Move "tprel_g1" 1 R_AARCH64_TLSLE_MOVW_TPREL_G1,
    TlsLocalExecPart0 Keep "tprel_g0_nc" 0 R_AARCH64_TLSLE_MOVW_TPREL_G0_NC,
}

impl A64Field {
    /// The field that `:operator:` asks for in this kind of operand.
    pub fn find(slot: A64Slot, operator: &[u8]) -> Option<Self> {
        FIELDS.iter().find(|it| it.1 == slot && it.2.as_bytes() == operator).map(|it| it.0)
    }

    /// The offset in the page, for an access with this logarithm of a size.
    pub fn low(size: u8) -> Self {
        FIELDS[Self::Low1 as usize + usize::from(size)].0
    }

    /// What goes between colons before a symbol, in assembly text, to ask for this field.
    pub const fn operator(self) -> &'static str {
        FIELDS[self as usize].2
    }

    /// The bits that an instruction with this field must have besides.
    pub const fn implied_bits(self) -> u32 {
        FIELDS[self as usize].3
    }

    pub(crate) const fn is_distance(self) -> bool {
        self as u8 <= Self::Address as u8
    }

    /// Whether it can hold a plain number, rather than only part of an address.
    pub const fn takes_number(self) -> bool {
        self as u8 >= Self::Low as u8 && self as u8 <= Self::Part3 as u8
    }

    pub(crate) const fn needs_only_address(self) -> bool {
        (self as u8) < Self::GotPage as u8
    }

    pub(crate) const fn is_thread_local(self) -> bool {
        self as u8 >= Self::TlsDescriptorPage as u8
    }

    /// The bits that stand for a distance or a number, if it fits. Only the linker fills in the
    /// other fields.
    pub(crate) fn bits(self, value: i64) -> Option<u32> {
        use A64Field::*;
        let instructions = |lowest: u32, width: u32| {
            let fits = value % 4 == 0 && (-2 << width..2 << width).contains(&value);
            fits.then_some(((value >> 2) as u32 & ((1 << width) - 1)) << lowest)
        };
        let quarter = value as u64 >> (self.implied_bits() >> 17);
        match self {
            Call | Jump => instructions(0, 26),
            Branch | Literal => instructions(5, 19),
            TestBranch => instructions(5, 14),
            Address => Some(Branch.bits(value & !3)? | (value as u32 & 3) << 29),
            Low => Some((value as u32 & 0xfff) << 10),
            Number12 => (0..4096).contains(&value).then_some((value as u32) << 10),
            Number16 | Quarter0 | Quarter1 | Quarter2 | Quarter3 => {
                u16::try_from(quarter).ok().map(|it| u32::from(it) << 5)
            }
            MovedPart0 | Part0 | Part1 | Part2 | Part3 => Some(u32::from(quarter as u16) << 5),
            _ => None,
        }
    }

    /// Adds a value that has [bits](Self::bits) to an instruction.
    pub(crate) fn store(self, value: i64, instruction: &mut [u8]) {
        let bits = self.bits(value).unwrap_or_default().to_le_bytes();
        instruction.iter_mut().zip(bits).for_each(|(byte, bits)| *byte |= bits);
    }
}

pub(crate) fn relocation(kind: FixupKind) -> Option<elf::RelocationType> {
    Some(match kind {
        FixupKind::Absolute16 => elf::R_AARCH64_ABS16,
        FixupKind::Absolute32 => elf::R_AARCH64_ABS32,
        FixupKind::Absolute64 => elf::R_AARCH64_ABS64,
        FixupKind::Relative16 => elf::R_AARCH64_PREL16,
        FixupKind::Relative32 => elf::R_AARCH64_PREL32,
        FixupKind::Relative64 => elf::R_AARCH64_PREL64,
        FixupKind::A64(A64Field::Number12 | A64Field::Number16) => return None,
        FixupKind::A64(field) => FIELDS[field as usize].4,
        _ => return None,
    })
}
