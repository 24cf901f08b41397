//! Removes a `malloc`, `calloc` or `new` whose memory nothing reads, with its writes and its release.
//!
//! Such an allocation is taken to succeed, so a comparison of it with null is decided.

use wyrm_ir::{Function, Grouped, IntPredicate, Module, Opcode, Value};

use super::written;
use crate::library::{allocates, frees};
use crate::unit::Unit;

/// How many uses of one allocation are followed.
const MAX_USES: usize = 64;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let (module, f) = (unit.module, &mut *unit.f);
    let is_allocation =
        |&call: &Value| f.opcode(call) == Opcode::Call && allocates(module, f, call);
    let allocations: Vec<Value> = f.values().filter(is_allocation).collect();
    if allocations.is_empty() {
        return false;
    }
    let (users, mut changed) = (f.users(), false);
    for allocation in allocations {
        for inst in unread_uses(module, f, &users, allocation).unwrap_or_default() {
            if f.opcode(inst) == Opcode::ICmp {
                let outcome = f.bool(f[inst].int_predicate() == IntPredicate::Ne);
                f.replace(inst, outcome);
            } else {
                f.remove(inst);
            }
            changed = true;
        }
    }
    if changed {
        f.sweep();
    }
    changed
}

/// The allocation and all that uses it, if none of that can tell what it holds or where it is.
fn unread_uses(
    module: &Module,
    f: &Function,
    users: &Grouped<Value, Value>,
    allocation: Value,
) -> Option<Vec<Value>> {
    let (mut found, mut next) = (vec![allocation], 0);
    while let Some(&pointer) = found.get(next) {
        next += 1;
        for &user in users[pointer].iter().filter(|&&user| !f.opcode(user).is_dead()) {
            let is_only_first =
                f.operands(user)[0] == pointer && !f.operands(user)[1..].contains(&pointer);
            let is_blind = match f.opcode(user) {
                Opcode::Call => frees(module, f, user),
                _ if !is_only_first => false,
                Opcode::PtrAdd => f.ty(user).is_ptr(),
                Opcode::ICmp => {
                    pointer == allocation
                        && f[user].int_predicate().is_equality()
                        && f.is_zero(f[user].arg(1))
                }
                _ => written(module, f, user).is_some(),
            };
            if !is_blind || found.len() == MAX_USES {
                return None;
            }
            found.push(user);
        }
        // Only an offset leads to further uses of the memory.
        next += found[next..].iter().take_while(|&&inst| f.opcode(inst) != Opcode::PtrAdd).count();
    }
    Some(found)
}
