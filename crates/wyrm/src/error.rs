//! Why a compilation failed.

use std::fmt;

use wyrm_ir::{Origin, Unsupported};
use wyrm_llvm::{Place, ReadError};

/// It shows as `file:line:column: error: cause`, or as much of that as is known.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// The name that the input was given, or that of the file in it which has the fault.
    pub input: String,
    /// The line and the column, both from 1, if the input is text and the fault has a place in it.
    pub position: Option<(usize, usize)>,
    /// Empty if the diagnostics say it all.
    pub message: String,
    /// What the C front end reported, ready to be printed. It is shown first.
    pub diagnostics: String,
}

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        let (input, diagnostics) = Default::default();
        Self { input, position: None, message: cause.to_string(), diagnostics }
    }

    pub(crate) fn at(origin: &Origin, cause: impl fmt::Display) -> Self {
        let position = Some((origin.line as usize, origin.column as usize));
        Self {
            input: String::from_utf8_lossy(&origin.file).into_owned(),
            position,
            ..Self::new(cause)
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.message.is_empty() {
            return f.write_str(self.diagnostics.trim_end());
        }
        write!(f, "{}{}", self.diagnostics, self.input)?;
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
        Self { position, ..Self::new(message) }
    }
}

impl From<Unsupported> for Error {
    fn from(error: Unsupported) -> Self {
        Self::new(error)
    }
}
