//! Writes preprocessed tokens as text, for `-E`.

use crate::lex::{Syntax, scan};
use crate::literal::escape_into;
use crate::preprocessor::Preprocessor;
use crate::sources::{Sources, Span};
use crate::token::{Kind, Token, TokenFlags};

/// A longer run of empty lines becomes a line marker.
const MAX_EMPTY_LINES: u32 = 8;

/// The form of preprocessed text.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextOptions {
    /// `-P`
    pub omits_line_markers: bool,
    /// `-dM`: the output is the macros that are defined at the end, and nothing else.
    pub lists_macros: bool,
}

/// Runs the preprocessor to the end of its input.
pub fn write_text(preprocessor: &mut Preprocessor<'_>, options: TextOptions) -> Vec<u8> {
    preprocessor.keeps_pragmas = true;
    if options.lists_macros {
        while preprocessor.next_token().kind != Kind::End {}
        return preprocessor.describe_macros();
    }
    let mut writer = Writer { out: Vec::new(), options, open: vec![0], file: Vec::new(), line: 1 };
    writer.marker(&preprocessor.session.sources, preprocessor.session.sources.start_of(0), "");
    // Where the last token on this line starts in the output.
    let mut previous = None;
    loop {
        let token = preprocessor.next_token();
        let session = &preprocessor.session;
        if token.flags.contains(TokenFlags::STARTS_LINE)
            || previous.is_none()
            || token.kind == Kind::End
        {
            writer.start_line(&session.sources, token);
            previous = None;
        }
        match token.kind {
            Kind::End => return writer.out,
            Kind::Pragma => {
                writer.out.extend(b"#pragma");
                for (index, word) in preprocessor.pragma(token).iter().enumerate() {
                    writer.out.extend((index == 0 || word.is_spaced()).then_some(b' '));
                    writer.out.extend(word.spelling(&session.names));
                }
            }
            _ => {
                let start = writer.out.len();
                writer.out.extend(token.spelling(&session.names));
                // Tokens that only came to be adjacent by expansion must not fuse.
                let fuses = |previous: usize| would_fuse(&writer.out[previous..], start - previous);
                let needs_space = match previous {
                    Some(previous) => token.is_spaced() || fuses(previous),
                    None => token.kind == Kind::Hash,
                };
                if needs_space {
                    writer.out.insert(start, b' ');
                }
                previous = Some(start + usize::from(needs_space));
            }
        }
    }
}

/// Whether `text`, which is two tokens of which the first is `length` long, reads as anything else.
fn would_fuse(text: &[u8], length: usize) -> bool {
    const SYNTAX: Syntax =
        Syntax { is_assembly: false, is_c23: true, has_unicode_literals: true, has_digraphs: true };
    let is_separator = |byte| matches!(byte, b'(' | b')' | b',' | b';' | b'[' | b']' | b'{' | b'}');
    if is_separator(text[length - 1]) || text.get(length).is_none_or(|&byte| is_separator(byte)) {
        return false;
    }
    // In assembly a lone `$` marks the number that follows, and in C it does not occur.
    text == b".." || text[..length] != *b"$" && scan(text, SYNTAX).1 != length
}

struct Writer {
    out: Vec<u8>,
    options: TextOptions,
    /// The inclusions that the markers so far have entered and not left.
    open: Vec<usize>,
    /// The place of the line being written.
    file: Vec<u8>,
    line: u32,
}

impl Writer {
    /// Ends the current line, and goes to the line and column of `token`.
    fn start_line(&mut self, sources: &Sources, token: Token) {
        if self.out.last().is_some_and(|&last| last != b'\n') {
            self.out.push(b'\n');
            self.line = self.line.wrapping_add(1);
        }
        let position = sources.outermost(token.span).position;
        let Some(place) = sources.place(Span::at(position)) else { return };
        if !self.options.omits_line_markers {
            self.follow_includes(sources, position);
            match place.line.checked_sub(self.line) {
                _ if token.kind == Kind::End => {}
                Some(gap @ ..=MAX_EMPTY_LINES) if self.file == place.file => {
                    self.out.extend(std::iter::repeat_n(b'\n', gap as usize));
                    self.line = place.line;
                }
                _ => self.marker(sources, position, ""),
            }
        }
        if !matches!(token.kind, Kind::Pragma | Kind::End)
            && token.flags.contains(TokenFlags::STARTS_LINE)
        {
            self.out.extend(std::iter::repeat_n(b' ', place.column.min(256) as usize - 1));
        }
    }

    /// Writes the markers that leave and enter files on the way to `position`.
    fn follow_includes(&mut self, sources: &Sources, position: u32) {
        let inclusion = sources.inclusion_index(position);
        if inclusion == self.open.last().copied() {
            return;
        }
        let includer =
            |&index: &usize| sources.inclusion_index(sources.inclusion(index).included_at?);
        let mut path: Vec<usize> =
            std::iter::successors(inclusion, includer).filter(|&index| index != 0).collect();
        path.push(0);
        path.reverse();
        while !path.starts_with(&self.open) {
            let left = self.open.pop().and_then(|index| sources.inclusion(index).included_at);
            self.marker(sources, left.unwrap_or(sources.start_of(0)), " 2");
        }
        for &index in &path[self.open.len()..] {
            if let Some(at) = sources.inclusion(index).included_at {
                self.marker(sources, at, "");
            }
            self.marker(sources, sources.start_of(index), " 1");
        }
        self.open = path;
    }

    fn marker(&mut self, sources: &Sources, position: u32, flag: &str) {
        let Some(place) = sources.place_at(position).filter(|_| !self.options.omits_line_markers)
        else {
            return;
        };
        self.out.extend(format!("# {} \"", place.line).bytes());
        escape_into(place.file, &mut self.out);
        let system =
            if sources.is_written_in_system_header(Span::at(position)) { " 3" } else { "" };
        self.out.extend(format!("\"{flag}{system}\n").bytes());
        (self.file, self.line) = (place.file.to_vec(), place.line);
    }
}
