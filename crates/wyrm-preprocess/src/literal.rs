//! The values of integer, character and string literals, which `#if` and the parser both need.

use crate::diagnostics::Warning;
use crate::lex::extended_character;
use crate::session::Session;
use crate::token::Token;

/// The prefix of a character or string literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    /// `u8`
    Utf8,
    /// `u`
    Utf16,
    /// `U`
    Utf32,
    /// `L`
    Wide,
}

impl Encoding {
    /// Of the literal with this spelling.
    pub fn of(spelling: &[u8]) -> Self {
        match spelling {
            [b'u', b'8', ..] => Self::Utf8,
            [b'u', ..] => Self::Utf16,
            [b'U', ..] => Self::Utf32,
            [b'L', ..] => Self::Wide,
            _ => Self::Plain,
        }
    }

    /// The bytes in one code unit.
    pub fn unit_size(self) -> usize {
        match self {
            Self::Plain | Self::Utf8 => 1,
            Self::Utf16 => 2,
            Self::Utf32 | Self::Wide => 4,
        }
    }

    fn push_unit(self, unit: u32, out: &mut Vec<u8>) {
        out.extend_from_slice(&unit.to_le_bytes()[..self.unit_size()]);
    }

    fn push_character(self, character: char, out: &mut Vec<u8>) {
        match self.unit_size() {
            1 => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            2 => character
                .encode_utf16(&mut [0; 2])
                .iter()
                .for_each(|&unit| self.push_unit(unit.into(), out)),
            _ => self.push_unit(character.into(), out),
        }
    }
}

/// Appends the little-endian code units of a string or character literal, with no terminator.
/// `encoding` may be wider than the literal's own, when literals are joined. Faults are reported.
pub fn decode(session: &mut Session, token: Token, encoding: Encoding, out: &mut Vec<u8>) {
    let spelling = &session.names[token.name];
    let opening = spelling.iter().position(|byte| matches!(byte, b'"' | b'\'')).unwrap_or(0);
    let mut rest = spelling.get(opening + 1..spelling.len() - 1).unwrap_or_default();
    let (mut unknown_escape, mut error) = (None, None);
    while let [first, ..] = *rest {
        let length = match first {
            b'\\' => {
                let (escape, length) = escape(rest);
                match escape {
                    Escape::Unit(unit) if unit >> (8 * encoding.unit_size()) == 0 => {
                        encoding.push_unit(unit as u32, out)
                    }
                    Escape::Unit(_) => error = Some("escape sequence out of range"),
                    Escape::Character(character) => encoding.push_character(character, out),
                    Escape::Unknown(byte) => unknown_escape = Some(byte),
                    Escape::Invalid(message) => error = Some(message),
                }
                length
            }
            // Narrow literals keep their bytes, whatever the file's encoding.
            _ if encoding.unit_size() == 1 => {
                let plain = memchr::memchr(b'\\', rest).unwrap_or(rest.len());
                out.extend_from_slice(&rest[..plain]);
                plain
            }
            _ => {
                let decoded = if first.is_ascii() {
                    Some((first.into(), 1))
                } else {
                    extended_character(rest)
                };
                let (character, length) = decoded.unwrap_or_else(|| {
                    error = Some(
                        "a wide literal holds bytes that are not UTF-8; save the file as UTF-8",
                    );
                    ('\0', 1)
                });
                encoding.push_character(character, out);
                length
            }
        };
        rest = &rest[length..];
    }
    if let Some(message) = error {
        session.error(token.span, message);
    } else if let Some(byte) = unknown_escape {
        let message = format!("unknown escape sequence '\\{}'", byte.escape_ascii());
        session.warn(Warning::UnknownEscapeSequence, token.span, message);
    }
}

