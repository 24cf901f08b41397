//! Gives a load the value that the round before it stored, in a phi.
//!
//! In `a[i] = a[i - 1] + x`, or in `*sum += a[i]` where the two may overlap, each round would
//! otherwise wait for the last one's store to come back from memory. The store stays, and the load
//! moves before the loop, for the first round. This runs after the vectorizer, which could not take
//! the phi.

use smallvec::SmallVec;
use wyrm_analysis::effects::{always_continues, memory_access};
use wyrm_analysis::{Aliases, Linear, Region, SimpleLoop};
use wyrm_ir::{Access, Dominators, Function, Module, Opcode, Value};

use super::{first_round, small_loops};
use crate::unit::Unit;

/// Each takes a register for the whole loop.
const MAX_CARRIED: usize = 4;
const MAX_WRITES: usize = 8;

struct Carrier<'a> {
    module: &'a Module,
    aliases: &'a Aliases<'a>,
    dominators: &'a Dominators,
    around: SimpleLoop<'a>,
    /// In an order in which they may run, with the address of each plain store.
    writes: SmallVec<[(Value, Option<Linear>); MAX_WRITES]>,
}

pub(crate) fn run(unit: &mut Unit) -> bool {
    let Some(flow) = super::with_preheaders(unit) else { return false };
    let (module, f) = (unit.module, &mut *unit.f);
    let (mut aliases, mut changed) = (None, false);
    for around in small_loops(f, &flow) {
        let insts =
            around.loops.blocks(around.id).iter().flat_map(|&block| f.insts(block)).copied();
        let writes: SmallVec<[_; MAX_WRITES]> =
            insts.filter(|&inst| memory_access(module, f, inst).contains(Access::WRITE)).collect();
        let is_store = |inst| f.opcode(inst) == Opcode::Store && f[inst].is_simple_access();
        if writes.len() > MAX_WRITES || !writes.iter().any(|&write| is_store(write)) {
            continue;
        }
        let address =
            |write: Value| is_store(write).then(|| Linear::of(f, around, f[write].arg(0)));
        let writes = writes.into_iter().map(|write| (write, address(write))).collect();
        let aliases = aliases.get_or_insert_with(|| Aliases::new(module, f));
        let carrier = Carrier { module, aliases, dominators: flow.dominators(), around, writes };
        for (load, store) in carrier.pairs(f) {
            carry(f, around, load, store);
            changed = true;
        }
    }
    if changed {
        f.sweep();
    }
    changed
}

impl Carrier<'_> {
    /// Loads that are sure to run in the first round, each with the store that it reads later.
    fn pairs(&self, f: &Function) -> SmallVec<[(Value, Value); MAX_CARRIED]> {
        let (mut pairs, mut earlier) = (SmallVec::new(), 0);
        for &inst in f.insts(self.around.header()) {
            if pairs.len() == MAX_CARRIED || !always_continues(self.module, f, inst) {
                break;
            } else if self.writes.get(earlier).is_some_and(|write| write.0 == inst) {
                earlier += 1;
            } else if f.opcode(inst) == Opcode::Load && f[inst].is_simple_access() {
                pairs.extend(self.source(f, inst, earlier).map(|store| (inst, store)));
            }
        }
        pairs
    }

    /// The store whose value `load` gets in the next round, after the `earlier` writes of that one.
    fn source(&self, f: &Function, load: Value, earlier: usize) -> Option<Value> {
        let address = Linear::of(f, self.around, f[load].arg(0));
        let stride = address.stride(f, self.around).filter(|stride| stride.factor.is_none())?;
        let index = self.writes.iter().rposition(|(_, target)| {
            target.as_ref().and_then(|target| address.distance_to(target)) == Some(stride.bytes)
        })?;
        let (store, Some(target)) = &self.writes[index] else { return None };
        (f.ty(f[*store].arg(1)) == f.ty(load)
            && !f.ty(load).is_aggregate()
            && self.dominators.dominates(f.block_of(*store), self.around.latch)
            && self.miss(f, &self.writes[index + 1..], *store, target)
            && self.miss(f, &self.writes[..earlier], load, &address))
        .then_some(*store)
    }

    /// Whether none of `writes` touches what `access` does in the same round.
    fn miss(
        &self,
        f: &Function,
        writes: &[(Value, Option<Linear>)],
        access: Value,
        address: &Linear,
    ) -> bool {
        let region = Region::of(self.module, f, access);
        writes.iter().all(|(write, target)| {
            let Some(distance) = target.as_ref().and_then(|target| address.distance_to(target))
            else {
                return !self.aliases.may_write(f, *write, &region);
            };
            let mut written = Region::of(self.module, f, *write);
            written.address = region.address;
            written.address.offset = region.address.offset.wrapping_add(distance);
            !self.aliases.may_overlap(f, &written, &region)
        })
    }
}

fn carry(f: &mut Function, around: SimpleLoop, load: Value, store: Value) {
    let mut first = f[load];
    first.set_arg(0, first_round(f, around, first.arg(0)));
    first.loc = f.out_of_order(first.loc);
    let first = f.create(first);
    f.insert_before_terminator(around.preheader, first);
    let (blocks, values) = ([around.preheader, around.latch], [first, f[store].arg(1)]);
    let phi = f.make_phi(f.ty(load), &blocks, &values).inheriting(&f[load]);
    let phi = f.create(phi);
    f.insert(around.header(), 0, &[phi]);
    f.replace(load, phi);
}
