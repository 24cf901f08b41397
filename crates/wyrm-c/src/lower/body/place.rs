//! Lvalues: where they are, and how they are read and written.

use wyrm_ir::{Align, Flags, Inst, Intrinsic, NotesId, Opcode, Type as IrType, Value};

use super::{Home, Lowerer, Memory, Operand};
use crate::ast::{
    BinaryOp, CastKind, ExprFlags, ExprId, ExprKind, LocalFlags, LocalId, Swizzle, SymbolId,
};
use crate::lower::aliasing::Path;
use crate::lower::globals::variable_align;
use crate::types::{BitField, FieldId, Qualifiers, Type, TypeKind};

/// What an lvalue designates.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub base: Value,
    /// Kept apart from the base, so that `a.b.c` takes one addition.
    pub offset: i64,
    /// Of the sum.
    pub align: Align,
    pub ty: Type,
    pub path: Path,
    pub piece: Piece,
}

/// How much of what lies at a place's address is meant.
#[derive(Clone, Copy, Debug)]
pub enum Piece {
    Whole,
    Bits(BitField),
    Lane { vector: Type, index: Value },
    Lanes { vector: Type, order: Swizzle },
}

impl Place {
    /// A place about whose aliases nothing is said.
    pub fn new(base: Value, align: Align, ty: Type) -> Self {
        Self { base, offset: 0, align, ty, path: Path::Any, piece: Piece::Whole }
    }

    pub(super) fn of(memory: Memory, ty: Type) -> Self {
        let qualifiers =
            if memory.is_volatile { Qualifiers::VOLATILE } else { Qualifiers::empty() };
        Self::new(memory.address, memory.align, ty.with(qualifiers))
    }

    /// The object of type `ty` that lies `offset` bytes into this one.
    pub fn inner(self, offset: u64, ty: Type) -> Self {
        Self {
            offset: self.offset.wrapping_add(offset as i64),
            align: self.align.at_offset(offset),
            ty: ty.with(self.ty.qualifiers() & Qualifiers::VOLATILE),
            path: self.path.to_element(),
            ..self
        }
    }

    pub fn access_flags(self) -> Flags {
        if self.ty.is_volatile() { Flags::VOLATILE } else { Flags::empty() }
    }
}

