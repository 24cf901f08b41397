//! Thread-local variables. Images call [`address`] in place of the loader's `__tls_get_addr`.
//!
//! A thread gets its block of an image's variables when it first touches one. The block is freed
//! when the thread ends or the image is dropped, whichever comes first.

use std::alloc::{self, Layout};
use std::ffi::c_void;
use std::sync::{Arc, LazyLock, Mutex, Weak};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::libraries::Shared;
use crate::lock;
use crate::memory::pointer;

/// Where each thread's copy of some variables comes from.
pub enum Template {
    /// The initial values are at `start`, which is in the image that owns this.
    Image { start: usize, layout: Layout, blocks: Mutex<FxHashSet<usize>> },
    /// One variable of a shared library, whose copies the dynamic loader keeps.
    Library { library: Shared, name: Box<[u8]> },
}

/// The argument of `__tls_get_addr`.
#[repr(C)]
pub struct Variable {
    template: *const Template,
    offset: usize,
}

/// # Safety
/// `template` comes from an [`Arc`] that is alive.
pub unsafe extern "C" fn address(variable: &Variable) -> usize {
    // SAFETY: as the caller promises. The count is left as it is.
    let template = std::mem::ManuallyDrop::new(unsafe { Arc::from_raw(variable.template) });
    template.block().wrapping_add(variable.offset)
}

impl Template {
    /// The address of the calling thread's copy.
    pub fn block(self: &Arc<Self>) -> usize {
        // SAFETY: the table is this thread's alone, and nothing below comes back here.
        let blocks = unsafe { &mut (*Table::of_this_thread()).blocks };
        if let Some(&(_, block)) = blocks.get(&Arc::as_ptr(self)) {
            return block;
        } else if blocks.len() == blocks.capacity() {
            blocks.retain(|_, (template, _)| template.strong_count() > 0);
        }
        let block = self.instantiate();
        blocks.insert(Arc::as_ptr(self), (Arc::downgrade(self), block));
        block
    }

    fn instantiate(&self) -> usize {
        match *self {
            Self::Library { library, ref name } => library.symbol(name).unwrap_or(0),
            // SAFETY: the layout is not empty, and `start` has that many bytes while the image lives.
            Self::Image { start, layout, ref blocks } => unsafe {
                let block = alloc::alloc(layout);
                if block.is_null() {
                    alloc::handle_alloc_error(layout);
                }
                block.copy_from_nonoverlapping(pointer(start), layout.size());
                lock(blocks).insert(block.expose_provenance());
                block.addr()
            },
        }
    }

    fn release(&self, take: impl Fn(&mut FxHashSet<usize>) -> Vec<usize>) {
        if let Self::Image { layout, blocks, .. } = self {
            for block in take(&mut lock(blocks)) {
                // SAFETY: it was allocated with this layout, and has just left the set.
                unsafe { alloc::dealloc(pointer(block), *layout) };
            }
        }
    }
}

impl Drop for Template {
    fn drop(&mut self) {
        self.release(|blocks| blocks.drain().collect());
    }
}

/// One thread's blocks. A weak reference keeps another template from getting the same address.
///
/// It hangs on a POSIX key because Rust's own thread-locals are destroyed too early: before the
/// `atexit` functions and key destructors of the loaded code, which may use its variables.
#[derive(Default)]
struct Table {
    blocks: FxHashMap<*const Template, (Weak<Template>, usize)>,
    postponements: u8,
}

static KEY: LazyLock<libc::pthread_key_t> = LazyLock::new(|| {
    let mut key = 0;
    // SAFETY: only tables are ever stored under the key.
    let status = unsafe { libc::pthread_key_create(&mut key, Some(Table::at_thread_exit)) };
    assert_eq!(status, 0, "the process has no thread-specific key left");
    key
});

impl Table {
    /// POSIX promises four rounds of key destructors, and the table goes in the last.
    const MAX_POSTPONEMENTS: u8 = 3;

    fn of_this_thread() -> *mut Self {
        // SAFETY: the key is valid for the life of the process.
        unsafe {
            let mut table = libc::pthread_getspecific(*KEY);
            if table.is_null() {
                table = Box::into_raw(Box::<Self>::default()).cast();
                libc::pthread_setspecific(*KEY, table);
            }
            table.cast()
        }
    }

    unsafe extern "C" fn at_thread_exit(table: *mut c_void) {
        // SAFETY: the C library has taken the table off the key, and hands it to us.
        let mut table = unsafe { Box::from_raw(table.cast::<Self>()) };
        if table.postponements < Self::MAX_POSTPONEMENTS {
            table.postponements += 1;
            // SAFETY: the key is valid, and gets its table back.
            unsafe { libc::pthread_setspecific(*KEY, Box::into_raw(table).cast()) };
            return;
        }
        for (template, block) in table.blocks.values() {
            if let Some(template) = template.upgrade() {
                template.release(|blocks| blocks.take(block).into_iter().collect());
            }
        }
    }
}
