//! Turns what is known about cells into ranges of addresses, for scopes and for variables.

use std::ops::Range;

use smallvec::SmallVec;
use wyrm_dwarf::{Address, Function, Operand, Piece, ScopeId, Source};
use wyrm_ir::{Grouped, IdVec, Value};
use wyrm_object::{FinishedChunk, SymbolId};

use super::Point;
use super::events::{AssignmentId, Local, LocalId, Origin};
use super::marks::Marks;
use super::scopes::Instance;
use super::tracker::{Holders, Span};
use crate::code::Place;
use crate::registers::Reg;

/// Emitted code in which the span with this index holds.
#[derive(Clone, Copy)]
struct Stretch {
    start: Point,
    end: Point,
    span: u32,
}

/// Code, and where each piece of a variable is there.
type Entry = (Range<Address>, Vec<(AssignmentId, Holders)>);

struct Lister<'a> {
    marks: &'a Marks<'a>,
    /// The address of each emitted cell.
    addresses: Vec<Address>,
    dwarf_register: &'a dyn Fn(Reg) -> u16,
    /// For each run, the furthest end of it and those before it.
    reach: Vec<Point>,
    /// Where each run was emitted, and its index, in that order.
    emitted: Vec<(Point, usize)>,
    /// For each run, the last scope that was found to have code in it.
    scope_of: Vec<Instance>,
    stretches: Vec<Stretch>,
    out: Function,
}

impl Marks<'_> {
    /// `chunk` is the function's code, unless an assembler is still to lay it out.
    pub fn finish(
        mut self,
        symbol: SymbolId,
        chunk: Option<&FinishedChunk>,
        dwarf_register: &dyn Fn(Reg) -> u16,
    ) -> Function {
        let whole = 0..2 * (self.labels.len() as u32 - 1);
        self.description.scopes.all[Instance::ROOT].ranges.push(whole);
        self.runs.sort_unstable_by_key(|run| (run.start, run.emitted));
        let reach = self.runs.iter().scan(0, |reach, run| {
            *reach = run.end.max(*reach);
            Some(*reach)
        });
        let first = self.labels[0];
        let address = |&label| match chunk.and_then(|chunk| chunk.offset(label)) {
            Some(offset) => Address { label: first, offset: offset as u32 },
            None => Address { label, offset: 0 },
        };
        let addresses: Vec<_> = self.labels.iter().map(address).collect();
        let (scopes, code) =
            (&self.description.scopes, addresses[0]..addresses[addresses.len() - 1]);
        let out =
            Function::new(scopes.sources.version, symbol, scopes.all[Instance::ROOT].node, code);
        let (reach, stretches) = (reach.collect(), Vec::new());
        let mut emitted: Vec<_> = self.runs.iter().map(|run| run.emitted).zip(0..).collect();
        emitted.sort_unstable();
        let scope_of = vec![Instance::ROOT; emitted.len()];
        let mut lister = Lister {
            marks: &self,
            addresses,
            dwarf_register,
            reach,
            emitted,
            scope_of,
            stretches,
            out,
        };
        let scopes = lister.scopes();
        lister.locals(&scopes);
        lister.out
    }
}

impl<'a> Lister<'a> {
    #[inline]
    fn address(&self, point: Point) -> Address {
        let Address { label, offset } = self.addresses[point as usize / 2];
        Address { label, offset: offset + point % 2 }
    }

    /// `None` if the range is known to be empty.
    #[inline]
    fn addresses(&self, range: &Range<Point>) -> Option<Range<Address>> {
        let (start, end) = (self.address(range.start), self.address(range.end));
        let is_empty =
            range.start >= range.end || start.label == end.label && start.offset >= end.offset;
        (!is_empty).then_some(start..end)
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
        let by_scope: Vec<_> =
            variables.locals.iter().map(|(id, local)| (local.scope, id)).collect();
        let by_scope = Grouped::new(scopes.len(), &by_scope);
        let mut current = Instance::ROOT;
        for &id in scopes.ids().flat_map(|instance| &by_scope[instance]) {
            let local = &variables.locals[id];
            let Some(scope) = scopes[local.scope] else { continue };
            if std::mem::replace(&mut current, local.scope) != local.scope {
                self.find_runs(local.scope);
            }
            if local.pieces.is_empty() {
                self.stretches.clear();
                labels[id]
                    .iter()
                    .for_each(|&point| self.add_copies(point..point + 1, 0, local.scope));
                let address = self.stretches.first().map(|first| self.address(first.start));
                self.out.add_label(scope, local.node, address);
            } else if local.is_fixed {
                let firsts = local.pieces.iter().filter_map(|&piece| variables.pieces[piece].first);
                let pieces = self.pieces(firsts.map(|first| (first, Holders::default())));
                self.out.add_fixed_variable(scope, local.node, &pieces);
            } else {
                self.variable(scope, local, &spans[id]);
            }
        }
    }

