//! Runs several iterations of a loop at once.
//!
//! It takes innermost loops of one block, or that [`flatten`] can make one block of, whose trip
//! count can be worked out on entry, and whose accesses each walk through memory in constant steps.
//! The original loop stays, for the last few iterations and for when a check fails:
//!
//! ```text
//! preheader:  enough iterations, and no overlap?  no: resume
//! vector:     `lanes` iterations at a time
//! middle:     finished?  yes: exit
//! resume:     the original loop, from where the vector loop stopped
//! ```

mod checks;
mod flatten;
mod interleave;
mod reduction;
mod remarks;
pub(crate) mod shape;
mod widen;

use rustc_hash::FxHashMap;
use wyrm_analysis::Aliases;
use wyrm_ir::{Block, Costs, Function, IdVec, IntPredicate, Legality, Opcode, Value};

use self::checks::Conflicts;
use self::flatten::Flattened;
use self::remarks::Obstacle;
use self::shape::Shape;
use self::widen::{Replacements, Widener};
use crate::loops::unroll::is_forbidden;
use crate::loops::{preheader, small_loops, with_preheaders};
use crate::unit::Unit;

/// A loop of at most this many instructions is given two registers' worth of lanes.
const INTERLEAVED_SIZE: usize = 20;

pub(crate) fn run(unit: &mut Unit) -> bool {
    if !unit.flow().has_cycle() {
        return false;
    }
    let Some(costs) = super::costs(unit) else {
        let flow = unit.flow();
        unit.remarks().inspect(|it| it.on_wrong_level(unit.f, &flow));
        return false;
    };
    flatten_loops(unit, costs) | vectorize_loops(unit, costs)
}

/// Makes one block of each loop that could then be vectorized.
fn flatten_loops(unit: &mut Unit, costs: Costs) -> bool {
    let Some(flow) = with_preheaders(unit) else { return false };
    let remarks = unit.remarks();
    let (module, f, loops) = (unit.module, &mut *unit.f, flow.loops());
    let mut candidates = small_loops(f, &flow);
    candidates.retain(|&around| flatten::is_possible(f, flow.dominators(), around));
    remarks.inspect(|it| it.on_unlikely_loops(f, &flow, &candidates));
    if candidates.is_empty() {
        return false;
    }
    let stays_inside = |user, home| loops.innermost(home) == loops.innermost(user);
    let (aliases, mut escaping) = (Aliases::new(module, f), used_beyond(f, stays_inside));
    let mut accepted = Vec::new();
    for around in candidates {
        let flat = Flattened::new(f, flow.dominators(), around);
        escaping.resize(f.value_count(), false);
        flat.copies.iter().for_each(|&(value, copy)| escaping[copy] |= escaping[value]);
        let pays = Shape::of(f, flat.block, around.preheader, &escaping).and_then(|shape| {
            let lanes = lanes(f, costs, &shape, &Conflicts::of(module, f, &aliases, &shape)?)?;
            let mut widener = Widener::new(f, costs, &shape, lanes);
            let results = widener.write_if_cheaper();
            widener.discard();
            results
        });
        match pays {
            Ok(_) => accepted.push((flat, around)),
            Err(obstacle) => {
                remarks.inspect(|it| it.on_loop(f, loops.blocks(around.id), Err(obstacle)));
                f.delete_block(flat.block);
            }
        }
    }
    let changed = !accepted.is_empty();
    accepted.into_iter().for_each(|(flat, around)| flat.replace(f, around));
    unit.edges_changed();
    unit.f.sweep();
    changed
}

