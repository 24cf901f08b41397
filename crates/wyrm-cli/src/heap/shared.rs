//! The heap that all threads share. It merges free neighbours, which keeps it dense.

use std::alloc::Layout;
use std::sync::{Mutex, MutexGuard, PoisonError};

use dlmalloc::Dlmalloc;

use super::pages::Segments;

static HEAP: Mutex<Dlmalloc<Segments>> = Mutex::new(Dlmalloc::new_with_allocator(Segments));

fn lock() -> MutexGuard<'static, Dlmalloc<Segments>> {
    HEAP.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn allocate(layout: Layout) -> *mut u8 {
    // SAFETY: a layout's size and alignment are valid.
    unsafe { lock().malloc(layout.size(), layout.align()) }
}

/// Gives `keep` up to `count` new blocks.
pub fn allocate_all(layout: Layout, count: usize, keep: impl FnMut(*mut u8)) {
    let mut heap = lock();
    // SAFETY: as in `allocate`.
    let blocks = (0..count).map(|_| unsafe { heap.malloc(layout.size(), layout.align()) });
    blocks.take_while(|block| !block.is_null()).for_each(keep);
}

/// # Safety
/// The caller gives up a block that this heap allocated with `layout`.
pub unsafe fn free(block: *mut u8, layout: Layout) {
    // SAFETY: as the caller promises.
    unsafe { free_all([block], layout) }
}

/// # Safety
/// As for [`free`].
pub unsafe fn free_all(blocks: impl IntoIterator<Item = *mut u8>, layout: Layout) {
    let mut heap = lock();
    // SAFETY: as the caller promises.
    blocks.into_iter().for_each(|block| unsafe { heap.free(block, layout.size(), layout.align()) });
}

/// # Safety
/// As for [`free`].
pub unsafe fn resize(block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
    // SAFETY: as the caller promises.
    unsafe { lock().realloc(block, layout.size(), layout.align(), size) }
}
