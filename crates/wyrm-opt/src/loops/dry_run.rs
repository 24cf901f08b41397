//! Runs a loop at compile time, on what does not depend on its input: counters that start at a
//! constant, and pointers that start at a constant distance from their end.

use smallvec::SmallVec;
use wyrm_analysis::{Address, Base, Loop, Loops};
use wyrm_ir::{Block, Function, IdSet, Int, Opcode, Value};

use super::unroll::unrolled_size;
use crate::fold;

/// How many instructions deep a value is worked out.
const MAX_DEPTH: u32 = 5;

#[derive(Clone, Copy)]
enum Known {
    Int(Int),
    Address(Address),
}

/// What the header's phis are in one round.
#[derive(Default)]
struct Round(SmallVec<[(Value, Known); 2]>);

impl Round {
    /// The round that follows by the edge from `from`.
    fn next(&self, f: &Function, header: Block, from: Block) -> Self {
        let next = |phi| Some((phi, self.evaluate(f, f.incoming_from(phi, from)?, MAX_DEPTH)?));
        Self(f.phis(header).filter_map(next).collect())
    }

    fn int(&self, f: &Function, value: Value, depth: u32) -> Option<Int> {
        match self.evaluate(f, value, depth)? {
            Known::Int(int) => Some(int),
            Known::Address(_) => None,
        }
    }

    fn evaluate(&self, f: &Function, value: Value, depth: u32) -> Option<Known> {
        let of = |operand: Value| self.evaluate(f, operand, depth.checked_sub(1)?);
        match (f.opcode(value), f.operands(value)) {
            (Opcode::Phi, [first, others @ ..]) if others.iter().all(|other| other == first) => {
                of(*first)
            }
            (Opcode::Phi, _) if let Some(&(_, known)) = self.0.iter().find(|it| it.0 == value) => {
                Some(known)
            }
            _ if f.ty(value).is_ptr() => {
                let address = Address::of(f, value);
                match address.base {
                    Base::Value(base)
                        if base != value
                            && let Known::Address(start) = of(base)? =>
                    {
                        Some(Known::Address(Address {
                            offset: start.offset.wrapping_add(address.offset),
                            ..start
                        }))
                    }
                    _ => Some(Known::Address(address)),
                }
            }
            (Opcode::ICmp, &[a, b]) if f.ty(a).is_ptr() => {
                let (Known::Address(a), Known::Address(b)) = (of(a)?, of(b)?) else { return None };
                let predicate = f[value].int_predicate();
                let holds = predicate.accepts(a.offset.cmp(&b.offset));
                (a.base == b.base && predicate.is_equality())
                    .then(|| Known::Int(Int::new(1, holds.into())))
            }
            (opcode, operands) if opcode.is_pure() && f.ty(value).is_int() => {
                let operands = operands.iter().map(|&it| self.int(f, it, depth.checked_sub(1)?));
                fold::int::evaluate(&f[value], &operands.collect::<Option<SmallVec<[_; 3]>>>()?)
                    .map(Known::Int)
            }
            _ => f.as_int(value).map(Known::Int),
        }
    }

    /// A pointer that is computed in the loop is another one in the next round.
    fn without_moving_bases(&self, f: &Function, is_inside: impl Fn(Block) -> bool) -> Self {
        let is_steady = |it: &&(Value, Known)| !matches!(it.1, Known::Address(Address { base: Base::Value(base), .. }) if is_inside(f.block_of(base)));
        Self(self.0.iter().filter(is_steady).copied().collect())
    }
}

/// How often the loop's body runs, unless it is left some other way than by its latch.
pub fn count(
    f: &Function,
    loops: &Loops,
    id: Loop,
    [entry, latch]: [Block; 2],
    most: usize,
) -> Option<usize> {
    let (header, branch) = (loops.header(id), &f[f.terminator(latch)]);
    let leaves_if = match *f.successors(latch) {
        _ if branch.opcode != Opcode::Branch || loops.contains(id, entry) => return None,
        [a, b] if a == header && !loops.contains(id, b) => false,
        [a, b] if b == header && !loops.contains(id, a) => true,
        _ => return None,
    };
    let mut round = Round::default().next(f, header, entry);
    for number in 1..=most {
        if round.int(f, branch.arg(0), MAX_DEPTH)?.is_one() == leaves_if {
            return Some(number);
        }
        round =
            round.next(f, header, latch).without_moving_bases(f, |block| loops.contains(id, block));
    }
    None
}

/// The instructions in all of the `rounds`, and the most arms of branches in one, without those that are
/// decided and what they skip. It is an estimate. `blocks` are in reverse postorder.
pub fn size(
    f: &Function,
    blocks: &[Block],
    [entry, latch]: [Block; 2],
    rounds: usize,
) -> (usize, usize) {
    let (mut round, mut size, mut most_branches) =
        (Round::default().next(f, blocks[0], entry), 0, 0);
    for _ in 0..rounds {
        let (mut reached, mut branches) = (IdSet::default(), 0);
        reached.insert(blocks[0]);
        for &block in blocks {
            if !reached.contains(block) {
                continue;
            }
            let (last, mut targets) = (&f[f.terminator(block)], f.successors(block));
            size += unrolled_size(f, block);
            if last.opcode == Opcode::Branch
                && let Some(truth) = round.int(f, last.arg(0), MAX_DEPTH)
            {
                targets = &targets[usize::from(truth.is_zero())..][..1];
            }
            if targets.len() == 1 {
                size -= 1
            } else {
                branches += 2
            }
            targets.iter().for_each(|&to| _ = reached.insert(to));
        }
        (round, most_branches) = (round.next(f, blocks[0], latch), most_branches.max(branches));
    }
    (size, most_branches)
}
