//! Call-frame information: how an unwinder finds the caller's registers at each instruction.

use std::fmt;

use crate::fixup::{Label, SymbolId};

/// Pointer encoding of unwind tables: four signed bytes, relative to the field.
pub(crate) const RELATIVE_POINTER: u8 = 0x1b;
/// As `RELATIVE_POINTER`, to a word that holds the real address.
pub(crate) const INDIRECT_POINTER: u8 = 0x9b;

/// What exception handling needs to know about a function.
#[derive(Debug, Clone, Copy, Default)]
pub struct Frame {
    /// The personality routine itself. The object adds the pointer that the table refers to.
    pub personality: Option<SymbolId>,
    /// The language-specific data, in the chunk's exception table.
    pub language_data: Option<Label>,
    /// The program needs no rules. If that is so for every frame, they go in `.debug_frame`.
    pub is_for_debugger: bool,
}

/// A change to the unwinding rules. Registers are DWARF numbers, and the CFA (canonical frame
/// address) is the value that the stack pointer had before the call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cfi {
    /// The CFA is `register + offset`.
    DefCfa {
        register: u16,
        offset: u32,
    },
    DefCfaRegister(u16),
    DefCfaOffset(u32),
    /// The register is saved at `CFA + offset`.
    Offset {
        register: u16,
        offset: i32,
    },
    /// The register holds the caller's value again.
    Restore(u16),
    /// On AArch64: the return address has been signed, or is signed no longer.
    ToggleSigning,
    RememberState,
    RestoreState,
}

/// The part of the rules that all functions of an architecture share.
pub struct FrameConventions {
    pub data_alignment: i32,
    pub return_address: u8,
    pub on_entry: &'static [Cfi],
}

impl Cfi {
    /// Appends the `DW_CFA_*` instruction.
    pub fn encode(self, conventions: &FrameConventions, out: &mut Vec<u8>) {
        let mut put = |opcode: u8, operands: &[u32]| {
            out.push(opcode);
            operands.iter().for_each(|&operand| write_uleb128(out, operand.into()));
        };
        match self {
            Self::DefCfa { register, offset } => put(0x0c, &[register.into(), offset]),
            Self::DefCfaRegister(register) => put(0x0d, &[register.into()]),
            Self::DefCfaOffset(offset) => put(0x0e, &[offset]),
            Self::Offset { register, offset } => match offset / conventions.data_alignment {
                slots @ 0.. if register < 64 => put(0x80 | register as u8, &[slots as u32]),
                slots => {
                    put(0x11, &[register.into()]);
                    write_sleb128(out, slots.into());
                }
            },
            Self::Restore(register @ ..64) => put(0xc0 | register as u8, &[]),
            Self::Restore(register) => put(0x06, &[register.into()]),
            Self::ToggleSigning => put(0x2d, &[]),
            Self::RememberState => put(0x0a, &[]),
            Self::RestoreState => put(0x0b, &[]),
        }
    }
}

impl fmt::Display for Cfi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DefCfa { register, offset } => write!(f, ".cfi_def_cfa {register}, {offset}"),
            Self::DefCfaRegister(register) => write!(f, ".cfi_def_cfa_register {register}"),
            Self::DefCfaOffset(offset) => write!(f, ".cfi_def_cfa_offset {offset}"),
            Self::Offset { register, offset } => write!(f, ".cfi_offset {register}, {offset}"),
            Self::Restore(register) => write!(f, ".cfi_restore {register}"),
            Self::ToggleSigning => f.write_str(".cfi_negate_ra_state"),
            Self::RememberState => f.write_str(".cfi_remember_state"),
            Self::RestoreState => f.write_str(".cfi_restore_state"),
        }
    }
}

#[inline]
pub fn write_uleb128(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[inline]
pub fn write_sleb128(out: &mut Vec<u8>, mut value: i64) {
    while !(-0x40..0x40).contains(&value) {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8 & 0x7f);
}
