//! Structures and unions, laid out as the System V ABI has it.

use wyrm_ir::target::Arch;
use wyrm_ir::{Align, define_id};
use wyrm_preprocess::{Name, Span};

use super::{Length, Type, TypeKind, Types};

define_id! {
    pub struct RecordId = "record";
}

define_id! {
    /// A member of one structure or union.
    pub struct FieldId = "field";
}

#[derive(Clone, Debug)]
pub struct Record {
    /// Empty if it has no tag.
    pub name: Name,
    pub span: Span,
    pub is_union: bool,
    pub is_complete: bool,
    /// A union that is passed as its first member is.
    pub is_transparent: bool,
    pub may_alias: bool,
    /// These three look into nested members too.
    pub has_const_member: bool,
    pub has_volatile_member: bool,
    pub has_flexible_array: bool,
    pub size: u64,
    pub align: Align,
    field_ids: [u32; 2],
}

impl Record {
    pub fn incomplete(name: Name, span: Span, is_union: bool) -> Self {
        Self {
            name,
            span,
            is_union,
            is_complete: false,
            is_transparent: false,
            may_alias: false,
            has_const_member: false,
            has_volatile_member: false,
            has_flexible_array: false,
            size: 0,
            align: Align::BYTE,
            field_ids: [0, 0],
        }
    }

    /// In order, with the unnamed bit-fields. Their ids are consecutive.
    #[inline]
    pub fn fields(
        &self,
    ) -> impl DoubleEndedIterator<Item = FieldId> + Clone + ExactSizeIterator + use<> {
        (self.field_ids[0]..self.field_ids[1]).map(FieldId)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Empty for an anonymous structure or union, and for a bit-field that is only padding.
    pub name: Name,
    pub span: Span,
    pub ty: Type,
    pub record: RecordId,
    /// In bytes. For a bit-field, where its storage starts.
    pub offset: u64,
    /// What `_Alignof` says of the member, after packing and attributes.
    pub align: Align,
    pub bit_field: Option<BitField>,
}

impl Field {
    #[inline]
    pub fn is_padding(&self) -> bool {
        self.name == Name::EMPTY && self.bit_field.is_some()
    }

    /// From the start of the record.
    pub fn bit_offset(&self) -> u64 {
        self.offset * 8 + self.bit_field.map_or(0, |bits| bits.shift.into())
    }
}

/// A bit-field is part of a little-endian integer, its storage, which overlaps no member other
/// than adjacent bit-fields and so may be read and written whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    pub width: u16,
    /// How many bits of the storage lie below the field.
    pub shift: u16,
    /// Not always a power of two.
    pub storage_bytes: u16,
}

/// A member as it was declared.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub name: Name,
    pub span: Span,
    pub ty: Type,
    pub width: Option<u16>,
    pub is_packed: bool,
    pub requested_align: Option<Align>,
}

/// What a record's attributes and the pragmas around it ask for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Packing {
    pub is_packed: bool,
    pub requested_align: Option<Align>,
    /// `#pragma pack`
    pub max_member_align: Option<Align>,
}

impl Types {
    /// Completes a record. Its size saturates, so the caller must compare it with the limit.
    pub fn lay_out(&mut self, id: RecordId, members: &[Member], packing: Packing) {
        let mut record = self[id].clone();
        record.align = packing.requested_align.unwrap_or(Align::BYTE);
        let first = self.fields.len() as u32;
        let mut end = 0u128;
        for member in members {
            let (start, align) = self.place(member, if record.is_union { 0 } else { end }, packing);
            end = end
                .max(start + member.width.map_or(u128::from(self.size(member.ty)) * 8, u128::from));
            if member.name != Name::EMPTY || member.width.is_none() || self.aligns_to_padding() {
                record.align = record.align.max(align);
            }
            self.note_member(&mut record, member.ty);
            let shift = (start % 8) as u16;
            let bit_field = member.width.map(|width| BitField {
                width,
                shift,
                storage_bytes: (shift + width).div_ceil(8),
            });
            let Member { name, span, ty, .. } = *member;
            let offset = (start / 8).min(super::MAX_OBJECT_SIZE.into()) as u64;
            self.fields.push(Field { name, span, ty, record: id, offset, align, bit_field });
        }
        let size = end.div_ceil(8).next_multiple_of(record.align.bytes().into());
        record.size = size.try_into().unwrap_or(u64::MAX);
        record.field_ids = [first, self.fields.len() as u32];
        record.is_complete = true;
        self.widen_storage(&record);
        self.records[id] = record;
    }

