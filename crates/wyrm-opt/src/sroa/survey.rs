//! Finds how each stack object is accessed.

use std::ops::Range;

use smallvec::SmallVec;
use wyrm_ir::{Block, Cfg, Flags, Function, IdVec, Module, Opcode, Type, Value, define_id};

/// A load or store of an aggregate with more members than this, at all depths, is not split.
const MAX_MEMBERS: u64 = 32;

define_id! {
    pub(super) struct SlotId = "slot";
}

/// An `alloca` of fixed size.
#[derive(Default)]
pub(super) struct Slot {
    pub size: u32,
    /// It cannot be replaced.
    pub stays: bool,
    pub fields: SmallVec<[Field; 2]>,
    /// The parts that copies read.
    pub copied: Vec<Range<u32>>,
    pub has_bulk_access: bool,
    /// Its place among all pieces, once it is cut.
    pub pieces: Range<u32>,
}

/// Some bytes of a slot, as a scalar or a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Field {
    pub start: u32,
    pub end: u32,
    pub ty: Type,
}

/// A position in a slot.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub slot: SlotId,
    pub offset: u32,
}

/// A copy from one slot to another.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub to: Place,
    pub from: Place,
    pub size: u32,
}

pub(super) struct Survey<'a> {
    module: &'a Module,
    pub slots: IdVec<SlotId, Slot>,
    pub transfers: Vec<Transfer>,
    places: IdVec<Value, Option<Place>>,
}

pub(super) fn has_candidates(f: &Function) -> bool {
    f.insts(Block::ENTRY).iter().any(|&inst| f.opcode(inst) == Opcode::Alloca)
}

impl<'a> Survey<'a> {
    pub fn new(module: &'a Module, f: &Function, cfg: &Cfg) -> Self {
        let places = IdVec::filled(None, f.value_count());
        let mut survey = Self { module, slots: IdVec::default(), transfers: Vec::new(), places };
        // A phi can name an address that comes later.
        let mut phis = Vec::new();
        for &block in cfg.order() {
            for &inst in f.insts(block) {
                match f.opcode(inst) {
                    Opcode::Phi => phis.extend(f.ty(inst).is_ptr().then_some(inst)),
                    Opcode::Alloca if block == Block::ENTRY => survey.add_slot(f, inst),
                    _ => survey.visit(f, inst),
                }
            }
        }
        phis.into_iter().for_each(|phi| survey.keep_all(f.operands(phi)));
        survey
    }

    /// Where `pointer` points, if that is into a slot that can be replaced.
    #[inline]
    pub fn place(&self, pointer: Value) -> Option<Place> {
        self.places.get(pointer).copied().flatten().filter(|place| !self.slots[place.slot].stays)
    }

    fn add_slot(&mut self, f: &Function, alloca: Value) {
        if let Some(size) = f.as_u64(f[alloca].arg(0)).filter(|&size| size < 1 << 30) {
            let slot = self.slots.push(Slot { size: size as u32, ..Slot::default() });
            self.places[alloca] = Some(Place { slot, offset: 0 });
        }
    }

    #[inline]
    fn keep_all(&mut self, pointers: &[Value]) {
        for &pointer in pointers {
            if let Some(place) = self.places[pointer] {
                self.slots[place.slot].stays = true;
            }
        }
    }

    #[inline]
    fn visit(&mut self, f: &Function, value: Value) {
        let inst = &f[value];
        match inst.opcode {
            Opcode::Load if inst.is_simple_access() => self.access(inst.arg(0), inst.ty),
            Opcode::Store if inst.is_simple_access() => {
                self.keep_all(&[inst.arg(1)]);
                self.access(inst.arg(0), f.ty(inst.arg(1)));
            }
            Opcode::PtrAdd => {
                let Some(Place { slot, offset }) = self.places[inst.arg(0)] else { return };
                let moved = (f.as_i64(inst.arg(1)))
                    .and_then(|index| index.checked_mul(inst.scale().into()))
                    .and_then(|distance| offset.checked_add_signed(distance.try_into().ok()?));
                self.places[value] = moved.map(|offset| Place { slot, offset });
                self.slots[slot].stays |= moved.is_none();
            }
            Opcode::MemCopy | Opcode::MemMove | Opcode::MemSet
                if !inst.flags.contains(Flags::VOLATILE)
                    && (inst.opcode != Opcode::MemSet || f.as_u64(inst.arg(1)).is_some())
                    && let Some(size) = f.as_u64(inst.arg(2)) =>
            {
                self.bulk_access(inst.arg(0), inst.arg(1), size);
            }
            _ if inst.intrinsic().is_some_and(|which| which.is_lifetime_marker()) => {}
            _ => self.keep_all(f.operands(value)),
        }
    }

    /// The place of `size` bytes at `pointer`. A slot that they do not fit in stays.
    #[inline]
    fn bounded(&mut self, pointer: Value, size: u64) -> Option<Place> {
        let place = self.places[pointer]?;
        let slot = &mut self.slots[place.slot];
        slot.stays |= size.saturating_add(place.offset.into()) > slot.size.into();
        (!slot.stays).then_some(place)
    }

    #[inline]
    fn access(&mut self, pointer: Value, ty: Type) {
        if self.places[pointer].is_some()
            && let Some(place) = self.bounded(pointer, self.module.types.store_size(ty))
        {
            self.add_fields(place, ty, &mut { MAX_MEMBERS });
        }
    }

    fn add_fields(&mut self, place: Place, ty: Type, budget: &mut u64) {
        let (types, slot) = (&self.module.types, &mut self.slots[place.slot]);
        if !ty.is_aggregate() {
            let field =
                Field { start: place.offset, end: place.offset + ty.bits().div_ceil(8), ty };
            if slot.fields.last() != Some(&field) {
                slot.fields.push(field);
            }
            return;
        }
        let count = types.member_count(ty);
        let Some(left) = budget.checked_sub(count) else { return slot.stays = true };
        *budget = left;
        for (member, offset) in (0..count).filter_map(|index| types.member(ty, index)) {
            self.add_fields(
                Place { offset: place.offset + offset as u32, ..place },
                member,
                budget,
            );
        }
    }

    fn bulk_access(&mut self, destination: Value, source: Value, size: u64) {
        let (to, from) = (self.bounded(destination, size), self.bounded(source, size));
        let size = size as u32;
        for place in to.into_iter().chain(from) {
            self.slots[place.slot].has_bulk_access = true;
        }
        if let Some(from) = from {
            self.slots[from.slot].copied.push(from.offset..from.offset + size);
            self.transfers.extend(to.map(|to| Transfer { to, from, size }));
        }
    }
}
