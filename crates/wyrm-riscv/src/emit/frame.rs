//! Prologues, epilogues and the unwinding rules that go with them.
//!
//! From the top: variadic arguments, the return address, the saved registers with the frame pointer
//! first, and the frame's contents. The frame pointer points just above the return address.

use smallvec::SmallVec;
use wyrm_codegen::emit::Emission;
use wyrm_codegen::frame::Anchor;
use wyrm_codegen::registers::Class;
use wyrm_ir::FnFlags;
use wyrm_object::Cfi;

use super::Writer;
use crate::abi::{FP, SCRATCH, STACK_ALIGN};
use crate::encoding::{Form, Inst, RA, SP, ZERO, is_small};
use crate::op::Operations;

/// With probes, no larger part of the stack is left untouched. That is half of a page.
const PROBE_STEP: i32 = 2048;
/// The largest frame whose top compressed instructions reach.
const COMPACT_FRAME: u32 = 496;

/// The shape of one function's frame.
pub struct Geometry {
    /// DWARF's numbers for the saved registers, from the highest address down.
    saved: SmallVec<[u16; 26]>,
    variadic: u32,
    /// The bytes that are allocated before the registers are saved, and all of them.
    first_step: u32,
    depth: u32,
    is_dynamic: bool,
}

impl Geometry {
    pub fn new(emission: &Emission<'_>, operations: &Operations) -> Self {
        let (frame, has_record) = (&emission.function.frame, operations.has_frame_pointer);
        let record =
            [(has_record || frame.has_calls).then_some(RA as u16), has_record.then_some(FP as u16)];
        let others = emission
            .function
            .code
            .saved_registers
            .iter()
            .map(|reg| operations.numbering.dwarf_number(reg));
        let mut saved: SmallVec<[u16; 26]> = record.into_iter().flatten().chain(others).collect();
        let variadic = operations.variadic_area;
        let top = u64::from(variadic) + 8 * saved.len() as u64;
        let mut depth = STACK_ALIGN.round_up(top + u64::from(frame.size)) as u32;
        if emission.context.has(FnFlags::NAKED) {
            (saved, depth) = (SmallVec::new(), 0);
        }
        // A second step takes two instructions, and saves two bytes of each save and restore.
        let is_one_step = depth <= COMPACT_FRAME || depth < PROBE_STEP as u32 && saved.len() < 4;
        let first_step = if is_one_step { depth } else { STACK_ALIGN.round_up(top) as u32 };
        Self { saved, variadic, first_step, depth, is_dynamic: frame.is_dynamic }
    }

    /// The base and offset of a place in the frame's contents.
    #[inline]
    pub fn local(&self, offset: u32) -> (i32, i64) {
        match self.is_dynamic {
            true => (FP, i64::from(offset) - i64::from(self.depth - self.variadic)),
            false => (SP, offset.into()),
        }
    }

    pub fn contents_for_debugger(&self, is_realigned: bool) -> (Option<u16>, i64) {
        if is_realigned { (Some(SP as u16), 0) } else { (None, -i64::from(self.depth)) }
    }

    /// Where a register is saved, from the canonical frame address.
    fn save_offset(&self, index: usize) -> i32 {
        -(self.variadic as i32) - 8 * (index as i32 + 1)
    }

    fn saved_places(&self) -> impl Iterator<Item = (u16, i32)> {
        self.saved.iter().enumerate().map(|(index, &number)| (number, self.save_offset(index)))
    }
}

impl Writer<'_, '_> {
    #[inline]
    pub(super) fn locate(&self, anchor: Anchor) -> (i32, i64) {
        match anchor {
            Anchor::Object(object) => self.geometry.local(self.function.frame.objects[object]),
            Anchor::Incoming if self.operations.has_frame_pointer => {
                (FP, self.geometry.variadic.into())
            }
            Anchor::Incoming => (SP, self.geometry.depth.into()),
            Anchor::Outgoing => (SP, 0),
            Anchor::AboveOutgoing => (SP, self.function.frame.outgoing.into()),
        }
    }

