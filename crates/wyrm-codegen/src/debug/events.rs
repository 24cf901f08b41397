//! Restates a function's variable records as events between its machine instructions.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_dwarf::{Source, can_express};
use wyrm_ir::debug::{MAX_VALUES, Record, RecordKind, expression};
use wyrm_ir::metadata::{Field, MetadataId};
use wyrm_ir::{Block, Function, IdSet, IdVec, Intrinsic, Loc, Opcode, Value, define_id};

use super::scopes::{Instance, Scopes};
use crate::context::Context;
use crate::frame::{Frame, ObjectId};
use crate::mir::{Mir, VReg};
use crate::registers::Reg;
use crate::select::{Arrival, Whereabouts};
use crate::symbols::Symbols;

/// A variable that is cut in more ways than this is optimized out from then on.
const MAX_PIECES: usize = 64;

define_id! {
    /// A variable or a label, in one instance of its scope.
    pub struct LocalId = "local";
}

define_id! {
    /// A whole variable or a fragment of it, which is followed on its own.
    pub struct PieceId = "piece";
}

define_id! {
    pub struct AssignmentId = "assignment";
}

pub struct Local {
    pub node: MetadataId,
    pub scope: Instance,
    /// The machine instructions from this one on are outside its scope.
    end: u32,
    /// A label has none.
    pub pieces: SmallVec<[PieceId; 2]>,
    /// Each piece has one address throughout, so there is nothing to follow.
    pub is_fixed: bool,
}

pub struct Piece {
    pub local: LocalId,
    pub bits: Range<u64>,
    /// The other pieces that an assignment to this one makes unknown.
    pub overlaps: SmallVec<[PieceId; 2]>,
    /// It is followed only in the machine instructions before this one.
    pub end: u32,
    pub first: Option<AssignmentId>,
}

/// What a value of the IR has become.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Register(VReg),
    /// The address of a stack object.
    Object(ObjectId),
    /// Something that is the same wherever the code is.
    Fixed(Source),
}

#[derive(Clone, Copy)]
pub struct Assignment {
    pub piece: PieceId,
    pub is_address: bool,
    /// Its place in [`Variables::expressions`], where equal ones have the same.
    pub expression: u32,
    /// Those that are missing are [`Value::NONE`].
    pub values: [Value; MAX_VALUES],
    /// [`VReg::NONE`] for a value that needs no place.
    pub vregs: [VReg; MAX_VALUES],
    /// The stack object that the variable is in.
    pub home: Option<ObjectId>,
}

impl Assignment {
    #[inline]
    pub fn has_same_form(&self, other: &Self) -> bool {
        self.is_address == other.is_address && self.expression == other.expression
    }

    #[inline]
    pub fn is_equivalent(&self, other: &Self) -> bool {
        self.values == other.values && self.has_same_form(other)
    }
}

/// A write that a stack object lacks, by its number.
pub type Lag = (ObjectId, u32);

#[derive(Clone, Copy)]
pub enum Event {
    /// Without an assignment, the piece becomes optimized out.
    Assign(PieceId, Option<AssignmentId>),
    Label(LocalId),
    Lags(Lag),
    CatchesUp(Lag),
    /// The lifetime of an object starts or ends, so what was written to it before does not matter.
    Renews(ObjectId),
    /// The object's memory may go to another.
    Vacates(ObjectId),
}

#[derive(Default)]
pub struct Variables {
    pub locals: IdVec<LocalId, Local>,
    pub pieces: IdVec<PieceId, Piece>,
    pub assignments: IdVec<AssignmentId, Assignment>,
    /// Each with its block and the machine instruction that it precedes, in reverse postorder.
    pub events: Vec<(Block, u32, Event)>,
    /// The first is the empty one.
    pub expressions: Vec<Box<[u64]>>,
    /// A parameter that no code uses has a register here, with a number past the others.
    pub values: Whereabouts,
    pub vreg_count: usize,
    /// What the registers hold on entry.
    pub arguments: SmallVec<[(Reg, VReg); 8]>,
}

