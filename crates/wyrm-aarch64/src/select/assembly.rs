//! The constraints of inline assembly that are AArch64's own.

use smallvec::SmallVec;
use wyrm_codegen::Error;
use wyrm_codegen::inline_asm::{Arg, AssemblyRules, Code, Dialect, Statement};
use wyrm_codegen::mir::{Operand, VReg};
use wyrm_codegen::registers::{Class, Reg, RegSet};
use wyrm_ir::{Type, Value};

use super::build::args;
use super::{Selector, size_of_type};
use crate::abi;
use crate::encoding::{Condition, Form, Register, View, bitmask, is_arithmetic};
use crate::op::{AssemblyArg, Op};

#[derive(Clone, Copy, Debug)]
pub enum Own {
    /// An output that is this test of the flags.
    Flag(Condition),
    /// A register that is never allocated, but that the statement may use for the moment.
    Borrowed(Reg),
    /// The number zero, to be written as a register.
    Zero,
}

/// Whether one `mov` makes a number of this size.
fn is_movable(number: i64, size: u8) -> bool {
    let ones = u64::MAX >> (64 - (8 << size));
    let is_quarter = |it: u64| it >> (it.trailing_zeros() % 64 / 16 * 16) <= 0xffff;
    let number = number as u64 & ones;
    is_quarter(number) || is_quarter(number ^ ones) || bitmask(number, size).is_some()
}

impl Dialect for Own {
    fn letter(code: &str) -> Option<Code<Self>> {
        let vectors = |count: u32| Code::Among(Class::Vector, RegSet(((1 << count) - 1) << 32));
        Some(match code {
            "w" => Code::Any(Class::Vector),
            "x" => vectors(16),
            "y" => vectors(8),
            "Q" | "@3Ump" => Code::Memory,
            "S" => Code::Symbol,
            "I" => Code::Number(|it| is_arithmetic(it as u64)),
            "J" => Code::Number(|it| is_arithmetic(it.wrapping_neg() as u64)),
            "K" => Code::Number(|it| bitmask(it as u64, 2).is_some()),
            "L" => Code::Number(|it| bitmask(it as u64, 3).is_some()),
            "M" => Code::Number(|it| matches!(it >> 32, 0 | -1) && is_movable(it, 2)),
            "N" => Code::Number(|it| is_movable(it, 3)),
            "Z" => Code::Number(|it| it == 0),
            "z" => Code::Own(Self::Zero),
            _ => return None,
        })
    }

    fn named(name: &str) -> Option<Code<Self>> {
        if let Some(condition) = name.strip_prefix("@cc") {
            return Some(Code::Own(Self::Flag(Condition::named(condition)?)));
        }
        let name = name.strip_prefix('r').map_or(name.to_owned(), |number| format!("x{number}"));
        let Register { number, view } = Register::named(name.as_bytes())?;
        Some(match (view, Reg(number)) {
            (View::General { .. }, reg @ (abi::SP | abi::FP)) => Code::Reserved(reg),
            (View::General { .. }, reg @ (abi::SCRATCH | abi::SECOND_SCRATCH | abi::LR)) => {
                Code::Own(Self::Borrowed(reg))
            }
            (View::General { .. }, reg) => Code::Fixed(Class::Int, reg),
            _ => Code::Fixed(Class::Vector, abi::register(Class::Vector, number)),
        })
    }

    /// A scalable vector register starts with the ordinary one of its number.
    fn clobbered(name: &str) -> Option<Code<Self>> {
        Self::named(&name.strip_prefix('z').map_or(name.to_owned(), |it| format!("v{it}")))
    }
}

impl<'a> AssemblyRules<'a> for Selector<'a> {
    type Dialect = Own;
    type Arg = AssemblyArg;
    type Notes = SmallVec<[(Condition, VReg); 1]>;

    const FRAME_POINTER: Reg = abi::FP;

    fn operand(&mut self, value: Value) -> VReg {
        self.reg(value)
    }

    fn transfer(&mut self, from: VReg, to: VReg, _: Type) {
        match (self.class(from), self.class(to)) {
            (Class::Int, Class::Vector) => self.emit_to(to, Form::FmovFromX, 3, args![from]),
            (Class::Vector, Class::Int) => self.emit_to(to, Form::FmovToX, 3, args![from]),
            _ => self.copy_register(to, from),
        }
    }

    fn read_reserved(&mut self, from: Reg, to: VReg) {
        self.emit_to(to, Form::AddImm, 3, args![abi::number(from), 0]);
    }

    fn fits(&self, ty: Type, class: Class) -> bool {
        ty.bits() <= if class == Class::Int { 64 } else { 128 }
    }

    fn memory(
        &mut self,
        statement: &mut Statement<'a, Self>,
        pointer: Value,
    ) -> Option<AssemblyArg> {
        Some(AssemblyArg::Memory(statement.add(Operand::read(self.reg(pointer)))))
    }

    fn store_output(&mut self, pointer: Value, from: VReg, ty: Type) -> Result<(), Error> {
        let address = self.plain_address(pointer);
        self.store_bytes(address, size_of_type(ty), from);
        Ok(())
    }

    fn own_output(
        &mut self,
        statement: &mut Statement<'a, Self>,
        code: Own,
        result: VReg,
        _: Type,
    ) -> Option<Arg<AssemblyArg>> {
        (self.class(result) == Class::Int).then_some(())?;
        match code {
            Own::Flag(condition) => {
                statement.notes.push((condition, result));
                Some(Arg::Immediate(0))
            }
            Own::Borrowed(reg) => {
                statement.clobbers.push(Code::Own(code));
                Some(Arg::Own(AssemblyArg::Output(statement.add(Operand::write(result)), reg)))
            }
            Own::Zero => None,
        }
    }

    fn own_input(
        &mut self,
        statement: &mut Statement<'a, Self>,
        code: Own,
        value: Value,
    ) -> Option<Arg<AssemblyArg>> {
        match code {
            Own::Borrowed(reg) => {
                let input = Some(self.reg(value)).filter(|&it| self.class(it) == Class::Int)?;
                statement.clobbers.push(Code::Own(code));
                Some(Arg::Own(AssemblyArg::Input(statement.add(Operand::read(input)), reg)))
            }
            Own::Zero if self.f.is_zero(value) => Some(Arg::Own(AssemblyArg::Zero)),
            _ => None,
        }
    }

    fn finish(&mut self, statement: &mut Statement<'a, Self>) -> Result<(), Error> {
        let is_fetched = |arg: &Arg<_>| matches!(arg, Arg::Own(AssemblyArg::Output(..)));
        if !statement.notes.is_empty() || statement.args.iter().any(is_fetched) {
            statement.check_falls_through(self)?;
        }
        for code in &statement.clobbers {
            match code {
                Code::Own(Own::Borrowed(abi::LR)) => self.stack.has_calls = true,
                Code::Reserved(abi::FP) => {}
                _ => continue,
            }
            self.stack.is_eager = true;
        }
        statement.write(self, |Self { operations, .. }, assembly| {
            operations.assemblies.push(assembly);
            operations.ops.push(Op::Assembly(operations.assemblies.len() as u32 - 1))
        });
        for &(condition, result) in &statement.notes {
            self.emit_to(result, Form::Cset, 2, args![condition]);
        }
        Ok(())
    }
}
