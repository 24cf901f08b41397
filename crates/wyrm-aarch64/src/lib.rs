//! The AArch64 back end, for Armv8.0 and the AAPCS64.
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
use wyrm_codegen::emit::Emission;
use wyrm_codegen::mir::OpId;
use wyrm_codegen::registers::Reg;
use wyrm_codegen::select::Selected;
use wyrm_codegen::{Context, Error, Target};
use wyrm_ir::InlineAsm;
use wyrm_object::Architecture;

pub struct AArch64;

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

    fn assembler(_: wyrm_ir::target::Features) -> impl Machine {
        assembler::Parser
    }

    /// Selection takes only statements without instructions.
    fn is_self_contained(_: &InlineAsm) -> bool {
        true
    }
}
