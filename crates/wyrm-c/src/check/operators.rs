//! Unary, binary, conditional and assignment operators.

use wyrm_preprocess::{Name, Span, Warning};

use super::conversions::Purpose;
use super::{Checker, ERROR};
use crate::ast::{BinaryOp, CastKind, ExprFlags, ExprId, ExprKind, UnaryOp};
use crate::eval;
use crate::types::{Qualifiers, Type, TypeKind};

impl Checker<'_, '_> {
    /// `-`, `~` and `!`, or `+` if there is no `op`.
    pub fn unary(&mut self, op: Option<UnaryOp>, operand: ExprId, span: Span) -> ExprId {
        let value = self.value(operand);
        if op == Some(UnaryOp::Not) && self.is_opencl_vector(self.type_of(value)) {
            return self.against_zero(BinaryOp::Equal, value, span);
        }
        let (types, ty) = (&self.unit.types, self.type_of(value));
        let is_valid = match op {
            Some(UnaryOp::Not) => types.is_scalar(ty),
            Some(UnaryOp::Complement) => {
                types.is_integer(types.scalar_of(ty))
                    || matches!(types.kind(ty), TypeKind::Complex(_))
            }
            _ => types.is_arithmetic(types.scalar_of(ty)),
        };
        if !is_valid {
            return self.fail_on(span, "invalid argument type {} to unary expression", ty);
        }
        let is_not = op == Some(UnaryOp::Not);
        let value = if is_not { value } else { self.promote(value) };
        let Some(op) = op else { return value };
        let ty = if is_not { Type::INT } else { self.type_of(value) };
        let node = self.node(ExprKind::Unary(op, value), ty, self.inherited(value), span);
        if self.literal(value).is_some() { self.fold(node) } else { node }
    }

    #[inline]
    fn binary_node(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        ty: Type,
        span: Span,
    ) -> ExprId {
        if let (ExprKind::Int(_), ExprKind::Int(_)) = (self.unit[left].kind, self.unit[right].kind)
            && let (Some(a), Some(b)) = (self.literal(left), self.literal(right))
            && let Some(result) =
                eval::integer_binary(op, a, b, self.unit.types.is_signed(self.type_of(left)))
        {
            let kind = self.integer_kind(result, ty);
            return self.node(kind, ty, ExprFlags::empty(), span);
        }
        let flags = self.inherited(left) | self.inherited(right);
        let node = self.node(ExprKind::Binary(op, left, right), ty, flags, span);
        let is_wide = matches!(self.unit[left].kind, ExprKind::Number(_)) && op != BinaryOp::Comma;
        if is_wide && self.literal(left).and(self.literal(right)).is_some() {
            self.fold(node)
        } else {
            node
        }
    }

