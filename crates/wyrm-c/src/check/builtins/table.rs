//! The builtins, and the library functions that the compiler knows.
//!
//! A signature is the result, a colon and the parameters, one letter each:
//!
//! | Letters | Meaning |
//! |---|---|
//! | `v` `b` | `void`, `_Bool` |
//! | `8` `h` `u` `z` | Unsigned `char`, `short`, `int` and `long` |
//! | `i` `l` `q` | `int`, `long`, `long long` |
//! | `p` `c` | `void *`, `const void *` |
//! | `t` `s` | `char *`, `const char *` |
//! | `a` | A `va_list` parameter |
//! | `T` `X` | The type that the name's suffix selects, and its complex counterpart |
//! | `*` `#` | A pointer to what follows; what follows is a constant |
//! | `.` | `...` |
//!
//! An empty signature leaves the arguments to the action.

use wyrm_ir::FloatPredicate::{Oge, Ogt, Ole, Olt, One, Uno};
use wyrm_ir::Intrinsic;
use wyrm_ir::target::Arch;

use super::atomics::Atomic;
use crate::ast::{BinaryOp, Builtin, Format, SymbolFlags};
use crate::options::Options;
use crate::types::Type;

#[derive(Clone, Copy)]
pub struct Rule {
    pub signature: &'static str,
    pub action: Action,
    /// What `T` stands for.
    pub family: Type,
    /// Whether the C library has a function of this name, less any `__builtin_`.
    pub is_in_library: bool,
}

