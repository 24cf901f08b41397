//! Initializers, flattened as they are read into values at offsets.
//!
//! A stack of frames follows the subobject that comes next. Braces, designators and values move it,
//! and each value adds one part. Only an initializer that goes backward needs sorting out at the end.
//! Long runs of integers are packed into strings, so that a table costs little more than its bytes.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use wyrm_preprocess::literal::Encoding;
use wyrm_preprocess::{Name, Span, Warning};

use super::conversions::Purpose;
use super::{Checker, Identifier};
use crate::ast::{CastKind, Expr, ExprFlags, ExprId, ExprKind, Initializer, Part};
use crate::types::{FieldId, Length, MAX_OBJECT_SIZE, RecordId, Type, TypeKind};

/// The most values that range designators may make in one initializer.
const MAX_REPEATED_PARTS: u64 = 1 << 24;
/// How many integers are packed at once.
const PACKED_RUN: usize = 1024;

#[derive(Clone, Copy)]
struct Subobject {
    ty: Type,
    offset: u64,
    bit_field: Option<FieldId>,
}

/// Takes any value, and keeps none.
const NOWHERE: Subobject = Subobject { ty: Type::ERROR, offset: 0, bit_field: None };

struct Frame {
    object: Subobject,
    /// The index of the next element or field.
    next: u64,
    is_braced: bool,
}

/// `[low ... high]`: what is given to the first element is then copied to `count` more.
pub struct Repetition {
    frame: usize,
    first_part: usize,
    count: u64,
    stride: u64,
    span: Span,
}

#[derive(Default)]
pub struct Initialization {
    whole: Type,
    frames: Vec<Frame>,
    parts: Vec<Part>,
    /// The parts before this stay as they are.
    unpacked: usize,
    /// The first bit after all parts so far.
    end: u64,
    goes_backward: bool,
    /// The length and the end of the array without a length, if there is one.
    open_length: u64,
    open_end: u64,
    /// The member that each union, known by its place, holds.
    active_members: FxHashMap<(u64, RecordId), FieldId>,
    has_reported_excess: bool,
    /// Designators have chosen the next subobject.
    is_designated: bool,
}

impl Initialization {
    pub fn new(whole: Type) -> Self {
        Self { whole, ..Self::default() }
    }

    fn enter(&mut self, object: Subobject, is_braced: bool) {
        self.frames.push(Frame { object, next: 0, is_braced });
    }

    fn leave_elided_frames(&mut self) {
        while self.frames.pop_if(|frame| !frame.is_braced).is_some() {}
    }

    pub fn close_brace(&mut self) {
        self.leave_elided_frames();
        self.frames.pop();
    }

    /// Without an index the designator was wrong, and its value goes nowhere.
    fn designate(&mut self, index: Option<u64>) {
        match (index, self.frames.last_mut()) {
            (Some(index), Some(frame)) => frame.next = index,
            _ => self.enter(NOWHERE, false),
        }
    }
}

impl Checker<'_, '_> {
    /// `= expr`. Returns the initializer and the completed type.
    pub fn initialize_with(&mut self, ty: Type, expr: ExprId) -> (Initializer, Type) {
        self.initialized_extent = 0;
        if !self.unit.types.is_array(ty) {
            return (Initializer::Value(self.convert_for(Purpose::Initialization, expr, ty)), ty);
        }
        // GNU C lets a compound literal stand for its braces.
        let (from, span) = (self.type_of(expr), self.span_of(expr));
        let is_literal = matches!(self.unit[expr].kind, ExprKind::Symbol(id) if self.unit[id].name == Name::EMPTY);
        if is_literal && self.unit.types.are_alike(ty, from) {
            let value = self.cast_node(CastKind::Load, expr, from);
            return (Initializer::Value(value), self.unit.types.composite(ty, from));
        }
        let mut state = Initialization::new(ty);
        if !self.try_string(&mut state, Subobject { ty, ..NOWHERE }, expr) {
            self.fail_on(
                span,
                "array initializer must be an initializer list or a string literal",
                from,
            );
            state.whole = Type::ERROR;
        }
        self.finish_initializer(state, span)
    }

