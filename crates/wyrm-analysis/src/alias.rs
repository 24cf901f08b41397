//! Whether two accesses can touch the same bytes.
//!
//! They cannot if they are at different offsets from one pointer, if they are in different
//! objects, if one is in an object of this function's own whose address never escapes, or if
//! their TBAA tags or alias scopes say so. Escapes are found in one walk, without regard to order.
//!
//! A value is taken to be the same in both accesses. A client that looks across iterations of a
//! loop must only ask about an address that the loop does not change.

use smallvec::SmallVec;
use wyrm_ir::target::space;
use wyrm_ir::{
    Access, Flags, FnFlags, Function, GlobalKind, IdSet, MemoryEffects, MemoryKind, Module, Notes,
    NotesId, Opcode, ParamFlags, Type, Value,
};

use crate::effects::{
    argument_access, argument_flags, call_flags, call_memory, may_jump_out, result_flags,
};
use crate::pointer::{Address, Base, Lifetime, is_traceable, param_attrs};
use crate::tbaa;

/// Only this many parameters are remembered to be read-only, which keeps a question quick.
const MAX_FROZEN: usize = 8;

/// The bytes that an access touches.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub address: Address,
    /// `None` if the access may be anywhere in the object.
    pub size: Option<u64>,
    pub notes: NotesId,
}

impl Region {
    /// Of a load or a store, or the destination of a `MemCopy`, `MemMove` or `MemSet`.
    #[inline]
    pub fn of(module: &Module, f: &Function, access: Value) -> Self {
        let inst = &f[access];
        let size = match inst.opcode {
            Opcode::Load => Some(module.types.store_size(inst.ty)),
            Opcode::Store => Some(module.types.store_size(f.ty(inst.arg(1)))),
            _ => f.as_u64(f.resolve(inst.arg(2))),
        };
        Self { address: Address::of(f, inst.arg(0)), size, notes: inst.notes }
    }

    /// What a `MemCopy` or `MemMove` reads.
    pub fn source_of(module: &Module, f: &Function, copy: Value) -> Self {
        Self { address: Address::of(f, f[copy].arg(1)), ..Self::of(module, f, copy) }
    }

    /// The whole object that `pointer` points into.
    pub fn around(f: &Function, pointer: Value) -> Self {
        Self { address: Address::of(f, pointer), size: None, notes: NotesId::NONE }
    }

    /// Whether every byte of `other` is surely one of these.
    pub fn covers(&self, other: &Self) -> bool {
        let start = other.address.offset.wrapping_sub(self.address.offset) as u64;
        self.address.base == other.address.base
            && self
                .size
                .zip(other.size)
                .is_some_and(|(own, size)| start.saturating_add(size) <= own)
    }
}

/// What is known about the object behind a pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Object {
    /// An `alloca`, a fresh allocation, or a `noalias` or `byval` parameter.
    Own,
    Global,
    /// Any other parameter, which cannot point to an object of the function's own.
    Parameter,
    /// A pointer that could only be derived from an object that has escaped.
    Opaque,
    Unknown,
}

#[derive(Debug)]
pub struct Aliases<'a> {
    module: &'a Module,
    own: IdSet<Value>,
    escaped: IdSet<Value>,
    /// The `noalias readonly` parameters. Nothing changes what is read through them.
    frozen: SmallVec<[Value; 4]>,
}

impl<'a> Aliases<'a> {
    pub fn new(module: &'a Module, f: &Function) -> Self {
        let (own, escaped, frozen) = Default::default();
        let mut aliases = Self { module, own, escaped, frozen };
        let (mut any, mut returns_twice) = (false, false);
        for value in f.values() {
            let flags = match f.opcode(value) {
                Opcode::Alloca => ParamFlags::NOALIAS,
                Opcode::Param => param_attrs(module, f, value).flags,
                Opcode::Call | Opcode::Invoke => {
                    returns_twice |= call_flags(module, f, value).contains(FnFlags::RETURNS_TWICE);
                    if !f.ty(value).is_ptr() {
                        continue;
                    }
                    result_flags(module, f, value)
                }
                _ => continue,
            };
            if flags.intersects(ParamFlags::NOALIAS | ParamFlags::BYVAL) {
                any |= aliases.own.insert(value);
            }
            if flags.contains(ParamFlags::NOALIAS | ParamFlags::NO_WRITE)
                && f.opcode(value) == Opcode::Param
            {
                aliases.frozen.extend((aliases.frozen.len() < MAX_FROZEN).then_some(value));
            }
        }
        // No edge shows that any call may lead back to a `setjmp`. An object that calls can reach is
        // right at each of them, and read again after it.
        if returns_twice {
            aliases.escaped = aliases.own.clone();
            return aliases;
        }
        for block in f.blocks().filter(|_| any) {
            for &inst in f.insts(block) {
                aliases.note_escapes(f, inst);
            }
        }
        aliases
    }

