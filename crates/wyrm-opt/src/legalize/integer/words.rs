//! Arithmetic on integers of several 64-bit words.

use smallvec::smallvec;
use wyrm_ir::Opcode::{AShr, Add, And, LShr, Mul, Or, Shl, Sub, Xor, ZExt};
use wyrm_ir::*;

use crate::legalize::Legalizer;
use crate::legalize::parts::Parts;

/// The code for a product grows with the square of the width.
const MAX_MULTIPLY_BITS: u32 = 1 << 14;

impl Legalizer<'_> {
    pub(super) fn split(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        if let Some(intrinsic) = inst.intrinsic() {
            return self.split_bit_operation(intrinsic, inst.ty, operands[0]);
        }
        let (a, b) = (self.parts(operands[0]), self.parts(*operands.get(1)?));
        let words = match inst.opcode {
            And | Or | Xor => {
                a.iter().zip(&b).map(|(&a, &b)| self.binary(inst.opcode, a, b)).collect()
            }
            Add | Sub => self.add_words(inst.opcode, &a, &b),
            Mul if inst.ty.bits() > MAX_MULTIPLY_BITS => {
                return Some(self.unsupported(
                    format!("multiplying integers of more than {MAX_MULTIPLY_BITS} bits"),
                    inst.ty,
                ));
            }
            Mul => self.multiply_words(&a, &b),
            Shl | LShr | AShr => self.shift_words(inst.opcode, a, b[0]),
            Opcode::ICmp => return Some(self.compare_words(inst.int_predicate(), &a, &b)),
            Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem => {
                return Some(self.divide_wide(inst));
            }
            _ => return None,
        };
        Some(self.join(inst.ty, words))
    }

    /// Adds or subtracts one word, and gives the carry or borrow too.
    fn add_word(&mut self, opcode: Opcode, a: Value, b: Value) -> (Value, Value) {
        if self.is_zero(b) || opcode == Add && self.is_zero(a) {
            return (self.binary(opcode, a, b), self.bool(false));
        }
        let intrinsic =
            if opcode == Add { Intrinsic::UAddOverflow } else { Intrinsic::USubOverflow };
        let pair =
            self.intrinsic(intrinsic, self.module.types.tuple(&[Type::I64, Type::I1]), &[a, b]);
        let results = self.parts(pair);
        (results[0], results[1])
    }

    fn add_words(&mut self, opcode: Opcode, a: &[Value], b: &[Value]) -> Parts {
        if let (&[a_low, a_high], &[b_low, b_high]) = (a, b)
            && !self.is_zero(b_low)
            && (opcode == Sub || !self.is_zero(a_low))
        {
            let intrinsic = if opcode == Add { Intrinsic::WideAdd } else { Intrinsic::WideSub };
            return self.wide(intrinsic, &[a_low, a_high, b_low, b_high]);
        }
        let (mut words, mut carry) = (Parts::new(), self.zero(Type::I64));
        let last = a.len() - 1;
        for (&a, &b) in a[..last].iter().zip(b) {
            let (partial, first) = self.add_word(opcode, a, b);
            let (word, second) = self.add_word(opcode, partial, carry);
            let either = self.binary(Or, first, second);
            carry = self.cast(ZExt, either, Type::I64);
            words.push(word);
        }
        let partial = self.binary(opcode, a[last], b[last]);
        words.push(self.binary(opcode, partial, carry));
        words
    }

    /// Whether two words are one word, sign-extended.
    fn is_sign_extended(&self, words: &[Value]) -> bool {
        let &[low, high] = words else { return false };
        match (self.as_i64(low), self.as_i64(high)) {
            (Some(low), Some(high)) => high == low >> 63,
            _ => {
                self.opcode(high) == AShr
                    && self[high].arg(0) == low
                    && self.as_u64(self[high].arg(1)) == Some(63)
            }
        }
    }

    /// Long multiplication. Products with a zero word fold away.
    fn multiply_words(&mut self, a: &[Value], b: &[Value]) -> Parts {
        if self.is_sign_extended(a) && self.is_sign_extended(b) {
            return self.wide(Intrinsic::WideSMul, &[a[0], b[0]]);
        } else if let (&[a_low, a_high], &[b_low, b_high]) = (a, b) {
            let product = self.wide(Intrinsic::WideUMul, &[a_low, b_low]);
            let highs =
                [product[1], self.binary(Mul, a_low, b_high), self.binary(Mul, a_high, b_low)];
            return smallvec![product[0], self.sum(&highs)];
        }
        let mut total: Parts = smallvec![self.zero(Type::I64); a.len()];
        for (shift, &factor) in b.iter().enumerate() {
            // The low halves of the products, and then the high halves one word further up.
            for (opcode, shift) in [(Mul, shift), (Opcode::MulHighU, shift + 1)]
                .into_iter()
                .filter(|pass| pass.1 < a.len())
            {
                let row: Parts = a[..a.len() - shift]
                    .iter()
                    .map(|&word| self.binary(opcode, word, factor))
                    .collect();
                let sum = self.add_words(Add, &total[shift..], &row);
                total[shift..].copy_from_slice(&sum);
            }
        }
        total
    }

    /// Shifts within words, and then by whole words. A right shift is a left shift mirrored.
    fn shift_words(&mut self, opcode: Opcode, mut words: Parts, amount: Value) -> Parts {
        let fill = if opcode == AShr {
            self.sign_fill(words[words.len() - 1])
        } else {
            self.zero(Type::I64)
        };
        if opcode != Shl {
            words.reverse();
        }
        let bits = self.binary_int(And, amount, 63);
        if !self.is_zero(bits) {
            for index in (1..words.len()).rev() {
                words[index] = match opcode {
                    _ if self.is_zero(words[index - 1]) => {
                        self.binary(if opcode == Shl { Shl } else { LShr }, words[index], bits)
                    }
                    Shl => self.apply(Intrinsic::Fshl, &[words[index], words[index - 1], bits]),
                    _ => self.apply(Intrinsic::Fshr, &[words[index - 1], words[index], bits]),
                };
            }
            words[0] = self.binary(opcode, words[0], bits);
        }
        for distance in (0..words.len().next_power_of_two().ilog2()).map(|log| 1usize << log) {
            let bit = self.binary_int(And, amount, 64 * distance as i64);
            let moves = self.icmp_int(IntPredicate::Ne, bit, 0);
            for index in (0..words.len()).rev() {
                let moved = index.checked_sub(distance).map_or(fill, |source| words[source]);
                words[index] = self.select(moves, moved, words[index]);
            }
        }
        if opcode != Shl {
            words.reverse();
        }
        words
    }

    fn compare_words(&mut self, predicate: IntPredicate, a: &[Value], b: &[Value]) -> Value {
        use IntPredicate::*;
        if predicate.is_equality() {
            let mut differences = self.zero(Type::I64);
            for (&a, &b) in a.iter().zip(b) {
                let difference = self.binary(Xor, a, b);
                differences = self.binary(Or, differences, difference);
            }
            return self.icmp_int(predicate, differences, 0);
        }
        // A low word of `b` that is at the end of its range cannot change the outcome.
        let neutral = if let Ult | Uge = predicate.to_unsigned() { 0 } else { -1 };
        let last = a.len() - 1;
        let first =
            b[..last].iter().take_while(|&&word| self.as_i64(word) == Some(neutral)).count();
        if (first, last) == (0, 1) {
            let less =
                if predicate.is_signed() { Intrinsic::WideSLess } else { Intrinsic::WideULess };
            let operands = if let Ult | Uge = predicate.to_unsigned() { [a, b] } else { [b, a] };
            let holds = self.intrinsic(less, Type::I1, &operands.concat());
            return if let Ult | Ugt = predicate.to_unsigned() { holds } else { self.not(holds) };
        }
        let at = |index| if index == last { predicate } else { predicate.to_unsigned() };
        let mut result = self.icmp(at(first), a[first], b[first]);
        for index in first + 1..a.len() {
            let (is_tie, decided) =
                (self.icmp(Eq, a[index], b[index]), self.icmp(at(index), a[index], b[index]));
            result = self.select(is_tie, result, decided);
        }
        result
    }

    fn split_bit_operation(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        value: Value,
    ) -> Option<Value> {
        let mut words = self.parts(value);
        let count = match intrinsic {
            Intrinsic::ByteSwap | Intrinsic::BitReverse => {
                let reversed: Parts =
                    words.iter().rev().map(|&word| self.apply(intrinsic, &[word])).collect();
                return Some(self.join(ty, reversed));
            }
            Intrinsic::Ctpop => {
                let counts: Parts =
                    words.iter().map(|&word| self.apply(intrinsic, &[word])).collect();
                self.sum(&counts)
            }
            // The word nearest to where counting starts is tested last, so that it takes precedence.
            Intrinsic::Ctlz | Intrinsic::Cttz => {
                if intrinsic == Intrinsic::Cttz {
                    words.reverse();
                }
                let (mut count, is_nonzero) =
                    (self.int(Type::I64, ty.bits().into()), self.bool(true));
                for (&word, nearer) in words.iter().zip((0..words.len() as i64).rev()) {
                    let within = self.apply(intrinsic, &[word, is_nonzero]);
                    let (total, is_zero) = (
                        self.binary_int(Add, within, 64 * nearer),
                        self.icmp_int(IntPredicate::Eq, word, 0),
                    );
                    count = self.select(is_zero, count, total);
                }
                count
            }
            _ => return None,
        };
        Some(self.cast(ZExt, count, ty))
    }
}
