//! Signatures: the types and attributes of a function or of one call site.

use bitflags::bitflags;

use crate::align::Align;
use crate::define_id;
use crate::int::IntRange;
use crate::types::Type;

define_id! {
    /// A [`Signature`] in the module's table.
    pub struct SignatureId = "signature";
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub convention: CallConv,
    pub result: Param,
    /// At a call site this has one entry for each argument, variadic ones included.
    pub params: Vec<Param>,
    /// If the function is variadic, how many parameters come before the `...`.
    pub variadic_after: Option<u32>,
    pub attrs: FnAttrs,
    /// The tag and operand count of each operand bundle at a call site.
    pub bundles: Vec<Bundle>,
}

impl Signature {
    /// A C function with these types and no attributes.
    pub fn new(result: Type, params: &[Type]) -> Self {
        let params = params.iter().map(|&ty| ty.into()).collect();
        Self { result: result.into(), params, ..Self::default() }
    }

    /// The parameters that the function's type names.
    pub fn fixed_params(&self) -> &[Param] {
        &self.params[..self.variadic_after.map_or(self.params.len(), |count| count as usize)]
    }

    /// Whether both have the same function type and calling convention.
    pub fn same_type(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.fixed_params().iter(), other.fixed_params().iter());
        self.convention == other.convention
            && self.result.ty == other.result.ty
            && self.variadic_after == other.variadic_after
            && ours.map(|param| param.ty).eq(theirs.map(|param| param.ty))
    }
}

/// Extra operands of a call, which follow its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: Box<str>,
    pub len: u32,
}

/// A calling convention, by LLVM's number. A back end refuses those that it does not know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallConv(pub u16);

impl CallConv {
    pub const C: Self = Self(0);
    pub const FAST: Self = Self(8);
    pub const COLD: Self = Self(9);
    pub const PRESERVE_MOST: Self = Self(14);
    pub const PTX_KERNEL: Self = Self(71);
    pub const PTX_DEVICE: Self = Self(72);
    pub const SPIR_FUNC: Self = Self(75);
    pub const SPIR_KERNEL: Self = Self(76);
    pub const X86_64_SYSV: Self = Self(78);
    pub const AMDGPU_KERNEL: Self = Self(91);

    /// Whether the function is one that a host starts on a GPU.
    pub fn is_kernel(self) -> bool {
        matches!(self, Self::PTX_KERNEL | Self::SPIR_KERNEL | Self::AMDGPU_KERNEL)
    }
}

/// A parameter, an argument or a result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Param {
    pub ty: Type,
    pub attrs: ParamAttrs,
}

