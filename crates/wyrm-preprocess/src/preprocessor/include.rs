//! `#include`: entering and leaving files.

use std::borrow::Cow;
use std::rc::Rc;

use super::directives::Guard;
use super::headers::{Found, shown};
use super::{OpenFile, Options, Preprocessor};
use crate::diagnostics::Warning;
use crate::lex::Lexer;
use crate::session::Session;
use crate::sources::{Identity, Span, Text, WideEncoding};
use crate::token::{Kind, Token};

const MAX_INCLUDE_DEPTH: usize = 200;

/// The operand of `#include`.
pub struct HeaderName {
    pub name: Vec<u8>,
    pub is_quoted: bool,
    pub span: Span,
}

impl HeaderName {
    /// From a spelling with its two delimiters.
    fn new((spelling, span): (Vec<u8>, Span)) -> Self {
        Self {
            name: spelling[1..spelling.len() - 1].to_vec(),
            is_quoted: spelling[0] == b'"',
            span,
        }
    }

    pub fn show(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.name)
    }
}

/// A file in a wide encoding is a fatal error, and counts as empty.
pub fn decode(
    session: &mut Session,
    options: &Options,
    name: &[u8],
    bytes: Cow<'static, [u8]>,
    span: Span,
) -> Rc<Text> {
    Rc::new(Text::new(bytes, options.dialect.has_trigraphs).unwrap_or_else(|WideEncoding| {
        let name = String::from_utf8_lossy(name);
        session.fatal(span, format!("'{name}' is encoded as UTF-16 or UTF-32; save it as UTF-8"));
        Text::default()
    }))
}

impl OpenFile {
    pub(super) fn new(
        session: &mut Session,
        options: &Options,
        mut text: Rc<Text>,
        name: Rc<[u8]>,
        found: Option<Found>,
        included_at: Option<u32>,
    ) -> Self {
        let is_system = found.as_ref().is_some_and(|found| found.is_system);
        let identity = Identity { offset: 0, name, line_shift: 0, is_system };
        let inclusion =
            session.sources.include(text.clone(), identity, included_at).unwrap_or_else(|| {
                session.fatal(Span::NONE, "the translation unit is larger than 4 GiB");
                text = Rc::default();
                0
            });
        let start = session.sources.start_of(inclusion);
        session.policies.resume(inclusion, start - 1);
        let lexer = Lexer::new(text, start, options.dialect.syntax());
        Self { lexer, inclusion, found, outer_conditionals: 0, guard: Guard::Start }
    }
}

