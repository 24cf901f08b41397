//! Macro expansion: collecting arguments, substituting, pasting and rescanning.
//!
//! A replacement is pushed as a [`Context`], during which its macro is active. A name met while its
//! macro is active is marked, and never expands afterwards.

use std::ops::Range;

use smallvec::SmallVec;

use super::Preprocessor;
use super::define::Meaning;
use super::macros::{Body, MacroId};
use crate::lex::{Scanned, scan};
use crate::names::Name;
use crate::sources::Span;
use crate::token::{Kind, Token, TokenFlags};

/// How deeply macro arguments, and the operators of `#if`, may nest.
const MAX_DEPTH: usize = 1000;
/// How many tokens one invocation in a file may lead to, counting intermediate ones.
const MAX_WORK: usize = 1 << 24;
/// How many more it may lead to for each byte of source, since a long table needs long expansions.
const WORK_PER_BYTE: usize = 16;

/// Tokens to be read before any more of the file.
pub struct Context {
    tokens: Vec<Token>,
    next: usize,
    source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Macro(MacroId),
    /// A list that is being expanded on its own. Its end gives [`Kind::End`].
    Isolated,
    Embedded,
}

/// One invocation of a macro.
struct Invocation<'b> {
    body: &'b Body,
    expansion: u32,
    /// The arguments as written, and then those that have been expanded.
    tokens: Vec<Token>,
    arguments: SmallVec<[Argument; 4]>,
    has_placemarkers: bool,
}

#[derive(Clone)]
struct Argument {
    written: Range<usize>,
    expanded: Option<Range<usize>>,
}

