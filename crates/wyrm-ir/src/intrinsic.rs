//! The table of intrinsics: operations that LLVM spells as calls to `llvm.*` functions.
//!
//! A row gives the name without `llvm.` and type suffixes, the signature, and the effect.
//! Integer minimum and maximum and the memory intrinsics are opcodes instead.
//!
//! A signature is the result, a colon and the operands, one letter each:
//!
//! | Letters | Meaning |
//! |---|---|
//! | `I` `F` `P` | An integer, float or pointer type (the first two also vectors), the same at each use |
//! | `J` `G` `Q` | A second such type |
//! | `T` | Any type, the same at each use |
//! | `e` | The element type of `I` or `F` |
//! | `m` | `i1`, with as many lanes as `I` or `F` |
//! | `o` | `{ I, m }` |
//! | `s` | `{ F, F }` |
//! | `x` | `{ F, J }` |
//! | `v` `p` | `void`, `ptr` |
//! | `1` `8` `w` `q` | `i1`, `i8`, `i32`, `i64` |
//! | `B` `Y` | `<16 x i8>`, `<32 x i8>` |
//! | `#` | The operand that follows is a constant |
//!
//! The full name has one suffix for each type named by `I` `F` `P` `J` `G` `Q` or `T`, in order of
//! first use (`o`, `s` and `x` use theirs).

/// What an intrinsic does besides giving a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effect {
    /// Nothing: it can be numbered, speculated and removed.
    Pure,
    /// It observes state that is not ordinary memory. It can be removed, and not moved.
    Observes,
    /// It must stay, but touches no memory that the program can name.
    Marker,
    /// It reads and writes through its pointer operands.
    Arguments,
    /// Anything that a call could do, except unwind.
    Any,
}

macro_rules! intrinsics {
    ($($variant:ident $name:literal $signature:literal $effect:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub enum Intrinsic {
            $($variant,)*
        }

        impl Intrinsic {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name without `llvm.` and type suffixes.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The result and operand types, in the notation that this module describes.
            pub const fn signature(self) -> &'static str {
                match self {
                    $(Self::$variant => $signature,)*
                }
            }

            #[inline]
            const fn effect(self) -> Effect {
                match self {
                    $(Self::$variant => Effect::$effect,)*
                }
            }
        }
    };
}

