//! Registers and constants.

use std::fmt;

use wyrm_ir::target::space;
use wyrm_ir::{GlobalId, Opcode, Type, Unsupported, Value};

use super::{Outcome, Writer, emit};
use crate::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Predicate,
    /// Only for `half`. Integers of 16 bits are kept in words.
    Half,
    Word,
    Wide,
}

impl Class {
    pub const ALL: [Self; 4] = [Self::Predicate, Self::Half, Self::Word, Self::Wide];

    pub fn of(ty: Type) -> Self {
        match ty.bits() {
            1 => Self::Predicate,
            16 if ty.is_float() => Self::Half,
            ..=32 => Self::Word,
            _ => Self::Wide,
        }
    }

    pub fn name(self) -> &'static str {
        ["pred", "b16", "b32", "b64"][self as usize]
    }

    pub fn prefix(self) -> &'static str {
        ["%p", "%h", "%r", "%d"][self as usize]
    }

    pub fn bits(self) -> u32 {
        [1, 16, 32, 64][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Class, u32),
    Integer(i64),
    Single(u32),
    Double(u64),
}

impl fmt::Display for Operand {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Register(class, number) => write!(out, "{}{number}", class.prefix()),
            Self::Integer(value) => write!(out, "{value}"),
            Self::Single(bits) => write!(out, "0f{bits:08X}"),
            Self::Double(bits) => write!(out, "0d{bits:016X}"),
        }
    }
}

/// The letter of an integer type.
pub fn sign(is_signed: bool) -> char {
    if is_signed { 's' } else { 'u' }
}

impl Writer<'_> {
    pub(super) fn result(&self, value: Value) -> Operand {
        Operand::Register(Class::of(self.f.ty(value)), value.0)
    }

    pub(super) fn temporary(&mut self, class: Class) -> Operand {
        self.register_count += 1;
        Operand::Register(class, self.register_count - 1)
    }

    /// A further register that belongs to `value`.
    pub(super) fn extra(&mut self, value: Value, index: u32, ty: Type) -> Operand {
        let register = self
            .extras
            .get(&(value, index))
            .copied()
            .unwrap_or_else(|| self.temporary(Class::of(ty)));
        *self.extras.entry((value, index)).or_insert(register)
    }

    pub(super) fn copy(&mut self, to: Operand, from: Operand) {
        if let Operand::Register(class, _) = to {
            emit!(self, "mov.{} {to}, {from}", class.name());
        }
    }

    /// Computes something into a new register.
    pub(super) fn compute(
        &mut self,
        class: Class,
        name: &str,
        operands: fmt::Arguments,
    ) -> Operand {
        let register = self.temporary(class);
        emit!(self, "{name} {register}, {operands}");
        register
    }

    /// A value, as a constant where most instructions take one.
    pub(super) fn operand(&mut self, value: Value) -> Outcome<Operand> {
        let (f, ty) = (self.f, self.f.ty(value));
        if !f.is_constant(value) {
            self.needed.insert(value);
            return Ok(self.result(value));
        }
        let bits = match f.opcode(value) {
            Opcode::Int | Opcode::Float => f.as_bits(value).unwrap_or_default() as u64,
            Opcode::Undef | Opcode::Poison => 0,
            _ if let Some((global, offset)) = f[value].global() => {
                return self.global_address(global, offset, ty);
            }
            _ => {
                return Err(Unsupported(format!(
                    "a constant such as `{}` in PTX",
                    f.opcode(value).name()
                )));
            }
        };
        let constant = match ty {
            Type::F32 => Operand::Single(bits as u32),
            Type::F64 => Operand::Double(bits),
            Type::I32 => Operand::Integer((bits as i32).into()),
            _ => Operand::Integer(bits as i64),
        };
        let class = Class::of(ty);
        Ok(if matches!(class, Class::Predicate | Class::Half) {
            self.in_register(constant, class)
        } else {
            constant
        })
    }

    fn in_register(&mut self, operand: Operand, class: Class) -> Operand {
        if let Operand::Register(..) = operand {
            return operand;
        }
        let register = self.temporary(class);
        self.copy(register, operand);
        register
    }

    pub(super) fn register(&mut self, value: Value) -> Outcome<Operand> {
        self.operand(value).map(|operand| self.in_register(operand, Class::of(self.f.ty(value))))
    }

    /// An integer with all the bits of its register right.
    pub(super) fn extended(&mut self, value: Value, is_signed: bool) -> Outcome<Operand> {
        let (f, bits) = (self.f, self.f.ty(value).bits());
        let is_extended = matches!(
            (f.opcode(value), is_signed),
            (Opcode::Load | Opcode::ZExt, false) | (Opcode::SExt, true)
        );
        Ok(match f.as_int(value) {
            _ if bits >= 32 || is_extended => self.operand(value)?,
            Some(known) => Operand::Integer(if is_signed {
                known.signed() as i64
            } else {
                known.unsigned() as i64
            }),
            None => {
                let (narrow, letter) = (self.register(value)?, sign(is_signed));
                match bits {
                    1 => self.compute(
                        Class::Word,
                        "selp.b32",
                        format_args!("{}, 0, {narrow}", if is_signed { -1 } else { 1 }),
                    ),
                    _ => self.compute(
                        Class::Word,
                        &format!("cvt.{letter}32.{letter}{bits}"),
                        format_args!("{narrow}"),
                    ),
                }
            }
        })
    }

    pub(super) fn symbol(&mut self, global: GlobalId) -> Outcome<String> {
        self.references.push(global);
        Ok(names::symbol(self.module, global)?.into_owned())
    }

    fn global_address(&mut self, id: GlobalId, offset: i64, ty: Type) -> Outcome<Operand> {
        let (name, global) = (self.symbol(id)?, &self.module.globals[id]);
        let is_widened = ty.address_space() == space::GENERIC && global.as_variable().is_some();
        let own = names::state_space(global.address_space.max(space::GLOBAL))?;
        let instruction = if is_widened { &format!("cvta{own}.u64") } else { "mov.u64" };
        let start = self.compute(Class::Wide, instruction, format_args!("{name}"));
        Ok(if offset == 0 {
            start
        } else {
            self.compute(Class::Wide, "add.s64", format_args!("{start}, {offset}"))
        })
    }
}
