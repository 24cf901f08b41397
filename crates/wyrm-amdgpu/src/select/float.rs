//! Floats. Negations, absolute values and extensions from `half` fold into their users.

use smallvec::{SmallVec, smallvec};
use wyrm_ir::Opcode::*;
use wyrm_ir::{Flags, FloatPredicate, Inst, Intrinsic, Type, Value};

use super::build::split;
use super::{Parts, Selector, width_of};
use crate::encoding::{Format, Modifiers, Op, Operand, Reg};

/// An operand, and what an instruction does to it first.
#[derive(Clone, Copy)]
pub(super) struct Source {
    operand: Operand,
    is_negated: bool,
    is_absolute: bool,
    is_half: bool,
}

impl From<Operand> for Source {
    fn from(operand: Operand) -> Self {
        Self { operand, is_negated: false, is_absolute: false, is_half: false }
    }
}

impl std::ops::Neg for Source {
    type Output = Self;

    fn neg(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }
}

/// The operation for `ty`, among those for `half`, `float` and `double`.
pub(super) fn by_type(ty: Type, ops: [Op; 3]) -> Op {
    ops[(ty.bits() / 32) as usize]
}

const FMA: [Op; 3] = [Op::v_fma_f16, Op::v_fma_f32, Op::v_fma_f64];
const MULTIPLY: [Op; 3] = [Op::v_mul_f16, Op::v_mul_f32, Op::v_mul_f64];

fn is_fma(inst: &Inst) -> bool {
    matches!(inst.intrinsic(), Some(Intrinsic::Fma | Intrinsic::FMulAdd))
}

