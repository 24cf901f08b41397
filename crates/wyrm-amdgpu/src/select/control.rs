//! Branches and phis: keeps the execution mask, and the masks of waiting lanes, true to the route.
//!
//! Each phi has a register that its predecessors write just before they branch, and that the phi
//! then copies. No edge needs code of its own, and the allocator merges most of the copies away.

use wyrm_ir::{Opcode, Type, Value};

use super::{Parts, Selector, parts_of, width_of};
use crate::encoding::{Bank, Inst, Op, Operand, Reg};
use crate::mir::branch;

const EXEC: Operand = Operand::Reg(Reg::EXEC);

impl Selector<'_> {
    fn phi_input(&mut self, phi: Value) -> Reg {
        let ty = self.f.ty(phi);
        let is_scalar = ty == Type::I1 || !self.uniformity.is_divergent(phi) && !ty.is_float();
        let bank = if is_scalar { Bank::Scalar } else { Bank::Vector };
        *self.phi_inputs.entry(phi).or_insert_with(|| self.mir.new_reg(bank, width_of(ty)))
    }

    pub(super) fn phi(&mut self, phi: Value) -> Parts {
        let input = self.phi_input(phi);
        parts_of(self.copy_of(&parts_of(input), input.bank))
    }

    fn feed_phis(&mut self, to: u32) {
        let (f, stop) = (self.f, &self.route.stops[to as usize]);
        let others_may_wait = stop.gather.is_some_and(|gather| gather.from <= self.at);
        for phi in f.phis(stop.block) {
            let (input, value) = (self.phi_input(phi), f.incoming_from(phi, self.block()));
            let value = value.expect("a phi covers every predecessor");
            let parts = match f.is_undefined(value) {
                true => std::iter::repeat_n(Operand::Off, input.width.into()).collect(),
                false => self.parts(value),
            };
            match f.ty(phi) {
                Type::I1 if others_may_wait && parts[0] == Operand::Off => {
                    self.merge_mask(input, Operand::ZERO)
                }
                Type::I1 if others_may_wait => self.merge_mask(input, parts[0]),
                _ => self.copy_into(input, &parts),
            }
        }
    }

    /// Takes up the lanes that wait at this stop, and goes on to the next if there are none.
    pub(super) fn gather(&mut self) {
        let stop = &self.route.stops[self.at as usize];
        if let Some((gather, waiting)) = stop.gather.zip(self.mir.blocks[self.at as usize].waiting)
        {
            self.push(Inst::copy(Reg::EXEC, waiting));
            if let Some(next) = stop.next_on_entry.filter(|_| !gather.is_complete) {
                self.push(branch(Op::s_cbranch_execz, next));
            }
        }
    }

    pub(super) fn leave_block(&mut self, terminator: Value) {
        let (f, route) = (self.f, self.route);
        let targets = f.successors(self.block()).iter().map(|&to| route.position[to]);
        let targets: smallvec::SmallVec<[u32; 2]> = targets.collect();
        targets.iter().for_each(|&to| self.feed_phis(to));
        match targets[..] {
            [] if f.opcode(terminator) == Opcode::Ret => {
                self.leave_function(f.operands(terminator))
            }
            [] => self.push(Inst::new(Op::s_endpgm, &[])),
            [yes, no] if self.is_divergent || self.notes_lanes(yes) && self.notes_lanes(no) => {
                let mask = self.word(f[terminator].arg(0));
                self.diverge(mask, [yes, no]);
            }
            [yes, no] => {
                self.set_up_masks(|_| false);
                self.test(f[terminator].arg(0));
                let is_reversed =
                    self.notes_lanes(yes) || yes == self.at + 1 && !self.notes_lanes(no);
                let (op, taken, other) = if is_reversed {
                    (Op::s_cbranch_scc0, no, yes)
                } else {
                    (Op::s_cbranch_scc1, yes, no)
                };
                self.push(branch(op, self.next_toward(taken)));
                self.go_to(other);
            }
            _ => {
                self.set_up_masks(|_| false);
                self.go_to(targets[0]);
            }
        }
    }

    /// The register in which lanes are noted that go to wait at a stop.
    fn noted_in(&self, to: u32) -> Option<Reg> {
        let gather = self.route.stops[to as usize].gather?;
        self.mir.blocks[to as usize].waiting.filter(|_| !gather.is_complete)
    }

    fn notes_lanes(&self, to: u32) -> bool {
        self.noted_in(to).is_some()
    }

    fn gathers(&self, to: u32) -> bool {
        self.route.stops[to as usize].gather.is_some()
    }

    /// Where the wave goes when all of its active lanes go to `to`.
    fn next_toward(&self, to: u32) -> u32 {
        self.route.stops[self.at as usize].next_on_exit.filter(|_| self.gathers(to)).unwrap_or(to)
    }

    fn go_to(&mut self, to: u32) {
        if let Some(waiting) = self.noted_in(to) {
            self.emit_into(waiting, Op::s_or_b32, &[waiting.into(), EXEC]);
        }
        self.push(branch(Op::s_branch, self.next_toward(to)));
    }

    /// Starts the masks that are anchored here, apart from those that the caller sees to.
    fn set_up_masks(&mut self, is_left_out: impl Fn(u32) -> bool) {
        for &to in
            self.route.stops[self.at as usize].anchored.iter().filter(|&&to| !is_left_out(to))
        {
            if let Some(waiting) = self.mir.blocks[to as usize].waiting {
                self.push(Inst::copy(
                    waiting,
                    if self.notes_lanes(to) { Operand::ZERO } else { EXEC },
                ));
            }
        }
    }

    /// The lanes in `mask` go to the first target, and the others to the second.
    fn diverge(&mut self, mask: Operand, targets: [u32; 2]) {
        let stop = &self.route.stops[self.at as usize];
        let staying = (0..2).find(|&side| !self.gathers(targets[side]));
        let is_saved =
            |&&to: &&u32| self.mir.blocks[to as usize].waiting.is_some() && !self.notes_lanes(to);
        let saved = stop.anchored.iter().find(is_saved).copied().filter(|_| staying.is_some());
        let noted = targets.map(|to| self.noted_in(to));
        self.set_up_masks(|to| {
            Some(to) == saved || (0..2).any(|side| targets[side] == to && noted[side].is_some())
        });
        let narrow = [Op::s_and_b32, Op::s_and_not1_b32];
        for side in 0..2 {
            match noted[side] {
                Some(waiting) if stop.anchored.contains(&targets[side]) => {
                    self.emit_into(waiting, narrow[side], &[EXEC, mask])
                }
                Some(waiting) => {
                    let lanes = self.emit(narrow[side], &[EXEC, mask]);
                    self.emit_into(waiting, Op::s_or_b32, &[waiting.into(), lanes]);
                }
                None => {}
            }
        }
        let next = stop.next_on_exit.expect("one side of a divergent branch waits");
        let Some(side) = staying else { return self.push(branch(Op::s_branch, next)) };
        match saved.and_then(|to| self.mir.blocks[to as usize].waiting) {
            Some(waiting) => {
                let op = [Op::s_and_saveexec_b32, Op::s_and_not0_saveexec_b32][side];
                self.keep(Inst::new(op, &[waiting.into(), mask]));
            }
            None => self.emit_into(Reg::EXEC, narrow[side], &[EXEC, mask]),
        }
        if targets[side] <= self.at {
            self.push(branch(Op::s_cbranch_execnz, targets[side]));
            self.push(branch(Op::s_branch, next));
        } else {
            self.push(branch(Op::s_cbranch_execz, next));
        }
    }
}
