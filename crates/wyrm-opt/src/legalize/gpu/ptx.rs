//! The operations that PTX has.

use wyrm_ir::*;

pub(super) fn is_legal(f: &Function, inst: &Inst) -> Option<bool> {
    use Opcode::*;
    let (ty, first) =
        (inst.ty, f.operands_of(inst).first().map_or(Type::VOID, |&first| f.ty(first)));
    let is_word = |ty: Type| ty.is_scalar() && !ty.is_float() && matches!(ty.bits(), 32 | 64);
    let is_float = |ty| matches!(ty, Type::HALF | Type::F32 | Type::F64);
    Some(match inst.opcode {
        FRem => false,
        MulHighU | MulHighS => is_word(ty),
        BitCast if first.is_scalar() && ty.is_scalar() && matches!(ty.bits(), 16 | 32 | 64) => true,
        FpExt | FpTrunc => is_float(first) && is_float(ty),
        SiToFp | UiToFp => is_word(first) && is_float(ty),
        FpToSi | FpToUi => is_float(first) && is_word(ty),
        CmpXchg => is_word(f.ty(inst.arg(1))),
        AtomicRmw => match inst.rmw_op() {
            RmwOp::FAdd => matches!(ty, Type::F32 | Type::F64),
            RmwOp::Xchg => matches!(ty.bits(), 32 | 64),
            RmwOp::UIncWrap | RmwOp::UDecWrap => ty == Type::I32,
            op => is_word(ty) && op != RmwOp::Nand,
        },
        Intrinsic => has_intrinsic(inst.intrinsic()?, first),
        _ => return None,
    })
}

fn has_intrinsic(intrinsic: Intrinsic, ty: Type) -> bool {
    use Intrinsic::*;
    match intrinsic {
        // The back end refuses by name those that it lacks.
        _ if intrinsic.is_target_specific() => !ty.is_vector() && !ty.is_aggregate(),
        LifetimeStart | LifetimeEnd | Prefetch | Trap | DebugTrap | UbsanTrap
        | ReadCycleCounter => true,
        Abs | Ctlz | Cttz | Ctpop | BitReverse => matches!(ty, Type::I32 | Type::I64),
        ByteSwap | Fshl | Fshr => ty == Type::I32,
        FAbs | CopySign | Fma | FMulAdd | MinNum | MaxNum | MinimumNum | MaximumNum | Sqrt
        | Canonicalize | Floor | Ceil | FTrunc | Rint | NearbyInt | RoundEven => {
            matches!(ty, Type::F32 | Type::F64)
        }
        _ => false,
    }
}
