//! Fills in a statement of inline assembly and assembles it.

use wyrm_codegen::Error;
use wyrm_codegen::code::Place;
use wyrm_codegen::emit::Emission;

use super::Writer;
use crate::encoding::{Assembler, Modifier, Operand, Reference};
use crate::inline_asm;
use crate::op::{Assembly, AssemblyArg};

impl Writer<'_, '_> {
    pub(super) fn assembly(&mut self, statement: &Assembly, places: &[Place]) -> Result<(), Error> {
        let operand = |arg: &AssemblyArg| match *arg {
            AssemblyArg::Register { index, size } => self.operand(places[usize::from(index)], size),
            AssemblyArg::Physical(reg) => reg.into(),
            AssemblyArg::Memory(address) => self.memory(&address, places).into(),
            AssemblyArg::Immediate(value) => Operand::Imm(value),
            AssemblyArg::Address(target, offset) => {
                Operand::Address(Reference::new(target, Modifier::None), offset)
            }
            AssemblyArg::Successor(index) => self
                .label(self.function.code.blocks[self.block].successors[usize::from(index)].block)
                .into(),
        };
        let operands: Vec<Operand> = statement.args.iter().map(operand).collect();
        let asm = self
            .context
            .function
            .as_inline_asm(statement.callee)
            .expect("the callee is a template");
        let filled = inline_asm::fill(&asm.template, &operands)
            .map_err(|part| Error::Assembly(format!("invalid operand '{part}'")))?;

        self.tested = None;
        let Emission { chunk, symbols, .. } = self.emission;
        let mut resolve =
            |name: &[u8]| filled.target(name).unwrap_or_else(|| symbols.named(name).into());
        Assembler::new(chunk, &mut resolve)
            .assemble(&filled.text)
            .map_err(|error| Error::Assembly(error.to_string()))
    }
}
