//! Conditions as control flow: `&&`, `||`, `!` and `?:`.

use smallvec::SmallVec;
use wyrm_ir::{Block, Inst, Intrinsic, Opcode, Type as IrType, Value};

use super::emit::Arrivals;
use super::{Lowerer, Operand};
use crate::ast::{BinaryOp, Builtin, CastKind, ExprFlags, ExprId, ExprKind, UnaryOp};
use crate::types::{Type, TypeKind};

impl Lowerer<'_> {
    /// Goes to the first target if the condition holds, which `expected` may predict.
    pub(super) fn branch_on(
        &mut self,
        condition: ExprId,
        targets: [Block; 2],
        expected: Option<bool>,
    ) {
        // The right operands of a chain, each with the block where it starts.
        let mut pending = SmallVec::<[_; 4]>::new();
        let (mut condition, [mut yes, mut no], mut expected) = (condition, targets, expected);
        loop {
            match self.unit[condition].kind {
                ExprKind::Binary(
                    op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr),
                    left,
                    right,
                ) => {
                    let (is_and, middle) = (op == BinaryOp::LogicalAnd, self.f.add_block());
                    pending.push((middle, right, [yes, no], expected));
                    *(if is_and { &mut yes } else { &mut no }) = middle;
                    (condition, expected) = (left, expected.filter(|&holds| holds == is_and));
                }
                ExprKind::Unary(UnaryOp::Not, operand) => {
                    (condition, yes, no, expected) = (operand, no, yes, expected.map(|it| !it));
                }
                ExprKind::Binary(BinaryOp::Comma, left, right) => {
                    self.discard(left);
                    condition = right;
                }
                ExprKind::Cast(CastKind::Convert, operand)
                    if self.keeps_truth(self.unit[operand].ty, self.unit[condition].ty) =>
                {
                    condition = operand;
                }
                ExprKind::Builtin(Builtin::Intrinsic(Intrinsic::Expect), arguments)
                    if let [value, guess] = self.unit[arguments]
                        && let ExprKind::Int(guess) = self.unit[guess].kind =>
                {
                    (condition, expected) = (value, Some(guess != 0));
                }
                _ => break,
            }
        }
        self.at(self.unit[condition].span, |this| {
            let holds = this.condition(condition);
            this.branch(holds, [yes, no], expected);
        });
        while let Some((start, operand, targets, expected)) = pending.pop() {
            self.enter(start);
            if self.must_lower(operand) {
                self.branch_on(operand, targets, expected);
            }
        }
    }

    fn keeps_truth(&self, from: Type, to: Type) -> bool {
        self.types.is_bool(to)
            || self
                .types
                .int(from)
                .zip(self.types.int(to))
                .is_some_and(|(from, to)| from.bits <= to.bits)
    }

    fn must_lower(&self, expr: ExprId) -> bool {
        self.is_reachable() || self.unit[expr].flags.contains(ExprFlags::HAS_LABEL)
    }

    pub(super) fn condition(&mut self, condition: ExprId) -> Value {
        let value = self.value(condition);
        self.test(value, true)
    }

    /// The value of `&&` or `||`, as an `i1`.
    pub(super) fn logical(&mut self, id: ExprId) -> Value {
        let ExprKind::Binary(op, left, right) = self.unit[id].kind else { unreachable!() };
        let is_and = op == BinaryOp::LogicalAnd;
        let [middle, decided, end] = [(); 3].map(|()| self.f.add_block());
        self.branch_on(left, if is_and { [middle, decided] } else { [decided, middle] }, None);
        let mut arrivals = Arrivals::default();
        self.enter(middle);
        if self.must_lower(right) {
            let holds = self.condition(right);
            arrivals.add(self.block, holds);
            self.jump(end);
        }
        self.enter(decided);
        arrivals.add(self.block, self.f.bool(!is_and));
        self.enter(end);
        self.phi(IrType::I1, &arrivals)
    }

    /// The value of `?:`. A chain of them in the last operand ends in one block.
    pub(super) fn conditional(&mut self, id: ExprId) -> Operand {
        let ty = self.unit[id].ty;
        let is_plain =
            |id: ExprId| matches!(self.unit[id].kind, ExprKind::Int(_) | ExprKind::Number(_));
        if let ExprKind::Conditional(condition, yes, no) = self.unit[id].kind
            && is_plain(yes)
            && is_plain(no)
        {
            let [holds, yes, no] = [self.condition(condition), self.scalar(yes), self.scalar(no)];
            return Operand::Scalar(match self.f.as_u64(holds) {
                Some(0) => no,
                Some(_) => yes,
                None => self.emit(Inst::new(Opcode::Select, self.f.ty(yes), &[holds, yes, no])),
            });
        }

        let kind = self.types.kind(ty);
        let object = matches!(kind, TypeKind::Record(_)).then(|| self.temporary(ty));
        let (end, mut arrivals) = (self.f.add_block(), <[Arrivals; 2]>::default());
        let mut arm = |this: &mut Self, value: ExprId| match (object, kind) {
            _ if !this.must_lower(value) => {}
            (Some(object), _) => this.initialize_with(object, value),
            (_, TypeKind::Void) => this.discard(value),
            (_, TypeKind::Complex(_)) => {
                let (real, imaginary) = this.complex(value);
                arrivals[0].add(this.block, real);
                arrivals[1].add(this.block, imaginary);
            }
            _ => {
                let value = this.scalar(value);
                arrivals[0].add(this.block, value);
            }
        };
        let mut rest = id;
        while let ExprKind::Conditional(condition, yes, no) = self.unit[rest].kind {
            let starts = [self.f.add_block(), self.f.add_block()];
            self.branch_on(condition, starts, None);
            self.enter(starts[0]);
            arm(self, yes);
            self.jump(end);
            self.enter(starts[1]);
            rest = no;
        }
        arm(self, rest);
        self.enter(end);
        match (object, kind) {
            (Some(object), _) => self.load(object),
            (_, TypeKind::Void) => Operand::Void,
            (_, TypeKind::Complex(part)) => {
                let part = self.types.value_type(part);
                Operand::Complex(self.phi(part, &arrivals[0]), self.phi(part, &arrivals[1]))
            }
            _ => Operand::Scalar(self.phi(self.types.value_type(ty), &arrivals[0])),
        }
    }
}
