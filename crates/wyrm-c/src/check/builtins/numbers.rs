//! The builtins that count bits, detect overflow and classify floats.

use wyrm_ir::Intrinsic;
use wyrm_preprocess::Span;

use super::Call;
use super::table::{Action, BitCount, INFINITE, NAN, NORMAL, SUBNORMAL};
use crate::ast::{BinaryOp, Builtin, CastKind, ExprFlags, ExprId, ExprKind, UnaryOp};
use crate::check::Checker;
use crate::eval::float;
use crate::types::{Type, TypeKind};

impl Checker<'_, '_> {
    fn integer_argument(&mut self, argument: ExprId) -> Option<ExprId> {
        self.argument(argument, "an integer", |this, ty| this.unit.types.is_integer(ty))
    }

    fn float_argument(&mut self, argument: ExprId) -> Option<ExprId> {
        self.argument(argument, "a floating type", |this, ty| this.unit.types.is_float(ty))
    }

    pub(super) fn count_bits(
        &mut self,
        count: BitCount,
        arguments: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let may_fall_back = matches!(count, BitCount::LeadingZeros | BitCount::TrailingZeros)
            && arguments.len() > 1;
        self.check_count(arguments.len(), 1 + usize::from(may_fall_back), false, span)
            .then_some(())?;
        let value = self.integer_argument(arguments[0])?;
        let (ty, one) = (self.type_of(value), self.integer(1, Type::INT, span));
        let value = if self.literal(value).is_some() { value } else { self.share(value) };
        let counted = |this: &mut Self, which, value, zero_is_poison: Option<bool>| {
            let mut operands = vec![value];
            operands.extend(zero_is_poison.map(|it| this.integer(it.into(), Type::BOOL, span)));
            let count = this.intrinsic(which, &operands, ty, span);
            this.convert(count, Type::INT)
        };
        let result = match count {
            BitCount::LeadingZeros => counted(self, Intrinsic::Ctlz, value, Some(true)),
            BitCount::TrailingZeros => counted(self, Intrinsic::Cttz, value, Some(true)),
            BitCount::Ones => counted(self, Intrinsic::Ctpop, value, None),
            BitCount::Parity => {
                let ones = counted(self, Intrinsic::Ctpop, value, None);
                self.binary(BinaryOp::And, ones, one, span)
            }
            BitCount::FirstSet => {
                let zeros = counted(self, Intrinsic::Cttz, value, Some(true));
                let (position, none) = (
                    self.binary(BinaryOp::Add, zeros, one, span),
                    self.integer(0, Type::INT, span),
                );
                self.conditional(value, Some(position), none, span)
            }
            BitCount::RedundantSigns => {
                let signed = self.unit.types.with_signedness(ty, true);
                let (number, zero) =
                    (self.convert(value, signed), self.integer(0, Type::INT, span));
                let is_negative = self.binary(BinaryOp::Less, number, zero, span);
                let flipped = self.unary(Some(UnaryOp::Complement), value, span);
                let magnitude = self.conditional(is_negative, Some(flipped), value, span);
                let magnitude = self.convert(magnitude, ty);
                let zeros = counted(self, Intrinsic::Ctlz, magnitude, Some(false));
                self.binary(BinaryOp::Subtract, zeros, one, span)
            }
        };
        let Some(&fallback) = arguments.get(1) else { return Some(result) };
        let fallback = self.integer_argument(fallback)?;
        let fallback = self.convert(fallback, Type::INT);
        Some(self.conditional(value, Some(result), fallback, span))
    }

    pub(super) fn overflow(
        &mut self,
        op: BinaryOp,
        arguments: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let [a, b, result] = self.exactly(arguments, span)?;
        let (a, b) = (self.integer_argument(a)?, self.integer_argument(b)?);
        let result = self.argument(result, "a pointer to a non-const integer", |this, ty| {
            this.unit
                .types
                .pointee(ty)
                .is_some_and(|it| this.unit.types.is_integer(it) && !it.is_const())
        })?;
        Some(self.builtin_node(Builtin::Overflow(op), &[a, b, result], Type::BOOL, span))
    }

