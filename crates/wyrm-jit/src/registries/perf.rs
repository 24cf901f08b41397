//! Names functions for `perf report`, which reads `/tmp/perf-PID.map`.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use crate::error::Error;

pub struct PerfMap(File);

impl PerfMap {
    pub fn open() -> Result<Self, Error> {
        let path = PathBuf::from(format!("/tmp/perf-{}.map", std::process::id()));
        // Anyone can foresee the name, and could leave a link there.
        let file = File::options()
            .append(true)
            .create(true)
            .mode(0o600)
            .custom_flags(libc::O_NOFOLLOW)
            .open(&path);
        file.map(Self).map_err(|error| Error::File(path, error))
    }

    /// Takes addresses, sizes and names. A profile without names is no reason to fail a load.
    pub fn add<'a>(&self, functions: impl Iterator<Item = (usize, u64, &'a [u8])>) {
        let lines = functions
            .map(|(address, size, name)| format!("{address:x} {size:x} {}\n", name.escape_ascii()));
        // One write, so that the lines of two threads do not mix.
        _ = (&self.0).write_all(lines.collect::<String>().as_bytes());
    }
}
