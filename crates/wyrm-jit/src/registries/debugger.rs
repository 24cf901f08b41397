//! GDB's JIT interface, which LLDB follows too.
//!
//! The process keeps a list of object files in memory, and calls an empty function after each
//! change. A debugger has a breakpoint there, and finds both by name.

use std::cell::UnsafeCell;
use std::ptr::null_mut;
use std::sync::Mutex;

use crate::lock;

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

#[repr(C)]
struct Node {
    next: *mut Node,
    previous: *mut Node,
    file: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    subject: *mut Node,
    first: *mut Node,
}

#[repr(transparent)]
struct List(UnsafeCell<Descriptor>);

// SAFETY: the list and its nodes are only touched under `LOCK`.
unsafe impl Sync for List {}

static LOCK: Mutex<()> = Mutex::new(());

#[cfg_attr(feature = "gdb", unsafe(export_name = "__jit_debug_descriptor"))]
static LIST: List = List(UnsafeCell::new(Descriptor {
    version: 1,
    action: 0,
    subject: null_mut(),
    first: null_mut(),
}));

#[cfg_attr(feature = "gdb", unsafe(export_name = "__jit_debug_register_code"))]
#[inline(never)]
extern "C" fn notify() {
    std::hint::black_box(&LIST);
}

/// An object file that debuggers know until this is dropped.
pub struct DebuggerEntry {
    node: *mut Node,
    _file: Vec<u8>,
}

// SAFETY: the node is only touched under `LOCK`.
unsafe impl Send for DebuggerEntry {}
// SAFETY: a shared reference gives no access to it.
unsafe impl Sync for DebuggerEntry {}

impl DebuggerEntry {
    /// The section headers of `file` say where the sections are in memory.
    pub fn register(file: Vec<u8>) -> Self {
        let _guard = lock(&LOCK);
        let (list, size) = (LIST.0.get(), file.len() as u64);
        // SAFETY: the lock is held, and every node in the list is alive.
        unsafe {
            let next = (*list).first;
            let node = Box::into_raw(Box::new(Node {
                next,
                previous: null_mut(),
                file: file.as_ptr(),
                size,
            }));
            if let Some(next) = next.as_mut() {
                next.previous = node;
            }
            ((*list).first, (*list).subject, (*list).action) = (node, node, REGISTER);
            notify();
            Self { node, _file: file }
        }
    }
}

impl Drop for DebuggerEntry {
    fn drop(&mut self) {
        let (_guard, list) = (lock(&LOCK), LIST.0.get());
        // SAFETY: the lock is held, and every node in the list is alive. Ours is freed once it is out.
        unsafe {
            let Node { next, previous, .. } = *self.node;
            *previous.as_mut().map_or(&raw mut (*list).first, |it| &raw mut it.next) = next;
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            ((*list).subject, (*list).action) = (self.node, UNREGISTER);
            notify();
            drop(Box::from_raw(self.node));
        }
    }
}
