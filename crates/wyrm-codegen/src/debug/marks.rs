//! Watches emission: writes the rows of the line table, and notes where cells and scopes end up.
//!
//! The emitted code has cells of its own, numbered in order. One gets a label only if something
//! starts or ends there.

use wyrm_ir::{Block, Function, Location, Opcode};
use wyrm_object::{Chunk, Label, Row, RowFlags};

use super::scopes::Instance;
use super::{Description, Point, before};
use crate::code::{Cell, Step};
use crate::context::Context;
use crate::finalized::Finalized;
use crate::mir::{Exit, InstFlags};

/// How many steps ahead to look for the instruction that a move prepares for.
const LOOK_AHEAD: usize = 32;

/// Consecutive cells of the allocated code, which were emitted in a row from `emitted` on.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub start: Point,
    pub end: Point,
    pub emitted: Point,
}

pub(crate) struct Marks<'a> {
    pub(super) description: Description<'a>,
    pub(super) function: &'a Finalized<'a>,
    pub(super) context: &'a Context<'a>,
    f: &'a Function,
    pub(super) runs: Vec<Run>,
    /// For each emitted cell, the last label at or before its start.
    pub(super) labels: Vec<Label>,
    /// The register that the frame's contents are found by, or else the frame address, and how.
    pub(super) contents: (Option<u16>, i64),
    /// Whether the last emitted cell was the end of the last run.
    is_in_run: bool,
    location: Option<Location>,
    row: Row,
    /// The file, line and inlined call of the last statement, unless a jump may come between.
    statement: Option<(u32, u32, wyrm_ir::Loc)>,
    has_ended_prologue: bool,
    /// Whether the current block has had a location of its own.
    is_located: bool,
}

impl<'a> Marks<'a> {
    pub fn new(
        description: Description<'a>,
        context: &'a Context<'a>,
        function: &'a Finalized<'a>,
    ) -> Self {
        Self {
            description,
            function,
            context,
            f: context.function,
            runs: Vec::with_capacity(function.order.len()),
            labels: Vec::with_capacity(function.code.steps.len() + 2 * function.order.len() + 2),
            contents: (None, 0),
            is_in_run: false,
            location: None,
            row: Row::default(),
            statement: None,
            has_ended_prologue: false,
            is_located: false,
        }
    }

    pub fn begin_function(&mut self, chunk: &mut Chunk, contents: (Option<u16>, i64)) {
        (self.row, self.contents) = (self.description.scopes.opening_row(), contents);
        chunk.reserve_lines(self.function.code.steps.len());
        chunk.line(self.row);
        self.cell(chunk, None, true);
    }

    pub fn end_function(&mut self, chunk: &mut Chunk) {
        self.description.scopes.enter(Instance::ROOT, self.point());
        self.cell(chunk, None, true);
    }

    /// Comes before the block's prologue, if it has one.
    pub fn begin_block(&mut self, chunk: &mut Chunk, block: Block, is_jumped_to: bool) {
        self.is_located = false;
        self.statement = self.statement.filter(|_| !is_jumped_to);
        let mut is_new_scope = false;
        // The prologue on entry belongs to the line that opens the function.
        if block != Block::ENTRY {
            let following = || self.function.code.successors(block).next();
            let location = (self.upcoming(block, 0).or_else(|| self.jump_location(block)))
                .or_else(|| Some(Location { is_moved: true, ..self.upcoming(following()?, 0)? }));
            is_new_scope = location.is_some_and(|location| self.locate(chunk, location));
            self.is_located = true;
        }
        let first = self.cells_of(block).first().and_then(|cell| cell.known());
        self.cell(chunk, first.map(|cell| Cell(cell.0 - 1)), is_new_scope);
    }

    /// Comes before a step, and for a return before its epilogue.
    #[inline]
    pub fn step(&mut self, chunk: &mut Chunk, block: Block, index: usize) {
        let (code, cells) = (&self.function.code, self.cells_of(block));
        let location = match code.steps_of(block)[index] {
            Step::Inst(inst) => self.function.code.location(&self.function.mir, self.f, inst),
            // It stores the result of what came before, or makes room for what is not there yet.
            Step::Spill { .. } => None,
            _ => self
                .upcoming(block, index)
                .or_else(|| self.jump_location(block).filter(|_| !self.context.optimize)),
        };
        let is_new_scope = location.is_some_and(|location| self.locate(chunk, location));
        let is_return = index + 1 == cells.len() && code.blocks[block].exit == Exit::Return;
        self.cell(chunk, cells[index].known(), is_new_scope || is_return);
        // An epilogue overwrites registers and gives up the frame.
        if is_return && self.is_in_run {
            self.runs.last_mut().into_iter().for_each(|run| run.end -= 1);
        }
    }

