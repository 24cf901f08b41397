//! Loads, stores, atomics, and copies and fills of memory.

use smallvec::SmallVec;
use wyrm_codegen::Error;
use wyrm_codegen::mir::{Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_codegen::select::class_of;
use wyrm_ir::target::Features;
use wyrm_ir::{Flags, FnFlags, Opcode, Ordering, RmwOp, Type, Value};

use super::build::{Extras, Memory, Source, immediate};
use super::integer::in_place_mnemonic;
use super::{Selector, size_of_type};
use crate::abi::{RAX, RCX, RDI, RSI};
use crate::encoding::{Condition, Mnemonic, Prefix};

const LOCKED: Extras<'_> =
    Extras { result: None, implicit: &[], prefix: Some(Prefix::Lock), commutes: false };

impl Selector<'_> {
    pub(super) fn load(&mut self, value: Value) -> Result<(), Error> {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let memory = self.checked_address(inst.arg(0))?;
        self.load_from(result, inst.ty, memory);
        Ok(())
    }

    pub(super) fn load_from(&mut self, result: VReg, ty: Type, memory: Memory) {
        if ty == Type::F80 {
            self.emit(Mnemonic::Fld, &[(memory.into(), 10)]);
            self.emit(Mnemonic::Fstp, &[(Source::Slot(result), 10)]);
        } else {
            self.load_bytes(result, size_of_type(ty), memory);
        }
    }

    fn load_bytes(&mut self, result: VReg, size: u8, memory: Memory) {
        let source = (memory.into(), size);
        match (self.class(result), size) {
            (Class::Int, _) => self.zero_extend(result, source),
            (Class::Vector, 2) => {
                let bits = self.temporary(Class::Int);
                self.zero_extend(bits, source);
                self.emit(Mnemonic::Movd, &[(result.into(), 4), (bits.into(), 4)]);
            }
            _ => self.emit(vector_move(size), &[(result.into(), size), source]),
        }
    }

    pub(super) fn store(&mut self, value: Value) -> Result<(), Error> {
        let inst = &self.f[value];
        let [pointer, stored] = inst.args();
        let (memory, ty) = (self.checked_address(pointer)?, self.f.ty(stored));
        let is_fenced = inst.access().ordering == Ordering::SeqCst;
        if is_fenced && class_of(ty) == Class::Int {
            let (old, size) = (self.temporary(Class::Int), size_of_type(ty));
            let args = [(memory.into(), size), (self.reg_to_copy(stored).into(), size)];
            self.modify(Mnemonic::Xchg, old, &args);
        } else if !(inst.is_simple_access() && self.try_update_in_place(pointer, stored, memory)) {
            self.store_to(memory, stored);
            if is_fenced {
                self.emit(Mnemonic::Mfence, &[]);
            }
        }
        Ok(())
    }

    pub(super) fn store_to(&mut self, memory: Memory, value: Value) {
        let (ty, size) = (self.f.ty(value), size_of_type(self.f.ty(value)));
        let float_bits = self
            .f
            .as_bits(value)
            .filter(|&bits| ty.is_float() && size <= 8 && (size < 8 || bits == 0));
        if let Some(number) = self.as_immediate(value).or(float_bits.map(|bits| bits as i64)) {
            self.emit(Mnemonic::Mov, &[(memory.into(), size), immediate(number)]);
        } else if ty == Type::F80 {
            let source = self.x87_source(value);
            self.emit(Mnemonic::Fld, &[(source, 10)]);
            self.emit(Mnemonic::Fstp, &[(memory.into(), 10)]);
        } else {
            // A value that is only reinterpreted can be stored from the register it is in.
            let is_reinterpreted = match self.f.opcode(value) {
                Opcode::BitCast => size <= 8,
                Opcode::ExtractElement => size >= 4 && self.f.is_zero(self.f[value].arg(1)),
                _ => false,
            };
            let vreg = self.reg(if is_reinterpreted { self.f[value].arg(0) } else { value });
            self.store_bytes(memory, size, vreg);
        }
    }

    pub(super) fn store_bytes(&mut self, memory: Memory, size: u8, vreg: VReg) {
        match (self.class(vreg), size) {
            (Class::Int, _) => {
                self.emit(Mnemonic::Mov, &[(memory.into(), size), (vreg.into(), size)])
            }
            (Class::Vector, 2) => {
                let bits = self.temporary(Class::Int);
                self.emit(Mnemonic::Movd, &[(bits.into(), 4), (vreg.into(), 4)]);
                self.store_bytes(memory, size, bits);
            }
            _ => self.emit(vector_move(size), &[(memory.into(), size), (vreg.into(), size)]),
        }
    }

    /// Selects `*pointer = *pointer op x` as one instruction. Says whether it could.
    fn try_update_in_place(&mut self, pointer: Value, stored: Value, memory: Memory) -> bool {
        let inst = &self.f[stored];
        let Some(mnemonic) = in_place_mnemonic(inst.opcode) else { return false };
        let is_old_value = |value| self.can_fold_load(value) && self.f[value].arg(0) == pointer;
        let other = match inst.args() {
            _ if !inst.ty.is_int() || !self.can_fold(stored, inst.opcode) => return false,
            [a, b] if is_old_value(a) => b,
            [a, b] if is_old_value(b) && inst.opcode.is_commutative() => a,
            _ => return false,
        };
        let size = size_of_type(inst.ty);
        match (mnemonic, self.reg_or_immediate(other)) {
            (Mnemonic::Add, Source::Immediate(1)) => {
                self.emit(Mnemonic::Inc, &[(memory.into(), size)])
            }
            (Mnemonic::Add, Source::Immediate(-1)) => {
                self.emit(Mnemonic::Dec, &[(memory.into(), size)])
            }
            (_, source) => self.emit(mnemonic, &[(memory.into(), size), (source, size)]),
        }
        true
    }

    pub(super) fn atomic_rmw(&mut self, value: Value) -> Result<(), Error> {
        let inst = &self.f[value];
        let size = size_of_type(inst.ty);
        let memory = (self.checked_address(inst.arg(0))?.into(), size);
        let mnemonic = match inst.rmw_op() {
            RmwOp::Xchg => Mnemonic::Xchg,
            RmwOp::Add | RmwOp::Sub if self.uses[value] > 0 => Mnemonic::Xadd,
            _ if self.uses[value] > 0 => return Err(self.cannot_select(value)),
            RmwOp::Add => Mnemonic::Add,
            RmwOp::Sub => Mnemonic::Sub,
            RmwOp::And => Mnemonic::And,
            RmwOp::Or => Mnemonic::Or,
            RmwOp::Xor => Mnemonic::Xor,
            _ => return Err(self.cannot_select(value)),
        };
        if let Mnemonic::Xchg | Mnemonic::Xadd = mnemonic {
            let mut operand = (self.reg_to_copy(inst.arg(1)).into(), size);
            if inst.rmw_op() == RmwOp::Sub {
                operand.0 = self.modified(Mnemonic::Neg, Class::Int, &[operand]).into();
            }
            // An exchange is always locked.
            let prefix = LOCKED.prefix.filter(|_| mnemonic == Mnemonic::Xadd);
            let extras = Extras { result: Some(self.vreg(value)), prefix, ..LOCKED };
            self.emit_with(mnemonic, &[memory, operand], extras);
        } else {
            let operand = (self.reg_or_immediate(inst.arg(1)), size);
            self.emit_with(mnemonic, &[memory, operand], LOCKED);
        }
        Ok(())
    }

    pub(super) fn compare_exchange(&mut self, value: Value) -> Result<(), Error> {
        let [pointer, expected, new] = self.f[value].args();
        let size = size_of_type(self.f.ty(new));
        let args = [(self.checked_address(pointer)?.into(), size), (self.reg(new).into(), size)];
        let implicit = [
            Operand::read(self.reg_to_copy(expected)).fixed(RAX),
            Operand::write(self.member(value, 0)).fixed(RAX),
        ];
        self.emit_with(Mnemonic::Cmpxchg, &args, Extras { implicit: &implicit, ..LOCKED });
        self.keep_flag(value, Condition::E);
        Ok(())
    }

    /// The processor keeps every order but that of a store before a load.
    pub(super) fn fence(&mut self, value: Value) {
        let inst = &self.f[value];
        if inst.access().ordering == Ordering::SeqCst && !inst.flags.contains(Flags::SINGLE_THREAD)
        {
            self.emit(Mnemonic::Mfence, &[]);
        }
    }

    /// A `MemCopy`, `MemMove` or `MemSet`.
    pub(super) fn bulk_memory(&mut self, value: Value) -> Result<(), Error> {
        let inst = &self.f[value];
        let [destination, source, size] = inst.args();
        let is_fill = inst.opcode == Opcode::MemSet;
        let pieces = self.f.as_u64(size).and_then(|size| self.pieces(size));
        match (pieces, self.f.as_u64(source)) {
            (Some(pieces), Some(byte)) if is_fill => {
                let to = self.checked_address(destination)?;
                self.fill(to, byte as u8, &pieces);
            }
            (Some(pieces), _) if !is_fill => {
                let (to, from) =
                    (self.checked_address(destination)?, self.checked_address(source)?);
                self.copy_pieces(to, from, &pieces, inst.opcode == Opcode::MemMove);
            }
            _ if [destination, source]
                .iter()
                .any(|&v| self.f.ty(v).is_ptr() && self.f.ty(v) != Type::PTR) =>
            {
                return Err(self.cannot_select(value));
            }
            _ if inst.flags.contains(Flags::INLINE) && inst.opcode != Opcode::MemMove => {
                let registers = inst.args().map(|operand| self.reg_to_copy(operand));
                self.repeat_string(is_fill, registers);
            }
            _ => {
                let middle =
                    if is_fill { self.widened(source, false) } else { self.reg_to_copy(source) };
                let arguments = [self.reg_to_copy(destination), middle, self.reg_to_copy(size)];
                self.call_library(inst.opcode.name(), &arguments);
            }
        }
        Ok(())
    }

    /// Copies `size` bytes without a call.
    pub(super) fn copy(&mut self, to: Memory, from: Value, size: u64) {
        if let Some(pieces) = self.pieces(size) {
            let from = self.address(from);
            return self.copy_pieces(to, from, &pieces, false);
        }
        let destination = self.temporary(Class::Int);
        self.add_up(destination, to, 8);
        let registers = [destination, self.reg_to_copy(from), self.number(size as i64)];
        self.repeat_string(false, registers);
    }

    /// `rep stosb` or `rep movsb`.
    fn repeat_string(&mut self, is_fill: bool, [destination, source, count]: [VReg; 3]) {
        let (mnemonic, source_reg) =
            if is_fill { (Mnemonic::Stosb, RAX) } else { (Mnemonic::Movsb, RSI) };
        let mut implicit = SmallVec::<[Operand; 6]>::new();
        for (vreg, reg) in [(destination, RDI), (source, source_reg), (count, RCX)] {
            implicit.push(Operand::read(vreg).fixed(reg));
            implicit.push(Operand::write(self.temporary(Class::Int)).fixed(reg));
        }
        let extras = Extras { implicit: &implicit, prefix: Some(Prefix::Rep), ..Extras::default() };
        self.emit_with(mnemonic, &[], extras);
    }

    fn pieces(&self, size: u64) -> Option<SmallVec<[(i32, u8); 8]>> {
        let has_vectors = self.has(Features::SSE2) && !self.context.has(FnFlags::NOIMPLICITFLOAT);
        self.pieces_of(size, if has_vectors { 16 } else { 8 })
    }

    /// If the two areas may overlap, everything is loaded before anything is stored.
    fn copy_pieces(&mut self, to: Memory, from: Memory, pieces: &[(i32, u8)], may_overlap: bool) {
        for group in pieces.chunks(if may_overlap { pieces.len().max(1) } else { 2 }) {
            let mut loaded = SmallVec::<[VReg; 8]>::new();
            for &(offset, size) in group {
                let vreg = self.temporary(if size == 16 { Class::Vector } else { Class::Int });
                self.load_bytes(vreg, size, from.plus(offset));
                loaded.push(vreg);
            }
            for (&(offset, size), vreg) in group.iter().zip(loaded) {
                self.store_bytes(to.plus(offset), size, vreg);
            }
        }
    }

    fn fill(&mut self, to: Memory, byte: u8, pieces: &[(i32, u8)]) {
        let bits = u128::from_le_bytes([byte; 16]);
        let (mut vector, mut word) = (None, None);
        for &(offset, size) in pieces {
            let (memory, number) = (to.plus(offset), bits as i64 >> (64 - 8 * size.min(8)));
            if size == 16 {
                let vector = *vector.get_or_insert_with(|| self.vector_constant(bits, 16));
                self.store_bytes(memory, size, vector);
            } else if i32::try_from(number).is_ok() {
                self.emit(Mnemonic::Mov, &[(memory.into(), size), immediate(number)]);
            } else {
                let word = *word.get_or_insert_with(|| self.number(number));
                self.store_bytes(memory, size, word);
            }
        }
    }
}

/// The instruction that moves `size` bytes between a vector register and memory.
fn vector_move(size: u8) -> Mnemonic {
    match size {
        4 => Mnemonic::Movss,
        8 => Mnemonic::Movsd,
        _ => Mnemonic::Movups,
    }
}