    #[inline(always)]
    fn note_escapes(&mut self, f: &Function, inst: Value) {
        let data = &f[inst];
        let harmless = match data.opcode {
            Opcode::Load | Opcode::ICmp | Opcode::MemCopy | Opcode::MemMove | Opcode::MemSet => {
                return;
            }
            Opcode::Intrinsic if data.intrinsic().is_some_and(|i| i.is_lifetime_marker()) => return,
            Opcode::Store => 1,
            Opcode::Jump | Opcode::Branch | Opcode::ZExt | Opcode::SExt => return,
            opcode if opcode.is_binary() => return,
            // A pointer that is too far from its object to be traced back lets it escape.
            Opcode::PtrAdd if f.opcode(data.arg(0)) != Opcode::PtrAdd || is_traceable(f, inst) => {
                return;
            }
            _ => 0,
        };
        for (index, &operand) in f.operands(inst).iter().enumerate().skip(harmless) {
            if f.ty(operand).is_ptr()
                && let Base::Value(object) = Base::Value(f.resolve(operand)).origin(f)
                && self.own.contains(object)
            {
                let is_lent = data.opcode.is_call()
                    && index > 0
                    && argument_flags(self.module, f, inst, index - 1)
                        .intersects(ParamFlags::NOCAPTURE | ParamFlags::BYVAL);
                if !is_lent {
                    self.escaped.insert(object);
                }
            }
        }
    }

    #[inline]
    fn classify(&self, f: &Function, origin: Base) -> Object {
        match origin {
            Base::Global(global) => match self.module.globals[global].kind {
                GlobalKind::Variable(_) => Object::Global,
                _ => Object::Opaque,
            },
            Base::Value(value) if self.own.contains(value) => Object::Own,
            Base::Value(value) => match f.opcode(value) {
                Opcode::Param => Object::Parameter,
                Opcode::PtrAdd => Object::Unknown,
                _ => Object::Opaque,
            },
        }
    }

    /// Whether `origin` is an object that only pointers plainly derived from it can reach.
    #[inline]
    pub fn is_private(&self, origin: Base) -> bool {
        matches!(origin, Base::Value(v) if self.own.contains(v) && !self.escaped.contains(v))
    }

    /// Whether `origin` is a stack object, a fresh allocation or a `noalias` parameter.
    pub fn is_own(&self, origin: Base) -> bool {
        matches!(origin, Base::Value(object) if self.own.contains(object))
    }

    /// For a pass that has given away the address of `object`.
    pub fn let_escape(&mut self, object: Value) {
        self.escaped.insert(object);
    }

    /// What the `lifetime` of `origin` comes to, given whether its address escapes.
    pub fn refine(&self, origin: Base, lifetime: Lifetime) -> Lifetime {
        let is_hidden = lifetime == Lifetime::Allocation && self.is_private(origin);
        if is_hidden { Lifetime::Local } else { lifetime }
    }

    pub fn may_overlap(&self, f: &Function, a: &Region, b: &Region) -> bool {
        if let Some(distance) = a.address.distance_to(f, b.address) {
            let is_near = a.size.zip(b.size).is_none_or(|(a_size, b_size)| {
                (distance as u64) < a_size || (distance as u64).wrapping_neg() < b_size
            });
            if !is_near || a.address.base == b.address.base {
                return is_near;
            }
        }
        let (first, second) = (a.address.base.origin(f), b.address.base.origin(f));
        if self.module.target.arch.is_gpu()
            && space::are_disjoint(self.space_of(f, first), self.space_of(f, second))
        {
            return false;
        }
        let distinct = first != second
            && match (self.classify(f, first), self.classify(f, second)) {
                (Object::Own | Object::Global, Object::Own | Object::Global) => true,
                (Object::Own, Object::Parameter) | (Object::Parameter, Object::Own) => true,
                (Object::Own, Object::Opaque) => self.is_private(first),
                (Object::Opaque, Object::Own) => self.is_private(second),
                _ => false,
            };
        !distinct && self.notes_allow_overlap(a.notes, b.notes)
    }

    fn space_of(&self, f: &Function, base: Base) -> u32 {
        match base {
            Base::Global(global) => self.module.globals[global].address_space,
            Base::Value(pointer) => f.ty(pointer).address_space(),
        }
    }

