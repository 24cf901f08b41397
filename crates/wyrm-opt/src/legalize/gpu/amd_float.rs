//! Operations on `float` and `double` that AMDGPU lacks.
//!
//! Its reciprocal, square root, exponential and logarithm are good to one unit in the last place,
//! but treat denormals as zero. Unless an instruction allows approximation, its operand is scaled
//! out of that range first.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use wyrm_ir::FloatPredicate::{Oge, Ogt, Ole, Olt, One};
use wyrm_ir::Intrinsic::*;
use wyrm_ir::Opcode::{FAdd, FDiv, FMul, FSub, FpToSi, FpToUi, Sub};
use wyrm_ir::*;

use super::amd::tolerates;
use crate::legalize::Legalizer;

/// Classes, as `llvm.is.fpclass` numbers them.
const ZEROS_AND_PLUS_INFINITY: i64 = 0x260;
const FINITE: i64 = 0x1f8;
const NUMBERS_BUT_ZERO: i64 = 0x39c;

impl Legalizer<'_> {
    pub(super) fn lower_amd_float(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        let (x, ty) = (operands[0], inst.ty);
        let is_rough = inst.flags.contains(Flags::AFN);
        Some(match (inst.opcode, inst.intrinsic()) {
            (FDiv, _) => self.divide_roughly(x, operands[1], is_rough),
            (Opcode::FRem, _) => self.remainder(x, operands[1]),
            (FpToSi | FpToUi, _) if ty == Type::I64 => self.float_to_long(inst.opcode, x),
            (Opcode::FpTrunc, _) if ty == Type::HALF => self.double_to_half(x),
            (_, Some(Sqrt)) => self.square_root(&inst, x),
            (_, Some(which @ (MinimumNum | MaximumNum))) => {
                let quiet = [x, operands[1]].map(|value| self.apply(Canonicalize, &[value]));
                self.apply(if which == MinimumNum { MinNum } else { MaxNum }, &quiet)
            }
            (_, Some(FrExp)) => {
                let (fraction, exponent) = self.take_apart(x);
                let exponent = self.resize(Opcode::SExt, exponent, self.part_types(ty)[1]);
                self.join(ty, [fraction, exponent])
            }
            (_, Some(which)) if ty == Type::F32 => self.elementary(which, operands, is_rough)?,
            _ => return None,
        })
    }

    fn elementary(
        &mut self,
        which: Intrinsic,
        operands: &[Value],
        is_rough: bool,
    ) -> Option<Value> {
        let x = operands[0];
        Some(match which {
            Exp2 if is_rough => self.apply(AmdExp2, &[x]),
            Exp2 => self.exponential(x, 1.0),
            Exp => self.exponential(x, LOG2_E),
            Exp10 => self.exponential(x, LOG2_10),
            Log2 if is_rough => self.apply(AmdLog, &[x]),
            Log2 => self.logarithm(x, 1.0),
            Log => self.logarithm(x, LN_2),
            Log10 => self.logarithm(x, LOG10_2),
            // As in LLVM, these are only as good as the instructions, which take whole turns.
            Sin | Cos => {
                let turns = self.times(x, 1.0 / TAU);
                self.apply(if which == Sin { AmdSin } else { AmdCos }, &[turns])
            }
            Pow if is_rough => {
                let logarithm = self.apply(AmdLog, &[x]);
                let product = self.binary(FMul, logarithm, operands[1]);
                self.apply(AmdExp2, &[product])
            }
            _ => return None,
        })
    }

    pub(super) fn number(&mut self, ty: Type, value: f64) -> Value {
        self.bits(
            ty,
            if ty == Type::F32 { (value as f32).to_bits().into() } else { value.to_bits().into() },
        )
    }

    fn times(&mut self, x: Value, factor: f64) -> Value {
        let constant = self.number(self.ty(x), factor);
        if factor == 1.0 { x } else { self.binary(FMul, x, constant) }
    }

    pub(super) fn compare_with(
        &mut self,
        predicate: FloatPredicate,
        x: Value,
        bound: f64,
    ) -> Value {
        let bound = self.number(self.ty(x), bound);
        self.fcmp(predicate, x, bound)
    }

    pub(super) fn fma(&mut self, a: Value, b: Value, c: Value) -> Value {
        self.apply(Fma, &[a, b, c])
    }

    pub(super) fn negated(&mut self, x: Value) -> Value {
        self.emit(Inst::new(Opcode::FNeg, self.ty(x), &[x]))
    }

    /// `c - a * b`
    fn residue(&mut self, a: Value, b: Value, c: Value) -> Value {
        let a = self.negated(a);
        self.fma(a, b, c)
    }

    fn is_in(&mut self, x: Value, classes: i64) -> Value {
        let classes = self.int(Type::I32, classes);
        self.intrinsic(IsFpClass, Type::I1, &[x, classes])
    }

    /// `x * 2^power` where `condition` holds, and `x` elsewhere.
    fn scale_if(&mut self, condition: Value, x: Value, power: i64) -> Value {
        let [power, none] = [power, 0].map(|it| self.int(Type::I32, it));
        let power = self.select(condition, power, none);
        self.apply(LdExp, &[x, power])
    }

    fn take_apart(&mut self, x: Value) -> (Value, Value) {
        (self.apply(AmdFrexpMant, &[x]), self.intrinsic(AmdFrexpExp, Type::I32, &[x]))
    }

    fn constant_single(&self, value: Value) -> Option<f32> {
        self.as_bits(value).map(|bits| f32::from_bits(bits as u32))
    }

    /// To within 2.5 units. With the exponents set aside, nothing in between can overflow.
    fn divide_roughly(&mut self, a: Value, b: Value, ignores_range: bool) -> Value {
        let is_reciprocal = self.constant_single(a) == Some(1.0);
        if let Some(divisor) =
            self.constant_single(b).filter(|it| it.is_normal() && it.recip().is_normal())
        {
            return self.times(a, f64::from(divisor).recip());
        } else if ignores_range {
            let inverse = self.apply(AmdRcp, &[b]);
            return if is_reciprocal { inverse } else { self.binary(FMul, a, inverse) };
        }
        let (divisor, down) = self.take_apart(b);
        let mut quotient = self.apply(AmdRcp, &[divisor]);
        let mut up = self.zero(Type::I32);
        if !is_reciprocal {
            let dividend;
            (dividend, up) = self.take_apart(a);
            quotient = self.binary(FMul, dividend, quotient);
        }
        let exponent = self.binary(Sub, up, down);
        self.apply(LdExp, &[quotient, exponent])
    }

    fn square_root(&mut self, inst: &Inst, x: Value) -> Value {
        let is_rough = inst.ty == Type::F32 && tolerates(self.module, inst, 1.0);
        if is_rough && inst.flags.contains(Flags::AFN) {
            return self.apply(AmdSqrt, &[x]);
        }
        let (least, power) =
            if inst.ty == Type::F32 { (2f64.powi(-96), 32) } else { (2f64.powi(-767), 256) };
        let is_tiny = self.compare_with(Olt, x, least);
        let scaled = self.scale_if(is_tiny, x, power);
        let root = match inst.ty {
            _ if is_rough => self.apply(AmdSqrt, &[scaled]),
            Type::F32 => self.nearest_root(scaled),
            _ => self.refined_root(scaled),
        };
        let root = self.scale_if(is_tiny, root, -power / 2);
        if is_rough {
            return root;
        }
        let is_own_root = self.is_in(scaled, ZEROS_AND_PLUS_INFINITY);
        self.select(is_own_root, scaled, root)
    }

    /// The estimate or one of its neighbours, by the signs of what they leave over.
    fn nearest_root(&mut self, x: Value) -> Value {
        let estimate = self.apply(AmdSqrt, &[x]);
        let bits = self.as_integer(estimate);
        [(-1, Ole), (1, Ogt)].into_iter().fold(estimate, |root, (step, is_better)| {
            let neighbour = self.binary_int(Opcode::Add, bits, step);
            let neighbour = self.bit_cast(neighbour, Type::F32);
            let rest = self.residue(neighbour, estimate, x);
            let is_better = self.compare_with(is_better, rest, 0.0);
            self.select(is_better, neighbour, root)
        })
    }

    /// One step of Goldschmidt's method, and two of Newton's.
    fn refined_root(&mut self, x: Value) -> Value {
        let (inverse, half) = (self.apply(AmdRsq, &[x]), self.number(Type::F64, 0.5));
        let [root, slope] = [x, half].map(|factor| self.binary(FMul, inverse, factor));
        let error = self.residue(slope, root, half);
        let [root, slope] = [root, slope].map(|value| self.fma(value, error, value));
        (0..2).fold(root, |root, _| {
            let rest = self.residue(root, root, x);
            self.fma(rest, slope, root)
        })
    }

    /// `x * factor` as a rounded product and a small correction.
    fn long_product(&mut self, x: Value, factor: f64) -> (Value, Value) {
        let (head, tail) = (
            self.number(Type::F32, factor),
            self.number(Type::F32, factor - f64::from(factor as f32)),
        );
        let product = self.binary(FMul, x, head);
        let negated = self.negated(product);
        let error = self.fma(x, head, negated);
        (product, self.fma(x, tail, error))
    }

    /// `2^(x * factor)`
    fn exponential(&mut self, x: Value, factor: f64) -> Value {
        if factor == 1.0 {
            let is_tiny = self.compare_with(Olt, x, -126.0);
            let [raise, none] = [64.0, 0.0].map(|it| self.number(Type::F32, it));
            let raise = self.select(is_tiny, raise, none);
            let raised = self.binary(FAdd, x, raise);
            let power = self.apply(AmdExp2, &[raised]);
            return self.scale_if(is_tiny, power, -64);
        }
        let (product, correction) = self.long_product(x, factor);
        let whole = self.apply(Rint, &[product]);
        let fraction = self.binary(FSub, product, whole);
        let fraction = self.binary(FAdd, fraction, correction);
        let (power, exponent) =
            (self.apply(AmdExp2, &[fraction]), self.cast(FpToSi, whole, Type::I32));
        let exponent = self.emit(Inst::new(Opcode::Freeze, Type::I32, &[exponent]));
        let result = self.apply(LdExp, &[power, exponent]);
        [(Olt, -200.0, 0.0), (Ogt, 200.0, f64::INFINITY)].into_iter().fold(
            result,
            |result, (predicate, bound, limit)| {
                let (is_past, limit) =
                    (self.compare_with(predicate, product, bound), self.number(Type::F32, limit));
                self.select(is_past, limit, result)
            },
        )
    }

    /// `log2(x) * factor`
    fn logarithm(&mut self, x: Value, factor: f64) -> Value {
        let is_tiny = self.compare_with(Olt, x, f32::MIN_POSITIVE.into());
        let scaled = self.scale_if(is_tiny, x, 32);
        let mut result = self.apply(AmdLog, &[scaled]);
        if factor != 1.0 {
            let (product, correction) = self.long_product(result, factor);
            let (sum, is_finite) =
                (self.binary(FAdd, product, correction), self.is_in(result, FINITE));
            result = self.select(is_finite, sum, result);
        }
        let [excess, none] = [32.0 * factor, 0.0].map(|it| self.number(Type::F32, it));
        let excess = self.select(is_tiny, excess, none);
        self.binary(FSub, result, excess)
    }

    /// Takes away the largest power of two times `y` that fits, which is exact, until none does.
    fn remainder(&mut self, x: Value, y: Value) -> Value {
        let ([dividend, divisor], nan) =
            ([x, y].map(|value| self.apply(FAbs, &[value])), self.number(self.ty(x), f64::NAN));
        let are_valid = [self.is_in(x, FINITE), self.is_in(y, NUMBERS_BUT_ZERO)];
        let start = are_valid
            .into_iter()
            .fold(dividend, |start, is_valid| self.select(is_valid, start, nan));
        let (own_fraction, own_exponent) = self.take_apart(divisor);
        let [rest] = self.repeat([start], |this, [rest]| {
            let (fraction, exponent) = this.take_apart(rest);
            let (gap, is_over) =
                (this.binary(Sub, exponent, own_exponent), this.fcmp(Ogt, own_fraction, fraction));
            let over = this.cast(Opcode::ZExt, is_over, Type::I32);
            let gap = this.binary(Sub, gap, over);
            let multiple = this.apply(LdExp, &[divisor, gap]);
            let (less, fits) = (this.binary(FSub, rest, multiple), this.fcmp(Oge, rest, divisor));
            ([this.select(fits, less, rest)], fits)
        });
        self.apply(CopySign, &[rest, x])
    }

    fn float_to_long(&mut self, opcode: Opcode, x: Value) -> Value {
        let (whole, word) = (self.apply(FTrunc, &[x]), self.number(self.ty(x), 4_294_967_296.0));
        let magnitude = if opcode == FpToSi { self.apply(FAbs, &[whole]) } else { whole };
        let high = self.times(magnitude, 2f64.powi(-32));
        let high = self.apply(Floor, &[high]);
        let low = self.residue(high, word, magnitude);
        let [low, high] = [low, high].map(|half| {
            let half = self.cast(FpToUi, half, Type::I32);
            self.cast(Opcode::ZExt, half, Type::I64)
        });
        let high = self.binary_int(Opcode::Shl, high, 32);
        let result = self.binary(Opcode::Or, high, low);
        if opcode == FpToUi {
            return result;
        }
        let is_negative = self.compare_with(Olt, x, 0.0);
        let negated = self.negate(result);
        self.select(is_negative, negated, result)
    }

    /// Rounding twice does no harm if the first step, when it is inexact, gives an odd result.
    fn double_to_half(&mut self, x: Value) -> Value {
        let single = self.cast(Opcode::FpTrunc, x, Type::F32);
        let (bits, restored) =
            (self.as_integer(single), self.cast(Opcode::FpExt, single, Type::F64));
        let [exact, rounded] = [x, restored].map(|value| self.apply(FAbs, &[value]));
        let [is_past, is_inexact] = [Ogt, One].map(|predicate| {
            let holds = self.fcmp(predicate, rounded, exact);
            self.cast(Opcode::ZExt, holds, Type::I32)
        });
        let truncated = self.binary(Sub, bits, is_past);
        let odd = self.binary(Opcode::Or, truncated, is_inexact);
        let odd = self.bit_cast(odd, Type::F32);
        self.cast(Opcode::FpTrunc, odd, Type::HALF)
    }
}
