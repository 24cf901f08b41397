//! Makes a choice between two values of a load through a choice between their addresses.
//!
//! `std::min` and its kin return a reference, so their arguments seem to need a place in memory. Once
//! the load has moved to each address, it is often known already, and a stack object can become a
//! register. Nothing new is read, except from the stack.

use smallvec::SmallVec;
use wyrm_analysis::{Address, Base, Region, is_dereferenceable};
use wyrm_ir::{Block, Flags, Inst, NotesId, Opcode, Type, Value};

use super::Simplifier;

/// How many selects deep the addresses may lie.
const MAX_SELECTS: u32 = 3;

/// A load without its base address and its notes, which hold only for the address that is chosen.
#[derive(Clone, Copy)]
struct Access {
    load: Inst,
    offset: i64,
}

impl Simplifier<'_> {
    pub(super) fn load_of_choice(&mut self, load: &Inst, region: &Region) -> Option<Value> {
        let Address { base: Base::Value(choice), offset } = region.address else { return None };
        let opcode = self.f.opcode(choice);
        if !matches!(opcode, Opcode::Select | Opcode::Phi) || load.ty.is_aggregate() {
            return None;
        }
        let mut access = Access { load: *load, offset };
        access.load.notes = NotesId::NONE;
        if opcode == Opcode::Phi {
            return self.load_of_phi(choice, access, region);
        }
        self.is_at_hand(choice, access, MAX_SELECTS).then_some(())?;
        rule!(self, "load-select", self.load_here(choice, access, MAX_SELECTS))
    }

    /// Jump threading leaves phis of one address that each predecessor has worked out for itself.
    pub(super) fn common_address(&mut self, phi: Value) -> Option<Value> {
        let mut addresses = self.f.operands(phi).iter().map(|&it| Address::of(self.f, it));
        let first @ Address { base: Base::Value(base), offset } = addresses.next()? else {
            return None;
        };
        let home = self.f.block_of(base);
        let is_above = home == Block::NONE
            || home != self.block && self.dominators.dominates(home, self.block);
        let idom = self.dominators.parent(self.block)?;
        (is_above && !self.f.opcode(base).is_terminator() && addresses.all(|it| it == first))
            .then_some(())?;
        // This block's phis are still to come, so the address goes where its branches start.
        rule!(self, "phi-address", {
            let offset = self.f.int(Type::I64, offset);
            let address = self.f.create(
                Inst::ptr_add(Type::PTR, base, offset, 1).at(self.f[self.f.terminator(idom)].loc),
            );
            self.f.insert_before_terminator(idom, address);
            address
        })
    }

    fn region_at(&self, pointer: Value, access: Access) -> Region {
        let mut address = Address::of(self.f, pointer);
        address.offset = address.offset.wrapping_add(access.offset);
        Region {
            address,
            size: Some(self.module.types.store_size(access.load.ty)),
            notes: NotesId::NONE,
        }
    }

    fn is_on_stack(&self, region: &Region) -> bool {
        matches!(region.address.base, Base::Value(object) if self.f.opcode(object) == Opcode::Alloca
        && self.f.block_of(object) == Block::ENTRY
        && u64::try_from(region.address.offset).ok().zip(region.size).is_some_and(|(start, size)| {
            is_dereferenceable(self.module, self.f, object, start + size, wyrm_ir::Align::BYTE)
        }))
    }

    fn is_at_hand(&mut self, pointer: Value, access: Access, depth: u32) -> bool {
        let pointer = self.f.resolve(pointer);
        if self.f.opcode(pointer) == Opcode::Select && depth > 0 {
            return self.f[pointer].args::<3>()[1..]
                .iter()
                .all(|&it| self.is_at_hand(it, access, depth - 1));
        }
        let region = self.region_at(pointer, access);
        self.is_on_stack(&region) || self.known_here(&region, access.load.ty).is_some()
    }

    fn load_here(&mut self, pointer: Value, access: Access, depth: u32) -> Value {
        let pointer = self.f.resolve(pointer);
        if self.f.opcode(pointer) == Opcode::Select && depth > 0 {
            let [condition, a, b] = self.f[pointer].args();
            let [a, b] = [a, b].map(|it| self.load_here(it, access, depth - 1));
            return self.select(self.f.resolve(condition), a, b);
        }
        if let Some(value) = self.known_here(&self.region_at(pointer, access), access.load.ty) {
            return self.reuse(value, &access.load);
        }
        let offset = self.f.int(Type::I64, access.offset);
        let address = self.ptr_add(Flags::empty(), pointer, offset, 1);
        self.emit_load(Inst::load(access.load.ty, address, wyrm_ir::Align::BYTE))
    }

    fn load_of_phi(&mut self, phi: Value, access: Access, region: &Region) -> Option<Value> {
        (self.f.block_of(phi) == self.block && self.sees_what_predecessors_leave(region))
            .then_some(())?;
        let (predecessors, ty) = (self.cfg.predecessors(self.block), access.load.ty);
        let mut sources = SmallVec::<[_; 4]>::new();
        for &from in predecessors {
            let pointer = self.f.resolve(self.f.incoming_from(phi, from)?);
            let region = self.region_at(pointer, access);
            let known = self.known_at_end(from, &region, ty);
            let can_load =
                self.is_on_stack(&region) && !self.f.opcode(self.f.terminator(from)).is_call();
            sources.push((known.is_some() || can_load).then_some((from, pointer, known))?);
        }
        rule!(self, "load-address-phi", {
            let value = |(from, pointer, known): (_, _, Option<Value>)| {
                known.unwrap_or_else(|| {
                    let offset = self.f.int(Type::I64, access.offset);
                    let address = self.f.create(
                        Inst::ptr_add(self.f.ty(pointer), pointer, offset, 1).at(access.load.loc),
                    );
                    let load = self
                        .f
                        .create(Inst::load(ty, address, wyrm_ir::Align::BYTE).at(access.load.loc));
                    self.f.insert_before_terminator(from, address);
                    self.f.insert_before_terminator(from, load);
                    load
                })
            };
            let values: SmallVec<[Value; 4]> = sources.into_iter().map(value).collect();
            self.phi_for_load(&values, &access.load)
        })
    }
}