    fn variable(&mut self, scope: ScopeId, local: &Local, spans: &[Span]) {
        self.stretches.clear();
        for (span, index) in spans.iter().zip(0..) {
            self.add_copies(span.start..span.end, index, local.scope);
        }
        if !self.stretches.is_sorted_by_key(|stretch| stretch.start) {
            self.stretches.sort_by_key(|stretch| stretch.start);
        }
        let (mut stretches, ranges) = (
            std::mem::take(&mut self.stretches),
            &self.marks.description.scopes.all[local.scope].ranges,
        );
        if local.pieces.len() > 1 {
            self.list_pieces(&stretches, spans);
        } else if self.join(&mut stretches, spans, ranges) {
            let span = &spans[stretches[0].span as usize];
            let piece = self.piece(span.assignment, span.holders);
            self.stretches = stretches;
            return self.out.add_fixed_variable(scope, local.node, &[piece]);
        } else {
            for stretch in &stretches {
                if let Some(range) = self.addresses(&(stretch.start..stretch.end)) {
                    let span = &spans[stretch.span as usize];
                    let piece = self.piece(span.assignment, span.holders);
                    self.out.add_location(&range, std::slice::from_ref(&piece));
                }
            }
        }
        self.stretches = stretches;
        self.out.add_variable(scope, local.node);
    }

    fn find_runs(&mut self, scope: Instance) {
        for range in &self.marks.description.scopes.all[scope].ranges {
            let first = self.emitted.partition_point(|run| run.0 <= range.start).saturating_sub(1);
            for &(_, run) in self.emitted[first..].iter().take_while(|run| run.0 < range.end) {
                self.scope_of[run] = scope;
            }
        }
    }

    /// Finds where a range of the allocated code was emitted near code of `scope`: in parts, more than
    /// once, or not at all.
    #[inline]
    fn add_copies(&mut self, range: Range<Point>, span: u32, scope: Instance) {
        let first = self.reach.partition_point(|&reach| reach <= range.start);
        for (run, &owner) in self.marks.runs[first..].iter().zip(&self.scope_of[first..]) {
            if run.start >= range.end {
                break;
            } else if owner != scope || run.end <= range.start {
                continue;
            }
            let start = range.start.max(run.start) - run.start + run.emitted;
            let end = range.end.min(run.end) - run.start + run.emitted;
            match self.stretches.last_mut() {
                Some(last) if last.span == span && last.end == start => last.end = end,
                _ => self.stretches.push(Stretch { start, end, span }),
            }
        }
    }

    /// Keeps the stretches that are in the `scope`, and joins those of one location between which the
    /// scope has no code. Says whether one is left, which covers the scope.
    fn join(&self, stretches: &mut Vec<Stretch>, spans: &[Span], scope: &[Range<Point>]) -> bool {
        let assignments = &self.marks.description.tracks.assignments;
        let is_same = |a: u32, b: u32| {
            let (a, b) = (&spans[a as usize], &spans[b as usize]);
            a.holders == b.holders
                && assignments[a.assignment].is_equivalent(&assignments[b.assignment])
        };
        // The ranges of the scope that end after the last stretch that was kept, and where that ends.
        let (mut rest, mut covered, mut kept, mut has_gap) = (scope, 0, 0, false);
        let mut is_apart = false;
        for index in 0..stretches.len() {
            let (stretch, mut ahead) = (stretches[index], rest);
            while let [range, later @ ..] = ahead
                && range.start < stretch.start
            {
                is_apart = is_apart
                    || self.has_code(range.start.max(covered)..range.end.min(stretch.start));
                if range.end > stretch.start {
                    break;
                }
                ahead = later;
            }
            (rest, has_gap) = (ahead, has_gap || is_apart);
            let Some(range) = rest.first().filter(|range| range.start < stretch.end) else {
                continue;
            };
            if kept > 0 && !is_apart && is_same(stretches[kept - 1].span, stretch.span) {
                stretches[kept - 1].end = stretch.end;
            } else {
                stretches[kept] = Stretch { start: stretch.start.max(range.start), ..stretch };
                kept += 1;
            }
            (covered, is_apart) = (stretch.end, false);
        }
        stretches.truncate(kept);
        kept == 1
            && !has_gap
            && !rest.iter().any(|range| self.has_code(range.start.max(covered)..range.end))
    }

