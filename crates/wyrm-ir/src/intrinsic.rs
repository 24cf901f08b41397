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
//! | `h` `f` | `i16`, `float` |
//! | `z` | `{ i64, i64 }`: the low and high halves of a number |
//! | `B` `W` `D` `L` `S` `E` | 128 bits of `i8`, `i16`, `i32`, `i64`, `float`, `double` |
//! | `Y` `H` `K` `M` `U` `V` | 256 bits of the same |
//! | `#` | The operand that follows is a constant |
//!
//! The full name has one suffix for each type named by `I` `F` `P` `J` `G` `Q` or `T`, in order of
//! first use (`o`, `s` and `x` use theirs).

/// What an intrinsic does besides giving a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effect {
    /// Nothing: it can be numbered, moved and removed.
    Pure,
    /// It observes state that is not ordinary memory. It can be removed, and not moved.
    Observes,
    /// Its result depends on which lanes of a wave run it. It can be removed, and not moved.
    Lanes,
    /// Lanes wait for each other, so any memory may change, and it must not be copied.
    Barrier,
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

            /// The name of the variant itself, which C's builtins for the target go by.
            pub const fn variant(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($variant),)*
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
    ThreadPointer "thread.pointer" "P:" Pure,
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
    // The two halves of an AVX register, low one first.
    JoinHalves "wyrm.halves.join" "M:LL" Pure,
    PickHalf "wyrm.halves.pick" "L:M#8" Pure,
    // Extends as many of the first lanes as the result has.
    LanesSExt "wyrm.lanes.sext" "J:I" Pure,
    LanesZExt "wyrm.lanes.zext" "J:I" Pure,
    // Only the sum of their lanes is defined: that of the signed products, and of the distances.
    LanesDotProduct "wyrm.lanes.dot" "D:WW" Pure,
    LanesDistance "wyrm.lanes.distance" "L:BB" Pure,
    // Bit `n` is the sign of lane `n`.
    SignMask "wyrm.sign.mask" "w:I" Pure,
    // These work on 128-bit numbers, each given as its low and high half.
    WideAdd "wyrm.wide.add" "z:qqqq" Pure,
    WideSub "wyrm.wide.sub" "z:qqqq" Pure,
    WideULess "wyrm.wide.ult" "1:qqqq" Pure,
    WideSLess "wyrm.wide.slt" "1:qqqq" Pure,
    // A sequentially consistent `cmpxchg` that gives the old value.
    WideCmpXchg "wyrm.wide.cmpxchg" "z:pqqqq" Any,
    // The whole product of two words.
    WideUMul "wyrm.wide.umul" "z:qq" Pure,
    WideSMul "wyrm.wide.smul" "z:qq" Pure,

    X86Pause "x86.sse2.pause" "v:" Any,
    X86PshufB128 "x86.ssse3.pshuf.b.128" "B:BB" Pure,
    X86PshufB256 "x86.avx2.pshuf.b" "Y:YY" Pure,
    X86Minps "x86.sse.min.ps" "S:SS" Pure,
    X86Minss "x86.sse.min.ss" "S:SS" Pure,
    X86Minpd "x86.sse2.min.pd" "E:EE" Pure,
    X86Minsd "x86.sse2.min.sd" "E:EE" Pure,
    X86Maxps "x86.sse.max.ps" "S:SS" Pure,
    X86Maxss "x86.sse.max.ss" "S:SS" Pure,
    X86Maxpd "x86.sse2.max.pd" "E:EE" Pure,
    X86Maxsd "x86.sse2.max.sd" "E:EE" Pure,
    X86Rcpps "x86.sse.rcp.ps" "S:S" Pure,
    X86Rcpss "x86.sse.rcp.ss" "S:S" Pure,
    X86Rsqrtps "x86.sse.rsqrt.ps" "S:S" Pure,
    X86Rsqrtss "x86.sse.rsqrt.ss" "S:S" Pure,
    X86Cmpss "x86.sse.cmp.ss" "S:SS#8" Pure,
    X86Cmpsd "x86.sse2.cmp.sd" "E:EE#8" Pure,
    X86Cvtss2si "x86.sse.cvtss2si" "w:S" Observes,
    X86Cvtss2si64 "x86.sse.cvtss2si64" "q:S" Observes,
    X86Cvtsd2si "x86.sse2.cvtsd2si" "w:E" Observes,
    X86Cvtsd2si64 "x86.sse2.cvtsd2si64" "q:E" Observes,
    X86Cvttss2si "x86.sse.cvttss2si" "w:S" Pure,
    X86Cvttss2si64 "x86.sse.cvttss2si64" "q:S" Pure,
    X86Cvttsd2si "x86.sse2.cvttsd2si" "w:E" Pure,
    X86Cvttsd2si64 "x86.sse2.cvttsd2si64" "q:E" Pure,
    X86Cvtps2dq "x86.sse2.cvtps2dq" "D:S" Observes,
    X86Cvttps2dq "x86.sse2.cvttps2dq" "D:S" Pure,
    X86Cvtpd2dq "x86.sse2.cvtpd2dq" "D:E" Observes,
    X86Cvttpd2dq "x86.sse2.cvttpd2dq" "D:E" Pure,
    X86Cvtpd2ps "x86.sse2.cvtpd2ps" "S:E" Observes,
    X86Cvtsd2ss "x86.sse2.cvtsd2ss" "S:SE" Observes,
    X86Pmaddwd "x86.sse2.pmadd.wd" "D:WW" Pure,
    X86Psadbw "x86.sse2.psad.bw" "L:BB" Pure,
    X86Pavgb "x86.sse2.pavg.b" "B:BB" Pure,
    X86Pavgw "x86.sse2.pavg.w" "W:WW" Pure,
    X86Pmulhw "x86.sse2.pmulh.w" "W:WW" Pure,
    X86Pmulhuw "x86.sse2.pmulhu.w" "W:WW" Pure,
    X86Packsswb "x86.sse2.packsswb.128" "B:WW" Pure,
    X86Packssdw "x86.sse2.packssdw.128" "W:DD" Pure,
    X86Packuswb "x86.sse2.packuswb.128" "B:WW" Pure,
    X86Psllw "x86.sse2.psll.w" "W:WW" Pure,
    X86Pslliw "x86.sse2.pslli.w" "W:Ww" Pure,
    X86Pslld "x86.sse2.psll.d" "D:DD" Pure,
    X86Psllid "x86.sse2.pslli.d" "D:Dw" Pure,
    X86Psllq "x86.sse2.psll.q" "L:LL" Pure,
    X86Pslliq "x86.sse2.pslli.q" "L:Lw" Pure,
    X86Psrlw "x86.sse2.psrl.w" "W:WW" Pure,
    X86Psrliw "x86.sse2.psrli.w" "W:Ww" Pure,
    X86Psrld "x86.sse2.psrl.d" "D:DD" Pure,
    X86Psrlid "x86.sse2.psrli.d" "D:Dw" Pure,
    X86Psrlq "x86.sse2.psrl.q" "L:LL" Pure,
    X86Psrliq "x86.sse2.psrli.q" "L:Lw" Pure,
    X86Psraw "x86.sse2.psra.w" "W:WW" Pure,
    X86Psraiw "x86.sse2.psrai.w" "W:Ww" Pure,
    X86Psrad "x86.sse2.psra.d" "D:DD" Pure,
    X86Psraid "x86.sse2.psrai.d" "D:Dw" Pure,
    X86Sfence "x86.sse.sfence" "v:" Any,
    X86Lfence "x86.sse2.lfence" "v:" Any,
    X86Mfence "x86.sse2.mfence" "v:" Any,
    X86Ldmxcsr "x86.sse.ldmxcsr" "v:p" Any,
    X86Stmxcsr "x86.sse.stmxcsr" "v:p" Any,
    X86Clflush "x86.sse2.clflush" "v:p" Any,
    X86Addsubps "x86.sse3.addsub.ps" "S:SS" Pure,
    X86Addsubpd "x86.sse3.addsub.pd" "E:EE" Pure,
    X86Haddps "x86.sse3.hadd.ps" "S:SS" Pure,
    X86Haddpd "x86.sse3.hadd.pd" "E:EE" Pure,
    X86Hsubps "x86.sse3.hsub.ps" "S:SS" Pure,
    X86Hsubpd "x86.sse3.hsub.pd" "E:EE" Pure,
    X86Pmaddubsw "x86.ssse3.pmadd.ub.sw.128" "W:BB" Pure,
    X86Pmulhrsw "x86.ssse3.pmul.hr.sw.128" "W:WW" Pure,
    X86Phaddw "x86.ssse3.phadd.w.128" "W:WW" Pure,
    X86Phaddd "x86.ssse3.phadd.d.128" "D:DD" Pure,
    X86Phsubw "x86.ssse3.phsub.w.128" "W:WW" Pure,
    X86Phsubd "x86.ssse3.phsub.d.128" "D:DD" Pure,
    X86Phaddsw "x86.ssse3.phadd.sw.128" "W:WW" Pure,
    X86Phsubsw "x86.ssse3.phsub.sw.128" "W:WW" Pure,
    X86Psignb "x86.ssse3.psign.b.128" "B:BB" Pure,
    X86Psignw "x86.ssse3.psign.w.128" "W:WW" Pure,
    X86Psignd "x86.ssse3.psign.d.128" "D:DD" Pure,
    X86Packusdw "x86.sse41.packusdw" "W:DD" Pure,
    X86Roundps "x86.sse41.round.ps" "S:S#w" Observes,
    X86Roundpd "x86.sse41.round.pd" "E:E#w" Observes,
    X86Roundss "x86.sse41.round.ss" "S:SS#w" Observes,
    X86Roundsd "x86.sse41.round.sd" "E:EE#w" Observes,
    X86Crc32b "x86.sse42.crc32.32.8" "w:w8" Pure,
    X86Crc32w "x86.sse42.crc32.32.16" "w:wh" Pure,
    X86Crc32d "x86.sse42.crc32.32.32" "w:ww" Pure,
    X86Crc32q "x86.sse42.crc32.64.64" "q:qq" Pure,
    X86Aesenc "x86.aesni.aesenc" "L:LL" Pure,
    X86Aesenclast "x86.aesni.aesenclast" "L:LL" Pure,
    X86Aesdec "x86.aesni.aesdec" "L:LL" Pure,
    X86Aesdeclast "x86.aesni.aesdeclast" "L:LL" Pure,
    X86Aesimc "x86.aesni.aesimc" "L:L" Pure,
    X86Aeskeygenassist "x86.aesni.aeskeygenassist" "L:L#8" Pure,
    X86Pclmulqdq "x86.pclmulqdq" "L:LL#8" Pure,
    X86Sha1rnds4 "x86.sha1rnds4" "D:DD#8" Pure,
    X86Sha1nexte "x86.sha1nexte" "D:DD" Pure,
    X86Sha1msg1 "x86.sha1msg1" "D:DD" Pure,
    X86Sha1msg2 "x86.sha1msg2" "D:DD" Pure,
    X86Sha256rnds2 "x86.sha256rnds2" "D:DDD" Pure,
    X86Sha256msg1 "x86.sha256msg1" "D:DD" Pure,
    X86Sha256msg2 "x86.sha256msg2" "D:DD" Pure,
    X86Pdep32 "x86.bmi.pdep.32" "w:ww" Pure,
    X86Pdep64 "x86.bmi.pdep.64" "q:qq" Pure,
    X86Pext32 "x86.bmi.pext.32" "w:ww" Pure,
    X86Pext64 "x86.bmi.pext.64" "q:qq" Pure,
    X86Bzhi32 "x86.bmi.bzhi.32" "w:ww" Pure,
    X86Bzhi64 "x86.bmi.bzhi.64" "q:qq" Pure,
    X86Bextr32 "x86.bmi.bextr.32" "w:ww" Pure,
    X86Bextr64 "x86.bmi.bextr.64" "q:qq" Pure,
    X86Dpps "x86.sse41.dpps" "S:SS#8" Pure,
    X86Dppd "x86.sse41.dppd" "E:EE#8" Pure,
    X86Insertps "x86.sse41.insertps" "S:SS#8" Pure,
    X86Mpsadbw "x86.sse41.mpsadbw" "W:BB#8" Pure,
    X86Phminposuw "x86.sse41.phminposuw" "W:W" Pure,
    X86Blendvps "x86.sse41.blendvps" "S:SSS" Pure,
    X86Blendvpd "x86.sse41.blendvpd" "E:EEE" Pure,
    X86Pblendvb "x86.sse41.pblendvb" "B:BBB" Pure,
    X86PtestZ "x86.sse41.ptestz" "w:LL" Pure,
    X86PtestZ256 "x86.avx.ptestz.256" "w:MM" Pure,
    X86VtestpsZ "x86.avx.vtestz.ps" "w:SS" Pure,
    X86VtestpsZ256 "x86.avx.vtestz.ps.256" "w:UU" Pure,
    X86VtestpdZ "x86.avx.vtestz.pd" "w:EE" Pure,
    X86VtestpdZ256 "x86.avx.vtestz.pd.256" "w:VV" Pure,
    X86PtestC "x86.sse41.ptestc" "w:LL" Pure,
    X86PtestC256 "x86.avx.ptestc.256" "w:MM" Pure,
    X86VtestpsC "x86.avx.vtestc.ps" "w:SS" Pure,
    X86VtestpsC256 "x86.avx.vtestc.ps.256" "w:UU" Pure,
    X86VtestpdC "x86.avx.vtestc.pd" "w:EE" Pure,
    X86VtestpdC256 "x86.avx.vtestc.pd.256" "w:VV" Pure,
    X86PtestNzc "x86.sse41.ptestnzc" "w:LL" Pure,
    X86PtestNzc256 "x86.avx.ptestnzc.256" "w:MM" Pure,
    X86VtestpsNzc "x86.avx.vtestnzc.ps" "w:SS" Pure,
    X86VtestpsNzc256 "x86.avx.vtestnzc.ps.256" "w:UU" Pure,
    X86VtestpdNzc "x86.avx.vtestnzc.pd" "w:EE" Pure,
    X86VtestpdNzc256 "x86.avx.vtestnzc.pd.256" "w:VV" Pure,
    X86Pcmpistrm "x86.sse42.pcmpistrm128" "B:BB#8" Pure,
    X86Pcmpistri "x86.sse42.pcmpistri128" "w:BB#8" Pure,
    X86PcmpistriA "x86.sse42.pcmpistria128" "w:BB#8" Pure,
    X86PcmpistriC "x86.sse42.pcmpistric128" "w:BB#8" Pure,
    X86PcmpistriO "x86.sse42.pcmpistrio128" "w:BB#8" Pure,
    X86PcmpistriS "x86.sse42.pcmpistris128" "w:BB#8" Pure,
    X86PcmpistriZ "x86.sse42.pcmpistriz128" "w:BB#8" Pure,
    X86Pcmpestrm "x86.sse42.pcmpestrm128" "B:BwBw#8" Pure,
    X86Pcmpestri "x86.sse42.pcmpestri128" "w:BwBw#8" Pure,
    X86PcmpestriA "x86.sse42.pcmpestria128" "w:BwBw#8" Pure,
    X86PcmpestriC "x86.sse42.pcmpestric128" "w:BwBw#8" Pure,
    X86PcmpestriO "x86.sse42.pcmpestrio128" "w:BwBw#8" Pure,
    X86PcmpestriS "x86.sse42.pcmpestris128" "w:BwBw#8" Pure,
    X86PcmpestriZ "x86.sse42.pcmpestriz128" "w:BwBw#8" Pure,
    X86Addsubps256 "x86.avx.addsub.ps.256" "U:UU" Pure,
    X86Haddps256 "x86.avx.hadd.ps.256" "U:UU" Pure,
    X86Hsubps256 "x86.avx.hsub.ps.256" "U:UU" Pure,
    X86Minps256 "x86.avx.min.ps.256" "U:UU" Pure,
    X86Maxps256 "x86.avx.max.ps.256" "U:UU" Pure,
    X86Roundps256 "x86.avx.round.ps.256" "U:U#w" Pure,
    X86Blendvps256 "x86.avx.blendv.ps.256" "U:UUU" Pure,
    X86Cmpps "x86.sse.cmp.ps" "S:SS#8" Pure,
    X86Cmpps256 "x86.avx.cmp.ps.256" "U:UU#8" Pure,
    X86Movmskps256 "x86.avx.movmsk.ps.256" "w:U" Pure,
    X86Vpermilps "x86.avx.vpermilvar.ps" "S:SD" Pure,
    X86MaskLoadps "x86.avx.maskload.ps" "S:pD" Arguments,
    X86MaskStoreps "x86.avx.maskstore.ps" "v:pDS" Arguments,
    X86Fmaddsubps "x86.fma.vfmaddsub.ps" "S:SSS" Pure,
    X86Vpermilps256 "x86.avx.vpermilvar.ps.256" "U:UK" Pure,
    X86MaskLoadps256 "x86.avx.maskload.ps.256" "U:pK" Arguments,
    X86MaskStoreps256 "x86.avx.maskstore.ps.256" "v:pKU" Arguments,
    X86Fmaddsubps256 "x86.fma.vfmaddsub.ps.256" "U:UUU" Pure,
    X86Addsubpd256 "x86.avx.addsub.pd.256" "V:VV" Pure,
    X86Haddpd256 "x86.avx.hadd.pd.256" "V:VV" Pure,
    X86Hsubpd256 "x86.avx.hsub.pd.256" "V:VV" Pure,
    X86Minpd256 "x86.avx.min.pd.256" "V:VV" Pure,
    X86Maxpd256 "x86.avx.max.pd.256" "V:VV" Pure,
    X86Roundpd256 "x86.avx.round.pd.256" "V:V#w" Pure,
    X86Blendvpd256 "x86.avx.blendv.pd.256" "V:VVV" Pure,
    X86Cmppd "x86.sse2.cmp.pd" "E:EE#8" Pure,
    X86Cmppd256 "x86.avx.cmp.pd.256" "V:VV#8" Pure,
    X86Movmskpd256 "x86.avx.movmsk.pd.256" "w:V" Pure,
    X86Vpermilpd "x86.avx.vpermilvar.pd" "E:EL" Pure,
    X86MaskLoadpd "x86.avx.maskload.pd" "E:pL" Arguments,
    X86MaskStorepd "x86.avx.maskstore.pd" "v:pLE" Arguments,
    X86Fmaddsubpd "x86.fma.vfmaddsub.pd" "E:EEE" Pure,
    X86Vpermilpd256 "x86.avx.vpermilvar.pd.256" "V:VM" Pure,
    X86MaskLoadpd256 "x86.avx.maskload.pd.256" "V:pM" Arguments,
    X86MaskStorepd256 "x86.avx.maskstore.pd.256" "v:pMV" Arguments,
    X86Fmaddsubpd256 "x86.fma.vfmaddsub.pd.256" "V:VVV" Pure,
    X86Rcpps256 "x86.avx.rcp.ps.256" "U:U" Pure,
    X86Rsqrtps256 "x86.avx.rsqrt.ps.256" "U:U" Pure,
    X86Dpps256 "x86.avx.dp.ps.256" "U:UU#8" Pure,
    X86Cvtpd2ps256 "x86.avx.cvt.pd2.ps.256" "S:V" Pure,
    X86Cvtps2dq256 "x86.avx.cvt.ps2dq.256" "K:U" Pure,
    X86Cvttps2dq256 "x86.avx.cvtt.ps2dq.256" "K:U" Pure,
    X86Cvtpd2dq256 "x86.avx.cvt.pd2dq.256" "D:V" Pure,
    X86Cvttpd2dq256 "x86.avx.cvtt.pd2dq.256" "D:V" Pure,
    X86Lddqu "x86.sse3.ldu.dq" "B:p" Arguments,
    X86Lddqu256 "x86.avx.ldu.dq.256" "Y:p" Arguments,
    X86Packsswb256 "x86.avx2.packsswb" "Y:HH" Pure,
    X86Packssdw256 "x86.avx2.packssdw" "H:KK" Pure,
    X86Packuswb256 "x86.avx2.packuswb" "Y:HH" Pure,
    X86Packusdw256 "x86.avx2.packusdw" "H:KK" Pure,
    X86Pavgb256 "x86.avx2.pavg.b" "Y:YY" Pure,
    X86Pavgw256 "x86.avx2.pavg.w" "H:HH" Pure,
    X86Pblendvb256 "x86.avx2.pblendvb" "Y:YYY" Pure,
    X86Phaddw256 "x86.avx2.phadd.w" "H:HH" Pure,
    X86Phaddd256 "x86.avx2.phadd.d" "K:KK" Pure,
    X86Phaddsw256 "x86.avx2.phadd.sw" "H:HH" Pure,
    X86Phsubw256 "x86.avx2.phsub.w" "H:HH" Pure,
    X86Phsubd256 "x86.avx2.phsub.d" "K:KK" Pure,
    X86Phsubsw256 "x86.avx2.phsub.sw" "H:HH" Pure,
    X86Pmaddubsw256 "x86.avx2.pmadd.ub.sw" "H:YY" Pure,
    X86Pmaddwd256 "x86.avx2.pmadd.wd" "K:HH" Pure,
    X86Pmulhrsw256 "x86.avx2.pmul.hr.sw" "H:HH" Pure,
    X86Pmulhw256 "x86.avx2.pmulh.w" "H:HH" Pure,
    X86Pmulhuw256 "x86.avx2.pmulhu.w" "H:HH" Pure,
    X86Psadbw256 "x86.avx2.psad.bw" "M:YY" Pure,
    X86Psignb256 "x86.avx2.psign.b" "Y:YY" Pure,
    X86Psignw256 "x86.avx2.psign.w" "H:HH" Pure,
    X86Psignd256 "x86.avx2.psign.d" "K:KK" Pure,
    X86Mpsadbw256 "x86.avx2.mpsadbw" "H:YY#8" Pure,
    X86Pmovmskb256 "x86.avx2.pmovmskb" "w:Y" Pure,
    X86Psllw256 "x86.avx2.psll.w" "H:HW" Pure,
    X86Pslliw256 "x86.avx2.pslli.w" "H:Hw" Pure,
    X86Pslld256 "x86.avx2.psll.d" "K:KD" Pure,
    X86Psllid256 "x86.avx2.pslli.d" "K:Kw" Pure,
    X86Psllvd "x86.avx2.psllv.d" "D:DD" Pure,
    X86Psllvd256 "x86.avx2.psllv.d.256" "K:KK" Pure,
    X86Psllq256 "x86.avx2.psll.q" "M:ML" Pure,
    X86Pslliq256 "x86.avx2.pslli.q" "M:Mw" Pure,
    X86Psllvq "x86.avx2.psllv.q" "L:LL" Pure,
    X86Psllvq256 "x86.avx2.psllv.q.256" "M:MM" Pure,
    X86Psrlw256 "x86.avx2.psrl.w" "H:HW" Pure,
    X86Psrliw256 "x86.avx2.psrli.w" "H:Hw" Pure,
    X86Psrld256 "x86.avx2.psrl.d" "K:KD" Pure,
    X86Psrlid256 "x86.avx2.psrli.d" "K:Kw" Pure,
    X86Psrlvd "x86.avx2.psrlv.d" "D:DD" Pure,
    X86Psrlvd256 "x86.avx2.psrlv.d.256" "K:KK" Pure,
    X86Psrlq256 "x86.avx2.psrl.q" "M:ML" Pure,
    X86Psrliq256 "x86.avx2.psrli.q" "M:Mw" Pure,
    X86Psrlvq "x86.avx2.psrlv.q" "L:LL" Pure,
    X86Psrlvq256 "x86.avx2.psrlv.q.256" "M:MM" Pure,
    X86Psraw256 "x86.avx2.psra.w" "H:HW" Pure,
    X86Psraiw256 "x86.avx2.psrai.w" "H:Hw" Pure,
    X86Psrad256 "x86.avx2.psra.d" "K:KD" Pure,
    X86Psraid256 "x86.avx2.psrai.d" "K:Kw" Pure,
    X86Psravd "x86.avx2.psrav.d" "D:DD" Pure,
    X86Psravd256 "x86.avx2.psrav.d.256" "K:KK" Pure,
    X86Permd "x86.avx2.permd" "K:KK" Pure,
    X86Permps "x86.avx2.permps" "U:UK" Pure,
    X86MaskLoadd "x86.avx2.maskload.d" "D:pD" Arguments,
    X86MaskStored "x86.avx2.maskstore.d" "v:pDD" Arguments,
    X86MaskLoadd256 "x86.avx2.maskload.d.256" "K:pK" Arguments,
    X86MaskStored256 "x86.avx2.maskstore.d.256" "v:pKK" Arguments,
    X86MaskLoadq "x86.avx2.maskload.q" "L:pL" Arguments,
    X86MaskStoreq "x86.avx2.maskstore.q" "v:pLL" Arguments,
    X86MaskLoadq256 "x86.avx2.maskload.q.256" "M:pM" Arguments,
    X86MaskStoreq256 "x86.avx2.maskstore.q.256" "v:pMM" Arguments,
    X86Cvtps2ph "x86.vcvtps2ph.128" "W:S#w" Pure,
    X86Cvtps2ph256 "x86.vcvtps2ph.256" "W:U#w" Pure,
    // LLVM now spells these with plain instructions, but still reads them.
    X86Cvtph2ps "x86.vcvtph2ps.128" "S:W" Pure,
    X86Cvtph2ps256 "x86.vcvtph2ps.256" "U:W" Pure,
    X86Cvtdq2pd "x86.sse2.cvtdq2pd" "E:D" Pure,
    X86Cvtdq2pd256 "x86.avx.cvtdq2.pd.256" "V:D" Pure,
    X86Cvtps2pd "x86.sse2.cvtps2pd" "E:S" Pure,
    X86Cvtps2pd256 "x86.avx.cvt.ps2.pd.256" "V:S" Pure,
    X86Pmuldq128 "x86.sse41.pmuldq" "L:DD" Pure,
    X86Pmuldq256 "x86.avx2.pmul.dq" "M:KK" Pure,
    X86ZeroUpper "x86.avx.vzeroupper" "v:" Marker,
    X86ZeroAll "x86.avx.vzeroall" "v:" Marker,
    X86GatherDps "x86.avx2.gather.d.ps" "S:SpDS#8" Any,
    X86GatherDps256 "x86.avx2.gather.d.ps.256" "U:UpKU#8" Any,
    X86GatherDpd "x86.avx2.gather.d.pd" "E:EpDE#8" Any,
    X86GatherDpd256 "x86.avx2.gather.d.pd.256" "V:VpDV#8" Any,
    X86GatherDd "x86.avx2.gather.d.d" "D:DpDD#8" Any,
    X86GatherDd256 "x86.avx2.gather.d.d.256" "K:KpKK#8" Any,
    X86GatherDq "x86.avx2.gather.d.q" "L:LpDL#8" Any,
    X86GatherDq256 "x86.avx2.gather.d.q.256" "M:MpDM#8" Any,
    X86GatherQps "x86.avx2.gather.q.ps" "S:SpLS#8" Any,
    X86GatherQps256 "x86.avx2.gather.q.ps.256" "S:SpMS#8" Any,
    X86GatherQpd "x86.avx2.gather.q.pd" "E:EpLE#8" Any,
    X86GatherQpd256 "x86.avx2.gather.q.pd.256" "V:VpMV#8" Any,
    X86GatherQd "x86.avx2.gather.q.d" "D:DpLD#8" Any,
    X86GatherQd256 "x86.avx2.gather.q.d.256" "D:DpMD#8" Any,
    X86GatherQq "x86.avx2.gather.q.q" "L:LpLL#8" Any,
    X86GatherQq256 "x86.avx2.gather.q.q.256" "M:MpMM#8" Any,

    PtxThreadIdX "nvvm.read.ptx.sreg.tid.x" "w:" Pure,
    PtxThreadIdY "nvvm.read.ptx.sreg.tid.y" "w:" Pure,
    PtxThreadIdZ "nvvm.read.ptx.sreg.tid.z" "w:" Pure,
    PtxBlockSizeX "nvvm.read.ptx.sreg.ntid.x" "w:" Pure,
    PtxBlockSizeY "nvvm.read.ptx.sreg.ntid.y" "w:" Pure,
    PtxBlockSizeZ "nvvm.read.ptx.sreg.ntid.z" "w:" Pure,
    PtxBlockIdX "nvvm.read.ptx.sreg.ctaid.x" "w:" Pure,
    PtxBlockIdY "nvvm.read.ptx.sreg.ctaid.y" "w:" Pure,
    PtxBlockIdZ "nvvm.read.ptx.sreg.ctaid.z" "w:" Pure,
    PtxBlockCountX "nvvm.read.ptx.sreg.nctaid.x" "w:" Pure,
    PtxBlockCountY "nvvm.read.ptx.sreg.nctaid.y" "w:" Pure,
    PtxBlockCountZ "nvvm.read.ptx.sreg.nctaid.z" "w:" Pure,
    PtxLaneId "nvvm.read.ptx.sreg.laneid" "w:" Pure,
    PtxWarpSize "nvvm.read.ptx.sreg.warpsize" "w:" Pure,
    PtxBarrier0 "nvvm.barrier0" "v:" Barrier,
    PtxBarrier "nvvm.barrier.cta.sync.aligned.all" "v:w" Barrier,
    PtxBlockFence "nvvm.membar.cta" "v:" Any,
    PtxDeviceFence "nvvm.membar.gl" "v:" Any,
    PtxSystemFence "nvvm.membar.sys" "v:" Any,
    PtxIsGlobal "nvvm.isspacep.global" "1:p" Pure,
    PtxIsShared "nvvm.isspacep.shared" "1:p" Pure,
    PtxIsLocal "nvvm.isspacep.local" "1:p" Pure,
    PtxExp2 "nvvm.ex2.approx" "F:F" Pure,
    PtxLog2 "nvvm.lg2.approx.f" "f:f" Pure,
    PtxSin "nvvm.sin.approx.f" "f:f" Pure,
    PtxCos "nvvm.cos.approx.f" "f:f" Pure,
    PtxRcp "nvvm.rcp.approx.ftz.f" "f:f" Pure,
    PtxSqrt "nvvm.sqrt.approx.f" "f:f" Pure,
    PtxRsqrt "nvvm.rsqrt.approx.f" "f:f" Pure,

    AmdWorkitemIdX "amdgcn.workitem.id.x" "w:" Pure,
    AmdWorkitemIdY "amdgcn.workitem.id.y" "w:" Pure,
    AmdWorkitemIdZ "amdgcn.workitem.id.z" "w:" Pure,
    AmdWorkgroupIdX "amdgcn.workgroup.id.x" "w:" Pure,
    AmdWorkgroupIdY "amdgcn.workgroup.id.y" "w:" Pure,
    AmdWorkgroupIdZ "amdgcn.workgroup.id.z" "w:" Pure,
    AmdDispatchPtr "amdgcn.dispatch.ptr" "p:" Pure,
    AmdQueuePtr "amdgcn.queue.ptr" "p:" Pure,
    AmdKernargPtr "amdgcn.kernarg.segment.ptr" "p:" Pure,
    AmdImplicitArgPtr "amdgcn.implicitarg.ptr" "p:" Pure,
    AmdDispatchId "amdgcn.dispatch.id" "q:" Pure,
    AmdWavefrontSize "amdgcn.wavefrontsize" "w:" Pure,
    AmdIsShared "amdgcn.is.shared" "1:p" Pure,
    AmdIsPrivate "amdgcn.is.private" "1:p" Pure,
    AmdBarrier "amdgcn.s.barrier" "v:" Barrier,
    AmdWaveBarrier "amdgcn.wave.barrier" "v:" Barrier,
    AmdSleep "amdgcn.s.sleep" "v:#w" Marker,
    AmdReadFirstLane "amdgcn.readfirstlane" "T:T" Lanes,
    AmdReadLane "amdgcn.readlane" "T:Tw" Lanes,
    AmdBallot "amdgcn.ballot" "I:1" Lanes,
    AmdPermute "amdgcn.ds.bpermute" "w:ww" Lanes,
    AmdMbcntLo "amdgcn.mbcnt.lo" "w:ww" Pure,
    AmdMbcntHi "amdgcn.mbcnt.hi" "w:ww" Pure,
    AmdRcp "amdgcn.rcp" "F:F" Pure,
    AmdRsq "amdgcn.rsq" "F:F" Pure,
    AmdSqrt "amdgcn.sqrt" "F:F" Pure,
    AmdExp2 "amdgcn.exp2" "F:F" Pure,
    AmdLog "amdgcn.log" "F:F" Pure,
    AmdSin "amdgcn.sin" "F:F" Pure,
    AmdCos "amdgcn.cos" "F:F" Pure,
    AmdFract "amdgcn.fract" "F:F" Pure,
    AmdFrexpMant "amdgcn.frexp.mant" "F:F" Pure,
    AmdFrexpExp "amdgcn.frexp.exp" "I:F" Pure,
    AmdClass "amdgcn.class" "1:Fw" Pure,
    AmdMedian "amdgcn.fmed3" "F:FFF" Pure,
    AmdMulU24 "amdgcn.mul.u24" "I:ww" Pure,
    AmdMulI24 "amdgcn.mul.i24" "I:ww" Pure,
}