struct Collector<'a, 's> {
    context: &'a Context<'a>,
    f: &'a Function,
    mir: &'a Mir,
    scopes: &'a mut Scopes<'s>,
    /// The objects that have the same memory as another, and those that lack a write somewhere.
    shared: IdSet<ObjectId>,
    lagging: IdSet<ObjectId>,
    known: FxHashMap<(MetadataId, Loc), Option<LocalId>>,
    expressions: FxHashMap<Box<[u64]>, u32>,
    at: (Block, u32),
    out: Variables,
}

pub fn collect(
    context: &Context<'_>,
    mir: &Mir,
    mut values: Whereabouts,
    frame: &Frame,
    scopes: &mut Scopes,
) -> Variables {
    let mut out = Variables { vreg_count: mir.vregs.len(), ..Variables::default() };
    for &(param, arrival) in &values.arrivals {
        if let Arrival::Register(reg) = arrival {
            if values.vregs[param] == VReg::NONE {
                values.vregs[param] = VReg(out.vreg_count as u32);
                out.vreg_count += 1;
            }
            out.arguments.push((reg, values.vregs[param]));
        }
    }
    (out.values, out.expressions) = (values, vec![Box::default()]);
    let expected = context.function.debug.record_count();
    out.events.reserve(expected);
    out.assignments.reserve(expected);
    out.locals.reserve(expected);
    out.pieces.reserve(expected);
    if context.optimize {
        find_ends(context.function, mir, scopes);
    }
    let (f, (lagging, expressions)) = (context.function, Default::default());
    let known = FxHashMap::with_capacity_and_hasher(expected, Default::default());
    let (shared, at) = (shared_objects(frame), (Block::ENTRY, 0));
    let mut collector =
        Collector { context, f, mir, scopes, shared, lagging, known, expressions, at, out };
    context.flow.cfg.order().iter().for_each(|&block| collector.block(block));
    collector.finish()
}

/// Finds the last machine instruction of each scope.
fn find_ends(f: &Function, mir: &Mir, scopes: &mut Scopes) {
    let mut previous = Loc::NONE;
    for (id, inst) in mir.insts.iter().rev() {
        if std::mem::replace(&mut previous, inst.loc) != inst.loc
            && let Some(at) = f.debug.location(inst.loc)
        {
            let (mut scope, _) = scopes.find(at.scope, at.inlined_at);
            while scopes.all[scope].end == 0 {
                scopes.all[scope].end = id.0 + 1;
                scope = scopes.all[scope].parent;
            }
        }
    }
}

fn shared_objects(frame: &Frame) -> IdSet<ObjectId> {
    let mut objects: Vec<_> = frame.objects.iter().map(|(id, &offset)| (offset, id)).collect();
    objects.sort_unstable();
    let mut shared = IdSet::default();
    for group in objects.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
        group.iter().for_each(|&(_, object)| _ = shared.insert(object));
    }
    shared
}

impl Collector<'_, '_> {
    fn block(&mut self, block: Block) {
        let (f, total) = (self.f, self.mir.insts.len() as u32);
        let first = total - self.out.values.remaining[f.insts(block)[0]];
        for &inst in f.insts(block) {
            let records = f.debug.records_before(inst);
            let marker = f[inst].intrinsic().filter(|it| it.is_lifetime_marker());
            if records.is_empty() && marker.is_none() {
                continue;
            }
            // The code that receives the parameters does not count as having come first.
            let position = total - self.out.values.remaining[inst];
            self.at =
                (block, if block == Block::ENTRY && position == first { 0 } else { position });
            records.iter().for_each(|record| self.record(record));
            if let Some(marker) = marker
                && let Some(object) = self.out.values.objects[f[inst].arg(0)]
            {
                self.push(Event::Renews(object));
                if marker == Intrinsic::LifetimeEnd && self.shared.contains(object) {
                    self.push(Event::Vacates(object));
                }
            }
        }
    }

    #[inline]
    fn push(&mut self, event: Event) {
        self.out.events.push((self.at.0, self.at.1, event));
    }

