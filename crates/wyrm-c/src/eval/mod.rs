//! The constant evaluator, which serves every place that needs a constant.
//!
//! It folds all that GNU C allows in a static initializer: arithmetic, addresses, and reads of
//! `const` objects. The checker folds integer operators with the same functions as it builds them,
//! so an integer constant expression in the standard's strict sense is simply a literal node.
//!
//! No evaluation follows a name to another expression, so each costs at most its own size.

mod arithmetic;
mod data;
pub(crate) mod float;

use smallvec::SmallVec;
use wyrm_ir::{Int, Intrinsic};
use wyrm_preprocess::Name;

pub(crate) use self::arithmetic::{convert, integer_binary};
use crate::ast::{
    Address, Base, BinaryOp, Builtin, CastKind, Data, ExprFlags, ExprId, ExprKind, Initializer,
    SymbolFlags, SymbolId, UnaryOp, Unit,
};
use crate::types::{Type, TypeKind};

/// The value of a scalar expression. Its type is the expression's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    /// Also a pointer that is just a number. Past 128 bits it is extended as its type says.
    Int(Int),
    /// The bits, in the format of the type.
    Float(u128),
    /// The bits of the two parts, be they floating or integers.
    Complex(u128, u128),
    Address(Address),
}

impl Constant {
    pub fn int(self) -> Option<Int> {
        if let Self::Int(int) = self { Some(int) } else { None }
    }

    fn truth(holds: bool) -> Self {
        Self::Int(Int::new(32, holds.into()))
    }

    /// The bits of a real number.
    fn bits(self) -> Option<u128> {
        match self {
            Self::Int(int) => Some(int.unsigned()),
            Self::Float(bits) => Some(bits),
            _ => None,
        }
    }

    /// The real number or numeric pointer that has these bits.
    fn from_bits(unit: &Unit, ty: Type, bits: u128) -> Option<Self> {
        match unit.types.kind(ty) {
            TypeKind::Float(_) => Some(Self::Float(bits)),
            _ => Some(Self::Int(Int::new(arithmetic::width(&unit.types, ty)?, bits))),
        }
    }

    /// A pointer, moved by some bytes.
    fn offset_by(self, bytes: i64) -> Option<Self> {
        match self {
            Self::Int(int) => Some(Self::Int(int + Int::from_signed(int.width(), bytes.into()))),
            Self::Address(Address { base, offset }) => {
                Some(Self::Address(Address { base, offset: offset.wrapping_add(bytes) }))
            }
            _ => None,
        }
    }
}

/// The value of an expression, if it is known and evaluating it has no effect.
pub fn constant(unit: &Unit, expr: ExprId) -> Option<Constant> {
    if unit[expr].flags.intersects(ExprFlags::INHERITED) {
        return None;
    }
    Evaluator::new(unit, false).value(expr)
}

/// The contents of an object of type `ty`, if its whole initializer is constant.
pub fn data(unit: &Unit, ty: Type, initializer: Initializer) -> Option<Data> {
    Evaluator::new(unit, false).data(ty, initializer).ok()
}

/// The value of an expression where nothing but a constant will do.
pub(crate) fn required_constant(unit: &Unit, expr: ExprId) -> Option<Constant> {
    Evaluator::new(unit, true).value(expr)
}

/// The contents of a static object, or the element that is not constant.
pub(crate) fn required_data(
    unit: &Unit,
    ty: Type,
    initializer: Initializer,
) -> Result<Data, ExprId> {
    Evaluator::new(unit, true).data(ty, initializer)
}

/// The value of a node that is itself a number.
#[inline]
pub(crate) fn literal(unit: &Unit, expr: ExprId) -> Option<Constant> {
    let ty = unit[expr].ty;
    match unit[expr].kind {
        ExprKind::Int(bits) => {
            Some(Constant::Int(Int::new(unit.types.int(ty)?.bits.into(), bits.into())))
        }
        ExprKind::Number(id) => Constant::from_bits(unit, ty, unit[id]),
        _ => None,
    }
}

