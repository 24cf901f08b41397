//! Register allocation: from machine IR in SSA form to [`Code`].
//!
//! The work is split so that the clever part cannot be wrong and the exact part is simple.
//!
//! 1. [`liveness`] finds, for each value that crosses a block boundary, one *segment* for each
//!    block that it is live in.
//! 2. [`webs`] groups phis with those of their arguments that they never overlap. A web is
//!    planned as one, and shares one spill slot.
//! 3. [`plan`] takes the webs in order of benefit. It picks a register for each and grants it in
//!    the blocks where that pays, so a value may sit in memory around cold calls or busy loops.
//!    The plan is only advice.
//! 4. [`walk`] goes through the blocks in order and gives every operand a place. It follows the
//!    plan where it can, fits block-local values into the gaps, evicts the value whose next use
//!    is furthest, and reloads lazily. Then it reconciles the two ends of each edge.
//! 5. [`finish`] stores each spilled value either once at its definition or wherever it is
//!    evicted, whichever runs less often, and lets slots share memory.
//!
//! A value that liveness does not track is stored where it is defined and reloaded in each block
//! that uses it. That is the fate of all values in [`Strategy::Local`], and of long-lived ones
//! once a budget runs out, which keeps the whole allocator linear.
//!
//! [`check`] proves an allocation right without trusting any of this.

mod checker;
mod finish;
mod liveness;
mod moves;
mod plan;
#[cfg(test)]
mod tests;
mod walk;
mod webs;

pub use self::checker::check;
use self::liveness::Liveness;
use self::webs::Webs;
use crate::code::Code;
use crate::flow::Flow;
use crate::mir::Mir;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// Values stay in registers across blocks.
    Global,
    /// No value is in a register between blocks. This is quick, and needs no code on an edge
    /// into a block without phis.
    Local,
    /// As `Local`, and no two values share a slot, so `longjmp` finds them as they were.
    ReturnsTwice,
}

/// An instruction needs more registers at once than the target has. Only inline assembly can.
#[derive(Clone, Copy, Debug)]
pub struct OutOfRegisters;

/// May exchange the operands of commutative instructions in `mir`.
pub fn allocate(
    mir: &mut Mir,
    flow: &Flow,
    strategy: Strategy,
    prefers_size: bool,
) -> Result<Code, OutOfRegisters> {
    let mut liveness = Liveness::new(mir, flow, strategy == Strategy::Global);
    let webs = Webs::new(mir, flow, &liveness);
    let planned = plan::run(mir, flow, &webs, &mut liveness, prefers_size);
    let draft = walk::run(mir, flow, &liveness, &webs, planned)?;
    Ok(finish::run(mir, flow, &liveness, &webs, draft, strategy != Strategy::ReturnsTwice))
}
