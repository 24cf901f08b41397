//! Constants and arithmetic. One name serves integers and floats, and is signed unless it says not.

use wyrm_ir::{self as ir, FloatPredicate, Inst, IntPredicate, Intrinsic, Opcode};

use super::{FunctionBuilder, Type, Value};

/// An operation on two values of one type.
///
/// Integers wrap around. Dividing one by zero, or the least signed one by -1, is undefined behaviour.
/// A shift takes its amount modulo the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binary {
    /// `a + b`
    Add,
    /// `a - b`
    Sub,
    /// `a * b`
    Mul,
    /// `a / b`, which for integers rounds toward zero.
    Div,
    /// `a % b`, with the sign of `a`.
    Rem,
    /// `a / b` for unsigned integers.
    DivUnsigned,
    /// `a % b` for unsigned integers.
    RemUnsigned,
    /// `a & b`
    And,
    /// `a | b`
    Or,
    /// `a ^ b`
    Xor,
    /// `a << b`
    ShiftLeft,
    /// `a >> b`, which copies the sign.
    ShiftRight,
    /// `a >> b`, which brings in zeros.
    ShiftRightUnsigned,
    /// The lesser. Of a number and a NaN, the number.
    Min,
    /// The greater. Of a number and a NaN, the number.
    Max,
}

/// An operation on one value, whose result has the same type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unary {
    /// `-a`
    Negate,
    /// Flips every bit of an integer or a `Bool`.
    Not,
    /// The magnitude. The least signed integer stays as it is.
    Abs,
    /// The square root of a float.
    Sqrt,
    /// Rounds a float down.
    Floor,
    /// Rounds a float up.
    Ceil,
    /// How many bits of an integer are set.
    CountOnes,
    /// How many zeros an integer has above its highest set bit.
    LeadingZeros,
    /// How many zeros an integer has below its lowest set bit.
    TrailingZeros,
}

/// An operation on integers that also says whether it overflowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Checked {
    /// `a + b`
    Add,
    /// `a - b`
    Sub,
    /// `a * b`
    Mul,
    /// `a + b` for unsigned integers.
    AddUnsigned,
    /// `a - b` for unsigned integers.
    SubUnsigned,
    /// `a * b` for unsigned integers.
    MulUnsigned,
}

/// A test of two values of one type. Only `NotEqual` holds for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Comparison {
    /// `a == b`
    Equal,
    /// `a != b`
    NotEqual,
    /// `a < b`
    Less,
    /// `a <= b`
    LessOrEqual,
    /// `a > b`
    Greater,
    /// `a >= b`
    GreaterOrEqual,
    /// `a < b` for unsigned integers and addresses.
    Below,
    /// `a <= b` for unsigned integers and addresses.
    BelowOrEqual,
    /// `a > b` for unsigned integers and addresses.
    Above,
    /// `a >= b` for unsigned integers and addresses.
    AboveOrEqual,
}

/// How a value is given another type.
///
/// The first two work as Rust's `as` does: a float becomes the nearest integer toward zero that fits,
/// and a `Bool` becomes 0 or 1. To get a `Bool`, compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Conversion {
    /// Between numbers, with signed integers.
    Signed,
    /// Between numbers, with unsigned integers.
    Unsigned,
    /// The same bits: between an integer and a float of its size, or `I64` and `Ptr`.
    Bits,
}

