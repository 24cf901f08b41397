//! Edits of the control-flow graph. The blocks that they cut off go when the function is compacted.

use wyrm_ir::{Block, Cfg, Edges, Function, Inst, Opcode, Program, Type};

use crate::{Places, each_body};

/// Gives `block` a new terminator, and tells the successors that it loses.
fn end_with(f: &mut Function, block: Block, terminator: Inst, targets: &[Block]) {
    for old in f.successors(block).to_vec().into_iter().filter(|old| !targets.contains(old)) {
        f.remove_predecessor(old, block);
    }
    let last = f.terminator(block);
    if f.opcode(last) == Opcode::Invoke {
        f[last].opcode = Opcode::Call;
        f.append(block, Inst::new(Opcode::Unreachable, Type::VOID, &[]).at(f[last].loc));
    }
    f.set_terminator(block, terminator, Edges::to(targets));
}

pub fn return_early(program: &mut Program, places: &mut Places) {
    each_body(program, |module, f| {
        let ty = module.signatures[f.signature].result.ty;
        for block in f.blocks() {
            if !f.successors(block).is_empty() && places.next_is_chosen() {
                let result = Vec::from_iter((ty != Type::VOID).then(|| f.zero(ty)));
                end_with(f, block, Inst::new(Opcode::Ret, Type::VOID, &result), &[]);
            }
        }
    });
}

/// Makes a jump, to the successor that `pick` takes, of any other terminator.
pub fn fold_branches(
    program: &mut Program,
    places: &mut Places,
    pick: fn(&[Block]) -> Option<&Block>,
) {
    each_body(program, |_, f| {
        for block in f.blocks() {
            if f.opcode(f.terminator(block)) != Opcode::Jump
                && let Some(&target) = pick(f.successors(block))
                && f.insts(target).iter().all(|&it| f.opcode(it) != Opcode::LandingPad)
                && places.next_is_chosen()
            {
                end_with(f, block, Inst::new(Opcode::Jump, Type::VOID, &[]), &[target]);
            }
        }
    });
}

/// Removes cases of a `switch`. If the default goes, the first case that stays takes its place.
pub fn drop_cases(program: &mut Program, places: &mut Places) {
    each_body(program, |_, f| {
        for block in f.blocks() {
            let last = f.terminator(block);
            if !matches!(f.opcode(last), Opcode::Switch | Opcode::IndirectBr) {
                continue;
            }
            let kept: Vec<_> =
                (0..f.successors(block).len()).filter(|_| !places.next_is_chosen()).collect();
            let targets: Vec<_> = kept.iter().map(|&index| f.successors(block)[index]).collect();
            let cases = kept.iter().skip(1).filter_map(|&index| f.operands(last).get(index));
            let operands: Vec<_> = f.operands(last)[..1].iter().chain(cases).copied().collect();
            if !targets.is_empty() {
                let terminator = f.make(f.opcode(last), Type::VOID, &operands);
                end_with(f, block, terminator, &targets);
            }
        }
    });
}

/// Joins a block to the one that alone jumps to it.
pub fn merge_blocks(program: &mut Program, places: &mut Places) {
    each_body(program, |_, f| {
        let (cfg, mut insts) = (Cfg::new(f), Vec::new());
        // Backwards, a block's predecessor is still where the graph says.
        for &block in cfg.order().iter().rev() {
            if let &[from] = cfg.predecessors(block)
                && f.opcode(f.terminator(from)) == Opcode::Jump
                && f.label(block).is_none()
                && places.next_is_chosen()
            {
                f.edit_phis(block, |f, phi| f.replace(phi, f.operands(phi)[0]));
                f.remove(f.terminator(from));
                f.take_insts(block, &mut insts);
                insts.iter().for_each(|&inst| f.push(from, inst));
                f.move_edges(block, from);
            }
        }
    });
}

/// Sends the edges into a block that only jumps on to where it jumps.
pub fn bypass_blocks(program: &mut Program, places: &mut Places) {
    each_body(program, |_, f| {
        for block in f.blocks() {
            for index in 0..f.successors(block).len() {
                let middle = f.successors(block)[index];
                if let (&[jump], &[target]) = (f.insts(middle), f.successors(middle))
                    && f.opcode(jump) == Opcode::Jump
                    && f.phis(target).next().is_none()
                    && places.next_is_chosen()
                {
                    f.edges_mut(block).targets[index] = target;
                }
            }
        }
    });
}
