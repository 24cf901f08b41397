//! Addressing modes, loads, stores, and copies and fills of memory.

use smallvec::SmallVec;
use wyrm_codegen::Error;
use wyrm_codegen::calls::Convention;
use wyrm_codegen::mir::{InstFlags, Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_codegen::symbols::Symbols;
use wyrm_ir::{Block, Flags, FnFlags, GlobalId, Opcode, Value};
use wyrm_object::SymbolId;

use super::atomic::{acquires, releases};
use super::build::{Operands, args};
use super::{Selector, size_of_type};
use crate::encoding::{Extend, Form, Shift, bit_range, indexing};
use crate::op::{Anchor, Constant, Mode, Op, Transfer};

/// How many instructions later than the IR has it a pointer may be advanced.
const MAX_DELAY: usize = 16;

/// The longest copy or fill that is written out when it must not be a call.
const MAX_INLINE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Address {
    InFrame(Anchor, i32),
    Based(VReg, i32),
    /// The last is an [`indexing`].
    Indexed(VReg, VReg, u16),
    /// The page of a symbol plus an offset, and those two.
    InPage(VReg, SymbolId, i32),
}

impl Address {
    /// Only for a [plain](Selector::plain_address) address.
    pub fn plus(self, distance: i32) -> Self {
        match self {
            Self::InFrame(anchor, offset) => Self::InFrame(anchor, offset + distance),
            Self::Based(base, offset) => Self::Based(base, offset + distance),
            Self::Indexed(..) | Self::InPage(..) => unreachable!("it has no room for an offset"),
        }
    }
}

impl Selector<'_> {
    /// `pointer` as a base and an offset.
    pub(super) fn plain_address(&mut self, pointer: Value) -> Address {
        // A pointer that has been advanced replaces the old one, which then needs no register.
        let is_advanced = self.f.opcode(pointer) == Opcode::PtrAdd
            && self.is_wanted(pointer)
            && self.f.block_of(pointer) == self.block
            && (self.feeds_phi.contains(pointer)
                || self.uses.get(self.f[pointer].arg(0)) == Some(&1));
        let (pointer, offset) = if is_advanced { (pointer, 0) } else { self.split_offset(pointer) };
        match self.object(pointer) {
            Some(object) => Address::InFrame(Anchor::Object(object), offset),
            None => Address::Based(self.reg(pointer), offset),
        }
    }

    fn address(&mut self, pointer: Value, size: u8) -> Address {
        let inst = &self.f[pointer];
        if let Some((global, offset)) = inst.global()
            && self.is_in_page(global, offset, size)
        {
            let (symbol, offset) = (Symbols::global(global), offset as i32);
            let page = self.recipe(Class::Int, Constant::Page(symbol, offset), Block::NONE);
            return Address::InPage(page, symbol, offset);
        }
        let has_index = inst.opcode == Opcode::PtrAdd
            && !self.f.is_constant(inst.arg(1))
            && (inst.scale() == 1 || inst.scale() == 1 << size)
            && self.is_made_for_here(pointer);
        if !has_index {
            return self.plain_address(pointer);
        }
        let (index, is_scaled) = match self.as_shift(inst.arg(1)) {
            Some((index, Shift::Lsl, amount)) if inst.scale() == 1 && amount == size.into() => {
                (index, true)
            }
            _ => (inst.arg(1), inst.scale() > 1),
        };
        let (index, extend) =
            self.as_extension(index).filter(|it| it.1.size == 2).unwrap_or((index, Extend::NONE));
        let base = match self.place_in_frame(inst.arg(0)) {
            Some((object, offset)) if self.context.optimize => self.recipe(
                Class::Int,
                Constant::InFrame(Anchor::Object(object), offset),
                self.hoisting_point(),
            ),
            _ => self.reg(inst.arg(0)),
        };
        Address::Indexed(base, self.reg(index), indexing(extend, is_scaled))
    }

    /// Whether an address is made here, or only for this block and no less often.
    fn is_made_for_here(&self, pointer: Value) -> bool {
        let (home, loops) = (self.f.block_of(pointer), &self.context.flow.loops);
        home == self.block
            || self.uses[pointer] == 1 && loops.innermost(home) == loops.innermost(self.block)
    }

    /// Whether an access should add the low bits of a variable's address itself. In a loop the whole
    /// address is kept in a register instead.
    fn is_in_page(&self, global: GlobalId, offset: i64, size: u8) -> bool {
        let align = self.context.module.globals[global].align.map_or(1, |it| it.bytes());
        self.is_near(global)
            && (align as i64 | offset).trailing_zeros() >= size.into()
            && self.hoisting_point() == Block::NONE
    }

    /// Without `data`, it stores zero.
    fn access(
        &mut self,
        kind: Transfer,
        size: u8,
        data: Option<VReg>,
        address: Address,
        is_simple: bool,
    ) {
        let role = if kind == Transfer::Store { Operand::read } else { Operand::write };
        let mut operands: Operands = data.map(role).into_iter().collect();
        let (mode, offset, registers) = match address {
            Address::InFrame(anchor, offset) => (Mode::InFrame(anchor), offset, [None; 2]),
            Address::Based(base, offset) => (Mode::Based, offset, [Some(base), None]),
            Address::Indexed(base, index, how) => {
                (Mode::Indexed(how), 0, [Some(base), Some(index)])
            }
            Address::InPage(page, symbol, offset) => {
                (Mode::InPage(symbol), offset, [Some(page), None])
            }
        };
        operands.extend(registers.into_iter().flatten().map(Operand::read));
        let flags =
            if let Mode::InFrame(_) = mode { InstFlags::USES_FRAME } else { InstFlags::empty() };
        self.add(Op::Access { kind, size, mode, offset, is_simple }, &operands, flags);
    }

    pub(super) fn load_bytes(&mut self, result: VReg, size: u8, address: Address) {
        self.access(Transfer::Load, size, Some(result), address, true);
    }

    pub(super) fn store_bytes(&mut self, address: Address, size: u8, data: VReg) {
        self.access(Transfer::Store, size, Some(data), address, true);
    }

    pub(super) fn load(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let size = size_of_type(inst.ty);
        if acquires(inst.access().ordering) {
            let pointer = self.reg(inst.arg(0));
            return self.emit_to(result, Form::Ldar, size, args![pointer]);
        }
        self.load_into(result, value);
        self.advance_after(inst.arg(0));
    }

    /// Does a load into a register of either class.
    pub(super) fn load_into(&mut self, result: VReg, load: Value) {
        let (inst, size) = (&self.f[load], size_of_type(self.f.ty(load)));
        let is_signed = self.signed_loads.contains(load) && self.class(result) == Class::Int;
        let (kind, address) = (
            if is_signed { Transfer::LoadSigned } else { Transfer::Load },
            self.address(inst.arg(0), size),
        );
        self.access(kind, size, Some(result), address, inst.is_simple_access());
    }

    pub(super) fn store(&mut self, value: Value) {
        let (inst, [pointer, data]) = (&self.f[value], self.f[value].args());
        let size = size_of_type(self.f.ty(data));
        if releases(inst.access().ordering) {
            let args = args![self.reg_or_zero(data), self.reg(pointer)];
            return self.emit(Form::Stlr, size, args);
        }
        let address = self.address(pointer, size);
        // The first lane is stored straight from its vector.
        let data = self.as_lane(data).filter(|it| it.1 == 0).map_or(data, |it| it.0);
        let data = (self.f.ty(data).bits() == 128 || self.f.as_bits(data) != Some(0))
            .then(|| self.reg(data));
        let kind = if data.is_some() { Transfer::Store } else { Transfer::StoreZero };
        self.access(kind, size, data, address, inst.is_simple_access());
        self.advance_after(pointer);
    }

    /// If the base of the access just made was advanced shortly before and nothing has used that yet,
    /// advances it here instead. Then both can have one register, and perhaps one instruction.
    fn advance_after(&mut self, pointer: Value) {
        let (f, base) = (self.f, self.split_offset(pointer).0);
        if !self.advanced.contains(base) {
            return;
        }
        let before = &f.insts(self.block)[self.position.saturating_sub(MAX_DELAY)..=self.position];
        let is_next =
            |&it: &Value| self.feeds_phi.contains(it) && f[it].arg(0) == base && self.is_wanted(it);
        let Some(index) = before.iter().rposition(is_next) else { return };
        let next = before[index];
        if !self.done.contains(next)
            && before[index..].iter().all(|&it| !f.operands(it).contains(&next))
        {
            self.done.insert(next);
            self.pointer_add(next);
        }
    }

    /// A `MemCopy`, `MemMove` or `MemSet`.
    pub(super) fn bulk_memory(&mut self, value: Value) -> Result<(), Error> {
        let (inst, [destination, source, size]) = (&self.f[value], self.f[value].args());
        let (is_fill, is_inline) =
            (inst.opcode == Opcode::MemSet, inst.flags.contains(Flags::INLINE));
        let pieces = self.f.as_u64(size).and_then(|size| self.pieces_of(size, self.widest_piece()));
        match (pieces, self.f.as_u64(size)) {
            (Some(pieces), _) if is_fill => self.fill(destination, source, &pieces),
            (Some(pieces), _) => {
                let (to, from) = (self.plain_address(destination), self.plain_address(source));
                self.copy(to, from, &pieces)
            }
            (_, Some(size @ ..=MAX_INLINE_BYTES))
                if is_inline && inst.opcode != Opcode::MemMove =>
            {
                for piece in long_pieces(size, self.widest_piece()) {
                    if is_fill {
                        self.fill(destination, source, &[piece]);
                    } else {
                        let (to, from) =
                            (self.plain_address(destination), self.plain_address(source));
                        self.copy(to, from, &[piece]);
                    }
                }
            }
            _ if is_inline => {
                return Err(Error::unsupported("an inline copy or fill of over 1 MiB"));
            }
            _ => {
                let size = match self.f.ty(size).bits() {
                    64 => self.reg_to_copy(size),
                    bits => {
                        let size = self.reg(size);
                        self.int(Form::Ubfx, 3, args![size, bit_range(0, bits)])
                    }
                };
                let arguments = [self.reg_to_copy(destination), self.reg_to_copy(source), size];
                self.call_library(inst.opcode.name(), &arguments);
            }
        }
        Ok(())
    }

    fn widest_piece(&self) -> u64 {
        if self.context.has(FnFlags::NOIMPLICITFLOAT) { 8 } else { 16 }
    }

    /// Copies between two plain addresses, whose areas do not overlap.
    pub(super) fn copy_bytes(&mut self, to: Address, from: Address, size: u64) {
        if let Some(pieces) = self.pieces_of(size, self.widest_piece()) {
            return self.copy(to, from, &pieces);
        }
        let [to, from] = [to, from].map(|address| match address {
            Address::InFrame(anchor, offset) => {
                self.recipe(Class::Int, Constant::InFrame(anchor, offset), Block::NONE)
            }
            Address::Based(base, offset) => {
                let offset = self.number(i64::from(offset) as u64);
                self.int(Form::Add, 3, args![base, offset])
            }
            Address::Indexed(..) | Address::InPage(..) => unreachable!("the address is plain"),
        });
        let size = self.number(size);
        self.call_library("memcpy", &[to, from, size]);
    }

    /// Everything is loaded before anything is stored, so the two areas may overlap.
    fn copy(&mut self, to: Address, from: Address, pieces: &[(i32, u8)]) {
        let mut loaded = SmallVec::<[_; 8]>::new();
        for &(offset, bytes) in pieces {
            self.operations.has_full_copies |= bytes == 16;
            let vreg = self.temporary(if bytes == 16 { Class::Vector } else { Class::Int });
            self.load_bytes(vreg, bytes.ilog2() as u8, from.plus(offset));
            loaded.push(vreg);
        }
        for (&(offset, bytes), vreg) in pieces.iter().zip(loaded) {
            self.store_bytes(to.plus(offset), bytes.ilog2() as u8, vreg);
        }
    }

    fn fill(&mut self, to: Value, byte: Value, pieces: &[(i32, u8)]) {
        let (to, number) = (self.plain_address(to), self.f.as_u64(byte));
        let word = match number {
            Some(0) => None,
            Some(byte) => Some(self.number(u64::from_le_bytes([byte as u8; 8]))),
            None => {
                let factors =
                    args![self.widened(byte, false), self.number(u64::from_le_bytes([1; 8]))];
                let byte = self.int(Form::Mov, 2, [factors[0]]);
                Some(self.int(Form::Mul, 3, args![byte, factors[1]]))
            }
        };
        let kind = if word.is_some() { Transfer::Store } else { Transfer::StoreZero };
        let vector =
            number.filter(|_| pieces.iter().filter(|it| it.1 == 16).count() > 2).map(|byte| {
                self.operations.has_full_copies = true;
                self.simd(Form::Movi, 0, args![byte as i32])
            });
        for &(start, bytes) in pieces {
            if let (16, Some(vector)) = (bytes, vector) {
                self.store_bytes(to.plus(start), 4, vector);
                continue;
            }
            // Otherwise sixteen bytes take a pair of words.
            for offset in (start..start + i32::from(bytes)).step_by(8) {
                self.access(kind, bytes.min(8).ilog2() as u8, word, to.plus(offset), true);
            }
        }
    }
}

/// The offsets and sizes of accesses that cover at least `widest` bytes. The last may overlap.
fn long_pieces(size: u64, widest: u64) -> impl Iterator<Item = (i32, u8)> {
    (0..size)
        .step_by(widest as usize)
        .map(move |start| (start.min(size - widest) as i32, widest as u8))
}
