//! Decides for each fixup whether its value is known now, and if not, what to tell the linker.

use object::elf;

use crate::contents::{Contents, Location};
use crate::error::Error;
use crate::fixup::riscv::{self, RvField};
use crate::fixup::{Fixup, FixupKind, SymbolId, Target};
use crate::symbol::SymbolKind;

/// What a relocation's address is counted from.
#[derive(Debug, Clone, Copy)]
pub(super) enum Anchor {
    Nothing,
    Section(usize),
    Symbol(SymbolId),
    /// A local symbol made for this place. A linker that shortens code moves only symbols.
    Place(Location),
}

pub(super) struct Relocation {
    pub offset: u64,
    pub kind: elf::RelocationType,
    pub anchor: Anchor,
    pub addend: i64,
}

/// Either stores the value in `field` or adds relocations to `out`. The fixup belongs to `chunk`,
/// and its offset counts from `base`.
pub(super) fn resolve(
    contents: &Contents<'_>,
    chunk: usize,
    base: Location,
    fixup: &Fixup,
    field: &mut [u8],
    out: &mut Vec<Relocation>,
) -> Result<(), Error> {
    let Fixup { mut kind, mut addend, .. } = *fixup;
    let (architecture, offset) = (contents.architecture, base.offset + fixup.offset);
    let here = Location { offset, ..base };
    let target = contents.locate(chunk, fixup.target)?;
    let distance = |from| contents.distance(from, target?);
    let mut add = |kind, (anchor, addend)| out.push(Relocation { offset, kind, anchor, addend });
    if kind == FixupKind::RiscV(RvField::Padding) {
        add(elf::R_RISCV_ALIGN, (Anchor::Nothing, addend));
        return Ok(());
    } else if let Some(minus) = fixup.minus {
        let start = contents.locate(chunk, minus)?;
        if let Some(distance) = start.and_then(distance) {
            return kind.store(addend.wrapping_add(distance), field);
        }
        match start.and_then(|start| contents.distance(start, here)) {
            Some(distance) if !architecture.relaxes() || kind.size() == 4 => {
                (kind, addend) = (FixupKind::relative(kind.size()), addend.wrapping_add(distance));
            }
            _ if architecture.relaxes() => {
                let [sum, difference] = riscv::difference(kind.size());
                add(sum, anchor(contents, (fixup.target, target), kind, addend)?);
                add(difference, anchor(contents, (minus, start), kind, 0)?);
                return Ok(());
            }
            _ => return Err(Error::DifferenceAcrossSections),
        }
    }
    let binds_early = match (fixup.target, target) {
        (Target::Symbol(symbol), Some(place)) => {
            !needs_symbol(contents, symbol, place, kind, addend)
        }
        _ => true,
    };
    if kind.is_distance()
        && binds_early
        && let Some(distance) = distance(here)
    {
        return kind.store(addend.wrapping_add(distance), field);
    }
    let relocation = architecture.elf_relocation(kind)?;
    add(relocation, anchor(contents, (fixup.target, target), kind, addend)?);
    if let FixupKind::Relaxable(_) = kind {
        add(elf::R_RISCV_RELAX, (Anchor::Nothing, 0));
    }
    Ok(())
}

/// How a relocation names a target that is at `place`, and its addend from there.
fn anchor(
    contents: &Contents<'_>,
    (target, place): (Target, Option<Location>),
    kind: FixupKind,
    addend: i64,
) -> Result<(Anchor, i64), Error> {
    let may_move = |place: Location| {
        contents.architecture.relaxes() && contents.sections[place.section].is_code()
    };
    let is_named =
        |symbol, place| may_move(place) || needs_symbol(contents, symbol, place, kind, addend);
    Ok(match (target, place) {
        (Target::Symbol(symbol), _) if place.is_none_or(|place| is_named(symbol, place)) => {
            (Anchor::Symbol(symbol), addend)
        }
        (_, None) => return Err(Error::UnboundLabel),
        (_, Some(place)) if may_move(place) => (Anchor::Place(place), addend),
        (_, Some(place)) => {
            (Anchor::Section(place.section), addend.wrapping_add_unsigned(place.offset))
        }
    })
}

/// Whether a reference to a defined symbol must name it, rather than a place in its section.
fn needs_symbol(
    contents: &Contents<'_>,
    id: SymbolId,
    location: Location,
    kind: FixupKind,
    addend: i64,
) -> bool {
    let symbol = contents.symbol(id);
    // In a mergeable section the linker finds the entry by address, and the addend may point outside.
    !symbol.binding.is_local()
        || symbol.kind == SymbolKind::IndirectFunction
        || !kind.needs_only_address()
        || contents.sections[location.section].section.kind.is_mergeable()
            && (addend != 0 || kind.is_distance())
}
