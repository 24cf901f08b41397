//! Physical registers, as the target-independent code sees them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

/// A physical register, numbered by the target. Within a class, lower numbers are used first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u8);

impl Reg {
    pub const LIMIT: usize = 64;

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize % Self::LIMIT
    }
}

/// A kind of register. Any register of a class can hold any value of that class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Class {
    #[default]
    Int,
    /// Floats and vectors.
    Vector,
    /// Vectors, on a machine that keeps them apart from floats.
    Lanes,
}

impl Class {
    pub const COUNT: usize = 3;
    pub const ALL: [Self; Self::COUNT] = [Self::Int, Self::Vector, Self::Lanes];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet(pub u64);

impl RegSet {
    pub const EMPTY: Self = Self(0);

    pub const fn of(regs: &[Reg]) -> Self {
        let (mut bits, mut index) = (0, 0);
        while index < regs.len() {
            bits |= 1 << regs[index].index();
            index += 1;
        }
        Self(bits)
    }

    #[inline]
    pub const fn contains(self, reg: Reg) -> bool {
        self.0 >> reg.index() & 1 != 0
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub const fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline]
    pub fn first(self) -> Option<Reg> {
        (self.0 != 0).then(|| Reg(self.0.trailing_zeros() as u8))
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || {
            let reg = self.first()?;
            self.0 &= self.0 - 1;
            Some(reg)
        })
    }
}

impl From<Reg> for RegSet {
    #[inline]
    fn from(reg: Reg) -> Self {
        Self(1 << reg.index())
    }
}

impl From<Option<Reg>> for RegSet {
    #[inline]
    fn from(reg: Option<Reg>) -> Self {
        reg.map_or(Self::EMPTY, Self::from)
    }
}

impl<T: Into<Self>> BitOr<T> for RegSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Self>> BitAnd<T> for RegSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: T) -> Self {
        Self(self.0 & other.into().0)
    }
}

impl<T: Into<Self>> Sub<T> for RegSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: T) -> Self {
        Self(self.0 & !other.into().0)
    }
}

impl<T: Into<Self>> BitOrAssign<T> for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl<T: Into<Self>> SubAssign<T> for RegSet {
    #[inline]
    fn sub_assign(&mut self, other: T) {
        *self = *self - other;
    }
}

/// The registers that one function may use.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegisterFile {
    pub allocatable: [RegSet; Class::COUNT],
    /// Using one of these costs a save and a restore.
    pub callee_saved: RegSet,
    /// The size and alignment of a spill slot.
    pub slot_size: [u8; Class::COUNT],
}

impl RegisterFile {
    #[inline]
    pub fn of(&self, class: Class) -> RegSet {
        self.allocatable[class as usize]
    }

    #[inline]
    pub fn class_of(&self, reg: Reg) -> Class {
        if self.of(Class::Int).contains(reg) {
            Class::Int
        } else if self.of(Class::Lanes).contains(reg) {
            Class::Lanes
        } else {
            Class::Vector
        }
    }
}
