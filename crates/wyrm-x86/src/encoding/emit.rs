//! Adds an instruction to a chunk in the chunk's format.

use wyrm_object::Chunk;

use super::att;
use super::binary::{self, Encoded};
use super::inst::{Inst, NoSuchForm};

/// Appends an instruction to a chunk: its shortest encoding, or its text if the chunk holds text.
pub fn encode(inst: &Inst, chunk: &mut Chunk) -> Result<(), NoSuchForm> {
    if let Some((forms, target)) = binary::relaxable_jump(inst).filter(|_| !chunk.is_text()) {
        chunk.branch(forms, target);
        return Ok(());
    }
    let (classes, mut encoded) = (inst.classes(), Encoded::default());
    let form = inst.mnemonic.form_for(&classes).ok_or(NoSuchForm(inst.mnemonic))?;
    encoded
        .instruction(inst, form, classes.iter().fold(0, |all, classes| all | classes))
        .ok_or(NoSuchForm(inst.mnemonic))?;
    if chunk.is_text() {
        att::print(inst, form, chunk);
    } else {
        encoded.append_to(chunk);
    }
    Ok(())
}
