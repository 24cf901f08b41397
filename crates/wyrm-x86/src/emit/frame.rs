//! Prologues, epilogues, stack probes and the unwinding rules that go with them.
//!
//! From the top: the return address, `rbp` if it is the frame pointer, the saved registers, padding,
//! and the frame's contents.

use smallvec::SmallVec;
use wyrm_codegen::Error;
use wyrm_codegen::emit::Emission;
use wyrm_codegen::registers;
use wyrm_ir::{Block, FnFlags};
use wyrm_object::Cfi;

use super::{Writer, sized};
use crate::abi::{self, R11, RBP, RSP, dwarf_number};
use crate::encoding::{Mem, Mnemonic, Operand, Reg};
use crate::op::Operations;

const PAGE: u32 = 4096;
const MAX_UNROLLED_PROBES: u32 = 8;

/// The shape of one function's frame.
pub struct Geometry {
    /// In the order of pushing, starting with the frame pointer.
    pushed: SmallVec<[registers::Reg; 6]>,
    has_frame_pointer: bool,
    /// How far the stack pointer moves after the pushes.
    allocated: u32,
    /// The start of the frame's contents.
    contents: Mem,
}

/// What the unwinding rules say at the current position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Described {
    Absent,
    Present,
    /// After an epilogue: there is no frame, but the rules still say where registers were saved.
    Popped,
}

impl Geometry {
    pub fn new(emission: &Emission<'_>, operations: &Operations) -> Self {
        let (frame, has_frame_pointer) = (&emission.function.frame, operations.has_frame_pointer);
        let saved = emission.function.code.saved_registers.iter();
        let mut pushed: SmallVec<_> =
            has_frame_pointer.then_some(RBP).into_iter().chain(saved).collect();
        let above = 8 + 8 * pushed.len() as u32;
        let align = if frame.has_calls || frame.is_dynamic { abi::STACK_ALIGN } else { abi::WORD };
        let align = align.max(frame.content_align).min(abi::STACK_ALIGN);
        let size = align.round_up((above + frame.size).into()) as u32 - above;
        let uses_red_zone =
            !(frame.has_calls || frame.is_dynamic || emission.context.has(FnFlags::NOREDZONE))
                && operations.realignment.is_none()
                && (size < PAGE || !operations.probes_stack);
        let mut allocated = size - if uses_red_zone { size.min(abi::RED_ZONE) } else { 0 };
        if emission.context.has(FnFlags::NAKED) {
            (pushed, allocated) = (SmallVec::new(), 0);
        }
        let contents = if frame.is_dynamic {
            Mem::base(Reg::RBP, 16 - (above + size) as i32)
        } else {
            Mem::base(Reg::RSP, allocated as i32 - size as i32)
        };
        Self { pushed, has_frame_pointer, allocated, contents }
    }

    #[inline]
    pub fn local(&self, offset: u32) -> Mem {
        Mem { displacement: self.contents.displacement + offset as i32, ..self.contents }
    }

    /// The frame address is right in prologues and epilogues too, but of no use after realignment.
    pub fn contents_for_debugger(&self, is_realigned: bool) -> (Option<u16>, i64) {
        let offset = i64::from(self.contents.displacement);
        match self.contents.base {
            Some(Reg::RBP) => (None, offset - 16),
            _ if is_realigned => (Some(dwarf_number(RSP)), offset),
            _ => (None, offset - i64::from(self.depth())),
        }
    }

    /// The first argument that the caller passed on the stack.
    pub fn incoming(&self) -> Mem {
        if self.has_frame_pointer {
            Mem::base(Reg::RBP, 16)
        } else {
            Mem::base(Reg::RSP, self.depth() as i32)
        }
    }

    /// The distance from the stack pointer to the frame address, after the prologue.
    fn depth(&self) -> u32 {
        8 + 8 * self.pushed.len() as u32 + self.allocated
    }

    /// DWARF's number for each saved register, and its place from the canonical frame address.
    fn saved_places(&self) -> impl Iterator<Item = (u16, i32)> {
        self.pushed.iter().zip(0..).map(|(&reg, index)| (dwarf_number(reg), -16 - 8 * index))
    }

    fn is_empty(&self) -> bool {
        self.depth() == 8
    }
}

impl Writer<'_, '_> {
    pub(super) fn write_prologue(&mut self) -> Result<(), Error> {
        let mut depth = 8;
        for reg in self.geometry.pushed.clone() {
            self.put(Mnemonic::Push, &[sized(reg, 8).into()])?;
            depth += 8;
            self.note_depth(depth);
            if reg == RBP && self.geometry.has_frame_pointer {
                self.chunk.cfi(Cfi::DefCfaOffset(depth));
                self.chunk.cfi(Cfi::Offset { register: dwarf_number(RBP), offset: -16 });
                self.put(Mnemonic::Mov, &[Reg::RBP.into(), Reg::RSP.into()])?;
                self.chunk.cfi(Cfi::DefCfaRegister(dwarf_number(RBP)));
            }
        }
        if self.operations.probes_stack {
            depth = self.probe_pages(depth)?;
        }
        if depth != self.geometry.depth() {
            self.move_stack_pointer(Mnemonic::Sub, self.geometry.depth() - depth)?;
            self.note_depth(self.geometry.depth());
        }
        if let Some(align) = self.operations.realignment {
            self.realign(align as i64)?;
        }
        let others = self.geometry.saved_places().skip(self.geometry.has_frame_pointer.into());
        self.emission.describe_saves(others, true);
        self.described = Described::Present;
        Ok(())
    }

