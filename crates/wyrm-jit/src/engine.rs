//! The handle through which a host offers symbols and loads objects.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::error::Error;
use crate::image::{Arguments, Image};
use crate::link;
use crate::namespace::Namespace;
use crate::registries::PerfMap;
use crate::relocatable::Object;

/// Clones share everything, and any number of threads may load at once.
#[derive(Clone, Default)]
pub struct Engine(Arc<Shared>);

#[derive(Default)]
struct Shared {
    names: Namespace,
    perf_map: OnceLock<PerfMap>,
}

impl Engine {
    /// Offers an address of the host to the images that are loaded from now on.
    pub fn define(&self, name: &[u8], address: usize) {
        self.0.names.define(name, address);
    }

    /// Adds a shared library, an archive, or a linker script that lists some. A script's relative
    /// names are looked for in `folders`.
    ///
    /// # Safety
    /// The constructors of shared libraries run.
    pub unsafe fn add_library(&self, path: &Path, folders: &[PathBuf]) -> Result<(), Error> {
        // SAFETY: as the caller promises.
        unsafe { self.0.names.libraries.add(path, folders) }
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
        let mut image = unsafe { self.link(objects)? };
        // SAFETY: likewise.
        unsafe { image.start(Arguments::none()) };
        let image = self.0.names.images.add(image);
        if image.is_pinned {
            std::mem::forget(image.clone());
        }
        Ok(image)
    }

    /// # Safety
    /// As for [`link::run`].
    pub(crate) unsafe fn link(&self, objects: &[Object]) -> Result<Image, Error> {
        // SAFETY: as the caller promises.
        unsafe { link::run(self.names(), self.0.perf_map.get(), objects) }
    }

    pub(crate) fn names(&self) -> &Namespace {
        &self.0.names
    }
}
