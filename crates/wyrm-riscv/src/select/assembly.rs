//! The constraints of inline assembly that are RISC-V's own.

use wyrm_codegen::Error;
use wyrm_codegen::inline_asm::{AssemblyRules, Code, Dialect, Statement};
use wyrm_codegen::mir::{Constraint, InstFlags, Operand, VReg};
use wyrm_codegen::registers::{Class, Reg, RegSet};
use wyrm_ir::target::Features;
use wyrm_ir::{Align, Type, Value};

use super::Selector;
use super::build::args;
use super::memory::access_forms;
use crate::abi::{self, FIRST_RESERVED, Numbering, SCRATCH};
use crate::encoding::{Form, RA, is_small, names};
use crate::op::Op;

/// The registers that a statement may clobber, but cannot have as operands.
#[derive(Clone, Copy, Debug)]
pub enum Own {
    ReturnAddress,
    Scratch,
}

impl Dialect for Own {
    fn letter(code: &str) -> Option<Code<Self>> {
        let compressible = |class| RegSet(0x3f << abi::argument_register(class, 0).0);
        Some(match code {
            "f" => Code::Any(Class::Vector),
            "^vr" | "^vd" => Code::Any(Class::Lanes),
            "^cr" => Code::Among(Class::Int, compressible(Class::Int)),
            "^cf" => Code::Among(Class::Vector, compressible(Class::Vector)),
            "A" => Code::Memory,
            "S" => Code::Symbol,
            "I" => Code::Number(is_small),
            "J" => Code::Number(|it| it == 0),
            "K" => Code::Number(|it| (0..32).contains(&it)),
            _ => return None,
        })
    }

    fn named(name: &str) -> Option<Code<Self>> {
        let number = names::register(name)?;
        Some(match (number.into(), Numbering::find(number)?) {
            (RA, _) => Code::Own(Self::ReturnAddress),
            (SCRATCH, _) => Code::Own(Self::Scratch),
            (_, (reg @ Reg(FIRST_RESERVED..), _)) => Code::Reserved(reg),
            (_, (reg, class)) => Code::Fixed(class, reg),
        })
    }
}

impl<'a> AssemblyRules<'a> for Selector<'a> {
    type Dialect = Own;
    type Arg = u8;
    type Notes = ();

    const FRAME_POINTER: Reg = abi::FRAME_POINTER;

    /// Assembly commonly compares whole registers, so a word has its sign, as in GCC.
    fn operand(&mut self, value: Value) -> VReg {
        match self.f.ty(value) {
            ty if ty.is_int() && !self.is_extended(value, ty == Type::I32) => {
                self.extended(value, ty == Type::I32)
            }
            _ => self.reg_to_copy(value),
        }
    }

    fn transfer(&mut self, from: VReg, to: VReg, ty: Type) {
        Selector::transfer(self, to, from, ty);
    }

    fn read_reserved(&mut self, from: Reg, to: VReg) {
        self.emit_to(to, Form::Addi, &args![self.operations.numbering.number(from)]);
    }

    fn fits(&self, ty: Type, class: Class) -> bool {
        match class {
            Class::Int => !ty.is_vector(),
            Class::Vector => !ty.is_vector() && self.has(by_size(ty)),
            Class::Lanes => ty.is_vector(),
        }
    }

    /// An address is always a bare register, which suits the atomic instructions too.
    fn memory(&mut self, statement: &mut Statement<'a, Self>, pointer: Value) -> Option<u8> {
        Some(statement.add(Operand::read(self.reg(pointer))))
    }

    fn store_output(&mut self, pointer: Value, from: VReg, ty: Type) -> Result<(), Error> {
        let address = self.plain_address(pointer);
        self.store_to(address, access_forms(ty, Align::BYTE)[1], from);
        Ok(())
    }

    fn finish(&mut self, statement: &mut Statement<'a, Self>) -> Result<(), Error> {
        // In this function, the numbers of some registers may stand for others.
        let numbering = self.operations.numbering;
        let is_lost = |code: &Code<Own>| matches!(*code, Code::Fixed(Class::Vector, reg) if numbering.has_vectors && abi::is_preserved(reg));
        let is_other = |it: &Operand| matches!(it.constraint, Constraint::Fixed(reg) if numbering.class(reg) != self.class(it.vreg));
        if statement.clobbers.iter().any(is_lost) || statement.operands.iter().any(is_other) {
            return Err(Error::unsupported(
                "naming `ft8` to `ft11` or a saved float in a function with vectors",
            ));
        }
        statement.clobbers.retain(
            |code| !matches!(*code, Code::Fixed(class, reg) if numbering.class(reg) != class),
        );
        if statement.clobbers.iter().any(|code| matches!(code, Code::Own(Own::ReturnAddress))) {
            self.stack.has_calls = true;
            statement.flags |= InstFlags::USES_FRAME;
        }
        statement.write(self, |Self { operations, .. }, assembly| {
            operations.assemblies.push(assembly);
            operations.ops.push(Op::Assembly(operations.assemblies.len() as u32 - 1))
        });
        Ok(())
    }
}

fn by_size(ty: Type) -> Features {
    super::by_width(ty, Features::RV_D, Features::RV_F)
}
