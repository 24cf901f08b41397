//! Prologues, epilogues and the unwinding rules that go with them.
//!
//! From the top: the saved registers, with the frame record lowest, and then the frame's contents.

use smallvec::SmallVec;
use wyrm_codegen::emit::Emission;
use wyrm_codegen::registers::Reg;
use wyrm_object::Cfi;

use super::Writer;
use super::constant::TWO_STEP_LIMIT;
use super::memory::Access;
use crate::abi::{FP, LR, SCRATCH, SP, STACK_ALIGN, ZR, dwarf_number, is_vector, number};
use crate::encoding::names::hint;
use crate::encoding::{Condition, Extend, Form, bitmask};
use crate::op::{Anchor, Operations, Signing, Test, Transfer};

/// The smallest guard below a stack, and how much of it a function may leave untouched for its callees.
const PAGE: i64 = 4096;
const UNPROBED: i64 = 1024;

/// The shape of one function's frame.
pub struct Geometry {
    /// From the lowest address up.
    saved: SmallVec<[Reg; 20]>,
    /// The bytes that the saved registers take, and those below them.
    saves: u32,
    contents: u32,
    is_dynamic: bool,
    is_signed: bool,
}

impl Geometry {
    pub fn new(emission: &Emission<'_>, operations: &Operations) -> Self {
        let (frame, has_record) = (&emission.function.frame, operations.has_frame_pointer);
        let record = [
            (has_record || operations.saves_frame_pointer).then_some(FP),
            (has_record || frame.has_calls).then_some(LR),
        ];
        let saved: SmallVec<[Reg; 20]> = record
            .into_iter()
            .flatten()
            .chain(emission.function.code.saved_registers.iter())
            .collect();
        let [saves, contents] =
            [8 * saved.len() as u64, frame.size.into()].map(|it| STACK_ALIGN.round_up(it) as u32);
        let is_signed = operations.signing == Signing::Always
            || operations.signing == Signing::WhenSaved && saved.contains(&LR);
        Self { saved, saves, contents, is_dynamic: frame.is_dynamic, is_signed }
    }

    /// The base and offset of a place in the frame's contents.
    pub fn local(&self, offset: u32) -> (Reg, i64) {
        if self.is_dynamic {
            (FP, i64::from(offset) - i64::from(self.contents))
        } else {
            (SP, offset.into())
        }
    }

    pub fn contents_for_debugger(&self, is_realigned: bool) -> (Option<u16>, i64) {
        if is_realigned { (Some(dwarf_number(SP)), 0) } else { (None, -i64::from(self.depth())) }
    }

    fn depth(&self) -> u32 {
        self.saves + self.contents
    }

    /// The lowest one or two general registers, which the instruction that moves `sp` transfers.
    fn leading(&self) -> SmallVec<[i32; 2]> {
        self.saved.iter().take(2).filter(|&&reg| !is_vector(reg)).map(|&reg| number(reg)).collect()
    }

    /// DWARF's number for each saved register, and its place from the canonical frame address.
    fn saved_places(&self) -> impl Iterator<Item = (u16, i32)> {
        let offsets = (-(self.saves as i32)..).step_by(8);
        self.saved.iter().map(|&reg| dwarf_number(reg)).zip(offsets)
    }
}

impl Writer<'_, '_> {
    pub(super) fn locate(&self, anchor: Anchor) -> (Reg, i64) {
        match anchor {
            Anchor::Object(object) => self.geometry.local(self.function.frame.objects[object]),
            Anchor::Incoming if self.operations.has_frame_pointer => {
                (FP, self.geometry.saves.into())
            }
            Anchor::Incoming => (SP, self.geometry.depth().into()),
            Anchor::Outgoing => (SP, 0),
            Anchor::AboveOutgoing => (SP, self.function.frame.outgoing.into()),
        }
    }

    pub(super) fn write_prologue(&mut self) {
        let (Geometry { saves, contents, .. }, leading) = (&self.geometry, self.geometry.leading());
        let (saves, contents) = (*saves, i64::from(*contents));
        if self.geometry.is_signed {
            self.put(Form::Hint, 0, [hint::SIGN]);
            self.chunk.cfi(Cfi::ToggleSigning);
        }
        match leading[..] {
            [first, second] => {
                self.put(Form::StpBefore, 3, [first, second, number(SP), -(saves as i32)])
            }
            [only] => self.put(Form::StrBefore, 3, [only, number(SP), -(saves as i32)]),
            _ => self.add_offset(SP, SP, -i64::from(saves)),
        }
        if saves > 0 {
            self.chunk.cfi(Cfi::DefCfaOffset(saves));
        }
        self.transfer_saved(Transfer::Store, leading.len());
        self.emission.describe_saves(self.geometry.saved_places(), true);
        if self.operations.has_frame_pointer {
            self.add_offset(FP, SP, 0);
            self.chunk.cfi(Cfi::DefCfaRegister(dwarf_number(FP)));
        }
        self.allocate_contents(contents);
        self.is_frame_described = true;
    }