    fn notes_allow_overlap(&self, a: NotesId, b: NotesId) -> bool {
        if a == b || a == NotesId::NONE || b == NotesId::NONE {
            return true;
        }
        let (a, b) = (&self.module.notes[a], &self.module.notes[b]);
        a.tbaa.zip(b.tbaa).is_none_or(|(a, b)| tbaa::may_overlap(self.module, a, b))
            && !scopes_exclude(a, b)
            && !scopes_exclude(b, a)
    }

    /// Whether `inst` may change `region`.
    #[inline]
    pub fn may_write(&self, f: &Function, inst: Value, region: &Region) -> bool {
        self.may_access(f, inst, region, Access::WRITE)
    }

    /// Whether `write` may change anything that `call` reads.
    pub fn may_disturb(&self, f: &Function, write: Value, call: Value) -> bool {
        let memory = call_memory(self.module, f, call);
        let is_written = |&argument: &Value| {
            f.ty(argument).scalar().is_ptr()
                && self.may_write(f, write, &Region::around(f, argument))
        };
        memory.with(MemoryKind::Argument, Access::empty()) != MemoryEffects::NONE
            || memory != MemoryEffects::NONE && f.arguments(call).iter().any(is_written)
    }

    /// Whether `inst` may do any of `access` to `region`.
    pub fn may_access(&self, f: &Function, inst: Value, region: &Region, access: Access) -> bool {
        use Opcode::*;
        if access == Access::WRITE && self.is_constant(f, region.address.base) {
            return false;
        }
        let data = &f[inst];
        let hits = |kind: Access, of: fn(&Module, &Function, Value) -> Region| {
            access.intersects(kind) && self.may_overlap(f, &of(self.module, f, inst), region)
        };
        let is_ordered = || data.access().ordering != wyrm_ir::Ordering::NotAtomic;
        let volatile = data.flags.contains(Flags::VOLATILE);
        match data.opcode {
            Load | Store if is_ordered() => true,
            Load => hits(if volatile { Access::all() } else { Access::READ }, Region::of),
            Store | MemSet => {
                hits(if volatile { Access::all() } else { Access::WRITE }, Region::of)
            }
            MemCopy | MemMove => {
                hits(Access::WRITE, Region::of) || hits(Access::READ, Region::source_of)
            }
            Call | Invoke | CallBr => self.call_may_access(f, inst, region, access),
            Intrinsic => match data.intrinsic() {
                Some(which) if which.is_lifetime_marker() => {
                    access.contains(Access::WRITE)
                        && self.may_overlap(f, &Region::around(f, data.arg(0)), region)
                }
                which => which.is_some_and(|which| which.touches_memory()),
            },
            AtomicRmw | CmpXchg | Fence | VaArg => true,
            _ => false,
        }
    }

    #[inline]
    fn is_constant(&self, f: &Function, base: Base) -> bool {
        self.module.target.arch.is_gpu() && self.space_of(f, base) == space::CONSTANT
            || !self.frozen.is_empty()
                && matches!(base.origin(f), Base::Value(it) if self.frozen.contains(&it))
    }

    fn call_may_access(&self, f: &Function, call: Value, region: &Region, access: Access) -> bool {
        let memory = call_memory(self.module, f, call);
        let origin = region.address.base.origin(f);
        // A fresh allocation is written by the call that makes it.
        if origin == Base::Value(call) {
            return true;
        }
        // After `longjmp` or `exit`, a caller sees what was stored through a parameter.
        if access.contains(Access::READ)
            && self.is_private(origin)
            && Lifetime::of(self.module, f, origin) == Lifetime::Longer
            && memory.on(MemoryKind::Other).contains(Access::WRITE)
            && may_jump_out(self.module, f, call)
        {
            return true;
        }
        let could_be_errno = region.size.is_none_or(|size| size <= Type::I32.bits() as u64 / 8)
            && self.classify(f, origin) != Object::Own;
        let reaches_unnamed = memory.on(MemoryKind::Other).intersects(access)
            || could_be_errno && memory.on(MemoryKind::Errno).intersects(access);
        if reaches_unnamed && !self.is_private(origin) {
            return true;
        }
        let access = access & memory.on(MemoryKind::Argument);
        !access.is_empty()
            && f.arguments(call).iter().enumerate().any(|(index, &argument)| {
                f.ty(argument).scalar().is_ptr()
                    && self.may_overlap(f, &Region::around(f, argument), region)
                    && argument_access(argument_flags(self.module, f, call, index))
                        .intersects(access)
            })
    }
}

/// Whether, in some domain, `a` is only in scopes that `b` stays out of.
fn scopes_exclude(a: &Notes, b: &Notes) -> bool {
    a.scopes.iter().any(|scope| {
        let mut peers = a.scopes.iter().filter(|peer| peer.domain == scope.domain);
        peers.all(|peer| b.noalias.contains(peer))
    })
}
