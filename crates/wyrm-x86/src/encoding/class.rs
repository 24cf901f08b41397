//! Operand classes, as bit sets.
//!
//! An operand belongs to every class that could hold it (`%al` is in `R8` and `AL`), and a form
//! accepts a set of classes in each position. So matching an operand is one `and`.

use super::operand::{Mem, Operand};
use super::register::{Reg, RegKind};

pub type Classes = u64;

// The registers come in the order of `RegKind`.
pub const R8: Classes = 1 << 0;
pub const R16: Classes = 1 << 1;
pub const R32: Classes = 1 << 2;
pub const R64: Classes = 1 << 3;
/// No form asks for this or for `LOW_BYTE`. They tell the encoder whether there is a REX prefix.
pub const HIGH_BYTE: Classes = 1 << 4;
pub const XMM: Classes = 1 << 5;
pub const YMM: Classes = 1 << 6;
pub const ST: Classes = 1 << 7;

/// Register zero of each kind is also in the class this many bits up.
const FIRST: u32 = 8;
pub const AL: Classes = R8 << FIRST;
pub const AX: Classes = R16 << FIRST;
pub const XMM0: Classes = XMM << FIRST;
pub const ST0: Classes = ST << FIRST;
pub const CL: Classes = 1 << 16;
pub const DX: Classes = 1 << 17;

pub const M8: Classes = 1 << 18;
pub const M16: Classes = 1 << 19;
pub const M32: Classes = 1 << 20;
pub const M64: Classes = 1 << 21;
pub const M128: Classes = 1 << 22;
pub const M256: Classes = 1 << 23;
pub const M80: Classes = 1 << 24;
const M_OTHER: Classes = 1 << 25;
pub const MEMORY: Classes = M8 | M16 | M32 | M64 | M128 | M256 | M80 | M_OTHER;

/// Numbers that fit when read as signed or as unsigned.
pub const IMM8: Classes = 1 << 26;
pub const IMM16: Classes = 1 << 27;
pub const IMM32: Classes = 1 << 28;
pub const IMM64: Classes = 1 << 29;
/// Numbers that a byte gives when it is sign-extended to 16, 32 or 64 bits.
pub const SIMM8_TO_16: Classes = 1 << 30;
pub const SIMM8_TO_32: Classes = 1 << 31;
pub const SIMM8: Classes = 1 << 32;
pub const SIMM32: Classes = 1 << 33;
pub const ONE: Classes = 1 << 34;
/// The destination of a branch.
pub const REL8: Classes = 1 << 35;
pub const REL32: Classes = 1 << 36;
/// The class of the operands that an instruction does not have.
pub const ABSENT: Classes = 1 << 37;

/// `spl` to `dil`, whose codes mean `ah` to `bh` unless there is a REX prefix.
pub const LOW_BYTE: Classes = 1 << 38;

pub const MMX: Classes = 1 << 39;
pub const SEGMENT: Classes = 1 << 40;
pub const CONTROL: Classes = 1 << 41;
pub const DEBUG: Classes = 1 << 42;
pub const FS: Classes = 1 << 43;
pub const GS: Classes = 1 << 44;
/// Addresses whose index is a vector.
pub const BY_XMM: Classes = 1 << 45;
pub const BY_YMM: Classes = 1 << 46;

/// The classes of each register, by kind and number.
static REGISTERS: [[Classes; 16]; RegKind::Rip as usize + 1] = {
    let mut table = [[0; 16]; RegKind::Rip as usize + 1];
    let mut kind = 0;
    while kind <= RegKind::St as usize {
        table[kind] = [1 << kind; 16];
        table[kind][0] |= 1 << kind << FIRST;
        kind += 1;
    }
    table[RegKind::HighByte as usize] = [R8 | HIGH_BYTE; 16];
    table[RegKind::Mmx as usize] = [MMX; 16];
    table[RegKind::Segment as usize] = [SEGMENT; 16];
    table[RegKind::Segment as usize][Reg::FS.number as usize] |= FS;
    table[RegKind::Segment as usize][Reg::GS.number as usize] |= GS;
    table[RegKind::Control as usize] = [CONTROL; 16];
    table[RegKind::Debug as usize] = [DEBUG; 16];
    table[RegKind::Gpr16 as usize][2] |= DX;
    let [_, cl, _, _, spl, bpl, sil, dil, ..] = &mut table[RegKind::Gpr8 as usize];
    *cl |= CL;
    [*spl, *bpl, *sil, *dil] = [R8 | LOW_BYTE; 4];
    table
};

/// The class of memory operands of `bytes` bytes.
#[inline]
pub const fn memory(bytes: u8) -> Classes {
    match bytes {
        0 => MEMORY,
        1 | 2 | 4 | 8 | 16 | 32 => M8 << bytes.trailing_zeros(),
        10 => M80,
        _ => M_OTHER,
    }
}

/// The size of the field that holds an immediate of these classes.
pub const fn immediate_size(classes: Classes) -> u8 {
    match classes {
        IMM64 => 8,
        IMM32 | SIMM32 | REL32 => 4,
        IMM16 => 2,
        _ => 1,
    }
}

#[inline]
pub fn of(operand: &Operand) -> Classes {
    match *operand {
        Operand::Reg(reg) => REGISTERS[reg.kind as usize][usize::from(reg.number % 16)],
        Operand::Mem(Mem { index: Some(Reg { kind: RegKind::Xmm, .. }), .. }) => BY_XMM,
        Operand::Mem(Mem { index: Some(Reg { kind: RegKind::Ymm, .. }), .. }) => BY_YMM,
        Operand::Mem(mem) => memory(mem.size),
        Operand::Imm(value) => of_number(value),
        Operand::Address(..) => IMM8 | IMM16 | IMM32 | SIMM32 | IMM64 | REL8 | REL32,
    }
}

fn of_number(value: i64) -> Classes {
    const BYTE: Classes = SIMM8 | SIMM8_TO_16 | SIMM8_TO_32 | IMM8 | WORD;
    const WORD: Classes = IMM16 | DOUBLE_WORD;
    const DOUBLE_WORD: Classes = SIMM32 | IMM32 | IMM64;
    match value {
        1 => BYTE | ONE,
        -0x80..0x80 => BYTE,
        0x80..0x100 => IMM8 | WORD,
        0xff80..0x1_0000 => SIMM8_TO_16 | WORD,
        -0x8000..0x1_0000 => WORD,
        -0x8000_0000..0x8000_0000 => DOUBLE_WORD,
        0xffff_ff80..0x1_0000_0000 => SIMM8_TO_32 | IMM32 | IMM64,
        0x8000_0000..0x1_0000_0000 => IMM32 | IMM64,
        _ => IMM64,
    }
}
