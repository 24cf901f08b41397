//! Decides how many threads a compilation gets, and starts them.

use std::num::NonZeroUsize;

use crate::options::Options;

const MAX_THREADS: usize = 256;
/// Twice what a main thread usually has, so that whatever compiles on one thread does on several.
pub const STACK_BYTES: usize = 16 << 20;

/// Is told how many threads would be useful, and says how many may run.
pub type Grant<'a> = &'a mut (dyn FnMut(NonZeroUsize) -> NonZeroUsize + Send);

/// How many threads an input can keep busy.
#[cfg(feature = "llvm")]
pub fn work_of_ir(input: &[u8]) -> usize {
    /// A thread pays for its start with this much bitcode: about ten milliseconds of work.
    const BITCODE_PER_THREAD: usize = 48 << 10;
    /// Text takes this many times as many bytes to say the same.
    const TEXT_EXPANSION: usize = 7;
    let expansion = if wyrm_llvm::is_bitcode(input) { 1 } else { TEXT_EXPANSION };
    input.len() / (BITCODE_PER_THREAD * expansion)
}

pub fn count(options: &Options, work: usize, grant: Grant) -> NonZeroUsize {
    match (options.threads, NonZeroUsize::new(work)) {
        _ if options.print_after_all || options.bisect_limit.is_some() => NonZeroUsize::MIN,
        (Some(count), _) => count,
        // Asking the system takes time too.
        (None, None | Some(NonZeroUsize::MIN)) => NonZeroUsize::MIN,
        (None, Some(useful)) => {
            grant(useful.min(std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)))
        }
    }
}

/// Runs `work`, and tells it whether it is inside a rayon pool. One thread is the caller's own.
pub fn with_threads<T: Send>(
    count: NonZeroUsize,
    stack_bytes: usize,
    work: impl FnOnce(bool) -> T + Send,
) -> T {
    if count == NonZeroUsize::MIN {
        return work(false);
    }
    let builder = rayon::ThreadPoolBuilder::new().num_threads(count.get().min(MAX_THREADS));
    match builder.stack_size(stack_bytes).build() {
        Ok(pool) => pool.install(|| work(true)),
        // A system that is short of threads still gets the same output.
        Err(_) => work(false),
    }
}

/// Runs `work` on a stack of its own. Only the pages that are touched cost anything.
#[cfg(feature = "c")]
pub fn with_stack<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> T {
    stacker::grow(bytes, work)
}

/// Building `stacker` runs a C compiler, so without the C front end a new thread gives the stack.
#[cfg(not(feature = "c"))]
pub fn with_stack<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(bytes).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}
