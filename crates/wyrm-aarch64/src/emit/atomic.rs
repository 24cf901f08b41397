//! The loops of exclusive loads and stores that make an operation atomic.

use wyrm_codegen::registers::Reg;

use super::Writer;
use crate::abi::{SCRATCH, SECOND_SCRATCH, ZR, number};
use crate::encoding::{Condition, Extend, Form};
use crate::op::{Exclusive, Test};

impl Writer<'_, '_> {
    pub(super) fn update(&mut self, form: Option<Form>, exclusive: Exclusive, registers: [Reg; 3]) {
        let ([old, address, mut new], again) = (registers.map(number), self.chunk.new_label());
        self.chunk.bind(again);
        self.put(exclusive.load, exclusive.size, [old, address]);
        if let Some(form) = form {
            let operand = std::mem::replace(&mut new, number(SECOND_SCRATCH));
            self.put(form, 3, [new, old, operand]);
        }
        self.put(exclusive.store, exclusive.size, [number(SCRATCH), new, address]);
        self.branch_nearby(Test::Zero(2, false), SCRATCH, again);
    }

    pub(super) fn compare_and_swap(&mut self, exclusive: Exclusive, registers: [Reg; 4]) {
        let ([old, address, expected, new], size) = (registers.map(number), exclusive.size);
        let (again, done) = (self.chunk.new_label(), self.chunk.new_label());
        self.chunk.bind(again);
        self.put(exclusive.load, size, [old, address]);
        self.put(
            Form::CmpExt,
            size.max(2),
            [old, expected + Extend { size, is_signed: false }.by(0)],
        );
        self.branch_nearby(Test::Flags(Condition::Ne), ZR, done);
        self.put(exclusive.store, size, [number(SCRATCH), new, address]);
        self.branch_nearby(Test::Zero(2, false), SCRATCH, again);
        self.chunk.bind(done);
    }

    /// A pair is read atomically only if a store succeeds, so a mismatch stores the old value back.
    pub(super) fn compare_and_swap_pair(&mut self, registers: [Reg; 9]) {
        let [low, high, stored_low, stored_high, address, expected @ .., new_low, new_high] =
            registers.map(number);
        let (again, equal) = (self.chunk.new_label(), Condition::Eq as i32);
        self.chunk.bind(again);
        self.put(Form::Ldaxp, 3, [low, high, address]);
        self.put(Form::Cmp, 3, [low, expected[0]]);
        self.put(Form::Ccmp, 3, [high, expected[1], 0, equal]);
        self.put(Form::Csel, 3, [stored_low, new_low, low, equal]);
        self.put(Form::Csel, 3, [stored_high, new_high, high, equal]);
        self.put(Form::Stlxp, 3, [number(SCRATCH), stored_low, stored_high, address]);
        self.branch_nearby(Test::Zero(2, false), SCRATCH, again);
    }
}
