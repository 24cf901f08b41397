//! Statements, and the rules for where a jump may go.

use wyrm_ir::Int;
use wyrm_preprocess::{Name, Span, Warning};

use super::conversions::Purpose;
use super::{Binding, Checker, Identifier, Namespace};
use crate::ast::{
    Case, CastKind, ExprFlags, ExprId, ExprKind, Guard, GuardId, Label, LabelId, LocalFlags,
    LocalId, Stmt, StmtAttributes, StmtId, StmtKind, Switch,
};
use crate::eval::{self, Constant};
use crate::list::List;
use crate::types::{Qualifiers, Type, TypeKind};

pub struct Jump {
    /// `None` for a computed `goto`.
    target: Option<LabelId>,
    guard: Option<GuardId>,
    span: Span,
}

pub struct OpenSwitch {
    value: ExprId,
    cases: Vec<Case>,
    default: Option<LabelId>,
    guard: Option<GuardId>,
    named_label_count: u32,
}

#[derive(Clone, Copy)]
pub struct OpenBlock {
    pub first_statement: usize,
    guard: Option<GuardId>,
    named_label_count: u32,
}

impl Checker<'_, '_> {
    #[inline]
    pub fn statement(&mut self, kind: StmtKind, span: Span) -> StmtId {
        let has = |id: StmtId| self.unit[id].has_label;
        let has_label = match kind {
            StmtKind::Label(_) => true,
            StmtKind::Block(list) => self.unit[list].iter().copied().any(has),
            StmtKind::If { then, otherwise, .. } => has(then) || otherwise.is_some_and(has),
            StmtKind::Loop { body, .. }
            | StmtKind::DoWhile { body, .. }
            | StmtKind::Attributed(_, body) => has(body),
            StmtKind::Expr(expr) => self.unit[expr].flags.contains(ExprFlags::HAS_LABEL),
            _ => false,
        };
        self.unit.stmts.push(Stmt { kind, has_label, span })
    }

    /// Adds a statement to the innermost open block.
    pub fn append(&mut self, kind: StmtKind, span: Span) {
        if let StmtKind::FloatPragmas(pragmas) = kind {
            self.function.has_strict_floats |= pragmas.is_strict == Some(true);
        }
        let id = self.statement(kind, span);
        self.append_statement(id);
    }

    #[inline]
    pub fn append_statement(&mut self, id: StmtId) {
        self.function.statements.push(id);
    }

    pub fn begin_block(&self) -> OpenBlock {
        let super::Function { ref statements, guard, named_label_count, .. } = self.function;
        OpenBlock { first_statement: statements.len(), guard, named_label_count }
    }

    fn close_block(&mut self, block: OpenBlock) -> List<StmtId> {
        while let Some(guard) = self.function.guard.filter(|&guard| Some(guard) != block.guard) {
            self.function.guard_ends[guard.0 as usize] = self.unit.guards.len() as u32;
            self.function.guard = self.unit[guard].outer;
        }
        let list =
            self.unit.stmt_lists.add(self.function.statements.drain(block.first_statement..));
        let has_label = self.unit[list].iter().any(|&id| self.unit[id].has_label);
        if has_label || self.may_warn(Warning::UnusedVariable) {
            for index in 0..list.len() {
                if let StmtKind::Declare(local) = self.unit[self.unit[list][index]].kind {
                    self.unit.locals[local].flags.set(LocalFlags::SPANS_LABEL, has_label);
                    self.lint_unused_local(local);
                }
            }
        }
        list
    }

    pub fn end_block(&mut self, block: OpenBlock, span: Span) -> StmtId {
        let list = self.close_block(block);
        self.statement(StmtKind::Block(list), span)
    }

    /// Ends a block that is not written in the source, and so is left out if it has one statement.
    pub fn end_implied_block(&mut self, block: OpenBlock, span: Span) -> StmtId {
        match self.function.statements[block.first_statement..] {
            [only]
                if !matches!(self.unit[only].kind, StmtKind::Declare(_))
                    && self.function.guard == block.guard =>
            {
                self.function.statements.pop();
                only
            }
            _ => self.end_block(block, span),
        }
    }

    pub fn begin_statement_expression(&mut self, span: Span) -> OpenBlock {
        self.extension(span, "a statement expression");
        let block = self.begin_block();
        self.open_guard(None, span);
        block
    }

