//! The procedure call standard for AArch64 (AAPCS64 6.8, "Parameter passing").
//!
//! An object goes in registers whole or not at all, and if it does not fit, no later argument may
//! use the registers that were left. To say so with plain scalars, its first word is repeated until
//! they are used up.

use smallvec::SmallVec;
use wyrm_ir::{Align, ParamFlags, Type as IrType};

use super::{Convention, Part, Passing};
use crate::types::{Length, Type, TypeKind, Types};

/// Of each kind.
const ARGUMENT_REGISTERS: u32 = 8;
const MAX_HOMOGENEOUS_MEMBERS: u64 = 4;

/// The members of a `va_list`, and their offsets.
pub mod va_list {
    use crate::types::Type;

    pub const MEMBERS: &[(&str, Type)] = &[
        ("__stack", Type::VOID_POINTER),
        ("__gr_top", Type::VOID_POINTER),
        ("__vr_top", Type::VOID_POINTER),
        ("__gr_offs", Type::INT),
        ("__vr_offs", Type::INT),
    ];
    pub const STACK: i64 = 0;
    pub const INTEGER_TOP: i64 = 8;
    pub const VECTOR_TOP: i64 = 16;
    pub const INTEGER_OFFSET: i64 = 24;
    pub const VECTOR_OFFSET: i64 = 28;
}

/// How a value is passed while registers last.
pub struct Class {
    pub passing: Passing,
    pub is_vector: bool,
    pub registers: u32,
    /// The bytes that it takes on the stack.
    pub size: u64,
    /// It starts in an even general register, or on the stack at a multiple of 16.
    pub is_aligned: bool,
}

pub fn convention(types: &Types, result: Type, arguments: &[Type]) -> Convention {
    let mut used = [0; 2];
    let assign = |&ty: &Type| {
        let class = classify(types, ty);
        let used = &mut used[usize::from(class.is_vector)];
        *used += u32::from(class.is_aligned && !class.is_vector) & *used;
        let free = ARGUMENT_REGISTERS.saturating_sub(*used);
        *used += class.registers;
        match class.passing {
            Passing::Parts(_) if class.registers > free => on_stack(&class, free),
            passing => passing,
        }
    };
    let arguments = arguments.iter().map(assign).collect();
    Convention { result: classify(types, result).passing, arguments, passes_addresses: true }
}

fn on_stack(class: &Class, free: u32) -> Passing {
    let ty = match (class.is_vector, class.is_aligned) {
        (true, true) => IrType::F128,
        (true, false) => IrType::F64,
        (false, true) => IrType::I128,
        (false, false) => IrType::I64,
    };
    let offsets = (0..free).map(|_| 0).chain((0..class.size).step_by(ty.bits() as usize / 8));
    Passing::Parts(offsets.map(|offset| Part { ty, offset }).collect())
}

pub fn classify(types: &Types, ty: Type) -> Class {
    let (ty, none) = (ty.unqualified(), Passing::Parts(SmallVec::new()));
    let size = if types.is_void(ty) { 0 } else { types.size(ty) };
    let words = size.div_ceil(8) as u32;
    let class =
        Class { passing: none, is_vector: false, registers: words, size, is_aligned: false };
    if size == 0 {
        return class;
    }
    let class = Class { is_aligned: member_align(types, ty).bytes() >= 16, ..class };
    let direct = |ty| Passing::Direct(ty, ParamFlags::empty());
    let pieces = |ty: IrType| {
        let offsets = (0..size).step_by(ty.bits() as usize / 8);
        Passing::Parts(offsets.map(|offset| Part { ty, offset }).collect())
    };
    match (types.kind(ty), types.int(ty)) {
        (_, Some(int)) if size <= 8 || int.bits == 128 && class.is_aligned => {
            Class { passing: direct(IrType::int(int.bits.into())), ..class }
        }
        (TypeKind::Pointer(_) | TypeKind::NullPointer, _) => {
            Class { passing: direct(IrType::PTR), ..class }
        }
        (TypeKind::Float(_), _) => {
            Class { passing: direct(types.value_type(ty)), is_vector: true, registers: 1, ..class }
        }
        _ if let Some((member, count @ 1..)) = homogeneous(types, ty) => {
            let passing = pieces(member.ty);
            Class { passing, is_vector: true, registers: count as u32, ..class }
        }
        _ if size > 16 => {
            let passing = Passing::Memory { size, align: types.align(ty) };
            Class { passing, registers: 1, size: 8, is_aligned: false, ..class }
        }
        _ if class.is_aligned && words == 2 => Class { passing: pieces(IrType::I128), ..class },
        _ if size <= 8 => {
            Class { passing: pieces(IrType::int(8 * size as u32)), is_aligned: false, ..class }
        }
        _ => Class { passing: pieces(IrType::I64), ..class },
    }
}

/// The alignment of a type without what was asked of a record as a whole.
fn member_align(types: &Types, ty: Type) -> Align {
    match types.record(ty) {
        Some(record) => record.fields().map(|field| types[field].align).max().unwrap_or_default(),
        None => types.natural_align(ty),
    }
}

/// What a homogeneous aggregate is made of. All vectors of one size count as the same.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Element {
    /// The type of its register.
    ty: IrType,
    is_vector: bool,
}

/// The element and their number, if `ty` is nothing but a few floats or vectors of one type.
fn homogeneous(types: &Types, ty: Type) -> Option<(Element, u64)> {
    let mut element = None;
    let count = count_elements(types, ty, &mut element)?;
    (count <= MAX_HOMOGENEOUS_MEMBERS).then_some((element?, count))
}

/// `None` if `ty` has padding, or anything that differs from the element `found` so far.
fn count_elements(types: &Types, ty: Type, found: &mut Option<Element>) -> Option<u64> {
    let size = types.size(ty);
    let mut one = |ty, is_vector| {
        let element = Element { ty, is_vector };
        (*found.get_or_insert(element) == element).then_some(1)
    };
    let count = match types.kind(ty) {
        TypeKind::Float(_) => one(types.value_type(ty), false)?,
        TypeKind::Vector(..) if size == 8 => one(IrType::F64, true)?,
        TypeKind::Vector(..) if size == 16 => one(IrType::vector(IrType::I64, 2), true)?,
        TypeKind::Complex(inner) | TypeKind::Array(inner, Length::Fixed(1..)) => {
            count_elements(types, inner, found)? * (size / types.size(inner).max(1))
        }
        TypeKind::Record(id) => {
            let (is_union, mut count) = (types[id].is_union, 0);
            for field in types[id].fields().map(|field| &types[field]) {
                // As in GCC, a bit-field without bits is passed over only in a structure.
                if is_union || field.bit_field.is_none_or(|bits| bits.width > 0) {
                    let more = count_elements(types, field.ty, found)?;
                    count = if is_union { more.max(count) } else { count + more };
                }
            }
            count
        }
        _ => return None,
    };
    (count * found.map_or(0, |it| u64::from(it.ty.bits() / 8)) == size).then_some(count)
}
