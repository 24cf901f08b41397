//! Integer operations that AMDGPU lacks.
//!
//! Division follows Rodeheffer, "Software Integer Division" (2008): a float reciprocal that is never
//! too large is refined by Newton's method, after which the quotient is at most two too small.

use wyrm_ir::Opcode::{
    Add, LShr, Mul, MulHighS, MulHighU, Or, SDiv, SRem, Shl, Sub, Trunc, UDiv, URem, UiToFp, ZExt,
};
use wyrm_ir::*;

use crate::legalize::Legalizer;

impl Legalizer<'_> {
    pub(super) fn lower_amd_integer(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        use Intrinsic::*;
        Some(match (inst.opcode, inst.intrinsic(), operands) {
            (UDiv | SDiv | URem | SRem, ..) if let Some(result) = self.divide_by_constant(inst) => {
                result
            }
            (UDiv | URem, _, &[x, y]) => self.divide_unsigned(x, y, inst.opcode == URem),
            (SDiv | SRem, _, &[x, y]) => {
                let signs = [x, y].map(|value| self.sign_fill(value));
                let (x, y) = (self.negate_if(signs[0], x), self.negate_if(signs[1], y));
                let result = self.divide_unsigned(x, y, inst.opcode == SRem);
                let sign = if inst.opcode == SRem {
                    signs[0]
                } else {
                    self.binary(Opcode::Xor, signs[0], signs[1])
                };
                self.negate_if(sign, result)
            }
            (MulHighU | MulHighS, _, &[a, b]) => self.multiply_high(inst.opcode, a, b),
            (Opcode::SiToFp | UiToFp, _, &[x])
                if self.ty(x) == Type::I64 && matches!(inst.ty, Type::F32 | Type::F64) =>
            {
                self.long_to_float(inst, x)
            }
            (_, Some(Fshl), &[high, low, by])
                if inst.ty == Type::I32 && self.as_u64(by)? % 32 != 0 =>
            {
                let rest = self.negate(by);
                self.apply(Fshr, &[high, low, rest])
            }
            _ => return None,
        })
    }

    /// The low and the high 32 bits.
    fn words_of(&mut self, value: Value) -> [Value; 2] {
        let high = self.binary_int(LShr, value, 32);
        [value, high].map(|half| self.cast(Trunc, half, Type::I32))
    }

    fn multiply_high(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        let [[a_low, a_high], [b_low, b_high]] =
            [a, b].map(|it| self.words_of(it).map(|word| self.cast(ZExt, word, Type::I64)));
        let mut plus = |x, y, addend: Option<Value>| {
            let product = self.binary(Mul, x, y);
            let sum = addend.map_or(product, |addend| self.binary(Add, product, addend));
            (sum, self.binary_int(Opcode::And, sum, u32::MAX), self.binary_int(LShr, sum, 32))
        };
        let (.., carry) = plus(a_low, b_low, None);
        let (_, middle, first) = plus(a_high, b_low, Some(carry));
        let (.., second) = plus(a_low, b_high, Some(middle));
        let (high, ..) = plus(a_high, b_high, Some(first));
        let high = self.binary(Add, high, second);
        // Read as unsigned, a negative factor adds the other one to the high half.
        [(a, b), (b, a)].into_iter().filter(|_| opcode == MulHighS).fold(
            high,
            |high, (own, other)| {
                let sign = self.sign_fill(own);
                let excess = self.binary(Opcode::And, sign, other);
                self.binary(Sub, high, excess)
            },
        )
    }

    /// Most wide divisions are of sizes and indices, for which 32 bits are enough.
    fn divide_unsigned(&mut self, x: Value, y: Value, is_remainder: bool) -> Value {
        if self.ty(x) == Type::I32 {
            return self.divide_by_reciprocal(x, y, is_remainder);
        }
        let both = self.binary(Or, x, y);
        let [_, high] = self.words_of(both);
        let is_narrow = self.icmp_int(IntPredicate::Eq, high, 0);
        let narrow = |this: &mut Self| {
            let [x, y] = [x, y].map(|value| this.cast(Trunc, value, Type::I32));
            let result = this.divide_by_reciprocal(x, y, is_remainder);
            Some(this.cast(ZExt, result, Type::I64))
        };
        self.branch(
            is_narrow,
            [&narrow, &|this| Some(this.divide_by_reciprocal(x, y, is_remainder))],
        )
        .expect("both sides divide")
    }

    fn divide_by_reciprocal(&mut self, x: Value, y: Value, is_remainder: bool) -> Value {
        let ty = self.ty(x);
        let (divisor, almost_range, steps) = if ty == Type::I32 {
            (self.cast(UiToFp, y, Type::F32), 0x4f7f_fffe, 1)
        } else {
            let ([low, high], word) = (
                self.words_of(y).map(|word| self.cast(UiToFp, word, Type::F32)),
                self.number(Type::F32, 4_294_967_296.0),
            );
            (self.fma(high, word, low), 0x5f7f_fffc, 2)
        };
        let (inverse, scale) =
            (self.apply(Intrinsic::AmdRcp, &[divisor]), self.bits(Type::F32, almost_range));
        let scaled = self.binary(Opcode::FMul, inverse, scale);
        let (mut inverse, negated) = (self.cast(Opcode::FpToUi, scaled, ty), self.negate(y));
        for _ in 0..steps {
            let error = self.binary(Mul, negated, inverse);
            let correction = self.binary(MulHighU, inverse, error);
            inverse = self.binary(Add, inverse, correction);
        }
        let mut quotient = self.binary(MulHighU, x, inverse);
        let multiple = self.binary(Mul, quotient, y);
        let mut remainder = self.binary(Sub, x, multiple);
        for _ in 0..2 {
            let is_short = self.icmp(IntPredicate::Uge, remainder, y);
            let (more, less) = (self.binary_int(Add, quotient, 1), self.binary(Sub, remainder, y));
            (quotient, remainder) =
                (self.select(is_short, more, quotient), self.binary(Opcode::UMin, less, remainder));
        }
        if is_remainder { remainder } else { quotient }
    }

    fn long_to_float(&mut self, inst: Inst, x: Value) -> Value {
        let (ty, word_bits) = (inst.ty, self.int(Type::I32, 32));
        if ty == Type::F64 {
            let [low, high] = self.words_of(x);
            let (low, high) = (self.cast(UiToFp, low, ty), self.cast(inst.opcode, high, ty));
            let high = self.apply(Intrinsic::LdExp, &[high, word_bits]);
            return self.binary(Opcode::FAdd, high, low);
        } else if inst.opcode != UiToFp {
            let sign = self.sign_fill(x);
            let (magnitude, is_negative) =
                (self.negate_if(sign, x), self.icmp_int(IntPredicate::Slt, x, 0));
            let converted = self.cast(UiToFp, magnitude, ty);
            let negated = self.negated(converted);
            return self.select(is_negative, negated, converted);
        }
        // The top 32 bits are converted, with any that are lost gathered in the lowest.
        let ([_, high], may_be_zero) = (self.words_of(x), self.bool(false));
        let zeros = self.apply(Intrinsic::Ctlz, &[high, may_be_zero]);
        let shift = self.cast(ZExt, zeros, Type::I64);
        let normalized = self.binary(Shl, x, shift);
        let [lost, top] = self.words_of(normalized);
        let sticky = self.binary_int(Opcode::UMin, lost, 1);
        let top = self.binary(Or, top, sticky);
        let (converted, exponent) =
            (self.cast(UiToFp, top, ty), self.binary(Sub, word_bits, zeros));
        self.apply(Intrinsic::LdExp, &[converted, exponent])
    }
}
