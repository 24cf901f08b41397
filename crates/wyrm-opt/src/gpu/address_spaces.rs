//! Makes accesses through generic pointers name the address space that they always reach.
//!
//! `load (gep (addrspacecast %global to ptr), %i)` becomes `load (gep %global, %i)`. Spaces flow
//! forward from casts through offsets, phis and selects. Each instruction on the way is copied into
//! its space, with its location, and the original becomes a cast of the copy for any user that
//! needs a generic pointer. A value changes at most twice, so the pass is linear.

use wyrm_ir::target::space::GENERIC;
use wyrm_ir::{Function, IdVec, Inst, Module, Opcode, Type, Value};

use crate::dead_code;
use crate::unit::Unit;

/// The type that each generic pointer could have. `None` while nothing has reached it.
type Spaces = IdVec<Value, Option<Type>>;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let (module, f) = (unit.module, &mut *unit.f);
    let generic = module.target.arch.pointer(GENERIC);
    let is_source = |value| f.ty(value) == generic && source_type(module, f, value).is_some();
    if !module.target.arch.is_gpu() || !f.values().any(is_source) {
        return false;
    }
    let spaces = infer(module, f, generic);
    let mut copies = IdVec::filled(Value::NONE, f.value_count());
    for (value, ty) in spaces.iter().filter_map(|(value, ty)| Some((value, (*ty)?))) {
        let inst = f[value];
        copies[value] = match inst.global() {
            _ if ty == generic => continue,
            Some((global, offset)) => f.global(ty, global, offset),
            None if inst.opcode == Opcode::AddrSpaceCast => inst.arg(0),
            None => f.create(Inst::new(Opcode::Removed, ty, &[])),
        };
    }
    rewrite(f, &copies);
    f.sweep();
    dead_code::run(unit);
    true
}

/// The type of the pointer that `value` is only a generic view of.
fn source_type(module: &Module, f: &Function, value: Value) -> Option<Type> {
    let ty = match f[value].global() {
        Some((global, _)) => module.target.arch.pointer(module.globals[global].address_space),
        None if f.opcode(value) == Opcode::AddrSpaceCast => f.ty(f[value].arg(0)),
        None => return None,
    };
    (ty.address_space() != GENERIC).then_some(ty)
}

/// The operands that `value` takes its space from.
fn inputs(f: &Function, value: Value) -> &[Value] {
    match f.opcode(value) {
        Opcode::PtrAdd => &f.operands(value)[..1],
        Opcode::Select => &f.operands(value)[1..],
        Opcode::Phi => f.operands(value),
        _ => &[],
    }
}

fn infer(module: &Module, f: &Function, generic: Type) -> Spaces {
    let (users, mut spaces) = (f.users(), Spaces::filled(None, f.value_count()));
    let is_root = |&value: &Value| {
        f.ty(value) == generic && inputs(f, value).is_empty() && !f.is_undefined(value)
    };
    let mut work: Vec<Value> = f.values().filter(is_root).collect();
    work.iter().for_each(|&root| spaces[root] = source_type(module, f, root).or(Some(generic)));
    while let Some(value) = work.pop() {
        for &user in users[value].iter().filter(|&&user| f.ty(user) == generic) {
            let agrees = spaces[user].is_none() || spaces[user] == spaces[value];
            let met = if agrees { spaces[value] } else { Some(generic) };
            if !inputs(f, user).is_empty() && spaces[user] != met {
                spaces[user] = met;
                work.push(user);
            }
        }
    }
    spaces
}

fn rewrite(f: &mut Function, copies: &IdVec<Value, Value>) {
    let copy_of = |value| copies.get(value).copied().filter(|&copy| copy != Value::NONE);
    let (mut insts, mut casts) = (Vec::new(), Vec::new());
    for block in f.blocks() {
        f.take_insts(block, &mut insts);
        for &value in &insts {
            let inst = f[value];
            if inst.opcode != Opcode::Phi {
                casts.drain(..).for_each(|cast| f.push(block, cast));
            }
            let Some(copy) = copy_of(value).filter(|_| !inputs(f, value).is_empty()) else {
                use_directly(f, value, copy_of);
                f.push(block, value);
                continue;
            };
            let ty = f.ty(copy);
            f[copy] = inst;
            f[copy].ty = ty;
            for index in 0..f.operands(copy).len() {
                let operand = f.operands(copy)[index];
                if f.ty(operand).is_ptr() {
                    // What nothing has reached is undefined.
                    f.operands_mut(copy)[index] = copy_of(operand).unwrap_or_else(|| f.undef(ty));
                }
            }
            f.push(block, copy);
            f[value] = Inst::new(Opcode::AddrSpaceCast, inst.ty, &[copy]).at(inst.loc);
            casts.push(value);
        }
    }
}

/// Lets an instruction that takes a pointer into any space bypass the generic one.
fn use_directly(f: &mut Function, user: Value, copy_of: impl Fn(Value) -> Option<Value>) {
    use Opcode::*;
    let inst = f[user];
    let copy = |index| copy_of(inst.arg(index));
    let addresses = match inst.opcode {
        Load | Store | AtomicRmw | CmpXchg | MemSet => 1,
        MemCopy | MemMove => 2,
        Intrinsic if inst.intrinsic().is_some_and(|it| it.is_lifetime_marker()) => 1,
        ICmp if copy(0).zip(copy(1)).is_some_and(|(a, b)| f.ty(a) == f.ty(b)) => 2,
        AddrSpaceCast if let Some(source) = copy(0).filter(|&it| f.ty(it) == inst.ty) => {
            return f.replace(user, source);
        }
        _ => 0,
    };
    for index in 0..addresses {
        f[user].set_arg(index, copy(index).unwrap_or(inst.arg(index)));
    }
}
