//! `va_arg`, as the ABIs of x86-64 (psABI 3.5.7), AArch64 (appendix B) and RISC-V describe it.

use smallvec::SmallVec;
use wyrm_ir::target::Arch;
use wyrm_ir::{Align, IntPredicate, Opcode, Type as IrType, Value};

use super::emit::Arrivals;
use super::place::Place;
use super::{Lowerer, Operand};
use crate::abi::sysv::{self, ARGUMENT_REGISTERS, EIGHTBYTE, Registers, va_list};
use crate::abi::{Part, Passing, aapcs, riscv};
use crate::types::Type;

/// How one kind of register is laid out in the area where the prologue saves them.
struct Bank {
    /// The member of the `va_list` that holds the offset of the next register.
    cursor: i64,
    stride: i64,
    end: i64,
}

const INTEGERS: Bank =
    Bank { cursor: va_list::INTEGER_OFFSET, stride: 8, end: 8 * ARGUMENT_REGISTERS.integer as i64 };
const VECTORS: Bank = Bank {
    cursor: va_list::VECTOR_OFFSET,
    stride: 16,
    end: INTEGERS.end + 16 * ARGUMENT_REGISTERS.vector as i64,
};

fn member(list: Value, offset: i64) -> Place {
    Place::new(list, Align::at_least(EIGHTBYTE), Type::VOID).inner(offset as u64, Type::VOID)
}

impl Lowerer<'_> {
    pub(super) fn next_argument(&mut self, list: Value, ty: Type) -> Operand {
        if self.types.arch == Arch::AArch64 {
            return self.next_aapcs_argument(list, ty);
        } else if self.types.arch == Arch::RiscV64 {
            return self.next_riscv_argument(list, ty);
        }
        let (passing, needed) = sysv::classify_argument(self.types, ty);
        let address = if matches!(&passing, Passing::Parts(parts) if parts.is_empty()) {
            self.temporary(ty).base
        } else if needed.integer + needed.vector == 0 {
            self.next_on_stack(list, ty)
        } else {
            self.next_in_registers_or_on_stack(list, ty, &passing, needed)
        };
        let align = self.types.natural_align(ty).min(Align::at_least(EIGHTBYTE));
        self.load(Place::new(address, align, ty.unqualified()))
    }

    fn next_in_registers_or_on_stack(
        &mut self,
        list: Value,
        ty: Type,
        passing: &Passing,
        needed: Registers,
    ) -> Value {
        let (on_stack, end) = (self.f.add_block(), self.f.add_block());
        let banks = [(INTEGERS, i64::from(needed.integer)), (VECTORS, i64::from(needed.vector))];
        let cursors = banks.each_ref().map(|(bank, count)| {
            (*count > 0).then(|| {
                let cursor = self.load_as(member(list, bank.cursor), IrType::I32);
                let fits = self.icmp_int(IntPredicate::Ule, cursor, bank.end - count * bank.stride);
                let next = self.f.add_block();
                self.branch(fits, [next, on_stack], None);
                self.enter(next);
                cursor
            })
        });
        let area = self.load_as(member(list, va_list::REGISTER_AREA), IrType::PTR);
        let mut next = [Place::new(area, Align::at_least(EIGHTBYTE), Type::VOID); 2];
        for (((bank, count), cursor), next) in banks.iter().zip(cursors).zip(&mut next) {
            let Some(cursor) = cursor else { continue };
            let advanced = self.op_int(Opcode::Add, cursor, count * bank.stride);
            self.store_as(member(list, bank.cursor), advanced);
            let offset = self.resize(cursor, IrType::I64, false);
            next.base = self.advance(area, offset, 1, true);
        }
        let saved = match passing {
            Passing::Parts(parts) => self.gather(parts, next, ty),
            _ => next[usize::from(needed.vector > 0)].base,
        };

        let mut arrivals = Arrivals::default();
        arrivals.add(self.block, saved);
        self.jump(end);
        self.enter(on_stack);
        let pushed = self.next_on_stack(list, ty);
        arrivals.add(self.block, pushed);
        self.enter(end);
        self.phi(IrType::PTR, &arrivals)
    }

    /// Copies the parts of an argument from the next saved integer and vector registers.
    fn gather(&mut self, parts: &[Part], mut next: [Place; 2], ty: Type) -> Value {
        let load = |part: &Part| {
            let is_integer = part.ty.is_int() || part.ty.is_ptr();
            let (place, bank) =
                if is_integer { (&mut next[0], INTEGERS) } else { (&mut next[1], VECTORS) };
            let value = self.load_as(*place, part.ty);
            place.offset += bank.stride;
            value
        };
        let registers: SmallVec<[Value; 2]> = parts.iter().map(load).collect();
        self.assemble(parts, &registers, ty, None).base
    }

    fn next_on_stack(&mut self, list: Value, ty: Type) -> Value {
        let (size, align) = (sysv::stack_size(self.types, ty), sysv::stack_align(self.types, ty));
        self.pop(member(list, va_list::STACK_AREA), size, align.bytes())
    }

    /// Moves the pointer in `cursor` past an argument, and returns the argument's address.
    fn pop(&mut self, cursor: Place, size: u64, align: u64) -> Value {
        let mut address = self.load_as(cursor, IrType::PTR);
        if align > EIGHTBYTE && size > 0 {
            let past = self.offset(address, align as i64 - 1);
            let mask = self.size_constant(align.wrapping_neg());
            address = self.intrinsic(wyrm_ir::Intrinsic::PtrMask, IrType::PTR, &[past, mask]);
        }
        let after = self.offset(address, size.next_multiple_of(EIGHTBYTE) as i64);
        self.store_as(cursor, after);
        address
    }
}

