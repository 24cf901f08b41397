//! Copying and initializing objects.

use wyrm_ir::{Flags, Inst, Opcode, Type as IrType};

use super::place::{Piece, Place};
use super::{Lowerer, Memory};
use crate::ast::{ExprId, ExprKind, Initializer, LocalId, Part};
use crate::lower::aliasing::Path;
use crate::types::TypeKind;

impl Lowerer<'_> {
    /// The two may be the same object, and otherwise do not overlap.
    pub(super) fn copy(&mut self, target: Memory, source: Memory, size: u64) {
        let is_volatile = target.is_volatile || source.is_volatile;
        if size > 0 && (target.address != source.address || is_volatile) {
            let operands = [target.address, source.address, self.size_constant(size)];
            let mut copy = Inst::mem_op(Opcode::MemCopy, operands, target.align, source.align);
            copy.flags.set(Flags::VOLATILE, is_volatile);
            self.emit(copy);
        }
    }

    pub(super) fn clear(&mut self, place: Place, size: u64) {
        if size > 0 {
            let operands =
                [self.address(place), self.f.int(IrType::I8, 0), self.size_constant(size)];
            self.fill(place, operands);
        }
        for (offset, ty) in self.types.nonzero_nulls(place.ty) {
            let null = self.null(self.types.value_type(ty));
            self.store_as(Place { path: Path::Any, ..place.inner(offset, ty) }, null);
        }
    }

    fn fill(&mut self, place: Place, operands: [wyrm_ir::Value; 3]) {
        let fill = Inst::mem_op(Opcode::MemSet, operands, place.align, wyrm_ir::Align::BYTE);
        self.emit(fill.with_flags(place.access_flags()));
    }

    /// Gives a local the value of its initializer, if it has one.
    pub(super) fn initialize(&mut self, local: LocalId) {
        let Some(initializer) = self.unit[local].initializer else { return };
        let place = self.local_place(local);
        match initializer {
            Initializer::Value(value) => self.initialize_with(place, value),
            // A variable-length array can only be initialized with `{}`.
            Initializer::Parts(_) if self.types.is_variable_length(place.ty) => {
                let operands = [place.base, self.f.int(IrType::I8, 0), self.size_of(place.ty)];
                self.fill(place, operands);
            }
            Initializer::Parts(_) if let Some(&image) = self.shared.globals.images.get(&local) => {
                let address = self.global_address(image);
                let align = self.shared.module.globals[image].align.unwrap_or_default();
                let (target, size) = (self.memory(place), self.types.size(place.ty));
                self.copy(target, Memory { address, align, is_volatile: false }, size);
            }
            Initializer::Parts(parts) => self.initialize_parts(place, &self.unit[parts]),
        }
    }

    /// Computes a value into an object that nothing else refers to yet.
    pub(super) fn initialize_with(&mut self, place: Place, value: ExprId) {
        // No other thread can see it either, but the padding of an atomic object is compared.
        let place = match place.ty.is_atomic() {
            true => {
                self.clear(place, self.types.size(place.ty));
                Place { ty: place.ty.unqualified(), ..place }
            }
            false => place,
        };
        let is_aggregate =
            matches!(self.types.kind(place.ty), TypeKind::Record(_) | TypeKind::Array(..));
        match self.unit[value].kind {
            ExprKind::Zero if is_aggregate => self.clear(place, self.types.size(place.ty)),
            ExprKind::String(_) => {
                let (source, size) = (self.place(value), self.initialized_size(value));
                let (target, source) = (self.memory(place), self.memory(source));
                self.copy(target, source, size);
            }
            ExprKind::Call(..) if is_aggregate && !place.ty.is_volatile() => {
                let place = self.settle(place);
                let result = self.call(value, Some(place));
                self.store(place, result);
            }
            _ => {
                let value = self.value(value);
                self.store(place, value);
            }
        }
    }

    fn initialize_parts(&mut self, object: Place, parts: &[Part]) {
        let size = self.types.size(object.ty);
        if let Some(vector) = self.vector_of_parts(object, parts) {
            return self.store_as(Place { path: Path::Any, ..object }, vector);
        }
        let covered = parts.iter().try_fold(0, |end, part| {
            let is_next = part.offset == end && part.bit_field.is_none();
            is_next.then(|| end + self.initialized_size(part.value))
        });
        let is_cleared = covered != Some(size);
        if is_cleared {
            self.clear(object, size);
        }
        let mut written = 0;
        for part in parts {
            let value = &self.unit[part.value];
            let is_zero = matches!(value.kind, ExprKind::Int(0) | ExprKind::Zero);
            if is_cleared && is_zero && part.offset >= written {
                continue;
            }
            written = written.max(part.offset + self.types.size(value.ty));
            let mut place =
                Place { path: Path::Any, ..object.inner(part.offset, value.ty.unqualified()) };
            if let Some(bits) = part.bit_field.and_then(|field| self.types[field].bit_field) {
                place.piece = Piece::Bits(bits);
            }
            self.initialize_with(place, part.value);
        }
    }

    /// Builds a vector in a register, which the optimizer understands better than stores to lanes.
    fn vector_of_parts(&mut self, object: Place, parts: &[Part]) -> Option<wyrm_ir::Value> {
        let TypeKind::Vector(lane, _) = self.types.kind(object.ty) else { return None };
        let ty = self.types.value_type(object.ty);
        if parts.iter().any(|part| self.types.value_type(self.unit[part.value].ty) != ty.scalar()) {
            return None;
        }
        let mut lanes = vec![self.f.zero(ty.scalar()); ty.lanes() as usize];
        for part in parts {
            lanes[(part.offset / self.types.size(lane)) as usize] = self.scalar(part.value);
        }
        Some(self.vector_of(ty, &lanes))
    }

    /// How many bytes the value of an initializer sets.
    fn initialized_size(&self, value: ExprId) -> u64 {
        let size = self.types.size(self.unit[value].ty);
        match self.unit[value].kind {
            ExprKind::String(string) => size.min(self.unit[string].bytes.len() as u64),
            _ => size,
        }
    }
}
