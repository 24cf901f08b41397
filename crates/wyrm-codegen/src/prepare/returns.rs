//! Gives a possible tail call a `ret` of its own, where it would otherwise jump to a shared one.

use wyrm_ir::{Block, Cfg, Edges, Function, IdVec, Inst, Opcode, TailKind, Type, Value};

/// Says whether anything changed.
pub fn duplicate_after_tail_calls(f: &mut Function, cfg: &Cfg) -> bool {
    let mut changed = false;
    for &block in cfg.order().iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
        let ret = f.terminator(block);
        if f.opcode(ret) != Opcode::Ret || f.label(block).is_some() {
            continue;
        }
        let mut body = f.insts(block).iter().copied().filter(|&inst| !is_marker(f, inst));
        let callers: Vec<(Block, Option<Value>)> = match (body.next(), f.operands(ret)) {
            (Some(first), []) if first == ret => (cfg.predecessors(block).iter())
                .filter(|&&from| final_call(f, from).is_some())
                .map(|&from| (from, None))
                .collect(),
            (Some(phi), &[result])
                if phi == result && f.opcode(phi) == Opcode::Phi && body.next() == Some(ret) =>
            {
                (f.incoming(phi))
                    .filter(|&(from, value)| final_call(f, from) == Some(value))
                    .map(|(from, value)| (from, Some(value)))
                    .collect()
            }
            _ => continue,
        };
        if callers.is_empty() {
            continue;
        }
        let mut returned = IdVec::<Block, bool>::default();
        for (from, result) in callers {
            let ret = Inst::new(Opcode::Ret, Type::VOID, result.as_slice());
            f.set_terminator(from, ret, Edges::default());
            *returned.entry(from) = true;
        }
        f.edit_phis(block, |f, phi| {
            f.retain_incoming(phi, |from| returned.get(from) != Some(&true))
        });
        changed = true;
    }
    changed
}

fn is_marker(f: &Function, inst: Value) -> bool {
    f[inst].intrinsic().is_some_and(|intrinsic| intrinsic.is_lifetime_marker())
}

/// The call marked `tail` after which `block` only jumps.
fn final_call(f: &Function, block: Block) -> Option<Value> {
    let mut backward = f.insts(block).iter().copied().rev().filter(|&inst| !is_marker(f, inst));
    let (jump, call) = (backward.next()?, backward.next()?);
    let is_tail = f.opcode(call) == Opcode::Call && f[call].tail_kind() == TailKind::Tail;
    (is_tail && f.opcode(jump) == Opcode::Jump).then_some(call)
}
