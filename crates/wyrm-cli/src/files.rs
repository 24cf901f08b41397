//! Reads inputs and writes outputs, where `-` stands for standard input or output.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::interrupts;

pub const STANDARD_STREAM: &str = "-";

/// What messages call an input.
pub fn shown(path: &Path) -> &Path {
    if path == STANDARD_STREAM { Path::new("<stdin>") } else { path }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = if path == STANDARD_STREAM {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        fs::read(path)
    };
    bytes.with_context(|| format!("cannot read '{}'", shown(path).display()))
}

/// Whether two paths lead to one file.
pub fn is_same(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| {
        let found = fs::metadata(path).ok().filter(|it| it.is_file() && path != STANDARD_STREAM)?;
        Some((found.dev(), found.ino()))
    };
    identity(a).is_some_and(|it| identity(b) == Some(it))
}

/// Refuses an output that is the source itself, under whatever name.
pub fn protect(source: &Path, output: &Path) -> Result<()> {
    let is_source = is_same(output, source);
    ensure!(!is_source, "the output would replace '{}'; name another with -o", source.display());
    Ok(())
}

/// Writes a whole file or nothing, so that no build system ever sees half an object.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if path == STANDARD_STREAM {
        return print(bytes);
    }
    // A rename would replace a device, a pipe or a link such as /dev/stdout.
    let is_special = fs::symlink_metadata(path).is_ok_and(|found| !found.is_file());
    let written = match is_special {
        true => fs::write(path, bytes),
        false => interrupts::deferred(|| replace(path, bytes)),
    };
    written.with_context(|| format!("cannot write '{}'", path.display()))
}

pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush());
    written.context("cannot write to standard output")
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = tempfile::Builder::new()
        .prefix(".wyrm-")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(path.parent().unwrap_or(path))
        // The library's message names the temporary file, which means nothing to the user.
        .map_err(|error| error.kind())?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
