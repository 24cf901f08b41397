//! AVX registers as two halves, and the gathers that AVX2 adds.

use wyrm_ir::*;

use crate::legalize::Legalizer;
use crate::legalize::parts::{Parts, register_of};

/// Halves are joined and picked at these types, whatever their lanes are.
const HALF: Type = Type::vector(Type::I64, 2);
const WHOLE: Type = Type::vector(Type::I64, 4);

impl Legalizer<'_> {
    pub fn join_halves(&mut self, ty: Type, halves: [Value; 2]) -> Value {
        let halves = halves.map(|half| self.reinterpret(half, HALF));
        let picked = |index: usize| {
            let pick = &self[halves[index]];
            let is_pick = pick.intrinsic() == Some(Intrinsic::PickHalf);
            (is_pick && self.as_u64(pick.arg(1)) == Some(index as u64)).then(|| pick.arg(0))
        };
        if let Some(whole) = picked(0).filter(|&whole| picked(1) == Some(whole)) {
            return self.reinterpret(self.resolve(whole), ty);
        }
        let join = self.make_intrinsic(Intrinsic::JoinHalves, WHOLE, &halves);
        let whole = self.append_legal(join);
        self.reinterpret(whole, ty)
    }

    pub fn halves(&mut self, vector: Value) -> Parts {
        let (half_type, whole) =
            (register_of(self.ty(vector).scalar()), self.reinterpret(vector, WHOLE));
        let half = |index| {
            let half = if self[whole].intrinsic() == Some(Intrinsic::JoinHalves) {
                self[whole].arg(index)
            } else {
                let index = self.int(Type::I8, index as i64);
                let pick = self.make_intrinsic(Intrinsic::PickHalf, HALF, &[whole, index]);
                self.append_legal(pick)
            };
            self.reinterpret(half, half_type)
        };
        (0..2).map(half).collect()
    }

    /// A bit cast between vectors in one register, which sees through an earlier one.
    fn reinterpret(&mut self, mut vector: Value, ty: Type) -> Value {
        if self.opcode(vector) == Opcode::BitCast && self.ty(self[vector].arg(0)).is_vector() {
            vector = self.resolve(self[vector].arg(0));
        }
        match self.ty(vector) {
            same if same == ty => vector,
            _ if self.is_undefined(vector) => self.undef(ty),
            _ => self.append_legal(Inst::new(Opcode::BitCast, ty, &[vector])),
        }
    }

    /// Loads lane by lane. A lane that is masked off loads its old value from a copy on the stack,
    /// so that there is no branch and no fault. Lanes with no index are zero.
    pub(super) fn expand_gather(&mut self, ty: Type, operands: &[Value]) -> Value {
        let [old, base, indices, mask, scale] = [0, 1, 2, 3, 4].map(|index| operands[index]);
        let (element, scale) = (ty.scalar(), self.as_u64(scale).unwrap_or(1) as u32);
        let (copy, align) = self.stack_slot(ty);
        self.store(copy, old, align);
        let signs = self.bit_cast(mask, ty.with_scalar(Type::int(element.bits())));
        let mut lanes = Parts::from_elem(self.zero(element), ty.lanes() as usize);
        for (position, (index, sign)) in
            self.lanes(indices).into_iter().zip(self.lanes(signs)).enumerate()
        {
            let (index, offset) =
                (self.resize(Opcode::SExt, index, Type::I64), self.int(Type::I64, position as i64));
            let wanted = self.emit(Inst::ptr_add(Type::PTR, base, index, scale));
            let kept = self.emit(Inst::ptr_add(Type::PTR, copy, offset, element.bits() / 8));
            let is_active = self.icmp_int(IntPredicate::Slt, sign, 0);
            let address = self.select(is_active, wanted, kept);
            lanes[position] = self.load(element, address, Align::BYTE);
        }
        self.vector(ty, &lanes)
    }
}
