//! Tail merging: blocks that end with the same steps and go to the same place share one copy.
//!
//! Blocks are grouped by where they go, then by their last step. Each group gives up the longest
//! tail that all its members have, and what remains of them is grouped again. When optimizing for
//! speed, blocks in loops are left alone, since merging adds a jump to some path.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use wyrm_ir::{Block, Function, IdSet};

use crate::code::{Cell, Code, CodeBlock, FrameState, Place, Step, Successor};
use crate::context::Context;
use crate::mir::{Exit, InstFlags, InstId, Mir, OpId};
use crate::registers::Reg;

/// What a step does. Two steps may become one exactly if both have the same.
#[derive(PartialEq, Eq, Hash)]
enum Effect<'a, O> {
    Inst(&'a O, &'a [Place]),
    Make(&'a O, Reg),
    Copy(Step),
}

struct Merger<'a, F> {
    f: &'a Function,
    mir: &'a Mir,
    code: &'a mut Code,
    operation: F,
    prefers_size: bool,
}

/// `operation` tells what each of the target's operations is.
pub fn merge_tails<'a, O: Eq + Hash + 'a>(
    context: &Context<'a>,
    mir: &'a Mir,
    code: &'a mut Code,
    operation: impl Fn(OpId) -> &'a O,
) {
    let prefers_size = context.prefers_size();
    let mut candidates: Vec<_> = (code.reachable().into_iter())
        .map(|id| (&code.blocks[id], id))
        .filter(|(block, _)| matches!(block.exit, Exit::Jump | Exit::Return | Exit::Stop))
        .filter(|(block, _)| prefers_size || !block.is_in_loop)
        .map(|(block, id)| {
            let target = block.successors.first().map(|successor| successor.block);
            ((block.exit as u8, target, block.frame == FrameState::Absent), id)
        })
        .collect();
    candidates.sort_unstable();
    let alike = candidates.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1);
    // Each group with the number of last steps that its members are known to share.
    let mut pending: Vec<(Vec<Block>, usize)> =
        alike.map(|group| (group.iter().map(|it| it.1).collect(), 0)).collect();
    let mut merger = Merger { f: context.function, mir, code, operation, prefers_size };
    while let Some((group, known)) = pending.pop() {
        for members in merger.by_step(&group, known) {
            let length = merger.common_length(&members, known);
            if merger.is_worthwhile(&members, length) {
                merger.blur(&members, length);
                merger.share(&members, length);
                pending.push((members, 0));
            } else {
                // Fewer of them may have more in common.
                pending.push((members, length));
            }
        }
    }
    super::skip_empty_blocks(mir, merger.code);
}

impl<'a, O: Eq + Hash + 'a, F: Fn(OpId) -> &'a O> Merger<'a, F> {
    /// Of the step `distance` before the last. `None` if there is none, or if it must stay apart.
    fn effect(&self, block: Block, distance: usize) -> Option<Effect<'_, O>> {
        Some(match *self.code.steps_of(block).iter().nth_back(distance)? {
            Step::Inst(id) => {
                let inst = &self.mir.insts[id];
                if inst.flags.intersects(InstFlags::NOMERGE | InstFlags::UNIQUE) {
                    return None;
                }
                Effect::Inst((self.operation)(inst.op), &self.code.places[inst.operands()])
            }
            Step::Make { constant, to } => {
                Effect::Make((self.operation)(self.mir.vregs[constant].recipe?.op), to)
            }
            copy => Effect::Copy(copy),
        })
    }

    /// The sets of two or more `blocks` that have the same step at `distance` from their ends.
    fn by_step(&self, blocks: &[Block], distance: usize) -> Vec<Vec<Block>> {
        let (mut indices, mut groups) = (FxHashMap::default(), Vec::<Vec<Block>>::new());
        for &block in blocks {
            if let Some(effect) = self.effect(block, distance) {
                let index = *indices.entry(effect).or_insert(groups.len());
                groups.resize(groups.len().max(index + 1), Vec::new());
                groups[index].push(block);
            }
        }
        groups.retain(|group| group.len() > 1);
        groups
    }

    fn common_length(&self, blocks: &[Block], known: usize) -> usize {
        let is_common = |&distance: &usize| {
            let first = self.effect(blocks[0], distance);
            first.is_some()
                && blocks[1..].iter().all(|&block| self.effect(block, distance) == first)
        };
        known + (known..).take_while(is_common).count()
    }

    /// Whether a tail of `length` steps saves more than the jumps to it cost.
    fn is_worthwhile(&self, members: &[Block], length: usize) -> bool {
        let block = members[0];
        let CodeBlock { exit, frame, .. } = self.code.blocks[block];
        let is_bare_return = exit == Exit::Return && frame == FrameState::Absent && length == 1;
        match exit {
            Exit::Return => !is_bare_return && (self.prefers_size || length > 1),
            _ => {
                self.prefers_size
                    || exit == Exit::Stop
                    || length > 1
                    || members.len() > 2
                    || self.ends_with_call(block)
            }
        }
    }

    fn ends_with_call(&self, block: Block) -> bool {
        matches!(self.code.steps_of(block), &[.., Step::Inst(inst)] if !self.mir.insts[inst].clobbers.is_empty())
    }

    /// Drops what a debugger is told of the first member's tail, unless it is true of the others.
    fn blur(&mut self, members: &[Block], length: usize) {
        let (f, mir, code) = (self.f, self.mir, &mut *self.code);
        for distance in (1..=length).take_while(|_| f.debug.subprogram.is_some()) {
            let index = |block: Block| code.blocks[block].steps.end as usize - distance;
            let first = index(members[0]);
            let locations = members.iter().filter_map(|&member| match code.steps[index(member)] {
                Step::Inst(inst) => code.location(mir, f, inst),
                _ => None,
            });
            if let Some(common) = locations.reduce(|a, b| f.debug.common_frame(a, b))
                && let Step::Inst(inst) = code.steps[first]
            {
                code.merged.insert(inst, common);
            }
            code.cells.get_mut(first).into_iter().for_each(|cell| *cell = Cell::UNKNOWN);
        }
    }

    /// Moves the last `length` steps of `members` to one new block.
    fn share(&mut self, members: &[Block], length: usize) {
        let blocks = &mut self.code.blocks;
        let first = &blocks[members[0]];
        let tail = blocks.push(CodeBlock {
            steps: first.steps.end - length as u32..first.steps.end,
            frequency: members.iter().map(|&member| blocks[member].frequency).sum(),
            rank: members.iter().map(|&member| blocks[member].rank).max().unwrap_or(0),
            frame: if first.frame == FrameState::Absent {
                first.frame
            } else {
                FrameState::Present
            },
            has_label: false,
            ..first.clone()
        });
        for &member in members {
            let block = &mut blocks[member];
            block.steps.end -= length as u32;
            (block.exit, block.keeps_flags) = (Exit::Jump, true);
            block.successors = smallvec![Successor { block: tail, chance: 1.0 }];
        }
    }
}

/// Checks that every `nomerge` instruction is still in the code, and so has an address of its own.
pub fn check_promises(mir: &Mir, code: &Code, order: &[Block]) -> Result<(), InstId> {
    let mut emitted = IdSet::with_capacity(mir.insts.len());
    for step in order.iter().flat_map(|&block| code.steps_of(block)) {
        if let &Step::Inst(inst) = step {
            emitted.insert(inst);
        }
    }
    let is_marked = |id: &InstId| mir.insts[*id].flags.contains(InstFlags::NOMERGE);
    mir.insts.ids().filter(is_marked).find(|&id| !emitted.contains(id)).map_or(Ok(()), Err)
}
