//! Moves one lane into or out of a vector register.

use wyrm_codegen::mir::VReg;
use wyrm_codegen::registers::Class;
use wyrm_ir::target::Features;
use wyrm_ir::{Inst, Opcode, Value};

use super::shuffle::Mask;
use super::whole;
use crate::encoding::Mnemonic::*;
use crate::select::build::{Source, immediate};
use crate::select::{Selector, size_of_type};

impl Selector<'_> {
    pub(super) fn extract_lane(&mut self, inst: &Inst) -> VReg {
        let (size, lane) = (size_of_type(inst.ty), self.f.as_u64(inst.arg(1)).unwrap_or(0) as u8);
        let mut vector = self.reg(inst.arg(0));
        let has_instruction = inst.ty.is_int() && (size == 2 || self.has(Features::SSE4_1));
        if size >= 4 && !has_instruction {
            vector = self.shuffle([vector; 2], Mask::of_lanes(size, [Some(lane)]));
        }
        if inst.ty.is_float() {
            return vector;
        }
        let (result, position) = (self.temporary(Class::Int), immediate(lane.into()));
        let destination = (result.into(), size.max(4));
        match size {
            _ if lane > 0 && has_instruction => self.emit(
                [Pextrb, Pextrw, Pextrd, Pextrq][size.ilog2() as usize],
                &[destination, whole(vector), position],
            ),
            1 if lane > 0 => {
                self.emit(Pextrw, &[destination, whole(vector), immediate((lane / 2).into())]);
                if lane % 2 == 1 {
                    return self.modified(Shr, Class::Int, &[destination, immediate(8)]);
                }
            }
            _ => self.emit(if size == 8 { Movq } else { Movd }, &[destination, whole(vector)]),
        }
        result
    }

    pub(super) fn insert_lane(&mut self, inst: &Inst) -> VReg {
        let [base, element, index] = inst.args();
        let (ty, lane) = (self.f.ty(element), self.f.as_u64(index).unwrap_or(0) as u8);
        let size = size_of_type(ty);
        let kept = self.defined_lanes(base) & !(1 << lane);
        if lane == 0 && (kept == 0 || self.f.is_zero(base) && size >= 4 && ty.is_int()) {
            return self.in_lowest_lane(element);
        }
        let vector = self.reg(base);
        if ty.is_int() && (size == 2 || self.has(Features::SSE4_1)) {
            let source = match self.can_fold_as(element, size) {
                true => (self.reg_or_memory(element, size), size),
                false => (self.reg(element).into(), size.max(4)),
            };
            let mnemonic = [Pinsrb, Pinsrw, Pinsrd, Pinsrq][size.ilog2() as usize];
            return self.compute(mnemonic, &[whole(vector), source, immediate(lane.into())]);
        } else if size == 1 {
            return self.insert_byte(vector, element, lane);
        }
        let (lanes, scalar) = (16 / size, self.in_lowest_lane(element));
        let source =
            |at: u8| if at == lane { Some(lanes) } else { (kept >> at & 1 != 0).then_some(at) };
        self.shuffle([vector, scalar], Mask::of_lanes(size, (0..lanes).map(source)))
    }

    /// A bit for each lane that is not known to be undefined.
    fn defined_lanes(&self, mut vector: Value) -> u32 {
        let mut defined = 0;
        for _ in 0..self.f.ty(vector).lanes() {
            let inst = &self.f[vector];
            match inst.opcode {
                Opcode::Undef | Opcode::Poison => return defined,
                Opcode::InsertElement if let Some(lane) = self.f.as_u64(inst.arg(2)) => {
                    (defined, vector) = (defined | 1 << lane, inst.arg(0));
                }
                _ => break,
            }
        }
        u32::MAX
    }

    /// A vector that starts with `scalar`. After an integer of four or eight bytes come zeros.
    fn in_lowest_lane(&mut self, scalar: Value) -> VReg {
        let size = size_of_type(self.f.ty(scalar)).max(4);
        if self.f.ty(scalar).is_float() {
            return self.reg(scalar);
        }
        let source: Source = if self.can_fold_as(scalar, size) {
            self.reg_or_memory(scalar, size)
        } else {
            self.reg(scalar).into()
        };
        self.compute(if size == 8 { Movq } else { Movd }, &[(source, size)])
    }

    /// Without `pinsrb`, the byte joins its neighbour in a general register.
    fn insert_byte(&mut self, vector: VReg, byte: Value, lane: u8) -> VReg {
        let (old, position) = (self.temporary(Class::Int), immediate((lane / 2).into()));
        self.emit(Pextrw, &[(old.into(), 4), whole(vector), position]);
        let mut new = self.widened(byte, false);
        if lane % 2 == 1 {
            new = self.modified(Shl, Class::Int, &[(new.into(), 4), immediate(8)]);
        }
        let neighbour = self.modified(
            And,
            Class::Int,
            &[(old.into(), 4), immediate(0xff00 >> (8 * (lane % 2)))],
        );
        let both = self.modified(Or, Class::Int, &[(neighbour.into(), 4), (new.into(), 4)]);
        self.compute(Pinsrw, &[whole(vector), (both.into(), 4), position])
    }
}
