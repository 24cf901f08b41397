//! Infers what a function does to memory and to its pointer parameters, and whether it unwinds or
//! returns. Callees are looked at first, so their declarations say what is known of them; a call
//! that closes a cycle is taken at its worst.

use wyrm_analysis::effects::{
    always_continues, argument_flags, call_flags, call_memory, memory_access,
};
use wyrm_analysis::{Base, is_traceable};
use wyrm_ir::{
    Access, Flags, FnFlags, Function, MemoryEffects, MemoryKind, Module, Opcode, ParamFlags, Value,
};

use crate::unit::Unit;

struct Inference<'a> {
    module: &'a Module,
    f: &'a Function,
    memory: MemoryEffects,
    flags: FnFlags,
    params: Vec<ParamFlags>,
}

/// Strengthens the body's own signature. The schedule passes it on to the declaration.
pub(crate) fn run(unit: &mut Unit) -> bool {
    if !unit.module.globals[unit.global].linkage.is_exact()
        || unit.has_flag(FnFlags::NAKED | FnFlags::OPTNONE)
    {
        return false;
    }
    let mut flags = FnFlags::NOUNWIND | FnFlags::NORETURN;
    flags.set(FnFlags::WILLRETURN, !unit.flow().has_cycle());
    let (module, f) = (unit.module, &*unit.f);
    let best = |&param: &Value| {
        if f.ty(param).is_ptr() {
            ParamFlags::NOCAPTURE | ParamFlags::NO_WRITE
        } else {
            ParamFlags::empty()
        }
    };
    let params = f.params().iter().map(best).collect();
    let mut inference = Inference { module, f, memory: MemoryEffects::NONE, flags, params };
    f.blocks().flat_map(|block| f.insts(block)).for_each(|&inst| inference.visit(inst));

    let Inference { memory, flags, params, .. } = inference;
    let old = &module.signatures[f.signature];
    let memory = memory.intersection(old.attrs.memory);
    let has = |(param, &flags): (&wyrm_ir::Param, _)| param.attrs.flags.contains(flags);
    if memory == old.attrs.memory
        && old.attrs.flags.contains(flags)
        && old.params.iter().zip(&params).all(has)
    {
        return false;
    }
    let mut signature = old.clone();
    signature.attrs.memory = memory;
    signature.attrs.flags |= flags;
    for (param, flags) in signature.params.iter_mut().zip(params) {
        param.attrs.flags |= flags;
        if flags.contains(ParamFlags::NO_WRITE)
            || !memory.on(MemoryKind::Argument).contains(Access::WRITE)
        {
            param.attrs.flags -= ParamFlags::WRITABLE;
        }
    }
    unit.f.signature = module.signatures.intern(signature);
    true
}

impl Inference<'_> {
    fn visit(&mut self, value: Value) {
        let (module, f) = (self.module, self.f);
        let inst = &f[value];
        if self.flags.contains(FnFlags::WILLRETURN) && !always_continues(module, f, value) {
            self.flags -= FnFlags::WILLRETURN;
        }
        match inst.opcode {
            Opcode::ICmp if f.is_zero(inst.arg(1)) => {}
            Opcode::PtrAdd if is_traceable(f, value) => {}
            Opcode::Load if inst.is_simple_access() => self.access(inst.arg(0), Access::READ),
            Opcode::Store if inst.is_simple_access() => {
                self.access(inst.arg(0), Access::WRITE);
                self.capture(inst.arg(1));
            }
            Opcode::MemCopy | Opcode::MemMove | Opcode::MemSet
                if !inst.flags.contains(Flags::VOLATILE) =>
            {
                self.access(inst.arg(0), Access::WRITE);
                self.access(inst.arg(1), Access::READ);
            }
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call(value),
            _ if inst.intrinsic().is_some_and(|which| which.is_lifetime_marker()) => {}
            opcode => {
                f.operands(value).iter().for_each(|&operand| self.capture(operand));
                self.flags -= match opcode {
                    Opcode::Ret => FnFlags::NORETURN,
                    Opcode::Resume => FnFlags::NOUNWIND,
                    _ => FnFlags::empty(),
                };
                let has_effect = inst.intrinsic().is_some_and(|which| !which.is_pure())
                    || inst.flags.contains(Flags::STRICT_FP)
                    || !memory_access(module, f, value).is_empty();
                if has_effect {
                    self.memory = MemoryEffects::UNKNOWN;
                }
            }
        }
    }

    fn param_of(&mut self, pointer: Value) -> Option<&mut ParamFlags> {
        let Base::Value(origin) = Base::Value(pointer).origin(self.f) else { return None };
        (self.f.opcode(origin) == Opcode::Param)
            .then(|| &mut self.params[self.f[origin].index() as usize])
    }

    #[inline]
    fn capture(&mut self, value: Value) {
        if self.f.ty(value).is_ptr()
            && let Some(flags) = self.param_of(value)
        {
            *flags = ParamFlags::empty();
        }
    }

    fn access(&mut self, pointer: Value, access: Access) {
        if !self.f.ty(pointer).scalar().is_ptr() {
            return;
        }
        let effects = match Base::Value(pointer).origin(self.f) {
            Base::Value(origin) if self.f.opcode(origin) == Opcode::Alloca => return,
            Base::Value(origin) if self.f.opcode(origin) == Opcode::Param => {
                if access.contains(Access::WRITE) {
                    self.params[self.f[origin].index() as usize] -= ParamFlags::NO_WRITE;
                }
                MemoryEffects::NONE.with(MemoryKind::Argument, access)
            }
            _ => MemoryEffects::everywhere(access).with(MemoryKind::Inaccessible, Access::empty()),
        };
        self.memory = self.memory.union(effects);
    }

    fn call(&mut self, call: Value) {
        let (module, f) = (self.module, self.f);
        // A landing pad catches only some exceptions, so an `invoke` may unwind too.
        if self.flags.contains(FnFlags::NOUNWIND)
            && !call_flags(module, f, call).contains(FnFlags::NOUNWIND)
        {
            self.flags -= FnFlags::NOUNWIND;
        }
        let memory = call_memory(module, f, call);
        self.memory = self.memory.union(memory.with(MemoryKind::Argument, Access::empty()));
        self.capture(f.callee(call));
        for (index, &argument) in f.arguments(call).iter().enumerate() {
            if !f.ty(argument).scalar().is_ptr() {
                continue;
            }
            let flags = argument_flags(module, f, call, index);
            let mut access = memory.on(MemoryKind::Argument);
            if flags.intersects(ParamFlags::NO_WRITE | ParamFlags::BYVAL) {
                access -= Access::WRITE;
            }
            self.access(argument, access);
            if !flags.intersects(ParamFlags::NOCAPTURE | ParamFlags::BYVAL) {
                self.capture(argument);
            }
        }
    }
}
