//! A form: one way to encode a mnemonic, for one shape of operands.

use super::class::{self, Classes};

pub const MAX_OPERANDS: usize = 4;

/// What an instruction does with an operand. For memory this describes the bytes addressed; the
/// registers of the address are always read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    ReadWrite,
}

bitflags::bitflags! {
    /// Extensions to the x86-64 baseline, which includes x87 and SSE2.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub struct Features: u32 {
        const SSE3 = 1 << 0;
        const SSSE3 = 1 << 1;
        const SSE41 = 1 << 2;
        const SSE42 = 1 << 3;
        const POPCNT = 1 << 4;
        const CX16 = 1 << 5;
        const SAHF = 1 << 6;
        const AVX = 1 << 7;
        const AVX2 = 1 << 8;
        const FMA = 1 << 9;
        const F16C = 1 << 10;
        const BMI1 = 1 << 11;
        const BMI2 = 1 << 12;
        const LZCNT = 1 << 13;
        const MOVBE = 1 << 14;
        const XSAVE = 1 << 15;
        const AES = 1 << 16;
        const PCLMUL = 1 << 17;
        const SHA = 1 << 18;
        const ADX = 1 << 19;
        const RDRAND = 1 << 20;
        const RDSEED = 1 << 21;
        const PRFCHW = 1 << 22;
        const FSGSBASE = 1 << 23;
        /// One of the extensions that only assembly source can ask for.
        const OTHER = 1 << 24;
    }
}

/// Where an operand goes in the encoding.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    /// The `reg` field of the ModRM byte.
    Reg,
    /// The `r/m` field of the ModRM byte.
    Rm,
    /// The `vvvv` field of the VEX prefix.
    Vvvv,
    /// The low three bits of the opcode.
    InOpcode,
    /// The bytes at the end: a number, the distance to a branch's destination, or a register in the
    /// high four bits.
    Immediate,
    /// Nowhere: the opcode implies it.
    Implied,
}

impl Slot {
    pub const COUNT: usize = Self::Implied as usize + 1;
}

/// The opcode maps, numbered as in the VEX prefix.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Map {
    Primary,
    Escape0F,
    Escape0F38,
    Escape0F3A,
}

/// Everything in an encoding that does not depend on the operands.
#[derive(Debug, Clone, Copy)]
pub struct Opcode {
    /// A prefix that is part of the opcode (`66`, `F2`, `F3` or x87's `9B`), or zero.
    pub prefix: u8,
    pub map: Map,
    pub byte: u8,
    /// The fixed bits of the ModRM byte. With no operand there and no bits, there is no such byte.
    pub modrm: u8,
    pub is_16_bit: bool,
    /// The W bit of REX or VEX, which mostly selects 64-bit operands.
    pub w: bool,
    pub is_vex: bool,
    pub is_256_bit: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Form {
    pub(super) classes: [Classes; MAX_OPERANDS],
    pub(super) slots: [Slot; MAX_OPERANDS],
    /// The inverse of `slots`: the index of the operand in each slot, or else `MAX_OPERANDS`.
    pub(super) occupants: [u8; Slot::COUNT],
    pub(super) immediate_size: u8,
    pub(super) roles: [Role; MAX_OPERANDS],
    pub(super) count: u8,
    pub(super) opcode: Opcode,
    /// What AT&T syntax appends to the mnemonic, padded with zeros.
    pub(super) suffix: [u8; 2],
    pub(super) reads_flags: bool,
    pub(super) writes_flags: bool,
    pub(super) features: Features,
}

impl Form {
    /// The role of each explicit operand. Implicit ones, such as `rax` and `rdx` of `div`, are the
    /// caller's concern.
    pub fn roles(&self) -> &[Role] {
        &self.roles[..self.count.into()]
    }

    pub fn reads_flags(&self) -> bool {
        self.reads_flags
    }

    /// Whether any status flag may change.
    pub fn writes_flags(&self) -> bool {
        self.writes_flags
    }

    pub fn features(&self) -> Features {
        self.features
    }

    /// How many bytes a memory operand has: zero if any size will do, `None` if there can be none.
    pub fn memory_size(&self) -> Option<u8> {
        let accepted = self.memory_classes();
        [0, 1, 2, 4, 8, 10, 16, 32].into_iter().find(|&size| class::memory(size) == accepted)
    }

    pub(super) fn memory_classes(&self) -> Classes {
        self.classes.iter().fold(0, |all, classes| all | classes) & class::MEMORY
    }

    #[inline]
    pub(super) fn accepts(&self, operands: &[Classes; MAX_OPERANDS]) -> bool {
        self.classes.iter().zip(operands).all(|(accepted, operand)| accepted & operand != 0)
    }

    /// Whether the operand is the destination of a branch.
    pub(super) fn is_relative(&self) -> bool {
        self.classes[0] & (class::REL8 | class::REL32) != 0
    }

    pub(super) fn suffix(&self) -> &[u8] {
        &self.suffix[..self.suffix.iter().filter(|&&letter| letter != 0).count()]
    }
}
