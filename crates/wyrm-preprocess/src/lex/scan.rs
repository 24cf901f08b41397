//! Finds the kind and length of the token that starts some bytes.
//!
//! This knows nothing of line splices. The lexer joins spliced lines first, on the rare occasions
//! when one falls inside a token.

use super::runs;
use crate::token::Kind;

/// The parts of lexing that depend on the language version.
#[derive(Clone, Copy, Debug)]
pub struct Syntax {
    /// A `$` at the start of a word is a token of its own.
    pub is_assembly: bool,
    /// `1'000` and `u8'a'`.
    pub is_c23: bool,
    /// `u"..."`, `U"..."` and `u8"..."`.
    pub has_unicode_literals: bool,
    pub has_digraphs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scanned {
    Token(Kind),
    Digraph(Kind),
    /// An identifier that holds a universal character name.
    EscapedIdentifier,
    /// Only the two opening characters of a comment are counted.
    LineComment,
    BlockComment,
}

pub const fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// `bytes` is not empty and does not start with a blank or a line end.
#[inline(always)]
pub fn scan(bytes: &[u8], syntax: Syntax) -> (Scanned, usize) {
    use Kind::*;
    let at = |index: usize| bytes.get(index).copied().unwrap_or(0);
    let or_assignment = |plain, assigning| if at(1) == b'=' { (assigning, 2) } else { (plain, 1) };
    let (kind, length) = match bytes[0] {
        b'$' if syntax.is_assembly => (Other, 1),
        b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => {
            let length = runs::word(bytes);
            match at(length) {
                b'"' | b'\'' | b'\\' | 0x80.. => return unusual_word(bytes, length, syntax),
                _ => (Identifier, length),
            }
        }
        b'(' => (LeftParen, 1),
        b')' => (RightParen, 1),
        b'[' => (LeftBracket, 1),
        b']' => (RightBracket, 1),
        b'{' => (LeftBrace, 1),
        b'}' => (RightBrace, 1),
        b',' => (Comma, 1),
        b';' => (Semicolon, 1),
        b'?' => (Question, 1),
        b'~' => (Tilde, 1),
        b'0'..=b'9' => (Number, number_length(bytes, syntax)),
        b'"' | b'\'' => quoted(bytes, 0),
        b'.' if at(1).is_ascii_digit() => (Number, number_length(bytes, syntax)),
        b'.' if at(1) == b'.' && at(2) == b'.' => (Ellipsis, 3),
        b'.' => (Dot, 1),
        b'-' if at(1) == b'>' => (Arrow, 2),
        b'-' if at(1) == b'-' => (MinusMinus, 2),
        b'-' => or_assignment(Minus, MinusEqual),
        b'+' if at(1) == b'+' => (PlusPlus, 2),
        b'+' => or_assignment(Plus, PlusEqual),
        b'&' if at(1) == b'&' => (AmpAmp, 2),
        b'&' => or_assignment(Amp, AmpEqual),
        b'|' if at(1) == b'|' => (PipePipe, 2),
        b'|' => or_assignment(Pipe, PipeEqual),
        b'*' => or_assignment(Star, StarEqual),
        b'^' => or_assignment(Caret, CaretEqual),
        b'!' => or_assignment(Bang, BangEqual),
        b'=' => or_assignment(Equal, EqualEqual),
        b'/' if at(1) == b'/' => return (Scanned::LineComment, 2),
        b'/' if at(1) == b'*' => return (Scanned::BlockComment, 2),
        b'/' => or_assignment(Slash, SlashEqual),
        b'<' | b'%' | b':'
            if syntax.has_digraphs
                && let Some((kind, length)) = digraph(bytes) =>
        {
            return (Scanned::Digraph(kind), length);
        }
        b'<' if at(1) == b'<' => {
            if at(2) == b'=' {
                (ShiftLeftEqual, 3)
            } else {
                (ShiftLeft, 2)
            }
        }
        b'<' => or_assignment(Less, LessEqual),
        b'>' if at(1) == b'>' => {
            if at(2) == b'=' {
                (ShiftRightEqual, 3)
            } else {
                (ShiftRight, 2)
            }
        }
        b'>' => or_assignment(Greater, GreaterEqual),
        b'%' => or_assignment(Percent, PercentEqual),
        b':' => (Colon, 1),
        b'#' if at(1) == b'#' => (HashHash, 2),
        b'#' => (Hash, 1),
        _ => match extended_character(bytes) {
            Some((character, _)) if unicode_ident::is_xid_start(character) => {
                return unusual_word(bytes, 0, syntax);
            }
            Some((_, length)) => (Other, length),
            None => (Other, 1),
        },
    };
    (Scanned::Token(kind), length)
}

#[inline(always)]
fn word_length(bytes: &[u8], start: usize) -> usize {
    start + runs::word(&bytes[start..])
}

fn digraph(bytes: &[u8]) -> Option<(Kind, usize)> {
    Some(match bytes {
        [b'<', b':', ..] => (Kind::LeftBracket, 2),
        [b':', b'>', ..] => (Kind::RightBracket, 2),
        [b'<', b'%', ..] => (Kind::LeftBrace, 2),
        [b'%', b'>', ..] => (Kind::RightBrace, 2),
        [b'%', b':', b'%', b':', ..] => (Kind::HashHash, 4),
        [b'%', b':', ..] => (Kind::Hash, 2),
        _ => return None,
    })
}

/// A word whose first `length` bytes are plain, and which may be the prefix of a literal or go on
/// with other characters.
#[cold]
fn unusual_word(bytes: &[u8], mut length: usize, syntax: Syntax) -> (Scanned, usize) {
    let is_prefix = match (&bytes[..length], bytes[length]) {
        (b"L", b'"' | b'\'') => true,
        (b"u" | b"U", b'"' | b'\'') | (b"u8", b'"') => syntax.has_unicode_literals,
        (b"u8", b'\'') => syntax.is_c23,
        _ => false,
    };
    if is_prefix {
        let (kind, length) = quoted(bytes, length);
        return (Scanned::Token(kind), length);
    }
    let mut scanned = Scanned::Token(Kind::Identifier);
    while let Some((character, size)) = extended_character(&bytes[length..])
        && unicode_ident::is_xid_continue(character)
    {
        if bytes[length] == b'\\' {
            scanned = Scanned::EscapedIdentifier;
        }
        length = word_length(bytes, length + size);
    }
    (scanned, length)
}

/// The character beyond ASCII that starts `bytes`, as UTF-8 or as `\u` or `\U`, and its length.
pub fn extended_character(bytes: &[u8]) -> Option<(char, usize)> {
    let (character, length) = match bytes {
        [b'\\', kind @ (b'u' | b'U'), rest @ ..] => {
            let digits = rest.get(..if *kind == b'u' { 4 } else { 8 })?;
            let code = digits
                .iter()
                .try_fold(0, |code, &digit| Some(code << 4 | char::from(digit).to_digit(16)?));
            (char::from_u32(code?)?, 2 + digits.len())
        }
        _ => {
            let character =
                bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid().chars().next()?;
            (character, character.len_utf8())
        }
    };
    (!character.is_ascii()).then_some((character, length))
}

pub fn number_length(bytes: &[u8], syntax: Syntax) -> usize {
    let mut length = 1;
    loop {
        length = word_length(bytes, length);
        length += match bytes[length - 1..] {
            [_, b'.', ..] | [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => 1,
            [_, b'\'', next, ..] if syntax.is_c23 && is_word_byte(next) => 2,
            _ => return length,
        };
    }
}

/// A literal whose opening quote is at `start`. If it is not closed, it ends before the line does.
pub fn quoted(bytes: &[u8], start: usize) -> (Kind, usize) {
    let (quote, mut length) = (bytes[start], start + 1);
    loop {
        match bytes[length..] {
            [first, ..] if first == quote => {
                return (if quote == b'"' { Kind::String } else { Kind::Character }, length + 1);
            }
            [] | [b'\n' | b'\r', ..] => return (Kind::Other, length),
            [b'\\', ..] if splice_length(&bytes[length..]).is_some() => {
                return (Kind::Other, length);
            }
            [b'\\', b'\\', ..] if splice_length(&bytes[length + 1..]).is_some() => length += 1,
            [b'\\', _, ..] => length += 2,
            [_, ..] => length += 1,
        }
    }
}

/// The length of the backslash and line end that start `bytes`. Like GCC and clang, this allows
/// spaces between them.
#[inline]
pub fn splice_length(bytes: &[u8]) -> Option<usize> {
    let rest = bytes.strip_prefix(b"\\")?;
    let spaces = rest.iter().position(|byte| !matches!(byte, b' ' | b'\t' | b'\r'))?;
    (rest[spaces] == b'\n').then_some(spaces + 2)
}
