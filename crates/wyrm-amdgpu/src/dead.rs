//! Removes the instructions whose results nothing needs, which selection makes many of.

use crate::encoding::{Inst, Op, Reg};
use crate::mir::Mir;

pub fn remove(mir: &mut Mir) {
    let mut is_needed = vec![false; mir.unit_count()];
    let mut stays: Vec<Vec<bool>> =
        mir.blocks.iter().map(|block| vec![false; block.insts.len()]).collect();
    // Going backward, only what a loop carries takes another round.
    let mut round = || {
        let blocks = mir.blocks.iter().zip(&mut stays).rev();
        blocks.fold(false, |more, (block, stays)| mark(&block.insts, stays, &mut is_needed) | more)
    };
    while round() {}
    for (block, stays) in mir.blocks.iter_mut().zip(stays) {
        let mut stays = stays.into_iter();
        block.insts.retain(|_| stays.next() == Some(true));
        for inst in block.insts.iter_mut().filter(|inst| inst.op.row().results == 2) {
            if inst.operands[1]
                .reg()
                .is_some_and(|it| it.is_virtual() && !is_needed[it.first as usize])
            {
                drop_carry(inst);
            }
        }
    }
}

/// Says whether more units turned out to be needed.
fn mark(insts: &[Inst], stays: &mut [bool], is_needed: &mut [bool]) -> bool {
    let (mut has_changed, mut needs_condition) = (false, false);
    for (inst, stays) in insts.iter().zip(stays).rev() {
        *stays = inst.sets_condition() && std::mem::take(&mut needs_condition)
            || inst.has_effect()
            || inst.written().flat_map(Reg::units).any(|unit| is_needed[unit as usize]);
        if *stays {
            needs_condition |= inst.reads_condition();
            for unit in inst.read().filter(|reg| reg.is_virtual()).flat_map(Reg::units) {
                has_changed |= !std::mem::replace(&mut is_needed[unit as usize], true);
            }
        }
    }
    has_changed
}

fn drop_carry(inst: &mut Inst) {
    inst.operands[1] = Reg::NULL.into();
    inst.op = match inst.op {
        Op::v_add_co_u32 => Op::v_add_nc_u32,
        Op::v_sub_co_u32 => Op::v_sub_nc_u32,
        _ => return,
    };
    inst.operands.copy_within(2.., 1);
}
