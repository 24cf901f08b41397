//! Functions and objects: symbols, which last as long as the program, and locals, which do not.

use std::ops::Range;

use bitflags::bitflags;
use wyrm_ir::{Align, TlsModel, Visibility, define_id};
use wyrm_preprocess::{Name, Span};

use super::{Checks, ExprId, FloatPragmas, GuardId, Initializer, LabelId, StmtId, StringId};
use crate::list::List;
use crate::types::Type;

define_id! {
    /// A function, or an object with static or thread storage. All declarations of it share the id.
    pub struct SymbolId = "symbol";
}

define_id! {
    /// A parameter, an automatic variable, or the object of a compound literal in a function.
    pub struct LocalId = "local";
}

#[derive(Clone, Debug)]
pub struct Symbol {
    /// Empty for a compound literal.
    pub name: Name,
    /// The name in the object file. Symbols that share one are the same thing, and at most one of
    /// them is defined: `asm` labels and `__builtin_puts` beside `puts` bring that about. Only
    /// those with [`Linkage::None`] are exempt, and need names made up for them.
    pub link_name: Name,
    /// The definition, or else the first declaration.
    pub span: Span,
    /// The composite of all declarations.
    pub ty: Type,
    pub linkage: Linkage,
    pub is_thread_local: bool,
    /// Whether any expression names it, be it unevaluated.
    pub is_referenced: bool,
    pub attributes: Attributes,
    pub definition: Definition,
    /// What the definition needs, in order and with repeats.
    pub references: List<Reference>,
}

/// As it stands at the end of the unit. Weakness is an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    External,
    /// An inline definition: it may be inlined, and the symbol is defined elsewhere.
    InlineOnly,
    /// A tentative definition that the linker merges with others.
    Common,
    Internal,
    /// A static local or a compound literal.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference {
    Symbol(SymbolId),
    String(StringId),
}

#[derive(Clone, Debug, Default)]
pub enum Definition {
    #[default]
    None,
    Function(Box<Body>),
    Object(Box<Data>),
    /// Another name for a symbol that this unit defines.
    Alias(SymbolId),
    /// An indirect function, and its resolver.
    Indirect(SymbolId),
}

#[derive(Clone, Debug)]
pub struct Body {
    /// A function type with a prototype. For an old-style definition it has the promoted types,
    /// from which the arguments are converted to the types of the parameters.
    pub ty: Type,
    /// The function's ids are consecutive. Its parameters are the first locals.
    pub locals: Range<u32>,
    pub labels: Range<u32>,
    /// To be evaluated on entry: the lengths of the parameters' array types.
    pub prologue: List<ExprId>,
    /// A block. That of `main` ends in `return 0`.
    pub block: StmtId,
    /// As they stand at the opening brace.
    pub float_pragmas: FloatPragmas,
    /// Whether a pragma makes any part of the function strict about floating point.
    pub has_strict_floats: bool,
}

/// The contents of an object, as the target has them in memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Data {
    /// More than the size of the type, if a flexible array member is initialized.
    pub size: u64,
    /// What follows these is zero, and so are the bytes under a relocation.
    pub bytes: Vec<u8>,
    /// Sorted by offset.
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    /// In bytes: 8, unless the address is a difference.
    pub size: u8,
    pub address: Address,
}

/// A value that only the linker knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Base,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Symbol(SymbolId),
    String(StringId),
    Label(LabelId),
    /// `&&first - &&second`
    LabelDifference(LabelId, LabelId),
}

#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub name: Name,
    pub span: Span,
    pub ty: Type,
    /// From `_Alignas` or an attribute. It replaces the alignment of the type.
    pub align: Option<Align>,
    pub flags: LocalFlags,
    pub initializer: Option<Initializer>,
    /// A call to evaluate whenever the local's scope is left.
    pub cleanup: Option<ExprId>,
    /// The guard that its declaration opens.
    pub guard: Option<GuardId>,
    /// `register int x asm("rax")`, or empty.
    pub register: Name,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct LocalFlags: u16 {
        const PARAMETER = 1 << 0;
        const REGISTER = 1 << 1;
        const CONSTEXPR = 1 << 2;
        const NO_MERGE = 1 << 3;
        /// A jump may bypass or repeat its declaration, so it must get no lifetime markers.
        const SPANS_LABEL = 1 << 4;
        /// `&` or the decay of an array is applied to it or to a part of it.
        const ADDRESS_TAKEN = 1 << 5;
        /// An expression names it, or an attribute says that none need.
        const REFERENCED = 1 << 6;
        /// It is exempt from `-ftrivial-auto-var-init`.
        const UNINITIALIZED = 1 << 7;
        /// The hidden parameter that follows one with `pass_object_size`.
        const PASSED_SIZE = 1 << 8;
        const DYNAMIC_SIZE = 1 << 9;
        /// Two bits for the attribute's argument.
        const SIZE_MODE = 3 << 10;
    }
}

