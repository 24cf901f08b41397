//! Division: by constants through multiplication, and of wide integers through a call or a loop.
//!
//! The multiplication follows Granlund and Montgomery, "Division by Invariant Integers using
//! Multiplication" (1994).

use wyrm_ir::Opcode::{
    AShr, Add, And, LShr, Mul, Or, SDiv, SExt, SRem, Shl, Sub, Trunc, UDiv, URem, ZExt,
};
use wyrm_ir::*;

use crate::legalize::Legalizer;

/// The smallest `shift`, and its `factor`, for which `x * factor >> (width + shift)` is
/// `x / divisor` whenever `x` has at most `bits` bits. The divisor is below `2^63`.
fn reciprocal(divisor: u64, width: u32, bits: u32) -> (u128, u32) {
    let candidate = |shift: u32| {
        let power = 1u128 << (width + shift);
        let factor = power.div_ceil(divisor.into());
        (factor * u128::from(divisor) - power <= power >> bits).then_some((factor, shift))
    };
    (0..64).find_map(candidate).expect("a shift by the divisor's length is always enough")
}

/// The number that gives 1 when it is multiplied by `odd`, modulo `2^128`.
fn inverse(odd: u128) -> u128 {
    // Each step of Newton's method doubles the three bits that are right at the start.
    (0..6).fold(odd, |x, _| x.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(x))))
}

