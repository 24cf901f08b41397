//! What an instruction may do besides giving a result.
//!
//! A call has the attributes of its site and those of the function that it names.

use wyrm_ir::{
    Access, Flags, FnFlags, Function, Intrinsic, MemoryEffects, MemoryKind, Module, Opcode,
    ParamFlags, Signature, TailKind, Value,
};

/// The declaration of the function that `call` names, if it names one.
#[inline]
fn declaration<'a>(module: &'a Module, f: &Function, call: Value) -> Option<&'a Signature> {
    module.signature_of(f.direct_callee(call)?)
}

pub fn call_flags(module: &Module, f: &Function, call: Value) -> FnFlags {
    let site = module.signatures[f[call].signature()].attrs.flags;
    declaration(module, f, call).map_or(site, |callee| site | callee.attrs.flags)
}

/// What is promised about argument number `index`.
pub fn argument_flags(module: &Module, f: &Function, call: Value, index: usize) -> ParamFlags {
    let of = |signature: &Signature| signature.params.get(index).map(|param| param.attrs.flags);
    let site = of(&module.signatures[f[call].signature()]).unwrap_or_default();
    site | declaration(module, f, call).and_then(of).unwrap_or_default()
}

/// What a callee may do through an argument with these attributes.
#[inline]
pub fn argument_access(flags: ParamFlags) -> Access {
    if flags.contains(ParamFlags::BYVAL) {
        return Access::READ;
    }
    let mut access = Access::all();
    access.set(Access::READ, !flags.contains(ParamFlags::NO_READ));
    access.set(Access::WRITE, !flags.contains(ParamFlags::NO_WRITE));
    access
}

pub fn may_unwind(module: &Module, f: &Function, call: Value) -> bool {
    match f.as_inline_asm(f.resolve(f.callee(call))) {
        Some(asm) => asm.may_unwind,
        None => !call_flags(module, f, call).contains(FnFlags::NOUNWIND),
    }
}

/// Whether `call` may end in `longjmp` or `exit`.
///
/// As in LLVM, to declare a function `nounwind` rules that out too. That does not hold where the
/// attribute was inferred from a body, or in code without exceptions, where every call has it.
pub fn may_jump_out(module: &Module, f: &Function, call: Value) -> bool {
    let flags = call_flags(module, f, call);
    let is_ruled_out = flags & (FnFlags::NOUNWIND | FnFlags::NORETURN) == FnFlags::NOUNWIND
        && !module.signatures[f.signature].attrs.flags.contains(FnFlags::NOUNWIND)
        && f.direct_callee(call).is_some_and(|callee| module.globals[callee].is_declaration());
    !flags.contains(FnFlags::WILLRETURN) && !is_ruled_out
}

/// Whether making `call` again, with memory as it was, gives the same result and does nothing else.
pub fn is_repeatable(module: &Module, f: &Function, call: Value) -> bool {
    !call_memory(module, f, call).anywhere().contains(Access::WRITE)
        && !f[call].flags.intersects(Flags::PROMISES)
        && f[call].tail_kind() != TailKind::MustTail
        && f.as_inline_asm(f.resolve(f.callee(call))).is_none()
        && !call_flags(module, f, call).contains(FnFlags::RETURNS_TWICE)
}

pub fn result_flags(module: &Module, f: &Function, call: Value) -> ParamFlags {
    let site = module.signatures[f[call].signature()].result.attrs.flags;
    declaration(module, f, call).map_or(site, |callee| site | callee.result.attrs.flags)
}

/// What a call may do to memory, counting the reads that copy its `byval` arguments.
pub fn call_memory(module: &Module, f: &Function, call: Value) -> MemoryEffects {
    let site = &module.signatures[f[call].signature()];
    if !site.bundles.is_empty() || has_volatile_asm(f, call) {
        return MemoryEffects::UNKNOWN;
    }
    let declared = declaration(module, f, call).map(|callee| callee.attrs.memory);
    let memory = site.attrs.memory.intersection(declared.unwrap_or_default());
    let arguments = memory.on(MemoryKind::Argument);
    if !arguments.contains(Access::READ)
        && site.params.iter().any(|param| param.attrs.flags.contains(ParamFlags::BYVAL))
    {
        return memory.with(MemoryKind::Argument, arguments | Access::READ);
    }
    memory
}

