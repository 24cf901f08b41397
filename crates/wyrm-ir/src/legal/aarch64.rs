//! Where the operations of AArch64 differ from those of x86-64.

use crate::intrinsic::Intrinsic;
use crate::opcode::Opcode;
use crate::types::Type;

pub fn returns_in_registers(types: &[Type]) -> bool {
    let ints = types.iter().filter(|ty| ty.is_int() || ty.is_ptr()).count();
    ints <= 8 && types.len() - ints <= 8
}

/// LLVM's rule for vectors that the AAPCS64 does not have.
pub fn padded_vector(ty: Type) -> Option<Type> {
    let (lanes, bits) = (ty.lanes().next_power_of_two(), ty.scalar_bits());
    let padded = if lanes != ty.lanes() {
        Type::vector(ty.scalar(), lanes)
    } else if lanes > 1 && ty.scalar().is_int() {
        ty.with_scalar(Type::int(bits.next_power_of_two().max(8).max(64 / lanes)))
    } else {
        Type::vector(ty.scalar(), lanes.max(64 / bits))
    };
    let is_legal =
        matches!(padded.bits(), 64 | 128) && matches!(padded.scalar_bits(), 8 | 16 | 32 | 64);
    (padded != ty && is_legal).then_some(padded)
}

pub fn has_vector_arithmetic(opcode: Opcode, lane_bits: u32) -> bool {
    use Opcode::*;
    match opcode {
        Add | Sub | And | Or | Xor | Shl | LShr | AShr | FAdd | FSub | FMul | FDiv | FNeg => true,
        Mul | SMin | SMax | UMin | UMax => lane_bits <= 32,
        _ => false,
    }
}

/// Whether one instruction converts between two floats, or a float and an integer.
pub fn converts(opcode: Opcode, from: Type, to: Type) -> bool {
    let is_word = |ty: Type| matches!(ty.scalar(), Type::I32 | Type::I64 | Type::F32 | Type::F64);
    match opcode {
        Opcode::FpExt | Opcode::FpTrunc => {
            [from, to].iter().all(|&ty| matches!(ty, Type::HALF | Type::F32 | Type::F64))
        }
        _ => is_word(from) && is_word(to),
    }
}

/// `None` where the machines agree.
pub fn has_intrinsic(intrinsic: Intrinsic, ty: Type) -> Option<bool> {
    use Intrinsic::*;
    Some(match intrinsic {
        Floor | Ceil | FTrunc | Rint | NearbyInt | Round | RoundEven | FAbs | MinNum | MaxNum
        | Minimum | Maximum => matches!(ty.scalar(), Type::F32 | Type::F64),
        Ctpop if ty.is_vector() => true,
        BitReverse if ty.is_vector() => ty.scalar() == Type::I8,
        Ctlz if ty.is_vector() => ty.scalar_bits() <= 32,
        BitReverse | Ctpop => matches!(ty, Type::I32 | Type::I64),
        WideCmpXchg | LanesDotProduct | LanesDistance | ReduceAdd => true,
        ReduceSMin | ReduceSMax | ReduceUMin | ReduceUMax => ty.scalar_bits() <= 32,
        Abs | SAddSat | UAddSat | SSubSat | USubSat | SignMask if ty.is_vector() => true,
        _ => return None,
    })
}
