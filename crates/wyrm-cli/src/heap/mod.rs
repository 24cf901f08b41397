//! The allocator of the binary: dlmalloc on huge pages, behind a cache for each thread.
//!
//! Most compilations last ten milliseconds, so the first touch of a page costs more than allocating
//! does. Huge pages are five times cheaper by the byte, but only if the heap is dense. Allocators
//! that give each size and thread a range of its own make the kernel clear 16 MiB or more for a
//! small file, which was a fifth of its time.
#![allow(unsafe_code)]

mod cache;
mod pages;
mod shared;

use std::alloc::{GlobalAlloc, Layout};

use self::cache::Class;

pub struct Heap;

/// Where a block comes from. Its layout alone decides, so it goes back to the same place.
#[derive(Clone, Copy)]
enum Source {
    Cache(Class),
    Shared,
    /// A mapping of its own, which grows without a copy.
    Pages,
}

impl Source {
    #[inline]
    fn of(size: usize, align: usize) -> Self {
        match Class::of(size, align) {
            Some(class) => Self::Cache(class),
            None if size > pages::HUGE && align <= pages::SMALL => Self::Pages,
            None => Self::Shared,
        }
    }
}

// SAFETY: each source returns null or an unused block of the size and alignment asked for, and is
// given back only its own blocks, because the caller passes the layout that chose it.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Source::of(layout.size(), layout.align()) {
            Source::Cache(class) => cache::take(class),
            Source::Shared => shared::allocate(layout),
            Source::Pages => pages::take(layout.size()),
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller gives up a block of this layout.
        unsafe {
            match Source::of(layout.size(), layout.align()) {
                Source::Cache(class) => cache::give(class, block),
                Source::Shared => shared::free(block, layout),
                Source::Pages => pages::give(block, layout.size()),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let align = layout.align();
        // SAFETY: the caller owns a block of `layout`, and promises that the new layout is valid.
        unsafe {
            match (Source::of(layout.size(), align), Source::of(size, align)) {
                (Source::Cache(old), Source::Cache(new)) if old == new => block,
                (Source::Shared, Source::Shared) => shared::resize(block, layout, size),
                (Source::Pages, Source::Pages) => pages::remap(block, layout.size(), size),
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, align));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, layout.size().min(size));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    /// The tests run on this heap. Blocks grow through every source and are freed by other threads.
    #[test]
    fn blocks_keep_their_contents() {
        let churn = |seed: u8, mut blocks: Vec<Vec<u8>>| {
            let mut random = fastrand::Rng::with_seed(seed.into());
            for step in 0..3000 {
                let index = random.usize(..blocks.len());
                let bits = if step % 100 == 0 { 24 } else { random.u32(..17) };
                let (block, size) = (&mut blocks[index], random.usize(..1 << bits));
                assert!(block.iter().step_by(13).all(|&byte| usize::from(byte) == index));
                block.resize(size, index as u8);
                block.shrink_to_fit();
            }
            blocks
        };
        let mut sets = vec![vec![Vec::new(); 200]; 3];
        for round in 0..3 {
            let start = |(set, seed)| std::thread::spawn(move || churn(seed, set));
            let threads: Vec<_> = sets.into_iter().zip(3 * round..).map(start).collect();
            sets = threads.into_iter().map(|thread| thread.join().unwrap()).collect();
        }
    }

    #[test]
    fn blocks_are_aligned() {
        #[derive(Clone, Copy)]
        #[repr(align(128))]
        struct Line(#[expect(dead_code, reason = "it gives the size")] u8);
        for count in [1, 7, 300, 40_000] {
            let lines = vec![Line(0); count];
            assert!(lines.as_ptr().addr().is_multiple_of(128));
        }
    }
}
