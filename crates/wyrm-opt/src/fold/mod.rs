//! Constant folding.
//!
//! An operation that is undefined for its operands folds to poison. One whose result would be
//! poison only because of its flags folds to the plain result, which is a refinement.

pub(crate) mod data;
mod float;
pub(crate) mod int;

use smallvec::SmallVec;
use wyrm_ir::{Function, Inst, Int, Opcode, Type, Value};

/// Longer vectors are not folded.
const MAX_LANES: u32 = 256;

/// The result of a pure instruction whose operands, all inline, are constants.
pub(crate) fn constant(f: &mut Function, inst: &Inst) -> Option<Value> {
    use Opcode::*;
    let operands: SmallVec<[Value; 3]> = f.operands_of(inst).into();
    let is_lane_wise = inst.opcode.is_binary()
        || inst.opcode.is_cast()
        || matches!(inst.opcode, ICmp | FCmp | FNeg);
    if is_lane_wise && operands.iter().any(|&operand| f.opcode(operand) == Poison) {
        return Some(f.poison(inst.ty));
    }
    match inst.opcode {
        BitCast => bit_cast(f, operands[0], inst.ty),
        _ if !inst.ty.is_vector() => scalar(f, inst, inst.ty, &operands),
        _ if is_lane_wise && inst.ty.lanes() <= MAX_LANES => {
            let mut lanes = SmallVec::<[Value; 16]>::new();
            for lane in 0..inst.ty.lanes() {
                let parts: Option<SmallVec<[Value; 3]>> = (operands.iter())
                    .map(|&whole| f.constant_member(whole, lane, f.ty(whole).scalar()))
                    .collect();
                lanes.push(scalar(f, inst, inst.ty.scalar(), &parts?)?);
            }
            Some(f.composite(inst.ty, &lanes))
        }
        _ => None,
    }
}

fn scalar(f: &mut Function, inst: &Inst, ty: Type, operands: &[Value]) -> Option<Value> {
    let source = f.ty(*operands.first()?);
    if ty.is_float() || source.is_float() {
        let bits: Option<SmallVec<[u128; 3]>> = operands.iter().map(|&v| f.as_bits(v)).collect();
        let bits = float::evaluate(inst, source, ty, &bits?)?;
        return Some(f.bits(ty, bits));
    }
    if !ty.is_scalar() || ty.bits() > Int::MAX_WIDTH {
        return None;
    }
    let ints: Option<SmallVec<[Int; 3]>> = operands.iter().map(|&v| f.as_int(v)).collect();
    match int::evaluate(inst, &ints?) {
        Some(result) => Some(f.int_value(ty, result)),
        None => (inst.opcode.is_binary() && ty.bits() <= 64).then(|| f.poison(ty)),
    }
}

fn bit_cast(f: &mut Function, value: Value, ty: Type) -> Option<Value> {
    let source = f.ty(value);
    if f.is_zero(value) {
        return Some(f.zero(ty));
    } else if !source.scalar_bits().is_multiple_of(8) || source.lanes() > MAX_LANES {
        return None;
    }
    let mut bytes = Vec::new();
    for lane in 0..source.lanes() {
        let part = if source.is_vector() {
            f.constant_member(value, lane, source.scalar())?
        } else {
            value
        };
        let words = f.as_words(part)?;
        let size = source.scalar_bits() as usize / 8;
        bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()).take(size));
    }
    data::from_bytes(f, ty, &bytes)
}
