//! Extended `asm` statements.

use wyrm_ir::target::Arch;
use wyrm_preprocess::{Name, Span};

use super::{Checker, Identifier};
use crate::ast::{Asm, AsmOperand, ExprFlags, ExprId, ExprKind, Local, StmtKind};
use crate::types::Type;

pub struct WrittenOperand {
    /// What is between the brackets, or empty.
    pub name: Name,
    pub constraint: Vec<u8>,
    pub value: ExprId,
    pub span: Span,
}

impl Checker<'_, '_> {
    /// Completes `asm`, which has its clobbers, labels and qualifiers.
    pub fn asm_statement(
        &mut self,
        mut asm: Asm,
        template: Vec<u8>,
        [outputs, inputs]: [Vec<WrittenOperand>; 2],
        span: Span,
    ) -> StmtKind {
        let hidden = outputs.iter().filter(|it| it.constraint.contains(&b'+')).map(|_| Name::EMPTY);
        let labels = asm.labels.iter().map(|&id| self.unit[id].name);
        let names: Vec<_> =
            outputs.iter().chain(&inputs).map(|it| it.name).chain(hidden).chain(labels).collect();
        let template = if asm.is_extended {
            self.number_operands(&template, &names, true, span)
        } else {
            template
        };
        asm.template = self.unit.bytes.add(template);
        for (index, operand) in outputs.iter().chain(&inputs).enumerate() {
            let is_output = index < outputs.len();
            let constraint = self.number_operands(&operand.constraint, &names, false, operand.span);
            if matches!(constraint.first(), Some(b'=' | b'+')) != is_output {
                let direction = if is_output { "output" } else { "input" };
                let message = format!(
                    "invalid {direction} constraint '{}' in asm",
                    constraint.escape_ascii()
                );
                self.error(operand.span, message);
            }
            let value = self.asm_operand(operand.value, &constraint, is_output);
            let list = if is_output { &mut asm.outputs } else { &mut asm.inputs };
            list.push(AsmOperand { constraint: self.unit.bytes.add(constraint), value });
        }
        asm.is_volatile |= outputs.is_empty() || !asm.labels.is_empty();
        StmtKind::Asm(self.unit.asms.push(asm))
    }

    /// The first word of the thread's control block holds its own address.
    pub(super) fn thread_pointer(&mut self, span: Span) -> ExprId {
        if !self.is_in_body() {
            return self.fail(span, "the thread pointer is not a compile-time constant");
        }
        let (block, ty) = (self.begin_block(), Type::VOID_POINTER);
        let local = self.unit.locals.push(Local::new(Identifier { name: Name::EMPTY, span }, ty));
        let variable = self.node(ExprKind::Local(local), ty, ExprFlags::LVALUE, span);
        let output =
            WrittenOperand { name: Name::EMPTY, constraint: b"=r".into(), value: variable, span };
        let asm = Asm { is_extended: true, ..Asm::default() };
        let read =
            self.asm_statement(asm, b"movq %%fs:0, %0".into(), [vec![output], Vec::new()], span);
        for kind in [StmtKind::Declare(local), read, StmtKind::Expr(self.value(variable))] {
            self.append(kind, span);
        }
        self.end_statement_expression(block, span)
    }

    fn asm_operand(&mut self, expr: ExprId, constraint: &[u8], is_output: bool) -> ExprId {
        // These letters stand for memory on their machines.
        let own = match self.unit.types.arch {
            Arch::AArch64 => b'Q',
            Arch::RiscV64 => b'A',
            _ => b'm',
        };
        let constraint: Vec<u8> =
            constraint.iter().map(|&it| if it == own { b'm' } else { it }).collect();
        let allows = |letters: &[u8]| constraint.iter().any(|it| letters.contains(it));
        let is_memory = allows(b"moV") && constraint.iter().all(|it| b"moV<>=+&%,?!*".contains(it));
        let (ty, span) = (self.type_of(expr), self.span_of(expr));
        if !is_output && !is_memory {
            if self.unit.types.is_void(ty) {
                return self.fail(span, "invalid type 'void' in asm input");
            }
            return self.value(expr);
        }
        if !self.is_lvalue(expr) || is_output && ty.is_const() {
            return self.fail_on(span, "invalid lvalue in asm operand", ty);
        }
        if is_memory && self.bit_field_of(expr).is_some() {
            return self.fail(span, "reference to a bit-field in asm with a memory constraint");
        }
        if allows(b"moVgX") {
            self.address(expr, ty);
        }
        expr
    }

    /// Replaces each `[name]` with its number. In a template it counts only after `%` and a modifier.
    fn number_operands(
        &mut self,
        text: &[u8],
        names: &[Name],
        is_template: bool,
        span: Span,
    ) -> Vec<u8> {
        let (mut out, mut rest) = (Vec::with_capacity(text.len()), text);
        while !rest.is_empty() {
            let (kept, is_name) = match rest {
                [b'%', b'%', ..] => (2, false),
                [b'%', b'[', ..] => (1, true),
                [b'%', modifier, b'[', ..] if modifier.is_ascii_alphabetic() => (2, true),
                [b'[', ..] if !is_template => (0, true),
                _ => (1, false),
            };
            out.extend_from_slice(&rest[..kept]);
            rest = &rest[kept..];
            if is_name {
                let end = rest.iter().position(|&byte| byte == b']').unwrap_or(rest.len());
                match names
                    .iter()
                    .position(|&it| it != Name::EMPTY && self.spelling(it) == &rest[1..end])
                {
                    Some(number) => out.extend(number.to_string().bytes()),
                    None => _ = self.error(span, "unknown symbolic operand name in asm"),
                }
                rest = rest.get(end + 1..).unwrap_or_default();
            }
        }
        out
    }
}
