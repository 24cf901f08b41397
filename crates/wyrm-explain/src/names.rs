//! Numbers for values and blocks that stay the same from pass to pass.
//!
//! Ids last through a pass, but compaction changes them between passes. It keeps the instructions
//! in reverse postorder, though, so the nth with some opcode and location is still the nth.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use wyrm_ir::{Block, Function, Id, IdVec, Opcode, Value};

const UNNAMED: u32 = u32::MAX;

/// An opcode, a line and a column.
type Likeness = (Opcode, Option<(u32, u32)>);

struct Named {
    id: Value,
    likeness: Likeness,
    name: u32,
    block_name: u32,
}

#[derive(Default)]
pub struct Names {
    pub values: IdVec<Value, u32>,
    pub blocks: IdVec<Block, u32>,
    /// In reverse postorder.
    instructions: Vec<Named>,
    count: u32,
}

impl Names {
    /// Names what is in `f` now. The first `lasting_ids` values mean what they did in the last call,
    /// and if there are any, so do the blocks.
    pub fn follow(&mut self, f: &Function, order: &[Block], lasting_ids: usize) {
        let old = std::mem::take(&mut self.instructions);
        let old_blocks =
            std::mem::replace(&mut self.blocks, IdVec::filled(UNNAMED, f.block_count()));
        self.values = IdVec::filled(UNNAMED, f.value_count());
        f.params().iter().zip(0..).for_each(|(&param, name)| self.values[param] = name);
        self.count = self.count.max(f.params().len() as u32);

        let live = |block| f.insts(block).iter().copied().filter(|&it| !f.opcode(it).is_dead());
        let mut is_present = IdVec::filled(false, f.value_count());
        order.iter().flat_map(|&it| live(it)).for_each(|it| is_present[it] = true);
        let mut unclaimed = FxHashMap::<Likeness, VecDeque<&Named>>::default();
        for named in &old {
            if named.id.index() < lasting_ids && is_present.get(named.id) == Some(&true) {
                self.values[named.id] = named.name;
            } else {
                unclaimed.entry(named.likeness).or_default().push_back(named);
            }
        }

        for &block in order {
            let (first, mut block_name) = (self.instructions.len(), None);
            for id in live(block) {
                let place = f.debug.location(f[id].loc).map(|it| (it.line, it.column));
                let likeness = (f.opcode(id), place);
                if self.values[id] == UNNAMED {
                    let twin = unclaimed.get_mut(&likeness).and_then(VecDeque::pop_front);
                    self.values[id] = twin.map_or_else(|| self.fresh(), |it| it.name);
                    block_name = twin.map(|it| it.block_name);
                }
                self.instructions.push(Named {
                    id,
                    likeness,
                    name: self.values[id],
                    block_name: 0,
                });
            }
            // Otherwise a block goes by its last instruction.
            if lasting_ids > 0 {
                block_name = old_blocks.get(block).copied().filter(|&it| it != UNNAMED);
            }
            self.blocks[block] = block_name.unwrap_or_else(|| self.fresh());
            self.instructions[first..].iter_mut().for_each(|it| it.block_name = self.blocks[block]);
        }
    }

    fn fresh(&mut self) -> u32 {
        self.count += 1;
        self.count - 1
    }
}
