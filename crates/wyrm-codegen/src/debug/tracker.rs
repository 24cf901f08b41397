//! Follows variables through the allocated code, in one walk in reverse postorder.
//!
//! A variable is *bound* to its latest assignment. It has a location for as long as the values of
//! that assignment are in some place, and moves to another when one is overwritten.

use wyrm_ir::debug::MAX_VALUES;
use wyrm_ir::{Block, Id, IdSet, IdVec};

use super::events::{Assignment, AssignmentId, Event, LocalId, PieceId, Variables};
use super::joins::{Joins, Lags, MAX_LAGS};
use super::places::{EMPTY, Places, Registers};
use super::{Point, before};
use crate::code::{Cell, Code, Place, Step};
use crate::context::Context;
use crate::frame::ObjectId;
use crate::mir::{InstFlags, InstId, Mir, Role, VReg};
use crate::registers::RegSet;

/// The most pieces that have a location at once. This keeps the walk linear.
const MAX_BOUND: usize = 256;
const UNBOUND: u32 = u32::MAX;

/// The place of each of an assignment's operands that is in a register or a slot.
pub type Holders = [Option<Place>; MAX_VALUES];

/// A stretch of cells in which a piece has one location.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: Point,
    pub end: Point,
    pub assignment: AssignmentId,
    pub holders: Holders,
}

#[derive(Default)]
pub struct Tracks {
    pub assignments: IdVec<AssignmentId, Assignment>,
    pub spans: Vec<(LocalId, Span)>,
    pub labels: Vec<(LocalId, Point)>,
    /// The cells at which a span starts or ends, or a label is.
    pub boundaries: IdSet<Cell>,
}

#[derive(Clone, Copy)]
struct Binding {
    piece: PieceId,
    assignment: AssignmentId,
    end: u32,
    /// [`VReg::NONE`] for an operand that needs no place.
    vregs: [VReg; MAX_VALUES],
    home: Option<ObjectId>,
    holders: Holders,
    /// If it has a location.
    since: Option<Point>,
}

struct Tracker<'a> {
    mir: &'a Mir,
    code: &'a Code,
    variables: &'a Variables,
    joins: Joins<'a>,
    places: Places<'a>,
    bound: Vec<Binding>,
    /// Where each piece is in `bound`.
    index_of: IdVec<PieceId, u32>,
    lags: Lags,
    /// So many writes have been missing at once that they are no longer told apart.
    has_lost_count: bool,
    /// At least the registers that bindings are in, and the values that they wait for.
    watched: RegSet,
    awaited: IdSet<VReg>,
    /// The next cell, and those of the steps so far.
    cell: Cell,
    cells: Vec<Cell>,
    out: Tracks,
}

pub fn run(context: &Context<'_>, mir: &Mir, code: &mut Code, variables: &mut Variables) -> Tracks {
    let assignments = std::mem::take(&mut variables.assignments);
    if variables.events.is_empty() {
        return Tracks { assignments, ..Tracks::default() };
    }
    let (flow, cells) = (context.flow, std::mem::take(&mut code.cells));
    let joins = Joins::new(context.function, flow, variables, assignments);
    let mut tracker = Tracker {
        mir,
        code,
        variables,
        places: Places::new(
            code,
            &flow.dominators,
            variables.vreg_count,
            mir.registers.callee_saved,
        ),
        bound: Vec::with_capacity(variables.pieces.len().min(MAX_BOUND)),
        index_of: IdVec::filled(UNBOUND, variables.pieces.len()),
        lags: Lags::new(),
        has_lost_count: joins.has_too_many_lags(),
        joins,
        watched: RegSet::EMPTY,
        awaited: IdSet::with_capacity(variables.vreg_count),
        cell: Cell(0),
        cells,
        out: Tracks { spans: Vec::with_capacity(2 * variables.events.len()), ..Tracks::default() },
    };
    for &(reg, vreg) in &variables.arguments {
        tracker.places.set(Place::Reg(reg), vreg);
    }
    // What the registers hold on all the edges into each block that have been passed.
    let mut arriving = IdVec::<Block, Option<Registers>>::filled(None, mir.blocks.len());
    arriving[Block::ENTRY] = Some(tracker.places.registers);
    let (mut previous, mut holding, mut passed) = (Block::NONE, Vec::new(), IdSet::default());
    for &block in flow.cfg.order() {
        let ways = flow.cfg.predecessors(block);
        let starts_cycle = ways.last().is_some_and(|&from| flow.cfg.is_retreating(from, block));
        tracker.places.registers = arriving[block].filter(|_| !starts_cycle).unwrap_or(EMPTY);
        tracker.enter(block, ways == [previous], &mut holding);
        tracker.block(block);
        tracker.leave(block, &mut arriving, &mut passed);
        previous = block;
    }
    let end = before(tracker.cell);
    (0..tracker.bound.len()).for_each(|index| tracker.close(index, end));
    let Tracker { cells, joins: Joins { assignments, .. }, out, .. } = tracker;
    code.cells = cells;
    Tracks { assignments, ..out }
}

