//! Dispatches directives, and handles conditionals, `#line`, `#error` and `#warning`.

use super::Preprocessor;
use crate::diagnostics::Warning;
use crate::literal::{self, Encoding};
use crate::names::Name;
use crate::sources::Span;
use crate::token::{Kind, Token};

/// An `#if` whose `#endif` has not been reached.
pub struct Conditional {
    span: Span,
    was_taken: bool,
    has_else: bool,
}

/// How far a file has shown itself to be wholly inside one `#ifndef`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    Start,
    Inside(Name),
    Closed(Name),
    None,
}

impl Guard {
    #[inline]
    pub fn see_content(&mut self) {
        if !matches!(self, Self::Inside(_)) {
            *self = Self::None;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Expression,
    Defined,
    Undefined,
}

#[derive(Clone, Copy)]
enum Directive {
    If(Test),
    ElseIf(Test),
    Else,
    EndIf,
    Define,
    Undefine,
    Include,
    IncludeNext,
    Import,
    /// For `-imacros`.
    IncludeMacros,
    Embed,
    Line,
    Error,
    Warning,
    Pragma,
    /// `#ident` and `#sccs`, whose text only ever went to a comment section.
    Ignored,
}

impl Directive {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"if" => Self::If(Test::Expression),
            b"ifdef" => Self::If(Test::Defined),
            b"ifndef" => Self::If(Test::Undefined),
            b"elif" => Self::ElseIf(Test::Expression),
            b"elifdef" => Self::ElseIf(Test::Defined),
            b"elifndef" => Self::ElseIf(Test::Undefined),
            b"else" => Self::Else,
            b"endif" => Self::EndIf,
            b"define" => Self::Define,
            b"undef" => Self::Undefine,
            b"include" => Self::Include,
            b"include_next" => Self::IncludeNext,
            b"import" => Self::Import,
            b"__include_macros" => Self::IncludeMacros,
            b"embed" => Self::Embed,
            b"line" => Self::Line,
            b"error" => Self::Error,
            b"warning" => Self::Warning,
            b"pragma" => Self::Pragma,
            b"ident" | b"sccs" => Self::Ignored,
            _ => return None,
        })
    }
}

