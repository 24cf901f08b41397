//! Why the inputs of a link could not be compiled.

use std::io;
use std::path::{Path, PathBuf};

/// Why the inputs of a link could not be compiled.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error("cannot {verb} '{}': {cause}", path.display())]
    File {
        /// `read` or `write`.
        verb: &'static str,
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// An input is damaged, or holds what wyrm cannot compile.
    #[error("{name}: {cause}")]
    Input {
        /// The file, or `archive(member)`.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
}

impl Error {
    pub(crate) fn file(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { verb, path: path.into(), cause }
    }

    pub(crate) fn input<E: ToString>(name: impl ToString) -> impl FnOnce(E) -> Self {
        move |cause| Self::Input { name: name.to_string(), cause: cause.to_string() }
    }
}
