//! Precompiled headers, which hold nothing but the path of their header.
//!
//! wyrm reads a header about as fast as other compilers load its compiled form. So making one
//! checks the header, and using one includes it, which is all that a build system can observe.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files;

const SIGNATURE: &[u8] = b"wyrm precompiled header\n";

pub fn contents(header: &Path) -> Result<Vec<u8>> {
    let path = header.canonicalize().context("a header to precompile must be a file")?;
    Ok([SIGNATURE, path.as_os_str().as_bytes()].concat())
}

/// The header that a file was made from.
pub fn header(precompiled: &Path) -> Result<PathBuf> {
    let contents = files::read(precompiled)?;
    let path = contents.strip_prefix(SIGNATURE).context("wyrm did not write it; build it again")?;
    Ok(OsStr::from_bytes(path).into())
}
