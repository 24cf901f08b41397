//! Builds the bytes, or the assembly text, of one function or variable.

use std::fmt;

use crate::architecture::Architecture;
use crate::error::Error;
use crate::finished::{FinishedChunk, Format, Part, Piece};
use crate::fixup::{Fixup, FixupKind, Label, Target};
use crate::frame::{Cfi, Frame};
use crate::lines::{self, Row};
use crate::listing::Listing;
use crate::shrinking::{Script, Shrinks};
use crate::stream::{Gap, Position, Stream};

/// Shorter runs of zeros are stored as ordinary bytes.
const LONG_ZERO_RUN: u64 = 256;

#[derive(Debug, Default)]
struct OpenPart {
    stream: Stream,
    listing: Listing,
    alignment: u64,
    is_used: bool,
}

/// One function or variable under construction.
///
/// Most methods serve both formats. An instruction encoder asks [`is_text`](Self::is_text) and then
/// uses either [`stream`](Self::stream), or `write!` and [`write_reference`](Self::write_reference).
#[derive(Debug)]
pub struct Chunk {
    architecture: Architecture,
    format: Format,
    parts: [OpenPart; 3],
    current: Part,
    labels: Vec<Option<(Part, Position)>>,
    frame: Option<Frame>,
    frame_changes: Vec<(Position, Cfi)>,
    rows: Vec<(Position, Row)>,
}

impl Chunk {
    pub fn new(architecture: Architecture, format: Format) -> Self {
        let mut chunk = Self {
            architecture,
            format,
            parts: Default::default(),
            current: Part::Main,
            labels: Vec::new(),
            frame: None,
            frame_changes: Vec::new(),
            rows: Vec::new(),
        };
        chunk.switch_to(Part::Main);
        chunk
    }

    #[inline]
    pub fn is_text(&self) -> bool {
        self.format == Format::Assembly
    }

    /// Makes room for that many more bytes.
    pub fn reserve(&mut self, bytes: usize) {
        self.stream().bytes.reserve(bytes);
    }

    /// Makes room for that many more rows of the line table, and as many labels.
    pub fn reserve_lines(&mut self, count: usize) {
        self.rows.reserve(count);
        self.labels.reserve(count);
    }

    /// Sends what follows to another part.
    pub fn switch_to(&mut self, part: Part) {
        self.current = part;
        self.parts[part as usize].is_used = true;
    }

    /// For bytes only: the current part, for an instruction encoder to append to.
    #[inline]
    pub fn stream(&mut self) -> &mut Stream {
        &mut self.parts[self.current as usize].stream
    }

    fn listing(&mut self) -> &mut Listing {
        &mut self.parts[self.current as usize].listing
    }

    pub fn new_label(&mut self) -> Label {
        self.new_labels(1)
    }

    /// Creates `count` labels with consecutive numbers and returns the first.
    pub fn new_labels(&mut self, count: usize) -> Label {
        let first = self.labels.len();
        self.labels.resize(first + count, None);
        Label(first as u32)
    }

