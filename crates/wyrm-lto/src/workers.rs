//! Makes a batch of results on several threads, each only if the cache lacks it.
//!
//! Modules differ a thousandfold in size, so their functions share one pool of threads. The pool is fed
//! by threads outside it, which hold the claims on cache entries: a thread of the pool could steal a
//! second module while holding the claim on a first, and two processes could then wait for each other.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::cache::{Cache, Digest};
use crate::error::Error;

/// A thread pays for its start with this much bitcode.
const BYTES_PER_THREAD: usize = 48 << 10;
const STACK_BYTES: usize = 16 << 20;

/// Is told how many threads would be useful, and says how many may run.
pub type Grant<'a> = &'a (dyn Fn(NonZeroUsize) -> NonZeroUsize + Sync);

/// How far one step of the work has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// `Reading` or `Optimizing`.
    pub step: &'static str,
    /// The modules that are done, out of those that the cache lacked.
    pub modules: (usize, usize),
    /// The same in bytes of IR, which says more about the time that is left.
    pub bytes: (usize, usize),
}

pub(crate) struct Task {
    pub key: Digest,
    /// The size of its input.
    pub bytes: usize,
}

pub(crate) struct Made {
    pub bytes: Vec<u8>,
    /// The result depends on nothing that its key leaves out.
    pub can_be_stored: bool,
}

/// Who does the work, and who hears of it.
pub struct Workers<'a> {
    pub cache: &'a Cache,
    pub grant: Grant<'a>,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Workers<'_> {
    /// The result of each task. `make` gets a task's index, and whether it may use rayon.
    pub(crate) fn run(
        &self,
        step: &'static str,
        tasks: &[Task],
        make: impl Fn(usize, bool) -> Result<Made, Error> + Sync,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let cached = |index: usize| self.cache.get(tasks[index].key);
        let results: Vec<_> = (0..tasks.len())
            .map(|index| cached(index).map_or_else(OnceLock::new, |bytes| Ok(bytes).into()))
            .collect();
        let mut missing: Vec<_> =
            (0..tasks.len()).filter(|&i| results[i].get().is_none()).collect();
        missing.sort_by_key(|&index| Reverse(tasks[index].bytes));
        let total = missing.iter().map(|&index| tasks[index].bytes).sum();
        let (done, done_bytes) = (AtomicUsize::new(0), AtomicUsize::new(0));
        // An entry that another process is making goes to the back once, and is then waited for.
        let queue = Mutex::new(VecDeque::from_iter(missing.iter().map(|&index| (index, false))));
        let pool = self.pool(total);
        let next = || lock(&queue).pop_front();
        let work = || {
            while let Some((index, waits)) = next() {
                let Task { key, bytes } = tasks[index];
                let Some(_claim) = self.cache.claim(key, waits) else {
                    lock(&queue).push_back((index, true));
                    continue;
                };
                results[index].get_or_init(|| {
                    let made = || match &pool {
                        Some(pool) => pool.install(|| make(index, bytes > BYTES_PER_THREAD)),
                        None => make(index, false),
                    };
                    let store = |Made { bytes, can_be_stored }| {
                        if can_be_stored {
                            self.cache.put(key, &bytes);
                        }
                        bytes
                    };
                    cached(index).map_or_else(|| made().map(store), Ok)
                });
                let modules = (done.fetch_add(1, Ordering::Relaxed) + 1, missing.len());
                let bytes = (done_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes, total);
                (self.progress)(Progress { step, modules, bytes });
            }
        };
        std::thread::scope(|scope| {
            let count = pool.as_ref().map_or(1, ThreadPool::current_num_threads).min(missing.len());
            // A system that is short of threads still gets the same output.
            (1..count).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, work));
            work();
        });
        results.into_iter().map(|result| result.into_inner().expect("every task ran")).collect()
    }

    fn pool(&self, bytes: usize) -> Option<ThreadPool> {
        let useful = NonZeroUsize::new(bytes / BYTES_PER_THREAD).filter(|it| it.get() > 1)?;
        let count = Some((self.grant)(useful).get()).filter(|&count| count > 1)?;
        ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES).build().ok()
    }
}
