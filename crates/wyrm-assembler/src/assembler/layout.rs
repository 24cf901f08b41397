//! Settles the size of every gap, and so the address of every label.
//!
//! Streams size their own branches and padding. A [`Filler`] is a gap whose size is an expression,
//! which may depend on the layout in turn, so the two are repeated until nothing changes.

use wyrm_object::{Gap, Label, Position, Shrinks, write_sleb128, write_uleb128};

use super::Assembler;
use crate::error::Fault;
use crate::evaluate::{Evaluator, MAX_CHAIN, Stage};
use crate::expression::Expr;
use crate::sections::Place;
use crate::source::Location;
use crate::symbols::{Symbols, Value};

/// Real code settles in two or three rounds.
const MAX_ROUNDS: usize = 50;
/// The largest section. Only one that holds nothing but zeros can be near it.
pub(crate) const MAX_SECTION_SIZE: u64 = 1 << 47;

/// The low `size` bytes of `value`, repeated.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pattern {
    pub value: u64,
    pub size: usize,
}

impl Pattern {
    pub fn byte(value: i64) -> Self {
        Self { value: value as u64 & 0xff, size: 1 }
    }

    pub fn fill(self, bytes: &mut [u8]) {
        let unit = self.value.to_le_bytes();
        bytes.iter_mut().zip(unit[..self.size].iter().cycle()).for_each(|(byte, &it)| *byte = it);
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Filling {
    /// A gap that the stream sizes.
    Padding(Pattern),
    Repeated {
        count: Expr,
        pattern: Pattern,
    },
    /// As much as it takes to reach an offset in the section.
    UpTo {
        end: Expr,
        pattern: Pattern,
    },
    Leb128 {
        value: Expr,
        is_signed: bool,
    },
}

/// A gap whose size or contents are decided after the source has been read.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Filler {
    pub place: Place,
    pub filling: Filling,
    pub location: Location,
}

pub(crate) fn write_leb128(out: &mut Vec<u8>, value: i64, is_signed: bool) {
    if is_signed { write_sleb128(out, value) } else { write_uleb128(out, value as u64) }
}

/// Stores a number in all of `bytes`, which may be more than it needs.
fn store_leb128(bytes: &mut [u8], value: i64, is_signed: bool) {
    let mut rest = if is_signed { i128::from(value) } else { i128::from(value as u64) };
    let length = bytes.len();
    for (index, byte) in bytes.iter_mut().enumerate() {
        *byte = rest as u8 & 0x7f | u8::from(index + 1 < length) << 7;
        rest >>= 7;
    }
}

impl Assembler<'_> {
    pub(crate) fn push_filler(&mut self, gap: Gap, filling: Filling) {
        self.fillers.push(Filler { place: self.sections.here(), filling, location: self.location });
        self.stream().push_gap(gap);
    }

    pub(crate) fn lay_out(&mut self) -> Result<(), Fault> {
        for _ in 0..MAX_ROUNDS {
            self.place_subsections()?;
            if !self.resize_fillers()? {
                return Ok(());
            }
        }
        Err("this size depends on itself, and does not settle".into())
    }

    fn place_subsections(&mut self) -> Result<(), Fault> {
        for section in &mut self.sections.sections {
            (section.size, section.shrinks) = (0, Shrinks::NONE);
            for &(_, index) in &section.subsections {
                let subsection = &mut self.sections.subsections[index as usize];
                subsection.stream.relax(|label| near_position(&self.symbols, label, index));
                subsection.start = section.size.next_multiple_of(subsection.alignment);
                subsection.size = subsection.stream.offset(subsection.stream.position());
                if self.conventions.architecture.relaxes() {
                    section.shrinks.extend(subsection.start, subsection.stream.shrinks());
                }
                section.size = subsection.start.saturating_add(subsection.size);
                if section.size > MAX_SECTION_SIZE {
                    return Err("a section is too large".into());
                }
            }
        }
        Ok(())
    }

