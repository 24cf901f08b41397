//! Turns accesses to the pieces of stack objects into reads and writes of SSA variables.

use smallvec::SmallVec;
use wyrm_ir::debug::expression::FRAGMENT;
use wyrm_ir::debug::{Record, RecordKind};
use wyrm_ir::{Align, Block, Builder, Function, Grouped, IdVec, Inst, Module, Opcode, Type, Value};

use super::layout::Piece;
use super::survey::{Field, Place, SlotId, Survey};
use crate::ssa::SsaBuilder;
use crate::unit::Flow;

struct Rewriter<'a> {
    module: &'a Module,
    b: Builder<'a>,
    survey: &'a Survey<'a>,
    pieces: &'a IdVec<Piece, Field>,
    /// The instruction that is being rewritten.
    current: Value,
    latest: IdVec<Piece, Latest>,
    /// The value of a piece at the end of a block that writes it.
    definitions: Vec<(Piece, (Block, Value))>,
    /// A stand-in for the value of a piece at the start of a block.
    reads: Vec<(Piece, (Block, Value))>,
    /// The source variables that each piece is a part of. Empty without debug records.
    variables: IdVec<Piece, Vec<Record>>,
}

/// What a piece holds, in the last block that touched it.
#[derive(Clone, Copy)]
struct Latest {
    block: Block,
    value: Value,
    /// The block's entry in `definitions`, if it wrote the piece.
    definition: Option<u32>,
}

pub(super) fn run(
    module: &Module,
    f: &mut Function,
    flow: &Flow,
    survey: &Survey,
    pieces: &IdVec<Piece, Field>,
) {
    let untouched = Latest { block: Block::NONE, value: Value::NONE, definition: None };
    let mut rewriter = Rewriter {
        module,
        b: Builder::new(f, Block::ENTRY),
        survey,
        pieces,
        current: Value::NONE,
        latest: IdVec::filled(untouched, pieces.len()),
        definitions: Vec::with_capacity(2 * pieces.len()),
        reads: Vec::with_capacity(4 * pieces.len()),
        variables: IdVec::default(),
    };
    if rewriter.b.debug.has_records() {
        rewriter.take_declarations();
    }
    let mut insts = Vec::new();
    for &block in flow.cfg.order() {
        rewriter.b.block = block;
        rewriter.b.take_insts(block, &mut insts);
        for &inst in &insts {
            rewriter.visit(inst);
            rewriter.b.push(block, inst);
        }
    }
    rewriter.connect(flow);
}