impl Preprocessor<'_> {
    fn enter(&mut self, file: OpenFile) {
        let file = OpenFile { outer_conditionals: self.conditionals.len(), ..file };
        self.outer_files.push(std::mem::replace(&mut self.file, file));
    }

    /// Reads directives that are in no file before going on.
    pub(super) fn open_text(&mut self, name: &[u8], bytes: Cow<'static, [u8]>) {
        let text = decode(&mut self.session, self.options, name, bytes, Span::NONE);
        let file = OpenFile::new(&mut self.session, self.options, text, name.into(), None, None);
        self.enter(file);
    }

    /// Finishes the current file, and says whether there is another to go back to.
    #[inline(never)]
    pub(super) fn close_file(&mut self) -> bool {
        self.report_flaw();
        self.close_conditionals();
        if let (Some(found), Guard::Closed(guard)) = (&self.file.found, self.file.guard) {
            self.headers[found.header].guard = Some(guard);
        }
        let Some(outer) = self.outer_files.pop() else { return false };
        self.file = outer;
        self.session.policies.resume(self.file.inclusion, self.file.lexer.position() - 1);
        true
    }

    /// Reads a header name from the rest of the line. Returns it with the tokens after it.
    pub(super) fn header_name_in_line(
        &mut self,
        directive: Token,
    ) -> Option<(HeaderName, Vec<Token>)> {
        let written = self.file.lexer.header_name();
        let rest = self.rest_of_line();
        self.file.lexer.end_line();
        match written {
            Some(written) => Some((HeaderName::new(written), rest)),
            None => self.header_name_in(directive, rest),
        }
    }

    /// The same for a list of tokens, which is expanded unless it starts with a name as it is.
    pub(super) fn header_name_in(
        &mut self,
        directive: Token,
        mut tokens: Vec<Token>,
    ) -> Option<(HeaderName, Vec<Token>)> {
        if tokens.first().is_some_and(|first| first.kind == Kind::Identifier) {
            tokens = self.expand_operand(tokens);
        }
        let length = match tokens.first() {
            Some(&first) if first.kind == Kind::String && self.spelling(first)[0] == b'"' => {
                Some(1)
            }
            Some(first) if first.kind == Kind::Less => {
                tokens.iter().position(|token| token.kind == Kind::Greater).map(|last| last + 1)
            }
            _ => None,
        };
        let Some(length) = length else {
            self.session.error(
                tokens.first().unwrap_or(&directive).span,
                "expected \"FILENAME\" or <FILENAME>",
            );
            return None;
        };
        let mut spelling = Vec::new();
        self.spell_into(&tokens[..length], &mut spelling);
        Some((HeaderName::new((spelling, tokens[0].span)), tokens.split_off(length)))
    }

    fn find_header(&mut self, header: &HeaderName, is_next: bool) -> Option<Found> {
        let includer = self.file.found.as_ref();
        let after = includer.and_then(|includer| includer.search_index).filter(|_| is_next);
        self.headers.find(&header.name, header.is_quoted, includer, after).unwrap_or_else(|error| {
            self.session.fatal(header.span, format!("cannot read '{}': {error}", header.show()));
            None
        })
    }

    pub(super) fn has_include(
        &mut self,
        operator: Token,
        operand: Vec<Token>,
        is_next: bool,
    ) -> bool {
        let header = self.header_name_in(operator, operand);
        header.is_some_and(|(header, _)| self.find_header(&header, is_next).is_some())
    }

    pub(super) fn include(&mut self, directive: Token, is_next: bool, is_once_only: bool) {
        let Some((name, rest)) = self.header_name_in_line(directive) else { return };
        if let Some(extra) = rest.first() {
            self.session.warn(
                Warning::ExtraTokens,
                extra.span,
                "extra tokens at end of #include directive",
            );
        }
        let Some(found) = self.find_header(&name, is_next) else { return self.missing_file(&name) };
        let header = &mut self.headers[found.header];
        header.is_once_only |= is_once_only;
        let is_guarded = header.guard.is_some_and(|guard| self.macros.lookup(guard).is_some());
        if is_guarded || header.is_once_only && header.text.is_some() {
            return;
        } else if self.outer_files.len() >= MAX_INCLUDE_DEPTH {
            self.session
                .fatal(name.span, format!("#include is nested more than {MAX_INCLUDE_DEPTH} deep"));
            return;
        }
        let unread = std::mem::take(&mut header.unread);
        let (session, path) = (&mut self.session, found.path.clone());
        let text = header
            .text
            .get_or_insert_with(|| decode(session, self.options, &path, unread, name.span))
            .clone();
        let file = OpenFile::new(
            session,
            self.options,
            text,
            shown(path),
            Some(found),
            Some(directive.span.position),
        );
        self.enter(file);
    }

    /// Includes a file and drops its text, up to the `##` that must follow the directive.
    #[cold]
    pub(super) fn include_macros(&mut self, directive: Token) {
        if self.file.found.is_some() {
            self.session.fatal(directive.span, "#__include_macros is only for -imacros");
            return;
        }
        let depth = self.outer_files.len();
        self.include(directive, false, false);
        while self.next_token().kind != Kind::End && self.outer_files.len() > depth {}
    }

    pub(super) fn missing_file(&mut self, name: &HeaderName) {
        if self.options.allows_missing_headers {
            self.headers.depend_on(&name.name, false);
        } else {
            self.session.fatal(name.span, format!("'{}' file not found", name.show()));
        }
    }
}
