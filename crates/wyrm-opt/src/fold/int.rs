//! Integer operations on known operands.

use wyrm_ir::{Inst, Int, Intrinsic, Opcode};

/// The result of an integer instruction of at most 128 bits. `None` if it is undefined for these
/// operands, or is not one that can be evaluated.
pub(crate) fn evaluate(inst: &Inst, operands: &[Int]) -> Option<Int> {
    use Opcode::{Freeze, ICmp, IntToPtr, Intrinsic, PtrToInt, SExt, Select, Trunc, ZExt};
    let width = Some(inst.ty.scalar_bits()).filter(|bits| (1..=Int::MAX_WIDTH).contains(bits))?;
    match (inst.opcode, operands) {
        (Trunc | ZExt | PtrToInt | IntToPtr, &[a]) => Some(a.zext(width)),
        (SExt, &[a]) => Some(a.sext(width)),
        (Freeze, &[a]) => Some(a),
        (ICmp, &[a, b]) => Some(Int::new(1, inst.int_predicate().holds(a, b).into())),
        (Select, &[condition, a, b]) => Some(if condition.is_one() { a } else { b }),
        (Intrinsic, _) => intrinsic(inst.intrinsic()?, operands),
        (opcode, &[a, b]) => binary(opcode, a, b),
        _ => None,
    }
}

pub(crate) fn binary(opcode: Opcode, a: Int, b: Int) -> Option<Int> {
    use Opcode::*;
    let width = a.width();
    let amount = || (b.unsigned() < width.into()).then_some(b.unsigned() as u32);
    let quotient = || a.checked_signed(i128::checked_div, b);
    Some(match opcode {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        UDiv => a.checked_unsigned(u128::checked_div, b)?,
        URem => a.checked_unsigned(u128::checked_rem, b)?,
        SDiv => quotient()?,
        SRem => a - quotient()? * b,
        Shl => a.shift_left(amount()?),
        LShr => a.lshr(amount()?),
        AShr => a.ashr(amount()?),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        SMin => std::cmp::min_by_key(a, b, |int| int.signed()),
        SMax => std::cmp::max_by_key(a, b, |int| int.signed()),
        UMin => std::cmp::min_by_key(a, b, |int| int.unsigned()),
        UMax => std::cmp::max_by_key(a, b, |int| int.unsigned()),
        MulHighU if width <= 64 => a.with_bits((a.unsigned() * b.unsigned()) >> width),
        MulHighS if width <= 64 => a.with_bits(((a.signed() * b.signed()) >> width) as u128),
        _ => return None,
    })
}

fn intrinsic(which: Intrinsic, operands: &[Int]) -> Option<Int> {
    use Intrinsic::*;
    let &a = operands.first()?;
    let (width, unused) = (a.width(), Int::MAX_WIDTH - a.width());
    let signed_limit =
        if a.is_negative() { Int::signed_min(width) } else { Int::signed_max(width) };
    Some(match (which, &operands[1..]) {
        (Expect, _) => a,
        (Abs, _) if a.is_negative() => -a,
        (Abs, _) => a,
        (ByteSwap, _) => a.with_bits(a.unsigned().swap_bytes() >> unused),
        (BitReverse, _) => a.with_bits(a.unsigned().reverse_bits() >> unused),
        (Ctlz, _) => a.with_bits(a.leading_zeros().into()),
        (Cttz, _) => a.with_bits(a.trailing_zeros().into()),
        (Ctpop, _) => a.with_bits(a.count_ones().into()),
        (Fshl | Fshr, &[b, by]) => {
            let by = (by.unsigned() % u128::from(width)) as u32;
            let left = if which == Fshl { by } else { width - by };
            a.shift_left(left) | b.lshr(width - left)
        }
        (UAddSat, &[b]) => a.checked_unsigned(u128::checked_add, b).unwrap_or(Int::all_ones(width)),
        (USubSat, &[b]) => a.checked_unsigned(u128::checked_sub, b).unwrap_or(Int::zero(width)),
        (SAddSat, &[b]) => a.checked_signed(i128::checked_add, b).unwrap_or(signed_limit),
        (SSubSat, &[b]) => a.checked_signed(i128::checked_sub, b).unwrap_or(signed_limit),
        _ => return None,
    })
}

/// The wrapped result of a `with.overflow` intrinsic, and whether it overflowed.
pub(crate) fn with_overflow(which: Intrinsic, a: Int, b: Int) -> Option<(Int, bool)> {
    let (wrapped, exact) = match which {
        Intrinsic::SAddOverflow => (a + b, a.checked_signed(i128::checked_add, b)),
        Intrinsic::SSubOverflow => (a - b, a.checked_signed(i128::checked_sub, b)),
        Intrinsic::SMulOverflow => (a * b, a.checked_signed(i128::checked_mul, b)),
        Intrinsic::UAddOverflow => (a + b, a.checked_unsigned(u128::checked_add, b)),
        Intrinsic::USubOverflow => (a - b, a.checked_unsigned(u128::checked_sub, b)),
        Intrinsic::UMulOverflow => (a * b, a.checked_unsigned(u128::checked_mul, b)),
        _ => return None,
    };
    Some((wrapped, exact.is_none()))
}
