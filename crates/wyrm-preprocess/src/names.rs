//! Interned spellings of identifiers and literals.

use std::borrow::Cow;
use std::hash::Hasher;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

/// A spelling. Names are numbered densely from 0, so a table can be indexed by them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(pub u32);

impl Name {
    /// The empty spelling.
    pub const EMPTY: Self = Self(0);

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub struct Names {
    bytes: Vec<u8>,
    /// Name `n` is `bytes[ends[n]..ends[n + 1]]`.
    ends: Vec<usize>,
    /// Each name with part of its hash, so that growing and most mismatches need no bytes.
    table: HashTable<(Name, u32)>,
}

/// Spreads 32 bits over the 64 that the table wants.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Names {
    /// Interns `first` in order, so that distinct spellings get the numbers from 1 up. A parser
    /// passes its keywords, and can then recognize one by its number.
    pub fn starting_with<'a>(first: impl IntoIterator<Item = &'a str>) -> Self {
        const EXPECTED: usize = 3500;
        let mut names = Self {
            bytes: Vec::with_capacity(16 * EXPECTED),
            ends: Vec::with_capacity(EXPECTED),
            table: HashTable::with_capacity(EXPECTED),
        };
        names.ends.push(0);
        for spelling in std::iter::once("").chain(first) {
            names.intern(spelling.as_bytes());
        }
        names
    }

    #[inline]
    pub fn intern(&mut self, spelling: &[u8]) -> Name {
        let mut hasher = FxHasher::default();
        hasher.write(spelling);
        let hash = hasher.finish() as u32;
        let is_same = |&(name, known): &(Name, u32)| known == hash && self[name] == *spelling;
        if let Some(&(name, _)) = self.table.find(widen(hash), is_same) {
            return name;
        }
        let name = Name(self.count() as u32);
        self.bytes.extend_from_slice(spelling);
        self.ends.push(self.bytes.len());
        self.table.insert_unique(widen(hash), (name, hash), |&(_, hash)| widen(hash));
        name
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.ends.len() - 1
    }

    /// The spelling, for a message.
    pub fn show(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(&self[name])
    }
}

impl Index<Name> for Names {
    type Output = [u8];

    #[inline]
    fn index(&self, name: Name) -> &[u8] {
        &self.bytes[self.ends[name.index()]..self.ends[name.index() + 1]]
    }
}
