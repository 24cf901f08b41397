//! Passes that remove writes to memory. Loads are the simplifier's business.

pub(crate) mod allocations;
pub(crate) mod copies;
pub(crate) mod dead_stores;
pub(crate) mod merge_stores;
mod objects;
mod store_back;

use wyrm_analysis::Region;
use wyrm_ir::{Block, Flags, Function, Inst, Module, Opcode, Type, Value};

/// What `inst` writes, if it is a store, a copy or a fill that is neither volatile nor atomic.
#[inline]
fn written(module: &Module, f: &Function, inst: Value) -> Option<Region> {
    let is_plain = match f.opcode(inst) {
        Opcode::Store => f[inst].is_simple_access(),
        Opcode::MemSet | Opcode::MemCopy | Opcode::MemMove => {
            !f[inst].flags.contains(Flags::VOLATILE)
        }
        _ => false,
    };
    is_plain.then(|| Region::of(module, f, inst))
}

/// A `MemCopy` of a known size that may be rewritten or dropped.
#[inline]
fn is_plain_copy(f: &Function, inst: Value) -> bool {
    let data = &f[inst];
    data.opcode == Opcode::MemCopy
        && !data.flags.intersects(Flags::VOLATILE | Flags::PROMISES)
        && f.as_u64(data.arg(2)).is_some()
}

/// Offsets that rewritten instructions of one block need. They are put in together, which keeps a
/// pass linear in the length of the block.
#[derive(Default)]
struct Offsets(Vec<(usize, Value)>);

impl Offsets {
    /// `pointer + bytes`, for `user`, which is at `index` in the block.
    fn add(
        &mut self,
        f: &mut Function,
        (user, index): (Value, usize),
        pointer: Value,
        bytes: i64,
    ) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let distance = f.int(Type::I64, bytes);
        let offset = f.create(Inst::ptr_add(f.ty(pointer), pointer, distance, 1).at(f[user].loc));
        self.0.push((index, offset));
        offset
    }

    fn insert_into(mut self, f: &mut Function, block: Block) {
        if self.0.is_empty() {
            return;
        }
        self.0.sort_unstable();
        let (mut insts, mut offsets) = (Vec::new(), self.0.into_iter().peekable());
        f.take_insts(block, &mut insts);
        for (index, inst) in insts.into_iter().enumerate() {
            while let Some((_, offset)) = offsets.next_if(|&(at, _)| at == index) {
                f.push(block, offset);
            }
            f.push(block, inst);
        }
    }
}
