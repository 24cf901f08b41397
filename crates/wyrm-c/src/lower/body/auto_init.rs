//! `-ftrivial-auto-var-init`: no local ever shows what the stack held before.

use wyrm_ir::{Align, Inst, Opcode, Type as IrType, Value};

use super::{Home, Lowerer};
use crate::ast::{Initializer, LocalFlags, LocalId};
use crate::lower::AutoInit;
use crate::types::{Type, TypeKind};

impl Lowerer<'_> {
    /// Whether a local is filled where it is declared. A scalar is even if it has an initializer,
    /// which may be itself or leave padding; the optimizer drops what is overwritten.
    pub(super) fn is_auto_initialized(&self, id: LocalId) -> bool {
        let local = &self.unit[id];
        self.options.auto_init.is_some()
            && !local.flags.intersects(LocalFlags::UNINITIALIZED | LocalFlags::PARAMETER)
            && match local.initializer {
                None => true,
                Some(Initializer::Value(_)) => self.types.value_type(local.ty) != IrType::VOID,
                Some(Initializer::Parts(_)) => false,
            }
    }

    pub(super) fn auto_initialize(&mut self, id: LocalId) {
        let place = self.local_place(id);
        let size = self.size_of(place.ty);
        self.fill_fresh(place.base, size, place.align, place.ty);
    }

    /// On entry, fills the locals whose declarations a jump may bypass.
    pub(super) fn auto_initialize_bypassed(&mut self) {
        for id in self.body.locals.clone().map(LocalId) {
            let local = &self.unit[id];
            if local.flags.contains(LocalFlags::SPANS_LABEL)
                && !local.flags.contains(LocalFlags::UNINITIALIZED)
                && !self.types.is_variable_length(local.ty)
                && matches!(self.home(id), Home::Unused)
            {
                self.auto_initialize(id);
            }
        }
    }

    /// Fills memory that has just been allocated, if the options ask for that.
    pub(super) fn fill_fresh(&mut self, address: Value, size: Value, align: Align, ty: Type) {
        let element = self.types.kind(self.types.innermost_element(ty));
        let byte = match (self.options.auto_init, element) {
            (None, _) => return,
            (Some(AutoInit::Zero), _) => 0,
            // A NaN, which spreads.
            (Some(AutoInit::Pattern), TypeKind::Float(_)) => 0xFF,
            // As a pointer it is not a valid address, and as a size it is too large.
            (Some(AutoInit::Pattern), _) => 0xAA,
        };
        let operands = [address, self.f.int(IrType::I8, byte), size];
        self.emit(Inst::mem_op(Opcode::MemSet, operands, align, Align::BYTE));
    }
}