    /// The offset and the storage by which a volatile bit-field is accessed, if they are not its
    /// own. The AAPCS64 asks for the width of the declared type, where that touches no other member.
    pub fn volatile_storage(&self, id: FieldId) -> Option<(u64, BitField)> {
        let field = &self[id];
        let bits = field.bit_field.filter(|_| self.arch == Arch::AArch64)?;
        let (record, size) = (&self[field.record], self.size(field.ty));
        let start = field.bit_offset() / 8 / size * size;
        let (end, shift) = (start + size, (field.bit_offset() - 8 * start) as u16);
        let is_in_the_way = |other: &Field| match other.bit_field {
            Some(bits) => bits.width == 0 && (start + 1..end).contains(&other.offset),
            None => other.offset < end && start < other.offset + self.size(other.ty),
        };
        let fits = end <= record.size && u64::from(shift + bits.width) <= 8 * size;
        (fits && (record.is_union || !record.fields().any(|it| is_in_the_way(&self[it]))))
            .then_some((start, BitField { shift, storage_bytes: size as u16, ..bits }))
    }

    /// Whether a bit-field without a name adds to the alignment of its record.
    fn aligns_to_padding(&self) -> bool {
        self.arch == Arch::AArch64
    }

    /// The first bit of a member that may start at bit `end`, and its alignment.
    fn place(&self, member: &Member, end: u128, packing: Packing) -> (u128, Align) {
        let round_up = |align: Align| end.next_multiple_of(u128::from(align.bytes()) * 8);
        let natural = self.align(member.ty);
        let requested = member.requested_align.unwrap_or(Align::BYTE);
        if member.width == Some(0) {
            let align = natural.max(requested);
            return (round_up(align), if self.aligns_to_padding() { align } else { Align::BYTE });
        }
        let is_packed = member.is_packed || packing.is_packed;
        let limit = packing.max_member_align.unwrap_or(Align::MAX);
        let align = if is_packed { requested } else { natural.max(requested) }.min(limit);
        let Some(width) = member.width else { return (round_up(align), align) };

        // Under `#pragma pack` bit-fields straddle freely, and `packed` does not lower alignment.
        let has_pragma = packing.max_member_align.is_some();
        let align = if has_pragma { natural.max(requested).min(limit) } else { align };
        let straddles = end % (u128::from(align.bytes()) * 8) + u128::from(width)
            > u128::from(self.size(member.ty)) * 8;
        match member.requested_align {
            _ if straddles && !has_pragma && (!is_packed || member.requested_align.is_some()) => {
                (round_up(align), align)
            }
            Some(requested) if requested <= limit => (round_up(requested), align),
            _ => (end, align),
        }
    }

    fn note_member(&self, record: &mut Record, ty: Type) {
        let element = self.innermost_element(ty);
        record.has_const_member |= element.is_const();
        record.has_volatile_member |= element.is_volatile();
        record.has_flexible_array |= matches!(self.kind(ty), TypeKind::Array(_, Length::Unknown));
        if let Some(inner) = self.record(element) {
            record.has_const_member |= inner.has_const_member;
            record.has_volatile_member |= inner.has_volatile_member;
            record.has_flexible_array |= inner.has_flexible_array;
        }
    }

    /// Gives the bit-fields of each run the same, register-sized storage where there is room, so
    /// that accesses to neighbours can be combined.
    fn widen_storage(&mut self, record: &Record) {
        let fields = &mut self.fields.as_mut_slice()[record.field_ids[0] as usize..];
        let storage_end = |field: &Field| {
            let bits = field.bit_field.filter(|bits| bits.width > 0)?;
            Some(field.offset + u64::from(bits.storage_bytes))
        };
        let mut first = 0;
        while let Some(field) = fields.get(first) {
            let start = field.offset;
            let most = if record.is_union { 1 } else { usize::MAX };
            let ends = fields[first..].iter().take(most).map_while(storage_end);
            let (count, end) = ends
                .take_while(|end| end - start <= 8)
                .fold((0, start), |(count, _), end| (count + 1, end));
            let next = fields.get(first + count).filter(|_| !record.is_union);
            let room = next.map_or(record.size, |next| next.offset).saturating_sub(start);
            let bytes = Some((end - start).next_power_of_two()).filter(|&bytes| bytes <= room);
            for field in &mut fields[first..first + count] {
                if let Some(bits) = &mut field.bit_field {
                    bits.shift += (field.offset - start) as u16 * 8;
                    bits.storage_bytes = bytes.unwrap_or(end - start) as u16;
                    field.offset = start;
                }
            }
            first += count.max(1);
        }
    }
}
