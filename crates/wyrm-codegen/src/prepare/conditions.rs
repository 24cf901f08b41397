//! Turns a branch on `a && b` or `a || b` into two branches.
//!
//! Two fused compare-and-branch pairs are cheaper than two compares whose results are put in
//! registers and combined.

use wyrm_ir::{Block, Builder, Function, Module, Opcode, UseCounts, Value};

use super::{chances, set_chances};

/// A join with more predecessors than this gets no more, since each costs a search of its phis.
const MAX_JOIN: usize = 256;

pub fn split(module: &Module, f: &mut Function, block: Block, uses: &UseCounts) {
    if module.notes[f[f.terminator(block)].notes].unpredictable {
        return;
    }
    let mut pending = vec![];
    let mut current = Some(block);
    while let Some(block) = current {
        match split_once(f, block, uses) {
            Some(second) => pending.push(second),
            None => current = pending.pop(),
        }
    }
}

/// The operands of a conjunction (`true`) or a disjunction (`false`).
fn connective(f: &Function, value: Value) -> Option<(bool, Value, Value)> {
    let inst = &f[value];
    match inst.opcode {
        Opcode::And | Opcode::Or => Some((inst.opcode == Opcode::And, inst.arg(0), inst.arg(1))),
        Opcode::Select if f.as_u64(inst.arg(2)) == Some(0) => {
            Some((true, inst.arg(0), inst.arg(1)))
        }
        Opcode::Select if f.as_u64(inst.arg(1)) == Some(1) => {
            Some((false, inst.arg(0), inst.arg(2)))
        }
        _ => None,
    }
}

/// Leaves the first operand's test in `block`, and returns the new block that tests the second.
fn split_once(f: &mut Function, block: Block, uses: &UseCounts) -> Option<Block> {
    let branch = f.terminator(block);
    let condition = f[branch].arg(0);
    let (is_and, first, second) = connective(f, condition)?;
    let is_test = |value| {
        matches!(f.opcode(value), Opcode::ICmp | Opcode::FCmp) || connective(f, value).is_some()
    };
    let targets = [f.successors(block)[0], f.successors(block)[1]];
    // The first test alone can decide for `shared`; only the second leads to `exclusive`.
    let (shared, exclusive) = (usize::from(is_and), usize::from(!is_and));
    let is_crowded = |target| f.phis(target).next().is_some_and(|p| f.operands(p).len() > MAX_JOIN);
    if uses.get(condition) != Some(&1)
        || !(is_test(first) || is_test(second))
        || targets[0] == targets[1]
        || targets.into_iter().any(is_crowded)
    {
        return None;
    }

    let next = f.add_block();
    let original = f[branch];
    let mut builder = Builder::new(f, next);
    builder.inherit(&original);
    builder.branch(second, targets[0], targets[1]);
    f[branch].set_arg(0, first);
    f.edges_mut(block).targets[exclusive] = next;
    f.remove(condition);
    f.rename_predecessor(targets[exclusive], block, next);
    f.edit_phis(targets[shared], |f, phi| {
        let value = f.incoming_from(phi, block).expect("a phi covers its predecessors");
        f.add_incoming(phi, next, value);
    });

    // Each test is taken to account for half of the ways to reach the shared target.
    let half = chances(f, block).nth(shared).unwrap_or(0.5) / 2.0;
    for (from, rest) in [(block, 1.0 - half), (next, 1.0 - 2.0 * half)] {
        let mut both = [rest; 2];
        both[shared] = half;
        set_chances(f, from, &both);
    }
    Some(next)
}
