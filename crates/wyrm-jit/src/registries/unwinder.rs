//! Lets exceptions, panics and backtraces pass through an image's functions.

use std::ffi::c_void;

use crate::memory::pointer;

// They are libgcc's, which Rust's standard library links for its own unwinding.
unsafe extern "C" {
    fn __register_frame(table: *const c_void);
    fn __deregister_frame(table: *const c_void);
}

/// An `.eh_frame` section that the unwinder knows until this is dropped.
pub struct Frames(usize);

impl Frames {
    /// # Safety
    /// The table is relocated, ends with a zero length, and outlives the result.
    pub unsafe fn register(table: usize) -> Self {
        // SAFETY: as the caller promises.
        unsafe { __register_frame(pointer(table)) };
        Self(table)
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // SAFETY: it was registered, and is still there.
        unsafe { __deregister_frame(pointer(self.0)) };
    }
}
