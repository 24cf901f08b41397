//! Two's-complement integers of up to 128 bits, for folding constants.
//!
//! Wider constants exist in the IR as plain words, and fold once legalization has split them.

use std::fmt;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

/// An integer and its width. Operators wrap, and take the width of their left operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Int {
    /// Zero above `width`.
    bits: u128,
    width: u32,
}

impl Int {
    pub const MAX_WIDTH: u32 = 128;

    /// The low `width` bits of `bits`.
    #[inline]
    pub const fn new(width: u32, bits: u128) -> Self {
        debug_assert!(width >= 1 && width <= Self::MAX_WIDTH);
        Self { bits: bits & u128::MAX >> (Self::MAX_WIDTH - width), width }
    }

    #[inline]
    pub const fn from_signed(width: u32, value: i128) -> Self {
        Self::new(width, value as u128)
    }

    #[inline]
    pub const fn zero(width: u32) -> Self {
        Self { bits: 0, width }
    }

    #[inline]
    pub const fn one(width: u32) -> Self {
        Self { bits: 1, width }
    }

    #[inline]
    pub const fn all_ones(width: u32) -> Self {
        Self::new(width, u128::MAX)
    }

    /// The integer whose lowest `count` bits are set.
    #[inline]
    pub fn low_mask(width: u32, count: u32) -> Self {
        !Self::all_ones(width).shift_left(count)
    }

    #[inline]
    pub const fn signed_min(width: u32) -> Self {
        Self { bits: 1 << (width - 1), width }
    }

    #[inline]
    pub const fn signed_max(width: u32) -> Self {
        Self { bits: (1 << (width - 1)) - 1, width }
    }

    #[inline]
    pub const fn width(self) -> u32 {
        self.width
    }

    #[inline]
    pub const fn unsigned(self) -> u128 {
        self.bits
    }

    #[inline]
    pub const fn signed(self) -> i128 {
        let unused = Self::MAX_WIDTH - self.width;
        (self.bits << unused) as i128 >> unused
    }

    /// Another integer of the same width.
    #[inline]
    pub const fn with_bits(self, bits: u128) -> Self {
        Self::new(self.width, bits)
    }

    #[inline]
    pub const fn is_zero(self) -> bool {
        self.bits == 0
    }

    #[inline]
    pub const fn is_one(self) -> bool {
        self.bits == 1
    }

    #[inline]
    pub const fn is_all_ones(self) -> bool {
        self.signed() == -1
    }

    #[inline]
    pub const fn is_negative(self) -> bool {
        self.bits >> (self.width - 1) != 0
    }

    /// `n`, if this is 2 to the power `n`.
    #[inline]
    pub fn exact_log2(self) -> Option<u32> {
        self.bits.is_power_of_two().then(|| self.bits.trailing_zeros())
    }

    #[inline]
    pub const fn leading_zeros(self) -> u32 {
        self.bits.leading_zeros() - (Self::MAX_WIDTH - self.width)
    }

    #[inline]
    pub fn trailing_zeros(self) -> u32 {
        self.bits.trailing_zeros().min(self.width)
    }

    pub const fn count_ones(self) -> u32 {
        self.bits.count_ones()
    }

    /// Zero-extends or truncates.
    #[inline]
    pub const fn zext(self, width: u32) -> Self {
        Self::new(width, self.bits)
    }

    /// Sign-extends or truncates.
    #[inline]
    pub const fn sext(self, width: u32) -> Self {
        Self::from_signed(width, self.signed())
    }

    #[inline]
    pub const fn shift_left(self, amount: u32) -> Self {
        self.with_bits(self.bits.unbounded_shl(amount))
    }

    #[inline]
    pub const fn lshr(self, amount: u32) -> Self {
        self.with_bits(self.bits.unbounded_shr(amount))
    }

    #[inline]
    pub const fn ashr(self, amount: u32) -> Self {
        Self::from_signed(self.width, self.signed().unbounded_shr(amount))
    }

    /// Applies a checked operation such as `u128::checked_add` to both values read as unsigned.
    /// `None` if it fails or its result does not fit the width.
    #[inline]
    pub fn checked_unsigned(self, op: fn(u128, u128) -> Option<u128>, other: Self) -> Option<Self> {
        let exact = op(self.bits, other.bits)?;
        Some(self.with_bits(exact)).filter(|result| result.bits == exact)
    }

    /// Like [`Self::checked_unsigned`], for values read as signed.
    #[inline]
    pub fn checked_signed(self, op: fn(i128, i128) -> Option<i128>, other: Self) -> Option<Self> {
        let exact = op(self.signed(), other.signed())?;
        Some(Self::from_signed(self.width, exact)).filter(|result| result.signed() == exact)
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $op:expr) => {
        impl $trait for Int {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                self.with_bits($op(self.bits, other.bits))
            }
        }
    };
}

operator!(Add, add, u128::wrapping_add);
operator!(Sub, sub, u128::wrapping_sub);
operator!(Mul, mul, u128::wrapping_mul);
operator!(BitAnd, bitand, u128::bitand);
operator!(BitOr, bitor, u128::bitor);
operator!(BitXor, bitxor, u128::bitxor);

impl Not for Int {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self.with_bits(!self.bits)
    }
}

impl Neg for Int {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self.with_bits(self.bits.wrapping_neg())
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "i{} {}", self.width, self.signed())
    }
}

/// The integers from `start` up to but not including `end`, wrapping round if need be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntRange {
    pub start: Int,
    pub end: Int,
}

impl IntRange {
    pub fn contains(self, value: Int) -> bool {
        (value - self.start).unsigned() < (self.end - self.start).unsigned()
    }
}
