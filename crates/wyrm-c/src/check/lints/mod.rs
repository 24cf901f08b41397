//! Warnings about code that is valid and probably wrong.
//!
//! Each stays silent where it is in doubt. In particular, what a macro wrote is left alone, since
//! macros make constant conditions and unused values on purpose.

mod flow;
mod format;

use wyrm_ir::Int;
use wyrm_preprocess::{Name, Span, Warning};

use super::Checker;
use crate::ast::{
    BinaryOp, CastKind, Definition, ExprFlags, ExprId, ExprKind, Linkage, LocalFlags, LocalId,
    Switch, SymbolFlags, SymbolId, UnaryOp,
};
use crate::eval;
use crate::types::{Length, Type, TypeKind};

/// How far into an operand a lint looks.
const MAX_DEPTH: u32 = 4;

/// Expressions.
impl Checker<'_, '_> {
    fn is_from_macro(&self, span: Span) -> bool {
        self.preprocessor.session.sources.invocation(span).is_some()
    }

    /// The value of a number that is spelt out where it is evaluated.
    #[inline]
    fn written_number(&self, expr: ExprId) -> Option<i128> {
        let value = self.literal(expr)?;
        (self.unevaluated + self.dead_branches == 0 && !self.is_from_macro(self.span_of(expr)))
            .then(|| self.exact(value, self.type_of(expr)))
    }

    pub(crate) fn lint_constant_conversion(&mut self, value: ExprId, to: Type) {
        if let ExprKind::Int(raw) = self.unit[value].kind
            && let Some(int) = self
                .unit
                .types
                .int(to)
                .filter(|int| (8..64).contains(&int.bits) && raw >> int.bits != 0)
            && let Some(number @ 0..) = self.written_number(value)
        {
            let changed = self.exact(Int::new(int.bits.into(), number as u128), to);
            let (from, to) = (self.show(self.type_of(value)), self.show(to));
            let message = format!(
                "implicit conversion from {from} to {to} changes value from {number} to {changed}"
            );
            self.warn(Warning::ConstantConversion, self.span_of(value), message);
        }
    }

    pub(crate) fn lint_cast(&mut self, value: ExprId, to: Type, span: Span) {
        let from = self.type_of(value);
        let is_narrow = |int: crate::types::IntType| (8..64).contains(&int.bits);
        let (warning, message) = match (self.kind(from), self.kind(to)) {
            (TypeKind::Pointer(_), TypeKind::Int(int)) if is_narrow(int) => (
                Warning::PointerToIntCast,
                format!("cast to smaller integer type {} from {}", self.show(to), self.show(from)),
            ),
            (TypeKind::Int(int), TypeKind::Pointer(_))
                if is_narrow(int) && eval::constant(&self.unit, value).is_none() =>
            {
                (
                    Warning::IntToPointerCast,
                    format!(
                        "cast to {} from smaller integer type {}",
                        self.show(to),
                        self.show(from)
                    ),
                )
            }
            _ => return,
        };
        self.warn(warning, span, message);
    }

    #[inline]
    pub(crate) fn lint_operands(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        common: Type,
        span: Span,
    ) {
        use BinaryOp::*;
        let TypeKind::Int(int) = self.kind(common) else { return };
        let (warning, message) = match op {
            _ if op.is_comparison() && !int.is_signed && self.may_warn(Warning::SignCompare) => {
                return self.lint_signs(op, [left, right], common, span);
            }
            Divide if self.written_number(right) == Some(0) => {
                (Warning::DivisionByZero, "division by zero is undefined")
            }
            Remainder if self.written_number(right) == Some(0) => {
                (Warning::DivisionByZero, "remainder by zero is undefined")
            }
            ShiftLeft | ShiftRight => match self.written_number(right) {
                Some(..0) => (Warning::ShiftCountNegative, "shift count is negative"),
                Some(count) if count >= int.bits.into() => {
                    (Warning::ShiftCountOverflow, "shift count >= width of type")
                }
                _ => return,
            },
            _ => return,
        };
        self.warn(warning, span, message);
    }

