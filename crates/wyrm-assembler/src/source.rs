//! Source files: their comments, their statements, and places in them.
//!
//! Comments are overwritten with spaces when a file is added, so that a statement or the body of a
//! macro is always a plain slice and columns stay as they were.

use std::cell::OnceCell;
use std::rc::Rc;

use wyrm_object::Architecture;

use crate::conventions::Conventions;
use crate::error::Fault;
use crate::scanner::{Scanner, quoted_length};

/// A byte of some file. The files are numbered as if they were joined in the order of reading.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Location(u32);

#[derive(Default)]
pub(crate) struct Sources {
    files: Vec<File>,
    size: u32,
}

struct File {
    name: Vec<u8>,
    start: u32,
    text: Rc<Vec<u8>>,
    markers: Vec<LineMarker>,
    line_breaks: OnceCell<Vec<u32>>,
}

/// `# 12 "name"`, which a preprocessor or a compiler wrote to say where the next line came from.
struct LineMarker {
    offset: u32,
    line: u32,
    /// Empty to go back to the file's own name and lines.
    name: Vec<u8>,
}

impl Sources {
    /// Returns the text without comments, and the location of its start.
    pub fn add(
        &mut self,
        name: &[u8],
        mut text: Vec<u8>,
        conventions: Conventions,
    ) -> Result<(Rc<Vec<u8>>, Location), Fault> {
        let start = self.size;
        let end = u32::try_from(text.len() + 1).ok().and_then(|size| size.checked_add(start));
        self.size = end.ok_or("the source exceeds 4 GiB")?;
        if text.starts_with("\u{feff}".as_bytes()) {
            text.drain(..3);
        }
        let markers = erase_comments(&mut text, conventions);
        let text = Rc::new(text);
        let (name, line_breaks) = (name.to_vec(), OnceCell::new());
        self.files.push(File { name, start, text: text.clone(), markers, line_breaks });
        Ok((text, Location(start)))
    }

    /// The name of the file, the line and the column.
    pub fn describe(&self, location: Location) -> (&[u8], u32, u32) {
        let Some(index) = self.files.partition_point(|it| it.start <= location.0).checked_sub(1)
        else {
            return (b"", 1, 1);
        };
        let file = &self.files[index];
        let find_breaks = || memchr::memchr_iter(b'\n', &file.text).map(|it| it as u32).collect();
        let breaks = file.line_breaks.get_or_init(find_breaks);
        let lines_before = |offset| breaks.partition_point(|&it| it < offset) as u32;

        let offset = location.0 - file.start;
        let line = lines_before(offset);
        let column = line.checked_sub(1).map_or(offset + 1, |last| offset - breaks[last as usize]);
        let passed = file.markers.partition_point(|marker| marker.offset < offset);
        match file.markers[..passed].last().filter(|marker| !marker.name.is_empty()) {
            Some(marker) => {
                let since = (line - lines_before(marker.offset)).saturating_sub(1);
                (&marker.name, marker.line.saturating_add(since), column)
            }
            None => (&file.name, line + 1, column),
        }
    }
}

/// A block comment that never ends is left in place, to be reported as a statement.
fn erase_comments(text: &mut [u8], conventions: Conventions) -> Vec<LineMarker> {
    let mut markers = Vec::new();
    // Everything before `at` is done, and `at` is outside any string.
    let mut at = 0;
    let third = if conventions.architecture == Architecture::Amdgpu { b';' } else { b'#' };
    while let Some(distance) = memchr::memchr3(b'#', b'/', third, &text[at..]) {
        let start = at + distance;
        let line_start = memchr::memrchr(b'\n', &text[at..start]).map(|it| at + it + 1);
        let is_first = line_start.or((at == 0).then_some(0));
        let is_first = is_first.is_some_and(|it| text[it..start].trim_ascii().is_empty());
        at = line_start.unwrap_or(at);
        while let Some(quote) = text.get(at..start).and_then(|it| memchr::memchr2(b'"', b'\'', it))
        {
            at += quote + quoted_length(&text[at + quote..]);
        }
        if at > start {
            continue;
        }
        let rest = &text[start..];
        let line = || &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        let length = match rest {
            [b'/', b'*', inner @ ..] => match memchr::memmem::find(inner, b"*/") {
                Some(length) => length + 4,
                None => break,
            },
            [b'#', ..] if is_first => {
                markers.extend(line_marker(line(), start as u32));
                line().len()
            }
            [b'#', ..] if conventions.has_hash_comments => line().len(),
            [b';', ..] => line().len(),
            [b'/', next, ..] if *next == b'/' || is_first => line().len(),
            _ => 0,
        };
        text[start..start + length].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ');
        at = start + length.max(1);
    }
    markers
}

fn line_marker(comment: &[u8], offset: u32) -> Option<LineMarker> {
    let mut scanner = Scanner::new(&comment[1..]);
    scanner.eat_keyword(b"line");
    let line = str::from_utf8(scanner.word()).ok()?.parse().ok()?;
    Some(LineMarker { offset, line, name: scanner.string().ok()?.into_owned() })
}

/// Splits text without comments into statements.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'t> {
    text: &'t [u8],
    at: usize,
    /// Where the text starts. What a macro makes is in no file.
    start: Option<Location>,
}

impl<'t> Reader<'t> {
    pub fn new(text: &'t [u8], start: Option<Location>) -> Self {
        Self { text, at: 0, start }
    }

    pub fn text(&self) -> &'t [u8] {
        self.text
    }

    /// Where a scanner of one of this reader's statements is.
    #[inline]
    pub fn locate(&self, scanner: Scanner<'t>) -> Option<Location> {
        self.start.map(|start| Location(start.0 + self.offset_of(scanner) as u32))
    }

    #[inline]
    fn offset_of(&self, scanner: Scanner<'t>) -> usize {
        scanner.rest().as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// A reader of the text from here to where `end` is.
    pub fn until(&self, end: Scanner<'t>) -> Self {
        let start = self.start.map(|start| Location(start.0 + self.at as u32));
        Self::new(&self.text[self.at..self.offset_of(end)], start)
    }
}

impl<'t> Iterator for Reader<'t> {
    type Item = Scanner<'t>;

    #[inline]
    fn next(&mut self) -> Option<Scanner<'t>> {
        // All the bytes that matter here are below 64.
        const SPECIAL: u64 = 1 << b'\n' | 1 << b';' | 1 << b'"' | 1 << b'\'';
        let rest = self.text.get(self.at..).filter(|rest| !rest.is_empty())?;
        let mut length = 0;
        loop {
            let is_special = |&byte: &u8| SPECIAL.unbounded_shr(byte.into()) & 1 != 0;
            length =
                rest[length..].iter().position(is_special).map_or(rest.len(), |it| length + it);
            match rest.get(length) {
                Some(b'"' | b'\'') => length += quoted_length(&rest[length..]),
                _ => break,
            }
        }
        self.at = self.text.len().min(self.at + length + 1);
        Some(Scanner::new(&rest[..length]))
    }
}
