//! Scalar floats: conversions that the processor lacks, classification, and library calls.
//!
//! The 16-bit formats are computed as `float`. Rounding twice gives the same result for the basic
//! operations, because `float` has more than twice their precision. `fma` needs `double`. Where
//! even that is not exact, the first step rounds to an odd number, which the second never takes for a tie.

use wyrm_ir::Opcode::{FpExt, FpToSi, FpToUi, FpTrunc, SExt, SiToFp, Trunc, UiToFp, ZExt};
use wyrm_ir::target::Arch;
use wyrm_ir::*;

use super::emit::integer_like;
use super::parts::Parts;
use super::{Legalizer, library};

/// Where the fields of a float are.
struct Format {
    /// The bits below the exponent.
    significand: u32,
    /// The leading one, in the one format that stores it.
    explicit_one: u128,
    /// The exponent field of infinity.
    max_exponent: u32,
}

impl Format {
    fn of(ty: Type) -> Self {
        let significand = match ty {
            Type::HALF => 10,
            Type::F32 => 23,
            Type::F64 => 52,
            Type::F80 => 64,
            Type::F128 => 112,
            _ => 7,
        };
        let explicit_one = if ty == Type::F80 { 1 << 63 } else { 0 };
        Self { significand, explicit_one, max_exponent: (1 << (ty.bits() - 1 - significand)) - 1 }
    }

    /// The bits of the smallest number with this exponent field.
    fn first_with(&self, exponent: u32) -> u128 {
        u128::from(exponent) << self.significand | self.explicit_one
    }

    /// The bits of `2^power`, or of infinity if that is too large.
    fn power_of_two(&self, power: u32) -> u128 {
        self.first_with((self.max_exponent / 2 + power).min(self.max_exponent))
    }
}

