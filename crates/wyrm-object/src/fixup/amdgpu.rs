//! The fields of AMDGPU instructions that refer to an address.

use object::elf;

use super::FixupKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum AmdField {
    /// The low half of a branch, which counts words from the next instruction.
    Branch,
    /// The two words of the distance to the target.
    Low,
    High,
    /// The same for the target's entry in the global offset table.
    GotLow,
    GotHigh,
}

impl AmdField {
    /// What follows a symbol in assembly text.
    pub const fn modifier(self) -> &'static str {
        ["", "@rel32@lo", "@rel32@hi", "@gotpcrel32@lo", "@gotpcrel32@hi"][self as usize]
    }

    /// Whether the field can store this distance. Only a linker fills in the other fields.
    pub(crate) fn holds(self, value: i64) -> bool {
        self == Self::Branch && value % 4 == 0 && i16::try_from(value / 4 - 1).is_ok()
    }

    pub(crate) fn store(self, value: i64, instruction: &mut [u8]) {
        instruction[..2].copy_from_slice(&((value / 4 - 1) as i16).to_le_bytes());
    }
}

/// The kinds of field that a linker can fill in, by the number of their relocation.
pub const AMD_RELOCATIONS: [(FixupKind, u32); 9] = [
    (FixupKind::Absolute64, 3),
    (FixupKind::Relative32, 4),
    (FixupKind::Relative64, 5),
    (FixupKind::Absolute32, 6),
    (FixupKind::Amd(AmdField::GotLow), 8),
    (FixupKind::Amd(AmdField::GotHigh), 9),
    (FixupKind::Amd(AmdField::Low), 10),
    (FixupKind::Amd(AmdField::High), 11),
    (FixupKind::Amd(AmdField::Branch), 14),
];

pub(crate) fn relocation(kind: FixupKind) -> Option<elf::RelocationType> {
    AMD_RELOCATIONS.iter().find(|row| row.0 == kind).map(|row| elf::RelocationType(row.1))
}
