//! Recognizes a loop that could be vectorized: its inductions, reductions, accesses and exit.

use smallvec::SmallVec;
use wyrm_analysis::Linear;
use wyrm_ir::{Block, Flags, Function, IdVec, IntPredicate, Opcode, Type, Value};

use super::reduction::Reduction;
use super::remarks::Obstacle;
use crate::vectorize::lane_operands;

const MAX_SIZE: usize = 200;
/// How many instructions deep an induction is followed.
const MAX_DEPTH: u32 = 8;

pub struct Shape {
    pub block: Block,
    pub preheader: Block,
    pub inductions: SmallVec<[Value; 4]>,
    pub reductions: SmallVec<[Reduction; 2]>,
    /// The other phis, each of which is some value of the round before.
    pub recurrences: SmallVec<[Value; 2]>,
    /// In program order.
    pub accesses: SmallVec<[Access; 8]>,
    /// The loop goes on while `counter predicate bound`.
    pub exit: Exit,
    /// The values that are used after the loop, other than the results of reductions.
    pub outputs: SmallVec<[Value; 2]>,
    pub unproven: Unproven,
}

/// Extensions of 32-bit inductions that may wrap for all we know, each with its stride. Addresses or
/// the exit depend on them, so they are checked at run time.
type Unproven = SmallVec<[(Value, i64); 2]>;

#[derive(Clone, Copy)]
pub struct Access {
    pub inst: Value,
    pub size: u32,
    /// At least `size` either way, or 0 for a load of one place.
    pub stride: i64,
    /// Its address is `offset` from this one, which is that of the first access that is so near.
    pub anchor: Value,
    pub offset: i64,
}

impl Access {
    /// Whether it leaves no gaps, so that one vector access does several rounds.
    pub fn is_dense(self) -> bool {
        self.stride.unsigned_abs() == self.size.into()
    }
}

#[derive(Clone, Copy)]
pub struct Exit {
    pub counter: Value,
    pub stride: i64,
    pub predicate: IntPredicate,
    pub bound: Value,
}

/// How a value changes from one iteration to the next.
#[derive(Clone, Copy)]
struct Step {
    stride: i64,
    /// `NSW` and `NUW`, where the sequence never wraps in that sense.
    exact: Flags,
}

const EXACT: Flags = Flags::NSW.union(Flags::NUW);

/// A quick test, before any analysis is run.
pub fn is_plausible(f: &Function, block: Block) -> bool {
    let Some((&branch, body)) = f.insts(block).split_last() else { return false };
    f.opcode(branch) == Opcode::Branch
        && body.len() <= MAX_SIZE
        && body.iter().all(|&inst| is_supported(f, inst))
}

pub fn is_supported(f: &Function, inst: Value) -> bool {
    match f.opcode(inst) {
        Opcode::Load | Opcode::Store => f[inst].is_simple_access(),
        Opcode::Phi | Opcode::PtrAdd => f.ty(inst).is_scalar(),
        _ => f.ty(inst).is_scalar() && lane_operands(f, inst).is_some(),
    }
}

impl Shape {
    pub fn of(
        f: &Function,
        block: Block,
        preheader: Block,
        escaping: &IdVec<Value, bool>,
    ) -> Result<Self, Obstacle> {
        let mut unproven = SmallVec::new();
        let exit = exit(f, block, &mut unproven).ok_or(Obstacle::UnknownCount)?;
        let (mut accesses, mut anchors) = (SmallVec::new(), Vec::<(Value, Linear, i64)>::new());
        for &inst in f
            .insts(block)
            .iter()
            .filter(|&&inst| matches!(f.opcode(inst), Opcode::Load | Opcode::Store))
        {
            let is_load = f.opcode(inst) == Opcode::Load;
            let size = f.ty(if is_load { inst } else { f[inst].arg(1) }).bits() / 8;
            let step = step(f, block, f[inst].arg(0), Some(&mut unproven), MAX_DEPTH);
            let stride = step.ok_or(Obstacle::IrregularAccess)?.stride;
            if size == 0
                || stride.unsigned_abs() < size.into() && !(is_load && stride == 0)
                || f.ty(f[inst].arg(0)) != Type::PTR
            {
                return Err(Obstacle::IrregularAccess);
            }
            let address = Linear::within(f, &|value| f.block_of(value) == block, f[inst].arg(0));
            let mut near = anchors.iter().filter(|(_, _, own)| *own == stride);
            let near =
                near.find_map(|(anchor, sum, _)| Some((*anchor, sum.distance_to(&address)?)));
            let (anchor, offset) = near.unwrap_or_else(|| {
                anchors.push((f[inst].arg(0), address, stride));
                (f[inst].arg(0), 0)
            });
            accesses.push(Access { inst, size, stride, anchor, offset });
        }
        let (mut inductions, mut reductions) = (SmallVec::new(), SmallVec::<[Reduction; 2]>::new());
        let mut recurrences = SmallVec::new();
        for phi in f.phis(block) {
            match step(f, block, phi, None, 1) {
                Some(_) => inductions.push(phi),
                None if let Some(it) = Reduction::of(f, block, phi, escaping) => {
                    reductions.push(it)
                }
                None => recurrences.push(phi),
            }
        }
        let is_output =
            |&inst: &Value| escaping[inst] && reductions.iter().all(|it| it.result != inst);
        let outputs = f.insts(block).iter().copied().filter(is_output).collect();
        Ok(Self {
            block,
            preheader,
            inductions,
            reductions,
            recurrences,
            accesses,
            exit,
            outputs,
            unproven,
        })
    }

