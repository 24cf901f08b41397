//! The x86-64 back end, for the System V ABI.
//!
//! `select` turns IR into the operations of `op`, and `emit` turns those, once they have
//! registers, into the instructions of [`encoding`].

mod abi;
mod emit;
pub mod encoding;
mod op;
mod select;

use wyrm_assembler::Machine;
use wyrm_codegen::emit::{Emission, quote_module_assembly};
use wyrm_codegen::mir::OpId;
use wyrm_codegen::registers::Reg;
use wyrm_codegen::select::Selected;
use wyrm_codegen::{Context, Error, Options, Target};
use wyrm_ir::{Builder, Module, Type, Value};
use wyrm_object::{Architecture, TextStyle};

use crate::encoding::{Parser, Syntax};

pub struct X86_64;

impl Target for X86_64 {
    const ARCHITECTURE: Architecture = Architecture::X86_64;

    /// `GNU_PROPERTY_X86_FEATURE_1_AND`
    const FLOW_PROPERTY: u32 = 0xC000_0002;

    type Operations = op::Operations;

    type Operation = op::Op;

    fn operation(operations: &op::Operations, id: OpId) -> &op::Op {
        &operations.ops[id]
    }

    fn dwarf_register(_: &op::Operations, reg: Reg) -> u16 {
        abi::dwarf_number(reg)
    }

    fn stack_guard(builder: &mut Builder<'_>) -> Value {
        builder.int(Type::ptr(abi::FS_ADDRESS_SPACE), abi::STACK_GUARD_OFFSET)
    }

    fn select(context: &Context<'_>) -> Result<(Selected, op::Operations), Error> {
        select::run(context)
    }

    fn emit<'a>(emission: &mut Emission<'a>, operations: &'a op::Operations) -> Result<(), Error> {
        emit::run(emission, operations)
    }

    fn assembler(_: wyrm_ir::target::Features) -> impl Machine {
        Parser::default()
    }

    fn text_style<'a>(module: &'a Module, options: &Options) -> TextStyle<'a> {
        // The module's own text is in the syntax that was asked for, and may leave it changed.
        let syntax = Syntax::intel_if(options.intel_syntax);
        let switch = format!("\t{}\n", syntax.directive());
        let preamble = match (&module.assembly[..], syntax) {
            ([], Syntax::Att) => Vec::new(),
            ([], Syntax::Intel) => switch.into(),
            (text, _) => {
                [switch.as_bytes(), &quote_module_assembly(text), switch.as_bytes()].concat()
            }
        };
        TextStyle { preamble: preamble.into(), is_reserved_word: Some(encoding::is_reserved_word) }
    }
}
