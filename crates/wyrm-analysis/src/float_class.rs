//! Which kinds of floating-point number a value can be.
//!
//! The two zeros are told apart: `sqrt(-0.0)` is `-0.0`, and `1.0 / -0.0` is below zero. Nothing is
//! claimed about the sign of a NaN.

use std::cmp::Ordering;

use bitflags::bitflags;
use wyrm_ir::{Flags, FloatKind, FloatPredicate, Function, Intrinsic, Opcode, TypeKind, Value};

/// How many instructions deep a value is looked into.
const MAX_DEPTH: u32 = 4;

bitflags! {
    /// The numbers are in increasing order.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct FloatClasses: u8 {
        const MINUS_INFINITY = 1;
        const BELOW_ZERO = 1 << 1;
        const MINUS_ZERO = 1 << 2;
        const PLUS_ZERO = 1 << 3;
        const ABOVE_ZERO = 1 << 4;
        const PLUS_INFINITY = 1 << 5;
        const NAN = 1 << 6;

        const NEGATIVE = 0b000_111;
        const POSITIVE = 0b111_000;
        const ZERO = 0b001_100;
        const INFINITY = 0b100_001;
    }
}

impl FloatClasses {
    /// For a vector, the classes of all its lanes.
    pub fn of(f: &Function, value: Value) -> Self {
        Self::within(f, value, MAX_DEPTH)
    }

    /// The outcome of comparing a value in these classes with one in `other`, if it is certain.
    pub fn compare(self, predicate: FloatPredicate, other: Self) -> Option<bool> {
        let is_range = |rank| rank == 1 || rank == 4;
        let can_be_below = |a: Self, b: Self| {
            (a.ranks().zip(b.ranks()))
                .is_some_and(|((low, _), (_, high))| low < high || low == high && is_range(low))
        };
        let outcomes = [
            (Some(Ordering::Less), can_be_below(self, other)),
            (Some(Ordering::Greater), can_be_below(other, self)),
            (Some(Ordering::Equal), !((self.either_zero() & other) - Self::NAN).is_empty()),
            (None, (self | other).contains(Self::NAN)),
        ];
        let possible = outcomes.into_iter().filter(|&(_, is_possible)| is_possible);
        let mut results = possible.map(|(order, _)| predicate.accepts(order));
        results.next().filter(|&first| results.all(|result| result == first))
    }

    /// The places of the least and the greatest class in the order, where the zeros share one.
    fn ranks(self) -> Option<(u32, u32)> {
        let numbers = (self - Self::NAN).bits();
        let rank = |bit| if bit == 2 { 3 } else { bit };
        Some((rank(numbers.trailing_zeros()), rank(numbers.checked_ilog2()?)))
    }