impl Preprocessor<'_> {
    #[inline]
    pub(super) fn buffer(&mut self) -> Vec<Token> {
        self.spare_buffers.pop().unwrap_or_default()
    }

    #[inline]
    pub(super) fn recycle(&mut self, mut buffer: Vec<Token>) {
        buffer.clear();
        self.spare_buffers.push(buffer);
    }

    pub(super) fn push_context(&mut self, tokens: Vec<Token>, source: Source) {
        self.contexts.push(Context { tokens, next: 0, source });
    }

    #[inline]
    fn pop_context(&mut self) -> Option<Source> {
        let Context { tokens, source, .. } = self.contexts.pop()?;
        if let Source::Macro(id) = source {
            self.macros[id].is_active = false;
        }
        self.recycle(tokens);
        Some(source)
    }

    /// `None` if the innermost context is used up, or there is none.
    #[inline(always)]
    pub(super) fn next_from_context(&mut self) -> Option<Token> {
        let context = self.contexts.last_mut()?;
        let mut token = *context.tokens.get(context.next)?;
        context.next += 1;
        let is_active = |id| self.macros[id].is_active;
        if token.kind == Kind::Identifier && self.macros.lookup(token.name).is_some_and(is_active) {
            token.flags |= TokenFlags::NEVER_EXPANDS;
        }
        Some(token)
    }

    /// Leaves the contexts that are used up.
    #[inline(never)]
    pub(super) fn next_after_context(&mut self) -> Token {
        while let Some(context) = self.contexts.last() {
            if context.source == Source::Isolated {
                let span = context.tokens.last().map_or(Span::NONE, |last| last.span);
                return Token { span, ..Token::default() };
            }
            self.pop_context();
            if let Some(token) = self.next_from_context() {
                return token;
            }
        }
        self.next_from_file()
    }

    /// Runs `read` with `tokens` as all the input there is.
    pub(super) fn isolated<T>(
        &mut self,
        tokens: Vec<Token>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let spacing = std::mem::take(&mut self.spacing);
        self.push_context(tokens, Source::Isolated);
        let result = read(self);
        while self.pop_context().is_some_and(|source| source != Source::Isolated) {}
        (self.peeked, self.spacing) = (None, spacing);
        result
    }

    /// Appends to `out` what `tokens` expand to on their own.
    pub(super) fn expand_all(&mut self, tokens: Vec<Token>, out: &mut Vec<Token>) {
        self.isolated(tokens, |this| {
            out.extend(
                std::iter::repeat_with(|| this.next_token())
                    .take_while(|token| token.kind != Kind::End),
            );
        });
    }

    /// Starts the expansion of the macro `name`. Returns a token if that is to come next instead:
    /// the name itself if no arguments follow, or the value of a built-in.
    #[inline(never)]
    pub(super) fn expand(&mut self, name: Token, id: MacroId) -> Option<Token> {
        if self.contexts.is_empty() {
            self.work = 0;
        }
        let body = match self.body(id) {
            Meaning::Body(body) => body,
            Meaning::BuiltIn(built_in) => return self.expand_built_in(name, built_in),
        };
        let mut invocation = Invocation {
            body: &body,
            expansion: 0,
            tokens: Vec::new(),
            arguments: SmallVec::new(),
            has_placemarkers: false,
        };
        if body.parameters.is_some() {
            let next = self.next_unexpanded();
            if next.kind != Kind::LeftParen {
                self.peeked = Some(next);
                return Some(name);
            }
            invocation.tokens = self.buffer();
            self.collect_arguments(name, id, &mut invocation)?;
        }
        invocation.expansion = self.session.sources.add_expansion(name.name, name.span);
        let mut replacement = self.buffer();
        if body.is_plain {
            replacement.extend(body.tokens.iter().map(|&token| invocation.adopt(token)));
        } else {
            self.substitute(&body.tokens, &mut invocation, &mut replacement);
            if invocation.has_placemarkers {
                replacement.retain(|token| token.kind != Kind::Placemarker);
            }
        }
        if body.parameters.is_some() {
            self.recycle(invocation.tokens);
        }
        if !self.spend(name.span, replacement.len() + 1) {
            replacement.clear();
        }
        match replacement.first_mut() {
            Some(first) => first.set_spacing(name.flags),
            None => self.spacing |= name.flags & TokenFlags::SPACING,
        }
        self.macros[id].is_active = true;
        self.push_context(replacement, Source::Macro(id));
        None
    }

    /// Goes one level deeper, unless that passes the limit. The caller lowers `depth` again.
    pub(super) fn enter_nested(&mut self, span: Span) -> bool {
        if self.depth == MAX_DEPTH {
            self.session.fatal(span, format!("preprocessing is nested more than {MAX_DEPTH} deep"));
            return false;
        }
        self.depth += 1;
        true
    }

    fn exceeds_limit(&self, work: usize) -> bool {
        work > MAX_WORK && work - MAX_WORK > WORK_PER_BYTE * self.session.sources.size()
    }

    /// Counts tokens against the limit, and says whether expansion may go on.
    fn spend(&mut self, span: Span, tokens: usize) -> bool {
        self.work += tokens;
        if self.exceeds_limit(self.work) {
            let span = self.session.sources.outermost(span);
            self.session.fatal(span, format!("this macro expands to more than {MAX_WORK} tokens"));
        }
        !self.session.has_stopped()
    }

    /// Reads up to the closing parenthesis. `None` after an error.
    fn collect_arguments(
        &mut self,
        name: Token,
        id: MacroId,
        invocation: &mut Invocation<'_>,
    ) -> Option<()> {
        let Invocation { body, tokens, arguments, .. } = invocation;
        let wanted = body.parameters.as_ref()?.len();
        let (mut depth, mut start) = (0usize, 0);
        loop {
            let mut token = self.next_unexpanded();
            let takes_commas = body.is_variadic && arguments.len() + 1 == wanted;
            match token.kind {
                Kind::End => {
                    self.session.error(name.span, "unterminated function-like macro invocation");
                    return None;
                }
                Kind::Comma | Kind::RightParen
                    if depth == 0 && !(takes_commas && token.kind == Kind::Comma) =>
                {
                    arguments.push(Argument { written: start..tokens.len(), expanded: None });
                    start = tokens.len();
                    if token.kind == Kind::RightParen {
                        break;
                    }
                    continue;
                }
                Kind::LeftParen => depth += 1,
                Kind::RightParen => depth -= 1,
                _ => {}
            }
            if token.flags.contains(TokenFlags::STARTS_LINE) {
                token.set_spacing(TokenFlags::AFTER_SPACE);
            }
            tokens.push(token);
        }
        if wanted == 0 && tokens.is_empty() && arguments.len() == 1 {
            arguments.clear();
        } else if body.is_variadic && arguments.len() + 1 == wanted {
            arguments.push(Argument { written: 0..0, expanded: None });
        }
        if arguments.len() != wanted {
            let amount = if arguments.len() < wanted { "few" } else { "many" };
            let (defined_at, note) =
                (self.macros[id].span, format!("macro '{}' defined here", self.show(name)));
            (self.session.error(
                name.span,
                format!("too {amount} arguments provided to function-like macro invocation"),
            ))
            .note(defined_at, note);
            return None;
        }
        self.spend(name.span, tokens.len()).then_some(())
    }

    /// Where the expansion of an argument is in the invocation's tokens.
    fn expanded(&mut self, index: usize, invocation: &mut Invocation<'_>) -> Range<usize> {
        let Argument { written, expanded } = invocation.arguments[index].clone();
        if let Some(expanded) = expanded {
            return expanded;
        }
        let names_macro =
            |token: &Token| token.kind == Kind::Identifier && self.is_defined(token.name);
        let mut range = written.clone();
        if let Some(first) =
            invocation.tokens[written.clone()].iter().find(|token| names_macro(token))
        {
            if !self.enter_nested(first.span) {
                return 0..0;
            }
            let mut copy = self.buffer();
            copy.extend_from_slice(&invocation.tokens[written]);
            range.start = invocation.tokens.len();
            self.expand_all(copy, &mut invocation.tokens);
            self.depth -= 1;
            range.end = invocation.tokens.len();
        }
        invocation.arguments[index].expanded = Some(range.clone());
        range
    }

    /// Appends the replacement for `items`, part of the body. Empty operands leave placemarkers.
    fn substitute(
        &mut self,
        mut items: &[Token],
        invocation: &mut Invocation<'_>,
        out: &mut Vec<Token>,
    ) {
        let variadic =
            invocation.arguments.len().checked_sub(1).filter(|_| invocation.body.is_variadic);
        let (mut pastes, mut spacing) = (false, TokenFlags::empty());
        while let Some(&item) = items.split_off_first() {
            let is_replaced = matches!(item.kind, Kind::Parameter | Kind::Optional);
            if !(is_replaced || pastes || item.flags.contains(TokenFlags::PASTED)) {
                let flags = item.flags | std::mem::take(&mut spacing) & TokenFlags::SPACING;
                out.push(invocation.adopt(Token { flags, ..item }));
                continue;
            }
            let start = out.len();
            if self.exceeds_limit(self.work + start) {
                return;
            }
            let is_operand =
                pastes || item.flags.intersects(TokenFlags::PASTED | TokenFlags::STRINGIFIED);
            match item.kind {
                Kind::Parameter if is_operand => {
                    let written = invocation.arguments[item.name.index()].written.clone();
                    // GNU's `, ## __VA_ARGS__` drops the comma if there is nothing to follow it.
                    let follows_comma = pastes && out[start - 1].kind == Kind::Comma;
                    if follows_comma
                        && Some(item.name.index()) == variadic
                        && !item.flags.contains(TokenFlags::STRINGIFIED)
                    {
                        pastes = false;
                        if written.is_empty()
                            && (self.options.dialect.is_gnu || variadic != Some(0))
                        {
                            out.pop();
                            continue;
                        }
                    }
                    out.extend_from_slice(&invocation.tokens[written]);
                }
                Kind::Parameter => {
                    let expanded = self.expanded(item.name.index(), invocation);
                    out.extend_from_slice(&invocation.tokens[expanded]);
                }
                Kind::Optional => {
                    let inside = items.split_off(..item.name.index()).unwrap_or_default();
                    if variadic.is_some_and(|index| !self.expanded(index, invocation).is_empty()) {
                        self.substitute(inside, invocation, out);
                    }
                }
                _ => out.push(invocation.adopt(item)),
            }
            if item.flags.contains(TokenFlags::STRINGIFIED) {
                let string = self.stringify(&out[start..], invocation.adopt(item));
                out.truncate(start);
                out.push(string);
            } else if out.len() == start {
                out.push(Token { kind: Kind::Placemarker, ..Token::default() });
                invocation.has_placemarkers = true;
            }
            out[start].set_spacing(item.flags | spacing);
            if pastes {
                match self.paste(out[start - 1], out[start]) {
                    Some(pasted) => {
                        out[start - 1] = pasted;
                        out.remove(start);
                    }
                    None if self.options.dialect.is_assembly => {
                        out[start].flags -= TokenFlags::AFTER_SPACE
                    }
                    None => out[start].flags |= TokenFlags::AFTER_SPACE,
                }
            }
            pastes = item.flags.contains(TokenFlags::PASTED);
            spacing = out
                .last()
                .filter(|last| last.kind == Kind::Placemarker)
                .map_or(TokenFlags::empty(), |last| last.flags);
        }
    }

    fn stringify(&mut self, tokens: &[Token], in_place_of: Token) -> Token {
        let mut text = vec![b'"'];
        for token in tokens.iter().filter(|token| token.kind != Kind::Placemarker) {
            text.extend((text.len() > 1 && token.is_spaced()).then_some(b' '));
            let is_quoted = matches!(token.kind, Kind::String | Kind::Character);
            for &byte in self.spelling(*token) {
                text.extend((byte == b'"' || byte == b'\\' && is_quoted).then_some(b'\\'));
                text.push(byte);
            }
        }
        // A stray backslash at the end would escape the closing quote.
        if text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            text.pop();
        }
        text.push(b'"');
        self.work += text.len() / 16;
        self.token(Kind::String, &text, in_place_of)
    }

    /// `None`, after an error, if the two do not form one token.
    fn paste(&mut self, left: Token, mut right: Token) -> Option<Token> {
        if right.kind == Kind::Placemarker {
            return Some(left);
        } else if left.kind == Kind::Placemarker {
            right.set_spacing(left.flags);
            return Some(right);
        }
        let mut text = SmallVec::<[u8; 64]>::from_slice(self.spelling(left));
        text.extend_from_slice(self.spelling(right));
        self.work += text.len() / 16;
        let flags = left.flags & TokenFlags::SPACING;
        match scan(&text, self.options.dialect.syntax()) {
            (Scanned::Token(kind), length) if length == text.len() && kind.spelling().is_some() => {
                Some(Token { kind, flags, name: Name::EMPTY, ..left })
            }
            (Scanned::Token(kind), length) if length == text.len() => {
                Some(self.token(kind, &text, left))
            }
            (Scanned::Digraph(kind), length) if length == text.len() => {
                Some(Token { kind, flags: flags | TokenFlags::DIGRAPH, name: Name::EMPTY, ..left })
            }
            // Assembly has tokens of its own, so there the two are just left side by side.
            _ if self.options.dialect.is_assembly => None,
            _ => {
                let text = String::from_utf8_lossy(&text);
                self.session.error(
                    left.span,
                    format!("pasting formed '{text}', an invalid preprocessing token"),
                );
                None
            }
        }
    }
}

impl Invocation<'_> {
    /// A token of the body, as part of this expansion.
    #[inline]
    fn adopt(&self, token: Token) -> Token {
        let flags = token.flags - TokenFlags::PASTED - TokenFlags::STRINGIFIED;
        Token { flags, span: Span { expansion: self.expansion, ..token.span }, ..token }
    }
}