enum Escape {
    Unit(u64),
    Character(char),
    /// The backslash is dropped, and this byte, which follows it, stands for itself.
    Unknown(u8),
    Invalid(&'static str),
}

/// The escape sequence that starts `bytes`, and its length.
fn escape(bytes: &[u8]) -> (Escape, usize) {
    let digits = |start: usize, radix: u32, most: usize| {
        let values =
            bytes[start..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        values.fold((0u64, 0), |(value, count), digit| {
            (value.saturating_mul(radix.into()).saturating_add(digit.into()), count + 1)
        })
    };
    match bytes.get(1).copied().unwrap_or(b'\\') {
        b'0'..=b'7' => {
            let (value, count) = digits(1, 8, 3);
            (Escape::Unit(value), 1 + count)
        }
        b'x' => match digits(2, 16, usize::MAX) {
            (_, 0) => (Escape::Invalid("\\x used with no following hex digits"), 2),
            (value, count) => (Escape::Unit(value), 2 + count),
        },
        kind @ (b'u' | b'U') => {
            let wanted = if kind == b'u' { 4 } else { 8 };
            let (value, count) = digits(2, 16, wanted);
            let escape = match char::from_u32(value as u32) {
                _ if count < wanted => Escape::Invalid("incomplete universal character name"),
                Some(character) => Escape::Character(character),
                None => Escape::Invalid("invalid universal character"),
            };
            (escape, 2 + count)
        }
        byte => match memchr::memchr(byte, b"abfnrtveE\\'\"?") {
            Some(index) => (
                Escape::Unit(b"\x07\x08\x0c\n\r\t\x0b\x1b\x1b\\'\"?"[index].into()),
                bytes.len().min(2),
            ),
            None => (Escape::Unknown(byte), 1),
        },
    }
}

/// The value of a character constant. A plain one has type `int`, and so does a wide one.
pub fn character_value(
    session: &mut Session,
    token: Token,
    char_is_signed: bool,
) -> (i64, Encoding) {
    let (encoding, mut units) = (Encoding::of(&session.names[token.name]), Vec::new());
    let had_errors = session.diagnostics().len();
    decode(session, token, encoding, &mut units);
    let is_multibyte =
        str::from_utf8(&session.names[token.name]).is_ok_and(|text| !text.is_ascii());
    let value = match (encoding, &units[..]) {
        (Encoding::Plain, &[byte]) if char_is_signed => (byte as i8).into(),
        (Encoding::Plain | Encoding::Utf8, &[byte]) => byte.into(),
        (Encoding::Utf16, &[low, high]) => u16::from_le_bytes([low, high]).into(),
        (Encoding::Utf32, &[a, b, c, d]) => u32::from_le_bytes([a, b, c, d]).into(),
        (Encoding::Wide, &[a, b, c, d]) => i32::from_le_bytes([a, b, c, d]).into(),
        (Encoding::Plain, [_, ..]) if !is_multibyte => {
            session.warn(Warning::Multichar, token.span, "multi-character character constant");
            units.iter().fold(0i32, |value, &byte| value << 8 | i32::from(byte)).into()
        }
        _ if session.diagnostics().len() > had_errors => 0,
        (_, units) => {
            let message = if units.is_empty() {
                "empty character constant"
            } else {
                "character too large for its type"
            };
            session.error(token.span, message);
            0
        }
    };
    (value, encoding)
}

/// The size that an integer literal's suffix asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum IntegerSize {
    Int,
    Long,
    LongLong,
    /// `wb`
    BitPrecise,
}

#[derive(Clone, Copy, Debug)]
pub struct Integer<'a> {
    /// `None` if it needs more than 128 bits.
    pub value: Option<u128>,
    pub radix: u32,
    /// Without the prefix, but with any separators.
    pub digits: &'a [u8],
    pub is_unsigned: bool,
    pub size: IntegerSize,
    /// GNU's `i` or `j`.
    pub is_imaginary: bool,
}

/// `Ok(None)` means that the number is a floating constant, if it is valid at all.
#[inline]
pub fn integer(spelling: &[u8]) -> Result<Option<Integer<'_>>, String> {
    let (radix, rest) = match spelling {
        [b'0', b'x' | b'X', next, ..] if next.is_ascii_hexdigit() || *next == b'.' => {
            (16, &spelling[2..])
        }
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, &spelling[2..]),
        [b'0', ..] => (8, spelling),
        _ => (10, spelling),
    };
    let is_digit = |&byte: &u8| char::from(byte).is_digit(radix.max(10)) || byte == b'\'';
    let (digits, suffix) = rest.split_at(rest.iter().take_while(|byte| is_digit(byte)).count());
    if matches!(
        (radix, suffix),
        (8 | 10 | 16, [b'.', ..]) | (8 | 10, [b'e' | b'E', ..]) | (16, [b'p' | b'P', ..])
    ) {
        return Ok(None);
    }
    let mut value = Some(0u128);
    for digit in digits.iter().filter(|&&byte| byte != b'\'').map(|&byte| char::from(byte)) {
        let Some(digit) = digit.to_digit(radix) else {
            return Err(format!(
                "invalid digit '{digit}' in {} constant",
                if radix == 8 { "octal" } else { "binary" }
            ));
        };
        value = value.and_then(|value| value.checked_mul(radix.into())?.checked_add(digit.into()));
    }
    let mut literal = Integer {
        value,
        radix,
        digits,
        is_unsigned: false,
        size: IntegerSize::Int,
        is_imaginary: false,
    };
    let mut rest = suffix;
    while !rest.is_empty() {
        let is_unsized = literal.size == IntegerSize::Int;
        let length;
        match rest {
            [b'u' | b'U', ..] if !literal.is_unsigned => (literal.is_unsigned, length) = (true, 1),
            [b'l', b'l', ..] | [b'L', b'L', ..] if is_unsized => {
                (literal.size, length) = (IntegerSize::LongLong, 2)
            }
            [b'l' | b'L', ..] if is_unsized => (literal.size, length) = (IntegerSize::Long, 1),
            [b'w', b'b', ..] | [b'W', b'B', ..] if is_unsized => {
                (literal.size, length) = (IntegerSize::BitPrecise, 2)
            }
            [b'i' | b'I' | b'j' | b'J', ..] if !literal.is_imaginary => {
                (literal.is_imaginary, length) = (true, 1)
            }
            _ => {
                return Err(format!(
                    "invalid suffix '{}' on integer constant",
                    String::from_utf8_lossy(suffix)
                ));
            }
        }
        rest = &rest[length..];
    }
    Ok(Some(literal))
}

/// Appends `bytes` as the inside of a string literal that means exactly them.
pub fn escape_into(bytes: &[u8], out: &mut Vec<u8>) {
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            ..b' ' | 0x7f => out.extend(format!("\\{byte:03o}").bytes()),
            _ => out.push(byte),
        }
    }
}
