//! The state of a parse, and the small steps that every part of the grammar is made of.

use std::borrow::Cow;
use std::ops::Range;

use wyrm_ir::metadata::MetadataNode;
use wyrm_ir::{Align, Module};

use super::lexer::{Kind, Lexer, Token};
use super::outline::Symbols;
use crate::build::{Constants, Layered, MAX_NESTING, Nodes};
use crate::error::{Fault, Result};
use crate::vocabulary::{Names, named};

/// Parses one entity. It only reads the module, and keeps to itself what it adds.
pub struct Parser<'a, 'm> {
    lexer: Lexer<'a>,
    pub token: Token<'a>,
    pub symbols: &'m Symbols<'a>,
    pub module: &'m Module,
    pub constants: Constants<'static>,
    pub nodes: Nodes<'m>,
    /// Named types that were needed by value before their definitions were parsed.
    pub pending_types: Vec<Token<'a>>,
    depth: u32,
}

/// What is left of a parse when the module is free to change again.
pub struct Parsed {
    pub constants: Constants<'static>,
    /// Their ids follow those of the module's nodes.
    pub inline_nodes: Vec<MetadataNode>,
}

#[cold]
pub fn unexpected(token: Token, wanted: &str) -> Fault {
    let found = match (token.kind, token.text) {
        (Kind::End, _) => "nothing more".to_owned(),
        (Kind::Invalid, [b'"', ..]) => "a string that never ends".to_owned(),
        (Kind::Invalid, [byte]) if !byte.is_ascii_graphic() => format!("the byte {byte:#04x}"),
        _ => format!("`{}`", token.spelling()),
    };
    Fault::new(format_args!("expected {wanted}, found {found}")).at(token.offset)
}

impl<'a, 'm> Parser<'a, 'm> {
    pub fn new(symbols: &'m Symbols<'a>, module: &'m Module, span: Range<usize>) -> Self {
        let mut lexer = Lexer::new(&symbols.text[..span.end], span.start);
        Self {
            token: lexer.next(),
            lexer,
            symbols,
            module,
            constants: Layered::new(&[]),
            nodes: Layered::new(module.metadata.nodes.as_slice()),
            pending_types: Vec::new(),
            depth: 0,
        }
    }

    /// Checks that the entity ends here.
    pub fn finish(self) -> Result<Parsed> {
        if self.token.kind != Kind::End {
            return Err(self.expected("the next definition or declaration"));
        }
        Ok(Parsed { constants: self.constants, inline_nodes: self.nodes.own })
    }

    pub fn expected(&self, wanted: &str) -> Fault {
        unexpected(self.token, wanted)
    }

    #[inline]
    pub fn advance(&mut self) -> Token<'a> {
        std::mem::replace(&mut self.token, self.lexer.next())
    }

    /// Goes back to this token if `parse`, which must only read tokens, gives nothing.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = (self.lexer, self.token);
        parse(self).or_else(|| {
            (self.lexer, self.token) = before;
            None
        })
    }

    pub fn peek(&self) -> Token<'a> {
        { self.lexer }.next()
    }

    #[inline]
    pub fn at(&self, punctuation: u8) -> bool {
        self.token.kind == Kind::Punct(punctuation)
    }

    /// The current token if it is a word, and otherwise nothing.
    #[inline]
    pub fn word(&self) -> &'a [u8] {
        if self.token.kind == Kind::Word { self.token.text } else { b"" }
    }

    #[inline]
    fn advance_if(&mut self, condition: bool) -> bool {
        if condition {
            self.advance();
        }
        condition
    }

    #[inline]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        self.advance_if(self.at(punctuation))
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.advance_if(self.word() == word.as_bytes())
    }

    #[inline]
    pub fn eat_kind(&mut self, kind: Kind) -> Option<Token<'a>> {
        (self.token.kind == kind).then(|| self.advance())
    }

    /// Takes a word that is in `table`.
    #[inline]
    pub fn eat_named<T: Copy>(&mut self, table: Names<T>) -> Option<T> {
        let found = (self.token.kind == Kind::Word).then(|| named(table, self.token.text))?;
        self.advance_if(found.is_some());
        found
    }

    /// Takes the name of one of `choices`.
    pub fn one_of<T: Copy>(
        &mut self,
        choices: &[T],
        name: impl Fn(T) -> &'static str,
        wanted: &str,
    ) -> Result<T> {
        let spelt = |&choice: &T| name(choice).as_bytes() == self.token.text;
        let found = choices.iter().copied().find(spelt).filter(|_| self.token.kind == Kind::Word);
        self.advance_if(found.is_some());
        found.ok_or_else(|| self.expected(wanted))
    }

    #[inline]
    pub fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) {
            return Ok(());
        }
        Err(self.expected(&format!("`{}`", char::from(punctuation))))
    }

    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    #[inline]
    pub fn expect_kind(&mut self, kind: Kind, wanted: &str) -> Result<Token<'a>> {
        self.eat_kind(kind).ok_or_else(|| self.expected(wanted))
    }

    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        Ok(self.expect_kind(Kind::String, "a string")?.unescaped())
    }

    /// A decimal number that fits `T`.
    #[inline]
    pub fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        let text = str::from_utf8(self.token.text).ok().filter(|_| self.token.kind == Kind::Number);
        let number = text.and_then(|text| text.parse().ok());
        self.advance_if(number.is_some());
        number.ok_or_else(|| self.expected("a number within range"))
    }

    /// `align N`, if it is there.
    #[inline]
    pub fn alignment(&mut self) -> Result<Option<Align>> {
        if !self.eat_word("align") {
            return Ok(None);
        }
        let token = self.token;
        let align = Align::from_bytes(self.number()?);
        align.map(Some).ok_or_else(|| unexpected(token, "a power of two, up to 2^32"))
    }

    /// `addrspace(N)`, or else 0.
    #[inline]
    pub fn address_space(&mut self) -> Result<u64> {
        if self.eat_word("addrspace") { self.parenthesized(Self::number) } else { Ok(0) }
    }

    pub fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let result = inner(self)?;
        self.expect(b')').map(|()| result)
    }

    /// Steps to the next item of a comma-separated list, or past `close`. `first` starts as true.
    #[inline]
    pub fn next_item(&mut self, first: &mut bool, close: u8) -> Result<bool> {
        if self.eat(close) {
            return Ok(false);
        } else if !std::mem::take(first) && !self.eat(b',') {
            return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
        }
        Ok(true)
    }

    /// The items of a comma-separated list whose opening bracket has been read.
    pub fn list<T>(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let (mut items, mut first) = (Vec::new(), true);
        while self.next_item(&mut first, close)? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Guards a step that may recurse.
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let offset = self.token.offset;
        if self.depth == MAX_NESTING {
            return Err(Fault::new(format_args!("nesting is deeper than {MAX_NESTING}")).at(offset));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result.map_err(|fault| fault.at(offset))
    }
}