impl From<Type> for Param {
    fn from(ty: Type) -> Self {
        Self { ty, attrs: ParamAttrs::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ParamAttrs {
    pub flags: ParamFlags,
    pub align: Option<Align>,
    /// `alignstack`
    pub stack_align: Option<Align>,
    /// The type in `byval(..)`, `sret(..)`, `byref(..)` or `elementtype(..)`, or else `void`.
    pub pointee: Type,
    pub dereferenceable: u64,
    pub dereferenceable_or_null: u64,
    pub range: Option<Box<IntRange>>,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ParamFlags: u32 {
        const ZEROEXT = 1 << 0;
        const SIGNEXT = 1 << 1;
        const INREG = 1 << 2;
        const BYVAL = 1 << 3;
        const SRET = 1 << 4;
        const BYREF = 1 << 5;
        const NEST = 1 << 6;
        const ELEMENTTYPE = 1 << 7;
        /// Set by legalization on the first half of a split `i128`: both halves go in registers,
        /// or both on the stack. On AArch64 it also joins the elements of an array.
        const SPLIT = 1 << 8;

        const NOALIAS = 1 << 9;
        const NONNULL = 1 << 10;
        const NOUNDEF = 1 << 11;
        /// `captures(none)`. Weaker forms are not kept.
        const NOCAPTURE = 1 << 12;
        /// `writeonly`, or with `NO_WRITE`, `readnone`.
        const NO_READ = 1 << 13;
        /// `readonly`
        const NO_WRITE = 1 << 14;
        const WRITABLE = 1 << 15;
        const RETURNED = 1 << 16;
        const NOFREE = 1 << 17;
        const DEAD_ON_UNWIND = 1 << 18;
        const DEAD_ON_RETURN = 1 << 19;

        /// The flags that decide how a value is passed.
        const ABI = (1 << 9) - 1;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FnAttrs {
    pub flags: FnFlags,
    pub memory: MemoryEffects,
    /// `alignstack`
    pub stack_align: Option<Align>,
    /// `allocsize`: the parameters whose product is the size of the object that is returned.
    pub alloc_size: Option<(u8, Option<u8>)>,
    /// `"key"="value"` attributes, such as `target-features`, sorted by key.
    pub strings: Vec<(Box<str>, Box<str>)>,
}

impl FnAttrs {
    pub fn string(&self, key: &str) -> Option<&str> {
        self.strings.iter().find(|(name, _)| **name == *key).map(|(_, value)| &**value)
    }
}

bitflags! {
    /// The attributes of a function or a call that have no value, by LLVM's names.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FnFlags: u64 {
        /// Inlined wherever that is possible.
        const ALWAYSINLINE = 1 << 0;
        /// Never inlined.
        const NOINLINE = 1 << 1;
        /// Declared `inline`, which raises the inliner's limit.
        const INLINEHINT = 1 << 2;
        /// Not optimized.
        const OPTNONE = 1 << 3;
        /// Optimized as by `-Os`.
        const OPTSIZE = 1 << 4;
        /// Optimized as by `-Oz`.
        const MINSIZE = 1 << 5;
        /// Rarely called.
        const COLD = 1 << 6;
        /// Often called.
        const HOT = 1 << 7;
        /// Never returns, but may unwind.
        const NORETURN = 1 << 8;
        /// Lets no exception out.
        const NOUNWIND = 1 << 9;
        /// Returns or unwinds in the end.
        const WILLRETURN = 1 << 10;
        /// Does not run forever without an effect.
        const MUSTPROGRESS = 1 << 11;
        /// Is never active twice at once.
        const NORECURSE = 1 << 12;
        /// Does not synchronize with other threads.
        const NOSYNC = 1 << 13;
        /// Frees no memory that was there before the call.
        const NOFREE = 1 << 14;
        /// Calls nothing in the caller's module.
        const NOCALLBACK = 1 << 15;
        /// Has no effect or undefined behaviour for any arguments.
        const SPECULATABLE = 1 << 16;
        /// Like `setjmp`.
        const RETURNS_TWICE = 1 << 17;
        /// Each call keeps a code address of its own.
        const NOMERGE = 1 << 18;
        /// A call is never copied.
        const NODUPLICATE = 1 << 19;
        /// The set of lanes that make a call together must not change.
        const CONVERGENT = 1 << 20;
        /// This call is to the library's function, despite `NOBUILTIN`.
        const BUILTIN = 1 << 21;
        /// Not taken for the library's function of the same name.
        const NOBUILTIN = 1 << 22;
        /// Sees the rounding mode and floating-point exceptions.
        const STRICTFP = 1 << 23;
        /// Address 0 may be accessed.
        const NULL_POINTER_IS_VALID = 1 << 24;
        /// Has no prologue or epilogue.
        const NAKED = 1 << 25;
        /// Keeps nothing below the stack pointer.
        const NOREDZONE = 1 << 26;
        /// Uses vector registers only where the IR does.
        const NOIMPLICITFLOAT = 1 << 27;
        /// Called through the GOT, without a PLT entry.
        const NONLAZYBIND = 1 << 28;
        /// `uwtable(sync)`
        const UWTABLE_SYNC = 1 << 29;
        /// Has an unwind table that is right at every instruction.
        const UWTABLE = 1 << 30;
        /// As by `-fstack-protector`.
        const SSP = 1 << 31;
        /// As by `-fstack-protector-strong`.
        const SSPSTRONG = 1 << 32;
        /// As by `-fstack-protector-all`.
        const SSPREQ = 1 << 33;
        /// A function needs no landing pad for indirect branches, and a call expects none.
        const NOCF_CHECK = 1 << 34;
        /// A coroutine that has not been split into its functions yet.
        const PRESPLITCOROUTINE = 1 << 35;
    }
}

bitflags! {
    /// What may be done to some memory.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Access: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

/// The kinds of memory that `memory(..)` tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    Argument,
    Inaccessible,
    Errno,
    Other,
}

impl MemoryKind {
    pub const ALL: [Self; 4] = [Self::Argument, Self::Inaccessible, Self::Errno, Self::Other];
}

/// An [`Access`] for each [`MemoryKind`]. The default is that anything may happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects(u8);

impl Default for MemoryEffects {
    fn default() -> Self {
        Self::UNKNOWN
    }
}

impl MemoryEffects {
    pub const NONE: Self = Self(0);
    pub const UNKNOWN: Self = Self(u8::MAX);

    pub const fn everywhere(access: Access) -> Self {
        Self(access.bits() * 0b0101_0101)
    }

    #[inline]
    pub const fn on(self, kind: MemoryKind) -> Access {
        Access::from_bits_truncate(self.0 >> (2 * kind as u8))
    }

    /// The same effects, but exactly `access` on `kind`.
    pub const fn with(self, kind: MemoryKind, access: Access) -> Self {
        Self(self.0 & !(3 << (2 * kind as u8)) | access.bits() << (2 * kind as u8))
    }

    /// What may be done to memory of any kind.
    #[inline]
    pub const fn anywhere(self) -> Access {
        Access::from_bits_truncate(self.0 | self.0 >> 2 | self.0 >> 4 | self.0 >> 6)
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
