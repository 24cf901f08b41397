//! Keeps in a register a memory location that a loop stores to.
//!
//! The location is loaded once before the loop and stored once after it. That takes a store that
//! is sure to run, so that no thread sees a write that the program did not make, and no other
//! access in the loop that could overlap. The accesses are pointed at a new stack slot, which SROA
//! then turns into SSA values.

use wyrm_analysis::Region;
use wyrm_analysis::effects::memory_access;
use wyrm_ir::{Access, Align, Block, Function, IdSet, Inst, Opcode, Type, Value};

use super::hoist::Survey;
use crate::cfg::graph::{Graph, distinct};
use crate::unit::{Flow, Unit};

const MAX_ACCESSES: usize = 96;
const MAX_EXITS: usize = 4;
/// More would leave too few registers for the rest of the loop.
const MAX_LOCATIONS: usize = 6;

pub(super) struct Promotion {
    preheader: Block,
    exits: Vec<(Block, Block)>,
    /// For each location, a store that is sure to run, and all of its accesses.
    locations: Vec<(Value, Vec<Value>)>,
}

pub(super) fn plan(survey: &Survey, f: &Function) -> Option<Promotion> {
    let Survey { module, loops, id, .. } = *survey;
    let is_outside = |f: &Function, value| !survey.contains(f.block_of(f.resolve(value)));
    let is_candidate = |f: &Function, store: Value| {
        f.opcode(store) == Opcode::Store && f[store].is_simple_access() && {
            let address = f.resolve(f[store].arg(0));
            let is_offset = f.opcode(address) == Opcode::PtrAdd
                && f.operands(address).iter().all(|&operand| is_outside(f, operand));
            (is_offset || is_outside(f, address)) && survey.always_reaches(f.block_of(store))
        }
    };
    if !survey.is_steady || !survey.writes.iter().any(|&w| is_candidate(f, w)) {
        return None;
    }
    let blocks = loops.blocks(id);
    let accesses: Vec<Value> = (blocks.iter().flat_map(|&block| f.insts(block)).copied())
        .filter(|&inst| !memory_access(module, f, inst).is_empty())
        .collect();
    let exits: Vec<_> = (blocks.iter())
        .flat_map(|&from| distinct(f.successors(from)).into_iter().map(move |to| (from, to)))
        .filter(|&(_, to)| !survey.contains(to))
        .collect();
    let can_split =
        |&(from, _): &_| matches!(f.opcode(f.terminator(from)), Opcode::Branch | Opcode::Switch);
    if accesses.len() > MAX_ACCESSES || exits.len() > MAX_EXITS || !exits.iter().all(can_split) {
        return None;
    }
    let (mut locations, mut taken) = (Vec::new(), IdSet::default());
    for &store in &survey.writes {
        if locations.len() < MAX_LOCATIONS
            && !taken.contains(store)
            && is_candidate(f, store)
            && let Some(own) = accesses_of(survey, f, store, &accesses)
        {
            own.iter().for_each(|&access| _ = taken.insert(access));
            locations.push((store, own));
        }
    }
    (!locations.is_empty()).then_some(Promotion { preheader: survey.preheader, exits, locations })
}

/// The accesses that may overlap `store`, if all are plain ones of the same address and type.
fn accesses_of(survey: &Survey, f: &Function, store: Value, all: &[Value]) -> Option<Vec<Value>> {
    let (region, ty) = (Region::of(survey.module, f, store), f.ty(f[store].arg(1)));
    let is_same = |access: Value| {
        let inst = &f[access];
        let accessed = match inst.opcode {
            Opcode::Load => inst.ty,
            Opcode::Store => f.ty(inst.arg(1)),
            _ => return false,
        };
        let other = Region::of(survey.module, f, access);
        accessed == ty
            && inst.is_simple_access()
            && (other.address, other.notes) == (region.address, region.notes)
    };
    let overlapping =
        all.iter().filter(|&&access| survey.aliases.may_access(f, access, &region, Access::all()));
    overlapping.map(|&access| (is_same(access) && !ty.is_aggregate()).then_some(access)).collect()
}

pub(super) fn apply(unit: &mut Unit, flow: &Flow, promotions: Vec<Promotion>) {
    let mut g = Graph::new(unit.f, &flow.cfg);
    let mut slots = Vec::new();
    for Promotion { preheader, exits, locations } in promotions {
        let exits: Vec<Block> = exits.into_iter().map(|(from, to)| g.gather(&[from], to)).collect();
        for (store, accesses) in locations {
            let (store, ty) = (g[store], g.ty(g[store].arg(1)));
            let size = g.int(Type::I64, unit.module.types.alloc_size(ty) as i64);
            let slot = g.create(Inst::alloca_as(
                unit.module.target.arch.stack_pointer(),
                size,
                unit.module.types.align(ty),
            ));
            slots.push(slot);
            let mut address = store.arg(0);
            // An offset that was left in the loop is worked out again before it.
            if g.opcode(address) == Opcode::PtrAdd {
                let offset = g[address];
                address = emit(&mut g, preheader, offset);
            }
            let like_store = |mut inst: Inst| {
                inst.notes = store.notes;
                inst.inheriting(&store)
            };
            let before =
                emit(&mut g, preheader, like_store(Inst::load(ty, address, store.align())));
            emit(&mut g, preheader, Inst::store(slot, before, Align::BYTE).at(store.loc));
            accesses.into_iter().for_each(|access| g[access].set_arg(0, slot));
            for &exit in &exits {
                let after = emit(&mut g, exit, Inst::load(ty, slot, Align::BYTE).at(store.loc));
                emit(&mut g, exit, like_store(Inst::store(address, after, store.align())));
            }
            let ends: Vec<Value> = exits.iter().map(|&exit| g.terminator(exit)).collect();
            g.note_missing_write(address, before, &ends);
        }
    }
    g.insert(Block::ENTRY, 0, &slots);
    unit.forget_edges();
}

fn emit(f: &mut Function, block: Block, inst: Inst) -> Value {
    let loc = f.out_of_order(inst.loc);
    let value = f.create(inst.at(loc));
    f.insert_before_terminator(block, value);
    value
}
