//! A sequence of bytes with gaps whose sizes depend on the layout: branches and padding.
//!
//! Every branch starts short and grows if its target is out of reach, which can push others out of
//! reach in turn. Real code settles in two or three rounds. After `RELAXATION_ROUNDS` all branches
//! are made long, so the cost stays linear.

use crate::architecture::Architecture;
use crate::error::{Error, MAX_SIZE};
use crate::fixup::riscv::RvBranch;
use crate::fixup::{Fixup, FixupKind, Label, Target};

const RELAXATION_ROUNDS: usize = 16;

/// One encoding of a branch. The distance goes in the field at offset `field`.
#[derive(Debug)]
pub struct BranchForm {
    pub bytes: [u8; 8],
    pub length: u8,
    pub field: u8,
    pub kind: FixupKind,
    pub addend: i8,
}

/// A branch with a short encoding for near targets and a long one for all.
#[derive(Debug)]
pub struct Branch {
    pub short: BranchForm,
    pub long: BranchForm,
}

/// A place in a stream, before the sizes of the gaps are known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    bytes: u32,
    gaps: u32,
}

impl Position {
    pub const START: Self = Self { bytes: 0, gaps: 0 };

    /// Where this position is once its stream has been appended to another at `start`.
    pub fn after(self, start: Self) -> Self {
        Self { bytes: start.bytes + self.bytes, gaps: start.gaps + self.gaps }
    }

    /// The number of gaps before this position, and of bytes outside them. The distance between two
    /// positions with the same gaps is known at once.
    pub fn gaps_and_bytes(self) -> (u32, u32) {
        (self.gaps, self.bytes)
    }

