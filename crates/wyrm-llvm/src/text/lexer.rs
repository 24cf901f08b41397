//! Splits LLVM text into tokens.
//!
//! The text is bytes: names and strings may hold anything, in any encoding. Tokens borrow from it,
//! and a lexer is only an offset, so the parser can note a place and come back to it.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memmem};

use crate::error::shown;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// A keyword or a type name such as `i32`.
    Word,
    /// `name:`, `7:` or `"name":`, which labels a block or a metadata field.
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `$name`
    Comdat,
    /// `!name` or `!7`
    Metadata,
    /// `#7` or `#dbg_value`
    Hash,
    /// `^7`
    Summary,
    /// An integer or a float, in any notation.
    Number,
    String,
    /// `...`
    Ellipsis,
    Punct(u8),
    /// A string or comment that never ends, or a byte that starts no token.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// Whether `text` stood in quotes: `%"0"` is a name and `%0` a number.
    pub quoted: bool,
    pub offset: usize,
    /// The spelling without sigil, quotes or colon. Escapes are not yet undone.
    pub text: &'a [u8],
}

impl<'a> Token<'a> {
    /// The number of an unnamed value, label, node or attribute group.
    pub fn number(&self) -> Option<u32> {
        if self.quoted || self.text.is_empty() {
            return None;
        }
        self.text.iter().try_fold(0u32, |number, byte| {
            byte.is_ascii_digit().then_some(())?;
            number.checked_mul(10)?.checked_add(u32::from(byte - b'0'))
        })
    }

    /// The token as a message shows it.
    pub fn spelling(&self) -> String {
        let text = shown(self.text);
        match self.kind {
            Kind::Local => format!("%{text}"),
            Kind::Global => format!("@{text}"),
            Kind::Comdat => format!("${text}"),
            Kind::Metadata => format!("!{text}"),
            Kind::Hash => format!("#{text}"),
            Kind::Label => format!("{text}:"),
            Kind::String => format!("\"{text}\""),
            _ => text,
        }
    }

