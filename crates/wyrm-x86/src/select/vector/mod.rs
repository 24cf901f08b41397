//! Arithmetic on vectors, from SSE2 to AVX2.
//!
//! Many operations take several instructions, so the rules here compose: each makes new registers
//! and returns the one that holds its result.

mod halves;
mod lanes;
mod shuffle;

use wyrm_codegen::Error;
use wyrm_codegen::mir::{Constraint, InstFlags, Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_ir::target::Features;
use wyrm_ir::{Block, FloatPredicate, Intrinsic, Legality, Opcode, Type, Value};

use super::build::{Extras, Sized, Source, WHOLE, immediate};
use super::float::rounding_mode;
use super::{Selector, is_wide};
use crate::encoding::Mnemonic::{self, *};
use crate::encoding::{self, Role};
use crate::op::Op;

/// The immediate of `pshufd` or `shufps` that picks these lanes.
const fn picking([a, b, c, d]: [u8; 4]) -> i64 {
    (a | b << 2 | c << 4 | d << 6) as i64
}

/// The instruction for the lanes of `ty`, from a list that starts with that for `narrowest` bits.
fn for_lanes(ty: Type, narrowest: u32, mnemonics: &[Mnemonic]) -> Option<Mnemonic> {
    mnemonics.get((ty.scalar_bits() / narrowest).checked_ilog2()? as usize).copied()
}

fn whole(operand: impl Into<Source>) -> Sized {
    (operand.into(), WHOLE)
}

impl Selector<'_> {
    pub(super) fn vector(&mut self, value: Value) -> Result<(), Error> {
        let inst = &self.f[value];
        let works_on = if inst.ty.is_vector() { inst.ty } else { self.f.ty(inst.arg(0)) };
        self.vector_size = if is_wide(works_on) { 32 } else { 16 };
        let computed = match inst.opcode {
            Opcode::Shuffle if is_wide(inst.ty) && self.f.is_zero(inst.arg(2)) => {
                self.broadcast(inst)
            }
            Opcode::Shuffle
                if is_wide(inst.ty) && Legality::shuffle_of_each_half(self.f, inst).is_none() =>
            {
                self.shuffle_across_halves(inst)
            }
            Opcode::ExtractElement => Some(self.extract_lane(inst)),
            Opcode::InsertElement => Some(self.insert_lane(inst)),
            Opcode::Shuffle => Some(self.select_shuffle(value)),
            Opcode::SiToFp => Some(self.unary(Cvtdq2ps, inst.arg(0))),
            Opcode::FpToSi => Some(self.unary(Cvttps2dq, inst.arg(0))),
            Opcode::Intrinsic => self.vector_intrinsic(value),
            Opcode::Shl | Opcode::LShr | Opcode::AShr => self.shift_lanes(value),
            _ => self.vector_arithmetic(value),
        };
        let computed = computed.ok_or_else(|| self.cannot_select(value))?;
        let result = self.vreg(value);
        if !self.redirect_result(computed, result) {
            let operands =
                [Operand::write(result).with(Constraint::Reuse(1)), Operand::read(computed)];
            self.add(Op::Receive, &operands, InstFlags::empty());
        }
        Ok(())
    }

    /// Emits an instruction whose result is a new vector register, whether that replaces the first
    /// of `args` or is an operand of its own.
    fn compute(&mut self, mnemonic: Mnemonic, args: &[Sized]) -> VReg {
        if encoding::roles(mnemonic, args.len()).first() == Some(&Role::ReadWrite) {
            return self.modified(mnemonic, Class::Vector, args);
        }
        let result = self.temporary(Class::Vector);
        self.emit(mnemonic, &[&[whole(result)], args].concat());
        result
    }

    fn combine(&mut self, mnemonic: Mnemonic, a: VReg, b: impl Into<Source>) -> VReg {
        self.compute(mnemonic, &[whole(a), whole(b)])
    }

    fn with_byte(&mut self, mnemonic: Mnemonic, a: VReg, byte: i64) -> VReg {
        self.compute(mnemonic, &[whole(a), immediate(byte)])
    }

    fn vector_source(&mut self, value: Value) -> Source {
        let is_pooled = self.vector_size == 16
            && self.f.opcode(value) == Opcode::Composite
            && self.constant_bits(value) != u128::MAX;
        if is_pooled && self.hoisting_point() == Block::NONE {
            return self.pooled(self.constant_bits(value), 16).into();
        }
        self.reg_or_memory(value, self.vector_size)
    }

    fn unary(&mut self, mnemonic: Mnemonic, operand: Value) -> VReg {
        let source = self.vector_source(operand);
        self.compute(mnemonic, &[whole(source)])
    }

    fn binary(&mut self, mnemonic: Mnemonic, operands: [Value; 2], commutes: bool) -> VReg {
        let [a, b] =
            if commutes { self.foldable_last(operands, self.vector_size) } else { operands };
        let (args, result) =
            ([whole(self.reg(a)), whole(self.vector_source(b))], self.temporary(Class::Vector));
        self.emit_with(
            mnemonic,
            &args,
            Extras { result: Some(result), commutes, ..Extras::default() },
        );
        result
    }

    fn vector_arithmetic(&mut self, value: Value) -> Option<VReg> {
        let inst = &self.f[value];
        let (ty, [a, b]) = (inst.ty, inst.opcode.is_binary().then(|| inst.args())?);
        let mnemonic = match inst.opcode {
            Opcode::And if let Some(inverted) = self.complement(a) => {
                return Some(self.binary(Pandn, [inverted, b], false));
            }
            Opcode::And if let Some(inverted) = self.complement(b) => {
                return Some(self.binary(Pandn, [inverted, a], false));
            }
            Opcode::And => Pand,
            Opcode::Or => Por,
            Opcode::Xor => Pxor,
            Opcode::Add => for_lanes(ty, 8, &[Paddb, Paddw, Paddd, Paddq])?,
            Opcode::Sub => for_lanes(ty, 8, &[Psubb, Psubw, Psubd, Psubq])?,
            Opcode::Mul if ty.scalar() == Type::I64 => {
                return Some(self.multiply_quadwords([a, b]));
            }
            Opcode::Mul if ty.scalar() == Type::I32 && !self.has(Features::SSE4_1) => {
                return Some(self.multiply_doublewords([a, b]));
            }
            Opcode::Mul => for_lanes(ty, 16, &[Pmullw, Pmulld])?,
            Opcode::SMin => for_lanes(ty, 8, &[Pminsb, Pminsw, Pminsd])?,
            Opcode::SMax => for_lanes(ty, 8, &[Pmaxsb, Pmaxsw, Pmaxsd])?,
            Opcode::UMin => for_lanes(ty, 8, &[Pminub, Pminuw, Pminud])?,
            Opcode::UMax => for_lanes(ty, 8, &[Pmaxub, Pmaxuw, Pmaxud])?,
            Opcode::FAdd => for_lanes(ty, 32, &[Addps, Addpd])?,
            Opcode::FSub => for_lanes(ty, 32, &[Subps, Subpd])?,
            Opcode::FMul => for_lanes(ty, 32, &[Mulps, Mulpd])?,
            Opcode::FDiv => for_lanes(ty, 32, &[Divps, Divpd])?,
            _ => return None,
        };
        Some(self.binary(mnemonic, [a, b], inst.opcode.is_commutative()))
    }

    /// `x`, if `value` is `!x`.
    fn complement(&self, value: Value) -> Option<Value> {
        let inst = &self.f[value];
        (inst.opcode == Opcode::Xor && self.f.as_splat_int(inst.arg(1))?.is_all_ones())
            .then(|| inst.arg(0))
    }

    /// `pmuludq` multiplies the even lanes, so the odd ones are moved there for a second go.
    fn multiply_doublewords(&mut self, operands: [Value; 2]) -> VReg {
        let even = operands.map(|operand| self.reg(operand));
        let odd = even.map(|operand| self.with_byte(Pshufd, operand, picking([1, 1, 3, 3])));
        let [even, odd] = [even, odd].map(|[a, b]| {
            let products = self.combine(Pmuludq, a, b);
            self.with_byte(Pshufd, products, picking([0, 2, 2, 3]))
        });
        self.combine(Punpckldq, even, odd)
    }

    /// Long multiplication in halves, leaving out those that are known to be zero.
    fn multiply_quadwords(&mut self, operands: [Value; 2]) -> VReg {
        let narrow = operands.map(|operand| self.low_halves(operand));
        let [a, b] = [0, 1].map(|index| self.reg(narrow[index].unwrap_or(operands[index])));
        let mut product = self.combine(Pmuludq, a, b);
        for (wide, other) in [(a, b), (b, a)]
            .into_iter()
            .zip(narrow)
            .filter_map(|(pair, narrow)| narrow.is_none().then_some(pair))
        {
            let high = self.with_byte(Psrlq, wide, 32);
            let partial = self.combine(Pmuludq, high, other);
            let placed = self.with_byte(Psllq, partial, 32);
            product = self.combine(Paddq, product, placed);
        }
        product
    }

    /// If the upper half of each lane is zero, a value with the same lower halves.
    fn low_halves(&self, value: Value) -> Option<Value> {
        let inst = &self.f[value];
        let constant = |value| self.f.as_splat_int(value).map(|int| int.unsigned());
        match inst.opcode {
            Opcode::And if constant(inst.arg(1)) == Some(0xffff_ffff) => Some(inst.arg(0)),
            Opcode::LShr => (constant(inst.arg(1))? >= 32).then_some(value),
            _ => (constant(value)? >> 32 == 0).then_some(value),
        }
    }

    fn shift_lanes(&mut self, value: Value) -> Option<VReg> {
        let inst = &self.f[value];
        let mnemonics: &[_] = match inst.opcode {
            Opcode::Shl => &[Psllw, Pslld, Psllq],
            Opcode::LShr => &[Psrlw, Psrld, Psrlq],
            _ => &[Psraw, Psrad],
        };
        let Some(amount) = self.f.splat_source(inst.arg(1)) else {
            return self.shift_each_lane(inst);
        };
        let mnemonic = for_lanes(inst.ty, 16, mnemonics)?;
        let args = [whole(self.reg(inst.arg(0))), self.shift_amount(amount)];
        Some(self.compute(mnemonic, &args))
    }

    /// A scalar as the amount of a vector shift, which is not taken modulo the width.
    pub(super) fn shift_amount(&mut self, amount: Value) -> Sized {
        if let Some(amount) = self.f.as_u64(amount) {
            return immediate(amount.min(255) as i64);
        }
        let amount = self.widened(amount, false);
        let count = (self.temporary(Class::Vector).into(), 16);
        self.emit(Movd, &[count, (amount.into(), 4)]);
        count
    }

    fn vector_intrinsic(&mut self, value: Value) -> Option<VReg> {
        let inst = &self.f[value];
        let (a, ty) = (inst.arg(0), self.f.ty(inst.arg(0)));
        let is_quadword = ty.scalar_bits() == 64;
        let (mnemonics, commutes): (&[_], _) = match inst.intrinsic()? {
            Intrinsic::Sqrt => return Some(self.unary(for_lanes(ty, 32, &[Sqrtps, Sqrtpd])?, a)),
            Intrinsic::JoinHalves => return Some(self.join_halves(inst.args())),
            Intrinsic::PickHalf => return Some(self.pick_half(inst)),
            extension @ (Intrinsic::LanesSExt | Intrinsic::LanesZExt) => {
                return self.extend_lanes(inst, extension == Intrinsic::LanesSExt);
            }
            Intrinsic::Fma | Intrinsic::FMulAdd => {
                let fused = for_lanes(ty, 32, &[Vfmadd231ps, Vfmadd231pd])?;
                let args = self.fused_operands(inst.args(), self.vector_size);
                return Some(self.compute(fused, &args));
            }
            rounding if let Some(mode) = rounding_mode(rounding) => {
                let operand = self.reg(a);
                return Some(self.with_byte(
                    for_lanes(ty, 32, &[Roundps, Roundpd])?,
                    operand,
                    mode,
                ));
            }
            Intrinsic::Abs => {
                return Some(self.unary(for_lanes(ty, 8, &[Pabsb, Pabsw, Pabsd])?, a));
            }
            Intrinsic::SignMask => {
                // A test for negative lanes leaves their signs as they were.
                let test = &self.f[a];
                let is_sign_test = test.intrinsic() == Some(Intrinsic::LanesGreater)
                    && self.f.is_zero(test.arg(0));
                let vector = self.reg(if is_sign_test { test.arg(1) } else { a });
                let signs = self.temporary(Class::Int);
                self.emit(
                    for_lanes(ty, 32, &[Movmskps, Movmskpd]).unwrap_or(Pmovmskb),
                    &[(signs.into(), 4), whole(vector)],
                );
                return Some(signs);
            }
            Intrinsic::LanesCompare => {
                let predicate = *FloatPredicate::ALL.get(self.f.as_u64(inst.arg(2))? as usize)?;
                return self.compare_float_lanes(
                    for_lanes(ty, 32, &[Cmpps, Cmppd])?,
                    predicate,
                    inst.args(),
                );
            }
            Intrinsic::LanesEqual if is_quadword && !self.has(Features::SSE4_1) => {
                let halves = self.binary(Pcmpeqd, inst.args(), true);
                let swapped = self.with_byte(Pshufd, halves, picking([1, 0, 3, 2]));
                return Some(self.combine(Pand, halves, swapped));
            }
            Intrinsic::LanesGreater if is_quadword && !self.has(Features::SSE4_2) => {
                return Some(self.compare_quadwords(inst.args()));
            }
            Intrinsic::LanesEqual => (&[Pcmpeqb, Pcmpeqw, Pcmpeqd, Pcmpeqq], true),
            Intrinsic::LanesGreater => (&[Pcmpgtb, Pcmpgtw, Pcmpgtd, Pcmpgtq], false),
            Intrinsic::SAddSat => (&[Paddsb, Paddsw], true),
            Intrinsic::UAddSat => (&[Paddusb, Paddusw], true),
            Intrinsic::SSubSat => (&[Psubsb, Psubsw], false),
            Intrinsic::USubSat => (&[Psubusb, Psubusw], false),
            _ => return None,
        };
        Some(self.binary(for_lanes(ty, 8, mnemonics)?, inst.args(), commutes))
    }

    /// `a > b` if its upper half is, or if those are equal and `b - a` borrows from them.
    fn compare_quadwords(&mut self, [a, b]: [Value; 2]) -> VReg {
        let upper = if self.f.is_zero(a) {
            let negative = self.reg(b);
            self.with_byte(Psrad, negative, 31)
        } else {
            let (a, b) = (self.reg(a), self.reg(b));
            let (difference, equal) = (self.combine(Psubq, b, a), self.combine(Pcmpeqd, a, b));
            let (borrows, greater) =
                (self.combine(Pand, difference, equal), self.combine(Pcmpgtd, a, b));
            self.combine(Por, borrows, greater)
        };
        self.with_byte(Pshufd, upper, picking([1, 1, 3, 3]))
    }

    fn compare_float_lanes(
        &mut self,
        mnemonic: Mnemonic,
        predicate: FloatPredicate,
        [a, b]: [Value; 2],
    ) -> Option<VReg> {
        use FloatPredicate::*;
        let (join, parts) = match predicate {
            Ogt | Oge | Ult | Ule => {
                return self.compare_float_lanes(mnemonic, predicate.swapped(), [b, a]);
            }
            One => (Andps, [Une, Ord]),
            Ueq => (Orps, [Oeq, Uno]),
            _ => {
                let code = [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord]
                    .iter()
                    .position(|&known| known == predicate)?;
                let args = [whole(self.reg(a)), whole(self.reg(b)), immediate(code as i64)];
                return Some(self.compute(mnemonic, &args));
            }
        };
        let [first, second] =
            parts.map(|predicate| self.compare_float_lanes(mnemonic, predicate, [a, b]));
        Some(self.combine(join, first?, second?))
    }
}
