//! The preprocessor proper: directives, includes and macro expansion.
//!
//! Tokens come from the innermost [`Context`] (a macro's replacement, or an argument being
//! expanded) or, when there is none, from the innermost open file. A macro's body stays text until
//! it is first used, since most macros in system headers never are.

mod builtins;
mod condition;
mod define;
mod directives;
mod embed;
mod expand;
mod headers;
mod include;
mod macros;
mod options;
mod pragmas;

use std::borrow::Cow;
use std::rc::Rc;

use self::directives::{Conditional, Guard};
use self::expand::Context;
pub use self::headers::Dependency;
use self::headers::{Found, Headers};
use self::macros::Macros;
pub use self::options::{Dialect, Environment, Options, Query, SearchPath};
use crate::diagnostics::Warning;
use crate::lex::{Flaw, Lexer};
use crate::names::Name;
use crate::session::Session;
use crate::sources::Span;
use crate::token::{Kind, Token, TokenFlags};

/// A file that is being read.
struct OpenFile {
    lexer: Lexer,
    inclusion: usize,
    /// `None` for text that is not a file.
    found: Option<Found>,
    /// How many conditionals were open when the file was entered.
    outer_conditionals: usize,
    guard: Guard,
}

pub struct Preprocessor<'a> {
    pub session: Session,
    options: &'a Options,
    environment: &'a dyn Environment,
    headers: Headers<'a>,
    macros: Macros,
    file: OpenFile,
    outer_files: Vec<OpenFile>,
    conditionals: Vec<Conditional>,

    contexts: Vec<Context>,
    spare_buffers: Vec<Vec<Token>>,
    /// A token that was looked at and not taken.
    peeked: Option<Token>,
    /// The spacing of a macro that expanded to nothing, which the next token inherits.
    spacing: TokenFlags,
    /// How deeply the expansion of arguments is nested.
    depth: usize,
    /// The tokens that the outermost invocation has made so far.
    work: usize,
    /// The position of the last token that came from a file.
    last_position: u32,

    pragmas: Vec<Vec<Token>>,
    /// Every pragma becomes a token, and none is checked, since the output is text.
    pub(crate) keeps_pragmas: bool,
    counter: u32,
}

impl<'a> Preprocessor<'a> {
    /// Starts on the file called `name`, whose contents are `text`.
    pub fn new(
        mut session: Session,
        options: &'a Options,
        environment: &'a dyn Environment,
        name: &[u8],
        text: Vec<u8>,
    ) -> Self {
        let mut headers = Headers::new(options, environment);
        let found = headers.add_main_file(name);
        let text = include::decode(&mut session, options, name, text.into(), Span::NONE);
        let file = OpenFile::new(&mut session, options, text, name.into(), Some(found), None);
        let mut preprocessor = Self {
            macros: Macros::new(&mut session.names),
            session,
            options,
            environment,
            headers,
            file,
            outer_files: Vec::new(),
            conditionals: Vec::new(),
            contexts: Vec::new(),
            spare_buffers: Vec::new(),
            peeked: None,
            spacing: TokenFlags::empty(),
            depth: 0,
            work: 0,
            last_position: 0,
            pragmas: Vec::new(),
            keeps_pragmas: false,
            counter: 0,
        };
        // The last to be opened is read first.
        preprocessor.open_text(b"<command line>", Cow::Owned(options.command_line.clone()));
        preprocessor.open_text(b"<built-in>", Cow::Owned(options.predefined.clone()));
        preprocessor.mark_as_system_header();
        preprocessor
    }

    /// Goes on past the end of the input, with text of the compiler's own. If `starts_afresh`, the
    /// macros are first put back as they were before the command line.
    pub fn append(&mut self, name: &[u8], text: Vec<u8>, starts_afresh: bool) {
        self.open_text(name, Cow::Owned(text));
        self.mark_as_system_header();
        if starts_afresh {
            self.macros = Macros::new(&mut self.session.names);
            self.open_text(b"<built-in>", Cow::Owned(self.options.predefined.clone()));
            self.mark_as_system_header();
        }
    }

    /// The next token, with macros expanded.
    #[inline]
    pub fn next_token(&mut self) -> Token {
        loop {
            let token = self.next_unexpanded();
            if token.kind != Kind::Identifier || token.flags.contains(TokenFlags::NEVER_EXPANDS) {
                return token;
            }
            let Some(id) = self.macros.lookup(token.name) else { return token };
            if let Some(token) = self.expand(token, id) {
                return token;
            }
        }
    }

    #[inline(always)]
    fn next_unexpanded(&mut self) -> Token {
        let mut token = match self.peeked.take() {
            Some(token) => token,
            None if self.contexts.is_empty() => self.next_from_file(),
            None => self.next_from_context().unwrap_or_else(|| self.next_after_context()),
        };
        token.flags |= std::mem::take(&mut self.spacing);
        token
    }

    #[inline(always)]
    fn next_from_file(&mut self) -> Token {
        loop {
            if self.session.has_stopped() {
                return Token::default();
            }
            let token = self.file.lexer.next(&mut self.session.names);
            match token.kind {
                Kind::Hash if token.flags.contains(TokenFlags::STARTS_LINE) => {
                    if let Some(token) = self.directive(token) {
                        return token;
                    }
                }
                Kind::End if self.close_file() => {}
                _ => {
                    self.file.guard.see_content();
                    self.last_position = token.span.position;
                    return token;
                }
            }
        }
    }

    /// The tokens after `pragma` of a [`Kind::Pragma`] token. Those of `pack` are expanded.
    pub fn pragma(&self, token: Token) -> &[Token] {
        &self.pragmas[token.name.index()]
    }

    /// The files that were read, each once and in order, without the main one.
    pub fn dependencies(&self) -> Vec<Dependency> {
        self.headers.dependencies()
    }

    pub fn is_defined(&self, name: Name) -> bool {
        self.macros.lookup(name).is_some()
    }

    fn report_flaw(&mut self) {
        match self.file.lexer.flaw.take() {
            Some(Flaw::UnterminatedComment(at)) => {
                self.session.error(Span::at(at), "unterminated /* comment");
            }
            Some(Flaw::NullCharacter(at)) => {
                self.session.warn(Warning::NullCharacter, Span::at(at), "null character ignored");
            }
            None => {}
        }
    }

    fn token(&mut self, kind: Kind, spelling: &[u8], in_place_of: Token) -> Token {
        let (name, flags) =
            (self.session.names.intern(spelling), in_place_of.flags & TokenFlags::SPACING);
        Token { kind, flags, name, span: in_place_of.span }
    }

    #[inline]
    fn spelling(&self, token: Token) -> &[u8] {
        token.spelling(&self.session.names)
    }

    fn show(&self, token: Token) -> String {
        String::from_utf8_lossy(self.spelling(token)).into_owned()
    }

    /// Appends the spellings of `tokens`, with one space wherever there was any.
    fn spell_into(&self, tokens: &[Token], out: &mut Vec<u8>) {
        for (index, &token) in tokens.iter().enumerate() {
            out.extend((index > 0 && token.is_spaced()).then_some(b' '));
            out.extend_from_slice(self.spelling(token));
        }
    }

    fn main_file_name(&self) -> Rc<[u8]> {
        self.session.sources.inclusion(0).identities[0].name.clone()
    }
}
