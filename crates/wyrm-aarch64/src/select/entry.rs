//! Receives parameters, and supports variadic ones.

use smallvec::SmallVec;
use wyrm_codegen::calls::Convention;
use wyrm_codegen::registers::Class;
use wyrm_ir::{Block, Value};

use super::Selector;
use super::memory::Address;
use crate::abi::{self, ARGUMENT_REGISTERS};
use crate::op::{Anchor, Constant};

/// For each class, the size of a register and where the class ends in the register save area.
const BANKS: [(Class, u8, i32); 2] = [(Class::Int, 3, 64), (Class::Vector, 4, 192)];

impl Selector<'_> {
    pub(super) fn receive_parameters(&mut self) {
        let mut unnamed = SmallVec::<[_; 2]>::new();
        for (area, (class, size, end)) in
            self.register_save_area.into_iter().flat_map(|area| BANKS.map(|it| (area, it)))
        {
            for number in self.parameters.used[class as usize]..ARGUMENT_REGISTERS {
                let (vreg, offset) = (
                    self.unnamed_argument(class, abi::register(class, number)),
                    end - (i32::from(ARGUMENT_REGISTERS - number) << size),
                );
                unnamed.push((Address::InFrame(Anchor::Object(area), offset), size, vreg));
            }
        }
        self.receive(&self.parameters.places.clone());

        unnamed.into_iter().for_each(|(address, size, vreg)| self.store_bytes(address, size, vreg));
    }

    /// Fills in a `va_list`: the next argument on the stack, the end of each class in the save
    /// area, and the offset from there to its next register.
    pub(super) fn va_start(&mut self, list: Value) {
        let (list, stack) = (self.plain_address(list), &mut self.selection.stack);
        let area = *self
            .register_save_area
            .get_or_insert_with(|| stack.add_object(BANKS[1].2 as u64, abi::STACK_ALIGN));
        let next = self.recipe(
            Class::Int,
            Constant::InFrame(Anchor::Incoming, self.parameters.stack_size),
            Block::NONE,
        );
        self.store_bytes(list, 3, next);
        for ((class, size, end), index) in BANKS.into_iter().zip(0..) {
            let top =
                self.recipe(Class::Int, Constant::InFrame(Anchor::Object(area), end), Block::NONE);
            self.store_bytes(list.plus(8 + 8 * index), 3, top);
            let left = u32::from(ARGUMENT_REGISTERS - self.parameters.used[class as usize]) << size;
            let offset = self.number(left.wrapping_neg().into());
            self.store_bytes(list.plus(24 + 4 * index), 2, offset);
        }
    }

    pub(super) fn va_copy(&mut self, [destination, source]: [Value; 2]) {
        let (to, from) = (self.plain_address(destination), self.plain_address(source));
        self.copy_bytes(to, from, 32);
    }
}