    pub fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let (left, right) = (self.value(left), self.value(right));
        let (a, b) = (self.type_of(left), self.type_of(right));
        let result = match (op, self.kind(a), self.kind(b)) {
            (_, TypeKind::Error, _) | (_, _, TypeKind::Error) => return ERROR,
            (BinaryOp::Comma, ..) => Some(self.binary_node(op, left, right, b, span)),
            (BinaryOp::LogicalAnd | BinaryOp::LogicalOr, ..) => self.logical(op, left, right, span),
            (_, TypeKind::Pointer(_) | TypeKind::NullPointer, _)
            | (_, _, TypeKind::Pointer(_) | TypeKind::NullPointer) => {
                if op.is_comparison() {
                    self.pointer_comparison(op, left, right, span)
                } else {
                    self.pointer_arithmetic(op, left, right, span)
                }
            }
            _ => self.arithmetic(op, left, right, span),
        };
        result.unwrap_or_else(|| self.invalid_operands(a, b, span))
    }

    #[cold]
    fn invalid_operands(&mut self, a: Type, b: Type, span: Span) -> ExprId {
        self.fail(
            span,
            format!(
                "invalid operands to binary expression ({} and {})",
                self.show(a),
                self.show(b)
            ),
        )
    }

    fn logical(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> Option<ExprId> {
        if [left, right].iter().any(|&it| self.is_opencl_vector(self.type_of(it))) {
            return self.vector_logic(op, [left, right], span);
        } else if ![left, right].iter().all(|&it| self.unit.types.is_scalar(self.type_of(it))) {
            return None;
        }
        let truth = |expr| self.literal_truth(expr);
        let known = match truth(left) {
            Some(first) if first != (op == BinaryOp::LogicalOr) => truth(right),
            first => first.filter(|_| !self.unit[right].flags.contains(ExprFlags::HAS_LABEL)),
        };
        Some(match known {
            Some(holds) => self.integer(holds.into(), Type::INT, span),
            None => self.binary_node(op, left, right, Type::INT, span),
        })
    }

    fn arithmetic(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let common = self.operation_type(op, left, right)?;
        let right = self.shift_amount(op, right, common, span);
        self.lint_operands(op, left, right, common, span);
        let (left, right) = (self.operand(op, left, common), self.right_operand(op, right, common));
        if self.has_excess_precision(common) && !op.is_comparison() {
            let (left, right) = (self.widened(left), self.widened(right));
            let exact = self.binary_node(op, left, right, Type::FLOAT, span);
            return Some(self.convert(exact, common));
        }
        let ty = match self.kind(common) {
            _ if !op.is_comparison() => common,
            TypeKind::Vector(lane, count) => {
                let lane = match self.unit.types.size(lane) {
                    1 => Type::CHAR,
                    size => self.unit.types.integer_of_size(size, true)?,
                };
                self.unit.types.add(TypeKind::Vector(lane, count))
            }
            _ => Type::INT,
        };
        Some(self.binary_node(op, left, right, ty, span))
    }

    /// The right operand of `op`. OpenCL shifts by the amount modulo the width.
    #[inline]
    fn shift_amount(&mut self, op: BinaryOp, amount: ExprId, shifted: Type, span: Span) -> ExprId {
        if !self.options.is_opencl() || !matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) {
            return amount;
        }
        let width = 8 * self.unit.types.size(self.unit.types.scalar_of(shifted));
        let mask = self.integer(width as i64 - 1, Type::INT, span);
        self.binary(BinaryOp::And, amount, mask, span)
    }

    /// As in clang, arithmetic on 16-bit floats is done in `float` and rounded once at its end.
    fn has_excess_precision(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Float(kind) if kind.bits() == 16)
            && !self.options.has_no_excess_precision
    }

    /// A 16-bit float as a `float`, without the rounding that an operator has just added.
    fn widened(&mut self, value: ExprId) -> ExprId {
        let node = self.unit[value];
        match node.kind {
            ExprKind::Cast(CastKind::Convert, exact)
                if self.type_of(exact) == Type::FLOAT
                    && !node.flags.contains(ExprFlags::EXPLICIT) =>
            {
                exact
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.widened(operand);
                self.unary(Some(op), operand, node.span)
            }
            _ => self.convert(value, Type::FLOAT),
        }
    }

    /// The type in which an operator works on numbers or vectors, if it can.
    pub(super) fn operation_type(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Option<Type> {
        use BinaryOp::*;
        let (a, b) = (self.promoted_type(left), self.promoted_type(right));
        let is_shift = matches!(op, ShiftLeft | ShiftRight);
        let common = match (self.kind(a), self.kind(b)) {
            (TypeKind::Int(_), TypeKind::Int(_)) => {
                return Some(if is_shift { a } else { self.unit.types.common_real_type(a, b) });
            }
            (TypeKind::Vector(_, m), TypeKind::Vector(_, n)) if is_shift => {
                Some(a).filter(|_| m == n)?
            }
            (TypeKind::Vector(..), TypeKind::Vector(..)) if self.options.is_opencl() => {
                Some(a).filter(|_| self.are_same_vectors(a, b))?
            }
            (TypeKind::Vector(..), TypeKind::Vector(..)) => {
                Some(a).filter(|_| self.unit.types.size(a) == self.unit.types.size(b))?
            }
            (TypeKind::Vector(lane, _), _) => {
                Some(a).filter(|_| self.fits_lane(right, lane, is_shift))?
            }
            (_, TypeKind::Vector(lane, _)) => {
                Some(b).filter(|_| self.fits_lane(left, lane, false))?
            }
            _ => self.common_arithmetic_type(left, right)?,
        };
        let types = &self.unit.types;
        let is_valid = match op {
            Add | Subtract | Multiply | Divide | Equal | NotEqual => true,
            _ if matches!(types.kind(common), TypeKind::Complex(_)) => false,
            _ => {
                op.is_comparison() || [a, b].iter().all(|&it| types.is_integer(types.scalar_of(it)))
            }
        };
        is_valid.then_some(common)
    }

    /// Whether a scalar can be spread over the lanes of a vector without losing its value.
    fn fits_lane(&self, scalar: ExprId, lane: Type, is_shift_count: bool) -> bool {
        let (types, ty) = (&self.unit.types, self.type_of(scalar));
        let ranks_lower = self.options.is_opencl() && types.is_float(lane) && types.is_integer(ty);
        let is_small = is_shift_count || ranks_lower || types.size(ty) <= types.size(lane);
        (types.is_integer(ty) || types.is_float(ty) && types.is_float(lane))
            && (is_small || eval::constant(&self.unit, scalar).is_some())
    }

    /// The usual arithmetic conversions.
    pub(super) fn common_arithmetic_type(&mut self, left: ExprId, right: ExprId) -> Option<Type> {
        let (a, b) = (self.promoted_type(left), self.promoted_type(right));
        let types = &mut self.unit.types;
        if !types.is_arithmetic(a) || !types.is_arithmetic(b) {
            return None;
        }
        let (x, y) = (types.scalar_of(a), types.scalar_of(b));
        let real = types.common_real_type(x, y);
        Some(if (x, y) == (a, b) { real } else { types.add(TypeKind::Complex(real)) })
    }

    #[inline]
    fn operand(&mut self, op: BinaryOp, value: ExprId, common: Type) -> ExprId {
        let types = &self.unit.types;
        match types.kind(common) {
            TypeKind::Vector(..) => self.convert_to_vector(value, common),
            TypeKind::Complex(part)
                if types.is_float(part)
                    && !op.is_comparison()
                    && !matches!(types.kind(self.type_of(value)), TypeKind::Complex(_)) =>
            {
                self.convert(value, part)
            }
            _ => self.convert(value, common),
        }
    }

    #[inline]
    fn right_operand(&mut self, op: BinaryOp, value: ExprId, common: Type) -> ExprId {
        match (op, self.kind(common), self.kind(self.type_of(value))) {
            (BinaryOp::ShiftLeft | BinaryOp::ShiftRight, TypeKind::Int(_), _) => {
                self.promote(value)
            }
            (BinaryOp::ShiftLeft | BinaryOp::ShiftRight, _, TypeKind::Vector(..)) => {
                self.convert(value, common)
            }
            _ => self.operand(op, value, common),
        }
    }

    /// Makes an integer as wide as a pointer.
    pub(super) fn element_count(&mut self, value: ExprId) -> Option<ExprId> {
        let is_signed = self.unit.types.int(self.type_of(value))?.is_signed;
        Some(self.convert(value, if is_signed { Type::PTRDIFF } else { Type::SIZE }))
    }

    /// Reports a pointer whose elements have no size.
    pub(super) fn check_stride(&mut self, pointer: Type, span: Span) {
        let pointee = self.unit.types.pointee(pointer).unwrap_or(Type::ERROR);
        match self.kind(pointee) {
            _ if self.unit.types.is_complete(pointee) => {}
            TypeKind::Void | TypeKind::Function(_) => {
                self.extension(span, "arithmetic on a pointer to void or to a function")
            }
            _ => {
                _ = self.fail_on(span, "arithmetic on a pointer to an incomplete type {}", pointee)
            }
        }
    }

    fn pointer_arithmetic(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let [a, b] = [left, right].map(|it| self.unit.types.pointee(self.type_of(it)));
        let (op, pointer, other) = match (op, a, b) {
            (BinaryOp::Add, Some(_), None) => {
                (BinaryOp::PointerAdd, left, self.element_count(right)?)
            }
            (BinaryOp::Add, None, Some(_)) => {
                (BinaryOp::PointerAdd, right, self.element_count(left)?)
            }
            (BinaryOp::Subtract, Some(_), None) => {
                (BinaryOp::PointerSubtract, left, self.element_count(right)?)
            }
            (BinaryOp::Subtract, Some(a), Some(b)) if self.unit.types.are_alike(a, b) => {
                let [left, right] = self.in_common_space([left, right])?;
                (BinaryOp::PointerDifference, left, right)
            }
            _ => return None,
        };
        let ty = self.type_of(pointer);
        self.check_stride(ty, span);
        Some(self.binary_node(
            op,
            pointer,
            other,
            if op == BinaryOp::PointerDifference { Type::PTRDIFF } else { ty },
            span,
        ))
    }

    fn pointer_comparison(
        &mut self,
        op: BinaryOp,
        mut left: ExprId,
        mut right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        use TypeKind::{NullPointer, Pointer};
        let (types, a, b) = (&self.unit.types, self.type_of(left), self.type_of(right));
        let is_equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        let flaw = match (types.kind(a), types.kind(b)) {
            (Pointer(x), Pointer(y)) => (!(types.are_alike(x, y)
                || is_equality && (types.is_void(x) || types.is_void(y))))
            .then_some((
                Warning::CompareDistinctPointerTypes,
                "comparison of distinct pointer types",
            )),
            (NullPointer, _) | (_, NullPointer) if !is_equality => return None,
            (Pointer(_) | NullPointer, _) if self.is_null_constant(right) => None,
            (_, Pointer(_) | NullPointer) if self.is_null_constant(left) => None,
            (Pointer(_), _) | (_, Pointer(_)) if types.is_integer(a) || types.is_integer(b) => {
                Some((Warning::PointerIntegerCompare, "comparison between pointer and integer"))
            }
            _ => return None,
        };
        if let Some((warning, message)) = flaw {
            self.warn(warning, span, format!("{message} ({} and {})", self.show(a), self.show(b)));
        }
        if self.unit.types.is_integer(a) {
            left = self.convert(left, b);
        } else if self.unit.types.is_integer(b) {
            right = self.convert(right, a);
        } else if self.options.is_opencl() {
            [left, right] = self.in_common_space([left, right])?;
        }
        Some(self.binary_node(op, left, right, Type::INT, span))
    }

    /// Without `then` it is GNU's `condition ?: otherwise`.
    pub fn conditional(
        &mut self,
        condition: ExprId,
        then: Option<ExprId>,
        otherwise: ExprId,
        span: Span,
    ) -> ExprId {
        if self.is_opencl_vector(self.type_of(condition))
            && let Some(then) = then
        {
            return self.vector_choice(condition, [then, otherwise], span);
        }
        let mut condition = self
            .scalar_value(condition, "used type {} where arithmetic or pointer type is required");
        let known = self.literal_truth(condition);
        if then.is_none() && known.is_none() {
            condition = self.share(condition);
        }
        let (then, otherwise) = (self.value(then.unwrap_or(condition)), self.value(otherwise));
        if [condition, then, otherwise]
            .iter()
            .any(|&it| self.kind(self.type_of(it)) == TypeKind::Error)
        {
            return ERROR;
        }
        let Some(ty) = self.conditional_type(then, otherwise, span) else {
            let [a, b] = [then, otherwise].map(|it| self.show(self.type_of(it)));
            return self.fail(span, format!("incompatible operand types ({a} and {b})"));
        };
        let [then, otherwise] = [then, otherwise].map(|value| match self.kind(ty) {
            kind if kind == self.kind(self.type_of(value)) => value,
            TypeKind::Void => self.cast_node(CastKind::Discard, value, ty),
            TypeKind::Vector(..) => self.convert_to_vector(value, ty),
            _ => self.convert(value, ty),
        });
        let flags = self.inherited(condition) | self.inherited(then) | self.inherited(otherwise);
        match known.map(|holds| if holds { then } else { otherwise }) {
            Some(chosen)
                if self.literal(chosen).is_some() && !flags.contains(ExprFlags::HAS_LABEL) =>
            {
                chosen
            }
            _ => self.node(ExprKind::Conditional(condition, then, otherwise), ty, flags, span),
        }
    }

    fn conditional_type(&mut self, then: ExprId, otherwise: ExprId, span: Span) -> Option<Type> {
        use TypeKind::*;
        let (a, b) = (self.type_of(then), self.type_of(otherwise));
        let (ty, warning, what) = match (self.kind(a), self.kind(b)) {
            (Void, _) | (_, Void) => return Some(Type::VOID),
            (Record(x), Record(y)) => return (x == y).then_some(a),
            (Vector(..), Vector(..)) if self.options.is_opencl() => {
                return self.are_same_vectors(a, b).then_some(a);
            }
            (Vector(..), _) | (_, Vector(..)) if self.options.is_opencl() => {
                return self.operation_type(BinaryOp::Add, then, otherwise);
            }
            (Vector(..), Vector(..)) => {
                return (self.unit.types.size(a) == self.unit.types.size(b)).then_some(a);
            }
            (Pointer(_), _) if self.is_null_constant(otherwise) => return Some(a),
            (_, Pointer(_) | NullPointer) if self.is_null_constant(then) => return Some(b),
            (NullPointer, _) if self.is_null_constant(otherwise) => return Some(a),
            (Pointer(_), Pointer(_)) if self.common_space(a, b).is_none() => return None,
            (Pointer(x), Pointer(y)) => match self.common_pointee(x, y) {
                Some(pointee) => return self.pointer_in_common(pointee, a, b),
                None => (
                    self.pointer_in_common(Type::VOID, a, b)?,
                    Warning::PointerTypeMismatch,
                    "pointer type mismatch",
                ),
            },
            (Pointer(_), Int(_) | Enum(_)) | (Int(_) | Enum(_), Pointer(_)) => {
                let pointer = if self.unit.types.is_integer(a) { b } else { a };
                (
                    pointer,
                    Warning::ConditionalTypeMismatch,
                    "pointer/integer type mismatch in conditional expression",
                )
            }
            _ => return self.common_arithmetic_type(then, otherwise),
        };
        self.warn(warning, span, format!("{what} ({} and {})", self.show(a), self.show(b)));
        Some(ty)
    }

    fn common_pointee(&mut self, a: Type, b: Type) -> Option<Type> {
        let types = &mut self.unit.types;
        let [first, second] = [a, b].map(|it| types.innermost_element(it).qualifiers());
        let qualifiers = (first | second) - Qualifiers::SPACE;
        if types.is_void(a) || types.is_void(b) {
            return Some(Type::VOID.with(qualifiers - Qualifiers::ATOMIC));
        }
        let pointee = types.are_alike(a, b).then(|| types.composite(a, b))?;
        Some(types.qualify(pointee, qualifiers))
    }

    /// The unqualified type of a modifiable lvalue. Anything else is reported.
    pub(super) fn assignable_type(&mut self, target: ExprId, span: Span) -> Option<Type> {
        let ty = self.type_of(target);
        let message = match self.kind(ty) {
            TypeKind::Error => return None,
            _ if !self.is_lvalue(target) => "expression is not assignable",
            TypeKind::Array(..) => "array type {} is not assignable",
            TypeKind::Function(_) => "non-object type {} is not assignable",
            _ if ty.is_const() => match self.unit[target].kind {
                ExprKind::Local(id) => &self.read_only_message(self.unit[id].name),
                ExprKind::Symbol(id) => &self.read_only_message(self.unit[id].name),
                _ => "cannot assign to an object with const-qualified type {}",
            },
            TypeKind::Record(id) if self.unit.types[id].has_const_member => {
                "cannot assign to an object of type {}, which has a const-qualified member"
            }
            _ if !self.unit.types.is_complete(ty) => "incomplete type {} is not assignable",
            _ => return Some(ty.unqualified()),
        };
        self.fail_on(span, message, ty);
        None
    }

    fn read_only_message(&self, name: Name) -> String {
        format!("cannot assign to variable {} with const-qualified type {{}}", self.quote(name))
    }

    pub fn assign(&mut self, target: ExprId, value: ExprId, span: Span) -> ExprId {
        let Some(ty) = self.assignable_type(target, span) else { return ERROR };
        let value = self.convert_for(Purpose::Assignment, value, ty);
        let flags = self.inherited(target) | self.inherited(value) | ExprFlags::HAS_EFFECTS;
        self.node(ExprKind::Assign(target, value), ty, flags, span)
    }

    /// `target op= value`
    pub fn update(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        value: ExprId,
        yields_old_value: bool,
        span: Span,
    ) -> ExprId {
        let Some(ty) = self.assignable_type(target, span) else { return ERROR };
        let value = self.value(value);
        let other = self.type_of(value);
        let operation = match (op, self.kind(ty), self.kind(other)) {
            (_, _, TypeKind::Error) => return ERROR,
            (BinaryOp::Add | BinaryOp::Subtract, TypeKind::Pointer(_), _) => {
                self.check_stride(ty, span);
                let op = if op == BinaryOp::Add {
                    BinaryOp::PointerAdd
                } else {
                    BinaryOp::PointerSubtract
                };
                self.element_count(value).map(|count| (op, count, ty))
            }
            (_, kind, TypeKind::Vector(..)) if !matches!(kind, TypeKind::Vector(..)) => None,
            _ => self.operation_type(op, target, value).map(|common| {
                let value = self.shift_amount(op, value, common, span);
                self.lint_operands(op, target, value, common, span);
                let value = self.right_operand(op, value, common);
                if self.has_excess_precision(common) {
                    (op, self.widened(value), Type::FLOAT)
                } else {
                    (op, value, common)
                }
            }),
        };
        let Some((op, value, computation)) = operation else {
            return self.invalid_operands(ty, other, span);
        };
        let flags = self.inherited(target) | self.inherited(value) | ExprFlags::HAS_EFFECTS;
        self.node(
            ExprKind::Update { op, target, value, computation, yields_old_value },
            ty,
            flags,
            span,
        )
    }

    /// `++` if `op` adds, and `--` if it subtracts.
    pub fn increment(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        is_postfix: bool,
        span: Span,
    ) -> ExprId {
        let ty = self.type_of(target);
        if !self.unit.types.is_scalar(self.unit.types.scalar_of(ty)) {
            let verb = if op == BinaryOp::Add { "increment" } else { "decrement" };
            return self.fail_on(span, &format!("cannot {verb} value of type {{}}"), ty);
        }
        let one = self.integer(1, Type::INT, span);
        self.update(op, target, one, is_postfix, span)
    }
}
