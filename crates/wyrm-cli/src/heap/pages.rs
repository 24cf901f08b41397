//! Memory from the kernel, in huge pages where it has them.

use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub const SMALL: usize = 4 << 10;
pub const HUGE: usize = 2 << 20;
/// The shared heap grows by this much. Only what it touches costs anything.
const SEGMENT: usize = 64 << 20;
const SPARE_COUNT: usize = 16;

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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mapping {
    /// A multiple of [`HUGE`], which the kernel then aligns.
    size: usize,
    start: usize,
}

/// Freed mappings, smallest first. Reusing one spares the kernel from clearing pages.
fn spares() -> MutexGuard<'static, [Mapping; SPARE_COUNT]> {
    static SPARES: Mutex<[Mapping; SPARE_COUNT]> = Mutex::new([Mapping { size: 0, start: 0 }; _]);
    let mut spares = SPARES.lock().unwrap_or_else(PoisonError::into_inner);
    spares.sort_unstable();
    spares
}

/// Returns null if there is no memory.
pub fn take(size: usize) -> *mut u8 {
    let (size, mut spares) = (size.next_multiple_of(HUGE), spares());
    if let Some(spare) = spares.iter_mut().find(|spare| spare.size >= size) {
        let start = spare.start;
        *spare = Mapping { size: spare.size - size, start: start + size };
        return std::ptr::with_exposed_provenance_mut(start);
    }
    let largest = std::mem::replace(&mut spares[SPARE_COUNT - 1], Mapping { size: 0, start: 0 });
    if largest.size > 0 {
        // SAFETY: it was given up, and is no longer listed.
        return unsafe {
            remap(std::ptr::with_exposed_provenance_mut(largest.start), largest.size, size)
        };
    }
    let start = map_small(size);
    if !start.is_null() {
        prefer_huge(start, size);
    }
    start
}

/// # Safety
/// The caller gives up a mapping that [`take`] or [`remap`] returned for this size.
pub unsafe fn give(start: *mut u8, size: usize) {
    let given = Mapping { size: size.next_multiple_of(HUGE), start: start.expose_provenance() };
    let smallest = std::mem::replace(&mut spares()[0], given);
    if smallest.size > 0 {
        // SAFETY: it was given up, and is no longer listed.
        unsafe {
            libc::munmap(std::ptr::with_exposed_provenance_mut(smallest.start), smallest.size)
        };
    }
}

/// # Safety
/// As for [`give`].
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
