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

/// Most spellings are no longer than this, and are hashed and compared as one number.
const HEAD: usize = 16;

#[derive(Debug)]
struct Spelling {
    /// Padded with zeros.
    head: [u8; HEAD],
    length: usize,
    /// Where all of it is in `Names::long`, if it is longer than its head.
    start: usize,
}

#[derive(Debug)]
pub struct Names {
    spellings: Vec<Spelling>,
    long: Vec<u8>,
    /// Each name with part of its hash, so that growing needs no bytes.
    table: HashTable<(Name, u32)>,
}

/// The first `length` bytes of `text`, as far as they fit. Reading past them spares a branch.
#[inline(always)]
fn head_of(text: &[u8], length: usize) -> u128 {
    static MASKS: [u128; HEAD + 1] = {
        let (mut masks, mut length) = ([0; HEAD + 1], 1);
        while length <= HEAD {
            masks[length] = masks[length - 1] << 8 | 0xff;
            length += 1;
        }
        masks
    };
    let head = text.first_chunk().copied().unwrap_or_else(|| padded(text));
    u128::from_le_bytes(head) & MASKS[length.min(HEAD)]
}

/// The first bytes, and zeros if there are too few.
#[cold]
pub(crate) fn padded(bytes: &[u8]) -> [u8; HEAD] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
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
        const EXPECTED: usize = 7000;
        let mut names = Self {
            spellings: Vec::with_capacity(EXPECTED),
            long: Vec::with_capacity(8 * EXPECTED),
            table: HashTable::with_capacity(EXPECTED),
        };
        for spelling in std::iter::once("").chain(first) {
            names.intern(spelling.as_bytes());
        }
        names
    }

    pub fn intern(&mut self, spelling: &[u8]) -> Name {
        self.intern_start(spelling, spelling.len())
    }

    /// Interns the first `length` bytes of `text`.
    #[inline(always)]
    pub(crate) fn intern_start(&mut self, text: &[u8], length: usize) -> Name {
        let head = head_of(text, length);
        if length > HEAD {
            return self.intern_long(head, &text[..length]);
        }
        let mut hasher = FxHasher::default();
        hasher.write_u128(head);
        let hash = hasher.finish() as u32;
        let is_same = |&(name, _): &(Name, u32)| {
            let known = &self.spellings[name.index()];
            u128::from_le_bytes(known.head) == head && known.length == length
        };
        match self.table.find(widen(hash), is_same) {
            Some(&(name, _)) => name,
            None => self.add(hash, head, length),
        }
    }

    #[inline(never)]
    fn intern_long(&mut self, head: u128, spelling: &[u8]) -> Name {
        let mut hasher = FxHasher::default();
        hasher.write(spelling);
        let hash = hasher.finish() as u32;
        let is_same = |&(name, known): &(Name, u32)| known == hash && self[name] == *spelling;
        if let Some(&(name, _)) = self.table.find(widen(hash), is_same) {
            return name;
        }
        let name = self.add(hash, head, spelling.len());
        self.long.extend_from_slice(spelling);
        name
    }

    #[inline(never)]
    fn add(&mut self, hash: u32, head: u128, length: usize) -> Name {
        let name = Name(self.count() as u32);
        self.spellings.push(Spelling { head: head.to_le_bytes(), length, start: self.long.len() });
        self.table.insert_unique(widen(hash), (name, hash), |&(_, hash)| widen(hash));
        name
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.spellings.len()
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
        let Spelling { head, length, start } = &self.spellings[name.index()];
        head.get(..*length).unwrap_or_else(|| &self.long[*start..][..*length])
    }
}