    fn record(&mut self, record: &Record) {
        if let RecordKind::Lags(number) | RecordKind::CatchesUp(number) = record.kind {
            let object =
                record.values.first().and_then(|&it| self.out.values.objects[self.f.resolve(it)]);
            if let Some(object) = object {
                self.lagging.insert(object);
                let starts = record.kind == RecordKind::Lags(number);
                self.push(if starts { Event::Lags } else { Event::CatchesUp }((object, number)));
            }
            return;
        }
        let Some(local) = self.local(record) else { return };
        if record.kind == RecordKind::Label {
            return self.push(Event::Label(local));
        }
        let is_crowded = self.out.locals[local].pieces.len() >= MAX_PIECES;
        let bits = expression::split_fragment(&record.expression).1.filter(|_| !is_crowded);
        let piece = self.piece(local, bits.unwrap_or(0..u64::MAX));
        let assignment = self.assignment(record, piece).filter(|_| !is_crowded);

        let Variables { locals, pieces, assignments, .. } = &mut self.out;
        let first = pieces[piece].first.map(|first| &assignments[first]);
        locals[local].is_fixed &= assignment.as_ref().is_some_and(|new| {
            new.is_address
                && new.vregs[0] == VReg::NONE
                && first.is_none_or(|it| it.is_equivalent(new))
        });
        let assignment = assignment.map(|assignment| assignments.push(assignment));
        pieces[piece].first = pieces[piece].first.or(assignment);
        self.push(Event::Assign(piece, assignment));
    }

    /// `None` if the variable's scope has no code.
    fn local(&mut self, record: &Record) -> Option<LocalId> {
        let (node, inlined_at) = (record.variable, self.f.debug.location(record.loc)?.inlined_at);
        *self.known.entry((node, inlined_at)).or_insert_with(|| {
            let scope = self.scopes.metadata.nodes[node].node(Field::Scope)?;
            let (scope, _) = self.scopes.find(scope, inlined_at);
            let end = if self.context.optimize { self.scopes.all[scope].end } else { u32::MAX };
            let (pieces, is_fixed) = (SmallVec::new(), record.kind == RecordKind::Declare);
            (end > 0).then(|| self.out.locals.push(Local { node, scope, end, pieces, is_fixed }))
        })
    }

    fn piece(&mut self, local: LocalId, bits: Range<u64>) -> PieceId {
        let Variables { locals, pieces, .. } = &mut self.out;
        let others = locals[local].pieces.iter().copied();
        if let Some(known) = others.clone().find(|&other| pieces[other].bits == bits) {
            return known;
        }
        let overlaps: SmallVec<_> = others
            .filter(|&other| {
                pieces[other].bits.start < bits.end && bits.start < pieces[other].bits.end
            })
            .collect();
        let piece = PieceId(pieces.len() as u32);
        overlaps.iter().for_each(|&other| pieces[other].overlaps.push(piece));
        locals[local].is_fixed &= overlaps.is_empty();
        locals[local].pieces.push(piece);
        pieces.push(Piece { local, bits, overlaps, end: 0, first: None })
    }

    #[inline]
    fn assignment(&mut self, record: &Record, piece: PieceId) -> Option<Assignment> {
        let origin = |value| self.out.values.origin(self.context, value);
        match record.values[..] {
            [] => None,
            [only] if let Some(origin) = origin(only) => {
                self.assemble(record, piece, [Some(origin), None])
            }
            // What was folded into its users has no register, but its operands may.
            _ => {
                let mut record = record.clone();
                self.f.restate(&mut record, |value| origin(value).is_some());
                let origins = std::array::from_fn(|index| origin(*record.values.get(index)?));
                self.assemble(&record, piece, origins)
            }
        }
    }

