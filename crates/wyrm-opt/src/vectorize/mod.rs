//! Turns scalar code into vector code: whole [`loops`], and runs of similar instructions ([`slp`]).
//!
//! Both write the vector code first, off to the side, then add up its cost and keep it only if it
//! is cheaper. So what is costed is exactly what would run. They use vectors of any length, and
//! leave it to legalization to split those into registers.

pub(crate) mod loops;
pub(crate) mod slp;

use wyrm_ir::{
    Builder, Costs, Flags, FnFlags, Function, Inst, Intrinsic, NotesId, Opcode, Type, Value,
};

use crate::level::OptLevel;
use crate::unit::Unit;

/// `None` if the function is not to be vectorized.
fn costs(unit: &Unit) -> Option<Costs> {
    let attrs = &unit.module.signatures[unit.f.signature].attrs;
    if !matches!(unit.level, OptLevel::O2 | OptLevel::O3) || unit.has_flag(FnFlags::NOIMPLICITFLOAT)
    {
        return None;
    }
    let target = &unit.module.target;
    Costs::new(target.arch, target.features_of(attrs).ok()?, unit.is_for_back_end)
}

/// How many of the first operands become vectors, if `value` can be done on all lanes at once.
/// Any others are constants that stay as they are.
fn lane_operands(f: &Function, value: Value) -> Option<usize> {
    use Intrinsic::*;
    let inst = &f[value];
    match inst.opcode {
        _ if inst.flags.intersects(Flags::PROMISES) => None,
        Opcode::MulHighU | Opcode::MulHighS => None,
        Opcode::ICmp | Opcode::FCmp | Opcode::Select | Opcode::FNeg | Opcode::Freeze => {
            Some(f.operands(value).len())
        }
        opcode if opcode.is_binary() || opcode.is_cast() => Some(f.operands(value).len()),
        _ => match inst.intrinsic()? {
            Abs | FAbs | Sqrt | Floor | Ceil | FTrunc | Rint | NearbyInt | RoundEven => Some(1),
            CopySign | SAddSat | UAddSat | SSubSat | USubSat => Some(2),
            Fma | FMulAdd => Some(3),
            _ => None,
        },
    }
}

/// `model` done on `operands`, its first ones, which are vectors.
fn widened(b: &mut Builder, model: Value, ty: Type, operands: &[Value]) -> Value {
    let mut inst = b[model];
    (inst.ty, inst.notes) = (ty, NotesId::NONE);
    operands.iter().enumerate().for_each(|(index, &operand)| inst.set_arg(index, operand));
    b.emit(inst)
}

fn shuffle(b: &mut Builder, vector: Value, lanes: impl IntoIterator<Item = u32>) -> Value {
    let ty = b.ty(vector);
    let unused = b.poison(ty);
    shuffle_pair(b, [vector, unused], lanes)
}

fn shuffle_pair(
    b: &mut Builder,
    [low, high]: [Value; 2],
    lanes: impl IntoIterator<Item = u32>,
) -> Value {
    let lanes: Vec<Value> = lanes.into_iter().map(|lane| b.int(Type::I32, lane.into())).collect();
    let (from, count) = (b.ty(low), lanes.len() as u32);
    let mask = b.composite(Type::vector(Type::I32, count), &lanes);
    b.emit(Inst::new(Opcode::Shuffle, Type::vector(from.scalar(), count), &[low, high, mask]))
}

fn insert(b: &mut Builder, vector: Value, element: Value, lane: u32) -> Value {
    let lane = b.int(Type::I32, lane.into());
    b.emit(Inst::new(Opcode::InsertElement, b.ty(vector), &[vector, element, lane]))
}

fn splat(b: &mut Builder, scalar: Value, lanes: u32) -> Value {
    let ty = Type::vector(b.ty(scalar), lanes);
    if b.is_constant(scalar) {
        return b.splat(ty, scalar);
    }
    let empty = b.poison(ty);
    let first = insert(b, empty, scalar, 0);
    shuffle(b, first, (0..lanes).map(|_| 0))
}
