//! Cuts one file into tokens, and skips lines quickly where no tokens are needed.

mod scan;

use std::rc::Rc;

use self::scan::{IS_WORD, number_length, quoted, splice_length};
pub use self::scan::{Scanned, Syntax, extended_character, scan};
use crate::names::{Name, Names};
use crate::sources::{Span, Text};
use crate::token::{Kind, Token, TokenFlags};

/// The length of the token that starts `bytes`, for underlining it.
pub fn token_length(bytes: &[u8]) -> usize {
    let syntax = Syntax {
        is_assembly: false,
        is_c23: false,
        has_unicode_literals: true,
        has_digraphs: true,
    };
    if bytes.first().is_none_or(u8::is_ascii_whitespace) { 0 } else { scan(bytes, syntax).1 }
}

/// Something wrong with the text, at a position.
#[derive(Clone, Copy, Debug)]
pub enum Flaw {
    UnterminatedComment(u32),
    NullCharacter(u32),
}

#[derive(Clone)]
pub struct Lexer {
    text: Rc<Text>,
    syntax: Syntax,
    /// The position of the file's first byte.
    start: u32,
    offset: usize,
    /// The spacing seen since the last token.
    spacing: TokenFlags,
    /// The end of the line gives [`Kind::End`], until [`Self::end_line`].
    is_in_directive: bool,
    /// The latest flaw, for the owner to take and report.
    pub flaw: Option<Flaw>,
}

impl Lexer {
    pub fn new(text: Rc<Text>, start: u32, syntax: Syntax) -> Self {
        Self {
            text,
            syntax,
            start,
            offset: 0,
            spacing: TokenFlags::STARTS_LINE,
            is_in_directive: false,
            flaw: None,
        }
    }

    #[inline]
    pub fn position(&self) -> u32 {
        self.start + self.offset as u32
    }

    /// Moves to a position inside a directive.
    pub fn seek_directive(&mut self, position: u32) {
        (self.offset, self.is_in_directive) = ((position - self.start) as usize, true);
        self.spacing = TokenFlags::empty();
    }

    pub fn begin_directive(&mut self) {
        self.is_in_directive = true;
    }

    #[inline]
    pub fn next(&mut self, names: &mut Names) -> Token {
        let (bytes, mut offset) = (&*self.text.bytes, self.offset);
        let mut flags = std::mem::take(&mut self.spacing);
        loop {
            let span = Span::at(self.start + offset as u32);
            match bytes.get(offset) {
                Some(b' ' | b'\t' | b'\r' | 0x0b | 0x0c) => {
                    flags |= TokenFlags::AFTER_SPACE;
                    offset += 1;
                    while bytes.get(offset) == Some(&b' ') {
                        offset += 1;
                    }
                    continue;
                }
                Some(b'\n') if !self.is_in_directive => {
                    (flags, offset) = (TokenFlags::STARTS_LINE, offset + 1);
                    continue;
                }
                None | Some(b'\n') => {
                    self.offset = offset;
                    return Token { kind: Kind::End, flags, name: Name::EMPTY, span };
                }
                Some(0) => {
                    self.flaw = self.flaw.or(Some(Flaw::NullCharacter(span.position)));
                    (flags, offset) = (flags | TokenFlags::AFTER_SPACE, offset + 1);
                    continue;
                }
                Some(b'\\') if let Some(length) = splice_length(&bytes[offset..]) => {
                    offset += length;
                    continue;
                }
                Some(_) => {}
            }
            let rest = &bytes[offset..];
            let (mut scanned, mut length) = scan(rest, self.syntax);
            let (joined, mut spelling);
            spelling = &rest[..length];
            // `..` is the one case in which a splice just past the next byte matters.
            if matches!(rest[length..], [b'\\', ..] | [b'.', b'\\', ..]) {
                (scanned, length, joined) = scan_across_splices(rest, self.syntax);
                spelling = &joined;
            }
            offset += length;
            let (kind, name) = match scanned {
                Scanned::Token(kind) if kind as u8 > Kind::Other as u8 => (kind, Name::EMPTY),
                Scanned::Token(kind) => (kind, names.intern(spelling)),
                Scanned::EscapedIdentifier => (Kind::Identifier, names.intern(&unescape(spelling))),
                Scanned::Digraph(kind) => {
                    flags |= TokenFlags::DIGRAPH;
                    (kind, Name::EMPTY)
                }
                Scanned::LineComment | Scanned::BlockComment => {
                    offset = comment_end(bytes, offset, scanned).unwrap_or_else(|| {
                        self.flaw = Some(Flaw::UnterminatedComment(span.position));
                        bytes.len()
                    });
                    flags |= TokenFlags::AFTER_SPACE;
                    continue;
                }
            };
            self.offset = offset;
            return Token { kind, flags, name, span };
        }
    }

