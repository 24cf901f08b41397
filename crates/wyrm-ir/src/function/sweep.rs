//! Clears away what passes have replaced and removed.
//!
//! This is the one place where instructions leave their blocks. Variable records that stood
//! before a dead instruction move to the next live one.

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::Function;
use super::blocks::BlockData;
use crate::id::{Block, Id, IdVec, Value};
use crate::inst::Inst;
use crate::opcode::Opcode;

impl Function {
    /// Drops dead instructions from their blocks and resolves every operand. Ids stay the same.
    pub fn sweep(&mut self) {
        self.shorten_forwarding();
        let (values, pool) = (self.values.as_mut_slice(), &mut self.operand_pool[..]);
        let target = |values: &[Inst], operand: Value| {
            let inst = &values[operand.index()];
            (inst.opcode == Opcode::Forward).then_some(inst.slots[0])
        };
        for block in self.blocks.as_mut_slice() {
            let mut has_dead = false;
            for index in block.insts.iter().map(|inst| inst.index()) {
                let inst = values[index];
                has_dead |= inst.opcode.is_dead();
                if let Some(inline) = inst.slots.get(..inst.arity.into()) {
                    for (slot, &operand) in inline.iter().enumerate() {
                        if let Some(new) = target(values, operand) {
                            values[index].slots[slot] = new;
                        }
                    }
                } else {
                    for operand in &mut pool[inst.operand_range()] {
                        *operand = target(values, *operand).unwrap_or(*operand);
                    }
                }
            }
            if has_dead {
                self.debug.rescue(values, &block.insts);
                block.insts.retain(|inst| !values[inst.index()].opcode.is_dead());
            }
        }
    }

    /// The part of a sweep that is left to do when no live instruction has a replaced operand.
    pub fn drop_dead(&mut self) {
        for block in self.blocks.as_mut_slice() {
            self.debug.rescue(self.values.as_slice(), &block.insts);
            block.insts.retain(|inst| !self.values[*inst].opcode.is_dead());
        }
    }

    /// Sweeps, then renumbers: block `n` is `order[n]`, instructions are numbered in that order,
    /// and other blocks and unused constants are gone. Later tables become small and dense.
    ///
    /// `order` starts with the entry and holds every successor of its blocks.
    pub fn compact(&mut self, order: &[Block]) {
        self.shorten_forwarding();
        if self.debug.has_records() {
            order.iter().for_each(|&block| self.settle_records_of(block));
        }
        let mut old = std::mem::take(self);
        (self.signature, self.personality) = (old.signature, old.personality);
        (self.entry_count, self.scope_count) = (old.entry_count, old.scope_count);
        self.kernel_notes = std::mem::take(&mut old.kernel_notes);
        self.reserve(old.inst_count() * 5 / 4 + 8);
        self.blocks.reserve(order.len());
        self.constants = HashTable::with_capacity(old.constants.len());
        self.operand_pool.reserve(old.operand_pool.len());
        self.block_pool.reserve(old.block_pool.len());

        let mut renumbering = Renumbering {
            values: IdVec::filled(Value::NONE, old.value_count()),
            blocks: IdVec::filled(Block::NONE, old.block_count()),
        };
        for &param in &old.params {
            renumbering.values[param] = self.create(old[param]);
            self.params.push(renumbering.values[param]);
        }
        for &block in order {
            let BlockData { mut insts, edges, label } = std::mem::take(&mut old.blocks[block]);
            let new_block = Block::new(self.blocks.len());
            insts.retain_mut(|inst| {
                let live = !old.opcode(*inst).is_dead();
                if live {
                    self.block_of.push(new_block);
                    renumbering.values[*inst] = self.values.push(old[*inst]);
                    *inst = renumbering.values[*inst];
                }
                live
            });
            renumbering.blocks[block] = self.blocks.push(BlockData { insts, edges, label });
        }
        for value in self.values().skip(self.params.len()) {
            self.renumber_operands(value, &old, &mut renumbering);
        }
        for block in self.blocks.as_mut_slice() {
            block.edges.targets.iter_mut().for_each(|target| *target = renumbering.blocks[*target]);
        }
        self.take_debug_info(&mut old, &renumbering.values);
    }

    /// Points every forwarding node straight at its final value, so that long chains cost no
    /// more than their length in all.
    fn shorten_forwarding(&mut self) {
        for mut value in self.values() {
            if self.opcode(value) == Opcode::Forward {
                let end = self.resolve(value);
                while value != end {
                    value = std::mem::replace(&mut self.values[value].slots[0], end);
                }
            }
        }
    }

    /// Rewrites a copy of an instruction of `old` in terms of this function's ids and pools.
    #[inline]
    fn renumber_operands(&mut self, value: Value, old: &Self, renumbering: &mut Renumbering) {
        let inst = self.values[value];
        if inst.has_inline_operands() {
            for index in 0..usize::from(inst.arity).min(3) {
                self.values[value].slots[index] = renumbering.value(self, old, inst.slots[index]);
            }
            return;
        }
        let mut operands = SmallVec::<[Value; 8]>::new();
        if inst.opcode == Opcode::Phi {
            let mut blocks = SmallVec::<[Block; 8]>::new();
            for (&from, &operand) in old.phi_blocks_of(&inst).iter().zip(old.operands_of(&inst)) {
                if renumbering.blocks[from] != Block::NONE {
                    blocks.push(renumbering.blocks[from]);
                    operands.push(renumbering.value(self, old, operand));
                }
            }
            self.values[value].slots = self.make_phi(inst.ty, &blocks, &operands).slots;
        } else {
            operands
                .extend(old.operands_of(&inst).iter().map(|&v| renumbering.value(self, old, v)));
            self.values[value] = self.with_operands(inst, &operands);
        }
    }
}

/// The new id of each old value and block.
struct Renumbering {
    values: IdVec<Value, Value>,
    blocks: IdVec<Block, Block>,
}

impl Renumbering {
    #[inline]
    fn value(&mut self, new: &mut Function, old: &Function, value: Value) -> Value {
        match self.values[value] {
            Value::NONE => self.first_use(new, old, value),
            known => known,
        }
    }

    fn first_use(&mut self, new: &mut Function, old: &Function, value: Value) -> Value {
        let Inst { opcode, ty, .. } = old[value];
        self.values[value] = match opcode {
            Opcode::Forward => self.value(new, old, old.resolve(value)),
            _ if opcode.is_constant() => new.import_constant(old, value),
            // Defined in a block that is gone, so this use is on no path that runs.
            _ => new.poison(ty),
        };
        self.values[value]
    }
}
