//! Instructions as bits and as text, both driven by one table.
//!
//! A size is the logarithm of a number of bytes: that of the registers, the access or each lane.

mod examples;
mod field;
mod immediate;
pub mod names;
mod print;
mod register;
mod table;

pub use self::examples::examples;
pub use self::field::{Extend, Field, Shift, bit_range, indexing, lane_of, ordering, vector_bytes};
pub use self::immediate::{bitmask, byte_mask, is_arithmetic, short_float};
pub use self::print::suffix;
pub use self::register::{Register, View};
pub use self::table::{Form, ROWS};

/// Added to the size of a lane, it means a vector of 64 bits.
pub const HALF: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Condition { Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le }

impl Condition {
    const ALL: [Self; 14] = {
        use Condition::*;
        [Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le]
    };

    pub fn negated(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.get(names::find(names::CONDITIONS, name.as_bytes())? as usize).copied()
    }

    /// Flags, as `ccmp` takes them, under which the condition holds.
    pub fn satisfying_flags(self) -> i32 {
        use Condition::*;
        match self {
            Eq | Le => 0b0100,
            Hs | Hi => 0b0010,
            Mi | Lt => 0b1000,
            Vs => 0b0001,
            Ne | Lo | Pl | Vc | Ls | Ge | Gt => 0,
        }
    }
}

pub struct Row {
    /// `%` is the next field, `~` or `^` the suffix of a plain or sign-extending access, and `&` the
    /// `2` of an instruction on upper halves.
    pub name: &'static str,
    bits: u32,
    pub shape: &'static Shape,
}

pub struct Shape {
    /// A bit for each size.
    sizes: u16,
    /// The bits that each size flips.
    sizing: [u32; 5],
    /// `%` is the next field, and `?` an offset that can only be zero.
    pub operands: &'static str,
    pub fields: &'static [Field],
}

impl Row {
    pub fn sizes(&self) -> impl Iterator<Item = u8> {
        (0..16).filter(|size| self.shape.sizes >> size & 1 != 0)
    }

    /// The field for a symbol or label is left zero.
    #[inline]
    pub fn encode(&self, size: u8, args: [i32; 4]) -> u32 {
        let lane = size & !HALF;
        let bits = self.bits ^ self.shape.sizing[usize::from(lane)] ^ u32::from(size & HALF) << 27;
        let fields = self.shape.fields.iter().zip(args);
        fields.fold(bits, |bits, (field, arg)| bits | field.encode(arg as u32, lane.into()))
    }
}

/// An instruction with an argument for each of its form's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub form: Form,
    pub size: u8,
    pub args: [i32; 4],
}

impl Inst {
    /// The arguments that are not given are zero.
    #[inline]
    pub fn new(form: Form, size: u8, given: &[i32]) -> Self {
        let args = std::array::from_fn(|index| given.get(index).copied().unwrap_or(0));
        Self { form, size, args }
    }

    #[inline]
    pub fn encode(self) -> u32 {
        table::FORMS[self.form as usize].encode(self.size, self.args)
    }

    /// It has an `@` where a symbol or label belongs.
    pub fn text(self) -> impl std::fmt::Display {
        table::FORMS[self.form as usize].text(self.size, self.args)
    }
}

impl Form {
    /// Whether it only computes registers from registers, so that an access may move past it.
    pub fn is_arithmetic(self) -> bool {
        !(Self::Str as u16..=Self::Mrs as u16).contains(&(self as u16))
    }
}