fn vectorize_loops(unit: &mut Unit, costs: Costs) -> bool {
    let is_candidate =
        |f: &Function, block| f.successors(block).contains(&block) && shape::is_plausible(f, block);
    if !unit.f.blocks().any(|block| is_candidate(unit.f, block)) {
        return false;
    }
    let (flow, remarks) = (unit.flow(), unit.remarks());
    let (module, f, loops) = (unit.module, &mut *unit.f, flow.loops());
    let (aliases, escaping) = (Aliases::new(module, f), escaping_values(f));
    let candidates: Vec<_> = (loops.iter().filter(|&id| loops.blocks(id).len() == 1))
        .filter(|&id| is_candidate(f, loops.header(id)))
        .filter_map(|id| {
            let preheader = preheader(f, &flow.cfg, loops, id).ok_or(Obstacle::TooComplex);
            let shape = preheader.and_then(|it| Shape::of(f, loops.header(id), it, &escaping));
            shape
                .inspect_err(|&why| {
                    _ = remarks.inspect(|it| it.on_loop(f, loops.blocks(id), Err(why)))
                })
                .ok()
        })
        .map(|shape| (Conflicts::of(module, f, &aliases, &shape), shape))
        .collect();
    let (mut exits, mut changed) = (Exits::default(), false);
    for (conflicts, shape) in &candidates {
        let vectorized = conflicts
            .as_ref()
            .map_err(|&it| it)
            .and_then(|it| vectorize(f, costs, shape, it, &mut exits));
        remarks.inspect(|it| it.on_loop(f, &[shape.block], vectorized));
        // Only a loop inside another is surely hot enough to be worth its size.
        let may_unroll = loops.depth(shape.block) > 1 && !is_forbidden(module, f, &[shape.block]);
        changed |=
            vectorized.is_ok() || may_unroll && unroll(f, costs, shape, &mut exits).is_some();
    }
    exits.redirect_uses(f);
    f.sweep();
    unit.edges_changed();
    changed
}

/// Whether each value is used outside its own block.
pub(crate) fn escaping_values(f: &Function) -> IdVec<Value, bool> {
    used_beyond(f, |user, home| user == home)
}

/// Whether each instruction has a user in a block that `is_near` denies of it and its own block.
fn used_beyond(f: &Function, is_near: impl Fn(Block, Block) -> bool) -> IdVec<Value, bool> {
    let mut escaping = IdVec::filled(false, f.value_count());
    for block in f.blocks() {
        for &operand in f.insts(block).iter().flat_map(|&inst| f.operands(inst)) {
            let home = f.block_of(operand);
            escaping[operand] |= home != Block::NONE && !is_near(block, home);
        }
    }
    escaping
}

/// As many lanes as fill a register with the narrowest element in memory.
fn lanes(
    f: &Function,
    costs: Costs,
    shape: &Shape,
    conflicts: &Conflicts,
) -> Result<u32, Obstacle> {
    let narrowest = shape.accesses.iter().map(|access| 8 * access.size).min().unwrap_or(32);
    let widest = (shape.reductions.iter().map(|reduction| reduction.lane_bits(f)))
        .chain(shape.accesses.iter().map(|access| 8 * access.size))
        .max()
        .ok_or(Obstacle::NoWork)?;
    let interleaving =
        if f.insts(shape.block).len() <= INTERLEAVED_SIZE && narrowest > 8 { 2 } else { 1 };
    let lanes = (interleaving * Legality::VECTOR_BITS / narrowest)
        .min(costs.widest_vector() / widest)
        .min(conflicts.max_lanes)
        .min(shape.known_count(f).unwrap_or(u32::MAX));
    match lanes {
        2.. => Ok(1 << lanes.ilog2()),
        _ if conflicts.max_lanes < 2 => Err(Obstacle::Dependence),
        _ => Err(Obstacle::TooShort),
    }
}

/// Returns the number of lanes.
fn vectorize(
    f: &mut Function,
    costs: Costs,
    shape: &Shape,
    conflicts: &Conflicts,
    exits: &mut Exits,
) -> Result<u32, Obstacle> {
    let lanes = lanes(f, costs, shape, conflicts)?;
    let mut widener = Widener::new(f, costs, shape, lanes);
    let results = widener.write_if_cheaper();
    match &results {
        Ok(results) => install(widener, conflicts, exits, |it, done| it.finish(results, done)),
        Err(_) => widener.discard(),
    }
    results.map(|_| lanes)
}

