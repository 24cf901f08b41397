//! C's operators and conversions on known values. `None` means that the result is not a constant.

use std::cmp::Ordering;

use wyrm_ir::{Int, Intrinsic};

use super::{Constant, float};
use crate::ast::{Address, Base, BinaryOp, Builtin, SymbolFlags, UnaryOp, Unit};
use crate::types::{Type, TypeKind, Types};

/// The width of the [`Int`] that holds an integer or a pointer.
pub(super) fn width(types: &Types, ty: Type) -> Option<u32> {
    match types.kind(ty) {
        TypeKind::Pointer(_) | TypeKind::NullPointer => Some(types.value_type(ty).bits()),
        _ => Some(u32::from(types.int(ty)?.bits).min(Int::MAX_WIDTH)),
    }
}

/// Whether it is an integer type that an [`Int`] cannot hold every value of.
fn is_huge(types: &Types, ty: Type) -> bool {
    types.int(ty).is_some_and(|int| u32::from(int.bits) > Int::MAX_WIDTH)
}

/// The size of what a pointer type points to.
pub(super) fn stride(unit: &Unit, pointer: Type) -> Option<i64> {
    let pointee = unit.types.pointee(pointer)?;
    (!unit.types.is_variable_length(pointee)).then(|| unit.types.size(pointee) as i64)
}

pub(super) fn is_true(unit: &Unit, value: Constant, ty: Type) -> Option<bool> {
    let part = unit.types.scalar_of(ty);
    let is_nonzero = |bits: u128| match unit.types.kind(part) {
        TypeKind::Float(kind) => bits & !float::sign_bit(kind) != 0,
        _ => bits != 0,
    };
    match value {
        Constant::Int(int) => Some(!int.is_zero()),
        Constant::Float(bits) => Some(is_nonzero(bits)),
        Constant::Complex(real, imaginary) => Some(is_nonzero(real) || is_nonzero(imaginary)),
        Constant::Address(Address { base: Base::LabelDifference(..), .. }) => None,
        Constant::Address(Address { base: Base::Symbol(id), .. }) => {
            (!unit[id].attributes.flags.contains(SymbolFlags::WEAK)).then_some(true)
        }
        Constant::Address(_) => Some(true),
    }
}

pub fn convert(unit: &Unit, value: Constant, from: Type, to: Type) -> Option<Constant> {
    let types = &unit.types;
    if types.is_bool(to) {
        return Some(Constant::Int(Int::new(1, is_true(unit, value, from)?.into())));
    }
    let from = types.scalar_of(from);
    let part =
        |bits: u128, to: Type| convert(unit, Constant::from_bits(unit, from, bits)?, from, to);
    match (value, types.kind(to)) {
        (Constant::Complex(real, imaginary), TypeKind::Complex(to)) => {
            Some(Constant::Complex(part(real, to)?.bits()?, part(imaginary, to)?.bits()?))
        }
        (Constant::Complex(real, _), _) => part(real, to),
        (_, TypeKind::Complex(to)) => Some(Constant::Complex(part(value.bits()?, to)?.bits()?, 0)),
        (Constant::Int(int), TypeKind::Float(kind)) => {
            Some(Constant::Float(float::from_int(kind, int, types.is_signed(from))))
        }
        (Constant::Int(int), _) => {
            let (width, is_signed) = (width(types, to)?, types.is_signed(from));
            let converted = if is_signed {
                Int::from_signed(width, int.signed())
            } else {
                Int::new(width, int.unsigned())
            };
            let is_misread = converted.is_negative() && is_signed != types.is_signed(to);
            (!(is_misread && is_huge(types, to))).then_some(Constant::Int(converted))
        }
        (Constant::Float(bits), kind) => match (types.kind(from), kind) {
            (TypeKind::Float(from), TypeKind::Float(to)) => {
                Some(Constant::Float(float::convert(from, to, bits)))
            }
            (TypeKind::Float(from), _) if !is_huge(types, to) => Some(Constant::Int(
                float::to_int(from, bits, width(types, to)?, types.is_signed(to)),
            )),
            _ => None,
        },
        (Constant::Address(address), _) => {
            let (width, is_small) =
                (width(types, to)?, matches!(address.base, Base::LabelDifference(..)));
            (width == 64 || is_small && width < 64).then_some(value)
        }
    }
}

