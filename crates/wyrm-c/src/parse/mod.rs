//! C's grammar, by recursive descent. What the phrases mean is left to the checker.
//!
//! A syntax error unwinds to the nearest statement, member or declaration, whose rest is skipped.

mod asm;
mod attributes;
mod declarations;
mod declarators;
mod expressions;
mod initializers;
mod keywords;
mod pragmas;
mod queries;
mod specifiers;
mod statements;
mod tags;

use smallvec::SmallVec;
use wyrm_preprocess::literal::Encoding;
use wyrm_preprocess::{Kind, Preprocessor, Span, Token, TokenFlags};

use self::keywords::Keyword;
pub use self::keywords::keywords;
pub use self::queries::answer;
use crate::ast::Unit;
use crate::check::{Checker, Identifier};
use crate::options::Options;

/// How deeply statements, expressions, declarators and initializers may nest, all counted together.
pub const MAX_NESTING: u32 = 25_000;
/// The stack that a thread needs to parse or walk a tree of that depth.
pub const STACK_BYTES: usize = 256 << 20;

/// Parses and checks a translation unit. If the session then has errors, the unit must not be used.
pub fn parse(preprocessor: &mut Preprocessor, options: &Options) -> Unit {
    let mut parser = Parser {
        check: Checker::new(preprocessor, options),
        keywords: keywords::table(options),
        token: Token::default(),
        keyword: Keyword::None,
        previous: Span::NONE,
        queued: Vec::new(),
        depth: 0,
        peak: 0,
        saved_pragmas: pragmas::Saved::default(),
        parameters: Vec::new(),
    };
    parser.advance();
    parser.translation_unit();
    while parser.check.open_library_function() || parser.check.open_neon_function() {
        parser.advance();
        parser.translation_unit();
    }
    parser.check.finish()
}

/// A syntax error that has been reported.
struct Reported;

type Parsed<T> = Result<T, Reported>;

struct Parser<'a, 'p> {
    check: Checker<'a, 'p>,
    keywords: keywords::Table,
    token: Token,
    /// What `token` is.
    keyword: Keyword,
    previous: Span,
    /// Tokens that come before the preprocessor's next, in reverse.
    queued: Vec<Token>,
    depth: u32,
    /// The depth of the deepest tree in the current postfix expression, which each suffix adds to.
    peak: u32,
    saved_pragmas: pragmas::Saved,
    /// Those of the function whose trailing attributes are being read.
    parameters: Vec<crate::ast::Local>,
}

impl Parser<'_, '_> {
    /// Moves to the next token, and returns the one that is left.
    fn advance(&mut self) -> Token {
        let next = self.queued.pop().unwrap_or_else(|| self.check.preprocessor.next_token());
        self.keyword = self.keyword_of(next);
        self.previous = self.token.span;
        std::mem::replace(&mut self.token, next)
    }

    #[inline]
    fn keyword_of(&self, token: Token) -> Keyword {
        match self.keywords.get(token.name.index()) {
            Some(&keyword) if token.kind == Kind::Identifier => keyword,
            _ => Keyword::None,
        }
    }

    /// The token after the current one.
    fn peek(&mut self) -> Token {
        match self.queued.last() {
            Some(&token) => token,
            None => *self.queued.push_mut(self.check.preprocessor.next_token()),
        }
    }

    #[inline]
    fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    fn at_identifier(&self) -> bool {
        self.at(Kind::Identifier) && self.keyword == Keyword::None
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        let is_there = self.at(kind);
        if is_there {
            self.advance();
        }
        is_there
    }

