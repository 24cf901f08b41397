//! Shows diagnostics as clang does, since editors and build tools parse that form.
//!
//! ```text
//! In file included from main.c:1:
//! list.h:7:12: error: use of undeclared identifier 'lenght'; did you mean 'length'?
//!     7 |     return lenght + 1;
//!       |            ^~~~~~
//! ```

use std::fmt::Write;
use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use super::{Diagnostic, Severity};
use crate::lex::token_length;
use crate::names::Names;
use crate::sources::{Sources, Span};

/// A longer backtrace of macros shows only its two ends.
const MAX_BACKTRACE: usize = 6;
/// Of a longer line, only this many bytes around the caret are shown.
const MAX_SNIPPET: usize = 240;
const TAB_WIDTH: usize = 8;

const BOLD: &str = "\x1b[1m";
const GREEN: &str = "\x1b[1;32m";
const RESET: &str = "\x1b[0m";

pub fn render(
    diagnostics: &[Diagnostic],
    sources: &Sources,
    names: &Names,
    in_colour: bool,
) -> String {
    let mut renderer =
        Renderer { out: String::new(), sources, names, in_colour, last_inclusion: None };
    for diagnostic in diagnostics {
        renderer.diagnostic(diagnostic);
        diagnostic.notes.iter().for_each(|note| renderer.diagnostic(note));
    }
    let count = |matches: fn(Severity) -> bool, noun| match diagnostics
        .iter()
        .filter(|diagnostic| matches(diagnostic.severity))
        .count()
    {
        0 => None,
        1 => Some(format!("1 {noun}")),
        many => Some(format!("{many} {noun}s")),
    };
    let totals = [
        count(|it| it == Severity::Warning, "warning"),
        count(|it| it >= Severity::Error, "error"),
    ];
    let totals: Vec<String> = totals.into_iter().flatten().collect();
    if !totals.is_empty() {
        renderer.out += &format!("{} generated.\n", totals.join(" and "));
    }
    renderer.out
}

struct Renderer<'a> {
    out: String,
    sources: &'a Sources,
    names: &'a Names,
    in_colour: bool,
    last_inclusion: Option<usize>,
}

/// Keeps the user's text from acting on the terminal.
fn printable(character: char) -> char {
    let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if character.is_control() || reorders { char::REPLACEMENT_CHARACTER } else { character }
}