intrinsics! {
    LifetimeStart "lifetime.start" "v:P" Arguments,
    LifetimeEnd "lifetime.end" "v:P" Arguments,
    Assume "assume" "v:1" Marker,
    SideEffect "sideeffect" "v:" Marker,
    Expect "expect" "I:II" Pure,
    IsConstant "is.constant" "1:T" Pure,
    ObjectSize "objectsize" "I:P#1#1#1" Pure,

    Abs "abs" "I:I#1" Pure,
    ByteSwap "bswap" "I:I" Pure,
    BitReverse "bitreverse" "I:I" Pure,
    Ctlz "ctlz" "I:I#1" Pure,
    Cttz "cttz" "I:I#1" Pure,
    Ctpop "ctpop" "I:I" Pure,
    Fshl "fshl" "I:III" Pure,
    Fshr "fshr" "I:III" Pure,
    SAddOverflow "sadd.with.overflow" "o:II" Pure,
    UAddOverflow "uadd.with.overflow" "o:II" Pure,
    SSubOverflow "ssub.with.overflow" "o:II" Pure,
    USubOverflow "usub.with.overflow" "o:II" Pure,
    SMulOverflow "smul.with.overflow" "o:II" Pure,
    UMulOverflow "umul.with.overflow" "o:II" Pure,
    SAddSat "sadd.sat" "I:II" Pure,
    UAddSat "uadd.sat" "I:II" Pure,
    SSubSat "ssub.sat" "I:II" Pure,
    USubSat "usub.sat" "I:II" Pure,
    SCmp "scmp" "J:II" Pure,
    UCmp "ucmp" "J:II" Pure,
    PtrMask "ptrmask" "P:PI" Pure,

    FAbs "fabs" "F:F" Pure,
    CopySign "copysign" "F:FF" Pure,
    Sqrt "sqrt" "F:F" Pure,
    Fma "fma" "F:FFF" Pure,
    FMulAdd "fmuladd" "F:FFF" Pure,
    MinNum "minnum" "F:FF" Pure,
    MaxNum "maxnum" "F:FF" Pure,
    Minimum "minimum" "F:FF" Pure,
    Maximum "maximum" "F:FF" Pure,
    MinimumNum "minimumnum" "F:FF" Pure,
    MaximumNum "maximumnum" "F:FF" Pure,
    Canonicalize "canonicalize" "F:F" Pure,
    IsFpClass "is.fpclass" "m:F#w" Pure,
    FpToSiSat "fptosi.sat" "I:F" Pure,
    FpToUiSat "fptoui.sat" "I:F" Pure,
    Floor "floor" "F:F" Pure,
    Ceil "ceil" "F:F" Pure,
    FTrunc "trunc" "F:F" Pure,
    Rint "rint" "F:F" Pure,
    NearbyInt "nearbyint" "F:F" Pure,
    Round "round" "F:F" Pure,
    RoundEven "roundeven" "F:F" Pure,
    LRound "lround" "I:F" Pure,
    LlRound "llround" "I:F" Pure,
    LRint "lrint" "I:F" Pure,
    LlRint "llrint" "I:F" Pure,
    Sin "sin" "F:F" Pure,
    Cos "cos" "F:F" Pure,
    Tan "tan" "F:F" Pure,
    Asin "asin" "F:F" Pure,
    Acos "acos" "F:F" Pure,
    Atan "atan" "F:F" Pure,
    Atan2 "atan2" "F:FF" Pure,
    Sinh "sinh" "F:F" Pure,
    Cosh "cosh" "F:F" Pure,
    Tanh "tanh" "F:F" Pure,
    Exp "exp" "F:F" Pure,
    Exp2 "exp2" "F:F" Pure,
    Exp10 "exp10" "F:F" Pure,
    Log "log" "F:F" Pure,
    Log2 "log2" "F:F" Pure,
    Log10 "log10" "F:F" Pure,
    Pow "pow" "F:FF" Pure,
    PowI "powi" "F:FI" Pure,
    LdExp "ldexp" "F:FI" Pure,
    FrExp "frexp" "x:F" Pure,
    ModF "modf" "s:F" Pure,

    ReduceAdd "vector.reduce.add" "e:I" Pure,
    ReduceMul "vector.reduce.mul" "e:I" Pure,
    ReduceAnd "vector.reduce.and" "e:I" Pure,
    ReduceOr "vector.reduce.or" "e:I" Pure,
    ReduceXor "vector.reduce.xor" "e:I" Pure,
    ReduceSMin "vector.reduce.smin" "e:I" Pure,
    ReduceSMax "vector.reduce.smax" "e:I" Pure,
    ReduceUMin "vector.reduce.umin" "e:I" Pure,
    ReduceUMax "vector.reduce.umax" "e:I" Pure,
    ReduceFAdd "vector.reduce.fadd" "e:eF" Pure,
    ReduceFMul "vector.reduce.fmul" "e:eF" Pure,
    ReduceFMin "vector.reduce.fmin" "e:F" Pure,
    ReduceFMax "vector.reduce.fmax" "e:F" Pure,

    VaStart "va_start" "v:P" Any,
    VaEnd "va_end" "v:P" Arguments,
    VaCopy "va_copy" "v:PP" Any,
    StackSave "stacksave" "P:" Observes,
    StackRestore "stackrestore" "v:P" Any,
    FrameAddress "frameaddress" "P:#w" Observes,
    ReturnAddress "returnaddress" "p:#w" Observes,
    ThreadLocalAddress "threadlocal.address" "P:P" Pure,
    LoadRelative "load.relative" "p:pI" Any,
    Prefetch "prefetch" "v:P#w#w#w" Marker,
    ClearCache "clear_cache" "v:pp" Any,
    ReadCycleCounter "readcyclecounter" "q:" Any,
    Trap "trap" "v:" Any,
    DebugTrap "debugtrap" "v:" Any,
    UbsanTrap "ubsantrap" "v:#8" Any,
    EhTypeIdFor "eh.typeid.for" "w:P" Pure,

    // Made by legalization. A lane that passes a comparison is all ones, and any other is zero.
    LanesEqual "wyrm.lanes.equal" "I:II" Pure,
    LanesGreater "wyrm.lanes.sgt" "I:II" Pure,
    // The constant is a `FloatPredicate`.
    LanesCompare "wyrm.lanes.fcmp" "I:FF#8" Pure,
    // Bit `n` is the sign of lane `n`.
    SignMask "wyrm.sign.mask" "w:I" Pure,

    X86Pause "x86.sse2.pause" "v:" Any,
    X86PshufB128 "x86.ssse3.pshuf.b.128" "B:BB" Pure,
    X86PshufB256 "x86.avx2.pshuf.b" "Y:YY" Pure,
}

impl Intrinsic {
    /// The result depends on the operands alone, so it can be numbered and speculated.
    #[inline]
    pub const fn is_pure(self) -> bool {
        matches!(self.effect(), Effect::Pure)
    }

    /// It can be dropped if its result is unused.
    #[inline]
    pub const fn is_removable(self) -> bool {
        matches!(self.effect(), Effect::Pure | Effect::Observes)
    }

    /// It may read or write memory that the program can name.
    #[inline]
    pub const fn touches_memory(self) -> bool {
        matches!(self.effect(), Effect::Arguments | Effect::Any)
    }

    /// The only memory it touches is what its operands point to, and it keeps no copy of them.
    #[inline]
    pub const fn touches_only_arguments(self) -> bool {
        matches!(self.effect(), Effect::Arguments)
    }

    #[inline]
    pub const fn is_lifetime_marker(self) -> bool {
        matches!(self, Self::LifetimeStart | Self::LifetimeEnd)
    }
}
