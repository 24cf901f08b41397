//! Loads and stores at any offset, pairs of them, and the loops of atomic operations.

use wyrm_codegen::code::Step;
use wyrm_codegen::mir::InstId;
use wyrm_codegen::registers::Reg;

use super::Writer;
use crate::abi::{SCRATCH, SECOND_SCRATCH, ZR, is_vector, number};
use crate::encoding::{Condition, Extend, Form};
use crate::op::{Exclusive, Op, Test, Transfer};

#[derive(Clone, Copy)]
pub struct Access {
    pub kind: Transfer,
    pub size: u8,
    pub data: Reg,
    pub base: Reg,
    pub offset: i64,
}

impl Access {
    /// With a scaled offset, with an unscaled one, with an index, and as a pair.
    fn forms(self) -> [Form; 4] {
        use Form::*;
        match (self.kind, is_vector(self.data)) {
            (Transfer::LoadSigned, _) => [Ldrs, LdrsUnscaled, LdrsIndexed, Ldp],
            (Transfer::Load, false) => [Ldr, LdrUnscaled, LdrIndexed, Ldp],
            (Transfer::Load, true) => [LdrV, LdrVUnscaled, LdrVIndexed, LdpV],
            (_, false) => [Str, StrUnscaled, StrIndexed, Stp],
            (_, true) => [StrV, StrVUnscaled, StrVIndexed, StpV],
        }
    }

    /// Whether the offset is a multiple of the size, by a factor in this range.
    fn counts_within(self, range: std::ops::Range<i64>) -> bool {
        self.offset.trailing_zeros() >= self.size.into()
            && range.contains(&(self.offset >> self.size))
    }

    /// This access and the next, the lower first, if one instruction does both.
    fn paired_with(self, next: Self) -> Option<[Self; 2]> {
        let [low, high] = if self.offset < next.offset { [self, next] } else { [next, self] };
        let is_signed = self.kind == Transfer::LoadSigned;
        let is_dependent =
            self.kind == Transfer::Load && [next.data, next.base].contains(&self.data);
        let are_alike =
            (self.forms(), self.size, self.base) == (next.forms(), next.size, next.base);
        (are_alike
            && self.size >= 2
            && !is_signed
            && !is_dependent
            && high.offset - low.offset == 1 << self.size
            && low.counts_within(-64..64))
        .then_some([low, high])
    }
}

impl Writer<'_, '_> {
    /// Writes two accesses as one instruction, if there is one.
    pub(super) fn try_pair(&mut self, first: Access, second: Access) -> bool {
        let Some([low, high]) = first.paired_with(second) else { return false };
        let [first, second, base] = [low.data, high.data, low.base].map(number);
        self.put(low.forms()[3], low.size, [first, second, base, low.offset as i32]);
        true
    }

    pub(super) fn access(&mut self, access: Access) {
        let [scaled, unscaled, ..] = access.forms();
        let args = [number(access.data), number(access.base), access.offset as i32];
        if access.counts_within(0..4096) {
            self.put(scaled, access.size, args);
        } else if (-256..256).contains(&access.offset) {
            self.put(unscaled, access.size, args);
        } else {
            let rest = Access { base: SCRATCH, offset: access.offset & 0xfff, ..access };
            let rest =
                if rest.counts_within(0..4096) { rest } else { Access { offset: 0, ..rest } };
            self.add_offset(SCRATCH, access.base, access.offset - rest.offset);
            self.access(rest);
        }
    }

    pub(super) fn access_indexed(&mut self, access: Access, index: i32) {
        self.put(access.forms()[2], access.size, [number(access.data), number(access.base), index]);
    }

    /// The load or store that a step does without an index, and whether it may be half of a pair.
    pub(super) fn access_of(&self, step: Step) -> Option<(Access, bool)> {
        let in_slot = |kind, data, slot| {
            let (base, offset) = self.geometry.local(self.function.frame.slots[slot]);
            Some((Access { kind, size: 3 + u8::from(is_vector(data)), data, base, offset }, true))
        };
        match step {
            Step::Spill { from, to } => in_slot(Transfer::Store, from, to),
            Step::Reload { from, to } => in_slot(Transfer::Load, to, from),
            Step::Inst(inst)
                if let Op::Access { kind, size, anchor, offset, index: None, may_pair } =
                    self.op(inst) =>
            {
                let (data, base) = self.data_and_base(inst, kind);
                let (base, start) = anchor.map_or((base, 0), |anchor| self.locate(anchor));
                Some((
                    Access { kind, size, data, base, offset: start + i64::from(offset) },
                    may_pair,
                ))
            }
            _ => None,
        }
    }

    pub(super) fn data_and_base(&self, inst: InstId, kind: Transfer) -> (Reg, Reg) {
        let reg = self.registers(inst);
        if kind == Transfer::StoreZero { (ZR, reg(0)) } else { (reg(0), reg(1)) }
    }

    pub(super) fn update(&mut self, form: Option<Form>, exclusive: Exclusive, registers: [Reg; 3]) {
        let ([old, address, mut new], again) = (registers.map(number), self.chunk.new_label());
        self.chunk.bind(again);
        self.put(exclusive.load, exclusive.size, [old, address]);
        if let Some(form) = form {
            let operand = std::mem::replace(&mut new, number(SECOND_SCRATCH));
            self.put(form, 3, [new, old, operand]);
        }
        self.put(exclusive.store, exclusive.size, [number(SCRATCH), new, address]);
        self.branch_nearby(Test::Zero(2, false), SCRATCH, again);
    }

    pub(super) fn compare_and_swap(&mut self, exclusive: Exclusive, registers: [Reg; 4]) {
        let ([old, address, expected, new], size) = (registers.map(number), exclusive.size);
        let (again, done) = (self.chunk.new_label(), self.chunk.new_label());
        self.chunk.bind(again);
        self.put(exclusive.load, size, [old, address]);
        self.put(
            Form::CmpExt,
            size.max(2),
            [old, expected + Extend { size, is_signed: false }.by(0)],
        );
        self.branch_nearby(Test::Flags(Condition::Ne), ZR, done);
        self.put(exclusive.store, size, [number(SCRATCH), new, address]);
        self.branch_nearby(Test::Zero(2, false), SCRATCH, again);
        self.chunk.bind(done);
    }
}
