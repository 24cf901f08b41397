//! What goes wrong in reading, and where.

use std::fmt;

use wyrm_ir::Unsupported;
use wyrm_ir::verify::VerifyError;

/// Input that is malformed, ill-typed or unsupported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {message}")]
pub struct ReadError {
    pub place: Place,
    pub message: String,
    /// The input may well be valid.
    pub is_unsupported: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// Both count from 1. The column counts bytes.
    Text {
        line: usize,
        column: usize,
    },
    Bitcode {
        function: Option<String>,
        bit: Option<usize>,
    },
    /// The input as a whole.
    Module,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text { line, column } => write!(f, "{line}:{column}"),
            Self::Bitcode { function: Some(name), bit: Some(bit) } => {
                write!(f, "in @{name}, at bit {bit}")
            }
            Self::Bitcode { function: Some(name), bit: None } => write!(f, "in @{name}"),
            Self::Bitcode { function: None, bit: Some(bit) } => write!(f, "at bit {bit}"),
            Self::Bitcode { function: None, bit: None } | Self::Module => f.write_str("in module"),
        }
    }
}

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// An error on its way out, which picks up its place from the first caller that knows it. It is
/// boxed so that a `Result` fits in registers.
#[derive(Debug)]
pub(crate) struct Fault(Box<Details>);

#[derive(Debug)]
struct Details {
    message: String,
    /// In bytes for text, and in bits for bitcode.
    offset: Option<usize>,
    function: Option<String>,
    is_unsupported: bool,
}

macro_rules! bail {
    ($($message:tt)*) => {
        return Err($crate::error::Fault::new(format_args!($($message)*)))
    };
}
pub(crate) use bail;

impl Fault {
    #[cold]
    pub fn new(message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            message: message.to_string(),
            offset: None,
            function: None,
            is_unsupported: false,
        }))
    }

    #[cold]
    pub fn unsupported(construct: impl fmt::Display) -> Self {
        Unsupported(construct.to_string()).into()
    }

    pub fn at(mut self, offset: usize) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    pub fn in_function(mut self, name: &[u8]) -> Self {
        self.0.function = Some(shown(name));
        self
    }

    pub fn with_note(mut self, note: &str) -> Self {
        self.0.message += &format!(" ({note})");
        self
    }

    pub fn in_text(self, text: &[u8]) -> ReadError {
        let place = self.0.offset.map_or(Place::Module, |offset| {
            let before = &text[..offset.min(text.len())];
            let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
            let line = memchr::memchr_iter(b'\n', before).count() + 1;
            Place::Text { line, column: before.len() - line_start + 1 }
        });
        ReadError { place, message: self.0.message, is_unsupported: self.0.is_unsupported }
    }

    pub fn in_bitcode(self) -> ReadError {
        let place = match (self.0.function, self.0.offset) {
            (None, None) => Place::Module,
            (function, bit) => Place::Bitcode { function, bit },
        };
        ReadError { place, message: self.0.message, is_unsupported: self.0.is_unsupported }
    }
}

impl From<Unsupported> for Fault {
    fn from(error: Unsupported) -> Self {
        let mut fault = Self::new(error);
        fault.0.is_unsupported = true;
        fault
    }
}

impl From<VerifyError> for Fault {
    fn from(error: VerifyError) -> Self {
        Self::new(error)
    }
}

/// Part of the input, made short and printable enough for a message.
pub(crate) fn shown(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    text.replace(char::is_control, "\u{fffd}")
}