impl Rewriter<'_> {
    #[inline]
    fn visit(&mut self, value: Value) {
        let inst = self.b[value];
        let place = |index| self.survey.place(inst.arg(index));
        (self.current, self.b.loc) = (value, inst.loc);
        match inst.opcode {
            Opcode::Load if let Some(place) = place(0) => {
                let loaded = self.load(place, inst.ty);
                return self.b.replace(value, loaded);
            }
            Opcode::Store if let Some(place) = place(0) => {
                let stored = self.b.resolve(inst.arg(1));
                self.store(place, stored);
            }
            Opcode::Alloca | Opcode::PtrAdd if self.survey.place(value).is_some() => {}
            Opcode::MemSet if let Some(place) = place(0) => self.fill(place, &inst),
            Opcode::MemCopy | Opcode::MemMove if place(0).or(place(1)).is_some() => {
                self.copy(&inst)
            }
            Opcode::Intrinsic
                if let Some(marker) = inst.intrinsic().filter(|i| i.is_lifetime_marker())
                    && let Some(place) = place(0) =>
            {
                if marker == wyrm_ir::Intrinsic::LifetimeStart && place.offset == 0 {
                    self.forget(place.slot);
                }
            }
            _ => return,
        }
        self.b.remove(value);
    }

    #[inline]
    fn read(&mut self, piece: Piece) -> Value {
        let block = self.b.block;
        if self.latest[piece].block != block {
            let value = self.b.create(Inst::new(Opcode::Phi, self.pieces[piece].ty, &[]));
            self.reads.push((piece, (block, value)));
            self.latest[piece] = Latest { block, value, definition: None };
        }
        self.latest[piece].value
    }

    #[inline]
    fn write(&mut self, piece: Piece, value: Value) {
        let (block, latest) = (self.b.block, self.latest[piece]);
        let index = latest.definition.filter(|_| latest.block == block).unwrap_or_else(|| {
            self.definitions.push((piece, (block, value)));
            self.definitions.len() as u32 - 1
        });
        self.definitions[index as usize].1.1 = value;
        self.latest[piece] = Latest { block, value, definition: Some(index) };
        self.record(piece, value, self.current);
    }

    /// Makes a slot undefined, so that no phi carries its old contents round a loop.
    fn forget(&mut self, slot: SlotId) {
        let pieces = self.survey.slots[slot].pieces.clone();
        if self.b.block != Block::ENTRY && pieces.len() <= 16 {
            for piece in pieces.map(Piece) {
                let undef = self.b.undef(self.pieces[piece].ty);
                self.write(piece, undef);
            }
        }
    }

    /// The pieces that overlap `size` bytes at `place`.
    #[inline]
    fn overlapping(&self, place: Place, size: u32) -> impl Iterator<Item = Piece> + use<> {
        let range = &self.survey.slots[place.slot].pieces;
        let own = &self.pieces.as_slice()[range.start as usize..range.end as usize];
        let first = own.partition_point(|piece| piece.end <= place.offset) as u32;
        let end = own.partition_point(|piece| piece.start < place.offset + size) as u32;
        (range.start + first..range.start + if size == 0 { 0 } else { end }).map(Piece)
    }

    /// The part of `piece` that is within `size` bytes at `place`.
    fn clip(&self, piece: Piece, place: Place, size: u32) -> Field {
        let whole = self.pieces[piece];
        let (start, end) = (whole.start.max(place.offset), whole.end.min(place.offset + size));
        let is_whole = (start, end) == (whole.start, whole.end);
        Field { start, end, ty: if is_whole { whole.ty } else { Type::int(8 * (end - start)) } }
    }

    /// The first piece of the slot, if it is just what is accessed, as for most local variables.
    #[inline]
    fn plain_piece(&self, place: Place, ty: Type) -> Option<Piece> {
        let piece = self.survey.slots[place.slot].pieces.clone().next().map(Piece)?;
        (self.pieces[piece].ty == ty && self.pieces[piece].start == place.offset).then_some(piece)
    }

    fn members(&self, place: Place, ty: Type) -> SmallVec<[(u32, Type, Place); 4]> {
        let types = &self.module.types;
        (0..types.member_count(ty))
            .filter_map(|index| Some((index as u32, types.member(ty, index)?)))
            .map(|(i, (ty, at))| (i, ty, Place { offset: place.offset + at as u32, ..place }))
            .collect()
    }

    fn load(&mut self, place: Place, ty: Type) -> Value {
        if let Some(piece) = self.plain_piece(place, ty) {
            return self.read(piece);
        } else if ty.is_aggregate() {
            let mut whole = self.b.poison(ty);
            for (index, member, place) in self.members(place, ty) {
                let member = self.load(place, member);
                whole = self.b.emit(Inst::insert_value(ty, whole, member, index));
            }
            return whole;
        }
        let size = ty.bits().div_ceil(8);
        let mut bits = None;
        for piece in self.overlapping(place, size) {
            let (part, whole) = (self.clip(piece, place, size), self.read(piece));
            let offset = part.start - self.pieces[piece].start;
            if part.end - part.start == size {
                return extract(&mut self.b, whole, offset, ty);
            }
            let value = extract(&mut self.b, whole, offset, part.ty);
            let value = widen(&mut self.b, value, part.start - place.offset, Type::int(8 * size));
            bits = Some(bits.map_or(value, |bits| self.b.binary(Opcode::Or, bits, value)));
        }
        let bits = bits.expect("every byte that is read is in a piece");
        from_bits(&mut self.b, bits, ty)
    }

    fn store(&mut self, place: Place, value: Value) {
        let ty = self.b.ty(value);
        if let Some(piece) = self.plain_piece(place, ty) {
            return self.write(piece, value);
        }
        for (index, member, place) in self.members(place, ty) {
            let member = self.b.emit(Inst::extract_value(member, value, index));
            self.store(place, member);
        }
        let size = ty.bits().div_ceil(8);
        for piece in self.overlapping(place, size) {
            let (part, whole) = (self.clip(piece, place, size), self.pieces[piece]);
            let is_inside = part.end - part.start == size && part.ty != whole.ty;
            let part_ty = if is_inside { ty } else { part.ty };
            let mut new = extract(&mut self.b, value, part.start - place.offset, part_ty);
            if part.end - part.start < whole.end - whole.start {
                let old = self.read(piece);
                new = insert(&mut self.b, old, part.start - whole.start, new);
            }
            self.write(piece, new);
        }
    }

    fn fill(&mut self, place: Place, fill: &Inst) {
        let [byte, size] = [1, 2].map(|index| self.b.as_u64(fill.arg(index)).unwrap_or(0));
        for piece in self.overlapping(place, size as u32) {
            let part = self.clip(piece, place, size as u32);
            let bytes = part.end - part.start;
            let words = vec![byte * 0x0101_0101_0101_0101; bytes.div_ceil(8) as usize];
            let bits = self.b.words(Type::int(8 * bytes), &words);
            self.store(Place { offset: part.start, ..place }, bits);
        }
    }

    /// Copies piece by piece. All reads come first, since the two sides may overlap.
    fn copy(&mut self, copy: &Inst) {
        let [destination, source, size] = copy.args();
        let size = self.b.as_u64(size).unwrap_or(0) as u32;
        let (to, from) = (self.survey.place(destination), self.survey.place(source));
        let Some(guide) = to.or(from) else { return };
        let shifted = |place: Place, offset| Place { offset: place.offset + offset, ..place };
        let mut values = SmallVec::<[(u32, Value); 8]>::new();
        for piece in self.overlapping(guide, size) {
            let part = self.clip(piece, guide, size);
            let offset = part.start - guide.offset;
            // Memory is copied in whole bytes, whatever the width of the piece.
            let is_bytes = part.ty.bits().is_multiple_of(8);
            let ty = if is_bytes { part.ty } else { Type::int(8 * (part.end - part.start)) };
            let value = match from {
                Some(from) => self.load(shifted(from, offset), ty),
                None => {
                    let (address, align) = self.address(source, copy.source_align(), offset);
                    self.b.load(ty, address, align)
                }
            };
            values.push((offset, value));
        }
        for (offset, value) in values {
            if let Some(to) = to {
                self.store(shifted(to, offset), value);
            } else {
                let (address, align) = self.address(destination, copy.align(), offset);
                self.b.store(address, value, align);
            }
        }
    }

    fn address(&mut self, base: Value, align: Align, offset: u32) -> (Value, Align) {
        (self.b.offset(base, offset.into()), align.at_offset(offset.into()))
    }

    /// Gives each stand-in its value, making phis as needed.
    fn connect(&mut self, flow: &Flow) {
        if self.reads.is_empty() {
            return;
        }
        let definitions = Grouped::new(self.pieces.len(), &self.definitions);
        let reads = Grouped::new(self.pieces.len(), &self.reads);
        let mut ssa = SsaBuilder::new(flow);
        for piece in self.pieces.ids().filter(|&piece| !reads[piece].is_empty()) {
            let blocks = reads[piece].iter().map(|&(block, _)| block);
            ssa.begin(self.pieces[piece].ty, &definitions[piece], blocks);
            let known_phis = ssa.phis().len();
            for &(block, stand_in) in &reads[piece] {
                let value = ssa.read(&mut self.b, block);
                self.b.replace(stand_in, value);
            }
            for &(block, phi) in &ssa.phis()[known_phis..] {
                self.record_phi(piece, phi, block);
            }
        }
        ssa.finish(&mut self.b);
    }

    /// Removes the records that say a variable lives in a replaced slot, and keeps for each piece
    /// the record that will give its value.
    fn take_declarations(&mut self) {
        self.variables.resize(self.pieces.len(), Vec::new());
        self.b.refresh_records();
        for records in self.b.debug.lists_mut() {
            records.retain(|record| {
                let place = record.values.first().and_then(|&value| self.survey.place(value));
                let is_plain = record.kind == RecordKind::Declare && record.expression.is_empty();
                let Some(Place { slot, offset: 0 }) = place.filter(|_| is_plain) else {
                    return true;
                };
                let slot = &self.survey.slots[slot];
                for piece in slot.pieces.clone().map(Piece) {
                    let Field { start, end, .. } = self.pieces[piece];
                    let mut record = Record { kind: RecordKind::Value, ..record.clone() };
                    if end - start != slot.size {
                        let bits = |bytes| 8 * u64::from(bytes);
                        record.expression = vec![FRAGMENT, bits(start), bits(end - start)];
                    }
                    // Copies of a block declare the same variable.
                    if self.variables[piece].last() != Some(&record) {
                        self.variables[piece].push(record);
                    }
                }
                false
            });
        }
    }

    /// A phi takes effect before all else in its block.
    fn record_phi(&mut self, piece: Piece, phi: Value, block: Block) {
        if let Some(count @ 1..) = self.variables.get(piece).map(Vec::len) {
            let first = self.b.insts(block)[0];
            self.record(piece, phi, first);
            self.b.debug.records_before_mut(first).rotate_right(count);
        }
    }

    #[inline]
    fn record(&mut self, piece: Piece, value: Value, before: Value) {
        for variable in self.variables.get(piece).into_iter().flatten() {
            let mut record = variable.clone();
            record.values[0] = value;
            self.b.debug.records_before_mut(before).push(record);
        }
    }
}

