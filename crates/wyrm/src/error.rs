//! Why a compilation failed, and what else it has to say.

use std::fmt;

use wyrm_ir::{GlobalId, Module, Origin, Unsupported};
#[cfg(feature = "llvm")]
use wyrm_llvm::{Place, ReadError};

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input breaks a rule of its language, or a builder was misused.
    Invalid,
    /// wyrm cannot do what was asked, or was built without the Cargo feature for it.
    Unsupported,
    /// A symbol or a library is missing, or a symbol is defined twice or has another type.
    Symbol,
    /// The operating system refused memory or a file.
    System,
    /// A fault in wyrm, which a check of its own has caught.
    Internal,
}

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// What the optimizer did.
    Remark,
    /// A remark on what the optimizer did not do.
    Missed,
    /// More about the diagnostic before it.
    Note,
    /// Valid input that is probably a mistake.
    Warning,
    /// What stops the compilation.
    Error,
}

/// One message about the input, in parts. It shows as `file:line:column: warning: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// The input's name, or that of a file that it includes. It is empty for the input as a whole.
    pub file: String,
    /// The line and the column in bytes, both from 1.
    pub position: Option<(usize, usize)>,
    /// One line, without the place.
    pub message: String,
    /// The name of the warning, such as `unused-variable`, or of the pass that remarks.
    pub name: Option<&'static str>,
}

impl Diagnostic {
    pub(crate) fn warning(file: String, message: String) -> Self {
        Self { severity: Severity::Warning, file, position: None, message, name: None }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = match self.severity {
            Severity::Remark | Severity::Missed => "remark",
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        match self.position {
            Some((line, column)) => write!(f, "{}:{line}:{column}: ", self.file)?,
            None if self.file.is_empty() => {}
            None => write!(f, "{}: ", self.file)?,
        }
        write!(f, "{severity}: {}", self.message)?;
        match (self.severity, self.name) {
            (Severity::Remark, Some(pass)) => write!(f, " [-Rpass={pass}]"),
            (Severity::Missed, Some(pass)) => write!(f, " [-Rpass-missed={pass}]"),
            _ => Ok(()),
        }
    }
}

/// Why something failed.
///
/// It shows as `file:line:column: error: cause`, or as much of that as is known.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// Whose fault it is.
    pub kind: ErrorKind,
    /// The name that the input was given, or that of the file in it which has the fault.
    pub input: String,
    /// The line and the column, both from 1, if the input is text and the fault has a place in it.
    pub position: Option<(usize, usize)>,
    /// Empty if the diagnostics say it all.
    pub message: String,
    /// What the C front end reported, ready to be printed. It is shown first.
    pub diagnostics: String,
    /// The same diagnostics, in parts.
    pub details: Box<[Diagnostic]>,
}

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self::of(ErrorKind::Invalid, cause)
    }

    pub(crate) fn of(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        let (input, diagnostics, details) = Default::default();
        Self { kind, input, position: None, message: cause.to_string(), diagnostics, details }
    }

    /// For what a Cargo feature would have brought.
    pub(crate) fn left_out(what: impl fmt::Display) -> Self {
        Self::of(
            ErrorKind::Unsupported,
            format_args!("{what} is not supported by this build of wyrm"),
        )
    }

    /// A back end cannot compile a function.
    pub(crate) fn in_function(
        module: &Module,
        function: GlobalId,
        cause: impl fmt::Display,
    ) -> Self {
        let name = String::from_utf8_lossy(&module.globals[function].name);
        Self::of(ErrorKind::Unsupported, format_args!("in @{name}: {cause}"))
    }

    /// Says which input has the fault, unless a file is named already.
    pub(crate) fn in_input(self, name: impl fmt::Display) -> Self {
        if self.input.is_empty() { Self { input: name.to_string(), ..self } } else { self }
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
        let gap = if self.input.is_empty() { "" } else { ": " };
        write!(f, "{gap}error: {}", self.message)
    }
}

#[cfg(feature = "llvm")]
impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        let (position, message) = match error.place {
            Place::Text { line, column } => (Some((line, column)), error.message),
            Place::Bitcode { .. } => (None, error.to_string()),
            Place::Module => (None, error.message),
        };
        let kind = if error.is_unsupported { ErrorKind::Unsupported } else { ErrorKind::Invalid };
        Self { position, ..Self::of(kind, message) }
    }
}

impl From<Unsupported> for Error {
    fn from(error: Unsupported) -> Self {
        Self::of(ErrorKind::Unsupported, error)
    }
}
