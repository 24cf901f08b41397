//! The kinds of operand: which arguments each takes, and how they become bits.

use std::ops::Range;

use wyrm_object::A64Slot;

use super::HALF;
use super::names::Names;

/// A `u32` in a variant is the value of the lowest bit of a register's number, and the first `u8` is
/// most often the position of the field's lowest bit.
#[derive(Clone, Copy)]
pub enum Field {
    /// A general register of the instruction's size, where 31 is zero.
    R(u32),
    /// The same, where 31 is the stack pointer.
    S(u32),
    W(u32),
    X(u32),
    /// The base of an address.
    Base,
    /// An even general register, and the next.
    Pair(u32),
    /// A scalar in a vector register, of the instruction's size.
    F(u32),
    /// A vector with lanes of the instruction's size.
    V(u32),
    /// A whole vector with lanes of twice the size.
    Wide(u32),
    /// A vector of the same length with lanes of twice the size.
    Paired(u32),
    /// A vector of two lanes.
    Two(u32),
    /// A vector whose lane follows in brackets.
    Element(u32),
    /// A register as it is written at this size, or at twice the instruction's.
    At(u8, &'static Field),
    Wider(&'static Field),
    /// The first of this many consecutive registers.
    List(u8, &'static Field),

    /// A register plus [`Shift::by`], with one of this many kinds of shift.
    Shifted(u8),
    /// A register plus [`Extend::by`].
    Extended,
    /// A register plus [`indexing`].
    Index,
    /// A register plus [`lane_of`]: a lane of the instruction's size, or four bytes.
    Indexed,
    Quartet,

    /// A number with this many bits.
    Unsigned(u8, u8),
    /// The number of a bit in a register: plain, or as `tbz` splits it.
    Position(u8),
    Bit,
    Arithmetic,
    Bitmask,
    /// The shift of a 16-bit immediate.
    Quarter,
    /// Sixteen bits, and above them the quarter that they are in, written as the whole number.
    Moved {
        is_inverted: bool,
    },
    /// Offsets in bytes. They may be left out, and so include their comma.
    Scaled,
    Unscaled,
    PairOffset,
    /// What a structure's base advances by: zero for nothing, else 128 plus a register, where the
    /// zero register stands for the size of this many vectors or lanes.
    PastVectors(u8),
    PastLanes(u8),
    /// The amounts of shifts, as bit-field instructions and vector instructions store them.
    Left,
    Right,
    LanesLeft,
    LanesRight,
    /// A [`bit_range`] to move down to bit 0, or to move up to.
    Extract,
    Insert,
    /// How many bits follow the point, up to this many.
    Fraction(u8),
    /// The index of a lane: of the first in `ins` and others, of its second, and in a structure.
    Lane,
    SourceLane,
    StoredLane,
    /// Where `ext` starts.
    FirstByte,
    /// The eight bits that `fmov` expands, for a scalar and for a vector.
    ShortFloat,
    ShortFloats,
    /// A byte, and above it a shift that brings in zeros or ones.
    ShiftedByte,
    ByteOverOnes,
    /// A bit for each byte that is all ones.
    ByteMask,

    /// These have only one value, and the last two are not written.
    Zero,
    LaneWidth,
    NoShift,
    FirstLane,

    Cond(u8),
    /// A condition that is stored negated.
    NotCond,
    /// An [`ordering`], with the positions of its two bits.
    Order(u8, u8),
    /// One of these names, or else a number with this many bits.
    Named(Names, u8, u8),
    System,
    /// A symbol or label. As an offset, it is the part of an address within its page.
    Reference(A64Slot),
    Low,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shift {
    Lsl,
    Lsr,
    Asr,
    /// Only logical instructions have it.
    Ror,
}

impl Shift {
    pub fn by(self, amount: u32) -> i32 {
        (self as i32) << 5 | (amount as i32) << 8
    }
}

/// An extension from a size.
#[derive(Clone, Copy, PartialEq, Eq)]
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

pub fn lane_of(index: u32) -> i32 {
    (index << 5) as i32
}

pub fn ordering(acquires: bool, releases: bool) -> i32 {
    i32::from(acquires) | i32::from(releases) << 1
}

/// The bytes of a vector of this size.
pub fn vector_bytes(size: u8) -> i32 {
    if size & HALF == 0 { 16 } else { 8 }
}

impl Field {
    /// If the argument is one plain number, its range and what it must be a multiple of.
    pub fn numbers(self, size: u8) -> Option<(Range<i32>, i32)> {
        use Field::*;
        let bytes = 1 << (size & !HALF);
        let range = match self {
            Scaled => return Some((0..4096 * bytes, bytes)),
            PairOffset => return Some((-64 * bytes..64 * bytes, bytes)),
            Unscaled => -256..256,
            Unsigned(_, width) => 0..1 << width,
            Position(_) | Bit | Left | Right | LanesLeft => 0..8 * bytes,
            LanesRight => 1..8 * bytes + 1,
            LaneWidth => 8 * bytes..8 * bytes + 1,
            Fraction(most) => 1..i32::from(most) + 1,
            Lane | SourceLane | StoredLane => 0..16 / bytes,
            FirstByte => 0..vector_bytes(size),
            _ => return None,
        };
        Some((range, 1))
    }

    /// Here the size is only that of a lane.
    #[inline]
    pub fn encode(self, arg: u32, size: u32) -> u32 {
        use Field::*;
        let (register, kind, amount) = ((arg & 31) << 16, arg >> 5 & 7, arg >> 8);
        let top = if size == 3 { 63 } else { 31 };
        let byte = (arg >> 5 & 7) << 16 | (arg & 31) << 5;
        match self {
            R(at) | S(at) | W(at) | X(at) | Pair(at) | F(at) | V(at) | Wide(at) | Paired(at)
            | Two(at) | Element(at) => arg * at,
            At(_, inner) | Wider(inner) | List(_, inner) => inner.encode(arg, size),
            Unsigned(at, _) | Position(at) | Cond(at) | Named(_, at, _) => arg << at,
            Base | System | Moved { .. } => arg << 5,
            Shifted(_) => register | kind << 22 | amount << 10,
            Extended => register | kind << 13 | amount << 10,
            Index => register | kind << 13 | amount << 12,
            Indexed => {
                let place = kind << size >> 1;
                register | (place & 3) << 20 | (place >> 2) << 11
            }
            Quartet => Indexed.encode(arg, 2),
            // A zero that is shifted has a bit above the others.
            Arithmetic if arg > 0xfff => 1 << 22 | (arg >> 12 & 0xfff) << 10,
            Arithmetic | Bitmask => arg << 10,
            Quarter => (arg / 16) << 21,
            Scaled => arg >> size << 10,
            Unscaled => (arg & 0x1ff) << 12,
            PairOffset => (arg >> size & 0x7f) << 15,
            PastVectors(_) | PastLanes(_) => arg << 16,
            Left => (arg.wrapping_neg() & top) << 16 | (top - arg) << 10,
            Right => arg << 16 | top << 10,
            LanesLeft | NoShift => ((8 << size) + arg) << 16,
            LanesRight => ((16 << size) - arg) << 16,
            Extract => (arg & 63) << 16 | ((arg & 63) + amount - 1) << 10,
            Insert => (arg.wrapping_neg() & top) << 16 | (amount - 1) << 10,
            Bit => arg >> 5 << 31 | (arg & 31) << 19,
            Fraction(_) => (64 - arg) << 10,
            Lane | FirstLane => (arg << 1 | 1) << size << 16,
            SourceLane => arg << size << 11,
            StoredLane => (arg << size >> 3) << 30 | (arg << size & 7) << 10,
            FirstByte => arg << 11,
            ShortFloat => arg << 13,
            ShortFloats | ByteMask => byte,
            ShiftedByte => byte | (amount / 8) << 13,
            ByteOverOnes => byte | (amount / 16) << 12,
            NotCond => (arg ^ 1) << 12,
            Order(acquire, release) => (arg & 1) << acquire | (arg >> 1) << release,
            Zero | LaneWidth | Reference(_) | Low => 0,
        }
    }
}
