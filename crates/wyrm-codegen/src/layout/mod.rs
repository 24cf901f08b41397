//! Puts the blocks in order, so that the most frequent edges fall through.
//!
//! Edges are taken from the most frequent down, and each joins two chains of blocks if it leads
//! from the end of one to the start of the other (Pettis and Hansen). Chains then keep the order of
//! the source, except that cold ones go last. Where a jump to a small block remains, the block is
//! copied in its place, which gives each handler of an interpreter its own dispatch.

mod merge;

use wyrm_ir::{Block, IdVec};

pub use self::merge::{check_promises, merge_tails};
use crate::code::{Code, FrameState, Step};
use crate::context::Context;
use crate::mir::{Exit, InstFlags, Mir};

/// A chain that runs less often than this, for each call of the function, goes last.
const COLD: f32 = 1.0 / 256.0;
/// Each copy of a computed `goto` has an edge to every label. This many are enough for an
/// interpreter with 500 cases, and the limit keeps larger ones linear.
const COPIED_EDGES: usize = 1 << 18;
/// Of two edges that run equally often, prefer the one that keeps the order of the source.
const BACKWARD_DISCOUNT: f32 = 0.9;
/// Falling through saves a whole jump here, and elsewhere only makes a branch untaken.
const JUMP_PREMIUM: f32 = 1.02;

/// Makes each edge to a block that only jumps go to where that leads.
pub fn skip_empty_blocks(mir: &Mir, code: &mut Code) {
    let is_silent = |step: &Step| matches!(*step, Step::Inst(inst) if mir.insts[inst].flags.contains(InstFlags::SILENT));
    let mut ends: IdVec<Block, Block> = (code.blocks.iter())
        .map(|(id, block)| match block.successors[..] {
            [next]
                if block.exit == Exit::Jump
                    && block.frame != FrameState::Entered
                    && code.steps_of(id).iter().all(is_silent) =>
            {
                next.block
            }
            _ => id,
        })
        .collect();
    let mut path = Vec::new();
    for start in code.blocks.ids() {
        // A block on the path points to itself, so a cycle of empty blocks ends where it closes.
        let mut block = start;
        while ends[block] != block {
            path.push(block);
            block = std::mem::replace(&mut ends[block], block);
        }
        path.drain(..).for_each(|on_path| ends[on_path] = block);
    }
    for successor in code.blocks.as_mut_slice().iter_mut().flat_map(|b| &mut b.successors) {
        successor.block = ends[successor.block];
    }
    for (_, block) in &mut code.labels {
        *block = ends[*block];
        code.blocks[*block].has_label = true;
    }
}

/// The reachable blocks, in the order to emit them.
pub fn order(context: &Context<'_>, mir: &Mir, code: &mut Code) -> Vec<Block> {
    let mut blocks = code.reachable();
    blocks.sort_unstable_by_key(|&block| (code.blocks[block].rank, block));
    if !context.optimize || blocks.len() == 1 {
        return blocks;
    }
    let mut order = chain(code, &blocks);
    if copy_tails(mir, code, &order, context.prefers_size()) {
        let mut is_reachable = IdVec::<Block, bool>::filled(false, code.blocks.len());
        code.reachable().into_iter().for_each(|block| is_reachable[block] = true);
        order.retain(|&block| is_reachable[block]);
    }
    order
}

/// `blocks` is in the order of the source.
fn chain(code: &Code, blocks: &[Block]) -> Vec<Block> {
    let mut edges = Vec::with_capacity(2 * blocks.len());
    for &from in blocks {
        let block = &code.blocks[from];
        let (candidates, premium) = match block.exit {
            Exit::Jump => (1, JUMP_PREMIUM),
            Exit::Branch => (2, 1.0),
            Exit::Invoke | Exit::AsmGoto => (1, JUMP_PREMIUM),
            _ => (0, 0.0),
        };
        for next in &block.successors[..candidates] {
            let is_backward = code.blocks[next.block].rank <= block.rank;
            let discount = if is_backward { BACKWARD_DISCOUNT } else { 1.0 };
            edges.push((block.frequency * next.chance * premium * discount, from, next.block));
        }
    }
    edges.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut next = IdVec::<Block, Block>::filled(Block::NONE, code.blocks.len());
    let mut is_head = IdVec::<Block, bool>::filled(true, code.blocks.len());
    // For the first and the last block of a chain, the other one.
    let mut far_end: IdVec<Block, Block> = code.blocks.ids().collect();
    for (_, from, to) in edges {
        if next[from] == Block::NONE && is_head[to] && far_end[from] != to {
            (next[from], is_head[to]) = (to, false);
            let (head, tail) = (far_end[from], far_end[to]);
            (far_end[head], far_end[tail]) = (tail, head);
        }
    }

    let members = |head| {
        std::iter::successors(Some(head), |&block| Some(next[block]).filter(|&b| b != Block::NONE))
    };
    let mut heads: Vec<Block> = blocks.iter().copied().filter(|&block| is_head[block]).collect();
    heads.sort_by_cached_key(|&head| {
        let is_cold = members(head).all(|block| code.blocks[block].frequency < COLD);
        (is_cold, members(head).map(|block| code.blocks[block].rank).min())
    });
    heads.into_iter().flat_map(members).collect()
}

/// Replaces jumps with copies of their small targets. Says whether it did.
fn copy_tails(mir: &Mir, code: &mut Code, order: &[Block], prefers_size: bool) -> bool {
    let (mut changed, mut edges_left) = (false, COPIED_EDGES + 4 * order.len());
    for (index, &block) in order.iter().enumerate() {
        let following = order.get(index + 1).copied();
        // The copy may itself end with a jump to a small block.
        for _ in 0..2 {
            let (from, [edge]) = (&code.blocks[block], &code.blocks[block].successors[..]) else {
                break;
            };
            let (target, tail) = (edge.block, &code.blocks[edge.block]);
            let falls_through = Some(target) == following;
            let is_hot = from.frequency >= 0.1;
            let limit = match tail.exit {
                Exit::Indirect if !prefers_size => 16,
                _ if prefers_size || falls_through => 0,
                Exit::Return if tail.frame == FrameState::Absent => 3,
                Exit::Return if is_hot && code.saved_registers.len() <= 2 => 2,
                Exit::Branch if code.successors(target).any(|next| Some(next) == following) => 4,
                Exit::Branch if from.frequency >= 2.0 => 3,
                Exit::Jump
                    if is_hot
                        && code
                            .successors(target)
                            .any(|next| code.blocks[next].exit == Exit::Indirect) =>
                {
                    6
                }
                _ => 0,
            };
            let may_copy =
                from.exit == Exit::Jump && target != block && tail.frame != FrameState::Entered;
            if !may_copy || limit == 0 || tail.steps.len() > limit || !code.can_copy(mir, target) {
                break;
            }
            let Some(rest) = edges_left.checked_sub(tail.successors.len()) else { break };
            edges_left = rest;
            let (tail, start) = (tail.clone(), code.steps.len() as u32);
            for steps in [from.steps.clone(), tail.steps] {
                let steps = steps.start as usize..steps.end as usize;
                code.steps.extend_from_within(steps.clone());
                if !code.cells.is_empty() {
                    code.cells.extend_from_within(steps);
                }
            }
            let merged = &mut code.blocks[block];
            merged.steps = start..code.steps.len() as u32;
            (merged.exit, merged.successors) = (tail.exit, tail.successors);
            merged.keeps_flags = tail.keeps_flags;
            changed = true;
        }
    }
    changed
}
