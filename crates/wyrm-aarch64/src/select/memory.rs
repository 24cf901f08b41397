//! Addressing modes, loads, stores, atomics, and copies and fills of memory.

use smallvec::SmallVec;
use wyrm_codegen::Error;
use wyrm_codegen::calls::Convention;
use wyrm_codegen::mir::{InstFlags, Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_ir::{Flags, FnFlags, Opcode, Ordering, RmwOp, Value};

use super::build::{Operands, args};
use super::{Selector, size_of_type};
use crate::encoding::{Condition, Extend, Form, bit_range, indexing};
use crate::op::{Anchor, Exclusive, Op, Transfer};

#[derive(Clone, Copy)]
pub enum Address {
    InFrame(Anchor, i32),
    Based(VReg, i32),
    /// The last is an [`indexing`].
    Indexed(VReg, VReg, u16),
}

impl Address {
    /// Only for an address without an index.
    pub fn plus(self, distance: i32) -> Self {
        match self {
            Self::InFrame(anchor, offset) => Self::InFrame(anchor, offset + distance),
            Self::Based(base, offset) => Self::Based(base, offset + distance),
            Self::Indexed(..) => unreachable!("an index leaves no room for an offset"),
        }
    }
}

fn acquires(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)
}

fn releases(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst)
}

