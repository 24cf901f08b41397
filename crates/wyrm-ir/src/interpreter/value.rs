//! The values that a running program computes.

use std::fmt;

use num_bigint::{BigInt, BigUint};

use super::{Run, Stop};
use crate::{Int, IntRange, Type, Types};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Datum {
    /// A poison scalar. A poison vector or aggregate is a list of these.
    Poison,
    /// An integer, or the bits of a float or of an address.
    Bits(BigUint),
    /// The lanes of a vector or the members of an aggregate. `void` is the empty list.
    List(Vec<Datum>),
}

impl From<u64> for Datum {
    fn from(bits: u64) -> Self {
        Self::Bits(bits.into())
    }
}

impl Datum {
    /// The low `width` bits of `value`, in two's complement.
    pub fn int(width: u32, value: impl Into<BigInt>) -> Self {
        let mask = (BigInt::from(1) << width) - 1;
        let bits: BigInt = value.into() & mask;
        Self::Bits(bits.into_parts().1)
    }

    /// Whether a program that gave `original` may give this instead.
    pub fn refines(&self, original: &Self) -> bool {
        match (self, original) {
            (_, Self::Poison) => true,
            (Self::List(ours), Self::List(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a.refines(b))
            }
            _ => self == original,
        }
    }

    pub(super) fn from_words(words: &[u64]) -> Self {
        Self::Bits(words.iter().rev().fold(BigUint::ZERO, |bits, &word| (bits << 64u32) + word))
    }

    /// The value of type `ty` in which every scalar is `scalar`.
    pub(super) fn filled(types: &Types, ty: Type, scalar: &Self) -> Self {
        if ty.is_vector() {
            return Self::List(vec![scalar.clone(); ty.lanes() as usize]);
        } else if ty.is_scalar() {
            return scalar.clone();
        }
        let members = (0..types.member_count(ty)).filter_map(|index| types.member(ty, index));
        Self::List(members.map(|(member, _)| Self::filled(types, member, scalar)).collect())
    }

    /// Poison wherever it is outside the `range` that was promised.
    pub(super) fn within(&self, range: Option<&IntRange>) -> Self {
        match (self, range) {
            (Self::List(lanes), _) => Self::List(lanes.iter().map(|it| it.within(range)).collect()),
            (Self::Bits(bits), Some(range))
                if let Ok(bits) = u128::try_from(bits)
                    && !range.contains(Int::new(range.start.width(), bits)) =>
            {
                Self::Poison
            }
            _ => self.clone(),
        }
    }

    pub(super) fn frozen(&self) -> Self {
        match self {
            Self::Poison => 0.into(),
            Self::Bits(_) => self.clone(),
            Self::List(members) => Self::List(members.iter().map(Self::frozen).collect()),
        }
    }

    /// An address or a size.
    pub(super) fn address(&self) -> Run<u64> {
        match self {
            Self::Bits(bits) => Ok(bits.iter_u64_digits().next().unwrap_or(0)),
            _ => Err(Stop::Undefined("poison as an address or a size")),
        }
    }

    /// A lane number, which is out of range for poison.
    pub(super) fn as_index(&self) -> usize {
        match self {
            Self::Bits(bits) => bits.try_into().unwrap_or(usize::MAX),
            _ => usize::MAX,
        }
    }

    /// A scalar is each of its own lanes.
    pub(super) fn member(&self, index: usize) -> Self {
        match self {
            Self::List(members) => members.get(index).cloned().unwrap_or(Self::Poison),
            _ => self.clone(),
        }
    }

    pub(super) fn with_member(&self, index: usize, member: &Self) -> Self {
        let Self::List(mut members) = self.clone() else { return Self::Poison };
        match members.get_mut(index) {
            Some(slot) => *slot = member.clone(),
            None => members.fill(Self::Poison),
        }
        Self::List(members)
    }

    /// The bits of a scalar or vector of type `ty`, lowest first. `None` is poison.
    pub(super) fn to_bits(&self, ty: Type) -> Vec<Option<bool>> {
        let width = u64::from(ty.scalar_bits());
        match self {
            Self::Poison => vec![None; ty.bits() as usize],
            Self::Bits(bits) => (0..width).map(|index| Some(bits.bit(index))).collect(),
            Self::List(lanes) => lanes.iter().flat_map(|lane| lane.to_bits(ty.scalar())).collect(),
        }
    }

    pub(super) fn from_bits(ty: Type, bits: &[Option<bool>]) -> Self {
        let bits = &bits[..ty.bits() as usize];
        if ty.is_vector() {
            let lanes = bits.chunks(ty.scalar_bits() as usize);
            return Self::List(lanes.map(|lane| Self::from_bits(ty.scalar(), lane)).collect());
        }
        let digits: Option<Vec<u8>> = bits.iter().map(|bit| bit.map(u8::from)).collect();
        digits
            .and_then(|digits| BigUint::from_radix_le(&digits, 2))
            .map_or(Self::Poison, Self::Bits)
    }

    pub(super) fn reinterpreted(&self, source: Type, ty: Type) -> Self {
        Self::from_bits(ty, &self.to_bits(source))
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Poison => f.write_str("poison"),
            Self::Bits(bits) => write!(f, "{bits}"),
            Self::List(members) => {
                let members: Vec<_> = members.iter().map(Self::to_string).collect();
                write!(f, "[{}]", members.join(", "))
            }
        }
    }
}