    /// Comes after the last step of a block that has a successor.
    pub fn end_block(&mut self, chunk: &mut Chunk, block: Block, jumps: bool) {
        let location = self
            .jump_location(block)
            .filter(|_| jumps && !(self.context.optimize && self.is_located));
        let is_new_scope = location.is_some_and(|location| self.locate(chunk, location));
        let last = self.cells_of(block).last().and_then(|cell| cell.known());
        self.cell(chunk, last.map(|cell| Cell(cell.0 + 1)), is_new_scope);
    }

    #[inline]
    fn point(&self) -> Point {
        before(Cell(self.labels.len() as u32))
    }

    #[inline]
    fn cells_of(&self, block: Block) -> &'a [Cell] {
        let (code, steps) = (&self.function.code, &self.function.code.blocks[block].steps);
        &code.cells[steps.start as usize..steps.end as usize]
    }

    /// The location of the first instruction that has one, from step `index` of a block on.
    #[inline]
    fn upcoming(&self, block: Block, index: usize) -> Option<Location> {
        let Finalized { code, mir, .. } = self.function;
        code.steps_of(block)[index..].iter().take(LOOK_AHEAD).find_map(|&step| match step {
            Step::Inst(inst) if !mir.insts[inst].flags.contains(InstFlags::SILENT) => {
                code.location(mir, self.f, inst)
            }
            _ => None,
        })
    }

    /// A jump is no machine instruction, so its location is still in the IR.
    fn jump_location(&self, block: Block) -> Option<Location> {
        self.function.mir.blocks.get(block)?;
        let jump =
            Some(&self.f[self.f.terminator(block)]).filter(|it| it.opcode == Opcode::Jump)?;
        self.f.debug.location(jump.loc).copied()
    }

    /// Adds a row if need be, and says whether the scope changes.
    #[inline]
    fn locate(&mut self, chunk: &mut Chunk, at: Location) -> bool {
        self.is_located = true;
        if self.location.replace(at) == Some(at) && self.statement.is_some() {
            return false;
        }
        let (point, scopes) = (self.point(), &mut self.description.scopes);
        let (scope, file) = scopes.find(at.scope, at.inlined_at);
        let (mut flags, statement) = (RowFlags::empty(), Some((file, at.line, at.inlined_at)));
        if at.line != 0 && !at.is_moved && self.statement != statement {
            let is_first = !std::mem::replace(&mut self.has_ended_prologue, true);
            flags = RowFlags::IS_STMT | if is_first { RowFlags::PROLOGUE_END } else { flags };
            self.statement = statement;
        }
        let row = Row { file, line: at.line, column: at.column, discriminator: 0, flags };
        if !flags.is_empty() || row != (Row { flags, ..self.row }) {
            self.row = row;
            chunk.line(row);
        }
        scopes.enter(scope, point)
    }

    /// Starts the next emitted cell, which is `origin` in the allocated code.
    #[inline]
    fn cell(&mut self, chunk: &mut Chunk, origin: Option<Cell>, mut needs_label: bool) {
        let (emitted, was_in_run) =
            (self.point(), std::mem::replace(&mut self.is_in_run, origin.is_some()));
        match (origin.map(|cell| (cell, before(cell))), self.runs.last_mut()) {
            (Some((cell, start)), Some(run)) if was_in_run && run.end == start => {
                run.end += 2;
                needs_label |= self.description.tracks.boundaries.contains(cell);
            }
            (Some((_, start)), _) => {
                self.runs.push(Run { start, end: start + 2, emitted });
                needs_label = true;
            }
            (None, _) => needs_label |= was_in_run,
        }
        let label = self.labels.last().copied().filter(|_| !needs_label).unwrap_or_else(|| {
            let label = chunk.new_label();
            chunk.bind(label);
            label
        });
        self.labels.push(label);
    }
}