    fn lint_signs(&mut self, op: BinaryOp, [left, right]: [ExprId; 2], common: Type, span: Span) {
        let (signed, unsigned) = if self.unit.types.is_signed(self.type_of(left)) {
            (left, right)
        } else {
            (right, left)
        };
        // A negative number can only equal an unsigned one that has the top bit.
        let may_be_large = self.is_unknown(unsigned)
            && self.unit.types.size(self.type_of(unsigned)) == self.unit.types.size(common);
        let is_equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        if self.unevaluated + self.dead_branches == 0
            && self.may_be_negative(signed, MAX_DEPTH)
            && (may_be_large || !is_equality)
        {
            let [a, b] = [left, right].map(|it| self.show(self.type_of(it)));
            self.warn(
                Warning::SignCompare,
                span,
                format!("comparison of integers of different signs: {a} and {b}"),
            );
        }
    }

    /// Whether nothing but its type says what an expression's value can be.
    fn is_unknown(&self, expr: ExprId) -> bool {
        matches!(self.unit[expr].kind, ExprKind::Cast(CastKind::Load, _) | ExprKind::Call(..))
            && matches!(self.kind(self.type_of(expr)), TypeKind::Int(_))
            && self.bit_field_of(expr).is_none()
            && eval::constant(&self.unit, expr).is_none()
    }

    fn may_be_negative(&self, expr: ExprId, depth: u32) -> bool {
        match self.unit[expr].kind {
            _ if depth == 0 || !self.unit.types.is_signed(self.type_of(expr)) => false,
            ExprKind::Int(value) => (value as i64) < 0,
            ExprKind::Binary(
                BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply,
                left,
                right,
            ) => [left, right]
                .iter()
                .any(|&it| self.literal(it).is_none() && self.may_be_negative(it, depth - 1)),
            _ => self.is_unknown(expr),
        }
    }

    /// One past the end is let through, as its address may be all that is wanted.
    pub(crate) fn lint_index(&mut self, base: ExprId, index: ExprId, span: Span) {
        if let TypeKind::Array(_, Length::Fixed(length @ 2..)) = self.kind(self.type_of(base))
            && let Some(number) =
                self.written_number(index).filter(|it| !(0..=length.into()).contains(it))
        {
            let side = if number < 0 { "before the beginning" } else { "past the end" };
            self.warn(
                Warning::ArrayBounds,
                span,
                format!("array index {number} is {side} of the array"),
            );
        }
    }

    pub(crate) fn lint_unused_value(&mut self, mut value: ExprId) {
        while let ExprKind::Binary(BinaryOp::Comma, _, right) = self.unit[value].kind {
            value = right;
        }
        let (expr, span) = (self.unit[value], self.span_of(value));
        let (warning, message) = match expr.kind {
            ExprKind::Assign(..) | ExprKind::Update { .. } => return,
            _ if matches!(self.kind(expr.ty), TypeKind::Void | TypeKind::Error) => return,
            ExprKind::Call(callee, _) => match self.unit[self.without_casts(callee)].kind {
                ExprKind::Symbol(id)
                    if self.unit[id].attributes.flags.contains(SymbolFlags::WARN_UNUSED_RESULT) =>
                {
                    (
                        Warning::UnusedResult,
                        "ignoring return value of function declared with 'warn_unused_result' attribute",
                    )
                }
                _ => return,
            },
            _ if self.is_from_macro(span) || self.unevaluated > 0 => return,
            ExprKind::Binary(BinaryOp::Equal, ..) => {
                (Warning::UnusedValue, "equality comparison result unused")
            }
            ExprKind::Binary(BinaryOp::LogicalAnd | BinaryOp::LogicalOr, ..) => return,
            ExprKind::Binary(..)
            | ExprKind::Unary(UnaryOp::Not | UnaryOp::Negate | UnaryOp::Complement, _) => {
                (Warning::UnusedValue, "expression result unused")
            }
            ExprKind::Int(_) | ExprKind::Cast(CastKind::Load | CastKind::Address, _)
                if !expr.flags.contains(ExprFlags::HAS_EFFECTS) =>
            {
                (Warning::UnusedValue, "expression result unused")
            }
            _ => return,
        };
        self.warn(warning, span, message);
    }

    pub(crate) fn lint_returned_address(&mut self, mut value: ExprId) {
        while let ExprKind::Cast(kind, operand) = self.unit[value].kind
            && self.unit.types.pointee(self.type_of(value)).is_some()
        {
            match (kind, self.unit[self.whole_object(operand)].kind) {
                (CastKind::Convert, _) => value = operand,
                (CastKind::Address, ExprKind::Local(id)) => {
                    let name = self.quote(self.unit[id].name);
                    let message = format!(
                        "address of stack memory associated with local variable {name} returned"
                    );
                    self.warn(Warning::ReturnStackAddress, self.span_of(value), message);
                    return;
                }
                _ => return,
            }
        }
    }

