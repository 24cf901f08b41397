//! The shapes of rows that many instructions share.

use super::class::*;
use super::form::Features;
use super::form::Slot::{Rm, Vvvv};
use super::row::*;

/// `add` and its seven relatives, which differ only in three bits of the opcode.
pub const fn arithmetic(destination: Spec, digit: u8) -> [Row; 5] {
    let base = (digit as u32) << 3;
    [
        row([destination, r(R)], base + 1).sizes(BWDQ).writes_flags(),
        row([destination.of(R), r(RM)], base + 3).sizes(BWDQ).writes_flags(),
        row([destination, r(SHORT_IMM)], 0x83).digit(digit).sizes(WDQ).writes_flags(),
        row([destination.of(ACCUMULATOR), r(IMM)], base + 5).sizes(BWDQ).writes_flags(),
        row([destination, r(IMM)], 0x81).digit(digit).sizes(BWDQ).writes_flags(),
    ]
}

pub const fn with_carry<const N: usize>(mut rows: [Row; N]) -> [Row; N] {
    let mut index = 0;
    while index < N {
        rows[index] = rows[index].reads_flags();
        index += 1;
    }
    rows
}

pub const fn shift(digit: u8) -> [Row; 3] {
    [
        row([rw(RM), r(ONE)], 0xD1).digit(digit).sizes(BWDQ).writes_flags(),
        row([rw(RM), r(IMM8)], 0xC1).digit(digit).sizes(BWDQ).writes_flags(),
        row([rw(RM), r(CL)], 0xD3).digit(digit).sizes(BWDQ).writes_flags(),
    ]
}

pub const fn double_shift(code: u32) -> [Row; 2] {
    [
        row([rw(RM), r(R), r(IMM8)], code).sizes(WDQ).writes_flags(),
        row([rw(RM), r(R), r(CL)], code + 1).sizes(WDQ).writes_flags(),
    ]
}

pub const fn bit_test(bits: Spec, digit: u8) -> [Row; 2] {
    [
        row([bits, r(R)], 0x0F_83 + 8 * digit as u32).sizes(WDQ).writes_flags(),
        row([bits, r(IMM8)], 0x0F_BA).digit(digit).sizes(WDQ).writes_flags(),
    ]
}

pub const fn count_bits(code: u32) -> Row {
    row([w(R), r(RM)], code).sizes(WDQ).writes_flags()
}

pub const fn three_operand(code: u32) -> Row {
    row([w(R), r(R).at(Vvvv), r(RM)], code).vex().sizes(DQ)
}

pub const fn by_count(code: u32) -> Row {
    row([w(R), r(RM), r(R).at(Vvvv)], code).vex().sizes(DQ)
}

pub const fn lowest_bit(digit: u8) -> Row {
    row([w(R).at(Vvvv), r(RM)], 0x0F38_F3)
        .digit(digit)
        .vex()
        .sizes(DQ)
        .writes_flags()
        .needs(Features::BMI1)
}

/// Only the long form is listed: the chunk shortens jumps to near labels.
pub const fn jump_if(condition: u32) -> [Row; 1] {
    [row([r(REL32)], 0x0F_80 + condition).reads_flags()]
}

pub const fn set_if(condition: u32) -> [Row; 1] {
    [row([w(R8 | M8)], 0x0F_90 + condition).reads_flags()]
}

pub const fn move_if(condition: u32) -> [Row; 1] {
    [row([rw(R), r(RM)], 0x0F_40 + condition).sizes(WDQ).reads_flags()]
}

/// An instruction of an extension that code generation never uses.
pub const fn other<const N: usize>(operands: [Spec; N], code: u32) -> Row {
    row(operands, code).needs(Features::OTHER)
}

pub const fn store_selector(digit: u8) -> [Row; 2] {
    [
        row([w(R).at(Rm)], 0x0F_00).digit(digit).sizes(W | D),
        row([w(M16)], 0x0F_00).digit(digit).suffix("w"),
    ]
}

/// An x87 instruction without operands. The last byte of `code` is a fixed ModRM byte.
pub const fn x87(code: u32) -> Row {
    row([], code >> 8).modrm(code as u8)
}

/// With `st(i)` as the destination, subtraction and division swap digits with their reverses.
const fn reversed(digit: u8) -> u8 {
    if digit >= 4 { digit ^ 1 } else { digit }
}

pub const fn x87_arithmetic(digit: u8) -> [Row; 5] {
    [
        row([rw(ST0), r(ST)], 0xD8).digit(digit),
        row([rw(ST), r(ST0)], 0xDC).digit(reversed(digit)),
        row([r(ST)], 0xD8).digit(digit),
        row([r(M32)], 0xD8).digit(digit).suffix("s"),
        row([r(M64)], 0xDC).digit(digit).suffix("l"),
    ]
}

