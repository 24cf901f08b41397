//! Finds functions whose end can be reached although they should return a value.

use wyrm_ir::Intrinsic;
use wyrm_preprocess::{Span, Warning};

use crate::ast::{BinaryOp, Builtin, ExprId, ExprKind, StmtId, StmtKind, SymbolFlags, SymbolId};
use crate::check::Checker;
use crate::eval;

impl Checker<'_, '_> {
    /// The body is the function's statements from `first` on, and `brace` is its end.
    pub(crate) fn lint_missing_return(&mut self, function: SymbolId, first: usize, brace: Span) {
        let body = &self.function.statements[first..];
        let ends_in_return =
            body.last().is_some_and(|&it| matches!(self.unit[it].kind, StmtKind::Return(_)));
        let result = self.unit.types.function(self.unit[function].ty).map(|it| it.result);
        if ends_in_return
            || result.is_none_or(|it| self.unit.types.is_void(it))
            || self.unit[function]
                .attributes
                .flags
                .intersects(SymbolFlags::NAKED | SymbolFlags::NO_RETURN)
            || self.preprocessor.session.has_errors()
            || self.preprocessor.session.severity(Warning::ReturnType, brace).is_none()
        {
            return;
        }
        let mut flow = Flow { checker: self, breaks: false, continues: false, returns: false };
        if flow.block(body, true) {
            let paths = if flow.returns { " in all control paths" } else { "" };
            self.warn(
                Warning::ReturnType,
                brace,
                format!("non-void function does not return a value{paths}"),
            );
        }
    }
}

/// Each method is told whether the start of its code can be reached, and says whether the end can.
struct Flow<'c, 'a, 'p> {
    checker: &'c Checker<'a, 'p>,
    /// Whether a `break` or a `continue` of the innermost loop or switch can be reached.
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Flow<'_, '_, '_> {
    fn block(&mut self, statements: &[StmtId], is_live: bool) -> bool {
        statements.iter().fold(is_live, |is_live, &statement| self.statement(statement, is_live))
    }

    fn may_be(&self, condition: ExprId, value: bool) -> bool {
        eval::truth(&self.checker.unit, condition) != Some(!value)
    }

    fn statement(&mut self, id: StmtId, is_live: bool) -> bool {
        let unit = &self.checker.unit;
        match unit[id].kind {
            StmtKind::Label(label) => {
                is_live || unit[label].is_used || unit[label].name == wyrm_preprocess::Name::EMPTY
            }
            _ if !is_live && !unit[id].has_label => false,
            StmtKind::Expr(expr) => self.expression(expr, is_live),
            StmtKind::Block(statements) => self.block(&unit[statements], is_live),
            StmtKind::Attributed(_, inner) => self.statement(inner, is_live),
            StmtKind::If { .. } => self.if_chain(id, is_live),
            StmtKind::Loop { condition, body, .. } => {
                let enters = is_live && condition.is_none_or(|it| self.may_be(it, true));
                let (repeats, breaks) = self.loop_body(body, enters);
                breaks || (is_live || repeats) && condition.is_some_and(|it| self.may_be(it, false))
            }
            StmtKind::DoWhile { body, condition } => {
                let (repeats, breaks) = self.loop_body(body, is_live);
                breaks || repeats && self.may_be(condition, false)
            }
            StmtKind::Switch(switch) => {
                let (switch, outer) = (&unit[switch], std::mem::take(&mut self.breaks));
                let ends = self.statement(switch.body, false);
                let is_covered = switch.default.is_some()
                    || self.checker.missing_cases(switch).is_some_and(|it| it.is_empty())
                    || self.checker.literal(switch.value).is_some();
                std::mem::replace(&mut self.breaks, outer) || ends || is_live && !is_covered
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => {
                *match unit[id].kind {
                    StmtKind::Break => &mut self.breaks,
                    StmtKind::Continue => &mut self.continues,
                    _ => &mut self.returns,
                } |= is_live;
                false
            }
            StmtKind::Goto(_) | StmtKind::ComputedGoto(_) => false,
            StmtKind::Empty
            | StmtKind::Declare(_)
            | StmtKind::Asm(_)
            | StmtKind::FloatPragmas(_) => is_live,
        }
    }

    fn if_chain(&mut self, mut id: StmtId, mut is_live: bool) -> bool {
        let mut ends = false;
        while let StmtKind::If { condition, then, otherwise } = self.checker.unit[id].kind {
            ends |= self.statement(then, is_live && self.may_be(condition, true));
            is_live &= self.may_be(condition, false);
            let Some(otherwise) = otherwise else { return ends || is_live };
            id = otherwise;
        }
        self.statement(id, is_live) || ends
    }

    /// Whether the body can get to the loop's condition, and whether it can break out.
    fn loop_body(&mut self, body: StmtId, is_live: bool) -> (bool, bool) {
        let (breaks, continues) =
            (std::mem::take(&mut self.breaks), std::mem::take(&mut self.continues));
        let ends = self.statement(body, is_live);
        (
            std::mem::replace(&mut self.continues, continues) || ends,
            std::mem::replace(&mut self.breaks, breaks),
        )
    }

    fn expression(&mut self, mut expr: ExprId, is_live: bool) -> bool {
        let unit = &self.checker.unit;
        let mut goes_on = is_live;
        loop {
            expr = match unit[expr].kind {
                ExprKind::Cast(_, operand) | ExprKind::Assign(_, operand) => operand,
                ExprKind::Binary(
                    op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr),
                    left,
                    right,
                ) if self
                    .checker
                    .literal(left)
                    .is_some_and(|it| it.is_zero() == (op == BinaryOp::LogicalOr)) =>
                {
                    right
                }
                ExprKind::Binary(BinaryOp::Comma, left, right) => {
                    goes_on &= self.expression(right, is_live);
                    left
                }
                ExprKind::Conditional(condition, then, otherwise) => {
                    let first = self.expression(then, goes_on && self.may_be(condition, true));
                    if first {
                        return true;
                    }
                    goes_on &= self.may_be(condition, false);
                    otherwise
                }
                ExprKind::Statements(statements, value) => {
                    let ends = self.block(&unit[statements], goes_on);
                    return value.map_or(ends, |it| self.expression(it, ends));
                }
                ExprKind::Call(callee, _) => return goes_on && !self.never_returns(callee),
                ExprKind::Builtin(
                    Builtin::Unreachable
                    | Builtin::VerboseTrap
                    | Builtin::FastFail
                    | Builtin::LongJump
                    | Builtin::Intrinsic(Intrinsic::Trap),
                    _,
                ) => return false,
                ExprKind::Builtin(Builtin::Intrinsic(Intrinsic::Assume), arguments) => {
                    return goes_on && self.may_be(unit[arguments][0], true);
                }
                _ => return goes_on,
            };
        }
    }

    fn never_returns(&self, callee: ExprId) -> bool {
        let unit = &self.checker.unit;
        let function = unit.types.pointee(unit[callee].ty).and_then(|it| unit.types.function(it));
        function.is_some_and(|it| it.is_noreturn)
            || matches!(unit[self.checker.without_casts(callee)].kind, ExprKind::Symbol(id)
                if unit[id].attributes.flags.contains(SymbolFlags::NO_RETURN))
    }
}
