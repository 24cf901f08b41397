//! What GPUs need beyond other targets: they have no library to call, so everything is written out.

mod amd;
mod amd_float;
mod amd_integer;
mod atomic;
mod intrinsics;
mod memory;
mod ptx;

use wyrm_ir::target::{Arch, space};
use wyrm_ir::*;

use super::Legalizer;
use super::check::Checker;

fn is_private(pointer: Type) -> bool {
    pointer.address_space() == space::PRIVATE
}

/// Emits one side of a branch, and gives its result if it has one.
type Side<'a, L> = &'a dyn Fn(&mut L) -> Option<Value>;

impl Checker<'_> {
    /// `None` where a GPU is like any other target.
    pub fn is_legal_on_gpu(&self, f: &Function, inst: &Inst) -> Option<bool> {
        match inst.opcode {
            Opcode::MemCopy | Opcode::MemMove | Opcode::MemSet => Some(false),
            Opcode::CmpXchg | Opcode::AtomicRmw if is_private(f.ty(inst.arg(0))) => Some(false),
            _ if self.target.arch() == Arch::Amdgpu => amd::is_legal(self.module, f, inst),
            _ => ptx::is_legal(f, inst),
        }
    }
}

impl Legalizer<'_> {
    pub fn lower_for_gpu(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        match inst.opcode {
            Opcode::MemCopy | Opcode::MemMove | Opcode::MemSet => {
                Some(self.write_out_bulk_access(inst))
            }
            Opcode::CmpXchg if is_private(self.ty(operands[0])) => Some(self.swap_privately(inst)),
            Opcode::CmpXchg if matches!(self.ty(operands[1]), Type::I8 | Type::I16) => {
                Some(self.swap_within_word(inst))
            }
            _ if let Some(result) = self.write_out_intrinsic(inst, operands) => Some(result),
            _ if self.target.arch() == Arch::Amdgpu => self.lower_for_amdgpu(inst, operands),
            _ => None,
        }
    }

    /// Emits a branch, and gives the result of the side that ran.
    fn branch(&mut self, condition: Value, sides: [Side<'_, Self>; 2]) -> Option<Value> {
        let (before, starts, after) =
            (self.block, [(); 2].map(|()| self.add_block()), self.add_block());
        self.move_edges(before, after);
        self.builder().branch(condition, starts[0], starts[1]);
        let ends = [0, 1].map(|index| {
            self.block = starts[index];
            let result = sides[index](self);
            self.builder().jump(after);
            (self.block, result)
        });
        self.block = after;
        let results = [ends[0].1?, ends[1].1?];
        let ty = self.ty(results[0]);
        Some(self.builder().phi(ty, &ends.map(|end| end.0), &results))
    }
}
