//! Cuts one file into tokens, and skips lines quickly where no tokens are needed.

mod runs;
mod scan;

use std::rc::Rc;

pub use self::scan::{Scanned, Syntax, extended_character, scan};
use self::scan::{is_word_byte, number_length, quoted, splice_length};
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

    #[inline(never)]
    pub fn next(&mut self, names: &mut Names) -> Token {
        loop {
            let bytes = &*self.text.bytes;
            let blanks = runs::blanks(&bytes[self.offset..]);
            self.offset += blanks;
            self.spacing |= if blanks > 0 { TokenFlags::AFTER_SPACE } else { TokenFlags::empty() };
            let rest = &bytes[self.offset..];
            match *rest {
                [b'\n', ..] if !self.is_in_directive => {
                    (self.spacing, self.offset) = (TokenFlags::STARTS_LINE, self.offset + 1);
                    continue;
                }
                [] | [b'\n', ..] => return self.take(Kind::End, Name::EMPTY, 0),
                _ => {}
            }
            // `..` is the one case in which a splice just past the next byte matters.
            if let (Scanned::Token(kind), length) = scan(rest, self.syntax)
                && kind != Kind::Other
                && !matches!(rest[length..], [b'\\', ..] | [b'.', b'\\', ..])
            {
                let name =
                    if kind.is_named() { names.intern_start(rest, length) } else { Name::EMPTY };
                return self.take(kind, name, length);
            }
            if let Some(token) = self.next_unusual(names) {
                return token;
            }
        }
    }

    /// Makes a token of the next `length` bytes.
    #[inline]
    fn take(&mut self, kind: Kind, name: Name, length: usize) -> Token {
        let span = Span::at(self.position());
        self.offset += length;
        Token { kind, flags: std::mem::take(&mut self.spacing), name, span }
    }

    /// Takes a comment, a splice, rare white space, or a token that is not spelt plainly.
    #[inline(never)]
    fn next_unusual(&mut self, names: &mut Names) -> Option<Token> {
        let (bytes, position) = (&*self.text.bytes, self.position());
        let rest = &bytes[self.offset..];
        if let Some(length) = splice_length(rest) {
            self.offset += length;
            return None;
        }
        let (scanned, length, spelling) = match *rest {
            [byte @ (0 | b'\r' | 0x0b | 0x0c), ..] => {
                self.flaw = self.flaw.or((byte == 0).then_some(Flaw::NullCharacter(position)));
                self.offset += 1;
                self.spacing |= TokenFlags::AFTER_SPACE;
                return None;
            }
            [b'/', b'*', ..] => (Scanned::BlockComment, 2, Vec::new()),
            [b'/', b'/', ..] => (Scanned::LineComment, 2, Vec::new()),
            _ => scan_across_splices(rest, self.syntax),
        };
        let (kind, name) = match scanned {
            Scanned::Token(kind) if kind.is_named() => (kind, names.intern(&spelling)),
            Scanned::Token(kind) => (kind, Name::EMPTY),
            Scanned::EscapedIdentifier => (Kind::Identifier, names.intern(&unescape(&spelling))),
            Scanned::Digraph(kind) => {
                self.spacing |= TokenFlags::DIGRAPH;
                (kind, Name::EMPTY)
            }
            Scanned::LineComment | Scanned::BlockComment => {
                self.offset =
                    comment_end(bytes, self.offset + length, scanned).unwrap_or_else(|| {
                        self.flaw = Some(Flaw::UnterminatedComment(position));
                        bytes.len()
                    });
                self.spacing |= TokenFlags::AFTER_SPACE;
                return None;
            }
        };
        Some(self.take(kind, name, length))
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
        let (bytes, start) = (&*self.text.bytes, self.offset);
        let mut offset = start;
        loop {
            offset += runs::plain_text(&bytes[offset..]);
            let rest = &bytes[offset..];
            let (scanned, length) = match rest {
                [] | [b'\n', ..] => {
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
                [b'/', b'*', ..] => (Scanned::BlockComment, 2),
                [b'/', b'/', ..] => (Scanned::LineComment, 2),
                [b'/', next, ..] if *next != b'\\' => (Scanned::Token(Kind::Slash), 1),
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
    }

    /// Finishes a directive, passing over whatever is left of its line.
    #[inline]
    pub fn end_line(&mut self) {
        if self.text.bytes.get(self.offset) != Some(&b'\n') {
            self.skip_line();
        }
        self.offset = (self.offset + 1).min(self.text.bytes.len());
        (self.is_in_directive, self.spacing) = (false, TokenFlags::STARTS_LINE);
    }

    /// From the start of a line, skips to just after the `#` of the next directive. False if the
    /// file ends first.
    pub fn skip_to_directive(&mut self, names: &mut Names) -> bool {
        loop {
            self.offset += runs::blanks(&self.text.bytes[self.offset..]);
            let Some(first) = self.text.bytes.get(self.offset) else { return false };
            if matches!(first, b'#' | b'%' | b'/' | b'\\' | b'\r' | 0x0b | 0x0c) {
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
    let is_part = |&byte: &u8| is_word_byte(byte) || byte == b'.';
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