fn unroll(f: &mut Function, costs: Costs, shape: &Shape, exits: &mut Exits) -> Option<()> {
    let rounds = interleave::rounds(f, shape)?;
    let mut widener = Widener::new(f, costs, shape, rounds);
    let results = widener.write_rounds();
    install(widener, &Conflicts::NONE, exits, |_, _| results);
    Some(())
}

/// Puts a body that has been written in front of the original loop. `finish` is given how many
/// iterations it has done, and returns what [`Widener::finish`] does.
fn install(
    mut widener: Widener,
    conflicts: &Conflicts,
    exits: &mut Exits,
    finish: impl FnOnce(&mut Widener, Value) -> (Replacements, Replacements),
) {
    let Widener { shape, lanes, checks, setup, body, .. } = widener;
    let middle = widener.b.add_block();
    widener.b.block = checks;
    let count = widener.iteration_count();
    let is_safe = widener.check(conflicts, count);
    let b = &mut widener.b;
    let (done, resume, exit) =
        (b.binary_int(Opcode::And, count, -i64::from(lanes)), b.add_block(), b.add_block());
    b.block = setup;
    b.jump(body);
    b.block = body;
    let next = b.binary_int(Opcode::Add, widener.counter, lanes.into());
    b.add_incoming(widener.counter, body, next);
    let goes_on = b.icmp(IntPredicate::Ne, next, done);
    b.branch(goes_on, body, middle);

    widener.b.block = middle;
    let (mut resumed, finals) = finish(&mut widener, done);
    for &phi in &shape.inductions {
        resumed
            .push((phi, widener.advanced(phi, shape.stride(&widener.b, phi).unwrap_or(0), done)));
    }
    let continues = widener.continues_after(done);
    let b = &mut widener.b;
    b.branch(continues, resume, exit);
    // Until now, first values could still be added to this block.
    b.block = checks;
    b.branch(is_safe, setup, resume);
    b.edges_mut(checks).weights.extend([15, 1]);
    b.block = resume;
    for (phi, value) in resumed {
        let position =
            b.phi_blocks(phi).iter().position(|&from| from == shape.preheader).unwrap_or(0);
        let (ty, start) = (b.ty(phi), b.operands(phi)[position]);
        let merged = b.phi(ty, &[checks, middle], &[start, value]);
        (b.phi_blocks_mut(phi)[position], b.operands_mut(phi)[position]) = (resume, merged);
    }
    b.jump(shape.block);
    b.edges_mut(shape.preheader).targets[0] = checks;

    b.block = exit;
    for (value, last) in finals {
        let ty = b.ty(value);
        exits.phis.insert(value, b.phi(ty, &[shape.block, middle], &[value, last]));
    }
    let way_out = usize::from(b.successors(shape.block)[0] == shape.block);
    let after = std::mem::replace(&mut b.edges_mut(shape.block).targets[way_out], exit);
    b.rename_predecessor(after, shape.block, exit);
    b.jump(after);
    b.skip_assignments(shape.block, setup);
    // Only a few iterations are left for the original loop.
    let weights = &mut b.edges_mut(shape.block).weights;
    *weights = [3, 3][..].into();
    weights[way_out] = 1;
}

/// The phis that stand for the values of loops after them.
#[derive(Default)]
struct Exits {
    phis: FxHashMap<Value, Value>,
}

impl Exits {
    fn redirect_uses(&self, f: &mut Function) {
        for inst in f.values().filter(|_| !self.phis.is_empty()) {
            for index in 0..f.operands(inst).len() {
                let operand = f.operands(inst)[index];
                if let Some(&phi) = self.phis.get(&operand)
                    && f.block_of(inst) != f.block_of(operand)
                    && inst != phi
                {
                    f.operands_mut(inst)[index] = phi;
                }
            }
        }
    }
}
