//! The System V calling convention for x86-64 (psABI 3.2.3, "Parameter Passing").
//!
//! Where the text leaves room and compilers differ, this follows GCC, which built the system's
//! libraries. That concerns unnamed bit-fields, bit-fields in unions, flexible array members and
//! arrays of packed structures.

use smallvec::SmallVec;
use wyrm_ir::target::Features;
use wyrm_ir::{Align, FloatKind, ParamFlags, Type as IrType};

use super::{Convention, Part, Passing};
use crate::types::{Field, Length, Rank, Type, TypeKind, Types};

/// A count of registers of each kind.
#[derive(Clone, Copy, Debug, Default)]
pub struct Registers {
    pub integer: u32,
    pub vector: u32,
}

pub const ARGUMENT_REGISTERS: Registers = Registers { integer: 6, vector: 8 };
/// The size of a stack slot, and of the units that are classified.
pub const EIGHTBYTE: u64 = 8;

/// The members of a `va_list`, and their offsets.
pub mod va_list {
    use crate::types::Type;

    pub const MEMBERS: &[(&str, Type)] = &[
        ("gp_offset", Type::UINT),
        ("fp_offset", Type::UINT),
        ("overflow_arg_area", Type::VOID_POINTER),
        ("reg_save_area", Type::VOID_POINTER),
    ];
    pub const INTEGER_OFFSET: i64 = 0;
    pub const VECTOR_OFFSET: i64 = 4;
    pub const STACK_AREA: i64 = 8;
    pub const REGISTER_AREA: i64 = 16;
}

/// `named` counts the arguments before `...`, if there is one.
pub fn convention(
    types: &Types,
    features: Features,
    result: Type,
    arguments: &[Type],
    named: Option<usize>,
) -> Convention {
    let in_avx_register = |ty| {
        let needed = match types.size(ty) {
            32 => Features::AVX,
            64 => Features::ZMM_ARGUMENTS,
            _ => return None,
        };
        features.contains(needed).then(|| as_wide_vector(types, ty))?
    };
    let result = in_avx_register(result).unwrap_or_else(|| classify_result(types, result));
    let mut free = ARGUMENT_REGISTERS;
    free.integer -= u32::from(matches!(result, Passing::Memory { .. }));
    let assign = |(index, &ty): (usize, &Type)| {
        let (passing, needed) = match in_avx_register(ty) {
            Some(passing) if named.is_none_or(|named| index < named) => {
                (passing, Registers { integer: 0, vector: 1 })
            }
            _ => classify_argument(types, ty),
        };
        if needed.integer <= free.integer && needed.vector <= free.vector {
            free.integer -= needed.integer;
            free.vector -= needed.vector;
        } else if matches!(passing, Passing::Parts(_)) || types.size(ty) > 2 * EIGHTBYTE {
            return on_stack(types, ty);
        }
        passing
    };
    Convention {
        arguments: arguments.iter().enumerate().map(assign).collect(),
        result,
        passes_addresses: false,
    }
}

/// How a vector, or an aggregate that holds nothing else, is passed in a register of its size.
fn as_wide_vector(types: &Types, ty: Type) -> Option<Passing> {
    fn content(types: &Types, ty: Type, size: u64) -> Option<IrType> {
        match types.kind(ty) {
            _ if types.size(ty) != size => None,
            TypeKind::Vector(_, lanes) if lanes.is_power_of_two() => Some(types.value_type(ty)),
            TypeKind::Array(element, _) => content(types, element, size),
            TypeKind::Record(id) => {
                let members = types[id].fields().map(|field| types[field].ty);
                let mut members = members.filter(|&member| types.size(member) > 0);
                // Narrower floats and vectors in a union share the register.
                let is_narrower = |it| {
                    parts(types, it).is_some_and(|parts| {
                        parts.iter().all(|part| {
                            !part.ty.is_int() && !part.ty.is_ptr() && part.ty != IrType::F80
                        })
                    })
                };
                let vector = members.clone().find_map(|member| content(types, member, size))?;
                members
                    .all(|it| content(types, it, size).is_some() || is_narrower(it))
                    .then_some(vector)
            }
            _ => None,
        }
    }
    let vector = content(types, ty, types.size(ty))?;
    Some(match types.kind(ty) {
        TypeKind::Vector(..) => Passing::Direct(vector, ParamFlags::empty()),
        _ => Passing::Parts(SmallVec::from_elem(Part { ty: vector, offset: 0 }, 1)),
    })
}

