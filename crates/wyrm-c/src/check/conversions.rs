//! Conversions: of lvalues to values, by promotion, as if by assignment, and by casts.

use wyrm_preprocess::{Span, Warning};

use super::{Checker, ERROR};
use crate::ast::{
    BinaryOp, CastKind, ExprFlags, ExprId, ExprKind, LocalFlags, Reference, SymbolFlags,
};
use crate::eval;
use crate::types::{BitField, Qualifiers, Rank, Space, Type, TypeKind};

/// Why a value is converted as if by assignment, which only messages care about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Assignment,
    Initialization,
    Argument,
    Return,
}

/// What can be wrong with an assignment that still has a meaning.
type Flaw = (Warning, &'static str, &'static str);

impl Checker<'_, '_> {
    #[inline]
    pub(super) fn cast_node(&mut self, kind: CastKind, operand: ExprId, ty: Type) -> ExprId {
        self.node(ExprKind::Cast(kind, operand), ty, self.inherited(operand), self.span_of(operand))
    }

    /// Reads an lvalue, or lets an array or a function decay.
    #[inline]
    pub fn value(&mut self, expr: ExprId) -> ExprId {
        // Only a member of a value can be an array without being an lvalue.
        if self.is_lvalue(expr) || matches!(self.unit[expr].kind, ExprKind::Member(..)) {
            self.value_of_object(expr)
        } else {
            expr
        }
    }

    fn value_of_object(&mut self, expr: ExprId) -> ExprId {
        let ty = self.type_of(expr);
        match self.kind(ty) {
            TypeKind::Array(element, _) => self.address(expr, element),
            TypeKind::Function(_) => self.address(expr, ty),
            TypeKind::Error => ERROR,
            _ if !self.is_lvalue(expr) => expr,
            TypeKind::Void => self.cast_node(CastKind::Discard, expr, Type::VOID),
            TypeKind::Record(_) | TypeKind::Enum(_) if !self.unit.types.is_complete(ty) => self
                .fail_on(
                    self.span_of(expr),
                    "incomplete type {} where a complete type is required",
                    ty,
                ),
            _ => {
                let load = self.cast_node(CastKind::Load, expr, ty.unqualified());
                if ty.is_volatile() || ty.is_atomic() {
                    self.unit.exprs[load].flags |= ExprFlags::HAS_EFFECTS;
                } else if ty.is_const() && self.is_at_least(2023) && self.is_constexpr(expr) {
                    self.fold(load);
                }
                load
            }
        }
    }

    fn is_constexpr(&self, lvalue: ExprId) -> bool {
        matches!(self.unit[self.whole_object(lvalue)].kind, ExprKind::Symbol(id)
            if self.unit[id].attributes.flags.contains(SymbolFlags::CONSTEXPR))
    }

    /// The lvalue that this one is a member or a part of.
    pub(super) fn whole_object(&self, mut lvalue: ExprId) -> ExprId {
        while let ExprKind::Member(base, _) | ExprKind::Real(base) | ExprKind::Imaginary(base) =
            self.unit[lvalue].kind
        {
            lvalue = base;
        }
        lvalue
    }

    /// The address of an lvalue, as a pointer to `pointee`.
    pub(super) fn address(&mut self, lvalue: ExprId, pointee: Type) -> ExprId {
        match self.unit[self.whole_object(lvalue)].kind {
            ExprKind::Local(id) | ExprKind::CompoundLiteral(id) => {
                self.unit.locals[id].flags |= LocalFlags::ADDRESS_TAKEN;
            }
            // A function is referred to only now, since a call to it may have been rewritten.
            ExprKind::Symbol(id) if self.unit.types.function(pointee).is_some() => {
                if self.facts[id].is_call_only {
                    return self
                        .fail(self.span_of(lvalue), "builtin functions must be directly called");
                }
                self.references.push(Reference::Symbol(id));
            }
            _ => {}
        }
        let pointer = self.unit.types.pointer_to(pointee);
        self.cast_node(CastKind::Address, lvalue, pointer)
    }

    /// What is under any conversions, loads and decays.
    pub(super) fn without_casts(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Cast(_, operand) = self.unit[expr].kind {
            expr = operand;
        }
        expr
    }

    /// Converts a scalar value to a scalar type, with no questions asked.
    #[inline]
    pub(super) fn convert(&mut self, value: ExprId, to: Type) -> ExprId {
        let from = self.type_of(value);
        if from == to || self.kind(from) == self.kind(to) {
            value
        } else {
            self.convert_anew(value, to)
        }
    }

