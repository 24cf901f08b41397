//! One instruction: 32 bytes that hold all that travels with it.
//!
//! Flags, debug location and notes are fields of the instruction, so a rewrite that builds its
//! replacement with [`Inst::inheriting`] cannot lose a promise such as `nomerge`.

use bitflags::bitflags;

use crate::align::Align;
use crate::attributes::SignatureId;
use crate::debug::Loc;
use crate::id::{BlockLabel, GlobalId, Value};
use crate::intrinsic::Intrinsic;
use crate::notes::NotesId;
use crate::opcode::Opcode;
use crate::predicate::{FloatPredicate, IntPredicate};
use crate::types::Type;

bitflags! {
    /// What an instruction promises or allows, mostly by LLVM's names.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// It does not wrap as an unsigned number.
        const NUW = 1 << 0;
        /// On a `PtrAdd` this is `nusw`, which `INBOUNDS` always comes with.
        const NSW = 1 << 1;
        /// A division or right shift drops only zeros.
        const EXACT = 1 << 2;
        /// The operands of an `or` share no set bit.
        const DISJOINT = 1 << 3;
        /// The operand is not negative.
        const NNEG = 1 << 4;
        /// The operands of a comparison have the same sign.
        const SAMESIGN = 1 << 5;
        /// An address stays within its object.
        const INBOUNDS = 1 << 6;

        /// No operand or result is a NaN.
        const NNAN = 1 << 7;
        /// No operand or result is infinite.
        const NINF = 1 << 8;
        /// The sign of a zero does not matter.
        const NSZ = 1 << 9;
        /// A division may become a multiplication by the reciprocal.
        const ARCP = 1 << 10;
        /// It may be fused with another operation.
        const CONTRACT = 1 << 11;
        /// A function may be approximated.
        const AFN = 1 << 12;
        /// It may be reordered as if floats were real numbers.
        const REASSOC = 1 << 13;

        /// An access that is never removed, merged or reordered with another such.
        const VOLATILE = 1 << 14;
        /// A `cmpxchg` that may fail spuriously.
        const WEAK = 1 << 15;
        /// An atomic operation with `syncscope("singlethread")`.
        const SINGLE_THREAD = 1 << 16;
        /// A landing pad that is entered for every exception.
        const CLEANUP = 1 << 17;
        /// A memory intrinsic that must not become a call.
        const INLINE = 1 << 18;

        /// Keeps a code address of its own. Set on a call if the site or the callee says so.
        const NOMERGE = 1 << 19;
        /// The set of lanes that run it together must not change.
        const CONVERGENT = 1 << 20;
        /// A floating-point operation that sees the rounding mode and raises exceptions, as an
        /// `llvm.experimental.constrained` intrinsic does. It is never folded, moved or removed.
        const STRICT_FP = 1 << 21;
        /// A strict comparison that raises the invalid exception for a quiet NaN too.
        const SIGNALING = 1 << 22;

        /// With the next two and `SINGLE_THREAD`, the [`Scope`] of an atomic operation.
        const WAVE = 1 << 23;
        /// Atomic within a work-group.
        const WORKGROUP = 1 << 24;
        /// Atomic within a device.
        const DEVICE = 1 << 25;

        /// All that `-ffast-math` allows.
        const FAST_MATH = Self::NNAN.bits() | Self::NINF.bits() | Self::NSZ.bits()
            | Self::ARCP.bits() | Self::CONTRACT.bits() | Self::AFN.bits() | Self::REASSOC.bits();
        /// The flags that make a result poison when they do not hold.
        const POISON = Self::NUW.bits() | Self::NSW.bits() | Self::EXACT.bits()
            | Self::DISJOINT.bits() | Self::NNEG.bits() | Self::SAMESIGN.bits()
            | Self::INBOUNDS.bits() | Self::NNAN.bits() | Self::NINF.bits();
        /// The flags that every replacement of an instruction keeps.
        const PROMISES = Self::NOMERGE.bits() | Self::CONVERGENT.bits() | Self::STRICT_FP.bits()
            | Self::SIGNALING.bits();
    }
}

/// An atomic ordering.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ordering {
    #[default]
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

impl Ordering {
    /// In the order of LLVM's bitcode numbering.
    pub const ALL: [Self; 7] = {
        use Ordering::*;
        [NotAtomic, Unordered, Monotonic, Acquire, Release, AcqRel, SeqCst]
    };

    pub const fn name(self) -> &'static str {
        ["", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"][self as usize]
    }
}

