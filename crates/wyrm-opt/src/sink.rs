//! Moves an instruction down to the block that needs it, so that other paths skip it and its
//! result needs a register for less time. Nothing moves into a loop.
//!
//! One backward walk, which knows the common dominator of each value's uses when it gets there.

use wyrm_analysis::effects::{is_pure, memory_access};
use wyrm_ir::{Access, Block, Dominators, Function, IdVec, Opcode, Value};

use crate::unit::Unit;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let flow = unit.flow();
    if flow.cfg.order().len() == 1 {
        return false;
    }
    let (cfg, dominators, f) = (&flow.cfg, flow.dominators(), &mut *unit.f);
    let loops = flow.loops();
    let mut needed = Needs { dominators, blocks: IdVec::filled(Block::NONE, f.value_count()) };
    // How many cycles have started by each block, which shows irreducible ones too.
    let mut cycles = IdVec::filled(0u32, f.block_count());
    let mut count = 0;
    for &block in cfg.order() {
        count += u32::from(flow.starts_cycle(block) && !loops.is_header(block));
        cycles[block] = count;
        for (from, value) in f.phis(block).flat_map(|phi| f.incoming(phi)) {
            needed.note(f, value, from);
        }
    }
    let mut moves = Vec::new();
    for &block in cfg.order().iter().rev() {
        let mut writes_later = false;
        for &inst in f.insts(block).iter().rev().take_while(|&&inst| f.opcode(inst) != Opcode::Phi)
        {
            let target = needed.blocks[inst];
            let sinks = target != block
                && target != Block::NONE
                && cycles[target] == cycles[block]
                && loops.innermost(target).is_none_or(|inner| loops.contains(inner, block))
                && match f.opcode(inst) {
                    Opcode::Load => {
                        f[inst].is_simple_access()
                            && !writes_later
                            && cfg.predecessors(target) == [block]
                    }
                    _ => is_pure(f, inst),
                };
            if sinks {
                moves.push((target, inst));
            }
            writes_later =
                writes_later || memory_access(unit.module, f, inst).contains(Access::WRITE);
            for &operand in f.operands(inst) {
                needed.note(f, operand, if sinks { target } else { block });
            }
        }
    }
    moves.reverse();
    moves.sort_by_key(|&(target, _)| target);
    for group in moves.chunk_by(|a, b| a.0 == b.0) {
        let target = group[0].0;
        let moved: Vec<Value> = group.iter().map(|&(_, inst)| f.relocate(inst)).collect();
        let start = f.phi_count(target);
        let is_pad = f.opcode(f.insts(target)[start]) == Opcode::LandingPad;
        f.insert(target, start + usize::from(is_pad), &moved);
    }
    !moves.is_empty() && {
        f.sweep();
        true
    }
}

/// The lowest block that dominates all uses of each value seen so far.
struct Needs<'a> {
    dominators: &'a Dominators,
    blocks: IdVec<Value, Block>,
}

impl Needs<'_> {
    #[inline]
    fn note(&mut self, f: &Function, value: Value, user: Block) {
        const MAX_CLIMB: usize = 8;
        let (home, known) = (f.block_of(value), self.blocks[value]);
        if home == Block::NONE || known == home {
            return;
        }
        let ancestors = std::iter::successors(Some(user), |&block| self.dominators.parent(block));
        let covers =
            |&block: &Block| known == Block::NONE || self.dominators.dominates(block, known);
        self.blocks[value] = ancestors.take(MAX_CLIMB).find(covers).unwrap_or(home);
    }
}
