//! Plans the plain loads and stores of a block.
//!
//! Accesses at constant distances from one another form a family, and all use the address of the
//! first. Neighbours in a family become one wide transfer, at the place of the first load or the
//! last store, if nothing between them may touch the same bytes. A uniform load goes to the scalar
//! unit if the kernel cannot have written the memory, because the scalar cache would not know.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use wyrm_analysis::effects::memory_access;
use wyrm_analysis::{Aliases, Linear, Region};
use wyrm_ir::target::space;
use wyrm_ir::{Access, Align, Block, Cfg, IdSet, Intrinsic, Opcode, Ordering, Scope, Value};

use super::Selector;
use crate::encoding::Format;

/// How many families an access is compared with, and how many instructions it may move past.
const MAX_FAMILIES: usize = 16;
const MAX_DISTANCE: usize = 160;
/// After this many writes, all global memory counts as written.
const MAX_WRITES: usize = 64;
/// How many elements apart the two addresses of one local access may be.
pub(super) const PAIR_REACH: i64 = 128;

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub value: Value,
    /// From the family's pointer.
    pub offset: i64,
    pub size: i64,
    pub align: Align,
    /// In the block.
    index: usize,
}

/// What one instruction moves.
pub(super) struct Transfer {
    pub format: Format,
    pub is_store: bool,
    pub pointer: Value,
    /// By offset.
    pub members: SmallVec<[Member; 4]>,
    /// The members are in two equal halves, each with an address of its own.
    pub is_pair: bool,
}

impl Transfer {
    pub fn size(&self) -> i64 {
        self.members.iter().map(|member| member.size).sum()
    }
}

pub(super) fn format_of(address_space: u32) -> Option<Format> {
    Some(match address_space {
        space::GENERIC => Format::Flat,
        space::GLOBAL | space::CONSTANT => Format::Global,
        space::LOCAL => Format::Ds,
        space::PRIVATE => Format::Scratch,
        _ => return None,
    })
}

pub(super) struct Planner<'a> {
    aliases: Aliases<'a>,
    /// The loads from global memory that nothing in the kernel can have written before.
    unwritten: IdSet<Value>,
}

impl<'a> Planner<'a> {
    pub fn new(selector: &Selector<'a>, cfg: &Cfg) -> Self {
        let mut planner = Self {
            aliases: Aliases::new(selector.module, selector.f),
            unwritten: IdSet::default(),
        };
        if selector.is_kernel() && selector.options.shared.optimize {
            planner.find_unwritten(selector, cfg);
        }
        planner
    }

    fn find_unwritten(&mut self, selector: &Selector, cfg: &Cfg) {
        let (module, f, loops) = (selector.module, selector.f, selector.loops);
        let outermost =
            |block| std::iter::successors(loops.innermost(block), |&id| loops.parent(id)).last();
        let mut writes = Vec::new();
        let can_poll = f.blocks().flat_map(|block| f.insts(block)).any(|&it| polls(selector, it));
        let is_write = |&&inst: &&Value| writes_global_memory(selector, inst, can_poll);
        for &block in cfg.order() {
            let around = outermost(block);
            if let Some(id) = around.filter(|&id| loops.header(id) == block) {
                writes.extend(
                    loops.blocks(id).iter().flat_map(|&block| f.insts(block)).filter(is_write),
                );
            }
            for inst in f.insts(block) {
                writes.extend(Some(inst).filter(|inst| around.is_none() && is_write(inst)));
                if writes.len() > MAX_WRITES {
                    return;
                } else if f.opcode(*inst) == Opcode::Load
                    && !selector.uniformity.is_divergent(*inst)
                {
                    let region = Region::of(module, f, *inst);
                    let hits = |&write: &Value| match f.opcode(write) {
                        Opcode::AtomicRmw | Opcode::CmpXchg
                            if f[write].access().ordering == Ordering::Monotonic =>
                        {
                            self.aliases.may_overlap(
                                f,
                                &Region::around(f, f[write].arg(0)),
                                &region,
                            )
                        }
                        _ => self.aliases.may_write(f, write, &region),
                    };
                    if !writes.iter().any(hits) {
                        self.unwritten.insert(*inst);
                    }
                }
            }
        }
    }

