//! Fills the operands into a statement of inline assembly, with RISC-V's modifiers.

use wyrm_codegen::Error;
use wyrm_codegen::inline_asm::{self, Arg, Assembly, Filled};
use wyrm_codegen::mir::InstId;
use wyrm_codegen::registers::{Class, Reg};
use wyrm_ir::target::RelocationModel;
use wyrm_object::FixupKind;

use super::Writer;
use crate::assembler::Parser;
use crate::encoding::names;

impl Writer<'_, '_> {
    pub(super) fn assembly(&mut self, statement: &Assembly<u8>, inst: InstId) -> Result<(), Error> {
        self.lane_size = None;
        let (asm, unique) = (self.template(statement.callee), self.unique_number());
        let is_pic = self.context.module.relocation_model != RelocationModel::Static;
        let parser = Parser::new(self.features, Some(is_pic));
        let filled = inline_asm::fill(asm, &parser, unique, |out, number, modifier| {
            self.write_operand(out, *statement.args.get(number)?, modifier, inst)
        })?;
        self.write_assembly(asm, &filled, &parser, [None; 2])
    }

    /// `z` makes zero a register, `i` is the letter for an immediate, and `N` a register's number.
    fn write_operand(
        &self,
        out: &mut Filled,
        arg: Arg<u8>,
        modifier: &str,
        inst: InstId,
    ) -> Option<()> {
        let register = self.operand_registers(inst);
        match (arg, modifier) {
            (Arg::Register { index, .. }, _) => {
                self.write_register(out, register(index.into())?, modifier)?
            }
            (Arg::Reserved(reg), _) => self.write_register(out, reg, modifier)?,
            (Arg::Own(index), "") => {
                write!(out, "0({})", names::INTEGERS[self.numbers(inst)(index.into()) as usize])
            }
            (Arg::Immediate(0), "z") => write!(out, "zero"),
            (Arg::Immediate(_) | Arg::Address(..), "i") => write!(out, "i"),
            (Arg::Immediate(number), "" | "c" | "z") => write!(out, "{number}"),
            (Arg::Immediate(number), "n") => write!(out, "{}", number.wrapping_neg()),
            (Arg::Address(target, addend), "" | "c" | "l") => {
                out.write_reference(FixupKind::Absolute64, target, addend)
            }
            (Arg::Successor(index), "" | "l") => {
                out.write_reference(FixupKind::Absolute64, self.successor_label(index).into(), 0);
            }
            _ => return None,
        }
        Some(())
    }

    fn write_register(&self, out: &mut Filled, reg: Reg, modifier: &str) -> Option<()> {
        let number = self.number(reg) as usize;
        match (modifier, self.operations.numbering.class(reg)) {
            ("i", _) => {}
            ("N", _) => write!(out, "{number}"),
            ("" | "z", Class::Int) => write!(out, "{}", names::INTEGERS[number]),
            ("" | "z", Class::Vector) => write!(out, "{}", names::FLOATS[number]),
            ("" | "z", Class::Lanes) => write!(out, "v{number}"),
            _ => return None,
        }
        Some(())
    }
}
