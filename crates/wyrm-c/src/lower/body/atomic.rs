//! `_Atomic` objects and the atomic builtins.
//!
//! A value of any type is accessed as its *image*: an integer as wide as the object, or a pointer.
//! An object that the processor cannot access at once goes to libatomic.

use wyrm_ir::{
    Align, Flags, Inst, MemoryAccess, Opcode, Ordering, RmwOp, Scope, Type as IrType, Value,
};

use super::expression::Update;
use super::place::Place;
use super::{Lowerer, Operand};
use crate::ast::{BinaryOp, Builtin, ExprId};
use crate::types::{Space, Type};

/// By the numbers of `__ATOMIC_RELAXED` and the rest. "Consume" is taken for "acquire".
const ORDERINGS: [Ordering; 6] = {
    use Ordering::*;
    [Monotonic, Acquire, Acquire, Release, AcqRel, SeqCst]
};

/// The orderings of a compare-and-exchange, and whether it may fail spuriously.
#[derive(Clone, Copy)]
struct Exchange {
    success: Ordering,
    failure: Ordering,
    is_weak: bool,
}

impl Exchange {
    const STRONGEST: Self =
        Self { success: Ordering::SeqCst, failure: Ordering::SeqCst, is_weak: false };
}

/// An ordering that a load can have and that is at least as strong.
fn for_load(ordering: Ordering) -> Ordering {
    if matches!(ordering, Ordering::Release | Ordering::AcqRel) {
        Ordering::SeqCst
    } else {
        ordering
    }
}

fn for_store(ordering: Ordering) -> Ordering {
    if matches!(ordering, Ordering::Acquire | Ordering::AcqRel) {
        Ordering::SeqCst
    } else {
        ordering
    }
}

/// What C's operators do with atomic objects.
impl Lowerer<'_> {
    pub(super) fn load_atomic_object(&mut self, place: Place) -> Operand {
        let image = self.atomic_load(place, Ordering::SeqCst);
        self.value_of_image(image, place.ty)
    }

    pub(super) fn store_atomic_object(&mut self, place: Place, value: Operand) {
        let image = self.image(value, place.ty);
        self.atomic_store(place, image, Ordering::SeqCst);
    }

    pub(super) fn update_atomic_object(&mut self, place: Place, update: Update) -> Operand {
        let op = match update.op {
            BinaryOp::Add => Some(RmwOp::Add),
            BinaryOp::Subtract => Some(RmwOp::Sub),
            BinaryOp::And => Some(RmwOp::And),
            BinaryOp::Or => Some(RmwOp::Or),
            BinaryOp::Xor => Some(RmwOp::Xor),
            _ => None,
        };
        let is_plain = |ty| self.types.is_integer(ty) && !self.types.is_bool(ty);
        if let Some(op) = op
            && is_plain(place.ty)
            && is_plain(update.operand_type)
        {
            let operand = self.convert(update.operand, update.operand_type, place.ty);
            let operand = self.as_scalar(operand, place.ty);
            return self.fetch_and(op, place, operand, Ordering::SeqCst, update.yields_old_value);
        }
        let compute = |this: &mut Self, old| this.updated(old, place.ty, update);
        self.update_in_loop(place, Ordering::SeqCst, update.yields_old_value, compute)
    }
}

