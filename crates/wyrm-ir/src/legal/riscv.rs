//! The operations of RISC-V, which depend on its extensions.

use crate::intrinsic::Intrinsic;
use crate::opcode::Opcode;
use crate::target::Features;
use crate::types::Type;

pub fn is_native_float(features: Features, ty: Type) -> bool {
    match ty {
        Type::F32 => features.contains(Features::RV_F),
        Type::F64 => features.contains(Features::RV_D),
        _ => false,
    }
}

pub fn carrier(features: Features, ty: Type) -> Option<Type> {
    match ty {
        Type::F64 if !features.contains(Features::DOUBLE_ARGUMENTS) => Some(Type::I64),
        _ if !features.contains(Features::FLOAT_ARGUMENTS) => {
            (ty == Type::F32).then_some(Type::I32)
        }
        _ => (ty.is_float() && ty.bits() == 16).then_some(Type::F32),
    }
}

pub fn has_vector_arithmetic(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr)
        || matches!(opcode, SMin | SMax | UMin | UMax | FAdd | FSub | FMul | FDiv | FNeg)
}

/// Whether one instruction converts between two floats, or a float and an integer, that registers
/// hold.
pub fn converts(from: Type, to: Type) -> bool {
    from.scalar_bits() >= 32 && to.scalar_bits() >= 32
}

/// For a type that a register holds. `None` where all machines agree.
pub fn has_intrinsic(features: Features, intrinsic: Intrinsic, ty: Type) -> Option<bool> {
    use Intrinsic::*;
    let is_word = matches!(ty, Type::I32 | Type::I64);
    Some(match intrinsic {
        FAbs | Sqrt | CopySign | Fma | FMulAdd | MinNum | MaxNum | MinimumNum | MaximumNum
        | Floor | Ceil | FTrunc | Rint | NearbyInt | Round | RoundEven => true,
        LanesEqual | LanesGreater | LanesCompare | SignMask => true,
        Abs | SAddSat | UAddSat | SSubSat | USubSat if ty.is_vector() => true,
        _ if ty.is_vector() => false,
        LRound | LlRound | LRint | LlRint => true,
        Abs | ByteSwap | Ctlz | Cttz | Ctpop => is_word && features.contains(Features::ZBB),
        Fshl | Fshr | SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow
        | UMulOverflow => false,
        _ => return None,
    })
}