    #[inline]
    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.keyword == keyword && self.eat(Kind::Identifier)
    }

    #[inline]
    fn expect(&mut self, kind: Kind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.missing(kind)) }
    }

    #[cold]
    fn missing(&mut self, kind: Kind) -> Reported {
        self.expected(&format!("'{}'", kind.spelling().unwrap_or_default()))
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Reported {
        let message = match self.token.kind {
            Kind::Other => match self.check.spelling(self.token.name) {
                [quote @ (b'"' | b'\''), ..] => {
                    format!("missing terminating {} character", char::from(*quote))
                }
                other => format!("stray '{}' in program", other.escape_ascii()),
            },
            Kind::Pragma => "this pragma cannot appear here".into(),
            Kind::Caret => format!("expected {what}; blocks are not supported"),
            _ => format!("expected {what}"),
        };
        if self.at(Kind::End) {
            self.check.error(self.previous, message).after_token();
        } else {
            self.check.error(self.token.span, message);
        }
        Reported
    }

    /// A semicolon that is missing at the end of a line is reported and then taken as read.
    #[inline]
    fn semicolon(&mut self, after: &str) -> Parsed<()> {
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        if matches!(self.token.kind, Kind::Other | Kind::Pragma) {
            return Err(self.missing(Kind::Semicolon));
        }
        self.check.error(self.previous, format!("expected ';' after {after}")).after_token();
        let starts_line = self.token.flags.contains(TokenFlags::STARTS_LINE);
        if starts_line || self.at(Kind::RightBrace) { Ok(()) } else { Err(Reported) }
    }

    fn identifier(&mut self) -> Parsed<Identifier> {
        if self.at_identifier() { Ok(self.word()) } else { Err(self.expected("identifier")) }
    }

    /// Takes the current token as a name, be it a keyword.
    fn word(&mut self) -> Identifier {
        let Token { name, span, .. } = self.advance();
        Identifier { name, span }
    }

    /// Adjacent string literals, joined.
    fn strings(&mut self) -> Parsed<(Vec<u8>, Encoding)> {
        if !self.at(Kind::String) {
            return Err(self.expected("string literal"));
        }
        let mut tokens = SmallVec::<[Token; 4]>::new();
        while self.at(Kind::String) {
            tokens.push(self.advance());
        }
        Ok(self.check.decode_strings(&tokens))
    }

    #[inline]
    fn parenthesized<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(Kind::LeftParen)?;
        let result = inside(self)?;
        self.expect(Kind::RightParen)?;
        Ok(result)
    }

    #[inline]
    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        self.peak = self.peak.max(self.depth);
        let result = if self.depth > MAX_NESTING { Err(self.too_deep()) } else { inside(self) };
        self.depth -= 1;
        result
    }

    #[cold]
    fn too_deep(&mut self) -> Reported {
        let (span, message) =
            (self.token.span, format!("nesting is deeper than the limit of {MAX_NESTING}"));
        self.check.session().fatal(span, message);
        self.queued.clear();
        (self.token, self.keyword) = (Token::default(), Keyword::None);
        Reported
    }

    #[inline]
    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.check.scopes.enter();
        let result = inside(self);
        self.check.scopes.leave();
        result
    }

    /// Reads what follows `__extension__`.
    fn as_extension<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.check.extensions += 1;
        let result = inside(self);
        self.check.extensions -= 1;
        result
    }

    /// Skips up to and with the bracket that closes one that has been read.
    fn skip_past(&mut self, opener: Kind, closer: Kind) {
        let mut open = 1usize;
        while open > 0 && !self.at(Kind::End) {
            let kind = self.advance().kind;
            open = open + usize::from(kind == opener) - usize::from(kind == closer);
        }
    }

    /// Skips the rest of a statement or declaration.
    #[cold]
    fn recover(&mut self) {
        while !matches!(self.token.kind, Kind::End | Kind::RightBrace) {
            match self.advance().kind {
                Kind::Semicolon => return,
                Kind::LeftBrace => {
                    self.skip_past(Kind::LeftBrace, Kind::RightBrace);
                    if !matches!(self.token.kind, Kind::Semicolon | Kind::Comma | Kind::RightParen)
                        && self.keyword != Keyword::Else
                    {
                        return;
                    }
                }
                _ => {}
            }
        }
    }

    /// Reads `item, item, ... }` after the opening brace. The last comma is optional.
    fn braced_list(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        while !self.eat(Kind::RightBrace) {
            let result = item(self).and_then(|()| {
                if self.eat(Kind::Comma) || self.at(Kind::RightBrace) {
                    Ok(())
                } else {
                    Err(self.expected("',' or '}'"))
                }
            });
            result.inspect_err(|_| self.skip_past(Kind::LeftBrace, Kind::RightBrace))?;
        }
        Ok(())
    }
}
