//! Reorders a chain of additions, or of another associative operation, to shorten its latency.
//!
//! In `((late + a) + b) + c` nothing can start until `late` is ready. As `((a + b) + c) + late`,
//! all but one step runs in its shadow. Only the latest term moves, so the other terms are still
//! consumed as they are made, and register pressure hardly changes.
//!
//! One walk over each block, estimating when each value is ready.

use smallvec::SmallVec;
use wyrm_ir::{Block, Flags, Function, IdSet, IdVec, Inst, Opcode, UseCounts, Value};

use crate::unit::Unit;

/// Longer chains are reordered in pieces.
const MAX_CHAIN: usize = 16;
/// A term must be at least this many cycles later than the others to be moved.
const MIN_LEAD: u32 = 2;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let f = &mut *unit.f;
    let has_chain = |f: &Function, block| {
        f.insts(block).iter().any(|&inst| {
            is_step(f, inst) && f.operands(inst).iter().any(|&it| continues(f, it, inst))
        })
    };
    let blocks: Vec<Block> = f.blocks().filter(|&block| has_chain(f, block)).collect();
    if blocks.is_empty() || unit.level.prefers_size() {
        return false;
    }
    let uses = f.use_counts();
    let (mut is_inner, mut ready) =
        (IdVec::filled(false, f.value_count()), IdVec::filled(0, f.value_count()));
    let (mut insts, mut changed, mut regrouped) = (Vec::new(), false, IdSet::default());
    f.refresh_records();
    for block in blocks {
        f.take_insts(block, &mut insts);
        for &inst in insts.iter().filter(|&&inst| is_step(f, inst)) {
            link(f, &uses, inst).inspect(|&inner| is_inner[inner] = true);
        }
        for &inst in &insts {
            let ready_here = |value| {
                if f.block_of(value) == block { *ready.get(value).unwrap_or(&0) } else { 0 }
            };
            let operands = f.operands(inst).iter().filter(|_| f.opcode(inst) != Opcode::Phi);
            let mut time =
                operands.map(|&operand| ready_here(operand)).max().unwrap_or(0) + latency(&f[inst]);
            if is_step(f, inst)
                && !is_inner[inst]
                && let Some(late) = late_term(f, &uses, inst, ready_here)
            {
                time = ready_here(late.term) + 1;
                move_last(f, block, inst, &late);
                late.steps[1..].iter().for_each(|&step| _ = regrouped.insert(step));
                changed = true;
            }
            ready[inst] = time;
            f.push(block, inst);
        }
    }
    if changed {
        f.forget_values(&regrouped);
        f.sweep();
    }
    changed
}

/// A step with a constant is left where it is, since addressing modes can absorb it there.
fn is_step(f: &Function, value: Value) -> bool {
    let inst = &f[value];
    let is_associative = match inst.opcode {
        Opcode::Add | Opcode::Xor | Opcode::Or | Opcode::And => inst.ty.scalar_bits() > 1,
        Opcode::FAdd | Opcode::FMul => inst.flags.contains(Flags::REASSOC | Flags::NSZ),
        _ => false,
    };
    is_associative && !inst.flags.intersects(Flags::PROMISES) && !f.is_constant(inst.arg(1))
}

fn continues(f: &Function, inner: Value, outer: Value) -> bool {
    f.opcode(inner) == f.opcode(outer)
        && f.block_of(inner) == f.block_of(outer)
        && is_step(f, inner)
}

/// The step before `step` in its chain.
fn link(f: &Function, uses: &UseCounts, step: Value) -> Option<Value> {
    f.operands(step)
        .iter()
        .copied()
        .find(|&inner| continues(f, inner, step) && uses.get(inner) == Some(&1))
}

fn latency(inst: &Inst) -> u32 {
    use Opcode::*;
    match inst.opcode {
        Trunc | ZExt | PtrAdd | PtrToInt | IntToPtr | Phi => 0,
        Load | Mul | FAdd | FSub | FMul => 4,
        UDiv | SDiv | URem | SRem | FDiv | Call => 12,
        _ => 1,
    }
}

struct Late {
    term: Value,
    /// From the end of the chain to the step that takes `term`.
    steps: SmallVec<[Value; 8]>,
}

/// The term of the chain that ends in `last` which is ready well after the others, and not last.
fn late_term(
    f: &Function,
    uses: &UseCounts,
    last: Value,
    ready: impl Fn(Value) -> u32,
) -> Option<Late> {
    let steps: SmallVec<[Value; 8]> =
        std::iter::successors(Some(last), |&step| link(f, uses, step)).take(MAX_CHAIN).collect();
    let mut terms = SmallVec::<[(u32, usize, Value); 8]>::new();
    for (index, &step) in steps.iter().enumerate() {
        for &term in f.operands(step).iter().filter(|&term| steps.get(index + 1) != Some(term)) {
            // What the previous iteration of a loop left holds up the next one.
            let is_carried = f.opcode(term) == Opcode::Phi
                && f.operands(term).len() == 2
                && f.operands(term).contains(&last);
            terms.push((if is_carried { u32::MAX } else { ready(term) }, index, term));
        }
    }
    terms.sort_unstable_by_key(|&(time, ..)| time);
    let [.., (second, ..), (latest, index @ 1.., term)] = terms[..] else { return None };
    (latest - second >= MIN_LEAD).then(|| Late { term, steps: steps[..=index].into() })
}

/// `last` has not been put back in `block` yet.
fn move_last(f: &mut Function, block: Block, last: Value, late: &Late) {
    late.steps.iter().for_each(|&step| f[step].flags -= Flags::POISON);
    let taker = late.steps[late.steps.len() - 1];
    let [a, b] = f[taker].args();
    f.replace(taker, if a == late.term { b } else { a });
    let others = f.append(block, f[last]);
    f[last].set_arg(0, others);
    f[last].set_arg(1, late.term);
}
