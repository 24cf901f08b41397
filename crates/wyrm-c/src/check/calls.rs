//! Function calls.

use wyrm_preprocess::{Span, Warning};

use super::conversions::Purpose;
use super::{Checker, ERROR};
use crate::ast::{ExprFlags, ExprId, ExprKind, LocalFlags, SymbolFlags, SymbolId};
use crate::types::{FunctionType, Type, TypeKind};

impl Checker<'_, '_> {
    pub fn call(&mut self, callee: ExprId, arguments: &mut [ExprId]) -> ExprId {
        match self.unit[callee].kind {
            ExprKind::Symbol(id) if self.has_candidates(id) => {
                self.call_candidate(id, arguments, self.span_of(callee))
            }
            _ => self.call_chosen(callee, arguments),
        }
    }

    pub(super) fn call_chosen(&mut self, callee: ExprId, arguments: &mut [ExprId]) -> ExprId {
        if let ExprKind::Symbol(id) = self.unit[callee].kind
            && let Some(result) = self.call_builtin(id, arguments, self.span_of(callee))
        {
            return result;
        }
        let (pointer, span) = (self.value(callee), self.span_of(callee));
        let ty = self.type_of(pointer);
        let Some(function) =
            self.unit.types.pointee(ty).and_then(|it| self.unit.types.function(it))
        else {
            return self.fail_on(
                span,
                "called object type {} is not a function or function pointer",
                ty,
            );
        };
        if !self.convert_arguments(function, arguments, span) {
            return ERROR;
        }
        if let ExprKind::Symbol(id) = self.unit[callee].kind {
            self.lint_call(id, arguments);
        }
        self.call_node(pointer, function, arguments)
    }

    /// A call whose arguments are converted already.
    #[inline]
    pub(super) fn call_node(
        &mut self,
        pointer: ExprId,
        function: FunctionType,
        arguments: &[ExprId],
    ) -> ExprId {
        let (result, span) = (function.result.unqualified(), self.span_of(pointer));
        if !self.unit.types.is_complete(result) && !self.unit.types.is_void(result) {
            return self.fail_on(span, "calling a function with incomplete return type {}", result);
        }
        let mut flags = self.inherited(pointer) | ExprFlags::HAS_EFFECTS;
        flags.set(ExprFlags::NO_MERGE, self.is_declared_nomerge(pointer));
        flags.extend(arguments.iter().map(|&argument| self.inherited(argument)));
        let arguments = self.unit.expr_lists.add(arguments.iter().copied());
        self.node(ExprKind::Call(pointer, arguments), result, flags, span)
    }

    fn is_declared_nomerge(&self, mut callee: ExprId) -> bool {
        loop {
            callee = match self.unit[callee].kind {
                ExprKind::Cast(_, inner) | ExprKind::Dereference(inner) => inner,
                ExprKind::Symbol(id) => {
                    return self.unit[id].attributes.flags.contains(SymbolFlags::NO_MERGE);
                }
                ExprKind::Local(id) => return self.unit[id].flags.contains(LocalFlags::NO_MERGE),
                _ => return false,
            };
        }
    }

    /// Says whether there are as many arguments as are wanted, and reports it if not.
    pub(super) fn check_count(
        &mut self,
        have: usize,
        wanted: usize,
        is_variadic: bool,
        span: Span,
    ) -> bool {
        let is_right = have == wanted || is_variadic && have > wanted;
        if !is_right {
            let amount = if have < wanted { "few" } else { "many" };
            let bound = if is_variadic { "at least " } else { "" };
            self.error(
                span,
                format!(
                    "too {amount} arguments to function call, expected {bound}{wanted}, have {have}"
                ),
            );
        }
        is_right
    }

    /// Converts the arguments in place. False means that their number is wrong.
    pub(super) fn convert_arguments(
        &mut self,
        function: FunctionType,
        arguments: &mut [ExprId],
        span: Span,
    ) -> bool {
        let is_open = function.is_variadic || !function.has_prototype;
        if !self.check_count(arguments.len(), function.parameters.len(), is_open, span) {
            return false;
        }
        for (index, argument) in arguments.iter_mut().enumerate() {
            *argument = match self.unit.types[function.parameters].get(index) {
                Some(&parameter) => self.convert_for(Purpose::Argument, *argument, parameter),
                None => self.promote_argument(*argument),
            };
            if self.unit.types.is_void(self.type_of(*argument)) {
                *argument =
                    self.fail(self.span_of(*argument), "argument type 'void' is incomplete");
            }
        }
        true
    }

    fn promote_argument(&mut self, argument: ExprId) -> ExprId {
        let value = self.value(argument);
        let ty = match self.kind(self.type_of(value)) {
            TypeKind::NullPointer => Type::VOID_POINTER,
            TypeKind::Float(_) if !self.has_fp64() => Type::FLOAT,
            _ => self.unit.types.promote_argument(self.promoted_type(value)),
        };
        self.convert(value, ty)
    }

    pub(super) fn lint_call(&mut self, callee: SymbolId, arguments: &[ExprId]) {
        let attributes = &self.unit[callee].attributes;
        let (format, nonnull) = (attributes.format, attributes.nonnull);
        if let Some(format) = format {
            self.lint_format(format, arguments);
        }
        for (index, &argument) in
            arguments.iter().enumerate().take(64 - nonnull.leading_zeros() as usize)
        {
            let span = self.span_of(argument);
            let is_null = self.literal(self.without_casts(argument)).is_some_and(|it| it.is_zero());
            if nonnull >> index & 1 != 0
                && self.unevaluated + self.dead_branches == 0
                && is_null
                && self.unit.types.pointee(self.type_of(argument)).is_some()
            {
                self.warn(
                    Warning::NonNull,
                    span,
                    "null passed to a callee that requires a non-null argument",
                );
            }
        }
    }
}
