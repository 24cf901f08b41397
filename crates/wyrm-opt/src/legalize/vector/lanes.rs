//! Moving lanes: building vectors, taking them apart, shuffling, and changing the width of lanes.

use wyrm_ir::*;

use crate::legalize::Legalizer;
use crate::legalize::emit::integer_like;
use crate::legalize::parts::{Layout, Parts, register_of, usual_mask};

impl Legalizer<'_> {
    /// The lanes of a vector. A scalar is its own only lane.
    pub fn lanes(&mut self, vector: Value) -> Parts {
        let ty = self.ty(vector);
        match self.layout(ty) {
            _ if !ty.is_vector() => Parts::from_slice(&[vector]),
            Layout::Lanes => self.parts(vector),
            _ => (0..ty.lanes()).map(|index| self.lane(vector, index)).collect(),
        }
    }

    pub(super) fn lane(&mut self, vector: Value, index: u32) -> Value {
        let element = self.ty(vector).scalar();
        if let Some(constant) = self.constant_member(vector, index, element) {
            return constant;
        }
        match self.layout(self.ty(vector)) {
            Layout::Legal => {
                // Scalarized operations often feed each other.
                let mut source = vector;
                for _ in 0..self.ty(vector).lanes() {
                    match self[source] {
                        inst if inst.opcode != Opcode::InsertElement => break,
                        inst if self.as_u64(inst.arg(2)) == Some(index.into()) => {
                            return inst.arg(1);
                        }
                        inst => source = inst.arg(0),
                    }
                }
                let index = self.int(Type::I32, index.into());
                self.append_legal(Inst::new(Opcode::ExtractElement, element, &[vector, index]))
            }
            Layout::Registers(register) => {
                let part = self.parts(vector)[(index / register.lanes()) as usize];
                self.lane(part, index % register.lanes())
            }
            Layout::Lanes => self.parts[vector][index as usize],
            _ => {
                let stored = self.lane(self.parts[vector][0], index);
                let conversion = match element {
                    Type::I1 => Opcode::Trunc,
                    _ if element.is_ptr() => Opcode::IntToPtr,
                    _ => Opcode::BitCast,
                };
                self.cast(conversion, stored, element)
            }
        }
    }

    /// A lane of a mask or of a vector that is kept as integers, as it is stored.
    fn stored_lane(&mut self, lane: Value, stored: Type) -> Value {
        match self.ty(lane) {
            Type::I1 if self.is_undefined(lane) => self.zero(stored),
            Type::I1 => self.cast(Opcode::SExt, lane, stored),
            ty if ty.is_ptr() => self.cast(Opcode::PtrToInt, lane, stored),
            _ => self.bit_cast(lane, stored),
        }
    }

    pub fn vector(&mut self, ty: Type, lanes: &[Value]) -> Value {
        let parts = self.parts_from_lanes(ty, lanes);
        self.join(ty, parts)
    }

    pub fn parts_from_lanes(&mut self, ty: Type, lanes: &[Value]) -> Parts {
        let stored = match self.layout(ty) {
            Layout::Lanes => return lanes.into(),
            Layout::Mask => usual_mask(ty),
            Layout::Integers => integer_like(ty),
            _ => {
                let register = register_of(ty.scalar());
                return lanes
                    .chunks(register.lanes() as usize)
                    .map(|lanes| self.fill_register(register, lanes))
                    .collect();
            }
        };
        let lanes: Parts =
            lanes.iter().map(|&lane| self.stored_lane(lane, stored.scalar())).collect();
        Parts::from_slice(&[self.vector(stored, &lanes)])
    }

    /// Spare lanes repeat the last one, so that a uniform constant stays uniform.
    pub(super) fn fill_register(&mut self, ty: Type, lanes: &[Value]) -> Value {
        let undefined = self.undef(ty.scalar());
        let constant = |index: usize| {
            Some(lanes[index.min(lanes.len() - 1)]).filter(|&lane| self.is_constant(lane))
        };
        let constants: Parts =
            (0..ty.lanes() as usize).map(|index| constant(index).unwrap_or(undefined)).collect();
        let mut vector = self.composite(ty, &constants);
        for (&lane, index) in lanes.iter().zip(0..) {
            if !self.is_constant(lane) {
                vector = self.with_lane(vector, lane, index);
            }
        }
        vector
    }

    fn with_lane(&mut self, vector: Value, lane: Value, index: u32) -> Value {
        let (ty, mut parts) = (self.ty(vector), self.parts(vector));
        match self.layout(ty) {
            Layout::Legal => {
                let index = self.int(Type::I32, index.into());
                return self.append_legal(Inst::new(
                    Opcode::InsertElement,
                    ty,
                    &[vector, lane, index],
                ));
            }
            Layout::Registers(register) => {
                let part = &mut parts[(index / register.lanes()) as usize];
                *part = self.with_lane(*part, lane, index % register.lanes());
            }
            Layout::Lanes => parts[index as usize] = lane,
            _ => {
                let stored = self.stored_lane(lane, self.ty(parts[0]).scalar());
                parts[0] = self.with_lane(parts[0], stored, index);
            }
        }
        self.join(ty, parts)
    }

    pub(super) fn lower_extract(&mut self, vector: Value, index: Value) -> Value {
        let ty = self.ty(vector);
        match self.as_u64(index) {
            Some(index) if index < ty.lanes().into() => self.lane(vector, index as u32),
            Some(_) => self.poison(ty.scalar()),
            None if !ty.scalar_bits().is_multiple_of(8) || self.target.arch().is_gpu() => {
                let lanes = self.lanes(vector);
                lanes.iter().zip(0..).fold(lanes[0], |found, (&lane, position)| {
                    self.choose_at(index, position, lane, found)
                })
            }
            None => {
                let (_, element) = self.spill_for_index(vector, index);
                self.load(ty.scalar(), element, Align::BYTE)
            }
        }
    }

    pub(super) fn lower_insert(&mut self, vector: Value, lane: Value, index: Value) -> Value {
        let ty = self.ty(vector);
        match self.as_u64(index) {
            Some(index) if index < ty.lanes().into() => self.with_lane(vector, lane, index as u32),
            Some(_) => self.poison(ty),
            None if !ty.scalar_bits().is_multiple_of(8) || self.target.arch().is_gpu() => {
                let lanes: Parts = self
                    .lanes(vector)
                    .into_iter()
                    .zip(0..)
                    .map(|(old, position)| self.choose_at(index, position, lane, old))
                    .collect();
                self.vector(ty, &lanes)
            }
            None => {
                let ((slot, align), element) = self.spill_for_index(vector, index);
                self.store(element, lane, Align::BYTE);
                self.load(ty, slot, align)
            }
        }
    }

    fn choose_at(
        &mut self,
        index: Value,
        position: u32,
        if_equal: Value,
        otherwise: Value,
    ) -> Value {
        let index = self.resize(Opcode::ZExt, index, Type::I32);
        let is_equal = self.icmp_int(IntPredicate::Eq, index, position);
        self.select(is_equal, if_equal, otherwise)
    }

    /// Stores a vector, and gives its slot and the address of one lane, which stays inside the slot.
    fn spill_for_index(&mut self, vector: Value, index: Value) -> ((Value, Align), Value) {
        let ty = self.ty(vector);
        let (slot, align) = self.stack_slot(ty);
        self.store(slot, vector, align);
        let index = self.resize(Opcode::ZExt, index, Type::I64);
        let index = self.binary_int(
            if ty.lanes().is_power_of_two() { Opcode::And } else { Opcode::UMin },
            index,
            ty.lanes() - 1,
        );
        ((slot, align), self.emit(Inst::ptr_add(Type::PTR, slot, index, ty.scalar_bits() / 8)))
    }

    pub(super) fn lower_shuffle(&mut self, inst: Inst) -> Value {
        let [a, b, mask] = inst.args();
        let lanes = self.lanes(mask);
        let mask: Vec<_> =
            lanes.iter().map(|&lane| self.as_u64(lane).map(|lane| lane as u32)).collect();
        self.shuffle(a, b, &mask)
    }

    /// Lane `n` of the result is lane `mask[n]` of `a` followed by `b`.
    pub(super) fn shuffle(&mut self, a: Value, b: Value, mask: &[Option<u32>]) -> Value {
        let from = self.ty(a);
        let ty = Type::vector(from.scalar(), mask.len() as u32);
        match (self.layout(from), self.layout(ty)) {
            (Layout::Lanes, _) | (_, Layout::Lanes) => {
                let (sources, undefined) =
                    ([self.lanes(a), self.lanes(b)].concat(), self.undef(ty.scalar()));
                let lanes: Parts = mask
                    .iter()
                    .map(|lane| lane.map_or(undefined, |lane| sources[lane as usize]))
                    .collect();
                self.vector(ty, &lanes)
            }
            (layout @ (Layout::Mask | Layout::Integers), _) => {
                let a = self.inner(a);
                let b = if layout == Layout::Mask {
                    self.mask_lanes(b, self.ty(a).scalar())
                } else {
                    self.inner(b)
                };
                let shuffled = self.shuffle(a, b, mask);
                self.join(ty, [shuffled])
            }
            _ => {
                let (sources, width) =
                    ([self.parts(a), self.parts(b)], register_of(from.scalar()).lanes());
                let locate = |lane: u32| {
                    (
                        sources[(lane / from.lanes()) as usize]
                            [(lane % from.lanes() / width) as usize],
                        lane % from.lanes() % width,
                    )
                };
                let located: Vec<_> = mask.iter().map(|lane| lane.map(locate)).collect();
                let registers: Parts = located
                    .chunks(width as usize)
                    .map(|lanes| self.gather(register_of(from.scalar()), lanes))
                    .collect();
                self.join(ty, registers)
            }
        }
    }

    /// Makes a register from lanes of others, taking in one more source with each shuffle.
    fn gather(&mut self, ty: Type, lanes: &[Option<(Value, u32)>]) -> Value {
        let mut sources = Parts::new();
        for &(source, _) in lanes.iter().flatten() {
            if !sources.contains(&source) {
                sources.push(source);
            }
        }
        let Some((&first, others)) = sources.split_first() else {
            return self.undef(ty);
        };
        let from = |source, index: usize| {
            lanes.get(index).copied().flatten().filter(|lane| lane.0 == source).map(|lane| lane.1)
        };
        let mut mask: Vec<_> = (0..ty.lanes() as usize).map(|index| from(first, index)).collect();
        let mut result = first;
        if others.is_empty()
            && mask.iter().zip(0..).any(|(lane, index)| lane.is_some_and(|lane| lane != index))
        {
            result = self.shuffle_registers(first, first, &mask);
        }
        for &source in others {
            mask.iter_mut().enumerate().for_each(|(index, lane)| {
                *lane = lane.or(from(source, index).map(|lane| lane + ty.lanes()))
            });
            result = self.shuffle_registers(result, source, &mask);
            mask.iter_mut().zip(0..).for_each(|(lane, index)| *lane = lane.and(Some(index)));
        }
        result
    }

    fn shuffle_registers(&mut self, a: Value, b: Value, mask: &[Option<u32>]) -> Value {
        let lane = |lane: &Option<u32>| match lane {
            Some(lane) => self.int(Type::I32, (*lane).into()),
            None => self.poison(Type::I32),
        };
        let lanes: Parts = mask.iter().map(lane).collect();
        let mask = self.composite(Type::vector(Type::I32, mask.len() as u32), &lanes);
        self.append_legal(Inst::new(Opcode::Shuffle, self.ty(a), &[a, b, mask]))
    }

    /// Doubles or halves the width of the lanes until it is that of `ty`. `upper` gives the upper
    /// halves for a register that is being widened.
    pub(super) fn resize_lanes(
        &mut self,
        vector: Value,
        ty: Type,
        upper: fn(&mut Self, Value) -> Value,
    ) -> Value {
        let (mut bits, mut registers) = (self.ty(vector).scalar_bits(), self.parts(vector));
        while bits != ty.scalar_bits() {
            let narrows = bits > ty.scalar_bits();
            bits = if narrows { bits / 2 } else { bits * 2 };
            let register = register_of(Type::int(bits));
            let mut resized = Parts::new();
            for index in 0..ty.lanes().div_ceil(register.lanes()) as usize {
                resized.push(if narrows {
                    let [low, high] = [0, 1].map(|half| {
                        self.bit_cast(
                            registers[(2 * index + half).min(registers.len() - 1)],
                            register,
                        )
                    });
                    let mask: Vec<_> = (0..register.lanes()).map(|lane| Some(2 * lane)).collect();
                    self.shuffle_registers(low, high, &mask)
                } else {
                    let (source, half) = (registers[index / 2], register.lanes());
                    let first = half * (index as u32 % 2);
                    let mask: Vec<_> = (first..first + half)
                        .flat_map(|lane| [Some(lane), Some(lane + 2 * half)])
                        .collect();
                    let upper = upper(self, source);
                    let interleaved = self.shuffle_registers(source, upper, &mask);
                    self.bit_cast(interleaved, register)
                });
            }
            registers = resized;
        }
        self.join(ty, registers)
    }
}
