//! Packs similar scalar instructions of one block into vector ones (superword-level parallelism).
//!
//! It starts from stores to adjacent addresses, or from a vector that is built lane by lane, and
//! follows the operands upward for as long as the lanes do the same thing. The vector code goes
//! where the last of those instructions was, so the loads and stores in it must be free to move
//! down to there. Each tree looks at a bounded window of the block.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_analysis::effects::always_continues;
use wyrm_analysis::{Address, Aliases, Base, Region};
use wyrm_ir::{
    Access, Block, Builder, Costs, Function, IdVec, Legality, Module, Opcode, Type, UseCounts,
    Value,
};

use super::{insert, lane_operands, shuffle, splat, widened};
use crate::unit::Unit;

/// How far apart, in instructions, the memory accesses of one tree may be.
const WINDOW: u32 = 96;
const MAX_DEPTH: u32 = 10;
/// The most vectors that one tree may have.
const MAX_NODES: usize = 48;

type Lanes = SmallVec<[Value; 8]>;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let Some(costs) = super::costs(unit) else { return false };
    let (module, f) = (unit.module, &mut *unit.f);
    let mut seeds = Vec::new();
    f.blocks().for_each(|block| find_seeds(f, costs, block, &mut seeds));
    if seeds.is_empty() {
        return false;
    }
    let mut positions = IdVec::filled(0, f.value_count());
    for block in f.blocks() {
        f.insts(block).iter().zip(0..).for_each(|(&inst, position)| positions[inst] = position);
    }
    let (aliases, uses, scratch) = (Aliases::new(module, f), f.use_counts(), f.add_block());
    let mut packer =
        Packer { module, costs, aliases, uses, positions, scratch, packed: FxHashMap::default() };
    seeds.iter().for_each(|seed| packer.try_seed(f, seed));
    let changed = !packer.packed.is_empty();
    packer.place(f);
    f.sweep();
    unit.forget_edges();
    changed
}

/// Lane by lane: the stores that would fill one register, or the insertions that build a vector.
fn find_seeds(f: &Function, costs: Costs, block: Block, seeds: &mut Vec<Lanes>) {
    let mut stores = SmallVec::<[_; 16]>::new();
    for &inst in f.insts(block) {
        match f.opcode(inst) {
            Opcode::Store if f[inst].is_simple_access() && costs.is_lane(f.ty(f[inst].arg(1))) => {
                let Address { base, offset } = Address::of(f, f[inst].arg(0));
                let base = match base {
                    Base::Value(value) => (0, value.0),
                    Base::Global(global) => (1, global.0),
                };
                stores.push((base, f.ty(f[inst].arg(1)), offset, inst));
            }
            Opcode::InsertElement if costs.is_lane(f.ty(inst).scalar()) => {
                seeds.extend(insertions(f, inst))
            }
            _ => {}
        }
    }
    stores.sort_unstable_by_key(|&(base, _, offset, inst)| (base, offset, inst));
    let follows = |a: &(_, Type, i64, _), b: &(_, Type, i64, _)| {
        (a.0, a.1) == (b.0, b.1) && b.2.wrapping_sub(a.2) == i64::from(a.1.bits() / 8)
    };
    for run in stores.chunk_by(follows) {
        let lanes = (Legality::VECTOR_BITS / run[0].1.bits()) as usize;
        seeds.extend(
            run.chunks_exact(lanes).map(|group| group.iter().map(|store| store.3).collect()),
        );
    }
}

/// The chain of insertions that ends with `last`, if it sets every lane in order.
fn insertions(f: &Function, last: Value) -> Option<Lanes> {
    let mut chain = Lanes::new();
    let mut link = last;
    for lane in (0..f.ty(last).lanes()).rev() {
        let sets_lane = f.opcode(link) == Opcode::InsertElement
            && f.as_u64(f[link].arg(2)) == Some(lane.into());
        if !sets_lane || f.block_of(link) != f.block_of(last) {
            return None;
        }
        chain.push(link);
        link = f[link].arg(0);
    }
    chain.reverse();
    (chain.len() > 1).then_some(chain)
}

struct Packer<'a> {
    module: &'a Module,
    costs: Costs,
    aliases: Aliases<'a>,
    uses: UseCounts,
    positions: IdVec<Value, u32>,
    /// Where vector code is written until it is accepted.
    scratch: Block,
    /// The code of each accepted tree, by the instruction that it goes before.
    packed: FxHashMap<Value, Vec<Value>>,
}

/// One attempt.
struct Tree<'a> {
    b: Builder<'a>,
    block: Block,
    nodes: Vec<(Lanes, Value)>,
    /// The scalar instructions that have a lane in some vector instruction.
    covered: Vec<Value>,
}

