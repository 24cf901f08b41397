//! Expressions. Operators of one level are read in a loop, so a chain of them does not nest.

use smallvec::SmallVec;
use wyrm_preprocess::{Kind, Span};

use super::{Keyword, MAX_NESTING, Parsed, Parser};
use crate::ast::{BinaryOp, ExprId, UnaryOp};
use crate::check::{ERROR, Mark};
use crate::types::Type;

/// The operator that a token is, or that it applies as it assigns.
fn binary_op(kind: Kind) -> Option<BinaryOp> {
    Some(match kind {
        Kind::Plus | Kind::PlusEqual => BinaryOp::Add,
        Kind::Minus | Kind::MinusEqual => BinaryOp::Subtract,
        Kind::Star | Kind::StarEqual => BinaryOp::Multiply,
        Kind::Slash | Kind::SlashEqual => BinaryOp::Divide,
        Kind::Percent | Kind::PercentEqual => BinaryOp::Remainder,
        Kind::Amp | Kind::AmpEqual => BinaryOp::And,
        Kind::Pipe | Kind::PipeEqual => BinaryOp::Or,
        Kind::Caret | Kind::CaretEqual => BinaryOp::Xor,
        Kind::ShiftLeft | Kind::ShiftLeftEqual => BinaryOp::ShiftLeft,
        Kind::ShiftRight | Kind::ShiftRightEqual => BinaryOp::ShiftRight,
        Kind::EqualEqual => BinaryOp::Equal,
        Kind::BangEqual => BinaryOp::NotEqual,
        Kind::Less => BinaryOp::Less,
        Kind::LessEqual => BinaryOp::LessEqual,
        Kind::Greater => BinaryOp::Greater,
        Kind::GreaterEqual => BinaryOp::GreaterEqual,
        Kind::AmpAmp => BinaryOp::LogicalAnd,
        Kind::PipePipe => BinaryOp::LogicalOr,
        _ => return None,
    })
}

fn step_op(kind: Kind) -> BinaryOp {
    if kind == Kind::PlusPlus { BinaryOp::Add } else { BinaryOp::Subtract }
}

