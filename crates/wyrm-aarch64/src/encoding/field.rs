//! The kinds of operand: how an argument becomes bits, and how it is written.

use std::fmt;

use super::Condition;
use super::immediate::{expand_bitmask, expand_short_float};

pub const LETTERS: [&str; 5] = ["b", "h", "s", "d", "q"];

/// A number in a variant is the field's lowest bit.
#[derive(Clone, Copy)]
pub enum Field {
    /// A general register of the instruction's size, where 31 is zero.
    R(u8),
    /// The same, where 31 is the stack pointer.
    S(u8),
    W(u8),
    X(u8),
    /// The base of an address.
    Base,
    /// A scalar in a vector register, of the instruction's size.
    F(u8),
    /// A whole vector, with lanes of the instruction's size.
    V(u8),
    /// Half a vector, and a whole one with lanes of twice the size.
    Half(u8),
    Widened(u8),
    /// A plain number, such as that of a register whose kind the text gives.
    N(u8),
    /// A register plus [`Shift::by`].
    Shifted,
    /// A register plus [`Extend::by`].
    Extended,
    /// A register plus [`indexing`].
    Index,
    Arithmetic,
    Bitmask,
    ShortFloat,
    Cond(u8),
    /// A condition that is stored negated.
    NotCond,
    /// Offsets in bytes.
    Scaled,
    Unscaled,
    PairOffset,
    /// The shift of a 16-bit immediate.
    Quarter,
    /// The amounts of shifts, as bit-field instructions and vector instructions store them.
    Left,
    Right,
    LanesLeft,
    LanesRight,
    /// A [`bit_range`] to move down to bit 0, or to move up to.
    Extract,
    Insert,
    /// The number of a bit.
    Bit,
    /// The index of a lane, and of the second one in `ins`.
    Lane,
    SourceLane,
}

#[derive(Clone, Copy)]
pub enum Shift {
    Lsl,
    Lsr,
    Asr,
}

impl Shift {
    pub fn by(self, amount: u32) -> i32 {
        (self as i32) << 5 | (amount as i32) << 8
    }
}

/// An extension from a size.
#[derive(Clone, Copy)]
pub struct Extend {
    pub size: u8,
    pub is_signed: bool,
}

impl Extend {
    pub const NONE: Self = Self { size: 3, is_signed: false };

    /// Followed by a shift to the left of at most 4.
    pub fn by(self, amount: u32) -> i32 {
        (i32::from(self.size) | i32::from(self.is_signed) << 2) << 5 | (amount as i32) << 8
    }
}

/// How an index of 32 or 64 bits counts: in bytes, or in units of the access.
pub fn indexing(extend: Extend, is_scaled: bool) -> u16 {
    extend.by(is_scaled.into()) as u16
}

pub fn bit_range(lowest: u32, width: u32) -> i32 {
    (lowest | width << 8) as i32
}

impl Field {
    pub fn encode(self, arg: u32, size: u32) -> u32 {
        use Field::*;
        let (register, kind, amount) = ((arg & 31) << 16, arg >> 5 & 7, arg >> 8);
        let top = if size == 3 { 63 } else { 31 };
        match self {
            R(at) | S(at) | W(at) | X(at) | F(at) | V(at) | Half(at) | Widened(at) | N(at)
            | Cond(at) => arg << at,
            Base => arg << 5,
            Shifted => register | kind << 22 | amount << 10,
            Extended => register | kind << 13 | amount << 10,
            Index => register | kind << 13 | amount << 12,
            Arithmetic if arg > 0xfff => 1 << 22 | arg >> 12 << 10,
            Arithmetic | Bitmask => arg << 10,
            ShortFloat => arg << 13,
            NotCond => (arg ^ 1) << 12,
            Scaled => arg >> size << 10,
            Unscaled => (arg & 0x1ff) << 12,
            PairOffset => (arg >> size & 0x7f) << 15,
            Quarter => (arg / 16) << 21,
            Left => (arg.wrapping_neg() & top) << 16 | (top - arg) << 10,
            Right => arg << 16 | top << 10,
            LanesLeft => ((8 << size) + arg) << 16,
            LanesRight => ((16 << size) - arg) << 16,
            Extract => (arg & 63) << 16 | ((arg & 63) + amount - 1) << 10,
            Insert => (arg.wrapping_neg() & top) << 16 | (amount - 1) << 10,
            Bit => arg >> 5 << 31 | (arg & 31) << 19,
            Lane => (arg << 1 | 1) << size << 16,
            SourceLane => arg << size << 11,
        }
    }

    pub fn print(self, f: &mut fmt::Formatter<'_>, arg: i32, size: usize) -> fmt::Result {
        use Field::*;
        const EXTENSIONS: [&str; 8] =
            ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"];
        let (kind, amount) = (arg as usize >> 5 & 7, arg >> 8);
        let general = |is_long: bool| {
            fmt::from_fn(move |f| match (if is_long { 'x' } else { 'w' }, arg & 31) {
                (letter, 31) => write!(f, "{letter}zr"),
                (letter, number) => write!(f, "{letter}{number}"),
            })
        };
        let mut lanes = |count: usize, size: usize| write!(f, "v{arg}.{count}{}", LETTERS[size]);
        match self {
            V(_) => lanes(16 >> size, size),
            Half(_) => lanes(8 >> size, size),
            Widened(_) => lanes(8 >> size, size + 1),
            S(_) | Base if arg == 31 => f.write_str("sp"),
            R(_) | S(_) => write!(f, "{}", general(size == 3)),
            W(_) => write!(f, "{}", general(false)),
            X(_) | Base => write!(f, "{}", general(true)),
            F(_) => write!(f, "{}{arg}", LETTERS[size]),
            Shifted if arg < 32 => write!(f, "{}", general(size == 3)),
            Shifted => {
                write!(f, "{}, {} #{amount}", general(size == 3), ["lsl", "lsr", "asr"][kind])
            }
            Extended => write!(f, "{}, {} #{amount}", general(kind & 3 == 3), EXTENSIONS[kind]),
            Index => {
                let name = if kind == 3 { "lsl" } else { EXTENSIONS[kind] };
                match (kind, amount) {
                    (3, 0) => write!(f, "{}", general(true)),
                    (_, 0) => write!(f, "{}, {name}", general(false)),
                    _ => write!(f, "{}, {name} #{size}", general(kind == 3)),
                }
            }
            Arithmetic if arg > 0xfff => write!(f, "{}, lsl #12", arg >> 12),
            Bitmask => write!(f, "{:#x}", expand_bitmask(arg as u32, size)),
            ShortFloat => write!(f, "{:?}", expand_short_float(arg as u8)),
            Cond(_) | NotCond => {
                f.write_str(&format!("{:?}", Condition::ALL[arg as usize]).to_lowercase())
            }
            Quarter if arg == 0 => Ok(()),
            Quarter => write!(f, ", lsl #{arg}"),
            Extract | Insert => write!(f, "{}, #{amount}", arg & 63),
            _ => write!(f, "{arg}"),
        }
    }
}
