//! The JIT gives back all that it takes. This is a program of its own, since it counts the heap.
#![allow(
    unsafe_code,
    clippy::undocumented_unsafe_blocks,
    reason = "the test wrote the code that it runs"
)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

struct Counter(AtomicUsize);

#[global_allocator]
static HEAP: Counter = Counter(AtomicUsize::new(0));

unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}

const SOURCE: &str = "int atexit(void (*)(void));
    static _Thread_local int calls[100];
    static void nothing(void) {}
    __attribute__((constructor)) static void start(void) { atexit(nothing); }
    int NAME(int n) { return ++calls[n]; }";
const ROUNDS: usize = 200;

#[test]
fn rounds_of_compile_call_and_drop_keep_memory_flat() {
    let jit = wyrm::Jit::new();
    let round = |thread, number| unsafe {
        let name = format!("f{thread}_{number}");
        let code = jit.compile("f.c", SOURCE.replace("NAME", &name)).unwrap();
        assert_eq!(code.function::<fn(i32) -> i32>(&name).unwrap().call(1), 1);
    };
    let usage_after = |rounds: std::ops::Range<usize>| {
        std::thread::scope(|scope| {
            let work = |thread| rounds.clone().for_each(|number| round(thread, number));
            [0, 1].map(|it| scope.spawn(move || work(it))).map(|it| it.join().unwrap())
        });
        let mappings = std::fs::read_to_string("/proc/self/maps").unwrap().lines().count();
        (HEAP.0.load(Relaxed), mappings)
    };
    let (before, after) = (usage_after(0..20), usage_after(20..20 + ROUNDS));
    // Tables may still grow once, and the C library may add a heap for a thread.
    assert!(after.0 < before.0 + 4 * ROUNDS && after.1 < before.1 + 10, "{before:?}, {after:?}");
}