    fn convert_anew(&mut self, value: ExprId, to: Type) -> ExprId {
        let from = self.type_of(value);
        if value == ERROR || self.kind(to) == TypeKind::Error {
            return ERROR;
        } else if self.options.is_opencl()
            && self.unit.types.pointee(to).is_some()
            && self.unit.types.pointee(from).is_some()
            && self.is_null_constant(value)
        {
            // Null has other bits in some address spaces.
            return self.cast_node(CastKind::Convert, self.without_casts(value), to);
        }
        if let Some(constant) = eval::literal(&self.unit, value)
            && self.unit.types.is_integer(to)
            && let Some(converted) =
                eval::convert(&self.unit, constant, from, to).and_then(|it| it.int())
        {
            let kind = self.integer_kind(converted, to);
            return self.node(kind, to, ExprFlags::empty(), self.span_of(value));
        }
        self.cast_node(CastKind::Convert, value, to)
    }

    /// The bit-field that an expression names, reads or assigns.
    pub(super) fn bit_field_of(&self, mut expr: ExprId) -> Option<BitField> {
        loop {
            expr = match self.unit[expr].kind {
                ExprKind::Member(_, field) => return self.unit.types[field].bit_field,
                ExprKind::Cast(CastKind::Load, inner)
                | ExprKind::Assign(inner, _)
                | ExprKind::Update { target: inner, yields_old_value: false, .. }
                | ExprKind::Binary(BinaryOp::Comma, _, inner) => inner,
                _ => return None,
            };
        }
    }

    /// The type that the integer promotions give an expression.
    #[inline]
    pub(super) fn promoted_type(&self, expr: ExprId) -> Type {
        let ty = self.unit.types.promote(self.type_of(expr).unqualified());
        if ty == Type::INT {
            return ty;
        }
        match self.unit.types.int(ty).filter(|int| int.rank != Rank::BitPrecise) {
            Some(int)
                if let Some(field @ BitField { width: ..=32, .. }) = self.bit_field_of(expr) =>
            {
                if field.width < 32 || int.is_signed {
                    Type::INT
                } else {
                    Type::UINT
                }
            }
            _ => ty,
        }
    }

    #[inline]
    pub(super) fn promote(&mut self, value: ExprId) -> ExprId {
        self.convert(value, self.promoted_type(value))
    }

    /// Converts a scalar or a vector to a vector type, as an operand.
    pub(super) fn convert_to_vector(&mut self, value: ExprId, vector: Type) -> ExprId {
        let from = self.type_of(value);
        match self.kind(from) {
            TypeKind::Vector(..) if self.unit.types.are_alike(from, vector) => value,
            TypeKind::Vector(..) => self.cast_node(CastKind::Bits, value, vector),
            _ => {
                let lane = self.convert(value, self.unit.types.scalar_of(vector));
                self.cast_node(CastKind::Splat, lane, vector)
            }
        }
    }

    pub(super) fn is_null_constant(&self, value: ExprId) -> bool {
        let is_zero = |expr| self.literal(expr).is_some_and(|it| it.is_zero());
        match self.unit[value].kind {
            ExprKind::Cast(CastKind::Convert, operand) => {
                let pointee = self.unit.types.pointee(self.type_of(value));
                let is_plain = |it: Type| {
                    it.qualifiers().is_empty() || it.qualifiers() == Space::Generic.qualifier()
                };
                pointee.is_some_and(|it| self.unit.types.is_void(it) && is_plain(it))
                    && is_zero(operand)
            }
            _ => is_zero(value) || self.kind(self.type_of(value)) == TypeKind::NullPointer,
        }
    }

    /// Converts an expression as if it were assigned to an object of type `to`.
    #[inline]
    pub(super) fn convert_for(&mut self, purpose: Purpose, expr: ExprId, to: Type) -> ExprId {
        let (value, to) = (self.value(expr), to.unqualified());
        let from = self.type_of(value);
        if from == to || self.kind(from) == self.kind(to) {
            value
        } else {
            self.convert_unlike(purpose, value, to)
        }
    }

