//! Answers `llvm.objectsize`, on which the checks of `_FORTIFY_SOURCE` rest.
//!
//! The answer is the number of bytes from a pointer to the end of its object: a variable, a stack
//! object or the result of an allocation function. The dynamic form may answer with code, so it
//! also knows sizes and offsets that are not constants. A question that has no answer yet stays
//! until inlining is over.

use smallvec::{SmallVec, smallvec};
use wyrm_analysis::{Address, Base, object_size};
use wyrm_ir::{IntPredicate, Opcode, Type, Value};

use super::Simplifier;
use crate::library::allocation_size;

/// How many pointers are looked at on the way back to the objects.
const BUDGET: usize = 32;

impl Simplifier<'_> {
    pub(super) fn object_size(&mut self, call: Value) -> Option<Value> {
        let &[pointer, minimum, _, dynamic] = self.f.operands(call) else { return None };
        let (wants_minimum, is_dynamic) = (!self.f.is_zero(minimum), !self.f.is_zero(dynamic));
        let bounds = self.room_bounds(pointer, 0, &mut { BUDGET });
        let bound = bounds.map(|(least, most)| if wants_minimum { least } else { most });
        let is_exact = bounds.is_some_and(|(least, most)| least == most);
        if is_dynamic
            && !is_exact
            && self.f.ty(call) == Type::I64
            && let Some(room) = self.computed_room(pointer)
        {
            rule!(self, "object-size-dynamic", room);
        }
        let size = bound.or(self.is_late.then_some(if wants_minimum { 0 } else { u64::MAX }))?;
        rule!(self, "object-size", self.constant(self.f.ty(call), size as i64))
    }

    /// The least and the most room that there can be after `pointer + further`, if all sizes and
    /// offsets are constants.
    fn room_bounds(&self, pointer: Value, further: i64, budget: &mut usize) -> Option<(u64, u64)> {
        *budget = budget.checked_sub(1)?;
        let Address { base, offset } = Address::of(self.f, pointer);
        let offset = offset.checked_add(further)?;
        if let Base::Value(choice) = base
            && let Some(choices) = self.choices(choice)
        {
            let mut rooms = choices.into_iter().map(|it| self.room_bounds(it, offset, budget));
            let first = rooms.next()??;
            return rooms.try_fold(first, |all, it| Some((all.0.min(it?.0), all.1.max(it?.1))));
        }
        let size = match base {
            Base::Global(global) if self.module.globals[global].is_declaration() => return None,
            Base::Global(_) => object_size(self.module, self.f, base)?.0,
            Base::Value(object) => (self.size_factors(object)?.into_iter())
                .try_fold(1u64, |size, factor| size.checked_mul(self.f.as_u64(factor)?))?,
        };
        let room = size.saturating_sub(offset as u64);
        Some((room, room))
    }

    /// Code that computes the room, if `pointer` is into the same object on every path.
    fn computed_room(&mut self, pointer: Value) -> Option<Value> {
        let (start, size) = match self.only_object(pointer)? {
            Base::Global(global) if self.module.globals[global].is_declaration() => return None,
            base @ Base::Global(global) => {
                let size = object_size(self.module, self.f, base)?.0 as i64;
                (self.f.global(self.f.ty(pointer), global, 0), self.constant(Type::I64, size))
            }
            // An allocation whose size overflows has failed, so the product does not matter then.
            Base::Value(object) => {
                let (factors, mut size) = (self.size_factors(object)?, self.constant(Type::I64, 1));
                for factor in factors {
                    let factor = self.resize(Opcode::ZExt, factor, Type::I64);
                    size = self.binary(Opcode::Mul, factor, size);
                }
                (object, size)
            }
        };
        if start == pointer {
            return Some(size);
        }
        let [from, to] = [start, pointer].map(|it| self.cast(Opcode::PtrToInt, it, Type::I64));
        let offset = self.binary(Opcode::Sub, to, from);
        let (is_inside, room) =
            (self.icmp(IntPredicate::Ult, offset, size), self.binary(Opcode::Sub, size, offset));
        Some(self.select(is_inside, room, 0))
    }

    /// The one object that `pointer` is derived from. Its definition then dominates the pointer's.
    fn only_object(&self, pointer: Value) -> Option<Base> {
        let mut seen: SmallVec<[Base; 8]> = smallvec![Base::Value(pointer).origin(self.f)];
        let (mut next, mut object) = (0, None);
        while let Some(&base) = seen.get(next) {
            next += 1;
            match base {
                _ if next > BUDGET => return None,
                Base::Value(choice) if let Some(choices) = self.choices(choice) => {
                    for origin in choices.into_iter().map(|it| Base::Value(it).origin(self.f)) {
                        seen.extend((!seen.contains(&origin)).then_some(origin));
                    }
                }
                _ if object.replace(base).is_some() => return None,
                _ => {}
            }
        }
        object
    }

    /// The pointers that a phi or a select chooses from, unless they are too many.
    fn choices(&self, pointer: Value) -> Option<SmallVec<[Value; 4]>> {
        let choices = match self.f.opcode(pointer) {
            Opcode::Phi => self.f.operands(pointer),
            Opcode::Select => &self.f.operands(pointer)[1..],
            _ => return None,
        };
        (choices.len() <= BUDGET).then(|| choices.iter().map(|&it| self.f.resolve(it)).collect())
    }

    /// The integers whose product is the size of an object that this function allocates.
    fn size_factors(&self, object: Value) -> Option<SmallVec<[Value; 2]>> {
        if self.f.opcode(object) == Opcode::Alloca {
            return Some(smallvec![self.f.resolve(self.f[object].arg(0))]);
        }
        self.f.opcode(object).is_call().then_some(())?;
        let (size, count) = allocation_size(self.module, self.f, object)?;
        let argument = |index: u8| {
            let argument = self.f.resolve(*self.f.arguments(object).get(usize::from(index))?);
            let ty = self.f.ty(argument);
            (ty.is_int() && ty.bits() <= 64).then_some(argument)
        };
        [size].into_iter().chain(count).map(argument).collect()
    }
}