/// The bytes of `value` as an integer.
fn to_bits(b: &mut Builder, mut value: Value) -> Value {
    let ty = b.ty(value);
    if ty.scalar().is_ptr() {
        value = b.cast(Opcode::PtrToInt, value, ty.with_scalar(Type::I64));
        value = b.cast(Opcode::Trunc, value, ty.with_scalar(Type::int(ty.scalar_bits())));
    }
    let bits = b.cast(Opcode::BitCast, value, Type::int(ty.bits()));
    b.cast(Opcode::ZExt, bits, Type::int(ty.bits().next_multiple_of(8)))
}

/// The value of type `ty` in the low bits of an integer.
fn from_bits(b: &mut Builder, bits: Value, ty: Type) -> Value {
    let bits = b.cast(Opcode::Trunc, bits, Type::int(ty.bits()));
    if ty.scalar().is_ptr() {
        let addresses = b.cast(Opcode::BitCast, bits, ty.with_scalar(Type::int(ty.scalar_bits())));
        let addresses = b.cast(Opcode::ZExt, addresses, ty.with_scalar(Type::I64));
        return b.cast(Opcode::IntToPtr, addresses, ty);
    }
    b.cast(Opcode::BitCast, bits, ty)
}

/// The index of the lane of `vector` that is `offset` bytes in and as wide as the scalar `ty`.
fn lane_at(b: &mut Builder, vector: Type, offset: u32, ty: Type) -> Option<Value> {
    let bits = vector.scalar_bits();
    let fits = ty.is_scalar() && ty.bits() == bits && bits.is_multiple_of(8);
    (vector.is_vector() && fits && (8 * offset).is_multiple_of(bits))
        .then(|| b.int(Type::I64, (8 * offset / bits).into()))
}

