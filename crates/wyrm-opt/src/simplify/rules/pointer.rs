//! Address arithmetic.

use wyrm_analysis::{Address, Base, object_size};
use wyrm_ir::Opcode::*;
use wyrm_ir::{Flags, Inst, IntPredicate, Type, UnnamedAddr, Value};

use crate::library::allocates;
use crate::simplify::Simplifier;

impl Simplifier<'_> {
    pub(super) fn pointer_offset(&mut self, inst: &mut Inst) -> Option<Value> {
        let [base, index] = inst.args();
        if self.f.is_zero(index) || inst.scale() == 0 {
            rule!(self, "offset-zero", base);
        } else if inst.ty.is_vector() {
            return None;
        }
        let Some(index) = self.f.as_i64(index) else { return self.variable_offset(inst) };
        let (distance, wrapped) = index.overflowing_mul(inst.scale().into());
        if let Some((global, start)) = self.f[base].global() {
            rule!(
                self,
                "offset-global",
                self.f.global(inst.ty, global, start.wrapping_add(distance))
            );
        } else if let Some(address) = self.f.as_i64(base) {
            rule!(self, "offset-constant", self.f.int(inst.ty, address.wrapping_add(distance)));
        } else if let (PtrAdd, origin, first) = self.def(base)
            && let Some(first) = self.f.as_i64(first).filter(|_| self.f[base].scale() == 1)
        {
            // Two steps that stay within an object make one that does.
            let both = inst.flags & self.f[base].flags;
            let flags = if both.contains(Flags::INBOUNDS) { both } else { both & Flags::NUW };
            let total = self.f.int(Type::I64, first.wrapping_add(distance));
            rule!(self, "offset-offset", self.ptr_add(flags, origin, total, 1));
        }
        if inst.scale() != 1 {
            let flags = if wrapped { Flags::empty() } else { inst.flags };
            let bytes = self.f.int(Type::I64, distance);
            *inst = Inst::ptr_add(inst.ty, base, bytes, 1).with_flags(flags).inheriting(inst);
        }
        None
    }

    fn variable_offset(&mut self, inst: &Inst) -> Option<Value> {
        let ([base, index], scale) = (inst.args(), inst.scale());
        match self.def(index) {
            // base + (i + C)  =>  (base + i) + C, so that neighbouring elements share an address.
            _ if let Some((opcode, i, c)) = self.as_constant_step(index) => {
                let i = self.cast(opcode, i, Type::I64);
                let element = self.ptr_add(Flags::empty(), base, i, scale);
                let c = self.f.int(Type::I64, c);
                rule!(self, "index-step", self.ptr_add(Flags::empty(), element, c, scale))
            }
            (Shl, ..)
                if let Some((i, by)) = self.shifted(Shl, index)
                    && by <= 3
                    && u64::from(scale) << by <= 8 =>
            {
                rule!(self, "index-shl", self.ptr_add(Flags::empty(), base, i, scale << by))
            }
            // base + (bytes / size) * size  =>  base + bytes
            (AShr | LShr | SDiv | UDiv, bytes, by) if self.has(index, Flags::EXACT) => {
                let by = self.f.as_u64(by)?;
                let is_shift = matches!(self.f.opcode(index), AShr | LShr);
                let size = if is_shift { 1u64.checked_shl(by.try_into().ok()?)? } else { by };
                (size == scale.into()).then_some(())?;
                rule!(self, "index-quotient", self.ptr_add(Flags::empty(), base, bytes, 1))
            }
            _ => None,
        }
    }

    /// `(extension, i, C)` if `index` is `extension(i) + C`.
    fn as_constant_step(&self, index: Value) -> Option<(wyrm_ir::Opcode, Value, i64)> {
        let (opcode, narrow, _) = self.def(index);
        let (extension, sum, promise) = match opcode {
            Add => (SExt, index, Flags::empty()),
            SExt => (SExt, narrow, Flags::NSW),
            ZExt if self.has(index, Flags::NNEG) => (SExt, narrow, Flags::NSW),
            ZExt => (ZExt, narrow, Flags::NUW),
            _ => return None,
        };
        let (i, c) = self.with_constant(Add, sum)?;
        let c = if extension == SExt { c.signed() as i64 } else { c.unsigned() as i64 };
        // A sum that is needed anyway would keep both it and `i` in registers.
        (self.has(sum, promise) && self.is_single_use(sum) && i32::try_from(c).is_ok())
            .then_some((extension, i, c))
    }

    pub(super) fn compare_addresses(
        &mut self,
        predicate: IntPredicate,
        p: Value,
        q: Value,
    ) -> Option<Value> {
        let [a, b] = [p, q].map(|pointer| Address::of(self.f, pointer));
        let (is_equality, is_ne) = (predicate.is_equality(), predicate == IntPredicate::Ne);
        if is_equality && a.base == b.base && self.f.ty(p) == Type::PTR {
            rule!(self, "eq-offsets", self.f.bool((a.offset != b.offset) == is_ne));
        } else if is_equality && self.are_distinct_objects(a, b) {
            rule!(self, "eq-objects", self.f.bool(is_ne));
        } else if predicate.is_signed() || self.f.ty(p) != Type::PTR {
            return None;
        }
        // Within one object, addresses are in the order of their indices.
        let step = |pointer: Value| {
            let inst = &self.f[pointer];
            (inst.opcode == PtrAdd && inst.flags.contains(Flags::INBOUNDS) && inst.scale() > 0)
                .then(|| (inst.arg(0), inst.arg(1), inst.scale()))
        };
        let (predicate, i, j) = match (step(p), step(q)) {
            (Some(x), Some(y)) if (x.0, x.2) == (y.0, y.2) => (predicate, x.1, y.1),
            (Some((base, i, _)), _) if base == q => (predicate, i, self.f.int(Type::I64, 0)),
            (_, Some((base, j, _))) if base == p => {
                (predicate.swapped(), j, self.f.int(Type::I64, 0))
            }
            _ => return None,
        };
        rule!(self, "icmp-indices", self.icmp(predicate.to_signed(), i, j))
    }

    /// Whether these are bytes of different objects, of which the linker cannot make one.
    fn are_distinct_objects(&self, a: Address, b: Address) -> bool {
        let is_inside = |Address { base, offset }| match base {
            Base::Global(global)
                if self.module.globals[global].unnamed_addr == UnnamedAddr::Global =>
            {
                false
            }
            _ => object_size(self.module, self.f, base)
                .is_some_and(|(size, _)| (offset as u64) < size),
        };
        let is_fresh = |Address { base, offset }| matches!(base, Base::Value(call) if offset == 0 && allocates(self.module, self.f, call));
        let is_stack = |it: Address| matches!(it.base, Base::Value(_)) && is_inside(it);
        // Two stack objects may have the same bytes at different times.
        a.base != b.base
            && (is_inside(a) && is_inside(b) && !(is_stack(a) && is_stack(b))
                || is_stack(a) && is_fresh(b)
                || is_fresh(a) && is_stack(b))
    }

    /// `p - q` for pointers, where one is an offset from the other or both are from a third.
    pub(super) fn pointer_difference(&mut self, p: Value, q: Value) -> Option<Value> {
        if self.f.ty(p) != Type::PTR {
            return None;
        }
        let [a, b] = [p, q].map(|pointer| Address::of(self.f, pointer));
        if a.base == b.base {
            let distance = a.offset.wrapping_sub(b.offset);
            rule!(self, "difference-constant", self.constant(Type::I64, distance));
        } else if let (PtrAdd, base, index) = self.def(p)
            && base == q
        {
            let mut exact = self.f[p].flags & Flags::NUW;
            exact.set(Flags::NSW, self.has(p, Flags::INBOUNDS));
            let size = i64::from(self.f[p].scale());
            rule!(self, "difference-index", self.binary_with(exact, Mul, index, size));
        }
        None
    }
}
