//! Takes a branch whose condition never changes out of a small loop, by making a loop for each
//! outcome. Each loop is split at most once, so the pass at most doubles the code of small loops.

use wyrm_analysis::{Loop, Loops};
use wyrm_ir::{Block, Edges, Flags, Function, IdSet, Inst, Opcode, Type, Value};

use super::{preheader, with_preheaders};
use crate::cfg::duplicate::{Duplicator, is_small};
use crate::cfg::graph::{Blocks, Graph};
use crate::level::OptLevel;
use crate::unit::Unit;

const MAX_BLOCKS: usize = 12;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let limit = match unit.level {
        OptLevel::O2 => 32,
        OptLevel::O3 => 100,
        _ => return false,
    };
    let Some(flow) = with_preheaders(unit) else { return false };
    let (f, loops) = (&*unit.f, flow.loops());
    let plan = |id| {
        let blocks = Some(loops.blocks(id))
            .filter(|blocks| loops.is_innermost(id) && blocks.len() <= MAX_BLOCKS)?;
        let insts = || blocks.iter().flat_map(|&block| f.insts(block));
        let condition = blocks.iter().find_map(|&block| fixed_condition(f, loops, id, block))?;
        // Beside a call, one predictable branch costs next to nothing.
        (insts().nth(limit).is_none()
            && insts().all(|&inst| !f.opcode(inst).is_call())
            && blocks[1..].iter().all(|&block| !flow.starts_cycle(block)))
        .then_some((id, condition, preheader(f, &flow.cfg, loops, id)?))
    };
    let plans: Vec<_> = loops.iter().filter_map(plan).collect();
    if plans.is_empty() {
        return false;
    }
    let mut g = Graph::new(unit.f, &flow.cfg);
    let mut duplicator = Duplicator::default();
    for (id, condition, preheader) in plans {
        let blocks = loops.blocks(id);
        let can_copy = |&block: &Block| {
            is_small(unit.module, &g, block, limit)
                && g.can_redirect(block)
                && g.successors(block).iter().all(|&to| !g.is_crowded(to))
        };
        if blocks.iter().all(can_copy) {
            let entry = fork(&mut g, preheader, blocks[0], condition);
            split(&mut g, &mut duplicator, blocks, entry, condition);
        }
    }
    duplicator.finish(unit)
}

/// The condition of the branch that ends `block`, if the loop does not change it.
fn fixed_condition(f: &Function, loops: &Loops, id: Loop, block: Block) -> Option<Value> {
    let branch = Some(&f[f.terminator(block)]).filter(|inst| inst.opcode == Opcode::Branch)?;
    let (condition, is_outside) = (branch.arg(0), |&v: &Value| !loops.contains(id, f.block_of(v)));
    let is_fixed = is_outside(&condition)
        || f.opcode(condition) == Opcode::ICmp && f.operands(condition).iter().all(is_outside);
    (is_fixed && !f.is_constant(condition)).then_some(condition)
}

/// Makes the preheader test `condition`. Returns the block that enters the loop when it is true.
fn fork(g: &mut Graph, preheader: Block, header: Block, condition: Value) -> Block {
    let if_false = g.gather(&[preheader], header);
    let if_true = g.new_block();
    let (jump, loc) = (g.append_jump(if_true, header), g[g.terminator(preheader)].loc);
    g[jump].loc = loc;
    g.link(if_true, header, |g, phi| g.operand_from(phi, if_false));
    g.link(preheader, if_true, |_, phi| phi);
    let emit = |g: &mut Graph, inst: Inst| {
        let value = g.create(inst.at(loc));
        g.insert_before_terminator(preheader, value);
        value
    };
    // The loop might never have tested the condition, which may therefore be poison.
    let mut test = g[condition];
    let test = if test.opcode == Opcode::ICmp {
        test.flags = Flags::empty();
        for (index, operand) in test.args::<2>().into_iter().enumerate() {
            test.set_arg(index, emit(g, Inst::new(Opcode::Freeze, g.ty(operand), &[operand])));
        }
        emit(g, test)
    } else {
        emit(g, Inst::new(Opcode::Freeze, Type::I1, &[condition]))
    };
    let branch = Inst::new(Opcode::Branch, Type::VOID, &[test]);
    g.retarget(preheader, branch, Edges::to(&[if_true, if_false]));
    if_true
}

/// Gives `entry` a copy of the loop in which `condition` is true, and makes it false in the original.
fn split(
    g: &mut Graph,
    duplicator: &mut Duplicator,
    blocks: &[Block],
    entry: Block,
    condition: Value,
) {
    let tests = |g: &Graph, block| {
        g.ending(block) == Opcode::Branch && g[g.terminator(block)].arg(0) == condition
    };
    let copied = |g: &Graph, copies: &IdSet<Block>, block| -> Blocks {
        g.predecessors(block).iter().copied().filter(|&from| copies.contains(from)).collect()
    };
    let (header, mut copies) = (blocks[0], IdSet::default());
    copies.insert(entry);
    let mut new_header = None;
    for &block in blocks {
        let sources = copied(g, &copies, block);
        if !sources.is_empty() {
            let target = tests(g, block).then(|| g.successors(block)[0]);
            let copy = duplicator.copy(g, (&sources, block), target);
            copies.insert(copy);
            new_header.get_or_insert(copy);
        }
    }
    let new_header = new_header.expect("the entry leads to the header");
    let twins: Vec<_> = g.phis(header).zip(g.phis(new_header)).collect();
    for latch in copied(g, &copies, header) {
        g.link(latch, new_header, |g, copy| {
            let twin = twins.iter().find(|twin| twin.1 == copy).expect("each phi was copied");
            g.operand_from(twin.0, latch)
        });
        g.redirect(latch, header, new_header);
    }
    for &block in blocks {
        if tests(g, block) {
            g.jump_instead(block, g.successors(block)[1]);
        }
    }
}
