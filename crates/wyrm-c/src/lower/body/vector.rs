//! OpenCL's operations on vectors: literals, swizzles and choices by a mask.

use smallvec::SmallVec;
use wyrm_ir::{Inst, IntPredicate, Opcode, Type as IrType, Value};

use super::place::{Piece, Place};
use super::{Lowerer, Operand};
use crate::ast::{ExprId, Swizzle};
use crate::lower::aliasing::Path;
use crate::types::Type;

impl Lowerer<'_> {
    /// The vector that has these lanes.
    pub(super) fn vector_of(&mut self, ty: IrType, lanes: &[Value]) -> Value {
        if lanes.iter().all(|&lane| self.f.as_words(lane).is_some()) {
            return self.f.composite(ty, lanes);
        } else if lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.splat(lanes[0], ty);
        }
        let empty = self.f.poison(ty);
        (0..).zip(lanes).fold(empty, |vector, (index, &lane)| {
            let index = self.f.int(IrType::I32, index);
            self.emit(Inst::new(Opcode::InsertElement, ty, &[vector, lane, index]))
        })
    }

    /// Joins scalars and shorter vectors.
    pub(super) fn vector_literal(&mut self, ty: IrType, parts: &[ExprId]) -> Value {
        let mut lanes = SmallVec::<[Value; 16]>::new();
        for &part in parts {
            let value = self.scalar(part);
            match self.f.ty(value) {
                part if part.is_vector() => {
                    lanes.extend((0..part.lanes()).map(|it| self.lane_at(value, it)))
                }
                _ => lanes.push(value),
            }
        }
        self.vector_of(ty, &lanes)
    }

    fn lane_at(&mut self, vector: Value, index: u32) -> Value {
        let index = self.f.int(IrType::I32, index.into());
        self.lane(vector, index)
    }

    pub(super) fn choose_lanes(&mut self, operands: [ExprId; 3]) -> Value {
        let [mask, then, otherwise] = operands.map(|it| self.scalar(it));
        let is_set = self.icmp_int(IntPredicate::Slt, mask, 0);
        self.emit(Inst::new(Opcode::Select, self.f.ty(then), &[is_set, then, otherwise]))
    }

    /// The lanes of `vector` that make a `ty`. The fourth of three has some value.
    pub(super) fn swizzle(&mut self, vector: Value, order: Swizzle, ty: Type) -> Value {
        let (ty, zero) = (self.types.value_type(ty), self.f.zero(self.f.ty(vector)));
        let lanes: SmallVec<[Value; 16]> =
            (0..ty.lanes()).map(|it| self.f.int(IrType::I32, order.lane(it).into())).collect();
        let mask = self.f.composite(ty.with_scalar(IrType::I32), &lanes);
        self.emit(Inst::new(Opcode::Shuffle, ty, &[vector, zero, mask]))
    }

    /// The place of one lane. Other work-items may own the lanes beside it, unless it is private.
    pub(super) fn lane_place(&mut self, vector: Place, index: Value, ty: Type) -> Place {
        let (place, size) = (Place { path: Path::Any, ..vector.inner(0, ty) }, self.types.size(ty));
        if self.f.ty(vector.base) == self.types.arch.stack_pointer() {
            return Place { piece: Piece::Lane { vector: vector.ty, index }, ..place };
        }
        let (start, index) = (self.address(place), self.resize(index, IrType::I64, false));
        let base = self.advance(start, index, size as u32, true);
        let offset = self.f.as_u64(index).map_or(size, |index| index.wrapping_mul(size));
        Place { base, offset: 0, align: place.align.at_offset(offset), ..place }
    }

    /// Stores `value` in some lanes of the vector at `place`.
    pub(super) fn store_lanes(&mut self, place: Place, vector: Type, order: Swizzle, value: Value) {
        let whole = Place { ty: vector, piece: Piece::Whole, ..self.settle(place) };
        let length = self.types.value_type(vector).lanes();
        for from in (0..self.f.ty(value).lanes()).filter(|&it| u32::from(order.lane(it)) < length) {
            let index = self.f.int(IrType::I32, order.lane(from).into());
            let (place, lane) = (
                self.lane_place(whole, index, self.types.scalar_of(vector)),
                self.lane_at(value, from),
            );
            self.store(place, Operand::Scalar(lane));
        }
    }
}
