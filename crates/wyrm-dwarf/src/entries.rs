//! The tree of debugging information entries, and its encoding.
//!
//! An entry can be named before it is written, and entries can be written in any order. Their
//! attributes go straight into one shared buffer, from which they are copied in the order of the tree.

use std::ops::Range;

use gimli::constants::{self as dw, DwAt, DwForm, DwTag};
use rustc_hash::FxHashMap;
use wyrm_ir::{IdVec, define_id};
use wyrm_object::write_uleb128;

use crate::Error;
use crate::buffer::Buffer;

define_id! {
    pub struct EntryId = "entry";
}

impl EntryId {
    pub const UNIT: Self = Self(0);
    /// In a link between entries, where the unit can never be.
    const NONE: Self = Self::UNIT;
}

/// Orders the children of an entry. Those of equal rank stay in the order in which they came.
pub type Rank = u16;
pub const LAST: Rank = Rank::MAX;

#[derive(Clone, Default)]
struct Entry {
    shape: u32,
    bytes: Range<u32>,
    holes: Range<u32>,
    references: Range<u32>,
    first_child: EntryId,
    last_child: EntryId,
    next: EntryId,
    rank: Rank,
}

#[derive(Default)]
pub struct Entries {
    entries: IdVec<EntryId, Entry>,
    data: Buffer,
    /// The fields of `data` that hold the offset of an entry.
    references: Vec<(u32, EntryId)>,
    /// The entry that is being written, and its tag followed by its attributes and their forms.
    current: EntryId,
    shape: Vec<u8>,
    shapes: FxHashMap<Box<[u8]>, u32>,
}

impl Entries {
    pub fn with_capacity(count: usize) -> Self {
        let data =
            Buffer { bytes: Vec::with_capacity(12 * count), holes: Vec::with_capacity(count) };
        let (entries, references) = (IdVec::with_capacity(count), Vec::with_capacity(count));
        Self { entries, data, references, ..Self::default() }
    }

    #[inline]
    pub fn reserve(&mut self) -> EntryId {
        self.entries.push(Entry::default())
    }

    /// Starts on the attributes of an entry, which is not the unit.
    #[inline]
    pub fn begin(&mut self, id: EntryId, tag: DwTag, parent: EntryId, rank: Rank) {
        self.begin_unlinked(id, tag);
        self.entries[id].rank = rank;
        let Entry { first_child, last_child, .. } = self.entries[parent];
        let (mut before, mut after) = (last_child, EntryId::NONE);
        if last_child != EntryId::NONE && self.entries[last_child].rank > rank {
            (before, after) = (EntryId::NONE, first_child);
            while self.entries[after].rank <= rank {
                (before, after) = (after, self.entries[after].next);
            }
        } else {
            self.entries[parent].last_child = id;
        }
        self.entries[id].next = after;
        match before {
            EntryId::NONE => self.entries[parent].first_child = id,
            _ => self.entries[before].next = id,
        }
    }

    #[inline]
    pub fn begin_unlinked(&mut self, id: EntryId, tag: DwTag) {
        self.end();
        self.current = id;
        self.shape.extend(tag.0.to_le_bytes());
        let entry = &mut self.entries[id];
        entry.bytes.start = self.data.position();
        entry.holes.start = self.data.holes.len() as u32;
        entry.references.start = self.references.len() as u32;
    }

    fn end(&mut self) {
        if self.shape.is_empty() {
            return;
        }
        let entry = &mut self.entries[self.current];
        entry.bytes.end = self.data.position();
        entry.holes.end = self.data.holes.len() as u32;
        entry.references.end = self.references.len() as u32;
        entry.shape = self.shapes.get(&self.shape[..]).copied().unwrap_or_else(|| {
            let number = self.shapes.len() as u32;
            *self.shapes.entry(self.shape[..].into()).or_insert(number)
        });
        self.shape.clear();
    }

    /// Adds an attribute, whose value the caller appends.
    #[inline]
    pub fn attribute(&mut self, name: DwAt, form: DwForm) -> &mut Buffer {
        write_uleb128(&mut self.shape, name.0.into());
        self.shape.push(form.0 as u8);
        &mut self.data
    }

    #[inline]
    pub fn flag(&mut self, name: DwAt, is_set: bool) {
        if is_set {
            self.attribute(name, dw::DW_FORM_flag_present);
        }
    }

    #[inline]
    pub fn number(&mut self, name: DwAt, number: impl Into<u64>) {
        self.attribute(name, dw::DW_FORM_udata).unsigned(number);
    }

