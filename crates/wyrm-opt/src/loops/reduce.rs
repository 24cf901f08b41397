//! Strength reduction: an address that takes a multiplication in every round of a loop becomes a
//! pointer that is advanced, and accesses at constant distances from it share that pointer.
//!
//! On a machine whose addresses have no index, that goes for every address that moves. A counter
//! that is then left with nothing to do but end the loop gives way to one of the pointers.
//!
//! Each counter is also advanced as late as it can be. Its old and new value then need one register
//! between them, and the edge that repeats the loop needs no move.

use smallvec::SmallVec;
use wyrm_analysis::{Linear, SimpleLoop, Stride};
use wyrm_ir::target::Arch;
use wyrm_ir::{
    Block, Dominators, Function, Inst, IntPredicate, Legality, Opcode, Type, UseCounts, Value,
};

use super::{first_round, small_loops, with_preheaders};
use crate::dead_code;
use crate::unit::Unit;

/// Each takes a register for the whole loop.
const MAX_POINTERS: usize = 4;
const MAX_POINTERS_OF_32_REGISTERS: usize = 8;
const MAX_COUNTERS: usize = 8;
/// How many instructions deep an address is searched for a multiplication.
const MAX_DEPTH: u32 = 5;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let Some(flow) = with_preheaders(unit) else { return false };
    let target = unit.module.target.legality();
    let (mut reduced, mut moved, mut leaders) = (false, false, Vec::new());
    for around in small_loops(unit.f, &flow) {
        let pointers = reduce(unit.f, target, flow.dominators(), around);
        reduced |= !pointers.is_empty();
        leaders.extend(
            pointers
                .last()
                .filter(|_| !target.has_indexed_addresses())
                .map(|&(_, phi)| (around, phi)),
        );
        let counters: SmallVec<[_; MAX_COUNTERS]> =
            unit.f.phis(around.header()).take(MAX_COUNTERS).collect();
        for phi in counters {
            moved |= advance_late(unit.f, around, phi);
        }
    }
    if reduced || moved {
        unit.f.sweep();
    }
    if reduced {
        dead_code::run(unit);
    }
    if !leaders.is_empty() {
        let uses = unit.f.use_counts();
        leaders
            .into_iter()
            .for_each(|(around, pointer)| _ = count_by_pointer(unit.f, &uses, around, pointer));
        dead_code::run(unit);
    }
    reduced || moved
}

/// Each with the address that it stands for.
type Pointers = SmallVec<[(Linear, Value); MAX_POINTERS]>;

fn reduce(
    f: &mut Function,
    target: Legality,
    dominators: &Dominators,
    around: SimpleLoop,
) -> Pointers {
    let (mut pointers, arch) = (Pointers::new(), target.arch());
    let most = if arch == Arch::X86_64 { MAX_POINTERS } else { MAX_POINTERS_OF_32_REGISTERS };
    // An access that every round makes shows that the arithmetic of its address never wraps.
    let blocks = around.loops.blocks(around.id).iter();
    for &block in blocks.filter(|&&block| dominators.dominates(block, around.latch)) {
        let is_costly = |&inst: &Value| {
            matches!(f.opcode(inst), Opcode::Load | Opcode::Store)
                && f.ty(f[inst].arg(0)) == Type::PTR
                && (multiplies(
                    f,
                    around,
                    f[inst].arg(0),
                    target.has_indexed_addresses(),
                    MAX_DEPTH,
                ) || arch == Arch::AArch64 && needs_addition(f, around, inst))
        };
        for access in f.insts(block).iter().copied().filter(is_costly).collect::<Vec<_>>() {
            let address = Linear::of(f, around, f[access].arg(0));
            let near =
                pointers.iter().find_map(|(own, phi)| Some((*phi, own.distance_to(&address)?)));
            if let Some((phi, distance)) = near {
                point_at(f, access, phi, distance);
            } else if let Some(stride) = address.stride(f, around).filter(|it| it.bytes != 0)
                && pointers.len() < most
            {
                let phi = add_pointer(f, around, access, stride);
                point_at(f, access, phi, 0);
                pointers.push((address, phi));
            }
        }
    }
    pointers
}

