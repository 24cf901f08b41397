//! The `va_arg` instruction, for the `va_list` of System V x86-64 and of the AAPCS64, and for a plain pointer.
//!
//! The list says how much of the saved registers has been used, and where the arguments on the
//! stack continue. Front ends expand `va_arg` themselves for aggregates.

use wyrm_ir::target::Arch;
use wyrm_ir::*;

use super::Legalizer;

// Offsets of the fields of the list.
const INTEGER_OFFSET: i64 = 0;
const VECTOR_OFFSET: i64 = 4;
const STACK_AREA: i64 = 8;
const REGISTER_AREA: i64 = 16;

// Where each kind of register ends in the register area.
const INTEGERS_END: i64 = 6 * 8;
const VECTORS_END: i64 = INTEGERS_END + 8 * 16;

impl Legalizer<'_> {
    pub fn lower_va_arg(&mut self, ty: Type, list: Value) -> Value {
        let size = self.module.types.store_size(ty).next_multiple_of(8) as i64;
        if ty.is_aggregate()
            || size > 16
            || !matches!(self.target.arch(), Arch::X86_64 | Arch::AArch64 | Arch::RiscV64)
        {
            return self.unsupported(format!("`va_arg` of type `{ty}`"), ty);
        }
        let word = Align::at_least(8);
        let has_registers = self.target.arch() == Arch::X86_64;
        let stack_field = self.builder().offset(list, if has_registers { STACK_AREA } else { 0 });
        let on_stack = self.load(Type::I64, stack_field, word);
        let padded = self.binary_int(Opcode::Add, on_stack, size - 8);
        let aligned = if size > 8 { self.binary_int(Opcode::And, padded, -size) } else { on_stack };
        let mut address = self.cast(Opcode::IntToPtr, aligned, Type::PTR);
        let mut next_on_stack = self.binary_int(Opcode::Add, aligned, size);

        if has_registers && ty != Type::F80 {
            let is_integer = ty.is_int() || ty.is_ptr();
            let (field, step, end) = if is_integer {
                (INTEGER_OFFSET, size, INTEGERS_END)
            } else {
                (VECTOR_OFFSET, 16, VECTORS_END)
            };
            let [offset_field, area_field] =
                [field, REGISTER_AREA].map(|field| self.builder().offset(list, field));
            let offset = self.load(Type::I32, offset_field, Align::at_least(4));
            let area = self.load(Type::PTR, area_field, word);
            let is_in_register = self.icmp_int(IntPredicate::Ule, offset, end - step);

            let (saved, advanced) =
                (self.add_offset(area, offset), self.binary_int(Opcode::Add, offset, step));
            let next_offset = self.select(is_in_register, advanced, offset);
            self.store(offset_field, next_offset, Align::at_least(4));
            address = self.select(is_in_register, saved, address);
            next_on_stack = self.select(is_in_register, on_stack, next_on_stack);
        }
        if self.target.arch() == Arch::AArch64 {
            let (is_in_register, saved) = self.next_aapcs_register(list, ty, size);
            address = self.select(is_in_register, saved, address);
            next_on_stack = self.select(is_in_register, on_stack, next_on_stack);
        }
        self.store(stack_field, next_on_stack, word);
        self.load(ty, address, word)
    }

    /// Whether the argument is in a register, and where that is saved. For each class the list has
    /// the end of the saved registers, and a negative offset from there.
    fn next_aapcs_register(&mut self, list: Value, ty: Type, size: i64) -> (Value, Value) {
        let is_integer = ty.is_int() || ty.is_ptr();
        let (fields, step) = if is_integer { ([8, 24], size) } else { ([16, 28], 16) };
        let [end_field, offset_field] = fields.map(|field| self.builder().offset(list, field));
        let offset = self.load(Type::I32, offset_field, Align::at_least(4));
        let padded = self.binary_int(Opcode::Add, offset, step - 1);
        let offset = self.binary_int(Opcode::And, padded, -step);
        let is_in_register = self.icmp_int(IntPredicate::Slt, offset, 0);
        let (advanced, zero) = (self.binary_int(Opcode::Add, offset, step), self.zero(Type::I32));
        let next_offset = self.select(is_in_register, advanced, zero);
        self.store(offset_field, next_offset, Align::at_least(4));
        let end = self.load(Type::PTR, end_field, Align::at_least(8));
        (is_in_register, self.add_offset(end, offset))
    }
}