/// The builtins.
impl Lowerer<'_> {
    pub(super) fn atomic_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[ExprId],
        ty: Type,
    ) -> Operand {
        if let Builtin::ThreadFence | Builtin::SignalFence | Builtin::GroupFence = builtin {
            let ordering = self.ordering(arguments[0]);
            if ordering != Ordering::Monotonic {
                let scope = match builtin {
                    Builtin::SignalFence => Scope::Thread,
                    Builtin::GroupFence => Scope::Workgroup,
                    _ => self.widest_scope(),
                };
                self.emit(Inst::fence(ordering).with_flags(scope.flag()));
            }
            return Operand::Void;
        }
        let place = self.atomic_place(arguments[0]);
        let old = match (builtin, &arguments[1..]) {
            (Builtin::AtomicLoad, &[order]) => {
                let ordering = self.ordering(order);
                self.atomic_load(place, ordering)
            }
            (Builtin::AtomicStore, &[value, order]) => {
                let (image, ordering) = (self.image_of(value, place.ty), self.ordering(order));
                self.atomic_store(place, image, ordering);
                return Operand::Void;
            }
            (Builtin::AtomicExchange, &[value, order]) => {
                let (image, ordering) = (self.image_of(value, place.ty), self.ordering(order));
                self.atomic_exchange(place, image, ordering)
            }
            (Builtin::AtomicUpdate { op, yields_old_value }, &[operand, order]) => {
                let (operand, ordering) = (self.scalar(operand), self.ordering(order));
                return self.fetch_and(op, place, operand, ordering, yields_old_value);
            }
            (Builtin::AtomicCompareExchange, &[expected, desired, weak, success, failure]) => {
                let expected = self.pointee(expected, place.ty.unqualified());
                let (desired, weak) = (self.image_of(desired, place.ty), self.scalar(weak));
                let (success, failure) = (self.ordering(success), self.ordering(failure));
                let how = Exchange { success, failure, is_weak: self.f.as_u64(weak) == Some(1) };
                return Operand::Scalar(self.exchange_or_report(place, expected, desired, how));
            }
            (Builtin::SyncCompareSwap { yields_old_value }, &[expected, desired]) => {
                let images = [expected, desired].map(|it| self.image_of(it, place.ty));
                let (old, succeeded) = self.compare_exchange(place, images, Exchange::STRONGEST);
                if !yields_old_value {
                    return Operand::Scalar(succeeded);
                }
                old
            }
            _ => unreachable!("{builtin:?} has the wrong arguments"),
        };
        if self.types.is_void(ty) { Operand::Void } else { self.value_of_image(old, place.ty) }
    }

    fn atomic_place(&mut self, pointer: ExprId) -> Place {
        let ty =
            self.types.pointee(self.unit[pointer].ty).expect("an atomic builtin takes a pointer");
        let mut place = Place::new(self.scalar(pointer), self.types.align(ty), ty);
        // A scalar is taken to be aligned, as GCC takes it.
        if self.types.record(ty).is_none() {
            place.align = place.align.max(self.types.natural_align(ty));
        }
        place
    }

    /// OpenCL's atomics and fences do not reach the host.
    fn widest_scope(&self) -> Scope {
        if self.types.arch.is_gpu() { Scope::Device } else { Scope::System }
    }

    fn atomic_flags(&self, place: Place) -> Flags {
        let is_local = self.types.space(place.ty) == Space::Local;
        place.access_flags() | if is_local { Scope::Workgroup } else { self.widest_scope() }.flag()
    }

    /// An order that is not constant is met by the strongest.
    fn ordering(&mut self, order: ExprId) -> Ordering {
        let order = self.scalar(order);
        let known = self.f.as_u64(order).and_then(|order| ORDERINGS.get(order as usize));
        known.copied().unwrap_or(Ordering::SeqCst)
    }

    /// Compares with what `expected` holds, and on failure stores there what was found.
    fn exchange_or_report(
        &mut self,
        place: Place,
        expected: Place,
        desired: Value,
        how: Exchange,
    ) -> Value {
        let expected = self.settle(Place { path: crate::lower::aliasing::Path::Any, ..expected });
        let (image_type, size) = (self.f.ty(desired), self.types.size(expected.ty));
        let own_type =
            if image_type.is_ptr() { image_type } else { IrType::int(8 * size.max(1) as u32) };
        let guess = self.load_as(expected, own_type);
        let guess = self.resize(guess, image_type, false);
        let (found, succeeded) = self.compare_exchange(place, [guess, desired], how);
        let [failed, end] = [(); 2].map(|()| self.f.add_block());
        self.branch(succeeded, [end, failed], None);
        self.enter(failed);
        let found = self.resize(found, own_type, false);
        self.store_as(expected, found);
        self.enter(end);
        succeeded
    }

    fn fetch_and(
        &mut self,
        op: RmwOp,
        place: Place,
        operand: Value,
        ordering: Ordering,
        yields_old_value: bool,
    ) -> Operand {
        let ty = self.f.ty(operand);
        let compute = |this: &mut Self, old| {
            let old = this.as_scalar(old, place.ty);
            let number = if ty.is_int() { this.resize_word(old, ty, false) } else { old };
            let new = this.combine(op, number, operand);
            Operand::Scalar(this.resize_word(new, this.f.ty(old), false))
        };
        let fills_object = ty.is_int() && u64::from(ty.bits()) == 8 * self.types.size(place.ty);
        if !fills_object || !self.is_lock_free(place) {
            return self.update_in_loop(place, ordering, yields_old_value, compute);
        }
        let operands = [self.address(place), operand];
        let inst = Inst::atomic_rmw(op, ty, operands, access(place, ordering));
        let old = self.emit(inst.with_flags(self.atomic_flags(place)));
        let old = Operand::Scalar(self.resize_word(old, self.types.value_type(place.ty), false));
        if yields_old_value { old } else { compute(self, old) }
    }

    /// What an `atomicrmw` would store.
    fn combine(&mut self, op: RmwOp, old: Value, operand: Value) -> Value {
        let is_float = self.f.ty(old).is_float();
        let opcode = match op {
            RmwOp::Add | RmwOp::FAdd if is_float => Opcode::FAdd,
            RmwOp::Sub | RmwOp::FSub if is_float => Opcode::FSub,
            RmwOp::Add => Opcode::Add,
            RmwOp::Sub => Opcode::Sub,
            RmwOp::And | RmwOp::Nand => Opcode::And,
            RmwOp::Or => Opcode::Or,
            RmwOp::Xor => Opcode::Xor,
            RmwOp::Max | RmwOp::FMax if is_float => {
                return self.intrinsic(wyrm_ir::Intrinsic::MaxNum, self.f.ty(old), &[old, operand]);
            }
            RmwOp::Min | RmwOp::FMin if is_float => {
                return self.intrinsic(wyrm_ir::Intrinsic::MinNum, self.f.ty(old), &[old, operand]);
            }
            RmwOp::Max => Opcode::SMax,
            RmwOp::Min => Opcode::SMin,
            RmwOp::UMax => Opcode::UMax,
            RmwOp::UMin => Opcode::UMin,
            _ => return operand,
        };
        let result = self.op(opcode, old, operand);
        if op == RmwOp::Nand { self.not(result) } else { result }
    }

    /// Replaces an object's value with what `compute` makes of it, until no other thread interferes.
    fn update_in_loop(
        &mut self,
        place: Place,
        ordering: Ordering,
        yields_old_value: bool,
        compute: impl FnOnce(&mut Self, Operand) -> Operand,
    ) -> Operand {
        let first = self.atomic_load(place, Ordering::Monotonic);
        let guess = self.image_slot(first);
        let [again, end] = [(); 2].map(|()| self.f.add_block());
        self.enter_open(again);
        let expected = self.load_as(guess, self.f.ty(first));
        let old = self.value_of_image(expected, place.ty);
        let new = compute(self, old);
        let desired = self.image(new, place.ty);
        let how = Exchange { success: ordering, failure: Ordering::Monotonic, is_weak: true };
        let (found, succeeded) = self.compare_exchange(place, [expected, desired], how);
        self.store_as(guess, found);
        self.branch(succeeded, [end, again], Some(true));
        self.enter(end);
        if yields_old_value { old } else { new }
    }
}

