//! Every attribute that LLVM 15 to 22 has a keyword for: its name, its bitcode number and what it
//! means to wyrm.
//!
//! An attribute is dropped only if its row says that it is a hint. One that binds the compiler
//! and is not implemented is refused, and one with no row is an error.

use wyrm_ir::{Access, FnFlags, IntRange, MemoryEffects, MemoryKind, ParamFlags, Type};

use super::Names;

pub struct Attribute {
    pub name: &'static str,
    /// Its number in bitcode. A spelling that only text has is numbered 0.
    pub code: u64,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Function(FnFlags),
    Param(ParamFlags),
    /// A flag that comes with a type.
    Pointee(ParamFlags),
    /// What may be done through a parameter or, before LLVM 16, by a function.
    Only(Access),
    /// How LLVM 15 said which kinds of memory a function touches.
    Within(MemoryEffects),
    /// A flag of a parameter or of a function.
    NoFree,
    Align,
    StackAlign,
    AllocSize,
    Dereferenceable,
    DereferenceableOrNull,
    Range,
    Captures,
    Memory,
    UnwindTable,
    Hint,
    Unsupported,
}

/// An attribute's argument.
pub enum Payload {
    None,
    /// A size or an alignment; for `captures` 0 means none, and for `uwtable` 1 means `sync`.
    /// `allocsize` has its first argument in the upper half, and all ones for a missing second.
    Number(u64),
    Type(Type),
    /// `None` for a range that is too wide to keep or says nothing.
    Range(Option<IntRange>),
    Memory(MemoryEffects),
}

pub const ACCESSES: Names<Access> = &[
    (Access::empty(), "none"),
    (Access::READ, "read"),
    (Access::WRITE, "write"),
    (Access::all(), "readwrite"),
];

/// The remaining kind has no name: it gets the default that a `memory(..)` starts with.
pub const MEMORY_KINDS: Names<MemoryKind> = &[
    (MemoryKind::Argument, "argmem"),
    (MemoryKind::Inaccessible, "inaccessiblemem"),
    (MemoryKind::Errno, "errnomem"),
];

pub fn attribute_named(name: &[u8]) -> Option<&'static Attribute> {
    ATTRIBUTES.iter().find(|row| row.name.as_bytes() == name)
}

pub fn attribute_numbered(code: u64) -> Option<&'static Attribute> {
    ATTRIBUTES.iter().find(|row| row.code == code && code != 0)
}

const fn row(name: &'static str, code: u64, meaning: Meaning) -> Attribute {
    Attribute { name, code, meaning }
}

const ARGUMENTS: MemoryEffects = MemoryEffects::NONE.with(MemoryKind::Argument, Access::all());
const INACCESSIBLE: MemoryEffects =
    MemoryEffects::NONE.with(MemoryKind::Inaccessible, Access::all());

