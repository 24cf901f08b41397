//! Last changes to the IR, so that selection can keep the control-flow graph as it is.
//!
//! Afterwards a `Switch` is a bare jump table, a block with one predecessor has no phis, and
//! every edge that the allocator could not put code on leads to a block with no other way in.

mod addresses;
mod conditions;
mod copies;
mod edges;
mod protector;
mod returns;
mod switch;

use wyrm_ir::{Block, Builder, Function, Module, Opcode, Value};

use crate::context::Error;
use crate::exceptions::Exceptions;
use crate::flow::Flow;

/// Branch weights are probabilities times this.
const WEIGHT_SCALE: f32 = (1 << 24) as f32;

pub struct Prepared {
    pub flow: Flow,
    pub exceptions: Exceptions,
    pub canary: Option<Value>,
    /// Several indirect branches lead to one block, so no edge between them can have code.
    pub has_shared_edges: bool,
}

pub fn run(
    module: &Module,
    f: &mut Function,
    optimize: bool,
    stack_guard: fn(&mut Builder<'_>) -> Value,
) -> Result<Prepared, Error> {
    addresses::expand(module, f);
    copies::place_arguments(module, f);
    let mut flow = Flow::new(module, f);
    let block_count = f.block_count();
    // The heuristics know the shapes that the optimizer leaves, so their verdict is kept.
    for block in f.blocks().filter(|&block| flow.frequencies.probabilities(block).len() > 1) {
        set_chances(f, block, flow.frequencies.probabilities(block));
    }

    let mut changed = optimize && returns::duplicate_after_tail_calls(f, &flow.cfg);
    let uses = (optimize && block_count > 1).then(|| f.use_counts());
    let attrs = &module.signatures[f.signature].attrs;
    let (mut indirect_branches, mut has_special_edges) = (0, false);
    for &block in flow.cfg.order() {
        let Some(&terminator) = f.insts(block).last() else { continue };
        match f.opcode(terminator) {
            Opcode::Switch => {
                switch::lower(f, block, attrs);
                changed = true;
            }
            Opcode::Branch if let Some(uses) = &uses => conditions::split(module, f, block, uses),
            Opcode::IndirectBr => indirect_branches += 1,
            Opcode::Invoke | Opcode::CallBr => has_special_edges = true,
            _ => {}
        }
    }
    let canary = protector::insert(module, f, stack_guard);
    let exceptions = Exceptions::collect(module, f)?;
    if has_special_edges || indirect_branches > 0 {
        edges::isolate(module, f, indirect_branches > 1);
    }
    if changed || f.block_count() != block_count {
        flow = Flow::new(module, f);
    }
    if remove_lone_phis(f, &flow)
        || f.block_count() != block_count
        || changed
        || f.personality.is_some()
    {
        f.sweep();
    }
    Ok(Prepared { flow, exceptions, canary, has_shared_edges: indirect_branches > 1 })
}

/// Sets a block's branch weights. The chances need not add up to 1.
fn set_chances(f: &mut Function, block: Block, chances: &[f32]) {
    let total: f32 = chances.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    f.edges_mut(block).weights =
        chances.iter().map(|chance| (chance / total * WEIGHT_SCALE) as u32).collect();
}

/// The chance of taking each edge of a block whose weights [`set_chances`] has set.
fn chances(f: &Function, block: Block) -> impl Iterator<Item = f32> {
    f.edges(block).weights.iter().map(|&weight| weight.max(1) as f32 / WEIGHT_SCALE)
}

fn remove_lone_phis(f: &mut Function, flow: &Flow) -> bool {
    let mut changed = false;
    for &block in flow.cfg.order() {
        if let &[only] = flow.cfg.predecessors(block) {
            f.edit_phis(block, |f, phi| {
                f.replace(phi, f.incoming_from(phi, only).expect("a phi covers its predecessors"));
                changed = true;
            });
        }
    }
    changed
}
