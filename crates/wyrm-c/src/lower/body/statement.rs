//! The walk over statements.

use wyrm_ir::{Block, Edges, Inst, IntPredicate, NotesId, Opcode, Type as IrType};

use super::Lowerer;
use super::scope::Target;
use crate::ast::{ExprId, ExprKind, LabelId, StmtAttributes, StmtId, StmtKind, Switch};
use crate::lower::debug::EntityKind;

/// A wider range of cases is tested by comparing.
const MAX_CASES_IN_RANGE: u128 = 64;

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        let statement = &self.unit[id];
        self.span = statement.span;
        match statement.kind {
            // These hold for the code after the next label too.
            StmtKind::Declare(local) => self.declare(local),
            StmtKind::FloatPragmas(pragmas) => self.promises.follow(self.options, pragmas),
            StmtKind::Label(label) => self.place_label(label),
            _ if !self.is_reachable() && !statement.has_label => {}
            StmtKind::Empty => {}
            StmtKind::Expr(expr) => self.discard(expr),
            StmtKind::Block(statements) => {
                let outer = self.position();
                if id != self.body.block {
                    self.open_braces();
                }
                self.block(&self.unit[statements], None);
                self.return_to(outer);
            }
            StmtKind::If { .. } => self.if_chain(id),
            StmtKind::Loop { condition, step, body } => self.for_loop(condition, step, body),
            StmtKind::DoWhile { body, condition } => self.do_while(body, condition),
            StmtKind::Switch(switch) => self.switch(&self.unit[switch]),
            StmtKind::Goto(label) => self.goto(label),
            StmtKind::ComputedGoto(address) => self.computed_goto(address),
            StmtKind::Break => self.jump_out(self.on_break.expect("a loop or switch is open")),
            StmtKind::Continue => self.jump_out(self.on_continue.expect("a loop is open")),
            StmtKind::Return(value) => self.return_statement(value),
            StmtKind::Asm(asm) => self.assembly(&self.unit[asm], statement.span),
            StmtKind::Attributed(attributes, inner) => {
                let outer = self.promises.attributes;
                self.promises.attributes |= attributes;
                self.statement(inner);
                self.promises.attributes = outer;
            }
        }
    }

    fn if_chain(&mut self, first: StmtId) {
        let (end, mut next) = (self.f.add_block(), Some(first));
        while let Some(id) = next {
            let StmtKind::If { condition, then, otherwise } = self.unit[id].kind else {
                self.statement(id);
                break;
            };
            let expected = self.likelihood(then).or_else(|| Some(!self.likelihood(otherwise?)?));
            let starts = [self.f.add_block(), otherwise.map_or(end, |_| self.f.add_block())];
            if let ExprKind::Int(known) = self.unit[condition].kind
                && !self.unit[id].has_label
            {
                next = if known == 0 { otherwise } else { Some(then) };
                continue;
            }
            self.branch_on(condition, starts, expected);
            self.enter(starts[0]);
            self.statement(then);
            if otherwise.is_some() {
                self.jump(end);
                self.enter(starts[1]);
            }
            next = otherwise;
        }
        self.enter(end);
    }

    fn likelihood(&self, statement: StmtId) -> Option<bool> {
        let StmtKind::Attributed(attributes, _) = self.unit[statement].kind else { return None };
        let is_predicted = attributes.intersects(StmtAttributes::LIKELY | StmtAttributes::UNLIKELY);
        is_predicted.then(|| attributes.contains(StmtAttributes::LIKELY))
    }

    fn loop_body(&mut self, body: StmtId, end: Target, next: Target) {
        let outer = (self.on_break.replace(end), self.on_continue.replace(next));
        self.statement(body);
        (self.on_break, self.on_continue) = outer;
        self.enter(next.block);
    }

    /// The notes for what a loop's attributes say of unrolling, which inner loops do not inherit.
    fn take_unrolling(&mut self) -> Option<NotesId> {
        let (globals, attributes) = (&self.shared.globals, self.promises.attributes);
        self.promises.attributes -= StmtAttributes::UNROLL | StmtAttributes::NO_UNROLL;
        let rolled = attributes.contains(StmtAttributes::NO_UNROLL).then_some(globals.rolled_loop);
        rolled.or(attributes.contains(StmtAttributes::UNROLL).then_some(globals.unrolled_loop))
    }

    fn for_loop(&mut self, condition: Option<ExprId>, step: Option<ExprId>, body: StmtId) {
        let (head, next, end) = (self.f.add_block(), self.target(), self.target());
        let (span, unrolling) = (self.span, self.take_unrolling());
        self.enter_open(head);
        if let Some(condition) = condition {
            let start = self.f.add_block();
            self.branch_on(condition, [start, end.block], self.likelihood(body));
            self.enter(start);
        }
        self.loop_body(body, end, next);
        self.span = span;
        if let Some(step) = step {
            self.discard(step);
        }
        // C11 lets a loop be assumed to end unless its condition is constant.
        let is_finite = condition.is_some_and(|it| crate::eval::constant(self.unit, it).is_none());
        let mut back = Inst::new(Opcode::Jump, IrType::VOID, &[]);
        let notes = unrolling.or(is_finite.then_some(self.shared.globals.finite_loop));
        back.notes = notes.unwrap_or(NotesId::NONE);
        self.terminate(back, Edges::to(&[head]));
        self.enter(end.block);
    }

    fn do_while(&mut self, body: StmtId, condition: ExprId) {
        let (end, unrolling) = (self.target(), self.take_unrolling());
        if let ExprKind::Int(0) = self.unit[condition].kind {
            return self.loop_body(body, end, end);
        }
        let (head, next) = (self.f.add_block(), self.target());
        self.enter_open(head);
        self.loop_body(body, end, next);
        if let Some(notes) = unrolling {
            let mut back = Inst::new(Opcode::Branch, IrType::VOID, &[self.condition(condition)]);
            back.notes = notes;
            self.terminate(back, Edges::to(&[head, end.block]));
        } else {
            self.branch_on(condition, [head, end.block], None);
        }
        self.enter(end.block);
    }

    fn switch(&mut self, switch: &Switch) {
        let (value, end) = (self.scalar(switch.value), self.target());
        let (ty, default) =
            (self.f.ty(value), switch.default.map_or(end.block, |it| self.label(it)));
        let (mut operands, mut edges) = (vec![value], Edges::to(&[default]));
        let c_type = self.unit[switch.value].ty;
        let is_signed = self.types.is_signed(c_type);
        for case in &switch.cases {
            let target = self.label(case.label);
            let [low, high] = [case.low, case.high]
                .map(|it| if is_signed { it.signed() as u128 } else { it.unsigned() });
            let span = high.wrapping_sub(low);
            if span < MAX_CASES_IN_RANGE {
                for step in 0..=span {
                    operands.push(self.number(low.wrapping_add(step), c_type));
                    edges.targets.push(target);
                }
            } else {
                let (low, span, other) =
                    (self.number(low, c_type), self.f.bits(ty, span), self.f.add_block());
                let distance = self.op(Opcode::Sub, value, low);
                let is_within = self.icmp(IntPredicate::Ule, distance, span);
                self.branch(is_within, [target, other], None);
                self.enter(other);
            }
        }
        if self.f.as_words(value).is_some() {
            let chosen = operands.iter().rposition(|&case| case == value).unwrap_or(0);
            self.jump(edges.targets[chosen]);
        } else {
            let inst = self.f.make(Opcode::Switch, IrType::VOID, &operands);
            self.terminate(inst, edges);
        }
        let outer = self.on_break.replace(end);
        self.statement(switch.body);
        self.on_break = outer;
        self.enter(end.block);
    }

    fn label(&mut self, label: LabelId) -> Block {
        let block = &mut self.labels[(label.0 - self.body.labels.start) as usize];
        if *block == Block::NONE {
            *block = self.f.add_block();
        }
        *block
    }

    fn place_label(&mut self, id: LabelId) {
        let (label, block) = (&self.unit[id], self.label(id));
        if label.is_address_taken {
            self.f.set_label(block, Some(self.shared.globals.label(self.unit, id).1));
        }
        // All jumps to a `case` come before it.
        if label.name == wyrm_preprocess::Name::EMPTY {
            self.enter(block)
        } else {
            self.enter_open(block);
            let entity = self.announce(EntityKind::Label(id), label.span);
            self.show(entity, None);
        }
    }

    pub(super) fn goto(&mut self, label: LabelId) {
        // Which lifetimes go on at the label is not known, so none is ended.
        let (block, guard) = (self.label(label), self.unit[label].guard);
        self.jump_out(Target { block, guard, alive: usize::MAX });
    }

    /// Leaves the block open for [`Self::dispatch_computed_gotos`].
    fn computed_goto(&mut self, address: ExprId) {
        let address = self.scalar(address);
        if self.is_reachable() {
            self.computed_gotos.0.push(std::mem::replace(&mut self.block, Block::NONE));
            self.computed_gotos.1.push(address);
        }
    }

    /// All computed jumps go through one block, so that edges do not multiply.
    pub(super) fn dispatch_computed_gotos(&mut self) {
        let (blocks, addresses) = std::mem::take(&mut self.computed_gotos);
        if blocks.is_empty() {
            return;
        }
        let dispatch = self.f.add_block();
        for &block in &blocks {
            self.block = block;
            self.jump(dispatch);
        }
        self.block = dispatch;
        let phi = self.f.make_phi(IrType::PTR, &blocks, &addresses);
        let address = self.emit(phi);
        let labelled = |&block: &Block| block != Block::NONE && self.f.label(block).is_some();
        let targets: Vec<_> = self.labels.iter().copied().filter(labelled).collect();
        if targets.is_empty() {
            return self.unreachable();
        }
        self.terminate(
            Inst::new(Opcode::IndirectBr, IrType::VOID, &[address]),
            Edges::to(&targets),
        );
    }
}