    fn assemble(
        &mut self,
        record: &Record,
        piece: PieceId,
        origins: [Option<Origin>; MAX_VALUES],
    ) -> Option<Assignment> {
        let (is_address, words, count) =
            (record.kind == RecordKind::Declare, &record.expression[..], record.values.len());
        let is_plain = count == 1 && expression::split_fragment(words).0.is_empty();
        if !(is_plain || (1..=MAX_VALUES).contains(&count) && can_express(words, count)) {
            return None;
        }
        let (mut values, mut vregs, mut home) =
            ([Value::NONE; MAX_VALUES], [VReg::NONE; MAX_VALUES], None);
        for index in 0..count {
            values[index] = record.values[index];
            let ty = self.f.ty(values[index]);
            let is_word = ty.is_ptr() || ty.is_int() && ty.bits() <= 64;
            let is_bytes = ty.scalar_bits().is_multiple_of(8);
            match origins[index]? {
                _ if !is_word && (is_address || !is_plain || !is_bytes) => {
                    return None;
                }
                Origin::Register(vreg) => vregs[index] = vreg,
                Origin::Object(object) if is_address => home = Some(object),
                _ => {}
            }
        }
        let expression = if words.is_empty() { 0 } else { self.expression(words) };
        Some(Assignment { piece, is_address, expression, values, vregs, home })
    }

    fn expression(&mut self, words: &[u64]) -> u32 {
        self.expressions.get(words).copied().unwrap_or_else(|| {
            self.out.expressions.push(words.into());
            *self.expressions.entry(words.into()).or_insert(self.out.expressions.len() as u32 - 1)
        })
    }

    /// Drops the events that nothing depends on.
    fn finish(self) -> Variables {
        let Self { shared, lagging, mut out, .. } = self;
        for piece in out.pieces.as_slice() {
            let home = piece.first.and_then(|first| out.assignments[first].home);
            out.locals[piece.local].is_fixed &=
                home.is_none_or(|object| !shared.contains(object) && !lagging.contains(object));
        }
        for piece in out.pieces.as_mut_slice() {
            let local = &out.locals[piece.local];
            piece.end = if local.is_fixed { 0 } else { local.end };
        }
        out.events.retain(|&(.., event)| match event {
            Event::Assign(piece, _) => out.pieces[piece].end > 0,
            Event::Renews(object) => lagging.contains(object),
            _ => true,
        });
        out
    }
}

impl Whereabouts {
    #[inline]
    pub(super) fn origin(&self, context: &Context<'_>, value: Value) -> Option<Origin> {
        let (f, vreg) = (context.function, self.vregs[value]);
        let inst = &f[value];
        if inst.opcode.is_constant() {
            return constant(context, value).map(Origin::Fixed);
        } else if let Some(object) = self.objects[value] {
            return Some(Origin::Object(object));
        }
        let arrival = if inst.opcode == Opcode::Param {
            self.arrivals.get(inst.index() as usize)
        } else {
            None
        };
        match arrival {
            Some(&(_, Arrival::Copy(offset))) => {
                Some(Origin::Fixed(Source::StackAddress(None, offset)))
            }
            _ if inst.ty.is_aggregate() || inst.opcode.is_dead() => None,
            _ if vreg != VReg::NONE => Some(Origin::Register(vreg)),
            Some(&(_, Arrival::Stack(offset))) => {
                Some(Origin::Fixed(Source::OnStack(None, offset)))
            }
            _ if inst.opcode == Opcode::ExtractValue && !f.is_constant(inst.arg(0)) => {
                let first = Some(self.vregs[inst.arg(0)]).filter(|&it| it != VReg::NONE)?;
                Some(Origin::Register(VReg(first.0 + inst.index())))
            }
            _ => None,
        }
    }
}

fn constant(context: &Context<'_>, value: Value) -> Option<Source> {
    if let Some((id, offset)) = context.function[value].global() {
        // The name of anything else might be one more for the linker to find.
        let global = &context.module.globals[id];
        let is_known = global.is_emitted() && global.thread_local.is_none();
        return is_known.then_some(Source::Address(Symbols::global(id), offset));
    }
    let bits = context.function.as_bits(value)?;
    Some(Source::Constant([bits as u64, (bits >> 64) as u64]))
}