impl Selector<'_> {
    pub(super) fn source(&mut self, value: Value) -> Source {
        self.mixed_source(value, false)
    }

    fn mixed_source(&mut self, mut value: Value, may_be_half: bool) -> Source {
        let mut source = Source::from(Operand::Off);
        loop {
            let inst = &self.f[value];
            match inst.opcode {
                FNeg => source.is_negated ^= !source.is_absolute,
                FpExt
                    if may_be_half
                        && self.f.ty(inst.arg(0)) == Type::HALF
                        && !self.f.is_constant(inst.arg(0)) =>
                {
                    source.is_half = true
                }
                _ if inst.intrinsic() == Some(Intrinsic::FAbs) => source.is_absolute = true,
                _ => return Source { operand: self.whole(value), ..source },
            }
            value = inst.arg(0);
        }
    }

    pub(super) fn compute(&mut self, op: Op, sources: &[Source]) -> Operand {
        let mask = |has: fn(&Source) -> bool| {
            sources.iter().zip(0..).map(|(it, index)| u8::from(has(it)) << index).sum()
        };
        let (negated, absolute, halves) =
            (mask(|it| it.is_negated), mask(|it| it.is_absolute), mask(|it| it.is_half));
        let operands: SmallVec<[Operand; 3]> =
            sources.iter().map(|source| source.operand).collect();
        let op = if halves == 0 { op } else { Op::v_fma_mix_f32 };
        self.emit_with(
            op,
            &operands,
            Modifiers { negated, absolute, halves, ..Modifiers::default() },
        )
    }

    /// Applies `op` to values, of which any that is an integer is taken as it is.
    pub(super) fn apply(&mut self, op: Op, values: &[Value]) -> Parts {
        let source = |&value: &Value| match self.f.ty(value).is_float() {
            true => self.mixed_source(value, op == Op::v_fma_f32),
            false => self.extended(value, true).into(),
        };
        let sources: SmallVec<[Source; 3]> = values.iter().map(source).collect();
        split(self.compute(op, &sources), op.row().slots[0].width())
    }

    pub(super) fn fma(&mut self, inst: &Inst) -> Parts {
        self.apply(by_type(inst.ty, FMA), &inst.args::<3>())
    }

    pub(super) fn float(&mut self, inst: &Inst) -> Parts {
        let (ty, operands) = (self.f.ty(inst.arg(0)), self.f.operands_of(inst));
        let result = match inst.opcode {
            FAdd | FSub if let Some(result) = self.contract(inst) => result,
            FSub if ty == Type::F64 => {
                let [a, b] = inst.args().map(|value| self.source(value));
                self.compute(Op::v_add_f64, &[a, -b])
            }
            FAdd => {
                return self
                    .apply(by_type(ty, [Op::v_add_f16, Op::v_add_f32, Op::v_add_f64]), operands);
            }
            FSub => {
                return self
                    .apply(if ty == Type::HALF { Op::v_sub_f16 } else { Op::v_sub_f32 }, operands);
            }
            FMul => return self.apply(by_type(ty, MULTIPLY), operands),
            FNeg => {
                return self.change_sign(operands[0], |this, word, sign| {
                    this.operate(Xor, word, sign.into())
                });
            }
            FDiv => self.divide(ty, inst.args()),
            _ => return self.compare_floats(inst.float_predicate(), ty, operands),
        };
        split(result, width_of(ty))
    }

    /// `change` gets the word that holds the sign, and the sign's bit.
    pub(super) fn change_sign(
        &mut self,
        value: Value,
        change: impl FnOnce(&mut Self, Operand, u32) -> Operand,
    ) -> Parts {
        let (mut parts, bits) = (self.parts(value), self.f.ty(value).bits());
        let last = parts.len() - 1;
        parts[last] = change(self, parts[last], 1 << ((bits - 1) % 32));
        parts
    }

    /// `a * b + x` becomes one operation. If the sum may be regrouped, so that `x` is added first,
    /// the product can also be at the end of a chain of `fma`s that nothing else uses.
    fn contract(&mut self, sum: &Inst) -> Option<Operand> {
        let allows = |inst: &Inst, flags| inst.flags & (flags | Flags::STRICT_FP) == flags;
        let regroups = sum.opcode == FAdd && allows(sum, Flags::REASSOC);
        let chain = |side: usize| {
            let mut links = SmallVec::<[Inst; 4]>::from_slice(&[self.foldable(sum.arg(side))?]);
            while let Some(link) =
                links.last().filter(|link| regroups && is_fma(link) && allows(link, Flags::REASSOC))
            {
                links.push(self.foldable(link.arg(2))?);
            }
            links
                .last()
                .is_some_and(|end| end.opcode == FMul && allows(end, Flags::CONTRACT))
                .then_some((side, links))
        };
        let (side, links) = (0..2).filter(|_| allows(sum, Flags::CONTRACT)).find_map(chain)?;
        let (op, is_single) = (by_type(sum.ty, FMA), sum.ty == Type::F32);
        let mut total = self.mixed_source(sum.arg(1 - side), is_single);
        for link in links.iter().rev() {
            let [a, b] = link.args().map(|value| self.mixed_source(value, is_single));
            let sources = match (sum.opcode, side) {
                (FSub, 0) => [a, b, -total],
                (FSub, _) => [-a, b, total],
                _ => [a, b, total],
            };
            total = self.compute(op, &sources).into();
        }
        Some(total.operand)
    }

    /// The correctly rounded quotient: Newton's method on operands that the hardware scales out of
    /// harm's way, after which it also fixes the special cases.
    fn divide(&mut self, ty: Type, operands: [Value; 2]) -> Operand {
        let (ops, one) = match ty {
            Type::F32 => (
                [Op::v_div_scale_f32, Op::v_rcp_f32, Op::v_div_fmas_f32, Op::v_div_fixup_f32],
                1f32.to_bits().into(),
            ),
            _ => (
                [Op::v_div_scale_f64, Op::v_rcp_f64, Op::v_div_fmas_f64, Op::v_div_fixup_f64],
                1f64.to_bits(),
            ),
        };
        let ([scale, reciprocal, last_step, fix_up], one) =
            (ops, Source::from(Operand::Constant(one)));
        let [a, b] = operands.map(|value| self.whole(value));
        let fma = |this: &mut Self, sources: [Source; 3]| {
            Source::from(this.compute(by_type(ty, FMA), &sources))
        };
        let divisor = Source::from(self.emit(scale, &[b, b, a]));
        let mut inverse = Source::from(self.compute(reciprocal, &[divisor]));
        let mut scaling = self.make(scale, &[a, b, a]);
        scaling.operands[1] = Reg::VCC.into();
        self.push(scaling);
        let dividend = Source::from(scaling.operands[0]);
        for _ in 0..width_of(ty) {
            let error = fma(self, [-divisor, inverse, one]);
            inverse = fma(self, [error, inverse, inverse]);
        }
        let mut quotient = Source::from(self.compute(by_type(ty, MULTIPLY), &[dividend, inverse]));
        let mut remainder = fma(self, [-divisor, quotient, dividend]);
        if ty == Type::F32 {
            quotient = fma(self, [remainder, inverse, quotient]);
            remainder = fma(self, [-divisor, quotient, dividend]);
        }
        let quotient = self.compute(last_step, &[remainder, inverse, quotient]);
        self.emit(fix_up, &[quotient, b, a])
    }

    fn compare_floats(&mut self, predicate: FloatPredicate, ty: Type, operands: &[Value]) -> Parts {
        use FloatPredicate::*;
        const BY_OPCODE: [FloatPredicate; 14] =
            [Olt, Oeq, Ole, Ogt, One, Oge, Ord, Uno, Ult, Ueq, Ule, Ugt, Une, Uge];
        match BY_OPCODE.iter().position(|&it| it == predicate) {
            Some(index) => self.apply(
                Op::numbered(Format::Vop3, (ty.bits() / 32 * 16) as u16 + 1 + index as u16),
                operands,
            ),
            None => smallvec![if predicate == False { Operand::ZERO } else { Operand::ONES }],
        }
    }

    pub(super) fn convert(&mut self, inst: &Inst) -> Parts {
        let (from, to) = (self.f.ty(inst.arg(0)), inst.ty);
        let op = match (inst.opcode, from, to) {
            (FpExt, Type::HALF, Type::F32) => Op::v_cvt_f32_f16,
            (FpExt, Type::F32, Type::F64) => Op::v_cvt_f64_f32,
            (FpTrunc, Type::F32, Type::HALF) => Op::v_cvt_f16_f32,
            (FpTrunc, Type::F64, Type::F32) => Op::v_cvt_f32_f64,
            (FpToSi, Type::F32, Type::I32) => Op::v_cvt_i32_f32,
            (FpToUi, Type::F32, Type::I32) => Op::v_cvt_u32_f32,
            (FpToSi, Type::F64, Type::I32) => Op::v_cvt_i32_f64,
            (FpToUi, Type::F64, Type::I32) => Op::v_cvt_u32_f64,
            (SiToFp, Type::I32, Type::F32) => Op::v_cvt_f32_i32,
            (UiToFp, Type::I32, Type::F32) => Op::v_cvt_f32_u32,
            (SiToFp, Type::I32, Type::F64) => Op::v_cvt_f64_i32,
            (UiToFp, Type::I32, Type::F64) => Op::v_cvt_f64_u32,
            _ => return self.unsupported(format_args!("converting `{from}` to `{to}`"), to),
        };
        self.apply(op, &[inst.arg(0)])
    }
}
