//! What the preprocessor and the parser share for one translation unit.

use crate::diagnostics::{Diagnostic, PolicyHistory, Severity, Warning, WarningPolicy, render};
use crate::names::Names;
use crate::sources::{Sources, Span};

pub struct Session {
    pub names: Names,
    pub sources: Sources,
    pub(crate) policies: PolicyHistory,
    diagnostics: Vec<Diagnostic>,
    /// Takes the notes of a diagnostic that is not shown.
    discarded: Diagnostic,
    error_count: usize,
    error_limit: usize,
    has_stopped: bool,
}

impl Session {
    /// After `error_limit` errors the input is cut short; 0 means that there is no limit.
    pub fn new(names: Names, policy: WarningPolicy, error_limit: usize) -> Self {
        Self {
            names,
            sources: Sources::default(),
            policies: PolicyHistory::new(policy),
            diagnostics: Vec::new(),
            discarded: Diagnostic::new(Severity::Note, Span::NONE, String::new()),
            error_count: 0,
            error_limit,
            has_stopped: false,
        }
    }

    #[cold]
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.report(Diagnostic::new(Severity::Error, span, message.into()))
    }

    /// Reports an error after which there are no more tokens and no more diagnostics.
    #[cold]
    pub fn fatal(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.report(Diagnostic::new(Severity::Fatal, span, message.into()))
    }

    /// Reports a warning, or an error, or nothing, as the flags and pragmas at `span` have it.
    #[cold]
    pub fn warn(
        &mut self,
        warning: Warning,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        match self.severity(warning, span) {
            Some(severity) => self.report(Diagnostic {
                warning: Some(warning),
                ..Diagnostic::new(severity, span, message.into())
            }),
            None => self.discard(),
        }
    }

    /// False if `warning` has been off everywhere so far. It costs one load, so a check that is
    /// not free asks this first.
    #[inline]
    pub fn may_warn(&self, warning: Warning) -> bool {
        self.policies.was_ever_on(warning)
    }

    /// How `warning` would be reported at `span`, if at all.
    pub fn severity(&self, warning: Warning, span: Span) -> Option<Severity> {
        if !self.may_warn(warning)
            || self.sources.is_in_system_header(span) && !warning.shows_in_system_headers()
        {
            return None;
        }
        self.policies.severity(&self.sources, warning, self.sources.outermost(span).position)
    }

    fn report(&mut self, mut diagnostic: Diagnostic) -> &mut Diagnostic {
        if self.has_stopped {
            return self.discard();
        }
        if diagnostic.severity >= Severity::Error {
            self.error_count += 1;
            if self.error_limit != 0 && self.error_count > self.error_limit {
                let message = "too many errors, stopping now [-ferror-limit=]".into();
                diagnostic = Diagnostic::new(Severity::Fatal, Span::NONE, message);
            }
        }
        self.has_stopped = diagnostic.severity == Severity::Fatal;
        self.diagnostics.push_mut(diagnostic)
    }

    /// Ends the input after an error, from which only more of the same would follow.
    pub fn stop(&mut self) {
        self.has_stopped = true;
    }

    fn discard(&mut self) -> &mut Diagnostic {
        self.discarded = Diagnostic::new(Severity::Note, Span::NONE, String::new());
        &mut self.discarded
    }

    #[inline]
    pub fn has_errors(&self) -> bool {
        self.error_count > 0
    }

    /// Whether there has been a fatal error.
    #[inline]
    pub fn has_stopped(&self) -> bool {
        self.has_stopped
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// All diagnostics as text, with snippets and backtraces, and with terminal colours if asked.
    pub fn render_diagnostics(&self, in_colour: bool) -> String {
        render(&self.diagnostics, &self.sources, &self.names, in_colour)
    }
}
