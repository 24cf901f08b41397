//! Typed `u32` ids and the dense containers that they index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A small index that names one kind of thing. Declare one with [`define_id!`](crate::define_id).
pub trait Id: Copy + Eq {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares an [`Id`] type, shown in debug output as `prefix` and its number.
#[macro_export]
macro_rules! define_id {
    ($(#[$doc:meta])* $vis:vis struct $name:ident = $prefix:literal;) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis struct $name(pub u32);

        impl $crate::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl ::std::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }
    };
}

define_id! {
    /// An instruction, parameter or constant of one function.
    pub struct Value = "v";
}

define_id! {
    /// A basic block of one function.
    pub struct Block = "b";
}

define_id! {
    /// Names a block whose address is taken. Unlike a [`Block`], it survives renumbering, so data
    /// outside the function can hold it.
    pub struct BlockLabel = "label";
}

define_id! {
    /// A function, variable or alias of the module.
    pub struct GlobalId = "g";
}

impl Value {
    /// Fills a table slot that holds no value.
    pub const NONE: Self = Self(u32::MAX);
}

impl Block {
    /// Where every function starts. It has no predecessors.
    pub const ENTRY: Self = Self(0);
    /// Fills a table slot that holds no block.
    pub const NONE: Self = Self(u32::MAX);
}

/// A vector indexed by one kind of id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IdVec<K, T> {
    items: Vec<T>,
    key: PhantomData<fn(K)>,
}

impl<K, T> Default for IdVec<K, T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<K: Id, T> IdVec<K, T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Vec::with_capacity(capacity).into()
    }

    pub fn filled(item: T, len: usize) -> Self
    where
        T: Clone,
    {
        vec![item; len].into()
    }

    #[inline]
    pub fn push(&mut self, item: T) -> K {
        let id = K::new(self.items.len());
        self.items.push(item);
        id
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    #[inline]
    pub fn get(&self, id: K) -> Option<&T> {
        self.items.get(id.index())
    }

    /// The slot of `id`, after growing the vector with defaults if it was too short.
    #[inline]
    pub fn entry(&mut self, id: K) -> &mut T
    where
        T: Default,
    {
        if id.index() >= self.items.len() {
            self.items.resize_with(id.index() + 1, T::default);
        }
        &mut self.items[id.index()]
    }

    pub fn resize(&mut self, len: usize, item: T)
    where
        T: Clone,
    {
        self.items.resize(len, item);
    }

    pub fn reserve(&mut self, additional: usize) {
        self.items.reserve(additional);
    }

    pub fn shrink_to_fit(&mut self) {
        self.items.shrink_to_fit();
    }

    pub fn truncate(&mut self, len: usize) {
        self.items.truncate(len);
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = K> + ExactSizeIterator + use<K, T> {
        (0..self.items.len()).map(K::new)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &T)> + ExactSizeIterator {
        self.items.iter().enumerate().map(|(index, item)| (K::new(index), item))
    }

    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = (K, &mut T)> {
        self.items.iter_mut().enumerate().map(|(index, item)| (K::new(index), item))
    }

    pub fn as_slice(&self) -> &[T] {
        &self.items
    }

    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.items
    }

    pub fn into_vec(self) -> Vec<T> {
        self.items
    }
}

impl<K, T> From<Vec<T>> for IdVec<K, T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, key: PhantomData }
    }
}

impl<K, T> FromIterator<T> for IdVec<K, T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<K: Id, T> Index<K> for IdVec<K, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: K) -> &T {
        &self.items[id.index()]
    }
}

impl<K: Id, T> IndexMut<K> for IdVec<K, T> {
    #[inline]
    fn index_mut(&mut self, id: K) -> &mut T {
        &mut self.items[id.index()]
    }
}

/// A set of ids, one bit each, that grows on demand.
#[derive(Clone, Debug)]
pub struct IdSet<K> {
    words: Vec<u64>,
    key: PhantomData<fn(K)>,
}

impl<K> Default for IdSet<K> {
    fn default() -> Self {
        Self { words: Vec::new(), key: PhantomData }
    }
}

impl<K: Id> IdSet<K> {
    pub fn with_capacity(ids: usize) -> Self {
        Self { words: vec![0; ids.div_ceil(64)], key: PhantomData }
    }

    #[inline]
    pub fn contains(&self, id: K) -> bool {
        self.words.get(id.index() / 64).is_some_and(|word| word >> (id.index() % 64) & 1 != 0)
    }

    /// Adds `id`, and says whether it was new.
    #[inline]
    pub fn insert(&mut self, id: K) -> bool {
        let (word, bit) = (id.index() / 64, 1 << (id.index() % 64));
        if word >= self.words.len() {
            self.words.resize(word + 1, 0);
        }
        let new = self.words[word] & bit == 0;
        self.words[word] |= bit;
        new
    }

    #[inline]
    pub fn remove(&mut self, id: K) {
        if let Some(word) = self.words.get_mut(id.index() / 64) {
            *word &= !(1 << (id.index() % 64));
        }
    }

    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    /// The members, in increasing order.
    pub fn iter(&self) -> impl Iterator<Item = K> {
        self.words.iter().enumerate().flat_map(|(index, &word)| {
            let mut rest = word;
            std::iter::from_fn(move || {
                let bit = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
                rest &= rest - 1;
                Some(K::new(index * 64 + bit))
            })
        })
    }
}

/// An immutable list for each id, all in one allocation: predecessors, users, children.
#[derive(Clone, Debug)]
pub struct Grouped<K, T> {
    starts: Vec<u32>,
    items: Vec<T>,
    key: PhantomData<fn(K)>,
}

impl<K: Id, T: Copy + Default> Grouped<K, T> {
    /// Groups `pairs`, whose keys are all below `keys`. Each group keeps the order of `pairs`.
    pub fn new(keys: usize, pairs: &[(K, T)]) -> Self {
        let mut starts = vec![0u32; keys + 1];
        for (key, _) in pairs {
            starts[key.index()] += 1;
        }
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut items = vec![T::default(); pairs.len()];
        for &(key, item) in pairs.iter().rev() {
            let start = &mut starts[key.index()];
            *start -= 1;
            items[*start as usize] = item;
        }
        Self { starts, items, key: PhantomData }
    }
}

impl<K: Id, T> Index<K> for Grouped<K, T> {
    type Output = [T];

    #[inline]
    fn index(&self, key: K) -> &[T] {
        &self.items[self.starts[key.index()] as usize..self.starts[key.index() + 1] as usize]
    }
}