    /// The likeliest reason why some value of the loop could not be made a vector.
    pub fn obstacle(&self, f: &Function) -> Obstacle {
        let is_ordered_float = |&phi: &Value| {
            let next = f.incoming_from(phi, self.block).unwrap_or(phi);
            f.ty(phi).is_float()
                && f.operands(next).contains(&phi)
                && !f[next].flags.contains(Flags::REASSOC)
        };
        match &self.recurrences[..] {
            [] => Obstacle::NoVectorForm,
            phis if phis.iter().any(is_ordered_float) => Obstacle::FloatOrder,
            _ => Obstacle::Carried,
        }
    }

    /// By how much `value` grows in each iteration, wrapping at its width, if that is constant.
    pub fn stride(&self, f: &Function, value: Value) -> Option<i64> {
        Some(step(f, self.block, value, None, MAX_DEPTH)?.stride)
    }

    /// An upper bound on the iterations of a loop that counts by one between constants.
    pub fn known_count(&self, f: &Function) -> Option<u32> {
        let Exit { counter, stride, bound, .. } = self.exit;
        let phi = if f.opcode(counter) == Opcode::Add { f[counter].arg(0) } else { counter };
        let start =
            self.inductions.contains(&phi).then(|| f.incoming_from(phi, self.preheader))??;
        let distance = f.as_i64(bound)?.abs_diff(f.as_i64(start)?) / stride.unsigned_abs();
        u32::try_from(distance + u64::from(phi == counter)).ok()
    }
}

fn exit(f: &Function, block: Block, unproven: &mut Unproven) -> Option<Exit> {
    use IntPredicate::*;
    let compare = Some(&f[f[f.terminator(block)].arg(0)]).filter(|it| it.opcode == Opcode::ICmp)?;
    let ([mut counter, mut bound], mut predicate) = (compare.args(), compare.int_predicate());
    if f.block_of(bound) == block {
        (counter, bound, predicate) = (bound, counter, predicate.swapped());
    }
    if f.successors(block)[0] != block {
        predicate = predicate.negated();
    }
    let stride = step(f, block, counter, Some(unproven), MAX_DEPTH)?.stride;
    let approaches = match predicate {
        Eq => false,
        Ne => stride != 0,
        Ult | Ule | Slt | Sle => stride > 0,
        Ugt | Uge | Sgt | Sge => stride < 0,
    };
    let leaves = f.successors(block).iter().any(|&target| target != block);
    (approaches && leaves && f.block_of(bound) != block).then_some(Exit {
        counter,
        stride,
        predicate,
        bound,
    })
}

/// With `unproven`, an extension that may wrap is listed there instead of ending the search.
fn step(
    f: &Function,
    block: Block,
    value: Value,
    mut unproven: Option<&mut Unproven>,
    depth: u32,
) -> Option<Step> {
    let inst = &f[value];
    if f.block_of(value) != block {
        return Some(Step { stride: 0, exact: EXACT });
    } else if depth == 0 || inst.ty.is_float() || inst.ty.bits() > 64 {
        return None;
    }
    let mut of = |index| step(f, block, inst.arg(index), unproven.as_deref_mut(), depth - 1);
    let (stride, exact) = match inst.opcode {
        Opcode::Phi => {
            let next = &f[f.incoming_from(value, block)?];
            let scale = match next.opcode {
                Opcode::Add => 1,
                Opcode::PtrAdd => next.scale().into(),
                _ => return None,
            };
            let stride =
                f.as_i64(next.arg(1)).filter(|_| next.arg(0) == value)?.checked_mul(scale)?;
            (stride, next.flags & if stride < 0 { Flags::NSW } else { EXACT })
        }
        Opcode::Add | Opcode::Sub | Opcode::PtrAdd | Opcode::Or => {
            let (a, b) = (of(0)?, of(1)?);
            let (factor, flags) = match inst.opcode {
                Opcode::Add => (1, inst.flags),
                Opcode::Sub => (-1, inst.flags),
                Opcode::PtrAdd => (inst.scale().into(), Flags::empty()),
                _ => (1, inst.flags.contains(Flags::DISJOINT).then_some(EXACT)?),
            };
            (a.stride.checked_add(b.stride.checked_mul(factor)?)?, flags & a.exact & b.exact)
        }
        Opcode::Mul | Opcode::Shl => {
            let (a, amount) = (of(0)?, f.as_i64(inst.arg(1)).filter(|&amount| amount >= 0)?);
            let factor = if inst.opcode == Opcode::Mul { amount } else { 1 << amount.min(62) };
            (a.stride.checked_mul(factor)?, inst.flags & a.exact)
        }
        Opcode::Trunc => of(0).map(|a| (a.stride, inst.flags & a.exact))?,
        Opcode::PtrToInt | Opcode::IntToPtr => (of(0)?.stride, Flags::empty()),
        Opcode::SExt | Opcode::ZExt => {
            let a = of(0)?;
            let is_signed = inst.opcode == Opcode::SExt
                || inst.flags.contains(Flags::NNEG) && a.exact.contains(Flags::NSW);
            if !a.exact.contains(if is_signed { Flags::NSW } else { Flags::NUW }) {
                let unproven =
                    unproven.filter(|_| f.ty(inst.arg(0)) == Type::I32 && inst.ty == Type::I64)?;
                unproven.extend(Some((value, a.stride)).filter(|new| !unproven.contains(new)));
            }
            (a.stride, Flags::NSW)
        }
        _ => return None,
    };
    // Small strides keep every product with a trip count of 32 bits within 64.
    let limit = 1 << (inst.ty.bits() - 1).min(24);
    (stride.unsigned_abs() < limit).then_some(Step { stride, exact })
}
