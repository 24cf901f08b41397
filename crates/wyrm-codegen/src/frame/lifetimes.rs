//! Finds from lifetime markers which stack objects are never in use together, and can share memory.
//!
//! From each start marker we follow the control flow until an end marker. Two objects clash if one
//! may be alive where the other starts. That both may be alive in some block says nothing: the
//! clean-up code of C++ and Rust is reached from every scope of a function.

use wyrm_ir::{Block, Grouped, Id, IdVec, Intrinsic, Opcode, Value};

use super::{ObjectId, Stack};
use crate::context::Context;

/// The edges that may be followed and the clashes that may be noted, for each block and each start.
const BUDGET: usize = 64;

#[derive(Clone, Copy, Default)]
struct Marker {
    block: Block,
    /// How many start markers of any object come before it, in reverse postorder.
    position: usize,
    is_start: bool,
}

struct Markers {
    /// In order.
    of_object: Grouped<ObjectId, Marker>,
    /// The object of each start marker.
    starts: Vec<ObjectId>,
    /// The positions at which each block starts and ends.
    spans: IdVec<Block, (usize, usize)>,
}

/// For each object, the index of the one whose memory it uses.
pub fn groups(context: &Context<'_>, stack: &Stack) -> Vec<usize> {
    let mut groups: Vec<usize> = (0..stack.objects.len()).collect();
    let may_share = groups.len() > 1 && context.optimize && !context.returns_twice;
    let Some(markers) = may_share.then(|| Markers::find(context, stack)).flatten() else {
        return groups;
    };
    let (tenants, clashes) = markers.clashes(context, stack);
    // Objects share memory only with others of about their size, so little of it is wasted.
    let mut leaders: [Vec<usize>; 22] = Default::default();
    let mut ruled_out_for = vec![None; groups.len()];
    for object in tenants {
        for &other in &clashes[object] {
            ruled_out_for[groups[other.index()]] = Some(object);
        }
        let leaders = &mut leaders[(stack.objects[object].size | 1).ilog2() as usize / 3];
        match leaders.iter().find(|&&leader| ruled_out_for[leader] != Some(object)) {
            Some(&leader) => groups[object.index()] = leader,
            None => leaders.push(object.index()),
        }
    }
    groups
}

impl Markers {
    /// `None` if some marker's object cannot be told.
    fn find(context: &Context<'_>, stack: &Stack) -> Option<Self> {
        let f = context.function;
        let mut object_of = IdVec::<Value, Option<ObjectId>>::default();
        for (id, object) in stack.objects.iter() {
            object.alloca.inspect(|&alloca| *object_of.entry(alloca) = Some(id));
        }
        let mut spans = IdVec::filled((0, 0), f.block_count());
        let (mut markers, mut starts) = (Vec::new(), Vec::new());
        for &block in context.flow.cfg.order() {
            let first = starts.len();
            for &inst in f.insts(block) {
                let Some(marker) = f[inst].intrinsic().filter(|it| it.is_lifetime_marker()) else {
                    continue;
                };
                let pointer = f[inst].arg(0);
                if f.opcode(pointer) != Opcode::Alloca && !f.is_constant(pointer) {
                    return None;
                } else if let Some(&Some(object)) = object_of.get(pointer) {
                    let is_start = marker == Intrinsic::LifetimeStart;
                    markers.push((object, Marker { block, position: starts.len(), is_start }));
                    starts.extend(is_start.then_some(object));
                }
            }
            spans[block] = (first, starts.len());
        }
        Some(Self { of_object: Grouped::new(stack.objects.len(), &markers), starts, spans })
    }

    /// The objects whose whole lives are known, and what each of them clashes with.
    fn clashes(
        &self,
        context: &Context<'_>,
        stack: &Stack,
    ) -> (Vec<ObjectId>, Grouped<ObjectId, ObjectId>) {
        let f = context.function;
        let mut budget = BUDGET * (f.block_count() + self.starts.len());
        let (mut tenants, mut pairs) = (Vec::new(), Vec::new());
        // For each block, the last object that entered it alive.
        let mut entered = IdVec::<Block, Option<ObjectId>>::filled(None, f.block_count());
        // And the last that has a marker in it, with the position of its first one there.
        let mut marked = IdVec::<Block, Option<(ObjectId, usize)>>::filled(None, f.block_count());
        let mut pending = Vec::new();
        for object in
            stack.objects.ids().filter(|&it| self.of_object[it].iter().any(|it| it.is_start))
        {
            let mut live_through = |from: usize, to: usize| {
                let Some(rest) = budget.checked_sub(1 + to - from) else { return false };
                budget = rest;
                pairs.extend(
                    self.starts[from..to].iter().flat_map(|&it| [(object, it), (it, object)]),
                );
                true
            };
            let mut is_known = true;
            pending.clear();
            for in_block in self.of_object[object].chunk_by(|a, b| a.block == b.block) {
                let block = in_block[0].block;
                marked[block] = Some((object, in_block[0].position));
                for (index, start) in in_block.iter().enumerate().filter(|it| it.1.is_start) {
                    let next = in_block.get(index + 1);
                    is_known &= live_through(
                        start.position + 1,
                        next.map_or(self.spans[block].1, |it| it.position),
                    );
                    pending.extend(next.is_none().then_some(block));
                }
            }
            // Each pending block is one that the object leaves alive.
            while is_known && let Some(block) = pending.pop() {
                for &next in f.successors(block) {
                    let (first, last) = self.spans[next];
                    let end = match marked[next] {
                        _ if entered[next].replace(object) == Some(object) => first,
                        Some((owner, position)) if owner == object => position,
                        _ => {
                            pending.push(next);
                            last
                        }
                    };
                    is_known &= live_through(first, end);
                }
            }
            tenants.extend(is_known.then_some(object));
        }
        (tenants, Grouped::new(stack.objects.len(), &pairs))
    }
}
