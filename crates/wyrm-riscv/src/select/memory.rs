//! Loads, stores, and copies and fills of memory.

use smallvec::SmallVec;
use wyrm_codegen::Error;
use wyrm_codegen::calls::Convention;
use wyrm_codegen::frame::Anchor;
use wyrm_codegen::mir::{InstFlags, Operand, Operands, VReg};
use wyrm_codegen::registers::Class;
use wyrm_codegen::select::Symbolic;
use wyrm_ir::target::Features;
use wyrm_ir::{Align, Block, Flags, Opcode, Type, Value};

use super::build::{Arg, ZERO};
use super::extension::Promises;
use super::{Selector, by_width, size_of_type};
use crate::encoding::{Form, is_small};
use crate::op::{Base, Op, VECTOR_LOADS, VECTOR_STORES};

const SIGNED_LOADS: [Form; 4] = [Form::Lb, Form::Lh, Form::Lw, Form::Ld];
const UNSIGNED_LOADS: [Form; 4] = [Form::Lbu, Form::Lhu, Form::Lwu, Form::Ld];
const STORES: [Form; 4] = [Form::Sb, Form::Sh, Form::Sw, Form::Sd];

/// The most accesses that a copy or fill which must not become a call is expanded to.
const MAX_INLINE_PIECES: u64 = 1 << 12;

#[derive(Clone, Copy)]
pub struct Address {
    base: Base,
    register: Option<VReg>,
    offset: i32,
}

impl Address {
    pub fn in_frame(anchor: Anchor, offset: i32) -> Self {
        Self { base: Base::Frame(anchor), register: None, offset }
    }

    pub fn based(register: VReg, offset: i32) -> Self {
        Self { base: Base::Register, register: Some(register), offset }
    }

    fn plus(self, distance: i32) -> Self {
        Self { offset: self.offset + distance, ..self }
    }
}

/// The load and the store of a type. A vector is moved as bytes unless its lanes are aligned.
pub fn access_forms(ty: Type, align: Align) -> [Form; 2] {
    let size = usize::from(size_of_type(ty.scalar()));
    if ty.is_vector() {
        let size = if align.bytes() >> size == 0 { 0 } else { size };
        [VECTOR_LOADS[size], VECTOR_STORES[size]]
    } else if ty.is_float() {
        by_width(ty, [Form::Fld, Form::Fsd], [Form::Flw, Form::Fsw])
    } else {
        [if size == 2 { Form::Lw } else { UNSIGNED_LOADS[size] }, STORES[size]]
    }
}

