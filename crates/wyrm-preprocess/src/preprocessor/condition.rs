//! Evaluates the expression of `#if`, in which every integer is 64 bits wide.

use std::cmp::Ordering;

use super::Preprocessor;
use crate::diagnostics::Warning;
use crate::literal::{self, Encoding};
use crate::sources::Span;
use crate::token::{Kind, Token};

#[derive(Clone, Copy, Default)]
struct Number {
    bits: u64,
    is_unsigned: bool,
}

impl From<bool> for Number {
    fn from(value: bool) -> Self {
        Self { bits: value.into(), is_unsigned: false }
    }
}

impl Preprocessor<'_> {
    /// `None` after an error.
    pub(super) fn evaluate(&mut self, directive: Span, line: Vec<Token>) -> Option<i128> {
        self.isolated(line, |preprocessor| {
            let token = preprocessor.next_token();
            let mut evaluator = Evaluator { preprocessor, token, directive };
            let value = evaluator.sequence(true)?;
            if evaluator.token.kind != Kind::End {
                return evaluator
                    .fail("token is not a valid binary operator in a preprocessor expression");
            }
            Some(if value.is_unsigned { value.bits.into() } else { (value.bits as i64).into() })
        })
    }
}

/// Each method takes `is_live`, which is false in an operand that is not evaluated.
struct Evaluator<'p, 'a> {
    preprocessor: &'p mut Preprocessor<'a>,
    token: Token,
    directive: Span,
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.preprocessor.next_token())
    }

    fn fail<T>(&mut self, message: impl Into<String>) -> Option<T> {
        let span = if self.token.span == Span::NONE { self.directive } else { self.token.span };
        self.preprocessor.session.error(span, message);
        None
    }

    fn expect(&mut self, kind: Kind) -> Option<()> {
        if self.token.kind != kind {
            return self
                .fail(format!("expected '{}' in preprocessor expression", kind.spelling()?));
        }
        self.advance();
        Some(())
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Option<Number>) -> Option<Number> {
        self.preprocessor.enter_nested(self.token.span).then_some(())?;
        let value = read(self);
        self.preprocessor.depth -= 1;
        value
    }

    fn sequence(&mut self, is_live: bool) -> Option<Number> {
        let mut value = self.conditional(is_live)?;
        while self.token.kind == Kind::Comma {
            self.advance();
            value = self.conditional(is_live)?;
        }
        Some(value)
    }

    fn conditional(&mut self, is_live: bool) -> Option<Number> {
        let condition = self.binary(1, is_live)?;
        if self.token.kind != Kind::Question {
            return Some(condition);
        }
        self.advance();
        let if_true = self.nested(|this| this.sequence(is_live && condition.bits != 0))?;
        self.expect(Kind::Colon)?;
        let if_false = self.nested(|this| this.conditional(is_live && condition.bits == 0))?;
        let bits = if condition.bits != 0 { if_true.bits } else { if_false.bits };
        Some(Number { bits, is_unsigned: if_true.is_unsigned || if_false.is_unsigned })
    }

    fn binary(&mut self, loosest: u8, is_live: bool) -> Option<Number> {
        let mut left = self.unary(is_live)?;
        while self.token.kind.precedence() >= loosest {
            let operator = self.advance();
            let is_decided =
                matches!((operator.kind, left.bits), (Kind::AmpAmp, 0) | (Kind::PipePipe, 1..));
            let right = self.binary(operator.kind.precedence() + 1, is_live && !is_decided)?;
            if is_live && right.bits == 0 && matches!(operator.kind, Kind::Slash | Kind::Percent) {
                self.token = operator;
                return self.fail("division by zero in preprocessor expression");
            }
            left = apply(operator.kind, left, right);
        }
        Some(left)
    }

    fn unary(&mut self, is_live: bool) -> Option<Number> {
        let token = self.token;
        let session = &mut self.preprocessor.session;
        let value = match token.kind {
            Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Bang => {
                self.advance();
                let operand = self.nested(|this| this.unary(is_live))?;
                return Some(match token.kind {
                    Kind::Plus => operand,
                    Kind::Minus => Number { bits: operand.bits.wrapping_neg(), ..operand },
                    Kind::Tilde => Number { bits: !operand.bits, ..operand },
                    _ => (operand.bits == 0).into(),
                });
            }
            Kind::LeftParen => {
                self.advance();
                let value = self.nested(|this| this.sequence(is_live))?;
                return self.expect(Kind::RightParen).map(|()| value);
            }
            Kind::Number => match literal::integer(&session.names[token.name]) {
                Ok(Some(integer)) if !integer.is_imaginary => {
                    match integer.value.map(u64::try_from) {
                        Some(Ok(bits)) => {
                            Number { bits, is_unsigned: integer.is_unsigned || bits >> 63 != 0 }
                        }
                        _ => return self.fail("integer literal is too large for any integer type"),
                    }
                }
                Ok(_) => return self.fail("floating point literal in preprocessor expression"),
                Err(message) => return self.fail(message),
            },
            Kind::Character => {
                let char_is_signed = self.preprocessor.options.dialect.char_is_signed;
                let (value, encoding) = literal::character_value(session, token, char_is_signed);
                Number {
                    bits: value as u64,
                    is_unsigned: !matches!(encoding, Encoding::Plain | Encoding::Wide),
                }
            }
            Kind::Identifier => self.identifier(is_live)?,
            Kind::End => return self.fail("expected value in expression"),
            _ => return self.fail("invalid token at start of a preprocessor expression"),
        };
        self.advance();
        if token.kind == Kind::Identifier && self.token.kind == Kind::LeftParen {
            self.token = token;
            return self.fail(format!(
                "function-like macro '{}' is not defined",
                self.preprocessor.show(token)
            ));
        }
        Some(value)
    }

    fn identifier(&mut self, is_live: bool) -> Option<Number> {
        let preprocessor = &mut *self.preprocessor;
        let is_c23 = preprocessor.options.dialect.year >= 2023;
        match preprocessor.spelling(self.token) {
            b"defined" => {
                let first = preprocessor.next_unexpanded();
                let is_parenthesized = first.kind == Kind::LeftParen;
                let name = if is_parenthesized { preprocessor.next_unexpanded() } else { first };
                if name.kind != Kind::Identifier {
                    self.fail("'defined' needs the name of a macro")
                } else if is_parenthesized
                    && preprocessor.next_unexpanded().kind != Kind::RightParen
                {
                    self.fail("missing ')' after 'defined'")
                } else {
                    Some(preprocessor.is_defined(name.name).into())
                }
            }
            word @ (b"true" | b"false") if is_c23 => Some((word == b"true").into()),
            _ => {
                if is_live && preprocessor.session.may_warn(Warning::Undef) {
                    let message = format!(
                        "'{}' is not defined, evaluates to 0",
                        preprocessor.show(self.token)
                    );
                    preprocessor.session.warn(Warning::Undef, self.token.span, message);
                }
                Some(Number::default())
            }
        }
    }
}

