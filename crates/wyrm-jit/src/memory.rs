//! The pages of one image. They start out writable, and none is ever writable and executable at once.

use std::io;
use std::ops::Range;

use libc::{PROT_EXEC, PROT_READ, PROT_WRITE, c_int};

use crate::error::Error;

pub const PAGE: usize = 4096;
/// Up to this size, having the kernel fill the pages in one go is cheaper than a fault for each.
const POPULATED: usize = 16 * PAGE;

pub struct Mapping {
    whole: Range<usize>,
    start: usize,
}

impl Mapping {
    /// Zeroed memory. Both arguments are multiples of [`PAGE`].
    pub fn new(size: usize, align: usize) -> Result<Self, Error> {
        let size = size.max(PAGE) + (align - PAGE);
        let eagerness = if size <= POPULATED { libc::MAP_POPULATE } else { 0 };
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | eagerness;
        // SAFETY: a new anonymous mapping disturbs nothing.
        let at =
            unsafe { libc::mmap(std::ptr::null_mut(), size, PROT_READ | PROT_WRITE, kind, -1, 0) };
        if at == libc::MAP_FAILED {
            return Err(Error::Memory(io::Error::last_os_error()));
        }
        let at = at.expose_provenance();
        Ok(Self { whole: at..at + size, start: at.next_multiple_of(align) })
    }

    pub fn start(&self) -> usize {
        self.start
    }

    /// # Safety
    /// The pages at `address` have not been made executable or constant.
    pub unsafe fn write(&mut self, address: usize, bytes: &[u8]) {
        assert!(self.start <= address && address + bytes.len() <= self.whole.end);
        // SAFETY: the range is ours, and the caller knows that it is writable.
        unsafe { pointer::<u8>(address).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    pub fn make_executable(&mut self, pages: Range<usize>) -> Result<(), Error> {
        self.protect(pages, PROT_READ | PROT_EXEC)
    }

    pub fn make_constant(&mut self, pages: Range<usize>) -> Result<(), Error> {
        self.protect(pages, PROT_READ)
    }

    fn protect(&mut self, pages: Range<usize>, access: c_int) -> Result<(), Error> {
        assert!(self.start <= pages.start && pages.end <= self.whole.end);
        // SAFETY: the pages are ours, and no Rust reference points into them.
        let change = || unsafe { libc::mprotect(pointer(pages.start), pages.len(), access) };
        if !pages.is_empty() && change() != 0 {
            return Err(Error::Memory(io::Error::last_os_error()));
        }
        Ok(())
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the pages are ours, and the image that used them is going.
        unsafe { libc::munmap(pointer(self.whole.start), self.whole.len()) };
    }
}

/// Addresses are kept as numbers, which is what linking computes with.
pub fn pointer<T>(address: usize) -> *mut T {
    std::ptr::with_exposed_provenance_mut(address)
}