impl Selector<'_> {
    /// `pointer` as a base and an offset.
    pub(super) fn plain_address(&mut self, pointer: Value) -> Address {
        let (base, offset) = self.split_offset(pointer);
        match self.object(base) {
            Some(object) => Address::in_frame(Anchor::Object(object), offset),
            // A large offset that has been added already is best left at that.
            None if !is_small(offset.into()) && self.uses[pointer] > 1 => {
                Address::based(self.reg(pointer), 0)
            }
            None => Address::based(self.reg(base), offset),
        }
    }

    /// For one access. Outside loops, that can take the low part of a variable's address itself.
    fn address(&mut self, pointer: Value) -> Address {
        if self.f[pointer].global().is_some()
            && self.hoisting_point() == Block::NONE
            && let Some(Symbolic::Near(target, offset)) = self.symbolic(pointer)
        {
            return Address { base: Base::Near(target), register: None, offset };
        }
        self.plain_address(pointer)
    }

    fn access(
        &mut self,
        form: Form,
        data: Option<Operand>,
        Address { base, register, offset }: Address,
    ) {
        let operands: Operands = data.into_iter().chain(register.map(Operand::read)).collect();
        let flags =
            if let Base::Frame(_) = base { InstFlags::USES_FRAME } else { InstFlags::empty() };
        self.add(Op::Access { form, has_data: data.is_some(), base, offset }, &operands, flags);
    }

    pub(super) fn load_to(&mut self, result: VReg, form: Form, address: Address) {
        self.access(form, Some(Operand::write(result)), address);
    }

    pub(super) fn store_to(&mut self, address: Address, form: Form, data: impl Into<Arg>) {
        let data = if let Arg::Read(vreg) = data.into() { Some(Operand::read(vreg)) } else { None };
        self.access(form, data, address);
    }

    pub(super) fn load(&mut self, value: Value) {
        let (inst, promised) = (&self.f[value], self.promises[value] - Promises::CHOSEN);
        let form = match promised {
            Promises::SIGN => SIGNED_LOADS[usize::from(size_of_type(inst.ty))],
            Promises::ZEROS => UNSIGNED_LOADS[usize::from(size_of_type(inst.ty))],
            _ => access_forms(inst.ty, inst.align())[0],
        };
        let (result, address) = (self.vreg(value), self.address(inst.arg(0)));
        self.in_order(value, |this| this.load_to(result, form, address));
    }

    pub(super) fn store(&mut self, value: Value) {
        let (inst, [pointer, data]) = (&self.f[value], self.f[value].args());
        let (ty, address) = (self.f.ty(data), self.address(pointer));
        let (form, data) = match self.f.as_bits(data) {
            Some(0) if !ty.is_vector() => (STORES[usize::from(size_of_type(ty))], ZERO),
            _ => (access_forms(ty, inst.align())[1], self.reg(data).into()),
        };
        self.in_order(value, |this| this.store_to(address, form, data));
    }

    /// The offsets and sizes of the accesses that a copy or fill of `size` bytes is expanded to.
    fn pieces(&self, value: Value, size: u64) -> Option<SmallVec<[(i32, u8); 8]>> {
        let inst = &self.f[value];
        let align = if inst.opcode == Opcode::MemSet {
            inst.align()
        } else {
            inst.align().min(inst.source_align())
        };
        let is_free = self.has(Features::MISALIGNED);
        let widest = if is_free { 8 } else { align.bytes().min(8) };
        let is_required = inst.flags.contains(Flags::INLINE) && size / widest <= MAX_INLINE_PIECES;
        match self.pieces_of(size, widest) {
            None if !is_required => return None,
            Some(overlapping) if is_free => return Some(overlapping),
            _ => {}
        }
        let (mut pieces, mut done) = (SmallVec::new(), 0);
        while done < size {
            let width = 1 << (size - done).min(widest).ilog2();
            pieces.push((done as i32, width as u8));
            done += width;
        }
        Some(pieces)
    }

    /// A `MemCopy`, `MemMove` or `MemSet`.
    pub(super) fn bulk_memory(&mut self, value: Value) -> Result<(), Error> {
        let (inst, [destination, source, size]) = (&self.f[value], self.f[value].args());
        let pieces = self.f.as_u64(size).and_then(|size| self.pieces(value, size));
        match (pieces, inst.opcode, self.f.as_u64(source)) {
            (Some(pieces), Opcode::MemSet, Some(byte)) => {
                self.fill(destination, byte as u8, &pieces)
            }
            (Some(pieces), Opcode::MemCopy, _) => {
                pieces.chunks(4).for_each(|it| self.copy(destination, source, it))
            }
            (Some(pieces), Opcode::MemMove, _) => self.copy(destination, source, &pieces),
            _ if inst.flags.contains(Flags::INLINE) => {
                return Err(Error::unsupported("a long inline copy or fill on RISC-V"));
            }
            _ => {
                let size = if self.f.ty(size) == Type::I64 {
                    self.reg_to_copy(size)
                } else {
                    self.extended(size, false)
                };
                let arguments = [self.reg_to_copy(destination), self.reg_to_copy(source), size];
                self.call_library(inst.opcode.name(), &arguments);
            }
        }
        Ok(())
    }

    /// Everything is loaded before anything is stored, so the two areas may overlap.
    pub(super) fn copy(&mut self, to: Value, from: Value, pieces: &[(i32, u8)]) {
        let (to, from, mut loaded) =
            (self.plain_address(to), self.plain_address(from), SmallVec::<[_; 8]>::new());
        for &(offset, bytes) in pieces {
            let vreg = self.temporary(Class::Int);
            self.load_to(vreg, SIGNED_LOADS[bytes.ilog2() as usize], from.plus(offset));
            loaded.push(vreg);
        }
        for (&(offset, bytes), vreg) in pieces.iter().zip(loaded) {
            self.store_to(to.plus(offset), STORES[bytes.ilog2() as usize], vreg);
        }
    }

    fn fill(&mut self, to: Value, byte: u8, pieces: &[(i32, u8)]) {
        let (to, unused) = (self.plain_address(to), 64 - 8 * pieces.first().map_or(8, |it| it.1));
        let word = if byte == 0 {
            ZERO
        } else {
            self.number(i64::from_le_bytes([byte; 8]) >> unused).into()
        };
        for &(offset, bytes) in pieces {
            self.store_to(to.plus(offset), STORES[bytes.ilog2() as usize], word);
        }
    }
}