    /// Leaves the attribute out if it is zero.
    #[inline]
    pub fn nonzero(&mut self, name: DwAt, number: u64) {
        if number != 0 {
            self.number(name, number);
        }
    }

    /// An integer of 128 bits, which must be extended as its signedness says.
    pub fn integer(&mut self, name: DwAt, bits: i128, is_signed: bool) {
        match (i64::try_from(bits), u64::try_from(bits)) {
            (Ok(number), _) if is_signed => self.attribute(name, dw::DW_FORM_sdata).signed(number),
            (_, Ok(number)) if !is_signed => self.number(name, number),
            _ => {
                let out = self.attribute(name, dw::DW_FORM_block1);
                out.byte(16);
                out.bytes.extend(bits.to_le_bytes());
            }
        }
    }

    #[inline]
    pub fn reference(&mut self, name: DwAt, target: EntryId) {
        self.references.push((self.data.position(), target));
        self.attribute(name, dw::DW_FORM_ref4).bytes.extend([0; 4]);
    }

    pub fn expression(&mut self, name: DwAt, write: impl FnOnce(&mut Buffer)) {
        let mut expression = Buffer::default();
        write(&mut expression);
        let out = self.attribute(name, dw::DW_FORM_exprloc);
        out.unsigned(expression.position());
        out.append(&expression);
    }

    /// Appends the tree to the header of its unit, and returns the table of abbreviations.
    pub fn finish(mut self, out: &mut Buffer) -> Result<Buffer, Error> {
        self.end();
        let mut abbreviations = Abbreviations::new(&self.shapes);
        let mut offsets = IdVec::<EntryId, u32>::filled(0, self.entries.len());
        let mut references = Vec::with_capacity(self.references.len());
        out.bytes.reserve(self.data.bytes.len() + 2 * self.entries.len());
        out.holes.reserve(self.data.holes.len());
        let wide = |range: &Range<u32>| range.start as usize..range.end as usize;
        // The entries that are still to come after each of the open ones.
        let (mut next, mut open) = (Some(EntryId::UNIT), Vec::new());
        while let Some(id) = next {
            let entry = &self.entries[id];
            let has_children = entry.first_child != EntryId::NONE;
            offsets[id] = out.position();
            out.unsigned(abbreviations.code(entry.shape, has_children));
            for &(at, target) in &self.references[wide(&entry.references)] {
                references.push((at - entry.bytes.start + out.position(), target));
            }
            let (bytes, holes) = (wide(&entry.bytes), wide(&entry.holes));
            out.append_part(&self.data.bytes[bytes], &self.data.holes[holes], entry.bytes.start);
            open.extend(has_children.then_some(entry.next));
            let mut following = if has_children { entry.first_child } else { entry.next };
            while following == EntryId::NONE
                && let Some(outer) = open.pop()
            {
                out.byte(0);
                following = outer;
            }
            next = (following != EntryId::NONE).then_some(following);
        }
        if offsets.as_slice().contains(&0) {
            return Err(Error::CircularScope);
        }
        for (at, target) in references {
            out.bytes[at as usize..][..4].copy_from_slice(&offsets[target].to_le_bytes());
        }
        abbreviations.table.byte(0);
        Ok(abbreviations.table)
    }
}

/// Numbers the shapes in the order of their first use.
struct Abbreviations<'a> {
    /// Each shape, and its codes without and with children, which are zero until they are needed.
    shapes: Vec<(&'a [u8], [u32; 2])>,
    count: u32,
    table: Buffer,
}

impl<'a> Abbreviations<'a> {
    fn new(numbers: &'a FxHashMap<Box<[u8]>, u32>) -> Self {
        let mut shapes = vec![(&[][..], [0; 2]); numbers.len()];
        numbers.iter().for_each(|(shape, &number)| shapes[number as usize].0 = shape);
        Self { shapes, count: 0, table: Buffer::default() }
    }

    #[inline]
    fn code(&mut self, shape: u32, has_children: bool) -> u32 {
        let (shape, codes) = &mut self.shapes[shape as usize];
        let code = &mut codes[usize::from(has_children)];
        if *code == 0
            && let Some((&tag, attributes)) = shape.split_first_chunk()
        {
            self.count += 1;
            *code = self.count;
            self.table.unsigned(self.count);
            self.table.unsigned(u16::from_le_bytes(tag));
            self.table.byte(has_children.into());
            self.table.bytes.extend(attributes.iter().chain(&[0, 0]));
        }
        *code
    }
}