pub(super) fn unary(unit: &Unit, op: UnaryOp, value: Constant, ty: Type) -> Option<Constant> {
    let negate = |bits: u128| {
        let part = unit.types.scalar_of(ty);
        unary(unit, UnaryOp::Negate, Constant::from_bits(unit, part, bits)?, part)?.bits()
    };
    match (op, value, unit.types.kind(ty)) {
        (_, Constant::Int(int), _)
            if is_huge(&unit.types, ty)
                && (!unit.types.is_signed(ty) || int == Int::signed_min(128)) =>
        {
            None
        }
        (UnaryOp::Negate, Constant::Int(int), _) => Some(Constant::Int(-int)),
        (_, Constant::Int(int), _) => Some(Constant::Int(!int)),
        (_, Constant::Float(bits), TypeKind::Float(kind)) => {
            Some(Constant::Float(bits ^ float::sign_bit(kind)))
        }
        (UnaryOp::Negate, Constant::Complex(real, imaginary), _) => {
            Some(Constant::Complex(negate(real)?, negate(imaginary)?))
        }
        (_, Constant::Complex(real, imaginary), _) => {
            Some(Constant::Complex(real, negate(imaginary)?))
        }
        _ => None,
    }
}

/// Whether a comparison holds for operands in this order; `None` is unordered.
fn compare(op: BinaryOp, order: Option<Ordering>) -> Int {
    let holds = order.map_or(op == BinaryOp::NotEqual, |order| match op {
        BinaryOp::Equal => order.is_eq(),
        BinaryOp::NotEqual => order.is_ne(),
        BinaryOp::Less => order.is_lt(),
        BinaryOp::LessEqual => order.is_le(),
        BinaryOp::Greater => order.is_gt(),
        _ => order.is_ge(),
    });
    Int::new(32, holds.into())
}

/// Overflow wraps. A shift by too much shifts by the most that is allowed, as in clang.
pub fn integer_binary(op: BinaryOp, a: Int, b: Int, is_signed: bool) -> Option<Int> {
    let amount = b.unsigned().min((a.width() - 1).into()) as u32;
    let signed =
        |op: fn(i128, i128) -> i128| Int::from_signed(a.width(), op(a.signed(), b.signed()));
    Some(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide | BinaryOp::Remainder if b.is_zero() => return None,
        BinaryOp::Divide if is_signed => signed(i128::wrapping_div),
        BinaryOp::Divide => a.with_bits(a.unsigned() / b.unsigned()),
        BinaryOp::Remainder if is_signed => signed(i128::wrapping_rem),
        BinaryOp::Remainder => a.with_bits(a.unsigned() % b.unsigned()),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::ShiftLeft => a.shift_left(amount),
        BinaryOp::ShiftRight if is_signed => a.ashr(amount),
        BinaryOp::ShiftRight => a.lshr(amount),
        _ if !op.is_comparison() => return None,
        _ if is_signed => compare(op, Some(a.signed().cmp(&b.signed()))),
        _ => compare(op, Some(a.unsigned().cmp(&b.unsigned()))),
    })
}

/// An integer operator on a type so wide that only results which fit in 128 bits are known.
fn huge_binary(op: BinaryOp, a: Int, b: Int, is_signed: bool) -> Option<Int> {
    let exact = |a: Int, b: Int, signed, unsigned| {
        if is_signed { a.checked_signed(signed, b) } else { a.checked_unsigned(unsigned, b) }
    };
    match op {
        BinaryOp::Add => exact(a, b, i128::checked_add, u128::checked_add),
        BinaryOp::Subtract => exact(a, b, i128::checked_sub, u128::checked_sub),
        BinaryOp::Multiply => exact(a, b, i128::checked_mul, u128::checked_mul),
        BinaryOp::Divide => exact(a, b, i128::checked_div, u128::checked_div),
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight if b.unsigned() >= 127 => None,
        BinaryOp::ShiftLeft => {
            huge_binary(BinaryOp::Multiply, a, a.with_bits(1 << b.unsigned()), is_signed)
        }
        _ => integer_binary(op, a, b, is_signed),
    }
}

