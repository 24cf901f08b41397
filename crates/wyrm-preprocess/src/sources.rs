//! Source text, and the way back from a token to its file, line and macro expansions.
//!
//! Each inclusion of a file takes the next range of one 32-bit space of positions. Lines are only
//! counted when someone asks for one.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::names::Name;

/// Up to so many lines are looked at in turn, before all are searched.
const NEARBY_LINES: usize = 6;

/// Where a token is written, and the macro expansion that brought it here, if any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub(crate) position: u32,
    /// One more than an index of `Sources::expansions`, or 0.
    pub(crate) expansion: u32,
}

impl Span {
    /// For what has no place in the source.
    pub const NONE: Self = Self { position: 0, expansion: 0 };

    #[inline]
    pub(crate) const fn at(position: u32) -> Self {
        Self { position, expansion: 0 }
    }

    /// Whether the token comes from the body of a macro. Arguments keep their own places.
    #[inline]
    pub const fn is_from_macro(self) -> bool {
        self.expansion != 0
    }
}

/// The bytes of a file, ready to be lexed.
#[derive(Debug, Default)]
pub(crate) struct Text {
    pub bytes: Cow<'static, [u8]>,
    line_starts: OnceLock<Vec<u32>>,
    /// The index of the line that was last asked for. The next question is mostly about one soon after.
    recent_line: AtomicUsize,
}

/// A file that is not text in an encoding that C can be read from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WideEncoding;

impl Text {
    /// Drops a byte order mark, and makes a carriage return on its own a line end.
    pub fn new(mut bytes: Cow<'static, [u8]>, has_trigraphs: bool) -> Result<Self, WideEncoding> {
        match *bytes {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, 0, 0xfe, 0xff, ..] => {
                return Err(WideEncoding);
            }
            [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..] => {
                return Err(WideEncoding);
            }
            [0xef, 0xbb, 0xbf, ..] => drop(bytes.to_mut().drain(..3)),
            _ => {}
        }
        let returns = memchr::memchr_iter(b'\r', &bytes);
        let lone: Vec<usize> = returns.filter(|&at| bytes.get(at + 1) != Some(&b'\n')).collect();
        lone.into_iter().for_each(|at| bytes.to_mut()[at] = b'\n');
        if has_trigraphs && memchr::memmem::find(&bytes, b"??").is_some() {
            bytes = replace_trigraphs(&bytes).into();
        }
        Ok(Self { bytes, ..Self::default() })
    }

    #[inline]
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', &self.bytes);
            std::iter::once(0).chain(ends.map(|end| end as u32 + 1)).collect()
        })
    }

    /// The number of the line around `offset`, from 1, and where that line starts.
    fn line(&self, offset: u32) -> (u32, u32) {
        let starts = self.line_starts();
        let (recent, is_before) = (self.recent_line.load(Relaxed), |&start: &u32| start <= offset);
        let line = match starts[recent..].iter().take(NEARBY_LINES).position(|it| !is_before(it)) {
            Some(ahead @ 1..) => recent + ahead,
            _ => starts.partition_point(is_before),
        };
        self.recent_line.store(line - 1, Relaxed);
        (line as u32, starts[line - 1])
    }
}

fn replace_trigraphs(mut rest: &[u8]) -> Vec<u8> {
    let mut replaced = Vec::with_capacity(rest.len());
    while let [first, tail @ ..] = rest {
        rest = match rest {
            [b'?', b'?', third, after @ ..]
                if let Some(index) = memchr::memchr(*third, b"=/'()!<>-") =>
            {
                replaced.push(b"#\\^[]|{}~"[index]);
                after
            }
            _ => {
                replaced.push(*first);
                tail
            }
        };
    }
    replaced
}

/// One inclusion of a file.
#[derive(Debug)]
pub(crate) struct Inclusion {
    pub start: u32,
    pub text: Rc<Text>,
    pub included_at: Option<u32>,
    /// How the file is known from each offset on. The first entry is at offset 0.
    pub identities: Vec<Identity>,
}

/// What `#line` and line markers can change.
#[derive(Clone, Debug)]
pub(crate) struct Identity {
    pub offset: u32,
    pub name: Rc<[u8]>,
    /// Added, with wrapping, to the true line number.
    pub line_shift: u32,
    pub is_system: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expansion {
    name: Name,
    invoked_at: Span,
    /// The position of the outermost invocation, which is in a file.
    pub outermost: u32,
}

/// A position as the user would name it, after `#line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    pub file: &'a [u8],
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
}

#[derive(Debug, Default)]
pub struct Sources {
    pub(crate) inclusions: Vec<Inclusion>,
    pub(crate) expansions: Vec<Expansion>,
}

impl Sources {
    /// Returns the inclusion's index, or `None` if the space of positions is used up.
    pub(crate) fn include(
        &mut self,
        text: Rc<Text>,
        identity: Identity,
        included_at: Option<u32>,
    ) -> Option<usize> {
        // The end of a file has a position too, and position 0 is in no file.
        let start =
            self.inclusions.last().map_or(1, |last| last.start + last.text.bytes.len() as u32 + 1);
        start.checked_add(u32::try_from(text.bytes.len() + 1).ok()?)?;
        self.inclusions.push(Inclusion { start, text, included_at, identities: vec![identity] });
        Some(self.inclusions.len() - 1)
    }

