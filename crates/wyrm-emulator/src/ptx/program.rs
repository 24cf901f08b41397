//! A PTX module, with its names resolved.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::float::{from_half, to_half};
use crate::memory::sign_extend;

/// The address of the first byte of shared memory, so that none is null.
pub const SHARED_START: u64 = 1024;
/// Where shared and local memory appear among generic addresses.
pub const SHARED_WINDOW: u64 = 1 << 48;
pub const LOCAL_WINDOW: u64 = 2 << 48;

#[derive(Default)]
pub struct Program<'a> {
    pub functions: FxHashMap<&'a str, Function<'a>>,
    pub shared_size: usize,
    /// The address of the array that stands for what a launch adds to shared memory, or 0.
    pub dynamic_shared: u64,
}

#[derive(Default)]
pub struct Function<'a> {
    pub is_kernel: bool,
    /// From `.reqntid`.
    pub block_size: Option<[u32; 3]>,
    /// The places of the parameters and the result in the frame.
    pub parameters: Vec<Range<usize>>,
    pub result: Range<usize>,
    pub frame_size: usize,
    pub register_count: usize,
    pub code: Vec<Instruction<'a>>,
    pub labels: FxHashMap<&'a str, usize>,
    /// The lists of labels that `brx.idx` picks from.
    pub tables: FxHashMap<&'a str, Vec<&'a str>>,
}

pub struct Instruction<'a> {
    /// The opcode with all its suffixes.
    pub text: &'a str,
    pub line: usize,
    pub opcode: &'a str,
    /// The suffixes that are not types.
    pub modifiers: Vec<&'a str>,
    /// The first and the last type among the suffixes.
    pub ty: Type,
    pub source_ty: Type,
    pub guard: Option<Operand<'a>>,
    pub operands: Vec<Operand<'a>>,
}

impl Instruction<'_> {
    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }
}

#[derive(Clone, Debug)]
pub enum Operand<'a> {
    Register(usize),
    /// A number, or the address of a variable that all threads share.
    Constant(u64),
    /// The address of a parameter or local variable.
    Frame(usize),
    /// A label, a function or a special register.
    Name(&'a str),
    Not(Box<Self>),
    Offset(Box<Self>, i64),
    /// In braces or parentheses.
    List(Vec<Self>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub class: Class,
    pub bits: u32,
}

impl Type {
    pub const PREDICATE: Self = Self { class: Class::Unsigned, bits: 1 };

    pub fn named(name: &str) -> Option<Self> {
        let (class, bits) = match name.split_at_checked(1)? {
            ("p", "red") => return Some(Self::PREDICATE),
            ("b" | "u", bits) => (Class::Unsigned, bits),
            ("s", bits) => (Class::Signed, bits),
            ("f", bits) => (Class::Float, bits.trim_end_matches("x2")),
            _ => return None,
        };
        Some(Self { class, bits: bits.parse().ok()? })
    }

    pub fn size(self) -> usize {
        self.bits as usize / 8
    }

    pub fn truncate(self, bits: u64) -> u64 {
        bits & u64::MAX >> (64 - self.bits)
    }

    /// The value of an integer of this type.
    pub fn integer(self, bits: u64) -> i128 {
        match self.class {
            Class::Signed => sign_extend(bits, self.bits).into(),
            _ => self.truncate(bits).into(),
        }
    }

    /// The value of a float of this type.
    pub fn float(self, bits: u64) -> f64 {
        match self.bits {
            16 => from_half(bits as u16),
            32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The nearest float of this type.
    pub fn round(self, value: f64) -> u64 {
        match self.bits {
            16 => to_half(value).into(),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }
}
