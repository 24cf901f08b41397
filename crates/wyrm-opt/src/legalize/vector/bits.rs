//! Vectors as plain bits: loads, stores and bit casts. Lanes are packed, lowest first.

use wyrm_ir::*;

use crate::legalize::Legalizer;
use crate::legalize::emit::integer_like;
use crate::legalize::parts::{Layout, Parts, promoted, register_of};

/// Packing takes a shift of the whole number for each lane, and so is quadratic.
const MAX_PACKED_BITS: u32 = 1 << 13;

impl Legalizer<'_> {
    pub(super) fn load_vector(&mut self, access: &Inst) -> Value {
        let ty = access.ty;
        let parts: Parts = match self.layout(ty) {
            Layout::Integers => Parts::from_slice(&[self.load_piece(access, integer_like(ty), 0)]),
            Layout::Registers(register) => (register_pieces(ty).map(|(offset, bits)| match bits {
                Legality::VECTOR_BITS => self.load_piece(access, register, offset),
                _ => {
                    let tail = self.load_piece(access, Type::int(bits), offset);
                    self.integer_to_registers(tail, register)[0]
                }
            }))
            .collect(),
            _ if let Some(step) = lane_bytes(ty) => (0..ty.lanes().into())
                .map(|lane: u64| self.load_piece(access, ty.scalar(), lane * step))
                .collect(),
            _ => {
                let bits = self.load_piece(access, Type::int(ty.bits()), 0);
                return self.bit_cast(bits, ty);
            }
        };
        self.join(ty, parts)
    }

    pub(super) fn store_vector(&mut self, access: &Inst, vector: Value) -> Value {
        let (ty, parts) = (self.ty(vector), self.parts(vector));
        match self.layout(ty) {
            Layout::Integers => self.store_piece(access, parts[0], 0),
            Layout::Registers(_) => {
                for (register, (offset, bits)) in parts.into_iter().zip(register_pieces(ty)) {
                    let piece = if bits == Legality::VECTOR_BITS {
                        register
                    } else {
                        self.registers_to_integer(&[register], bits)
                    };
                    self.store_piece(access, piece, offset);
                }
            }
            _ if let Some(step) = lane_bytes(ty) => parts
                .into_iter()
                .zip(0..)
                .for_each(|(lane, index)| self.store_piece(access, lane, index * step)),
            _ => {
                let bits = self.bit_cast(vector, Type::int(ty.bits()));
                self.store_piece(access, bits, 0);
            }
        }
        vector
    }

    pub(super) fn bit_cast_vector(&mut self, value: Value, ty: Type) -> Value {
        let from = self.ty(value);
        let is_in_registers = |ty: Type| {
            ty.is_vector() && matches!(self.layout(ty), Layout::Legal | Layout::Registers(_))
        };
        if self.layout(from) == Layout::Integers {
            let integers = self.inner(value);
            self.bit_cast(integers, ty)
        } else if self.layout(ty) == Layout::Integers {
            let integers = self.bit_cast(value, integer_like(ty));
            self.join(ty, [integers])
        } else if is_in_registers(from) && is_in_registers(ty) {
            let registers: Parts = self
                .parts(value)
                .into_iter()
                .map(|register| self.bit_cast(register, register_of(ty.scalar())))
                .collect();
            self.join(ty, registers)
        } else if from.scalar().is_ptr() {
            let pointers = self.parts(value);
            self.join(ty, pointers)
        } else if ty.bits() > MAX_PACKED_BITS {
            self.unsupported(
                format!("treating a vector of over {MAX_PACKED_BITS} bits as a number"),
                ty,
            )
        } else {
            let bits = self.pack(value);
            self.unpack(bits, ty)
        }
    }

    /// All the bits of a scalar or vector, as one integer.
    fn pack(&mut self, value: Value) -> Value {
        let from = self.ty(value);
        let ty = Type::int(from.bits());
        match self.layout(from) {
            _ if !from.is_vector() => self.bit_cast(value, ty),
            Layout::Mask => self.mask_bits(value),
            Layout::Lanes => {
                let mut bits = self.zero(ty);
                for (lane, index) in self.parts(value).into_iter().zip(0..) {
                    let lane = self.as_integer(lane);
                    let extended = self.cast(Opcode::ZExt, lane, ty);
                    let placed = self.binary_int(Opcode::Shl, extended, index * from.scalar_bits());
                    bits = self.binary(Opcode::Or, bits, placed);
                }
                bits
            }
            _ => {
                let registers = self.parts(value);
                self.registers_to_integer(&registers, from.bits())
            }
        }
    }

    fn unpack(&mut self, bits: Value, ty: Type) -> Value {
        match self.layout(ty) {
            _ if !ty.is_vector() => self.bit_cast(bits, ty),
            Layout::Mask | Layout::Lanes => {
                let mut lanes = Parts::new();
                for index in 0..ty.lanes() {
                    let shifted = self.binary_int(Opcode::LShr, bits, index * ty.scalar_bits());
                    let lane = self.cast(Opcode::Trunc, shifted, integer_like(ty.scalar()));
                    lanes.push(self.bit_cast(lane, ty.scalar()));
                }
                self.vector(ty, &lanes)
            }
            _ => {
                let registers = self.integer_to_registers(bits, register_of(ty.scalar()));
                self.join(ty, registers)
            }
        }
    }

    fn registers_to_integer(&mut self, registers: &[Value], bits: u32) -> Value {
        let (wide, view) = word_view(bits);
        let mut words = Parts::new();
        for index in 0..bits.div_ceil(view.scalar_bits()) {
            let register = self.bit_cast(registers[(index / view.lanes()) as usize], view);
            words.push(self.lane(register, index % view.lanes()));
        }
        let whole = self.join(wide, words);
        self.cast(Opcode::Trunc, whole, Type::int(bits))
    }

    fn integer_to_registers(&mut self, value: Value, register: Type) -> Parts {
        let (wide, view) = word_view(self.ty(value).bits());
        let whole = self.extend_anyhow(value, wide);
        let words = self.parts(whole);
        let fill = |words| {
            let filled = self.fill_register(view, words);
            self.bit_cast(filled, register)
        };
        words.chunks(view.lanes() as usize).map(fill).collect()
    }
}

/// The integer that holds `bits` bits in whole words, and the register whose lanes are such words.
fn word_view(bits: u32) -> (Type, Type) {
    let wide = promoted(bits);
    (wide, register_of(Type::int(wide.bits().min(64))))
}

/// The byte offset of each register of a vector, and how many of its bits are used.
fn register_pieces(ty: Type) -> impl Iterator<Item = (u64, u32)> {
    let starts = (0..ty.bits()).step_by(Legality::VECTOR_BITS as usize);
    starts.map(move |start| ((start / 8).into(), (ty.bits() - start).min(Legality::VECTOR_BITS)))
}

/// The size of a lane, if it is a whole number of bytes.
fn lane_bytes(ty: Type) -> Option<u64> {
    ty.scalar_bits().is_multiple_of(8).then_some((ty.scalar_bits() / 8).into())
}
