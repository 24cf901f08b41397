//! The symbols that images may use, and the order in which they are looked for.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::image::LiveImages;
use crate::libraries::{Found, Libraries};
use crate::lock;

#[derive(Default)]
pub struct Namespace {
    pub images: Arc<LiveImages>,
    of_host: Mutex<FxHashMap<Box<[u8]>, usize>>,
    pub libraries: Libraries,
}

impl Namespace {
    pub fn define(&self, name: &[u8], address: usize) {
        lock(&self.of_host).insert(name.into(), address);
    }

    /// What the host has defined, and else what the libraries have.
    pub fn outside(&self, name: &[u8]) -> Option<Found<'_>> {
        let defined = lock(&self.of_host).get(name).copied();
        defined.map(Found::Defined).or_else(|| self.libraries.find(name))
    }

    /// Whether a shared library that has been added has its own definition of `name`.
    pub fn is_in_added_library(&self, name: &[u8]) -> bool {
        matches!(self.libraries.find_named(name), Some(Found::Exported(..)))
    }
}