/// AAPCS64. Each kind of register has a save area, and a negative offset from the area's end.
impl Lowerer<'_> {
    fn next_aapcs_argument(&mut self, list: Value, ty: Type) -> Operand {
        let class = aapcs::classify(self.types, ty);
        let mut address = match class.registers {
            0 => self.temporary(ty).base,
            _ => self.locate_aapcs_argument(list, ty, &class),
        };
        if let Passing::Memory { .. } = class.passing {
            address = self.load_as(member(address, 0), IrType::PTR);
        }
        let align = self.types.natural_align(ty).min(Align::at_least(EIGHTBYTE));
        self.load(Place::new(address, align, ty.unqualified()))
    }

    fn locate_aapcs_argument(&mut self, list: Value, ty: Type, class: &aapcs::Class) -> Value {
        use aapcs::va_list::*;
        let (top, cursor, stride) = if class.is_vector {
            (VECTOR_TOP, VECTOR_OFFSET, 16)
        } else {
            (INTEGER_TOP, INTEGER_OFFSET, 8)
        };
        let [in_registers, on_stack, end] = [(); 3].map(|()| self.f.add_block());
        let mut offset = self.load_as(member(list, cursor), IrType::I32);
        if class.is_aligned && !class.is_vector {
            let past = self.op_int(Opcode::Add, offset, 15);
            offset = self.op_int(Opcode::And, past, -16);
        }
        // Once the offset is positive it stays so.
        let next = self.op_int(Opcode::Add, offset, stride * i64::from(class.registers));
        self.store_as(member(list, cursor), next);
        let fits = self.icmp_int(IntPredicate::Sle, next, 0);
        self.branch(fits, [in_registers, on_stack], None);

        self.enter(in_registers);
        let (top, offset) =
            (self.load_as(member(list, top), IrType::PTR), self.resize(offset, IrType::I64, true));
        let mut saved = self.advance(top, offset, 1, false);
        if let Passing::Parts(parts) = &class.passing
            && class.is_vector
        {
            saved = self.gather(parts, [member(saved, 0); 2], ty);
        }
        let mut arrivals = Arrivals::default();
        arrivals.add(self.block, saved);
        self.jump(end);

        self.enter(on_stack);
        let pushed =
            self.pop(member(list, STACK), class.size, if class.is_aligned { 16 } else { 8 });
        arrivals.add(self.block, pushed);
        self.enter(end);
        self.phi(IrType::PTR, &arrivals)
    }
}

/// RISC-V. The saved registers lie just below the arguments on the stack, so the list is a pointer.
impl Lowerer<'_> {
    fn next_riscv_argument(&mut self, list: Value, ty: Type) -> Operand {
        let address = if let Passing::Memory { .. } = riscv::as_integers(self.types, ty) {
            let slot = self.pop(member(list, 0), EIGHTBYTE, EIGHTBYTE);
            self.load_as(member(slot, 0), IrType::PTR)
        } else {
            let align = if riscv::is_aligned_pair(self.types, ty) { 16 } else { EIGHTBYTE };
            self.pop(member(list, 0), self.types.size(ty), align)
        };
        let align = self.types.natural_align(ty).min(Align::at_least(EIGHTBYTE));
        self.load(Place::new(address, align, ty.unqualified()))
    }
}
