//! Fills the operands into a statement of inline assembly, with x86's modifiers.

use std::fmt;

use wyrm_codegen::Error;
use wyrm_codegen::code::Place;
use wyrm_codegen::inline_asm::{self, Arg, Assembly, Filled};
use wyrm_object::{FixupKind, Target};

use super::Writer;
use crate::encoding::printer::{self, Text};
use crate::encoding::{Mem, Modifier, Operand, Parser, Reference, Reg, RegKind, Syntax};
use crate::op::AssemblyArg;

impl Writer<'_, '_> {
    pub(super) fn assembly(
        &mut self,
        statement: &Assembly<AssemblyArg>,
        places: &[Place],
    ) -> Result<(), Error> {
        self.tested = None;
        let (asm, unique) = (self.template(statement.callee), self.unique_number());
        let (syntax, outer) = (Syntax::intel_if(asm.intel_syntax), self.syntax);
        let parser = Parser::new(syntax);
        let filled = inline_asm::fill(asm, &parser, unique, |out, number, modifier| {
            let operand = self.assembly_operand(*statement.args.get(number)?, places);
            write_operand(out, operand, modifier, syntax)
        })?;
        let switch = |to: Syntax| (syntax != outer).then(|| to.directive());
        self.write_assembly(asm, &filled, &parser, [switch(syntax), switch(outer)])
    }

    fn assembly_operand(&self, arg: Arg<AssemblyArg>, places: &[Place]) -> Operand {
        match arg {
            Arg::Register { index, ty } => {
                self.operand(places[usize::from(index)], ty.bits().div_ceil(8) as u8)
            }
            Arg::Reserved(reg) => Reg::gpr(reg.0, 8).into(),
            Arg::Own(AssemblyArg::X87(depth)) => Reg::st(depth).into(),
            Arg::Own(AssemblyArg::Memory(address)) => self.memory(&address, places).into(),
            Arg::Immediate(value) => Operand::Imm(value),
            Arg::Address(target, offset) => {
                Operand::Address(Reference::new(target, Modifier::None), offset)
            }
            Arg::Successor(index) => self.successor_label(index).into(),
        }
    }
}

impl Text for Filled {
    fn write_fmt(&mut self, text: fmt::Arguments<'_>) {
        Filled::write_fmt(self, text);
    }

    fn write_reference(&mut self, kind: FixupKind, target: Target, addend: i64) {
        Filled::write_reference(self, kind, target, addend);
    }
}

fn write_operand(out: &mut Filled, operand: Operand, modifier: &str, syntax: Syntax) -> Option<()> {
    let plain = match (operand, modifier) {
        (Operand::Reg(_) | Operand::Mem(_), "A") => {
            write!(out, "{}", if syntax == Syntax::Att { "*" } else { "" });
            operand
        }
        (Operand::Reg(reg), "a") => Mem::base(reg, 0).into(),
        (Operand::Reg(_), "V") => return write_operand(out, operand, "", Syntax::Intel),
        (Operand::Reg(reg), "z") => return write_suffix(out, reg.size()?, syntax),
        (Operand::Reg(reg), _) => resized(reg, modifier)?.into(),
        (Operand::Mem(mem), "H") => {
            Mem { displacement: mem.displacement.checked_add(8)?, ..mem }.into()
        }
        (Operand::Mem(mem @ Mem { base: Some(Reg::RIP), .. }), "P") => {
            Mem { base: None, ..mem }.into()
        }
        (Operand::Imm(value), "n") => {
            return write_operand(out, Operand::Imm(value.wrapping_neg()), "c", syntax);
        }
        (Operand::Imm(_), "a" | "c" | "p" | "P") => {
            return write_operand(out, operand, "", Syntax::Intel);
        }
        (Operand::Address(target, addend), "a") => {
            Mem { reference: Some(target), ..Mem::base(Reg::RIP, addend.try_into().ok()?) }.into()
        }
        (Operand::Address(target, addend), "c" | "l" | "p" | "P") => {
            printer::reference(target, addend, out);
            return Some(());
        }
        (_, "" | "b" | "h" | "w" | "k" | "q" | "x" | "t" | "a" | "P") => operand,
        _ => return None,
    };
    printer::operand(plain, syntax, out);
    Some(())
}

/// Writes what AT&T's syntax appends to an instruction that works on this many bytes.
fn write_suffix(out: &mut Filled, size: u8, syntax: Syntax) -> Option<()> {
    let letter = ["b", "w", "l", "q"][[1, 2, 4, 8].iter().position(|&it| it == size)?];
    write!(out, "{}", if syntax == Syntax::Att { letter } else { "" });
    Some(())
}

fn resized(reg: Reg, modifier: &str) -> Option<Reg> {
    let is_vector = matches!(reg.kind, RegKind::Xmm | RegKind::Ymm);
    Some(match modifier {
        "" | "P" => reg,
        "x" if is_vector => Reg::xmm(reg.number),
        "t" if is_vector => Reg::ymm(reg.number),
        _ if reg.size().is_none() => return None,
        "b" => Reg::gpr(reg.number, 1),
        "h" if reg.number < 4 => Reg::high_byte(reg.number),
        "w" => Reg::gpr(reg.number, 2),
        "k" => Reg::gpr(reg.number, 4),
        "q" => Reg::gpr(reg.number, 8),
        _ => return None,
    })
}