    /// The transfers that take the place of each plain access, of which there may be none.
    pub fn plan(
        &self,
        selector: &Selector,
        block: Block,
    ) -> FxHashMap<Value, SmallVec<[Transfer; 1]>> {
        let (f, insts) = (selector.f, selector.f.insts(block));
        let mut plan = FxHashMap::<_, SmallVec<_>>::default();
        let mut families: Vec<(Linear, Value)> = Vec::new();
        let mut accesses = Vec::new();
        for (index, &value) in insts.iter().enumerate() {
            let inst = &f[value];
            let is_plain = matches!(inst.opcode, Opcode::Load | Opcode::Store)
                && inst.is_simple_access()
                && selector.parts[value].is_empty();
            let Some(format) =
                is_plain.then(|| format_of(f.ty(inst.arg(0)).address_space())).flatten()
            else {
                continue;
            };
            let (pointer, is_store) = (inst.arg(0), inst.opcode == Opcode::Store);
            let linear = Linear::within(f, &|_| false, pointer);
            let related = |(family, (first, root)): (usize, &(Linear, Value))| {
                let distance =
                    first.distance_to(&linear).filter(|it| it.unsigned_abs() < 1 << 16)?;
                let is_alike = selector.uniformity.is_divergent(*root)
                    == selector.uniformity.is_divergent(pointer)
                    && selector.is_seen_late(*root) == selector.is_seen_late(pointer);
                (f.ty(*root) == f.ty(pointer) && is_alike).then_some((family, distance))
            };
            let found = families.iter().enumerate().rev().take(MAX_FAMILIES).find_map(related);
            let (family, offset) = found.unwrap_or((families.len(), 0));
            families.extend(found.is_none().then_some((linear, pointer)));
            let size = i64::from(f.ty(if is_store { inst.arg(1) } else { value }).bits() / 8);
            let align = inst.align().max(alignment(selector, pointer, 6));
            let format = if !is_store && self.is_scalar(selector, value, align) {
                Format::Smem
            } else {
                format
            };
            accesses
                .push(((family, is_store, format), Member { value, offset, size, align, index }));
            plan.insert(value, SmallVec::new());
        }
        accesses.sort_by_key(|&(kind, member)| (kind, member.offset));
        for group in accesses.chunk_by(|a, b| a.0 == b.0) {
            let (family, is_store, format) = group[0].0;
            let single = |&(_, member): &(_, Member)| Transfer {
                format,
                is_store,
                pointer: families[family].1,
                members: smallvec![member],
                is_pair: false,
            };
            for transfer in self.merge(selector, insts, group.iter().map(single).collect()) {
                plan.entry(insts[place_of(is_store, &transfer.members)])
                    .or_default()
                    .push(transfer);
            }
        }
        plan
    }

    fn is_scalar(&self, selector: &Selector, load: Value, align: Align) -> bool {
        let (f, inst) = (selector.f, &selector.f[load]);
        let never_changes = match f.ty(inst.arg(0)).address_space() {
            space::GLOBAL => {
                self.unwritten.contains(load) || selector.module.notes[inst.notes].invariant_load
            }
            other => other == space::CONSTANT,
        };
        let is_in_one_word = || {
            offset_in_word(selector, inst.arg(0))
                .is_some_and(|offset| 8 * offset + inst.ty.bits() <= 32)
        };
        never_changes
            && !selector.uniformity.is_divergent(load)
            && (align.bytes() >= 4 || is_in_one_word())
    }

    /// Joins transfers of one family and kind, which come in the order of their offsets.
    fn merge(&self, selector: &Selector, insts: &[Value], singles: Vec<Transfer>) -> Vec<Transfer> {
        let mut merged: Vec<Transfer> = Vec::new();
        let mut rest = std::collections::VecDeque::from(singles);
        while let Some(mut transfer) = rest.pop_front() {
            let (mut members, mut taken) = (transfer.members.clone(), 0);
            for (next, count) in rest.iter().map(|next| next.members[0]).zip(1..) {
                let last = members[members.len() - 1];
                members.push(next);
                let size = next.offset + next.size - members[0].offset;
                let most = if transfer.format == Format::Smem { 64 } else { 16 };
                if next.offset != last.offset + last.size
                    || last.size.min(next.size) < 4
                    || size > most
                {
                    break;
                }
                let exists = match transfer.format {
                    Format::Smem => size.count_ones() == 1,
                    Format::Ds => members[0].align.bytes() >= (size as u64).next_power_of_two(),
                    _ => true,
                };
                if exists && self.can_meet(selector, insts, transfer.is_store, &members) {
                    (transfer.members, taken) = (members.clone(), count);
                }
            }
            rest.drain(..taken);
            let partner = merged
                .iter_mut()
                .rev()
                .take(2)
                .find(|first| self.can_pair(selector, insts, first, &transfer));
            match partner {
                Some(first) => {
                    first.members.extend(transfer.members);
                    first.is_pair = true;
                }
                None => merged.push(transfer),
            }
        }
        merged
    }