impl Legalizer<'_> {
    pub fn lower_float(&mut self, inst: Inst, operands: &[Value]) -> Value {
        let (x, ty) = (operands[0], inst.ty);
        let is_short = self.ty(x).is_float() && self.ty(x).bits() == 16;
        let lowered = match (inst.opcode, inst.intrinsic()) {
            (Opcode::BitCast, _) => Some(self.bit_cast_float(x, ty)),
            (FpExt | FpTrunc, _) => self.convert_float(x, ty),
            (SiToFp | UiToFp, _) => self.int_to_float(inst, x),
            (_, Some(Intrinsic::IsFpClass)) => {
                self.as_u64(operands[1]).map(|classes| self.classify(x, classes as u32))
            }
            (_, Some(Intrinsic::FpToSiSat)) => Some(self.saturate(FpToSi, x, ty)),
            (_, Some(Intrinsic::FpToUiSat)) => Some(self.saturate(FpToUi, x, ty)),
            (_, Some(Intrinsic::Canonicalize)) => {
                let one = self.power_of_two(ty, 0);
                Some(self.binary(Opcode::FMul, x, one))
            }
            _ if let Some(expanded) = self.expand(inst, operands) => Some(expanded),
            _ if is_short => Some(self.compute_wider(inst, operands)),
            (FpToSi | FpToUi, _) => self.float_to_int(inst.opcode, x, ty),
            (Opcode::FCmp, _) => {
                Some(self.compare_in_library(inst.float_predicate(), x, operands[1]))
            }
            _ => self.call_arithmetic(inst, operands),
        };
        lowered.unwrap_or_else(|| self.unsupported_operation(inst))
    }

    fn power_of_two(&mut self, ty: Type, power: u32) -> Value {
        self.bits(ty, Format::of(ty).power_of_two(power))
    }

    fn bit_cast_float(&mut self, value: Value, ty: Type) -> Value {
        let is_soft = |ty: Type| ty.is_float() && !self.target.holds(ty);
        if self.ty(value) == ty {
            return value;
        } else if is_soft(self.ty(value)) {
            let bits = self.inner(value);
            return self.bit_cast(bits, ty);
        } else if is_soft(ty) {
            let bits = self.as_integer(value);
            return self.join(ty, [bits]);
        }
        let (slot, align) = self.stack_slot(if ty.is_float() { ty } else { self.ty(value) });
        self.store(slot, value, align);
        self.load(ty, slot, align)
    }

    fn compute_wider(&mut self, inst: Inst, operands: &[Value]) -> Value {
        let short = self.ty(operands[0]);
        let wide = if inst.intrinsic() == Some(Intrinsic::Fma) { Type::F64 } else { Type::F32 };
        let widened: Parts = operands
            .iter()
            .map(|&x| if self.ty(x) == short { self.cast(FpExt, x, wide) } else { x })
            .collect();
        let widen = |ty| if ty == short { wide } else { ty };
        if wide == Type::F64 && short != Type::HALF {
            let product = self.binary(Opcode::FMul, widened[0], widened[1]);
            let sum = self.add_rounding_to_odd(product, widened[2]);
            return self.cast(FpTrunc, sum, short);
        } else if !inst.ty.is_aggregate() {
            let result = self.emit_like(inst, widen(inst.ty), &widened);
            return self.cast(FpTrunc, result, inst.ty);
        }
        let fields = self.part_types(inst.ty);
        let pair = self.emit_like(
            inst,
            self.module.types.tuple(&[widen(fields[0]), widen(fields[1])]),
            &widened,
        );
        let results: Parts = self
            .parts(pair)
            .into_iter()
            .zip(fields)
            .map(|(result, ty)| self.cast(FpTrunc, result, ty))
            .collect();
        self.join(inst.ty, results)
    }

    /// Finds the error of the sum as Knuth does, and steps toward it if the sum is even.
    fn add_rounding_to_odd(&mut self, a: Value, b: Value) -> Value {
        use Opcode::{Add, FAdd, FSub, Or, Xor};
        let (sum, zero) = (self.binary(FAdd, a, b), self.zero(Type::F64));
        let from_b = self.binary(FSub, sum, a);
        let from_a = self.binary(FSub, sum, from_b);
        let lost = [(a, from_a), (b, from_b)].map(|(whole, kept)| self.binary(FSub, whole, kept));
        let error = self.binary(FAdd, lost[0], lost[1]);
        let is_inexact = self.fcmp(FloatPredicate::One, error, zero);

        let [bits, error] = [sum, error].map(|value| self.as_integer(value));
        let signs = self.binary(Xor, bits, error);
        let step = self.sign_fill(signs);
        let truncated = self.binary(Add, bits, step);
        let odd = self.binary_int(Or, truncated, 1);
        let odd = self.bit_cast(odd, Type::F64);
        self.select(is_inexact, odd, sum)
    }

    /// Keeps the top 16 bits of the magnitude, with any lost bits gathered in the lowest of them.
    fn round_int_to_odd(&mut self, opcode: Opcode, x: Value) -> Value {
        use Opcode::{Add, And, LShr, Or, Xor};
        let int = self.ty(x);
        let sign = if opcode == SiToFp { self.sign_fill(x) } else { self.zero(int) };
        let (magnitude, may_be_zero) = (self.binary(Xor, x, sign), self.bool(false));
        let magnitude = self.binary_int(Or, magnitude, 1);
        let zeros = self.apply(Intrinsic::Ctlz, &[magnitude, may_be_zero]);
        let widest = self.bit_range(int, 0..int.bits() - 16);
        let mask = self.binary(LShr, widest, zeros);
        let (lost, kept) = (self.binary(And, x, mask), self.not(mask));
        let carried = self.binary(Add, lost, mask);
        let marked = self.binary(Or, x, carried);
        self.binary(And, marked, kept)
    }

    fn call_arithmetic(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        use Intrinsic::*;
        let float = self.ty(operands[0]);
        let mut name = library::arithmetic(&inst, float)?;
        // Elsewhere `fp128` is `long double`, whose functions every C library has.
        if self.target.arch() != Arch::X86_64 && name.ends_with("f128") {
            name = library::arithmetic(&inst, Type::F80)?;
        }
        Some(match inst.intrinsic() {
            Some(LRound | LlRound | LRint | LlRint) => {
                let long = self.call_library(name, Type::I64, operands);
                self.resize(SExt, long, inst.ty)
            }
            Some(PowI | LdExp) => {
                let exponent =
                    Some(operands[1]).filter(|&exponent| self.ty(exponent).bits() <= 32)?;
                let exponent = self.cast(SExt, exponent, Type::I32);
                self.call_library(name, float, &[operands[0], exponent])
            }
            // The second result comes back through a pointer.
            Some(intrinsic @ (FrExp | ModF)) => {
                let stored = if intrinsic == FrExp { Type::I32 } else { float };
                let (slot, align) = self.stack_slot(stored);
                let first = self.call_library(name, float, &[operands[0], slot]);
                let second = self.load(stored, slot, align);
                let second = self.resize(SExt, second, self.part_types(inst.ty)[1]);
                self.join(inst.ty, [first, second])
            }
            _ => self.call_library(name, float, operands),
        })
    }

    /// Each function's result compares with zero as its operands do, and makes its own test fail if
    /// they are unordered.
    fn compare_in_library(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        use FloatPredicate::*;
        let test = match predicate {
            False => return self.bool(false),
            Oeq | Ord => IntPredicate::Eq,
            Ogt => IntPredicate::Sgt,
            Oge => IntPredicate::Sge,
            Olt => IntPredicate::Slt,
            Ole => IntPredicate::Sle,
            One => {
                let [less, greater] =
                    [Olt, Ogt].map(|predicate| self.compare_in_library(predicate, a, b));
                return self.binary(Opcode::Or, less, greater);
            }
            _ => {
                let opposite = self.compare_in_library(predicate.negated(), a, b);
                return self.not(opposite);
            }
        };
        let Some(name) = library::comparison(predicate, self.ty(a)) else {
            return self.unsupported(format!("comparing `{}`", self.ty(a)), Type::I1);
        };
        let order = self.call_library(name, Type::I32, &[a, b]);
        self.icmp_int(test, order, 0)
    }

    fn convert_float(&mut self, x: Value, to: Type) -> Option<Value> {
        let from = self.ty(x);
        if from.bits() == 16 && to != Type::F32 {
            let single = self.cast(FpExt, x, Type::F32);
            return Some(self.cast(FpExt, single, to));
        }
        if from == Type::float(FloatKind::BFloat) {
            let bits = self.as_integer(x);
            let wide = self.cast(ZExt, bits, Type::I32);
            let upper_half = self.binary_int(Opcode::Shl, wide, 16);
            return Some(self.bit_cast(upper_half, to));
        }
        Some(self.call_library(library::float_conversion(from, to)?, to, &[x]))
    }

    fn float_to_int(&mut self, opcode: Opcode, x: Value, ty: Type) -> Option<Value> {
        let float = self.ty(x);
        let is_native = self.target.is_native_float(float);
        let (opcode, wide) = match ty.bits() {
            ..32 if is_native => (FpToSi, Type::I32),
            ..64 => (FpToSi, Type::I64),
            bits if bits > 128 => return Some(self.float_to_huge(opcode, x, ty)),
            65..128 => (opcode, Type::I128),
            // A number past the signed range is moved into it, and the top bit is put back after.
            64 if is_native => {
                let (limit, zero) = (self.power_of_two(float, 63), self.zero(float));
                let is_large = self.fcmp(FloatPredicate::Oge, x, limit);
                let excess = self.select(is_large, limit, zero);
                let reduced = self.binary(Opcode::FSub, x, excess);
                let (low, top) = (self.cast(FpToSi, reduced, ty), self.cast(ZExt, is_large, ty));
                let top = self.binary_int(Opcode::Shl, top, 63);
                return Some(self.binary(Opcode::Xor, low, top));
            }
            _ => {
                return Some(self.call_library(
                    library::integer_conversion(opcode, ty, float)?,
                    ty,
                    &[x],
                ));
            }
        };
        let converted = self.cast(opcode, x, wide);
        Some(self.cast(Trunc, converted, ty))
    }

    /// Scales the number down until an `i128` holds it, which loses no significant bit.
    fn float_to_huge(&mut self, opcode: Opcode, x: Value, ty: Type) -> Value {
        let pair = self.intrinsic(
            Intrinsic::FrExp,
            self.module.types.tuple(&[self.ty(x), Type::I32]),
            &[x],
        );
        let exponent = self.parts(pair)[1];
        let excess = self.binary_int(Opcode::Sub, exponent, 127);
        let shift = self.binary_int(Opcode::SMax, excess, 0);
        let down = self.negate(shift);
        let scaled = self.apply(Intrinsic::LdExp, &[x, down]);
        let top = self.cast(opcode, scaled, Type::I128);
        let (top, shift) = (self.cast(SExt, top, ty), self.cast(ZExt, shift, ty));
        self.binary(Opcode::Shl, top, shift)
    }

    fn int_to_float(&mut self, inst: Inst, x: Value) -> Option<Value> {
        let (int, ty) = (self.ty(x), inst.ty);
        let opcode = if inst.flags.contains(Flags::NNEG) { SiToFp } else { inst.opcode };
        if ty.bits() == 16 {
            // What a `float` cannot hold exactly is infinite as a `half`.
            let is_exact = ty == Type::HALF || int.bits() <= 24;
            let x = if is_exact { x } else { self.round_int_to_odd(opcode, x) };
            let single = self.cast(opcode, x, Type::F32);
            return Some(self.cast(FpTrunc, single, ty));
        }
        let is_native = self.target.is_native_float(ty);
        let (conversion, wide) = match int.bits() {
            ..32 if is_native => (SiToFp, Type::I32),
            32 if is_native && opcode == SiToFp => (SiToFp, Type::I32),
            ..64 => (SiToFp, Type::I64),
            64 if is_native && opcode == SiToFp => (SiToFp, Type::I64),
            64 if is_native => return Some(self.unsigned_word_to_float(x, ty)),
            65..128 => (opcode, Type::I128),
            bits if bits > 128 => return Some(self.huge_to_float(opcode, x, ty)),
            _ => {
                return Some(self.call_library(
                    library::integer_conversion(opcode, int, ty)?,
                    ty,
                    &[x],
                ));
            }
        };
        let extended = self.cast(if opcode == SiToFp { SExt } else { ZExt }, x, wide);
        Some(self.cast(conversion, extended, ty))
    }

    fn unsigned_word_to_float(&mut self, x: Value, ty: Type) -> Value {
        let is_large = self.icmp_int(IntPredicate::Slt, x, 0);
        if ty == Type::F80 {
            // This format holds every word exactly.
            let (signed, range) = (self.cast(SiToFp, x, ty), self.power_of_two(ty, 64));
            let corrected = self.binary(Opcode::FAdd, signed, range);
            return self.select(is_large, corrected, signed);
        }
        // Halve a large number. Keeping the lost bit in the lowest place keeps the rounding right.
        let (half, lost) =
            (self.binary_int(Opcode::LShr, x, 1), self.binary_int(Opcode::And, x, 1));
        let half = self.binary(Opcode::Or, half, lost);
        let small = self.select(is_large, half, x);
        let converted = self.cast(SiToFp, small, ty);
        let doubled = self.binary(Opcode::FAdd, converted, converted);
        self.select(is_large, doubled, converted)
    }

    /// Converts the top 127 bits, with any lost bits gathered in the lowest, and scales the result.
    fn huge_to_float(&mut self, opcode: Opcode, x: Value, ty: Type) -> Value {
        let int = self.ty(x);
        let sign = if opcode == SiToFp { self.sign_fill(x) } else { self.zero(int) };
        let (magnitude, may_be_zero) = (self.negate_if(sign, x), self.bool(false));
        let zeros = self.apply(Intrinsic::Ctlz, &[magnitude, may_be_zero]);
        let (zeros, spare) =
            (self.cast(Trunc, zeros, Type::I32), self.int(Type::I32, i64::from(int.bits()) - 127));
        let shift = self.apply(Intrinsic::USubSat, &[spare, zeros]);

        let wide_shift = self.cast(ZExt, shift, int);
        let top = self.binary(Opcode::LShr, magnitude, wide_shift);
        let kept = self.binary(Opcode::Shl, top, wide_shift);
        let is_inexact = self.icmp(IntPredicate::Ne, kept, magnitude);
        let [top, sign] = [top, sign].map(|value| self.cast(Trunc, value, Type::I128));
        let lost = self.cast(ZExt, is_inexact, Type::I128);
        let top = self.binary(Opcode::Or, top, lost);
        let signed = self.negate_if(sign, top);
        let converted = self.cast(SiToFp, signed, ty);
        self.apply(Intrinsic::LdExp, &[converted, shift])
    }

    fn saturate(&mut self, conversion: Opcode, x: Value, ty: Type) -> Value {
        let float = self.ty(x);
        let value_bits = ty.bits() - u32::from(conversion == FpToSi);
        let (limit, largest, zero) = (
            self.power_of_two(float, value_bits),
            self.bit_range(ty, 0..value_bits),
            self.zero(ty),
        );
        let (converted, is_large) =
            (self.cast(conversion, x, ty), self.fcmp(FloatPredicate::Oge, x, limit));
        let result = self.select(is_large, largest, converted);
        if conversion == FpToUi {
            let float_zero = self.zero(float);
            let is_positive = self.fcmp(FloatPredicate::Ogt, x, float_zero);
            return self.select(is_positive, result, zero);
        }
        let lower_limit =
            self.bits(float, Format::of(float).power_of_two(value_bits) | 1 << (float.bits() - 1));
        let (is_small, smallest) =
            (self.fcmp(FloatPredicate::Ole, x, lower_limit), self.sign_bit(ty));
        let (result, is_nan) =
            (self.select(is_small, smallest, result), self.fcmp(FloatPredicate::Uno, x, x));
        self.select(is_nan, zero, result)
    }

    /// `classes` has a bit for signalling and for quiet NaNs, and then for the numbers from negative
    /// infinity up to positive infinity.
    fn classify(&mut self, x: Value, classes: u32) -> Value {
        let ty = self.ty(x);
        let (bits, mask) = (self.as_integer(x), self.bit_range(integer_like(ty), 0..ty.bits() - 1));
        let magnitude = self.binary(Opcode::And, bits, mask);
        let [positive, negative] = [[6, 7, 8, 9, 0, 1], [5, 4, 3, 2, 0, 1]]
            .map(|order| order.map(|bit| classes >> bit & 1 != 0));
        let if_positive = self.is_in_classes(magnitude, &Format::of(ty), positive);
        if positive == negative {
            return if_positive;
        }
        let (if_negative, is_negative) = (
            self.is_in_classes(magnitude, &Format::of(ty), negative),
            self.icmp_int(IntPredicate::Slt, bits, 0),
        );
        self.select(is_negative, if_negative, if_positive)
    }

    /// By magnitude the classes are consecutive ranges: zero, subnormal, normal, infinity, signalling
    /// NaN and quiet NaN. The answer flips at each boundary between a wanted one and another.
    fn is_in_classes(&mut self, magnitude: Value, format: &Format, wanted: [bool; 6]) -> Value {
        let infinity = format.first_with(format.max_exponent);
        let quiet_bit = 1 << (format.significand - 1 - u32::from(format.explicit_one != 0));
        let boundaries = [1, format.first_with(1), infinity, infinity + 1, infinity + quiet_bit];
        let mut result = self.bool(wanted[0]);
        for (boundary, _) in
            boundaries.into_iter().zip(wanted.windows(2)).filter(|(_, sides)| sides[0] != sides[1])
        {
            let boundary = self.function.bits(self.function.ty(magnitude), boundary);
            let is_past = self.icmp(IntPredicate::Uge, magnitude, boundary);
            result = self.binary(Opcode::Xor, result, is_past);
        }
        result
    }
}
