//! Copies a body for use in another module, whose tables number things differently.

use super::Function;
use crate::attributes::SignatureId;
use crate::debug::{DebugInfo, Loc};
use crate::id::GlobalId;
use crate::metadata::MetadataId;
use crate::notes::NotesId;
use crate::opcode::Opcode;
use crate::types::Type;

/// Gives the other module's id for each id of the one that a body comes from.
pub trait Translation {
    fn ty(&mut self, ty: Type) -> Type;
    fn signature(&mut self, signature: SignatureId) -> SignatureId;
    fn notes(&mut self, notes: NotesId) -> NotesId;
    fn global(&mut self, global: GlobalId) -> GlobalId;
    fn node(&mut self, node: MetadataId) -> MetadataId;
    /// Whether the other module has debug information.
    fn keeps_debug_info(&self) -> bool;
}

impl Function {
    pub fn translated(&self, to: &mut impl Translation) -> Self {
        let mut f = self.clone();
        f.signature = to.signature(f.signature);
        f.personality = f.personality.map(|global| to.global(global));
        f.kernel_notes.iter_mut().for_each(|(_, node)| *node = to.node(*node));
        let keeps_debug_info = to.keeps_debug_info();
        if keeps_debug_info {
            f.debug.map_nodes(|node| to.node(node));
        } else {
            f.debug = DebugInfo::default();
        }
        for inst in f.values.as_mut_slice() {
            (inst.ty, inst.notes) = (to.ty(inst.ty), to.notes(inst.notes));
            if inst.opcode.is_call() {
                inst.set_signature(to.signature(inst.signature()));
            } else if matches!(inst.opcode, Opcode::Global | Opcode::BlockAddress) {
                *inst = inst.with_number(to.global(GlobalId(inst.number())).0);
            }
            if !keeps_debug_info {
                inst.loc = Loc::NONE;
            }
        }
        f.rehash_constants();
        f
    }
}
