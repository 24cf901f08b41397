//! OpenCL's expressions on vectors: literals, swizzles, and logic lane by lane.

use smallvec::SmallVec;
use wyrm_preprocess::Span;

use super::LENGTHS;
use crate::ast::{BinaryOp, Builtin, ExprFlags, ExprId, ExprKind, Swizzle, UnaryOp};
use crate::check::conversions::Purpose;
use crate::check::{Checker, ERROR, Identifier};
use crate::types::{Type, TypeKind};

impl Checker<'_, '_> {
    #[inline]
    pub fn is_opencl_vector(&self, ty: Type) -> bool {
        self.options.is_opencl() && matches!(self.kind(ty), TypeKind::Vector(..))
    }

    /// `(ty)(parts...)`
    pub fn vector_literal(&mut self, ty: Type, parts: &mut [ExprId], span: Span) -> ExprId {
        let (lane, mut count) = (self.unit.types.scalar_of(ty), 0);
        if let [mut only] = *parts {
            // Unlike in a cast, true is 1 here.
            if self.unit.types.is_bool(self.type_of(only)) {
                only = self.cast(lane, only, span);
            }
            return self.cast(ty, only, span);
        }
        for part in &mut *parts {
            let length = self.length_of(self.type_of(*part));
            let wanted = self.vector_of(lane, length);
            *part = self.convert_for(Purpose::Initialization, *part, wanted);
            count += length;
        }
        if parts.contains(&ERROR) {
            return ERROR;
        } else if count != self.length_of(ty) {
            return self.fail_on(
                span,
                &format!("a literal of type {{}} cannot have {count} elements"),
                ty,
            );
        }
        self.builtin_node(Builtin::Vector, parts, ty.unqualified(), span)
    }

    /// `(to) value`, where either is a vector.
    pub(in crate::check) fn cast_vector(&mut self, to: Type, value: ExprId, span: Span) -> ExprId {
        let (types, from) = (&self.unit.types, self.type_of(value));
        if types.are_alike(from, to) {
            return value;
        } else if !types.is_arithmetic(from) {
            let (from, to) = (self.show(from), self.show(to));
            return self.fail(
                span,
                format!("cannot cast {from} to {to}; use a 'convert_' or 'as_' function"),
            );
        }
        // In a vector of integers, true is -1.
        let is_truth = types.is_bool(from) && types.is_integer(types.scalar_of(to));
        let value = if is_truth { self.unary(Some(UnaryOp::Negate), value, span) } else { value };
        self.convert_to_vector(value, to)
    }

    /// `vector.name`
    pub(in crate::check) fn swizzle(&mut self, vector: ExprId, name: Identifier) -> ExprId {
        let ty = self.type_of(vector);
        match lanes_named(self.spelling(name.name), self.length_of(ty) as u8) {
            Some(lanes) => self.pick_lanes(vector, lanes, name.span),
            None => self.fail_on(
                name.span,
                &format!("{} names no components of {{}}", self.quote(name.name)),
                ty,
            ),
        }
    }

    pub(super) fn pick_lanes(
        &mut self,
        mut vector: ExprId,
        mut lanes: SmallVec<[u8; 16]>,
        span: Span,
    ) -> ExprId {
        if let ExprKind::Lanes(inner, order) = self.unit[vector].kind {
            lanes.iter_mut().for_each(|lane| *lane = order.lane((*lane).into()));
            vector = inner;
        }
        let lane = self.unit.types.scalar_of(self.type_of(vector));
        let (kind, ty) = match lanes[..] {
            [only] => {
                (ExprKind::Lane(vector, self.integer(only.into(), Type::PTRDIFF, span)), lane)
            }
            _ => (
                ExprKind::Lanes(vector, Swizzle::new(&lanes)),
                self.vector_of(lane, lanes.len() as u32),
            ),
        };
        let picked = self.part(kind, vector, ty, ExprFlags::empty(), span);
        let repeats = (1..lanes.len()).any(|end| lanes[..end].contains(&lanes[end]));
        if repeats { self.value(picked) } else { picked }
    }

    /// Compares a scalar or a vector with zero.
    pub(in crate::check) fn against_zero(
        &mut self,
        op: BinaryOp,
        value: ExprId,
        span: Span,
    ) -> ExprId {
        let zero = self.node(ExprKind::Zero, self.type_of(value), ExprFlags::empty(), span);
        self.binary(op, value, zero, span)
    }

    /// `&&` or `||` with a vector, which evaluates both sides.
    pub(in crate::check) fn vector_logic(
        &mut self,
        op: BinaryOp,
        operands: [ExprId; 2],
        span: Span,
    ) -> Option<ExprId> {
        let ty = self.operation_type(BinaryOp::Equal, operands[0], operands[1])?;
        let [left, right] = operands.map(|operand| {
            let vector = self.convert_to_vector(operand, ty);
            self.against_zero(BinaryOp::NotEqual, vector, span)
        });
        let op = if op == BinaryOp::LogicalAnd { BinaryOp::And } else { BinaryOp::Or };
        Some(self.binary(op, left, right, span))
    }

    /// `mask ? then : otherwise`, which goes by the top bit of each lane.
    pub(in crate::check) fn vector_choice(
        &mut self,
        mask: ExprId,
        sides: [ExprId; 2],
        span: Span,
    ) -> ExprId {
        let (mask, [then, otherwise]) = (self.value(mask), sides.map(|side| self.value(side)));
        let (mask_type, types) = (self.type_of(mask), [then, otherwise].map(|it| self.type_of(it)));
        let ty = match types.into_iter().find(|&ty| self.length_of(ty) > 1) {
            Some(vector) => Some(vector),
            None if self.unit.types.are_alike(types[0], types[1]) => self.plain_scalar(types[0]),
            None => self.common_arithmetic_type(then, otherwise),
        };
        let ty = ty.map(|ty| self.vector_of(ty, self.length_of(mask_type)));
        let all = &self.unit.types;
        let suits = |&ty: &Type| {
            all.size(ty) == all.size(mask_type) && all.is_integer(all.scalar_of(mask_type))
        };
        let Some(ty) = ty.filter(suits) else {
            let message =
                "a condition of type {} needs operands with lanes of the same number and size";
            return self.fail_on(span, message, mask_type);
        };
        let [then, otherwise] =
            [then, otherwise].map(|it| self.convert_for(Purpose::Assignment, it, ty));
        self.builtin_node(Builtin::Select, &[mask, then, otherwise], ty, span)
    }
}

/// The lanes that `xy`, `s0A` or `hi` stand for. The halves of three lanes are those of four.
fn lanes_named(name: &[u8], length: u8) -> Option<SmallVec<[u8; 16]>> {
    let half = length.div_ceil(2);
    let among = |letters: &[u8], name: &[u8]| -> Option<SmallVec<_>> {
        let lane = |letter: &u8| letters.iter().take(length.into()).position(|it| it == letter);
        name.iter().map(|letter| Some(lane(letter)? as u8)).collect()
    };
    let lanes = match name {
        b"lo" => (0..half).collect(),
        b"hi" => (half..2 * half).collect(),
        b"even" => (0..2 * half).step_by(2).collect(),
        b"odd" => (1..2 * half).step_by(2).collect(),
        [b's' | b'S', digits @ ..] => among(b"0123456789abcdef", &digits.to_ascii_lowercase())?,
        _ => among(b"xyzw", name).or_else(|| among(b"rgba", name))?,
    };
    (lanes.len() == 1 || LENGTHS.contains(&(lanes.len() as u32))).then_some(lanes)
}