    /// Takes `<name>` or `"name"` if that comes next on the line. Nothing in it is an escape.
    pub fn header_name(&mut self) -> Option<(Vec<u8>, Span)> {
        let rest = &self.text.bytes[self.offset..];
        let spaces = rest.iter().position(|byte| !matches!(byte, b' ' | b'\t'))?;
        let closer = match rest[spaces] {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let last = spaces + 1 + memchr::memchr2(closer, b'\n', &rest[spaces + 1..])?;
        let span = Span::at(self.position() + spaces as u32);
        (rest[last] == closer).then(|| {
            self.offset += last + 1;
            (rest[spaces..=last].to_vec(), span)
        })
    }

    /// Skips to the end of the line, and returns all that it passed, comments and splices included.
    pub fn skip_line(&mut self) -> &[u8] {
        static IS_SPECIAL: [bool; 256] = {
            let mut table = [false; 256];
            let (special, mut index) = (b"\n/\"'\\", 0);
            while index < special.len() {
                table[special[index] as usize] = true;
                index += 1;
            }
            table
        };
        let (bytes, start) = (&*self.text.bytes, self.offset);
        let mut offset = start;
        while let Some(plain) =
            bytes[offset..].iter().position(|&byte| IS_SPECIAL[usize::from(byte)])
        {
            offset += plain;
            let rest = &bytes[offset..];
            let (scanned, length) = match rest {
                [b'\n', ..] => {
                    self.offset = offset;
                    return &bytes[start..offset];
                }
                [b'\\', ..] => (Scanned::Token(Kind::Other), splice_length(rest).unwrap_or(1)),
                [b'\'', ..]
                    if self.syntax.is_c23
                        && let Some(length) = separated_digits(bytes, offset, self.syntax) =>
                {
                    (Scanned::Token(Kind::Number), length)
                }
                [b'"' | b'\'', ..]
                    if let (Kind::String | Kind::Character, length) = quoted(rest, 0) =>
                {
                    (Scanned::Token(Kind::String), length)
                }
                [b'/', next, ..] if *next != b'\\' => scan(rest, self.syntax),
                _ => {
                    let (scanned, length, _) = scan_across_splices(rest, self.syntax);
                    (scanned, length)
                }
            };
            offset += length;
            if let Scanned::LineComment | Scanned::BlockComment = scanned {
                offset = comment_end(bytes, offset, scanned).unwrap_or_else(|| {
                    self.flaw =
                        Some(Flaw::UnterminatedComment(self.start + (offset - length) as u32));
                    bytes.len()
                });
            }
        }
        self.offset = bytes.len();
        &bytes[start..]
    }

    /// Finishes a directive, passing over whatever is left of its line.
    pub fn end_line(&mut self) {
        self.skip_line();
        self.offset = (self.offset + 1).min(self.text.bytes.len());
        (self.is_in_directive, self.spacing) = (false, TokenFlags::STARTS_LINE);
    }

    /// From the start of a line, skips to just after the `#` of the next directive. False if the
    /// file ends first.
    pub fn skip_to_directive(&mut self, names: &mut Names) -> bool {
        loop {
            let rest = &self.text.bytes[self.offset..];
            let Some(indent) =
                rest.iter().position(|byte| !matches!(byte, b' ' | b'\t' | b'\n' | b'\r'))
            else {
                self.offset = self.text.bytes.len();
                return false;
            };
            self.offset += indent;
            if matches!(rest[indent], b'#' | b'%' | b'/' | b'\\' | 0x0b | 0x0c) {
                self.is_in_directive = true;
                if self.next(names).kind == Kind::Hash {
                    return true;
                }
            }
            self.end_line();
        }
    }
}

/// If the quote at `offset` separates digits, the length of the number from there on.
fn separated_digits(bytes: &[u8], offset: usize, syntax: Syntax) -> Option<usize> {
    let is_part = |&byte: &u8| IS_WORD[usize::from(byte)] || byte == b'.';
    let start = offset - bytes[..offset].iter().rev().take_while(|byte| is_part(byte)).count();
    let end =
        bytes[start].is_ascii_digit().then(|| start + number_length(&bytes[start..], syntax))?;
    end.checked_sub(offset).filter(|&length| length > 0)
}

/// Scans a token that may hold line splices. Returns its length in `bytes`, and its joined text.
#[cold]
fn scan_across_splices(bytes: &[u8], syntax: Syntax) -> (Scanned, usize, Vec<u8>) {
    /// No token depends on more bytes than this after its end.
    const LOOKAHEAD: usize = 12;
    // The joined bytes, and where each ends in the original.
    let (mut joined, mut ends, mut offset) = (Vec::new(), Vec::new(), 0);
    let mut window = 4 * LOOKAHEAD;
    loop {
        while joined.len() < window && offset < bytes.len() {
            match splice_length(&bytes[offset..]) {
                Some(length) => offset += length,
                None => {
                    joined.push(bytes[offset]);
                    offset += 1;
                    ends.push(offset);
                }
            }
        }
        let (scanned, length) = scan(&joined, syntax);
        if length + LOOKAHEAD <= joined.len() || offset == bytes.len() {
            joined.truncate(length);
            return (scanned, ends[length - 1], joined);
        }
        window *= 2;
    }
}

/// Where the comment whose text starts at `start` ends, or `None` if it never does. A line
/// comment ends before its line does.
fn comment_end(bytes: &[u8], start: usize, comment: Scanned) -> Option<usize> {
    let text = &bytes[start..];
    /// `text` without the splice at its end, if it has one.
    fn before_splice(text: &[u8]) -> Option<&[u8]> {
        let line = text.strip_suffix(b"\n")?;
        let end = line.iter().rposition(|byte| !matches!(byte, b' ' | b'\t' | b'\r'))?;
        (line[end] == b'\\').then(|| &line[..end])
    }
    if comment == Scanned::LineComment {
        let mut line_ends = memchr::memchr_iter(b'\n', text);
        return Some(
            start
                + line_ends
                    .find(|&end| before_splice(&text[..=end]).is_none())
                    .unwrap_or(text.len()),
        );
    }
    let follows_star = |&slash: &usize| {
        let before = std::iter::successors(Some(&text[..slash]), |text| before_splice(text)).last();
        before.is_some_and(|text| text.ends_with(b"*"))
    };
    memchr::memchr_iter(b'/', text).find(follows_star).map(|slash| start + slash + 1)
}

/// Spells the universal character names of an identifier in UTF-8.
#[cold]
fn unescape(mut spelling: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    while let [first, ..] = spelling {
        let (character, length) = extended_character(spelling).unwrap_or((char::from(*first), 1));
        plain.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        spelling = &spelling[length..];
    }
    plain
}
