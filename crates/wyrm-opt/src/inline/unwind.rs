//! Makes code that was inlined at an `invoke` unwind to where the `invoke` did.

use wyrm_analysis::effects::may_unwind;
use wyrm_ir::{Block, Edges, Flags, Function, Inst, Module, Opcode, Type, Value};

/// `region` lists the copied blocks, each with the position at which the copy starts. `site` has
/// the edges that the `invoke` had.
pub(super) fn redirect(module: &Module, f: &mut Function, region: &[(Block, usize)], site: Block) {
    let pad = f.successors(site)[1];
    let mut resumes = Vec::new();
    let outer =
        f.insts(pad)[f.phi_count(pad)..].iter().find(|&&i| f.opcode(i) == Opcode::LandingPad);
    let outer = *outer.expect("an invoke unwinds to a landing pad");
    for &(block, start) in region {
        for index in (start..f.insts(block).len()).rev() {
            let inst = f.insts(block)[index];
            match f.opcode(inst) {
                Opcode::Resume => resumes.push(inst),
                Opcode::LandingPad => {
                    let clauses = [f.operands(inst), f.operands(outer)].concat();
                    let cleans_up = f[outer].flags & Flags::CLEANUP;
                    f[inst] = f.with_operands(f[inst], &clauses).with_flags(cleans_up);
                }
                Opcode::Call if may_unwind(module, f, inst) => {
                    let rest = f.split_block(block, index + 1);
                    f[inst].opcode = Opcode::Invoke;
                    f[inst].set_tail_kind(wyrm_ir::TailKind::None);
                    *f.edges_mut(block) = Edges::to(&[rest, pad]);
                    f.edit_phis(pad, |f, phi| f.add_incoming(phi, block, from_site(f, phi, site)));
                }
                _ => {}
            }
        }
    }
    if !resumes.is_empty() {
        resume_into(f, &resumes, outer, site);
    }
    f.remove_predecessor(pad, site);
}

fn from_site(f: &Function, phi: Value, site: Block) -> Value {
    f.incoming_from(phi, site).expect("a phi covers every predecessor")
}

/// Turns each `resume` into a jump to the code after the landing pad `outer`. The pad and its
/// phis are made anew, and the old values become the phis that merge the two ways in.
fn resume_into(f: &mut Function, resumes: &[Value], outer: Value, site: Block) {
    let pad = f.block_of(outer);
    let handler = f.split_block(pad, 0);
    let sources: Vec<Block> =
        [pad].into_iter().chain(resumes.iter().map(|&r| f.block_of(r))).collect();
    for old in f.phis(handler).chain([outer]).collect::<Vec<_>>() {
        let inst = f[old];
        let mut values = vec![f.append(pad, inst)];
        let passed =
            |&resume: &Value| if old == outer { f[resume].arg(0) } else { from_site(f, old, site) };
        values.extend(resumes.iter().map(passed));
        f[old] = f.make_phi(inst.ty, &sources, &values).inheriting(&inst);
    }
    let jump = f.append_jump(pad, handler);
    f[jump].loc = f[outer].loc;
    for &block in &sources[1..] {
        f.set_terminator(block, Inst::new(Opcode::Jump, Type::VOID, &[]), Edges::to(&[handler]));
    }
}