    /// The place that many bytes on, whatever gaps lie between.
    pub fn plus(self, distance: i64) -> Option<Self> {
        Some(Self { bytes: self.bytes.checked_add_signed(distance.try_into().ok()?)?, ..self })
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Gap {
    Branch {
        forms: &'static Branch,
        /// Only a label can be near enough for the short form.
        target: Target,
        is_long: bool,
        /// Flips bits in the first four bytes of either form, for registers and the like.
        operands: u32,
    },
    /// A branch of RISC-V, which has up to three forms.
    RiscV(RvBranch, Target),
    Padding {
        alignment: u64,
        max_skip: u32,
        is_code: bool,
    },
    /// Not stored at the end of a stream, so that a large zeroed array takes no memory.
    Zeros(u64),
}

#[derive(Debug, Default)]
pub struct Stream {
    pub bytes: Vec<u8>,
    /// Each gap follows that many bytes.
    gaps: Vec<(u32, Gap)>,
    /// A fixup's offset counts from its position until the stream is laid out.
    fixups: Vec<(Position, Fixup)>,
    /// The total size of the gaps up to and including each one.
    gap_totals: Vec<u64>,
}

impl Stream {
    #[inline]
    pub fn position(&self) -> Position {
        Position { bytes: self.bytes.len() as u32, gaps: self.gaps.len() as u32 }
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty() && self.gaps.is_empty()
    }

    pub fn push_gap(&mut self, gap: Gap) {
        self.gaps.push((self.bytes.len() as u32, gap));
    }

    pub fn push_fixup(&mut self, fixup: Fixup) {
        self.fixups.push((self.position(), fixup));
    }

    /// Marks a field that starts `offset` bytes into what is appended next.
    pub fn fixup_ahead(&mut self, offset: usize, kind: FixupKind, target: Target, addend: i64) {
        self.push_fixup(Fixup { offset: offset as u64, kind, target, minus: None, addend });
    }

    /// Appends the start of a buffer. Copying all of a small one and then dropping the rest is
    /// faster than a copy of unknown length.
    #[inline]
    pub fn first_bytes<const N: usize>(&mut self, buffer: &[u8; N], length: usize) {
        let end = self.bytes.len() + length;
        self.bytes.extend_from_slice(buffer);
        self.bytes.truncate(end);
    }

    /// Appends the shortest form of a branch that reaches `target`.
    pub fn branch(&mut self, forms: &'static Branch, target: Label) {
        self.branch_with(forms, 0, target);
    }

    /// Like [`Self::branch`], with some bits of the first four bytes flipped.
    pub fn branch_with(&mut self, forms: &'static Branch, operands: u32, target: Label) {
        self.push_gap(Gap::Branch { forms, target: target.into(), is_long: false, operands });
    }

    /// Appends another stream, and returns the alignment that its padding relies on. `translate`
    /// gives the meaning here of each target there.
    pub(crate) fn append(&mut self, other: &Self, translate: impl Fn(Target) -> Target) -> u64 {
        let (start, mut largest) = (self.position(), 1);
        self.bytes.extend_from_slice(&other.bytes);
        for &(position, mut fixup) in &other.fixups {
            fixup.target = translate(fixup.target);
            self.fixups.push((position.after(start), fixup));
        }
        for &(bytes, mut gap) in &other.gaps {
            match &mut gap {
                Gap::Branch { target, .. } | Gap::RiscV(_, target) => *target = translate(*target),
                Gap::Padding { alignment, .. } => largest = largest.max(*alignment),
                Gap::Zeros(_) => {}
            }
            self.gaps.push((start.bytes + bytes, gap));
        }
        largest
    }

    /// Makes the gap that was pushed at `position` this many zeros.
    pub fn resize_gap(&mut self, position: Position, size: u64) {
        self.gaps[position.gaps as usize].1 = Gap::Zeros(size);
    }

    /// The size of the gap that was pushed at `position`. Valid after `relax`.
    pub fn gap_size(&self, position: Position) -> u64 {
        self.offset(Position { gaps: position.gaps + 1, ..position }) - self.offset(position)
    }

    /// The final offset of a position. Valid after `relax`.
    pub fn offset(&self, position: Position) -> u64 {
        let gaps = position.gaps.checked_sub(1).map_or(0, |last| self.gap_totals[last as usize]);
        gaps.saturating_add(position.bytes.into())
    }

    /// The offsets at which the linker may remove bytes. Valid after `relax`.
    pub fn shrinks(&self) -> impl Iterator<Item = u64> {
        let shrinking = self.fixups.iter().filter(|(_, fixup)| fixup.kind.shrinks());
        shrinking.map(|&(position, fixup)| self.offset(position) + fixup.offset)
    }

    /// Chooses the size of every gap. `locate` finds the labels that are in this stream.
    pub fn relax(&mut self, locate: impl Fn(Label) -> Option<Position>) {
        for round in 0.. {
            self.measure();
            let mut has_grown = false;
            for index in 0..self.gaps.len() {
                let (bytes, gap) = self.gaps[index];
                // Whether the field at `offset` in the gap can hold the distance to `target`.
                let reaches = |target, offset: u64, kind: FixupKind, addend: i64| {
                    let field = self.offset(Position { bytes, gaps: index as u32 }) + offset;
                    let place =
                        if let Target::Label(label) = target { locate(label) } else { None };
                    let distance =
                        place.map(|target| self.offset(target).wrapping_sub(field) as i64);
                    round < RELAXATION_ROUNDS && distance.is_some_and(|it| kind.holds(it + addend))
                };
                self.gaps[index].1 = match gap {
                    Gap::Branch {
                        forms: forms @ Branch { short, .. },
                        target,
                        is_long: false,
                        operands,
                    } if !reaches(target, short.field.into(), short.kind, short.addend.into()) => {
                        Gap::Branch { forms, target, is_long: true, operands }
                    }
                    Gap::RiscV(branch, target)
                        if let Some(grown) = branch.grown()
                            && !reaches(target, 0, FixupKind::RiscV(branch.field().0), 0) =>
                    {
                        Gap::RiscV(grown, target)
                    }
                    _ => continue,
                };
                has_grown = true;
            }
            if !has_grown {
                return;
            }
        }
    }

    fn measure(&mut self) {
        let mut total = 0u64;
        self.gap_totals.clear();
        self.gap_totals.extend(self.gaps.iter().map(|&(bytes, gap)| {
            total = total.saturating_add(match gap {
                Gap::Branch { forms, is_long, .. } => forms.form(is_long).length.into(),
                Gap::RiscV(branch, _) => branch.length(),
                Gap::Padding { alignment, max_skip, .. } => {
                    let padding = total.wrapping_add(bytes.into()).wrapping_neg() & (alignment - 1);
                    if padding <= max_skip.into() { padding } else { 0 }
                }
                Gap::Zeros(count) => count,
            });
            total
        }));
    }

    /// Fills the gaps, except for trailing zeros, and gives every fixup its final offset.
    pub fn flatten(&mut self, architecture: Architecture) -> Result<(Vec<u8>, Vec<Fixup>), Error> {
        let place = |&(position, fixup): &(Position, Fixup)| Fixup {
            offset: self.offset(position) + fixup.offset,
            ..fixup
        };
        let mut fixups = Vec::with_capacity(self.fixups.len() + self.gaps.len());
        fixups.extend(self.fixups.iter().map(place));

        let is_trailing = |&&(bytes, gap): &&(u32, Gap)| {
            bytes as usize == self.bytes.len() && matches!(gap, Gap::Zeros(_))
        };
        let stored = self.gaps.len() - self.gaps.iter().rev().take_while(is_trailing).count();
        let size = self.offset(Position { gaps: stored as u32, ..self.position() });
        if size.max(self.bytes.len() as u64) > MAX_SIZE {
            return Err(Error::TooLarge);
        }
        if stored == 0 {
            return Ok((std::mem::take(&mut self.bytes), fixups));
        }

        let mut out = Vec::with_capacity(size as usize);
        let mut copied = 0;
        for (&(bytes, gap), total) in self.gaps[..stored].iter().zip(&self.gap_totals) {
            out.extend_from_slice(&self.bytes[copied..bytes as usize]);
            copied = bytes as usize;
            let (start, end) = (out.len(), copied + *total as usize);
            match gap {
                Gap::Branch { forms, target, is_long, operands } => {
                    let form = forms.form(is_long);
                    let bytes =
                        (u64::from_le_bytes(form.bytes) ^ u64::from(operands)).to_le_bytes();
                    out.extend_from_slice(&bytes[..form.length.into()]);
                    fixups.push(Fixup {
                        offset: start as u64 + u64::from(form.field),
                        kind: form.kind,
                        target,
                        minus: None,
                        addend: form.addend.into(),
                    });
                }
                Gap::RiscV(branch, target) => {
                    branch.write(&mut out);
                    let (field, offset) = branch.field();
                    let (offset, kind) = (start as u64 + offset, FixupKind::RiscV(field));
                    fixups.push(Fixup { offset, kind, target, minus: None, addend: 0 });
                }
                Gap::Padding { is_code: true, .. } => {
                    architecture.write_nops(&mut out, end - start)
                }
                Gap::Padding { .. } | Gap::Zeros(_) => out.resize(end, 0),
            }
        }
        out.extend_from_slice(&self.bytes[copied..]);
        Ok((out, fixups))
    }
}

impl Branch {
    fn form(&self, is_long: bool) -> &BranchForm {
        if is_long { &self.long } else { &self.short }
    }
}
