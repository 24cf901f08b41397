//! An append-only table that worker threads share.
//!
//! Reading takes no lock. Adding does, so a hot loop keeps its own cache in front. Which id an
//! item gets can depend on a race: ids may be compared for equality, and must never decide an
//! order or a name.

use std::hash::{BuildHasher, Hash};
use std::ops::Index;
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::id::Id;

/// Gives equal items the same id.
#[derive(Debug)]
pub struct Interner<K, T> {
    items: boxcar::Vec<T>,
    ids: Mutex<HashTable<(u64, K)>>,
}

impl<K, T> Default for Interner<K, T> {
    fn default() -> Self {
        Self { items: boxcar::Vec::new(), ids: Mutex::default() }
    }
}

impl<K: Id, T: Hash + Eq> Interner<K, T> {
    /// A table in which `first` has id 0.
    pub fn starting_with(first: T) -> Self {
        let interner = Self::default();
        interner.intern(first);
        interner
    }

    pub fn intern(&self, item: T) -> K {
        let hash = FxBuildHasher.hash_one(&item);
        let mut ids = self.ids.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, id)) = ids.find(hash, |&(_, id)| self[id] == item) {
            return id;
        }
        let id = K::new(self.items.push(item));
        ids.insert_unique(hash, (hash, id), |&(hash, _)| hash);
        id
    }
}

impl<K: Id, T> Index<K> for Interner<K, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: K) -> &T {
        &self.items[id.index()]
    }
}
