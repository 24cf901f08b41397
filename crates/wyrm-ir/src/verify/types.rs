//! The rules for each instruction's operands, result and details.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Verdict, intrinsics, require};
use crate::function::Function;
use crate::id::Value;
use crate::inst::{Inst, Ordering, RmwOp};
use crate::module::Module;
use crate::opcode::Opcode::{self, *};
use crate::types::{Aggregate, Type, Types};

#[inline]
pub(super) fn check(
    module: &Module,
    function: &Function,
    value: Value,
    operands: &[Value],
) -> Verdict {
    let inst = &function[value];
    let ty = |operand: Value| function.ty(operand);
    let (types, result) = (&module.types, inst.ty);
    let is_void = result == Type::VOID;
    let fits = match (inst.opcode, operands) {
        (Load, &[address]) => {
            check_access(inst, result)?;
            ty(address).is_ptr() && is_storable(types, result)
        }
        (Store, &[address, stored]) => {
            check_access(inst, ty(stored))?;
            is_void && ty(address).is_ptr() && is_storable(types, ty(stored))
        }
        (Alloca, &[size]) => result.is_ptr() && ty(size) == Type::I64,
        (PtrAdd, &[base, index]) => {
            result.scalar().is_ptr()
                && ty(base) == result
                && ty(index) == result.with_scalar(Type::I64)
        }
        (FAdd | FSub | FMul | FDiv | FRem, &[a, b]) => {
            result.scalar().is_float() && ty(a) == result && ty(b) == result
        }
        (opcode, &[a, b]) if opcode.is_binary() => {
            result.scalar().is_int() && ty(a) == result && ty(b) == result
        }
        (opcode, &[a]) if opcode.is_cast() => can_cast(opcode, ty(a), result),
        (FNeg, &[a]) => result.scalar().is_float() && ty(a) == result,
        (Freeze, &[a]) => ty(a) == result && !is_void,
        (ICmp | FCmp, &[a, b]) => {
            let scalar = ty(a).scalar();
            scalar.is_scalar()
                && scalar.is_float() == (inst.opcode == FCmp)
                && ty(a) == ty(b)
                && result == ty(a).with_scalar(Type::I1)
        }
        (Select, &[condition, a, b]) => {
            [Type::I1, result.with_scalar(Type::I1)].contains(&ty(condition))
                && ty(a) == result
                && ty(b) == result
                && is_storable(types, result)
        }
        (Phi, _) => is_storable(types, result) && operands.iter().all(|&a| ty(a) == result),
        (Call | Invoke | CallBr, [callee, arguments @ ..]) => {
            return check_call(module, function, inst, *callee, arguments);
        }
        (Intrinsic, _) => intrinsics::fits(types, function, value)?,
        (Jump | Unreachable, []) => is_void,
        (Branch, &[condition]) => is_void && ty(condition) == Type::I1,
        (Ret, _) => return check_return(module, function, operands),
        _ => fits_rare(types, function, inst, operands)?,
    };
    if fits { Ok(()) } else { Err(misfit(function, value)) }
}

#[cold]
fn misfit(function: &Function, value: Value) -> String {
    let operands = function.operands(value).iter().take(8);
    let types: Vec<_> = operands.map(|&operand| function.ty(operand).to_string()).collect();
    format!("it cannot take ({}) and give {}", types.join(", "), function.ty(value))
}

