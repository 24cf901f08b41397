//! Alignments, which types, attributes and instructions all have.

/// An alignment in bytes: a power of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    pub const BYTE: Self = Self(0);
    pub const MAX: Self = Self(32);

    /// `None` unless `bytes` is a power of two, up to [`Self::MAX`].
    pub fn from_bytes(bytes: u64) -> Option<Self> {
        (bytes.is_power_of_two() && bytes <= Self::MAX.bytes()).then(|| Self::at_least(bytes))
    }

    #[inline]
    pub const fn from_log2(log2: u8) -> Self {
        Self(log2)
    }

    /// The smallest alignment of `bytes` or more.
    #[inline]
    pub const fn at_least(bytes: u64) -> Self {
        Self(bytes.next_power_of_two().trailing_zeros() as u8)
    }

    #[inline]
    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    #[inline]
    pub const fn log2(self) -> u8 {
        self.0
    }

    #[inline]
    pub const fn round_up(self, size: u64) -> u64 {
        (size + self.bytes() - 1) & !(self.bytes() - 1)
    }

    /// The alignment of an address `offset` bytes from one with this alignment.
    #[inline]
    pub fn at_offset(self, offset: u64) -> Self {
        Self(self.0.min(offset.trailing_zeros() as u8))
    }
}
