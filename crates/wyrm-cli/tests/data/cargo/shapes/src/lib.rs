use std::sync::atomic::{AtomicU32, Ordering};

static CALLS: AtomicU32 = AtomicU32::new(0);

/// Too large for rustc to share by itself, as it calls other functions.
///
/// ```
/// assert_eq!(shapes::area(2, 3), 6);
/// ```
pub fn area(width: u32, height: u32) -> u32 {
    CALLS.fetch_add(1, Ordering::Relaxed);
    width.saturating_mul(height)
}

#[unsafe(no_mangle)]
pub extern "C" fn digits(width: u32, height: u32) -> usize {
    area(width, height).to_string().len() * CALLS.load(Ordering::Relaxed) as usize
}

#[test]
#[should_panic(expected = "out of bounds")]
fn panics() {
    let _ = vec![1][area(1, 1) as usize];
}