impl Selector<'_> {
    /// `pointer` as a base and an offset.
    pub(super) fn plain_address(&mut self, pointer: Value) -> Address {
        let (pointer, offset) = self.split_offset(pointer);
        match self.object(pointer) {
            Some(object) => Address::InFrame(Anchor::Object(object), offset),
            None => Address::Based(self.reg(pointer), offset),
        }
    }

    fn address(&mut self, pointer: Value, size: u8) -> Address {
        let inst = &self.f[pointer];
        let has_index = inst.opcode == Opcode::PtrAdd
            && !self.f.is_constant(inst.arg(1))
            && (inst.scale() == 1 || inst.scale() == 1 << size)
            && self.f.block_of(pointer) == self.block;
        if !has_index {
            return self.plain_address(pointer);
        }
        let extension = self.as_extension(inst.arg(1)).filter(|it| it.1.size == 2);
        let (index, extend) = extension.unwrap_or((inst.arg(1), Extend::NONE));
        Address::Indexed(self.reg(inst.arg(0)), self.reg(index), indexing(extend, inst.scale() > 1))
    }

    /// Without `data`, it stores zero.
    fn access(
        &mut self,
        kind: Transfer,
        size: u8,
        data: Option<VReg>,
        address: Address,
        may_pair: bool,
    ) {
        let role = if kind == Transfer::Store { Operand::read } else { Operand::write };
        let mut operands: Operands = data.map(role).into_iter().collect();
        let (anchor, offset, index, registers) = match address {
            Address::InFrame(anchor, offset) => (Some(anchor), offset, None, [None; 2]),
            Address::Based(base, offset) => (None, offset, None, [Some(base), None]),
            Address::Indexed(base, index, how) => (None, 0, Some(how), [Some(base), Some(index)]),
        };
        operands.extend(registers.into_iter().flatten().map(Operand::read));
        let flags = if anchor.is_some() { InstFlags::USES_FRAME } else { InstFlags::empty() };
        self.add(Op::Access { kind, size, anchor, offset, index, may_pair }, &operands, flags);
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
        let address = self.address(inst.arg(0), size);
        self.access(Transfer::Load, size, Some(result), address, inst.is_simple_access());
    }

    /// Computes `value`, which extends the sign of `load`.
    pub(super) fn load_signed(&mut self, value: Value, load: Value) {
        let (size, result) = (size_of_type(self.f.ty(load)), self.vreg(value));
        let address = self.address(self.f[load].arg(0), size);
        self.access(Transfer::LoadSigned, size, Some(result), address, false);
    }

    pub(super) fn store(&mut self, value: Value) {
        let (inst, [pointer, data]) = (&self.f[value], self.f[value].args());
        let size = size_of_type(self.f.ty(data));
        if releases(inst.access().ordering) {
            let args = args![self.reg_or_zero(data), self.reg(pointer)];
            return self.emit(Form::Stlr, size, args);
        }
        let address = self.address(pointer, size);
        let data = (size == 4 || self.f.as_bits(data) != Some(0)).then(|| self.reg(data));
        let kind = if data.is_some() { Transfer::Store } else { Transfer::StoreZero };
        self.access(kind, size, data, address, inst.is_simple_access());
    }

    fn exclusive(&self, value: Value) -> Exclusive {
        let (inst, access) = (&self.f[value], self.f[value].access());
        Exclusive {
            size: size_of_type(self.f.ty(inst.arg(1))),
            load: if acquires(access.ordering) || acquires(access.failure) {
                Form::Ldaxr
            } else {
                Form::Ldxr
            },
            store: if releases(access.ordering) { Form::Stlxr } else { Form::Stxr },
        }
    }

    /// An atomic loop, which reads its operands again after it has written `old`.
    fn repeat(&mut self, op: Op, old: VReg, value: Value) {
        let inputs = self.f.operands(value).iter().map(|&it| Operand::read(self.reg(it)));
        let operands: Operands = [Operand::write_early(old)].into_iter().chain(inputs).collect();
        self.add(op, &operands, InstFlags::empty());
    }

    pub(super) fn atomic_rmw(&mut self, value: Value) -> Result<(), Error> {
        let form = match self.f[value].rmw_op() {
            RmwOp::Xchg => None,
            RmwOp::Add => Some(Form::Add),
            RmwOp::Sub => Some(Form::Sub),
            RmwOp::And => Some(Form::And),
            RmwOp::Or => Some(Form::Orr),
            RmwOp::Xor => Some(Form::Eor),
            _ => return Err(self.cannot_select(value)),
        };
        let old = self.vreg(value);
        self.repeat(Op::Update { form, exclusive: self.exclusive(value) }, old, value);
        Ok(())
    }

    pub(super) fn compare_exchange(&mut self, value: Value) {
        let [old, has_swapped] = [0, 1].map(|index| self.member(value, index));
        self.repeat(Op::CompareAndSwap(self.exclusive(value)), old, value);
        self.emit_to(has_swapped, Form::Cset, 2, args![Condition::Eq]);
    }

    pub(super) fn fence(&mut self, value: Value) {
        let inst = &self.f[value];
        if !inst.flags.contains(Flags::SINGLE_THREAD) {
            self.emit(
                if releases(inst.access().ordering) { Form::Dmb } else { Form::DmbLoads },
                0,
                [],
            );
        }
    }

    /// A `MemCopy`, `MemMove` or `MemSet`.
    pub(super) fn bulk_memory(&mut self, value: Value) -> Result<(), Error> {
        let (inst, [destination, source, size]) = (&self.f[value], self.f[value].args());
        let is_fill = inst.opcode == Opcode::MemSet;
        let widest = if self.context.has(FnFlags::NOIMPLICITFLOAT) { 8 } else { 16 };
        let pieces = self.f.as_u64(size).and_then(|size| self.pieces_of(size, widest));
        match (pieces, self.f.as_u64(source)) {
            (Some(pieces), Some(byte)) if is_fill => self.fill(destination, byte as u8, &pieces),
            (Some(pieces), _) if !is_fill => self.copy(destination, source, &pieces),
            _ if inst.flags.contains(Flags::INLINE) => {
                return Err(Error::unsupported("a long inline copy or fill on AArch64"));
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

    /// Everything is loaded before anything is stored, so the two areas may overlap.
    pub(super) fn copy(&mut self, to: Value, from: Value, pieces: &[(i32, u8)]) {
        let (to, from, mut loaded) =
            (self.plain_address(to), self.plain_address(from), SmallVec::<[_; 8]>::new());
        for &(offset, bytes) in pieces {
            let vreg = self.temporary(if bytes == 16 { Class::Vector } else { Class::Int });
            self.load_bytes(vreg, bytes.ilog2() as u8, from.plus(offset));
            loaded.push(vreg);
        }
        for (&(offset, bytes), vreg) in pieces.iter().zip(loaded) {
            self.store_bytes(to.plus(offset), bytes.ilog2() as u8, vreg);
        }
    }

    /// Sixteen bytes take a pair of words.
    fn fill(&mut self, to: Value, byte: u8, pieces: &[(i32, u8)]) {
        let (to, word) = (
            self.plain_address(to),
            (byte != 0).then(|| self.number(u64::from_le_bytes([byte; 8]))),
        );
        let kind = if word.is_some() { Transfer::Store } else { Transfer::StoreZero };
        for &(start, bytes) in pieces {
            for offset in (start..start + i32::from(bytes)).step_by(8) {
                self.access(kind, bytes.min(8).ilog2() as u8, word, to.plus(offset), true);
            }
        }
    }
}