    fn convert_unlike(&mut self, purpose: Purpose, value: ExprId, to: Type) -> ExprId {
        use TypeKind::*;
        let (types, from) = (&self.unit.types, self.type_of(value));
        let flaw = match (types.kind(to), types.kind(from)) {
            (Error, _) | (_, Error) => return ERROR,
            (Pointer(_), Pointer(_))
                if self.options.is_opencl() && self.is_null_constant(value) =>
            {
                None
            }
            (Pointer(wanted), Pointer(given))
                if !types.space(wanted).encloses(types.space(given)) =>
            {
                let message = self.describe(purpose, from, to, "") + " changes the address space";
                return self.fail(self.span_of(value), message);
            }
            (Pointer(to), Pointer(from)) => self.pointer_flaw(to, from),
            _ if types.is_arithmetic(to) && types.is_arithmetic(from) => {
                self.lint_constant_conversion(value, to);
                None
            }
            (Pointer(_) | NullPointer, _) if self.is_null_constant(value) => None,
            (_, Pointer(_) | NullPointer) if types.is_bool(to) => None,
            (Pointer(_), _) if types.is_integer(from) => {
                Some((Warning::IntConversion, "incompatible integer to pointer conversion ", ""))
            }
            (_, Pointer(_)) if types.is_integer(to) => {
                Some((Warning::IntConversion, "incompatible pointer to integer conversion ", ""))
            }
            (Vector(..), _)
                if self.options.is_opencl()
                    && (types.is_arithmetic(from) || self.are_same_vectors(to, from)) =>
            {
                return self.convert_to_vector(value, to);
            }
            (Vector(..), Vector(..))
                if !self.options.is_opencl() && types.size(to) == types.size(from) =>
            {
                return self.convert_to_vector(value, to);
            }
            (Record(id), _)
                if purpose == Purpose::Argument
                    && types[id].is_transparent
                    && let Some(member) = self.transparent_member(value, to) =>
            {
                let member = self.convert(value, member);
                return self.cast_node(CastKind::ToUnion, member, to);
            }
            _ => {
                return self
                    .fail(self.span_of(value), self.describe(purpose, from, to, "incompatible "));
            }
        };
        if let Some((warning, before, after)) = flaw.filter(|flaw| self.may_warn(flaw.0)) {
            let message = format!("{before}{}{after}", self.describe(purpose, from, to, ""));
            self.warn(warning, self.span_of(value), message);
        }
        self.convert_anew(value, to)
    }

    #[cold]
    fn describe(&self, purpose: Purpose, from: Type, to: Type, adjective: &str) -> String {
        let (from, to) = (self.show(from), self.show(to));
        match purpose {
            Purpose::Assignment if adjective.is_empty() => format!("assigning to {to} from {from}"),
            Purpose::Assignment => format!("assigning to {to} from {adjective}type {from}"),
            Purpose::Initialization => {
                format!("initializing {to} with an expression of {adjective}type {from}")
            }
            Purpose::Argument => format!("passing {from} to parameter of {adjective}type {to}"),
            Purpose::Return => {
                format!("returning {from} from a function with {adjective}result type {to}")
            }
        }
    }

    /// What is wrong with making a pointer to `to` of a pointer to `from`.
    fn pointer_flaw(&self, to: Type, from: Type) -> Option<Flaw> {
        let types = &self.unit.types;
        let qualifiers =
            |ty| types.innermost_element(ty).qualifiers() - Qualifiers::ATOMIC - Qualifiers::SPACE;
        let has_void = types.is_void(to) || types.is_void(from);
        let rank = |ty| {
            types.int(ty).map(|int| {
                (int.bits, if int.rank == Rank::PlainChar { Rank::Char } else { int.rank })
            })
        };
        let discards = !qualifiers(to).contains(qualifiers(from));
        if has_void || to.is_atomic() == from.is_atomic() && types.are_alike(to, from) {
            discards.then_some((Warning::DiscardsQualifiers, "", " discards qualifiers"))
        } else if rank(to).is_some() && rank(to) == rank(from) && to.is_atomic() == from.is_atomic()
        {
            Some((
                Warning::PointerSign,
                "",
                " converts between pointers to integer types with different sign",
            ))
        } else if self.differ_in_nested_qualifiers(to, from) {
            Some((Warning::DiscardsQualifiers, "", " discards qualifiers in nested pointer types"))
        } else if types.function(to).is_some() && types.function(from).is_some() {
            Some((
                Warning::IncompatibleFunctionPointerTypes,
                "incompatible function pointer types ",
                "",
            ))
        } else {
            Some((Warning::IncompatiblePointerTypes, "incompatible pointer types ", ""))
        }
    }

    fn differ_in_nested_qualifiers(&self, a: Type, b: Type) -> bool {
        let types = &self.unit.types;
        let pointees = types.pointee(a).zip(types.pointee(b));
        pointees
            .is_some_and(|(a, b)| types.are_alike(a, b) || self.differ_in_nested_qualifiers(a, b))
    }

