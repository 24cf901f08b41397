//! A folder of results, each named by a hash of all that it was made from.
//!
//! An entry appears by a rename and ends in a checksum, so a build that is interrupted or a file that
//! is damaged only causes a miss. Nothing that goes wrong here fails a build. A file's time of
//! modification is that of its last use, and the oldest go first when the folder is over its size.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

const ENTRY: &str = "wyrm";
const LOCK: &str = "wyrm-lock";
const PARTIAL: &str = "wyrm-partial";
/// A lock or a partial entry of this age was left by a process that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// A hash that stands for the content that it was taken of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Digest(u128);

impl Digest {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(xxh3_128(bytes))
    }

    pub fn of(value: &impl Serialize) -> Self {
        Self::of_bytes(&encode(value))
    }

    pub fn short(self) -> u64 {
        self.0 as u64
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data can be written to memory")
}

/// Where compiled modules are kept between links.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
    compiler: Digest,
    has_grown: AtomicBool,
    failure: OnceLock<io::Error>,
}

/// Says that this process is making an entry, so that others wait for it.
pub(crate) struct Claim(Option<(File, PathBuf)>);

impl Drop for Claim {
    fn drop(&mut self) {
        // At worst two processes then make the same entry.
        self.0.iter().for_each(|(_, path)| _ = fs::remove_file(path));
    }
}

impl Cache {
    /// `compiler` names the build of the compiler. No other build sees its entries.
    pub fn new(folder: PathBuf, max_bytes: u64, compiler: &str) -> Self {
        let (has_grown, failure) = Default::default();
        Self { folder, max_bytes, compiler: Digest::of(&compiler), has_grown, failure }
    }

    fn path(&self, key: Digest, extension: &str) -> PathBuf {
        self.folder.join(format!("{:032x}.{extension}", Digest::of(&(self.compiler, key)).0))
    }

    pub(crate) fn get(&self, key: Digest) -> Option<Vec<u8>> {
        let (mut file, mut bytes) = (File::open(self.path(key, ENTRY)).ok()?, Vec::new());
        file.read_to_end(&mut bytes).ok()?;
        let (contents, &sum) = bytes.split_last_chunk()?;
        (sum == checksum(key, contents)).then_some(())?;
        bytes.truncate(contents.len());
        _ = file.set_modified(SystemTime::now());
        Some(bytes)
    }

    pub(crate) fn put(&self, key: Digest, contents: &[u8]) {
        let write = || {
            fs::create_dir_all(&self.folder)?;
            let mut file =
                tempfile::NamedTempFile::with_suffix_in(format!(".{PARTIAL}"), &self.folder)?;
            file.write_all(contents)?;
            file.write_all(&checksum(key, contents))?;
            Ok(file.persist(self.path(key, ENTRY))?)
        };
        match write() {
            Ok(_) => self.has_grown.store(true, Ordering::Relaxed),
            Err(error) => _ = self.failure.set(error),
        }
    }

    /// `None` if another process has the claim, unless this one `waits` for it.
    pub(crate) fn claim(&self, key: Digest, waits: bool) -> Option<Claim> {
        let path = self.path(key, LOCK);
        let Ok(file) = fs::create_dir_all(&self.folder).and_then(|()| File::create(&path)) else {
            return Some(Claim(None));
        };
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if !waits => return None,
            Err(TryLockError::WouldBlock) => _ = file.lock(),
            Ok(()) | Err(TryLockError::Error(_)) => {}
        }
        Some(Claim(Some((file, path))))
    }

    /// What to tell the user if entries could not be stored.
    pub(crate) fn complaint(&self) -> Option<String> {
        let cause = self.failure.get()?.kind();
        Some(format!("cannot keep compiled modules in '{}': {cause}", self.folder.display()))
    }

    /// Brings the folder back under its size. Only files that a cache makes are ever removed.
    pub(crate) fn trim(&self) {
        if !self.has_grown.swap(false, Ordering::Relaxed) {
            return;
        }
        let mut entries = Vec::new();
        for file in self.folder.read_dir().into_iter().flatten().flatten() {
            let (path, Ok(found)) = (file.path(), file.metadata()) else { continue };
            let age =
                found.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default();
            match path.extension().and_then(|it| it.to_str()) {
                Some(ENTRY) => entries.push((age, found.len(), path)),
                Some(LOCK | PARTIAL) if age > ABANDONED_AFTER => _ = fs::remove_file(path),
                _ => {}
            }
        }
        entries.sort_unstable();
        let mut total = 0;
        for (_, size, path) in entries {
            total += size;
            if total > self.max_bytes {
                _ = fs::remove_file(path);
            }
        }
    }
}

fn checksum(key: Digest, contents: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(contents, key.short()).to_le_bytes()
}