/// Who an atomic operation or a fence synchronizes with, from the fewest to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Thread,
    Wave,
    Workgroup,
    Device,
    System,
}

impl Scope {
    pub const ALL: [Self; 5] =
        [Self::Thread, Self::Wave, Self::Workgroup, Self::Device, Self::System];

    /// The flag that says so on an instruction.
    pub const fn flag(self) -> Flags {
        [Flags::SINGLE_THREAD, Flags::WAVE, Flags::WORKGROUP, Flags::DEVICE, Flags::empty()]
            [self as usize]
    }
}

/// What an `atomicrmw` computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RmwOp {
    Xchg,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Max,
    Min,
    UMax,
    UMin,
    FAdd,
    FSub,
    FMax,
    FMin,
    UIncWrap,
    UDecWrap,
}

impl RmwOp {
    /// In the order of LLVM's bitcode numbering.
    pub const ALL: [Self; 17] = {
        use RmwOp::*;
        [
            Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin,
            UIncWrap, UDecWrap,
        ]
    };

    pub const fn name(self) -> &'static str {
        const NAMES: [&str; 17] = [
            "xchg",
            "add",
            "sub",
            "and",
            "nand",
            "or",
            "xor",
            "max",
            "min",
            "umax",
            "umin",
            "fadd",
            "fsub",
            "fmax",
            "fmin",
            "uinc_wrap",
            "udec_wrap",
        ];
        NAMES[self as usize]
    }
}

/// The marker in front of a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum TailKind {
    #[default]
    None,
    /// The callee does not touch the caller's stack objects.
    Tail,
    MustTail,
    NoTail,
}

/// The alignment and ordering of an instruction that touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryAccess {
    pub align: Align,
    pub ordering: Ordering,
    /// The ordering of a `cmpxchg` that fails.
    pub failure: Ordering,
}

impl MemoryAccess {
    /// Whether it may make what other threads wrote visible.
    pub fn acquires(self) -> bool {
        let orderings = [self.ordering, self.failure];
        orderings
            .iter()
            .any(|it| matches!(it, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst))
    }
}

impl From<Align> for MemoryAccess {
    #[inline]
    fn from(align: Align) -> Self {
        Self { align, ..Self::default() }
    }
}

/// In `Inst::arity`: the operands are a list in the function's pool. Slots 0 and 1 hold its start
/// and length.
pub(crate) const LISTED: u8 = u8::MAX;

/// An instruction, a parameter or a constant.
///
/// Up to three operands are stored inline. Calls, phis and other instructions with any number of
/// them are made by [`Function`](crate::Function), which also reads their operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub opcode: Opcode,
    /// How many slots are operands, or [`LISTED`]. The other slots hold plain numbers.
    pub(crate) arity: u8,
    /// A predicate, an intrinsic, or packed alignments and orderings.
    pub(crate) detail: u16,
    pub flags: Flags,
    pub ty: Type,
    pub(crate) slots: [Value; 3],
    pub loc: Loc,
    pub notes: NotesId,
}

const _: () = assert!(size_of::<Inst>() == 32);

/// Constructors.
impl Inst {
    /// An instruction that needs nothing but up to three operands.
    #[inline]
    pub fn new(opcode: Opcode, ty: Type, operands: &[Value]) -> Self {
        let slot = |index| operands.get(index).copied().unwrap_or_default();
        debug_assert!(operands.len() <= 3);
        Self {
            opcode,
            arity: operands.len() as u8,
            detail: 0,
            flags: Flags::empty(),
            ty,
            slots: [slot(0), slot(1), slot(2)],
            loc: Loc::NONE,
            notes: NotesId::NONE,
        }
    }

    /// `ty` is the result's type: `i1` or a vector of them.
    #[inline]
    pub fn icmp(predicate: IntPredicate, ty: Type, a: Value, b: Value) -> Self {
        Self::new(Opcode::ICmp, ty, &[a, b]).with_detail(predicate as u16)
    }

    #[inline]
    pub fn fcmp(predicate: FloatPredicate, ty: Type, a: Value, b: Value) -> Self {
        Self::new(Opcode::FCmp, ty, &[a, b]).with_detail(predicate as u16)
    }

    #[inline]
    pub fn ptr_add(ty: Type, base: Value, index: Value, scale: u32) -> Self {
        Self::new(Opcode::PtrAdd, ty, &[base, index]).with_number(scale)
    }

    pub fn extract_value(ty: Type, aggregate: Value, index: u32) -> Self {
        Self::new(Opcode::ExtractValue, ty, &[aggregate]).with_number(index)
    }