    fn allocate_contents(&mut self, size: i64) {
        let Operations { realignment, has_frame_pointer, probes_stack, .. } = *self.operations;
        let mask = realignment.and_then(|it| bitmask(it.wrapping_neg(), 3));
        let probes = probes_stack && size + realignment.unwrap_or(0) as i64 > UNPROBED;
        let bottom = if probes { SCRATCH } else { SP };
        match mask {
            Some(mask) => {
                self.add_offset(SCRATCH, SP, -size);
                self.put(Form::AndImm, 3, [number(bottom), number(SCRATCH), mask]);
            }
            None if size == 0 => return,
            None if !probes => return self.move_stack_pointer(-size, self.geometry.depth()),
            None => self.add_offset(bottom, SP, -size),
        }
        if !has_frame_pointer {
            self.emission
                .chunk
                .cfi(Cfi::DefCfa { register: dwarf_number(bottom), offset: self.geometry.depth() });
        }
        if probes {
            self.probe_down_to(SCRATCH);
            if !has_frame_pointer {
                self.chunk.cfi(Cfi::DefCfaRegister(dwarf_number(SP)));
            }
        }
    }

    /// Adds `distance` to the stack pointer, which leaves it `depth` bytes below the frame address.
    /// If that takes two instructions, an unwinder is told of each.
    fn move_stack_pointer(&mut self, distance: i64, depth: u32) {
        let last = if distance.abs() < TWO_STEP_LIMIT { distance % (1 << 12) } else { 0 };
        for (step, remaining) in [(distance - last, last), (last, 0)] {
            self.add_offset(SP, SP, step);
            if step != 0 && !self.operations.has_frame_pointer {
                let offset = (i64::from(depth) + remaining) as u32;
                self.chunk.cfi(Cfi::DefCfa { register: dwarf_number(SP), offset });
            }
        }
    }

    /// Lowers the stack pointer to `bottom`, touching each page. It reads, since the distance may be zero.
    pub(super) fn probe_down_to(&mut self, bottom: Reg) {
        let (again, done) = (self.chunk.new_label(), self.chunk.new_label());
        let touch = Access { kind: Transfer::Load, size: 3, data: ZR, base: SP, offset: 0 };
        self.chunk.bind(again);
        self.add_offset(SP, SP, -PAGE);
        self.put(Form::CmpExt, 3, [number(SP), number(bottom) + Extend::NONE.by(0)]);
        self.branch_nearby(Test::Flags(Condition::Ls), ZR, done);
        self.access(touch);
        self.branch_nearby(Test::Flags(Condition::Hi), ZR, again);
        self.chunk.bind(done);
        self.add_offset(SP, bottom, 0);
        self.access(touch);
    }

    pub(super) fn write_epilogue(&mut self) {
        let (saves, leading) = (self.geometry.saves, self.geometry.leading());
        if self.geometry.is_dynamic || self.operations.realignment.is_some() {
            self.add_offset(SP, FP, 0);
        } else {
            self.move_stack_pointer(self.geometry.contents.into(), saves);
        }
        if self.operations.has_frame_pointer {
            self.chunk.cfi(Cfi::DefCfa { register: dwarf_number(SP), offset: saves });
        }
        self.transfer_saved(Transfer::Load, leading.len());
        match leading[..] {
            [first, second] => {
                self.put(Form::LdpAfter, 3, [first, second, number(SP), saves as i32])
            }
            [only] => self.put(Form::LdrAfter, 3, [only, number(SP), saves as i32]),
            _ => self.add_offset(SP, SP, saves.into()),
        }
        self.describe_layout(false);
        if self.geometry.is_signed {
            self.put(Form::Hint, 0, [hint::AUTHENTICATE]);
            self.chunk.cfi(Cfi::ToggleSigning);
        }
        self.is_frame_described = false;
    }

    fn transfer_saved(&mut self, kind: Transfer, first: usize) {
        let access = |(&data, index)| Access { kind, size: 3, data, base: SP, offset: 8 * index };
        let all: SmallVec<[Access; 20]> =
            self.geometry.saved.iter().zip(0i64..).map(access).collect();
        for group in all[first..].chunks(2) {
            if !matches!(*group, [low, high] if self.try_pair(low, high)) {
                group.iter().for_each(|&access| self.access(access));
            }
        }
    }

    pub(super) fn restate_frame(&mut self, is_present: bool) {
        if std::mem::replace(&mut self.is_frame_described, is_present) == is_present {
            return;
        } else if self.geometry.is_signed {
            self.chunk.cfi(Cfi::ToggleSigning);
        }
        self.describe_layout(is_present);
    }

    fn describe_layout(&mut self, is_present: bool) {
        if self.geometry.depth() == 0 {
            return;
        }
        let (base, offset) = if is_present { self.locate(Anchor::Incoming) } else { (SP, 0) };
        self.chunk.cfi(Cfi::DefCfa { register: dwarf_number(base), offset: offset as u32 });
        self.emission.describe_saves(self.geometry.saved_places(), is_present);
    }
}
