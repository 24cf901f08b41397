//! How a value that fits no register is made of simpler values.
//!
//! A part can have parts in turn: a struct holds an `i100`, which is the low bits of an `i128`,
//! which is two `i64`s.

use smallvec::{SmallVec, smallvec};
use wyrm_ir::*;

use super::Legalizer;
use super::emit::integer_like;

pub type Parts = SmallVec<[Value; 4]>;
pub type PartTypes = SmallVec<[Type; 4]>;

/// The most scalars that one value may consist of, counting each 64 bits of an integer as one.
const MAX_SCALARS: u64 = 1 << 16;
/// The most parts that a function's values may have in all. Changing one member of a huge value
/// makes a new list of them, so this keeps a long run of such changes from exhausting memory.
const MAX_TOTAL_PARTS: usize = 1 << 26;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// One register holds it.
    Legal,
    /// A part for each member of an aggregate.
    Members,
    /// An integer in the low bits of this wider one. The other bits are arbitrary.
    Promoted(Type),
    /// An integer as `i64`s, least significant first.
    Words,
    /// A vector in registers of this type. Spare lanes of the last are arbitrary. A vector that
    /// fills an AVX register is a real value, but rules see it as two halves too.
    Registers(Type),
    /// A vector of pointers or short floats as a vector of integers, or a float as an integer.
    Integers,
    /// A vector of `i1`, as a vector of wider lanes that are all ones or zero. The instruction that
    /// makes a mask chooses the width, except between blocks and functions.
    Mask,
    /// A part for each lane of a vector.
    Lanes,
}