    /// Steps over the next subobject of the innermost frame, and returns it.
    fn step(&mut self, state: &mut Initialization) -> Option<Subobject> {
        let (types, frame) = (&self.unit.types, state.frames.last_mut()?);
        let (object, index) = (frame.object, frame.next);
        frame.next = index.saturating_add(1);
        let element = |ty| {
            let offset = object.offset.saturating_add(types.size(ty).saturating_mul(index));
            Subobject { ty, offset: offset.min(MAX_OBJECT_SIZE), bit_field: None }
        };
        match types.kind(object.ty) {
            TypeKind::Error => Some(NOWHERE),
            TypeKind::Array(..) if types.is_variable_length(object.ty) => None,
            TypeKind::Array(ty, Length::Fixed(count)) => (index < count).then(|| element(ty)),
            TypeKind::Array(ty, _) => (index != u64::MAX).then(|| {
                state.open_length = state.open_length.max(index + 1);
                state.open_end = state.open_end.max(element(ty).offset + types.size(ty));
                element(ty)
            }),
            TypeKind::Vector(ty, count) => (index < count.into()).then(|| element(ty)),
            TypeKind::Record(record) => {
                let mut fields = types[record].fields();
                let first = types[record].fields().next()?.0;
                let ids = u32::try_from(index).ok()?.saturating_add(first)..=fields.next_back()?.0;
                let id = ids.map(FieldId).find(|&id| !types[id].is_padding())?;
                let (field, is_union) = (types[id], types[record].is_union);
                frame.next = if is_union { u64::MAX } else { u64::from(id.0 - first) + 1 };
                if is_union && state.active_members.insert((object.offset, record), id) != Some(id)
                {
                    self.clear(state, object);
                }
                Some(Subobject {
                    ty: field.ty,
                    offset: object.offset + field.offset,
                    bit_field: field.bit_field.map(|_| id),
                })
            }
            // `{ real, imaginary }`
            TypeKind::Complex(part) if index == 1 => {
                let (real, imaginary) = (state.parts.last_mut()?, element(part));
                real.value = self.convert(real.value, part);
                state.goes_backward = true;
                Some(imaginary)
            }
            _ => (index == 0).then_some(object),
        }
    }

    /// The next subobject, be it in an outer frame whose inner braces were left out.
    fn next_subobject(&mut self, state: &mut Initialization, span: Span) -> Subobject {
        state.is_designated = false;
        loop {
            if let Some(next) = self.step(state) {
                return next;
            }
            if state.frames.pop_if(|frame| !frame.is_braced).is_none() {
                break;
            }
        }
        let ty = state.frames.last().map_or(Type::ERROR, |frame| frame.object.ty);
        if std::mem::replace(&mut state.has_reported_excess, true) {
            return NOWHERE;
        }
        if self.unit.types.is_variable_length(ty) {
            self.error(span, "variable-sized object may not be initialized");
        } else {
            let message = format!("excess elements in the initializer of {}", self.show(ty));
            self.warn(Warning::ExcessInitializers, span, message);
        }
        NOWHERE
    }

    /// The bits that a part covers.
    fn extent(&self, part: &Part) -> (u64, u64) {
        let (shift, width) = match part.bit_field.and_then(|id| self.unit.types[id].bit_field) {
            Some(field) => (field.shift.into(), field.width.into()),
            None => (0, self.unit.types.size(self.type_of(part.value)) * 8),
        };
        let start = part.offset.saturating_mul(8).saturating_add(shift);
        (start, start.saturating_add(width))
    }

    #[inline]
    fn add_part(&self, state: &mut Initialization, part: Part) {
        let (start, end) = self.extent(&part);
        state.goes_backward |= start < state.end;
        state.end = state.end.max(end);
        state.parts.push(part);
    }

    /// Cancels what the object has been given so far.
    fn clear(
        &mut self,
        state: &mut Initialization,
        Subobject { ty, offset, bit_field }: Subobject,
    ) {
        if offset.saturating_mul(8) < state.end && ty != Type::ERROR {
            let value = self.node(ExprKind::Zero, ty.unqualified(), ExprFlags::empty(), Span::NONE);
            self.add_part(state, Part { offset, value, bit_field });
        }
    }

    pub fn open_brace(&mut self, state: &mut Initialization, span: Span) {
        let object = if state.frames.is_empty() {
            Subobject { ty: state.whole, ..NOWHERE }
        } else {
            self.next_subobject(state, span)
        };
        self.clear(state, object);
        state.enter(object, true);
    }

    /// Gives a character array a string literal, if that is what they are.
    #[inline]
    fn try_string(&mut self, state: &mut Initialization, object: Subobject, expr: ExprId) -> bool {
        let types = &self.unit.types;
        let (ExprKind::String(id), TypeKind::Array(element, length)) =
            (self.unit[expr].kind, types.kind(object.ty))
        else {
            return false;
        };
        let TypeKind::Array(unit, Length::Fixed(own)) = types.kind(self.unit[id].ty) else {
            return false;
        };
        let is_narrow = |ty| types.int(ty).is_some_and(|int| int.bits == 8);
        if !(is_narrow(element) && is_narrow(unit) || types.are_alike(element, unit))
            || types.is_variable_length(object.ty)
        {
            return false;
        }
        let (span, size) = (self.span_of(expr), types.size(unit));
        let count = if let Length::Fixed(count) = length { count } else { own };
        if length == Length::Unknown {
            (state.open_length, state.open_end) = (own, object.offset + own * size);
        } else if own - 1 > count {
            self.warn(
                Warning::ExcessInitializers,
                span,
                "initializer-string for char array is too long",
            );
        }
        self.clear(state, object);
        let ty = self.unit.types.add(TypeKind::Array(unit, Length::Fixed(count.min(own))));
        let value = self.node(ExprKind::String(id), ty, ExprFlags::LVALUE, span);
        self.add_part(state, Part { offset: object.offset, value, bit_field: None });
        true
    }

