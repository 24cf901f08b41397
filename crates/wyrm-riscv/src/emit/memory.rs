//! Loads and stores at any offset, and the loop that compares and swaps.

use wyrm_codegen::code::Slot;
use wyrm_codegen::registers::{Class, Reg};
use wyrm_ir::target::Features;
use wyrm_object::RvField;

use super::Writer;
use crate::abi::SCRATCH;
use crate::encoding::{Field, Form, Inst, ZERO, is_small, low_part};
use crate::op::{Base, VECTOR_LOADS, VECTOR_STORES};

/// If `form` moves a vector, the size of its lanes.
#[inline]
fn lane_size(form: Form) -> Option<u8> {
    let is_vector = form.row().needs == Features::RV_V;
    let mut forms = VECTOR_LOADS.iter().zip(&VECTOR_STORES).zip(0..);
    is_vector
        .then(|| forms.find(|((load, store), _)| **load == form || **store == form))?
        .map(|it| it.1)
}

impl Writer<'_, '_> {
    /// `register` is for a base that is one.
    #[inline]
    pub(super) fn access_at(
        &mut self,
        form: Form,
        data: i32,
        base: Base,
        register: i32,
        offset: i32,
    ) {
        match base {
            Base::Register => self.access(form, data, register, offset.into()),
            Base::Frame(anchor) => {
                let (base, start) = self.locate(anchor);
                self.access(form, data, base, start + i64::from(offset));
            }
            Base::Near(target) if lane_size(form).is_some() => {
                self.make_address(SCRATCH, target, offset);
                self.access(form, data, SCRATCH, 0);
            }
            Base::Near(target) => {
                let loads_integer = !form.is_store() && matches!(form.row().fields[0], Field::X(_));
                let base = if loads_integer { data } else { SCRATCH };
                self.relative(
                    RvField::RelativeHigh,
                    base,
                    (target, offset),
                    Inst::new(form, [data, 0, base]),
                );
            }
        }
    }

    pub(super) fn access(&mut self, form: Form, data: i32, base: i32, offset: i64) {
        if let Some(size) = lane_size(form) {
            self.use_lanes(Some(size));
            let address = if offset == 0 { base } else { SCRATCH };
            self.add_offset(address, base, offset);
            self.put(form, [data, address]);
        } else if is_small(offset) {
            self.put(form, [data, offset as i32, base]);
        } else {
            let low = low_part(offset);
            let high = self.in_scratch(offset - i64::from(low));
            self.put(Form::Add, [SCRATCH, high, base]);
            self.put(form, [data, low, SCRATCH]);
        }
    }

    /// The load and the store of a whole register.
    pub(super) fn whole_forms(&mut self, class: Class) -> [Form; 2] {
        match class {
            Class::Int => [Form::Ld, Form::Sd],
            Class::Vector if self.features.contains(Features::RV_D) => [Form::Fld, Form::Fsd],
            Class::Vector => [Form::Flw, Form::Fsw],
            Class::Lanes => {
                let size = usize::from(self.use_lanes(None));
                [VECTOR_LOADS[size], VECTOR_STORES[size]]
            }
        }
    }

    pub(super) fn access_slot(&mut self, reg: Reg, slot: Slot, is_store: bool) {
        let form = self.whole_forms(self.operations.numbering.class(reg))[usize::from(is_store)];
        let (base, offset) = self.geometry.local(self.function.frame.slots[slot]);
        self.access(form, self.number(reg), base, offset);
    }

    pub(super) fn compare_and_swap(
        &mut self,
        size: u8,
        orderings: [u8; 2],
        [old, address, expected, new, mask]: [i32; 5],
    ) {
        let [reserve, store] =
            if size == 3 { [Form::LrD, Form::ScD] } else { [Form::LrW, Form::ScW] };
        let (again, is_part) = (self.chunk.new_label(), size < 2);
        self.chunk.bind(again);
        self.put(reserve, [old, address, orderings[0].into()]);
        if is_part {
            self.put(Form::And, [SCRATCH, old, mask]);
        }
        self.skipping(
            Inst::new(Form::Bne, [if is_part { SCRATCH } else { old }, expected]),
            |this| {
                if is_part {
                    this.put(Form::Xor, [SCRATCH, SCRATCH, old]);
                    this.put(Form::Or, [SCRATCH, SCRATCH, new]);
                }
                this.put(
                    store,
                    [SCRATCH, if is_part { SCRATCH } else { new }, address, orderings[1].into()],
                );
                this.put_branch(Inst::new(Form::Bne, [SCRATCH, ZERO]), again);
            },
        );
    }
}