impl Packer<'_> {
    fn try_seed(&mut self, f: &mut Function, seed: &Lanes) {
        let Some(&last) = seed.iter().max_by_key(|&&inst| self.positions[inst]) else { return };
        if seed.iter().any(|&inst| f.opcode(inst).is_dead()) {
            return;
        }
        let (first, block) = (f[seed[0]], f.block_of(last));
        let values: Lanes = seed.iter().map(|&inst| f[inst].arg(1)).collect();
        let mut tree = Tree {
            b: Builder::new(f, self.scratch),
            block,
            nodes: Vec::new(),
            covered: seed.to_vec(),
        };
        tree.b.loc = tree.b[last].loc;
        let vector = tree.pack(self.costs, &values, MAX_DEPTH);
        if first.opcode == Opcode::Store {
            tree.b.store(first.arg(0), vector, first.align());
        }
        let (covered, mut code) = (tree.covered, Vec::new());
        f.take_insts(self.scratch, &mut code);
        let cost: u32 = code.iter().map(|&inst| self.costs.of(f, inst)).sum();
        let constants = code
            .iter()
            .flat_map(|&inst| f.operands(inst))
            .filter(|&&it| f.opcode(it) == Opcode::Composite);
        if cost + constants.map(|&it| self.costs.of_constant(f, it)).sum::<u32>()
            < self.saving(f, seed, &covered)
            && self.can_move(f, &covered, last)
        {
            match first.opcode {
                Opcode::Store => {
                    let earliest = seed.iter().min_by_key(|&&store| self.positions[store]);
                    let next = f.insts(block)[self.positions[last] as usize + 1];
                    f.note_missing_write(first.arg(0), *earliest.unwrap_or(&last), &[next]);
                    seed.iter().for_each(|&store| f.remove(store));
                }
                _ => f.replace(last, vector),
            }
            self.packed.insert(last, code);
        } else {
            code.into_iter().for_each(|inst| f.remove(inst));
        }
    }

    /// The cost of the scalar instructions that nothing would need any more.
    fn saving(&self, f: &Function, seed: &Lanes, covered: &[Value]) -> u32 {
        let mut order = covered.to_vec();
        order.sort_unstable_by_key(|&inst| std::cmp::Reverse(self.positions[inst]));
        order.dedup();
        let mut dead = SmallVec::<[Value; 32]>::new();
        for inst in order {
            let dead_uses =
                dead.iter().flat_map(|&user| f.operands(user)).filter(|&&operand| operand == inst);
            if seed.contains(&inst) || dead_uses.count() as u32 == self.uses[inst] {
                dead.push(inst);
            }
        }
        dead.iter().map(|&inst| self.costs.of(f, inst)).sum()
    }

    /// Whether the loads and stores among `covered` can all be done at `last`, loads first.
    fn can_move(&self, f: &Function, covered: &[Value], last: Value) -> bool {
        let (insts, end) = (f.insts(f.block_of(last)), self.positions[last]);
        covered.iter().filter(|&&inst| matches!(f.opcode(inst), Opcode::Load | Opcode::Store)).all(
            |&access| {
                let (start, is_store) = (self.positions[access], f.opcode(access) == Opcode::Store);
                let region = Region::of(self.module, f, access);
                let conflicts = |&other: &Value| match is_store {
                    true => {
                        !always_continues(self.module, f, other)
                            || self.aliases.may_access(f, other, &region, Access::all())
                    }
                    false => self.aliases.may_write(f, other, &region),
                };
                let is_obstacle = |&other: &Value| match f.opcode(other) {
                    Opcode::Removed | Opcode::Forward => {
                        self.packed.get(&other).is_some_and(|code| code.iter().any(conflicts))
                    }
                    Opcode::Store if covered.contains(&other) => false,
                    _ => conflicts(&other),
                };
                end - start <= WINDOW
                    && !insts[start as usize + 1..=end as usize].iter().any(is_obstacle)
            },
        )
    }

    /// Puts the accepted code in its blocks.
    fn place(self, f: &mut Function) {
        let mut blocks: Vec<Block> = self.packed.keys().map(|&before| f.block_of(before)).collect();
        blocks.sort_unstable();
        blocks.dedup();
        let mut insts = Vec::new();
        for block in blocks {
            f.take_insts(block, &mut insts);
            for inst in &insts {
                self.packed
                    .get(inst)
                    .into_iter()
                    .flatten()
                    .chain([inst])
                    .for_each(|&it| f.push(block, it));
            }
        }
    }
}