fn access(place: Place, ordering: Ordering) -> MemoryAccess {
    MemoryAccess { ordering, ..place.align.into() }
}

/// Accesses to images.
impl Lowerer<'_> {
    fn image_type(&self, object: Type) -> IrType {
        match self.types.value_type(object) {
            IrType::PTR => IrType::PTR,
            _ => IrType::int(
                (8 * self.types.size(object)).clamp(8, IrType::MAX_INT_BITS.into()) as u32
            ),
        }
    }

    fn image_of(&mut self, value: ExprId, object: Type) -> Value {
        let value = self.value(value);
        self.image(value, object)
    }

    /// The image of a value in an object of type `object`, with zeros for padding at the end.
    fn image(&mut self, value: Operand, object: Type) -> Value {
        let ty = self.image_type(object);
        if let Operand::Scalar(_) = value {
            let mut value = self.as_scalar(value, object);
            if !ty.is_ptr() {
                value = self.cast(Opcode::BitCast, value, IrType::int(self.f.ty(value).bits()));
            }
            return self.resize(value, ty, self.types.is_signed(object));
        }
        let zero = self.f.zero(ty);
        let slot = self.image_slot(zero);
        self.store(Place { ty: object.unqualified(), ..slot }, value);
        self.load_as(slot, ty)
    }

    fn value_of_image(&mut self, image: Value, object: Type) -> Operand {
        match self.types.value_type(object) {
            IrType::PTR => Operand::Scalar(image),
            IrType::VOID => {
                let slot = self.image_slot(image);
                self.load(Place { ty: object.unqualified(), ..slot })
            }
            ty => {
                let bits = self.resize(image, IrType::int(ty.bits()), false);
                Operand::Scalar(self.cast(Opcode::BitCast, bits, ty))
            }
        }
    }

    fn image_slot(&mut self, image: Value) -> Place {
        let (slot, align) = self.slot_for(self.f.ty(image));
        let place = Place::new(slot, align, Type::VOID);
        self.store_as(place, image);
        place
    }

    fn is_lock_free(&self, place: Place) -> bool {
        let size = self.types.size(place.ty);
        size <= self.types.arch.widest_atomic(self.features)
            && Align::from_bytes(size).is_some_and(|natural| place.align >= natural)
    }

    /// Calls one of libatomic's generic functions, which take values by address.
    fn call_libatomic(
        &mut self,
        name: &'static str,
        place: Place,
        values: &[Place],
        orderings: &[Ordering],
    ) -> Value {
        let size = self.size_constant(self.types.size(place.ty));
        let mut arguments = vec![(Operand::Scalar(size), Type::SIZE)];
        for &place in [place].iter().chain(values) {
            arguments.push((Operand::Scalar(self.address(place)), Type::VOID_POINTER));
        }
        for ordering in orderings {
            let number = ORDERINGS.iter().rposition(|it| it == ordering).unwrap_or(0);
            arguments.push((Operand::Scalar(self.f.int(IrType::I32, number as i64)), Type::INT));
        }
        let result = if orderings.len() == 2 { Type::BOOL } else { Type::VOID };
        match self.call_library(name, result, &arguments) {
            Operand::Scalar(succeeded) => succeeded,
            _ => self.f.bool(true),
        }
    }

    fn atomic_load(&mut self, place: Place, ordering: Ordering) -> Value {
        let (ty, ordering) = (self.image_type(place.ty), for_load(ordering));
        if self.is_lock_free(place) {
            let load = Inst::load(ty, self.address(place), access(place, ordering));
            return self.emit(load.with_flags(self.atomic_flags(place)));
        }
        let zero = self.f.zero(ty);
        let result = self.image_slot(zero);
        self.call_libatomic("__atomic_load", place, &[result], &[ordering]);
        self.load_as(result, ty)
    }

    fn atomic_store(&mut self, place: Place, image: Value, ordering: Ordering) {
        let ordering = for_store(ordering);
        if self.is_lock_free(place) {
            let store = Inst::store(self.address(place), image, access(place, ordering));
            self.emit(store.with_flags(self.atomic_flags(place)));
        } else {
            let value = self.image_slot(image);
            self.call_libatomic("__atomic_store", place, &[value], &[ordering]);
        }
    }

    fn atomic_exchange(&mut self, place: Place, image: Value, ordering: Ordering) -> Value {
        let ty = self.f.ty(image);
        if self.is_lock_free(place) {
            let operands = [self.address(place), image];
            let inst = Inst::atomic_rmw(RmwOp::Xchg, ty, operands, access(place, ordering));
            return self.emit(inst.with_flags(self.atomic_flags(place)));
        }
        let slots = [image; 2].map(|it| self.image_slot(it));
        self.call_libatomic("__atomic_exchange", place, &slots, &[ordering]);
        self.load_as(slots[1], ty)
    }

    /// Gives the image that was found, and whether it was the expected one and is now replaced.
    fn compare_exchange(
        &mut self,
        place: Place,
        images: [Value; 2],
        how: Exchange,
    ) -> (Value, Value) {
        let (ty, failure) = (self.f.ty(images[0]), for_load(how.failure));
        if self.is_lock_free(place) {
            let pair = self.shared.module.types.tuple(&[ty, IrType::I1]);
            let operands = [self.address(place), images[0], images[1]];
            let access = MemoryAccess { failure, ..access(place, how.success) };
            let mut inst =
                Inst::cmpxchg(pair, operands, access).with_flags(self.atomic_flags(place));
            inst.flags.set(Flags::WEAK, how.is_weak);
            let pair = self.emit(inst);
            return (self.extract(pair, 0, ty), self.extract(pair, 1, IrType::I1));
        }
        let slots = images.map(|it| self.image_slot(it));
        let succeeded = self.call_libatomic(
            "__atomic_compare_exchange",
            place,
            &slots,
            &[how.success, failure],
        );
        (self.load_as(slots[0], ty), succeeded)
    }
}