impl FunctionBuilder<'_> {
    /// A constant integer, `Bool` or address. It is cut or sign-extended to fit.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        if !ty.lower().is_int() && ty != Type::Ptr {
            return self.complain(format_args!("an integer constant cannot be {ty:?}"));
        }
        let constant = self.body.int(ty.lower(), value);
        self.wrap(constant)
    }

    /// A constant float. For `F32` it is rounded.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        let bits = match ty {
            Type::F32 => (value as f32).to_bits().into(),
            Type::F64 => value.to_bits().into(),
            _ => return self.complain(format_args!("a float constant cannot be {ty:?}")),
        };
        let constant = self.body.bits(ty.lower(), bits);
        self.wrap(constant)
    }

    /// Computes with two values of one type.
    pub fn binary(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        use Opcode::*;
        self.with([a, b], |f, [a, b]| {
            let ty = f.ty(a);
            let opcode = match (operation, ty.is_float()) {
                _ if f.ty(b) != ty || ty.is_ptr() => return Err(misfit(operation, &[ty, f.ty(b)])),
                (Binary::Add, true) => FAdd,
                (Binary::Sub, true) => FSub,
                (Binary::Mul, true) => FMul,
                (Binary::Div, true) => FDiv,
                (Binary::Rem, true) => FRem,
                (Binary::Min, true) => return Ok(f.intrinsic(ir::Intrinsic::MinNum, ty, &[a, b])),
                (Binary::Max, true) => return Ok(f.intrinsic(ir::Intrinsic::MaxNum, ty, &[a, b])),
                (_, true) => return Err(misfit(operation, &[ty, ty])),
                (Binary::Add, _) => Add,
                (Binary::Sub, _) => Sub,
                (Binary::Mul, _) => Mul,
                (Binary::Div, _) => SDiv,
                (Binary::Rem, _) => SRem,
                (Binary::DivUnsigned, _) => UDiv,
                (Binary::RemUnsigned, _) => URem,
                (Binary::And, _) => And,
                (Binary::Or, _) => Or,
                (Binary::Xor, _) => Xor,
                (Binary::ShiftLeft, _) => Shl,
                (Binary::ShiftRight, _) => AShr,
                (Binary::ShiftRightUnsigned, _) => LShr,
                (Binary::Min, _) => SMin,
                (Binary::Max, _) => SMax,
            };
            let b = match (opcode, f.as_i64(b), i64::from(ty.bits()) - 1) {
                (Shl | AShr | LShr, Some(amount), mask) => f.int(ty, amount & mask),
                (Shl | AShr | LShr, None, mask) => f.binary_int(And, b, mask),
                _ => b,
            };
            Ok(f.binary(opcode, a, b))
        })
    }

    /// Computes with one value.
    pub fn unary(&mut self, operation: Unary, a: Value) -> Value {
        self.with([a], |f, [a]| {
            let (ty, is_poison) = (f.ty(a), f.bool(false));
            Ok(match (operation, ty.is_float()) {
                _ if ty.is_ptr() => return Err(misfit(operation, &[ty])),
                (Unary::Negate, true) => f.emit(Inst::new(Opcode::FNeg, ty, &[a])),
                (Unary::Abs, true) => f.intrinsic(Intrinsic::FAbs, ty, &[a]),
                (Unary::Sqrt, true) => f.intrinsic(Intrinsic::Sqrt, ty, &[a]),
                (Unary::Floor, true) => f.intrinsic(Intrinsic::Floor, ty, &[a]),
                (Unary::Ceil, true) => f.intrinsic(Intrinsic::Ceil, ty, &[a]),
                (Unary::Negate, false) => {
                    let zero = f.int(ty, 0);
                    f.binary(Opcode::Sub, zero, a)
                }
                (Unary::Not, false) => f.binary_int(Opcode::Xor, a, -1),
                (Unary::Abs, false) => f.intrinsic(Intrinsic::Abs, ty, &[a, is_poison]),
                (Unary::CountOnes, false) => f.intrinsic(Intrinsic::Ctpop, ty, &[a]),
                (Unary::LeadingZeros, false) => f.intrinsic(Intrinsic::Ctlz, ty, &[a, is_poison]),
                (Unary::TrailingZeros, false) => f.intrinsic(Intrinsic::Cttz, ty, &[a, is_poison]),
                _ => return Err(misfit(operation, &[ty])),
            })
        })
    }

    /// The wrapped result, and a `Bool` that says whether it overflowed.
    pub fn checked(&mut self, operation: Checked, a: Value, b: Value) -> (Value, Value) {
        let intrinsic = match operation {
            Checked::Add => Intrinsic::SAddOverflow,
            Checked::Sub => Intrinsic::SSubOverflow,
            Checked::Mul => Intrinsic::SMulOverflow,
            Checked::AddUnsigned => Intrinsic::UAddOverflow,
            Checked::SubUnsigned => Intrinsic::USubOverflow,
            Checked::MulUnsigned => Intrinsic::UMulOverflow,
        };
        let ty = Some(self.type_of(a).lower()).filter(|it| it.is_int()).unwrap_or(ir::Type::I64);
        let fields = [ty, ir::Type::I1];
        let pair = self.tuple(&fields);
        let pair = self.with([a, b], |f, operands| Ok(f.intrinsic(intrinsic, pair, &operands)));
        let field = |index: u32| {
            self.with([pair], |f, [pair]| {
                Ok(f.emit(Inst::extract_value(fields[index as usize], pair, index)))
            })
        };
        [0, 1].map(field).into()
    }

    /// Gives a `Bool`.
    pub fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Value {
        let (of_ints, of_floats) = match comparison {
            Comparison::Equal => (IntPredicate::Eq, Some(FloatPredicate::Oeq)),
            Comparison::NotEqual => (IntPredicate::Ne, Some(FloatPredicate::Une)),
            Comparison::Less => (IntPredicate::Slt, Some(FloatPredicate::Olt)),
            Comparison::LessOrEqual => (IntPredicate::Sle, Some(FloatPredicate::Ole)),
            Comparison::Greater => (IntPredicate::Sgt, Some(FloatPredicate::Ogt)),
            Comparison::GreaterOrEqual => (IntPredicate::Sge, Some(FloatPredicate::Oge)),
            Comparison::Below => (IntPredicate::Ult, None),
            Comparison::BelowOrEqual => (IntPredicate::Ule, None),
            Comparison::Above => (IntPredicate::Ugt, None),
            Comparison::AboveOrEqual => (IntPredicate::Uge, None),
        };
        self.with([a, b], |f, [a, b]| match (f.ty(a).is_float(), of_floats) {
            (false, _) if f.ty(a) == f.ty(b) => Ok(f.icmp(of_ints, a, b)),
            (true, Some(predicate)) if f.ty(a) == f.ty(b) => Ok(f.fcmp(predicate, a, b)),
            _ => Err(misfit(comparison, &[f.ty(a), f.ty(b)])),
        })
    }

    /// One of two values of one type, as a `Bool` says.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.with([condition, if_true, if_false], |f, [condition, a, b]| {
            Ok(f.select(condition, a, b))
        })
    }

    /// Gives a value another type.
    pub fn convert(&mut self, conversion: Conversion, value: Value, to: Type) -> Value {
        use Opcode::*;
        self.with([value], |f, [value]| {
            let (from, to) = (f.ty(value), to.lower());
            let is_signed = conversion == Conversion::Signed && from != ir::Type::I1;
            let opcode = match conversion {
                _ if from == to => return Ok(value),
                Conversion::Bits if from.is_ptr() => PtrToInt,
                Conversion::Bits if to.is_ptr() => IntToPtr,
                Conversion::Bits => BitCast,
                _ if from.is_ptr() || to.is_ptr() || to.bits() <= 1 => {
                    return Err(format!("`{conversion:?}` cannot convert {from} to {to}"));
                }
                _ if from.is_float() && to.is_int() => {
                    let intrinsic =
                        if is_signed { ir::Intrinsic::FpToSiSat } else { ir::Intrinsic::FpToUiSat };
                    return Ok(f.intrinsic(intrinsic, to, &[value]));
                }
                _ if from.is_float() && to.bits() < from.bits() => FpTrunc,
                _ if from.is_float() => FpExt,
                _ if to.is_float() && is_signed => SiToFp,
                _ if to.is_float() => UiToFp,
                _ if to.bits() < from.bits() => Trunc,
                _ if is_signed => SExt,
                _ => ZExt,
            };
            Ok(f.cast(opcode, value, to))
        })
    }
}

#[cold]
fn misfit(operation: impl std::fmt::Debug, types: &[ir::Type]) -> String {
    let types: Vec<_> = types.iter().map(ir::Type::to_string).collect();
    format!("`{operation:?}` cannot take ({})", types.join(", "))
}