#[derive(Clone, Copy)]
pub enum Action {
    /// An ordinary call, of a function with these attributes.
    Call(SymbolFlags),
    Formatted(Format),
    /// A node with the arguments as they are.
    Node(Builtin),
    /// The same, unless the function must set `errno`.
    Math(Intrinsic),
    /// An instruction of the target, typed by the intrinsic's own signature.
    Target(Intrinsic),
    /// `__memcpy_chk` and its like.
    Fortified(Builtin),
    Atomic(Atomic),
    Bits(BitCount),
    Rotate(Intrinsic),
    /// A test with this mask of `is.fpclass`.
    Class(i64),
    Nan {
        is_signalling: bool,
    },
    ObjectSize {
        is_dynamic: bool,
    },
    /// The forms for signed integers, unsigned integers and floats, or for vectors of them.
    Lanewise {
        count: u8,
        forms: [Option<Builtin>; 3],
    },
    Reduce([Option<Intrinsic>; 3]),
    Abs,
    Alloca,
    Assume,
    Choose,
    Classify,
    Conjugate,
    Constant,
    CpuInit,
    CpuIs,
    CpuSupports,
    /// Its value is that of the first argument.
    First,
    FpClassify,
    File,
    Function,
    Imaginary,
    Infinity,
    InfinitySign,
    Length,
    Line,
    Load,
    Prefetch,
    Real,
    Store,
    ThreadPointer,
    VaStart,
    /// An intrinsic on the addresses of this many `va_list`s that are not arrays.
    OnLists(Intrinsic, u8),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BitCount {
    LeadingZeros,
    TrailingZeros,
    Ones,
    Parity,
    FirstSet,
    RedundantSigns,
}

type Row = (&'static str, Action);

pub const NAN: i64 = 0x003;
pub const INFINITE: i64 = 0x204;
pub const NORMAL: i64 = 0x108;
pub const SUBNORMAL: i64 = 0x090;
const ZERO: i64 = 0x060;

const CALL: Action = Action::Call(SymbolFlags::empty());

const fn intrinsic(which: Intrinsic) -> Action {
    Action::Node(Builtin::Intrinsic(which))
}

const fn formatted(is_scanf: bool, string: u8, has_list: bool) -> Action {
    let first_argument = if has_list { None } else { Some(string + 1) };
    Action::Formatted(Format { is_scanf, string, first_argument })
}

/// The rule for a name that needs no declaration.
pub fn builtin(options: &Options, name: &str) -> Option<Rule> {
    let only_builtin =
        |(signature, action), family| Rule { signature, action, family, is_in_library: false };
    let Some(name) = name.strip_prefix("__builtin_") else {
        let row = match name {
            "__debugbreak" if options.has_ms_extensions => ("v:", intrinsic(Intrinsic::DebugTrap)),
            "__fastfail" if options.has_ms_extensions => ("v:u", Action::Node(Builtin::FastFail)),
            _ => ("", Action::Atomic(Atomic::named(name)?)),
        };
        return Some(only_builtin(row, Type::INT));
    };
    if options.target.arch != Arch::X86_64 {
        let on_lists = |intrinsic, count| {
            Some(only_builtin(("", Action::OnLists(intrinsic, count)), Type::INT))
        };
        match name {
            "va_copy" => return on_lists(Intrinsic::VaCopy, 2),
            "va_end" => return on_lists(Intrinsic::VaEnd, 1),
            "thread_pointer" => {
                return Some(only_builtin(("p:", intrinsic(Intrinsic::ThreadPointer)), Type::INT));
            }
            "setjmp" | "longjmp" => return None,
            _ if name.starts_with("ia32_") || name.starts_with("cpu_") => return None,
            _ => {}
        }
    }
    let rows = (special(name).map(|row| (row, Type::INT)))
        .or_else(|| in_family(name, UNSIGNED, bit_operation))
        .or_else(|| in_family(name, WIDTHS, sized_operation))
        .or_else(|| in_family(name, ALL_FLOATS, float_operation))
        .or_else(|| typed_overflow(name));
    match rows {
        Some((row, family)) => Some(only_builtin(row, family)),
        None => library(name).or_else(|| {
            let (row, family) = in_family(name, ALL_FLOATS, exact_math)?;
            Some(only_builtin(row, family))
        }),
    }
}

/// The rule for a function of the C library.
pub fn library(name: &str) -> Option<Rule> {
    let ((signature, action), family) = (library_function(name).map(|row| (row, Type::INT)))
        .or_else(|| in_family(name, FLOATS, |stem| exact_math(stem).or_else(|| math(stem))))?;
    Some(Rule { signature, action, family, is_in_library: true })
}

type Family = [(&'static str, Type)];

const ALL_FLOATS: &Family = &[
    ("", Type::DOUBLE),
    ("f", Type::FLOAT),
    ("l", Type::LONG_DOUBLE),
    ("f128", Type::FLOAT128),
    ("f16", Type::FLOAT16),
];
const FLOATS: &Family = ALL_FLOATS.split_at(4).0;
const UNSIGNED: &Family =
    &[("", Type::UINT), ("l", Type::ULONG), ("ll", Type::ULONG_LONG), ("s", Type::USHORT)];
const WIDTHS: &Family =
    &[("8", Type::UCHAR), ("16", Type::USHORT), ("32", Type::UINT), ("64", Type::ULONG)];

fn in_family(name: &str, family: &Family, row: fn(&str) -> Option<Row>) -> Option<(Row, Type)> {
    family.iter().find_map(|&(suffix, ty)| Some((row(name.strip_suffix(suffix)?)?, ty)))
}

#[rustfmt::skip]
fn special(name: &str) -> Option<Row> {
    use Action::*;
    Some(match name {
        "add_overflow" => ("", Node(Builtin::Overflow(BinaryOp::Add))),
        "sub_overflow" => ("", Node(Builtin::Overflow(BinaryOp::Subtract))),
        "mul_overflow" => ("", Node(Builtin::Overflow(BinaryOp::Multiply))),
        "alloca_with_align" => ("p:z#z", Alloca),
        "assume" => ("v:b", Assume),
        "assume_aligned" => ("p:c#z.", First),
        "choose_expr" => ("", Choose),
        "classify_type" => ("", Classify),
        "__clear_cache" => ("v:pp", intrinsic(Intrinsic::ClearCache)),
        "clzg" => ("", Bits(BitCount::LeadingZeros)),
        "ctzg" => ("", Bits(BitCount::TrailingZeros)),
        "popcountg" => ("", Bits(BitCount::Ones)),
        "complex" => ("", Node(Builtin::Complex)),
        "constant_p" => ("", Constant),
        "cpu_init" => ("v:", CpuInit),
        "cpu_is" => ("b:s", CpuIs),
        "cpu_supports" => ("b:s", CpuSupports),
        "debugtrap" => ("v:", intrinsic(Intrinsic::DebugTrap)),
        "dynamic_object_size" => ("z:c#i", ObjectSize { is_dynamic: true }),
        "object_size" => ("z:c#i", ObjectSize { is_dynamic: false }),
        "expect" => ("l:ll", intrinsic(Intrinsic::Expect)),
        "expect_with_probability" => ("l:ll.", First),
        "unpredictable" => ("l:l", First),
        "extract_return_addr" | "frob_return_addr" => ("p:p", First),
        "frame_address" => ("p:#u", intrinsic(Intrinsic::FrameAddress)),
        "return_address" => ("p:#u", intrinsic(Intrinsic::ReturnAddress)),
        "FILE" => ("s:", File),
        "FUNCTION" => ("s:", Function),
        "LINE" => ("u:", Line),
        "thread_pointer" => ("p:", ThreadPointer),
        "fpclassify" => ("i:iiiii.", FpClassify),
        "isnan" | "isnanf" | "isnanl" => ("", Class(NAN)),
        "issignaling" => ("", Class(1)),
        "isinf" | "isinff" | "isinfl" => ("", Class(INFINITE)),
        "isfinite" => ("", Class(NORMAL | SUBNORMAL | ZERO)),
        "isnormal" => ("", Class(NORMAL)),
        "issubnormal" => ("", Class(SUBNORMAL)),
        "iszero" => ("", Class(ZERO)),
        "isinf_sign" => ("", InfinitySign),
        "signbit" | "signbitf" | "signbitl" => ("", Node(Builtin::SignBit)),
        "isgreater" => ("", Node(Builtin::Compare(Ogt))),
        "isgreaterequal" => ("", Node(Builtin::Compare(Oge))),
        "isless" => ("", Node(Builtin::Compare(Olt))),
        "islessequal" => ("", Node(Builtin::Compare(Ole))),
        "islessgreater" => ("", Node(Builtin::Compare(One))),
        "isunordered" => ("", Node(Builtin::Compare(Uno))),
        "setjmp" => ("i:p", Node(Builtin::SetJump)),
        "longjmp" => ("v:p#i", Node(Builtin::LongJump)),
        "memcpy_inline" => ("p:pc#z", Node(Builtin::InlineCopy)),
        "nontemporal_load" => ("", Load),
        "nontemporal_store" => ("", Store),
        "prefetch" => ("v:c.", Prefetch),
        "readcyclecounter" | "ia32_rdtsc" => ("z:", intrinsic(Intrinsic::ReadCycleCounter)),
        "shufflevector" => ("", Node(Builtin::Shuffle)),
        "trap" => ("v:", intrinsic(Intrinsic::Trap)),
        "unreachable" => ("v:", Node(Builtin::Unreachable)),
        "va_copy" => ("v:aa", intrinsic(Intrinsic::VaCopy)),
        "va_end" => ("v:a", intrinsic(Intrinsic::VaEnd)),
        "va_start" | "stdarg_start" | "c23_va_start" => ("", VaStart),
        "verbose_trap" => ("v:ss", Node(Builtin::VerboseTrap)),
        "ia32_pmovmskb128" => ("w:B", Target(Intrinsic::SignMask)),
        "ia32_movmskps" => ("w:D", Target(Intrinsic::SignMask)),
        "ia32_movmskpd" => ("w:L", Target(Intrinsic::SignMask)),
        _ if let Some(name) = name.strip_prefix("ia32_") => {
            let is_named = |it: &&Intrinsic| it.variant().strip_prefix("X86").is_some_and(|own| own.eq_ignore_ascii_case(name));
            let &found = Intrinsic::ALL.iter().find(is_named)?;
            (found.signature(), Target(found))
        }
        _ if let Some(name) = name.strip_prefix("elementwise_") => ("", lanewise(name)?),
        _ => ("", Reduce(reduction(name.strip_prefix("reduce_")?)?)),
    })
}

/// The forms are for signed integers, unsigned integers and floats.
fn lanewise(name: &str) -> Option<Action> {
    use Intrinsic::*;
    let form = |which| Some(Builtin::Intrinsic(which));
    let (count, forms) = match name {
        "abs" => (1, [form(Abs), None, form(FAbs)]),
        "min" => (2, [Some(Builtin::Min), Some(Builtin::Min), form(MinNum)]),
        "max" => (2, [Some(Builtin::Max), Some(Builtin::Max), form(MaxNum)]),
        "add_sat" => (2, [form(SAddSat), form(UAddSat), None]),
        "sub_sat" => (2, [form(SSubSat), form(USubSat), None]),
        "popcount" => (1, [form(Ctpop), form(Ctpop), None]),
        "bitreverse" => (1, [form(BitReverse), form(BitReverse), None]),
        _ => match exact_math(name).or_else(|| math(name))? {
            (
                signature @ ("T:T" | "T:TT" | "T:TTT"),
                Action::Math(which) | Action::Node(Builtin::Intrinsic(which)),
            ) => (signature.len() as u8 - 2, [None, None, form(which)]),
            _ => return None,
        },
    };
    Some(Action::Lanewise { count, forms })
}

fn reduction(name: &str) -> Option<[Option<Intrinsic>; 3]> {
    use Intrinsic::*;
    let of_integers = |which| [Some(which), Some(which), None];
    Some(match name {
        "add" => of_integers(ReduceAdd),
        "mul" => of_integers(ReduceMul),
        "and" => of_integers(ReduceAnd),
        "or" => of_integers(ReduceOr),
        "xor" => of_integers(ReduceXor),
        "min" => [ReduceSMin, ReduceUMin, ReduceFMin].map(Some),
        "max" => [ReduceSMax, ReduceUMax, ReduceFMax].map(Some),
        _ => return None,
    })
}

fn bit_operation(stem: &str) -> Option<Row> {
    let count = match stem {
        "clz" => BitCount::LeadingZeros,
        "ctz" => BitCount::TrailingZeros,
        "popcount" => BitCount::Ones,
        "parity" => BitCount::Parity,
        "ffs" => BitCount::FirstSet,
        "clrsb" => BitCount::RedundantSigns,
        _ => return None,
    };
    Some(("i:T", Action::Bits(count)))
}

fn sized_operation(stem: &str) -> Option<Row> {
    Some(match stem {
        "bswap" => ("T:T", intrinsic(Intrinsic::ByteSwap)),
        "bitreverse" => ("T:T", intrinsic(Intrinsic::BitReverse)),
        "rotateleft" => ("T:TT", Action::Rotate(Intrinsic::Fshl)),
        "rotateright" => ("T:TT", Action::Rotate(Intrinsic::Fshr)),
        _ => return None,
    })
}

fn float_operation(stem: &str) -> Option<Row> {
    Some(match stem {
        "inf" | "huge_val" => ("T:", Action::Infinity),
        "nan" => ("T:s", Action::Nan { is_signalling: false }),
        "nans" => ("T:s", Action::Nan { is_signalling: true }),
        "powi" => ("T:Ti", intrinsic(Intrinsic::PowI)),
        _ => return None,
    })
}

/// `__builtin_saddl_overflow` and the rest.
fn typed_overflow(name: &str) -> Option<(Row, Type)> {
    let (sign, rest) = name.strip_suffix("_overflow")?.split_at_checked(1)?;
    let (op, width) = rest.split_at_checked(3)?;
    let op = match op {
        "add" => BinaryOp::Add,
        "sub" => BinaryOp::Subtract,
        "mul" => BinaryOp::Multiply,
        _ => return None,
    };
    let types = match sign {
        "s" => [Type::INT, Type::LONG, Type::LONG_LONG],
        "u" => [Type::UINT, Type::ULONG, Type::ULONG_LONG],
        _ => return None,
    };
    let index = ["", "l", "ll"].iter().position(|&it| it == width)?;
    Some((("b:TT*T", Action::Node(Builtin::Overflow(op))), types[index]))
}

/// The functions that never set `errno`.
fn exact_math(stem: &str) -> Option<Row> {
    use Intrinsic::*;
    Some(match stem {
        "fabs" => ("T:T", intrinsic(FAbs)),
        "floor" => ("T:T", intrinsic(Floor)),
        "ceil" => ("T:T", intrinsic(Ceil)),
        "trunc" => ("T:T", intrinsic(FTrunc)),
        "rint" => ("T:T", intrinsic(Rint)),
        "nearbyint" => ("T:T", intrinsic(NearbyInt)),
        "round" => ("T:T", intrinsic(Round)),
        "roundeven" => ("T:T", intrinsic(RoundEven)),
        "copysign" => ("T:TT", intrinsic(CopySign)),
        "fmin" => ("T:TT", intrinsic(MinNum)),
        "fmax" => ("T:TT", intrinsic(MaxNum)),
        "fma" => ("T:TTT", intrinsic(Fma)),
        "creal" => ("T:X", Action::Real),
        "cimag" => ("T:X", Action::Imaginary),
        "conj" => ("X:X", Action::Conjugate),
        _ => return None,
    })
}

#[rustfmt::skip]
fn math(stem: &str) -> Option<Row> {
    use Action::Math;
    use Intrinsic::*;
    Some(match stem {
        "sqrt" => ("T:T", Math(Sqrt)),
        "sin" => ("T:T", Math(Sin)),
        "cos" => ("T:T", Math(Cos)),
        "tan" => ("T:T", Math(Tan)),
        "exp" => ("T:T", Math(Exp)),
        "exp2" => ("T:T", Math(Exp2)),
        "log" => ("T:T", Math(Log)),
        "log2" => ("T:T", Math(Log2)),
        "log10" => ("T:T", Math(Log10)),
        "pow" => ("T:TT", Math(Pow)),
        "lrint" => ("l:T", Math(LRint)),
        "llrint" => ("q:T", Math(LlRint)),
        "lround" => ("l:T", Math(LRound)),
        "llround" => ("q:T", Math(LlRound)),
        "acos" | "acosh" | "asin" | "asinh" | "atan" | "atanh" | "cbrt" | "cosh" | "erf" | "erfc" | "exp10"
        | "expm1" | "lgamma" | "log1p" | "logb" | "sinh" | "tanh" | "tgamma" => ("T:T", CALL),
        "atan2" | "fdim" | "fmod" | "hypot" | "nextafter" | "remainder" => ("T:TT", CALL),
        "ldexp" | "scalbn" => ("T:Ti", CALL),
        "scalbln" => ("T:Tl", CALL),
        "frexp" => ("T:T*i", CALL),
        "modf" => ("T:T*T", CALL),
        "remquo" => ("T:TT*i", CALL),
        "ilogb" => ("i:T", CALL),
        "cabs" | "carg" => ("T:X", CALL),
        "cacos" | "cacosh" | "casin" | "casinh" | "catan" | "catanh" | "ccos" | "ccosh" | "cexp" | "clog"
        | "cproj" | "csin" | "csinh" | "csqrt" | "ctan" | "ctanh" => ("X:X", CALL),
        "cpow" => ("X:XX", CALL),
        _ => return None,
    })
}

/// `FILE *` and `jmp_buf` appear as `void *`.
#[rustfmt::skip]
fn library_function(name: &str) -> Option<Row> {
    use Action::*;
    let (allocates, ends) = (Call(SymbolFlags::MALLOC), Call(SymbolFlags::NO_RETURN));
    let returns_twice = Call(SymbolFlags::RETURNS_TWICE);
    Some(match name {
        "abort" => ("v:", ends),
        "exit" | "_exit" | "_Exit" => ("v:i", ends),
        "longjmp" | "_longjmp" | "siglongjmp" => ("v:pi", ends),
        "setjmp" | "_setjmp" | "getcontext" | "savectx" => ("i:p", returns_twice),
        "sigsetjmp" | "__sigsetjmp" => ("i:pi", returns_twice),
        "vfork" => ("i:", returns_twice),
        "abs" => ("i:i", Abs),
        "labs" | "imaxabs" => ("l:l", Abs),
        "llabs" => ("q:q", Abs),
        "alloca" => ("p:z", Alloca),
        "malloc" => ("p:z", allocates),
        "calloc" | "aligned_alloc" => ("p:zz", allocates),
        "realloc" => ("p:pz", CALL),
        "free" => ("v:p", CALL),
        "memcpy" => ("p:pcz", Node(Builtin::MemCopy)),
        "memmove" => ("p:pcz", Node(Builtin::MemMove)),
        "memset" => ("p:piz", Node(Builtin::MemSet)),
        "mempcpy" => ("p:pcz", CALL),
        "memcmp" | "bcmp" => ("i:ccz", CALL),
        "memchr" => ("p:ciz", CALL),
        "bzero" => ("v:pz", CALL),
        "bcopy" => ("v:cpz", CALL),
        "strlen" => ("z:s", Length),
        "strnlen" => ("z:sz", CALL),
        "strcmp" | "strcasecmp" => ("i:ss", CALL),
        "strncmp" | "strncasecmp" => ("i:ssz", CALL),
        "strcpy" | "stpcpy" | "strcat" => ("t:ts", CALL),
        "strncpy" | "stpncpy" | "strncat" => ("t:tsz", CALL),
        "strchr" | "strrchr" | "index" | "rindex" => ("t:si", CALL),
        "strstr" | "strpbrk" => ("t:ss", CALL),
        "strspn" | "strcspn" => ("z:ss", CALL),
        "strdup" => ("t:s", allocates),
        "strndup" => ("t:sz", allocates),
        "isalnum" | "isalpha" | "isblank" | "iscntrl" | "isdigit" | "isgraph" | "islower" | "isprint" | "ispunct"
        | "isspace" | "isupper" | "isxdigit" | "tolower" | "toupper" | "putchar" => ("i:i", CALL),
        "puts" => ("i:s", CALL),
        "fputs" => ("i:sp", CALL),
        "fputc" => ("i:ip", CALL),
        "fwrite" => ("z:czzp", CALL),
        "printf" => ("i:s.", formatted(false, 0, false)),
        "fprintf" => ("i:ps.", formatted(false, 1, false)),
        "sprintf" => ("i:ts.", formatted(false, 1, false)),
        "snprintf" => ("i:tzs.", formatted(false, 2, false)),
        "vprintf" => ("i:sa", formatted(false, 0, true)),
        "vfprintf" => ("i:psa", formatted(false, 1, true)),
        "vsprintf" => ("i:tsa", formatted(false, 1, true)),
        "vsnprintf" => ("i:tzsa", formatted(false, 2, true)),
        "scanf" => ("i:s.", formatted(true, 0, false)),
        "fscanf" => ("i:ps.", formatted(true, 1, false)),
        "sscanf" => ("i:ss.", formatted(true, 1, false)),
        "__memcpy_chk" => ("p:pczz", Fortified(Builtin::MemCopy)),
        "__memmove_chk" => ("p:pczz", Fortified(Builtin::MemMove)),
        "__memset_chk" => ("p:pizz", Fortified(Builtin::MemSet)),
        "__memccpy_chk" => ("p:pcizz", CALL),
        "__strlcpy_chk" | "__strlcat_chk" => ("z:tszz", CALL),
        "__mempcpy_chk" => ("p:pczz", CALL),
        "__strcpy_chk" | "__stpcpy_chk" | "__strcat_chk" => ("t:tsz", CALL),
        "__strncpy_chk" | "__stpncpy_chk" | "__strncat_chk" => ("t:tszz", CALL),
        "__printf_chk" => ("i:is.", formatted(false, 1, false)),
        "__fprintf_chk" => ("i:pis.", formatted(false, 2, false)),
        "__sprintf_chk" => ("i:tizs.", formatted(false, 3, false)),
        "__snprintf_chk" => ("i:tzizs.", formatted(false, 4, false)),
        "__vprintf_chk" => ("i:isa", formatted(false, 1, true)),
        "__vfprintf_chk" => ("i:pisa", formatted(false, 2, true)),
        "__vsprintf_chk" => ("i:tizsa", formatted(false, 3, true)),
        "__vsnprintf_chk" => ("i:tzizsa", formatted(false, 4, true)),
        _ => return None,
    })
}
