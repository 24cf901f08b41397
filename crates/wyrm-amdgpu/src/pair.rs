//! Finds vector operations that can be issued two at a time, which doubles their rate.
//!
//! Registers are already chosen. Each candidate takes the first partner that fits among the next
//! few instructions, if that one can move up to it.

use crate::encoding::{Format, Inst, Reg, check_dual};
use crate::mir::Mir;

const WINDOW: usize = 12;

pub fn run(mir: &mut Mir) {
    for insts in mir.blocks.iter_mut().map(|block| &mut block.insts) {
        let mut index = 0;
        while index < insts.len() {
            if let Some((distance, pair)) = find(&insts[index..]) {
                insts[index + 1..=index + distance].rotate_right(1);
                insts[index..index + 2].copy_from_slice(&pair);
                index += 1;
            }
            index += 1;
        }
    }
}

/// How far the partner of the first instruction is, and the two as they are issued.
fn find(insts: &[Inst]) -> Option<(usize, [Inst; 2])> {
    let is_candidate = |inst: &Inst| inst.op.dual_opcode().is_some() && inst.has_short_form();
    let first = insts.first().filter(|&first| is_candidate(first))?;
    let near = insts.iter().enumerate().take(WINDOW).skip(1).take_while(|it| is_passable(it.1));
    near.filter(|(_, second)| is_candidate(second))
        .filter(|&(distance, second)| insts[..distance].iter().all(|it| commutes(it, second)))
        .find_map(|(distance, second)| Some((distance, arrange(first, second)?)))
}

/// Whether it only computes, and leaves the execution mask alone.
fn is_passable(inst: &Inst) -> bool {
    (inst.format().is_vector_alu() || matches!(inst.format(), Format::Sop2 | Format::Sopc))
        && inst.written().all(|reg| reg != Reg::EXEC)
}

fn commutes(a: &Inst, b: &Inst) -> bool {
    let disturbs = |writer: &Inst, other: &Inst| {
        writer.written().any(|to| other.read().chain(other.written()).any(|reg| reg.overlaps(to)))
    };
    !disturbs(a, b) && !disturbs(b, a)
}

fn arrange(first: &Inst, second: &Inst) -> Option<[Inst; 2]> {
    let forms = |inst: &Inst| [Some(*inst), inst.swapped()].into_iter().flatten();
    let [x, y] = forms(first)
        .flat_map(|a| forms(second).flat_map(move |b| [[a, b], [b, a]]))
        .find(|[x, y]| check_dual(x, y).is_ok())?;
    Some([Inst { is_dual: true, ..x }, y])
}
