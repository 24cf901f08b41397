//! Moves a loop's test from its top to its bottom.
//!
//! `while (c) { body }` becomes `if (c) do { body } while (c)`: the way in gets a copy of the
//! header. Each round then takes one branch, and the body is sure to run once the loop is entered,
//! which lets its loads be hoisted.

use wyrm_analysis::{Loop, Loops};
use wyrm_ir::{Block, NotesId, Opcode};

use super::entries;
use crate::cfg::duplicate::{Duplicator, is_small};
use crate::cfg::graph::Graph;
use crate::level::OptLevel;
use crate::unit::Unit;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let flow = unit.flow();
    let limit = match unit.level {
        OptLevel::Oz => return false,
        _ if !flow.has_cycle() => return false,
        OptLevel::Os => 4,
        _ => 16,
    };
    let loops = flow.loops();
    let mut g = Graph::new(unit.f, &flow.cfg);
    let mut duplicator = Duplicator::default();
    let plans: Vec<_> =
        loops.iter().filter_map(|id| Some((id, body_start(&g, loops, id)?))).collect();
    for (id, body) in plans {
        let header = loops.header(id);
        let sources = entries(loops, id, g.predecessors(header));
        if is_small(unit.module, &g, header, limit)
            && sources.iter().all(|&from| g.can_redirect(from))
            && g.successors(header).iter().chain([&header]).all(|&block| !g.is_crowded(block))
        {
            // The body's first block becomes the header, so it must not be one already.
            if loops.is_header(body) {
                g.gather(&[header], body);
            }
            duplicator.copy(&mut g, (&sources, header), None);
            move_hints(&mut g, header);
        }
    }
    duplicator.finish(unit)
}

/// A loop's hints are on its last branch, which is now that of the former header.
fn move_hints(g: &mut Graph, header: Block) {
    if let &[latch] = g.predecessors(header)
        && g.ending(latch) == Opcode::Jump
    {
        let [from, to] = [latch, header].map(|block| g.terminator(block));
        if g[to].notes == NotesId::NONE {
            g[to].notes = std::mem::replace(&mut g[from].notes, NotesId::NONE);
        }
    }
}

/// Where the header goes on to, if it tests for the end of a loop that has no test at its bottom.
fn body_start(g: &Graph, loops: &Loops, id: Loop) -> Option<Block> {
    let header = loops.header(id);
    let exits = |block| g.successors(block).iter().any(|&to| !loops.contains(id, to));
    let mut latches = g.predecessors(header).iter().filter(|&&from| loops.contains(id, from));
    let is_rotated = latches.all(|&latch| exits(latch));
    if g.ending(header) != Opcode::Branch || !exits(header) || is_rotated {
        return None;
    }
    g.successors(header).iter().copied().find(|&to| to != header && loops.contains(id, to))
}
