//! Linked code and data in memory, from its constructors to its destructors.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_int, c_void};
use std::sync::{Arc, Mutex, Weak};

use rustc_hash::FxHashMap;

use crate::lock;
use crate::memory::{Mapping, pointer};
use crate::registries::{DebuggerEntry, Frames};
use crate::thread_local::Template;

unsafe extern "C" {
    pub(crate) static mut environ: *const *const c_char;
    /// Registers a function to run at exit, or earlier when `owner` is finalized.
    fn __cxa_atexit(function: *const c_void, argument: *mut c_void, owner: *mut c_void) -> c_int;
    fn __cxa_finalize(owner: *mut c_void);
}

/// Dropping it runs its `atexit` functions and its destructors, and frees its memory.
pub struct Image {
    // Registries let go of the memory before it is unmapped, so they come first.
    pub(crate) _frames: Vec<Frames>,
    pub(crate) _debugger_entries: Vec<DebuggerEntry>,
    /// Its own thread-local variables first, and then those of libraries that it uses.
    pub(crate) templates: Vec<Arc<Template>>,
    pub(crate) memory: Mapping,
    pub(crate) exports: FxHashMap<Box<[u8]>, Export>,
    pub(crate) constructors: Vec<usize>,
    pub(crate) destructors: Vec<usize>,
    /// Its `__dso_handle`, if it can leave work for the end of the process.
    pub(crate) handle: Option<usize>,
    /// It can leave work for the end of a thread, which cannot be taken back. So it is never freed.
    pub(crate) is_pinned: bool,
    pub(crate) used_images: Vec<Arc<Image>>,
    pub(crate) peers: Arc<LiveImages>,
    pub(crate) number: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Export {
    pub kind: ExportKind,
    /// An address, or an offset among the thread-local variables.
    pub value: usize,
    /// Later images do not see it.
    pub is_hidden: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ExportKind {
    Code,
    Data,
    ThreadLocal,
}

/// What `main` and constructors are called with.
#[derive(Clone, Copy)]
pub(crate) struct Arguments {
    pub count: c_int,
    pub values: *const *const c_char,
}

impl Arguments {
    pub fn none() -> Self {
        static END: usize = 0;
        Self { count: 0, values: (&raw const END).cast() }
    }

    /// # Safety
    /// `function` takes the parameters of `main`, or fewer, and is safe to run.
    pub unsafe fn pass_to(self, function: usize) -> c_int {
        type Main = extern "C" fn(c_int, *const *const c_char, *const *const c_char) -> c_int;
        // SAFETY: as the caller promises.
        unsafe {
            std::mem::transmute::<*mut c_void, Main>(pointer(function))(
                self.count,
                self.values,
                environ,
            )
        }
    }
}

impl Image {
    /// The address of a function or variable. That of a thread-local one is for the calling thread.
    pub fn symbol(&self, name: &[u8]) -> Option<*mut c_void> {
        let Export { kind, value, .. } = *self.exports.get(name)?;
        Some(pointer(match kind {
            ExportKind::Code | ExportKind::Data => value,
            ExportKind::ThreadLocal => self.templates[0].block().wrapping_add(value),
        }))
    }

    pub(crate) fn public_names(&self) -> impl Iterator<Item = &[u8]> {
        self.exports.iter().filter(|(_, export)| !export.is_hidden).map(|(name, _)| &**name)
    }

    /// # Safety
    /// The constructors run, and the destructors will.
    pub(crate) unsafe fn start(&mut self, arguments: Arguments) {
        let owner = pointer(self.handle.unwrap_or(self.memory.start()));
        // What is registered first runs last, so `atexit` functions come before these.
        for destructor in std::mem::take(&mut self.destructors) {
            // SAFETY: the image finalizes `owner` before its code goes.
            unsafe { __cxa_atexit(pointer(destructor), std::ptr::null_mut(), owner) };
            self.handle = Some(owner.addr());
        }
        for constructor in std::mem::take(&mut self.constructors) {
            // SAFETY: as the caller promises.
            unsafe { arguments.pass_to(constructor) };
        }
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        self.peers.forget(self);
        if let Some(handle) = self.handle {
            // SAFETY: this runs only what the image registered, and its code is still there.
            unsafe { __cxa_finalize(pointer(handle)) };
        }
        // Each module of an interactive session may use the one before, so this must not recurse.
        let mut used = std::mem::take(&mut self.used_images);
        while let Some(image) = used.pop() {
            if let Some(mut image) = Arc::into_inner(image) {
                used.append(&mut image.used_images);
            }
        }
    }
}

/// The images of one engine that have not been dropped.
#[derive(Default)]
pub(crate) struct LiveImages(Mutex<Exporters>);

#[derive(Default)]
struct Exporters {
    /// The images that export each name, by their numbers.
    by_name: FxHashMap<Box<[u8]>, BTreeMap<u64, Weak<Image>>>,
    count: u64,
}

impl LiveImages {
    pub fn add(&self, mut image: Image) -> Arc<Image> {
        let mut all = lock(&self.0);
        all.count += 1;
        image.number = all.count;
        let image = Arc::new(image);
        for name in image.public_names() {
            all.by_name
                .entry(name.into())
                .or_default()
                .insert(image.number, Arc::downgrade(&image));
        }
        image
    }

    /// The newest one that exports `name`.
    pub fn exporter(&self, name: &[u8]) -> Option<Arc<Image>> {
        lock(&self.0).by_name.get(name)?.values().rev().find_map(Weak::upgrade)
    }

    fn forget(&self, image: &Image) {
        let mut all = lock(&self.0);
        for name in image.public_names() {
            if let Some(exporters) = all.by_name.get_mut(name) {
                exporters.remove(&image.number);
                if exporters.is_empty() {
                    all.by_name.remove(name);
                }
            }
        }
    }
}