    /// `signbit`, the quiet comparisons and `__builtin_complex`.
    pub(super) fn of_floats(
        &mut self,
        builtin: Builtin,
        arguments: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        if builtin == Builtin::SignBit {
            let [value] = self.exactly(arguments, span)?;
            let value = self.float_argument(value)?;
            let sign = self.builtin_node(builtin, &[value], Type::BOOL, span);
            return Some(self.convert(sign, Type::INT));
        }
        let [a, b] = self.exactly(arguments, span)?.map(|it| self.value(it));
        let ty = self.common_arithmetic_type(a, b).unwrap_or(self.type_of(a));
        let (a, b) = (self.convert(a, ty), self.convert(b, ty));
        let operands = [self.float_argument(a)?, b];
        if builtin == Builtin::Complex {
            let complex = self.unit.types.add(TypeKind::Complex(ty));
            return Some(self.builtin_node(builtin, &operands, complex, span));
        }
        let holds = self.builtin_node(builtin, &operands, Type::BOOL, span);
        Some(self.convert(holds, Type::INT))
    }

    pub(super) fn classify_float(
        &mut self,
        action: Action,
        arguments: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let count = if matches!(action, Action::FpClassify) { 6 } else { 1 };
        self.check_count(arguments.len(), count, false, span).then_some(())?;
        let mut value = arguments[count - 1];
        // The last argument of `fpclassify` is not promoted, as that would make a subnormal normal.
        if let (Action::FpClassify, ExprKind::Cast(CastKind::Convert, inner)) =
            (action, self.unit[value].kind)
            && !self.unit[value].flags.contains(ExprFlags::EXPLICIT)
            && self.unit.types.is_float(self.type_of(inner))
        {
            value = inner;
        }
        let value = self.float_argument(value)?;
        let value = self.share(value);
        let is_in = |this: &mut Self, mask| {
            let mask = this.integer(mask, Type::INT, span);
            this.intrinsic(Intrinsic::IsFpClass, &[value, mask], Type::BOOL, span)
        };
        let result = match action {
            Action::Class(mask) => is_in(self, mask),
            Action::InfinitySign => {
                let [minus, plus, zero] = [-1, 1, 0].map(|it| self.integer(it, Type::INT, span));
                let is_negative = self.builtin_node(Builtin::SignBit, &[value], Type::BOOL, span);
                let (sign, is_infinite) =
                    (self.conditional(is_negative, Some(minus), plus, span), is_in(self, INFINITE));
                self.conditional(is_infinite, Some(sign), zero, span)
            }
            _ => [NAN, INFINITE, NORMAL, SUBNORMAL].into_iter().zip(arguments).rfold(
                arguments[4],
                |rest, (mask, &answer)| {
                    let holds = is_in(self, mask);
                    self.conditional(holds, Some(answer), rest, span)
                },
            ),
        };
        Some(self.convert(result, Type::INT))
    }

    /// An infinity, or a NaN whose payload a string gives.
    pub(super) fn special_float(
        &mut self,
        action: Action,
        arguments: &[ExprId],
        call: Call,
    ) -> Option<ExprId> {
        let TypeKind::Float(kind) = self.kind(call.result) else { return None };
        let Action::Nan { is_signalling } = action else {
            return Some(self.float(float::infinity(kind), call.result, call.span));
        };
        let payload =
            self.string_text(arguments[0]).and_then(|text| match str::from_utf8(text).ok()? {
                "" => Some(0),
                text if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) => {
                    u128::from_str_radix(digits, 16).ok()
                }
                text => u128::from_str_radix(text, if text.starts_with('0') { 8 } else { 10 }).ok(),
            });
        Some(match payload {
            Some(payload) => {
                self.float(float::nan(kind, is_signalling, payload), call.result, call.span)
            }
            None => {
                self.facts[call.callee].is_call_only = false;
                self.plain_call(call, arguments)
            }
        })
    }
}
