//! Unrolls completely a small loop that runs a known number of times.
//!
//! The count comes from running the loop's test on its constant phis. Each round is then peeled
//! off in turn, which leaves the loop itself unreachable.

use smallvec::SmallVec;
use wyrm_analysis::{Base, Loop, Loops};
use wyrm_ir::metadata::MetadataNode;
use wyrm_ir::{Block, Function, IdSet, Int, Module, Opcode, Value};

use super::entries;
use crate::cfg::duplicate::{Duplicator, can_repeat};
use crate::cfg::graph::{Blocks, Graph};
use crate::fold;
use crate::options::OptLevel;
use crate::passes;
use crate::remarks::loc_of_loop;
use crate::unit::Unit;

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
        let limits = Some(Limits::of(unit, blocks)).filter(|it| blocks.len() <= it.blocks)?;
        let budget = limits.size;
        let size: usize = blocks.iter().map(|&block| unrolled_size(unit.f, block)).sum();
        let (&[entry, latch], true) = (flow.cfg.predecessors(blocks[0]), size <= budget) else {
            return None;
        };
        let is_plain = |&block: &Block| block == blocks[0] || !flow.starts_cycle(block);
        let rounds = round_count(unit.f, loops, id, [entry, latch], limits.rounds)?;
        (rounds * size <= budget
            && blocks.iter().all(is_plain)
            && !is_forbidden(unit.module, unit.f, blocks))
        .then_some((id, latch, rounds))
    };
    let plans: Vec<_> = loops.iter().filter_map(plan).collect();
    if plans.is_empty() {
        return false;
    }
    let remarks = unit.remarks(passes::UNROLL);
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

/// How often the loop's body runs, unless it is left some other way than by its latch.
fn round_count(
    f: &Function,
    loops: &Loops,
    id: Loop,
    [entry, latch]: [Block; 2],
    most: usize,
) -> Option<usize> {
    let (header, branch) = (loops.header(id), &f[f.terminator(latch)]);
    let leaves_if = match *f.successors(latch) {
        _ if branch.opcode != Opcode::Branch || loops.contains(id, entry) => return None,
        [a, b] if a == header && !loops.contains(id, b) => false,
        [a, b] if b == header && !loops.contains(id, a) => true,
        _ => return None,
    };
    let advance = |known: &[(Value, Int)], from| -> SmallVec<[(Value, Int); 2]> {
        let next = |phi| Some((phi, evaluate(f, known, f.incoming_from(phi, from)?, 4)?));
        f.phis(header).filter_map(next).collect()
    };
    let mut known = advance(&[], entry);
    for round in 1..=most {
        if evaluate(f, &known, branch.arg(0), 5)?.is_one() == leaves_if {
            return Some(round);
        }
        known = advance(&known, latch);
    }
    None
}

fn evaluate(f: &Function, known: &[(Value, Int)], value: Value, depth: u32) -> Option<Int> {
    let of = |&operand: &Value| evaluate(f, known, operand, depth.checked_sub(1)?);
    match (f.opcode(value), f.operands(value)) {
        (Opcode::Phi, [first, others @ ..]) if others.iter().all(|other| other == first) => {
            of(first)
        }
        (Opcode::Phi, _) => known.iter().find(|(phi, _)| *phi == value).map(|&(_, int)| int),
        (opcode, operands) if opcode.is_pure() && f.ty(value).is_int() => fold::int::evaluate(
            &f[value],
            &operands.iter().map(of).collect::<Option<SmallVec<[_; 3]>>>()?,
        ),
        _ => f.as_int(value),
    }
}
