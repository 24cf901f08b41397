//! Integers of up to 32 bits, masks, comparisons and selects.

use smallvec::smallvec;
use wyrm_ir::Opcode::{self, *};
use wyrm_ir::{Inst, IntPredicate, Type, Value};

use super::{Parts, Selector, width_of};
use crate::encoding::{Format, Op, Operand, Reg};

/// Operands below this can be multiplied at full rate.
pub(super) const SHORT_FACTOR: u64 = 1 << 24;

fn fold(opcode: Opcode, a: Operand, b: Operand) -> Option<Operand> {
    let Operand::Constant(y) = b else { return None };
    let (x, y) = match (opcode, a, y as u32) {
        (Add | Sub | Or | Xor | Shl | LShr | AShr, _, 0) | (Mul, _, 1) | (And, _, u32::MAX) => {
            return Some(a);
        }
        (Mul | MulHighU | MulHighS | And, _, 0) | (Or, _, u32::MAX) => return Some(b),
        (_, Operand::Constant(x), y) => (x as u32, y),
        _ => return None,
    };
    Some(Operand::from(match opcode {
        Add => x.wrapping_add(y),
        Mul => x.wrapping_mul(y),
        And => x & y,
        Or => x | y,
        Xor => x ^ y,
        Shl => x.wrapping_shl(y),
        LShr => x.wrapping_shr(y),
        AShr => (x as i32).wrapping_shr(y) as u32,
        _ => return None,
    }))
}

