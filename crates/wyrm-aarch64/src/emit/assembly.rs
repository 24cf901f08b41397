//! Fills the operands into a statement of inline assembly, with AArch64's modifiers.

use wyrm_codegen::Error;
use wyrm_codegen::inline_asm::{self, Arg, Assembly, Filled};
use wyrm_codegen::registers::Reg;
use wyrm_object::FixupKind;

use super::Writer;
use crate::abi::{SP, ZR, is_vector, number};
use crate::assembler::Parser;
use crate::encoding::{Form, Register, View};
use crate::op::AssemblyArg;

impl Writer<'_, '_> {
    pub(super) fn assembly(
        &mut self,
        statement: &Assembly<AssemblyArg>,
        reg: impl Fn(usize) -> Reg,
    ) -> Result<(), Error> {
        let (asm, unique) = (self.template(statement.callee), self.unique_number());
        let reg = |index: u8| reg(index.into());
        let filled = inline_asm::fill(asm, &Parser, unique, |out, number, modifier| {
            self.assembly_operand(out, *statement.args.get(number)?, modifier, reg)
        })?;
        for arg in &statement.args {
            if let Arg::Own(AssemblyArg::Input(index, to)) = *arg {
                self.put(Form::Mov, 3, [to, reg(index)].map(number));
            }
        }
        self.write_assembly(asm, &filled, &Parser, [None; 2])?;
        for arg in &statement.args {
            if let Arg::Own(AssemblyArg::Output(index, from)) = *arg {
                self.put(Form::Mov, 3, [reg(index), from].map(number));
            }
        }
        Ok(())
    }

    fn assembly_operand(
        &self,
        out: &mut Filled,
        arg: Arg<AssemblyArg>,
        modifier: &str,
        reg: impl Fn(u8) -> Reg,
    ) -> Option<()> {
        use AssemblyArg::*;
        match (arg, modifier) {
            (Arg::Register { index, .. }, "a") | (Arg::Own(Memory(index)), "" | "a") => {
                write!(out, "[{}]", name(reg(index), false, "")?)
            }
            (Arg::Register { index, .. }, _) => {
                write!(out, "{}", name(reg(index), false, modifier)?)
            }
            (Arg::Reserved(reg) | Arg::Own(Input(_, reg) | Output(_, reg)), _) => {
                write!(out, "{}", name(reg, reg == SP, modifier)?)
            }
            (Arg::Immediate(0), "w" | "x") | (Arg::Own(Zero), _) => {
                write!(out, "{}", name(ZR, false, modifier)?)
            }
            (Arg::Immediate(value), "" | "w" | "x" | "c" | "a") => write!(out, "{value}"),
            (Arg::Immediate(value), "n") => write!(out, "{}", value.wrapping_neg()),
            (Arg::Address(target, offset), "" | "c" | "a" | "l" | "A" | "L") => {
                write!(out, "{}", if modifier == "L" { ":lo12:" } else { "" });
                out.write_reference(FixupKind::Absolute64, target, offset);
            }
            (Arg::Successor(index), "" | "l" | "c") => {
                out.write_reference(FixupKind::Absolute64, self.successor_label(index).into(), 0)
            }
            _ => return None,
        }
        Some(())
    }
}

fn name(reg: Reg, is_stack: bool, modifier: &str) -> Option<Register> {
    let view = match (is_vector(reg), modifier) {
        (false, "" | "x" | "w") => View::General { is_long: modifier != "w", is_stack },
        (true, "") => View::Whole,
        (true, _) => {
            View::Scalar(["b", "h", "s", "d", "q"].iter().position(|&it| it == modifier)? as u8)
        }
        _ => return None,
    };
    Some(Register { number: number(reg) as u8, view })
}
