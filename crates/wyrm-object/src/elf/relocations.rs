//! Decides for each fixup whether its value is known now, and if not, what to tell the linker.

use crate::contents::{Contents, Location};
use crate::error::Error;
use crate::fixup::{Fixup, FixupKind, SymbolId, Target};
use crate::symbol::SymbolKind;

/// What a relocation's address is counted from.
#[derive(Debug, Clone, Copy)]
pub(super) enum Anchor {
    Section(usize),
    Symbol(SymbolId),
}

pub(super) struct Relocation {
    pub offset: u64,
    pub kind: FixupKind,
    pub anchor: Anchor,
    pub addend: i64,
}

/// Either stores the value in `field` or returns a relocation. The fixup belongs to `chunk`, and
/// its offset counts from `base`.
pub(super) fn resolve(
    contents: &Contents<'_>,
    chunk: usize,
    base: Location,
    fixup: &Fixup,
    field: &mut [u8],
) -> Result<Option<Relocation>, Error> {
    let Fixup { mut kind, mut addend, .. } = *fixup;
    let offset = base.offset + fixup.offset;
    let target = contents.locate(chunk, fixup.target)?;
    let distance = |to: u64, from: u64| to.wrapping_sub(from) as i64;

    if let Some(minus) = fixup.minus {
        let minus = contents.locate(chunk, minus)?.ok_or(Error::DifferenceAcrossSections)?;
        if let Some(target) = target.filter(|target| target.section == minus.section) {
            return kind
                .store(addend.wrapping_add(distance(target.offset, minus.offset)), field)
                .map(|()| None);
        }
        if minus.section != base.section {
            return Err(Error::DifferenceAcrossSections);
        }
        kind = FixupKind::relative(kind.size());
        addend = addend.wrapping_add(distance(offset, minus.offset));
    }

    let (anchor, addend) = match (fixup.target, target) {
        (Target::Symbol(symbol), _)
            if target.is_none_or(|target| needs_symbol(contents, symbol, target, kind, addend)) =>
        {
            (Anchor::Symbol(symbol), addend)
        }
        (_, None) => return Err(Error::UnboundLabel),
        (_, Some(target)) if target.section == base.section && kind.is_distance() => {
            return kind
                .store(addend.wrapping_add(distance(target.offset, offset)), field)
                .map(|()| None);
        }
        (_, Some(target)) => {
            (Anchor::Section(target.section), addend.wrapping_add_unsigned(target.offset))
        }
    };
    Ok(Some(Relocation { offset, kind, anchor, addend }))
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
