//! The table of opcodes: each one's operands, name and basic properties.
//!
//! Meanings are LLVM's unless a row says otherwise.

/// The result depends only on the operands, and computing it is always safe.
const PURE: u8 = 2;
/// Like `PURE`, but some operands are undefined behaviour, so it cannot be speculated freely.
const PARTIAL: u8 = 4;
const COMMUTATIVE: u8 = 8;
const CAST: u8 = 16;
const BINARY: u8 = 32;
const TERMINATOR: u8 = 64;

macro_rules! opcodes {
    ($($(#[$doc:meta])* $variant:ident $name:literal $properties:expr,)*) => {
        /// What an [`Inst`](crate::Inst) does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Opcode {
            $($(#[$doc])* $variant,)*
        }

        impl Opcode {
            /// The name in LLVM's text, where the opcode has one.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            #[inline]
            const fn has(self, property: u8) -> bool {
                const PROPERTIES: &[u8] = &[$($properties,)*];
                PROPERTIES[self as usize] & property != 0
            }
        }
    };
}

opcodes! {
    // Constants come first. They are interned, so equal constants are one value. They are in no block.

    /// An integer of at most 64 bits, or a pointer with that address (0 is `null`).
    Int "int" 0,
    /// An integer of more than 64 bits.
    WideInt "wideint" 0,
    Float "float" 0,
    /// The address of a global, plus an offset.
    Global "global" 0,
    /// The address of a run-time library function that a pass calls by name.
    Library "library" 0,
    BlockAddress "blockaddress" 0,
    /// An assembly template. It can only be called.
    InlineAsm "asm" 0,
    /// An all-zero vector or aggregate, or the token `none`.
    Zero "zeroinitializer" 0,
    Undef "undef" 0,
    Poison "poison" 0,
    /// A vector or aggregate of constants, which are its operands.
    Composite "composite" 0,

    /// One of the function's parameters. It is in no block.
    Param "param" 0,
    /// Was replaced by another value: see [`Function::replace`](crate::Function::replace).
    Forward "forward" 0,
    /// Was removed: see [`Function::remove`](crate::Function::remove).
    Removed "removed" 0,

    Add "add" BINARY | PURE | COMMUTATIVE,
    Sub "sub" BINARY | PURE,
    Mul "mul" BINARY | PURE | COMMUTATIVE,
    UDiv "udiv" BINARY | PARTIAL,
    SDiv "sdiv" BINARY | PARTIAL,
    URem "urem" BINARY | PARTIAL,
    SRem "srem" BINARY | PARTIAL,
    Shl "shl" BINARY | PURE,
    LShr "lshr" BINARY | PURE,
    AShr "ashr" BINARY | PURE,
    And "and" BINARY | PURE | COMMUTATIVE,
    Or "or" BINARY | PURE | COMMUTATIVE,
    Xor "xor" BINARY | PURE | COMMUTATIVE,
    /// `llvm.smin`, as are the next three: common enough to be opcodes.
    SMin "smin" BINARY | PURE | COMMUTATIVE,
    SMax "smax" BINARY | PURE | COMMUTATIVE,
    UMin "umin" BINARY | PURE | COMMUTATIVE,
    UMax "umax" BINARY | PURE | COMMUTATIVE,
    /// The upper half of the unsigned double-width product. Made by legalization.
    MulHighU "mulhu" BINARY | PURE | COMMUTATIVE,
    /// The upper half of the signed double-width product. Made by legalization.
    MulHighS "mulhs" BINARY | PURE | COMMUTATIVE,

    FAdd "fadd" BINARY | PURE | COMMUTATIVE,
    FSub "fsub" BINARY | PURE,
    FMul "fmul" BINARY | PURE | COMMUTATIVE,
    FDiv "fdiv" BINARY | PURE,
    FRem "frem" BINARY | PURE,
    FNeg "fneg" PURE,

    Trunc "trunc" CAST | PURE,
    ZExt "zext" CAST | PURE,
    SExt "sext" CAST | PURE,
    FpTrunc "fptrunc" CAST | PURE,
    FpExt "fpext" CAST | PURE,
    FpToUi "fptoui" CAST | PURE,
    FpToSi "fptosi" CAST | PURE,
    UiToFp "uitofp" CAST | PURE,
    SiToFp "sitofp" CAST | PURE,
    /// The integer is an `i64`, even for a short pointer. Another width takes a cast of its own.
    PtrToInt "ptrtoint" CAST | PURE,
    /// The integer is an `i64`.
    IntToPtr "inttoptr" CAST | PURE,
    BitCast "bitcast" CAST | PURE,
    AddrSpaceCast "addrspacecast" CAST | PURE,

    ICmp "icmp" PURE,
    FCmp "fcmp" PURE,
    /// `condition, if_true, if_false`
    Select "select" PURE,
    Freeze "freeze" PURE,
    /// One operand for each distinct predecessor, however many edges come from it.
    Phi "phi" 0,
    /// `base, index`: the address `base + index * scale`, with an `i64` index. A
    /// `getelementptr` is a chain of these. For vectors, both operands are vectors.
    PtrAdd "getelementptr" PURE,

    /// `vector, index`
    ExtractElement "extractelement" PURE,
    /// `vector, element, index`
    InsertElement "insertelement" PURE,
    /// `first, second, mask`, where the mask is a constant vector of `i32`.
    Shuffle "shufflevector" PURE,
    /// `aggregate`, with one member index. A path of indices is a chain of these.
    ExtractValue "extractvalue" PURE,
    /// `aggregate, member`, with one member index.
    InsertValue "insertvalue" PURE,

    /// `size`: that many bytes, as an `i64`. One of constant size in the entry block is part of
    /// the fixed frame.
    Alloca "alloca" 0,
    /// `address`
    Load "load" 0,
    /// `address, value`. The address comes first in every instruction that has one.
    Store "store" 0,
    /// `address, value`
    AtomicRmw "atomicrmw" 0,
    /// `address, expected, new`, giving `{ old, i1 }`.
    CmpXchg "cmpxchg" 0,
    Fence "fence" 0,
    /// `destination, source, size`: `llvm.memcpy`, with an `i64` size.
    MemCopy "memcpy" 0,
    /// `destination, source, size`: `llvm.memmove`.
    MemMove "memmove" 0,
    /// `destination, byte, size`: `llvm.memset`.
    MemSet "memset" 0,
    /// `list`
    VaArg "va_arg" 0,

    /// `callee, arguments..., bundle operands...`
    Call "call" 0,
    /// `arguments...`. Intrinsics need no declaration.
    Intrinsic "intrinsic" 0,
    /// `clauses...`: a pointer is a `catch` and an array is a `filter`.
    LandingPad "landingpad" 0,

    // A terminator's successors are kept with its block: see `Edges`.

    /// No operand or one. After legalization, one for each register of the result.
    Ret "ret" TERMINATOR,
    /// One successor.
    Jump "br" TERMINATOR,
    /// `condition`, with successors `if_true, if_false`.
    Branch "br" TERMINATOR,
    /// `value, cases...`, with successors `default, cases...`.
    Switch "switch" TERMINATOR,
    /// `address`
    IndirectBr "indirectbr" TERMINATOR,
    /// Like `Call`, with successors `normal, unwind`.
    Invoke "invoke" TERMINATOR,
    /// Like `Call`, with successors `default, indirect...`.
    CallBr "callbr" TERMINATOR,
    /// `exception`
    Resume "resume" TERMINATOR,
    Unreachable "unreachable" TERMINATOR,
}

impl Opcode {
    #[inline]
    pub const fn is_constant(self) -> bool {
        self as u8 <= Self::Composite as u8
    }

    /// Replaced or removed, and waiting for a sweep.
    #[inline]
    pub const fn is_dead(self) -> bool {
        matches!(self, Self::Forward | Self::Removed)
    }

    /// Whether the result depends on the operands alone and nothing else happens. Division
    /// counts, though it cannot be speculated.
    #[inline]
    pub const fn is_pure(self) -> bool {
        self.has(PURE | PARTIAL)
    }

    /// Pure, and defined for all operands.
    #[inline]
    pub const fn is_speculatable(self) -> bool {
        self.has(PURE)
    }

    #[inline]
    pub const fn is_commutative(self) -> bool {
        self.has(COMMUTATIVE)
    }

    #[inline]
    pub const fn is_cast(self) -> bool {
        self.has(CAST)
    }

    /// Two operands and a result, all of one type.
    #[inline]
    pub const fn is_binary(self) -> bool {
        self.has(BINARY)
    }

    #[inline]
    pub const fn is_terminator(self) -> bool {
        self.has(TERMINATOR)
    }

    /// Has a callee and a signature.
    #[inline]
    pub const fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::Invoke | Self::CallBr)
    }
}