fn has_volatile_asm(f: &Function, call: Value) -> bool {
    f.as_inline_asm(f.callee(call)).is_some_and(|asm| asm.has_side_effects)
}

/// What `inst` may do to memory. Volatile and atomic accesses count as both reads and writes.
#[inline]
pub fn memory_access(module: &Module, f: &Function, inst: Value) -> Access {
    use Opcode::*;
    let data = &f[inst];
    match data.opcode {
        Load if data.is_simple_access() => Access::READ,
        Store if data.is_simple_access() => Access::WRITE,
        MemSet if !data.flags.contains(Flags::VOLATILE) => Access::WRITE,
        Load | Store | MemSet | MemCopy | MemMove | AtomicRmw | CmpXchg | Fence | VaArg => {
            Access::all()
        }
        Call | Invoke | CallBr => call_memory(module, f, inst).anywhere(),
        Intrinsic if data.intrinsic().is_some_and(|which| which.touches_memory()) => Access::all(),
        _ => Access::empty(),
    }
}

/// Whether `inst` can be dropped when nothing uses its result.
#[inline]
pub fn is_removable(module: &Module, f: &Function, inst: Value) -> bool {
    let data = &f[inst];
    !data.flags.contains(Flags::STRICT_FP)
        && match data.opcode {
            Opcode::Phi | Opcode::Alloca => true,
            Opcode::Load => data.is_simple_access(),
            Opcode::Intrinsic => data.intrinsic().is_some_and(|which| which.is_removable()),
            Opcode::Call => {
                !call_memory(module, f, inst).anywhere().contains(Access::WRITE)
                    && always_continues(module, f, inst)
            }
            opcode => opcode.is_pure(),
        }
}

/// Whether the result of `inst` depends on its operands alone, and nothing else happens.
#[inline]
pub fn is_pure(f: &Function, inst: Value) -> bool {
    let data = &f[inst];
    (data.opcode.is_pure() || data.intrinsic().is_some_and(|which| which.is_pure()))
        && !data.flags.intersects(Flags::STRICT_FP | Flags::CONVERGENT)
}

/// Whether `inst` is pure and can run where the program would not have run it.
#[inline]
pub fn is_speculatable(f: &Function, inst: Value) -> bool {
    let divisor = || f.as_splat_int(f.resolve(f[inst].arg(1))).filter(|by| !by.is_zero());
    match f.opcode(inst) {
        Opcode::UDiv | Opcode::URem => divisor().is_some(),
        Opcode::SDiv | Opcode::SRem => divisor().is_some_and(|by| !by.is_all_ones()),
        _ => is_pure(f, inst) && !f[inst].intrinsic().is_some_and(Intrinsic::may_be_absent),
    }
}

/// Whether the instruction after `inst` is sure to run once `inst` has started.
#[inline]
pub fn always_continues(module: &Module, f: &Function, inst: Value) -> bool {
    let data = &f[inst];
    match data.opcode {
        Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
            let returns = FnFlags::NOUNWIND | FnFlags::WILLRETURN;
            match f.as_inline_asm(f.callee(inst)) {
                Some(asm) => !asm.has_side_effects && !asm.may_unwind,
                None => call_flags(module, f, inst).contains(returns),
            }
        }
        Opcode::Intrinsic => {
            data.intrinsic().is_some_and(|i| !i.touches_memory() || i.touches_only_arguments())
        }
        _ => !data.flags.contains(Flags::VOLATILE),
    }
}

/// Whether `inst` is a trap, a false assumption or a plain call that the next instruction never follows.
#[inline]
pub fn never_continues(module: &Module, f: &Function, inst: Value) -> bool {
    match f.opcode(inst) {
        Opcode::Call => {
            call_flags(module, f, inst).contains(FnFlags::NORETURN)
                && f[inst].tail_kind() != TailKind::MustTail
        }
        _ => match f[inst].intrinsic() {
            Some(Intrinsic::Assume) => f.is_zero(f[inst].arg(0)),
            which => matches!(which, Some(Intrinsic::Trap | Intrinsic::UbsanTrap)),
        },
    }
}

/// Whether the function calls something like `setjmp`.
pub fn calls_returns_twice(module: &Module, f: &Function) -> bool {
    f.blocks().flat_map(|block| f.insts(block)).any(|&inst| {
        f.opcode(inst).is_call() && call_flags(module, f, inst).contains(FnFlags::RETURNS_TWICE)
    })
}
