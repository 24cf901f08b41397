//! Removes instructions whose results are never needed.
//!
//! Liveness spreads from instructions with effects to their operands, so cycles of phis that only
//! feed each other go too. A lifetime marker does not keep its object alive, nor an assumption
//! the values that it is about.

use wyrm_analysis::effects::is_removable;
use wyrm_ir::{Block, Function, IdVec, Intrinsic, Opcode, Type, Value};

use crate::unit::Unit;

/// How many comparisons and logical operations deep an assumption is looked into.
const ASSUMPTION_DEPTH: u32 = 3;

/// The function may hold replaced instructions, as long as no operand names one.
pub(crate) fn run(unit: &mut Unit) -> bool {
    let flow = unit.flow();
    let (module, f) = (unit.module, &mut *unit.f);
    let mut live = IdVec::filled(false, f.value_count());
    let [mut work, mut markers, mut assumptions, mut doubtful] = [const { Vec::new() }; 4];
    // Going backward, only a phi's operand can turn out to be live after it was passed.
    for &block in flow.cfg.order().iter().rev() {
        for &inst in f.insts(block).iter().rev() {
            if f.opcode(inst).is_dead() {
                continue;
            } else if f[inst].intrinsic().is_some_and(|which| which.is_lifetime_marker()) {
                markers.push(inst);
            } else if f[inst].intrinsic() == Some(Intrinsic::Assume) {
                assumptions.push(inst);
            } else if live[inst] || !is_removable(module, f, inst) {
                live[inst] = true;
                if f.opcode(inst) == Opcode::Phi {
                    work.push(inst);
                } else {
                    f.operands(inst).iter().for_each(|&operand| live[operand] = true);
                }
            } else {
                doubtful.push(inst);
            }
        }
        spread(f, &mut live, &mut work);
    }
    for assumption in assumptions {
        if is_about_live_values(f, &live, f[assumption].arg(0), ASSUMPTION_DEPTH) {
            work.push(assumption);
        } else {
            doubtful.push(assumption);
        }
    }
    spread(f, &mut live, &mut work);
    for marker in markers {
        let object = f[marker].arg(0);
        if live[object] && f.opcode(object) == Opcode::Alloca {
            continue;
        }
        doubtful.push(marker);
    }
    let mut changed = false;
    for inst in doubtful.into_iter().filter(|&inst| !live[inst]) {
        f.remove(inst);
        changed = true;
    }
    f.drop_dead();
    changed
}

/// Whether knowing `condition` could tell anything, here or in a caller.
fn is_about_live_values(
    f: &Function,
    live: &IdVec<Value, bool>,
    condition: Value,
    depth: u32,
) -> bool {
    let is_test = f.opcode(condition).is_pure() && f.ty(condition) == Type::I1 && depth > 0;
    live[condition]
        || f.block_of(condition) == Block::NONE
        || is_test
            && f.operands(condition).iter().all(|&it| is_about_live_values(f, live, it, depth - 1))
}

/// Marks all that the instructions in `work` depend on.
fn spread(f: &Function, live: &mut IdVec<Value, bool>, work: &mut Vec<Value>) {
    while let Some(inst) = work.pop() {
        for &operand in f.operands(inst) {
            if !std::mem::replace(&mut live[operand], true) {
                work.push(operand);
            }
        }
    }
}
