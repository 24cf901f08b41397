//! Each thread's lists of free blocks by size, which spare it the lock on the shared heap.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::null_mut;

use super::shared;

const ALIGN: usize = 16;
/// Sizes go up in steps of [`ALIGN`] to here, and then in four steps for each doubling.
const LINEAR_SIZES: usize = 128;
const MAX_SIZE: usize = 32 << 10;
const CLASS_COUNT: usize = Class::of(MAX_SIZE, 1).unwrap().0 + 1;
/// The most that one list holds.
const LIST_BYTES: usize = 64 << 10;
/// How much an empty list takes at once.
const REFILL_BYTES: usize = 1 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Class(usize);

impl Class {
    #[inline]
    pub const fn of(size: usize, align: usize) -> Option<Self> {
        let last = size.wrapping_sub(1);
        match last {
            _ if align > ALIGN => None,
            ..LINEAR_SIZES => Some(Self(last / ALIGN)),
            LINEAR_SIZES..MAX_SIZE => {
                let doublings = (last.ilog2() - LINEAR_SIZES.ilog2()) as usize;
                Some(Self(4 * (doublings + 1) + (last >> (last.ilog2() - 2))))
            }
            _ => None,
        }
    }

    const fn size(self) -> usize {
        match self.0 {
            ..8 => (self.0 + 1) * ALIGN,
            _ => ((self.0 % 4 + 5) * ALIGN) << (self.0 / 4 - 1),
        }
    }

    fn layout(self) -> Layout {
        Layout::from_size_align(self.size(), ALIGN).unwrap_or(Layout::new::<u128>())
    }
}

/// Free blocks of one class, each of which starts with the address of the next.
struct List {
    first: Cell<*mut u8>,
    /// How many more it may hold.
    room: Cell<usize>,
}

impl List {
    #[inline]
    fn pop(&self) -> Option<*mut u8> {
        let block = Some(self.first.get()).filter(|block| !block.is_null())?;
        // SAFETY: `push` wrote the link, and the list has owned the block since.
        self.first.set(unsafe { block.cast::<*mut u8>().read() });
        self.room.set(self.room.get() + 1);
        Some(block)
    }

    /// # Safety
    /// The caller gives up a block of the list's class.
    #[inline]
    unsafe fn push(&self, block: *mut u8) {
        // SAFETY: every class is large and aligned enough for a pointer.
        unsafe { block.cast::<*mut u8>().write(self.first.replace(block)) };
        self.room.set(self.room.get() - 1);
    }

    /// Returns up to `count` blocks to the shared heap.
    fn drain(&self, class: Class, count: usize) {
        let blocks = std::iter::from_fn(|| self.pop()).take(count);
        // SAFETY: the list held them, so they are unused and of its class.
        unsafe { shared::free_all(blocks, class.layout()) };
    }
}

struct Cache([List; CLASS_COUNT]);

impl Cache {
    const fn new() -> Self {
        let mut lists = [const { List { first: Cell::new(null_mut()), room: Cell::new(0) } }; _];
        let mut index = 0;
        while index < CLASS_COUNT {
            lists[index].room = Cell::new(LIST_BYTES / Class(index).size());
            index += 1;
        }
        Self(lists)
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.0.iter().enumerate().for_each(|(index, list)| list.drain(Class(index), usize::MAX));
    }
}

thread_local! {
    static CACHE: Cache = const { Cache::new() };
}

#[inline]
pub fn take(class: Class) -> *mut u8 {
    CACHE.try_with(|cache| cache.0[class.0].pop()).ok().flatten().unwrap_or_else(|| refill(class))
}

#[cold]
fn refill(class: Class) -> *mut u8 {
    let _ = CACHE.try_with(|cache| {
        // SAFETY: the blocks are new and of this class.
        let keep = |block| unsafe { cache.0[class.0].push(block) };
        shared::allocate_all(class.layout(), REFILL_BYTES / class.size(), keep);
    });
    shared::allocate(class.layout())
}

/// # Safety
/// The caller gives up a block that [`take`] returned for `class`, on any thread.
#[inline]
pub unsafe fn give(class: Class, block: *mut u8) {
    let is_kept = CACHE.try_with(|cache| {
        let list = &cache.0[class.0];
        // SAFETY: as the caller promises.
        (list.room.get() > 0).then(|| unsafe { list.push(block) })
    });
    if is_kept != Ok(Some(())) {
        // SAFETY: as the caller promises.
        unsafe { overflow(class, block) }
    }
}

/// # Safety
/// As for [`give`].
#[cold]
unsafe fn overflow(class: Class, block: *mut u8) {
    let _ = CACHE.try_with(|cache| cache.0[class.0].drain(class, LIST_BYTES / class.size() / 2));
    // SAFETY: all cached blocks come from the shared heap, with their class's layout.
    unsafe { shared::free(block, class.layout()) }
}

#[test]
fn a_size_gets_the_smallest_class_that_holds_it() {
    for size in 1..=MAX_SIZE {
        let class = Class::of(size, 1).unwrap();
        assert!(class.size() >= size && (class.0 == 0 || Class(class.0 - 1).size() < size));
    }
}