impl LocalFlags {
    pub fn passed_size(mode: u8) -> Self {
        Self::PASSED_SIZE | Self::from_bits_retain(u16::from(mode) << 10)
    }

    pub fn size_mode(self) -> u8 {
        ((self & Self::SIZE_MODE).bits() >> 10) as u8
    }
}

/// What the attributes and specifiers of all of a symbol's declarations say.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes {
    pub flags: SymbolFlags,
    /// `no_sanitize`
    pub unchecked: Checks,
    /// For an object it replaces the alignment of the type.
    pub align: Option<Align>,
    /// From an attribute or a pragma. `None` leaves it to the command line.
    pub visibility: Option<Visibility>,
    pub tls_model: Option<TlsModel>,
    pub section: Option<Name>,
    /// The text of `target("...")`, such as `avx2,no-bmi` or `arch=haswell`.
    pub target: Option<Name>,
    /// Priorities; 65535 if none was given.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    /// Bit `n` is set if parameter `n`, counted from 0, is never null if it is a pointer.
    pub nonnull: u64,
    /// The parameters, counted from 0, whose product is the size of the result's object.
    pub alloc_size: Option<(u8, Option<u8>)>,
    pub format: Option<Format>,
    /// The messages of the attributes of these names; empty if there was none.
    pub deprecated: Option<Name>,
    pub unavailable: Option<Name>,
    /// To be reported if a call survives optimization.
    pub error: Option<Name>,
    pub warning: Option<Name>,
}

/// An attribute of a kernel, whose arguments are up to three numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelAttribute {
    RequiredSize,
    SizeHint,
    FlatSize,
    WavesPerUnit,
    ScalarRegisters,
    VectorRegisters,
}

impl KernelAttribute {
    const ALL: [(Self, &str); 6] = [
        (Self::RequiredSize, "reqd_work_group_size"),
        (Self::SizeHint, "work_group_size_hint"),
        (Self::FlatSize, "amdgpu_flat_work_group_size"),
        (Self::WavesPerUnit, "amdgpu_waves_per_eu"),
        (Self::ScalarRegisters, "amdgpu_num_sgpr"),
        (Self::VectorRegisters, "amdgpu_num_vgpr"),
    ];

    pub fn named(name: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.1.as_bytes() == name).map(|it| it.0)
    }

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// The arguments of each [`KernelAttribute`] that a kernel has.
pub type KernelAttributes = [Option<[u32; 3]>; KernelAttribute::ALL.len()];

/// A function like `printf` or `scanf`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub is_scanf: bool,
    /// The index of the format string, from 0.
    pub string: u8,
    /// The index of the first argument to check, or `None` if they come in a `va_list`.
    pub first_argument: Option<u8>,
}

bitflags! {
    /// All but the first few are the attributes of the same names.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct SymbolFlags: u64 {
        /// Some declaration says `inline`.
        const INLINE = 1 << 0;
        const CONSTEXPR = 1 << 1;
        /// It has a library function's name, and flags forbid taking it for that function.
        const NO_BUILTIN = 1 << 2;
        const ALWAYS_INLINE = 1 << 3;
        const COLD = 1 << 4;
        const COMMON = 1 << 5;
        const CONST = 1 << 6;
        const FLATTEN = 1 << 7;
        const GNU_INLINE = 1 << 8;
        const HOT = 1 << 9;
        const MALLOC = 1 << 10;
        const MIN_SIZE = 1 << 11;
        const NAKED = 1 << 12;
        const NO_COMMON = 1 << 13;
        const NO_DEBUG = 1 << 14;
        const NO_INLINE = 1 << 15;
        const NO_MERGE = 1 << 16;
        const NO_RETURN = 1 << 17;
        const NO_DUPLICATE = 1 << 18;
        const NO_STACK_PROTECTOR = 1 << 19;
        const NO_THROW = 1 << 20;
        const OPT_NONE = 1 << 21;
        const PURE = 1 << 22;
        const RETAIN = 1 << 23;
        const RETURNS_NONNULL = 1 << 24;
        const RETURNS_TWICE = 1 << 25;
        const UNUSED = 1 << 26;
        const USED = 1 << 27;
        const WARN_UNUSED_RESULT = 1 << 28;
        const WEAK = 1 << 29;
        const DISABLE_TAIL_CALLS = 1 << 30;
        const OVERLOADABLE = 1 << 31;
        /// It has hidden parameters, which other attributes do not count when they number them.
        const PASSES_SIZES = 1 << 32;
        const KERNEL = 1 << 33;
        /// It preserves more registers than the usual convention asks, which a caller can disregard.
        const VECTOR_CONVENTION = 1 << 34;
    }
}
