//! Gives `wyrm-lto` what it needs from this process: a cache, job slots and a place to show progress.

mod progress;

use std::env;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use wyrm::Options;
use wyrm::link_time::Backend;
use wyrm_lto::{Cache, Job, Prepared, Workers};

use self::progress::Bar;
pub use self::progress::SHOWS_PROGRESS;
use crate::jobs::JobSlots;

pub const CACHE_FOLDER: &str = "WYRM_CACHE_DIR";
const CACHE_SIZE: &str = "WYRM_CACHE_SIZE";
const DEFAULT_CACHE_BYTES: u64 = 2 << 30;

/// How the IR among a link's inputs is to be compiled.
pub struct LinkTime<F> {
    /// The options for bitcode that brings none: a file, or a member of an archive.
    pub options_for: F,
    pub threads: Option<std::num::NonZeroUsize>,
    pub allows_interposition: bool,
}

impl<F: Fn(&Path, Option<&[u8]>) -> Options + Sync> LinkTime<F> {
    /// Compiles what a linker's arguments name into `folder`, and says which of them to replace.
    pub fn prepare(&self, arguments: &[OsString], folder: &Path) -> Result<Prepared> {
        let prepared = self.with_job(folder, |job| job.prepare_link(arguments, folder))?;
        prepared.notes.iter().for_each(|note| eprintln!("wyrm: warning: {note}"));
        Ok(prepared)
    }

    /// Without a home for the cache, it lives in `folder`.
    pub fn with_job<T>(
        &self,
        folder: &Path,
        work: impl FnOnce(&Job) -> Result<T, wyrm_lto::Error>,
    ) -> Result<T> {
        let cache = &Cache::new(
            cache_folder().unwrap_or(folder.join("cache")),
            cache_bytes()?,
            &identity()?,
        );
        let (slots, bar) = (Mutex::new(None), Bar::new());
        let grant = &|useful: std::num::NonZeroUsize| {
            let mut slots = slots.lock().expect("a panic ends the process");
            // The slots of the last step go back first.
            *slots = None;
            let wanted = useful.min(std::thread::available_parallelism().unwrap_or(useful));
            self.threads.unwrap_or_else(|| slots.insert(JobSlots::take(wanted)).count())
        };
        let workers = Workers { cache, grant, progress: &|progress| bar.show(progress) };
        let compiler = &Backend(&self.options_for);
        Ok(work(&Job { compiler, workers, allows_interposition: self.allows_interposition })?)
    }
}

/// A command line with the replacements made.
pub fn replace(mut arguments: Vec<OsString>, prepared: Prepared) -> Vec<OsString> {
    for replacement in prepared.replacements.into_iter().rev() {
        arguments.splice(replacement.arguments, [crate::link::as_operand(replacement.path).into()]);
    }
    arguments
}

pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn cache_folder() -> Option<PathBuf> {
    let caches = || {
        variable("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or(env::home_dir().map(|it| it.join(".cache")))
    };
    variable(CACHE_FOLDER).map(PathBuf::from).or_else(|| Some(caches()?.join("wyrm")))
}

fn cache_bytes() -> Result<u64> {
    let Some(text) = variable(CACHE_SIZE) else { return Ok(DEFAULT_CACHE_BYTES) };
    let text = text.to_string_lossy();
    let unit =
        [('K', 10), ('M', 20), ('G', 30)].into_iter().find(|&(letter, _)| text.ends_with(letter));
    let (digits, shift) = unit.map_or((&*text, 0), |(_, shift)| (&text[..text.len() - 1], shift));
    (digits.parse::<u64>().ok().and_then(|count| count.checked_mul(1 << shift)))
        .with_context(|| format!("{CACHE_SIZE} is '{text}', and must be a size such as 500M or 4G"))
}

/// Tells this build of wyrm from any other, even one with the same version.
fn identity() -> Result<String> {
    let file = env::current_exe()
        .and_then(std::fs::metadata)
        .context("cannot find the running program")?;
    Ok(format!(
        "{} {} {}.{}",
        env!("CARGO_PKG_VERSION"),
        file.len(),
        file.mtime(),
        file.mtime_nsec()
    ))
}