    pub fn initialize_next(&mut self, state: &mut Initialization, expr: ExprId) {
        let (span, from) = (self.span_of(expr), self.type_of(expr));
        if let Some(&Frame { object, next: 0, is_braced: true }) = state.frames.last()
            && !state.is_designated
            && self.try_string(state, object, expr)
        {
            return state.designate(Some(u64::MAX));
        }
        let mut object = self.next_subobject(state, span);
        loop {
            match (self.kind(object.ty), self.kind(from)) {
                (TypeKind::Error, _) => return,
                (TypeKind::Array(..), _) if self.try_string(state, object, expr) => return,
                (TypeKind::Record(a), TypeKind::Record(b)) if a == b => break,
                (TypeKind::Vector(..), TypeKind::Vector(..)) => break,
                (TypeKind::Array(..) | TypeKind::Record(_) | TypeKind::Vector(..), _) => {}
                _ => break,
            }
            state.enter(object, false);
            object = self.step(state).unwrap_or_else(|| {
                self.error(
                    span,
                    "initializer for aggregate with no elements requires explicit braces",
                );
                NOWHERE
            });
        }
        let value = self.convert_for(Purpose::Initialization, expr, object.ty);
        self.add_part(state, Part { offset: object.offset, value, bit_field: object.bit_field });
        if state.parts.len() - state.unpacked >= PACKED_RUN {
            self.pack(state);
            state.unpacked = state.parts.len();
        }
    }

    /// Makes one string of the latest parts, if they are integers that follow each other.
    fn pack(&mut self, state: &mut Initialization) {
        let run = &state.parts[state.unpacked..];
        let (first, mut bytes) = (run[0], Vec::new());
        for part in run {
            let is_next = part.offset == first.offset + bytes.len() as u64;
            let Expr { kind: ExprKind::Int(value), ty, .. } = self.unit[part.value] else { return };
            if !is_next || part.bit_field.is_some() {
                return;
            }
            bytes.extend(value.to_le_bytes().into_iter().take(self.unit.types.size(ty) as usize));
        }
        // Only a node of another kind could lead to these.
        let (span, start) = (self.span_of(first.value), first.value.0 as usize);
        if self.unit.exprs.as_slice()[start..]
            .iter()
            .all(|node| matches!(node.kind, ExprKind::Int(_)))
        {
            self.unit.exprs.truncate(start);
        }
        let value = self.string(&bytes, Encoding::Plain, span);
        self.unit.exprs[value].ty =
            self.unit.types.add(TypeKind::Array(Type::CHAR, Length::Fixed(bytes.len() as u64)));
        state.parts.truncate(state.unpacked);
        state.parts.push(Part { value, ..first });
    }

    /// Makes the innermost frame the one that a designator selects in, and returns its type.
    fn enter_designated(&mut self, state: &mut Initialization) -> Type {
        if std::mem::replace(&mut state.is_designated, true) {
            let object = self.step(state).unwrap_or(NOWHERE);
            state.enter(object, false);
        } else {
            state.leave_elided_frames();
        }
        state.frames.last().map_or(Type::ERROR, |frame| frame.object.ty)
    }

    pub fn designate_member(&mut self, state: &mut Initialization, member: Identifier) {
        loop {
            let ty = self.enter_designated(state);
            let Some(id) = self.field(ty, member) else { return state.designate(None) };
            let first = self.unit.types[self.unit.types[id].record].fields().next().unwrap_or(id);
            state.designate(Some((id.0 - first.0).into()));
            if self.unit.types[id].name == member.name {
                return;
            }
        }
    }

    pub fn designate_elements(
        &mut self,
        state: &mut Initialization,
        low: ExprId,
        high: Option<ExprId>,
    ) -> Option<Repetition> {
        let (ty, span) = (self.enter_designated(state), self.span_of(low));
        let range = self.designated_range(ty, low, high);
        state.designate(range.map(|(low, ..)| low));
        let (_, count, stride) = range.filter(|&(_, count, _)| count > 0)?;
        state.unpacked = state.parts.len();
        Some(Repetition {
            frame: state.frames.len() - 1,
            first_part: state.parts.len(),
            count,
            stride,
            span,
        })
    }

