//! What a comparison tests.
//!
//! A predicate is the set of outcomes (less, equal, greater, unordered) for which it holds, so
//! negating and swapping are bit operations.

use std::cmp::Ordering;

use crate::int::Int;

const EQUAL: u8 = 1;
const GREATER: u8 = 2;
const LESS: u8 = 4;
/// For integers the same bit means that the operands are read as signed.
const UNORDERED: u8 = 8;
const SIGNED: u8 = 8;

const fn swap_sides(outcomes: u8) -> u8 {
    outcomes & !(LESS | GREATER) | (outcomes & LESS) >> 1 | (outcomes & GREATER) << 1
}

const fn outcome(order: Ordering) -> u8 {
    match order {
        Ordering::Less => LESS,
        Ordering::Equal => EQUAL,
        Ordering::Greater => GREATER,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum IntPredicate {
    Eq = EQUAL,
    Ne = LESS | GREATER,
    Ugt = GREATER,
    Uge = GREATER | EQUAL,
    Ult = LESS,
    Ule = LESS | EQUAL,
    Sgt = SIGNED | GREATER,
    Sge = SIGNED | GREATER | EQUAL,
    Slt = SIGNED | LESS,
    Sle = SIGNED | LESS | EQUAL,
}

impl IntPredicate {
    /// In the order of LLVM's numbering.
    pub const ALL: [Self; 10] = {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]
    };

    #[inline]
    pub(crate) const fn from_bits(bits: u8) -> Self {
        use IntPredicate::*;
        [Eq, Eq, Ugt, Uge, Ult, Ule, Ne, Eq, Eq, Eq, Sgt, Sge, Slt, Sle, Ne, Eq][bits as usize % 16]
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Eq => "eq",
            Self::Ne => "ne",
            Self::Ugt => "ugt",
            Self::Uge => "uge",
            Self::Ult => "ult",
            Self::Ule => "ule",
            Self::Sgt => "sgt",
            Self::Sge => "sge",
            Self::Slt => "slt",
            Self::Sle => "sle",
        }
    }

    /// Holds exactly when `self` does not.
    #[inline]
    pub const fn negated(self) -> Self {
        Self::from_bits(self as u8 ^ (LESS | EQUAL | GREATER))
    }

    /// The same test with the operands exchanged.
    #[inline]
    pub const fn swapped(self) -> Self {
        Self::from_bits(swap_sides(self as u8))
    }

    pub const fn to_signed(self) -> Self {
        Self::from_bits(self as u8 | SIGNED)
    }

    pub const fn to_unsigned(self) -> Self {
        Self::from_bits(self as u8 & !SIGNED)
    }

    #[inline]
    pub const fn is_signed(self) -> bool {
        self as u8 & SIGNED != 0
    }

    #[inline]
    pub const fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// Whether the test holds for operands in this order.
    #[inline]
    pub const fn accepts(self, order: Ordering) -> bool {
        self as u8 & outcome(order) != 0
    }

    #[inline]
    pub fn holds(self, a: Int, b: Int) -> bool {
        self.accepts(if self.is_signed() {
            a.signed().cmp(&b.signed())
        } else {
            a.unsigned().cmp(&b.unsigned())
        })
    }
}

/// Numbered as in LLVM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum FloatPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    True,
}

impl FloatPredicate {
    pub const ALL: [Self; 16] = {
        use FloatPredicate::*;
        [False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True]
    };

    pub const fn name(self) -> &'static str {
        [
            "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge",
            "ult", "ule", "une", "true",
        ][self as usize]
    }

    /// Holds exactly when `self` does not.
    pub const fn negated(self) -> Self {
        Self::ALL[self as usize ^ 15]
    }

    /// The same test with the operands exchanged.
    pub const fn swapped(self) -> Self {
        Self::ALL[swap_sides(self as u8) as usize]
    }

    /// Whether the test holds for operands in this order; `None` means that one is a NaN.
    pub fn accepts(self, order: Option<Ordering>) -> bool {
        self as u8 & order.map_or(UNORDERED, outcome) != 0
    }
}
