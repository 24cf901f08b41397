//! The last touches once registers are known: copies that came to nothing go, as do branches that
//! lead to the next instruction, and operands are put in the order that has a short form.

use wyrm_object::{AmdField, FixupKind};

use crate::encoding::{Bank, Inst, Op, Operand, Reg};
use crate::mir::{Mir, branch, destination, opposite};

/// So few instructions are as quick to run with no active lane as to branch around.
const MAX_UNSKIPPED: usize = 2;

pub fn run(mir: &mut Mir) {
    for block in &mut mir.blocks {
        for inst in std::mem::take(&mut block.insts) {
            simplify(inst, &mut block.insts);
        }
    }
    // The first block with any code, from each block on.
    let mut landing: Vec<u32> = (0..=mir.blocks.len() as u32).collect();
    for index in (0..mir.blocks.len()).rev() {
        let mut insts = std::mem::take(&mut mir.blocks[index].insts);
        shorten_end(mir, &mut insts, index, &landing);
        if insts.is_empty() {
            landing[index] = landing[index + 1];
        }
        mir.blocks[index].insts = insts;
    }
}

fn simplify(mut inst: Inst, out: &mut Vec<Inst>) {
    let [to, first, _, third, _] = inst.operands;
    match inst.op {
        Op::s_mov_b32 | Op::v_mov_b32 if to == first || first == Operand::Off => return,
        Op::s_mov_b32 if let Some(both) = out.last().and_then(|last| double_move(last, &inst)) => {
            out.pop();
            inst = both;
        }
        Op::s_getpc_b64 => return out.extend(address(inst)),
        Op::v_fma_f32 if to == third && inst.modifiers == Default::default() => {
            inst.op = Op::v_fmac_f32
        }
        _ => {}
    }
    out.push(
        inst.swapped()
            .filter(|swapped| swapped.has_short_form() && !inst.has_short_form())
            .unwrap_or(inst),
    );
}

fn double_move(low: &Inst, high: &Inst) -> Option<Inst> {
    let pair = |index: usize| {
        let (low, high) = (low.operands[index].reg()?, high.operands[index].reg()?);
        (low.first % 2 == 0 && high.first == low.first + 1)
            .then_some(Operand::Reg(Reg { width: 2, ..low }))
    };
    let are_zeros = [low.operands[1], high.operands[1]] == [Operand::ZERO; 2];
    let operands = [pair(0)?, pair(1).or(are_zeros.then_some(Operand::ZERO))?];
    (low.op == Op::s_mov_b32).then(|| Inst { loc: low.loc, ..Inst::new(Op::s_mov_b64, &operands) })
}

/// The program counter plus the distance to a symbol. Each half of that counts from its own field.
fn address(counter: Inst) -> Vec<Inst> {
    let [Operand::Reg(to), Operand::Address { kind, target, addend }, ..] = counter.operands else {
        return vec![counter];
    };
    let high = FixupKind::Amd(if kind == FixupKind::Amd(AmdField::Low) {
        AmdField::High
    } else {
        AmdField::GotHigh
    });
    let add = |(op, index, kind, past)| {
        let distance = Operand::Address { kind, target, addend: addend + past };
        Inst {
            loc: counter.loc,
            ..Inst::new(op, &[to.part(index).into(), to.part(index).into(), distance])
        }
    };
    [counter]
        .into_iter()
        .chain([(Op::s_add_u32, 0, kind, 4), (Op::s_addc_u32, 1, high, 12)].map(add))
        .collect()
}

/// Drops what the end of block `index` need not do, given that the blocks after it are finished.
fn shorten_end(mir: &Mir, insts: &mut Vec<Inst>, index: usize, landing: &[u32]) {
    let code = |block: u32| mir.blocks.get(block as usize).map_or(&[][..], |block| &block.insts);
    for inst in insts.iter_mut() {
        if let Some(to) =
            destination(inst).filter(|&to| to as usize > index).map(|to| landing[to as usize])
        {
            let onward =
                code(to).first().filter(|first| first.op == Op::s_branch).and_then(destination);
            inst.operands = branch(inst.op, onward.unwrap_or(to)).operands;
        }
    }
    let next = landing[index + 1];
    let is_harmless = |inst: &Inst| {
        inst.format().is_vector_alu()
            && inst.op != Op::v_writelane_b32
            && inst.written().all(|reg| reg.bank == Bank::Vector)
    };
    let sets_mask = |inst: &Inst| inst.op == Op::s_mov_b32 && inst.operands[0] == Reg::EXEC.into();
    while let [rest @ .., last] = &mut insts[..] {
        let skips_little = || {
            code(next).len() <= MAX_UNSKIPPED
                && code(next).iter().all(is_harmless)
                && destination(last) == landing.get(next as usize + 1).copied()
        };
        let is_overwritten = sets_mask(last)
            && code(next).first().is_some_and(|it| sets_mask(it) || it.op == Op::s_endpgm);
        match rest.last_mut() {
            _ if destination(last) == Some(next)
                || last.op == Op::s_cbranch_execz && skips_little()
                || is_overwritten => {}
            Some(before)
                if last.op == Op::s_branch
                    && destination(before) == Some(next)
                    && let Some(op) = opposite(before.op) =>
            {
                (before.op, before.operands) = (op, last.operands);
            }
            _ => return,
        }
        insts.pop();
    }
}
