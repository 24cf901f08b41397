//! The builtins that work on vectors.

use wyrm_ir::Intrinsic;
use wyrm_preprocess::Span;

use crate::ast::{Builtin, CastKind, ExprId};
use crate::check::conversions::Purpose;
use crate::check::{Checker, ERROR};
use crate::types::{Type, TypeKind};

impl Checker<'_, '_> {
    /// The C type for a letter of an intrinsic's signature.
    pub(super) fn target_type(&mut self, letter: u8) -> Type {
        const LANES: [Type; 6] =
            [Type::CHAR, Type::SHORT, Type::INT, Type::LONG_LONG, Type::FLOAT, Type::DOUBLE];
        let Some(index) = b"BWDLSEYHKMUV".iter().position(|&it| it == letter) else {
            let letter = match letter {
                b'1' => b'b',
                b'w' => b'i',
                b'p' => b'c',
                other => other,
            };
            return self.letter_type(letter, Type::ERROR);
        };
        let (lane, bytes) = (LANES[index % LANES.len()], 16 << (index / LANES.len()));
        self.unit.types.add(TypeKind::Vector(lane, bytes / self.unit.types.size(lane) as u32))
    }

    fn vector_argument(&mut self, argument: ExprId) -> Option<(ExprId, Type, u32)> {
        let value = self.argument(argument, "a vector", |this, ty| {
            matches!(this.kind(ty), TypeKind::Vector(..))
        })?;
        let TypeKind::Vector(lane, count) = self.kind(self.type_of(value)) else { return None };
        Some((value, lane, count))
    }

    /// Picks among the forms for signed integers, unsigned integers and floats.
    fn form_for<T: Copy>(&mut self, forms: [Option<T>; 3], ty: Type, span: Span) -> Option<T> {
        let (types, lane) = (&self.unit.types, self.unit.types.scalar_of(ty));
        let form = match types.int(lane) {
            _ if matches!(types.kind(ty), TypeKind::Complex(_)) => None,
            Some(int) => forms[usize::from(!int.is_signed)],
            None => forms[2].filter(|_| types.is_float(lane)),
        };
        if form.is_none() {
            self.fail_on(span, "this builtin cannot take an argument of type {}", ty);
        }
        form
    }

    pub(super) fn lanewise(
        &mut self,
        count: usize,
        forms: [Option<Builtin>; 3],
        arguments: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        self.check_count(arguments.len(), count, false, span).then_some(())?;
        let mut operands = vec![self.value(arguments[0])];
        let ty = self.type_of(operands[0]);
        let form = self.form_for(forms, ty, span)?;
        operands
            .extend(arguments[1..].iter().map(|&it| self.convert_for(Purpose::Argument, it, ty)));
        if form == Builtin::Intrinsic(Intrinsic::Abs) {
            operands.push(self.integer(0, Type::BOOL, span));
        }
        Some(self.builtin_node(form, &operands, ty, span))
    }

    pub(super) fn reduce(
        &mut self,
        forms: [Option<Intrinsic>; 3],
        arguments: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let [vector] = self.exactly(arguments, span)?;
        let (vector, lane, _) = self.vector_argument(vector)?;
        let form = self.form_for(forms, lane, span)?;
        Some(self.intrinsic(form, &[vector], lane, span))
    }

    pub(super) fn shuffle(&mut self, arguments: &[ExprId], span: Span) -> Option<ExprId> {
        self.check_count(arguments.len(), 3, true, span).then_some(())?;
        let (first, lane, count) = self.vector_argument(arguments[0])?;
        let ty = self.type_of(first);
        let second = self.argument(arguments[1], "a vector like the first", |this, it| {
            this.unit.types.are_alike(it, ty)
        })?;
        let mut operands = vec![first, second];
        for &index in &arguments[2..] {
            let lane = self.constant(index)?;
            if !(-1..2 * i128::from(count)).contains(&lane) {
                self.error(
                    self.span_of(index),
                    "index for '__builtin_shufflevector' is out of range",
                );
                return None;
            }
            operands.push(self.integer(lane as i64, Type::INT, span));
        }
        let Ok(lanes) = u16::try_from(arguments.len() - 2) else {
            self.error(span, "vector size too large");
            return None;
        };
        let ty = if u32::from(lanes) == count {
            ty
        } else {
            self.unit.types.add(TypeKind::Vector(lane, lanes.into()))
        };
        Some(self.builtin_node(Builtin::Shuffle, &operands, ty, span))
    }

    pub fn convert_vector(&mut self, vector: ExprId, to: Type, span: Span) -> ExprId {
        let Some((vector, _, count)) = self.vector_argument(vector) else { return ERROR };
        match self.kind(to) {
            TypeKind::Vector(_, lanes) if lanes == count => {
                self.cast_node(CastKind::Convert, vector, to.unqualified())
            }
            _ => self.fail_on(span, "{} is not a vector with as many elements as the operand", to),
        }
    }
}