/// Finding places.
impl Lowerer<'_> {
    /// The place of an lvalue. Any other expression is given one in a temporary.
    pub(super) fn place(&mut self, id: ExprId) -> Place {
        let expr = &self.unit[id];
        let (ty, is_lvalue) = (expr.ty, expr.flags.contains(ExprFlags::LVALUE));
        match expr.kind {
            ExprKind::Local(local) => Place { ty, ..self.local_place(local) },
            ExprKind::Member(record, field) => {
                let record = self.object(record);
                self.member(record, field, ty)
            }
            ExprKind::Dereference(pointer) => self.pointee(pointer, ty),
            ExprKind::Index(pointer, index) => self.element(pointer, index, ty, false),
            ExprKind::Symbol(symbol) => self.symbol_place(symbol, ty),
            ExprKind::String(string) => {
                let address = self.global_address(self.shared.globals.string(string));
                Place::new(address, self.types.align(ty), ty)
            }
            ExprKind::CompoundLiteral(local) => {
                self.initialize(local);
                self.local_place(local)
            }
            ExprKind::Lane(vector, index) if is_lvalue => {
                let (vector, index) = (self.object(vector), self.scalar(index));
                self.lane_place(vector, index, ty)
            }
            ExprKind::Lanes(vector, order) if is_lvalue => {
                let vector = self.object(vector);
                let piece = Piece::Lanes { vector: vector.ty, order };
                Place { piece, path: Path::Any, ..vector.inner(0, ty) }
            }
            ExprKind::Real(number) if is_lvalue => self.object(number).inner(0, ty),
            ExprKind::Imaginary(number) if is_lvalue => {
                self.object(number).inner(self.types.size(ty), ty)
            }
            _ => {
                let value = self.value(id);
                self.spill(value, ty)
            }
        }
    }

    /// The place of an lvalue that must designate an object, because it is about to be used.
    pub(super) fn object(&mut self, id: ExprId) -> Place {
        let place = self.place(id);
        if !self.checks.is_empty()
            && matches!(self.unit[id].kind, ExprKind::Dereference(_) | ExprKind::Index(..))
        {
            self.check_not_null(place.base);
        }
        place
    }

    /// The value of `&lvalue`.
    pub(super) fn address_of(&mut self, id: ExprId) -> Value {
        let expr = &self.unit[id];
        let place = match expr.kind {
            ExprKind::Index(pointer, index) if !self.types.is_array(expr.ty) => {
                self.element(pointer, index, expr.ty, true)
            }
            _ => self.place(id),
        };
        let address = self.address(place);
        match place.piece {
            Piece::Lane { index, .. } => {
                let index = self.resize(index, IrType::I64, false);
                self.advance(address, index, self.types.size(place.ty) as u32, true)
            }
            _ => address,
        }
    }

    pub(super) fn address(&mut self, place: Place) -> Value {
        self.offset(place.base, place.offset)
    }

    /// The same place with its address worked out, for when it is used more than once.
    pub(super) fn settle(&mut self, place: Place) -> Place {
        Place { base: self.address(place), offset: 0, ..place }
    }

    pub(super) fn memory(&mut self, place: Place) -> Memory {
        let is_volatile = place.ty.is_volatile()
            || self.types.record(place.ty).is_some_and(|record| record.has_volatile_member);
        Memory { address: self.address(place), align: place.align, is_volatile }
    }

    pub(super) fn local_place(&mut self, id: LocalId) -> Place {
        let local = &self.unit[id];
        let (address, align) = match *self.home(id) {
            Home::Memory(address, align) => (address, align),
            Home::Value(_) => unreachable!("a local without memory is only read"),
            Home::Unused => {
                let align = variable_align(self.types, local.ty, local.align);
                let address = self.slot(self.types.size(local.ty), align);
                *self.home(id) = Home::Memory(address, align);
                (address, align)
            }
        };
        // Nothing can alias the others, so tags would be wasted on them.
        let is_exposed = local.flags.contains(LocalFlags::ADDRESS_TAKEN);
        let path = if is_exposed { self.path_to(local.ty) } else { Path::Any };
        Place { path, ..Place::new(address, align, local.ty) }
    }

    fn symbol_place(&mut self, symbol: SymbolId, ty: Type) -> Place {
        let id = self.shared.globals.symbol(symbol);
        let global = &self.shared.module.globals[id];
        let mut address = self.global_address(id);
        if global.thread_local.is_some() {
            address = self.intrinsic(Intrinsic::ThreadLocalAddress, IrType::PTR, &[address]);
        }
        let align = global.align.unwrap_or_else(|| self.types.align(ty));
        Place { path: self.path_to(ty), ..Place::new(address, align, ty) }
    }

    fn path_to(&self, ty: Type) -> Path {
        let is_typed = self.options.optimizes && self.options.has_strict_aliasing;
        if is_typed && !self.types.may_alias(ty) { Path::Plain } else { Path::Any }
    }

    /// What a pointer points to. If it comes straight from an lvalue, that knows best how the
    /// object is aligned and whether it is part of a union.
    pub(super) fn pointee(&mut self, pointer: ExprId, ty: Type) -> Place {
        let path = self.path_to(ty);
        if let ExprKind::Cast(CastKind::Address, object) = self.unit[pointer].kind
            && !matches!(self.unit[object].kind, ExprKind::Lane(..))
        {
            let object = self.place(object);
            let path = if object.path == Path::Any { Path::Any } else { path };
            return Place { ty, path, ..object };
        }
        Place { path, ..Place::new(self.scalar(pointer), self.types.align(ty), ty) }
    }

    /// `pointer[index]`. Where only the address is taken, it may be that of the array's end.
    fn element(&mut self, pointer: ExprId, index: ExprId, ty: Type, may_be_end: bool) -> Place {
        let first = self.pointee(pointer, ty);
        let index = self.scalar(index);
        if !self.checks.is_empty() {
            self.check_bounds(pointer, index, may_be_end);
        }
        let size = self.types.size(self.types.innermost_element(ty));
        if let Some(index) = self.f.as_i64(index)
            && !self.types.is_variable_length(ty)
        {
            let distance = (index as u64).wrapping_mul(self.types.size(ty));
            return Place { path: first.path, ..first.inner(distance, ty) };
        }
        let start = self.address(first);
        let base = self.move_pointer(BinaryOp::PointerAdd, start, index, ty);
        Place { base, offset: 0, align: first.align.at_offset(size), ..first }
    }

    fn member(&mut self, record: Place, id: FieldId, ty: Type) -> Place {
        let field = &self.types[id];
        let place = record.inner(field.offset, ty);
        match field.bit_field {
            Some(_)
                if place.ty.is_volatile()
                    && let Some((offset, bits)) = self.types.volatile_storage(id) =>
            {
                Place { piece: Piece::Bits(bits), path: Path::Any, ..record.inner(offset, ty) }
            }
            Some(bits) => Place { piece: Piece::Bits(bits), path: Path::Any, ..place },
            None if self.types.may_alias(field.ty) => Place { path: Path::Any, ..place },
            None => Place {
                path: record.path.to_member(self.types, field.record, field.offset),
                ..place
            },
        }
    }

    pub(super) fn temporary(&mut self, ty: Type) -> Place {
        let align = self.types.align(ty).max(self.types.natural_align(ty));
        Place::new(self.slot(self.types.size(ty), align), align, ty.unqualified())
    }

    /// A place that holds `value`, and must not be written.
    pub(super) fn spill(&mut self, value: Operand, ty: Type) -> Place {
        if let Operand::Aggregate(memory) = value {
            return Place::of(memory, ty);
        }
        let place = self.temporary(ty);
        self.store(place, value);
        place
    }
}

