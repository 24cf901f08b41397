//! Where a pointer points.

use wyrm_ir::{
    Align, Function, GlobalId, Inst, Intrinsic, Module, Opcode, ParamAttrs, ParamFlags, Value,
};

use crate::effects::result_flags;

/// How many `PtrAdd`s are followed back from a pointer.
const MAX_STEPS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Value(Value),
    Global(GlobalId),
}

/// A pointer, as a constant distance from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub offset: i64,
}

impl Address {
    #[inline]
    pub fn of(f: &Function, pointer: Value) -> Self {
        let (mut pointer, mut offset) = (f.resolve(pointer), 0i64);
        for _ in 0..MAX_STEPS {
            let inst = &f[pointer];
            if let Some((global, start)) = inst.global() {
                return Self { base: Base::Global(global), offset: offset.wrapping_add(start) };
            } else if inst.opcode == Opcode::PtrAdd
                && let Some(index) = f.as_i64(inst.arg(1))
            {
                offset = offset.wrapping_add(index.wrapping_mul(inst.scale().into()));
                pointer = f.resolve(inst.arg(0));
            } else {
                break;
            }
        }
        Self { base: Base::Value(pointer), offset }
    }

    /// How far `other` is above this, if they have one base or are like elements of two arrays that
    /// do, as `s->a[i]` and `s->b[i]` are.
    #[inline]
    pub fn distance_to(self, f: &Function, other: Self) -> Option<i64> {
        let own = other.offset.wrapping_sub(self.offset);
        let [a, b] = match (self.base, other.base) {
            (a, b) if a == b => return Some(own),
            (Base::Value(a), Base::Value(b)) => [&f[a], &f[b]],
            _ => return None,
        };
        let are_alike = [a.opcode, b.opcode] == [Opcode::PtrAdd; 2]
            && (a.arg(1), a.scale()) == (b.arg(1), b.scale());
        let [a, b] = are_alike.then(|| [a, b].map(|element| Self::of(f, element.arg(0))))?;
        (a.base == b.base).then(|| own.wrapping_add(b.offset.wrapping_sub(a.offset)))
    }
}

impl Base {
    /// The pointer that this one is derived from by any offsets. It is a `PtrAdd` only if the
    /// chain is too long to follow.
    #[inline]
    pub fn origin(self, f: &Function) -> Self {
        let Self::Value(mut pointer) = self else { return self };
        for _ in 0..MAX_STEPS {
            if f.opcode(pointer) != Opcode::PtrAdd {
                break;
            }
            pointer = f.resolve(f[pointer].arg(0));
        }
        f[pointer].global().map_or(Self::Value(pointer), |(global, _)| Self::Global(global))
    }
}

/// Whether [`Base::origin`] can follow `pointer` all the way back.
#[inline]
pub fn is_traceable(f: &Function, pointer: Value) -> bool {
    let origin = Base::Value(pointer).origin(f);
    f.ty(pointer).is_ptr() && !matches!(origin, Base::Value(far) if f.opcode(far) == Opcode::PtrAdd)
}

pub(crate) fn param_attrs<'a>(module: &'a Module, f: &Function, param: Value) -> &'a ParamAttrs {
    &module.signatures[f.signature].params[f[param].index() as usize].attrs
}

/// How soon an object's contents stop mattering. Each case says more than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lifetime {
    /// The caller may read it however the function ends.
    Longer,
    /// A fresh allocation, which is [`Self::Local`] unless its address escapes.
    Allocation,
    /// `dead_on_unwind`: the caller reads it only after a normal return.
    UntilUnwind,
    /// Nothing reads it once the function has ended.
    Local,
}

impl Lifetime {
    /// Of the object that starts at `origin`.
    #[inline]
    pub fn of(module: &Module, f: &Function, origin: Base) -> Self {
        let Base::Value(origin) = origin else { return Self::Longer };
        match f.opcode(origin) {
            Opcode::Alloca => Self::Local,
            Opcode::Call if result_flags(module, f, origin).contains(ParamFlags::NOALIAS) => {
                Self::Allocation
            }
            Opcode::Param => match param_attrs(module, f, origin).flags {
                flags if flags.contains(ParamFlags::BYVAL) => Self::Local,
                flags if flags.contains(ParamFlags::DEAD_ON_UNWIND) => Self::UntilUnwind,
                _ => Self::Longer,
            },
            _ => Self::Longer,
        }
    }
}

/// Whether `size` bytes at `pointer` can be written where the program would not have written them.
pub fn is_writable(module: &Module, f: &Function, pointer: Value, size: u64) -> bool {
    let Address { base: Base::Value(base), offset } = Address::of(f, pointer) else { return false };
    let extent = if f.opcode(base) == Opcode::Param {
        let attrs = param_attrs(module, f, base);
        let is_typed = attrs.flags.intersects(ParamFlags::BYVAL | ParamFlags::SRET);
        let bytes = if is_typed { module.types.alloc_size(attrs.pointee) } else { 0 };
        (attrs.flags.intersects(ParamFlags::BYVAL | ParamFlags::WRITABLE))
            .then_some(bytes.max(attrs.dereferenceable))
    } else {
        object_size(module, f, Base::Value(base)).map(|(bytes, _)| bytes)
    };
    extent.is_some_and(|bytes| (offset as u64).saturating_add(size) <= bytes)
}

/// The size and alignment of the whole object that starts at `base`.
pub fn object_size(module: &Module, f: &Function, base: Base) -> Option<(u64, Align)> {
    match base {
        Base::Global(global) => {
            let global = &module.globals[global];
            let ty = global.as_variable().filter(|_| !global.linkage.is_interposable())?.ty;
            Some((module.types.alloc_size(ty), global.align.unwrap_or(Align::BYTE)))
        }
        Base::Value(value) if f.opcode(value) == Opcode::Alloca => {
            Some((f.as_u64(f[value].arg(0))?, f[value].align()))
        }
        Base::Value(_) => None,
    }
}

/// The alignment that a load or store states, or that its place in an object shows.
pub fn known_alignment(module: &Module, f: &Function, access: &Inst) -> Align {
    let Address { base, offset } = Address::of(f, access.arg(0));
    let shown = object_size(module, f, base).map(|(_, align)| align.at_offset(offset as u64));
    shown.unwrap_or(Align::BYTE).max(access.align())
}

/// Whether `size` bytes at `pointer` can be read anywhere in the function, with this alignment.
pub fn is_dereferenceable(
    module: &Module,
    f: &Function,
    pointer: Value,
    size: u64,
    align: Align,
) -> bool {
    let Address { base, offset } = Address::of(f, pointer);
    let extent = match base {
        Base::Value(param) if f.opcode(param) == Opcode::Param => {
            let attrs = param_attrs(module, f, param);
            let copied = attrs.flags.contains(ParamFlags::BYVAL);
            let bytes = if copied { module.types.alloc_size(attrs.pointee) } else { 0 };
            Some((bytes.max(attrs.dereferenceable), attrs.align.unwrap_or(Align::BYTE)))
        }
        Base::Value(value) if let Some(intrinsic) = f[value].intrinsic() => match intrinsic {
            Intrinsic::AmdDispatchPtr => Some((64, Align::at_least(4))),
            // Every version of the code object has this many.
            Intrinsic::AmdImplicitArgPtr => Some((56, Align::at_least(8))),
            _ => None,
        },
        _ => object_size(module, f, base),
    };
    extent.zip(u64::try_from(offset).ok()).is_some_and(|((bytes, base_align), offset)| {
        offset.saturating_add(size) <= bytes && base_align.at_offset(offset) >= align
    })
}