    /// Returns whether any size changed. A fault counts only once the others have settled.
    fn resize_fillers(&mut self) -> Result<bool, Fault> {
        let mut evaluator = self.evaluator(Stage::LaidOut);
        let (mut changes, mut first_fault, mut scratch) = (Vec::new(), None, Vec::new());
        // How far the changes so far move what follows them in each subsection.
        let mut shifts = vec![0i64; self.sections.subsections.len()];
        for filler in &self.fillers {
            let (old, shift) =
                (self.size_of(filler), &mut shifts[filler.place.subsection as usize]);
            match self.wanted_size(filler, *shift, &mut evaluator, &mut scratch) {
                Ok(size) if size == old => {}
                Ok(size) => {
                    *shift = shift.saturating_add(size as i64 - old as i64);
                    changes.push((*filler, size));
                }
                Err(fault) => _ = first_fault.get_or_insert((filler.location, fault)),
            }
        }
        for &(Filler { place, location, .. }, size) in &changes {
            self.sections.subsections[place.subsection as usize]
                .stream
                .resize_gap(place.position, size);
            self.location = location;
        }
        match first_fault {
            Some((location, fault)) if changes.is_empty() => {
                self.location = location;
                Err(fault)
            }
            _ => Ok(!changes.is_empty()),
        }
    }

    fn size_of(&self, filler: &Filler) -> u64 {
        let Place { subsection, position } = filler.place;
        self.sections.subsections[subsection as usize].stream.gap_size(position)
    }

    fn wanted_size(
        &self,
        filler: &Filler,
        shift: i64,
        evaluator: &mut Evaluator<'_>,
        scratch: &mut Vec<u8>,
    ) -> Result<u64, Fault> {
        let size = match filler.filling {
            Filling::Padding(_) => return Ok(self.size_of(filler)),
            // These only grow, or two of them could take turns for ever.
            Filling::Leb128 { value, is_signed } => {
                scratch.clear();
                write_leb128(scratch, evaluator.constant(value)?, is_signed);
                return Ok(self.size_of(filler).max(scratch.len() as u64));
            }
            Filling::Repeated { count, pattern } => {
                evaluator.constant(count)?.saturating_mul(pattern.size as i64)
            }
            Filling::UpTo { end, .. } => {
                let (section, start) = self.sections.address(filler.place);
                let distance = match evaluator.evaluate(end)?.address() {
                    Some(end) if end.area == section as u64 => {
                        end.offset.wrapping_sub(start) as i64
                    }
                    _ => {
                        evaluator.constant(end)?.saturating_sub(start as i64).saturating_sub(shift)
                    }
                };
                if distance < 0 {
                    return Err("the location cannot move backward".into());
                }
                distance
            }
        };
        checked_size(size)
    }

    /// Writes a filler into the bytes of its subsection, which lack any trailing zeros.
    pub(crate) fn fill(&self, filler: &Filler, bytes: &mut Vec<u8>) -> Result<(), Fault> {
        let Place { subsection, position } = filler.place;
        let start = self.sections.subsections[subsection as usize].stream.offset(position);
        let end = start + self.size_of(filler);
        let mut field = || {
            u32::try_from(end).map_err(|_| wyrm_object::Error::TooLarge.to_string())?;
            bytes.resize(bytes.len().max(end as usize), 0);
            Ok::<_, Fault>(start as usize..end as usize)
        };
        match filler.filling {
            Filling::Leb128 { value, is_signed } => {
                let (field, value) = (field()?, self.evaluator(Stage::Linked).constant(value)?);
                store_leb128(&mut bytes[field], value, is_signed);
            }
            Filling::Padding(pattern)
            | Filling::Repeated { pattern, .. }
            | Filling::UpTo { pattern, .. } => {
                if pattern.value != 0 {
                    let field = field()?;
                    pattern.fill(&mut bytes[field]);
                }
            }
        }
        Ok(())
    }
}

pub(crate) fn checked_size(size: i64) -> Result<u64, Fault> {
    let size = u64::try_from(size).ok().filter(|&size| size <= MAX_SECTION_SIZE);
    size.ok_or_else(|| "the size is negative or too large".into())
}

/// Where a branch to this symbol leads, if that is certain and in this subsection.
fn near_position(symbols: &Symbols, mut id: Label, subsection: u32) -> Option<Position> {
    let (mut distance, mut is_named) = (0i64, false);
    for _ in 0..MAX_CHAIN {
        if !is_named && symbols[id].binds_late() {
            return None;
        }
        is_named |= !symbols.name(id).is_empty();
        match symbols[id].value {
            Value::Label(place) if place.subsection == subsection => {
                return place.position.plus(distance);
            }
            Value::Equated(expr) => {
                (id, distance) = (expr.symbol?, distance.wrapping_add(expr.number))
            }
            _ => return None,
        }
    }
    None
}
