//! The calling convention of RISC-V (psABI, "Integer" and "Hardware Floating-point Calling
//! Convention").
//!
//! A named structure of two floats, or of a float and an integer, travels as those scalars if there
//! are registers for both. Anything else of up to two words travels as words.

use smallvec::SmallVec;
use wyrm_ir::target::Features;
use wyrm_ir::{ParamFlags, Type as IrType};

use super::{Convention, Part, Passing};
use crate::types::{Length, Type, TypeKind, Types};

/// Of each kind.
const ARGUMENT_REGISTERS: usize = 8;

type Parts = SmallVec<[Part; 2]>;

pub fn convention(
    types: &Types,
    features: Features,
    result: Type,
    arguments: &[Type],
    named: Option<usize>,
) -> Convention {
    let widest_float = match features.contains(Features::DOUBLE_ARGUMENTS) {
        true => 64,
        false => 32 * u32::from(features.contains(Features::FLOAT_ARGUMENTS)),
    };
    let result = match as_scalars(types, result, widest_float) {
        Some(parts) => Passing::Parts(parts),
        None => as_integers(types, result),
    };
    let is_in_memory = matches!(result, Passing::Memory { .. });
    let (mut integers, mut floats) = (usize::from(is_in_memory), 0);
    let assign = |(index, &ty): (usize, &Type)| {
        let is_named = named.is_none_or(|count| index < count);
        if is_named && let Some(parts) = as_scalars(types, ty, widest_float) {
            let more_floats = parts.iter().filter(|part| part.ty.is_float()).count();
            let more_integers = parts.len() - more_floats;
            if floats + more_floats <= ARGUMENT_REGISTERS
                && (more_integers == 0 || integers < ARGUMENT_REGISTERS)
            {
                (integers, floats) = (integers + more_integers, floats + more_floats);
                return Passing::Parts(parts);
            }
        }
        let passing = as_integers(types, ty);
        match &passing {
            Passing::Direct(ty, _)
                if ty.is_float() && ty.bits() <= widest_float && floats < ARGUMENT_REGISTERS =>
            {
                floats += 1
            }
            Passing::Parts(parts) if parts.is_empty() => {}
            Passing::Memory { .. } => integers += 1,
            _ => integers += types.size(ty).div_ceil(8) as usize,
        }
        passing
    };
    let arguments = arguments.iter().enumerate().map(assign).collect();
    Convention { result, arguments, passes_addresses: true }
}

/// How a value is passed if it is not taken apart into floats. The back end puts a lone float in an
/// integer register when it must.
pub fn as_integers(types: &Types, ty: Type) -> Passing {
    let ty = ty.unqualified();
    let size = if types.is_void(ty) { 0 } else { types.size(ty) };
    let pieces = |ty: IrType| {
        let offsets = (0..size).step_by(ty.bits() as usize / 8);
        Passing::Parts(offsets.map(|offset| Part { ty, offset }).collect())
    };
    match (types.kind(ty), types.int(ty)) {
        _ if size == 0 => Passing::Parts(Parts::new()),
        _ if size > 16 => Passing::Memory { size, align: types.align(ty) },
        (_, Some(int)) if size <= 8 || int.bits == 128 => {
            let extension = match int.bits {
                64.. => ParamFlags::empty(),
                bits if int.is_signed || bits == 32 => ParamFlags::SIGNEXT,
                _ => ParamFlags::ZEROEXT,
            };
            Passing::Direct(IrType::int(int.bits.into()), extension)
        }
        (TypeKind::Pointer(_) | TypeKind::NullPointer | TypeKind::Float(_), _) => {
            Passing::Direct(types.value_type(ty), ParamFlags::empty())
        }
        _ if size <= 8 => pieces(IrType::int(8 * size as u32)),
        _ if is_aligned_pair(types, ty) => pieces(IrType::I128),
        _ => pieces(IrType::I64),
    }
}

/// Whether a value starts at a multiple of 16 on the stack, and in an even register after `...`.
pub fn is_aligned_pair(types: &Types, ty: Type) -> bool {
    types.size(ty) == 16 && types.natural_align(ty).bytes() >= 16
}

/// The members of a structure or complex number that has one or two, with a float among them.
fn as_scalars(types: &Types, ty: Type, widest_float: u32) -> Option<Parts> {
    let (ty, mut parts) = (ty.unqualified(), Parts::new());
    matches!(types.kind(ty), TypeKind::Record(_) | TypeKind::Complex(_)).then_some(())?;
    flatten(types, filling(types, ty), 0, &mut parts)?;
    let mut floats = parts.iter().filter(|part| part.ty.is_float()).peekable();
    (floats.peek().is_some() && floats.all(|part| part.ty.bits() <= widest_float)).then_some(parts)
}

/// The float or complex number that fills an aligned structure, or else `ty` itself.
fn filling(types: &Types, ty: Type) -> Type {
    let inner = |&outer: &Type| match types.kind(outer) {
        TypeKind::Record(id) if !types[id].is_union => {
            let mut members = types[id].fields().map(|field| types[field].ty);
            members.find(|&it| types.size(it) == types.size(outer))
        }
        TypeKind::Array(element, Length::Fixed(1)) => Some(element),
        _ => None,
    };
    let layers = || std::iter::successors(Some(ty), inner);
    let core = layers().last().unwrap_or(ty);
    let is_aligned = layers().all(|it| types.natural_align(it) >= types.natural_align(core));
    if is_aligned && matches!(types.kind(core), TypeKind::Float(_) | TypeKind::Complex(_)) {
        core
    } else {
        ty
    }
}

/// `None` if `ty` holds anything but numbers, or too many. As in GCC 12, which builds the
/// system's libraries, an empty structure is passed over but an empty union or array is not.
fn flatten(types: &Types, ty: Type, offset: u64, parts: &mut Parts) -> Option<()> {
    let add =
        |parts: &mut Parts, ty, offset| (parts.len() < 2).then(|| parts.push(Part { ty, offset }));
    match (types.kind(ty), types.int(ty)) {
        (TypeKind::Array(_, length), _) if !matches!(length, Length::Fixed(_)) => None,
        _ if ty.is_atomic() => None,
        (TypeKind::Array(..), _) if types.size(ty) == 0 => None,
        (_, Some(int)) if int.bits <= 64 => {
            add(parts, IrType::int(8 * types.size(ty) as u32), offset)
        }
        (TypeKind::Float(_), _) => add(parts, types.value_type(ty), offset),
        (TypeKind::Complex(inner) | TypeKind::Array(inner, _), _) => {
            let mut starts = (0..types.size(ty)).step_by(types.size(inner) as usize).take(3);
            starts.try_for_each(|start| flatten(types, inner, offset + start, parts))
        }
        (TypeKind::Record(id), _) if !types[id].is_union => types[id]
            .fields()
            .map(|field| &types[field])
            .try_for_each(|field| match field.bit_field {
                Some(bits) if bits.width == 0 => Some(()),
                Some(bits) if bits.width <= 64 => {
                    let ty = IrType::int(bits.width.next_multiple_of(8).into());
                    add(parts, ty, offset + field.bit_offset() / 8)
                }
                _ => flatten(types, field.ty, offset + field.offset, parts),
            }),
        _ => None,
    }
}
