//! `#define` and `#undef`, and the reading of a macro's parameters and body.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Preprocessor;
use super::macros::{Body, BuiltIn, Definition, MacroId};
use crate::diagnostics::Warning;
use crate::lex::Lexer;
use crate::names::Name;
use crate::sources::Span;
use crate::token::{Kind, Token, TokenFlags};

/// What is wrong with a definition, and where.
type Fault = (Span, &'static str);

impl Preprocessor<'_> {
    /// Reads the name after a directive that needs one.
    pub(super) fn macro_name(&mut self) -> Option<Token> {
        let token = self.file.lexer.next(&mut self.session.names);
        let message = match token.kind {
            Kind::Identifier => return Some(token),
            Kind::End => "macro name missing",
            _ => "macro name must be an identifier",
        };
        self.session.error(token.span, message);
        None
    }

    /// The name that `#define` or `#undef` is about to change, if it may be changed.
    fn changeable_name(&mut self, verb: &str) -> Option<Token> {
        let name = self.macro_name()?;
        match self.macros.lookup(name.name).map(|id| &self.macros[id].definition) {
            Some(Definition::BuiltIn(BuiltIn::Poisoned)) => {
                self.session.error(name.span, "attempt to use a poisoned identifier");
                return None;
            }
            Some(Definition::BuiltIn(_)) => {
                self.session.warn(
                    Warning::BuiltinMacroRedefined,
                    name.span,
                    format!("{verb} builtin macro"),
                );
            }
            _ if self.spelling(name) == b"defined" => {
                self.session.error(name.span, "'defined' cannot be used as a macro name");
                return None;
            }
            _ => {}
        }
        Some(name)
    }

    pub(super) fn define(&mut self) {
        let Some(name) = self.changeable_name("redefining") else { return };
        let previous = self.macros.lookup(name.name);
        let position = self.file.lexer.position();
        let id = self.macros.define(name.name, name.span, Definition::Unread(position));
        // A mistake must be reported even if the macro is never used. Only a list of parameters,
        // a `#` or a `__VA_OPT__` can hold one, and system headers are trusted.
        let text = self.file.lexer.skip_line();
        let (has_parameters, has_hash) =
            (text.starts_with(b"("), memchr::memchr(b'#', text).is_some());
        if (has_parameters || has_hash) && !self.session.sources.is_in_system_header(name.span) {
            let is_sound = |head: Body| !head.is_variadic;
            if has_hash || !self.read_body(position, Kind::RightParen).is_ok_and(is_sound) {
                self.body(id);
            }
        }
        if let Some(previous) = previous.filter(|&id| self.macros[id].span != Span::NONE)
            && self.session.severity(Warning::MacroRedefined, name.span).is_some()
            && self.describe_macro(previous) != self.describe_macro(id)
        {
            let (message, first) =
                (format!("'{}' macro redefined", self.show(name)), self.macros[previous].span);
            self.session
                .warn(Warning::MacroRedefined, name.span, message)
                .note(first, "previous definition is here");
        }
    }

    pub(super) fn undefine(&mut self) {
        if let Some(name) = self.changeable_name("undefining") {
            self.macros.bind(name.name, None);
            self.expect_line_end("undef");
        }
    }

    /// The body of a macro, or else the built-in that it is.
    #[inline]
    pub(super) fn body(&mut self, id: MacroId) -> Meaning {
        match self.macros[id].definition {
            Definition::Read(ref body) => Meaning::Body(body.clone()),
            Definition::BuiltIn(built_in) => Meaning::BuiltIn(built_in),
            Definition::Unread(position) => Meaning::Body(self.read_definition(id, position)),
        }
    }

    #[inline(never)]
    fn read_definition(&mut self, id: MacroId, position: u32) -> Rc<Body> {
        let body =
            Rc::new(self.read_body(position, Kind::End).unwrap_or_else(|(span, message)| {
                self.session.error(span, message);
                Body::default()
            }));
        self.macros[id].definition = Definition::Read(body.clone());
        body
    }

    /// Reads a definition as if its line ended after the first token of the kind `last`.
    fn read_body(&mut self, position: u32, last: Kind) -> Result<Body, Fault> {
        let Some((inclusion, _)) = self.session.sources.locate(position) else {
            return Ok(Body::default());
        };
        let mut lexer =
            Lexer::new(inclusion.text.clone(), inclusion.start, self.options.dialect.syntax());
        lexer.seek_directive(position);
        let mut line = self.buffer();
        loop {
            let token = lexer.next(&mut self.session.names);
            line.push(token);
            if token.kind == last || token.kind == Kind::End {
                line.extend((token.kind != Kind::End).then(Token::default));
                break;
            }
        }
        let mut body = Body::default();
        let mut rest = &line[..];
        if rest[0].kind == Kind::LeftParen && !rest[0].is_spaced() {
            rest = self.read_parameters(&rest[1..], &mut body)?;
        }
        self.read_replacement(rest, &mut body)?;
        self.recycle(line);
        Ok(body)
    }

    /// Returns what follows the closing parenthesis. `rest` ends with [`Kind::End`].
    fn read_parameters<'t>(
        &mut self,
        mut rest: &'t [Token],
        body: &mut Body,
    ) -> Result<&'t [Token], Fault> {
        let parameters = body.parameters.insert(Vec::new());
        if rest[0].kind == Kind::RightParen {
            return Ok(&rest[1..]);
        }
        loop {
            match rest[0].kind {
                Kind::Ellipsis => parameters.push(self.session.names.intern(b"__VA_ARGS__")),
                Kind::Identifier => {
                    parameters.push(rest[0].name);
                    rest = &rest[1..];
                }
                _ => {
                    return Err((
                        rest[0].span,
                        "expected a parameter name in the macro's parameter list",
                    ));
                }
            }
            body.is_variadic = rest[0].kind == Kind::Ellipsis;
            rest = &rest[usize::from(body.is_variadic)..];
            match rest[0].kind {
                Kind::RightParen => return Ok(&rest[1..]),
                Kind::Comma if !body.is_variadic => rest = &rest[1..],
                _ => return Err((rest[0].span, "missing ')' in macro parameter list")),
            }
        }
    }

    fn read_replacement(&mut self, line: &[Token], body: &mut Body) -> Result<(), Fault> {
        let parameters = body.parameters.as_deref().unwrap_or_default();
        let mut indices: SmallVec<[(Name, u32); 8]> = parameters.iter().copied().zip(0..).collect();
        indices.sort_unstable();
        if indices.array_windows().any(|[a, b]| a.0 == b.0) {
            return Err((line[0].span, "duplicate macro parameter name"));
        }
        let tokens = &mut body.tokens;
        tokens.reserve_exact(line.len() - 1);
        // Where the open `__VA_OPT__` is, and how many parentheses are open inside it.
        let mut optional: Option<(usize, usize)> = None;
        // The item that a `##` here would follow, and the `#` that awaits its operand.
        let (mut last_item, mut hash): (Option<usize>, Option<Token>) = (None, None);
        let mut line = line.iter().copied();
        while let Some(mut token) = line.next() {
            if token.kind == Kind::Identifier {
                if let Ok(found) = indices.binary_search_by_key(&token.name, |&(name, _)| name) {
                    (token.kind, token.name) = (Kind::Parameter, Name(indices[found].1));
                } else if body.is_variadic && self.session.names[token.name] == *b"__VA_OPT__" {
                    token.kind = Kind::Optional;
                }
            }
            if let Some(hash) = hash.take() {
                if !matches!(token.kind, Kind::Parameter | Kind::Optional) {
                    return Err((hash.span, "'#' is not followed by a macro parameter"));
                }
                token.flags = hash.flags & TokenFlags::SPACING | TokenFlags::STRINGIFIED;
            }
            let ends_list = token.kind == Kind::End
                || token.kind == Kind::RightParen && matches!(optional, Some((_, 0)));
            if ends_list
                && last_item.is_some_and(|item| tokens[item].flags.contains(TokenFlags::PASTED))
            {
                return Err((token.span, "'##' cannot appear at the end of a macro expansion"));
            }
            match (token.kind, &mut optional) {
                (Kind::End, None) => break,
                (Kind::End, Some(_)) => return Err((token.span, "missing ')' after __VA_OPT__")),
                (Kind::Hash, _) if body.parameters.is_some() => {
                    hash = Some(token);
                    continue;
                }
                (Kind::HashHash, _) => {
                    let item = last_item.ok_or((
                        token.span,
                        "'##' cannot appear at the start of a macro expansion",
                    ))?;
                    tokens[item].flags |= TokenFlags::PASTED;
                    continue;
                }
                (Kind::Optional, Some(_)) => {
                    return Err((token.span, "__VA_OPT__ cannot be nested"));
                }
                (Kind::Optional, None)
                    if line.next().is_some_and(|next| next.kind == Kind::LeftParen) =>
                {
                    (optional, last_item) = (Some((tokens.len(), 0)), None);
                    tokens.push(token);
                    continue;
                }
                (Kind::Optional, None) => return Err((token.span, "missing '(' after __VA_OPT__")),
                (Kind::RightParen, &mut Some((start, 0))) => {
                    tokens[start].name = Name((tokens.len() - start - 1) as u32);
                    (optional, last_item) = (None, Some(start));
                    continue;
                }
                (Kind::RightParen, Some((_, depth))) => *depth -= 1,
                (Kind::LeftParen, Some((_, depth))) => *depth += 1,
                _ => {}
            }
            last_item = Some(tokens.len());
            tokens.push(token);
        }
        body.is_plain = tokens.iter().all(|token| {
            !matches!(token.kind, Kind::Parameter | Kind::Optional)
                && !token.flags.contains(TokenFlags::PASTED)
        });
        Ok(())
    }

    /// The `#define` line of a macro, in one canonical form. Empty for a built-in.
    fn describe_macro(&mut self, id: MacroId) -> Vec<u8> {
        let Meaning::Body(body) = self.body(id) else { return Vec::new() };
        let names = &self.session.names;
        let mut line = [b"#define ", &names[self.macros[id].name]].concat();
        let parameters = body.parameters.as_deref().unwrap_or_default();
        if body.parameters.is_some() {
            let spellings: Vec<&[u8]> = parameters.iter().map(|&name| &names[name]).collect();
            let list = spellings.join(&b","[..]);
            line.push(b'(');
            line.extend(list.strip_suffix(b"__VA_ARGS__").unwrap_or(&list));
            line.extend(if body.is_variadic { &b"...)"[..] } else { b")" });
        }
        // The end of the open `__VA_OPT__`, and its flags.
        let mut optional = None;
        let mut follows_paste = false;
        line.push(b' ');
        for (index, token) in body.tokens.iter().enumerate() {
            line.extend((index > 0 && token.is_spaced() && !follows_paste).then_some(b' '));
            line.extend(token.flags.contains(TokenFlags::STRINGIFIED).then_some(b'#'));
            let mut flags = token.flags;
            match token.kind {
                Kind::Parameter => line.extend(&names[parameters[token.name.index()]]),
                Kind::Optional => {
                    line.extend(b"__VA_OPT__(");
                    optional = Some((index + token.name.index(), std::mem::take(&mut flags)));
                }
                _ => line.extend(token.spelling(names)),
            }
            if let Some((_, outer)) = optional.take_if(|(end, _)| *end == index) {
                line.push(b')');
                flags = outer;
            }
            follows_paste = flags.contains(TokenFlags::PASTED);
            line.extend(if follows_paste { &b" ## "[..] } else { b"" });
        }
        line.push(b'\n');
        line
    }

    /// A `#define` line for every macro that is defined now, sorted, as `-dM` prints them.
    pub(crate) fn describe_macros(&mut self) -> Vec<u8> {
        let defined: Vec<MacroId> = self.macros.defined().collect();
        let mut lines: Vec<Vec<u8>> =
            defined.into_iter().map(|id| self.describe_macro(id)).collect();
        lines.sort_unstable();
        lines.concat()
    }
}

/// What a macro stands for.
pub enum Meaning {
    Body(Rc<Body>),
    BuiltIn(BuiltIn),
}
