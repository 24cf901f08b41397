//! Decodes function bodies, in parallel when there is enough to do.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use crate::error::Result;

/// The state that each thread keeps from one body to the next.
pub struct Workers<W> {
    idle: Mutex<Vec<Box<W>>>,
}

impl<W: Default + Send> Workers<W> {
    pub fn new() -> Self {
        Self { idle: Mutex::default() }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Box<W>>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The results in the order of `jobs`, or the error of the first job that fails.
    pub fn run<J: Sync, T: Send>(
        &self,
        jobs: &[J],
        parallel: bool,
        work: impl Fn(&mut W, &J) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let run_one = |job| {
            let mut worker = self.idle().pop().unwrap_or_default();
            let result = work(&mut worker, job);
            self.idle().push(worker);
            result
        };
        if parallel && jobs.len() > 1 {
            jobs.par_iter().map(run_one).collect::<Vec<_>>().into_iter().collect()
        } else {
            jobs.iter().map(run_one).collect()
        }
    }

    pub fn into_states(self) -> impl Iterator<Item = W> {
        std::mem::take(&mut *self.idle()).into_iter().map(|worker| *worker)
    }
}
