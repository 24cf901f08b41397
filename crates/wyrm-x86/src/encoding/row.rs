//! The notation of the encoding table.
//!
//! A [`Row`] is a pattern for several forms. `R`, `M` and `IMM` take each operand size that the row
//! lists, and `X` and `XM` take each vector length. `expand.rs` makes the forms at compile time.

use super::class::{self, Classes};
use super::form::{Features, Form, MAX_OPERANDS, Map, Opcode, Role, Slot};

// Classes that stand for a different one at each operand size.
pub const R: Classes = 1 << 48;
pub const M: Classes = 1 << 49;
pub const RM: Classes = R | M;
pub const ACCUMULATOR: Classes = 1 << 50;
pub const IMM: Classes = 1 << 51;
pub const SHORT_IMM: Classes = 1 << 52;

// Classes that stand for a different one at each vector length.
pub const X: Classes = 1 << 53;
pub const M_FULL: Classes = 1 << 54;
pub const M_HALF: Classes = 1 << 55;
pub const M_QUARTER: Classes = 1 << 56;
pub const M_EIGHTH: Classes = 1 << 57;
pub const XM: Classes = X | M_FULL;
pub const BY_LENGTH: Classes = XM | M_HALF | M_QUARTER | M_EIGHTH;

// Sets of operand sizes, in which each size in bytes is its own bit.
pub const B: u8 = 1;
pub const W: u8 = 2;
pub const D: u8 = 4;
pub const Q: u8 = 8;
pub const DQ: u8 = D | Q;
pub const WDQ: u8 = W | DQ;
pub const BWDQ: u8 = B | WDQ;

#[derive(Clone, Copy)]
pub struct Spec {
    classes: Classes,
    slot: Slot,
    role: Role,
}

/// An operand goes where its classes suggest: in `r/m` if it can be memory, and so on.
const fn spec(classes: Classes, role: Role) -> Spec {
    use class::*;
    let slot = if classes & (MEMORY | BY_XMM | BY_YMM | M | BY_LENGTH & !X | ST) != 0 {
        Slot::Rm
    } else if classes & (R8 | R16 | R32 | R64 | XMM | YMM | MMX | SEGMENT | CONTROL | DEBUG | R | X)
        != 0
    {
        Slot::Reg
    } else if classes
        & (IMM8 | IMM16 | IMM32 | IMM64 | SIMM8 | SIMM32 | IMM | SHORT_IMM | REL8 | REL32)
        != 0
    {
        Slot::Immediate
    } else {
        Slot::Implied
    };
    Spec { classes, slot, role }
}

pub const fn r(classes: Classes) -> Spec {
    spec(classes, Role::Read)
}

pub const fn w(classes: Classes) -> Spec {
    spec(classes, Role::Write)
}

pub const fn rw(classes: Classes) -> Spec {
    spec(classes, Role::ReadWrite)
}

impl Spec {
    /// The same role for other classes.
    pub const fn of(self, classes: Classes) -> Self {
        spec(classes, self.role)
    }

    pub const fn at(self, slot: Slot) -> Self {
        Self { slot, ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Row {
    pub form: Form,
    /// The operand sizes, or zero if the row is not sized.
    pub sizes: u8,
    /// Whether the 256-bit form came with AVX2 rather than AVX.
    pub is_integer: bool,
    /// Whether the row also stands for the same operation on MMX registers.
    pub has_mmx: bool,
}

/// A row with Intel's operand order. `code` spells the opcode's bytes, such as `0x66_0F38_00`.
pub const fn row<const N: usize>(operands: [Spec; N], code: u32) -> Row {
    let (prefix, map) = match code.to_be_bytes() {
        [prefix, 0x0F, 0x38, _] => (prefix, Map::Escape0F38),
        [prefix, 0x0F, 0x3A, _] => (prefix, Map::Escape0F3A),
        [0, prefix, 0x0F, _] => (prefix, Map::Escape0F),
        [0, 0, prefix, _] => (prefix, Map::Primary),
        _ => panic!("malformed opcode"),
    };
    let mut form = Form {
        classes: [class::ABSENT; MAX_OPERANDS],
        slots: [Slot::Implied; MAX_OPERANDS],
        occupants: [MAX_OPERANDS as u8; Slot::COUNT],
        immediate_size: 0,
        roles: [Role::Read; MAX_OPERANDS],
        count: N as u8,
        opcode: Opcode {
            prefix,
            map,
            byte: code as u8,
            modrm: 0,
            is_16_bit: false,
            w: false,
            is_vex: false,
            is_256_bit: false,
        },
        suffix: [0; 2],
        reads_flags: false,
        writes_flags: false,
        features: Features::empty(),
    };
    let mut index = 0;
    while index < N {
        Spec { classes: form.classes[index], slot: form.slots[index], role: form.roles[index] } =
            operands[index];
        index += 1;
    }
    Row { form, sizes: 0, is_integer: false, has_mmx: false }
}

impl Row {
    /// Repeats the row at these operand sizes. Where bytes are one size of several, their opcode is
    /// one lower.
    pub const fn sizes(mut self, sizes: u8) -> Self {
        self.sizes = sizes;
        self
    }

    /// The manual's `/digit`: an extension of the opcode in the `reg` field.
    pub const fn digit(self, digit: u8) -> Self {
        self.modrm(digit << 3)
    }

    /// A whole ModRM byte that is part of the opcode.
    pub const fn modrm(mut self, byte: u8) -> Self {
        self.form.opcode.modrm = byte;
        self
    }

    pub const fn w1(mut self) -> Self {
        self.form.opcode.w = true;
        self
    }

    pub const fn vex(mut self) -> Self {
        self.form.opcode.is_vex = true;
        self
    }

    pub const fn l256(mut self) -> Self {
        self.form.opcode.is_256_bit = true;
        self
    }

    pub const fn integer(mut self) -> Self {
        self.is_integer = true;
        self
    }

    pub const fn mmx(mut self) -> Self {
        self.has_mmx = true;
        self
    }

    /// The AT&T suffix. In a sized row, the letter of the size follows it.
    pub const fn suffix(mut self, suffix: &str) -> Self {
        self.form.suffix = match *suffix.as_bytes() {
            [letter] => [letter, 0],
            [first, second] => [first, second],
            _ => panic!("a suffix has one or two letters"),
        };
        self
    }

    pub const fn reads_flags(mut self) -> Self {
        self.form.reads_flags = true;
        self
    }

    pub const fn writes_flags(mut self) -> Self {
        self.form.writes_flags = true;
        self
    }

    pub const fn needs(mut self, features: Features) -> Self {
        self.form.features = features;
        self
    }
}

/// One mnemonic of the table.
pub struct Entry {
    /// The name of the variant. A second capital letter starts a remark that is not spelled out.
    pub variant: &'static str,
    /// `None` stands for the VEX counterparts of the previous entry's rows.
    pub rows: Option<&'static [Row]>,
}