    pub fn end_statement_expression(&mut self, block: OpenBlock, span: Span) -> ExprId {
        let statements = &self.function.statements[block.first_statement..];
        let last =
            statements.iter().rposition(|&id| !matches!(self.unit[id].kind, StmtKind::Empty));
        let value = last.and_then(|index| match self.unit[statements[index]].kind {
            StmtKind::Expr(value) => Some((index, value)),
            _ => None,
        });
        if let Some((index, _)) = value {
            self.function.statements.truncate(block.first_statement + index);
        }
        let (list, value) = (self.close_block(block), value.map(|(_, value)| value));
        let mut flags = match value {
            Some(value) if list.is_empty() => self.inherited(value),
            _ => ExprFlags::HAS_EFFECTS,
        };
        flags.set(ExprFlags::HAS_LABEL, self.function.named_label_count != block.named_label_count);
        let ty = value.map_or(Type::VOID, |value| self.type_of(value));
        self.node(ExprKind::Statements(list, value), ty, flags, span)
    }

    pub(super) fn open_guard(&mut self, local: Option<LocalId>, span: Span) -> GuardId {
        let outer = self.function.guard;
        let depth = outer.map_or(0, |outer| self.unit[outer].depth) + 1;
        let id = self.unit.guards.push(Guard { outer, depth, local, span });
        self.function.guard_ends.push(u32::MAX);
        self.function.guard = Some(id);
        id
    }

    /// An expression whose value is thrown away.
    pub fn discarded(&mut self, expr: ExprId) -> ExprId {
        let value = self.value(expr);
        self.lint_unused_value(value);
        value
    }

    pub fn condition(&mut self, expr: ExprId) -> ExprId {
        let node = self.unit[expr];
        if matches!(node.kind, ExprKind::Assign(..))
            && !node.flags.contains(ExprFlags::PARENTHESIZED)
        {
            let message = "using the result of an assignment as a condition without parentheses";
            self.warn(Warning::Parentheses, node.span, message)
                .note(node.span, "use '==' to turn this assignment into an equality comparison");
        }
        self.scalar_value(expr, "statement requires expression of scalar type ({} invalid)")
    }

    pub fn enter_loop(&mut self) {
        self.function.loop_depth += 1;
    }

    pub fn leave_loop(&mut self) {
        self.function.loop_depth -= 1;
    }

    pub fn break_statement(&mut self, span: Span) -> StmtKind {
        if self.function.loop_depth == 0 && self.function.switches.is_empty() {
            self.error(span, "'break' statement not in loop or switch statement");
        }
        StmtKind::Break
    }

    pub fn continue_statement(&mut self, span: Span) -> StmtKind {
        if self.function.loop_depth == 0 {
            self.error(span, "'continue' statement not in loop statement");
        }
        StmtKind::Continue
    }

    pub fn return_statement(&mut self, value: Option<ExprId>, span: Span) -> StmtKind {
        let result = self.function.result;
        let name = self.function.symbol.map_or(Name::EMPTY, |id| self.unit[id].name);
        StmtKind::Return(match (value, self.kind(result)) {
            (None, TypeKind::Void | TypeKind::Error) => None,
            (None, _) => {
                let message =
                    format!("non-void function {} should return a value", self.quote(name));
                self.warn(Warning::ReturnMismatch, span, message);
                None
            }
            (Some(expr), TypeKind::Void) => {
                let value = self.value(expr);
                if matches!(self.kind(self.type_of(value)), TypeKind::Void | TypeKind::Error) {
                    return StmtKind::Return(Some(value));
                }
                let message =
                    format!("void function {} should not return a value", self.quote(name));
                self.warn(Warning::ReturnMismatch, span, message);
                Some(self.cast_node(CastKind::Discard, value, Type::VOID))
            }
            (Some(expr), _) => {
                let value = self.convert_for(Purpose::Return, expr, result);
                self.lint_returned_address(value);
                Some(value)
            }
        })
    }

    pub fn attributed(
        &mut self,
        attributes: StmtAttributes,
        statement: StmtId,
        span: Span,
    ) -> StmtId {
        if attributes.contains(StmtAttributes::MUST_TAIL) && !self.is_tail_call(statement) {
            let needs = "the return of a call to a function of the caller's own type";
            self.error(span, format!("'musttail' needs {needs}, with no cleanup pending"));
        }
        if attributes.is_empty() {
            statement
        } else {
            self.statement(StmtKind::Attributed(attributes, statement), span)
        }
    }

    fn is_tail_call(&self, statement: StmtId) -> bool {
        let StmtKind::Return(Some(value)) = self.unit[statement].kind else { return false };
        let ExprKind::Call(callee, _) = self.unit[self.without_casts(value)].kind else {
            return false;
        };
        let types = &self.unit.types;
        let callee = types.pointee(self.type_of(callee)).unwrap_or(Type::ERROR);
        types.function(callee).is_some_and(|it| it.has_prototype && !it.is_variadic)
            && types.are_compatible(callee, self.function.ty)
            && self.innermost_cleanup(self.function.guard).is_none()
    }
}

