//! A function's frame: setting it up, saving the caller's registers in it, and reaching into it.

use std::collections::BTreeSet;

use crate::abi::{self, FRAME_POINTER, SCRATCH, STACK_ALIGNMENT, STACK_POINTER};
use crate::encoding::{Format, Inst, Op, Operand, Reg};
use crate::mir::Mir;

/// The offsets below this fit in an instruction.
const REACH: u32 = 1 << 12;

/// Loads or stores vector registers at an offset from `base`, which is a register or zero.
pub fn access(base: Operand, offset: u32, reg: Reg, is_store: bool) -> Vec<Inst> {
    let (near, far, scratch) = (offset % REACH, offset - offset % REACH, SCRATCH.part(0));
    let (setup, base) = match (base, far) {
        (Operand::ZERO, 0) => (None, Operand::Off),
        (_, 0) => (None, base),
        (Operand::ZERO, _) => (Some(Inst::copy(scratch, far)), scratch.into()),
        _ => (Some(Inst::new(Op::s_add_i32, &[scratch.into(), base, far.into()])), scratch.into()),
    };
    let operands =
        if is_store { [Operand::Off, reg.into(), base] } else { [reg.into(), Operand::Off, base] };
    let op = Op::mover(Format::Scratch, is_store, 4 * i64::from(reg.width), false);
    setup.into_iter().chain([Inst::new(op, &operands).with_offset(near as i32)]).collect()
}

/// Moves a scalar register to or from a lane of a vector register.
pub fn lane_access(carrier: Reg, lane: u32, reg: Reg, is_store: bool) -> Inst {
    match is_store {
        true => Inst::new(Op::v_writelane_b32, &[carrier.into(), reg.into(), lane.into()]),
        false => Inst::new(Op::v_readlane_b32, &[reg.into(), carrier.into(), lane.into()]),
    }
}

/// Adds the code that starts and ends the function. `saved_scalars` says which lane of which of the
/// `carriers` keeps each of the caller's scalar registers.
pub fn complete(mir: &mut Mir, carriers: &[Reg], saved_scalars: &[(Reg, usize, u32)]) {
    if mir.frame.is_kernel {
        if mir.frame.has_stack {
            let top = mir.frame.reserve(0, STACK_ALIGNMENT);
            mir.blocks[0].insts.insert(0, Inst::copy(STACK_POINTER, top));
        }
        return;
    }
    let written = mir.insts().flat_map(Inst::written).flat_map(Reg::units);
    let is_due = |&unit: &u32| {
        unit >= Reg::FIRST_VECTOR
            && abi::is_saved(unit)
            && carriers.iter().all(|it| it.first != unit)
    };
    let saved: BTreeSet<u32> = written.filter(is_due).collect();
    let saved = saved.into_iter().map(|unit| Reg::vector(unit - Reg::FIRST_VECTOR, 1));
    let homes: Vec<(Reg, u32)> =
        carriers.iter().copied().chain(saved).map(|reg| (reg, mir.frame.reserve(4, 4))).collect();
    let size = mir.frame.reserve(0, STACK_ALIGNMENT);

    let vectors = |is_store| {
        let moves = |homes: &[(Reg, u32)]| {
            homes
                .iter()
                .flat_map(|&(reg, home)| access(STACK_POINTER.into(), home, reg, is_store))
                .collect::<Vec<_>>()
        };
        let (whole, active) = homes.split_at(carriers.len());
        let mut insts = moves(active);
        if !whole.is_empty() {
            // Scalars overwrite lanes whether or not they are active.
            let mask = SCRATCH.part(1);
            insts.push(Inst::new(Op::s_or_saveexec_b32, &[mask.into(), Operand::ONES]));
            insts.extend(moves(whole));
            insts.push(Inst::copy(Reg::EXEC, mask));
        }
        insts
    };
    let scalars = |is_store| {
        saved_scalars
            .iter()
            .map(move |&(reg, carrier, lane)| lane_access(carriers[carrier], lane, reg, is_store))
    };
    let grow = [
        Inst::copy(FRAME_POINTER, STACK_POINTER),
        Inst::new(Op::s_add_i32, &[STACK_POINTER.into(), STACK_POINTER.into(), size.into()]),
    ];
    let has_stack = mir.frame.has_stack;
    let prologue = vectors(true)
        .into_iter()
        .chain(scalars(true))
        .chain(grow.into_iter().filter(|_| has_stack));
    mir.blocks[0].insts.splice(..0, prologue);
    for block in mir.blocks.iter_mut() {
        if let Some(end) = block.insts.iter().position(|inst| inst.op == Op::s_setpc_b64) {
            let shrink = has_stack.then(|| Inst::copy(STACK_POINTER, FRAME_POINTER));
            block
                .insts
                .splice(end..end, shrink.into_iter().chain(scalars(false)).chain(vectors(false)));
        }
    }
}
