//! Removes the instructions whose results nothing needs, which selection makes many of.

use crate::encoding::{Format, Inst, Op, Reg};
use crate::mir::Mir;

pub fn remove(mir: &mut Mir) {
    let mut is_needed = vec![false; mir.unit_count()];
    is_needed[..Reg::FIRST_VIRTUAL as usize].fill(true);
    is_needed[Reg::NULL.first as usize] = false;
    // Going backward, only what a loop carries takes another round.
    while mir
        .blocks
        .iter_mut()
        .rev()
        .fold(false, |more, block| mark(&mut block.insts, &mut is_needed) | more)
    {}
    for block in &mut mir.blocks {
        block.insts.retain(|inst| inst.is_kept);
        for inst in block.insts.iter_mut().filter(|inst| inst.op.row().results == 2) {
            if inst.operands[1].reg().is_some_and(|carry| !is_needed[carry.first as usize]) {
                drop_carry(inst);
            }
        }
    }
}

/// Says whether more instructions turned out to be needed.
fn mark(insts: &mut [Inst], is_needed: &mut [bool]) -> bool {
    let (mut has_changed, mut needs_condition) = (false, false);
    for inst in insts.iter_mut().rev() {
        // Only selects and moves come between the scalar condition bit and its users.
        let sets_condition =
            matches!(inst.format(), Format::Sop2 | Format::Sopc) && inst.op != Op::s_cselect_b32;
        let has_effect = inst.op.row().results == 0 && inst.format() != Format::Sopc;
        inst.is_kept |= has_effect
            || sets_condition && std::mem::take(&mut needs_condition)
            || inst.written().flat_map(Reg::units).any(|unit| is_needed[unit as usize]);
        if inst.is_kept {
            use Op::*;
            needs_condition |= matches!(
                inst.op,
                s_cselect_b32 | s_addc_u32 | s_subb_u32 | s_cbranch_scc0 | s_cbranch_scc1
            );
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
