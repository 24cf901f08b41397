//! Decides how many threads a compilation gets, and starts them.

use std::num::NonZeroUsize;

use crate::error::Error;

/// A thread pays for its start with this much bitcode: about ten milliseconds of work.
const BITCODE_PER_THREAD: usize = 48 << 10;
/// Text takes this many times as many bytes to say the same.
const TEXT_EXPANSION: usize = 7;
const MAX_THREADS: usize = 256;
/// Twice what a main thread usually has, so that whatever compiles on one thread does on several.
const STACK_BYTES: usize = 16 << 20;

/// How many threads an input of this size can keep busy on this machine.
pub fn useful_threads(input: &[u8]) -> NonZeroUsize {
    let expansion = if wyrm_llvm::is_bitcode(input) { 1 } else { TEXT_EXPANSION };
    match NonZeroUsize::new(input.len() / (BITCODE_PER_THREAD * expansion)) {
        // Asking the system takes time too.
        None | Some(NonZeroUsize::MIN) => NonZeroUsize::MIN,
        Some(count) => count.min(std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)),
    }
}

/// Runs `work`, and tells it whether it is inside a rayon pool. One thread is the caller's own.
pub(crate) fn with_threads<T: Send>(
    count: NonZeroUsize,
    work: impl FnOnce(bool) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    if count == NonZeroUsize::MIN {
        return work(false);
    }
    let builder = rayon::ThreadPoolBuilder::new().num_threads(count.get().min(MAX_THREADS));
    match builder.stack_size(STACK_BYTES).build() {
        Ok(pool) => pool.install(|| work(true)),
        // A system that is short of threads still gets the same output.
        Err(_) => work(false),
    }
}