impl Tracker<'_> {
    /// Changes the bindings to those that hold at the start of `block`.
    fn enter(&mut self, block: Block, continues: bool, holding: &mut Vec<(PieceId, AssignmentId)>) {
        let (point, start) = (before(self.cell), self.mir.blocks[block].insts.start);
        self.places.enter(block, continues);
        if !continues {
            self.lags = self.joins.lags(block);
            self.has_lost_count |= self.lags.len() > MAX_LAGS;
            holding.clear();
            self.joins.enter(block, start, holding);
            // Those that stay are moved to the front, and the others are left in `holding`.
            let mut kept = 0;
            holding.retain(|&(piece, assignment)| {
                let index = self.index_of[piece] as usize;
                let stays = self.bound.get(index).is_some_and(|it| it.assignment == assignment);
                if stays {
                    self.swap(kept, index);
                    kept += 1;
                }
                !stays && start < self.variables.pieces[piece].end
            });
            (kept..self.bound.len()).rev().for_each(|index| self.unbind(index, point));
            holding.iter().for_each(|&(_, assignment)| self.bind(assignment, point));
        }
        self.watched = RegSet::EMPTY;
        for index in (0..self.bound.len()).rev() {
            if start >= self.bound[index].end {
                self.unbind(index, point);
            } else if !self.is_in_place(index) {
                self.update(index, point);
                // A value that is nowhere when a block starts does not come back.
                let Binding { vregs, home, since, .. } = self.bound[index];
                let is_gone = |&vreg: &VReg| vreg == VReg::NONE || self.places.is_defined(vreg);
                if since.is_none() && home.is_none() && vregs.iter().all(is_gone) {
                    self.unbind(index, point);
                }
            }
        }
    }

    /// A quick test for the commonest bindings that need no update.
    #[inline(always)]
    fn is_in_place(&mut self, index: usize) -> bool {
        let binding = &self.bound[index];
        match binding.holders {
            _ if binding.since.is_none() || binding.home.is_some() => false,
            [None, None] => true,
            [Some(Place::Reg(reg)), None] => {
                self.watched |= reg;
                self.places.registers[reg.index()] == binding.vregs[0]
            }
            [Some(Place::Slot(slot)), None] => self.places.content(slot) == binding.vregs[0],
            _ => false,
        }
    }

    fn update_all(&mut self, point: Point) {
        for index in 0..self.bound.len() {
            if !self.is_in_place(index) {
                self.update(index, point);
            }
        }
    }

    /// A block has a cell for each step, one before them for a prologue, and one after for a jump.
    fn block(&mut self, block: Block) {
        let events = self.joins.events.get(block).cloned().unwrap_or_default();
        let mut events = &self.variables.events[events];
        let first = self.mir.blocks.get(block).map_or(0, |it| it.insts.start);
        let has_label = || events.iter().any(|it| matches!(it.2, Event::Label(_)));
        let is_empty = self.code.blocks[block].steps.is_empty() && !has_label();
        self.happen(&mut events, first);
        // Such a block is mostly skipped, and cells of its own would only part those around it.
        if is_empty {
            return;
        }
        self.cell.0 += 1;
        for index in self.code.blocks[block].steps.clone().map(|index| index as usize) {
            self.cells[index] = self.cell;
            self.cell.0 += 1;
            let (place, vreg) = match self.code.steps[index] {
                Step::Inst(inst) => {
                    self.instruction(inst);
                    self.happen(&mut events, inst.0 + 1);
                    continue;
                }
                Step::Move { from, to } => (Place::Reg(to), self.places.registers[from.index()]),
                Step::Reload { from, to } => (Place::Reg(to), self.places.content(from)),
                Step::Make { to, .. } => (Place::Reg(to), VReg::NONE),
                // The slots are not put back after an edge, so a store on one only makes them unknown.
                Step::Spill { to, .. } if block.index() >= self.mir.blocks.len() => {
                    (Place::Slot(to), VReg::NONE)
                }
                Step::Spill { from, to } => (Place::Slot(to), self.places.registers[from.index()]),
            };
            self.places.set(place, vreg);
            if place.reg().is_none_or(|reg| self.watched.contains(reg)) {
                self.rescue(place.reg().into(), before(self.cell));
            }
        }
        self.cell.0 += 1;
    }

    /// Goes through the code on the edges out of `block`, and tells the successors what arrives.
    fn leave(
        &mut self,
        block: Block,
        arriving: &mut IdVec<Block, Option<Registers>>,
        passed: &mut IdSet<Block>,
    ) {
        self.joins.leave(block, self.bound.iter().map(|it| (it.piece, it.assignment)), &self.lags);
        let at_exit = self.places.registers;
        for (next, &target) in self.code.successors(block).zip(&self.mir.blocks[block].successors) {
            if next != target {
                if !passed.insert(next) {
                    continue;
                }
                self.update_all(before(self.cell));
                self.block(next);
            }
            match &mut arriving[target] {
                Some(known) => {
                    for (known, &new) in known.iter_mut().zip(&self.places.registers) {
                        *known = if *known == new { new } else { VReg::NONE };
                    }
                }
                unknown => *unknown = Some(self.places.registers),
            }
            if next != target {
                self.places.registers = at_exit;
            }
        }
    }

    #[inline]
    fn instruction(&mut self, id: InstId) {
        let (inst, after) = (&self.mir.insts[id], before(self.cell));
        let operands = self.mir.operands_of(id).iter().zip(&self.code.places[inst.operands()]);
        let results = operands.filter(|(operand, _)| !operand.is_use());
        if !inst.flags.contains(InstFlags::SILENT) {
            let mut lost = inst.clobbers;
            for (operand, place) in results.clone() {
                if operand.role == Role::EarlyDef || !inst.clobbers.is_empty() {
                    lost |= place.reg();
                }
            }
            lost.iter().for_each(|reg| self.places.registers[reg.index()] = VReg::NONE);
            if !(lost & self.watched).is_empty() {
                self.rescue(lost, after - 1);
            }
        }
        for (operand, &place) in results {
            self.places.set(place, operand.vreg);
            if self.awaited.contains(operand.vreg) || place.reg().is_none() {
                self.awaited.remove(operand.vreg);
                self.update_all(after);
            } else if !(self.watched & place.reg()).is_empty() {
                self.rescue(place.reg().into(), after);
            }
        }
    }

    /// Finds other places for what was in the registers `lost`, or if there are none, in slots.
    fn rescue(&mut self, lost: RegSet, point: Point) {
        self.watched -= lost;
        for index in 0..self.bound.len() {
            let is_lost = |place| match place {
                Some(Place::Reg(reg)) => lost.contains(reg),
                Some(Place::Slot(_)) => lost.is_empty(),
                None => false,
            };
            let [first, second] = self.bound[index].holders;
            if (is_lost(first) || is_lost(second)) && !self.is_in_place(index) {
                self.update(index, point);
            }
        }
    }

    /// Takes the events that come before the machine instruction `next` off the list.
    #[inline]
    fn happen(&mut self, events: &mut &[(Block, u32, Event)], next: u32) {
        while let [(_, position, event), rest @ ..] = *events
            && *position <= next
        {
            self.event(*event, next);
            *events = rest;
        }
    }

    fn event(&mut self, event: Event, next: u32) {
        let point = before(self.cell);
        match event {
            Event::Assign(piece, assignment) => {
                let (about, index) = (&self.variables.pieces[piece], self.index_of[piece] as usize);
                if let (Some(old), Some(new)) = (self.bound.get(index), assignment)
                    && self.joins.assignments[old.assignment]
                        .is_equivalent(&self.joins.assignments[new])
                {
                    return;
                }
                for &other in about.overlaps.iter().chain([&piece]) {
                    if self.index_of[other] != UNBOUND {
                        self.unbind(self.index_of[other] as usize, point);
                    }
                }
                assignment.filter(|_| next < about.end).inspect(|&it| self.bind(it, point));
                return;
            }
            Event::Label(label) => {
                self.out.boundaries.insert(self.cell);
                return self.out.labels.push((label, point));
            }
            Event::Vacates(object) => {
                while let Some(index) = self.bound.iter().position(|it| it.home == Some(object)) {
                    self.unbind(index, point);
                }
                return;
            }
            Event::Lags(lag) if self.lags.contains(&lag) => return,
            Event::Lags(_) if self.lags.len() >= MAX_LAGS => self.has_lost_count = true,
            Event::Lags(lag) => self.lags.push(lag),
            Event::CatchesUp(lag) => self.lags.retain(|other| *other != lag),
            Event::Renews(object) => self.lags.retain(|lag| lag.0 != object),
        }
        self.update_all(point);
    }

    fn bind(&mut self, id: AssignmentId, point: Point) {
        if self.bound.len() == MAX_BOUND {
            return;
        }
        let (Assignment { piece, vregs, home, .. }, holders) =
            (self.joins.assignments[id], [None; MAX_VALUES]);
        self.index_of[piece] = self.bound.len() as u32;
        self.bound.push(Binding {
            piece,
            assignment: id,
            end: self.variables.pieces[piece].end,
            vregs,
            home,
            holders,
            since: None,
        });
        self.update(self.bound.len() - 1, point);
    }

    fn unbind(&mut self, index: usize, point: Point) {
        self.close(index, point);
        self.swap(index, self.bound.len() - 1);
        self.bound.pop().inspect(|last| self.index_of[last.piece] = UNBOUND);
    }

    #[inline]
    fn swap(&mut self, a: usize, b: usize) {
        if a != b {
            self.bound.swap(a, b);
            [a, b].into_iter().for_each(|at| self.index_of[self.bound[at].piece] = at as u32);
        }
    }

    /// Brings a binding's location up to date.
    #[inline]
    fn update(&mut self, index: usize, point: Point) {
        let Binding { vregs, home, holders: old, since, .. } = self.bound[index];
        let lags = |object| self.has_lost_count || self.lags.iter().any(|lag| lag.0 == object);
        let (mut holders, mut is_known, mut has_moved) = (old, !home.is_some_and(lags), false);
        for (index, holder) in holders.iter_mut().enumerate() {
            let vreg = vregs[index];
            if vreg == VReg::NONE {
                continue;
            }
            if !holder.is_some_and(|place| self.places.holds(place, vreg)) {
                (*holder, has_moved) = (self.places.find(vreg), true);
            }
            match *holder {
                Some(place) => self.watched |= place.reg(),
                None => (is_known, _) = (false, self.awaited.insert(vreg)),
            }
        }
        if has_moved || is_known != since.is_some() {
            self.close(index, point);
            (self.bound[index].holders, self.bound[index].since) =
                (holders, is_known.then_some(point));
        }
    }

    #[inline]
    fn close(&mut self, index: usize, end: Point) {
        let Binding { piece, assignment, holders, since, .. } = self.bound[index];
        if let Some(start) = since.filter(|&start| start < end) {
            let local = self.variables.pieces[piece].local;
            self.out.spans.push((local, Span { start, end, assignment, holders }));
            self.out.boundaries.insert(Cell(start / 2));
            self.out.boundaries.insert(Cell(end / 2));
        }
    }
}