/// Whether a condition is known to be true or false.
pub fn truth(unit: &Unit, condition: ExprId) -> Option<bool> {
    arithmetic::is_true(unit, constant(unit, condition)?, unit[condition].ty)
}

/// Likewise, if the locals from the id `first` on hold `arguments`.
pub(crate) fn truth_given(
    unit: &Unit,
    condition: ExprId,
    first: u32,
    arguments: &[ExprId],
) -> Option<bool> {
    let values: Vec<_> = arguments.iter().map(|&argument| constant(unit, argument)).collect();
    Evaluator { parameters: Some(&(first, values)), ..Evaluator::new(unit, false) }
        .is_true(condition)
}

#[derive(Clone, Copy)]
struct Evaluator<'a> {
    unit: &'a Unit,
    /// The optimizer will not get a chance, so what it might have found out counts as unknown.
    is_required: bool,
    /// The id of the first of some locals, and the value of each.
    parameters: Option<&'a (u32, Vec<Option<Constant>>)>,
}

impl<'a> Evaluator<'a> {
    fn new(unit: &'a Unit, is_required: bool) -> Self {
        Self { unit, is_required, parameters: None }
    }

    fn value(self, mut expr: ExprId) -> Option<Constant> {
        let mut links = SmallVec::<[ExprId; 8]>::new();
        while let Some(operand) = self.unit[expr].kind.chained_operand() {
            links.push(std::mem::replace(&mut expr, operand));
        }
        links.iter().try_rfold(self.unchained(expr)?, |first, &link| self.link(link, first))
    }

    fn is_true(self, condition: ExprId) -> Option<bool> {
        arithmetic::is_true(self.unit, self.value(condition)?, self.unit[condition].ty)
    }

    /// The value of a link of a chain, given that of its first operand.
    fn link(self, link: ExprId, first: Constant) -> Option<Constant> {
        let (unit, ty) = (self.unit, self.unit[link].ty);
        match unit[link].kind {
            ExprKind::Cast(CastKind::Convert, operand) => {
                convert(unit, first, unit[operand].ty, ty)
            }
            ExprKind::Cast(CastKind::Bits, _) => Constant::from_bits(unit, ty, first.bits()?),
            ExprKind::Cast(CastKind::Discard, _) => Some(first),
            ExprKind::Binary(BinaryOp::Comma, _, right) => self.value(right),
            ExprKind::Binary(op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, right) => {
                let left = arithmetic::is_true(unit, first, unit[left].ty)?;
                let is_decided = left == (op == BinaryOp::LogicalOr);
                Some(Constant::truth(if is_decided { left } else { self.is_true(right)? }))
            }
            ExprKind::Binary(op, left, right) => arithmetic::binary(
                unit,
                op,
                (first, unit[left].ty),
                (self.value(right)?, unit[right].ty),
            ),
            _ => None,
        }
    }

    fn unchained(self, expr: ExprId) -> Option<Constant> {
        let (unit, ty) = (self.unit, self.unit[expr].ty);
        match unit[expr].kind {
            ExprKind::Int(_) | ExprKind::Number(_) => literal(unit, expr),
            ExprKind::Zero => convert(unit, Constant::truth(false), Type::INT, ty),
            ExprKind::LabelAddress(label) => Some(address(Base::Label(label))),
            ExprKind::Cast(CastKind::Address, lvalue) => self.address(lvalue),
            ExprKind::Cast(CastKind::Load, lvalue) => self.load(lvalue),
            ExprKind::Unary(UnaryOp::Not, operand) => {
                Some(Constant::truth(!self.is_true(operand)?))
            }
            ExprKind::Unary(op, operand) => arithmetic::unary(unit, op, self.value(operand)?, ty),
            ExprKind::Conditional(condition, then, otherwise) => {
                self.value(if self.is_true(condition)? { then } else { otherwise })
            }
            ExprKind::Real(operand) | ExprKind::Imaginary(operand) => {
                let Constant::Complex(real, imaginary) = self.value(operand)? else { return None };
                let is_real = matches!(unit[expr].kind, ExprKind::Real(_));
                Constant::from_bits(unit, ty, if is_real { real } else { imaginary })
            }
            ExprKind::Shared(operand) => self.value(operand),
            ExprKind::Statements(list, Some(value)) if list.is_empty() => self.value(value),
            ExprKind::Builtin(builtin, arguments) => self.builtin(builtin, &unit[arguments], ty),
            _ => None,
        }
    }

