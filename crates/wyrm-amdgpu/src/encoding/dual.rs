//! Two simple vector operations that are issued as one instruction, which the manual calls VOPD.

use super::check::count_scalars;
use super::inst::Inst;
use super::table::Op;

/// Operations with a lower opcode than this can be either half, and the rest only the second.
const FIRST_OPCODES: u32 = 16;
/// Vector registers lie in this many banks, in turn.
const BANKS: u32 = 4;

impl Op {
    pub fn dual_opcode(self) -> Option<u32> {
        use Op::*;
        Some(match self {
            v_fmac_f32 => 0,
            v_mul_f32 => 3,
            v_add_f32 => 4,
            v_sub_f32 => 5,
            v_subrev_f32 => 6,
            v_mov_b32 => 8,
            v_cndmask_b32 => 9,
            v_max_f32 => 10,
            v_min_f32 => 11,
            v_add_nc_u32 => 16,
            v_lshlrev_b32 => 17,
            v_and_b32 => 18,
            _ => return None,
        })
    }
}

/// Splits code into what is issued at once: single instructions, and pairs.
pub fn issues(insts: &[Inst]) -> impl Iterator<Item = &[Inst]> {
    insts.chunk_by(|first, _| first.is_dual)
}

/// Says why two instructions, each of which is right by itself, cannot be issued together.
pub fn check_dual(x: &Inst, y: &Inst) -> Result<(), &'static str> {
    let collide = |index: usize, banks| {
        let [a, b] = [x, y].map(|inst| {
            let (_, operand) = inst.slots().nth(index).filter(|it| it.1.is_vector())?;
            Some(operand.reg()?.first % banks)
        });
        a.is_some() && a == b
    };
    if x.op.dual_opcode().is_none_or(|it| it >= FIRST_OPCODES) || y.op.dual_opcode().is_none() {
        Err("these operations cannot be issued together in this order")
    } else if collide(0, 2) {
        Err("one result must be in an even register and the other in an odd one")
    } else if collide(1, BANKS) || collide(2, BANKS) {
        Err("the sources in each position must be in different banks")
    } else if !x.has_short_form() || !y.has_short_form() {
        Err("a dual operation takes no modifier, and its second source is a vector register")
    } else if !matches!(count_scalars(&[x, y]), (0..=2, 0) | (0..=1, 1)) {
        Err("a dual instruction can read at most 2 scalar registers and literals, and one literal")
    } else {
        Ok(())
    }
}