    fn can_pair(
        &self,
        selector: &Selector,
        insts: &[Value],
        first: &Transfer,
        second: &Transfer,
    ) -> bool {
        let (size, [a, b]) = (first.size(), [first.members[0], second.members[0]]);
        first.format == Format::Ds
            && !first.is_pair
            && matches!(size, 4 | 8)
            && second.size() == size
            && a.align.min(b.align).bytes() >= size as u64
            && (size..size * PAIR_REACH).contains(&(b.offset - a.offset))
            && self.can_meet(
                selector,
                insts,
                first.is_store,
                &[&first.members[..], &second.members].concat(),
            )
    }

    /// Whether all the members can be moved to one place.
    fn can_meet(
        &self,
        selector: &Selector,
        insts: &[Value],
        is_store: bool,
        members: &[Member],
    ) -> bool {
        let (module, f, place) = (selector.module, selector.f, place_of(is_store, members));
        let conflict = if is_store { Access::all() } else { Access::WRITE };
        selector.options.shared.optimize
            && members.iter().all(|member| {
                let passed = &insts[member.index.min(place)..=member.index.max(place)];
                let region = Region::of(module, f, member.value);
                let is_in_the_way = |&inst: &Value| {
                    !f.opcode(inst).is_pure()
                        && members.iter().all(|it| it.value != inst)
                        && self.aliases.may_access(f, inst, &region, conflict)
                };
                passed.len() <= MAX_DISTANCE && !passed.iter().any(is_in_the_way)
            })
    }
}

/// Where in the block a transfer happens.
fn place_of(is_store: bool, members: &[Member]) -> usize {
    let indices = members.iter().map(|member| member.index);
    if is_store { indices.max() } else { indices.min() }.unwrap_or(0)
}

/// Whether `inst` can tell a wave how far the others have come, as taking a lock does.
fn polls(selector: &Selector, inst: Value) -> bool {
    let data = &selector.f[inst];
    selector.uses[inst] > 0
        && match data.opcode {
            Opcode::Load => !data.is_simple_access(),
            opcode => matches!(opcode, Opcode::AtomicRmw | Opcode::CmpXchg),
        }
}

/// Whether `inst` may write global memory, or make visible what code further on has written. Waves
/// that meet only at barriers all come from the same code, unless the kernel `can_poll`.
fn writes_global_memory(selector: &Selector, inst: Value, can_poll: bool) -> bool {
    let (f, data) = (selector.f, &selector.f[inst]);
    match data.opcode {
        Opcode::Fence => can_poll || data.scope() > Scope::Workgroup,
        Opcode::Intrinsic => false,
        Opcode::Load | Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg
            if space::are_disjoint(f.ty(data.arg(0)).address_space(), space::GLOBAL) =>
        {
            polls(selector, inst) && data.access().acquires()
        }
        _ => memory_access(selector.module, f, inst).contains(Access::WRITE),
    }
}

/// What the making of a pointer shows about its alignment.
fn alignment(selector: &Selector, pointer: Value, depth: u32) -> Align {
    let (module, inst) = (selector.module, &selector.f[pointer]);
    match inst.opcode {
        Opcode::Global if let Some((id, offset)) = inst.global() => {
            match selector.survey.local_addresses.get(&id) {
                Some(&address) => {
                    Align::at_least(16).at_offset(address.into()).at_offset(offset as u64)
                }
                None => module.globals[id].align.unwrap_or_default().at_offset(offset as u64),
            }
        }
        Opcode::Param => module.signatures[selector.f.signature].params[inst.index() as usize]
            .attrs
            .align
            .unwrap_or_default(),
        Opcode::PtrAdd if depth > 0 => {
            let step =
                selector.maximum(inst.arg(1)).trailing_zeros() + inst.scale().trailing_zeros();
            alignment(selector, inst.arg(0), depth - 1).min(Align::from_log2(step.min(8) as u8))
        }
        _ => match inst.intrinsic() {
            Some(
                Intrinsic::AmdDispatchPtr | Intrinsic::AmdImplicitArgPtr | Intrinsic::AmdKernargPtr,
            ) => Align::at_least(4),
            _ => Align::BYTE,
        },
    }
}

/// How many bytes past a multiple of four a pointer is, if that is known.
pub(super) fn offset_in_word(selector: &Selector, pointer: Value) -> Option<u32> {
    let address = wyrm_analysis::Address::of(selector.f, pointer);
    let wyrm_analysis::Base::Value(base) = address.base else { return None };
    (alignment(selector, base, 6).bytes() >= 4).then_some(address.offset as u32 % 4)
}
