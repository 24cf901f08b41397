//! Intrinsics that no GPU has: arithmetic on pairs of words, and rounding away from zero.

use wyrm_ir::FloatPredicate::Oge;
use wyrm_ir::Intrinsic::*;
use wyrm_ir::Opcode::{Add, FAdd, FSub, FpToSi, Mul, MulHighS, MulHighU, Sub, ZExt};
use wyrm_ir::*;

use crate::legalize::Legalizer;

impl Legalizer<'_> {
    pub(super) fn write_out_intrinsic(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        let which = inst.intrinsic()?;
        let is_plain_float = matches!(self.ty(*operands.first()?), Type::F32 | Type::F64);
        Some(match (which, operands) {
            (Round, &[x]) if is_plain_float => self.round_away(x),
            (LRound | LlRound | LRint | LlRint, &[x]) if is_plain_float => {
                let whole =
                    self.apply(if let LRound | LlRound = which { Round } else { Rint }, &[x]);
                self.cast(FpToSi, whole, inst.ty)
            }
            (WideUMul | WideSMul, &[a, b]) => {
                let halves = [Mul, if which == WideUMul { MulHighU } else { MulHighS }]
                    .map(|opcode| self.binary(opcode, a, b));
                self.join(inst.ty, halves)
            }
            (WideAdd | WideSub, &[a_low, a_high, b_low, b_high]) => {
                let opcode = if which == WideAdd { Add } else { Sub };
                let (low, high) =
                    (self.binary(opcode, a_low, b_low), self.binary(opcode, a_high, b_high));
                let carries =
                    self.icmp(IntPredicate::Ult, if which == WideAdd { low } else { a_low }, b_low);
                let carry = self.cast(ZExt, carries, Type::I64);
                let high = self.binary(opcode, high, carry);
                self.join(inst.ty, [low, high])
            }
            (WideULess | WideSLess, &[a_low, a_high, b_low, b_high]) => {
                let less = if which == WideULess { IntPredicate::Ult } else { IntPredicate::Slt };
                let (is_tie, by_high) =
                    (self.icmp(IntPredicate::Eq, a_high, b_high), self.icmp(less, a_high, b_high));
                let by_low = self.icmp(IntPredicate::Ult, a_low, b_low);
                self.select(is_tie, by_low, by_high)
            }
            _ => return None,
        })
    }

    fn round_away(&mut self, x: Value) -> Value {
        let (ty, whole) = (self.ty(x), self.apply(FTrunc, &[x]));
        let fraction = self.binary(FSub, x, whole);
        let fraction = self.apply(FAbs, &[fraction]);
        let (goes_on, [one, zero]) =
            (self.compare_with(Oge, fraction, 0.5), [1.0, 0.0].map(|it| self.number(ty, it)));
        let step = self.select(goes_on, one, zero);
        let step = self.apply(CopySign, &[step, x]);
        self.binary(FAdd, whole, step)
    }
}