/// How an argument is passed while registers last, and how many it takes.
pub fn classify_argument(types: &Types, ty: Type) -> (Passing, Registers) {
    let mut needed = Registers::default();
    let mut count = |ty: IrType| match ty {
        IrType::F80 => {}
        _ if ty.is_int() || ty.is_ptr() => needed.integer += ty.bits().div_ceil(64),
        _ => needed.vector += 1,
    };
    let passing = if let Some((ty, extension)) = direct(types, ty) {
        count(ty);
        Passing::Direct(ty, extension)
    } else if let Some(parts) = parts(types, ty)
        && parts.iter().all(|part| part.ty != IrType::F80)
    {
        parts.iter().for_each(|part| count(part.ty));
        Passing::Parts(parts)
    } else {
        on_stack(types, ty)
    };
    (passing, needed)
}

fn classify_result(types: &Types, ty: Type) -> Passing {
    if let Some((ty, extension)) = direct(types, ty) {
        return Passing::Direct(ty, extension);
    }
    match types.kind(ty) {
        TypeKind::Void => Passing::Parts(SmallVec::new()),
        _ if stack_size(types, ty) == 0 => Passing::Parts(SmallVec::new()),
        TypeKind::Complex(part) if types.kind(part) == TypeKind::Float(FloatKind::X87) => {
            Passing::Parts([0, 16].map(|offset| Part { ty: IrType::F80, offset }).into())
        }
        _ => parts(types, ty).map_or_else(
            || Passing::Memory { size: types.size(ty), align: types.align(ty) },
            Passing::Parts,
        ),
    }
}

/// The alignment of an argument on the stack.
pub fn stack_align(types: &Types, ty: Type) -> Align {
    types.natural_align(ty).max(Align::at_least(EIGHTBYTE))
}

fn on_stack(types: &Types, ty: Type) -> Passing {
    match stack_size(types, ty) {
        0 => Passing::Parts(SmallVec::new()),
        size => Passing::Memory { size, align: stack_align(types, ty) },
    }
}

/// The bytes that an argument takes on the stack: none, if it is all padding.
pub fn stack_size(types: &Types, ty: Type) -> u64 {
    let is_padding = |field: &Field| field.is_padding() || stack_size(types, field.ty) == 0;
    let is_empty = (types.record(types.innermost_element(ty)))
        .is_some_and(|record| record.fields().all(|field| is_padding(&types[field])));
    if is_empty { 0 } else { types.size(ty) }
}

/// The types that the back end places correctly by itself.
fn direct(types: &Types, ty: Type) -> Option<(IrType, ParamFlags)> {
    if let Some(int) = types.int(ty) {
        let extension = match int.bits {
            65.. if int.rank == Rank::BitPrecise => return None,
            32.. => ParamFlags::empty(),
            _ if int.is_signed => ParamFlags::SIGNEXT,
            _ => ParamFlags::ZEROEXT,
        };
        return Some((IrType::int(int.bits.into()), extension));
    }
    let is_direct = match types.kind(ty) {
        TypeKind::Float(_) | TypeKind::Pointer(_) | TypeKind::NullPointer => true,
        TypeKind::Vector(_, lanes) => types.size(ty) == 16 && lanes > 1 && lanes.is_power_of_two(),
        _ => false,
    };
    is_direct.then(|| (types.value_type(ty), ParamFlags::empty()))
}

/// Ordered so that, but for the x87 classes, merging two gives the greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    #[default]
    None,
    VectorUpper,
    Vector,
    X87,
    X87Upper,
    Integer,
    Memory,
}

#[derive(Clone, Copy, Default)]
struct Eightbyte {
    class: Class,
    /// How many of its bytes, from the first, hold anything.
    used: u64,
    /// The type that all that lies in it has, or else `void`.
    content: IrType,
}

impl Eightbyte {
    fn merge(&mut self, other: Self) {
        use Class::*;
        if other.class == None {
            return;
        }
        if self.class != None && self.content != other.content {
            self.content = IrType::VOID;
        } else {
            self.content = other.content;
        }
        self.used = self.used.max(other.used);
        self.class = match (self.class.min(other.class), self.class.max(other.class)) {
            (VectorUpper | Vector, X87 | X87Upper) | (X87, X87Upper) => Memory,
            (_, greater) => greater,
        };
    }
}

type Classes = [Eightbyte; 2];