impl Renderer<'_> {
    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        // From the token itself out to the invocation in the file.
        let chain: Vec<Span> = std::iter::successors(Some(diagnostic.span), |&span| {
            Some(self.sources.invocation(span)?.1)
        })
        .collect();
        let outermost = chain[chain.len() - 1];
        let mut message = diagnostic.message.clone();
        if let Some(warning) = diagnostic.warning {
            let promoted = if diagnostic.severity >= Severity::Error { "-Werror," } else { "" };
            let _ = write!(message, " [{promoted}-W{}]", warning.name());
        }
        self.include_stack(outermost.position);
        self.entry(diagnostic, diagnostic.severity, outermost, &message);

        let steps = chain.len() - 1;
        for (depth, &span) in chain.iter().rev().skip(1).enumerate() {
            let Some((name, _)) = self.sources.invocation(span) else { continue };
            if depth < MAX_BACKTRACE / 2 || depth + MAX_BACKTRACE / 2 >= steps {
                let message = format!("expanded from macro '{}'", self.names.show(name));
                self.entry(diagnostic, Severity::Note, span, &message);
            } else if depth == MAX_BACKTRACE / 2 {
                let message = format!("(skipping {} expansions)", steps - MAX_BACKTRACE);
                self.entry(diagnostic, Severity::Note, Span::NONE, &message);
            }
        }
    }

    fn include_stack(&mut self, position: u32) {
        let inclusion = self.sources.inclusion_index(position);
        if std::mem::replace(&mut self.last_inclusion, inclusion) == inclusion {
            return;
        }
        let includer = |position| self.sources.locate(position)?.0.included_at;
        let stack: Vec<u32> =
            std::iter::successors(includer(position), |&at| includer(at)).collect();
        let mut places: Vec<_> =
            stack.iter().rev().filter_map(|&at| self.sources.place_at(at)).collect();
        places.dedup();
        for place in places {
            let file = String::from_utf8_lossy(place.file);
            self.styled("", &format!("In file included from {file}:{}:", place.line));
            self.out.push('\n');
        }
    }

    fn styled(&mut self, style: &str, text: &str) {
        let is_styled = self.in_colour && !style.is_empty();
        self.out += if is_styled { style } else { "" };
        self.out.extend(text.chars().map(printable));
        self.out += if is_styled { RESET } else { "" };
    }

    /// One line of message, and the source at `span`.
    fn entry(&mut self, diagnostic: &Diagnostic, severity: Severity, span: Span, message: &str) {
        let (style, label) = match severity {
            Severity::Note => ("\x1b[1;36m", "note: "),
            Severity::Warning => ("\x1b[1;35m", "warning: "),
            Severity::Error => ("\x1b[1;31m", "error: "),
            Severity::Fatal => ("\x1b[1;31m", "fatal error: "),
        };
        let source = self.sources.place_at(span.position).zip(self.sources.line_at(span.position));
        let token = source.map_or(0..0, |(_, (line, at))| at..at + token_length(&line[at..]));
        let is_after = diagnostic.is_after_token && span == diagnostic.span;
        let marked = if is_after { token.end..token.end } else { token.clone() };
        if let Some((place, _)) = source {
            let (file, column) = (
                String::from_utf8_lossy(place.file),
                place.column as usize + marked.start - token.start,
            );
            self.styled(BOLD, &format!("{file}:{}:{column}: ", place.line));
        }
        self.styled(style, label);
        self.styled(if severity == Severity::Note { "" } else { BOLD }, message);
        self.out.push('\n');

        let Some((place, (line, at))) = source else { return };
        let line_start = span.position - at as u32;
        let in_line = |end: Span| {
            let mut chain =
                std::iter::successors(Some(end), |&span| Some(self.sources.invocation(span)?.1));
            let offset = chain
                .find(|other| other.expansion == span.expansion)?
                .position
                .checked_sub(line_start)?;
            Some(offset as usize).filter(|&offset| offset < line.len())
        };
        let mut underlined: Vec<Range<usize>> = (diagnostic.underlines.iter())
            .filter_map(|&[first, last]| {
                Some(in_line(first)?..in_line(last).map(|at| at + token_length(&line[at..]))?)
            })
            .collect();
        underlined.push(marked.clone());
        self.snippet(place.line, line, marked.start, &underlined);
    }

    fn snippet(&mut self, number: u32, line: &[u8], caret: usize, underlined: &[Range<usize>]) {
        let start =
            if line.len() > MAX_SNIPPET { caret.saturating_sub(MAX_SNIPPET / 2) } else { 0 };
        let (mut text, mut marks, mut offset) = (String::new(), String::new(), start);
        for chunk in line[start..line.len().min(start + MAX_SNIPPET)].utf8_chunks() {
            let valid = chunk.valid().chars().map(|character| (character, character.len_utf8()));
            for (character, bytes) in
                valid.chain(chunk.invalid().iter().map(|_| (char::REPLACEMENT_CHARACTER, 1)))
            {
                let width = match character {
                    '\t' => TAB_WIDTH - marks.len() % TAB_WIDTH,
                    _ => printable(character).width().unwrap_or(1),
                };
                match character {
                    '\t' => text.extend(std::iter::repeat_n(' ', width)),
                    _ => text.push(printable(character)),
                }
                let mark =
                    if underlined.iter().any(|range| range.contains(&offset)) { '~' } else { ' ' };
                marks.extend(
                    (0..width).map(|cell| if cell == 0 && offset == caret { '^' } else { mark }),
                );
                offset += bytes;
            }
        }
        if offset == caret {
            marks.push('^');
        }
        let _ = write!(
            self.out,
            "{number:>5} | {text}\n{:>width$} | ",
            "",
            width = number.to_string().len().max(5)
        );
        self.styled(GREEN, marks.trim_end());
        self.out.push('\n');
    }
}