impl Tree<'_> {
    fn pack(&mut self, costs: Costs, lanes: &Lanes, depth: u32) -> Value {
        if let Some(&(_, known)) = self.nodes.iter().find(|node| node.0 == *lanes) {
            return known;
        }
        let ty = Type::vector(self.b.ty(lanes[0]), lanes.len() as u32);
        let vector = if lanes.iter().all(|&lane| lane == lanes[0]) {
            splat(&mut self.b, lanes[0], ty.lanes())
        } else {
            let may_grow = depth > 0 && self.nodes.len() < MAX_NODES;
            let packed = may_grow.then(|| self.pack_alike(costs, lanes, ty, depth)).flatten();
            packed.unwrap_or_else(|| self.gather(lanes, ty))
        };
        self.nodes.push((lanes.clone(), vector));
        vector
    }

    fn gather(&mut self, lanes: &Lanes, ty: Type) -> Value {
        let unset = self.b.poison(ty.scalar());
        let constants: Lanes =
            lanes.iter().map(|&lane| if self.b.is_constant(lane) { lane } else { unset }).collect();
        let mut vector = self.b.composite(ty, &constants);
        for (&lane, index) in lanes.iter().zip(0..) {
            if !self.b.is_constant(lane) {
                vector = insert(&mut self.b, vector, lane, index);
            }
        }
        vector
    }

    /// One vector instruction for lanes that all do the same thing.
    fn pack_alike(&mut self, costs: Costs, lanes: &Lanes, ty: Type, depth: u32) -> Option<Value> {
        let (f, mut model) = (&self.b, self.b[lanes[0]]);
        let is_alike = |&lane: &Value| {
            f.block_of(lane) == self.block
                && f.opcode(lane) == model.opcode
                && (model.opcode == Opcode::Load || f[lane].can_merge(&model))
        };
        if !lanes.iter().all(is_alike) {
            return None;
        }
        let vector = match model.opcode {
            Opcode::ExtractElement => {
                let source = model.arg(0);
                let index = |&lane: &Value| {
                    f.as_u64(f[lane].arg(1))
                        .filter(|&at| f[lane].arg(0) == source && at < f.ty(source).lanes().into())
                };
                let indices: Vec<u32> =
                    lanes.iter().map(|lane| Some(index(lane)? as u32)).collect::<Option<_>>()?;
                let is_identity = f.ty(source) == ty && indices.iter().copied().eq(0..ty.lanes());
                if is_identity { source } else { shuffle(&mut self.b, source, indices) }
            }
            Opcode::Load => {
                let first = Address::of(f, model.arg(0));
                let is_next = |(&lane, index): (&Value, i64)| {
                    let Address { base, offset } = Address::of(f, f[lane].arg(0));
                    let distance = index * i64::from(model.ty.bits() / 8);
                    f[lane].is_simple_access()
                        && base == first.base
                        && offset == first.offset.wrapping_add(distance)
                };
                (model.ty != Type::I1 && lanes.iter().zip(0..).all(is_next)).then_some(())?;
                self.b.load(ty, model.arg(0), model.align())
            }
            _ => {
                let (count, first) = (lane_operands(f, lanes[0])?, f.operands(lanes[0]));
                let is_lane = |ty| costs.is_lane(ty) || ty == Type::I1;
                let agrees = |&lane: &Value| {
                    let same_types = first
                        .iter()
                        .zip(f.operands(lane))
                        .all(|(&a, &b)| f.ty(a) == f.ty(b) && is_lane(f.ty(a)));
                    same_types && first[count..] == f.operands(lane)[count..]
                };
                lanes.iter().all(agrees).then_some(())?;
                lanes.iter().for_each(|&lane| model.merge(&f[lane]));
                let operands: Lanes = (self.operand_lanes(lanes, count).iter())
                    .map(|lanes| self.pack(costs, lanes, depth - 1))
                    .collect();
                let vector = widened(&mut self.b, lanes[0], ty, &operands);
                self.b[vector].flags = model.flags;
                vector
            }
        };
        self.covered.extend_from_slice(lanes);
        Some(vector)
    }

    /// The lanes of each operand. Commutative operands are turned to look like the first lane's.
    fn operand_lanes(&self, lanes: &Lanes, count: usize) -> SmallVec<[Lanes; 3]> {
        let f = &self.b;
        let likeness = |a: Value, b: Value| match f.opcode(a) {
            _ if a == b => 3,
            opcode if opcode != f.opcode(b) => 0,
            Opcode::Load => {
                1 + u32::from(Address::of(f, f[a].arg(0)).base == Address::of(f, f[b].arg(0)).base)
            }
            _ => 1,
        };
        let model = f.operands(lanes[0]);
        let mut operands: SmallVec<[Lanes; 3]> = (0..count).map(|_| Lanes::new()).collect();
        for &lane in lanes {
            let own = f.operands(lane);
            let fit = |a: usize, b: usize| likeness(model[0], own[a]) + likeness(model[1], own[b]);
            let swaps = f.opcode(lane).is_commutative() && fit(1, 0) > fit(0, 1);
            operands
                .iter_mut()
                .enumerate()
                .for_each(|(index, lanes)| lanes.push(own[index ^ usize::from(swaps)]));
        }
        operands
    }
}
