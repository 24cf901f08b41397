//! Cuts each stack object into the pieces that become variables.
//!
//! Overlapping fields share a piece, as the members of a union do. An integer field that spans
//! others, as when a small struct is passed in a register, is cut at their edges instead. Bytes
//! that are only copied get integer pieces, and bytes that nothing reads get none.

use smallvec::SmallVec;
use wyrm_ir::{IdVec, Type, define_id};

use super::survey::{Field, Place, Slot, Survey};

/// A copy or a fill becomes one access for each piece, so this bounds the growth of code.
const MAX_COPIED_PIECES: usize = 48;
/// More untyped bytes than this are better copied in bulk than held in registers.
const MAX_FILLER_BYTES: u32 = 48;
const MAX_UNION_BYTES: u32 = 64;

define_id! {
    pub(super) struct Piece = "piece";
}

type Fields = SmallVec<[Field; 8]>;

pub(super) fn cut(survey: &mut Survey) -> IdVec<Piece, Field> {
    survey.slots.as_mut_slice().iter_mut().for_each(tidy);
    // Slots that are copied to one another should be cut alike.
    let transfers = std::mem::take(&mut survey.transfers);
    for transfer in transfers.iter().chain(transfers.iter().rev()) {
        share_fields(survey, transfer.from, transfer.to, transfer.size);
        share_fields(survey, transfer.to, transfer.from, transfer.size);
    }
    let mut all = IdVec::with_capacity(survey.slots.len());
    for slot in survey.slots.as_mut_slice().iter_mut().filter(|slot| !slot.stays) {
        let start = all.len() as u32;
        if let ([field], []) = (&slot.fields[..], &slot.copied[..]) {
            all.push(*field);
        } else if let Some(pieces) = pieces_of(slot) {
            pieces.into_iter().for_each(|piece| _ = all.push(piece));
        } else {
            slot.stays = true;
        }
        slot.pieces = start..all.len() as u32;
    }
    all
}

/// Sorts fields by their start, the widest first, and drops repeats.
fn tidy(slot: &mut Slot) {
    if slot.fields.len() > 1 {
        slot.fields.sort_unstable_by_key(|field| (field.start, !field.end, field.ty.raw()));
        slot.fields.dedup();
    }
}

fn share_fields(survey: &mut Survey, from: Place, to: Place, size: u32) {
    let is_small = |slot: &Slot| !slot.stays && slot.fields.len() <= MAX_COPIED_PIECES;
    if !is_small(&survey.slots[from.slot]) || !is_small(&survey.slots[to.slot]) {
        return;
    }
    let moved = |position| position - from.offset + to.offset;
    let shared: Fields = (survey.slots[from.slot].fields.iter())
        .filter(|field| field.start >= from.offset && field.end <= from.offset + size)
        .map(|field| Field { start: moved(field.start), end: moved(field.end), ty: field.ty })
        .filter(|field| !survey.slots[to.slot].fields.contains(field))
        .collect();
    if !shared.is_empty() {
        survey.slots[to.slot].fields.extend(shared);
        tidy(&mut survey.slots[to.slot]);
    }
}

fn pieces_of(slot: &mut Slot) -> Option<Fields> {
    let mut pieces = Fields::new();
    let mut spanned = std::mem::take(&mut slot.copied);
    for (index, field) in slot.fields.iter().enumerate() {
        let next = slot.fields[index..].iter().find(|next| next.start > field.start);
        if field.ty.is_int() && next.is_some_and(|next| next.start < field.end) {
            spanned.push(field.start..field.end);
            continue;
        }
        match pieces.last_mut() {
            Some(piece) if field.start < piece.end => *piece = union(*piece, *field)?,
            _ => pieces.push(*field),
        }
    }
    // A copy or a wider field takes whole bytes, also those that are an `i1` on some other path.
    for piece in pieces.iter_mut().filter(|piece| !spanned.is_empty() && !is_whole_bytes(piece)) {
        piece.ty = Type::int(8 * (piece.end - piece.start));
    }
    spanned.sort_unstable_by_key(|range| range.start);
    let (mut position, mut filler, typed) = (0, 0, pieces.len());
    for range in spanned {
        position = position.max(range.start);
        while position < range.end {
            let next = pieces[..typed].partition_point(|piece| piece.end <= position);
            let limit = pieces[..typed].get(next).map_or(range.end, |piece| piece.start);
            if limit <= position {
                position = pieces[next].end;
                continue;
            }
            let room = limit.min(range.end) - position;
            let size = 1 << room.ilog2().min(position.trailing_zeros()).min(3);
            filler = Some(filler + size).filter(|&bytes| bytes <= MAX_FILLER_BYTES)?;
            pieces.push(Field { start: position, end: position + size, ty: Type::int(8 * size) });
            position += size;
        }
    }
    pieces.sort_unstable_by_key(|piece| piece.start);
    (!slot.has_bulk_access || pieces.len() <= MAX_COPIED_PIECES).then_some(pieces)
}

fn is_whole_bytes(field: &Field) -> bool {
    field.ty.bits().is_multiple_of(8)
}

/// The piece for two overlapping fields: a vector if one covers both, and else an integer.
fn union(a: Field, b: Field) -> Option<Field> {
    let (start, end) = (a.start, a.end.max(b.end));
    let covers = |field: &Field| is_whole_bytes(field) && (field.start, field.end) == (start, end);
    let vector = [a, b].into_iter().find(|field| field.ty.is_vector() && covers(field));
    let ty = vector.map_or(Type::int(8 * (end - start)), |field| field.ty);
    (end - start <= MAX_UNION_BYTES).then_some(Field { start, end, ty })
}