impl Preprocessor<'_> {
    /// Handles the directive that `hash` starts. A few give a token.
    #[inline(never)]
    pub(super) fn directive(&mut self, hash: Token) -> Option<Token> {
        self.file.lexer.begin_directive();
        let name = self.file.lexer.next(&mut self.session.names);
        let directive = Directive::named(self.spelling(name));
        self.last_position = name.span.position;
        if !matches!(directive, Some(Directive::If(_))) {
            self.file.guard.see_content();
        }
        let mut token = None;
        match directive {
            Some(Directive::If(test)) => {
                self.open_conditional(name, test);
                return None;
            }
            Some(branch @ (Directive::ElseIf(_) | Directive::Else | Directive::EndIf)) => {
                if !self.enter_branch(name, branch) {
                    self.skip_branches();
                }
                return None;
            }
            Some(kind @ (Directive::Include | Directive::IncludeNext | Directive::Import)) => {
                self.include(
                    name,
                    matches!(kind, Directive::IncludeNext),
                    matches!(kind, Directive::Import),
                );
                return None;
            }
            Some(Directive::IncludeMacros) => {
                self.include_macros(name);
                return None;
            }
            Some(Directive::Embed) => return self.embed(hash),
            Some(Directive::Define) => self.define(),
            Some(Directive::Undefine) => self.undefine(),
            Some(Directive::Line) => self.renumber(name, None),
            Some(kind @ (Directive::Error | Directive::Warning)) => {
                let (line, mut text) = (self.rest_of_line(), Vec::new());
                self.spell_into(&line, &mut text);
                let text = String::from_utf8_lossy(&text);
                match kind {
                    Directive::Error => self.session.error(name.span, text),
                    _ => self.session.warn(Warning::UserWarning, name.span, text),
                };
            }
            Some(Directive::Pragma) => {
                let line = self.rest_of_line();
                token = self.handle_pragma(hash, line);
            }
            Some(Directive::Ignored) => {}
            None if self.options.dialect.is_assembly => {}
            None if name.kind == Kind::Number => self.renumber(name, Some(name)),
            // An empty directive, or the `#!` line of a script.
            None if name.kind == Kind::End
                || name.kind == Kind::Bang && hash.span.position == 1 => {}
            None => {
                self.session.error(name.span, "invalid preprocessing directive");
            }
        }
        self.file.lexer.end_line();
        token
    }

    pub(super) fn rest_of_line(&mut self) -> Vec<Token> {
        let mut line = self.buffer();
        let tokens = std::iter::repeat_with(|| self.file.lexer.next(&mut self.session.names));
        line.extend(tokens.take_while(|token| token.kind != Kind::End));
        line
    }

    /// What the operand of a directive or an operator expands to.
    pub(super) fn expand_operand(&mut self, tokens: Vec<Token>) -> Vec<Token> {
        let mut expanded = Vec::new();
        if self.enter_nested(tokens.first().map_or(Span::NONE, |first| first.span)) {
            self.expand_all(tokens, &mut expanded);
            self.depth -= 1;
        }
        expanded
    }

    pub(super) fn expect_line_end(&mut self, directive: &str) {
        let token = self.file.lexer.next(&mut self.session.names);
        if token.kind != Kind::End {
            self.session.warn(
                Warning::ExtraTokens,
                token.span,
                format!("extra tokens at end of #{directive} directive"),
            );
        }
    }

    fn open_conditional(&mut self, name: Token, test: Test) {
        let (is_true, guard) = self.test(name, test);
        self.file.guard = match (self.file.guard, guard) {
            (Guard::Start, Some(guard)) => Guard::Inside(guard),
            (inside @ Guard::Inside(_), _) => inside,
            _ => Guard::None,
        };
        self.conditionals.push(Conditional {
            span: name.span,
            was_taken: is_true,
            has_else: false,
        });
        self.file.lexer.end_line();
        if !is_true {
            self.skip_branches();
        }
    }

    /// The outcome of a test, and the macro if it is one that could guard a file.
    fn test(&mut self, directive: Token, test: Test) -> (bool, Option<Name>) {
        if test == Test::Expression {
            let line = self.rest_of_line();
            let guard = match line[..] {
                [not, defined, name] | [not, defined, _, name, _]
                    if not.kind == Kind::Bang
                        && self.spelling(defined) == b"defined"
                        && (line.len() == 3 || line[2].kind == Kind::LeftParen) =>
                {
                    Some(name.name)
                }
                _ => None,
            };
            return (self.evaluate(directive.span, line).is_some_and(|value| value != 0), guard);
        }
        let Some(name) = self.macro_name() else { return (false, None) };
        self.expect_line_end(if test == Test::Defined { "ifdef" } else { "ifndef" });
        (
            self.is_defined(name.name) == (test == Test::Defined),
            (test == Test::Undefined).then_some(name.name),
        )
    }

    /// Handles `#elif`, `#else` or `#endif`, and says whether the text after it is to be read.
    fn enter_branch(&mut self, name: Token, directive: Directive) -> bool {
        let own = self.conditionals.len() - self.file.outer_conditionals;
        let is_read = match (directive, self.conditionals.last().filter(|_| own > 0)) {
            (_, None) => {
                self.session.error(name.span, format!("#{} without #if", self.show(name)));
                true
            }
            (Directive::EndIf, _) => {
                self.conditionals.pop();
                self.expect_line_end("endif");
                true
            }
            (_, Some(Conditional { has_else: true, .. })) => {
                self.session.error(name.span, format!("#{} after #else", self.show(name)));
                false
            }
            (_, Some(&Conditional { was_taken, span, .. })) => {
                let is_read = match directive {
                    Directive::ElseIf(test) => !was_taken && self.test(name, test).0,
                    _ => {
                        self.expect_line_end("else");
                        !was_taken
                    }
                };
                let has_else = matches!(directive, Directive::Else);
                self.conditionals.pop();
                self.conditionals.push(Conditional {
                    span,
                    was_taken: was_taken || is_read,
                    has_else,
                });
                is_read
            }
        };
        if let (1, Guard::Inside(guard)) = (own, self.file.guard) {
            self.file.guard = if matches!(directive, Directive::EndIf) {
                Guard::Closed(guard)
            } else {
                Guard::None
            };
        }
        self.file.lexer.end_line();
        is_read
    }

    /// Skips text until a branch of the innermost conditional is taken, or it ends.
    fn skip_branches(&mut self) {
        let mut depth = 0usize;
        while self.file.lexer.skip_to_directive(&mut self.session.names) {
            let name = self.file.lexer.next(&mut self.session.names);
            match Directive::named(self.spelling(name)) {
                Some(Directive::If(_)) => depth += 1,
                Some(Directive::EndIf) if depth > 0 => depth -= 1,
                Some(branch @ (Directive::ElseIf(_) | Directive::Else | Directive::EndIf))
                    if depth == 0 =>
                {
                    self.last_position = name.span.position;
                    if self.enter_branch(name, branch) {
                        return;
                    }
                    continue;
                }
                _ => {}
            }
            self.file.lexer.end_line();
        }
    }

    pub(super) fn close_conditionals(&mut self) {
        for conditional in self.conditionals.drain(self.file.outer_conditionals..) {
            self.session.error(conditional.span, "unterminated conditional directive");
        }
    }

    /// `#line`, or a line marker such as `# 12 "file.h" 3`, which starts with its `number`.
    fn renumber(&mut self, directive: Token, number: Option<Token>) {
        let rest = self.rest_of_line();
        let line = match number {
            Some(number) => [&[number], &rest[..]].concat(),
            None => self.expand_operand(rest),
        };
        let digits =
            line.first().filter(|first| first.kind == Kind::Number).map(|&first| self.show(first));
        let Some(first_line) = digits.and_then(|digits| digits.replace('\'', "").parse().ok())
        else {
            self.session
                .error(directive.span, "#line directive requires a positive integer argument");
            return;
        };
        let mut name = None;
        match line.get(1) {
            Some(&file) if file.kind == Kind::String => {
                literal::decode(&mut self.session, file, Encoding::Plain, name.insert(Vec::new()));
            }
            Some(other) => {
                self.session.error(other.span, "invalid filename for #line directive");
            }
            None => {}
        }
        let is_system = line.iter().skip(2).any(|&flag| self.spelling(flag) == b"3");
        self.session.sources.rename(
            self.file.lexer.position(),
            Some(u32::wrapping_sub(first_line, 1)),
            |identity| {
                if let Some(name) = name {
                    identity.name = name.into();
                    identity.is_system =
                        if number.is_some() { is_system } else { identity.is_system };
                }
            },
        );
    }
}
