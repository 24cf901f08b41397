//! Addresses as sums of multiples of values, which shows how they move from one round of a loop to
//! the next, and how far apart two of them are.
//!
//! A sum holds modulo 2^64, provided that the address is not poison. A narrower value counts as its
//! sign extension, so narrow arithmetic is looked into only where it promises not to wrap.

use smallvec::SmallVec;
use wyrm_ir::{Block, Flags, Function, GlobalId, Opcode, Value};

use crate::loops::{Loop, Loops};

/// How many instructions are looked at for one address.
const BUDGET: u32 = 24;

/// `scale * value * factor`
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Term {
    value: Value,
    factor: Option<Value>,
    scale: i64,
}

#[derive(Clone, Debug, Default)]
pub struct Linear {
    global: Option<GlobalId>,
    terms: SmallVec<[Term; 4]>,
    offset: i64,
}

/// What each round adds to an address: `bytes`, times `factor` if there is one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stride {
    pub bytes: i64,
    /// A value from outside the loop.
    pub factor: Option<Value>,
}

/// A loop that one block enters and one repeats.
#[derive(Clone, Copy)]
pub struct SimpleLoop<'a> {
    pub loops: &'a Loops,
    pub id: Loop,
    pub preheader: Block,
    pub latch: Block,
}

impl SimpleLoop<'_> {
    pub fn header(self) -> Block {
        self.loops.header(self.id)
    }

    pub fn defines(self, f: &Function, value: Value) -> bool {
        self.loops.contains(self.id, f.block_of(value))
    }

    /// The constant that each round adds to a phi of the header, if the sum does not wrap early.
    fn step(self, f: &Function, phi: Value) -> Option<i64> {
        let is_counter = f.opcode(phi) == Opcode::Phi && f.block_of(phi) == self.header();
        let next = &f[f.resolve(is_counter.then(|| f.incoming_from(phi, self.latch))??)];
        let scale = match next.opcode {
            Opcode::Add if next.ty.bits() == 64 || next.flags.contains(Flags::NSW) => 1,
            Opcode::PtrAdd => next.scale().into(),
            _ => return None,
        };
        f.as_i64(next.arg(1)).filter(|_| next.arg(0) == phi).map(|step| step.wrapping_mul(scale))
    }
}

impl Linear {
    pub fn of(f: &Function, around: SimpleLoop, address: Value) -> Self {
        Self::within(f, &|value| around.defines(f, value), address)
    }

    /// The same for a loop that is known only by which values it `defines`.
    pub fn within(f: &Function, defines: &dyn Fn(Value) -> bool, address: Value) -> Self {
        let mut sum = Self::default();
        sum.add(f, defines, Term { value: address, factor: None, scale: 1 }, &mut { BUDGET });
        sum.terms.sort_unstable();
        sum
    }

    fn add(&mut self, f: &Function, defines: &dyn Fn(Value) -> bool, term: Term, budget: &mut u32) {
        use Opcode::*;
        let term = Term { value: f.resolve(term.value), ..term };
        let inst = &f[term.value];
        let times = |index, by: i64| Term {
            value: inst.arg(index),
            scale: term.scale.wrapping_mul(by),
            ..term
        };
        let is_exact = inst.ty.bits() == 64 || inst.flags.contains(Flags::NSW);
        let amount = || f.as_i64(inst.arg(1));
        let is_factor = |index| term.factor.is_none() && !defines(inst.arg(index));
        let scaled_by = |index, other| Term { factor: Some(inst.arg(other)), ..times(index, 1) };
        *budget = budget.saturating_sub(1);
        let parts = match inst.opcode {
            Int if let Some(number) = f.as_i64(term.value) => {
                let scale = term.scale.wrapping_mul(number);
                return match term.factor {
                    Some(value) => self.include(Term { value, factor: None, scale }),
                    None => self.offset = self.offset.wrapping_add(scale),
                };
            }
            Global
                if let (Some((global, offset)), None, 1) =
                    (inst.global(), self.global, term.scale) =>
            {
                (self.global, self.offset) = (Some(global), self.offset.wrapping_add(offset));
                return;
            }
            _ if *budget == 0 || inst.ty.bits() > 64 || inst.ty.is_vector() => [None, None],
            PtrAdd => [Some(times(0, 1)), Some(times(1, inst.scale().into()))],
            Add if is_exact => [Some(times(0, 1)), Some(times(1, 1))],
            Or if inst.flags.contains(Flags::DISJOINT) => [Some(times(0, 1)), Some(times(1, 1))],
            Sub if is_exact => [Some(times(0, 1)), Some(times(1, -1))],
            Shl if is_exact && let Some(by @ 0..32) = amount() => [Some(times(0, 1 << by)), None],
            Mul if is_exact && let Some(by) = amount() => [Some(times(0, by)), None],
            Mul if is_exact && is_factor(1) => [Some(scaled_by(0, 1)), None],
            Mul if is_exact && is_factor(0) => [Some(scaled_by(1, 0)), None],
            SExt => [Some(times(0, 1)), None],
            ZExt if inst.flags.contains(Flags::NNEG) => [Some(times(0, 1)), None],
            Trunc if inst.flags.contains(Flags::NSW) && f.ty(inst.arg(0)).bits() <= 64 => {
                [Some(times(0, 1)), None]
            }
            _ => [None, None],
        };
        match parts {
            [None, _] => self.include(term),
            _ => parts.into_iter().flatten().for_each(|part| self.add(f, defines, part, budget)),
        }
    }

    fn include(&mut self, new: Term) {
        match self.terms.iter_mut().find(|it| (it.value, it.factor) == (new.value, new.factor)) {
            Some(term) => term.scale = term.scale.wrapping_add(new.scale),
            None => self.terms.push(new),
        }
    }

    /// How far `other` is above this, if that is a constant.
    pub fn distance_to(&self, other: &Self) -> Option<i64> {
        (self.global == other.global && self.terms == other.terms)
            .then(|| other.offset.wrapping_sub(self.offset))
    }

    /// `None` unless all that changes in the loop are counters.
    pub fn stride(&self, f: &Function, around: SimpleLoop) -> Option<Stride> {
        let mut changing =
            self.terms.iter().filter(|term| around.defines(f, term.value)).peekable();
        let factor = changing.peek().and_then(|term| term.factor);
        let bytes = changing.try_fold(0i64, |bytes, term| {
            let step = around.step(f, term.value).filter(|_| term.factor == factor)?;
            Some(bytes.wrapping_add(term.scale.wrapping_mul(step)))
        })?;
        Some(Stride { bytes, factor })
    }
}
