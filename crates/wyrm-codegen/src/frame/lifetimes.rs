//! Finds from lifetime markers when each stack object is in use, so that objects can share memory.
//!
//! From each start marker we follow the control flow until an end marker. The answer is the range
//! of instructions, in reverse postorder, that covers all that was reached.

use wyrm_ir::{Block, Grouped, IdVec, Intrinsic, Opcode, Value};

use super::{ObjectId, Stack};
use crate::context::Context;
use crate::sharing::Lifetime;

/// Blocks that may be visited in all, for each block of the function.
const VISITS_PER_BLOCK: usize = 64;

#[derive(Clone, Copy, Default)]
struct Marker {
    block: Block,
    position: u32,
    is_start: bool,
}

pub fn of(context: &Context<'_>, stack: &Stack) -> Vec<Lifetime> {
    let mut lifetimes = vec![Lifetime::ALWAYS; stack.objects.len()];
    if lifetimes.len() < 2 || !context.optimize || context.returns_twice {
        return lifetimes;
    }
    let f = context.function;
    let Some((markers, spans)) = find_markers(context, stack) else { return lifetimes };
    let mut budget = VISITS_PER_BLOCK * f.block_count();
    // For each block, the last object that entered it alive, and the last with a marker in it.
    let mut entered = IdVec::<Block, Option<ObjectId>>::filled(None, f.block_count());
    let mut marked = entered.clone();
    for (object, lifetime) in stack.objects.ids().zip(&mut lifetimes) {
        let markers = &markers[object];
        let mut reach = Lifetime::NEVER;
        let mut pending = Vec::new();
        for in_block in markers.chunk_by(|a, b| a.block == b.block) {
            in_block.iter().for_each(|marker| reach.include(marker.position));
            let last = in_block[in_block.len() - 1];
            marked[last.block] = Some(object);
            pending.extend(last.is_start.then_some(last.block));
        }
        // Each pending block is one that the object leaves alive.
        while budget > 0
            && let Some(block) = pending.pop()
        {
            reach.include(spans[block].last);
            for &next in f.successors(block) {
                budget = budget.saturating_sub(1);
                if entered[next].replace(object) != Some(object) {
                    reach.include(spans[next].first);
                    pending.extend((marked[next] != Some(object)).then_some(next));
                }
            }
        }
        if pending.is_empty() && markers.iter().any(|marker| marker.is_start) {
            *lifetime = reach;
        }
    }
    lifetimes
}

/// The markers of each object in order, and the positions that each block spans. `None` if some
/// marker's object cannot be told.
fn find_markers(
    context: &Context<'_>,
    stack: &Stack,
) -> Option<(Grouped<ObjectId, Marker>, IdVec<Block, Lifetime>)> {
    let f = context.function;
    let mut object_of = IdVec::<Value, Option<ObjectId>>::default();
    for (id, object) in stack.objects.iter() {
        object.alloca.inspect(|&alloca| *object_of.entry(alloca) = Some(id));
    }
    let mut spans = IdVec::filled(Lifetime::NEVER, f.block_count());
    let (mut markers, mut position) = (Vec::new(), 1);
    for &block in context.flow.cfg.order() {
        let first = position;
        for &inst in f.insts(block) {
            position += 1;
            let Some(marker) = f[inst].intrinsic().filter(|it| it.is_lifetime_marker()) else {
                continue;
            };
            let pointer = f[inst].arg(0);
            if f.opcode(pointer) != Opcode::Alloca && !f.is_constant(pointer) {
                return None;
            } else if let Some(&Some(object)) = object_of.get(pointer) {
                let is_start = marker == Intrinsic::LifetimeStart;
                markers.push((object, Marker { block, position, is_start }));
            }
        }
        spans[block] = Lifetime { first, last: position };
        position += 1;
    }
    Some((Grouped::new(stack.objects.len(), &markers), spans))
}
