//! Registers as assembly text names them.

use std::fmt;

use super::HALF;
use super::field::{Field, vector_bytes};

const LETTERS: &[u8; 5] = b"bhsdq";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub number: u8,
    pub view: View,
}

/// Which part of a register a name means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// Of 32 or 64 bits. Number 31 is the stack pointer if `is_stack`, and else zero.
    General {
        is_long: bool,
        is_stack: bool,
    },
    Scalar(u8),
    /// With no count it stands for one lane, which follows in brackets.
    Vector {
        size: u8,
        count: u8,
    },
    /// A bare `v0`.
    Whole,
}

impl View {
    pub const fn general(is_long: bool) -> Self {
        Self::General { is_long, is_stack: false }
    }

    /// From what follows the dot of a vector, such as `4s`.
    pub fn of_lanes(text: &[u8]) -> Option<Self> {
        let (letter, count) = text.split_last()?;
        let size = LETTERS.iter().position(|it| it == letter)? as u8;
        Some(Self::Vector { size, count: if count.is_empty() { 0 } else { decimal(count)? } })
    }
}

fn decimal(digits: &[u8]) -> Option<u8> {
    match *digits {
        [ones @ b'0'..=b'9'] => Some(ones - b'0'),
        [tens @ b'1'..=b'3', ones @ b'0'..=b'9'] => Some(10 * (tens - b'0') + ones - b'0'),
        _ => None,
    }
}

impl Register {
    /// From a name in lower case, without lanes.
    pub fn named(name: &[u8]) -> Option<Self> {
        let (long, short) = (View::general(true), View::general(false));
        let (number, view) = match name {
            b"sp" | b"wsp" => (31, View::General { is_long: name == b"sp", is_stack: true }),
            b"xzr" => (31, long),
            b"wzr" => (31, short),
            b"ip0" => (16, long),
            b"ip1" => (17, long),
            b"fp" => (29, long),
            b"lr" => (30, long),
            [b'x', digits @ ..] => (decimal(digits).filter(|&it| it < 31)?, long),
            [b'w', digits @ ..] => (decimal(digits).filter(|&it| it < 31)?, short),
            [b'v', digits @ ..] => (decimal(digits)?, View::Whole),
            [letter, digits @ ..] => {
                (decimal(digits)?, View::Scalar(LETTERS.iter().position(|it| it == letter)? as u8))
            }
            [] => return None,
        };
        (number < 32).then_some(Self { number, view })
    }

    /// Whether this register can stand where `view` is wanted.
    pub fn is(self, view: View) -> bool {
        match (self.view, view) {
            (View::General { is_long: a, .. }, View::General { is_long: b, .. })
                if self.number < 31 =>
            {
                a == b
            }
            // A lane may be named with its whole vector, as in `v0.4s[1]`.
            (View::Vector { size: a, .. }, View::Vector { size: b, count: 0 }) => a == b,
            _ => self.view == view,
        }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, letter) = (self.number, |size: u8| char::from(LETTERS[usize::from(size)]));
        match self.view {
            View::General { is_long, is_stack: true } if number == 31 => {
                f.write_str(if is_long { "sp" } else { "wsp" })
            }
            View::General { is_long, .. } => match if is_long { 'x' } else { 'w' } {
                width if number == 31 => write!(f, "{width}zr"),
                width => write!(f, "{width}{number}"),
            },
            View::Scalar(size) => write!(f, "{}{number}", letter(size)),
            View::Vector { size, count: 0 } => write!(f, "v{number}.{}", letter(size)),
            View::Vector { size, count } => write!(f, "v{number}.{count}{}", letter(size)),
            View::Whole => write!(f, "v{number}"),
        }
    }
}

impl Field {
    /// If the field is just one register, how it is written.
    pub fn view(self, size: u8) -> Option<View> {
        use Field::*;
        let lane = size & !HALF;
        let vector = |bytes: i32, size: u8| View::Vector { size, count: (bytes >> size) as u8 };
        Some(match self {
            R(_) => View::general(lane == 3),
            S(_) => View::General { is_long: lane == 3, is_stack: true },
            W(_) => View::general(false),
            X(_) => View::general(true),
            Base => View::General { is_long: true, is_stack: true },
            F(_) => View::Scalar(lane),
            V(_) => vector(vector_bytes(size), lane),
            Wide(_) => vector(16, lane + 1),
            Paired(_) => vector(vector_bytes(size), lane + 1),
            Two(_) => View::Vector { size: lane, count: 2 },
            Element(_) => View::Vector { size: lane, count: 0 },
            At(size, inner) => inner.view(size)?,
            Wider(inner) => inner.view(size + 1)?,
            _ => return None,
        })
    }
}