fn apply(operator: Kind, left: Number, right: Number) -> Number {
    let is_unsigned = left.is_unsigned || right.is_unsigned;
    let widen = |bits: u64| if is_unsigned { i128::from(bits) } else { (bits as i64).into() };
    let (a, b) = (widen(left.bits), widen(right.bits));
    let value = match operator {
        Kind::Plus => a + b,
        Kind::Minus => a - b,
        Kind::Star => a.wrapping_mul(b),
        Kind::Slash => a.checked_div(b).unwrap_or(0),
        Kind::Percent => a.checked_rem(b).unwrap_or(0),
        Kind::Amp => a & b,
        Kind::Pipe => a | b,
        Kind::Caret => a ^ b,
        Kind::ShiftLeft | Kind::ShiftRight => {
            let amount = right.bits.min(64) as u32;
            let bits = match (operator, left.is_unsigned) {
                (Kind::ShiftLeft, _) => left.bits.unbounded_shl(amount),
                (_, true) => left.bits.unbounded_shr(amount),
                (_, false) => (left.bits as i64).unbounded_shr(amount) as u64,
            };
            return Number { bits, ..left };
        }
        Kind::AmpAmp => return (a != 0 && b != 0).into(),
        Kind::PipePipe => return (a != 0 || b != 0).into(),
        _ => {
            let holds = match operator {
                Kind::Less => Ordering::is_lt,
                Kind::LessEqual => Ordering::is_le,
                Kind::Greater => Ordering::is_gt,
                Kind::GreaterEqual => Ordering::is_ge,
                Kind::EqualEqual => Ordering::is_eq,
                _ => Ordering::is_ne,
            };
            return holds(a.cmp(&b)).into();
        }
    };
    Number { bits: value as u64, is_unsigned }
}