    pub(super) fn write_epilogue(&mut self) -> Result<(), Error> {
        let mut depth = self.geometry.depth() - self.geometry.allocated;
        if self.function.frame.is_dynamic || self.operations.realignment.is_some() {
            let saves = Mem::base(Reg::RBP, 16 - depth as i32);
            self.put(Mnemonic::Lea, &[Reg::RSP.into(), saves.into()])?;
        } else if self.geometry.allocated > 0 {
            self.move_stack_pointer(Mnemonic::Add, self.geometry.allocated)?;
            self.note_depth(depth);
        }
        for reg in self.geometry.pushed.clone().into_iter().rev() {
            self.put(Mnemonic::Pop, &[sized(reg, 8).into()])?;
            depth -= 8;
            self.note_depth(depth);
        }
        if self.geometry.has_frame_pointer {
            self.chunk.cfi(Cfi::DefCfa { register: dwarf_number(RSP), offset: 8 });
        }
        self.described = Described::Popped;
        Ok(())
    }

    pub(super) fn restate_frame(&mut self, is_present: bool) {
        let wanted = if is_present { Described::Present } else { Described::Absent };
        let current = std::mem::replace(&mut self.described, wanted);
        if current == wanted || self.geometry.is_empty() {
            return;
        }
        // A function with a frame pointer sets it up on entry, so its frame is never absent.
        let rule = match (is_present, self.geometry.has_frame_pointer) {
            (true, true) => Cfi::DefCfa { register: dwarf_number(RBP), offset: 16 },
            (true, false) => Cfi::DefCfaOffset(self.geometry.depth()),
            (false, _) => Cfi::DefCfaOffset(8),
        };
        self.chunk.cfi(rule);
        if !is_present || current == Described::Absent {
            self.emission.describe_saves(self.geometry.saved_places(), is_present);
        }
    }

    /// Tells the unwinder that the stack pointer has moved, unless it goes by the frame pointer.
    fn note_depth(&mut self, depth: u32) {
        if !self.geometry.has_frame_pointer {
            self.chunk.cfi(Cfi::DefCfaOffset(depth));
        }
    }

    fn move_stack_pointer(&mut self, mnemonic: Mnemonic, bytes: u32) -> Result<(), Error> {
        self.put(mnemonic, &[Reg::RSP.into(), Operand::Imm(bytes.into())])
    }

    fn touch_next_page(&mut self) -> Result<(), Error> {
        self.move_stack_pointer(Mnemonic::Sub, PAGE)?;
        self.touch_top()
    }

    fn touch_top(&mut self) -> Result<(), Error> {
        self.put(Mnemonic::Or, &[Mem::base(Reg::RSP, 0).sized(8).into(), Operand::Imm(0)])
    }

    /// Rounds the stack pointer down. With probes, it goes page by page.
    fn realign(&mut self, align: i64) -> Result<(), Error> {
        let step = if self.operations.probes_stack { align.min(PAGE.into()) } else { align };
        self.put(Mnemonic::And, &[Reg::RSP.into(), Operand::Imm(-step)])?;
        if self.operations.probes_stack {
            self.touch_top()?;
        }
        if step < align {
            let (again, done) = (self.chunk.new_label(), self.chunk.new_label());
            self.chunk.bind(again);
            self.put(Mnemonic::Test, &[Reg::RSP.into(), Operand::Imm(align - 1)])?;
            self.put(Mnemonic::Je, &[done.into()])?;
            self.touch_next_page()?;
            self.put(Mnemonic::Jmp, &[again.into()])?;
            self.chunk.bind(done);
        }
        Ok(())
    }

    /// Allocates the whole pages of the frame, touching each. Returns the new depth.
    fn probe_pages(&mut self, mut depth: u32) -> Result<u32, Error> {
        let pages = self.geometry.allocated / PAGE;
        // Only on entry is `r11` sure to be free.
        if pages <= MAX_UNROLLED_PROBES || self.block != Block::ENTRY {
            for _ in 0..pages {
                self.touch_next_page()?;
                depth += PAGE;
                self.note_depth(depth);
            }
            return Ok(depth);
        }
        let (end, again) = (sized(R11, 8).into(), self.chunk.new_label());
        self.put(Mnemonic::Lea, &[end, Mem::base(Reg::RSP, -((pages * PAGE) as i32)).into()])?;
        depth += pages * PAGE;
        let has_frame_pointer = self.geometry.has_frame_pointer;
        if !has_frame_pointer {
            self.chunk.cfi(Cfi::DefCfa { register: dwarf_number(R11), offset: depth });
        }
        self.chunk.bind(again);
        self.touch_next_page()?;
        self.put(Mnemonic::Cmp, &[Reg::RSP.into(), end])?;
        self.put(Mnemonic::Jne, &[again.into()])?;
        if !has_frame_pointer {
            self.chunk.cfi(Cfi::DefCfaRegister(dwarf_number(RSP)));
        }
        Ok(depth)
    }

    /// Lowers the stack pointer by `size`, touching each page on the way.
    pub(super) fn probe_dynamically(&mut self, end: Reg, size: Reg) -> Result<(), Error> {
        let (again, done) = (self.chunk.new_label(), self.chunk.new_label());
        self.put(Mnemonic::Mov, &[end.into(), Reg::RSP.into()])?;
        self.put(Mnemonic::Sub, &[end.into(), size.into()])?;
        self.chunk.bind(again);
        self.put(Mnemonic::Cmp, &[Reg::RSP.into(), end.into()])?;
        self.put(Mnemonic::Jbe, &[done.into()])?;
        self.touch_top()?;
        self.move_stack_pointer(Mnemonic::Sub, PAGE)?;
        self.put(Mnemonic::Jmp, &[again.into()])?;
        self.chunk.bind(done);
        self.put(Mnemonic::Mov, &[Reg::RSP.into(), end.into()])?;
        self.touch_top()
    }
}