    pub(super) fn write_prologue(&mut self) {
        let Geometry { variadic, first_step, .. } = self.geometry;
        if first_step > 0 {
            self.add_offset(SP, SP, -i64::from(first_step));
            self.chunk.cfi(Cfi::DefCfaOffset(first_step));
        }
        self.transfer_saved(true);
        self.emission.describe_saves(self.geometry.saved_places(), true);
        if self.operations.has_frame_pointer {
            self.add_offset(FP, SP, (first_step - variadic).into());
            self.chunk.cfi(Cfi::DefCfa { register: FP as u16, offset: variadic });
        }
        self.allocate_rest();
        self.is_frame_described = true;
    }

    fn allocate_rest(&mut self) {
        let Geometry { first_step, depth, .. } = self.geometry;
        let (rest, Operations { realignment, has_frame_pointer, .. }) =
            (i64::from(depth - first_step), self.operations);
        let probes =
            self.operations.probes_stack && (realignment.is_some() || depth > COMPACT_FRAME);
        if !probes && realignment.is_none() {
            self.add_offset(SP, SP, -rest);
            if rest > 0 && !has_frame_pointer {
                self.chunk.cfi(Cfi::DefCfaOffset(depth));
            }
            return;
        }
        self.add_offset(SCRATCH, SP, -rest);
        match realignment.map(|it| it as i64) {
            Some(align) if is_small(-align) => {
                self.put(Form::Andi, [SCRATCH, SCRATCH, -align as i32])
            }
            Some(align) => {
                self.put(Form::Srli, [SCRATCH, SCRATCH, align.ilog2() as i32]);
                self.put(Form::Slli, [SCRATCH, SCRATCH, align.ilog2() as i32]);
            }
            None if !has_frame_pointer => {
                self.chunk.cfi(Cfi::DefCfa { register: SCRATCH as u16, offset: depth })
            }
            None => {}
        }
        if probes {
            self.probe_down_to(SCRATCH)
        } else {
            self.put(Form::Addi, [SP, SCRATCH])
        }
        if !has_frame_pointer {
            self.chunk.cfi(Cfi::DefCfaRegister(SP as u16));
        }
    }

    /// Moves the stack pointer to `end`, and reads from each page on the way.
    pub(super) fn probe_down_to(&mut self, end: i32) {
        let again = self.chunk.new_label();
        self.chunk.bind(again);
        self.put(Form::Ld, [ZERO, 0, SP]);
        self.put(Form::Addi, [SP, SP, -PROBE_STEP]);
        self.put_branch(Inst::new(Form::Bltu, [end, SP]), again);
        self.put(Form::Addi, [SP, end]);
        self.put(Form::Ld, [ZERO, 0, SP]);
    }

    pub(super) fn write_epilogue(&mut self) {
        let Geometry { variadic, first_step, depth, is_dynamic, .. } = self.geometry;
        if is_dynamic || self.operations.realignment.is_some() {
            self.add_offset(SP, FP, -i64::from(first_step - variadic));
        } else {
            self.add_offset(SP, SP, (depth - first_step).into());
        }
        if depth > first_step || self.operations.has_frame_pointer {
            self.chunk.cfi(Cfi::DefCfa { register: SP as u16, offset: first_step });
        }
        self.transfer_saved(false);
        self.add_offset(SP, SP, first_step.into());
        self.restate_frame(false);
    }

    fn transfer_saved(&mut self, is_store: bool) {
        for index in 0..self.geometry.saved.len() {
            let number = i32::from(self.geometry.saved[index]);
            let form = self.whole_forms(if number < 32 { Class::Int } else { Class::Vector })
                [usize::from(is_store)];
            let offset = self.geometry.first_step as i32 + self.geometry.save_offset(index);
            self.put(form, [number % 32, offset, SP]);
        }
    }

    pub(super) fn restate_frame(&mut self, is_present: bool) {
        if std::mem::replace(&mut self.is_frame_described, is_present) == is_present
            || self.geometry.depth == 0
        {
            return;
        }
        let (base, offset) = if is_present { self.locate(Anchor::Incoming) } else { (SP, 0) };
        self.chunk.cfi(Cfi::DefCfa { register: base as u16, offset: offset as u32 });
        self.emission.describe_saves(self.geometry.saved_places(), is_present);
    }
}