/// Of two rows with one meaning, the first is printed.
pub const ATTRIBUTES: &[Attribute] = {
    use Meaning::*;
    &[
        row("noundef", 68, Param(ParamFlags::NOUNDEF)),
        row("nonnull", 39, Param(ParamFlags::NONNULL)),
        row("noalias", 9, Param(ParamFlags::NOALIAS)),
        row("zeroext", 34, Param(ParamFlags::ZEROEXT)),
        row("signext", 24, Param(ParamFlags::SIGNEXT)),
        row("inreg", 5, Param(ParamFlags::INREG)),
        row("nest", 8, Param(ParamFlags::NEST)),
        row("returned", 22, Param(ParamFlags::RETURNED)),
        row("writable", 89, Param(ParamFlags::WRITABLE)),
        row("dead_on_unwind", 91, Param(ParamFlags::DEAD_ON_UNWIND)),
        row("dead_on_return", 103, Param(ParamFlags::DEAD_ON_RETURN)),
        row("noreadafterunwind", 0, Param(ParamFlags::DEAD_ON_UNWIND)),
        row("align", 1, Align),
        row("dereferenceable", 41, Dereferenceable),
        row("dereferenceable_or_null", 42, DereferenceableOrNull),
        row("captures", 102, Captures),
        row("nocapture", 11, Param(ParamFlags::NOCAPTURE)),
        row("range", 92, Range),
        row("readnone", 20, Only(Access::empty())),
        row("readonly", 21, Only(Access::READ)),
        row("writeonly", 52, Only(Access::WRITE)),
        row("byval", 3, Pointee(ParamFlags::BYVAL)),
        row("sret", 29, Pointee(ParamFlags::SRET)),
        row("byref", 69, Pointee(ParamFlags::BYREF)),
        row("elementtype", 77, Pointee(ParamFlags::ELEMENTTYPE)),
        row("alwaysinline", 2, Function(FnFlags::ALWAYSINLINE)),
        row("builtin", 35, Function(FnFlags::BUILTIN)),
        row("cold", 36, Function(FnFlags::COLD)),
        row("convergent", 43, Function(FnFlags::CONVERGENT)),
        row("hot", 72, Function(FnFlags::HOT)),
        row("inlinehint", 4, Function(FnFlags::INLINEHINT)),
        row("minsize", 6, Function(FnFlags::MINSIZE)),
        row("mustprogress", 70, Function(FnFlags::MUSTPROGRESS)),
        row("naked", 7, Function(FnFlags::NAKED)),
        row("nobuiltin", 10, Function(FnFlags::NOBUILTIN)),
        row("nocallback", 71, Function(FnFlags::NOCALLBACK)),
        row("noduplicate", 12, Function(FnFlags::NODUPLICATE)),
        row("noimplicitfloat", 13, Function(FnFlags::NOIMPLICITFLOAT)),
        row("noinline", 14, Function(FnFlags::NOINLINE)),
        row("nomerge", 66, Function(FnFlags::NOMERGE)),
        row("nonlazybind", 15, Function(FnFlags::NONLAZYBIND)),
        row("norecurse", 48, Function(FnFlags::NORECURSE)),
        row("noredzone", 16, Function(FnFlags::NOREDZONE)),
        row("noreturn", 17, Function(FnFlags::NORETURN)),
        row("nosync", 63, Function(FnFlags::NOSYNC)),
        row("nounwind", 18, Function(FnFlags::NOUNWIND)),
        row("null_pointer_is_valid", 67, Function(FnFlags::NULL_POINTER_IS_VALID)),
        row("optnone", 37, Function(FnFlags::OPTNONE)),
        row("optsize", 19, Function(FnFlags::OPTSIZE)),
        row("presplitcoroutine", 83, Function(FnFlags::PRESPLITCOROUTINE)),
        row("returns_twice", 23, Function(FnFlags::RETURNS_TWICE)),
        row("speculatable", 53, Function(FnFlags::SPECULATABLE)),
        row("ssp", 26, Function(FnFlags::SSP)),
        row("sspreq", 27, Function(FnFlags::SSPREQ)),
        row("sspstrong", 28, Function(FnFlags::SSPSTRONG)),
        row("strictfp", 54, Function(FnFlags::STRICTFP)),
        row("willreturn", 61, Function(FnFlags::WILLRETURN)),
        row("nofree", 62, NoFree),
        row("alignstack", 25, StackAlign),
        row("memory", 86, Memory),
        row("uwtable", 33, UnwindTable),
        row("argmemonly", 45, Within(ARGUMENTS)),
        row("inaccessiblememonly", 49, Within(INACCESSIBLE)),
        row("inaccessiblemem_or_argmemonly", 50, Within(ARGUMENTS.union(INACCESSIBLE))),
        row("allocalign", 80, Hint),
        row("allockind", 82, Hint),
        row("allocptr", 81, Hint),
        row("allocsize", 51, AllocSize),
        row("coro_elide_safe", 98, Hint),
        row("coro_only_destroy_when_complete", 90, Hint),
        row("disable_sanitizer_instrumentation", 78, Hint),
        row("immarg", 60, Hint),
        row("initializes", 94, Hint),
        row("jumptable", 40, Hint),
        row("nocf_check", 56, Function(FnFlags::NOCF_CHECK)),
        row("nocreateundeforpoison", 105, Hint),
        row("nodivergencesource", 100, Hint),
        row("noext", 99, Hint),
        row("nofpclass", 87, Hint),
        row("noprofile", 73, Hint),
        row("nosanitize_bounds", 79, Hint),
        row("nosanitize_coverage", 76, Hint),
        row("optdebug", 88, Hint),
        row("optforfuzzing", 57, Hint),
        row("skipprofile", 85, Hint),
        row("vscale_range", 74, Hint),
        row("fn_ret_thunk_extern", 84, Unsupported),
        row("hybrid_patchable", 95, Unsupported),
        row("inalloca", 38, Unsupported),
        row("preallocated", 65, Unsupported),
        row("safestack", 44, Unsupported),
        row("sanitize_address", 30, Unsupported),
        row("sanitize_alloc_token", 104, Unsupported),
        row("sanitize_hwaddress", 55, Unsupported),
        row("sanitize_memory", 32, Unsupported),
        row("sanitize_memtag", 64, Unsupported),
        row("sanitize_numerical_stability", 93, Unsupported),
        row("sanitize_realtime", 96, Unsupported),
        row("sanitize_realtime_blocking", 97, Unsupported),
        row("sanitize_thread", 31, Unsupported),
        row("sanitize_type", 101, Unsupported),
        row("shadowcallstack", 58, Unsupported),
        row("speculative_load_hardening", 59, Unsupported),
        row("swiftasync", 75, Unsupported),
        row("swifterror", 47, Unsupported),
        row("swiftself", 46, Unsupported),
    ]
};
