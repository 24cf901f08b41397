//! Atomic operations and fences, with the mappings of the psABI.

use wyrm_codegen::Error;
use wyrm_codegen::mir::{InstFlags, Operand, Operands, VReg};
use wyrm_codegen::registers::Class;
use wyrm_ir::target::Features;
use wyrm_ir::{Flags, Opcode, Ordering, RmwOp, Value};

use super::build::{ZERO, args};
use super::{Selector, by_width, size_of_type};
use crate::encoding::Form::{self, *};
use crate::op::Op;

// The accesses that a fence orders.
const READS: i32 = 2;
const WRITES: i32 = 1;
const BOTH: i32 = READS | WRITES;

// The bits of an instruction's own ordering.
const ACQUIRE: u8 = 2;
const RELEASE: u8 = 1;

fn ordering_bits(ordering: Ordering) -> u8 {
    match ordering {
        Ordering::Acquire => ACQUIRE,
        Ordering::Release => RELEASE,
        Ordering::AcqRel | Ordering::SeqCst => ACQUIRE | RELEASE,
        _ => 0,
    }
}

impl Selector<'_> {
    /// Puts the fences that a load or store needs around it.
    #[inline]
    pub(super) fn in_order(&mut self, value: Value, access: impl FnOnce(&mut Self)) {
        let inst = &self.f[value];
        let fences = match (inst.access().ordering, inst.opcode) {
            (Ordering::Acquire, _) => [None, Some([READS, BOTH])],
            (Ordering::Release, _) => [Some([BOTH, WRITES]), None],
            (Ordering::SeqCst, Opcode::Load) => [Some([BOTH, BOTH]), Some([READS, BOTH])],
            (Ordering::SeqCst, _) => [Some([BOTH, WRITES]), Some([BOTH, BOTH])],
            _ => return access(self),
        };
        fences[0].into_iter().for_each(|sets| self.emit(Fence, sets.map(Into::into)));
        access(self);
        fences[1].into_iter().for_each(|sets| self.emit(Fence, sets.map(Into::into)));
    }

    pub(super) fn fence(&mut self, value: Value) {
        let inst = &self.f[value];
        match inst.access().ordering {
            _ if inst.flags.contains(Flags::SINGLE_THREAD) => {}
            Ordering::Acquire => self.emit(Fence, args![READS, BOTH]),
            Ordering::Release => self.emit(Fence, args![BOTH, WRITES]),
            Ordering::AcqRel => self.emit(FenceTso, []),
            _ => self.emit(Fence, args![BOTH, BOTH]),
        }
    }

    pub(super) fn atomic(&mut self, value: Value) -> Result<(), Error> {
        self.require(Features::RV_A, "A", value)?;
        if self.f.opcode(value) == Opcode::CmpXchg {
            self.compare_exchange(value);
            return Ok(());
        }
        let (inst, [pointer, operand]) = (&self.f[value], self.f[value].args());
        let (long, short): (Form, Form) = match inst.rmw_op() {
            RmwOp::Xchg => (AmoswapD, AmoswapW),
            RmwOp::Add | RmwOp::Sub => (AmoaddD, AmoaddW),
            RmwOp::And => (AmoandD, AmoandW),
            RmwOp::Or => (AmoorD, AmoorW),
            RmwOp::Xor => (AmoxorD, AmoxorW),
            RmwOp::Min => (AmominD, AmominW),
            RmwOp::Max => (AmomaxD, AmomaxW),
            RmwOp::UMin => (AmominuD, AmominuW),
            RmwOp::UMax => (AmomaxuD, AmomaxuW),
            _ => return Err(self.cannot_select(value)),
        };
        let operand = self.reg_or_zero(operand);
        let operand = if inst.rmw_op() == RmwOp::Sub {
            self.int(Sub, [ZERO, operand]).into()
        } else {
            operand
        };
        let args =
            args![operand, self.reg(pointer), i32::from(ordering_bits(inst.access().ordering))];
        self.define(value, by_width(inst.ty, long, short), args);
        Ok(())
    }

    /// A byte or a half is swapped within the word that holds it.
    fn compare_exchange(&mut self, value: Value) {
        let [pointer, expected, new] = self.f[value].args();
        let [old, has_swapped] = [0, 1].map(|index| self.member(value, index));
        let (address, size) = (self.reg(pointer), size_of_type(self.f.ty(new)));
        let difference = if size >= 2 {
            let inputs = [address, self.extended(expected, true), self.reg(new)];
            self.swap_loop(value, old, &inputs);
            self.int(Xor, args![old, inputs[1]])
        } else {
            let (aligned, shift) =
                (self.int(Andi, args![address, -4]), self.int(Slli, args![address, 3]));
            let parts = [
                self.extended(expected, false),
                self.extended(new, false),
                self.number((1 << (8 << size)) - 1),
            ];
            let [expected, new, mask] = parts.map(|it| self.int(Sllw, args![it, shift]));
            let word = self.temporary(Class::Int);
            self.swap_loop(value, word, &[aligned, expected, new, mask]);
            self.emit_to(old, Srlw, &args![word, shift]);
            let found = self.int(And, args![word, mask]);
            self.int(Xor, args![found, expected])
        };
        self.emit_to(has_swapped, Sltiu, &args![difference, 1]);
    }

    fn swap_loop(&mut self, value: Value, old: VReg, inputs: &[VReg]) {
        let (inst, access) = (&self.f[value], self.f[value].access());
        let bits = ordering_bits(access.ordering) | ordering_bits(access.failure);
        let is_total = [access.ordering, access.failure].contains(&Ordering::SeqCst);
        let orderings = [if is_total { bits } else { bits & ACQUIRE }, bits & RELEASE];
        let operands: Operands = [Operand::write_early(old)]
            .into_iter()
            .chain(inputs.iter().map(|&it| Operand::read(it)))
            .collect();
        let size = size_of_type(self.f.ty(inst.arg(1)));
        self.add(Op::CompareAndSwap { size, orderings }, &operands, InstFlags::empty());
    }
}
