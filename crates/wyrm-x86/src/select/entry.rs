//! Receives parameters, and supports variadic ones.

use smallvec::SmallVec;
use wyrm_codegen::Error;
use wyrm_codegen::frame::ObjectId;
use wyrm_codegen::mir::{InstFlags, Operand};
use wyrm_codegen::registers::Class;
use wyrm_codegen::registers::Reg;
use wyrm_codegen::select::Arrival;
use wyrm_ir::target::Features;
use wyrm_ir::{Block, ParamFlags, Value};

use super::Selector;
use super::build::{Operands, immediate};
use crate::abi::{self, Arguments, INT_ARGUMENTS, Passing, VECTOR_ARGUMENTS};
use crate::encoding::Mnemonic;
use crate::op::{Address, Anchor, Constant, Op};

/// The register save area holds the integer argument registers, then the vector ones.
const SAVED_INTS: i32 = 8 * INT_ARGUMENTS.len() as i32;
const SAVED_VECTORS: i32 = 16 * VECTOR_ARGUMENTS as i32;
const VA_LIST_SIZE: u64 = 24;

impl Selector<'_> {
    pub(super) fn receive_parameters(&mut self) {
        let (mut arguments, mut received) = (Arguments::default(), Operands::new());
        let mut on_stack = SmallVec::<[(Value, Passing); 4]>::new();
        let mut loose_bits = SmallVec::<[_; 2]>::new();
        for (param, &value) in self.context.signature.params.iter().zip(self.f.params()) {
            if self.wants_flag.contains(value) && !param.attrs.flags.contains(ParamFlags::ZEROEXT) {
                let (masked, raw) = (self.vreg(value), self.temporary(Class::Int));
                self.remember(value, raw);
                loose_bits.push((value, masked, raw));
            }
            let passing = arguments.next(&self.context.module.types, param);
            self.note_arrival(
                value,
                match passing {
                    Passing::Reg(reg) => Arrival::Register(reg),
                    Passing::Stack(offset) => Arrival::Stack(offset as i64),
                    Passing::Copy { offset, .. } => Arrival::Copy(offset as i64),
                },
            );
            match passing {
                _ if !self.is_wanted(value) => {}
                Passing::Reg(reg) => received.push(Operand::write(self.vreg(value)).fixed(reg)),
                passing => on_stack.push((value, passing)),
            }
        }
        let mut unnamed = SmallVec::<[_; 2]>::new();
        if let Some(area) = self.register_save_area {
            for (class, index, reg) in self.unnamed_registers(&arguments) {
                let (start, size) = if class == Class::Int { (0, 8) } else { (SAVED_INTS, 16) };
                let memory = Address::at(Anchor::Object(area), start + i32::from(size * index));
                unnamed.push((memory, size, self.unnamed_argument(class, reg)));
            }
        }
        received.extend_from_slice(&self.unnamed);
        self.add(Op::Receive, &received, InstFlags::SILENT);

        for (memory, size, vreg) in unnamed {
            self.store_bytes(memory, size, vreg);
        }
        for (value, passing) in on_stack {
            let result = self.vreg(value);
            if let Passing::Stack(offset) = passing {
                self.load_from(
                    result,
                    self.f.ty(value),
                    Address::at(Anchor::Incoming, offset as i32),
                );
            } else if let Passing::Copy { offset, .. } = passing {
                self.add_up(result, Address::at(Anchor::Incoming, offset as i32), 8);
            }
        }
        for (value, masked, raw) in loose_bits {
            self.remember(value, masked);
            self.modify(Mnemonic::And, masked, &[(raw.into(), 4), immediate(1)]);
        }
    }

    /// The argument registers that the `named` parameters leave, each with its class and its number.
    pub(super) fn unnamed_registers(
        &self,
        named: &Arguments,
    ) -> impl Iterator<Item = (Class, u8, Reg)> + use<> {
        let vectors = if self.has(Features::SSE) { VECTOR_ARGUMENTS } else { 0 };
        let ints = (0..).zip(INT_ARGUMENTS).skip(named.ints.into());
        let vectors = (named.vectors..vectors).map(|it| (Class::Vector, it, abi::xmm(it)));
        ints.map(|(index, reg)| (Class::Int, index, reg)).chain(vectors)
    }

    fn save_area(&mut self) -> ObjectId {
        let (stack, size) = (&mut self.selection.stack, (SAVED_INTS + SAVED_VECTORS) as u64);
        *self.register_save_area.get_or_insert_with(|| stack.add_object(size, abi::STACK_ALIGN))
    }

    /// Fills in a `va_list`: the offsets of the next integer and vector in the save area, the next
    /// argument on the stack, and the save area.
    pub(super) fn va_start(&mut self, list: Value) -> Result<(), Error> {
        let mut named = Arguments::default();
        for param in &self.context.signature.params {
            named.next(&self.context.module.types, param);
        }
        let list = self.checked_address(list)?;
        let offsets = [8 * i32::from(named.ints), SAVED_INTS + 16 * i32::from(named.vectors)];
        for (field, offset) in [0, 4].into_iter().zip(offsets) {
            self.emit(Mnemonic::Mov, &[(list.plus(field).into(), 4), immediate(offset.into())]);
        }
        let areas =
            [(Anchor::Incoming, named.stack_size as i32), (Anchor::Object(self.save_area()), 0)];
        for (field, (anchor, offset)) in [8, 16].into_iter().zip(areas) {
            let address = self.recipe(Class::Int, Constant::Address(anchor, offset), Block::NONE);
            self.store_bytes(list.plus(field), 8, address);
        }
        Ok(())
    }

    pub(super) fn va_copy(&mut self, [destination, source]: [Value; 2]) -> Result<(), Error> {
        let destination = self.checked_address(destination)?;
        self.copy(destination, source, VA_LIST_SIZE);
        Ok(())
    }
}
