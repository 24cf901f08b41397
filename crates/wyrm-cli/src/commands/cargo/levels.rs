//! Remembers each crate's `opt-level`, which its bitcode does not say, in a file beside it.
//!
//! A profile may give each package its own, and only that of the last crate reaches the linker.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use wyrm::{OptLevel, Options};

use crate::commands::LEVELS;
use crate::files;
use crate::flags::choose;

/// `stem` is the crate's name and Cargo's hash, which the names of all its objects start with.
fn path(folder: &Path, stem: &OsStr) -> PathBuf {
    folder.join(stem).with_added_extension("opt-level")
}

pub fn record(folder: &Path, stem: &str, level: &str) -> Result<()> {
    files::write(&path(folder, stem.as_ref()), level.as_bytes())
}

/// The options for an object of rustc's, or for a member of one of its archives.
pub fn options_for(file: &Path, member: Option<&[u8]>, otherwise: OptLevel) -> Options {
    let recorded = || {
        let stem =
            member.or(file.file_name().map(OsStr::as_bytes))?.split(|&it| it == b'.').next()?;
        let text = fs::read(path(file.parent()?, OsStr::from_bytes(stem))).ok()?;
        choose(OsStr::from_bytes(&text), LEVELS).ok()
    };
    let mut options = Options::default();
    options.level = recorded().unwrap_or(otherwise);
    (options.function_sections, options.data_sections) = (true, true);
    options
}