/// Whether a value of 64 bits surely fits in 33.
fn is_short(f: &Function, value: Value) -> bool {
    match f.opcode(value) {
        Opcode::SExt | Opcode::ZExt => f.ty(f[value].arg(0)).bits() <= 32,
        _ => f.as_i64(value).is_some_and(|it| it.unsigned_abs() < 1 << 32),
    }
}

/// Makes the test at the end of a loop compare `pointer` instead of a counter that has no other use.
/// No address is near 2^63, so with short bounds the two keep the same signed order.
fn count_by_pointer(
    f: &mut Function,
    uses: &UseCounts,
    around: SimpleLoop,
    pointer: Value,
) -> Option<()> {
    let branch = Some(f.terminator(around.latch)).filter(|&it| f.opcode(it) == Opcode::Branch)?;
    let test = Some(f[branch].arg(0))
        .filter(|&it| f.opcode(it) == Opcode::ICmp && uses.get(it) == Some(&1))?;
    let ([next, bound], predicate) = (f[test].args(), f[test].int_predicate());
    let counter =
        (f.opcode(next) == Opcode::Add && f.ty(next) == Type::I64).then(|| f[next].arg(0))?;
    let is_idle = f.opcode(counter) == Opcode::Phi
        && f.block_of(counter) == around.header()
        && f.incoming_from(counter, around.latch) == Some(next)
        && (uses.get(counter), uses.get(next)) == (Some(&1), Some(&2));
    let is_present = f.opcode(pointer) == Opcode::Phi;
    (is_idle && is_present && !around.defines(f, bound)).then_some(())?;
    let [start, first] = [counter, pointer].map(|phi| f.incoming_from(phi, around.preheader));
    let (start, first, advanced) = (start?, first?, f.incoming_from(pointer, around.latch)?);
    let (step, stride) = (f.as_i64(f[next].arg(1))?, f.as_i64(f[advanced].arg(1))?);
    let scale = u16::try_from(stride.checked_div(step)?)
        .ok()
        .filter(|&it| i64::from(it) * step == stride)?;
    let is_natural = |it| f.opcode(it) == Opcode::ZExt || f.as_i64(it).is_some_and(|it| it >= 0);
    let predicate = match predicate {
        IntPredicate::Ult if step > 0 && is_natural(start) && is_natural(bound) => {
            IntPredicate::Slt
        }
        _ if predicate.is_signed() || predicate.is_equality() => predicate,
        _ => return None,
    };
    (is_short(f, start) && is_short(f, bound)).then_some(())?;

    let loc = f[test].loc;
    let emit = |f: &mut Function, block: Block, inst: Inst| {
        let value = f.create(inst.at(loc));
        f.insert_before_terminator(block, value);
        value
    };
    let distance = match (f.as_i64(start), f.as_i64(bound)) {
        (Some(0), _) => bound,
        (Some(start), Some(bound)) => f.int(Type::I64, bound - start),
        _ => emit(f, around.preheader, Inst::new(Opcode::Sub, Type::I64, &[bound, start])),
    };
    let end = emit(f, around.preheader, Inst::ptr_add(Type::PTR, first, distance, scale.into()));
    let test = emit(f, around.latch, Inst::icmp(predicate, Type::I1, advanced, end));
    f[branch].set_arg(0, test);
    Some(())
}

/// Whether the loop does more for `value` than an addressing mode could.
fn multiplies(f: &Function, around: SimpleLoop, value: Value, has_index: bool, depth: u32) -> bool {
    use Opcode::*;
    let (value, inst) = (f.resolve(value), &f[f.resolve(value)]);
    depth > 0
        && around.defines(f, value)
        && match inst.opcode {
            Mul | Shl => true,
            PtrAdd if !has_index && !f.is_constant(inst.arg(1)) => true,
            PtrAdd if !matches!(inst.scale(), 1 | 2 | 4 | 8) && around.defines(f, inst.arg(1)) => {
                true
            }
            PtrAdd | Add | Sub | Or | SExt | ZExt => f
                .operands(value)
                .iter()
                .any(|&operand| multiplies(f, around, operand, has_index, depth - 1)),
            _ => false,
        }
}

