//! Reads the tokens of one statement, without allocating.

use std::borrow::Cow;
use std::ops::Deref;

use crate::error::{Fault, show};

/// For each byte that can be part of a name or a number, its lower case. Zero for the others.
static FOLDED: [u8; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < 256 {
        let byte = index as u8;
        if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..) {
            table[index] = byte.to_ascii_lowercase();
        }
        index += 1;
    }
    table
};

#[inline]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    FOLDED[usize::from(byte)] != 0
}

/// A word in lower case, as mnemonics, registers and directives are compared. A longer word than
/// any of those is cut short.
#[derive(Debug, Clone, Copy)]
pub struct Keyword {
    bytes: [u8; 32],
    length: usize,
}

impl Keyword {
    #[inline]
    pub fn new(word: &[u8]) -> Self {
        let mut bytes = [0; 32];
        for (folded, &byte) in bytes.iter_mut().zip(word) {
            *folded = FOLDED[usize::from(byte)];
        }
        Self { bytes, length: word.len().min(bytes.len()) }
    }
}

impl Deref for Keyword {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

/// What is left of one statement. White space between tokens is skipped. To look ahead, copy it.
#[derive(Debug, Clone, Copy)]
pub struct Scanner<'a> {
    rest: &'a [u8],
}

impl<'a> Scanner<'a> {
    #[inline]
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> &'a [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    /// All that is left, without the space around it.
    pub fn take_rest(&mut self) -> &'a [u8] {
        self.take(self.rest.len()).trim_ascii()
    }

    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        while let [..=b' ', rest @ ..] = self.rest {
            self.rest = rest;
        }
        self.rest.first().copied()
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.take(is_next.into());
        is_next
    }

    /// Takes this word, in any case, if it comes next.
    pub fn eat_keyword(&mut self, keyword: &[u8]) -> bool {
        self.attempt(|ahead| ahead.word().eq_ignore_ascii_case(keyword).then_some(())).is_some()
    }

    /// Reads with `read`, and takes nothing if that fails.
    #[inline]
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Result<(), Fault> {
        if self.eat(byte) { Ok(()) } else { Err(format!("expected '{}'", char::from(byte))) }
    }

    #[inline]
    pub fn expect_end(&mut self) -> Result<(), Fault> {
        match self.peek() {
            None => Ok(()),
            Some(_) => Err(format!("unexpected {}", show(self.rest.trim_ascii()))),
        }
    }

    /// Whether an item of a list is left out here.
    pub(crate) fn is_at_item_end(&mut self) -> bool {
        matches!(self.peek(), None | Some(b','))
    }

    /// A name or a number. Empty if neither comes next.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        self.peek();
        self.take_while(is_word_byte)
    }

    #[inline]
    pub(crate) fn take_while(&mut self, is_part: impl Fn(u8) -> bool) -> &'a [u8] {
        self.take(self.rest.iter().position(|&byte| !is_part(byte)).unwrap_or(self.rest.len()))
    }

    #[inline]
    pub fn keyword(&mut self) -> Keyword {
        Keyword::new(self.word())
    }

    /// The name of a symbol, which may be quoted.
    #[inline]
    pub(crate) fn name(&mut self) -> Result<Cow<'a, [u8]>, Fault> {
        match self.word() {
            [] if self.peek() == Some(b'"') => self.string(),
            [] => Err("expected a name".into()),
            word => Ok(word.into()),
        }
    }

    /// A string, or else everything up to a comma or a space.
    pub(crate) fn loose_name(&mut self) -> Result<Cow<'a, [u8]>, Fault> {
        match self.peek() {
            Some(b'"') => self.string(),
            None | Some(b',') => Err("expected a name".into()),
            Some(_) => Ok(self.take_while(|byte| byte > b' ' && byte != b',').into()),
        }
    }

    pub fn string(&mut self) -> Result<Cow<'a, [u8]>, Fault> {
        if !self.eat(b'"') {
            return Err("expected a string".into());
        }
        let is_plain = |byte| !matches!(byte, b'"' | b'\\');
        let mut bytes = Cow::Borrowed(self.take_while(is_plain));
        while self.rest.first() != Some(&b'"') {
            bytes.to_mut().push(self.character()?);
            bytes.to_mut().extend_from_slice(self.take_while(is_plain));
        }
        self.take(1);
        Ok(bytes)
    }

    /// One byte of a string or character constant, or an escape for it.
    pub(crate) fn character(&mut self) -> Result<u8, Fault> {
        let digits = |skip: usize, radix, limit| {
            let digits = self.rest[skip..].iter().take(limit);
            let digits = digits.map_while(|&byte| char::from(byte).to_digit(radix));
            digits.fold((0u8, skip), |(value, length), digit| {
                (value.wrapping_mul(radix as u8).wrapping_add(digit as u8), length + 1)
            })
        };
        let (byte, length) = match *self.rest {
            [] | [b'\\'] => return Err("unterminated string".into()),
            [b'\\', b'0'..=b'7', ..] => digits(1, 8, 3),
            [b'\\', b'x' | b'X', ..] => digits(2, 16, usize::MAX),
            [b'\\', b'b', ..] => (8, 2),
            [b'\\', b'v', ..] => (11, 2),
            [b'\\', b'f', ..] => (12, 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte, ..] => (byte, 2),
            [byte, ..] => (byte, 1),
        };
        self.take(length);
        Ok(byte)
    }
}

/// The length of the string or character constant at the start of `text`. It ends with its line.
pub(crate) fn quoted_length(text: &[u8]) -> usize {
    match text {
        [b'\'', b'\\', byte, b'\'', ..] if *byte != b'\n' => 4,
        [b'\'', b'\\', byte, ..] | [b'\'', byte, b'\'', ..] if *byte != b'\n' => 3,
        [b'\'', byte, ..] if *byte != b'\n' => 2,
        [b'"', ..] => {
            let mut length = 1;
            loop {
                match text[length..] {
                    [] | [b'\n', ..] => return length,
                    [b'"', ..] => return length + 1,
                    [b'\\', b'"' | b'\\', ..] => length += 2,
                    _ => length += 1,
                }
            }
        }
        _ => 1,
    }
}

/// The value of a word that is a number, with C's prefixes or Intel's suffix `h`.
#[inline]
pub(crate) fn number(word: &[u8]) -> Option<u128> {
    let (digits, radix) = match word {
        [digit @ b'0'..=b'9'] => return Some((digit - b'0').into()),
        [b'0', b'x' | b'X', digits @ ..] => (without_c_suffix(digits), 16),
        [b'0'..=b'9', .., b'h' | b'H'] => (&word[..word.len() - 1], 16),
        [b'0', b'b' | b'B', digits @ ..] => (without_c_suffix(digits), 2),
        [b'0', ..] => (without_c_suffix(word), 8),
        _ => (without_c_suffix(word), 10),
    };
    let append = |value: u128, &digit: &u8| {
        value.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    };
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}

/// Headers that C and assembly share write numbers such as `1UL`.
#[inline]
fn without_c_suffix(mut digits: &[u8]) -> &[u8] {
    while let [rest @ .., b'u' | b'U' | b'l' | b'L'] = digits {
        digits = rest;
    }
    digits
}
