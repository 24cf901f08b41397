//! Unrolls completely a small loop that runs a known number of times.
//!
//! The count and the size come from a [`dry_run`]. Each round is then peeled off in turn, which
//! leaves the loop itself unreachable.

use wyrm_analysis::Base;
use wyrm_ir::metadata::MetadataNode;
use wyrm_ir::{Block, Function, IdSet, Module, Opcode, Value};

use super::{dry_run, entries};
use crate::cfg::duplicate::{Duplicator, can_repeat};
use crate::cfg::graph::{Blocks, Graph};
use crate::level::OptLevel;
use crate::remarks::loc_of_loop;
use crate::unit::Unit;

/// A loop may be this many times its limits, if its counter decides enough of its branches.
const MAX_COPIED: usize = 6;

/// How large a loop may be, and how large it may become.
#[derive(Clone, Copy)]
struct Limits {
    rounds: usize,
    blocks: usize,
    size: usize,
}

impl Limits {
    const USUAL: Self = Self { rounds: 32, blocks: 8, size: 160 };
    const GPU: Self = Self { rounds: 128, blocks: 32, size: 320 };
    /// For a loop on a GPU that asks for it, or that would let an array leave the stack.
    const EAGER: Self = Self { rounds: 256, blocks: 64, size: 3000 };

    fn of(unit: &Unit, blocks: &[Block]) -> Self {
        let (module, f) = (unit.module, &*unit.f);
        let indexes_stack = |&inst: &Value| {
            f.opcode(inst) == Opcode::PtrAdd
                && !f.is_constant(f[inst].arg(1))
                && matches!(Base::Value(inst).origin(f), Base::Value(it) if f.opcode(it) == Opcode::Alloca)
        };
        let asks = || ["enable", "full", "count"].iter().any(|it| has_hint(module, f, blocks, it));
        match unit.level {
            OptLevel::O3 if !module.target.arch.is_gpu() => Self { size: 320, ..Self::USUAL },
            _ if !module.target.arch.is_gpu() => Self::USUAL,
            _ if asks() || blocks.iter().flat_map(|&it| f.insts(it)).any(indexes_stack) => {
                Self::EAGER
            }
            _ => Self::GPU,
        }
    }
}

pub(crate) fn run(unit: &mut Unit) -> bool {
    let flow = unit.flow();
    if !matches!(unit.level, OptLevel::O2 | OptLevel::O3) || !flow.has_cycle() {
        return false;
    }
    let loops = flow.loops();
    let plan = |id| {
        let blocks = Some(loops.blocks(id)).filter(|_| loops.is_innermost(id))?;
        let limits =
            Some(Limits::of(unit, blocks)).filter(|it| blocks.len() <= MAX_COPIED * it.blocks)?;
        let budget = limits.size;
        let size: usize = blocks.iter().map(|&block| unrolled_size(unit.f, block)).sum();
        let (&[entry, latch], true) =
            (flow.cfg.predecessors(blocks[0]), size <= MAX_COPIED * budget)
        else {
            return None;
        };
        let is_plain = |&block: &Block| block == blocks[0] || !flow.starts_cycle(block);
        let rounds = dry_run::count(unit.f, loops, id, [entry, latch], limits.rounds)?;
        let fits = || match blocks.len() {
            _ if rounds * size > MAX_COPIED * budget => false,
            count if count <= limits.blocks && rounds * size <= budget => true,
            1 => false,
            _ => {
                let (size, arms) = dry_run::size(unit.f, blocks, [entry, latch], rounds);
                size <= budget && arms <= limits.blocks
            }
        };
        (fits() && blocks.iter().all(is_plain) && !is_forbidden(unit.module, unit.f, blocks))
            .then_some((id, latch, rounds))
    };
    let plans: Vec<_> = loops.iter().filter_map(plan).collect();
    if plans.is_empty() {
        return false;
    }
    let remarks = unit.remarks();
    let mut g = Graph::new(unit.f, &flow.cfg);
    let mut duplicator = Duplicator::default();
    for (id, latch, rounds) in plans {
        let (blocks, header) = (loops.blocks(id), loops.header(id));
        let mut sources = entries(loops, id, g.predecessors(header));
        let can_copy = |&block: &Block| {
            g.label(block).is_none()
                && g.body(block).all(|inst| can_repeat(unit.module, &g, inst))
                && g.can_redirect(block)
                && g.successors(block).iter().all(|&to| !g.is_crowded(to))
        };
        if !blocks.iter().all(can_copy) || !sources.iter().all(|&from| g.can_redirect(from)) {
            continue;
        }
        if let Some(remarks) = remarks {
            let loc = loc_of_loop(&g, blocks);
            remarks.done(&g, loc, format_args!("unrolled loop completely: {rounds} iterations"));
        }
        let exit = g.successors(latch).iter().copied().find(|&to| to != header);
        for round in 1..=rounds {
            let mut copies = IdSet::default();
            for &block in blocks {
                if block != header {
                    sources = g
                        .predecessors(block)
                        .iter()
                        .copied()
                        .filter(|&b| copies.contains(b))
                        .collect();
                }
                let onward = if round == rounds { exit } else { Some(header) };
                let copy =
                    duplicator.copy(&mut g, (&sources, block), onward.filter(|_| block == latch));
                copies.insert(copy);
                // The latch is the last block in reverse postorder.
                sources = Blocks::from_slice(&[copy]);
            }
        }
    }
    duplicator.finish(unit)
}

/// Phis and offsets leave no code, once counters are constants.
pub(crate) fn unrolled_size(f: &Function, block: Block) -> usize {
    f.insts(block)
        .iter()
        .filter(|&&it| !matches!(f.opcode(it), Opcode::Phi | Opcode::PtrAdd))
        .count()
}

/// Whether the source says not to unroll the loop.
pub(crate) fn is_forbidden(module: &Module, f: &Function, blocks: &[Block]) -> bool {
    has_hint(module, f, blocks, "disable")
}

/// Whether the loop has `llvm.loop.unroll.` followed by `kind`.
fn has_hint(module: &Module, f: &Function, blocks: &[Block], kind: &str) -> bool {
    let members = |id| match &module.metadata.nodes[id] {
        MetadataNode::Tuple { operands, .. } => &operands[..],
        _ => &[],
    };
    let hints =
        blocks.iter().filter_map(|&block| module.notes[f[f.terminator(block)].notes].loop_hints);
    hints.flat_map(members).flatten().flat_map(|&hint| members(hint)).flatten().any(|&name| {
        let name = module.metadata.nodes[name].as_string().unwrap_or_default();
        name.strip_prefix(b"llvm.loop.unroll.") == Some(kind.as_bytes())
    })
}
