//! Intrinsics on vectors that can be said with plain instructions, or with narrower intrinsics.

use wyrm_ir::{Align, Flags, Inst, IntPredicate, Intrinsic, Opcode, Type, Value};

use super::body::Body;
use crate::error::{Result, bail};
use crate::vocabulary::intrinsics::LaneOperation;

impl Body<'_> {
    /// Returns the result, if there is one.
    pub(super) fn lane_operation(
        &mut self,
        operation: LaneOperation,
        ty: Type,
        arguments: &[Value],
        flags: Flags,
    ) -> Result<Option<Value>> {
        use LaneOperation::*;
        let is_vector = |value| self.ty(value).is_vector();
        // Before LLVM 22, the alignment was an argument.
        Ok(Some(match (operation, arguments) {
            (MaskedLoad, &[place, mask, others] | &[place, _, mask, others]) => {
                let mut result = others;
                for (lane, address) in self.chosen_addresses(place, mask, self.ty(others))? {
                    let loaded = self.builder().load(ty.scalar(), address, Align::BYTE);
                    result =
                        self.emit(Inst::new(Opcode::InsertElement, ty, &[result, loaded, lane]));
                }
                self.builder().select(mask, result, others)
            }
            (MaskedStore, &[vector, place, mask] | &[vector, place, _, mask]) => {
                for (lane, address) in self.chosen_addresses(place, mask, self.ty(vector))? {
                    let element = self.element(vector, lane);
                    self.builder().store(address, element, Align::BYTE);
                }
                return Ok(None);
            }
            (CountZeroLanes, &[vector, _]) if is_vector(vector) => {
                let (lanes, mut builder) = (self.ty(vector), self.builder());
                let (zero, may_be_zero) = (builder.zero(lanes), builder.bool(false));
                let set = builder.icmp(IntPredicate::Ne, vector, zero);
                let bits = builder.cast(Opcode::BitCast, set, Type::int(lanes.lanes()));
                let count =
                    builder.intrinsic(Intrinsic::Cttz, builder.ty(bits), &[bits, may_be_zero]);
                builder.resize(Opcode::ZExt, count, ty)
            }
            (Reduce(intrinsic), &[vector]) if is_vector(vector) => {
                let lanes = self.lane_numbers(0..self.ty(vector).lanes());
                let first = self.element(vector, lanes[0]);
                lanes[1..].iter().fold(first, |result, &lane| {
                    let operands = [result, self.element(vector, lane)];
                    let inst = self.function.make_intrinsic(intrinsic, ty, &operands);
                    self.emit(inst.with_flags(flags))
                })
            }
            (PartialSum, &[sum, vector])
                if ty.is_vector()
                    && is_vector(vector)
                    && self.ty(vector).lanes().is_multiple_of(ty.lanes()) =>
            {
                (0..self.ty(vector).lanes()).step_by(ty.lanes() as usize).fold(sum, |sum, first| {
                    let part = self.slice([vector; 2], first, ty.lanes());
                    self.builder().binary(Opcode::Add, sum, part)
                })
            }
            (ByBlocks(intrinsic), _) if ty.lanes() >= 4 && [256, 512].contains(&ty.bits()) => {
                self.by_blocks(intrinsic, ty, arguments)
            }
            (TernaryLogic, &[a, b, c, table])
                if ty.scalar().is_int()
                    && let Some(table) = self.function.as_u64(table) =>
            {
                self.truth_table(ty, &[a, b, c], table)
            }
            _ => bail!("this intrinsic does not take these arguments"),
        }))
    }

    /// Each lane's number and address. A lane that is off gets a spare stack object, so that no
    /// branch is needed. `place` is the address of the first lane, or a vector of all.
    fn chosen_addresses(
        &mut self,
        place: Value,
        mask: Value,
        ty: Type,
    ) -> Result<Vec<(Value, Value)>> {
        let size = i64::from(ty.scalar_bits() / 8);
        if !ty.is_vector()
            || !ty.scalar_bits().is_multiple_of(8)
            || self.ty(place).scalar() != Type::PTR
            || self.module.target.arch.is_gpu()
        {
            bail!("a masked access of {ty} through {} is not supported", self.ty(place));
        }
        let bytes = self.function.int(Type::I64, size);
        let spare = self.in_prologue(|body| body.emit(Inst::alloca(bytes, Align::BYTE)));
        let lanes = (0..).zip(self.lane_numbers(0..ty.lanes()));
        let choose = |(index, lane): (i64, Value)| {
            let address = match self.ty(place).is_vector() {
                true => self.element(place, lane),
                false => {
                    let offset = self.function.int(Type::I64, index * size);
                    self.emit(Inst::ptr_add(Type::PTR, place, offset, 1))
                }
            };
            let is_on = self.element(mask, lane);
            (lane, self.builder().select(is_on, address, spare))
        };
        Ok(lanes.map(choose).collect())
    }

    fn by_blocks(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Value {
        if ty.bits() <= 128 {
            return self.builder().intrinsic(intrinsic, ty, arguments);
        }
        let halves = [0, 1].map(|index| {
            let half = |&argument: &Value| match self.ty(argument).lanes() / 2 {
                0 => argument,
                lanes => self.slice([argument; 2], index * lanes, lanes),
            };
            let arguments: Vec<_> = arguments.iter().map(half).collect();
            self.by_blocks(intrinsic, Type::vector(ty.scalar(), ty.lanes() / 2), &arguments)
        });
        self.slice(halves, 0, ty.lanes())
    }

    /// The first input chooses between the halves of the table.
    fn truth_table(&mut self, ty: Type, inputs: &[Value], table: u64) -> Value {
        let Some((&input, rest)) = inputs.split_first() else {
            return self.function.int(ty, -((table & 1) as i64));
        };
        let [low, high] = [0, 1 << rest.len()].map(|it| self.truth_table(ty, rest, table >> it));
        let mut builder = self.builder();
        let difference = builder.binary(Opcode::Xor, low, high);
        let chosen = builder.binary(Opcode::And, input, difference);
        builder.binary(Opcode::Xor, chosen, low)
    }

    /// Adjacent lanes of two vectors that are laid end to end.
    fn slice(&mut self, [a, b]: [Value; 2], first: u32, count: u32) -> Value {
        let lanes = self.lane_numbers(first..first + count);
        let mask = self.function.composite(Type::vector(Type::I32, count), &lanes);
        self.emit(Inst::new(
            Opcode::Shuffle,
            Type::vector(self.ty(a).scalar(), count),
            &[a, b, mask],
        ))
    }

    fn lane_numbers(&mut self, lanes: std::ops::Range<u32>) -> Vec<Value> {
        lanes.map(|lane| self.function.int(Type::I32, lane.into())).collect()
    }

    fn element(&mut self, vector: Value, lane: Value) -> Value {
        self.emit(Inst::new(Opcode::ExtractElement, self.ty(vector).scalar(), &[vector, lane]))
    }
}
