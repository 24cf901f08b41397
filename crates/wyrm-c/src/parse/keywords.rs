//! Keywords. They are the first names to be interned, so a name's number tells which one it is.

use crate::options::Options;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Keyword {
    /// An identifier, or any other token.
    None,

    // These can start a type name.
    Void, Bool, Char, Short, Int, Long, Int128, BitInt, Signed, Unsigned,
    Float, Double, Float16, BFloat16, Float128, Complex, AutoType,
    Struct, Union, Enum, Typeof, TypeofUnqualified,
    Const, Volatile, Restrict, Atomic, Nullability, Global, Local, Constant, Private, GenericSpace, ImageType, Attribute, AlignAs,

    // These too can start a declaration.
    Typedef, Extern, Static, Auto, Register, ThreadLocal, Constexpr, Inline, Kernel, Noreturn, StaticAssert,

    If, Else, While, Do, For, Switch, Case, Default, Goto, Break, Continue, Return, Asm, Label,
    Extension, SizeOf, AlignOf, VectorStep, Generic, Real, Imaginary, True, False, NullPointer, FunctionName,
    VaArg, OffsetOf, TypesCompatible, ConvertVector,
}

impl Keyword {
    pub fn starts_type_name(self) -> bool {
        (Self::Void as u8..=Self::AlignAs as u8).contains(&(self as u8))
    }

    pub fn starts_declaration(self) -> bool {
        (Self::Void as u8..=Self::StaticAssert as u8).contains(&(self as u8))
    }
}

/// The dialects in which a spelling is a keyword.
#[derive(Clone, Copy)]
enum In {
    All,
    C99,
    C99OrGnu,
    C23,
    C23OrGnu,
    Gnu,
    Microsoft,
    C23OrOpenCl,
    OpenCl,
    OpenCl2,
}

macro_rules! spellings {
    ($($dialect:ident { $($keyword:ident $($spelling:literal)+,)* })*) => {
        const SPELLINGS: &[(&str, Keyword, In)] = &[$($($(($spelling, Keyword::$keyword, In::$dialect),)+)*)*];
    };
}

spellings! {
    All {
        Void "void", Bool "_Bool", Char "char", Short "short", Int "int", Long "long",
        Int128 "__int128", BitInt "_BitInt", Signed "signed" "__signed" "__signed__",
        Unsigned "unsigned", Float "float", Double "double", Float16 "_Float16",
        BFloat16 "__bf16", Float128 "__float128", Complex "_Complex" "__complex" "__complex__",
        AutoType "__auto_type", Struct "struct", Union "union", Enum "enum",
        Typeof "__typeof" "__typeof__", TypeofUnqualified "__typeof_unqual" "__typeof_unqual__",
        Const "const" "__const" "__const__", Volatile "volatile" "__volatile" "__volatile__",
        Restrict "__restrict" "__restrict__", Atomic "_Atomic",
        Nullability "_Nonnull" "_Nullable" "_Null_unspecified",
        Attribute "__attribute" "__attribute__", AlignAs "_Alignas",
        Typedef "typedef", Extern "extern", Static "static", Auto "auto", Register "register",
        ThreadLocal "_Thread_local" "__thread", Inline "__inline" "__inline__",
        Noreturn "_Noreturn", StaticAssert "_Static_assert",
        If "if", Else "else", While "while", Do "do", For "for", Switch "switch", Case "case",
        Default "default", Goto "goto", Break "break", Continue "continue", Return "return",
        Asm "__asm" "__asm__", Label "__label__", Extension "__extension__", SizeOf "sizeof",
        AlignOf "_Alignof" "__alignof" "__alignof__", Generic "_Generic",
        Real "__real" "__real__", Imaginary "__imag" "__imag__",
        FunctionName "__func__" "__FUNCTION__" "__PRETTY_FUNCTION__",
        VaArg "__builtin_va_arg", OffsetOf "__builtin_offsetof",
        TypesCompatible "__builtin_types_compatible_p", ConvertVector "__builtin_convertvector",
    }
    C99 { Restrict "restrict", }
    C99OrGnu { Inline "inline", }
    C23 {
        NullPointer "nullptr", AlignAs "alignas",
        AlignOf "alignof", Constexpr "constexpr", StaticAssert "static_assert",
        ThreadLocal "thread_local", TypeofUnqualified "typeof_unqual",
    }
    C23OrOpenCl { Bool "bool", True "true", False "false", }
    OpenCl {
        Kernel "kernel" "__kernel", Global "global" "__global", Local "local" "__local",
        Constant "constant" "__constant", Private "private" "__private", VectorStep "vec_step",
        ImageType "image1d_t" "image1d_array_t" "image1d_buffer_t" "image2d_t" "image2d_array_t"
            "image3d_t" "sampler_t" "read_only" "__read_only" "write_only" "__write_only"
            "__read_write",
    }
    OpenCl2 { GenericSpace "generic" "__generic", ImageType "pipe" "queue_t", }
    C23OrGnu { Typeof "typeof", }
    Gnu { Asm "asm", }
    Microsoft { Inline "__forceinline", }
}

/// What [`Names::starting_with`](wyrm_preprocess::Names::starting_with) must be given.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    SPELLINGS.iter().map(|row| row.0)
}

/// Indexed by name.
pub type Table = [Keyword; SPELLINGS.len() + 1];

pub fn table(options: &Options) -> Table {
    let (year, is_gnu) = (options.dialect.year, options.dialect.is_gnu);
    std::array::from_fn(|name| {
        let Some((_, keyword, dialect)) = name.checked_sub(1).map(|index| SPELLINGS[index]) else {
            return Keyword::None;
        };
        let is_keyword = match dialect {
            In::All => true,
            In::C99 => year >= 1999,
            In::C99OrGnu => year >= 1999 || is_gnu,
            In::C23 => year >= 2023,
            In::C23OrGnu => year >= 2023 || is_gnu,
            In::Gnu => is_gnu,
            In::C23OrOpenCl => year >= 2023 || options.is_opencl(),
            In::OpenCl => options.is_opencl(),
            In::OpenCl2 => options.has_generic_pointers(),
            In::Microsoft => options.has_ms_extensions,
        };
        if is_keyword { keyword } else { Keyword::None }
    })
}

pub fn is_keyword(options: &Options, name: &[u8]) -> bool {
    let index = keywords().position(|spelling| spelling.as_bytes() == name);
    index.is_some_and(|index| table(options)[index + 1] != Keyword::None)
}
