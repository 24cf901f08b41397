//! Why a compilation failed.

use std::fmt;

use wyrm_ir::Unsupported;
use wyrm_llvm::{Place, ReadError};

/// It shows as `file:line:column: error: cause`, or as much of that as is known.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// The name that the input was given.
    pub input: String,
    /// The line and the column, both from 1, if the input is text and the fault has a place in it.
    pub position: Option<(usize, usize)>,
    pub message: String,
}

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self { input: String::new(), position: None, message: cause.to_string() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.input)?;
        if let Some((line, column)) = self.position {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": error: {}", self.message)
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        let (position, message) = match error.place {
            Place::Text { line, column } => (Some((line, column)), error.message),
            Place::Bitcode { .. } => (None, error.to_string()),
            Place::Module => (None, error.message),
        };
        Self { input: String::new(), position, message }
    }
}

impl From<Unsupported> for Error {
    fn from(error: Unsupported) -> Self {
        Self::new(error)
    }
}
