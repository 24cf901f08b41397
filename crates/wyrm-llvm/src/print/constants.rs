//! Numbers, addresses and aggregates.

use std::fmt::{self, Display};

use wyrm_ir::{FloatKind, Type, TypeKind};

use super::{Printer, escaped, is_string_byte, name};
use crate::express::{Constant, Form, numbers};

/// An integer, a float or a null pointer, given least significant word first.
fn scalar(ty: Type, words: &[u64]) -> impl Display {
    let word = |index| words.get(index).copied().unwrap_or(0);
    let (low, high) = (word(0), word(1));
    fmt::from_fn(move |f| match ty.kind() {
        TypeKind::Int(1) => (low != 0).fmt(f),
        TypeKind::Int(bits @ ..=64) => ((low << (64 - bits)) as i64 >> (64 - bits)).fmt(f),
        TypeKind::Int(bits @ ..=128) => {
            let unused = 128 - bits;
            (((i128::from(high) << 64 | i128::from(low)) << unused) >> unused).fmt(f)
        }
        TypeKind::Int(_) => {
            f.write_str("u0x")?;
            words.iter().rev().try_for_each(|word| write!(f, "{word:016X}"))
        }
        TypeKind::Float(FloatKind::Half) => write!(f, "0xH{low:04X}"),
        TypeKind::Float(FloatKind::BFloat) => write!(f, "0xR{low:04X}"),
        TypeKind::Float(FloatKind::Single) => double(f, widen(low as u32)),
        TypeKind::Float(FloatKind::Double) => double(f, low),
        TypeKind::Float(FloatKind::X87) => write!(f, "0xK{high:04X}{low:016X}"),
        TypeKind::Float(FloatKind::Quad) => write!(f, "0xL{low:016X}{high:016X}"),
        _ => f.write_str("null"),
    })
}

/// The `double` that spells a `float`. A conversion could change the bits of a NaN.
fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29
}

fn double(f: &mut fmt::Formatter, bits: u64) -> fmt::Result {
    let decimal = format!("{:?}", f64::from_bits(bits));
    if decimal.contains('.') { f.write_str(&decimal) } else { write!(f, "0x{bits:016X}") }
}

impl Printer<'_> {
    pub(super) fn typed_constant(&self, constant: &Constant) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "{} ", self.ty(constant.ty))?;
            self.constant(f, constant)
        })
    }

    pub(super) fn constant(&self, f: &mut fmt::Formatter, constant: &Constant) -> fmt::Result {
        let (ty, typed) = (constant.ty, |operand| self.typed_constant(operand));
        match &constant.form {
            Form::Scalar(words) => scalar(ty, words).fmt(f),
            Form::Zero if ty == Type::TOKEN => f.write_str("none"),
            Form::Zero => f.write_str("zeroinitializer"),
            Form::Undef => f.write_str("undef"),
            Form::Poison => f.write_str("poison"),
            Form::Numbers(Type::I8, start) => {
                let len = self.module.types.store_size(ty) as usize;
                let bytes = start.iter().copied().chain(std::iter::repeat(0)).take(len);
                write!(f, "c\"{}\"", escaped(bytes, is_string_byte))
            }
            &Form::Numbers(element, start) => {
                let (open, separator) = (format!("[{element} "), format!(", {element} "));
                let mut prefix = &open[..];
                for number in numbers(element, start, self.module.types.store_size(ty)) {
                    f.write_str(std::mem::replace(&mut prefix, &separator))?;
                    scalar(element, &[number]).fmt(f)?;
                }
                f.write_str("]")
            }
            Form::Members(members) => match &members[..] {
                [first, rest @ ..] if ty.is_vector() && rest.iter().all(|lane| lane == first) => {
                    write!(f, "splat ({})", typed(first))
                }
                _ => self.bracketed(f, ty, members.iter().map(typed)),
            },
            &Form::Global(global) => self.global_name(global).fmt(f),
            &Form::Library(symbol) => {
                let shown = name(symbol.as_bytes());
                let mut declarations = self.declarations.borrow_mut();
                declarations
                    .entry(symbol.into())
                    .or_insert_with(|| format!("declare void @{shown}(...)"));
                write!(f, "@{shown}")
            }
            &Form::Block(function, label) => {
                write!(f, "blockaddress({}, %label{})", self.global_name(function), label.0)
            }
            Form::Offset(base, bytes) => {
                write!(f, "getelementptr (i8, {}, i64 {bytes})", typed(base))
            }
            Form::Cast(opcode, from) => write!(f, "{} ({} to {ty})", opcode.name(), typed(from)),
            Form::Difference(terms) => {
                write!(f, "sub ({}, {})", typed(&terms[0]), typed(&terms[1]))
            }
        }
    }
}
