//! The walk over expressions.

use wyrm_ir::{Align, Inst, Opcode, Type as IrType, Value};

use super::place::{Piece, Place};
use super::{Lowerer, Operand};
use crate::ast::{BinaryOp, CastKind, Expr, ExprFlags, ExprId, ExprKind, UnaryOp};
use crate::lower::debug::EntityKind;
use crate::types::{Length, Type, TypeKind, VlaId};

/// The parts of `target op= value` that make the new value of the old.
#[derive(Clone, Copy)]
pub struct Update {
    pub op: BinaryOp,
    pub(super) operand: Operand,
    pub operand_type: Type,
    /// The operand is a product that may be fused with the operation.
    is_product: bool,
    pub computation: Type,
    pub yields_old_value: bool,
}

impl Lowerer<'_> {
    pub(super) fn value(&mut self, id: ExprId) -> Operand {
        let (start, outer, mut first) = (self.chain.len(), self.span, id);
        while let Some(operand) = self.linked_operand(first) {
            self.chain.push(first);
            first = operand;
        }
        self.span = self.unit[first].span;
        let mut value = self.unchained(first);
        while self.chain.len() > start
            && let Some(link) = self.chain.pop()
        {
            self.span = self.unit[link].span;
            value = self.continue_chain(&self.unit[link], value);
        }
        self.span = outer;
        value
    }

    /// The value of a scalar or a vector, in full.
    pub(super) fn scalar(&mut self, id: ExprId) -> Value {
        let value = self.value(id);
        self.as_scalar(value, self.unit[id].ty)
    }

    pub(super) fn as_scalar(&mut self, value: Operand, ty: Type) -> Value {
        let Operand::Scalar(value) = value else { unreachable!("{value:?} is not a scalar") };
        self.widen(value, ty)
    }

    /// Extends an integer that is held as an `i1`.
    #[inline]
    pub(super) fn widen(&mut self, value: Value, ty: Type) -> Value {
        match self.f.ty(value) {
            IrType::I1 => self.resize(value, self.types.value_type(ty), false),
            _ => value,
        }
    }

    /// Evaluates an expression for its effects.
    pub(super) fn discard(&mut self, id: ExprId) {
        let expr = &self.unit[id];
        match expr.kind {
            ExprKind::Assign(target, value) => {
                let value = self.value(value);
                let place = self.object(target);
                self.at(expr.span, |this| this.store(place, value));
            }
            ExprKind::Local(_) | ExprKind::Symbol(_) | ExprKind::String(_) | ExprKind::Int(_) => {}
            _ if expr.flags.contains(ExprFlags::LVALUE) => _ = self.place(id),
            _ => {
                // Nothing else would read a volatile aggregate.
                if let value @ Operand::Aggregate(memory) = self.value(id)
                    && memory.is_volatile
                {
                    self.detach(value, expr.ty);
                }
            }
        }
    }

    /// The same value, where no later store can change it.
    pub(super) fn detach(&mut self, value: Operand, ty: Type) -> Operand {
        let Operand::Aggregate(_) = value else { return value };
        let copy = self.temporary(ty);
        self.store(copy, value);
        self.load(copy)
    }

    /// The first operand of a node that is lowered by [`Self::continue_chain`].
    #[inline]
    fn linked_operand(&self, id: ExprId) -> Option<ExprId> {
        match self.unit[id].kind {
            ExprKind::Binary(BinaryOp::LogicalAnd | BinaryOp::LogicalOr, ..) => None,
            ExprKind::Cast(CastKind::Discard, operand)
                if self.unit[operand].kind.chained_operand().is_none() =>
            {
                None
            }
            kind => kind.chained_operand(),
        }
    }

    fn continue_chain(&mut self, expr: &Expr, first: Operand) -> Operand {
        match expr.kind {
            ExprKind::Binary(BinaryOp::Comma, _, right) => self.value(right),
            ExprKind::Binary(op, left, right) => {
                let second = self.value(right);
                let terms = [(first, self.is_product(left)), (second, self.is_product(right))];
                if let Some(fused) = self.contract(op, terms, expr.ty) {
                    return Operand::Scalar(fused);
                }
                self.binary(op, (first, self.unit[left].ty), (second, self.unit[right].ty), expr.ty)
            }
            ExprKind::Cast(kind, operand) => {
                let from = self.unit[operand].ty;
                self.note_cast(expr);
                match kind {
                    CastKind::Convert => self.convert(first, from, expr.ty),
                    CastKind::Bits => self.reinterpret(first, from, expr.ty),
                    CastKind::Splat => {
                        let lane = self.as_scalar(first, from);
                        Operand::Scalar(self.splat(lane, self.types.value_type(expr.ty)))
                    }
                    _ => Operand::Void,
                }
            }
            _ => unreachable!("only operators and casts form chains"),
        }
    }

    fn unchained(&mut self, id: ExprId) -> Operand {
        let expr = &self.unit[id];
        let ty = expr.ty;
        Operand::Scalar(match expr.kind {
            ExprKind::Cast(CastKind::Load, object) => return self.read(object),
            ExprKind::Int(number) => self.f.int(self.types.value_type(ty), number as i64),
            ExprKind::Number(number) => self.number(self.unit[number], ty),
            ExprKind::Zero => return self.zero(ty),
            ExprKind::LabelAddress(label) => {
                let (function, label) = self.shared.globals.label(self.unit, label);
                self.f.block_address(function, label)
            }
            ExprKind::Cast(CastKind::Address, object) => self.address_of(object),
            ExprKind::Cast(CastKind::ToUnion, member) => {
                let union = self.temporary(ty);
                self.clear(union, self.types.size(ty));
                self.initialize_with(union.inner(0, self.unit[member].ty), member);
                return self.load(union);
            }
            ExprKind::Cast(_, operand) => {
                self.discard(operand);
                return Operand::Void;
            }
            ExprKind::Lane(vector, index) => {
                let (vector, index) = (self.scalar(vector), self.scalar(index));
                self.lane(vector, index)
            }
            ExprKind::Lanes(vector, order) => {
                let vector = self.scalar(vector);
                self.swizzle(vector, order, ty)
            }
            ExprKind::Real(number) => self.complex(number).0,
            ExprKind::Imaginary(number) => self.complex(number).1,
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let value = self.value(operand);
                self.test(value, false)
            }
            ExprKind::Unary(op, operand) => {
                let value = self.value(operand);
                return self.unary(op, value, ty);
            }
            ExprKind::Binary(..) => self.logical(id),
            ExprKind::Conditional(..) => return self.conditional(id),
            ExprKind::Assign(target, value) => {
                let value = self.value(value);
                let place = self.object(target);
                return self.assign(place, value);
            }
            ExprKind::Update { op, target, value, computation, yields_old_value } => {
                let (operand, operand_type) = (self.value(value), self.unit[value].ty);
                // On a processor, a fused sum in a loop would wait longer for each round.
                let is_product = self.types.arch.is_gpu() && self.is_product(value);
                let update =
                    Update { op, operand, operand_type, is_product, computation, yields_old_value };
                let place = self.object(target);
                return self.update(place, update);
            }
            ExprKind::Call(..) => return self.call(id, None),
            ExprKind::Builtin(builtin, arguments) => {
                return self.builtin(builtin, &self.unit[arguments], expr);
            }
            ExprKind::Statements(statements, value) => {
                let outer = self.position();
                self.open_braces();
                let result = self.block(&self.unit[statements], value);
                self.return_to(outer);
                return result;
            }
            ExprKind::Shared(operand) => return self.shared_operand(operand),
            ExprKind::Measure(vla, length) => {
                let (length, slot) = (self.scalar(length), self.length_slot(vla));
                self.store_as(slot, length);
                let entity = self.announce(EntityKind::Length(vla), expr.span);
                self.show(entity, Some((slot.base, false)));
                return Operand::Void;
            }
            ExprKind::SizeOf(ty) => self.size_of(ty),
            ExprKind::Error => unreachable!("a unit with errors is not lowered"),
            ExprKind::String(_)
            | ExprKind::Local(_)
            | ExprKind::Symbol(_)
            | ExprKind::CompoundLiteral(_)
            | ExprKind::Dereference(_)
            | ExprKind::Index(..)
            | ExprKind::Member(..) => return self.read(id),
        })
    }

    fn shared_operand(&mut self, id: ExprId) -> Operand {
        if let Some(&known) = self.shared_operands.get(&id) {
            return known;
        }
        let value = self.value(id);
        let value = self.detach(value, self.unit[id].ty);
        *self.shared_operands.entry(id).or_insert(value)
    }

    pub(super) fn number(&mut self, bits: u128, ty: Type) -> Value {
        let ir_type = self.types.value_type(ty);
        let is_negative = self.types.is_signed(ty) && (bits as i128) < 0;
        if ir_type.bits() <= 128 || !is_negative {
            return self.f.bits(ir_type, bits);
        }
        let mut words = vec![bits as u64, (bits >> 64) as u64];
        words.resize(ir_type.bits().div_ceil(64) as usize, u64::MAX);
        self.f.words(ir_type, &words)
    }

    fn zero(&mut self, ty: Type) -> Operand {
        match self.types.kind(ty) {
            TypeKind::Void => Operand::Void,
            TypeKind::Complex(part) => {
                let zero = self.f.zero(self.types.value_type(part));
                Operand::Complex(zero, zero)
            }
            TypeKind::Record(_) | TypeKind::Array(..) => {
                let place = self.temporary(ty);
                self.clear(place, self.types.size(ty));
                self.load(place)
            }
            TypeKind::Pointer(_) => Operand::Scalar(self.null(self.types.value_type(ty))),
            _ => Operand::Scalar(self.f.zero(self.types.value_type(ty))),
        }
    }

    pub(super) fn splat(&mut self, lane: Value, ty: IrType) -> Value {
        if self.f.as_words(lane).is_some() {
            return self.f.splat(ty, lane);
        }
        let (nothing, first) = (self.f.poison(ty), self.f.int(IrType::I32, 0));
        let one = self.emit(Inst::new(Opcode::InsertElement, ty, &[nothing, lane, first]));
        let mask = self.f.zero(ty.with_scalar(IrType::I32));
        self.emit(Inst::new(Opcode::Shuffle, ty, &[one, nothing, mask]))
    }

    fn update(&mut self, place: Place, update: Update) -> Operand {
        let place = self.settle(place);
        if place.ty.is_atomic() {
            return self.update_atomic_object(place, update);
        }
        let old = self.load(place);
        let new = self.updated(old, place.ty, update);
        if update.yields_old_value {
            self.store(place, new);
            return old;
        }
        if let Piece::Whole = place.piece {
            self.store(place, new);
            return new;
        }
        self.assign(place, new)
    }

    /// What an update makes of `old`, which has type `ty`.
    pub(super) fn updated(&mut self, old: Operand, ty: Type, update: Update) -> Operand {
        let Update { op, operand, operand_type, is_product, computation, .. } = update;
        let left = (self.convert(old, ty, computation), computation);
        // A real target of a complex operation may take part as it is.
        let is_complex = matches!(operand, Operand::Complex(..));
        let result_type = if is_complex { operand_type } else { computation };
        let result = match self.contract(op, [(left.0, false), (operand, is_product)], result_type)
        {
            Some(fused) => Operand::Scalar(fused),
            None => self.binary(op, left, (operand, operand_type), result_type),
        };
        self.convert(result, result_type, ty)
    }

    /// Lengths live in memory because a type can be used where its measuring does not dominate.
    fn length_slot(&mut self, vla: VlaId) -> Place {
        let align = Align::at_least(8);
        let slot = self.lengths.get(&vla).copied().unwrap_or_else(|| self.slot(8, align));
        self.lengths.insert(vla, slot);
        Place::new(slot, align, Type::SIZE)
    }

    pub(super) fn length(&mut self, length: Length) -> Option<Value> {
        match length {
            Length::Fixed(count) => Some(self.size_constant(count)),
            Length::Variable(vla) => {
                let slot = self.length_slot(vla);
                Some(self.load_as(slot, IrType::I64))
            }
            Length::Unknown => None,
        }
    }

    pub(super) fn size_of(&mut self, ty: Type) -> Value {
        if let TypeKind::Array(element, length) = self.types.kind(ty)
            && self.types.is_variable_length(ty)
            && let Some(count) = self.length(length)
        {
            let element = self.size_of(element);
            return self.operate(Opcode::Mul, count, element, wyrm_ir::Flags::NUW);
        }
        self.size_constant(self.types.size(ty))
    }
}
