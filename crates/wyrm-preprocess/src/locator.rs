//! Finds the lines of many spans quickly, on any thread. Debug information needs one for each operator.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::sources::{Expansion, Sources, Span, Text};

/// Positions that are all in one inclusion of a file, under one name.
struct Stretch<'a> {
    start: u32,
    /// The position of the text's first byte.
    base: u32,
    text: &'a Text,
    file: u32,
    line_shift: u32,
}

pub struct Locator<'a> {
    stretches: Vec<Stretch<'a>>,
    expansions: &'a [Expansion],
    /// The distinct names of the files, after `#line`.
    pub files: Vec<&'a [u8]>,
}

/// A place whose file is an index of [`Locator::files`]. Its line is 0 if there is no such place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot {
    pub file: u32,
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
}

/// The line that was found last, on or just after which the next span probably is.
#[derive(Clone, Debug, Default)]
pub struct Cursor {
    stretch: usize,
    /// Counted from 0, and before `#line`.
    line: usize,
    positions: Range<u32>,
    spot: Spot,
}

impl Sources {
    pub fn locator(&self) -> Locator<'_> {
        let (mut stretches, mut files, mut numbers) =
            (Vec::new(), Vec::new(), FxHashMap::default());
        for inclusion in &self.inclusions {
            for identity in &inclusion.identities {
                let file = *numbers.entry(&*identity.name).or_insert_with(|| {
                    files.push(&*identity.name);
                    files.len() as u32 - 1
                });
                let (base, text, line_shift) =
                    (inclusion.start, &*inclusion.text, identity.line_shift);
                stretches.push(Stretch {
                    start: base + identity.offset,
                    base,
                    text,
                    file,
                    line_shift,
                });
            }
        }
        Locator { stretches, expansions: &self.expansions, files }
    }
}

impl Locator<'_> {
    /// Where the token is, or the outermost macro invocation that it comes from.
    #[inline]
    pub fn find(&self, span: Span, cursor: &mut Cursor) -> Spot {
        let expansion = span.expansion.checked_sub(1).map(|index| &self.expansions[index as usize]);
        let position = expansion.map_or(span.position, |it| it.outermost);
        if !cursor.positions.contains(&position) && self.seek(position, cursor).is_none() {
            return Spot::default();
        }
        Spot { column: position - cursor.positions.start + 1, ..cursor.spot }
    }

    fn seek(&self, position: u32, cursor: &mut Cursor) -> Option<()> {
        const NEARBY_LINES: usize = 4;
        let end_of = |index: usize| self.stretches.get(index + 1).map_or(u32::MAX, |it| it.start);
        if !(self.stretches.get(cursor.stretch)?.start..end_of(cursor.stretch)).contains(&position)
        {
            let after = self.stretches.partition_point(|stretch| stretch.start <= position);
            (cursor.stretch, cursor.line) = (after.checked_sub(1)?, 0);
        }
        let Stretch { base, text, file, line_shift, .. } = self.stretches[cursor.stretch];
        let (starts, offset) = (text.line_starts(), position - base);
        let mut nearby = starts[cursor.line..].iter().take(NEARBY_LINES);
        cursor.line = match nearby.position(|&start| start > offset) {
            Some(distance @ 1..) => cursor.line + distance - 1,
            _ => starts.partition_point(|&start| start <= offset) - 1,
        };
        let end = starts.get(cursor.line + 1).map_or(u32::MAX, |start| base + start);
        cursor.positions = base + starts[cursor.line]..end.min(end_of(cursor.stretch));
        cursor.spot =
            Spot { file, line: (cursor.line as u32 + 1).wrapping_add(line_shift), column: 0 };
        Some(())
    }
}

/// Replaces the last of the prefixes that `path` has, as `-ffile-prefix-map` asks.
pub fn map_prefix(maps: &[(Vec<u8>, Vec<u8>)], path: &[u8]) -> Vec<u8> {
    let mapped =
        |(old, new): &(Vec<u8>, Vec<u8>)| Some([new, path.strip_prefix(&old[..])?].concat());
    maps.iter().rev().find_map(mapped).unwrap_or_else(|| path.to_vec())
}