/// Labels and jumps.
impl Checker<'_, '_> {
    fn new_label(&mut self, Identifier { name, span }: Identifier) -> LabelId {
        let function = self.function.symbol.unwrap_or_default();
        self.unit.labels.push(Label {
            name,
            span,
            function,
            guard: None,
            is_defined: false,
            is_used: false,
            is_address_taken: false,
        })
    }

    /// `__label__`
    pub fn declare_label(&mut self, identifier: Identifier) {
        let id = self.new_label(identifier);
        self.scopes.bind(Namespace::Label, identifier.name, Binding::Label(id));
    }

    fn label(&mut self, identifier: Identifier) -> LabelId {
        if let Binding::Label(id) = self.scopes.get(Namespace::Label, identifier.name) {
            return id;
        }
        self.function.labels.get(&identifier.name).copied().unwrap_or_else(|| {
            let id = self.new_label(identifier);
            self.function.labels.insert(identifier.name, id);
            id
        })
    }

    fn place_label(&mut self, id: LabelId, span: Span) {
        let label = &mut self.unit.labels[id];
        (label.is_defined, label.span, label.guard) = (true, span, self.function.guard);
        self.append(StmtKind::Label(id), span);
    }

    pub fn define_label(&mut self, identifier: Identifier, may_be_unused: bool) {
        let id = self.label(identifier);
        if self.unit[id].is_defined {
            let message = format!("redefinition of label {}", self.quote(identifier.name));
            self.conflict(identifier.span, message, Binding::Label(id));
        }
        self.unit.labels[id].is_used |= may_be_unused;
        self.function.named_label_count += 1;
        self.place_label(id, identifier.span);
    }

    /// The target of a jump from here.
    pub fn jump_to(&mut self, identifier: Identifier) -> LabelId {
        let id = self.label(identifier);
        self.unit.labels[id].is_used = true;
        self.function.jumps.push(Jump {
            target: Some(id),
            guard: self.function.guard,
            span: identifier.span,
        });
        id
    }

    pub fn computed_goto(&mut self, address: ExprId, span: Span) -> StmtKind {
        self.extension(span, "a computed goto");
        self.function.jumps.push(Jump { target: None, guard: self.function.guard, span });
        let pointer = self.unit.types.pointer_to(Type::VOID.with(Qualifiers::CONST));
        StmtKind::ComputedGoto(self.convert_for(Purpose::Argument, address, pointer))
    }

    pub fn label_address(&mut self, identifier: Identifier) -> ExprId {
        if self.function.symbol.is_none() {
            return self
                .fail(identifier.span, "the address of a label is taken outside a function");
        }
        self.extension(identifier.span, "taking the address of a label");
        let id = self.label(identifier);
        let label = &mut self.unit.labels[id];
        (label.is_used, label.is_address_taken) = (true, true);
        self.node(
            ExprKind::LabelAddress(id),
            Type::VOID_POINTER,
            ExprFlags::empty(),
            identifier.span,
        )
    }

    /// Reports a jump that would enter the guard `to`.
    fn check_entry(
        &mut self,
        from: Option<GuardId>,
        to: Option<GuardId>,
        span: Span,
        message: &str,
    ) {
        let Some(to) = to else { return };
        if from
            .is_none_or(|from| !(to.0..self.function.guard_ends[to.0 as usize]).contains(&from.0))
        {
            let guard = self.unit[to].span;
            self.error(span, message).note(guard, "no jump may enter the scope that begins here");
        }
    }

    fn innermost_cleanup(&self, guard: Option<GuardId>) -> Option<GuardId> {
        let mut outward = std::iter::successors(guard, |&id| self.unit[id].outer);
        outward
            .find(|&id| self.unit[id].local.is_some_and(|local| self.unit[local].cleanup.is_some()))
    }

    pub(super) fn check_jumps(&mut self) {
        let mut indirect_targets = Vec::new();
        for id in (self.function.first_label..self.unit.labels.len() as u32).map(LabelId) {
            let Label { name, span, guard, is_defined, is_used, is_address_taken, .. } =
                self.unit[id];
            if !is_defined {
                self.error(span, format!("use of undeclared label {}", self.quote(name)));
            } else if !is_used && name != Name::EMPTY && self.may_warn(Warning::UnusedLabel) {
                self.warn(Warning::UnusedLabel, span, format!("unused label {}", self.quote(name)));
            }
            indirect_targets.extend(is_address_taken.then_some(guard));
        }
        indirect_targets.sort_unstable();
        indirect_targets.dedup();
        for Jump { target, guard, span } in std::mem::take(&mut self.function.jumps) {
            match target {
                Some(target) => {
                    let message = "cannot jump from this goto statement to its label";
                    self.check_entry(guard, self.unit[target].guard, span, message);
                }
                None => self.check_computed_jump(guard, &indirect_targets, span),
            }
        }
    }

