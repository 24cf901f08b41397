//! Why objects could not be loaded.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("undefined symbol '{symbol}', which '{object}' uses")]
    Undefined { symbol: String, object: String },
    #[error("'{symbol}' is defined in both '{first}' and '{second}'")]
    Duplicate { symbol: String, first: String, second: String },
    #[error("cannot find the library '{0}'")]
    MissingLibrary(String),
    #[error("the program has no function 'main'")]
    NoMain,
    #[error("malformed object: {0}")]
    Malformed(String),
    /// What only a real linker and loader can do.
    #[error("{0} is not supported by the JIT")]
    Unsupported(String),
    /// The message is the dynamic loader's.
    #[error("cannot load a library: {0}")]
    Library(String),
    #[error("cannot open '{}': {}", .0.display(), .1)]
    File(PathBuf, io::Error),
    #[error("cannot map memory for code: {0}")]
    Memory(io::Error),
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::Malformed(error.to_string())
    }
}

pub(crate) fn shown(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}
