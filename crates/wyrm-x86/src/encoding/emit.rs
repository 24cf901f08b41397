//! Adds an instruction to a chunk in the chunk's format.

use wyrm_object::Chunk;

use super::inst::{Inst, NoSuchForm, find_form};
use super::{att, binary};

/// Appends an instruction to a chunk: its shortest encoding, or its text if the chunk holds text.
pub fn encode(inst: &Inst, chunk: &mut Chunk) -> Result<(), NoSuchForm> {
    let form = find_form(inst).ok_or(NoSuchForm(inst.mnemonic))?;
    let encoded = binary::encode(inst, form).ok_or(NoSuchForm(inst.mnemonic))?;
    if chunk.is_text() {
        att::print(inst, form, chunk);
    } else {
        encoded.append_to(chunk);
    }
    Ok(())
}
