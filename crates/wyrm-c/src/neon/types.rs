//! The types that NEON's intrinsics take, by the names that the header gives them.

use std::fmt;

const LETTERS: &str = "bhsdq";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Lane {
    /// `s`, `u`, `f` or `p`, as in the suffix of an intrinsic.
    pub kind: char,
    pub bits: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Scalar,
    /// Of this many bits.
    Vector(u32),
    /// A structure of this many vectors.
    Array(u32, u32),
    Named(&'static str),
}

/// It is displayed as its name in C.
#[derive(Clone, Copy)]
pub struct NeonType {
    pub(super) lane: Lane,
    pub(super) shape: Shape,
}

impl Lane {
    /// The members of a list such as `su.bh,f.s`.
    pub fn set(text: &'static str) -> impl Iterator<Item = Self> {
        let groups = text.split(',').flat_map(|group| match group {
            "int" => "su.bhsd".split(','),
            "num" => "su.bhsd,f.sd".split(','),
            "any" => "su.bhsd,f.hsd,p.bhd".split(','),
            _ => group.split(','),
        });
        groups.filter_map(|group| group.split_once('.')).flat_map(|(kinds, widths)| {
            let widths = widths.chars().filter_map(|letter| Some(8 << LETTERS.find(letter)?));
            widths.flat_map(move |bits| kinds.chars().map(move |kind| Self { kind, bits }))
        })
    }

    pub fn of_kind(self, kind: char) -> Self {
        Self { kind, ..self }
    }

    pub fn resized(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    pub fn letter(self) -> &'static str {
        &LETTERS[(self.bits / 8).ilog2() as usize..][..1]
    }

    /// What starts the mnemonic of an instruction on such lanes.
    pub fn sign(self) -> &'static str {
        match self.kind {
            's' => "s",
            'f' => "f",
            _ => "u",
        }
    }
}

impl fmt::Display for Lane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.kind, self.bits)
    }
}

impl NeonType {
    pub fn is_void(self) -> bool {
        matches!(self.shape, Shape::Named("void"))
    }

    pub(super) fn lanes(self) -> u32 {
        match self.shape {
            Shape::Vector(bits) | Shape::Array(bits, _) => bits / self.lane.bits,
            Shape::Scalar | Shape::Named(_) => 1,
        }
    }

    pub(super) fn arrangement(self) -> String {
        format!("{}{}", self.lanes(), self.lane.letter())
    }

    /// How a template of inline assembly names an operand of this type.
    pub(super) fn operand(self, number: usize) -> String {
        match self.lanes() {
            1 => format!("%{}{number}", self.lane.letter()),
            _ => format!("%{number}.{}", self.arrangement()),
        }
    }
}

impl fmt::Display for NeonType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.lane.kind {
            's' => "int",
            'u' => "uint",
            'f' => "float",
            _ => "poly",
        };
        let (bits, lanes) = (self.lane.bits, self.lanes());
        match self.shape {
            Shape::Scalar => write!(f, "{kind}{bits}_t"),
            Shape::Vector(_) => write!(f, "{kind}{bits}x{lanes}_t"),
            Shape::Array(_, count) => write!(f, "{kind}{bits}x{lanes}x{count}_t"),
            Shape::Named(name) => f.write_str(name),
        }
    }
}