    /// The text with `\\` and `\XX` undone. Any other backslash stands for itself.
    pub fn unescaped(&self) -> Cow<'a, [u8]> {
        if !self.text.contains(&b'\\') {
            return self.text.into();
        }
        let hex = |byte: &u8| char::from(*byte).to_digit(16);
        let mut bytes = Vec::with_capacity(self.text.len());
        let mut rest = self.text;
        loop {
            let (byte, length) = match rest {
                [] => return bytes.into(),
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..] if let (Some(high), Some(low)) = (hex(high), hex(low)) => {
                    ((high * 16 + low) as u8, 3)
                }
                [byte, ..] => (*byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }
}

/// A set of bytes, as a table.
const fn byte_set(members: &[u8]) -> [bool; 256] {
    let (mut set, mut index) = ([false; 256], 0);
    while index < members.len() {
        set[members[index] as usize] = true;
        index += 1;
    }
    set
}

static NAME_BYTES: [bool; 256] =
    byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$._");
/// Braces, and whatever starts a string or a comment that could hide one.
static BRACE_BYTES: [bool; 256] = byte_set(b"{}\";/");

/// Whether a name that holds this byte can do without quotes.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[usize::from(byte)]
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    text: &'a [u8],
    position: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8], position: usize) -> Self {
        Self { text, position }
    }

    pub fn next(&mut self) -> Token<'a> {
        let (offset, first) = loop {
            let offset = self.position;
            let Some(&byte) = self.text.get(offset) else {
                return self.token(Kind::End, offset, offset);
            };
            self.position += 1;
            match byte {
                b' ' | b'\n' | b'\r' | b'\t' | b'\x0c' => {}
                b';' | b'/' if self.skip_comment() => {}
                _ => break (offset, byte),
            }
        };
        match first {
            b'%' => self.name(Kind::Local, offset),
            b'@' => self.name(Kind::Global, offset),
            b'#' => self.name(Kind::Hash, offset),
            b'^' => self.name(Kind::Summary, offset),
            b'$' => {
                let token = self.name(Kind::Comdat, offset);
                if self.eat(b':') { self.label(offset) } else { token }
            }
            b'!' if is_name_byte(self.peek()) || self.peek() == b'\\' => {
                self.skip_while(|byte| is_name_byte(byte) || byte == b'\\');
                self.token(Kind::Metadata, offset, offset + 1)
            }
            b'"' => {
                let token = self.quoted(Kind::String, offset);
                if self.eat(b':') { Token { kind: Kind::Label, ..token } } else { token }
            }
            b'=' | b',' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'*' | b'|'
            | b'!' | b':' => self.token(Kind::Punct(first), offset, offset),
            _ if is_name_byte(first) || first == b'+' => self.word(first, offset),
            _ => self.token(Kind::Invalid, offset, offset),
        }
    }

    /// Moves past the `}` that matches a `{` just read, faster than reading tokens would.
    /// Returns the offset after it, if there is one.
    pub fn skip_braces(&mut self) -> Option<usize> {
        let mut depth = 1usize;
        while depth > 0 {
            self.skip_while(|byte| !BRACE_BYTES[usize::from(byte)]);
            match self.next().kind {
                Kind::Punct(b'{') => depth += 1,
                Kind::Punct(b'}') => depth -= 1,
                Kind::End => return None,
                _ => {}
            }
        }
        Some(self.position)
    }

    fn token(&self, kind: Kind, offset: usize, start: usize) -> Token<'a> {
        Token { kind, quoted: false, offset, text: &self.text[start..self.position] }
    }

    fn label(&self, offset: usize) -> Token<'a> {
        let text = &self.text[offset..self.position - 1];
        Token { kind: Kind::Label, quoted: false, offset, text }
    }

    fn peek(&self) -> u8 {
        self.text.get(self.position).copied().unwrap_or(0)
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.position += usize::from(found);
        found
    }

    #[inline]
    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        let rest = &self.text[self.position..];
        self.position += rest.iter().position(|&byte| !wanted(byte)).unwrap_or(rest.len());
    }

    /// Called just after the first byte of what may be a comment.
    fn skip_comment(&mut self) -> bool {
        let length = match &self.text[self.position - 1..] {
            [b';', rest @ ..] => memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
            [b'/', b'*', rest @ ..] if let Some(end) = memmem::find(rest, b"*/") => end + 3,
            _ => return false,
        };
        self.position += length;
        true
    }

    #[inline(always)]
    fn name(&mut self, kind: Kind, offset: usize) -> Token<'a> {
        if self.eat(b'"') {
            return self.quoted(kind, offset);
        }
        self.skip_while(is_name_byte);
        match self.position - offset {
            1 => self.token(Kind::Invalid, offset, offset),
            _ => self.token(kind, offset, offset + 1),
        }
    }

    fn quoted(&mut self, kind: Kind, offset: usize) -> Token<'a> {
        let rest = &self.text[self.position..];
        let Some(length) = memchr(b'"', rest) else {
            return self.token(Kind::Invalid, offset, self.position - 1);
        };
        self.position += length + 1;
        Token { kind, quoted: true, offset, text: &rest[..length] }
    }

    #[inline(always)]
    fn word(&mut self, first: u8, offset: usize) -> Token<'a> {
        self.skip_while(is_name_byte);
        if self.eat(b':') {
            return self.label(offset);
        }
        let kind = match &self.text[offset..self.position] {
            b"..." => Kind::Ellipsis,
            [b'u' | b's', b'0', b'x', ..] => Kind::Number,
            [.., last] if matches!(first, b'0'..=b'9' | b'-' | b'+') => {
                // The sign of an exponent is the only part of a number that no name can hold.
                if matches!(last, b'e' | b'E') && self.eat(b'+') {
                    self.skip_while(is_name_byte);
                }
                Kind::Number
            }
            _ => Kind::Word,
        };
        self.token(kind, offset, offset)
    }
}
