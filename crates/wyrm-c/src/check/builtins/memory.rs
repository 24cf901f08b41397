//! The builtins that copy, allocate and measure memory.

use wyrm_ir::{Align, Intrinsic};
use wyrm_preprocess::Span;

use super::Call;
use crate::ast::{BinaryOp, Builtin, CastKind, ExprId, ExprKind, SymbolFlags};
use crate::check::Checker;
use crate::eval;
use crate::types::{Length, Type, TypeKind};

/// How many bytes lie from an address to the end of the whole object, and to the end of the
/// innermost member that holds it.
#[derive(Clone, Copy, Default)]
struct Room {
    object: Option<i64>,
    member: Option<i64>,
}

impl Room {
    fn after(self, bytes: i64) -> Self {
        let less = |room: Option<i64>| room?.checked_sub(bytes);
        Self { object: less(self.object), member: less(self.member) }
    }
}

impl Checker<'_, '_> {
    pub(super) fn memory_operation(
        &mut self,
        builtin: Builtin,
        arguments: &[ExprId],
        span: Span,
    ) -> ExprId {
        let source = if builtin == Builtin::MemSet {
            self.convert(arguments[1], Type::UCHAR)
        } else {
            arguments[1]
        };
        self.builtin_node(builtin, &[arguments[0], source, arguments[2]], Type::VOID_POINTER, span)
    }

    /// `size <= room ? memcpy(..) : __memcpy_chk(..)`, which folds whenever either is known.
    pub(super) fn fortified(
        &mut self,
        builtin: Builtin,
        arguments: &mut [ExprId],
        call: Call,
    ) -> ExprId {
        arguments.iter_mut().for_each(|argument| *argument = self.share(*argument));
        let fits = self.binary(BinaryOp::LessEqual, arguments[2], arguments[3], call.span);
        let (direct, checked) = (
            self.memory_operation(builtin, arguments, call.span),
            self.plain_call(call, arguments),
        );
        let choice = self.conditional(fits, Some(direct), checked, call.span);
        arguments[..2]
            .iter()
            .rfold(choice, |rest, &first| self.binary(BinaryOp::Comma, first, rest, call.span))
    }

    pub(super) fn alloca(&mut self, arguments: &[ExprId], span: Span) -> Option<ExprId> {
        let bits = arguments.get(1).map_or(Some(128), |&bits| self.constant(bits))?;
        let Some(align) = u64::try_from(bits / 8).ok().and_then(Align::from_bytes) else {
            self.error(span, "requested alignment is not a power of 2, of 8 bits or more");
            return None;
        };
        let align = self.integer(align.bytes() as i64, Type::SIZE, span);
        Some(self.builtin_node(Builtin::Alloca, &[arguments[0], align], Type::VOID_POINTER, span))
    }

    pub(super) fn prefetch(&mut self, arguments: &[ExprId], span: Span) -> Option<ExprId> {
        let (mut operands, [writes, locality, is_data]) =
            (vec![arguments[0]], [(0, 1), (3, 3), (1, 1)]);
        (arguments.len() <= 3 || self.check_count(arguments.len(), 3, false, span)).then_some(())?;
        for (index, (default, most)) in (1..).zip([writes, locality, is_data]) {
            let value = arguments.get(index).map_or(Some(default), |&it| self.constant(it))?;
            if !(0..=most).contains(&value) {
                self.error(
                    span,
                    format!("argument value {value} is outside the valid range [0, {most}]"),
                );
                return None;
            }
            operands.push(self.integer(value as i64, Type::INT, span));
        }
        Some(self.intrinsic(Intrinsic::Prefetch, &operands, Type::VOID, span))
    }

    /// The length of a string literal.
    pub(super) fn string_length(&mut self, arguments: &[ExprId], span: Span) -> Option<ExprId> {
        let &[string] = arguments else { return None };
        let length = self.string_text(string)?.iter().take_while(|&&byte| byte != 0).count();
        Some(self.integer(length as i64, Type::SIZE, span))
    }

    /// The second argument of `__builtin_object_size`.
    pub(in crate::check) fn size_mode(&mut self, expr: ExprId) -> Option<u8> {
        let mode = self.constant(expr)?;
        if !(0..=3).contains(&mode) {
            let message = format!("argument value {mode} is outside the valid range [0, 3]");
            self.error(self.span_of(expr), message);
            return None;
        }
        Some(mode as u8)
    }

