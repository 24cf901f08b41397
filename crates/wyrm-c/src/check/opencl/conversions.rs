//! The built-in functions whose names hold a type, a length or a rounding mode, such as
//! `convert_uchar4_sat_rte` and `vload_half8`. They come down to casts, loads and stores.

use wyrm_ir::Align;
use wyrm_preprocess::Span;

use super::{length_named, shape_named};
use crate::ast::{BinaryOp, CastKind, ExprFlags, ExprId, ExprKind};
use crate::check::Checker;
use crate::types::{Qualifiers, Space, Type};

/// In the order of their numbers in `opencl/prelude.h`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    TowardZero,
    Up,
    Down,
}

#[derive(Clone, Copy)]
pub enum Family {
    Reinterpret(Type, u32),
    /// `as_size_t` and its like. It says whether the type is signed.
    ReinterpretAsWord(bool),
    Convert {
        lane: Type,
        length: u32,
        saturates: bool,
        rounding: Option<Rounding>,
    },
    Load(Access),
    Store(Access, Option<Rounding>),
    /// `to_global` and its like.
    Narrow(Space),
    Printf,
}

#[derive(Clone, Copy)]
pub struct Access {
    length: u32,
    /// Memory holds `half`s, and registers `float`s.
    is_half: bool,
    /// The address is aligned for the whole vector, and three lanes take the room of four.
    is_aligned: bool,
}

impl Family {
    pub fn named(name: &str) -> Option<Self> {
        let modes = [
            ("_rte", Rounding::Nearest),
            ("_rtz", Rounding::TowardZero),
            ("_rtp", Rounding::Up),
            ("_rtn", Rounding::Down),
        ];
        let rounded = modes
            .into_iter()
            .find_map(|(suffix, mode)| Some((name.strip_suffix(suffix)?, Some(mode))));
        let (stem, rounding) = rounded.unwrap_or((name, None));
        if let Some(rest) = stem.strip_prefix("convert_") {
            let (lane, length) = shape_named(rest.strip_suffix("_sat").unwrap_or(rest))?;
            return Some(Self::Convert {
                lane,
                length,
                saturates: rest.ends_with("_sat"),
                rounding,
            });
        } else if let Some(rest) = stem.strip_prefix("vstore") {
            let access = Access::named(rest).filter(|it| it.is_half || rounding.is_none())?;
            return Some(Self::Store(access, rounding));
        }
        Some(match name {
            "printf" => Self::Printf,
            "to_global" => Self::Narrow(Space::Global),
            "to_local" => Self::Narrow(Space::Local),
            "to_private" => Self::Narrow(Space::Private),
            "as_size_t" | "as_uintptr_t" => Self::ReinterpretAsWord(false),
            "as_ptrdiff_t" | "as_intptr_t" => Self::ReinterpretAsWord(true),
            _ if let Some(rest) = name.strip_prefix("vload") => Self::Load(Access::named(rest)?),
            _ => shape_named(name.strip_prefix("as_")?)
                .map(|(lane, length)| Self::Reinterpret(lane, length))?,
        })
    }
}

impl Access {
    /// From what follows `vload` or `vstore`.
    fn named(suffix: &str) -> Option<Self> {
        let half = suffix.strip_prefix("_half").or(suffix.strip_prefix("a_half"));
        let length = length_named(half.unwrap_or(suffix)).filter(|&it| it > 1 || half.is_some())?;
        Some(Self { length, is_half: half.is_some(), is_aligned: suffix.starts_with('a') })
    }
}

impl Checker<'_, '_> {
    /// `None` if the arguments do not suit.
    pub(super) fn call_family(
        &mut self,
        family: Family,
        arguments: &mut [ExprId],
        span: Span,
    ) -> Option<ExprId> {
        match (family, &*arguments) {
            (Family::Printf, _) => Some(self.call_printf(arguments, span)),
            (Family::Reinterpret(lane, length), &[value]) => {
                let ty = self.vector_of(lane, length);
                self.reinterpret(value, ty)
            }
            (Family::ReinterpretAsWord(is_signed), &[value]) => {
                self.reinterpret(value, self.unit.types.word(is_signed))
            }
            (Family::Convert { lane, length, saturates, rounding }, &[value]) => {
                let is_valid = self.length_of(self.type_of(value)) == length;
                self.convert_lanes(is_valid.then_some(value)?, lane, saturates, rounding, span)
            }
            (Family::Load(access), &[index, pointer]) => {
                let object = self.accessed_object(access, index, pointer, span)?;
                let value = self.value(object);
                if access.is_half {
                    self.convert_lanes(value, Type::FLOAT, false, None, span)
                } else {
                    Some(value)
                }
            }
            (Family::Store(access, rounding), &[mut value, index, pointer]) => {
                let object = self.accessed_object(access, index, pointer, span)?;
                if access.is_half {
                    value = self.convert_lanes(value, Type::FLOAT16, false, rounding, span)?;
                }
                let assignment = self.assign(object, value, span);
                Some(self.cast(Type::VOID, assignment, span))
            }
            (Family::Narrow(space), &[pointer]) => self.narrow_pointer(pointer, space, span),
            _ => None,
        }
    }