    /// Puts the label at the current position.
    pub fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = Some((self.current, self.stream().position()));
        if self.is_text() {
            self.listing().definition(label.into());
        }
    }

    /// A label that assembly text does not show.
    fn hidden_label(&mut self, part: Part, position: Position) -> Label {
        self.labels.push(Some((part, position)));
        Label(self.labels.len() as u32 - 1)
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        if self.is_text() {
            self.listing().bytes(bytes);
        } else {
            self.stream().bytes.extend_from_slice(bytes);
        }
    }

    /// Appends the low `size` bytes of `value`, where `size` is 1, 2, 4 or 8.
    pub fn integer(&mut self, value: u64, size: usize) {
        if self.is_text() {
            self.listing().integer(value, size);
        } else {
            self.bytes(&value.to_le_bytes()[..size]);
        }
    }

    pub fn zeros(&mut self, count: u64) {
        match count {
            0 => {}
            _ if self.is_text() => writeln!(self, "\t.zero\t{count}"),
            1..LONG_ZERO_RUN => self.bytes(&[0; LONG_ZERO_RUN as usize][..count as usize]),
            _ => self.stream().push_gap(Gap::Zeros(count)),
        }
    }

    /// Appends a field that refers to `target + addend`.
    pub fn address(&mut self, kind: FixupKind, target: impl Into<Target>, addend: i64) {
        self.field(kind, target.into(), None, addend);
    }

    /// Appends `target - minus + addend` in `size` bytes. In the end, `minus` must be in the same
    /// section as either `target` or this field.
    pub fn difference(
        &mut self,
        size: usize,
        target: impl Into<Target>,
        minus: impl Into<Target>,
        addend: i64,
    ) {
        self.field(FixupKind::absolute(size), target.into(), Some(minus.into()), addend);
    }

    fn field(&mut self, kind: FixupKind, target: Target, minus: Option<Target>, addend: i64) {
        if self.is_text() {
            self.listing().address(kind, target, minus, addend);
        } else {
            self.stream().push_fixup(Fixup { offset: 0, kind, target, minus, addend });
            self.integer(0, kind.size());
        }
    }

    /// Pads with zeros to a power of two. At the start of a part, this sets the part's alignment.
    pub fn align(&mut self, alignment: u64) {
        self.pad(alignment, u32::MAX, false);
    }

    /// Pads with no-operation instructions, unless that takes more than `max_skip` bytes.
    pub fn align_code(&mut self, alignment: u64, max_skip: u32) {
        self.pad(alignment, max_skip, true);
    }

    fn pad(&mut self, alignment: u64, max_skip: u32, is_code: bool) {
        debug_assert!(alignment.is_power_of_two());
        let part = &mut self.parts[self.current as usize];
        part.alignment = part.alignment.max(alignment);
        if alignment == 1
            || max_skip == 0
            || (part.stream.is_empty() && part.listing.text.is_empty())
        {
            return;
        }
        let log = alignment.ilog2();
        match self.format {
            Format::Elf => part.stream.push_gap(Gap::Padding { alignment, max_skip, is_code }),
            Format::Assembly if !is_code => writeln!(self, "\t.p2align\t{log}, 0"),
            Format::Assembly if u64::from(max_skip) + 1 >= alignment => {
                writeln!(self, "\t.p2align\t{log}")
            }
            Format::Assembly => writeln!(self, "\t.p2align\t{log}, , {max_skip}"),
        }
    }

    /// Gives the main part an entry in the unwind table. Call it before the first instruction.
    pub fn begin_frame(&mut self, frame: Frame) {
        self.frame = Some(frame);
        if self.is_text() {
            self.listing().begin_frame(frame);
        }
    }

    /// Changes the unwinding rules from here on. Does nothing in a chunk without a frame.
    pub fn cfi(&mut self, change: Cfi) {
        match (self.frame, self.format) {
            (None, _) => {}
            (Some(_), Format::Assembly) => writeln!(self, "\t{change}"),
            (Some(_), Format::Elf) => {
                let position = self.stream().position();
                self.frame_changes.push((position, change));
            }
        }
    }

    /// Says where the main part's code comes from, from here on.
    #[inline]
    pub fn line(&mut self, row: Row) {
        if self.is_text() {
            writeln!(self, "\t{row}");
        } else {
            self.rows.push((self.parts[Part::Main as usize].stream.position(), row));
        }
    }

    /// For bytes only: appends a stream that was built elsewhere. `translate` gives the meaning here
    /// of each target there.
    pub fn append(&mut self, stream: &Stream, translate: impl Fn(Target) -> Target) {
        let part = &mut self.parts[self.current as usize];
        part.alignment = part.alignment.max(part.stream.append(stream, translate));
    }

    /// For bytes only: a new label at a position in the stream that is appended next.
    pub fn label_ahead(&mut self, position: Position) -> Label {
        let position = position.after(self.stream().position());
        self.hidden_label(self.current, position)
    }

    /// For text only: appends bytes as they are, to be read as assembly source.
    pub fn write_source(&mut self, text: &[u8]) {
        debug_assert!(self.is_text());
        self.listing().text.extend_from_slice(text);
    }

    /// For text only: appends raw text. This makes `write!(chunk, ...)` work.
    pub fn write_fmt(&mut self, text: fmt::Arguments<'_>) {
        debug_assert!(self.is_text());
        self.listing().print(text);
    }

    /// For text only: appends an expression such as `name@GOTPCREL+4`.
    pub fn write_reference(&mut self, kind: FixupKind, target: Target, addend: i64) {
        debug_assert!(self.is_text());
        self.listing().reference(kind, target, addend);
    }

    /// Lays the chunk out and resolves the references within each part.
    pub fn finish(mut self) -> Result<FinishedChunk, Error> {
        let needs_start = self.frame.is_some() || !self.rows.is_empty();
        let frame_start = needs_start.then(|| self.hidden_label(Part::Main, Position::START));
        for part in Part::ALL {
            let in_part = |label: Label| {
                self.labels[label.0 as usize].filter(|place| place.0 == part).map(|place| place.1)
            };
            self.parts[part as usize].stream.relax(in_part);
        }
        let place = |(part, position): (Part, Position)| {
            (part, self.parts[part as usize].stream.offset(position))
        };
        let mut shrinks = Shrinks::default();
        if self.architecture.relaxes() {
            shrinks.extend(0, self.parts[Part::Main as usize].stream.shrinks());
        }
        let mut finished = FinishedChunk {
            pieces: Vec::with_capacity(self.parts.iter().filter(|part| part.is_used).count()),
            labels: self.labels.iter().map(|label| label.map(place)).collect(),
            frame: self.frame,
            frame_start,
            frame_instructions: self.encode_frame_changes(&shrinks),
            line_program: self.encode_rows(&shrinks),
            shrinks,
        };
        for (part, mut open) in
            Part::ALL.into_iter().zip(self.parts).filter(|(_, open)| open.is_used)
        {
            let size = open.stream.offset(open.stream.position());
            let (bytes, fixups) = open.stream.flatten(self.architecture)?;
            let mut piece = Piece {
                bytes,
                size,
                alignment: open.alignment.max(1),
                fixups,
                listing: open.listing,
            };
            resolve_local_fixups(&finished, part, &mut piece)?;
            finished.pieces.push((part, piece));
        }
        Ok(finished)
    }

    fn encode_rows(&self, shrinks: &Shrinks) -> Script {
        if self.rows.is_empty() {
            return Script::default();
        }
        let stream = &self.parts[Part::Main as usize].stream;
        let rows = self.rows.iter().map(|&(position, row)| (stream.offset(position), row));
        lines::encode_sequence(rows, stream.offset(stream.position()), shrinks)
    }

    fn encode_frame_changes(&self, shrinks: &Shrinks) -> Script {
        let conventions = self.architecture.frame_conventions();
        let mut out = Script::default();
        out.bytes.reserve(4 * self.frame_changes.len());
        out.is_open = !shrinks.is_empty();
        let mut address = 0;
        for &(position, change) in &self.frame_changes {
            let offset = self.parts[Part::Main as usize].stream.offset(position);
            out.advance(address, offset, shrinks.separate(address, offset));
            change.encode(&conventions, &mut out.bytes);
            address = offset;
        }
        out
    }
}

/// Fills in and drops the fixups whose values do not depend on where the chunk is placed.
fn resolve_local_fixups(chunk: &FinishedChunk, part: Part, piece: &mut Piece) -> Result<(), Error> {
    let locate = |target| match target {
        Target::Label(label) => chunk.locate(label).map(Some).ok_or(Error::UnboundLabel),
        _ => Ok(None),
    };
    let is_final = |(part, a), (other, b)| {
        part == other && (part != Part::Main || !chunk.shrinks.separate(a, b))
    };
    let mut kept = 0;
    for index in 0..piece.fixups.len() {
        let fixup = piece.fixups[index];
        let origin = match fixup.minus {
            Some(minus) => locate(minus)?,
            None => fixup.kind.is_distance().then_some((part, fixup.offset)),
        };
        match (locate(fixup.target)?, origin) {
            (Some(target), Some(origin)) if is_final(target, origin) => {
                let value = fixup.addend.wrapping_add(target.1.wrapping_sub(origin.1) as i64);
                fixup.kind.store(value, &mut piece.bytes[fixup.offset as usize..])?;
            }
            _ => {
                piece.fixups[kept] = fixup;
                kept += 1;
            }
        }
    }
    piece.fixups.truncate(kept);
    Ok(())
}
