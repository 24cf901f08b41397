//! Infers what a function does to memory and to its pointer parameters, and whether it unwinds,
//! returns or recurses. What its signature already says is never weakened.
//!
//! Callees are looked at first, so their declarations say what is known of them. A call of the
//! function itself adds nothing new; any other call that closes a cycle is taken at its worst.

use wyrm_analysis::effects::{
    always_continues, argument_access, argument_flags, call_flags, call_memory, may_unwind,
    memory_access,
};
use wyrm_analysis::{Base, is_traceable};
use wyrm_ir::{
    Access, Cfg, Flags, FnFlags, Function, GlobalId, IdVec, Intrinsic, MemoryEffects, MemoryKind,
    Module, Opcode, ParamFlags, Signature, Value,
};

use crate::unit::Unit;

/// What a pointer may be derived from: a bit for each of the first parameters, and the two below.
/// A pointer into the function's own stack has none.
type Sources = u32;
const GLOBAL: Sources = 1 << 30;
const UNKNOWN: Sources = 1 << 31;
const TRACKED_PARAMS: usize = 30;

struct Inference<'a> {
    module: &'a Module,
    f: &'a Function,
    cfg: &'a Cfg,
    global: GlobalId,
    /// Of the phis, selects and offsets seen so far.
    sources: IdVec<Value, Sources>,
    memory: MemoryEffects,
    flags: FnFlags,
    /// The parameters that are read through, written through, and captured.
    read: Sources,
    written: Sources,
    captured: Sources,
    /// Pointers that come round a loop into a phi, and the function's calls of itself.
    carried: Vec<Value>,
    recursions: Vec<Value>,
}

/// Strengthens the body's own signature. The schedule passes it on to the declaration.
pub(crate) fn run(unit: &mut Unit) -> bool {
    if !unit.module.globals[unit.global].linkage.is_exact()
        || unit.has_flag(FnFlags::NAKED | FnFlags::OPTNONE)
    {
        return false;
    }
    let flow = unit.flow();
    let mut flags = FnFlags::NOUNWIND | FnFlags::NORETURN | FnFlags::NORECURSE;
    flags.set(FnFlags::WILLRETURN, !flow.has_cycle());
    let (module, f) = (unit.module, &*unit.f);
    let mut inference = Inference {
        module,
        f,
        cfg: &flow.cfg,
        global: unit.global,
        sources: IdVec::filled(0, f.value_count()),
        memory: MemoryEffects::NONE,
        flags,
        read: 0,
        written: 0,
        captured: 0,
        carried: Vec::new(),
        recursions: Vec::new(),
    };
    for &block in flow.cfg.order() {
        f.insts(block).iter().for_each(|&inst| inference.visit(inst));
    }
    inference.close_cycles();
    let signature = module.signatures.intern(inference.signature());
    std::mem::replace(&mut unit.f.signature, signature) != signature
}

