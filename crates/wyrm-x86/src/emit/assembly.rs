//! Fills in a statement of inline assembly, and prints or assembles it.

use wyrm_codegen::Error;
use wyrm_codegen::code::Place;
use wyrm_codegen::emit::Emission;

use super::Writer;
use crate::encoding::{Modifier, Operand, Parser, Reference, Syntax};
use crate::inline_asm;
use crate::op::{Assembly, AssemblyArg};

impl Writer<'_, '_> {
    pub(super) fn assembly(&mut self, statement: &Assembly, places: &[Place]) -> Result<(), Error> {
        self.tested = None;
        let asm = self.context.function.as_inline_asm(statement.callee);
        let asm = asm.expect("the callee is a template");
        if asm.template.is_empty() {
            return Ok(());
        }
        let operands: Vec<Operand> =
            statement.args.iter().map(|arg| self.assembly_operand(arg, places)).collect();
        let filled = inline_asm::fill(asm, &operands, self.unique_number())
            .map_err(|part| Error::Assembly(format!("invalid operand '{part}'")).at(&asm.origin))?;

        let (syntax, outer) = (Syntax::intel_if(asm.intel_syntax), self.syntax);
        if self.chunk.is_text() {
            let switch = |to: Syntax| (syntax != outer).then(|| to.directive());
            self.print_assembly(&asm.origin, [switch(syntax), switch(outer)], |chunk| {
                filled.print(chunk)
            });
            return Ok(());
        }
        let Emission { chunk, symbols, .. } = self.emission;
        let mut resolve =
            |name: &[u8]| filled.target(name).unwrap_or_else(|| symbols.named(name).into());
        let source = (&b"<inline asm>"[..], filled.with_placeholders());
        wyrm_assembler::assemble_into(chunk, source, &Parser::new(syntax), &mut resolve)
            .map_err(|error| Error::Assembly(error.to_string()).at(&asm.origin))
    }

    fn assembly_operand(&self, arg: &AssemblyArg, places: &[Place]) -> Operand {
        match *arg {
            AssemblyArg::Register { index, size } => self.operand(places[usize::from(index)], size),
            AssemblyArg::Physical(reg) => reg.into(),
            AssemblyArg::Memory(address) => self.memory(&address, places).into(),
            AssemblyArg::Immediate(value) => Operand::Imm(value),
            AssemblyArg::Address(target, offset) => {
                Operand::Address(Reference::new(target, Modifier::None), offset)
            }
            AssemblyArg::Successor(index) => {
                let successors = &self.function.code.blocks[self.block].successors;
                self.label(successors[usize::from(index)].block).into()
            }
        }
    }
}