/// Whether an address has an index that AArch64 cannot take: there it must count in bytes or in units
/// of the access, and leaves no room for an offset.
fn needs_addition(f: &Function, around: SimpleLoop, access: Value) -> bool {
    let ty = if f.opcode(access) == Opcode::Load { f.ty(access) } else { f.ty(f[access].arg(1)) };
    let as_sum = |value| Some(&f[f.resolve(value)]).filter(|it| it.opcode == Opcode::PtrAdd);
    let has_index = |sum: &Inst| around.defines(f, sum.arg(1));
    as_sum(f[access].arg(0)).is_some_and(|sum| match has_index(sum) {
        true => sum.scale() != 1 && 8 * sum.scale() != ty.bits(),
        false => as_sum(sum.arg(0)).is_some_and(has_index),
    })
}

/// A phi that equals the address of `access` in every round.
fn add_pointer(f: &mut Function, around: SimpleLoop, access: Value, stride: Stride) -> Value {
    let (loc, start) =
        (f[f.terminator(around.latch)].loc, first_round(f, around, f[access].arg(0)));
    let emit = |f: &mut Function, block: Block, inst: Inst| {
        let value = f.create(inst.at(loc));
        f.insert_before_terminator(block, value);
        value
    };
    let mut step = f.int(Type::I64, stride.bytes);
    if let Some(mut factor) = stride.factor {
        if f.ty(factor) != Type::I64 {
            factor = emit(f, around.preheader, Inst::new(Opcode::SExt, Type::I64, &[factor]));
        }
        step = emit(f, around.preheader, Inst::new(Opcode::Mul, Type::I64, &[factor, step]));
    }
    let phi = f.make_phi(Type::PTR, &[around.preheader], &[start]).at(loc);
    let phi = f.create(phi);
    f.insert(around.header(), 0, &[phi]);
    let next = emit(f, around.latch, Inst::ptr_add(Type::PTR, phi, step, 1));
    f.add_incoming(phi, around.latch, next);
    phi
}

fn point_at(f: &mut Function, access: Value, mut pointer: Value, distance: i64) {
    if distance != 0 {
        let (block, distance) = (f.block_of(access), f.int(Type::I64, distance));
        pointer = f.create(Inst::ptr_add(Type::PTR, pointer, distance, 1).at(f[access].loc));
        let index = f.insts(block).iter().position(|&inst| inst == access).unwrap_or_default();
        f.insert(block, index, &[pointer]);
    }
    f[access].set_arg(0, pointer);
}

/// Moves the sum that feeds `phi`, and the pure instructions that need it, down past the last use of
/// `phi` in their block.
fn advance_late(f: &mut Function, around: SimpleLoop, phi: Value) -> bool {
    let Some(next) = f.incoming_from(phi, around.latch).map(|next| f.resolve(next)) else {
        return false;
    };
    let is_step = matches!(f.opcode(next), Opcode::Add | Opcode::PtrAdd)
        && f[next].arg(0) == phi
        && !around.defines(f, f[next].arg(1));
    if !is_step {
        return false;
    }
    let insts = f.insts(f.block_of(next));
    let start = insts.iter().position(|&inst| inst == next).unwrap_or_default();
    // Selection folds an offset from `phi` into its users, which then read `phi` themselves.
    let reads_phi = |&operand: &Value| {
        operand == phi
            || operand != next
                && matches!(f.opcode(operand), Opcode::PtrAdd | Opcode::Trunc)
                && f.operands(operand).iter().any(|&inner| {
                    inner == phi
                        || f.opcode(inner) == Opcode::PtrAdd && f.operands(inner).contains(&phi)
                })
    };
    let mut moving = SmallVec::<[Value; 4]>::from_slice(&[next]);
    let mut target = None;
    for (index, &inst) in insts[..insts.len() - 1].iter().enumerate().skip(start + 1) {
        if !f.operands(inst).iter().any(|&operand| moving.contains(&f.resolve(operand))) {
            if f.operands(inst).iter().any(reads_phi) {
                target = Some((index + 1, moving.len()));
            }
        } else if f.opcode(inst).is_speculatable() && moving.len() < moving.inline_size() {
            moving.push(inst);
        } else {
            break;
        }
    }
    let Some((index, count)) = target else { return false };
    let block = f.block_of(next);
    let moved: SmallVec<[Value; 4]> =
        moving[..count].iter().map(|&inst| f.relocate(inst)).collect();
    f.insert(block, index, &moved);
    true
}
