//! Loads and stores.

use smallvec::SmallVec;
use wyrm_ir::{Opcode, Value};

use super::accesses::{PAIR_REACH, Transfer, offset_in_word};
use super::address::Address;
use super::build::split;
use super::{Parts, Selector};
use crate::encoding::{Bank, Format, Inst, Op, Operand};

/// The offsets below this fit in an instruction.
pub(super) fn room_of(format: Format) -> i64 {
    match format {
        Format::Smem => 1 << 20,
        Format::Ds => 1 << 16,
        _ => 1 << 12,
    }
}

impl Selector<'_> {
    pub(super) fn find_signed_loads(&mut self) {
        let f = self.f;
        for source in
            f.values().filter(|&value| f.opcode(value) == Opcode::SExt).map(|value| f[value].arg(0))
        {
            if f.opcode(source) == Opcode::Load
                && f.ty(source).bits() < 32
                && self.uses[source] == 1
            {
                self.signed_loads.insert(source);
            }
        }
    }

    /// Whether a narrow load by the vector unit extends its result in this way.
    pub(super) fn loads_exactly(&self, load: Value, is_signed: bool) -> bool {
        self.signed_loads.contains(load) == is_signed
    }

    /// An instruction that is not in the block yet. The data goes between the parts of the address.
    pub(super) fn access(&mut self, op: Op, address: Address, data: &[Operand]) -> Inst {
        let mut sources = SmallVec::<[Operand; 3]>::from_slice(&[address.lanes]);
        sources.extend_from_slice(data);
        sources.extend(
            (!matches!(op.row().format, Format::Ds | Format::Flat)).then_some(address.base),
        );
        self.make(op, &sources).with_offset(address.offset)
    }

    pub(super) fn transfer(&mut self, transfer: &Transfer) {
        let &Transfer { format, is_store, pointer, ref members, is_pair } = transfer;
        let (first, size, f) = (members[0], transfer.size(), self.f);
        let stored = members.iter().filter(|_| is_store).map(|member| f[member.value].arg(1));
        let data: SmallVec<[Operand; 4]> = stored.flat_map(|value| self.parts(value)).collect();
        let mut skipped = 0;
        let inst = if is_pair || format == Format::Ds && size == 8 && first.align.bytes() == 4 {
            self.pair(transfer, &data)
        } else {
            if format == Format::Smem && first.align.bytes() < 4 {
                skipped = offset_in_word(self, f[first.value].arg(0)).unwrap_or(0);
            }
            let mut address =
                self.address(format, pointer, first.offset - i64::from(skipped), room_of(format));
            if format == Format::Smem && address.offset % 4 != 0 {
                // The low bits of the base and of the offset are dropped before they are added.
                let base = self.moved(&split(address.lanes, 2), address.offset.into());
                (address.lanes, address.offset) = (self.join(&base), 0);
            }
            let data = is_store.then(|| self.join_in(Bank::Vector, &data));
            let op = Op::mover(format, is_store, size, self.signed_loads.contains(first.value));
            self.access(op, address, data.as_slice())
        };
        self.push(inst);
        let mut words = inst.written().flat_map(super::parts_of);
        for member in members.iter().filter(|_| !is_store) {
            let mut parts: Parts =
                words.by_ref().take((member.size as usize).div_ceil(4)).collect();
            parts[0] = self.operate(Opcode::LShr, parts[0], (8 * skipped).into());
            self.define(member.value, parts);
        }
    }

    /// A local access with two addresses.
    fn pair(&mut self, transfer: &Transfer, data: &[Operand]) -> Inst {
        let (first, element) = (transfer.members[0], transfer.size() / 2);
        let mut sizes = 0;
        let second = transfer.members.iter().find(|member| {
            sizes += member.size;
            sizes > element
        });
        let apart =
            second.filter(|_| transfer.is_pair).map_or(4, |second| second.offset - first.offset);
        let mut address =
            self.address(Format::Ds, transfer.pointer, first.offset, element * PAIR_REACH);
        let misplaced = i64::from(address.offset) % element;
        if misplaced != 0 {
            self.is_divergent = true;
            address.lanes = self.moved(&[address.lanes], misplaced)[0];
        }
        let start = i64::from(address.offset) / element;
        address.offset = (start | (start + apart / element) << 8) as i32;
        let op = match (transfer.is_store, element) {
            (true, 4) => Op::ds_store_2addr_b32,
            (true, _) => Op::ds_store_2addr_b64,
            (false, 4) => Op::ds_load_2addr_b32,
            (false, _) => Op::ds_load_2addr_b64,
        };
        let halves: Parts = data
            .chunks(element as usize / 4)
            .map(|half| self.join_in(Bank::Vector, half))
            .collect();
        self.access(op, address, &halves)
    }
}
