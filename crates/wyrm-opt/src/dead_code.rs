//! Removes instructions whose results are never needed.
//!
//! Liveness spreads from instructions with effects to their operands, so cycles of phis that only
//! feed each other go too. A lifetime marker does not keep its object alive.

use wyrm_analysis::effects::is_removable;
use wyrm_ir::{Function, IdVec, Opcode, Value};

use crate::unit::Unit;

/// The function may hold replaced instructions, as long as no operand names one.
pub(crate) fn run(unit: &mut Unit) -> bool {
    let flow = unit.flow();
    let (module, f) = (unit.module, &mut *unit.f);
    let mut live = IdVec::filled(false, f.value_count());
    let (mut work, mut markers, mut doubtful) = (Vec::new(), Vec::new(), Vec::new());
    // Going backward, only a phi's operand can turn out to be live after it was passed.
    for &block in flow.cfg.order().iter().rev() {
        for &inst in f.insts(block).iter().rev() {
            if f.opcode(inst).is_dead() {
                continue;
            } else if f[inst].intrinsic().is_some_and(|which| which.is_lifetime_marker()) {
                markers.push(inst);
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