    /// The first index, how many more there are, and the size of an element.
    fn designated_range(
        &mut self,
        ty: Type,
        low: ExprId,
        high: Option<ExprId>,
    ) -> Option<(u64, u64, u64)> {
        let span = self.span_of(low);
        let TypeKind::Array(element, length) = self.kind(ty) else {
            self.fail_on(span, "array designator cannot initialize non-array type {}", ty);
            return None;
        };
        let low = self.constant(low)?;
        let (high, stride) =
            (high.map_or(Some(low), |high| self.constant(high))?, self.unit.types.size(element));
        let limit =
            if let Length::Fixed(count) = length { count } else { MAX_OBJECT_SIZE / stride.max(1) };
        let message = match low {
            ..0 => format!("array designator value '{low}' is negative"),
            _ if high < low => format!("array designator range [{low}, {high}] is empty"),
            _ if high >= limit.into() => {
                format!("array designator index ({high}) exceeds array bounds ({limit})")
            }
            _ => return Some((low as u64, (high - low) as u64, stride)),
        };
        self.error(span, message);
        None
    }

    /// Carries out a range designator once its value is read. Inner ones come first.
    pub fn repeat(&mut self, state: &mut Initialization, repetition: Repetition) {
        let Repetition { frame, first_part, count, stride, span } = repetition;
        let originals = first_part..state.parts.len();
        if count.saturating_mul(originals.len() as u64).saturating_add(first_part as u64)
            > MAX_REPEATED_PARTS
        {
            self.error(
                span,
                format!("range designators make more than {MAX_REPEATED_PARTS} values"),
            );
            return;
        }
        for part in &mut state.parts[originals.clone()] {
            let node = self.unit[part.value];
            if node.flags.intersects(ExprFlags::INHERITED)
                && !matches!(node.kind, ExprKind::Shared(_))
            {
                part.value = self.share(part.value);
            }
        }
        for copy in (1..=count).take_while(|_| !originals.is_empty()) {
            for index in originals.clone() {
                let part = state.parts[index];
                self.add_part(state, Part { offset: part.offset + copy * stride, ..part });
            }
        }
        state.unpacked = state.parts.len();
        let Some([own, inner @ ..]) = state.frames.get_mut(frame..) else { return };
        own.next = own.next.saturating_add(count);
        inner.iter_mut().for_each(|frame| frame.object.offset += count * stride);
        if matches!(self.kind(own.object.ty), TypeKind::Array(_, Length::Unknown)) {
            state.open_length = state.open_length.max(own.next);
            state.open_end = state.open_end.max(own.object.offset + own.next * stride);
        }
    }

    /// Returns the initializer and the completed type.
    pub fn finish_initializer(
        &mut self,
        mut state: Initialization,
        span: Span,
    ) -> (Initializer, Type) {
        if state.goes_backward {
            state.parts = self.surviving_parts(&state.parts);
        }
        self.initialized_extent = state.open_end;
        let ty = match self.kind(state.whole) {
            TypeKind::Array(element, Length::Unknown) => {
                self.array_of(element, Length::Fixed(state.open_length), span)
            }
            _ => state.whole,
        };
        let types = &self.unit.types;
        let initializer = match state.parts[..] {
            [only] if types.is_scalar(ty) && types.are_alike(ty, self.type_of(only.value)) => {
                Initializer::Value(only.value)
            }
            _ => Initializer::Parts(self.unit.parts.add(state.parts)),
        };
        (initializer, ty)
    }

    /// Drops the parts that later ones override, and sorts the others.
    fn surviving_parts(&self, parts: &[Part]) -> Vec<Part> {
        // The stretches that later parts cover, as ends by their starts.
        let mut covered = BTreeMap::<u64, u64>::new();
        let mut survivors = Vec::new();
        for part in parts.iter().rev() {
            let (mut start, mut end) = self.extent(part);
            if covered.range(..=start).next_back().is_some_and(|(_, &known)| known >= end) {
                continue;
            }
            while let Some((&first, &last)) = covered.range(..=end).next_back()
                && last >= start
            {
                covered.remove(&first);
                (start, end) = (start.min(first), end.max(last));
            }
            covered.insert(start, end);
            survivors.push(*part);
        }
        survivors.reverse();
        survivors.sort_by_key(|part| self.extent(part).0);
        // A cleared subobject matters only inside something else that is given.
        let mut given_end = 0;
        survivors.retain(|part| {
            let (start, end) = self.extent(part);
            let is_needed =
                start < given_end || !matches!(self.unit[part.value].kind, ExprKind::Zero);
            given_end = if is_needed { given_end.max(end) } else { given_end };
            is_needed
        });
        survivors
    }
}
