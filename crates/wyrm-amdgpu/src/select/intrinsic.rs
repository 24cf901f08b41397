//! Intrinsics that are one instruction or a few.

use smallvec::smallvec;
use wyrm_ir::Intrinsic::{self, *};
use wyrm_ir::Opcode::{Add, And, Or, Sub, UMin};
use wyrm_ir::{IntPredicate, Type, Value};

use super::float::by_type;
use super::{Parts, Selector, parts_of, width_of};
use crate::abi::{Inputs, STACK_POINTER};
use crate::encoding::{Bank, Inst, Modifiers, Op, Operand, Reg};

/// The dimension whose work-item id the intrinsic gives.
pub(super) fn side_of_item(intrinsic: Intrinsic) -> Option<usize> {
    [AmdWorkitemIdX, AmdWorkitemIdY, AmdWorkitemIdZ].iter().position(|&it| it == intrinsic)
}

/// The instruction that does just what an intrinsic does, when its first operand has type `ty`.
fn plain(intrinsic: Intrinsic, ty: Type) -> Option<Op> {
    let (single, double) = match intrinsic {
        MinNum => return Some(by_type(ty, [Op::v_min_f16, Op::v_min_f32, Op::v_min_f64])),
        MaxNum => return Some(by_type(ty, [Op::v_max_f16, Op::v_max_f32, Op::v_max_f64])),
        Floor => (Op::v_floor_f32, Some(Op::v_floor_f64)),
        Ceil => (Op::v_ceil_f32, Some(Op::v_ceil_f64)),
        FTrunc => (Op::v_trunc_f32, Some(Op::v_trunc_f64)),
        Rint | NearbyInt | RoundEven => (Op::v_rndne_f32, Some(Op::v_rndne_f64)),
        LdExp => (Op::v_ldexp_f32, Some(Op::v_ldexp_f64)),
        IsFpClass | AmdClass => (Op::v_cmp_class_f32, Some(Op::v_cmp_class_f64)),
        AmdRcp => (Op::v_rcp_f32, Some(Op::v_rcp_f64)),
        AmdRsq => (Op::v_rsq_f32, Some(Op::v_rsq_f64)),
        AmdSqrt => (Op::v_sqrt_f32, Some(Op::v_sqrt_f64)),
        AmdFract => (Op::v_fract_f32, Some(Op::v_fract_f64)),
        AmdFrexpMant => (Op::v_frexp_mant_f32, Some(Op::v_frexp_mant_f64)),
        AmdFrexpExp => (Op::v_frexp_exp_i32_f32, Some(Op::v_frexp_exp_i32_f64)),
        AmdExp2 => (Op::v_exp_f32, None),
        AmdLog => (Op::v_log_f32, None),
        AmdSin => (Op::v_sin_f32, None),
        AmdCos => (Op::v_cos_f32, None),
        AmdMedian => (Op::v_med3_f32, None),
        AmdMbcntLo => return Some(Op::v_mbcnt_lo_u32_b32),
        AmdMbcntHi => return Some(Op::v_mbcnt_hi_u32_b32),
        AmdPermute => return Some(Op::ds_bpermute_b32),
        _ => return None,
    };
    match ty {
        Type::F32 => Some(single),
        _ => double.filter(|_| ty == Type::F64),
    }
}