impl Legalizer<'_> {
    pub fn divide_by_constant(&mut self, inst: Inst) -> Option<Value> {
        let [x, constant] = inst.args();
        let divisor = self.as_int(constant).filter(|divisor| !divisor.is_zero())?;
        let is_signed = matches!(inst.opcode, SDiv | SRem);
        let magnitude =
            if is_signed { divisor.signed().unsigned_abs() } else { divisor.unsigned() };
        let zeros = magnitude.trailing_zeros();

        if inst.flags.contains(Flags::EXACT) {
            let (shift, odd) = if is_signed {
                (AShr, (divisor.signed() >> zeros) as u128)
            } else {
                (LShr, magnitude >> zeros)
            };
            let (shifted, factor) =
                (self.binary_int(shift, x, zeros), self.bits(inst.ty, inverse(odd)));
            return Some(self.binary(Mul, shifted, factor));
        }
        let quotient = match (is_signed, magnitude.is_power_of_two()) {
            (false, true) if inst.opcode == URem => {
                let mask = self.bit_range(inst.ty, 0..zeros);
                return Some(self.binary(And, x, mask));
            }
            (false, true) => self.binary_int(LShr, x, zeros),
            (true, true) => self.signed_shift_quotient(x, zeros),
            _ if !self.target.is_native_int(inst.ty) => return None,
            (false, false) if divisor.is_negative() => {
                let fits = self.icmp(IntPredicate::Uge, x, constant);
                self.cast(ZExt, fits, inst.ty)
            }
            (false, false) => self.unsigned_quotient(x, magnitude as u64),
            (true, false) => self.signed_quotient(x, magnitude as u64),
        };
        Some(match inst.opcode {
            SDiv if divisor.is_negative() => self.negate(quotient),
            SDiv | UDiv => quotient,
            _ => {
                let factor = self.bits(inst.ty, magnitude);
                let multiple = if magnitude.is_power_of_two() {
                    self.binary_int(Shl, quotient, zeros)
                } else {
                    self.binary(Mul, quotient, factor)
                };
                self.binary(Sub, x, multiple)
            }
        })
    }

    /// A shift rounds down, so a negative number is first raised by one less than the divisor.
    fn signed_shift_quotient(&mut self, x: Value, shift: u32) -> Value {
        if shift == 0 {
            return x;
        }
        let sign = if shift == 1 { x } else { self.sign_fill(x) };
        let bias = self.binary_int(LShr, sign, self.ty(x).bits() - shift);
        let biased = self.binary(Add, x, bias);
        self.binary_int(AShr, biased, shift)
    }

    fn unsigned_quotient(&mut self, x: Value, divisor: u64) -> Value {
        let (ty, width) = (self.ty(x), self.ty(x).bits());
        let (factor, shift) = reciprocal(divisor, width, width);
        if width < 64 {
            let wide = self.cast(ZExt, x, Type::I64);
            let quotient = if factor >> (64 - width) == 0 {
                let product = self.binary_int(Mul, wide, factor as i64);
                self.binary_int(LShr, product, width + shift)
            } else {
                self.binary_int(Opcode::MulHighU, wide, reciprocal(divisor, 64, width).0 as i64)
            };
            return self.cast(Trunc, quotient, ty);
        }
        if factor >> 64 == 0 || divisor.is_multiple_of(2) {
            // Shifting out the divisor's zeros first makes room for the factor.
            let zeros = if factor >> 64 == 0 { 0 } else { divisor.trailing_zeros() };
            let (factor, shift) = reciprocal(divisor >> zeros, 64, 64 - zeros);
            let shifted = self.binary_int(LShr, x, zeros);
            let high = self.binary_int(Opcode::MulHighU, shifted, factor as i64);
            return self.binary_int(LShr, high, shift);
        }
        // The factor's 65th bit adds `x` itself. Averaging does that without overflow.
        let high = self.binary_int(Opcode::MulHighU, x, factor as i64);
        let difference = self.binary(Sub, x, high);
        let half = self.binary_int(LShr, difference, 1);
        let average = self.binary(Add, half, high);
        self.binary_int(LShr, average, shift - 1)
    }

    fn signed_quotient(&mut self, x: Value, divisor: u64) -> Value {
        let (ty, width) = (self.ty(x), self.ty(x).bits());
        let (factor, shift) = reciprocal(divisor, width, width - 1);
        let rounded_down = if width < 64 {
            let wide = self.cast(SExt, x, Type::I64);
            let product = self.binary_int(Mul, wide, factor as i64);
            let shifted = self.binary_int(AShr, product, width + shift);
            self.cast(Trunc, shifted, ty)
        } else {
            // A factor of 64 bits is read as negative, which leaves out `x` itself.
            let high = self.binary_int(Opcode::MulHighS, x, factor as i64);
            let high = if factor >> 63 == 0 { high } else { self.binary(Add, high, x) };
            self.binary_int(AShr, high, shift)
        };
        let sign = self.sign_fill(x);
        self.binary(Sub, rounded_down, sign)
    }

    pub(super) fn divide_wide(&mut self, inst: Inst) -> Value {
        let [a, b] = inst.args();
        match (inst.opcode, inst.ty == Type::I128 && !self.target.arch().is_gpu()) {
            (UDiv, true) => self.call_library("__udivti3", inst.ty, &[a, b]),
            (SDiv, true) => self.call_library("__divti3", inst.ty, &[a, b]),
            (URem, true) => self.call_library("__umodti3", inst.ty, &[a, b]),
            (SRem, true) => self.call_library("__modti3", inst.ty, &[a, b]),
            (UDiv, _) => self.long_division(a, b)[0],
            (URem, _) => self.long_division(a, b)[1],
            (opcode, _) => {
                let (a_sign, b_sign) = (self.sign_fill(a), self.sign_fill(b));
                let (a, b) = (self.negate_if(a_sign, a), self.negate_if(b_sign, b));
                let [quotient, remainder] = self.long_division(a, b);
                if opcode == SRem {
                    return self.negate_if(a_sign, remainder);
                }
                let sign = self.binary(Opcode::Xor, a_sign, b_sign);
                self.negate_if(sign, quotient)
            }
        }
    }

    /// The quotient and remainder, a bit at a time. The quotient enters as the dividend leaves.
    fn long_division(&mut self, dividend: Value, divisor: Value) -> [Value; 2] {
        let ty = self.ty(dividend);
        let initial = [dividend, self.zero(ty), self.int(Type::I32, ty.bits().into())];
        let [quotient, remainder, _] = self.repeat(initial, |this, [bits, remainder, steps]| {
            // The remainder has no more bits than have left the dividend, so this cannot overflow.
            let (doubled, next_bit) =
                (this.binary_int(Shl, remainder, 1), this.binary_int(LShr, bits, ty.bits() - 1));
            let partial = this.binary(Or, doubled, next_bit);
            let (fits, reduced) = (
                this.icmp(IntPredicate::Uge, partial, divisor),
                this.binary(Sub, partial, divisor),
            );
            let (shifted, digit) = (this.binary_int(Shl, bits, 1), this.cast(ZExt, fits, ty));
            let steps = this.binary_int(Sub, steps, 1);
            let next =
                [this.binary(Or, shifted, digit), this.select(fits, reduced, partial), steps];
            (next, this.icmp_int(IntPredicate::Ne, steps, 0))
        });
        [quotient, remainder]
    }
}