/// The registers that an object is spread over, or `None` if its class is MEMORY.
fn parts(types: &Types, ty: Type) -> Option<SmallVec<[Part; 2]>> {
    let size = types.size(ty.unqualified());
    if size > 2 * EIGHTBYTE {
        return None;
    }
    let [low, high] = classify(types, ty.unqualified(), 0, true)?;
    let whole = |ty| Some(SmallVec::from_elem(Part { ty, offset: 0 }, 1));
    match (low.class, high.class) {
        (Class::X87, Class::X87Upper) => return whole(IrType::F80),
        (Class::Vector, Class::VectorUpper)
            if low.content.lanes() > 1 && low.content.bits() == 128 =>
        {
            return whole(low.content);
        }
        (Class::Vector, Class::VectorUpper) => return whole(IrType::vector(IrType::I64, 2)),
        _ => {}
    }
    let part = |(it, offset): (Eightbyte, u64)| {
        let ty = match (it.class, it.used) {
            (Class::None, _) => return None,
            (Class::Integer, _) if it.content.is_ptr() => IrType::PTR,
            (Class::Integer, used) => IrType::int(8 * used as u32),
            (_, ..=2) => IrType::HALF,
            (_, ..=4) => IrType::F32,
            _ if it.content == IrType::F32 => IrType::vector(IrType::F32, 2),
            _ => IrType::F64,
        };
        Some(Part { ty, offset })
    };
    Some([(low, 0), (high, EIGHTBYTE)].into_iter().filter_map(part).collect())
}

/// Classifies an object that lies `offset` bytes into one of at most two eightbytes. A misaligned
/// scalar forces memory if `minds_alignment`, which in an array holds for the first element only.
fn classify(types: &Types, ty: Type, offset: u64, minds_alignment: bool) -> Option<Classes> {
    let mut classes = Classes::default();
    let mut add = |inner: Classes| classes.iter_mut().zip(inner).for_each(|(to, it)| to.merge(it));
    let size = types.size(ty);
    match types.kind(ty) {
        _ if size == 0 => {}
        TypeKind::Array(element, Length::Fixed(_)) | TypeKind::Complex(element) => {
            for start in (offset..offset + size).step_by(types.size(element) as usize) {
                add(classify(types, element, start, minds_alignment && start == offset)?);
            }
        }
        TypeKind::Record(id) => {
            for field in types[id].fields().map(|field| &types[field]) {
                add(match field.bit_field {
                    None => classify(types, field.ty, offset + field.offset, minds_alignment)?,
                    Some(bits) => {
                        classify_bits(types, field, bits.width.into(), offset, minds_alignment)?
                    }
                });
            }
        }
        _ if minds_alignment && !offset.is_multiple_of(types.natural_align(ty).bytes()) => {
            return None;
        }
        _ => add(occupying(offset..offset + size, scalar_classes(types, ty), types.value_type(ty))),
    }
    let [low, high] = classes.map(|it| it.class);
    let is_split = (low == Class::X87) != (high == Class::X87Upper);
    (low != Class::Memory && high != Class::Memory && !is_split).then_some(classes)
}

/// Classifies a bit-field of a record that lies at `offset`. One in a union, or one that is just
/// an integer in its own structure, must be aligned as that integer.
fn classify_bits(
    types: &Types,
    field: &Field,
    width: u64,
    offset: u64,
    minds_alignment: bool,
) -> Option<Classes> {
    let (record, first) = (&types[field.record], 8 * offset + field.bit_offset());
    let width = if record.is_union { width.max(8).next_power_of_two() } else { width };
    if width == 0 {
        return Some(Classes::default());
    }
    let is_whole = width.is_power_of_two()
        && field.bit_offset().is_multiple_of(width)
        && field.align > Align::BYTE;
    if (record.is_union || is_whole) && minds_alignment && !first.is_multiple_of(width) {
        return None;
    }
    let end = (first + width).div_ceil(8).min(offset + record.size).max(first / 8);
    Some(occupying(first / 8..end, [Class::Integer; 2], IrType::VOID))
}

/// The classes of the first and second eightbyte of a scalar or a vector.
fn scalar_classes(types: &Types, ty: Type) -> [Class; 2] {
    match types.kind(ty) {
        TypeKind::Float(FloatKind::X87) => [Class::X87, Class::X87Upper],
        TypeKind::Vector(lane, 1) if types.is_float(lane) => [Class::Memory; 2],
        TypeKind::Vector(lane, _) if types.size(ty) < EIGHTBYTE && types.is_integer(lane) => {
            [Class::Integer; 2]
        }
        TypeKind::Float(_) | TypeKind::Vector(..) => [Class::Vector, Class::VectorUpper],
        _ => [Class::Integer; 2],
    }
}

fn occupying(bytes: std::ops::Range<u64>, kinds: [Class; 2], content: IrType) -> Classes {
    let mut classes = Classes::default();
    for (index, class) in (bytes.start / EIGHTBYTE..bytes.end.div_ceil(EIGHTBYTE)).zip(kinds) {
        let used = (bytes.end - index * EIGHTBYTE).min(EIGHTBYTE);
        classes[index as usize] = Eightbyte { class, used, content };
    }
    classes
}
