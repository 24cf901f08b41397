//! Loads and stores of floats that no register holds, and of scalars that are not aligned.

use wyrm_analysis::known_alignment;
use wyrm_ir::*;

use super::Legalizer;
use super::parts::Parts;

impl Legalizer<'_> {
    /// `None` for a vector, and for an integer of an odd size.
    pub fn access_as_integers(&mut self, mut access: Inst) -> Option<Value> {
        let stored = (access.opcode == Opcode::Store).then(|| access.arg(1));
        let ty = stored.map_or(access.ty, |value| self.ty(value));
        if ty.is_vector() || ty.is_int() && !(self.target.is_native_int(ty) && ty != Type::I8) {
            return None;
        }
        access.set_align(known_alignment(self.module, self, &access));
        if self.checker.is_legal(self, &access) {
            return Some(self.append_legal(access));
        }
        let bits = Type::int(ty.bits());
        let piece = if ty == bits { Type::int(access.align().bytes() as u32 * 8) } else { bits };
        let (there, back) = if ty.is_ptr() {
            (Opcode::PtrToInt, Opcode::IntToPtr)
        } else {
            (Opcode::BitCast, Opcode::BitCast)
        };
        let Some(value) = stored else {
            let whole = self.load_pieces(&access, bits, piece);
            return Some(self.cast(back, whole, ty));
        };
        let whole = self.cast(there, value, bits);
        self.store_pieces(&access, whole, piece);
        stored
    }

    fn load_pieces(&mut self, access: &Inst, ty: Type, piece: Type) -> Value {
        let (mut whole, mut pieces) = (self.zero(ty), Parts::new());
        for start in (0..ty.bits()).step_by(piece.bits() as usize) {
            let part = self.load_piece(access, piece, (start / 8).into());
            let extended = self.cast(Opcode::ZExt, part, ty);
            let placed = self.binary_int(Opcode::Shl, extended, start);
            whole = self.binary(Opcode::Or, whole, placed);
            pieces.push(part);
        }
        self.loaded_pieces.insert(whole, pieces);
        whole
    }

    /// A copy stores the pieces that it loaded, and need not put them together.
    fn store_pieces(&mut self, access: &Inst, whole: Value, piece: Type) {
        let known = self.loaded_pieces.get(&whole).filter(|it| self.ty(it[0]) == piece).cloned();
        for (index, start) in (0..self.ty(whole).bits()).step_by(piece.bits() as usize).enumerate()
        {
            let part = known.as_ref().map(|it| it[index]).unwrap_or_else(|| {
                let shifted = self.binary_int(Opcode::LShr, whole, start);
                self.cast(Opcode::Trunc, shifted, piece)
            });
            self.store_piece(access, part, (start / 8).into());
        }
    }
}
