//! Errors and warnings.

/// Why a statement is wrong. The assembler adds the place.
pub type Fault = String;

/// A message about a place in the source. Lines and columns count from 1.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}:{column}: {message}")]
pub struct Diagnostic {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub message: String,
}

/// Source text, for a message.
pub(crate) fn show(text: &[u8]) -> String {
    const LONGEST: usize = 200;
    let shown = String::from_utf8_lossy(&text[..text.len().min(LONGEST)]);
    format!("'{}'", shown.replace(char::is_control, " "))
}
