//! The operations that AMDGPU's selector takes, and where the others are sent.

use wyrm_ir::target::space;
use wyrm_ir::*;

use crate::legalize::Legalizer;

/// Whether `inst` may be out by this many units in the last place.
pub(super) fn tolerates(module: &Module, inst: &Inst, ulps: f32) -> bool {
    let allowed = module.notes[inst.notes].accuracy.map_or(0.0, f32::from_bits);
    inst.flags.contains(Flags::AFN) || allowed >= ulps
}

pub(super) fn is_legal(module: &Module, f: &Function, inst: &Inst) -> Option<bool> {
    use Opcode::*;
    let (ty, first) =
        (inst.ty, f.operands_of(inst).first().map_or(Type::VOID, |&first| f.ty(first)));
    let is_word = |ty: Type| ty.is_scalar() && !ty.is_float() && matches!(ty.bits(), 32 | 64);
    Some(match inst.opcode {
        UDiv | SDiv | URem | SRem | FRem => false,
        MulHighU | MulHighS => ty == Type::I32,
        SMin | SMax | UMin | UMax => matches!(ty, Type::I8 | Type::I16 | Type::I32),
        FAdd | FSub | FMul | FNeg | FCmp => matches!(first, Type::HALF | Type::F32 | Type::F64),
        FDiv => ty == Type::F64 || ty == Type::F32 && !tolerates(module, inst, 2.5),
        BitCast if first.is_scalar() && ty.is_scalar() && matches!(ty.bits(), 16 | 32 | 64) => true,
        FpExt | FpTrunc => [[first, ty], [ty, first]]
            .iter()
            .any(|it| matches!(it, [Type::F32, Type::HALF | Type::F64])),
        SiToFp | UiToFp | FpToSi | FpToUi => [[first, ty], [ty, first]]
            .iter()
            .any(|it| matches!(it, [Type::I32, Type::F32 | Type::F64])),
        CmpXchg => is_word(f.ty(inst.arg(1))),
        AtomicRmw => match inst.rmw_op() {
            RmwOp::FAdd => ty == Type::F32 && first.address_space() == space::LOCAL,
            RmwOp::Xchg => matches!(ty.bits(), 32 | 64),
            op => is_word(ty) && op != RmwOp::Nand,
        },
        Intrinsic => has_intrinsic(f, inst, first)?,
        _ => return None,
    })
}

fn has_intrinsic(f: &Function, inst: &Inst, ty: Type) -> Option<bool> {
    use Intrinsic::*;
    Some(match inst.intrinsic()? {
        // The selector refuses by name those that it lacks.
        intrinsic if intrinsic.is_target_specific() => {
            !ty.is_vector() && !ty.is_aggregate() && ty.bits() <= 64
        }
        LifetimeStart | LifetimeEnd | StackSave | StackRestore | Prefetch | Trap | DebugTrap
        | UbsanTrap => true,
        Ctlz | Cttz | Ctpop | ByteSwap | BitReverse => matches!(ty, Type::I32 | Type::I64),
        Abs | Fshr | SAddSat | UAddSat | SSubSat | USubSat => ty == Type::I32,
        FAbs | CopySign | Fma | FMulAdd | MinNum | MaxNum | Canonicalize => {
            matches!(ty, Type::HALF | Type::F32 | Type::F64)
        }
        Floor | Ceil | FTrunc | Rint | NearbyInt | RoundEven | IsFpClass => {
            matches!(ty, Type::F32 | Type::F64)
        }
        LdExp => {
            matches!(ty, Type::F32 | Type::F64)
                && matches!(f.ty(inst.arg(1)), Type::I8 | Type::I16 | Type::I32)
        }
        _ => false,
    })
}

impl Legalizer<'_> {
    /// `None` if the rules for all targets will do.
    pub(super) fn lower_for_amdgpu(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        let first = self.ty(*operands.first()?);
        match (first, inst.ty) {
            (Type::F32 | Type::F64, ty) if !ty.is_vector() => self.lower_amd_float(inst, operands),
            (Type::I32 | Type::I64, ty) if !ty.is_vector() => {
                self.lower_amd_integer(inst, operands)
            }
            _ => None,
        }
    }

    /// A kernel's signature says where the host puts its arguments, so it stays. Those that no
    /// register holds are loaded from there.
    pub fn load_kernel_arguments(&mut self) {
        let places = self.module.signatures[self.signature].kernel_arguments(&self.module.types);
        let old_params = self.function.set_signature(self.module, self.function.signature);
        let base = self.intrinsic(Intrinsic::AmdKernargPtr, Type::ptr(space::CONSTANT), &[]);
        for ((old, new), place) in old_params.into_iter().zip(self.params().to_vec()).zip(places) {
            let value = match self.ty(old) {
                ty if self.target.holds(ty) => new,
                ty => {
                    let address = self.builder().offset(base, place.offset as i64);
                    self.load(ty, address, place.align)
                }
            };
            self.replace(old, value);
        }
    }
}
