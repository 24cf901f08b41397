//! Delays the prologue past early exits that need no frame.
//!
//! The blocks that run with a frame are those that need one and all that follow them. A block must
//! find the frame either present on every edge or absent on every edge, so one with predecessors
//! of both kinds draws the rest in too. A small shared return block is copied instead.

use wyrm_ir::{Block, Grouped, IdVec};

use crate::code::{Code, FrameState, Place, Step};
use crate::mir::{Exit, InstFlags, Mir};

/// More copies of the prologue than this are not worth their size.
const MAX_PROLOGUES: usize = 3;
const MAX_COPIED_RETURN: usize = 4;

/// With `is_eager`, the prologue is at the entry.
pub fn run(mir: &Mir, code: &mut Code, is_eager: bool) {
    let blocks = code.reachable();
    if !is_eager && !needs_frame(mir, code, Block::ENTRY) && place_late(mir, code, &blocks) {
        return;
    }
    blocks.iter().for_each(|&block| code.blocks[block].frame = FrameState::Present);
    code.blocks[Block::ENTRY].frame = FrameState::Entered;
}

/// Says whether the prologue could be kept out of the entry block.
fn place_late(mir: &Mir, code: &mut Code, blocks: &[Block]) -> bool {
    let mut needy = IdVec::<Block, bool>::filled(false, code.blocks.len());
    let mut pending: Vec<Block> =
        blocks.iter().copied().filter(|&b| needs_frame(mir, code, b)).collect();
    if pending.is_empty() {
        return true;
    }
    pending.iter().for_each(|&block| needy[block] = true);
    let edges: Vec<_> =
        (blocks.iter()).flat_map(|&from| code.successors(from).map(move |to| (to, from))).collect();
    let predecessors = Grouped::new(code.blocks.len(), &edges);
    let is_copyable = |block: Block| {
        !needy[block]
            && code.blocks[block].exit == Exit::Return
            && code.steps_of(block).len() <= MAX_COPIED_RETURN
            && code.can_copy(mir, block)
    };

    let mut framed = needy.clone();
    // The blocks that some edge enters with the frame present.
    let mut inherits = IdVec::<Block, bool>::filled(false, code.blocks.len());
    while let Some(block) = pending.pop() {
        for next in code.successors(block) {
            if std::mem::replace(&mut inherits[next], true) {
                continue;
            }
            let others = if is_copyable(next) { &[] } else { &predecessors[next] };
            for &drawn in others.iter().chain([&next]) {
                if !std::mem::replace(&mut framed[drawn], true) {
                    pending.push(drawn);
                }
            }
        }
    }
    let prologues = blocks.iter().filter(|&&block| framed[block] && !inherits[block]).count();
    if framed[Block::ENTRY] || prologues > MAX_PROLOGUES {
        return false;
    }

    let mut copies = IdVec::<Block, Option<Block>>::filled(None, code.blocks.len());
    for &block in blocks.iter().filter(|&&block| !framed[block]) {
        for index in 0..code.blocks[block].successors.len() {
            let edge = code.blocks[block].successors[index];
            if inherits[edge.block] {
                let copy = *copies[edge.block].get_or_insert_with(|| {
                    let mut copy = code.blocks[edge.block].clone();
                    (copy.frequency, copy.rank) = (0.0, code.blocks[block].rank);
                    code.blocks.push(copy)
                });
                code.blocks[copy].frequency += code.blocks[block].frequency * edge.chance;
                code.blocks[block].successors[index].block = copy;
            }
        }
    }
    for &block in blocks.iter().filter(|&&block| framed[block]) {
        code.blocks[block].frame =
            if inherits[block] { FrameState::Present } else { FrameState::Entered };
    }
    true
}

fn needs_frame(mir: &Mir, code: &Code, block: Block) -> bool {
    let is_saved = |reg| code.saved_registers.contains(reg);
    code.steps_of(block).iter().any(|&step| match step {
        Step::Spill { .. } | Step::Reload { .. } => true,
        Step::Move { to, .. } => is_saved(to),
        Step::Make { constant, to } => {
            is_saved(to) || mir.vregs[constant].recipe.is_some_and(|recipe| recipe.uses_frame)
        }
        Step::Inst(id) => {
            let inst = &mir.insts[id];
            let needs = |place: &Place| place.reg().is_none_or(is_saved);
            inst.flags.contains(InstFlags::USES_FRAME)
                || !(inst.clobbers & code.saved_registers).is_empty()
                || code.places[inst.operands()].iter().any(needs)
        }
    })
}
