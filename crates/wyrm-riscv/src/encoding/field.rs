//! The kinds of operand: which arguments they take, how those become bits, and how they are written.

use std::fmt;

use wyrm_object::RvField;

use super::SP;
use super::names::{self, ROUNDINGS};

/// A number whose bits may be scattered over the instruction.
#[derive(Clone, Copy, Debug)]
pub struct Immediate {
    /// Each run's lowest bit in the number, its width, and its lowest bit in the instruction.
    runs: &'static [(u8, u8, u8)],
    least: i32,
    most: i32,
}

impl Immediate {
    /// The runs go from the lowest bits up.
    pub const fn new(runs: &'static [(u8, u8, u8)], is_signed: bool) -> Self {
        let (last, width, _) = runs[runs.len() - 1];
        let count = 1 << (last + width);
        let least = if is_signed { -count / 2 } else { 0 };
        Self { runs, least, most: least + count - (1 << runs[0].0) }
    }

    #[inline]
    fn takes(&self, number: i32) -> bool {
        (self.least..=self.most).contains(&number)
            && number.trailing_zeros() >= self.runs[0].0.into()
    }

    #[inline]
    fn encode(&self, number: u32) -> u32 {
        let place = |&(from, width, to): &(u8, u8, u8)| (number >> from & ((1 << width) - 1)) << to;
        self.runs.iter().map(place).sum()
    }
}

/// A number in a variant is the field's lowest bit, unless it says otherwise. The argument of an
/// operand that may be left out is then zero.
#[derive(Clone, Copy, Debug)]
pub enum Field {
    X(u8),
    F(u8),
    V(u8),
    /// The first of this many vector registers, whose number is a multiple of that.
    Group(u8, u8),
    NonzeroX(u8),
    /// Neither `zero` nor `sp`, with which the bits mean another instruction.
    OrdinaryX(u8),
    /// One of the registers 8 to 15.
    ShortX(u8),
    ShortF(u8),
    /// These two are written, but not stored.
    Sp,
    V0,
    /// A register in brackets.
    Base,
    ShortBase,
    StackBase,
    Number(Immediate),
    Nonzero(Immediate),
    /// Twelve bits, which may be the low part of an address.
    Low(Immediate, RvField),
    /// Twenty bits, which may be the high part of an address.
    High,
    ShortHigh,
    Target(RvField),
    /// The variant has the usual mode, and the argument the bits in which this one differs.
    Rounding(u8),
    Csr,
    /// A set of input, output, reads and writes.
    Accesses(u8),
    /// Two bits for acquire and release. They are written as a suffix of the name.
    Ordering,
    VectorType,
    /// One if only the lanes that `v0` selects take part.
    Mask,
}

impl Field {
    #[inline]
    pub fn takes(&self, arg: i32) -> bool {
        use Field::*;
        match self {
            X(_) | F(_) | V(_) | Base => (0..32).contains(&arg),
            &Group(_, count) => (0..32).contains(&arg) && arg % i32::from(count) == 0,
            NonzeroX(_) => (1..32).contains(&arg),
            OrdinaryX(_) => (1..32).contains(&arg) && arg != SP,
            ShortX(_) | ShortF(_) | ShortBase => (8..16).contains(&arg),
            Sp | StackBase => arg == SP,
            V0 | Target(_) => arg == 0,
            Number(immediate) | Low(immediate, _) => immediate.takes(arg),
            Nonzero(immediate) => arg != 0 && immediate.takes(arg),
            High => (0..1 << 20).contains(&arg),
            ShortHigh => matches!(arg, 1..0x20 | 0xf_ffe0..0x10_0000),
            &Rounding(usual) => matches!(arg ^ i32::from(usual), 0..5 | 7),
            Csr => (0..1 << 12).contains(&arg),
            Accesses(_) => (1..16).contains(&arg),
            Ordering => (0..4).contains(&arg),
            VectorType => (0..0x100).contains(&arg) && arg & 7 != 4 && arg & 0x20 == 0,
            Mask => (0..2).contains(&arg),
        }
    }

    #[inline]
    pub fn encode(&self, arg: u32) -> u32 {
        use Field::*;
        match *self {
            X(at) | F(at) | V(at) | NonzeroX(at) | OrdinaryX(at) | Accesses(at) => arg << at,
            Group(at, _) => arg << at,
            ShortX(at) | ShortF(at) => (arg - 8) << at,
            Base => arg << 15,
            ShortBase => (arg - 8) << 7,
            Sp | V0 | StackBase | Target(_) => 0,
            Number(ref it) | Nonzero(ref it) | Low(ref it, _) => it.encode(arg),
            High => arg << 12,
            ShortHigh => (arg & 0x1f) << 2 | (arg >> 5 & 1) << 12,
            Rounding(usual) => (arg ^ u32::from(usual)) << 12,
            Csr | VectorType => arg << 20,
            Ordering => arg << 25,
            Mask => (arg ^ 1) << 25,
        }
    }

    pub fn is_base(&self) -> bool {
        matches!(self, Self::Base | Self::ShortBase | Self::StackBase)
    }

    pub fn is_number(&self) -> bool {
        matches!(
            self,
            Self::Number(_) | Self::Nonzero(_) | Self::Low(..) | Self::High | Self::ShortHigh
        )
    }

    /// Whether nothing is written for this argument among the operands.
    pub fn is_omitted(&self, arg: i32) -> bool {
        matches!((self, arg), (Self::Ordering, _) | (Self::Rounding(_) | Self::Mask, 0))
    }

    /// A symbol is written as `@`. With `has_symbol`, one stands for a part of an address.
    pub fn print(&self, f: &mut fmt::Formatter<'_>, arg: i32, has_symbol: bool) -> fmt::Result {
        use Field::*;
        let index = arg as usize;
        match *self {
            X(_) | NonzeroX(_) | OrdinaryX(_) | ShortX(_) | Sp => {
                f.write_str(names::INTEGERS[index])
            }
            F(_) | ShortF(_) => f.write_str(names::FLOATS[index]),
            V(_) | Group(..) | V0 => write!(f, "v{arg}"),
            Base | ShortBase | StackBase => write!(f, "({})", names::INTEGERS[index]),
            Target(_) => f.write_str("@"),
            Low(..) | High if has_symbol => f.write_str("@"),
            Rounding(usual) => f.write_str(ROUNDINGS[index ^ usize::from(usual)]),
            Csr if let Some(name) = names::csr_name(arg) => f.write_str(name),
            Accesses(_) => {
                let mut letters = "iorw".chars().zip([8, 4, 2, 1]).filter(|it| arg & it.1 != 0);
                letters.try_for_each(|(letter, _)| write!(f, "{letter}"))
            }
            VectorType => {
                let [tail, mask] = [0x40, 0x80].map(|bit| if arg & bit == 0 { 'u' } else { 'a' });
                write!(
                    f,
                    "e{}, {}, t{tail}, m{mask}",
                    8 << (arg >> 3 & 7),
                    names::GROUPINGS[index & 7]
                )
            }
            Mask => f.write_str("v0.t"),
            _ => write!(f, "{arg}"),
        }
    }
}