    fn reinterpret(&mut self, value: ExprId, to: Type) -> Option<ExprId> {
        let (types, from) = (&self.unit.types, self.type_of(value));
        let is_plain = self.plain_scalar(from).is_some() && !types.is_bool(from)
            || types.pointee(from).is_some();
        (is_plain && types.size(from) == types.size(to))
            .then(|| self.cast_node(CastKind::Bits, value, to))
    }

    fn convert_lanes(
        &mut self,
        value: ExprId,
        lane: Type,
        saturates: bool,
        rounding: Option<Rounding>,
        span: Span,
    ) -> Option<ExprId> {
        let from = self.plain_scalar(self.type_of(value))?;
        let to = self.vector_of(lane, self.length_of(self.type_of(value)));
        let [from_float, to_float] = [from, lane].map(|ty| self.unit.types.is_float(ty));
        let usual = if to_float { Rounding::Nearest } else { Rounding::TowardZero };
        let rounding = rounding.filter(|_| from_float || to_float).unwrap_or(usual);
        if !saturates && rounding == usual {
            return Some(self.convert(value, to));
        } else if saturates && to_float {
            return None;
        }
        let example = self.node(ExprKind::Zero, to, ExprFlags::empty(), span);
        let [rounding, saturates] =
            [rounding as i64, saturates.into()].map(|it| self.integer(it, Type::INT, span));
        self.call_template("__convert", &[value, example, rounding, saturates], span)
    }

    /// The lvalue that a `vload` reads or a `vstore` writes.
    fn accessed_object(
        &mut self,
        access: Access,
        index: ExprId,
        pointer: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let types = &self.unit.types;
        let element = types.pointee(self.type_of(pointer)).filter(|&it| types.is_arithmetic(it))?;
        let lane =
            self.plain_scalar(element).filter(|&it| it == Type::FLOAT16 || !access.is_half)?;
        types.is_arithmetic(self.type_of(index)).then_some(())?;
        let Access { length, is_aligned, .. } = access;
        let stride = if is_aligned { length.next_power_of_two() } else { length };
        let align =
            Align::at_least(types.size(lane) * u64::from(if is_aligned { stride } else { 1 }));

        let (index, stride) =
            (self.convert(index, Type::SIZE), self.integer(stride.into(), Type::SIZE, span));
        let offset = self.binary(BinaryOp::Multiply, index, stride, span);
        let first = self.binary(BinaryOp::Add, pointer, offset, span);
        let vector = self.vector_of(lane, length);
        let vector =
            self.unit.types.decorate(vector, |it| (it.align, it.may_alias) = (Some(align), true));
        let pointer =
            self.unit.types.pointer_to(vector.with(element.qualifiers() - Qualifiers::ATOMIC));
        let address = self.convert(first, pointer);
        Some(self.dereference(address, span))
    }

    /// A generic pointer as one into `space`, or null if it points elsewhere.
    fn narrow_pointer(&mut self, pointer: ExprId, space: Space, span: Span) -> Option<ExprId> {
        let types = &mut self.unit.types;
        let pointee = types
            .pointee(self.unit.exprs[pointer].ty)
            .filter(|_| self.options.has_generic_pointers())?;
        Space::Generic.encloses(types.space(pointee)).then_some(())?;
        let narrow = types.moved_to(pointee, space);
        let [narrow, generic] =
            [narrow, Type::CHAR.in_space(Space::Generic)].map(|it| types.pointer_to(it));
        let pointer = self.convert(pointer, generic);
        let pointer = self.share(pointer);
        let found = self.call_template("__space_of", &[pointer], span)?;
        let wanted = self.integer(space.portable_number().into(), Type::UINT, span);
        let is_there = self.binary(BinaryOp::Equal, found, wanted, span);
        let (narrowed, null) = (self.convert(pointer, narrow), self.integer(0, Type::INT, span));
        Some(self.conditional(is_there, Some(narrowed), null, span))
    }
}
