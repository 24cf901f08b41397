//! Turns what is known about cells into ranges of addresses, for scopes and for variables.

use std::ops::Range;

use smallvec::SmallVec;
use wyrm_dwarf::{Address, Function, Operand, Piece, ScopeId, Source};
use wyrm_ir::{Grouped, IdVec};
use wyrm_object::{FinishedChunk, SymbolId};

use super::Point;
use super::events::{AssignmentId, LocalId, Origin};
use super::marks::{Marks, Run};
use super::scopes::Instance;
use super::tracker::{Holders, Span};
use crate::code::Place;
use crate::registers::Reg;

type Pieces<'a> = SmallVec<[Piece<'a>; 1]>;

struct Lister<'a> {
    marks: &'a Marks<'a>,
    /// If it has a layout.
    chunk: Option<&'a FinishedChunk>,
    dwarf_register: fn(Reg) -> u16,
    /// For each run, the furthest end of it and those before it.
    reach: Vec<Point>,
    out: Function,
}

impl Marks<'_> {
    /// `chunk` is the function's code, unless an assembler is still to lay it out.
    pub fn finish(
        mut self,
        symbol: SymbolId,
        chunk: Option<&FinishedChunk>,
        dwarf_register: fn(Reg) -> u16,
    ) -> Function {
        let whole = 0..2 * (self.labels.len() as u32 - 1);
        self.description.scopes.all[Instance::ROOT].ranges.push(whole.clone());
        self.runs.sort_unstable_by_key(|run| (run.start, run.emitted));
        let reach = self.runs.iter().scan(0, |reach, run| {
            *reach = run.end.max(*reach);
            Some(*reach)
        });
        let (scopes, code) = (&self.description.scopes, self.addresses(chunk, &whole));
        let out =
            Function::new(scopes.sources.version, symbol, scopes.all[Instance::ROOT].node, code);
        let mut lister =
            Lister { marks: &self, chunk, dwarf_register, reach: reach.collect(), out };
        let scopes = lister.scopes();
        lister.locals(&scopes);
        lister.out
    }

    #[inline]
    fn addresses(&self, chunk: Option<&FinishedChunk>, range: &Range<Point>) -> Range<Address> {
        let address = |point: Point| {
            let (label, offset) = (self.labels[point as usize / 2], point % 2);
            match chunk.and_then(|chunk| chunk.offset(label)) {
                Some(start) => Address { label: self.labels[0], offset: start as u32 + offset },
                None => Address { label, offset },
            }
        };
        address(range.start)..address(range.end)
    }
}

impl<'a> Lister<'a> {
    /// `None` if the range is known to be empty.
    #[inline]
    fn addresses(&self, range: &Range<Point>) -> Option<Range<Address>> {
        let Range { start, end } = self.marks.addresses(self.chunk, range);
        (start.label != end.label || start.offset < end.offset).then_some(start..end)
    }

    /// Adds the scopes that have code. A block without variables is merged with its parent.
    fn scopes(&mut self) -> IdVec<Instance, Option<ScopeId>> {
        let description = &self.marks.description;
        let all = &description.scopes.all;
        let mut has_locals = IdVec::<Instance, bool>::filled(false, all.len());
        description.variables.locals.as_slice().iter().for_each(|it| has_locals[it.scope] = true);
        let mut ids: IdVec<Instance, _> = [Some(ScopeId::ROOT)].into_iter().collect();
        let mut ranges = Vec::<Range<Address>>::new();
        for (instance, scope) in all.iter().skip(1) {
            let parent = ids[scope.parent];
            if scope.call.is_none() && !has_locals[instance] {
                ids.push(parent);
                continue;
            }
            ranges.clear();
            for range in scope.ranges.iter().filter_map(|range| self.addresses(range)) {
                match ranges.last_mut() {
                    Some(last) if last.end == range.start => last.end = range.end,
                    _ => ranges.push(range),
                }
            }
            let parent = parent.filter(|_| !ranges.is_empty());
            ids.push(
                parent.map(|parent| self.out.add_scope(parent, scope.node, scope.call, &ranges)),
            );
        }
        ids
    }

