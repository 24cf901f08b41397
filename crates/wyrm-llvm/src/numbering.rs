//! Numbers things in the order in which they are first mentioned.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

pub struct Numbering<T> {
    items: Vec<T>,
    /// With each one's hash, since an item may be a long table.
    numbers: HashTable<(u64, usize)>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: HashTable::new() }
    }
}

impl<T> Numbering<T> {
    pub fn items(&self) -> &[T] {
        &self.items
    }
}

impl<T: Hash + Eq> Numbering<T> {
    pub fn number(&mut self, item: T) -> usize {
        let hash = FxBuildHasher.hash_one(&item);
        let entry = self.numbers.entry(hash, |&(_, it)| self.items[it] == item, |&(hash, _)| hash);
        let add = || {
            self.items.push(item);
            (hash, self.items.len() - 1)
        };
        entry.or_insert_with(add).get().1
    }
}
