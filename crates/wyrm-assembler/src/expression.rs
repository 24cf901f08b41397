//! Expressions, with the GNU assembler's operators and precedence.

use wyrm_object::{FixupKind, Label};

use crate::error::Fault;

/// A symbol plus a number. The symbol may stand for an operation that cannot be done yet.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Expr {
    pub symbol: Option<Label>,
    /// What follows `@`. It applies to the whole expression.
    pub modifier: Option<FixupKind>,
    pub number: i64,
}

impl From<i64> for Expr {
    fn from(number: i64) -> Self {
        Self { number, ..Self::default() }
    }
}

impl From<Label> for Expr {
    fn from(symbol: Label) -> Self {
        Self { symbol: Some(symbol), ..Self::default() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    LogicalOr,
    LogicalAnd,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Or,
    OrNot,
    And,
    Xor,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
}

/// The precedence of `+` and `-`. Unlike in C, the bitwise operators bind tighter.
pub(crate) const ADDITIVE: u8 = 4;

impl Operator {
    /// The operator at the start of `text`, its length and its precedence.
    #[inline]
    pub fn at(text: &[u8]) -> Option<(Self, usize, u8)> {
        Some(match text {
            [b'|', b'|', ..] => (Self::LogicalOr, 2, 1),
            [b'&', b'&', ..] => (Self::LogicalAnd, 2, 2),
            [b'<', b'<', ..] => (Self::ShiftLeft, 2, 6),
            [b'>', b'>', ..] => (Self::ShiftRight, 2, 6),
            [b'=', b'=', ..] => (Self::Equal, 2, 3),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (Self::NotEqual, 2, 3),
            [b'<', b'=', ..] => (Self::LessOrEqual, 2, 3),
            [b'>', b'=', ..] => (Self::GreaterOrEqual, 2, 3),
            [b'<', ..] => (Self::Less, 1, 3),
            [b'>', ..] => (Self::Greater, 1, 3),
            [b'+', ..] => (Self::Add, 1, ADDITIVE),
            [b'-', ..] => (Self::Subtract, 1, ADDITIVE),
            [b'|', ..] => (Self::Or, 1, 5),
            [b'!', ..] => (Self::OrNot, 1, 5),
            [b'&', ..] => (Self::And, 1, 5),
            [b'^', ..] => (Self::Xor, 1, 5),
            [b'*', ..] => (Self::Multiply, 1, 6),
            [b'/', ..] => (Self::Divide, 1, 6),
            [b'%', ..] => (Self::Remainder, 1, 6),
            _ => return None,
        })
    }

    pub fn is_comparison(self) -> bool {
        use Operator::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    /// A comparison that holds gives -1, and a logical operator 1.
    pub fn apply(self, a: i64, b: i64) -> Result<i64, Fault> {
        let count = u32::try_from(b).unwrap_or(u32::MAX);
        Ok(match self {
            Self::LogicalOr => (a != 0 || b != 0).into(),
            Self::LogicalAnd => (a != 0 && b != 0).into(),
            Self::Equal => -i64::from(a == b),
            Self::NotEqual => -i64::from(a != b),
            Self::Less => -i64::from(a < b),
            Self::LessOrEqual => -i64::from(a <= b),
            Self::Greater => -i64::from(a > b),
            Self::GreaterOrEqual => -i64::from(a >= b),
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Or => a | b,
            Self::OrNot => a | !b,
            Self::And => a & b,
            Self::Xor => a ^ b,
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide | Self::Remainder if b == 0 => return Err("division by zero".into()),
            Self::Divide => a.wrapping_div(b),
            Self::Remainder => a.wrapping_rem(b),
            Self::ShiftLeft => a.unbounded_shl(count),
            Self::ShiftRight => (a as u64).unbounded_shr(count) as i64,
        })
    }
}