pub(super) fn binary(
    unit: &Unit,
    op: BinaryOp,
    (a, ty): (Constant, Type),
    (b, other): (Constant, Type),
) -> Option<Constant> {
    use Constant::{Address as At, Complex, Float};
    let types = &unit.types;
    match (op, a, b) {
        (BinaryOp::PointerAdd | BinaryOp::PointerSubtract, ..) => {
            let bytes = stride(unit, ty)?.wrapping_mul(b.int()?.signed() as i64);
            a.offset_by(if op == BinaryOp::PointerAdd { bytes } else { bytes.wrapping_neg() })
        }
        (BinaryOp::PointerDifference, ..) => {
            let bytes = binary(unit, BinaryOp::Subtract, (a, Type::PTRDIFF), (b, Type::PTRDIFF))?;
            match stride(unit, ty)? {
                1 => Some(bytes),
                size => {
                    integer_binary(BinaryOp::Divide, bytes.int()?, Int::new(64, size as u128), true)
                        .map(Constant::Int)
                }
            }
        }
        (_, Constant::Int(a), Constant::Int(b)) => {
            let operate = if is_huge(types, ty) { huge_binary } else { integer_binary };
            operate(op, a, b, types.is_signed(ty)).map(Constant::Int)
        }
        (_, Float(a), Float(b)) => match types.kind(ty) {
            TypeKind::Float(kind) if op.is_comparison() => {
                Some(Constant::Int(compare(op, float::compare(kind, a, b))))
            }
            TypeKind::Float(kind) => float::binary(kind, op, a, b).map(Float),
            _ => None,
        },
        (_, Complex(..), _) | (_, _, Complex(..)) => {
            complex_binary(unit, op, a, b, types.scalar_of(ty))
        }
        (BinaryOp::Add, At(_), Constant::Int(bytes)) => a.offset_by(bytes.signed() as i64),
        (BinaryOp::Add, Constant::Int(bytes), At(_)) => b.offset_by(bytes.signed() as i64),
        (BinaryOp::Subtract, At(_), Constant::Int(bytes)) => a.offset_by((-bytes).signed() as i64),
        (_, At(a), At(b)) => address_binary(op, a, b).filter(|_| types.size(ty) == 8),
        (BinaryOp::Equal | BinaryOp::NotEqual, ..) => {
            let differ = is_true(unit, a, ty)? != is_true(unit, b, other)?;
            differ.then(|| Constant::truth(op == BinaryOp::NotEqual))
        }
        _ => None,
    }
}

fn address_binary(op: BinaryOp, a: Address, b: Address) -> Option<Constant> {
    let offset = a.offset.wrapping_sub(b.offset);
    match (op, a.base, b.base) {
        (BinaryOp::Subtract, ..) if a.base == b.base => {
            Some(Constant::Int(Int::from_signed(64, offset.into())))
        }
        (BinaryOp::Subtract, Base::Label(first), Base::Label(second)) => {
            Some(Constant::Address(Address { base: Base::LabelDifference(first, second), offset }))
        }
        _ if op.is_comparison() && a.base == b.base => {
            Some(Constant::Int(compare(op, Some(offset.cmp(&0)))))
        }
        _ => None,
    }
}

