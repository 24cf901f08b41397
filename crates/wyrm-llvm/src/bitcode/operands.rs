//! Takes a record's operands one by one, and decodes the numbers that many records share.

use wyrm_ir::{Align, Int, IntRange};

use super::stream::Record;
use crate::error::{Fault, Result, bail};

pub struct Operands<'a>(&'a [u64]);

impl<'a> From<&'a Record<'_>> for Operands<'a> {
    #[inline]
    fn from(record: &'a Record) -> Self {
        Self(&record.operands)
    }
}

#[cold]
fn too_short() -> Fault {
    Fault::new("a record is too short")
}

/// Undoes the rotation that puts the sign in the lowest bit.
#[inline]
pub fn signed(encoded: u64) -> i64 {
    match (encoded >> 1, encoded & 1) {
        (magnitude, 0) => magnitude as i64,
        (0, _) => i64::MIN,
        (magnitude, _) => -(magnitude as i64),
    }
}

/// The low 128 bits of a wide integer.
pub fn wide(words: &[u64]) -> u128 {
    words.iter().take(2).rfold(0, |all, &word| all << 64 | u128::from(signed(word) as u64))
}

/// An alignment is stored as one more than its logarithm, or as 0 if there is none.
#[inline]
pub fn alignment(encoded: u64) -> Result<Option<Align>> {
    if encoded > u64::from(Align::MAX.log2()) + 1 {
        bail!("an alignment is larger than {}", Align::MAX.bytes());
    }
    Ok(encoded.checked_sub(1).map(|log2| Align::from_log2(log2 as u8)))
}

/// Entry `index` of a table that the file refers to by number.
#[inline]
pub fn entry<'t, T>(table: &'t [T], index: u64, what: &str) -> Result<&'t T> {
    match table.get(index as usize) {
        Some(entry) => Ok(entry),
        None => bail!("{what} {index} is unknown"),
    }
}

impl<'a> Operands<'a> {
    pub fn new(operands: &'a [u64]) -> Self {
        Self(operands)
    }

    #[inline]
    pub fn next(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(too_short)
    }

    /// An operand that may be left out at the end of a record, and is then 0.
    #[inline]
    pub fn optional(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (first, rest) = self.0.split_first_chunk().ok_or_else(too_short)?;
        self.0 = rest;
        Ok(*first)
    }

    pub fn take(&mut self, count: u64) -> Result<&'a [u64]> {
        self.0.split_off(..count as usize).ok_or_else(too_short)
    }

    #[inline]
    pub fn rest(&mut self) -> &'a [u64] {
        std::mem::take(&mut self.0)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A string that starts with its length.
    pub fn counted_string(&mut self) -> Result<Vec<u8>> {
        let length = self.next()?;
        Ok(self.take(length)?.iter().map(|&byte| byte as u8).collect())
    }

    pub fn terminated_string(&mut self) -> Result<Vec<u8>> {
        let length = self.0.iter().position(|&byte| byte == 0).ok_or_else(too_short)?;
        Ok(self.take(length as u64 + 1)?[..length].iter().map(|&byte| byte as u8).collect())
    }

    /// `None` for a range that is too wide to keep or says nothing.
    pub fn range(&mut self, width: u64) -> Result<Option<IntRange>> {
        let [start, end] = if width <= 64 {
            self.array()?.map(|bound| signed(bound) as u128)
        } else {
            let lengths = self.next()?;
            [wide(self.take(lengths & 0xffff_ffff)?), wide(self.take(lengths >> 32)?)]
        };
        if !(1..=Int::MAX_WIDTH.into()).contains(&width) {
            return Ok(None);
        }
        let [start, end] = [start, end].map(|bound| Int::new(width as u32, bound));
        Ok((start != end).then_some(IntRange { start, end }))
    }
}
