//! Gives every operand a place, one block at a time in reverse postorder.
//!
//! The state is just what each register holds, and whether that value is also in its slot. A live
//! value that is in no register is in its slot, or is a constant. A block with one predecessor
//! continues from that block's state, so no edge into it needs code. A join starts from the plan,
//! and [`edges`] later makes each predecessor agree.

mod edges;
mod instruction;
mod lookahead;
mod state;

use std::ops::Range;

use wyrm_ir::{Block, IdVec};

use self::lookahead::{Claim, DEAD};
use super::OutOfRegisters;
use super::liveness::{ENTRY, Liveness, Point, Reach};
use super::moves::{ParallelMove, SCRATCH_SLOTS};
use super::webs::Webs;
use crate::code::{Place, Slot, Step};
use crate::flow::Flow;
use crate::mir::{Exit, InstId, Mir, VReg};
use crate::registers::{Reg, RegSet};

/// A step, or a store that may turn out not to be needed.
#[derive(Clone, Copy, Debug)]
pub enum DraftStep {
    Step(Step),
    /// Needed unless the value is stored at its definition.
    Evict {
        vreg: VReg,
        from: Reg,
    },
    /// Needed only if the value is stored at its definition, which is here.
    Defined {
        vreg: VReg,
        from: Reg,
    },
}

/// The code on one edge into a join.
pub struct EdgeCode {
    pub from: Block,
    pub to: Block,
    pub steps: Range<u32>,
}

/// What the walk produces.
#[derive(Default)]
pub struct Draft {
    pub steps: Vec<DraftStep>,
    pub blocks: IdVec<Block, Range<u32>>,
    pub edges: Vec<EdgeCode>,
    pub places: Vec<Place>,
    /// The leader of the web that owns each slot. The scratch slots have none.
    pub slot_owners: IdVec<Slot, VReg>,
    /// For each web's leader, its slot, and for each value, how often it is evicted unsaved.
    pub spills: IdVec<VReg, Spills>,
    /// For a debugger, where the values are when each block starts: in a register, or in their slots.
    pub arrivals: Vec<(Block, VReg, Option<Reg>)>,
}

#[derive(Clone, Copy, Default)]
pub struct Spills {
    pub slot: Option<Slot>,
    pub frequency: f32,
}

/// What the walk knows about a value in the current block.
#[derive(Clone, Copy)]
struct Tracked {
    reg: Option<Reg>,
    home: Option<Reg>,
    /// The register that a later instruction would like it in.
    hint: Option<Reg>,
    /// A point, or `EXIT` if it only has to outlive the block, or `DEAD`.
    next_use: Point,
    last_use: Point,
}

/// One occupied register at a block's entry or exit.
#[derive(Clone, Copy)]
struct Resident {
    vreg: VReg,
    reg: Reg,
    saved: bool,
}

struct Walk<'a> {
    mir: &'a mut Mir,
    flow: &'a Flow,
    liveness: &'a Liveness,
    webs: &'a Webs,
    draft: Draft,
    values: IdVec<VReg, Tracked>,
    /// For each operand, the next use of its value after the instruction.
    next_uses: Vec<Point>,
    /// The block's instructions that need particular registers, last first.
    claims: Vec<Claim>,

    holders: [VReg; Reg::LIMIT],
    occupied: RegSet,
    /// The registers whose values are also in their slots, or are constants.
    saved: RegSet,
    /// The homes of the values that are live here.
    promised: RegSet,
    /// Callee-saved registers that nothing uses yet, and so cost a save and a restore.
    untouched: RegSet,
    /// Registers that the current instruction reads, and those that it overwrites.
    read: RegSet,
    written: RegSet,
    at: Point,
    frequency: f32,

    residents: Vec<Resident>,
    entries: IdVec<Block, Range<u32>>,
    exits: IdVec<Block, Range<u32>>,
    moves: ParallelMove,
}

