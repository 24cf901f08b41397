//! The symbols that images may use, and the order in which they are looked for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::image::{Arguments, Image};
use crate::libraries::{Found, Libraries};
use crate::registries::PerfMap;
use crate::{link, lock};

/// A relocatable object. Its name is for messages.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
}

/// Clones share everything, and any number of threads may load at once.
#[derive(Clone, Default)]
pub struct Engine(Arc<Shared>);

#[derive(Default)]
struct Shared {
    names: Mutex<Names>,
    libraries: Libraries,
    perf_map: OnceLock<PerfMap>,
}

#[derive(Default)]
struct Names {
    of_host: FxHashMap<Box<[u8]>, usize>,
    /// The live images that export each name, by their numbers.
    of_images: FxHashMap<Box<[u8]>, BTreeMap<u64, Weak<Image>>>,
    image_count: u64,
}

impl Engine {
    /// Offers an address of the host to the images that are loaded from now on.
    pub fn define(&self, name: &[u8], address: usize) {
        lock(&self.0.names).of_host.insert(name.into(), address);
    }

    /// Adds a shared library, an archive, or a linker script that lists some. A script's relative
    /// names are looked for in `folders`.
    ///
    /// # Safety
    /// The constructors of shared libraries run.
    pub unsafe fn add_library(&self, path: &Path, folders: &[PathBuf]) -> Result<(), Error> {
        // SAFETY: as the caller promises.
        unsafe { self.0.libraries.add(path, folders) }
    }

    /// Lists the functions of later images where `perf` looks for them.
    pub fn write_perf_map(&self) -> Result<(), Error> {
        _ = self.0.perf_map.set(PerfMap::open()?);
        Ok(())
    }

    /// Links objects, runs their constructors, and offers their symbols to later images.
    ///
    /// # Safety
    /// Code in the objects runs, now and when the image is dropped.
    pub unsafe fn load(&self, objects: &[Object]) -> Result<Arc<Image>, Error> {
        // SAFETY: as the caller promises.
        let mut image = unsafe { link::run(self, objects)? };
        // SAFETY: likewise.
        unsafe { image.start(Arguments::none()) };
        let mut names = lock(&self.0.names);
        names.image_count += 1;
        image.number = names.image_count;
        let image = Arc::new(image);
        for name in image.public_names() {
            names
                .of_images
                .entry(name.into())
                .or_default()
                .insert(image.number, Arc::downgrade(&image));
        }
        if image.is_pinned {
            std::mem::forget(image.clone());
        }
        Ok(image)
    }

    /// The newest live image that exports `name`.
    pub(crate) fn exporter(&self, name: &[u8]) -> Option<Arc<Image>> {
        lock(&self.0.names).of_images.get(name)?.values().rev().find_map(Weak::upgrade)
    }

    /// What the host has defined, and else what the libraries have.
    pub(crate) fn outside(&self, name: &[u8]) -> Option<Found<'_>> {
        let defined = lock(&self.0.names).of_host.get(name).copied();
        defined.map(Found::Defined).or_else(|| self.0.libraries.find(name))
    }

    /// Whether a shared library that has been added has its own definition of `name`.
    pub(crate) fn is_in_added_library(&self, name: &[u8]) -> bool {
        matches!(self.0.libraries.find_named(name), Some(Found::Exported(..)))
    }

    pub(crate) fn perf_map(&self) -> Option<&PerfMap> {
        self.0.perf_map.get()
    }

    pub(crate) fn forget(&self, image: &Image) {
        let mut names = lock(&self.0.names);
        for name in image.public_names() {
            if let Some(exporters) = names.of_images.get_mut(name) {
                exporters.remove(&image.number);
                if exporters.is_empty() {
                    names.of_images.remove(name);
                }
            }
        }
    }
}
