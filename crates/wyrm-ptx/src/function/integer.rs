//! Integers, predicates and selects.

use wyrm_ir::{IntPredicate, Intrinsic, Opcode, Type, Value};

use super::operands::{Class, Operand, sign};
use super::{Outcome, Writer, emit};

impl Writer<'_> {
    pub(super) fn integer(&mut self, value: Value) -> Outcome {
        use Opcode::*;
        let (inst, to) = (&self.f[value], self.result(value));
        let ([a, b], class) = (inst.args(), Class::of(inst.ty));
        let bits = class.bits();
        let (name, is_signed) = match inst.opcode {
            And | Or | Xor => {
                return self.apply(&format!("{}.{}", inst.opcode.name(), class.name()), value);
            }
            Add | Sub => return self.apply(&format!("{}.s{bits}", inst.opcode.name()), value),
            Mul if let Some((a, b, letter)) = self.wide_factors(a, b)? => {
                emit!(self, "mul.wide.{letter}32 {to}, {a}, {b}");
                return Ok(());
            }
            Mul => return self.apply(&format!("mul.lo.s{bits}"), value),
            Shl | LShr | AShr => return self.shift(value),
            UDiv | SDiv => ("div", inst.opcode == SDiv),
            URem | SRem => ("rem", inst.opcode == SRem),
            UMin | SMin => ("min", inst.opcode == SMin),
            UMax | SMax => ("max", inst.opcode == SMax),
            MulHighU | MulHighS if inst.ty.bits() == bits => ("mul.hi", inst.opcode == MulHighS),
            _ => return self.unsupported(value),
        };
        let (a, b) = (self.extended(a, is_signed)?, self.extended(b, is_signed)?);
        emit!(self, "{name}.{}{bits} {to}, {a}, {b}", sign(is_signed));
        Ok(())
    }

    /// The word that a 64-bit value is an extension of.
    pub(super) fn narrow_source(&self, value: Value, is_signed: bool) -> Option<Value> {
        let inst = &self.f[value];
        let extension = if is_signed { Opcode::SExt } else { Opcode::ZExt };
        (inst.ty == Type::I64 && inst.opcode == extension && self.f.ty(inst.arg(0)) == Type::I32)
            .then(|| inst.arg(0))
    }

    /// The factors of a 64-bit product as words, if they are that small, and their sign.
    fn wide_factors(&mut self, a: Value, b: Value) -> Outcome<Option<(Operand, Operand, char)>> {
        for is_signed in [false, true] {
            let Some(a) = self.narrow_source(a, is_signed) else { continue };
            let b = match (self.narrow_source(b, is_signed), self.f.as_u64(b)) {
                (Some(b), _) => self.operand(b)?,
                (_, Some(small @ ..0x8000_0000)) => Operand::Integer(small as i64),
                _ => continue,
            };
            return Ok(Some((self.operand(a)?, b, sign(is_signed))));
        }
        Ok(None)
    }

    fn shift(&mut self, value: Value) -> Outcome {
        let (inst, to) = (&self.f[value], self.result(value));
        let (bits, is_signed) = (Class::of(inst.ty).bits(), inst.opcode == Opcode::AShr);
        let amount = match self.extended(inst.arg(1), false)? {
            wide @ Operand::Register(Class::Wide, _) => {
                self.compute(Class::Word, "cvt.u32.u64", format_args!("{wide}"))
            }
            Operand::Integer(amount) => Operand::Integer(amount & 63),
            amount => amount,
        };
        if inst.opcode == Opcode::Shl {
            emit!(self, "shl.b{bits} {to}, {}, {amount}", self.operand(inst.arg(0))?);
        } else {
            let shifted = self.extended(inst.arg(0), is_signed)?;
            emit!(self, "shr.{}{bits} {to}, {shifted}, {amount}", sign(is_signed));
        }
        Ok(())
    }

    pub(super) fn resize(&mut self, value: Value) -> Outcome {
        let (inst, to) = (&self.f[value], self.result(value));
        let (source, is_signed) = (inst.arg(0), inst.opcode == Opcode::SExt);
        let from = if inst.opcode == Opcode::Trunc {
            self.register(source)?
        } else {
            self.extended(source, is_signed)?
        };
        let (letter, from_class) = (sign(is_signed), Class::of(self.f.ty(source)));
        match (Class::of(inst.ty), from_class, from) {
            (Class::Predicate, ..) => {
                let low = self.compute(
                    from_class,
                    &format!("and.{}", from_class.name()),
                    format_args!("{from}, 1"),
                );
                emit!(self, "setp.ne.{} {to}, {low}, 0", from_class.name());
            }
            (Class::Word, Class::Wide, _) => emit!(self, "cvt.u32.u64 {to}, {from}"),
            (Class::Wide, _, Operand::Integer(word)) if !is_signed => {
                self.copy(to, Operand::Integer(word & 0xFFFF_FFFF))
            }
            (Class::Wide, _, Operand::Register(..)) => {
                emit!(self, "cvt.{letter}64.{letter}32 {to}, {from}")
            }
            _ => self.copy(to, from),
        }
        Ok(())
    }

    pub(super) fn compare(&mut self, value: Value) -> Outcome {
        use IntPredicate::*;
        let (inst, to) = (&self.f[value], self.result(value));
        let name = match inst.int_predicate() {
            Eq => "eq",
            Ne => "ne",
            Ult | Slt => "lt",
            Ule | Sle => "le",
            Ugt | Sgt => "gt",
            Uge | Sge => "ge",
        };
        let (is_signed, bits) =
            (inst.int_predicate().is_signed(), self.f.ty(inst.arg(0)).bits().max(32));
        let (a, b) =
            (self.extended(inst.arg(0), is_signed)?, self.extended(inst.arg(1), is_signed)?);
        emit!(self, "setp.{name}.{}{bits} {to}, {a}, {b}", sign(is_signed));
        Ok(())
    }

    pub(super) fn select(&mut self, value: Value) -> Outcome {
        let (inst, to) = (&self.f[value], self.result(value));
        let (condition, a, b) =
            (self.operand(inst.arg(0))?, self.operand(inst.arg(1))?, self.operand(inst.arg(2))?);
        match Class::of(inst.ty) {
            Class::Predicate => {
                self.copy(to, b);
                emit!(self, "@{condition} mov.pred {to}, {a}");
            }
            class => emit!(self, "selp.{} {to}, {a}, {b}, {condition}", class.name()),
        }
        Ok(())
    }

    pub(super) fn integer_intrinsic(&mut self, value: Value, which: Intrinsic) -> Outcome {
        use Intrinsic::*;
        let (to, ty, operands) = (self.result(value), self.f.ty(value), self.f.operands(value));
        let (class, bits) = (Class::of(ty), ty.bits());
        match (which, operands) {
            _ if !matches!(ty, Type::I32 | Type::I64) => return self.unsupported(value),
            (Abs, &[a, _]) => emit!(self, "abs.s{bits} {to}, {}", self.operand(a)?),
            (BitReverse, _) => self.apply(&format!("brev.b{bits}"), value)?,
            (ByteSwap, &[a]) if bits == 32 => {
                emit!(self, "prmt.b32 {to}, {}, 0, 0x123", self.operand(a)?)
            }
            (Fshl | Fshr, &[high, low, amount]) if bits == 32 => {
                let (high, low, amount) =
                    (self.operand(high)?, self.operand(low)?, self.operand(amount)?);
                emit!(
                    self,
                    "shf.{}.wrap.b32 {to}, {low}, {high}, {amount}",
                    if which == Fshl { 'l' } else { 'r' }
                );
            }
            (Ctpop | Ctlz | Cttz, &[a, ..]) => {
                let mut a = self.operand(a)?;
                if which == Cttz {
                    a = self.compute(class, &format!("brev.b{bits}"), format_args!("{a}"));
                }
                let name = if which == Ctpop { "popc" } else { "clz" };
                let count =
                    self.compute(Class::Word, &format!("{name}.b{bits}"), format_args!("{a}"));
                if bits == 64 {
                    emit!(self, "cvt.u64.u32 {to}, {count}")
                } else {
                    self.copy(to, count)
                }
            }
            _ => return self.unsupported(value),
        }
        Ok(())
    }
}