impl Intrinsic {
    /// The result depends on the operands alone, so it can be numbered and moved.
    #[inline]
    pub const fn is_pure(self) -> bool {
        matches!(self.effect(), Effect::Pure)
    }

    /// It can be dropped if its result is unused.
    #[inline]
    pub const fn is_removable(self) -> bool {
        matches!(self.effect(), Effect::Pure | Effect::Observes | Effect::Lanes)
    }

    /// It may read or write memory that the program can name.
    #[inline]
    pub const fn touches_memory(self) -> bool {
        matches!(self.effect(), Effect::Arguments | Effect::Any | Effect::Barrier)
    }

    /// It matters which lanes run it together.
    #[inline]
    pub const fn is_convergent(self) -> bool {
        matches!(self.effect(), Effect::Lanes | Effect::Barrier)
    }

    pub fn is_amdgpu(self) -> bool {
        (Self::AmdWorkitemIdX as u16..=Self::AmdMulI24 as u16).contains(&(self as u16))
    }

    /// The only memory it touches is what its operands point to, and it keeps no copy of them.
    #[inline]
    pub const fn touches_only_arguments(self) -> bool {
        matches!(self.effect(), Effect::Arguments)
    }

    /// It stands for an instruction of one target. These come last in the table.
    #[inline]
    pub const fn is_target_specific(self) -> bool {
        self as u16 >= Self::X86Pause as u16
    }

    /// It is an instruction of one CPU, which a program may run only after asking whether it exists.
    #[inline]
    pub const fn may_be_absent(self) -> bool {
        self.is_target_specific() && (self as u16) < Self::PtxThreadIdX as u16
    }

    pub fn is_gather(self) -> bool {
        (Self::X86GatherDps as u16..=Self::X86GatherQq256 as u16).contains(&(self as u16))
    }

    #[inline]
    pub const fn is_lifetime_marker(self) -> bool {
        matches!(self, Self::LifetimeStart | Self::LifetimeEnd)
    }
}