    /// `__builtin_object_size`
    pub(in crate::check) fn size_at(
        &mut self,
        pointer: ExprId,
        mode: u8,
        is_dynamic: bool,
        span: Span,
    ) -> ExprId {
        if let Some(passed) = self.passed_size(pointer, mode) {
            return passed;
        }
        let (wants_member, wants_minimum) = (mode & 1 != 0, mode & 2 != 0);
        let room = self.room_at(pointer);
        let size = match if wants_member { room.member } else { room.object } {
            Some(size) => size.max(0),
            // The optimizer knows nothing of members, and the pointer must not be evaluated.
            None if mode == 3 || !self.inherited(pointer).is_empty() => -i64::from(!wants_minimum),
            None => {
                let [minimum, null_is_unknown, dynamic] = [wants_minimum, true, is_dynamic]
                    .map(|it| self.integer(it.into(), Type::BOOL, span));
                return self.intrinsic(
                    Intrinsic::ObjectSize,
                    &[pointer, minimum, null_is_unknown, dynamic],
                    Type::SIZE,
                    span,
                );
            }
        };
        self.integer(size, Type::SIZE, span)
    }

    fn room_at(&self, mut pointer: ExprId) -> Room {
        let mut distance = 0i64;
        loop {
            if let Some(lvalue) = self.addressed(pointer) {
                return self.room_in(lvalue).after(distance);
            }
            pointer = match self.unit[pointer].kind {
                ExprKind::Binary(BinaryOp::PointerAdd, base, index)
                    if let Some(bytes) = self.bytes_to(base, index) =>
                {
                    distance = distance.saturating_add(bytes);
                    base
                }
                ExprKind::Cast(CastKind::Convert, inner)
                    if self.unit.types.pointee(self.type_of(inner)).is_some() =>
                {
                    inner
                }
                _ => return Room::default(),
            };
        }
    }

    /// How far `pointer[index]` is from `pointer`, if that is known and not backward.
    fn bytes_to(&self, pointer: ExprId, index: ExprId) -> Option<i64> {
        let count = i64::try_from(eval::constant(&self.unit, index)?.int()?.signed())
            .ok()
            .filter(|&it| it >= 0)?;
        let size = self.unit.types.size(self.unit.types.pointee(self.type_of(pointer))?);
        count.checked_mul(size as i64).filter(|_| size > 0)
    }

    fn room_in(&self, lvalue: ExprId) -> Room {
        let (types, ty) = (&self.unit.types, self.type_of(lvalue));
        let is_open = types.record(ty).is_some_and(|record| record.has_flexible_array);
        let size = Some(types.size(ty) as i64)
            .filter(|&size| size > 0 && !is_open && types.is_complete(ty));
        match self.unit[lvalue].kind {
            ExprKind::Symbol(id) if self.unit[id].attributes.flags.contains(SymbolFlags::WEAK) => {
                Room::default()
            }
            ExprKind::Local(_)
            | ExprKind::Symbol(_)
            | ExprKind::String(_)
            | ExprKind::CompoundLiteral(_) => Room { object: size, member: size },
            ExprKind::Dereference(pointer) => self.room_at(pointer),
            ExprKind::Index(pointer, index) => {
                let room = self
                    .bytes_to(pointer, index)
                    .map_or(Room::default(), |bytes| self.room_at(pointer).after(bytes));
                if types.is_array(ty) {
                    Room { member: room.member.and(size), ..room }
                } else {
                    room
                }
            }
            ExprKind::Member(record, id) => {
                let (field, outer) =
                    (&types[id], self.room_in(record).after(types[id].offset as i64));
                // More may have been allocated for an array that ends a structure.
                let is_last = types[field.record].is_union
                    || types[field.record].fields().next_back() == Some(id);
                let may_go_on = is_last
                    && !matches!(types.kind(ty), TypeKind::Array(_, Length::Fixed(length))
                        if !self.options.flexible_arrays.allows(length));
                Room {
                    member: if may_go_on && outer.object.is_none() { None } else { size },
                    ..outer
                }
            }
            _ => Room::default(),
        }
    }
}