    fn locals(&mut self, scopes: &IdVec<Instance, Option<ScopeId>>) {
        let description = &self.marks.description;
        let (variables, tracks) = (&description.variables, &description.tracks);
        let spans = Grouped::<LocalId, Span>::new(variables.locals.len(), &tracks.spans);
        let labels = Grouped::<LocalId, Point>::new(variables.locals.len(), &tracks.labels);
        let (mut emitted, mut entries) = (Vec::new(), Vec::new());
        for (id, local) in variables.locals.iter() {
            let Some(scope) = scopes[local.scope] else { continue };
            if local.pieces.is_empty() {
                let mut places = labels[id].iter().flat_map(|&it| self.copies(it..it + 1));
                let address = places.next().map(|it| self.marks.addresses(self.chunk, &it).start);
                drop(places);
                self.out.add_label(scope, local.node, address);
                continue;
            } else if local.is_fixed {
                let firsts = local.pieces.iter().filter_map(|&piece| variables.pieces[piece].first);
                let pieces = self.pieces(firsts.map(|first| (first, Holders::default())));
                self.out.add_fixed_variable(scope, local.node, &pieces);
                continue;
            }
            let ranges = &description.scopes.all[local.scope].ranges;
            let hull = ranges[0].start..ranges[ranges.len() - 1].end;
            self.emitted_spans(&spans[id], &hull, &mut emitted);
            self.combine(&emitted, &mut entries);
            match &entries[..] {
                [(range, pieces)] if self.addresses(&hull).as_ref() == Some(range) => {
                    self.out.add_fixed_variable(scope, local.node, pieces);
                }
                _ => {
                    entries.iter().for_each(|(range, pieces)| self.out.add_location(range, pieces));
                    self.out.add_variable(scope, local.node);
                }
            }
        }
    }

    /// Where a range of the allocated code was emitted: in parts, more than once, or not at all.
    #[inline]
    fn copies(&self, range: Range<Point>) -> impl Iterator<Item = Range<Point>> + use<'a> {
        let runs = &self.marks.runs[self.reach.partition_point(|&reach| reach <= range.start)..];
        let runs = runs.iter().take_while(move |run| run.start < range.end);
        runs.filter(move |run| run.end > range.start).map(move |&Run { start, end, emitted }| {
            range.start.max(start) - start + emitted..range.end.min(end) - start + emitted
        })
    }

    /// The emitted copies of `spans` within `hull`, in order.
    fn emitted_spans(&self, spans: &[Span], hull: &Range<Point>, out: &mut Vec<Span>) {
        out.clear();
        for span in spans {
            for range in self.copies(span.start..span.end) {
                let (start, end) = (range.start.max(hull.start), range.end.min(hull.end));
                if start < end {
                    out.push(Span { start, end, ..*span });
                }
            }
        }
        out.sort_unstable_by_key(|span| (span.start, span.assignment));
    }

    /// Cuts the code where any piece of a variable changes, and lists the pieces in each part.
    fn combine(&self, mut spans: &[Span], out: &mut Vec<(Range<Address>, Pieces<'a>)>) {
        out.clear();
        let (mut open, mut start) = (SmallVec::<[Span; 4]>::new(), 0);
        let mut previous = SmallVec::<[(AssignmentId, Holders); 4]>::new();
        while let Some(end) =
            open.iter().map(|it| it.end).chain(spans.first().map(|it| it.start)).min()
        {
            if !open.is_empty()
                && let Some(range) = self.addresses(&(start..end))
            {
                let parts = open.iter().map(|span| (span.assignment, span.holders));
                match out.last_mut().filter(|last| last.0.end == range.start) {
                    Some(last) if previous.iter().copied().eq(parts.clone()) => {
                        last.0.end = range.end
                    }
                    last => {
                        previous.clear();
                        previous.extend(parts.clone());
                        let pieces = self.pieces(parts);
                        match last.filter(|last| last.1 == pieces) {
                            Some(last) => last.0.end = range.end,
                            None => out.push((range, pieces)),
                        }
                    }
                }
            }
            start = end;
            open.retain(|span| span.end > start);
            while let Some(span) = spans.first().filter(|span| span.start == start) {
                open.push(*span);
                spans = &spans[1..];
            }
        }
    }

    #[inline]
    fn pieces(&self, parts: impl Iterator<Item = (AssignmentId, Holders)>) -> Pieces<'a> {
        let mut pieces = Pieces::new();
        parts.for_each(|(assignment, holders)| pieces.push(self.piece(assignment, holders)));
        if pieces.len() > 1 {
            let bits =
                |piece: &Piece| wyrm_ir::debug::expression::split_fragment(piece.expression).1;
            pieces.sort_unstable_by_key(|piece| bits(piece).map(|bits| bits.start));
        }
        pieces
    }

    fn piece(&self, assignment: AssignmentId, holders: Holders) -> Piece<'a> {
        let Marks { description, function, f, contents: (base, start), .. } = self.marks;
        let assignment = &description.tracks.assignments[assignment];
        let in_frame = |offset: u32| start + i64::from(offset);
        let mut operands = SmallVec::new();
        for (&(origin, value), holder) in assignment.operands.iter().zip(holders) {
            let source = match (origin, holder) {
                (Origin::Fixed(source), _) => source,
                (Origin::Object(object), _) => {
                    Source::StackAddress(*base, in_frame(function.frame.objects[object]))
                }
                (_, Some(Place::Reg(reg))) => Source::Register((self.dwarf_register)(reg)),
                (_, Some(Place::Slot(slot))) => {
                    Source::OnStack(*base, in_frame(function.frame.slots[slot]))
                }
                (_, None) => unreachable!("in a span, each register has a place"),
            };
            operands.push(Operand { source, bits: f.ty(value).bits() });
        }
        Piece { is_address: assignment.is_address, expression: &assignment.expression, operands }
    }
}