    fn check_computed_jump(
        &mut self,
        from: Option<GuardId>,
        targets: &[Option<GuardId>],
        span: Span,
    ) {
        if targets.is_empty() {
            self.error(span, "indirect goto in function with no address-of-label expressions");
        }
        let message =
            "cannot jump from this indirect goto statement to one of its possible targets";
        for &target in targets {
            if self.innermost_cleanup(from) == self.innermost_cleanup(target) {
                self.check_entry(from, target, span, message);
            } else {
                self.error(span, message);
            }
        }
    }
}

/// Switches.
impl Checker<'_, '_> {
    pub fn begin_switch(&mut self, expr: ExprId) {
        let value = self.value(expr);
        let (ty, span) = (self.type_of(value), self.span_of(value));
        let value = match self.unit.types.int(ty) {
            Some(int) if u32::from(int.bits) > Int::MAX_WIDTH => {
                self.fail(span, "a switch on more than 128 bits is not supported")
            }
            Some(_) => self.promote(value),
            None => {
                self.fail_on(span, "statement requires expression of integer type ({} invalid)", ty)
            }
        };
        let (guard, named_label_count) = (self.function.guard, self.function.named_label_count);
        self.function.switches.push(OpenSwitch {
            value,
            cases: Vec::new(),
            default: None,
            guard,
            named_label_count,
        });
    }

    /// `case low ... high:`, or `default:` if there are no values.
    pub fn case(&mut self, values: Option<(ExprId, Option<ExprId>)>, span: Span) {
        let Some(mut switch) = self.function.switches.pop() else {
            let keyword = if values.is_some() { "case" } else { "default" };
            self.error(span, format!("'{keyword}' statement not in switch statement"));
            return;
        };
        let message = "cannot jump from switch statement to this case label";
        self.check_entry(switch.guard, self.function.guard, span, message);
        let label = self.new_label(Identifier { name: Name::EMPTY, span });
        self.place_label(label, span);
        if let Some((low, high)) = values {
            let ty = self.type_of(switch.value);
            let low = self.case_value(low, ty);
            let range = low.zip(high.map_or(low, |high| self.case_value(high, ty)));
            let range = range.filter(|&(low, high)| self.order(low, ty) <= self.order(high, ty));
            switch.cases.extend(range.map(|(low, high)| Case { low, high, label }));
        } else if let Some(earlier) = switch.default.replace(label) {
            self.conflict(
                span,
                "multiple default labels in one switch".into(),
                Binding::Label(earlier),
            );
        }
        self.function.switches.push(switch);
    }

    fn case_value(&mut self, expr: ExprId, to: Type) -> Option<Int> {
        let (value, from) = self.typed_constant(expr)?;
        eval::convert(&self.unit, Constant::Int(value), from, to)?.int()
    }

    /// A key that sorts values as their type does.
    pub(super) fn order(&self, value: Int, ty: Type) -> u128 {
        if self.unit.types.is_signed(ty) {
            value.signed() as u128 ^ 1 << 127
        } else {
            value.unsigned()
        }
    }

    pub fn end_switch(&mut self, body: StmtId, span: Span) -> StmtId {
        let Some(OpenSwitch { value, mut cases, default, named_label_count, .. }) =
            self.function.switches.pop()
        else {
            return body;
        };
        let ty = self.type_of(value);
        cases.sort_by_key(|case| self.order(case.low, ty));
        for &[first, second] in cases.array_windows() {
            if self.order(second.low, ty) <= self.order(first.high, ty) {
                let (earlier, later) =
                    (first.label.min(second.label), first.label.max(second.label));
                let message = format!("duplicate case value '{}'", self.exact(second.low, ty));
                self.conflict(self.unit[later].span, message, Binding::Label(earlier));
            }
        }
        let switch = Switch { value, body, cases, default };
        self.lint_switch(&switch);
        let switch = self.unit.switches.push(switch);
        let id = self.statement(StmtKind::Switch(switch), span);
        self.unit.stmts[id].has_label = self.function.named_label_count != named_label_count;
        id
    }
}
