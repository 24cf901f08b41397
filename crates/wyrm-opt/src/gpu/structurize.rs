//! Brings control flow into the form that a wave can run under an execution mask.
//!
//! Afterwards there are only jumps and two-way branches, and at most one block ends the function.
//! Every cycle is a loop with one preheader and one latch. Any such graph can be laid out so that
//! lanes only ever wait for a later block, and nothing is copied, which `convergent` would forbid.
//!
//! A cycle with several entries gets a new header: each edge to an entry sets a number and goes
//! there, and the header branches on the number. Outer cycles go first, so the cost is the size
//! of the function times the depth of its irreducible nests.

use wyrm_ir::{Block, Builder, Cfg, Edges, IdSet, Inst, Opcode, Type, Value};

use super::switches;
use crate::cfg::graph::{Blocks, Graph};
use crate::loops::with_preheaders;
use crate::unit::Unit;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let flow = unit.flow();
    let mut g = Graph::new(unit.f, &flow.cfg);
    if !flow
        .cfg
        .order()
        .iter()
        .all(|&block| g.can_redirect(block) || g.successors(block).is_empty())
    {
        return false;
    }
    for &block in flow.cfg.order() {
        match *g.successors(block) {
            _ if g.ending(block) == Opcode::Switch => switches::lower(&mut g, block),
            [a, b] if a == b => g.jump_instead(block, a),
            _ => {}
        }
    }
    unite_ends(&mut g, flow.cfg.order());
    loop {
        let flow = unit.edges_changed();
        let dominators = flow.dominators();
        let enters_sideways = |&to: &Block| {
            let mut sources = flow.cfg.predecessors(to).iter();
            sources.any(|&from| flow.cfg.is_retreating(from, to) && !dominators.dominates(to, from))
        };
        let Some(&first) = flow.cfg.order().iter().find(|block| enters_sideways(block)) else {
            break;
        };
        let mut g = Graph::new(unit.f, &flow.cfg);
        let cycle = cycle_through(&g, &flow.cfg, first);
        add_header(&mut g, &cycle);
    }
    if let Some(flow) = with_preheaders(unit) {
        let (loops, mut g) = (flow.loops(), Graph::new(unit.f, &flow.cfg));
        for id in loops.iter() {
            let header = loops.header(id);
            let (latches, entries): (Blocks, Blocks) = g
                .predecessors(header)
                .iter()
                .copied()
                .partition(|&from| flow.dominators().dominates(header, from));
            if latches.len() > 1 || loops.innermost(latches[0]) != Some(id) {
                g.gather(&latches, header);
            }
            if entries.len() > 1 || g.ending(entries[0]) != Opcode::Jump {
                g.gather(&entries, header);
            }
        }
    }
    unit.forget_edges();
    unit.f.sweep();
    true
}

/// Sends every return to one block. What cannot be reached may as well go there too.
fn unite_ends(g: &mut Graph, blocks: &[Block]) {
    let ends: Vec<Block> =
        blocks.iter().copied().filter(|&it| g.successors(it).is_empty()).collect();
    if ends.len() < 2 {
        return;
    }
    let returning = ends.iter().find(|&&block| g.ending(block) == Opcode::Ret);
    let model = g.terminator(*returning.unwrap_or(&ends[0]));
    let (end, original) = (g.new_block(), g[model]);
    let mut results = g.operands(model).to_vec();
    for (index, result) in results.iter_mut().enumerate() {
        let ty = g.ty(*result);
        let undefined = g.undef(ty);
        let operand = |&block: &Block| g.operands(g.terminator(block)).get(index).copied();
        let values: Vec<_> = ends.iter().map(|block| operand(block).unwrap_or(undefined)).collect();
        let phi = g.make_phi(ty, &ends, &values).at(original.loc);
        *result = g.append(end, phi);
    }
    let terminator = g.with_operands(original, &results);
    g.append(end, terminator);
    for block in ends {
        g.set_terminator(block, Inst::new(Opcode::Jump, Type::VOID, &[]), Edges::to(&[end]));
    }
}

/// The blocks of all cycles that go through `first` and through no earlier block.
fn cycle_through(g: &Graph, cfg: &Cfg, first: Block) -> IdSet<Block> {
    let reach = |is_forward: bool| {
        let (mut seen, mut work) = (IdSet::default(), vec![first]);
        while let Some(block) = work.pop() {
            let next = if is_forward { g.successors(block) } else { g.predecessors(block) };
            let is_new = |&it: &Block| cfg.position(it) >= cfg.position(first) && seen.insert(it);
            work.extend(next.iter().copied().filter(is_new));
        }
        seen
    };
    let (after, mut cycle) = (reach(true), reach(false));
    g.blocks().filter(|&block| !after.contains(block)).for_each(|block| cycle.remove(block));
    cycle
}

fn add_header(g: &mut Graph, cycle: &IdSet<Block>) {
    let is_inside = |block: &Block| cycle.contains(*block);
    let entries: Vec<Block> =
        cycle.iter().filter(|&it| !g.predecessors(it).iter().all(is_inside)).collect();
    let loc = g[g.terminator(entries[0])].loc;
    // Each entry is first given one predecessor inside the cycle and one outside.
    let mut porches = Vec::new();
    for &entry in &entries {
        let sources: (Blocks, Blocks) = g.predecessors(entry).iter().copied().partition(is_inside);
        porches.extend([sources.0, sources.1].map(|sources| g.gather(&sources, entry)));
    }
    let header = g.new_block();
    for (index, &entry) in entries.iter().enumerate() {
        let own = 2 * index..2 * index + 2;
        for phi in g.phis(entry).collect::<Vec<_>>() {
            let ty = g.ty(phi);
            let mut values = vec![g.undef(ty); porches.len()];
            own.clone().for_each(|side| values[side] = g.operand_from(phi, porches[side]));
            let moved = g.make_phi(ty, &porches, &values).at(loc);
            let moved = g.append(header, moved);
            g.replace(phi, moved);
        }
        porches[own].iter().for_each(|&porch| g.redirect(porch, entry, header));
    }
    let numbers: Vec<Value> = (0..entries.len()).map(|n| g.int(Type::I32, n as i64)).collect();
    let mut b = Builder::new(g, header);
    b.loc = loc;
    let chosen: Vec<Value> = numbers.iter().flat_map(|&number| [number; 2]).collect();
    let number = b.phi(Type::I32, &porches, &chosen);
    b.terminate(Opcode::Switch, &[&[number], &numbers[1..]].concat(), &entries);
    switches::lower(g, header);
}
