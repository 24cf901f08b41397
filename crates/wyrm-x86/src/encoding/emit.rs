//! Adds an instruction to a chunk in the chunk's format.

use wyrm_object::{Chunk, Target};

use super::binary;
use super::inst::{Inst, NoSuchForm};
use super::operand::{Modifier, Operand, Reference};
use super::syntax::{Syntax, printer};

/// Appends an instruction to a chunk: its shortest encoding, or its text if the chunk holds text.
pub fn encode(inst: &Inst, syntax: Syntax, chunk: &mut Chunk) -> Result<(), NoSuchForm> {
    if let &[
        Operand::Address(Reference { target: Target::Label(label), modifier: Modifier::None }, 0),
    ] = inst.operands()
        && let Some(forms) = binary::jump_forms(inst.mnemonic)
        && inst.prefix.is_none()
        && !chunk.is_text()
    {
        chunk.stream().branch(forms, label);
        return Ok(());
    }
    let classes = inst.classes();
    let form = inst.mnemonic.form_for(&classes).ok_or(NoSuchForm(inst.mnemonic))?;
    if chunk.is_text() {
        printer::instruction(inst, form, syntax, chunk);
        return Ok(());
    }
    binary::append(inst, form, &classes, chunk.stream())
}
