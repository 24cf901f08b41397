//! Operations on vectors, which all have 128 bits. A size is that of a lane.

use wyrm_codegen::Error;
use wyrm_codegen::lanes::uniform_shift;
use wyrm_codegen::mir::VReg;
use wyrm_ir::{FloatPredicate, Intrinsic, Opcode, Value};

use super::build::{Arg, args};
use super::float::direct_forms;
use super::{Selector, size_of_type};
use crate::encoding::{Form, HALF, lane_of};

/// The form that combines all lanes of this size as the intrinsic does.
fn reduction(intrinsic: Intrinsic, size: u8) -> Option<Form> {
    Some(match intrinsic {
        Intrinsic::ReduceAdd if size == 3 => Form::Addp,
        Intrinsic::ReduceAdd => Form::Addv,
        Intrinsic::ReduceSMin => Form::Sminv,
        Intrinsic::ReduceSMax => Form::Smaxv,
        Intrinsic::ReduceUMin => Form::Uminv,
        Intrinsic::ReduceUMax => Form::Umaxv,
        _ => return None,
    })
}

impl Selector<'_> {
    pub(super) fn vector(&mut self, value: Value) -> Result<(), Error> {
        use Opcode::*;
        let inst = &self.f[value];
        let first = *self.f.operands(value).first().ok_or_else(|| self.cannot_select(value))?;
        let size = size_of_type(self.f.ty(first).scalar());
        match (inst.opcode, inst.intrinsic()) {
            (Add | Sub | Mul, _) if self.try_arithmetic(value, size).is_some() => {}
            (And | Or | Xor, _) if self.try_logic(value).is_some() => {}
            (And | Or | Xor, _) if let Some(form) = self.direct_form(value) => {
                self.apply(value, form, 0)
            }
            _ if let Some(form) = self.direct_form(value) => self.apply(value, form, size),
            (Shl | LShr | AShr, _) => self.shift_lanes(value, size),
            (ExtractElement, _) => self.extract_lane(value, size),
            (InsertElement, _) => self.insert_lane(value, size),
            (Shuffle, _) => self.shuffle(value, size),
            (_, Some(wyrm_ir::Intrinsic::Fma | wyrm_ir::Intrinsic::FMulAdd)) => {
                self.multiply_and_add(value, size)
            }
            (_, Some(intrinsic)) => return self.vector_intrinsic(value, intrinsic, size),
            _ => return Err(self.cannot_select(value)),
        }
        Ok(())
    }

    fn direct_form(&self, value: Value) -> Option<Form> {
        use Form::*;
        Some(match self.f.opcode(value) {
            Opcode::Add => AddV,
            Opcode::Sub => SubV,
            Opcode::Mul => MulV,
            Opcode::And => AndV,
            Opcode::Or => OrrV,
            Opcode::Xor => EorV,
            Opcode::SMin => SminV,
            Opcode::SMax => SmaxV,
            Opcode::UMin => UminV,
            Opcode::UMax => UmaxV,
            Opcode::FAdd => FaddV,
            Opcode::FSub => FsubV,
            Opcode::FMul => FmulV,
            Opcode::FDiv => FdivV,
            Opcode::FNeg => FnegV,
            Opcode::SiToFp => ScvtfV,
            Opcode::UiToFp => UcvtfV,
            Opcode::FpToSi => FcvtzsV,
            Opcode::FpToUi => FcvtzuV,
            _ => match self.f[value].intrinsic()? {
                Intrinsic::LanesEqual => CmeqV,
                Intrinsic::LanesGreater => CmgtV,
                Intrinsic::BitReverse => RbitV,
                Intrinsic::SAddSat => SqaddV,
                Intrinsic::UAddSat => UqaddV,
                Intrinsic::SSubSat => SqsubV,
                Intrinsic::USubSat => UqsubV,
                other => direct_forms(other)?[1],
            },
        })
    }

    fn vector_intrinsic(
        &mut self,
        value: Value,
        intrinsic: Intrinsic,
        size: u8,
    ) -> Result<(), Error> {
        let operands = self.f.operands(value);
        let x = self.reg(operands[0]);
        let result = match intrinsic {
            Intrinsic::Abs => self.simd(Form::AbsV, size, args![x]),
            Intrinsic::Ctlz => self.simd(Form::ClzV, size, args![x]),
            Intrinsic::Ctpop => {
                let counts = self.simd(Form::CntV, 0, args![x]);
                (0..size).fold(counts, |it, size| self.simd(Form::UaddlpV, size, args![it]))
            }
            Intrinsic::LanesDotProduct => {
                let (y, result) = (self.reg(operands[1]), self.vreg(value));
                let low = self.simd(Form::SmullV, size | HALF, args![x, y]);
                self.modify([result, low], Form::SmlalV, size, args![x, y]);
                return Ok(());
            }
            Intrinsic::LanesDistance => {
                let y = self.reg(operands[1]);
                let distances = self.simd(Form::UabdV, size, args![x, y]);
                self.simd(Form::Uaddlv, size, args![distances])
            }
            _ if let Some(form) = reduction(intrinsic, size) => {
                let total = self.simd(form, size, args![x]);
                self.int(Form::Umov, size, args![total, 0])
            }
            Intrinsic::LanesSExt | Intrinsic::LanesZExt => {
                let form =
                    if intrinsic == Intrinsic::LanesSExt { Form::SshllV } else { Form::UshllV };
                (size..size_of_type(self.f.ty(value).scalar()))
                    .fold(x, |x, size| self.simd(form, size | HALF, args![x, 0]))
            }
            Intrinsic::LanesCompare => {
                let (y, predicate) =
                    (self.reg(operands[1]), self.f.as_u64(operands[2]).unwrap_or(0));
                self.compare_lanes(FloatPredicate::ALL[predicate as usize], size, [x, y])
            }
            Intrinsic::SignMask => self.sign_mask(x, size),
            _ => return Err(self.cannot_select(value)),
        };
        self.finish_as(value, result);
        Ok(())
    }

    fn multiply_and_add(&mut self, value: Value, size: u8) {
        let [mut a, mut b, sum] = self.f[value].args();
        let lane_of_splat = |it: Value| self.f.splat_source(it).filter(|_| !self.f.is_constant(it));
        if lane_of_splat(a).is_some() {
            (a, b) = (b, a);
        }
        let is_negated = self.f.opcode(a) == Opcode::FNeg;
        let (forms, b) = match lane_of_splat(b) {
            Some(scalar) => {
                ([Form::FmlaLane, Form::FmlsLane], self.as_lane(scalar).unwrap_or((scalar, 0)))
            }
            None => ([Form::FmlaV, Form::FmlsV], (b, 0)),
        };
        let a = self.reg(if is_negated { self.f[a].arg(0) } else { a });
        let (b, registers) =
            (Arg::Read(self.reg(b.0), lane_of(b.1 as u32)), [self.vreg(value), self.reg(sum)]);
        self.modify(registers, forms[usize::from(is_negated)], size, args![a, b]);
    }

    fn compare_lanes(&mut self, predicate: FloatPredicate, size: u8, [a, b]: [VReg; 2]) -> VReg {
        use FloatPredicate::*;
        match predicate {
            False => self.simd(Form::MoviMask, 3, args![0]),
            Oeq => self.simd(Form::FcmeqV, size, args![a, b]),
            Ogt => self.simd(Form::FcmgtV, size, args![a, b]),
            Oge => self.simd(Form::FcmgeV, size, args![a, b]),
            Olt | Ole => self.compare_lanes(predicate.swapped(), size, [b, a]),
            One | Ord => {
                let sides = [Olt, if predicate == One { Ogt } else { Oge }];
                let sides = sides.map(|it| self.compare_lanes(it, size, [a, b]).into());
                self.simd(Form::OrrV, 0, sides)
            }
            _ => {
                let opposite = self.compare_lanes(predicate.negated(), size, [a, b]);
                self.simd(Form::MvnV, 0, args![opposite])
            }
        }
    }

    /// Gives each negative lane its own bit, and adds the lanes up, eight at most.
    fn sign_mask(&mut self, x: VReg, size: u8) -> VReg {
        let weights = (0..16 >> size).map(|lane| 1u128 << (lane % 8) << ((8 * lane) << size)).sum();
        let (signs, weights) =
            (self.simd(Form::CmltV, size, args![x]), self.vector_constant(weights));
        let bits = self.simd(Form::AndV, 0, args![signs, weights]);
        let sum = (size.max(1)..4).fold(bits, |it, _| self.simd(Form::AddpV, size, args![it, it]));
        self.int(Form::Umov, 1, args![sum, 0])
    }

    fn shift_lanes(&mut self, value: Value, size: u8) {
        let ([x, amounts], opcode) = (self.f[value].args(), self.f.opcode(value));
        let x = self.reg(x);
        let [by_constant, by_lanes] = match opcode {
            Opcode::Shl => [Form::ShlV, Form::UshlV],
            Opcode::LShr => [Form::UshrV, Form::UshlV],
            _ => [Form::SshrV, Form::SshlV],
        };
        if let Some(amount) = uniform_shift(self.f, value) {
            return self.define(value, by_constant, size, args![x, amount as i32]);
        }
        let amounts = self.reg(amounts);
        let left = if opcode == Opcode::Shl {
            amounts
        } else {
            self.simd(Form::NegV, size, args![amounts])
        };
        self.define(value, by_lanes, size, args![x, left]);
    }

    /// If the lanes of `value` are those of half of another vector, extended to twice their size:
    /// as [`Self::as_widening`].
    fn as_widened(&self, value: Value) -> Option<(Value, bool, u8)> {
        let (inst, narrow) =
            (&self.f[value], size_of_type(self.f.ty(value).scalar()).checked_sub(1)?);
        let is_signed = match inst.intrinsic() {
            _ if inst.opcode == Opcode::BitCast => return self.as_widening(inst.arg(0), narrow),
            Some(Intrinsic::LanesSExt) => true,
            Some(Intrinsic::LanesZExt) => false,
            _ => return None,
        };
        (self.f.ty(inst.arg(0)).scalar_bits() == 8 << narrow)
            .then(|| (inst.arg(0), is_signed, narrow | HALF))
    }

    /// If both operands are widened alike: the narrow ones, whether they are signed, and their size.
    fn as_long(&self, value: Value) -> Option<([Value; 2], bool, u8)> {
        let [a, b] = self.f[value].args().map(|it| self.as_widened(it));
        let ((a, is_signed, size), b) = (a?, b?);
        ((b.1, b.2) == (is_signed, size)).then_some(([a, b.0], is_signed, size))
    }

    /// If one instruction can add `term` to a vector: its form, its size and its other arguments.
    fn as_accumulation(
        &mut self,
        term: Value,
        size: u8,
        is_sum: bool,
    ) -> Option<(Form, u8, [Arg; 2])> {
        let opcode = Some(self.f.opcode(term)).filter(|&it| self.can_fold(term, it))?;
        let (form, size, factors) = match opcode {
            Opcode::Mul if is_sum && let Some((factors, is_signed, size)) = self.as_long(term) => {
                (if is_signed { Form::SmlalV } else { Form::UmlalV }, size, factors)
            }
            Opcode::Mul => {
                (if is_sum { Form::MlaV } else { Form::MlsV }, size, self.f[term].args())
            }
            Opcode::LShr | Opcode::AShr
                if is_sum && let Some(amount) = uniform_shift(self.f, term) =>
            {
                let form = if opcode == Opcode::LShr { Form::UsraV } else { Form::SsraV };
                return Some((form, size, args![self.reg(self.f[term].arg(0)), amount as i32]));
            }
            _ => return None,
        };
        Some((form, size, factors.map(|it| self.reg(it).into())))
    }

    /// A sum, difference or product whose instruction also does some of its operands' work.
    fn try_arithmetic(&mut self, value: Value, size: u8) -> Option<()> {
        use Form::*;
        let ([a, b], opcode) = (self.f[value].args(), self.f.opcode(value));
        let (long, wide) = match opcode {
            Opcode::Add => ([UaddlV, SaddlV], Some([UaddwV, SaddwV])),
            Opcode::Sub => ([UsublV, SsublV], Some([UsubwV, SsubwV])),
            _ => ([UmullV, SmullV], None),
        };
        if let Some((operands, is_signed, size)) = self.as_long(value) {
            let operands = operands.map(|it| self.reg(it).into());
            self.define(value, long[usize::from(is_signed)], size, operands);
            return Some(());
        }
        let (wide, is_sum) = (wide?, opcode == Opcode::Add);
        for [base, term] in [[a, b], [b, a]].into_iter().take(1 + usize::from(is_sum)) {
            if let Some((narrow, is_signed, size)) = self.as_widened(term) {
                let args = args![self.reg(base), self.reg(narrow)];
                self.define(value, wide[usize::from(is_signed)], size, args);
                return Some(());
            } else if let Some((form, size, args)) = self.as_accumulation(term, size, is_sum) {
                let registers = [self.vreg(value), self.reg(base)];
                self.modify(registers, form, size, args);
                return Some(());
            }
        }
        None
    }

    /// If `value` is the complement of a vector, that vector.
    fn as_inverse(&self, value: Value) -> Option<Value> {
        let [x, ones] = (self.f.opcode(value) == Opcode::Xor).then(|| self.f[value].args())?;
        (self.f.as_i64(self.f.splat_source(ones)?) == Some(-1)).then_some(x)
    }

    /// If `value` is `b ^ (a ^ b) & mask` or `a & mask | b & ~mask`: the mask, `a` and `b`.
    fn as_blend(&self, value: Value) -> Option<[Value; 3]> {
        let either_way = |it: Value, opcode| {
            let operands = (it == value || self.can_fold(it, opcode)).then(|| self.f[it].args());
            operands.into_iter().flat_map(|[a, b]| [[a, b], [b, a]])
        };
        let opcode = self.f.opcode(value);
        either_way(value, opcode).find_map(|[left, right]| {
            either_way(left, Opcode::And).find_map(|[mask, a]| match opcode {
                Opcode::Xor => {
                    either_way(a, Opcode::Xor).find(|it| it[1] == right).map(|[a, b]| [mask, a, b])
                }
                _ => either_way(right, Opcode::And)
                    .find(|it| self.as_inverse(it[0]) == Some(mask))
                    .map(|it| [mask, a, it[1]]),
            })
        })
    }

    /// A logical operation whose instruction also does some of its operands' work.
    fn try_logic(&mut self, value: Value) -> Option<()> {
        let ([a, b], opcode) = (self.f[value].args(), self.f.opcode(value));
        if let Some(source) = self.as_inverse(value) {
            let source = self.reg(source);
            self.define(value, Form::MvnV, 0, args![source]);
        } else if opcode != Opcode::And
            && let Some(blend) = self.as_blend(value)
        {
            let ([mask, a, b], result) = (blend.map(|it| self.reg(it)), self.vreg(value));
            self.modify([result, mask], Form::BslV, 0, args![a, b]);
        } else {
            let mut orders = [[a, b], [b, a]].into_iter().filter(|_| opcode != Opcode::Xor);
            let operands = orders
                .find_map(|[a, b]| Some([a, self.as_inverse(b)?]))?
                .map(|it| self.reg(it).into());
            self.define(
                value,
                if opcode == Opcode::And { Form::BicV } else { Form::OrnV },
                0,
                operands,
            );
        }
        Some(())
    }
}
