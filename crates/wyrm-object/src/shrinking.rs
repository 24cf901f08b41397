//! Code that the linker may shorten, as that of RISC-V may be.
//!
//! A distance across such a place is not final, so it is left to the linker: in branches, in
//! differences of labels, and in the steps of unwinding rules and line tables.

use crate::fixup::{Fixup, FixupKind, SymbolId, Target};

/// The offsets at which the linker may remove bytes, in order.
#[derive(Debug, Default, Clone)]
pub struct Shrinks(Vec<u64>);

impl Shrinks {
    /// For code with no such place.
    pub const NONE: Self = Self(Vec::new());

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds offsets that come after those so far.
    pub fn extend(&mut self, start: u64, offsets: impl IntoIterator<Item = u64>) {
        self.0.extend(offsets.into_iter().map(|offset| start + offset));
    }

    pub fn offsets(&self) -> impl Iterator<Item = u64> {
        self.0.iter().copied()
    }

    /// Numbers the stretches of code within which distances are final.
    #[inline]
    pub fn stretch(&self, offset: u64) -> usize {
        self.0.partition_point(|&place| place < offset)
    }

    /// Whether the distance between two offsets may change.
    #[inline]
    pub fn separate(&self, a: u64, b: u64) -> bool {
        !self.is_empty() && self.stretch(a) != self.stretch(b)
    }
}

/// Instructions that step through one function's code, for an unwinder or a debugger.
#[derive(Debug, Default)]
pub struct Script {
    pub bytes: Vec<u8>,
    /// The size of the code is not final.
    pub is_open: bool,
    holes: Vec<Hole>,
}

/// A field for an offset in the code, or for its distance from another.
#[derive(Debug)]
struct Hole {
    at: usize,
    size: usize,
    from: Option<u64>,
    to: u64,
}

impl Script {
    /// Appends the unwinding instruction that moves on between two offsets. `is_open` says that
    /// their distance may shrink.
    #[inline]
    pub fn advance(&mut self, from: u64, to: u64, is_open: bool) {
        let distance = (to - from) as u32;
        let (opcode, size) = match distance {
            0 => return,
            1..0x40 if !is_open => (0x40 | distance as u8, 0),
            1..0x100 => (0x02, 1),
            0x100..0x1_0000 => (0x03, 2),
            _ => (0x04, 4),
        };
        self.bytes.push(opcode);
        if is_open {
            self.hole(size, Some(from), to);
        } else {
            self.bytes.extend_from_slice(&distance.to_le_bytes()[..size]);
        }
    }

    pub(crate) fn hole(&mut self, size: usize, from: Option<u64>, to: u64) {
        self.holes.push(Hole { at: self.bytes.len(), size, from, to });
        self.bytes.resize(self.bytes.len() + size, 0);
    }

    /// The fixups for a copy at `offset` that describes the code at `start`.
    pub(crate) fn fixups(&self, offset: usize, start: SymbolId) -> impl Iterator<Item = Fixup> {
        let place = move |offset: u64| Target::After(start, offset as u32);
        self.holes.iter().map(move |hole| Fixup {
            offset: (offset + hole.at) as u64,
            kind: FixupKind::absolute(hole.size),
            target: place(hole.to),
            minus: hole.from.map(place),
            addend: 0,
        })
    }
}