impl Selector<'_> {
    pub(super) fn intrinsic(&mut self, value: Value) -> Parts {
        let (inst, operands) = (&self.f[value], self.f.operands(value));
        let (Some(intrinsic), ty) = (inst.intrinsic(), inst.ty) else { return Parts::new() };
        let first = operands.first().map_or(Type::VOID, |&first| self.f.ty(first));
        match intrinsic {
            _ if let Some(op) = plain(intrinsic, first) => self.apply(op, operands),
            _ if let Some(side) = side_of_item(intrinsic) => {
                smallvec![self.item_id(value, side as u32)]
            }
            _ if !Inputs::of(intrinsic).is_empty() && (!ty.is_ptr() || ty.bits() == 64) => {
                self.input(Inputs::of(intrinsic))
            }
            Fma | FMulAdd => self.fma(inst),
            FAbs => self.change_sign(operands[0], |this, word, sign| {
                this.operate(And, word, (!sign).into())
            }),
            CopySign => {
                let source = self.parts(operands[1]).pop().unwrap_or_default();
                self.change_sign(operands[0], |this, word, sign| {
                    this.emit(Op::v_bfi_b32, &[sign.into(), source, word])
                })
            }
            Canonicalize => self.apply(
                by_type(ty, [Op::v_max_f16, Op::v_max_f32, Op::v_max_f64]),
                &[operands[0]; 2],
            ),
            Ctlz | Cttz | Ctpop | BitReverse | ByteSwap => {
                self.count_or_reverse(intrinsic, operands)
            }
            Abs | Fshr | SAddSat | UAddSat | SSubSat | USubSat | AmdMulU24 | AmdMulI24 => {
                self.word_intrinsic(intrinsic, ty, operands)
            }
            AmdWavefrontSize => smallvec![32.into()],
            AmdReadFirstLane | AmdReadLane if ty.is_scalar() && ty != Type::I1 => {
                let lane = operands.get(1).map(|&lane| self.word(lane));
                let parts = self.parts(operands[0]);
                let read = |part: Operand| match lane {
                    Some(lane) if part.is_vector() => self.emit(Op::v_readlane_b32, &[part, lane]),
                    _ => self.scalar(part),
                };
                parts.into_iter().map(read).collect()
            }
            AmdBallot if matches!(ty, Type::I32 | Type::I64) => {
                let mask = self.word(operands[0]);
                let mask = self.emit(Op::s_and_b32, &[mask, Reg::EXEC.into()]);
                [mask, Operand::ZERO].into_iter().take(width_of(ty).into()).collect()
            }
            AmdIsShared | AmdIsPrivate if first.bits() == 64 => {
                let base = self.aperture(if intrinsic == AmdIsShared {
                    Reg::LOCAL_BASE
                } else {
                    Reg::PRIVATE_BASE
                });
                let high = self.parts(operands[0])[1];
                smallvec![self.compare_words(IntPredicate::Eq, &[high], &[base])]
            }
            StackSave | StackRestore if !self.mir.frame.has_stack => {
                smallvec![Operand::ZERO; width_of(ty).into()]
            }
            StackSave if ty.bits() == 32 => {
                parts_of(self.copy_of(&[STACK_POINTER.into()], Bank::Scalar))
            }
            _ if ty == Type::VOID && self.effect(intrinsic, operands) => Parts::new(),
            _ => self.unsupported(format_args!("`llvm.{}` on `{first}`", intrinsic.name()), ty),
        }
    }

    /// Says whether the intrinsic is known.
    fn effect(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> bool {
        match intrinsic {
            LifetimeStart | LifetimeEnd | Prefetch | AmdWaveBarrier => {}
            AmdBarrier if self.fits_one_wave() => {}
            AmdBarrier => self.push(Inst::new(Op::s_barrier, &[])),
            AmdSleep => self.push(Inst::new(
                Op::s_sleep,
                &[Operand::Constant(self.maximum(operands[0]) & 0x7f)],
            )),
            StackRestore => {
                let saved = self.word(operands[0]);
                self.copy_into(STACK_POINTER, &[saved]);
            }
            DebugTrap => self.push(Inst::new(Op::s_trap, &[3.into()])),
            Trap | UbsanTrap => {
                self.push(Inst::new(Op::s_trap, &[2.into()]));
                self.push(Inst::new(Op::s_endpgm, &[]));
            }
            _ => return false,
        }
        true
    }

    pub(super) fn fits_one_wave(&self) -> bool {
        self.is_kernel() && self.f.max_workgroup_size(self.module).is_some_and(|size| size <= 32)
    }

    fn item_id(&mut self, value: Value, side: u32) -> Operand {
        let packed = self.input(Inputs::ITEMS)[0];
        let is_alone = self.is_kernel()
            && !self.survey.facts[self.global].inputs.intersects(Inputs::ITEM_Y | Inputs::ITEM_Z);
        match side {
            _ if self.maximum(value) == 0 => Operand::ZERO,
            0 if is_alone => packed,
            _ => self.emit(Op::v_bfe_u32, &[packed, (10 * side).into(), 10.into()]),
        }
    }

    fn word_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, operands: &[Value]) -> Parts {
        let words: smallvec::SmallVec<[Operand; 3]> =
            operands.iter().map(|&value| self.word(value)).collect();
        let op = match intrinsic {
            Abs if self.needs_vector(&words) => {
                let negated = self.operate(Sub, Operand::ZERO, words[0]);
                return smallvec![self.operate(wyrm_ir::Opcode::SMax, words[0], negated)];
            }
            Abs => return self.emit_parts(Op::s_abs_i32, &words[..1]),
            AmdMulU24 | AmdMulI24 => {
                let ops = match intrinsic {
                    AmdMulU24 => [Op::v_mul_u32_u24, Op::v_mul_hi_u32_u24],
                    _ => [Op::v_mul_i32_i24, Op::v_mul_hi_i32_i24],
                };
                return ops
                    .into_iter()
                    .take(width_of(ty).into())
                    .map(|op| self.emit(op, &words))
                    .collect();
            }
            Fshr => return self.emit_parts(Op::v_alignbit_b32, &words),
            SAddSat => Op::v_add_nc_i32,
            SSubSat => Op::v_sub_nc_i32,
            UAddSat => Op::v_add_nc_u32,
            _ => Op::v_sub_nc_u32,
        };
        smallvec![self.emit_with(op, &words, Modifiers { clamp: true, ..Modifiers::default() })]
    }

    fn count_or_reverse(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Parts {
        let mut parts = self.parts(operands[0]);
        if intrinsic != Cttz {
            parts.reverse();
        }
        let bits = 32 * parts.len() as u32;
        let mut results: Parts = (parts.into_iter())
            .map(|part| match intrinsic {
                Ctlz => self.either(Op::s_clz_i32_u32, Op::v_clz_i32_u32, &[part]),
                Cttz => self.either(Op::s_ctz_i32_b32, Op::v_ctz_i32_b32, &[part]),
                Ctpop if self.needs_vector(&[part]) => {
                    self.emit(Op::v_bcnt_u32_b32, &[part, Operand::ZERO])
                }
                Ctpop => self.emit(Op::s_bcnt1_i32_b32, &[part]),
                BitReverse => self.either(Op::s_brev_b32, Op::v_bfrev_b32, &[part]),
                _ => self.emit(Op::v_perm_b32, &[Operand::ZERO, part, 0x0001_0203.into()]),
            })
            .collect();
        match (intrinsic, &results[..]) {
            (Ctpop, &[a, b]) => results = smallvec![self.operate(Add, a, b), Operand::ZERO],
            // A word of zeros counts as all ones.
            (Ctlz | Cttz, &[near, far]) => {
                let far = self.operate(Or, far, 32.into());
                results = smallvec![self.operate(UMin, near, far), Operand::ZERO];
            }
            _ => {}
        }
        if matches!(intrinsic, Ctlz | Cttz) && self.f.is_zero(operands[1]) {
            results[0] = self.operate(UMin, results[0], bits.into());
        }
        results
    }
}
