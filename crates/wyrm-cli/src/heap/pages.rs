//! Memory from the kernel, in huge pages where it has them.

use std::ptr::null_mut;

pub const SMALL: usize = 4 << 10;
pub const HUGE: usize = 2 << 20;
/// The shared heap grows by this much. Only what it touches costs anything.
const SEGMENT: usize = 64 << 20;

fn checked(address: *mut libc::c_void) -> *mut u8 {
    if address == libc::MAP_FAILED { null_mut() } else { address.cast() }
}

fn map_small(size: usize) -> *mut u8 {
    let (access, kind) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new anonymous mapping disturbs nothing.
    checked(unsafe { libc::mmap(null_mut(), size, access, kind, -1, 0) })
}

/// A kernel without huge pages refuses, and that is no error.
fn prefer_huge(start: *mut u8, size: usize) {
    // SAFETY: this advice leaves the contents as they are.
    unsafe { libc::madvise(start.cast(), size, libc::MADV_HUGEPAGE) };
}

/// Returns null if there is no memory. The kernel aligns a multiple of [`HUGE`].
pub fn map(size: usize) -> *mut u8 {
    let size = size.next_multiple_of(HUGE);
    let start = map_small(size);
    if !start.is_null() {
        prefer_huge(start, size);
    }
    start
}

/// # Safety
/// The caller gives up a mapping that [`map`] or [`remap`] made with this size.
pub unsafe fn unmap(start: *mut u8, size: usize) {
    // SAFETY: as the caller promises.
    unsafe { libc::munmap(start.cast(), size.next_multiple_of(HUGE)) };
}

/// # Safety
/// As for [`unmap`].
pub unsafe fn remap(start: *mut u8, old: usize, new: usize) -> *mut u8 {
    let [old, new] = [old, new].map(|size| size.next_multiple_of(HUGE));
    // SAFETY: as the caller promises.
    checked(unsafe { libc::mremap(start.cast(), old, new, libc::MREMAP_MAYMOVE) })
}

/// What dlmalloc grows by. It never shrinks, as the process is soon over.
pub struct Segments;

// SAFETY: each segment is fresh, zeroed memory of the size returned, and is never taken back.
unsafe impl dlmalloc::Allocator for Segments {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        let size = size.next_multiple_of(SEGMENT);
        let start = map_small(size);
        if start.is_null() {
            return (start, 0, 0);
        }
        // dlmalloc marks the end at once, which should not cost a huge page.
        prefer_huge(start, size - SMALL);
        (start, size, 0)
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        SMALL
    }
}