/// Reading and writing.
impl Lowerer<'_> {
    /// The value of an lvalue.
    #[inline]
    pub(super) fn read(&mut self, id: ExprId) -> Operand {
        if let ExprKind::Local(local) = self.unit[id].kind
            && let Home::Value(value) = *self.home(local)
        {
            return Operand::Scalar(value);
        }
        let place = self.object(id);
        self.load(place)
    }

    pub(super) fn load(&mut self, place: Place) -> Operand {
        match (place.piece, self.types.kind(place.ty)) {
            (Piece::Bits(bits), _) => Operand::Scalar(self.load_bits(place, bits)),
            (Piece::Lane { vector, index }, _) => {
                let whole = self.load_as(place, self.types.value_type(vector));
                Operand::Scalar(self.lane(whole, index))
            }
            (Piece::Lanes { vector, order }, _) => {
                let whole = self.load_as(place, self.types.value_type(vector));
                Operand::Scalar(self.swizzle(whole, order, place.ty))
            }
            _ if place.ty.is_atomic() => self.load_atomic_object(place),
            (_, TypeKind::Void | TypeKind::Function(_)) => Operand::Void,
            (_, TypeKind::Record(_) | TypeKind::Array(..)) => {
                Operand::Aggregate(self.memory(place))
            }
            (_, TypeKind::Complex(part)) => {
                let real = self.load_scalar(place.inner(0, part));
                Operand::Complex(real, self.load_scalar(place.inner(self.types.size(part), part)))
            }
            _ => Operand::Scalar(self.load_scalar(place)),
        }
    }

    fn load_scalar(&mut self, place: Place) -> Value {
        let stored = self.load_as(place, self.types.memory_type(place.ty));
        match self.types.value_type(place.ty) {
            IrType::I1 if self.options.optimizes && self.types.is_bool(place.ty) => {
                self.emit(Inst::new(Opcode::Trunc, IrType::I1, &[stored]).with_flags(Flags::NUW))
            }
            ty => self.cast(Opcode::Trunc, stored, ty),
        }
    }

    /// Stores a value of the place's type.
    pub(super) fn store(&mut self, place: Place, value: Operand) {
        match (place.piece, value) {
            (_, Operand::Void) => {}
            (Piece::Bits(bits), Operand::Scalar(value)) => self.store_bits(place, bits, value),
            (Piece::Lane { vector, index }, Operand::Scalar(value)) => {
                let (place, ty) = (self.settle(place), self.types.value_type(vector));
                let operands = [self.load_as(place, ty), self.widen(value, place.ty), index];
                let whole = self.emit(Inst::new(Opcode::InsertElement, ty, &operands));
                self.store_as(place, whole);
            }
            (Piece::Lanes { vector, order }, Operand::Scalar(value)) => {
                self.store_lanes(place, vector, order, value)
            }
            _ if place.ty.is_atomic() => self.store_atomic_object(place, value),
            (_, Operand::Scalar(value)) => {
                let is_signed = self.f.ty(value) != IrType::I1 && self.types.is_signed(place.ty);
                let value = self.resize(value, self.types.memory_type(place.ty), is_signed);
                self.store_as(place, value);
            }
            (_, Operand::Complex(real, imaginary)) => {
                let part = self.types.scalar_of(place.ty);
                self.store(place.inner(0, part), Operand::Scalar(real));
                self.store(place.inner(self.types.size(part), part), Operand::Scalar(imaginary));
            }
            (_, Operand::Aggregate(source)) => {
                let target = self.memory(place);
                self.copy(target, source, self.types.size(place.ty));
            }
        }
    }

    /// Stores as [`Self::store`] does, and gives the value that the place then has.
    pub(super) fn assign(&mut self, place: Place, value: Operand) -> Operand {
        self.store(place, value);
        match (place.piece, value) {
            (Piece::Bits(bits), Operand::Scalar(value)) => {
                let value = self.widen(value, place.ty);
                Operand::Scalar(self.extract_bits(value, 0, bits.width, place.ty))
            }
            // The source may change before the value is used, and nothing volatile is read again.
            (_, Operand::Aggregate(source))
                if !place.ty.is_atomic() && (source.is_volatile || !place.ty.is_volatile()) =>
            {
                Operand::Aggregate(self.memory(place))
            }
            _ => value,
        }
    }

    #[inline]
    pub(super) fn load_as(&mut self, place: Place, ty: IrType) -> Value {
        let address = self.address(place);
        self.access(Inst::load(ty, address, place.align), place)
    }

    #[inline]
    pub(super) fn store_as(&mut self, place: Place, value: Value) {
        let address = self.address(place);
        self.access(Inst::store(address, value, place.align), place);
    }

    #[inline]
    fn access(&mut self, inst: Inst, place: Place) -> Value {
        let (module, names) = (self.shared.module, self.shared.source.names);
        let mut inst = inst.with_flags(place.access_flags());
        inst.notes = match place.path {
            Path::Any => NotesId::NONE,
            path => self.caches.tags.get(module, self.types, names, path, place.ty),
        };
        self.emit(inst)
    }

    fn load_bits(&mut self, place: Place, bits: BitField) -> Value {
        let storage = self.load_as(place, storage_type(bits));
        self.extract_bits(storage, bits.shift, bits.width, place.ty)
    }

    /// The `width` bits above the lowest `shift`, as a value of type `ty`.
    fn extract_bits(&mut self, storage: Value, shift: u16, width: u16, ty: Type) -> Value {
        let storage_type = self.f.ty(storage);
        let above = i64::from(storage_type.bits()) - i64::from(shift + width);
        let is_signed = self.types.is_signed(ty);
        let field = if is_signed {
            let top = self.op_int(Opcode::Shl, storage, above);
            self.op_int(Opcode::AShr, top, above + i64::from(shift))
        } else {
            let bottom = self.op_int(Opcode::LShr, storage, shift.into());
            let mask = self.mask(storage_type, 0, width, false);
            if above == 0 { bottom } else { self.op(Opcode::And, bottom, mask) }
        };
        self.resize(field, self.types.value_type(ty), is_signed)
    }

    fn store_bits(&mut self, place: Place, bits: BitField, value: Value) {
        let (place, ty) = (self.settle(place), storage_type(bits));
        let mut storage = self.resize(value, ty, false);
        if u32::from(bits.width) < ty.bits() {
            let old = self.load_as(place, ty);
            let others = self.mask(ty, bits.shift, bits.width, true);
            let kept = self.op(Opcode::And, old, others);
            let field = match self.f.as_int(storage) {
                Some(known) => {
                    let field = known.zext(bits.width.into()).unsigned();
                    self.f.bits(ty, field << bits.shift)
                }
                None => {
                    let mask = self.mask(ty, 0, bits.width, false);
                    let field = self.op(Opcode::And, storage, mask);
                    self.op_int(Opcode::Shl, field, bits.shift.into())
                }
            };
            storage = self.operate(Opcode::Or, kept, field, Flags::DISJOINT);
        }
        self.store_as(place, storage);
    }

    /// The constant with `width` ones above `shift` zeros, or its complement.
    fn mask(&mut self, ty: IrType, shift: u16, width: u16, is_inverted: bool) -> Value {
        let below = |end: u16, word: u32| {
            let count = u32::from(end).saturating_sub(64 * word);
            u64::MAX.checked_shl(count).map_or(u64::MAX, |rest| !rest)
        };
        let flip = if is_inverted { u64::MAX } else { 0 };
        let words: smallvec::SmallVec<[u64; 2]> = (0..ty.bits().div_ceil(64))
            .map(|word| below(shift + width, word) ^ below(shift, word) ^ flip)
            .collect();
        self.f.words(ty, &words)
    }

    pub(super) fn lane(&mut self, vector: Value, index: Value) -> Value {
        self.emit(Inst::new(Opcode::ExtractElement, self.f.ty(vector).scalar(), &[vector, index]))
    }
}

fn storage_type(bits: BitField) -> IrType {
    IrType::int(8 * u32::from(bits.storage_bytes))
}
