//! Compare-and-swap where a GPU has none. Any other atomic update becomes a loop around it.

use wyrm_ir::*;

use crate::legalize::Legalizer;

impl Legalizer<'_> {
    /// No other lane can reach private memory.
    pub(super) fn swap_privately(&mut self, inst: Inst) -> Value {
        let ([address, expected, new], align) = (inst.args(), inst.access().align);
        let old = self.load(self.ty(new), address, align);
        let has_swapped = self.icmp(IntPredicate::Eq, old, expected);
        let stored = self.select(has_swapped, new, old);
        self.store(address, stored, align);
        self.join(inst.ty, [old, has_swapped])
    }

    /// Swaps the word around one or two bytes, again for as long as the rest of it changes.
    pub(super) fn swap_within_word(&mut self, inst: Inst) -> Value {
        let [address, expected, new] = inst.args();
        let (pointer, ty, align) = (self.ty(address), self.ty(new), Align::at_least(4));
        let number = self.cast(Opcode::PtrToInt, address, Type::I64);
        let skipped = self.binary_int(Opcode::And, number, 3);
        let zero = self.zero(Type::I64);
        let back = self.binary(Opcode::Sub, zero, skipped);
        let address = self.emit(Inst::ptr_add(pointer, address, back, 1));
        let skipped = self.cast(Opcode::Trunc, skipped, Type::I32);
        let (shift, ones) = (self.binary_int(Opcode::Shl, skipped, 3), self.int(ty, -1));
        let [mask, wanted, new] = [ones, expected, new].map(|narrow| {
            let word = self.cast(Opcode::ZExt, narrow, Type::I32);
            self.binary(Opcode::Shl, word, shift)
        });
        let (others, guess) = (self.not(mask), self.load(Type::I32, address, align));
        let outcome = self.module.types.tuple(&[Type::I32, Type::I1]);
        let access = MemoryAccess { align, ..inst.access() };
        let [found] = self.repeat([guess], |this, [guess]| {
            let rest = this.binary(Opcode::And, guess, others);
            let [wanted, new] = [wanted, new].map(|part| this.binary(Opcode::Or, rest, part));
            let swap = Inst::cmpxchg(outcome, [address, wanted, new], access);
            let swap = this.emit(swap.with_flags(inst.flags));
            let found = this.parts(swap)[0];
            let found_rest = this.binary(Opcode::And, found, others);
            ([found], this.icmp(IntPredicate::Ne, found_rest, rest))
        });
        let old = self.binary(Opcode::LShr, found, shift);
        let old = self.cast(Opcode::Trunc, old, ty);
        let has_swapped = self.icmp(IntPredicate::Eq, old, expected);
        self.join(inst.ty, [old, has_swapped])
    }
}
