//! `#pragma` and `_Pragma`. The preprocessor's own take effect here, and the parser's become tokens.

use std::rc::Rc;

use super::Preprocessor;
use super::macros::{BuiltIn, Definition};
use crate::diagnostics::{Severity, Warning};
use crate::lex::Lexer;
use crate::literal::{self, Encoding};
use crate::names::Name;
use crate::sources::{Span, Text};
use crate::token::{Kind, Token, TokenFlags};

impl Preprocessor<'_> {
    pub(super) fn pragma_operator(&mut self, operator: Token) -> Option<Token> {
        // In an argument it waits for the rescan, so that it acts in order and as often as used.
        if self.depth > 0 {
            return Some(operator);
        }
        let operand = self.operand(operator)?;
        let [string @ Token { kind: Kind::String, .. }] = self.expand_operand(operand)[..] else {
            self.session.error(operator.span, "_Pragma takes a parenthesized string literal");
            return None;
        };
        let spelling = self.spelling(string);
        let mut rest = &spelling[memchr::memchr(b'"', spelling)? + 1..spelling.len() - 1];
        let mut text = Vec::new();
        while let [b'\\', byte @ (b'"' | b'\\'), after @ ..] | [byte, after @ ..] = rest {
            text.push(*byte);
            rest = after;
        }
        let text = Rc::new(Text::new(text.into(), false).unwrap_or_default());
        let mut lexer = Lexer::new(text, 0, self.options.dialect.syntax());
        lexer.seek_directive(0);
        let tokens = std::iter::repeat_with(|| Token {
            span: operator.span,
            ..lexer.next(&mut self.session.names)
        });
        let line = tokens.take_while(|token| token.kind != Kind::End).collect();
        self.handle_pragma(operator, line)
    }

    /// `line` is what follows the word `pragma`. Returns the token that stands for the pragma, if
    /// someone else has to see it.
    pub(super) fn handle_pragma(&mut self, start: Token, mut line: Vec<Token>) -> Option<Token> {
        let word = |index: usize| {
            line.get(index).map_or(Vec::new(), |&token| self.spelling(token).to_vec())
        };
        let (first, second, span) = (word(0), word(1), line.first().unwrap_or(&start).span);
        let mut is_for_parser = false;
        match (&first[..], &second[..]) {
            (b"once", _) => {
                self.headers[self.file.found.as_ref()?.header].is_once_only = true;
                return None;
            }
            (b"push_macro" | b"pop_macro", _) => {
                let name = self.strings_in(&line[1..]);
                let name = self.session.names.intern(&name);
                if first == b"push_macro" {
                    self.macros.save(name)
                } else {
                    self.macros.restore(name)
                }
                return None;
            }
            (b"GCC" | b"clang", b"system_header") => {
                self.mark_as_system_header();
                return None;
            }
            (b"GCC" | b"clang", b"poison") => {
                for name in line[2..].iter().filter(|token| token.kind == Kind::Identifier) {
                    self.macros.define(
                        name.name,
                        Span::NONE,
                        Definition::BuiltIn(BuiltIn::Poisoned),
                    );
                }
                return None;
            }
            (b"GCC" | b"clang", b"diagnostic") => self.diagnostic_pragma(start, &line[2..]),
            (b"message", _) | (b"GCC", b"warning" | b"error") => {
                line = self.expand_operand(line);
                let text = String::from_utf8_lossy(&self.strings_in(&line)).into_owned();
                if second == b"error" {
                    self.session.error(span, text);
                } else if !self.keeps_pragmas {
                    self.session.warn(Warning::PragmaMessage, span, text);
                }
            }
            // Only on a GPU does the optimizer take advice on loops.
            (b"unroll" | b"nounroll", _) if !self.options.dialect.is_opencl => {}
            (b"pack" | b"weak" | b"redefine_extname" | b"float_control", _)
            | (b"unroll" | b"nounroll", _) => {
                let operands = line.split_off(1);
                line.extend(self.expand_operand(operands));
                is_for_parser = true;
            }
            (b"OPENCL", _) if self.options.dialect.is_opencl => is_for_parser = true,
            (b"STDC", _)
            | (b"GCC", b"visibility")
            | (b"clang", b"attribute" | b"fp" | b"optimize" | b"section") => is_for_parser = true,
            // Most of their forms change a layout or a section, and the parser refuses those.
            (b"ms_struct" | b"scalar_storage_order", _)
            | (b"options", b"align")
            | (b"align", b"=") => is_for_parser = true,
            (
                b"data_seg" | b"bss_seg" | b"const_seg" | b"code_seg" | b"alloc_text"
                | b"fenv_access",
                _,
            ) if self.environment.has_ms_extensions() => is_for_parser = true,
            // Hints, which can be ignored.
            (b"region" | b"endregion" | b"mark", _)
            | (b"GCC", b"unroll" | b"nounroll" | b"dependency")
            | (b"clang", b"loop" | b"assume_nonnull" | b"deprecated") => {}
            _ if self.keeps_pragmas => {}
            _ => {
                self.session.warn(Warning::UnknownPragmas, span, "unknown pragma ignored");
            }
        }
        if !(is_for_parser || self.keeps_pragmas) {
            return None;
        }
        self.pragmas.push(line);
        let name = Name(self.pragmas.len() as u32 - 1);
        Some(Token { kind: Kind::Pragma, flags: TokenFlags::STARTS_LINE, name, span: start.span })
    }

    /// The string literals among `tokens`, joined.
    fn strings_in(&mut self, tokens: &[Token]) -> Vec<u8> {
        let mut text = Vec::new();
        for &token in tokens.iter().filter(|token| token.kind == Kind::String) {
            literal::decode(&mut self.session, token, Encoding::Plain, &mut text);
        }
        text
    }

    pub(super) fn mark_as_system_header(&mut self) {
        if self.file.inclusion != 0 {
            self.session
                .sources
                .rename(self.file.lexer.position(), None, |identity| identity.is_system = true);
            self.file.found.iter_mut().for_each(|found| found.is_system = true);
        }
    }

    fn diagnostic_pragma(&mut self, start: Token, line: &[Token]) {
        let flag = String::from_utf8_lossy(&self.strings_in(line)).into_owned();
        let action = line.first().map_or(String::new(), |&action| self.show(action));
        let policies = &mut self.session.policies;
        match (&action[..], flag.strip_prefix("-W")) {
            ("push", _) => policies.push(),
            ("pop", _) if policies.pop() => {}
            ("ignored", Some(name)) => policies.set(name, None),
            ("warning", Some(name)) => policies.set(name, Some(Severity::Warning)),
            ("error" | "fatal", Some(name)) => policies.set(name, Some(Severity::Error)),
            _ => {
                self.session.warn(Warning::UnknownPragmas, start.span, "diagnostic pragma ignored");
            }
        }
        let position = self.session.sources.outermost(start.span).position;
        self.session.policies.resume(self.file.inclusion, position);
    }
}
