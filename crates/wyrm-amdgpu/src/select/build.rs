//! Emits instructions, and first moves each operand to where the instruction can read it.

use smallvec::SmallVec;

use super::{Parts, Selector, parts_of};
use crate::encoding::{
    Bank, Inst, Modifiers, Op, Operand, Reg, Slot, bus_limit, inline_code, literal,
};

/// The parts of an operand of `width` registers.
pub(super) fn split(operand: Operand, width: u8) -> Parts {
    match operand {
        Operand::Reg(reg) => parts_of(reg),
        Operand::Constant(bits) => {
            (0..width).map(|index| ((bits >> (32 * index)) as u32).into()).collect()
        }
        _ => std::iter::repeat_n(operand, width.into()).collect(),
    }
}

impl Selector<'_> {
    pub(super) fn push(&mut self, inst: Inst) {
        self.mir.blocks[self.at as usize].insts.push(Inst { loc: self.loc, ..inst });
    }

    /// Emits an instruction that matters for more than its results.
    pub(super) fn keep(&mut self, inst: Inst) {
        self.push(Inst { is_kept: true, ..inst });
    }

    /// An instruction with new registers for its results. It is not in the block yet.
    pub(super) fn make(&mut self, op: Op, sources: &[Operand]) -> Inst {
        let row = op.row();
        let mut operands = SmallVec::<[Operand; 5]>::new();
        for &slot in &row.slots[..row.results] {
            let bank = if slot.is_scalar() { Bank::Scalar } else { Bank::Vector };
            operands.push(self.mir.new_reg(bank, slot.width()).into());
        }
        operands.extend_from_slice(sources);
        self.place_sources(op, &mut operands[row.results..]);
        Inst::new(op, &operands)
    }

    /// Returns the first result, if there is one.
    pub(super) fn emit(&mut self, op: Op, sources: &[Operand]) -> Operand {
        self.emit_with(op, sources, Modifiers::default())
    }

    pub(super) fn emit_with(
        &mut self,
        op: Op,
        sources: &[Operand],
        modifiers: Modifiers,
    ) -> Operand {
        let inst = Inst { modifiers, ..self.make(op, sources) };
        self.push(inst);
        inst.operands[0]
    }

    pub(super) fn emit_parts(&mut self, op: Op, sources: &[Operand]) -> Parts {
        split(self.emit(op, sources), op.row().slots[0].width())
    }

    /// Emits an instruction with one result, in a given register.
    pub(super) fn emit_into(&mut self, to: Reg, op: Op, sources: &[Operand]) {
        let mut inst = self.make(op, sources);
        inst.operands[0] = to.into();
        self.push(inst);
    }

    /// Whether an operation on these belongs on the vector unit.
    pub(super) fn needs_vector(&self, operands: &[Operand]) -> bool {
        self.is_divergent && operands.iter().any(|operand| operand.is_vector())
    }

    pub(super) fn either(&mut self, scalar: Op, vector: Op, sources: &[Operand]) -> Operand {
        self.emit(if self.needs_vector(sources) { vector } else { scalar }, sources)
    }

    fn place_sources(&mut self, op: Op, sources: &mut [Operand]) {
        let row = op.row();
        let (slots, is_vector) = (&row.slots[row.results..], row.format.is_vector_alu());
        // What has to come over the bus from the scalar unit goes first.
        let mut bus: SmallVec<[Operand; 3]> =
            op.reads_vcc().then_some(Reg::VCC.into()).into_iter().collect();
        for (&slot, source) in slots.iter().zip(&mut *sources) {
            if slot.is_vector() {
                *source = self.place(*source, Bank::Vector, slot.width());
            } else if slot.is_scalar() {
                *source = self.place(*source, Bank::Scalar, slot.width());
                bus.push(*source);
            } else if slot == Slot::X || slot.is_source() && !is_vector {
                *source = self.scalar(*source);
            }
        }
        let mut held = None;
        for (&slot, source) in slots.iter().zip(sources).filter(|(slot, _)| slot.is_source()) {
            if let Operand::Constant(bits) = *source {
                match literal(slot, bits) {
                    _ if inline_code(slot, bits).is_some() => continue,
                    Some(word) if *held.get_or_insert(word) == word => {}
                    _ if is_vector && bus.len() == bus_limit(op) => {}
                    _ => *source = self.place(*source, Bank::Scalar, slot.width()),
                }
            }
            if !is_vector || source.is_vector() || bus.contains(source) {
                continue;
            } else if bus.len() < bus_limit(op) {
                bus.push(*source);
            } else {
                *source = self.place(*source, Bank::Vector, slot.width());
            }
        }
    }

    /// A constant or scalar register for an operand that is uniform.
    pub(super) fn scalar(&mut self, operand: Operand) -> Operand {
        match operand.reg() {
            Some(reg) => self.place(operand, Bank::Scalar, reg.width),
            None => operand,
        }
    }

    /// The operand in registers of `bank`.
    pub(super) fn place(&mut self, operand: Operand, bank: Bank, width: u8) -> Operand {
        if operand.reg().is_some_and(|reg| reg.bank == bank) {
            return operand;
        }
        let key = (operand, bank, width);
        let reg = self
            .copies
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.copy_of(&split(operand, width), bank));
        self.copies.insert(key, reg);
        reg.into()
    }

    pub(super) fn copy_of(&mut self, parts: &[Operand], bank: Bank) -> Reg {
        let reg = self.mir.new_reg(bank, parts.len() as u8);
        self.copy_into(reg, parts);
        reg
    }

    pub(super) fn copy_into(&mut self, to: Reg, parts: &[Operand]) {
        for (&part, index) in parts.iter().zip(0..) {
            self.push(match to.bank {
                Bank::Scalar if part.is_vector() => {
                    Inst::new(Op::v_readfirstlane_b32, &[to.part(index).into(), part])
                }
                _ => Inst::copy(to.part(index), part),
            });
        }
    }

    /// One operand for one or two parts, wherever that is cheapest.
    pub(super) fn join(&mut self, parts: &[Operand]) -> Operand {
        match *parts {
            [only] => only,
            [Operand::Constant(low), Operand::Constant(high)] => {
                Operand::Constant(high << 32 | low)
            }
            _ if parts.iter().any(|part| part.is_vector()) => self.join_in(Bank::Vector, parts),
            _ => self.join_in(Bank::Scalar, parts),
        }
    }

    pub(super) fn join_in(&mut self, bank: Bank, parts: &[Operand]) -> Operand {
        let width = parts.len() as u8;
        let is_one_piece = |&reg: &Reg| {
            let tuple = if reg.is_virtual() { self.mir.tuple(reg.first) } else { reg };
            parts_of(reg)[..] == *parts
                && reg.units().end <= tuple.units().end
                && (reg.first - tuple.first).is_multiple_of(reg.alignment())
        };
        match parts[0].reg().map(|first| Reg { width, ..first }).filter(is_one_piece) {
            Some(reg) => self.place(reg.into(), bank, width),
            None if width == 1 => self.place(parts[0], bank, 1),
            None => self.copy_of(parts, bank).into(),
        }
    }

    /// Sets the bits of the active lanes in `to`, and leaves the others as they are.
    pub(super) fn merge_mask(&mut self, to: Reg, mask: Operand) {
        let (old, exec) = (Operand::from(to), Operand::from(Reg::EXEC));
        let (op, new, merges) = match mask {
            Operand::ZERO => (Op::s_and_not1_b32, exec, true),
            Operand::ONES => (Op::s_or_b32, exec, true),
            _ => {
                let changes = Inst { merges: true, ..self.make(Op::s_xor_b32, &[old, mask]) };
                self.push(changes);
                (Op::s_xor_b32, self.emit(Op::s_and_b32, &[changes.operands[0], exec]), false)
            }
        };
        self.push(Inst { merges, ..Inst::new(op, &[old, old, new]) });
    }
}