impl Parser<'_, '_> {
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let mut left = self.assignment()?;
        while self.at(Kind::Comma) {
            let (span, right) = (self.advance().span, self.assignment()?);
            left = self.check.binary(BinaryOp::Comma, left, right, span);
        }
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        let target = self.conditional()?;
        let op = binary_op(self.token.kind);
        if op.is_none() && !self.at(Kind::Equal) {
            return Ok(target);
        }
        let (span, value) = (self.advance().span, self.nested(Self::assignment)?);
        Ok(match op {
            Some(op) => self.check.update(op, target, value, false, span),
            None => self.check.assign(target, value, span),
        })
    }

    #[inline]
    pub(super) fn conditional(&mut self) -> Parsed<ExprId> {
        let mut expr = self.unary()?;
        if self.token.kind.precedence() > 0 {
            expr = self.binary(expr, 1)?;
        }
        if self.at(Kind::Question) { self.nested(|this| this.branches(expr)) } else { Ok(expr) }
    }

    fn branches(&mut self, condition: ExprId) -> Parsed<ExprId> {
        let (span, known) = (self.advance().span, self.check.literal_truth(condition));
        let then = if self.at(Kind::Colon) {
            self.check.extension(span, "'?:' without a middle operand");
            None
        } else {
            Some(self.branch(known == Some(false), Self::expression)?)
        };
        self.expect(Kind::Colon)?;
        let otherwise = self.branch(known == Some(true), Self::conditional)?;
        Ok(self.check.conditional(condition, then, otherwise, span))
    }

    /// Continues `left` with the operators that bind at least as tightly as `lowest`.
    fn binary(&mut self, mut left: ExprId, lowest: u8) -> Parsed<ExprId> {
        while let level = self.token.kind.precedence()
            && level >= lowest
            && let Some(op) = binary_op(self.token.kind)
        {
            let span = self.advance().span;
            let is_dead = matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr)
                && self.check.literal_truth(left) == Some(op == BinaryOp::LogicalOr);
            let right = self.branch(is_dead, |this| {
                let first = this.unary()?;
                if this.token.kind.precedence() > level {
                    this.nested(|this| this.binary(first, level + 1))
                } else {
                    Ok(first)
                }
            })?;
            left = self.check.binary(op, left, right, span);
        }
        Ok(left)
    }

    /// A cast expression, in the standard's terms.
    fn unary(&mut self) -> Parsed<ExprId> {
        let outer_peak = std::mem::replace(&mut self.peak, self.depth);
        let operand = match (self.token.kind, self.keyword) {
            (Kind::Identifier, Keyword::None) => {
                let identifier = self.word();
                self.check.identifier(identifier, self.at(Kind::LeftParen))
            }
            (Kind::Number, _) => {
                let token = self.advance();
                self.check.number(token)
            }
            (Kind::LeftParen, _) => self.nested(Self::after_parenthesis)?,
            _ => self.nested(Self::prefixed)?,
        };
        let expr = self.suffixes(operand);
        self.peak = self.peak.max(outer_peak);
        expr
    }

    /// What starts with neither a name, a number nor a parenthesis.
    fn prefixed(&mut self) -> Parsed<ExprId> {
        use Kind::*;
        let (kind, span) = (self.token.kind, self.token.span);
        match kind {
            Identifier => return self.keyword_expression(),
            String => {
                return self
                    .strings()
                    .map(|(units, encoding)| self.check.string(&units, encoding, span));
            }
            Character => {
                let token = self.advance();
                return Ok(self.check.character(token));
            }
            AmpAmp => {
                self.advance();
                return self.identifier().map(|label| self.check.label_address(label));
            }
            Plus | Minus | Tilde | Bang | Star | Amp | PlusPlus | MinusMinus => self.advance(),
            _ => return Err(self.expected("expression")),
        };
        let operand = self.unary()?;
        Ok(match kind {
            Plus => self.check.unary(None, operand, span),
            Minus => self.check.unary(Some(UnaryOp::Negate), operand, span),
            Tilde => self.check.unary(Some(UnaryOp::Complement), operand, span),
            Bang => self.check.unary(Some(UnaryOp::Not), operand, span),
            Star => self.check.dereference(operand, span),
            Amp => self.check.address_of(operand, span),
            _ => self.check.increment(step_op(kind), operand, false, span),
        })
    }

    /// A cast, a compound literal, a statement expression or an expression in parentheses.
    fn after_parenthesis(&mut self) -> Parsed<ExprId> {
        let span = self.advance().span;
        if self.at_declaration() {
            let mark = self.check.mark();
            let (ty, is_static) = self.literal_type_name()?;
            self.expect(Kind::RightParen)?;
            let expr = if self.at(Kind::LeftBrace) || is_static {
                self.compound_literal(ty, is_static, span)?
            } else if self.check.is_opencl_vector(ty) && self.at_parenthesized_expression() {
                self.advance();
                let mut parts = self.arguments()?;
                self.check.vector_literal(ty, &mut parts, span)
            } else {
                let operand = self.unary()?;
                self.check.cast(ty, operand, span)
            };
            return Ok(self.check.after_measures(mark, expr));
        }
        let inner = if self.at(Kind::LeftBrace) {
            self.statement_expression(span)?
        } else {
            self.expression()?
        };
        self.expect(Kind::RightParen)?;
        Ok(self.check.parenthesize(inner))
    }

    fn compound_literal(&mut self, ty: Type, is_static: bool, span: Span) -> Parsed<ExprId> {
        let (ty, mark) = (self.check.literal_type(ty, span), self.check.mark());
        let initializer = self.braced_initializer(ty)?;
        Ok(self.check.compound_literal(initializer, mark, is_static, span))
    }

    #[inline]
    fn suffixes(&mut self, mut expr: ExprId) -> Parsed<ExprId> {
        use Kind::*;
        while matches!(
            self.token.kind,
            LeftParen | LeftBracket | Dot | Arrow | PlusPlus | MinusMinus
        ) {
            expr = self.suffix(expr)?;
            self.peak += 1;
            if self.peak > MAX_NESTING {
                return Err(self.too_deep());
            }
        }
        Ok(expr)
    }

    fn suffix(&mut self, operand: ExprId) -> Parsed<ExprId> {
        let token = self.advance();
        Ok(match token.kind {
            Kind::LeftParen => self.nested(|this| this.call(operand))?,
            Kind::LeftBracket => {
                let index = self.nested(Self::expression)?;
                self.expect(Kind::RightBracket)?;
                self.check.subscript(operand, index, token.span)
            }
            Kind::Dot | Kind::Arrow => {
                let member = self.identifier()?;
                self.check.member(operand, member, token.kind == Kind::Arrow)
            }
            kind => self.check.increment(step_op(kind), operand, true, token.span),
        })
    }

    fn at_parenthesized_expression(&mut self) -> bool {
        self.at(Kind::LeftParen) && {
            let next = self.peek();
            !self.starts_type_name(next)
        }
    }

    fn call(&mut self, callee: ExprId) -> Parsed<ExprId> {
        let mut arguments = self.arguments()?;
        Ok(self.check.call(callee, &mut arguments))
    }

    /// A list of expressions, and the parenthesis that closes it.
    #[inline]
    fn arguments(&mut self) -> Parsed<SmallVec<[ExprId; 8]>> {
        let mut arguments = SmallVec::new();
        if !self.at(Kind::RightParen) {
            arguments.push(self.assignment()?);
            while self.eat(Kind::Comma) {
                arguments.push(self.assignment()?);
            }
        }
        self.expect(Kind::RightParen)?;
        Ok(arguments)
    }

    fn keyword_expression(&mut self) -> Parsed<ExprId> {
        let (keyword, span, mark) = (self.keyword, self.token.span, self.check.mark());
        if (keyword as u8) < Keyword::Extension as u8 {
            return Err(self.expected("expression"));
        }
        self.advance();
        match keyword {
            Keyword::Extension => self.as_extension(Self::unary),
            Keyword::SizeOf => {
                self.sized_operand(mark, "sizeof").map(|(ty, _)| self.check.size_of(mark, ty, span))
            }
            Keyword::AlignOf => {
                let (ty, operand) = self.sized_operand(mark, "_Alignof")?;
                self.check.forget_since(mark);
                Ok(self.check.align_of(ty, operand, span))
            }
            Keyword::VectorStep => {
                let (ty, _) = self.sized_operand(mark, "vec_step")?;
                let lanes = self.check.unit.types.value_type(ty).lanes().max(1).next_power_of_two();
                Ok(self.check.integer(lanes.into(), Type::INT, span))
            }
            Keyword::Real | Keyword::Imaginary => {
                self.unary().map(|it| self.check.complex_part(it, keyword == Keyword::Real, span))
            }
            Keyword::True | Keyword::False => {
                Ok(self.check.integer((keyword == Keyword::True).into(), Type::BOOL, span))
            }
            Keyword::NullPointer => Ok(self.check.null_pointer(span)),
            Keyword::FunctionName => Ok(self.check.function_name(span)),
            Keyword::Generic => self.parenthesized(|this| this.generic_selection(span)),
            Keyword::OffsetOf => self.parenthesized(|this| this.offset_of(span)),
            Keyword::TypesCompatible => self.parenthesized(|this| {
                let (a, (), b) = (this.type_name()?, this.expect(Kind::Comma)?, this.type_name()?);
                this.check.forget_since(mark);
                Ok(this.check.integer(
                    this.check.unit.types.are_alike(a, b).into(),
                    Type::INT,
                    span,
                ))
            }),
            _ => self.parenthesized(|this| {
                let (operand, (), ty) =
                    (this.assignment()?, this.expect(Kind::Comma)?, this.type_name()?);
                let expr = match keyword {
                    Keyword::VaArg => this.check.va_arg(operand, ty, span),
                    _ => this.check.convert_vector(operand, ty, span),
                };
                Ok(this.check.after_measures(mark, expr))
            }),
        }
    }

    /// Reads code that may never run, in which case its faults at run time deserve no warning.
    #[inline]
    pub(super) fn branch<T>(&mut self, is_dead: bool, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.check.dead_branches += u32::from(is_dead);
        let result = inside(self);
        self.check.dead_branches -= u32::from(is_dead);
        result
    }

    pub(super) fn unevaluated<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.check.unevaluated += 1;
        let result = inside(self);
        self.check.unevaluated -= 1;
        result
    }

    /// The type that `sizeof` or `_Alignof` is applied to, and the expression if it is one.
    fn sized_operand(&mut self, mark: Mark, operator: &str) -> Parsed<(Type, Option<ExprId>)> {
        let next = self.peek();
        let operand = if self.at(Kind::LeftParen) && self.starts_type_name(next) {
            let (span, ty) = (self.token.span, self.parenthesized(Self::type_name)?);
            if !self.at(Kind::LeftBrace) {
                return Ok((ty, None));
            }
            self.unevaluated(|this| {
                this.compound_literal(ty, false, span).and_then(|it| this.suffixes(it))
            })?
        } else {
            self.unevaluated(Self::unary)?
        };
        Ok((self.check.inspect(mark, operand, operator), Some(operand)))
    }

    fn generic_selection(&mut self, span: Span) -> Parsed<ExprId> {
        self.check.extension_before(2011, span, "'_Generic'");
        let mark = self.check.mark();
        let ty = if self.starts_type_name(self.token) {
            self.type_name()?
        } else {
            let operand = self.unevaluated(Self::assignment)?;
            let value = self.check.value(operand);
            self.check.type_of(value)
        };
        self.check.forget_since(mark);
        let (mut types, mut results) = (Vec::new(), Vec::new());
        while self.eat(Kind::Comma) {
            let span = self.token.span;
            let own =
                if self.eat_keyword(Keyword::Default) { None } else { Some(self.type_name()?) };
            self.expect(Kind::Colon)?;
            let mark = self.check.mark();
            let is_dead = own.is_some_and(|own| !self.check.unit.types.are_compatible(own, ty));
            results.push(self.branch(is_dead, Self::assignment)?);
            if is_dead {
                self.check.forget_since(mark);
            }
            types.push((own, span));
        }
        Ok(self.check.select(ty, &types, span).map_or(ERROR, |index| results[index]))
    }

    fn offset_of(&mut self, span: Span) -> Parsed<ExprId> {
        let (ty, (), first) = (self.type_name()?, self.expect(Kind::Comma)?, self.identifier()?);
        let object = self.check.object_at_zero(ty, span);
        let member = self.check.member(object, first, false);
        let member = self.unevaluated(|this| this.suffixes(member))?;
        Ok(self.check.offset_of(member, span))
    }
}
