//! Operands, and the instructions that can have any number of them.
//!
//! A long operand list is a slice of the function's pool. A phi's lists have room up to the next
//! power of two, so adding an operand takes amortized constant time.

use std::ops::Range;

use super::Function;
use crate::attributes::SignatureId;
use crate::id::{Block, GlobalId, Grouped, IdVec, Value};
use crate::inst::{Flags, Inst, LISTED};
use crate::intrinsic::Intrinsic;
use crate::opcode::Opcode;
use crate::types::Type;

/// How many operands refer to each value.
pub type UseCounts = IdVec<Value, u32>;

impl Inst {
    #[inline]
    pub(super) fn operand_range(&self) -> Range<usize> {
        let start = self.slots[0].0 as usize;
        start..start + self.slots[1].0 as usize
    }

    #[inline]
    fn block_range(&self) -> Range<usize> {
        debug_assert_eq!(self.opcode, Opcode::Phi);
        let start = self.number() as usize;
        start..start + self.slots[1].0 as usize
    }
}

impl Function {
    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        self.operands_of(&self.values[value])
    }

    /// The operands of an instruction that this function made, whether or not it has an id yet.
    #[inline]
    pub fn operands_of<'a>(&'a self, inst: &'a Inst) -> &'a [Value] {
        match inst.slots.get(..inst.arity.into()) {
            Some(inline) => inline,
            None => &self.operand_pool[inst.operand_range()],
        }
    }

    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        let inst = &mut self.values[value];
        match inst.arity {
            LISTED => &mut self.operand_pool[inst.operand_range()],
            arity => &mut inst.slots[..arity.into()],
        }
    }

    /// Brings the operands of `value` up to date with replacements.
    #[inline]
    pub fn resolve_operands(&mut self, value: Value) {
        let inst = &self.values[value];
        if inst.arity == LISTED {
            for index in inst.operand_range() {
                self.operand_pool[index] = self.resolve(self.operand_pool[index]);
            }
        } else {
            for index in 0..usize::from(inst.arity).min(3) {
                self.values[value].slots[index] = self.resolve(self.values[value].slots[index]);
            }
        }
    }

    /// An instruction with any number of operands, such as a `Switch`, `Ret` or `LandingPad`. Up
    /// to three are stored inline.
    #[inline]
    pub fn make(&mut self, opcode: Opcode, ty: Type, operands: &[Value]) -> Inst {
        if operands.len() <= 3 {
            Inst::new(opcode, ty, operands)
        } else {
            self.listed(Inst::new(opcode, ty, &[]), operands.iter().copied())
        }
    }

    /// A `Call`, `Invoke` or `CallBr`.
    pub fn make_call(
        &mut self,
        opcode: Opcode,
        ty: Type,
        signature: SignatureId,
        callee: Value,
        arguments: &[Value],
    ) -> Inst {
        let call = Inst::new(opcode, ty, &[]).with_number(signature.0);
        self.listed(call, std::iter::once(callee).chain(arguments.iter().copied()))
    }

    #[inline]
    pub fn make_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, operands: &[Value]) -> Inst {
        let mut inst = self.make(Opcode::Intrinsic, ty, operands).with_detail(intrinsic as u16);
        inst.flags.set(Flags::CONVERGENT, intrinsic.is_convergent());
        inst
    }

    pub fn make_phi(&mut self, ty: Type, blocks: &[Block], values: &[Value]) -> Inst {
        debug_assert_eq!(blocks.len(), values.len());
        let (room, block_start) = (values.len().next_power_of_two(), self.block_pool.len());
        let phi = Inst::new(Opcode::Phi, ty, &[]).with_number(block_start as u32);
        let phi = self.listed(phi, values.iter().copied());
        self.operand_pool.resize(phi.operand_range().start + room, Value::NONE);
        self.block_pool.extend_from_slice(blocks);
        self.block_pool.resize(block_start + room, Block::NONE);
        phi
    }

    /// A copy of `inst`, which may be another function's, with other operands. Phis are copied
    /// with [`Self::make_phi`] instead.
    #[inline]
    pub fn with_operands(&mut self, mut inst: Inst, operands: &[Value]) -> Inst {
        debug_assert_ne!(inst.opcode, Opcode::Phi);
        if inst.opcode.is_call() {
            return self.listed(inst, operands.iter().copied());
        }
        if usize::from(inst.arity) == operands.len() && inst.arity != LISTED {
            inst.slots.iter_mut().zip(operands).for_each(|(slot, &operand)| *slot = operand);
            return inst;
        }
        let Inst { arity, slots, .. } = self.make(inst.opcode, inst.ty, operands);
        Inst { arity, slots, ..inst }
    }

    #[inline]
    pub(super) fn listed(&mut self, mut inst: Inst, operands: impl Iterator<Item = Value>) -> Inst {
        let start = self.operand_pool.len();
        self.operand_pool.extend(operands);
        inst.arity = LISTED;
        inst.slots[0] = Value(start as u32);
        inst.slots[1] = Value((self.operand_pool.len() - start) as u32);
        inst
    }

    #[inline]
    pub fn callee(&self, call: Value) -> Value {
        self.operands(call)[0]
    }

    /// The arguments of a call, then its bundle operands if it has any.
    #[inline]
    pub fn arguments(&self, call: Value) -> &[Value] {
        &self.operands(call)[1..]
    }

    /// The global that a call names directly.
    #[inline]
    pub fn direct_callee(&self, call: Value) -> Option<GlobalId> {
        let (global, offset) = self.values[self.resolve(self.callee(call))].global()?;
        (offset == 0).then_some(global)
    }

    /// The predecessor that each operand of `phi` comes from.
    #[inline]
    pub fn phi_blocks(&self, phi: Value) -> &[Block] {
        self.phi_blocks_of(&self.values[phi])
    }

    #[inline]
    pub(super) fn phi_blocks_of(&self, phi: &Inst) -> &[Block] {
        &self.block_pool[phi.block_range()]
    }

    #[inline]
    pub fn phi_blocks_mut(&mut self, phi: Value) -> &mut [Block] {
        &mut self.block_pool[self.values[phi].block_range()]
    }

    #[inline]
    pub fn incoming(&self, phi: Value) -> impl ExactSizeIterator<Item = (Block, Value)> {
        self.phi_blocks(phi).iter().copied().zip(self.operands(phi).iter().copied())
    }

    /// The operand of `phi` for `predecessor`, found by a linear search.
    #[inline]
    pub fn incoming_from(&self, phi: Value, predecessor: Block) -> Option<Value> {
        self.incoming(phi).find(|&(block, _)| block == predecessor).map(|(_, value)| value)
    }

    pub fn add_incoming(&mut self, phi: Value, predecessor: Block, value: Value) {
        let inst = &mut self.values[phi];
        let len = inst.slots[1].0 as usize;
        if len.is_power_of_two() {
            let (operands, blocks) = (self.operand_pool.len(), self.block_pool.len());
            self.operand_pool.extend_from_within(inst.operand_range());
            self.operand_pool.resize(operands + 2 * len, Value::NONE);
            self.block_pool.extend_from_within(inst.block_range());
            self.block_pool.resize(blocks + 2 * len, Block::NONE);
            (inst.slots[0], inst.slots[2]) = (Value(operands as u32), Value(blocks as u32));
        }
        self.operand_pool[inst.operand_range().end] = value;
        self.block_pool[inst.block_range().end] = predecessor;
        inst.slots[1].0 += 1;
    }

    /// Drops the operands of `phi` whose predecessor fails the test.
    pub fn retain_incoming(&mut self, phi: Value, mut keep: impl FnMut(Block) -> bool) {
        let inst = &mut self.values[phi];
        let operands = &mut self.operand_pool[inst.operand_range()];
        let blocks = &mut self.block_pool[inst.block_range()];
        let mut len = 0;
        for index in 0..blocks.len() {
            if keep(blocks[index]) {
                (operands[len], blocks[len]) = (operands[index], blocks[index]);
                len += 1;
            }
        }
        inst.slots[1] = Value(len as u32);
    }

    /// Calls `edit` on each live phi of `block`.
    #[inline]
    pub fn edit_phis(&mut self, block: Block, mut edit: impl FnMut(&mut Self, Value)) {
        for index in 0..self.phi_count(block) {
            let phi = self.insts(block)[index];
            if self.opcode(phi) == Opcode::Phi {
                edit(self, phi);
            }
        }
    }

    /// Tells the phis of `block` that no edge comes from `predecessor` any more.
    pub fn remove_predecessor(&mut self, block: Block, predecessor: Block) {
        self.edit_phis(block, |f, phi| f.retain_incoming(phi, |from| from != predecessor));
    }

    /// Tells the phis of `block` that the edges from `old` now come from `new`.
    pub fn rename_predecessor(&mut self, block: Block, old: Block, new: Block) {
        self.edit_phis(block, |f, phi| {
            if let Some(from) = f.phi_blocks_mut(phi).iter_mut().find(|from| **from == old) {
                *from = new;
            }
        });
    }

    /// Counts the uses of every value. The function must be swept.
    pub fn use_counts(&self) -> UseCounts {
        let mut counts = UseCounts::filled(0, self.value_count());
        for block in self.blocks() {
            for &inst in self.insts(block) {
                for &operand in self.operands(inst) {
                    counts[operand] += 1;
                }
            }
        }
        counts
    }

    /// The instructions that use each value, once for each use. The function must be swept.
    pub fn users(&self) -> Grouped<Value, Value> {
        let mut uses = Vec::with_capacity(2 * self.value_count());
        for block in self.blocks() {
            for &inst in self.insts(block) {
                uses.extend(self.operands(inst).iter().map(|&operand| (operand, inst)));
            }
        }
        Grouped::new(self.value_count(), &uses)
    }
}
