//! Passes over natural loops.

pub(crate) mod hoist;
mod promote;
pub(crate) mod rotate;
pub(crate) mod unroll;
pub(crate) mod unswitch;
pub(crate) mod widen;

use std::rc::Rc;

use wyrm_analysis::{Loop, Loops};
use wyrm_ir::{Block, Cfg, Function, Opcode};

use crate::cfg::graph::{Blocks, Graph};
use crate::unit::{Flow, Unit};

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