/// One operand may be real. It then has no imaginary part, not even a zero.
fn complex_binary(
    unit: &Unit,
    op: BinaryOp,
    x: Constant,
    y: Constant,
    part: Type,
) -> Option<Constant> {
    use BinaryOp::{Add, Divide, Equal, Multiply, NotEqual, Subtract};
    let number = |bits| Some((Constant::from_bits(unit, part, bits)?, part));
    let apply = |op, a, b| binary(unit, op, number(a)?, number(b)?)?.bits();
    let split = |value| match value {
        Constant::Complex(real, imaginary) => Some((real, Some(imaginary))),
        _ => Some((value.bits()?, None)),
    };
    let ((a, b), (c, d)) = (split(x)?, split(y)?);
    let (real, imaginary) = match (op, b, d) {
        (Equal | NotEqual, Some(b), Some(d)) => {
            let are_equal = apply(Equal, a, c)? & apply(Equal, b, d)? != 0;
            return Some(Constant::truth(are_equal == (op == Equal)));
        }
        (Add | Subtract, Some(b), Some(d)) => (apply(op, a, c)?, apply(op, b, d)?),
        (Add | Subtract, Some(only), None) | (Add, None, Some(only)) => (apply(op, a, c)?, only),
        (Subtract, None, Some(d)) => {
            (apply(op, a, c)?, unary(unit, UnaryOp::Negate, number(d)?.0, part)?.bits()?)
        }
        (Multiply | Divide, Some(b), None) => (apply(op, a, c)?, apply(op, b, c)?),
        (Multiply, None, Some(d)) => (apply(op, a, c)?, apply(op, a, d)?),
        (Multiply | Divide, b, Some(d)) => {
            let b = b.unwrap_or(0);
            let combine = |op, [w, x, y, z]: [u128; 4]| {
                apply(op, apply(Multiply, w, x)?, apply(Multiply, y, z)?)
            };
            let (real, imaginary) = if op == Multiply {
                (combine(Subtract, [a, c, b, d])?, combine(Add, [a, d, b, c])?)
            } else {
                // As in Annex G of the standard, so that the norm stays in range.
                let scale = |bits| match unit.types.kind(part) {
                    TypeKind::Float(kind) => float::scale(kind, bits, -float::exponent(kind, c, d)),
                    _ => bits,
                };
                let (c, d) = (scale(c), scale(d));
                let norm = combine(Add, [c, c, d, d])?;
                (
                    scale(apply(Divide, combine(Add, [a, c, b, d])?, norm)?),
                    scale(apply(Divide, combine(Subtract, [b, c, a, d])?, norm)?),
                )
            };
            // Recovering an infinity from a NaN is left to the run-time library.
            if apply(Equal, real, real)? & apply(Equal, imaginary, imaginary)? == 0 {
                return None;
            }
            (real, imaginary)
        }
        _ => return None,
    };
    Some(Constant::Complex(real, imaginary))
}

/// The bits of a builtin's result, given those of its operands. The first has type `ty`.
pub(super) fn builtin(
    unit: &Unit,
    builtin: Builtin,
    [a, b, c]: [u128; 3],
    ty: Type,
) -> Option<u128> {
    if let TypeKind::Float(kind) = unit.types.kind(ty) {
        return match builtin {
            Builtin::Intrinsic(which) => float::intrinsic(kind, which, a, b),
            Builtin::Compare(predicate) => {
                Some(predicate.accepts(float::compare(kind, a, b)).into())
            }
            Builtin::SignBit => Some((a & float::sign_bit(kind) != 0).into()),
            _ => None,
        };
    }
    let bits = width(&unit.types, ty).filter(|_| !is_huge(&unit.types, ty))?;
    let (int, Builtin::Intrinsic(which)) = (Int::new(bits, a), builtin) else { return None };
    let funnel = |left: u32| a.unbounded_shl(left) | b.unbounded_shr(bits - left);
    Some(match which {
        Intrinsic::Expect => a,
        Intrinsic::Abs => int.signed().unsigned_abs(),
        Intrinsic::ByteSwap => a.swap_bytes() >> (128 - bits),
        Intrinsic::BitReverse => a.reverse_bits() >> (128 - bits),
        Intrinsic::Ctlz => int.leading_zeros().into(),
        Intrinsic::Cttz => int.trailing_zeros().into(),
        Intrinsic::Ctpop => int.count_ones().into(),
        Intrinsic::Fshl => funnel((c % u128::from(bits)) as u32),
        Intrinsic::Fshr => funnel(bits - (c % u128::from(bits)) as u32),
        _ => return None,
    })
}
