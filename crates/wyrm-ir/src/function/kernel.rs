//! What a GPU kernel's metadata says of it.

use super::Function;
use crate::kernel::KernelNote;
use crate::metadata::MetadataNode;
use crate::module::Module;

impl Function {
    /// Entry number `index` of one of the kernel's notes.
    pub fn kernel_note<'a>(
        &self,
        module: &'a Module,
        kind: KernelNote,
        index: usize,
    ) -> Option<&'a MetadataNode> {
        let &(_, tuple) = self.kernel_notes.iter().find(|note| note.0 == kind)?;
        let entry = (*module.metadata.nodes.get(tuple)?.operands().get(index)?)?;
        Some(&module.metadata.nodes[entry])
    }

    /// The three numbers of [`KernelNote::RequiredSize`] or [`KernelNote::SizeHint`].
    pub fn workgroup_size(&self, module: &Module, kind: KernelNote) -> Option<[u32; 3]> {
        let side = |index| self.kernel_note(module, kind, index)?.as_u64()?.try_into().ok();
        Some([side(0)?, side(1)?, side(2)?])
    }

    /// The most lanes that a work-group may have, if the function says.
    pub fn max_workgroup_size(&self, module: &Module) -> Option<u32> {
        let attrs = &module.signatures[self.signature].attrs;
        let required = self.workgroup_size(module, KernelNote::RequiredSize);
        required.map(|sides| sides.into_iter().fold(1, u32::saturating_mul)).or_else(|| {
            attrs.string("amdgpu-flat-work-group-size")?.split_once(',')?.1.trim().parse().ok()
        })
    }
}