impl Legalizer<'_> {
    pub fn layout(&self, ty: Type) -> Layout {
        match ty.kind() {
            _ if self.target.holds(ty) && !self.target.is_wide(ty) => Layout::Legal,
            TypeKind::Int(bits) if bits % 64 == 0 => Layout::Words,
            TypeKind::Int(bits) => Layout::Promoted(promoted(bits)),
            _ if ty.is_float() => Layout::Integers,
            TypeKind::Vector { lanes, .. } if lanes == 1 || !self.target.has_vectors() => {
                Layout::Lanes
            }
            TypeKind::Vector { element: Type::I1, .. } => Layout::Mask,
            TypeKind::Vector { element, .. } if self.target.is_lane(element) => {
                Layout::Registers(register_of(element))
            }
            TypeKind::Vector { element, .. } if self.target.is_lane(integer_like(element)) => {
                Layout::Integers
            }
            TypeKind::Vector { .. } => Layout::Lanes,
            _ => Layout::Members,
        }
    }

    pub fn part_types(&self, ty: Type) -> PartTypes {
        match self.layout(ty) {
            Layout::Legal => smallvec![ty],
            Layout::Members => self.members(ty).into_iter().map(|(member, _)| member).collect(),
            Layout::Promoted(wide) => smallvec![wide],
            Layout::Words => smallvec![Type::I64; ty.bits() as usize / 64],
            Layout::Registers(register) => {
                smallvec![register; ty.lanes().div_ceil(register.lanes()) as usize]
            }
            Layout::Integers => smallvec![integer_like(ty)],
            Layout::Mask => smallvec![usual_mask(ty)],
            Layout::Lanes => smallvec![ty.scalar(); ty.lanes() as usize],
        }
    }

    /// A placeholder of type `ty` that stands for these parts.
    pub fn join(&mut self, ty: Type, parts: impl IntoIterator<Item = Value>) -> Value {
        let parts = Parts::from_iter(parts);
        if self.target.is_wide(ty) {
            return self.join_halves(ty, [parts[0], parts[1]]);
        } else if self.target.holds(ty) {
            return parts[0];
        }
        self.total_parts += parts.len();
        if self.total_parts > MAX_TOTAL_PARTS {
            self.unsupported(
                format!("a function whose values have over {MAX_TOTAL_PARTS} parts"),
                ty,
            );
        }
        let whole = self.create(Inst::new(Opcode::Removed, ty, &[]));
        *self.parts.entry(whole) = parts;
        whole
    }

    pub fn parts(&mut self, value: Value) -> Parts {
        let ty = self.ty(value);
        match self.opcode(value) {
            opcode if self.target.is_wide(ty) && !opcode.is_constant() => self.halves(value),
            _ if self.layout(ty) == Layout::Legal => smallvec![value],
            Opcode::Removed => self.parts[value].clone(),
            opcode if opcode.is_constant() => self.constant_parts(value, ty),
            // A legal instruction with several results.
            _ => (self.part_types(ty).into_iter().zip(0..))
                .map(|(field, index)| self.append_legal(Inst::extract_value(field, value, index)))
                .collect(),
        }
    }

    /// The one part of a value that has only one.
    pub fn inner(&mut self, value: Value) -> Value {
        self.parts(value)[0]
    }

    fn constant_parts(&mut self, value: Value, ty: Type) -> Parts {
        let (layout, types) = (self.layout(ty), self.part_types(ty));
        if self.is_undefined(value) && layout != Layout::Mask {
            return types.into_iter().map(|ty| self.undef(ty)).collect();
        }
        if let Some(words) = self.as_words(value) {
            return types
                .into_iter()
                .enumerate()
                .map(|(index, ty)| self.words(ty, &words[index..]))
                .collect();
        }
        let member_types =
            if ty.is_vector() { smallvec![ty.scalar(); ty.lanes() as usize] } else { types };
        let member = |(ty, index)| {
            self.constant_member(value, index, ty).expect("a constant has constant members")
        };
        let members: Parts = member_types.into_iter().zip(0..).map(member).collect();
        if layout == Layout::Members { members } else { self.parts_from_lanes(ty, &members) }
    }

    /// The legal types that `ty` comes down to.
    pub fn register_types(&self, ty: Type) -> PartTypes {
        match self.layout(ty) {
            _ if self.target.holds(ty) => smallvec![ty],
            _ => {
                self.part_types(ty).into_iter().flat_map(|part| self.register_types(part)).collect()
            }
        }
    }

    /// The legal values that `value` comes down to, of the types that `register_types` gives.
    pub fn registers(&mut self, value: Value) -> Parts {
        let ty = self.ty(value);
        match self.layout(ty) {
            _ if self.target.holds(ty) => smallvec![value],
            Layout::Mask => {
                let lanes = self.mask_lanes(value, usual_mask(ty).scalar());
                self.registers(lanes)
            }
            _ => self.parts(value).into_iter().flat_map(|part| self.registers(part)).collect(),
        }
    }

    /// The inverse of `registers`.
    pub fn assemble(&mut self, ty: Type, registers: &mut dyn Iterator<Item = Value>) -> Value {
        if self.target.holds(ty) {
            return registers.next().expect("there is a register for each part");
        }
        let parts: Parts =
            self.part_types(ty).into_iter().map(|part| self.assemble(part, registers)).collect();
        self.join(ty, parts)
    }

    /// The type and offset of each member of an aggregate.
    pub fn members(&self, ty: Type) -> Vec<(Type, u64)> {
        let types = &self.module.types;
        (0..types.member_count(ty)).filter_map(|index| types.member(ty, index)).collect()
    }

    pub fn check_size(&self, ty: Type) -> Result<(), Unsupported> {
        let mut budget = MAX_SCALARS;
        let too_large = || Unsupported(format!("a value made of more than {MAX_SCALARS} scalars"));
        self.count_scalars(ty, &mut budget).ok_or_else(too_large)
    }

    fn count_scalars(&self, ty: Type, budget: &mut u64) -> Option<()> {
        let types = &self.module.types;
        *budget =
            budget.checked_sub(u64::from(ty.scalar_bits().div_ceil(64) * ty.lanes()).max(1))?;
        (0..types.member_count(ty))
            .try_for_each(|index| self.count_scalars(types.member(ty, index)?.0, budget))
    }
}

/// The integer type in which operations on `bits` bits are done.
pub fn promoted(bits: u32) -> Type {
    Type::int(if bits <= 32 { 32 } else { bits.next_multiple_of(64) })
}

/// The full register with lanes of type `element`.
pub fn register_of(element: Type) -> Type {
    Type::vector(element, Legality::VECTOR_BITS / element.bits())
}

/// The lanes that a mask has by default: those that fill one register, if possible.
pub fn usual_mask(ty: Type) -> Type {
    ty.with_scalar(Type::int((Legality::VECTOR_BITS / ty.lanes().next_power_of_two()).max(8)))
}