    #[inline]
    fn has_code(&self, range: Range<Point>) -> bool {
        range.start < range.end && self.addresses(&range).is_some()
    }

    /// Cuts the code wherever a piece of a variable changes, and lists the pieces in each part.
    fn list_pieces(&mut self, mut stretches: &[Stretch], spans: &[Span]) {
        let (mut open, mut start) = (Vec::<Stretch>::new(), 0);
        let mut held: Option<Entry> = None;
        while let Some(end) =
            open.iter().map(|it| it.end).chain(stretches.first().map(|it| it.start)).min()
        {
            if let Some(range) = self.addresses(&(start..end)).filter(|_| !open.is_empty()) {
                let parts = open
                    .iter()
                    .map(|it| &spans[it.span as usize])
                    .map(|it| (it.assignment, it.holders));
                match &mut held {
                    Some((last, old))
                        if last.end == range.start && old.iter().copied().eq(parts.clone()) =>
                    {
                        last.end = range.end;
                    }
                    _ => self.flush(held.replace((range, parts.collect()))),
                }
            }
            start = end;
            open.retain(|stretch| stretch.end > start);
            while let [first, later @ ..] = stretches
                && first.start == start
            {
                open.insert(open.partition_point(|it| it.span < first.span), *first);
                stretches = later;
            }
        }
        self.flush(held);
    }

    fn flush(&mut self, entry: Option<Entry>) {
        if let Some((range, parts)) = entry {
            let pieces = self.pieces(parts.into_iter());
            self.out.add_location(&range, &pieces);
        }
    }

    fn pieces(
        &self,
        parts: impl Iterator<Item = (AssignmentId, Holders)>,
    ) -> SmallVec<[Piece<'a>; 1]> {
        let description = &self.marks.description;
        let mut parts: SmallVec<[_; 8]> = parts.collect();
        let piece = |id| &description.variables.pieces[description.tracks.assignments[id].piece];
        parts.sort_unstable_by_key(|part| piece(part.0).bits.start);
        parts.iter().map(|&(assignment, holders)| self.piece(assignment, holders)).collect()
    }

    #[inline]
    fn piece(&self, assignment: AssignmentId, holders: Holders) -> Piece<'a> {
        let description = &self.marks.description;
        let assignment = &description.tracks.assignments[assignment];
        let [first, second] = assignment.values;
        Piece {
            is_address: assignment.is_address,
            expression: &description.variables.expressions[assignment.expression as usize],
            operands: [self.operand(first, holders[0]), self.operand(second, holders[1])],
        }
    }

    #[inline]
    fn operand(&self, value: Value, holder: Option<Place>) -> Option<Operand> {
        let Marks { description, function, context, contents: (base, start), .. } = self.marks;
        let in_frame = |offset: u32| start + i64::from(offset);
        let source = match holder {
            _ if value == Value::NONE => return None,
            Some(Place::Reg(reg)) => Source::Register((self.dwarf_register)(reg)),
            Some(Place::Slot(slot)) => Source::OnStack(*base, in_frame(function.frame.slots[slot])),
            None => match description.variables.values.origin(context, value)? {
                Origin::Fixed(source) => source,
                Origin::Object(object) => {
                    Source::StackAddress(*base, in_frame(function.frame.objects[object]))
                }
                Origin::Register(_) => unreachable!("in a span, each register has a place"),
            },
        };
        Some(Operand { source, bits: context.function.ty(value).bits() })
    }
}
