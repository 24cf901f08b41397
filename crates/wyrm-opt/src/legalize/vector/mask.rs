//! Vectors of `i1`: comparisons make them, and selections and extensions use them.

use wyrm_ir::*;

use crate::legalize::Legalizer;
use crate::legalize::emit::integer_like;
use crate::legalize::parts::{Layout, Parts};

impl Legalizer<'_> {
    /// A mask as lanes of type `lane` that are all ones or zero.
    pub fn mask_lanes(&mut self, mask: Value, lane: Type) -> Value {
        let ty = self.ty(mask).with_scalar(lane);
        if self.is_constant(mask) {
            let lanes: Parts = (self.lanes(mask).into_iter())
                .map(|bit| self.function.int(lane, self.function.as_i64(bit).unwrap_or(0)))
                .collect();
            return self.vector(ty, &lanes);
        }
        let lanes = self.inner(mask);
        self.resize_lanes(lanes, ty, |_, register| register)
    }

    pub(super) fn compare_lanes(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        let [a, b] =
            [a, b].map(
                |vector| {
                    if self.ty(vector).scalar().is_ptr() { self.inner(vector) } else { vector }
                },
            );
        let ty = integer_like(self.ty(a));
        if !self.target.is_lane(self.ty(a).scalar()) {
            return None;
        }
        let lanes = match inst.opcode {
            Opcode::ICmp => self.compare_integer_lanes(inst.int_predicate(), a, b),
            _ => match inst.float_predicate() {
                FloatPredicate::False => self.zero(ty),
                FloatPredicate::True => self.int(ty, -1),
                predicate => {
                    let predicate = self.int(Type::I8, predicate as i64);
                    self.intrinsic(Intrinsic::LanesCompare, ty, &[a, b, predicate])
                }
            },
        };
        Some(self.join(inst.ty, [lanes]))
    }

    fn compare_integer_lanes(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        use IntPredicate::*;
        let has_minimum =
            self.target.has_arithmetic(Opcode::UMin, self.register_types(self.ty(a))[0]);
        match predicate {
            Eq => self.apply(Intrinsic::LanesEqual, &[a, b]),
            Sgt => self.apply(Intrinsic::LanesGreater, &[a, b]),
            Ule if has_minimum => {
                let minimum = self.binary(Opcode::UMin, a, b);
                self.compare_integer_lanes(Eq, minimum, a)
            }
            Ugt => {
                let sign = self.sign_bit(self.ty(a));
                let [a, b] = [a, b].map(|vector| self.binary(Opcode::Xor, vector, sign));
                self.compare_integer_lanes(Sgt, a, b)
            }
            Slt | Sge | Ult | Uge => self.compare_integer_lanes(predicate.swapped(), b, a),
            Ne | Sle | Ule => {
                let opposite = self.compare_integer_lanes(predicate.negated(), a, b);
                self.not(opposite)
            }
        }
    }

    /// The lanes that a mask has now. Of two masks, a constant adapts to the other.
    fn common_lane(&mut self, a: Value, b: Value) -> Type {
        let lanes = self.inner(if self.is_constant(a) { b } else { a });
        self.ty(lanes).scalar()
    }

    pub(super) fn combine_masks(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        let (ty, lane) = (self.ty(a), self.common_lane(a, b));
        let [a, b] = [a, b].map(|mask| self.mask_lanes(mask, lane));
        let combined = self.binary(opcode, a, b);
        self.join(ty, [combined])
    }

    pub(super) fn select_lanes(&mut self, mask: Value, a: Value, b: Value) -> Value {
        let (ty, layout) = (self.ty(a), self.layout(self.ty(a)));
        let lane = if layout == Layout::Mask {
            self.common_lane(mask, a)
        } else {
            integer_like(ty).scalar()
        };
        let [a, b] = [a, b].map(|vector| match layout {
            Layout::Mask => self.mask_lanes(vector, lane),
            Layout::Integers => self.inner(vector),
            _ => self.as_integer(vector),
        });
        let mask = self.mask_lanes(mask, lane);
        let blended = self.blend_bits(mask, a, b);
        if let Layout::Mask | Layout::Integers = layout {
            self.join(ty, [blended])
        } else {
            self.bit_cast(blended, ty)
        }
    }

    /// Truncates or extends the lanes of an integer vector or mask.
    pub(super) fn resize_vector(&mut self, opcode: Opcode, vector: Value, ty: Type) -> Value {
        if ty.scalar() == Type::I1 {
            let lowest = self.binary_int(Opcode::And, vector, 1);
            return self.icmp_int(IntPredicate::Eq, lowest, 1);
        }
        if self.ty(vector).scalar() == Type::I1 {
            let lanes = self.mask_lanes(vector, ty.scalar());
            return if opcode == Opcode::SExt {
                lanes
            } else {
                self.binary_int(Opcode::And, lanes, 1)
            };
        }
        match opcode {
            Opcode::SExt => self.resize_lanes(vector, ty, Self::sign_fill),
            _ => self.resize_lanes(vector, ty, |this, register| this.int_like(register, 0)),
        }
    }

    /// A mask as an integer with one bit for each lane.
    pub(super) fn mask_bits(&mut self, mask: Value) -> Value {
        let ty = Type::int(self.ty(mask).lanes());
        let mut lanes = self.inner(mask);
        if !self.target.has_intrinsic(Intrinsic::SignMask, self.register_types(self.ty(lanes))[0]) {
            lanes = self.mask_lanes(mask, Type::I8);
        }
        let mut bits = self.zero(ty);
        for (register, index) in self.parts(lanes).into_iter().zip(0..) {
            let signs = self.intrinsic(Intrinsic::SignMask, Type::I32, &[register]);
            let signs = self.resize(Opcode::ZExt, signs, ty);
            let placed = self.binary_int(Opcode::Shl, signs, index * self.ty(register).lanes());
            bits = self.binary(Opcode::Or, bits, placed);
        }
        bits
    }

    /// On single bits every reduction asks whether all, any or an odd number are set.
    pub(super) fn reduce_mask(&mut self, opcode: Opcode, mask: Value) -> Value {
        let bits = self.bit_cast(mask, Type::int(self.ty(mask).lanes()));
        match opcode {
            Opcode::And | Opcode::Mul | Opcode::UMin | Opcode::SMax => {
                self.icmp_int(IntPredicate::Eq, bits, -1)
            }
            Opcode::Or | Opcode::UMax | Opcode::SMin => self.icmp_int(IntPredicate::Ne, bits, 0),
            _ => {
                let count = self.apply(Intrinsic::Ctpop, &[bits]);
                self.cast(Opcode::Trunc, count, Type::I1)
            }
        }
    }
}
