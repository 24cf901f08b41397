//! Removes webs of phis that pass one value round and round.
//!
//! The simplifier meets a loop's phis before what comes back to them, so it cannot see that
//! `a = phi(x, b)` and `b = phi(a, a)` are both `x`. Here every phi is first assumed to be
//! redundant, and a few rounds over the phis alone find those that are not.

use wyrm_ir::{IdVec, Opcode, Value};

use crate::unit::Unit;

/// Each level of nested loops can take a round. If these are not enough, nothing is changed.
const MAX_ROUNDS: usize = 8;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let flow = unit.flow();
    if !flow.has_cycle() {
        return false;
    }
    let f = &mut *unit.f;
    let phis: Vec<Value> = flow.cfg.order().iter().flat_map(|&block| f.phis(block)).collect();
    let mut equals = IdVec::filled(Value::NONE, f.value_count());
    let mut settles = || {
        let mut settled = true;
        for &phi in &phis {
            let source = |&v: &Value| if f.opcode(v) == Opcode::Phi { equals[v] } else { v };
            let mut sources = f.operands(phi).iter().map(source).filter(|&v| v != Value::NONE);
            let first = sources.next().unwrap_or(phi);
            let value = if sources.all(|v| v == first) { first } else { phi };
            settled &= std::mem::replace(&mut equals[phi], value) == value;
        }
        settled
    };
    if !(0..MAX_ROUNDS).any(|_| settles()) || phis.iter().all(|&phi| equals[phi] == phi) {
        return false;
    }
    for phi in phis.into_iter().filter(|&phi| equals[phi] != phi) {
        f.replace(phi, equals[phi]);
    }
    f.sweep();
    true
}