/// The value of type `ty` that starts `offset` bytes into `whole`.
fn extract(b: &mut Builder, whole: Value, offset: u32, ty: Type) -> Value {
    let whole_ty = b.ty(whole);
    if whole_ty == ty {
        return whole;
    } else if let Some(lane) = lane_at(b, whole_ty, offset, ty) {
        let element = b.emit(Inst::new(Opcode::ExtractElement, whole_ty.scalar(), &[whole, lane]));
        return extract(b, element, 0, ty);
    }
    let mut bits = to_bits(b, whole);
    if offset > 0 {
        bits = b.binary_int(Opcode::LShr, bits, 8 * i64::from(offset));
    }
    from_bits(b, bits, ty)
}

/// An integer of type `ty` that has the bytes of `part` at `offset`, and zeros elsewhere.
fn widen(b: &mut Builder, part: Value, offset: u32, ty: Type) -> Value {
    let bits = to_bits(b, part);
    let bits = b.cast(Opcode::ZExt, bits, ty);
    if offset == 0 { bits } else { b.binary_int(Opcode::Shl, bits, 8 * i64::from(offset)) }
}

/// `whole` with the bytes at `offset` replaced by those of `part`.
fn insert(b: &mut Builder, whole: Value, offset: u32, part: Value) -> Value {
    let (ty, part_ty) = (b.ty(whole), b.ty(part));
    if let Some(lane) = lane_at(b, ty, offset, part_ty) {
        let element = extract(b, part, 0, ty.scalar());
        return b.emit(Inst::new(Opcode::InsertElement, ty, &[whole, element, lane]));
    }
    let bits = to_bits(b, whole);
    let bits_ty = b.ty(bits);
    let ones = b.int(Type::int(part_ty.bits().next_multiple_of(8)), -1);
    let hole = widen(b, ones, offset, bits_ty);
    let mask = b.binary_int(Opcode::Xor, hole, -1);
    let kept = b.binary(Opcode::And, bits, mask);
    let part = widen(b, part, offset, bits_ty);
    let bits = b.binary(Opcode::Or, kept, part);
    from_bits(b, bits, ty)
}
