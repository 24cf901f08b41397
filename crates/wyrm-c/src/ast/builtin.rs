//! The operations that builtins come down to.
//!
//! The checker rewrites each of the several hundred builtin functions, and the library functions
//! that it knows, into a constant, a plain call, ordinary operators, or one of these few.

use wyrm_ir::{FloatPredicate, Intrinsic, RmwOp};

use super::BinaryOp;

/// Each variant lists its arguments. An `order` is an `int` from `__ATOMIC_RELAXED` (0) to
/// `__ATOMIC_SEQ_CST` (5), and need not be constant. `T` is the unqualified type that the first
/// argument points to; for loads, stores and exchanges it can be any type of any size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// The arguments and the result are exactly those of the IR's intrinsic, with `_Bool` for `i1`.
    /// `__builtin_ia32_x` names the intrinsic `Intrinsic::X86X`, whatever the case of its letters.
    Intrinsic(Intrinsic),
    /// `()`
    Unreachable,
    /// `(category, reason)`, two string lvalues: a trap whose debug location carries them.
    VerboseTrap,
    /// `(unsigned code)`: `int 0x29` with the code in `ecx`. It does not return.
    FastFail,
    /// `(void *buffer) -> int`: GCC's own `setjmp`, whose buffer has five words.
    SetJump,
    /// `(void *buffer, 1)`
    LongJump,
    /// `(size_t size, size_t constant_alignment) -> void *`
    Alloca,
    /// `(pointer to the va_list's state) -> any type`
    VaArg,
    /// `(to, from, size_t) -> to`
    MemCopy,
    /// Likewise, for a constant size, and never by a call.
    InlineCopy,
    MemMove,
    /// `(to, unsigned char, size_t) -> to`
    MemSet,
    /// `(a, b, pointer to result) -> _Bool`, for three integer types that may all differ. The
    /// operator is add, subtract or multiply.
    Overflow(BinaryOp),
    /// `(a, b)`, of one integer or integer vector type.
    Min,
    Max,
    /// `(a, b) -> _Bool`, of one floating type. It raises no exception for a quiet NaN.
    Compare(FloatPredicate),
    /// `(floating) -> _Bool`
    SignBit,
    /// `(real, imaginary)`
    Complex,
    /// `(a, b, indices...)`: vectors of one type, and `Int` nodes where -1 is "any value".
    Shuffle,
    /// Scalars and vectors, whose lanes in turn are those of the result.
    Vector,
    /// `(mask, a, b)`: the lanes of `a` where those of the mask are negative, and else those of `b`.
    Select,

    /// `(pointer, order) -> T`
    AtomicLoad,
    /// `(pointer, T, order)`
    AtomicStore,
    /// `(pointer, T, order) -> T`
    AtomicExchange,
    /// `(pointer, T, order) -> T`. If `T` is a pointer, the operand is a `ptrdiff_t` in bytes.
    AtomicUpdate {
        op: RmwOp,
        yields_old_value: bool,
    },
    /// `(pointer, pointer to expected, T desired, _Bool weak, order, failure order) -> _Bool`
    AtomicCompareExchange,
    /// `(pointer, T expected, T desired) -> T or _Bool`, sequentially consistent.
    SyncCompareSwap {
        yields_old_value: bool,
    },
    /// `(order)`
    ThreadFence,
    SignalFence,
    /// Among the work-items of one group.
    GroupFence,
}