    /// The type of the first member of a transparent union that takes the value.
    fn transparent_member(&self, value: ExprId, union: Type) -> Option<Type> {
        let (types, from) = (&self.unit.types, self.type_of(value));
        let mut members = types.record(union)?.fields().map(|field| types[field].ty.unqualified());
        members.find(|&member| match (types.pointee(member), types.pointee(from)) {
            (Some(_), _) if self.is_null_constant(value) => true,
            (Some(to), Some(from)) => types.is_void(from) || self.pointer_flaw(to, from).is_none(),
            _ => {
                types.is_arithmetic(member) && types.is_arithmetic(from)
                    || types.are_alike(member, from)
            }
        })
    }

    /// `(to) operand`
    pub fn cast(&mut self, to: Type, operand: ExprId, span: Span) -> ExprId {
        let (value, to) = (self.value(operand), to.unqualified());
        let from = self.type_of(value);
        if self.kind(from) == TypeKind::Error || self.kind(to) == TypeKind::Error {
            return ERROR;
        }
        if self.is_opencl_vector(to) {
            return self.cast_vector(to, value, span);
        } else if self.options.is_opencl() && !self.may_cast_between_spaces(value, to) {
            let (from, to) = (self.show(from), self.show(to));
            return self.fail(span, format!("casting {from} to {to} changes the address space"));
        }
        let cast = match self.cast_kind(from, to) {
            Ok(Some(CastKind::Convert)) => {
                self.lint_cast(value, to, span);
                self.convert_anew(value, to)
            }
            Ok(Some(kind)) => self.cast_node(kind, value, to),
            Ok(None) => return value,
            Err(message) => {
                return self.fail(
                    span,
                    message.replace("{from}", &self.show(from)).replace("{to}", &self.show(to)),
                );
            }
        };
        let node = &mut self.unit.exprs[cast];
        (node.span, node.flags) = (span, node.flags | ExprFlags::EXPLICIT);
        // The library spells its constants as doubles, which a device may lack.
        if self.opencl.is_in_library { self.fold(cast) } else { cast }
    }

    fn cast_kind(&self, from: Type, to: Type) -> Result<Option<CastKind>, &'static str> {
        use TypeKind::*;
        let types = &self.unit.types;
        let has_bits = |ty| types.is_integer(ty) || matches!(types.kind(ty), Vector(..));
        Ok(Some(match (types.kind(to), types.kind(from)) {
            (Void, _) => CastKind::Discard,
            _ if !types.is_complete(to) => return Err("cast to incomplete type {to}"),
            (Record(a), Record(b)) if a == b => return Ok(None),
            (Record(id), _) if types[id].is_union => {
                let is_member =
                    types[id].fields().any(|field| types.are_alike(types[field].ty, from));
                is_member
                    .then_some(CastKind::ToUnion)
                    .ok_or("cast to union type from type {from} not present in union")?
            }
            (Vector(..), _) | (_, Vector(..)) => {
                let suits = has_bits(to)
                    && has_bits(from)
                    && types.size(to) == types.size(from)
                    && !self.options.is_opencl();
                suits
                    .then_some(CastKind::Bits)
                    .ok_or("invalid conversion between {from} and vector-sized type {to}")?
            }
            _ if !types.is_scalar(to) => {
                return Err("used type {to} where arithmetic or pointer type is required");
            }
            _ if !types.is_scalar(from) => {
                return Err("operand of type {from} where arithmetic or pointer type is required");
            }
            (Pointer(_), Float(_) | Complex(_)) => {
                return Err("operand of type {from} cannot be cast to a pointer type");
            }
            (Float(_) | Complex(_), Pointer(_)) => {
                return Err("pointer cannot be cast to type {to}");
            }
            (Pointer(_) | NullPointer, NullPointer) => CastKind::Convert,
            (NullPointer, _) | (_, NullPointer) if !types.is_bool(to) => {
                return Err("cannot cast {from} to {to}");
            }
            _ => CastKind::Convert,
        }))
    }

    /// An expression that is tested against zero.
    #[inline]
    pub(super) fn scalar_value(&mut self, expr: ExprId, message: &str) -> ExprId {
        let value = self.value(expr);
        let ty = self.type_of(value);
        if self.unit.types.is_scalar(ty) {
            value
        } else {
            self.fail_on(self.span_of(value), message, ty)
        }
    }
}
