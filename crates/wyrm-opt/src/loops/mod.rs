//! Passes over natural loops.

pub(crate) mod carry;
mod dry_run;
pub(crate) mod hoist;
mod promote;
pub(crate) mod reduce;
pub(crate) mod rotate;
pub(crate) mod unroll;
pub(crate) mod unswitch;
pub(crate) mod widen;

use std::rc::Rc;

use wyrm_analysis::{Loop, Loops, SimpleLoop};
use wyrm_ir::{Block, Cfg, Flags, Function, Opcode, Value};

use crate::cfg::graph::{Blocks, Graph};
use crate::unit::{Flow, Unit};

/// The most instructions in a loop that [`small_loops`] gives.
const SMALL_LOOP: usize = 200;

/// The predecessors of a loop's header that are outside it.
fn entries(loops: &Loops, id: Loop, predecessors: &[Block]) -> Blocks {
    predecessors.iter().copied().filter(|&from| !loops.contains(id, from)).collect()
}

/// The only block that enters the loop, if it leads nowhere else.
pub(crate) fn preheader(f: &Function, cfg: &Cfg, loops: &Loops, id: Loop) -> Option<Block> {
    match entries(loops, id, cfg.predecessors(loops.header(id)))[..] {
        [from] if f.opcode(f.terminator(from)) == Opcode::Jump => Some(from),
        _ => None,
    }
}

/// Gives every loop a [`preheader`], where its edges can be split. `None` if there are no loops.
pub(crate) fn with_preheaders(unit: &mut Unit) -> Option<Rc<Flow>> {
    let flow = Some(unit.flow()).filter(|flow| flow.has_cycle())?;
    let loops = flow.loops();
    let lacking: Vec<_> =
        loops.iter().filter(|&id| preheader(unit.f, &flow.cfg, loops, id).is_none()).collect();
    if lacking.is_empty() {
        return Some(flow);
    }
    let mut g = Graph::new(unit.f, &flow.cfg);
    for id in lacking {
        let header = loops.header(id);
        let sources = entries(loops, id, g.predecessors(header));
        if sources.iter().all(|&from| g.can_redirect(from)) && !g.is_crowded(header) {
            g.gather(&sources, header);
        }
    }
    unit.forget_edges();
    Some(unit.flow())
}

/// The small innermost loops that have a preheader and one latch, and hold no other cycle.
pub(crate) fn small_loops<'a>(f: &Function, flow: &'a Flow) -> Vec<SimpleLoop<'a>> {
    let loops = flow.loops();
    let simple = |id| {
        let (blocks, preheader) = (loops.blocks(id), preheader(f, &flow.cfg, loops, id)?);
        let &[_, latch] = flow.cfg.predecessors(loops.header(id)) else { return None };
        let is_small = blocks.iter().map(|&block| f.insts(block).len()).sum::<usize>()
            <= SMALL_LOOP
            && !blocks[1..].iter().any(|&block| flow.starts_cycle(block))
            && matches!(f.opcode(f.terminator(latch)), Opcode::Jump | Opcode::Branch);
        is_small.then_some(SimpleLoop { loops, id, preheader, latch })
    };
    loops.iter().filter(|&id| loops.is_innermost(id)).filter_map(simple).collect()
}

/// Computes before the loop what `address`, which has a stride, is in its first round.
fn first_round(f: &mut Function, around: SimpleLoop, address: Value) -> Value {
    let is_inside = |block| around.loops.contains(around.id, block);
    first_value(f, address, &is_inside, around.preheader, around.preheader)
}

/// Computes, at the end of `target`, what `value` is when its loop has just been entered from
/// `entry`. It must be a short, pure expression of the header's phis.
pub(crate) fn first_value(
    f: &mut Function,
    value: Value,
    is_inside: &dyn Fn(Block) -> bool,
    entry: Block,
    target: Block,
) -> Value {
    let value = f.resolve(value);
    let mut inst = f[value];
    if !is_inside(f.block_of(value)) {
        return value;
    } else if inst.opcode == Opcode::Phi {
        return f.resolve(f.incoming_from(value, entry).expect("it is a phi of the header"));
    }
    for index in 0..f.operands(value).len() {
        inst.set_arg(index, first_value(f, inst.arg(index), is_inside, entry, target));
    }
    // The first round may never have used a result that is poison.
    (inst.flags, inst.loc) = (inst.flags - Flags::POISON, f.out_of_order(inst.loc));
    let first = f.create(inst);
    match f.insts(target).last() {
        Some(&last) if f.opcode(last).is_terminator() => f.insert_before_terminator(target, first),
        _ => f.push(target, first),
    }
    first
}