    pub fn insert_value(ty: Type, aggregate: Value, member: Value, index: u32) -> Self {
        Self::new(Opcode::InsertValue, ty, &[aggregate, member]).with_number(index)
    }

    #[inline]
    pub fn alloca(size: Value, align: Align) -> Self {
        Self::new(Opcode::Alloca, Type::PTR, &[size]).with_access(align.into())
    }

    /// An `alloca` whose address has type `ty`: see [`crate::target::Arch::stack_pointer`].
    pub fn alloca_as(ty: Type, size: Value, align: Align) -> Self {
        Self { ty, ..Self::alloca(size, align) }
    }

    #[inline]
    pub fn load(ty: Type, address: Value, access: impl Into<MemoryAccess>) -> Self {
        Self::new(Opcode::Load, ty, &[address]).with_access(access.into())
    }

    #[inline]
    pub fn store(address: Value, value: Value, access: impl Into<MemoryAccess>) -> Self {
        Self::new(Opcode::Store, Type::VOID, &[address, value]).with_access(access.into())
    }

    pub fn atomic_rmw(op: RmwOp, ty: Type, operands: [Value; 2], access: MemoryAccess) -> Self {
        Self::new(Opcode::AtomicRmw, ty, &operands).with_access(access).with_number(op as u32)
    }

    pub fn cmpxchg(ty: Type, operands: [Value; 3], access: MemoryAccess) -> Self {
        Self::new(Opcode::CmpXchg, ty, &operands).with_access(access)
    }

    pub fn fence(ordering: Ordering) -> Self {
        let access = MemoryAccess { ordering, ..MemoryAccess::default() };
        Self::new(Opcode::Fence, Type::VOID, &[]).with_access(access)
    }

    /// A `MemCopy`, `MemMove` or `MemSet`. The last has no source, and ignores its alignment.
    pub fn mem_op(opcode: Opcode, operands: [Value; 3], destination: Align, source: Align) -> Self {
        let detail = u16::from(destination.log2()) | u16::from(source.log2()) << 6;
        Self::new(opcode, Type::VOID, &operands).with_detail(detail)
    }

    #[inline]
    pub fn with_flags(mut self, flags: Flags) -> Self {
        self.flags |= flags;
        self
    }

    #[inline]
    pub fn at(self, loc: Loc) -> Self {
        Self { loc, ..self }
    }

    /// Makes this a replacement for `original`, with its location and its promises.
    #[inline]
    pub fn inheriting(self, original: &Self) -> Self {
        Self { loc: original.loc, ..self.with_flags(original.flags & Flags::PROMISES) }
    }

    #[inline]
    pub fn with_access(self, access: MemoryAccess) -> Self {
        let MemoryAccess { align, ordering, failure } = access;
        self.with_detail(u16::from(align.log2()) | (ordering as u16) << 6 | (failure as u16) << 9)
    }

    #[inline]
    pub(crate) fn with_detail(self, detail: u16) -> Self {
        Self { detail, ..self }
    }

    #[inline]
    pub(crate) fn with_number(mut self, number: u32) -> Self {
        self.slots[2] = Value(number);
        self
    }

    #[inline]
    pub(crate) fn with_payload(mut self, payload: u64) -> Self {
        self.slots[0] = Value(payload as u32);
        self.slots[1] = Value((payload >> 32) as u32);
        self
    }
}

/// Accessors. Each is meaningful only for the opcodes that its name suggests.
impl Inst {
    /// An inline operand. [`Function::operands`](crate::Function::operands) works for all.
    #[inline]
    pub fn arg(&self, index: usize) -> Value {
        debug_assert!(self.arity != LISTED && index < self.arity.into(), "{self:?}");
        self.slots[index]
    }

    /// The first `N` inline operands, for destructuring.
    #[inline]
    pub fn args<const N: usize>(&self) -> [Value; N] {
        std::array::from_fn(|index| self.arg(index))
    }

    #[inline]
    pub fn set_arg(&mut self, index: usize, value: Value) {
        debug_assert!(self.arity != LISTED && index < self.arity.into(), "{self:?}");
        self.slots[index] = value;
    }

    #[inline]
    pub fn has_inline_operands(&self) -> bool {
        self.arity != LISTED
    }

    #[inline]
    pub(crate) fn number(&self) -> u32 {
        self.slots[2].0
    }

    #[inline]
    pub(crate) fn payload(&self) -> u64 {
        u64::from(self.slots[0].0) | u64::from(self.slots[1].0) << 32
    }