    /// The enumerators that a switch on an enumeration has no case for.
    fn missing_cases(&self, switch: &Switch) -> Option<Vec<Name>> {
        let value = match self.unit[switch.value].kind {
            ExprKind::Cast(CastKind::Convert, inner)
                if !self.unit[switch.value].flags.contains(ExprFlags::EXPLICIT) =>
            {
                inner
            }
            _ => switch.value,
        };
        let (ty, promoted) = (self.type_of(value), self.type_of(switch.value));
        let TypeKind::Enum(id) = self.kind(ty) else { return None };
        let is_missing = |value: Int| {
            let value = self.exact(value, ty);
            let next = switch.cases.partition_point(|case| self.exact(case.high, promoted) < value);
            switch.cases.get(next).is_none_or(|case| self.exact(case.low, promoted) > value)
        };
        Some(
            self.unit.types[id]
                .enumerators
                .iter()
                .filter(|it| is_missing(it.1))
                .map(|it| it.0)
                .collect(),
        )
    }

    pub(crate) fn lint_switch(&mut self, switch: &Switch) {
        const MOST_NAMED: usize = 3;
        if switch.default.is_none()
            && self.may_warn(Warning::Switch)
            && let Some(missing) = self.missing_cases(switch).filter(|it| !it.is_empty())
        {
            let names: Vec<_> = missing.iter().take(MOST_NAMED).map(|&it| self.quote(it)).collect();
            let (plural, more) = (
                if names.len() > 1 { "s" } else { "" },
                if missing.len() > MOST_NAMED { ", ..." } else { "" },
            );
            let message = format!(
                "enumeration value{plural} {}{more} not handled in switch",
                names.join(", ")
            );
            self.warn(Warning::Switch, self.span_of(switch.value), message);
        }
    }
}

/// Declarations.
impl Checker<'_, '_> {
    fn warn_of_unused(&mut self, warning: Warning, what: &str, name: Name, span: Span) {
        if name != Name::EMPTY && self.may_warn(warning) && !self.session().has_errors() {
            self.warn(warning, span, format!("unused {what} {}", self.quote(name)));
        }
    }

    pub(crate) fn lint_unused_local(&mut self, id: LocalId) {
        let local = &self.unit[id];
        if !local.flags.intersects(LocalFlags::REFERENCED | LocalFlags::PARAMETER)
            && local.cleanup.is_none()
        {
            self.warn_of_unused(Warning::UnusedVariable, "variable", local.name, local.span);
        }
    }

    pub(crate) fn lint_unused_parameters(
        &mut self,
        function: SymbolId,
        parameters: impl Iterator<Item = LocalId>,
    ) {
        if self.unit[function].attributes.flags.contains(SymbolFlags::NAKED) {
            return;
        }
        for id in parameters {
            if !self.unit[id].flags.contains(LocalFlags::REFERENCED) {
                self.warn_of_unused(
                    Warning::UnusedParameter,
                    "parameter",
                    self.unit[id].name,
                    self.unit[id].span,
                );
            }
        }
    }

    pub(crate) fn lint_unused_symbol(&mut self, id: SymbolId) {
        let (symbol, sources) = (&self.unit[id], &self.preprocessor.session.sources);
        let excuses =
            SymbolFlags::UNUSED | SymbolFlags::USED | SymbolFlags::RETAIN | SymbolFlags::INLINE;
        if symbol.is_referenced
            || !matches!(symbol.linkage, Linkage::Internal | Linkage::None)
            || symbol.attributes.flags.intersects(excuses)
            || symbol.attributes.constructor.or(symbol.attributes.destructor).is_some()
        {
            return;
        }
        let is_constant = symbol.linkage == Linkage::Internal
            && self.unit.types.innermost_element(symbol.ty).is_const();
        let (warning, what) = match symbol.definition {
            Definition::Function(_) => (Warning::UnusedFunction, "function"),
            Definition::Object(_)
                if symbol.linkage == Linkage::Internal && !sources.is_in_main_file(symbol.span) =>
            {
                return;
            }
            Definition::Object(_) if is_constant => (Warning::UnusedConstVariable, "variable"),
            Definition::Object(_) => (Warning::UnusedVariable, "variable"),
            _ => return,
        };
        self.warn_of_unused(warning, what, symbol.name, symbol.span);
    }
}