/// `planned` holds the registers that the plan granted.
pub fn run(
    mir: &mut Mir,
    flow: &Flow,
    liveness: &Liveness,
    webs: &Webs,
    planned: RegSet,
) -> Result<Draft, OutOfRegisters> {
    let blocks = IdVec::filled(0..0, mir.blocks.len());
    let unknown = Tracked { reg: None, home: None, hint: None, next_use: DEAD, last_use: DEAD };
    let mut walk = Walk {
        draft: Draft {
            steps: Vec::with_capacity(2 * mir.insts.len()),
            blocks: blocks.clone(),
            edges: Vec::new(),
            places: vec![Place::Reg(Reg(0)); mir.operands.len()],
            slot_owners: IdVec::filled(VReg::NONE, SCRATCH_SLOTS.len()),
            arrivals: Vec::with_capacity(if mir.has_variables {
                2 * liveness.segments.len()
            } else {
                0
            }),
            spills: IdVec::filled(Spills::default(), mir.vregs.len()),
        },
        values: IdVec::filled(unknown, mir.vregs.len()),
        next_uses: vec![DEAD; mir.operands.len()],
        claims: Vec::new(),
        holders: [VReg::NONE; Reg::LIMIT],
        occupied: RegSet::EMPTY,
        saved: RegSet::EMPTY,
        promised: RegSet::EMPTY,
        untouched: mir.registers.callee_saved - planned,
        read: RegSet::EMPTY,
        written: RegSet::EMPTY,
        at: ENTRY,
        frequency: 1.0,
        residents: Vec::with_capacity(4 * mir.blocks.len()),
        entries: blocks.clone(),
        exits: blocks,
        moves: ParallelMove::default(),
        mir,
        flow,
        liveness,
        webs,
    };
    for &block in flow.cfg.order() {
        walk.block(block)?;
    }
    for &block in flow.cfg.order().iter().filter(|&&block| flow.cfg.predecessors(block).len() > 1) {
        walk.connect(block);
    }
    Ok(walk.draft)
}

impl Walk<'_> {
    fn block(&mut self, block: Block) -> Result<(), OutOfRegisters> {
        let start = self.draft.steps.len() as u32;
        self.frequency = self.flow.frequencies.block(block);
        self.look_ahead(block);
        match *self.flow.cfg.predecessors(block) {
            [] => {}
            [only] => self.continue_from(only),
            _ => self.enter_join(block),
        }
        if self.mir.has_variables {
            self.note_arrivals(block);
        }
        // A store cannot follow a terminator, so the successors see to what it defines.
        let has_terminator = !matches!(self.mir.blocks[block].exit, Exit::Jump | Exit::Stop);
        let end = self.mir.blocks[block].insts.end;
        for inst in self.mir.insts_of(block) {
            self.instruction(inst, has_terminator && inst.0 + 1 == end)?;
        }
        self.draft.blocks[block] = start..self.draft.steps.len() as u32;
        self.exits[block] = self.snapshot();
        self.release_all();
        self.forget(block);
        Ok(())
    }

    fn continue_from(&mut self, predecessor: Block) {
        for index in self.exits[predecessor].clone() {
            let Resident { vreg, reg, saved } = self.residents[index as usize];
            if self.values[vreg].next_use != DEAD {
                self.assign(vreg, reg, saved);
            }
        }
        let from = &self.mir.blocks[predecessor];
        if matches!(from.exit, Exit::Invoke | Exit::AsmGoto) {
            for index in self.mir.insts[InstId(from.insts.end - 1)].operands() {
                let operand = self.mir.operands[index];
                let is_live = self.values[operand.vreg].reg.is_some()
                    || self.liveness.lives[operand.vreg].reach == Reach::Untracked;
                if let Place::Reg(reg) = self.draft.places[index]
                    && !operand.is_use()
                    && is_live
                {
                    self.note_definition(operand.vreg, reg);
                }
            }
        }
    }

    fn note_arrivals(&mut self, block: Block) {
        let live = self.liveness.segments_in(block).filter(|segment| segment.from == ENTRY);
        let phis = self.mir.phis_of(block).iter().map(|phi| phi.result);
        for vreg in live.map(|it| it.vreg).chain(phis).filter(|&it| !self.mir.is_constant(it)) {
            let reg = self.values[vreg].reg;
            self.draft.arrivals.push((block, vreg, reg));
            if reg.is_some_and(|reg| self.saved.contains(reg)) {
                self.draft.arrivals.push((block, vreg, None));
            }
        }
    }

    /// Records what the registers hold.
    fn snapshot(&mut self) -> Range<u32> {
        let start = self.residents.len() as u32;
        for reg in self.occupied.iter() {
            let (vreg, saved) = (self.holders[reg.index()], self.saved.contains(reg));
            self.residents.push(Resident { vreg, reg, saved });
        }
        start..self.residents.len() as u32
    }

    fn residents(&self, range: &Range<u32>) -> &[Resident] {
        &self.residents[range.start as usize..range.end as usize]
    }

    #[inline]
    fn push(&mut self, step: Step) {
        self.draft.steps.push(DraftStep::Step(step));
    }
}
