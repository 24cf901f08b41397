//! Splits assembly text into statements, and a statement into tokens.

use std::borrow::Cow;

use crate::encoding::register::Reg;

/// Why a statement is wrong. The assembler adds the statement itself.
pub type Fault = String;

/// The statements of a text, with their line numbers and without comments.
pub fn statements(text: &[u8]) -> Vec<(usize, Vec<u8>)> {
    let mut statements = Vec::new();
    let (mut rest, mut line, mut current) = (text, 1, Vec::new());
    loop {
        let until = |end: &[u8]| {
            rest.windows(end.len()).position(|window| window == end).unwrap_or(rest.len())
        };
        let length = match rest {
            [] | [b'\n' | b';', ..] => {
                if !current.trim_ascii().is_empty() {
                    statements.push((line, current.trim_ascii().to_vec()));
                }
                current.clear();
                if rest.is_empty() {
                    return statements;
                }
                1
            }
            [b'#', ..] | [b'/', b'/', ..] => until(b"\n"),
            [b'/', b'*', ..] => {
                current.push(b' ');
                rest.len().min(until(b"*/") + 2)
            }
            _ => {
                let length = token_length(rest);
                current.extend_from_slice(&rest[..length]);
                length
            }
        };
        line += rest[..length].iter().filter(|&&byte| byte == b'\n').count();
        rest = &rest[length..];
    }
}

/// The length of the quoted string or character at the start of `text`, or else one.
fn token_length(text: &[u8]) -> usize {
    match text {
        [b'\'', b'\\', _, b'\'', ..] => 4,
        [b'\'', _, b'\'', ..] => 3,
        [b'"', ..] => {
            let mut length = 1;
            while let Some(&byte) = text.get(length).filter(|&&byte| byte != b'\n') {
                length += if byte == b'\\' { 2 } else { 1 };
                if byte == b'"' {
                    break;
                }
            }
            length.min(text.len())
        }
        _ => 1,
    }
}

/// What is left of one statement. White space between tokens is skipped.
#[derive(Debug, Clone, Copy)]
pub struct Scanner<'a>(pub &'a [u8]);

impl<'a> Scanner<'a> {
    pub fn peek(&mut self) -> Option<u8> {
        self.0 = self.0.trim_ascii_start();
        self.0.first().copied()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let rest = self.0.trim_ascii_start().strip_prefix(token.as_bytes());
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Fault> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected '{token}'")) }
    }

    pub fn expect_end(&mut self) -> Result<(), Fault> {
        match self.peek() {
            None => Ok(()),
            Some(_) => Err(format!("unexpected '{}'", String::from_utf8_lossy(self.0))),
        }
    }

    /// A name or a number. Empty if neither comes next.
    pub fn word(&mut self) -> &'a [u8] {
        self.peek();
        let is_part = |byte: &&u8| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
        };
        let word;
        (word, self.0) = self.0.split_at(self.0.iter().take_while(is_part).count());
        word
    }

    /// A word in lower case, as mnemonics, registers and directives are compared.
    pub fn keyword(&mut self) -> String {
        String::from_utf8_lossy(self.word()).to_ascii_lowercase()
    }

    /// The name of a symbol or label, which may be quoted.
    pub fn name(&mut self) -> Result<Cow<'a, [u8]>, Fault> {
        match self.peek() {
            Some(b'"') => self.string().map(Cow::Owned),
            _ => Some(self.word())
                .filter(|word| !word.is_empty())
                .map(Cow::Borrowed)
                .ok_or_else(|| "expected a name".into()),
        }
    }

    /// The name in `name:`, if a label comes next.
    pub fn label(&mut self) -> Option<Cow<'a, [u8]>> {
        let mut ahead = *self;
        let name = ahead.name().ok().filter(|_| ahead.eat(":"))?;
        *self = ahead;
        Some(name)
    }

    pub fn register(&mut self) -> Result<Reg, Fault> {
        self.expect("%")?;
        let mut name = self.keyword();
        if name == "st" && self.eat("(") {
            name = format!("st({})", self.keyword());
            self.expect(")")?;
        }
        Reg::from_name(&name).ok_or_else(|| format!("unsupported register '%{name}'"))
    }

    pub fn string(&mut self) -> Result<Vec<u8>, Fault> {
        self.expect("\"")?;
        let mut bytes = Vec::new();
        while self.0.first() != Some(&b'"') {
            bytes.push(self.character()?);
        }
        self.0 = &self.0[1..];
        Ok(bytes)
    }

    /// One byte of a string or character constant, or an escape for it.
    pub fn character(&mut self) -> Result<u8, Fault> {
        let digits = |text: &[u8], radix, limit| {
            let digits =
                text.iter().take(limit).map_while(|&byte| char::from(byte).to_digit(radix));
            digits.fold((0u8, 0), |(value, count), digit| {
                (value.wrapping_mul(radix as u8).wrapping_add(digit as u8), count + 1)
            })
        };
        let (byte, length) = match *self.0 {
            [] | [b'\\'] => return Err("unterminated string".into()),
            [b'\\', b'0'..=b'7', ..] => {
                let (value, count) = digits(&self.0[1..], 8, 3);
                (value, 1 + count)
            }
            [b'\\', b'x', ..] => {
                let (value, count) = digits(&self.0[2..], 16, usize::MAX);
                (value, 2 + count)
            }
            [b'\\', b'b', ..] => (8, 2),
            [b'\\', b'f', ..] => (12, 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte, ..] => (byte, 2),
            [byte, ..] => (byte, 1),
        };
        self.0 = &self.0[length..];
        Ok(byte)
    }
}
