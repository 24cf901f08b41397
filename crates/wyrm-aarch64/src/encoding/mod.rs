//! Instructions as bits and as text, both driven by one table.
//!
//! A size is the logarithm of a number of bytes: that of the registers, the access or each lane.

mod field;
mod immediate;
mod table;

use std::fmt;

use self::field::Field;
pub use self::field::{Extend, Shift, bit_range, indexing};
pub use self::immediate::{bitmask, is_arithmetic, short_float};
pub use self::table::Form;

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
}

/// Where an instruction keeps its size.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sizing {
    /// Nowhere, or within a field.
    Fixed,
    /// Bit 31 for 64 bits.
    Word,
    /// Bits 31 and 22.
    BitField,
    Access,
    VectorAccess,
    VectorPair,
    Float,
    Lanes,
    FloatLanes,
}

struct Row {
    /// `%` is the next field, `@` a symbol or label, `$` the letter of a lane, and `~` or `^` the
    /// suffix of a plain or sign-extending access.
    text: &'static str,
    bits: u32,
    sizing: Sizing,
    fields: &'static [Field],
}

/// An instruction with an argument for each of its form's fields.
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub form: Form,
    pub size: u8,
    pub args: [i32; 4],
}

impl Inst {
    pub fn new(form: Form, size: u8, given: &[i32]) -> Self {
        debug_assert_eq!(given.len(), form.row().fields.len(), "{form:?}");
        Self {
            form,
            size,
            args: std::array::from_fn(|index| given.get(index).copied().unwrap_or(0)),
        }
    }

    /// The field for a symbol or label is left zero.
    pub fn encode(self) -> u32 {
        let (row, size) = (self.form.row(), u32::from(self.size));
        let sized = match row.sizing {
            Sizing::Fixed => 0,
            Sizing::Word => u32::from(size == 3) << 31,
            Sizing::BitField => u32::from(size == 3) * 0x8040_0000,
            Sizing::Access => size << 30,
            Sizing::VectorAccess => size << 30 | size >> 2 << 23,
            Sizing::VectorPair => (size - 2) << 30,
            Sizing::Float => ((size + 2) & 3) << 22,
            Sizing::Lanes => size << 22,
            Sizing::FloatLanes => (size - 2) << 22,
        };
        let fields = row.fields.iter().zip(self.args);
        fields.fold(row.bits | sized, |bits, (field, arg)| bits | field.encode(arg as u32, size))
    }
}

/// The text has an `@` where a symbol or label belongs.
impl fmt::Display for Inst {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (row, size) = (self.form.row(), usize::from(self.size));
        let mut fields = row.fields.iter().zip(self.args);
        row.text.chars().try_for_each(|it| match it {
            '%' => fields.next().map_or(Ok(()), |(field, arg)| field.print(f, arg, size)),
            '$' => f.write_str(field::LETTERS[size]),
            '~' => f.write_str(["b", "h", "", ""][size]),
            '^' => f.write_str(["b", "h", "w"][size]),
            _ => write!(f, "{it}"),
        })
    }
}
