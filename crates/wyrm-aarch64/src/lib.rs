//! The AArch64 back end, for the AAPCS64.
//!
//! `select` turns IR into the operations of `op`, and `emit` turns those, once they have
//! registers, into the instructions of `encoding`.

mod abi;
mod assembler;
mod emit;
mod encoding;
mod op;
mod select;

use wyrm_assembler::Machine;
use wyrm_codegen::emit::{Emission, quote_module_assembly};
use wyrm_codegen::mir::OpId;
use wyrm_codegen::registers::Reg;
use wyrm_codegen::select::Selected;
use wyrm_codegen::{Context, Error, Options, Target};
use wyrm_ir::Module;
use wyrm_ir::target::Features;
use wyrm_object::{Architecture, TextStyle};

pub struct AArch64;

/// Assembly text that has every row of the encoding table at every size.
pub fn encoding_examples() -> String {
    encoding::examples().into_iter().map(|(line, _)| line + "\n").collect()
}

impl Target for AArch64 {
    const ARCHITECTURE: Architecture = Architecture::AArch64;

    /// `GNU_PROPERTY_AARCH64_FEATURE_1_AND`
    const FLOW_PROPERTY: u32 = 0xC000_0000;

    type Operations = op::Operations;

    type Operation = op::Op;

    fn operation(operations: &op::Operations, id: OpId) -> &op::Op {
        &operations.ops[id]
    }

    fn dwarf_register(_: &op::Operations, reg: Reg) -> u16 {
        abi::dwarf_number(reg)
    }

    fn select(context: &Context<'_>) -> Result<(Selected, op::Operations), Error> {
        select::run(context)
    }

    fn emit<'a>(emission: &mut Emission<'a>, operations: &'a op::Operations) -> Result<(), Error> {
        emit::run(emission, operations)
    }

    fn assembler(_: Features) -> impl Machine {
        assembler::Parser
    }

    fn text_style<'a>(module: &'a Module, _: &Options) -> TextStyle<'a> {
        // Other assemblers must be told that every extension is allowed.
        let mut preamble = b"\t.arch armv8.5-a+crypto+sha3+fp16\n".to_vec();
        if !module.assembly.is_empty() {
            preamble.extend(quote_module_assembly(&module.assembly));
        }
        TextStyle { preamble: preamble.into(), is_reserved_word: Some(assembler::is_reserved_word) }
    }
}
