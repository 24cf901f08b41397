//! The RISC-V back end, for RV64GC and its common extensions.
//!
//! `select` turns IR into the operations of `op`, and `emit` turns those, once they have
//! registers, into the instructions of `encoding`.

mod abi;
mod assembler;
mod attributes;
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
use wyrm_ir::target::{Features, riscv};
use wyrm_object::{Architecture, TextStyle};

pub use crate::encoding::encoding_examples;

pub struct RiscV64;

impl Target for RiscV64 {
    const ARCHITECTURE: Architecture = Architecture::RiscV64;
    /// `GNU_PROPERTY_RISCV_FEATURE_1_AND`
    const FLOW_PROPERTY: u32 = 0xC000_0000;

    type Operations = op::Operations;
    type Operation = op::Op;

    fn operation(operations: &op::Operations, id: OpId) -> &op::Op {
        &operations.ops[id]
    }

    fn dwarf_register(operations: &op::Operations, reg: Reg) -> u16 {
        operations.numbering.dwarf_number(reg)
    }

    fn select(context: &Context<'_>) -> Result<(Selected, op::Operations), Error> {
        select::run(context)
    }

    fn emit<'a>(emission: &mut Emission<'a>, operations: &'a op::Operations) -> Result<(), Error> {
        emit::run(emission, operations)
    }

    fn assembler(features: Features) -> impl Machine {
        assembler::Parser::new(features, None)
    }

    fn text_style<'a>(module: &'a Module, _: &Options) -> TextStyle<'a> {
        let features = module.target.features;
        let relaxation = if features.contains(Features::RELAX) { "relax" } else { "norelax" };
        let isa = riscv::isa_string(features);
        let mut preamble =
            format!("\t.attribute\tarch, \"{isa}\"\n\t.option\t{relaxation}\n").into_bytes();
        if !module.assembly.is_empty() {
            preamble.extend(quote_module_assembly(&module.assembly));
        }
        TextStyle { preamble: preamble.into(), is_reserved_word: None }
    }
}