    #[inline]
    pub fn int_predicate(&self) -> IntPredicate {
        IntPredicate::from_bits(self.detail as u8)
    }

    #[inline]
    pub fn float_predicate(&self) -> FloatPredicate {
        FloatPredicate::ALL[usize::from(self.detail) % 16]
    }

    /// What a `PtrAdd` multiplies its index by.
    #[inline]
    pub fn scale(&self) -> u32 {
        self.number()
    }

    /// The member that an `ExtractValue` or `InsertValue` names, or the position of a `Param`.
    #[inline]
    pub fn index(&self) -> u32 {
        self.number()
    }

    /// The alignment of an `Alloca`, or of the address in operand 0.
    #[inline]
    pub fn align(&self) -> Align {
        Align::from_log2(self.detail as u8 & 63)
    }

    pub fn set_align(&mut self, align: Align) {
        self.detail = self.detail & !63 | u16::from(align.log2());
    }

    pub fn source_align(&self) -> Align {
        Align::from_log2((self.detail >> 6) as u8 & 63)
    }

    /// Of a load, store, fence or atomic instruction.
    #[inline]
    pub fn access(&self) -> MemoryAccess {
        let ordering = |shift: u16| Ordering::ALL[usize::from(self.detail >> shift & 7)];
        MemoryAccess { align: self.align(), ordering: ordering(6), failure: ordering(9) }
    }

    pub fn scope(&self) -> Scope {
        let named = Scope::ALL.into_iter().find(|scope| self.flags.contains(scope.flag()));
        named.unwrap_or(Scope::System)
    }

    /// Whether a load or store is neither volatile nor atomic.
    #[inline]
    pub fn is_simple_access(&self) -> bool {
        self.detail >> 6 == 0 && !self.flags.contains(Flags::VOLATILE)
    }

    pub fn rmw_op(&self) -> RmwOp {
        RmwOp::ALL[self.number() as usize]
    }

    /// `None` for any other opcode.
    #[inline]
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        (self.opcode == Opcode::Intrinsic).then(|| Intrinsic::ALL[usize::from(self.detail)])
    }

    /// The types and attributes written at a call site.
    #[inline]
    pub fn signature(&self) -> SignatureId {
        SignatureId(self.number())
    }

    pub fn set_signature(&mut self, signature: SignatureId) {
        *self = self.with_number(signature.0);
    }

    #[inline]
    pub fn tail_kind(&self) -> TailKind {
        [TailKind::None, TailKind::Tail, TailKind::MustTail, TailKind::NoTail]
            [usize::from(self.detail & 3)]
    }

    pub fn set_tail_kind(&mut self, kind: TailKind) {
        self.detail = kind as u16;
    }

    /// The global and byte offset of a `Global`; `None` for any other opcode.
    #[inline]
    pub fn global(&self) -> Option<(GlobalId, i64)> {
        (self.opcode == Opcode::Global).then(|| (GlobalId(self.number()), self.payload() as i64))
    }

    /// The function and label of a `BlockAddress`; `None` for any other opcode.
    pub fn block_address(&self) -> Option<(GlobalId, BlockLabel)> {
        (self.opcode == Opcode::BlockAddress)
            .then(|| (GlobalId(self.number()), BlockLabel(self.payload() as u32)))
    }

    /// What an instruction with inline operands computes, without its flags, location and notes.
    /// Value numbering hashes and compares this.
    #[inline]
    pub fn key(&self) -> [u32; 5] {
        let head = self.opcode as u32 | u32::from(self.arity) << 8 | u32::from(self.detail) << 16;
        [head, self.ty.raw(), self.slots[0].0, self.slots[1].0, self.slots[2].0]
    }

    /// Whether two instructions, given the same operands, may become one. Every pass that merges
    /// instructions asks this, and then calls [`Self::merge`].
    pub fn can_merge(&self, other: &Self) -> bool {
        let has_number = self.arity != 3 && self.opcode != Opcode::Phi;
        let may_differ = Flags::POISON | Flags::FAST_MATH;
        self.key()[..2] == other.key()[..2]
            && (!has_number || self.number() == other.number())
            && self.flags - may_differ == other.flags - may_differ
            && !self.flags.intersects(Flags::NOMERGE | Flags::CONVERGENT)
    }

    /// Weakens this instruction so that it can also stand for `other`.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.flags &= other.flags;
        if self.notes != other.notes {
            self.notes = NotesId::NONE;
        }
    }
}