fn fits_rare(
    types: &Types,
    function: &Function,
    inst: &Inst,
    operands: &[Value],
) -> Result<bool, String> {
    let operand_types: SmallVec<[Type; 4]> = operands.iter().map(|&a| function.ty(a)).collect();
    let member = |whole| types.member(whole, inst.index().into()).map(|(member, _)| member);
    let (result, is_void) = (inst.ty, inst.ty == Type::VOID);
    Ok(match (inst.opcode, &operand_types[..]) {
        (ExtractElement, &[vector, index]) => {
            vector.is_vector() && index.is_int() && result == vector.scalar()
        }
        (InsertElement, &[vector, element, index]) => {
            vector.is_vector() && index.is_int() && element == vector.scalar() && result == vector
        }
        (Shuffle, &[a, b, mask]) => {
            check_mask(function, operands[2], 2 * a.lanes())?;
            let is_mask = mask.is_vector() && mask.scalar() == Type::I32;
            a.is_vector() && a == b && is_mask && result == mask.with_scalar(a.scalar())
        }
        (ExtractValue, &[whole]) => member(whole) == Some(result),
        (InsertValue, &[whole, part]) => member(whole) == Some(part) && result == whole,
        (AtomicRmw, &[address, operand]) => {
            check_atomic(inst, operand)?;
            let suits = match inst.rmw_op() {
                RmwOp::Xchg => operand.is_scalar(),
                RmwOp::FAdd | RmwOp::FSub | RmwOp::FMax | RmwOp::FMin => {
                    operand.scalar().is_float()
                }
                _ => operand.is_int(),
            };
            suits && address.is_ptr() && result == operand
        }
        (CmpXchg, &[address, expected, new]) => {
            check_atomic(inst, new)?;
            let is_word = new.is_int() || new.is_ptr();
            is_word && address.is_ptr() && expected == new && is_pair(types, result, new, Type::I1)
        }
        (Fence, []) => {
            use Ordering::*;
            let ordering = inst.access().ordering;
            require!(matches!(ordering, Acquire | Release | AcqRel | SeqCst), "it orders nothing");
            is_void
        }
        (MemCopy | MemMove, &[to, from, Type::I64]) => is_void && to.is_ptr() && from.is_ptr(),
        (MemSet, &[to, Type::I8, Type::I64]) => is_void && to.is_ptr(),
        (VaArg, &[list]) => list.is_ptr() && is_storable(types, result),
        (LandingPad, clauses) => {
            require!(operands.iter().all(|&a| function.is_constant(a)), "a clause is not constant");
            let is_filter = |ty| matches!(types.aggregate(ty), Some(Aggregate::Array { .. }));
            is_storable(types, result) && clauses.iter().all(|&ty| ty.is_ptr() || is_filter(ty))
        }
        (Switch, &[subject, ref cases @ ..]) => {
            check_cases(function, &operands[1..])?;
            is_void && subject.is_int() && cases.iter().all(|&case| case == subject)
        }
        (IndirectBr, &[address]) => is_void && address.is_ptr(),
        (Resume, &[exception]) => {
            require!(function.personality.is_some(), "the function has no personality");
            is_void && is_storable(types, exception)
        }
        _ => false,
    })
}

/// Whether values of this type can be in memory.
#[inline]
pub(super) fn is_storable(types: &Types, ty: Type) -> bool {
    match types.aggregate(ty) {
        Some(aggregate) => !matches!(aggregate, Aggregate::Opaque { .. }),
        None => ty != Type::VOID && ty != Type::TOKEN,
    }
}

pub(super) fn is_pair(types: &Types, ty: Type, first: Type, second: Type) -> bool {
    matches!(types.aggregate(ty), Some(Aggregate::Struct(pair)) if *pair.fields == [first, second])
}

fn can_cast(opcode: Opcode, from: Type, to: Type) -> bool {
    let (a, b) = (from.scalar(), to.scalar());
    if opcode == BitCast && !a.is_ptr() && !b.is_ptr() {
        return from.bits() == to.bits() && from.bits() > 0;
    }
    let same_shape = from.is_vector() == to.is_vector() && from.lanes() == to.lanes();
    same_shape
        && match opcode {
            Trunc => a.is_int() && b.is_int() && a.bits() > b.bits(),
            ZExt | SExt => a.is_int() && b.is_int() && a.bits() < b.bits(),
            FpTrunc => a.is_float() && b.is_float() && a.bits() > b.bits(),
            FpExt => a.is_float() && b.is_float() && a.bits() < b.bits(),
            FpToUi | FpToSi => a.is_float() && b.is_int(),
            UiToFp | SiToFp => a.is_int() && b.is_float(),
            PtrToInt => a.is_ptr() && b == Type::I64,
            IntToPtr => a == Type::I64 && b.is_ptr(),
            AddrSpaceCast => a.is_ptr() && b.is_ptr() && a != b,
            _ => a == b,
        }
}