    fn either_zero(self) -> Self {
        self | Self::ZERO.when(self.intersects(Self::ZERO))
    }

    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }

    fn negated(self) -> Self {
        Self::from_bits_retain(self.bits().reverse_bits() >> 2) | self & Self::NAN
    }

    fn magnitude(self) -> Self {
        (self | self.negated()) - Self::NEGATIVE
    }

    /// Any number with a sign that one of these has.
    fn with_any_magnitude(self) -> Self {
        let side = |side: Self| side.when(self.intersects(side));
        side(Self::NEGATIVE) | side(Self::POSITIVE) | self & Self::NAN
    }

    fn is_below_zero_possible(self) -> bool {
        self.intersects(Self::MINUS_INFINITY | Self::BELOW_ZERO)
    }

    fn within(f: &Function, value: Value, depth: u32) -> Self {
        let (inst, operands) = (&f[value], f.operands(value));
        match inst.opcode {
            Opcode::Float => return Self::of_constant(f, value).unwrap_or(Self::all()),
            Opcode::Zero => return Self::PLUS_ZERO,
            _ if depth == 0 || inst.flags.contains(Flags::STRICT_FP) => return Self::all(),
            _ => {}
        }
        let loosened = |classes: Self| {
            if inst.flags.contains(Flags::NSZ) { classes.either_zero() } else { classes }
        };
        let operand =
            |index: usize| loosened(Self::within(f, f.resolve(operands[index]), depth - 1));
        let classes = match (inst.opcode, inst.intrinsic()) {
            (Opcode::Composite, _) => (0..operands.len()).map(operand).collect(),
            (Opcode::Select, _) => operand(1) | operand(2),
            (Opcode::FNeg, _) => operand(0).negated(),
            (Opcode::FpExt, _) => operand(0),
            (Opcode::FpTrunc, _) => operand(0).with_any_magnitude(),
            (Opcode::UiToFp | Opcode::SiToFp, _) => {
                let may_overflow =
                    inst.ty.scalar_bits() < 32 || f.ty(operands[0]).scalar_bits() > 64;
                let signs = Self::POSITIVE | Self::NEGATIVE.when(inst.opcode == Opcode::SiToFp);
                signs - Self::MINUS_ZERO - Self::INFINITY.when(!may_overflow)
            }
            (Opcode::FAdd, _) => operand(0).sum(operand(1)),
            (Opcode::FSub, _) => operand(0).sum(operand(1).negated()),
            (Opcode::FMul, _) if operands[0] == operands[1] => {
                Self::POSITIVE | operand(0) & Self::NAN
            }
            (Opcode::FMul, _) => operand(0).product(operand(1), Self::INFINITY),
            (Opcode::FDiv, _) => operand(0).product(operand(1), Self::INFINITY | Self::ZERO),
            (_, Some(Intrinsic::FAbs)) => operand(0).magnitude(),
            (_, Some(Intrinsic::Sqrt)) => {
                let operand = operand(0);
                (operand - Self::MINUS_INFINITY - Self::BELOW_ZERO)
                    | Self::NAN.when(operand.is_below_zero_possible())
            }
            (_, Some(Intrinsic::Exp | Intrinsic::Exp2 | Intrinsic::Exp10)) => {
                Self::POSITIVE | operand(0) & Self::NAN
            }
            (
                _,
                Some(Intrinsic::Floor | Intrinsic::Ceil | Intrinsic::FTrunc | Intrinsic::Round),
            ) => operand(0).with_any_magnitude(),
            _ => Self::all(),
        };
        loosened(classes).allowed_by(inst.flags)
    }

    /// Without the classes that these flags make poison.
    pub fn allowed_by(self, flags: Flags) -> Self {
        self - Self::NAN.when(flags.contains(Flags::NNAN))
            - Self::INFINITY.when(flags.contains(Flags::NINF))
    }

    fn sum(self, other: Self) -> Self {
        let (either, both) = (self | other, self & other);
        let cancels = (self & other.negated()).intersects(Self::INFINITY);
        Self::POSITIVE
            | (Self::MINUS_INFINITY | Self::BELOW_ZERO).when(either.is_below_zero_possible())
            | both & Self::MINUS_ZERO
            | Self::NAN.when(either.contains(Self::NAN) || cancels)
    }

    /// Of a product or a quotient, which may be a NaN if an operand is `risky`.
    fn product(self, other: Self, risky: Self) -> Self {
        let [a, b] = [self, other].map(|side| side.with_any_magnitude() - Self::NAN);
        Self::POSITIVE.when(a.intersects(b))
            | Self::NEGATIVE.when(a.intersects(b.negated()))
            | Self::NAN.when((self | other).intersects(risky | Self::NAN))
    }

    fn of_constant(f: &Function, value: Value) -> Option<Self> {
        let number = match (f.ty(value).kind(), f.as_bits(value)?) {
            (TypeKind::Float(FloatKind::Single), bits) => f32::from_bits(bits as u32).into(),
            (TypeKind::Float(FloatKind::Double), bits) => f64::from_bits(bits as u64),
            (_, 0) => 0.0,
            _ => return None,
        };
        let magnitude = match number.abs() {
            0.0 => Self::PLUS_ZERO,
            f64::INFINITY => Self::PLUS_INFINITY,
            _ if number.is_nan() => Self::NAN,
            _ => Self::ABOVE_ZERO,
        };
        Some(if number.is_sign_negative() { magnitude.negated() } else { magnitude })
    }
}