pub const fn x87_arithmetic_and_pop(digit: u8) -> [Row; 3] {
    let digit = reversed(digit);
    [
        row([rw(ST), r(ST0)], 0xDE).digit(digit),
        row([rw(ST)], 0xDE).digit(digit),
        row([], 0xDE).modrm(0xC1 | digit << 3),
    ]
}

pub const fn x87_integer_arithmetic(digit: u8) -> [Row; 2] {
    [row([r(M16)], 0xDE).digit(digit).suffix("s"), row([r(M32)], 0xDA).digit(digit).suffix("l")]
}

pub const fn x87_compare(code: u32, digit: u8) -> [Row; 3] {
    [
        row([r(ST0), r(ST)], code).digit(digit).writes_flags(),
        row([r(ST)], code).digit(digit).writes_flags(),
        row([], code).modrm(0xC1 | digit << 3).writes_flags(),
    ]
}

pub const fn unary(code: u32) -> Row {
    row([w(X), r(XM)], code)
}

pub const fn unary_with_byte(code: u32) -> Row {
    row([w(X), r(XM), r(IMM8)], code)
}

pub const fn binary(code: u32) -> Row {
    row([rw(X), r(XM)], code)
}

pub const fn binary_with_byte(code: u32) -> Row {
    row([rw(X), r(XM), r(IMM8)], code)
}

pub const fn integer(code: u32) -> Row {
    binary(code).integer()
}

/// An operation that has no 256-bit form. Its source is a register or this much memory.
pub const fn scalar(memory: Classes, code: u32) -> Row {
    row([rw(XMM), r(XMM | memory)], code)
}

pub const fn scalar_with_byte(memory: Classes, code: u32) -> Row {
    row([rw(XMM), r(XMM | memory), r(IMM8)], code)
}

pub const fn shift_lanes(code: u32, digit: u8) -> Row {
    row([rw(X).at(Rm), r(IMM8)], code).digit(digit).integer()
}

pub const fn shift_lanes_by(code: u32) -> Row {
    row([rw(X), r(XMM | M128)], code).integer()
}

pub const fn extract(lane: Classes, code: u32) -> Row {
    row([w(lane), r(XMM), r(IMM8)], code).needs(Features::SSE41)
}

pub const fn insert(lane: Classes, code: u32) -> Row {
    row([rw(XMM), r(lane), r(IMM8)], code)
}

pub const fn widen(memory: Classes, code: u32) -> Row {
    row([w(X), r(XMM | memory)], code).integer().needs(Features::SSE41)
}

pub const fn compare_strings(code: u32) -> Row {
    row([r(XMM), r(XMM | M128), r(IMM8)], code).writes_flags().needs(Features::SSE42)
}

pub const fn avx<const N: usize>(operands: [Spec; N], code: u32) -> Row {
    row(operands, code).vex().needs(Features::AVX)
}

pub const fn avx_binary(code: u32) -> Row {
    avx([w(X), r(X).at(Vvvv), r(XM)], code)
}

/// A conversion to narrower lanes. Only a suffix tells the length of a source in memory.
pub const fn avx_narrow(code: u32) -> [Row; 4] {
    [
        avx([w(XMM), r(XMM).at(Rm)], code),
        avx([w(XMM), r(YMM).at(Rm)], code).l256(),
        avx([w(XMM), r(M128)], code).suffix("x"),
        avx([w(XMM), r(M256)], code).l256().suffix("y"),
    ]
}

pub const fn combine_halves(second: Classes, code: u32) -> Row {
    avx([w(YMM), r(YMM).at(Vvvv), r(second), r(IMM8)], code).l256()
}

pub const fn masked_load(code: u32) -> Row {
    avx([w(X), r(X).at(Vvvv), r(M_FULL)], code)
}

pub const fn masked_store(code: u32) -> Row {
    avx([w(M_FULL), r(X).at(Vvvv), r(X)], code)
}

/// The sizes are in bytes. Where they differ, the narrower lanes fill only half a 256-bit vector.
pub const fn gather(byte: u32, index_size: u8, lane_size: u8) -> [Row; 2] {
    const fn form(byte: u32, indices: Classes, lanes: Classes, is_wide: bool) -> Row {
        let row = avx([rw(lanes), r(indices), rw(lanes).at(Vvvv)], 0x66_0F38_00 + byte)
            .needs(Features::AVX2);
        if is_wide { row.w1() } else { row }
    }
    let indices = if index_size < lane_size { BY_XMM } else { BY_YMM };
    let lanes = if lane_size < index_size { XMM } else { YMM };
    [form(byte, BY_XMM, XMM, lane_size == 8), form(byte, indices, lanes, lane_size == 8).l256()]
}

pub const fn fused(byte: u32) -> Row {
    avx([rw(X), r(X).at(Vvvv), r(XM)], 0x66_0F38_00 + byte).needs(Features::FMA)
}

pub const fn fused_scalar(memory: Classes, byte: u32) -> Row {
    avx([rw(XMM), r(XMM).at(Vvvv), r(XMM | memory)], 0x66_0F38_00 + byte).needs(Features::FMA)
}
