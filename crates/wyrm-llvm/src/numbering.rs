//! Numbers things in the order in which they are first mentioned.

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub struct Numbering<T> {
    items: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T> Numbering<T> {
    pub fn items(&self) -> &[T] {
        &self.items
    }
}

impl<T: Clone + Hash + Eq> Numbering<T> {
    pub fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}
