//! The loop vectorizer's decisions, in words.

use std::fmt;

use wyrm_analysis::effects::is_speculatable;
use wyrm_analysis::{Loop, SimpleLoop};
use wyrm_ir::{Block, Function, Opcode};

use super::shape::{is_plausible, is_supported};
use crate::remarks::{Remarks, loc_of_loop};
use crate::unit::Flow;

/// Why a loop stays scalar.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    Level,
    Unsupported(Opcode),
    EarlyExit,
    Conditional(Opcode),
    TooComplex,
    UnknownCount,
    IrregularAccess,
    TooManyChecks,
    Dependence,
    TooShort,
    NoWork,
    FloatOrder,
    Carried,
    NoVectorForm,
    Unprofitable,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use Opcode::*;
        f.write_str(match *self {
            Self::Level => "that needs -O2 or -O3, and vector instructions",
            Self::Unsupported(Call | Invoke | Intrinsic | MemCopy | MemMove | MemSet) => "it has a call",
            Self::Unsupported(Load | Store) => "it has a volatile or atomic access",
            Self::Unsupported(opcode) => return write!(f, "its `{}` has no vector form", opcode.name()),
            Self::EarlyExit => "it can be left from the middle of an iteration",
            Self::Conditional(opcode) => {
                return write!(f, "it has a `{}` that only some iterations may do", opcode.name());
            }
            Self::TooComplex => "it is too large, or has too many branches",
            Self::UnknownCount => "the number of iterations is not known when it starts",
            Self::IrregularAccess => "an address does not advance by a constant step",
            Self::TooManyChecks => "too many of its pointers may overlap; `restrict` rules that out",
            Self::Dependence => "an iteration touches memory that its neighbour writes",
            Self::TooShort => "it has too few iterations, or its values are too wide",
            Self::NoWork => "it has no memory access or reduction to work on",
            Self::FloatOrder => {
                "it would reorder floating-point operations, which needs -ffast-math or -fassociative-math"
            }
            Self::Carried => "a value depends on its own value in the iteration before",
            Self::NoVectorForm => "one of its values has no vector type",
            Self::Unprofitable => "the vector code would not be faster on this processor",
        })
    }
}

impl Remarks<'_> {
    /// `outcome` has the number of lanes.
    #[cold]
    pub(super) fn on_loop(self, f: &Function, blocks: &[Block], outcome: Result<u32, Obstacle>) {
        let loc = loc_of_loop(f, blocks);
        match outcome {
            Ok(lanes) => {
                self.done(f, loc, format_args!("vectorized loop: {lanes} iterations at a time"))
            }
            Err(obstacle) => self.missed(f, loc, format_args!("loop not vectorized: {obstacle}")),
        }
    }

    #[cold]
    pub(super) fn on_wrong_level(self, f: &Function, flow: &Flow) {
        let loops = flow.loops();
        for id in loops.iter().filter(|&id| loops.is_innermost(id)) {
            self.on_loop(f, loops.blocks(id), Err(Obstacle::Level));
        }
    }

    /// Speaks of the innermost loops that the quick tests have ruled out. Of those with several
    /// blocks, only the `candidates` have passed.
    #[cold]
    pub(super) fn on_unlikely_loops(self, f: &Function, flow: &Flow, candidates: &[SimpleLoop]) {
        let (loops, mut candidates) = (flow.loops(), candidates.iter().peekable());
        for id in loops.iter().filter(|&id| loops.is_innermost(id)) {
            let is_plausible = matches!(*loops.blocks(id), [only] if is_plausible(f, only));
            if candidates.next_if(|it| it.id == id).is_none() && !is_plausible {
                self.on_loop(f, loops.blocks(id), Err(plainest_obstacle(f, flow, id)));
            }
        }
    }
}

fn plainest_obstacle(f: &Function, flow: &Flow, id: Loop) -> Obstacle {
    let (loops, blocks) = (flow.loops(), flow.loops().blocks(id));
    let is_latch = |block| f.successors(block).contains(&blocks[0]);
    let latch = blocks.iter().copied().rfind(|&it| is_latch(it)).unwrap_or(blocks[0]);
    let body = || {
        let insts = blocks.iter().flat_map(|&it| f.insts(it)).copied();
        insts.filter(|&it| !matches!(f.opcode(it), Opcode::Jump | Opcode::Branch))
    };
    let leaves = |block| f.successors(block).iter().any(|&to| !loops.contains(id, to));
    let is_guarded = |&inst: &_| {
        !flow.dominators().dominates(f.block_of(inst), latch)
            && f.opcode(inst) != Opcode::Phi
            && !is_speculatable(f, inst)
    };
    if let Some(inst) = body().find(|&it| !is_supported(f, it)) {
        Obstacle::Unsupported(f.opcode(inst))
    } else if blocks.iter().any(|&it| !is_latch(it) && leaves(it)) {
        Obstacle::EarlyExit
    } else if let Some(inst) = body().find(is_guarded) {
        Obstacle::Conditional(f.opcode(inst))
    } else if !leaves(latch) {
        Obstacle::UnknownCount
    } else {
        Obstacle::TooComplex
    }
}
