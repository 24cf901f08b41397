//! Errors and warnings: what they hold, which are on, and how they are shown.

mod policy;
mod render;
mod warnings;

pub(crate) use self::policy::PolicyHistory;
pub use self::policy::WarningPolicy;
pub(crate) use self::render::render;
pub use self::warnings::Warning;
use crate::sources::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Note,
    Warning,
    Error,
    Fatal,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The token that the caret points at.
    pub span: Span,
    /// The caret points just past the token instead, where something is missing.
    pub is_after_token: bool,
    pub message: String,
    pub warning: Option<Warning>,
    /// The first and last token of each stretch to underline.
    pub underlines: Vec<[Span; 2]>,
    pub notes: Vec<Diagnostic>,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, span: Span, message: String) -> Self {
        let (underlines, notes) = (Vec::new(), Vec::new());
        Self { severity, span, is_after_token: false, message, warning: None, underlines, notes }
    }

    pub fn note(&mut self, span: Span, message: impl Into<String>) -> &mut Self {
        self.notes.push(Self::new(Severity::Note, span, message.into()));
        self
    }

    pub fn underline(&mut self, first: Span, last: Span) -> &mut Self {
        self.underlines.push([first, last]);
        self
    }

    pub fn after_token(&mut self) -> &mut Self {
        self.is_after_token = true;
        self
    }
}