    /// The bytes of all inclusions so far.
    pub(crate) fn size(&self) -> usize {
        self.inclusions.last().map_or(0, |last| last.start as usize + last.text.bytes.len())
    }

    pub(crate) fn inclusion(&self, index: usize) -> &Inclusion {
        &self.inclusions[index]
    }

    pub(crate) fn start_of(&self, inclusion: usize) -> u32 {
        self.inclusions.get(inclusion).map_or(1, |inclusion| inclusion.start)
    }

    pub(crate) fn inclusion_index(&self, position: u32) -> Option<usize> {
        self.inclusions.partition_point(|inclusion| inclusion.start <= position).checked_sub(1)
    }

    /// The inclusion around `position`, and the offset in it.
    pub(crate) fn locate(&self, position: u32) -> Option<(&Inclusion, u32)> {
        let inclusion = &self.inclusions[self.inclusion_index(position)?];
        Some((inclusion, position - inclusion.start))
    }

    pub(crate) fn identity(&self, position: u32) -> Option<&Identity> {
        let (inclusion, offset) = self.locate(position)?;
        let count = inclusion.identities.partition_point(|identity| identity.offset <= offset);
        inclusion.identities.get(count.checked_sub(1)?)
    }

    /// Changes how the file around `position` is known from there on. `line` is then the number
    /// of the line that `position` is on.
    pub(crate) fn rename(
        &mut self,
        position: u32,
        line: Option<u32>,
        edit: impl FnOnce(&mut Identity),
    ) {
        let (Some(index), Some(current)) =
            (self.inclusion_index(position), self.identity(position))
        else {
            return;
        };
        let mut identity =
            Identity { offset: position - self.inclusions[index].start, ..current.clone() };
        if let Some(line) = line {
            identity.line_shift =
                line.wrapping_sub(self.inclusions[index].text.line(identity.offset).0);
        }
        edit(&mut identity);
        self.inclusions[index].identities.push(identity);
    }

    /// Returns the number that the spans of the expansion's tokens carry.
    #[inline]
    pub(crate) fn add_expansion(&mut self, name: Name, invoked_at: Span) -> u32 {
        let outermost = self.outermost(invoked_at).position;
        self.expansions.push(Expansion { name, invoked_at, outermost });
        self.expansions.len() as u32
    }

    /// The macro whose body `span` comes from, and where it was invoked.
    pub fn invocation(&self, span: Span) -> Option<(Name, Span)> {
        let expansion = self.expansions.get(span.expansion.checked_sub(1)? as usize)?;
        Some((expansion.name, expansion.invoked_at))
    }

    /// `span` itself, or the outermost macro invocation that it comes from.
    #[inline]
    pub fn outermost(&self, span: Span) -> Span {
        match span.expansion.checked_sub(1) {
            Some(index) => Span::at(self.expansions[index as usize].outermost),
            None => span,
        }
    }

    /// The place in the file being read that led to `span`. `None` only for [`Span::NONE`].
    pub fn place(&self, span: Span) -> Option<Place<'_>> {
        self.place_at(self.outermost(span).position)
    }

    pub(crate) fn place_at(&self, position: u32) -> Option<Place<'_>> {
        let ((inclusion, offset), identity) = (self.locate(position)?, self.identity(position)?);
        let (line, start) = inclusion.text.line(offset);
        Some(Place {
            file: &identity.name,
            line: line.wrapping_add(identity.line_shift),
            column: offset - start + 1,
        })
    }

    /// The text of the line around `position`, without its end, and the offset in it.
    pub(crate) fn line_at(&self, position: u32) -> Option<(&[u8], usize)> {
        let (inclusion, offset) = self.locate(position)?;
        let start = inclusion.text.line(offset).1;
        let rest = &inclusion.text.bytes[start as usize..];
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        Some((line, ((offset - start) as usize).min(line.len())))
    }

    /// Whether `span` is in a system header, or comes from a macro that one invokes.
    pub fn is_in_system_header(&self, span: Span) -> bool {
        self.is_written_in_system_header(self.outermost(span))
    }

    /// Whether the token itself is written in a system header, wherever its macro was invoked.
    pub fn is_written_in_system_header(&self, span: Span) -> bool {
        self.identity(span.position).is_some_and(|identity| identity.is_system)
    }

    /// The name in the line marker that the main file starts with, if it does.
    pub fn original_name(&self) -> Option<&[u8]> {
        let main = self.inclusions.first()?;
        let is_marked = matches!(*main.text.bytes, [b'#', b' ', b'0' | b'1', b' ', b'"', ..]);
        Some(&main.identities.get(1).filter(|_| is_marked)?.name)
    }

    /// Whether `span` is in the file being compiled rather than in one that it includes.
    pub fn is_in_main_file(&self, span: Span) -> bool {
        self.inclusion_index(self.outermost(span).position) == Some(0)
    }
}