#[inline(always)]
fn check_access(inst: &Inst, accessed: Type) -> Verdict {
    if inst.is_simple_access() { Ok(()) } else { check_atomic(inst, accessed) }
}

fn check_atomic(inst: &Inst, accessed: Type) -> Verdict {
    use Ordering::*;
    let access = inst.access();
    let allowed = match (inst.opcode, access.ordering) {
        (Load | Store, NotAtomic) => return Ok(()),
        (Load, ordering) => !matches!(ordering, Release | AcqRel),
        (Store, ordering) => !matches!(ordering, Acquire | AcqRel),
        (_, NotAtomic | Unordered) => false,
        (opcode, _) => opcode != CmpXchg || matches!(access.failure, Monotonic | Acquire | SeqCst),
    };
    require!(allowed, "it cannot have this ordering");
    let bits = accessed.bits();
    require!(bits >= 8 && bits.is_power_of_two(), "{accessed} cannot be accessed atomically");
    Ok(())
}

fn check_mask(function: &Function, mask: Value, source_lanes: u32) -> Verdict {
    require!(function.is_constant(mask), "its mask is not constant");
    let selects_a_lane = |&lane: &Value| {
        function.is_undefined(lane)
            || function.as_u64(lane).is_some_and(|index| index < source_lanes.into())
    };
    require!(function.operands(mask).iter().all(selects_a_lane), "its mask is out of range");
    Ok(())
}

fn check_cases(function: &Function, cases: &[Value]) -> Verdict {
    let mut seen = FxHashSet::with_capacity_and_hasher(cases.len(), Default::default());
    for &case in cases {
        require!(matches!(function.opcode(case), Int | WideInt), "a case is not a constant");
        require!(seen.insert(case), "two cases have the same value");
    }
    Ok(())
}

#[inline]
fn check_call(
    module: &Module,
    function: &Function,
    call: &Inst,
    callee: Value,
    arguments: &[Value],
) -> Verdict {
    let signature = &module.signatures[call.signature()];
    require!(function.ty(callee).is_ptr(), "the callee is not a pointer");
    require!(
        call.opcode != CallBr || function.opcode(callee) == InlineAsm,
        "the callee is not inline assembly"
    );
    let bundled: usize = signature.bundles.iter().map(|bundle| bundle.len as usize).sum();
    let (expected, found) = (signature.params.len() + bundled, arguments.len());
    require!(found == expected, "it has {found} arguments and its signature has {expected}");
    for (param, &argument) in signature.params.iter().zip(arguments) {
        let found = function.ty(argument);
        require!(found == param.ty, "it passes {found} where {} is expected", param.ty);
    }
    let result = signature.result.ty;
    require!(call.ty == result, "it gives {} and its signature gives {result}", call.ty);
    Ok(())
}

fn check_return(module: &Module, function: &Function, operands: &[Value]) -> Verdict {
    let result = module.signatures[function.signature].result.ty;
    let found = operands.iter().map(|&operand| function.ty(operand));
    let whole = found.clone().next().unwrap_or(Type::VOID);
    // Legalization returns the fields of a struct one by one.
    let by_fields = || match module.types.aggregate(result) {
        Some(Aggregate::Struct(parts)) => found.eq(parts.fields.iter().copied()),
        _ => false,
    };
    require!(
        operands.len() <= 1 && whole == result || by_fields(),
        "it returns {whole} from a function that returns {result}"
    );
    Ok(())
}