impl Selector<'_> {
    /// One operation on two words.
    pub(super) fn operate(&mut self, opcode: Opcode, a: Operand, b: Operand) -> Operand {
        let (a, b) = if opcode.is_commutative() && a.reg().is_none() { (b, a) } else { (a, b) };
        if let Some(result) = fold(opcode, a, b) {
            return result;
        }
        let (scalar, vector) = match (opcode, b) {
            (Mul, Operand::Constant(factor)) if factor.is_power_of_two() => {
                return self.operate(Shl, a, factor.ilog2().into());
            }
            (Add, _) => (Op::s_add_i32, Op::v_add_nc_u32),
            (Sub, _) => (Op::s_sub_i32, Op::v_sub_nc_u32),
            (Mul, _) => (Op::s_mul_i32, Op::v_mul_lo_u32),
            (MulHighU, _) => (Op::s_mul_hi_u32, Op::v_mul_hi_u32),
            (MulHighS, _) => (Op::s_mul_hi_i32, Op::v_mul_hi_i32),
            (And, _) => (Op::s_and_b32, Op::v_and_b32),
            (Or, _) => (Op::s_or_b32, Op::v_or_b32),
            (Xor, _) => (Op::s_xor_b32, Op::v_xor_b32),
            (SMin, _) => (Op::s_min_i32, Op::v_min_i32),
            (SMax, _) => (Op::s_max_i32, Op::v_max_i32),
            (UMin, _) => (Op::s_min_u32, Op::v_min_u32),
            (UMax, _) => (Op::s_max_u32, Op::v_max_u32),
            (Shl, _) => (Op::s_lshl_b32, Op::v_lshlrev_b32),
            (LShr, _) => (Op::s_lshr_b32, Op::v_lshrrev_b32),
            _ => (Op::s_ashr_i32, Op::v_ashrrev_i32),
        };
        let result = match self.needs_vector(&[a, b]) {
            true if matches!(opcode, Shl | LShr | AShr) => self.emit(vector, &[b, a]),
            true => self.emit(vector, &[a, b]),
            false => self.emit(scalar, &[a, b]),
        };
        if (opcode, b) == (AShr, 31.into()) {
            self.signs.insert(result, a);
        }
        result
    }

    /// The low word of `value`, with a narrow one extended to fill it.
    pub(super) fn extended(&mut self, value: Value, is_signed: bool) -> Operand {
        let (word, bits) = (self.word(value), self.f.ty(value).bits());
        let source = &self.f[value];
        let is_filled = match source.opcode {
            Load => {
                source.is_simple_access()
                    && word.is_vector()
                    && !self.is_seen_late(value)
                    && self.loads_exactly(value, is_signed)
            }
            ZExt | LShr | UMin | UMax => !is_signed,
            SExt | AShr | SMin | SMax => is_signed,
            _ => false,
        };
        match (bits, is_signed) {
            (1, _) => self.select_words(
                word,
                if is_signed { Operand::ONES } else { 1.into() },
                Operand::ZERO,
            ),
            _ if bits >= 32 || is_filled => word,
            (_, false) => self.operate(And, word, (u32::MAX >> (32 - bits)).into()),
            _ if let Some(constant) = self.f.as_i64(value) => Operand::int(constant as i32),
            _ if self.needs_vector(&[word]) => {
                self.emit(Op::v_bfe_i32, &[word, Operand::ZERO, bits.into()])
            }
            _ => self.emit(if bits == 8 { Op::s_sext_i32_i8 } else { Op::s_sext_i32_i16 }, &[word]),
        }
    }

    pub(super) fn resize(&mut self, inst: &Inst) -> Parts {
        let (source, is_signed) = (inst.arg(0), inst.opcode == SExt);
        let mut parts = match inst.opcode {
            ZExt | SExt => smallvec![self.extended(source, is_signed)],
            _ => self.parts(source),
        };
        if inst.ty == Type::I1 {
            let bit = self.operate(And, parts[0], 1.into());
            return smallvec![self.compare_words(IntPredicate::Ne, &[bit], &[Operand::ZERO])];
        } else if is_signed && inst.ty == Type::I64 {
            parts.push(self.operate(AShr, parts[0], 31.into()));
        }
        parts.resize(width_of(inst.ty).into(), Operand::ZERO);
        parts
    }

    pub(super) fn arithmetic(&mut self, inst: &Inst) -> Parts {
        let [a, b] = inst.args();
        if matches!(inst.opcode, UDiv | SDiv | URem | SRem | FRem) {
            return self.unsupported(format_args!("`{}`", inst.opcode.name()), inst.ty);
        } else if inst.ty == Type::I64 {
            return self.wide_arithmetic(inst);
        } else if inst.ty == Type::I32
            && self.is_divergent
            && let Some(result) = self.fused(inst)
        {
            return smallvec![result];
        }
        let (x, y) = match inst.opcode {
            Shl => (self.word(a), self.extended(b, false)),
            AShr => (self.extended(a, true), self.extended(b, false)),
            LShr | UMin | UMax => (self.extended(a, false), self.extended(b, false)),
            SMin | SMax => (self.extended(a, true), self.extended(b, true)),
            _ => (self.word(a), self.word(b)),
        };
        let is_shift = |factor| matches!(factor, Operand::Constant(it) if it.is_power_of_two());
        smallvec![match inst.opcode {
            Mul if self.needs_vector(&[x, y]) && self.are_short(a, b) && !is_shift(y) =>
                self.emit(Op::v_mul_u32_u24, &[x, y]),
            opcode => self.operate(opcode, x, y),
        }]
    }

    fn are_short(&self, a: Value, b: Value) -> bool {
        self.maximum(a).max(self.maximum(b)) < SHORT_FACTOR
    }

    /// One vector instruction for `inst` and one of its operands.
    fn fused(&mut self, inst: &Inst) -> Option<Operand> {
        let sides = if inst.opcode.is_commutative() { 2 } else { 1 };
        let (op, inner, other) = (0..sides).find_map(|side| {
            let (value, other) = (inst.arg(side), inst.arg(1 - side));
            let inner = self.foldable(value).filter(|_| self.uniformity.is_divergent(value))?;
            let op = match (inst.opcode, inner.opcode) {
                (Add, Add) => Op::v_add3_u32,
                (Add, Shl) => Op::v_lshl_add_u32,
                (Add, Xor) => Op::v_xad_u32,
                (Add, Mul) if self.are_short(inner.arg(0), inner.arg(1)) => Op::v_mad_u32_u24,
                (Shl, Add) => Op::v_add_lshl_u32,
                (Or, Or) => Op::v_or3_b32,
                (Or, Shl) => Op::v_lshl_or_b32,
                (Or, And) => Op::v_and_or_b32,
                (Xor, Xor) => Op::v_xor3_b32,
                (SMin, SMin) => Op::v_min3_i32,
                (SMax, SMax) => Op::v_max3_i32,
                (UMin, UMin) => Op::v_min3_u32,
                (UMax, UMax) => Op::v_max3_u32,
                (And, LShr)
                    if self
                        .f
                        .as_u64(other)
                        .is_some_and(|mask| (mask + 1).is_power_of_two() && mask >> 31 == 0) =>
                {
                    Op::v_bfe_u32
                }
                _ => return None,
            };
            Some((op, inner, other))
        })?;
        let mut operands = [inner.arg(0), inner.arg(1), other].map(|value| self.word(value));
        if op == Op::v_bfe_u32 {
            operands[2] = self.maximum(other).count_ones().into();
        }
        Some(self.emit(op, &operands))
    }

    /// The operands of a comparison, in as few words as decide it.
    fn compared(&mut self, inst: &Inst) -> (IntPredicate, Parts, Parts) {
        let mut predicate = inst.int_predicate();
        let [mut a, mut b] = inst.args().map(|value| match self.f.ty(value).bits() {
            64 => self.parts(value),
            _ => smallvec![self.extended(value, predicate.is_signed())],
        });
        if a.len() == 2 {
            let are_unsigned = [a[1], b[1]] == [Operand::ZERO; 2];
            if are_unsigned || self.is_sign_extended(&a) && self.is_sign_extended(&b) {
                predicate = if are_unsigned { predicate.to_unsigned() } else { predicate };
                (_, _) = (a.pop(), b.pop());
            }
        }
        (predicate, a, b)
    }

    pub(super) fn compare(&mut self, inst: &Inst) -> Operand {
        let (predicate, a, b) = self.compared(inst);
        self.compare_words(predicate, &a, &b)
    }

    /// The mask of the lanes where a comparison holds.
    pub(super) fn compare_words(
        &mut self,
        predicate: IntPredicate,
        a: &[Operand],
        b: &[Operand],
    ) -> Operand {
        use IntPredicate::*;
        if !self.needs_vector(a)
            && !self.needs_vector(b)
            && self.compare_on_scalar_unit(predicate, a, b)
        {
            return self.emit(Op::s_cselect_b32, &[Operand::ONES, Operand::ZERO]);
        }
        let relation = match predicate {
            Ult | Slt => 1,
            Eq => 2,
            Ule | Sle => 3,
            Ugt | Sgt => 4,
            Ne => 5,
            Uge | Sge => 6,
        };
        let family =
            if a.len() == 2 { 0x50 } else { 0x40 } + if predicate.is_signed() { 0 } else { 8 };
        let operands = [a, b].map(|parts| self.join(parts));
        self.emit(Op::numbered(Format::Vop3, family + relation), &operands)
    }

    /// Sets the scalar condition bit, if there is an instruction for that.
    fn compare_on_scalar_unit(
        &mut self,
        predicate: IntPredicate,
        a: &[Operand],
        b: &[Operand],
    ) -> bool {
        use IntPredicate::*;
        let op = match (predicate, a.len()) {
            (Eq, 2) => Op::s_cmp_eq_u64,
            (Ne, 2) => Op::s_cmp_lg_u64,
            (_, 2) => return false,
            (Eq, _) => Op::s_cmp_eq_u32,
            (Ne, _) => Op::s_cmp_lg_u32,
            (Ult, _) => Op::s_cmp_lt_u32,
            (Ule, _) => Op::s_cmp_le_u32,
            (Ugt, _) => Op::s_cmp_gt_u32,
            (Uge, _) => Op::s_cmp_ge_u32,
            (Slt, _) => Op::s_cmp_lt_i32,
            (Sle, _) => Op::s_cmp_le_i32,
            (Sgt, _) => Op::s_cmp_gt_i32,
            (Sge, _) => Op::s_cmp_ge_i32,
        };
        let operands = [a, b].map(|parts| self.join(parts));
        self.emit(op, &operands);
        true
    }

    /// Sets the scalar condition bit to a uniform condition.
    pub(super) fn test(&mut self, condition: Value) {
        let inst = &self.f[condition];
        if inst.opcode == ICmp {
            let (predicate, a, b) = self.compared(inst);
            if self.compare_on_scalar_unit(predicate, &a, &b) {
                return;
            }
        }
        let mask = self.word(condition);
        self.test_mask(mask);
    }

    /// Sets the scalar condition bit if any active lane is in the mask.
    pub(super) fn test_mask(&mut self, mask: Operand) {
        self.emit_into(Reg::NULL, Op::s_and_b32, &[mask, Reg::EXEC.into()]);
    }

    pub(super) fn choose(&mut self, inst: &Inst) -> Parts {
        let [condition, a, b] = inst.args();
        let (mask, a, b) = (self.word(condition), self.parts(a), self.parts(b));
        if inst.ty == Type::I1 {
            return smallvec![self.choose_masks(mask, a[0], b[0])];
        }
        let is_uniform = !self.uniformity.is_divergent(condition) && !self.is_seen_late(condition);
        let is_scalar = !self.is_divergent
            || is_uniform
                && self.f.opcode(condition) == ICmp
                && !self.needs_vector(&a)
                && !self.needs_vector(&b);
        if !is_scalar {
            return a.into_iter().zip(b).map(|(a, b)| self.select_words(mask, a, b)).collect();
        }
        let [a, b]: [Parts; 2] =
            [a, b].map(|parts| parts.into_iter().map(|part| self.scalar(part)).collect());
        self.test(condition);
        a.into_iter()
            .zip(b)
            .map(|(a, b)| if a == b { a } else { self.emit(Op::s_cselect_b32, &[a, b]) })
            .collect()
    }

    fn choose_masks(&mut self, mask: Operand, a: Operand, b: Operand) -> Operand {
        match (a, b) {
            (Operand::ONES, _) => self.operate(Or, mask, b),
            (_, Operand::ZERO) => self.operate(And, mask, a),
            (_, Operand::ONES) => self.emit(Op::s_or_not1_b32, &[a, mask]),
            _ => {
                let (first, second) =
                    (self.operate(And, mask, a), self.emit(Op::s_and_not1_b32, &[b, mask]));
                self.operate(Or, first, second)
            }
        }
    }

    pub(super) fn select_words(&mut self, mask: Operand, a: Operand, b: Operand) -> Operand {
        if a == b {
            a
        } else if self.is_divergent {
            self.emit(Op::v_cndmask_b32, &[b, a, mask])
        } else {
            let operands = [a, b].map(|operand| self.scalar(operand));
            self.test_mask(mask);
            self.emit(Op::s_cselect_b32, &operands)
        }
    }
}