impl Inference<'_> {
    fn signature(&self) -> Signature {
        let mut signature = self.module.signatures[self.f.signature].clone();
        let attrs = &mut signature.attrs;
        attrs.memory = attrs.memory.intersection(self.memory);
        attrs.flags |= self.flags;
        // A loop that must make progress, and has nothing to make it with, ends.
        if attrs.flags.contains(FnFlags::MUSTPROGRESS)
            && !attrs.memory.anywhere().contains(Access::WRITE)
        {
            attrs.flags |= FnFlags::WILLRETURN;
        }
        let writes_arguments = attrs.memory.on(MemoryKind::Argument).contains(Access::WRITE);
        for (index, param) in signature.params.iter_mut().enumerate() {
            let lacks = |sources: Sources| index < TRACKED_PARAMS && sources >> index & 1 == 0;
            let flags = &mut param.attrs.flags;
            if param.ty.is_ptr() && lacks(self.captured) {
                *flags |= ParamFlags::NOCAPTURE;
                for (sources, flag) in
                    [(self.read, ParamFlags::NO_READ), (self.written, ParamFlags::NO_WRITE)]
                {
                    flags.set(flag, flags.contains(flag) || lacks(sources));
                }
            }
            if flags.contains(ParamFlags::NO_WRITE) || !writes_arguments {
                *flags -= ParamFlags::WRITABLE;
            }
        }
        signature
    }

    #[inline]
    fn sources_of(&self, value: Value) -> Sources {
        let inst = &self.f[value];
        match inst.opcode {
            _ if !inst.ty.is_ptr() => UNKNOWN,
            Opcode::PtrAdd | Opcode::Phi | Opcode::Select => self.sources[value],
            Opcode::Param if (inst.index() as usize) < TRACKED_PARAMS => 1 << inst.index(),
            Opcode::Alloca => 0,
            Opcode::Global => GLOBAL,
            _ => UNKNOWN,
        }
    }

    #[inline]
    fn visit(&mut self, value: Value) {
        let (module, f) = (self.module, self.f);
        let inst = &f[value];
        if self.flags.contains(FnFlags::WILLRETURN) && !always_continues(module, f, value) {
            self.flags -= FnFlags::WILLRETURN;
        }
        match inst.opcode {
            Opcode::ICmp if f.is_zero(inst.arg(1)) => {}
            Opcode::PtrAdd if inst.ty.is_ptr() => {
                self.sources[value] = self.sources_of(inst.arg(0))
            }
            Opcode::Select if inst.ty.is_ptr() => {
                self.sources[value] = self.sources_of(inst.arg(1)) | self.sources_of(inst.arg(2));
            }
            Opcode::Phi if inst.ty.is_ptr() => self.phi(value),
            Opcode::Load if inst.is_simple_access() => self.access(inst.arg(0), Access::READ),
            Opcode::Store if inst.is_simple_access() => {
                self.access(inst.arg(0), Access::WRITE);
                self.captured |= self.sources_of(inst.arg(1));
            }
            Opcode::MemCopy | Opcode::MemMove | Opcode::MemSet
                if !inst.flags.contains(Flags::VOLATILE) =>
            {
                self.access(inst.arg(0), Access::WRITE);
                self.access(inst.arg(1), Access::READ);
            }
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call(value),
            _ if inst.intrinsic().is_some_and(Intrinsic::is_lifetime_marker) => {}
            _ => self.other(value),
        }
    }

    fn other(&mut self, value: Value) {
        let (f, inst) = (self.f, &self.f[value]);
        f.operands(value).iter().for_each(|&operand| self.captured |= self.sources_of(operand));
        self.flags -= match inst.opcode {
            Opcode::Ret => FnFlags::NORETURN,
            Opcode::Resume => FnFlags::NOUNWIND,
            _ => FnFlags::empty(),
        };
        let hidden = MemoryEffects::NONE.with(MemoryKind::Inaccessible, Access::all());
        self.memory = self.memory.union(match inst.intrinsic() {
            _ if inst.flags.contains(Flags::STRICT_FP) => MemoryEffects::UNKNOWN,
            Some(Intrinsic::Assume) => MemoryEffects::NONE,
            Some(Intrinsic::Trap | Intrinsic::UbsanTrap | Intrinsic::SideEffect) => hidden,
            Some(Intrinsic::Prefetch) => hidden,
            Some(which) if !which.is_pure() => MemoryEffects::UNKNOWN,
            _ if memory_access(self.module, f, value).is_empty() => MemoryEffects::NONE,
            _ => MemoryEffects::UNKNOWN,
        });
    }

    /// What comes round a loop is followed only if it is an offset from the phi itself.
    fn phi(&mut self, phi: Value) {
        let f = self.f;
        for (from, value) in f.incoming(phi) {
            if !self.cfg.is_retreating(from, f.block_of(phi)) {
                self.sources[phi] |= self.sources_of(value);
            } else if !is_traceable(f, value) || Base::Value(value).origin(f) != Base::Value(phi) {
                self.sources[phi] |= UNKNOWN;
                self.carried.push(value);
            }
        }
    }

    fn access(&mut self, pointer: Value, access: Access) {
        if !self.f.ty(pointer).scalar().is_ptr() {
            return;
        }
        let sources = self.sources_of(pointer);
        self.read |= if access.contains(Access::READ) { sources } else { 0 };
        self.written |= if access.contains(Access::WRITE) { sources } else { 0 };
        let is_constant = |global| self.module.globals[global].constant_data().is_some();
        let on = |kind, is_so: bool| {
            MemoryEffects::NONE.with(kind, if is_so { access } else { Access::empty() })
        };
        let reaches_globals = sources & (GLOBAL | UNKNOWN) != 0
            && !(sources == GLOBAL
                && access == Access::READ
                && matches!(Base::Value(pointer).origin(self.f), Base::Global(g) if is_constant(g)));
        self.memory = (self.memory.union(on(MemoryKind::Argument, sources & !GLOBAL != 0)))
            .union(on(MemoryKind::Other, reaches_globals))
            .union(on(MemoryKind::Errno, sources & UNKNOWN != 0));
    }

    fn call(&mut self, call: Value) {
        let (module, f) = (self.module, self.f);
        let callee = f.direct_callee(call);
        if callee == Some(self.global) && self.is_plain_recursion(call) {
            self.flags -= FnFlags::NORECURSE;
            return self.recursions.push(call);
        }
        // A landing pad catches only some exceptions, so an `invoke` may unwind too.
        if self.flags.contains(FnFlags::NOUNWIND) && may_unwind(module, f, call) {
            self.flags -= FnFlags::NOUNWIND;
        }
        if self.flags.contains(FnFlags::NORECURSE) {
            let flags = call_flags(module, f, call);
            let stays_away = |callee: GlobalId| {
                flags.contains(FnFlags::NORECURSE)
                    || flags.contains(FnFlags::NOCALLBACK)
                        && module.globals[callee].is_declaration()
            };
            self.flags.set(FnFlags::NORECURSE, callee.is_some_and(stays_away));
        }
        let memory = call_memory(module, f, call);
        self.memory = self.memory.union(memory.with(MemoryKind::Argument, Access::empty()));
        self.captured |= self.sources_of(f.callee(call));
        for (index, &argument) in f.arguments(call).iter().enumerate() {
            if f.ty(argument).scalar().is_ptr() {
                let flags = argument_flags(module, f, call, index);
                self.access(argument, memory.on(MemoryKind::Argument) & argument_access(flags));
                if !flags.intersects(ParamFlags::NOCAPTURE | ParamFlags::BYVAL) {
                    self.captured |= self.sources_of(argument);
                }
            }
        }
    }

    fn is_plain_recursion(&self, call: Value) -> bool {
        let [site, own] =
            [self.f[call].signature(), self.f.signature].map(|id| &self.module.signatures[id]);
        site.same_type(own)
            && site.variadic_after.is_none()
            && site.bundles.is_empty()
            && site.params.iter().all(|param| !param.attrs.flags.contains(ParamFlags::BYVAL))
    }

    /// Accounts for what had to wait until the whole body was seen.
    fn close_cycles(&mut self) {
        for value in std::mem::take(&mut self.carried) {
            self.captured |= self.sources_of(value);
        }
        let through_arguments = self.memory.on(MemoryKind::Argument);
        for call in std::mem::take(&mut self.recursions) {
            for (index, &argument) in self.f.arguments(call).iter().enumerate() {
                let sources = self.sources_of(argument);
                if index >= TRACKED_PARAMS || sources != 1 << index {
                    self.access(argument, through_arguments);
                    self.captured |= sources;
                }
            }
        }
        // What reaches other memory may reach an argument whose address has been put there.
        if self.captured & !(GLOBAL | UNKNOWN) != 0 {
            let access = self.memory.on(MemoryKind::Argument) | self.memory.on(MemoryKind::Other);
            self.memory = self.memory.with(MemoryKind::Argument, access);
        }
    }
}
