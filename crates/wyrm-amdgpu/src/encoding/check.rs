//! The rules that GFX11 sets for operands. The assembler applies them to what it reads, and the
//! compiler to what it is about to write.

use smallvec::SmallVec;

use super::bytes::{inline_code, literal};
use super::inst::{Bank, Inst, Modifiers, Operand, Reg};
use super::row::{Format, Slot};
use super::table::Op;

/// How many scalar registers and literals a vector operation can read.
pub fn bus_limit(op: Op) -> usize {
    match op {
        Op::v_lshlrev_b64 | Op::v_lshrrev_b64 | Op::v_ashrrev_i64 => 1,
        _ => 2,
    }
}

/// Says what is wrong with an instruction whose registers are real ones.
pub fn check(inst: &Inst) -> Result<(), String> {
    for (index, (slot, operand)) in inst.slots().enumerate() {
        check_operand(inst, index, slot, operand).map_err(|wanted| {
            format!("operand {} of {} must be {wanted}", index + 1, inst.op.row().name)
        })?;
    }
    let (scalars, literals) = count_scalars(&[inst]);
    let overlaps = |to: Reg| inst.read().any(|from| from.overlaps(to));
    if literals > 1 {
        Err("an instruction can hold only one literal constant".into())
    } else if inst.format().is_vector_alu() && scalars + literals > bus_limit(inst.op) {
        Err(format!(
            "this instruction can read at most {} scalar registers and literals",
            bus_limit(inst.op)
        ))
    } else if inst.op.writes_early() && inst.written().take(1).any(overlaps) {
        Err("on gfx1100 the result of this instruction must not overlap a source".into())
    } else {
        check_modifiers(inst)
    }
}

/// How many different scalar registers, and how many different literals, the instructions read.
pub(super) fn count_scalars(insts: &[&Inst]) -> (usize, usize) {
    let mut literals = SmallVec::<[Operand; 3]>::new();
    for (slot, operand) in insts.iter().flat_map(|it| it.slots()).filter(|it| it.0.is_source()) {
        let word = match operand {
            Operand::Constant(bits) if inline_code(slot, bits).is_none() => {
                literal(slot, bits).map(Operand::from)
            }
            Operand::Address { .. } => Some(operand),
            _ => None,
        };
        literals.extend(word.filter(|word| !literals.contains(word)));
    }
    let mut scalars = SmallVec::<[Reg; 4]>::new();
    let is_counted = |reg: &Reg| reg.bank == Bank::Scalar && reg.first != Reg::NULL.first;
    for reg in insts.iter().flat_map(|inst| inst.read()).filter(is_counted) {
        scalars.extend(Some(reg).filter(|reg| !scalars.contains(reg)));
    }
    (scalars.len(), literals.len())
}

/// The error is what the operand should have been.
fn check_operand(inst: &Inst, index: usize, slot: Slot, operand: Operand) -> Result<(), String> {
    let (format, is_result) = (inst.format(), index < inst.op.row().results);
    let has_base = inst.sources().last().is_some_and(|base| base.reg().is_some());
    let (bank, width) = match slot {
        Slot::Null => {
            return (operand == Reg::NULL.into()).then_some(()).ok_or_else(|| "null".into());
        }
        Slot::L => {
            return matches!(operand, Operand::Address { .. })
                .then_some(())
                .ok_or_else(|| "a label".into());
        }
        Slot::K => {
            let fits = matches!(operand, Operand::Constant(bits) if (-0x8000..=0xffff).contains(&(bits as i32)));
            return fits.then_some(()).ok_or_else(|| "a constant of 16 bits".into());
        }
        Slot::A => (
            Some(Bank::Vector),
            if format == Format::Flat || format == Format::Global && !has_base { 2 } else { 1 },
        ),
        Slot::Base => (Some(Bank::Scalar), if format == Format::Global { 2 } else { 1 }),
        _ if slot.is_vector() => (Some(Bank::Vector), slot.width()),
        _ if slot.is_source() && slot != Slot::X && format.is_vector_alu() => (None, slot.width()),
        _ => (Some(Bank::Scalar), slot.width()),
    };
    let fits = match operand {
        Operand::Off if is_result => inst.op.is_memory_atomic() && !inst.modifiers.glc,
        Operand::Off => slot == Slot::Base || slot == Slot::A && format == Format::Scratch,
        Operand::Reg(Reg::NULL) => bank != Some(Bank::Vector),
        Operand::Reg(reg) => {
            let is_aperture = (Reg::LOCAL_BASE.first..Reg::FIRST_VECTOR).contains(&reg.first);
            bank.is_none_or(|bank| bank == reg.bank)
                && reg.width == width
                && if is_aperture {
                    slot.is_source()
                } else {
                    reg.first.is_multiple_of(reg.alignment())
                }
                && !(is_result && inst.op.is_memory_atomic() && !inst.modifiers.glc)
        }
        Operand::Constant(bits) => {
            slot.is_source() && inline_code(slot, bits).or(literal(slot, bits)).is_some()
        }
        Operand::Address { .. } => slot.is_source(),
    };
    if fits {
        return Ok(());
    }
    let kind = match bank {
        Some(Bank::Scalar) if width > 1 => "aligned scalar ",
        Some(Bank::Scalar) => "scalar ",
        Some(Bank::Vector) => "vector ",
        None => "",
    };
    let constant = if slot.is_source() { ", or a constant that fits" } else { "" };
    Err(format!("{width} {kind}register{}{constant}", if width > 1 { "s" } else { "" }))
}

fn check_modifiers(inst: &Inst) -> Result<(), String> {
    let (row, m) = (inst.op.row(), inst.modifiers);
    let offsets = match row.format {
        Format::Smem => -0x10_0000..0x10_0000,
        Format::Ds => 0..0x1_0000,
        Format::Flat => 0..0x1000,
        Format::Global | Format::Scratch => -0x1000..0x1000,
        _ => 0..1,
    };
    let floats = (row.slots[row.results..].iter().zip(0..)).filter(|(slot, _)| slot.is_float());
    let floats: u8 = floats.map(|(_, index)| 1 << index).sum();
    let is_cached = row.format.is_vector_memory() || row.format == Format::Smem;
    let allowed = Modifiers {
        negated: m.negated & floats,
        // A carry takes the place of these bits.
        absolute: if row.results == 2 { 0 } else { m.absolute & floats },
        halves: if row.format == Format::Vop3p { m.halves } else { 0 },
        clamp: m.clamp && row.format.is_vector_alu(),
        glc: m.glc && is_cached,
        slc: m.slc && row.format.is_vector_memory(),
        dlc: m.dlc && is_cached,
        offset: m.offset,
    };
    if !offsets.contains(&m.offset) {
        Err(format!(
            "the offset of {} must be from {} to {}",
            row.name,
            offsets.start,
            offsets.end - 1
        ))
    } else if allowed != m {
        Err(format!("{} does not take this modifier", row.name))
    } else {
        Ok(())
    }
}
