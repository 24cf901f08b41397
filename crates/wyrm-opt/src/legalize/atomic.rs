//! Atomic operations that the processor lacks: compare-and-swap loops and calls to libatomic.

use wyrm_ir::*;

use super::Legalizer;
use super::check::is_aligned;

impl Legalizer<'_> {
    pub fn lower_atomic(&mut self, inst: Inst) -> Value {
        let ty = if inst.opcode == Opcode::Load { inst.ty } else { self.ty(inst.arg(1)) };
        let bits = Type::int(ty.bits());
        if !self.target.is_native_int(bits) && bits != Type::I128 {
            return self.unsupported(format!("an atomic operation on `{ty}`"), inst.ty);
        }
        let address = inst.arg(0);
        match inst.opcode {
            Opcode::AtomicRmw => self.update_in_loop(inst, bits),
            Opcode::Load if ty != bits => {
                let loaded = self.emit_like(inst, bits, &[address]);
                self.bit_cast(loaded, ty)
            }
            Opcode::Store if ty != bits => {
                let value = self.bit_cast(inst.arg(1), bits);
                self.emit_like(inst, Type::VOID, &[address, value])
            }
            _ if !is_aligned(&inst, ty) => self.by_library(inst, ty),
            _ if ty != Type::I128 => self.unsupported_operation(inst),
            _ if self.target.has_intrinsic(Intrinsic::WideCmpXchg, Type::PTR) => {
                self.by_wide_swap(inst)
            }
            _ => self.by_library(inst, ty),
        }
    }

    /// A load, store or `cmpxchg` by libatomic's generic functions, which take values by address.
    fn by_library(&mut self, inst: Inst, ty: Type) -> Value {
        let (size, access) = (self.int(Type::I64, i64::from(ty.bits() / 8)), inst.access());
        let mut arguments = vec![size, inst.arg(0)];
        let (slot, align) = self.stack_slot(ty);
        arguments.push(slot);
        if inst.opcode != Opcode::Load {
            self.store(slot, inst.arg(1), align);
        }
        if inst.opcode == Opcode::CmpXchg {
            let (new, align) = self.stack_slot(ty);
            self.store(new, inst.arg(2), align);
            arguments.push(new);
            arguments.extend([access.ordering, access.failure].map(|it| self.memory_order(it)));
            let has_swapped = self.call_library("__atomic_compare_exchange", Type::I1, &arguments);
            let old = self.load(ty, slot, align);
            return self.join(inst.ty, [old, has_swapped]);
        }
        arguments.push(self.memory_order(access.ordering));
        if inst.opcode == Opcode::Store {
            return self.call_library("__atomic_store", Type::VOID, &arguments);
        }
        self.call_library("__atomic_load", Type::VOID, &arguments);
        self.load(ty, slot, align)
    }

    /// A 128-bit load, store or `cmpxchg`, where only the last is an instruction.
    fn by_wide_swap(&mut self, inst: Inst) -> Value {
        let (expected, new) = match inst.opcode {
            Opcode::Load => (self.zero(Type::I128), self.zero(Type::I128)),
            Opcode::Store => {
                return self.emit(Inst::atomic_rmw(
                    RmwOp::Xchg,
                    Type::I128,
                    inst.args(),
                    inst.access(),
                ));
            }
            _ => (inst.arg(1), inst.arg(2)),
        };
        let operands = [&[inst.arg(0)][..], &self.parts(expected), &self.parts(new)].concat();
        let halves = self.wide(Intrinsic::WideCmpXchg, &operands);
        let old = self.join(Type::I128, halves);
        if inst.opcode == Opcode::Load {
            return old;
        }
        let has_swapped = self.icmp(IntPredicate::Eq, old, expected);
        self.join(inst.ty, [old, has_swapped])
    }

    /// The value of C's `memory_order`.
    fn memory_order(&mut self, ordering: Ordering) -> Value {
        let number = match ordering {
            Ordering::NotAtomic | Ordering::Unordered | Ordering::Monotonic => 0,
            Ordering::Acquire => 2,
            Ordering::Release => 3,
            Ordering::AcqRel => 4,
            Ordering::SeqCst => 5,
        };
        self.int(Type::I32, number)
    }

    fn update_in_loop(&mut self, rmw: Inst, bits: Type) -> Value {
        let [address, operand] = rmw.args();
        let access = MemoryAccess { failure: Ordering::Monotonic, ..rmw.access() };
        let outcome = self.module.types.tuple(&[bits, Type::I1]);
        // This is only a guess, so it need not be atomic.
        let guess = self.load(bits, address, access.align);
        let [old] = self.repeat([guess], |this, [expected]| {
            let old = this.bit_cast(expected, rmw.ty);
            let new = this.updated(rmw.rmw_op(), old, operand);
            let new = this.bit_cast(new, bits);
            let swap = this.emit(
                Inst::cmpxchg(outcome, [address, expected, new], access).with_flags(rmw.flags),
            );
            let results = this.parts(swap);
            ([results[0]], this.not(results[1]))
        });
        self.bit_cast(old, rmw.ty)
    }

    fn updated(&mut self, op: RmwOp, old: Value, operand: Value) -> Value {
        let opcode = match op {
            RmwOp::Xchg => return operand,
            RmwOp::FMax => return self.apply(Intrinsic::MaxNum, &[old, operand]),
            RmwOp::FMin => return self.apply(Intrinsic::MinNum, &[old, operand]),
            RmwOp::Nand => {
                let both = self.binary(Opcode::And, old, operand);
                return self.not(both);
            }
            RmwOp::UIncWrap => {
                let (wraps, next) = (
                    self.icmp(IntPredicate::Uge, old, operand),
                    self.binary_int(Opcode::Add, old, 1),
                );
                let zero = self.int_like(old, 0);
                return self.select(wraps, zero, next);
            }
            // Zero wraps to the largest number, so both ways of leaving the range give the limit.
            RmwOp::UDecWrap => {
                let next = self.binary_int(Opcode::Sub, old, 1);
                return self.binary(Opcode::UMin, next, operand);
            }
            RmwOp::Add => Opcode::Add,
            RmwOp::Sub => Opcode::Sub,
            RmwOp::And => Opcode::And,
            RmwOp::Or => Opcode::Or,
            RmwOp::Xor => Opcode::Xor,
            RmwOp::Max => Opcode::SMax,
            RmwOp::Min => Opcode::SMin,
            RmwOp::UMax => Opcode::UMax,
            RmwOp::UMin => Opcode::UMin,
            RmwOp::FAdd => Opcode::FAdd,
            RmwOp::FSub => Opcode::FSub,
        };
        self.binary(opcode, old, operand)
    }
}
