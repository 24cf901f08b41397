//! Instructions as bits and as text. One table drives the encoder, the printer and the assembler.

pub mod aliases;
mod compress;
mod constant;
mod examples;
mod field;
pub mod names;
pub mod shapes;
mod table;

use std::fmt;

use wyrm_ir::target::Features;
use wyrm_object::{Gap, RvBranch, RvField, Stream, Target};

pub use self::constant::{cost_of_number, load_number};
pub use self::examples::encoding_examples;
pub use self::field::Field;
pub use self::table::Form;

// The numbers of the registers that instructions and pseudo-instructions give a meaning.
pub const ZERO: i32 = 0;
pub const RA: i32 = 1;
pub const SP: i32 = 2;
pub const TP: i32 = 4;
/// `tail` uses it for the address.
pub const T1: i32 = 6;

pub struct Row {
    pub name: &'static str,
    bits: u32,
    pub fields: &'static [Field],
    pub needs: Features,
}

/// A rounding mode, numbered as in `frm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    Down,
    Up,
    NearestAway,
    Dynamic = 7,
}

impl Rounding {
    /// The argument for an instruction that usually takes its mode from `frm`.
    pub fn arg(self) -> i32 {
        self as i32 ^ Self::Dynamic as i32
    }
}

/// Whether a number fits the twelve bits of most immediates.
#[inline]
pub fn is_small(number: i64) -> bool {
    (-2048..2048).contains(&number)
}

/// The low twelve bits, with their sign.
#[inline]
pub fn low_part(number: i64) -> i32 {
    (number as i32) << 20 >> 20
}

impl Form {
    pub fn is_store(self) -> bool {
        matches!(self.row().fields, [_, Field::Low(_, RvField::LowStore), _])
    }

    /// The conditional branch that is taken when this one is not.
    pub fn negated(self) -> Self {
        use Form::*;
        match self {
            Beq => Bne,
            Bne => Beq,
            Blt => Bge,
            Bge => Blt,
            Bltu => Bgeu,
            _ => Bltu,
        }
    }
}

/// An instruction with an argument for each of its form's fields.
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub form: Form,
    pub args: [i32; 5],
}

impl Inst {
    /// The arguments that are not given are zero.
    #[inline]
    pub fn new<const N: usize>(form: Form, given: [i32; N]) -> Self {
        let mut args = [0; 5];
        args[..N].copy_from_slice(&given);
        Self { form, args }
    }

    #[inline]
    pub fn is_valid(&self) -> bool {
        self.form.row().fields.iter().zip(self.args).all(|(field, arg)| field.takes(arg))
    }

    /// The field for a symbol or label is left zero.
    #[inline]
    pub fn encode(&self) -> u32 {
        debug_assert!(self.is_valid(), "{self:?}");
        let row = self.form.row();
        let fields = row.fields.iter().zip(self.args);
        fields.fold(row.bits, |bits, (field, arg)| bits | field.encode(arg as u32))
    }

    #[inline]
    fn shortest(&self, features: Features) -> Option<Self> {
        if features.contains(Features::RV_C) { self.compressed() } else { None }
    }

    /// Appends the shortest encoding.
    #[inline]
    pub fn write(&self, out: &mut Stream, features: Features) {
        write_bits(out, self.shortest(features).unwrap_or(*self).encode());
    }

    /// Appends an instruction with a field that refers to `target + addend`.
    pub fn write_with(&self, out: &mut Stream, features: Features, reference: Reference) {
        let Reference { field, target, addend } = reference;
        out.fixup_ahead(0, field.fixup(features.contains(Features::RELAX)), target, addend);
        write_bits(out, self.encode());
    }

    /// Appends a `jal` or a conditional branch, in the shortest form that will reach.
    pub fn write_branch(&self, out: &mut Stream, features: Features, target: Target) {
        let compressed = self.shortest(features).map(|it| it.encode() as u16);
        out.push_gap(Gap::RiscV(RvBranch::new(self.encode(), compressed), target));
    }

    /// The text has an `@` where a symbol or label belongs. `has_symbol` says that an immediate is
    /// a part of an address.
    pub fn text(&self, has_symbol: bool) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let row = self.form.row();
            let alias =
                aliases::PREFERRED.iter().find(|it| !has_symbol && aliases::describes(it, self));
            f.write_str(alias.map_or(row.name, |it| it.0))?;
            if let Some(Field::Ordering) = row.fields.last() {
                f.write_str(ORDERINGS[self.args[row.fields.len() - 1] as usize])?;
            }
            let is_given = |&index: &usize| {
                alias.is_none_or(|it| aliases::operands(it.2).any(|first| first == index))
                    && !row.fields[index].is_omitted(self.args[index])
            };
            let mut previous: Option<&Field> = None;
            for index in (0..row.fields.len()).filter(is_given) {
                let field = &row.fields[index];
                let field = if alias.is_some() && field.is_base() { &Field::X(0) } else { field };
                f.write_str(match previous.replace(field) {
                    None => "\t",
                    Some(offset) if offset.is_number() && field.is_base() => "",
                    Some(_) => ", ",
                })?;
                field.print(f, self.args[index], has_symbol)?;
            }
            Ok(())
        })
    }
}

/// The suffix for each argument of [`Field::Ordering`].
pub const ORDERINGS: [&str; 4] = ["", ".rl", ".aq", ".aqrl"];

/// What a field of an instruction refers to.
#[derive(Clone, Copy)]
pub struct Reference {
    pub field: RvField,
    pub target: Target,
    pub addend: i64,
}

/// The low two bits say how long an instruction is.
#[inline]
pub fn write_bits(out: &mut Stream, bits: u32) {
    out.first_bytes(&bits.to_le_bytes(), if bits & 3 == 3 { 4 } else { 2 });
}

/// Appends a call or a jump that reaches anywhere. It builds the address in `scratch`.
pub fn write_call(
    out: &mut Stream,
    features: Features,
    [link, scratch]: [i32; 2],
    target: Target,
    addend: i64,
) {
    let reference = Reference { field: RvField::Call, target, addend };
    Inst::new(Form::Auipc, [scratch]).write_with(out, features, reference);
    write_bits(out, Inst::new(Form::Jalr, [link, 0, scratch]).encode());
}
