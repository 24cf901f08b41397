//! Operations written in terms of simpler ones of the same type.
//!
//! These rules hold at every width, and for vectors as well as scalars.

use wyrm_ir::Opcode::{Add, And, LShr, Mul, Or, SExt, Shl, Sub, Trunc, Xor, ZExt};
use wyrm_ir::*;

use super::Legalizer;
use super::emit::integer_like;

impl Legalizer<'_> {
    pub fn expand(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        use IntPredicate::*;
        use Intrinsic::*;
        let (a, b) = (*operands.first()?, *operands.get(1).unwrap_or(&Value::NONE));
        let Some(intrinsic) = inst.intrinsic() else {
            return Some(match inst.opcode {
                Opcode::SMin => self.pick(Slt, a, b),
                Opcode::SMax => self.pick(Sgt, a, b),
                Opcode::UMin => self.pick(Ult, a, b),
                Opcode::UMax => self.pick(Ugt, a, b),
                Opcode::FNeg => {
                    self.change_sign(a, |this, bits, sign| this.binary(Xor, bits, sign))
                }
                _ => return None,
            });
        };
        Some(match intrinsic {
            Abs => {
                let sign = self.sign_fill(a);
                self.negate_if(sign, a)
            }
            SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow
            | UMulOverflow => {
                let results = self.with_overflow(intrinsic, a, b);
                self.join(inst.ty, results)
            }
            SAddSat => self.saturate_signed(SAddOverflow, a, b),
            SSubSat => self.saturate_signed(SSubOverflow, a, b),
            UAddSat => {
                let room = self.not(b);
                let clamped = self.binary(Opcode::UMin, a, room);
                self.binary(Add, clamped, b)
            }
            USubSat => {
                let clamped = self.binary(Opcode::UMax, a, b);
                self.binary(Sub, clamped, b)
            }
            SCmp => self.three_way(Sgt, a, b, inst.ty),
            UCmp => self.three_way(Ugt, a, b, inst.ty),
            Fshl | Fshr => self.funnel_shift(intrinsic == Fshl, a, b, operands[2]),
            FAbs => self.change_sign(a, |this, bits, sign| {
                let rest = this.not(sign);
                this.binary(And, bits, rest)
            }),
            CopySign => self.change_sign(a, |this, bits, sign| {
                let source = this.as_integer(b);
                this.blend_bits(sign, source, bits)
            }),
            FMulAdd => {
                let product = self.binary(Opcode::FMul, a, b);
                self.binary(Opcode::FAdd, product, operands[2])
            }
            MinNum | Minimum | MinimumNum => self.float_extreme(inst, FloatPredicate::Olt, a, b),
            MaxNum | Maximum | MaximumNum => self.float_extreme(inst, FloatPredicate::Ogt, a, b),
            _ => return None,
        })
    }

    /// `a` if `a predicate b`, and otherwise `b`.
    fn pick(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        let condition = self.icmp(predicate, a, b);
        self.select(condition, a, b)
    }

    /// The bits of `a` where `mask` is set, and those of `b` elsewhere.
    pub fn blend_bits(&mut self, mask: Value, a: Value, b: Value) -> Value {
        let inverse = self.not(mask);
        let (a, b) = (self.binary(And, mask, a), self.binary(And, inverse, b));
        self.binary(Or, a, b)
    }

    /// Changes a float through its bits. `change` gets those and the sign bit's mask.
    fn change_sign(
        &mut self,
        value: Value,
        change: impl FnOnce(&mut Self, Value, Value) -> Value,
    ) -> Value {
        let ty = self.ty(value);
        let (bits, sign) = (self.as_integer(value), self.sign_bit(integer_like(ty)));
        let changed = change(self, bits, sign);
        self.bit_cast(changed, ty)
    }

    fn with_overflow(&mut self, intrinsic: Intrinsic, a: Value, b: Value) -> [Value; 2] {
        use Intrinsic::*;
        let ty = self.ty(a);
        if let SMulOverflow | UMulOverflow = intrinsic {
            let extension = if intrinsic == SMulOverflow { SExt } else { ZExt };
            let double = Type::int(2 * ty.scalar_bits());
            let Some(double) =
                (if ty.is_vector() { Type::try_vector(double, ty.lanes()) } else { Some(double) })
            else {
                return [
                    self.unsupported(format!("checked multiplication of `{ty}`"), ty),
                    self.poison(ty.with_scalar(Type::I1)),
                ];
            };
            let [a, b] = [a, b].map(|operand| self.cast(extension, operand, double));
            let exact = self.binary(Mul, a, b);
            let product = self.cast(Trunc, exact, ty);
            let extended = self.cast(extension, product, double);
            return [product, self.icmp(IntPredicate::Ne, exact, extended)];
        }
        let result =
            self.binary(if let SAddOverflow | UAddOverflow = intrinsic { Add } else { Sub }, a, b);
        let overflows = match intrinsic {
            UAddOverflow => self.icmp(IntPredicate::Ult, result, a),
            USubOverflow => self.icmp(IntPredicate::Ult, a, b),
            // The sign has changed, although `b` should have moved `a` away from zero.
            _ => {
                let changed = self.binary(Xor, result, a);
                let away = self.binary(Xor, b, if intrinsic == SAddOverflow { result } else { a });
                let both = self.binary(And, changed, away);
                self.icmp_int(IntPredicate::Slt, both, 0)
            }
        };
        [result, overflows]
    }

    /// A result that has overflowed has the opposite sign to the limit that it passed.
    fn saturate_signed(&mut self, checked: Intrinsic, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        let pair = self.intrinsic(
            checked,
            self.module.types.tuple(&[ty, ty.with_scalar(Type::I1)]),
            &[a, b],
        );
        let results = self.parts(pair);
        let (sign, minimum) = (self.sign_fill(results[0]), self.sign_bit(ty));
        let limit = self.binary(Xor, sign, minimum);
        self.select(results[1], limit, results[0])
    }

    fn three_way(&mut self, greater: IntPredicate, a: Value, b: Value, ty: Type) -> Value {
        let [above, below] = [greater, greater.swapped()].map(|predicate| {
            let holds = self.icmp(predicate, a, b);
            self.cast(ZExt, holds, ty)
        });
        self.binary(Sub, above, below)
    }

    fn funnel_shift(&mut self, is_left: bool, high: Value, low: Value, amount: Value) -> Value {
        let bits = self.ty(high).scalar_bits();
        let (kept, towards, incoming, away) =
            if is_left { (high, Shl, low, LShr) } else { (low, LShr, high, Shl) };
        let constant =
            self.as_splat_int(amount).map(|amount| (amount.unsigned() % u128::from(bits)) as u32);
        let (kept, incoming) = match constant {
            _ if bits == 1 => return kept,
            Some(0) => return kept,
            Some(amount) => (
                self.binary_int(towards, kept, amount),
                self.binary_int(away, incoming, bits - amount),
            ),
            // The other shift is done in two steps, because shifting by the whole width is poison.
            None => {
                let amount = match bits.is_power_of_two() {
                    true => self.binary_int(And, amount, bits - 1),
                    false => self.binary_int(Opcode::URem, amount, bits),
                };
                let most = self.int_like(amount, bits - 1);
                let (first, rest) =
                    (self.binary_int(away, incoming, 1), self.binary(Sub, most, amount));
                (self.binary(towards, kept, amount), self.binary(away, first, rest))
            }
        };
        self.binary(Or, kept, incoming)
    }

    /// The three kinds of minimum or maximum, which differ on NaNs and on the signs of zeros.
    fn float_extreme(&mut self, inst: Inst, beats: FloatPredicate, a: Value, b: Value) -> Value {
        use Intrinsic::*;
        let a_wins = self.fcmp(beats, a, b);
        let mut result = self.select(a_wins, a, b);
        if !inst.flags.contains(Flags::NSZ) && !matches!(inst.intrinsic(), Some(MinNum | MaxNum)) {
            let (a_bits, b_bits) = (self.as_integer(a), self.as_integer(b));
            let merged =
                self.binary(if beats == FloatPredicate::Olt { Or } else { And }, a_bits, b_bits);
            let (merged, is_tie) =
                (self.bit_cast(merged, inst.ty), self.fcmp(FloatPredicate::Oeq, a, b));
            result = self.select(is_tie, merged, result);
        }
        if inst.flags.contains(Flags::NNAN) {
            return result;
        }
        // With a NaN the result so far is `b`: right if only `b` should propagate, or only `a` is lost.
        let tested = if let Some(Minimum | Maximum) = inst.intrinsic() { a } else { b };
        let is_nan = self.fcmp(FloatPredicate::Uno, tested, tested);
        self.select(is_nan, a, result)
    }

    /// Exchanges neighbouring groups of `group` bits, in a width that is a multiple of two groups.
    pub fn swap_groups(&mut self, value: Value, group: u32) -> Value {
        let mask = self.alternating_mask(self.ty(value), group);
        let (low, shifted) = (self.binary(And, value, mask), self.binary_int(LShr, value, group));
        let (up, down) = (self.binary_int(Shl, low, group), self.binary(And, shifted, mask));
        self.binary(Or, up, down)
    }

    /// The lower of each two neighbouring groups of bits, such as `0x33..` for groups of two.
    fn alternating_mask(&mut self, ty: Type, group: u32) -> Value {
        self.int(ty, (u64::MAX / ((1 << group) + 1)) as i64)
    }

    /// Counts set bits by adding ever larger groups. The width is 8, 16, 32 or 64.
    pub fn count_ones(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        let [ones, pairs, nibbles] = [1, 2, 4].map(|group| self.alternating_mask(ty, group));
        let odd = self.binary_int(LShr, value, 1);
        let odd = self.binary(And, odd, ones);
        let by_two = self.binary(Sub, value, odd);

        let upper = self.binary_int(LShr, by_two, 2);
        let (lower, upper) = (self.binary(And, by_two, pairs), self.binary(And, upper, pairs));
        let by_four = self.binary(Add, lower, upper);

        let upper = self.binary_int(LShr, by_four, 4);
        let sums = self.binary(Add, by_four, upper);
        let by_byte = self.binary(And, sums, nibbles);

        let total = self.binary_int(Mul, by_byte, 0x0101_0101_0101_0101i64);
        self.binary_int(LShr, total, ty.scalar_bits() - 8)
    }
}