    fn address(self, lvalue: ExprId) -> Option<Constant> {
        let unit = self.unit;
        match unit[lvalue].kind {
            ExprKind::Symbol(id) if !unit[id].is_thread_local => Some(address(Base::Symbol(id))),
            ExprKind::String(id) => Some(address(Base::String(id))),
            ExprKind::Dereference(pointer) => self.value(pointer),
            ExprKind::Index(pointer, index) => {
                let (base, count) = (self.value(pointer)?, self.value(index)?.int()?);
                base.offset_by(
                    arithmetic::stride(unit, unit[pointer].ty)?.wrapping_mul(count.signed() as i64),
                )
            }
            ExprKind::Member(base, field) if unit.types[field].bit_field.is_none() => {
                self.address(base)?.offset_by(unit.types[field].offset as i64)
            }
            ExprKind::Real(base) => self.address(base),
            ExprKind::Imaginary(base) => {
                self.address(base)?.offset_by(unit.types.size(unit[lvalue].ty) as i64)
            }
            _ => None,
        }
    }

    fn load(self, lvalue: ExprId) -> Option<Constant> {
        let (unit, ty) = (self.unit, self.unit[lvalue].ty);
        match unit[lvalue].kind {
            _ if ty.is_volatile() => None,
            ExprKind::Local(local) if let Some((first, values)) = self.parameters => {
                *values.get(local.0.checked_sub(*first)? as usize)?
            }
            // It went away with the scope of the parameters.
            ExprKind::CompoundLiteral(_) if self.parameters.is_some() => None,
            // The checker has folded the initializer of a `const` local, if that was possible.
            ExprKind::Local(local) if unit[local].ty.is_const() => match unit[local].initializer? {
                Initializer::Value(value) => literal(unit, value),
                Initializer::Parts(_) => None,
            },
            ExprKind::CompoundLiteral(local) => match unit[local].initializer? {
                Initializer::Value(value) => self.value(value),
                Initializer::Parts(_) => None,
            },
            _ => self.read(lvalue),
        }
    }

    /// Whether a symbol's object holds what its initializer says, now and for ever.
    fn is_readable(self, symbol: SymbolId) -> bool {
        let symbol = &self.unit[symbol];
        let is_literal = symbol.name == Name::EMPTY && self.is_required;
        (is_literal || self.unit.types.innermost_element(symbol.ty).is_const())
            && !symbol.attributes.flags.contains(SymbolFlags::WEAK)
    }

    fn builtin(self, builtin: Builtin, arguments: &[ExprId], ty: Type) -> Option<Constant> {
        match (builtin, arguments) {
            (Builtin::Intrinsic(Intrinsic::IsConstant), _) => {
                self.is_required.then_some(Constant::Int(Int::zero(1)))
            }
            (Builtin::Intrinsic(Intrinsic::ObjectSize), &[_, is_minimum, ..]) => {
                let unknown = if self.is_true(is_minimum)? { 0 } else { u128::MAX };
                self.is_required.then_some(Constant::Int(Int::new(64, unknown)))
            }
            (Builtin::Vector | Builtin::Select, _) => None,
            (_, &[first, ..]) if arguments.len() <= 3 => {
                let mut operands = [0; 3];
                for (operand, &argument) in operands.iter_mut().zip(arguments) {
                    *operand = self.value(argument)?.bits()?;
                }
                if builtin == Builtin::Complex {
                    return Some(Constant::Complex(operands[0], operands[1]));
                }
                let bits = arithmetic::builtin(self.unit, builtin, operands, self.unit[first].ty)?;
                Constant::from_bits(self.unit, ty, bits)
            }
            _ => None,
        }
    }
}

fn address(base: Base) -> Constant {
    Constant::Address(Address { base, offset: 0 })
}
