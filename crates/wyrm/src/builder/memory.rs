//! Loads, stores and addresses. Any two addresses may be the same memory, whatever the types.

use wyrm_ir::{self as ir, Align, Inst, Opcode};

use super::{FunctionBuilder, Type, Value};

impl FunctionBuilder<'_> {
    /// Reads memory. The address must be aligned to the size of the type.
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.with([address], |b, [address]| Ok(b.load(ty.lower(), address, natural(ty.lower()))))
    }

    /// Writes memory. The address must be aligned to the size of the value.
    pub fn store(&mut self, address: Value, value: Value) {
        self.with([address, value], |b, [address, value]| {
            Ok(b.store(address, value, natural(b.ty(value))))
        });
    }

    /// The address that is a fixed number of bytes from `base`.
    pub fn offset(&mut self, base: Value, bytes: i64) -> Value {
        let bytes = self.int(Type::I64, bytes);
        self.element(base, bytes, 1)
    }

    /// The address `base + index * size`, for an `I64` index.
    pub fn element(&mut self, base: Value, index: Value, size: u32) -> Value {
        self.with([base, index], |b, [base, index]| {
            Ok(b.emit(Inst::ptr_add(ir::Type::PTR, base, index, size)))
        })
    }

    /// Copies an `I64` number of bytes. The two ranges may overlap, and need no alignment.
    pub fn copy(&mut self, destination: Value, source: Value, size: Value) {
        self.with([destination, source, size], |b, operands| {
            Ok(b.emit(Inst::mem_op(Opcode::MemMove, operands, Align::BYTE, Align::BYTE)))
        });
    }

    /// Sets an `I64` number of bytes to an `I8`.
    pub fn fill(&mut self, destination: Value, byte: Value, size: Value) {
        self.with([destination, byte, size], |b, operands| {
            Ok(b.emit(Inst::mem_op(Opcode::MemSet, operands, Align::BYTE, Align::BYTE)))
        });
    }
}

fn natural(ty: ir::Type) -> Align {
    Align::at_least(ty.bits().div_ceil(8).into())
}
