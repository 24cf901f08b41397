//! Attributes: which there are, what their arguments mean, and what they do to a symbol.

use smallvec::SmallVec;
use wyrm_ir::{Align, TlsModel, Visibility};
use wyrm_preprocess::{Name, Warning};

use super::overloads::{Condition, Consequence};
use super::{Binding, Checker, Identifier, Mark, Namespace};
use crate::ast::{
    Attributes, Checks, ExprId, Format, KernelAttribute, Local, LocalFlags, StmtAttributes,
    SymbolFlags,
};

#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub effect: Effect,
    pub written: Identifier,
}

/// An attribute with its arguments checked. Names that stand for strings hold their text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Flag(SymbolFlags),
    Statement(StmtAttributes),
    FallThrough,
    Aligned(Align),
    /// `_Alignas`, which unlike the attribute cannot lower an alignment.
    AlignAs(Align),
    Packed,
    MayAlias,
    TransparentUnion,
    VectorSize(u64),
    VectorLength(u8),
    Kernel(KernelAttribute, [u32; 3]),
    Mode(Name),
    Cleanup(Name),
    Alias(Name),
    Indirect(Name),
    WeakReference(Option<Name>),
    Section(Name),
    Target(Name),
    Visibility(Visibility),
    TlsModel(TlsModel),
    Constructor(u16),
    Destructor(u16),
    NonNull(u64),
    AllocSize(u8, Option<u8>),
    Format(Format),
    Deprecated(Name),
    Unavailable(Name),
    Error(Name),
    Warning(Name),
    Uninitialized,
    Unchecked(Checks),
    /// The flags of the hidden parameter.
    PassedSize(LocalFlags),
    /// An index into the checker's conditions.
    Condition(u32),
}

#[derive(Clone, Copy, Debug)]
pub enum Argument {
    Word(Name),
    Expr(ExprId),
}

/// How to read an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeRule {
    /// Its arguments, if it has any, do not matter.
    Plain(Effect),
    /// Its arguments are expressions.
    Computed,
    /// Its first argument is a word.
    Worded,
    /// Its first argument is an expression of the function's parameters.
    Conditional,
    /// It promises or asks for something that a compiler is free to disregard.
    Hint,
    /// It changes the meaning of a program, and wyrm does not implement it.
    Refused,
}

impl AttributeRule {
    /// `__x__` and `x` are the same attribute.
    pub fn trim(name: &[u8]) -> &[u8] {
        name.strip_prefix(b"__").and_then(|it| it.strip_suffix(b"__")).unwrap_or(name)
    }

    pub fn of(name: &[u8]) -> Option<Self> {
        use SymbolFlags as F;
        let flag = |flag| Self::Plain(Effect::Flag(flag));
        Some(match str::from_utf8(Self::trim(name)).ok()? {
            "aarch64_vector_pcs" => flag(F::VECTOR_CONVENTION),
            "always_inline" => flag(F::ALWAYS_INLINE),
            "cold" => flag(F::COLD),
            "common" => flag(F::COMMON),
            "const" | "__const" => flag(F::CONST),
            "disable_tail_calls" => flag(F::DISABLE_TAIL_CALLS),
            "flatten" => flag(F::FLATTEN),
            "gnu_inline" => flag(F::GNU_INLINE),
            "hot" => flag(F::HOT),
            "malloc" => flag(F::MALLOC),
            "minsize" => flag(F::MIN_SIZE),
            "naked" => flag(F::NAKED),
            "nocommon" => flag(F::NO_COMMON),
            "nodebug" => flag(F::NO_DEBUG),
            "noduplicate" => flag(F::NO_DUPLICATE),
            "noinline" => flag(F::NO_INLINE),
            "nomerge" => flag(F::NO_MERGE),
            "noreturn" | "_Noreturn" => flag(F::NO_RETURN),
            "no_stack_protector" => flag(F::NO_STACK_PROTECTOR),
            "nothrow" => flag(F::NO_THROW),
            "optnone" => flag(F::OPT_NONE),
            "overloadable" => flag(F::OVERLOADABLE),
            "pure" => flag(F::PURE),
            "retain" => flag(F::RETAIN),
            "returns_nonnull" => flag(F::RETURNS_NONNULL),
            "returns_twice" => flag(F::RETURNS_TWICE),
            "unused" | "maybe_unused" => flag(F::UNUSED),
            "used" => flag(F::USED),
            "warn_unused_result" | "nodiscard" => flag(F::WARN_UNUSED_RESULT),
            "weak" | "weak_import" => flag(F::WEAK),
            "fallthrough" => Self::Plain(Effect::FallThrough),
            "likely" => Self::Plain(Effect::Statement(StmtAttributes::LIKELY)),
            "unlikely" => Self::Plain(Effect::Statement(StmtAttributes::UNLIKELY)),
            "musttail" => Self::Plain(Effect::Statement(StmtAttributes::MUST_TAIL)),
            "uninitialized" => Self::Plain(Effect::Uninitialized),
            "packed" => Self::Plain(Effect::Packed),
            "may_alias" => Self::Plain(Effect::MayAlias),
            "transparent_union" => Self::Plain(Effect::TransparentUnion),
            "alias"
            | "aligned"
            | "alloc_size"
            | "constructor"
            | "deprecated"
            | "destructor"
            | "error"
            | "ifunc"
            | "neon_polyvector_type"
            | "neon_vector_type"
            | "no_sanitize"
            | "nonnull"
            | "opencl_unroll_hint"
            | "pass_dynamic_object_size"
            | "pass_object_size"
            | "section"
            | "target"
            | "tls_model"
            | "unavailable"
            | "vector_size"
            | "visibility"
            | "warning"
            | "weakref" => Self::Computed,
            name if KernelAttribute::named(name.as_bytes()).is_some() => Self::Computed,
            "diagnose_if" | "enable_if" => Self::Conditional,
            "cleanup" | "format" | "mode" => Self::Worded,
            "alloc_align"
            | "analyzer_noreturn"
            | "annotate"
            | "artificial"
            | "assume"
            | "assume_aligned"
            | "cdecl"
            | "counted_by"
            | "disable_sanitizer_instrumentation"
            | "enum_extensibility"
            | "fastcall"
            | "flag_enum"
            | "format_arg"
            | "gcc_struct"
            | "leaf"
            | "min_vector_width"
            | "no_address_safety_analysis"
            | "no_instrument_function"
            | "no_profile_instrument_function"
            | "no_sanitize_address"
            | "no_sanitize_memory"
            | "no_sanitize_thread"
            | "no_split_stack"
            | "noescape"
            | "nonstring"
            | "regparm"
            | "reproducible"
            | "sentinel"
            | "stdcall"
            | "sysv_abi"
            | "convergent"
            | "nosvm"
            | "vec_type_hint"
            | "unsequenced" => Self::Hint,
            "aarch64_sve_pcs"
            | "address_space"
            | "arm_sve_vector_bits"
            | "builtin_alias"
            | "clang_builtin_alias"
            | "cpu_dispatch"
            | "cpu_specific"
            | "ext_vector_type"
            | "force_align_arg_pointer"
            | "function_return"
            | "intel_ocl_bicc"
            | "internal_linkage"
            | "interrupt"
            | "matrix_type"
            | "model"
            | "ms_abi"
            | "ms_struct"
            | "no_builtin"
            | "no_caller_saved_registers"
            | "nocf_check"
            | "not_tail_called"
            | "patchable_function_entry"
            | "preserve_all"
            | "preserve_most"
            | "preserve_none"
            | "regcall"
            | "riscv_rvv_vector_bits"
            | "riscv_vector_cc"
            | "riscv_vls_cc"
            | "scalar_storage_order"
            | "selectany"
            | "speculative_load_hardening"
            | "swift_async_context"
            | "swift_context"
            | "swift_error_result"
            | "swift_indirect_result"
            | "swiftasynccall"
            | "swiftcall"
            | "target_clones"
            | "target_version"
            | "vectorcall"
            | "zero_call_used_regs" => Self::Refused,
            _ => return None,
        })
    }
}

const DEFAULT_PRIORITY: u16 = u16::MAX;
/// What `aligned` means without an argument.
const BIGGEST_ALIGNMENT: Align = Align::from_log2(4);

impl Checker<'_, '_> {
    /// The meaning of an attribute with arguments. `None` has been reported, or is harmless.
    pub fn attribute_effect(
        &mut self,
        written: Identifier,
        arguments: &[Argument],
    ) -> Option<Effect> {
        use Argument::{Expr, Word};
        let name =
            SmallVec::<[u8; 16]>::from_slice(AttributeRule::trim(self.spelling(written.name)));
        Some(match (&name[..], arguments) {
            (b"aligned", []) => Effect::Aligned(BIGGEST_ALIGNMENT),
            (b"aligned", &[Expr(bytes)]) => Effect::Aligned(self.alignment(bytes, false)?),
            (b"vector_size", &[Expr(bytes)]) => Effect::VectorSize(self.bounded(bytes)?),
            (
                b"ext_vector_type" | b"neon_vector_type" | b"neon_polyvector_type",
                &[Expr(length)],
            ) => Effect::VectorLength(self.bounded(length)?),
            (b"no_sanitize", _) => {
                let checks = |&argument| {
                    let Expr(name) = argument else { return None };
                    let name = self.text(name)?;
                    Some(Checks::of_sanitizer(&String::from_utf8_lossy(self.spelling(name))))
                };
                Effect::Unchecked(arguments.iter().filter_map(checks).collect())
            }
            _ if let Some(kind) = KernelAttribute::named(&name) => {
                let number =
                    |&argument| if let Expr(expr) = argument { self.bounded(expr) } else { None };
                let numbers = arguments.iter().map(number).collect::<Option<Vec<_>>>()?;
                self.kernel_effect(kind, &numbers, written.span)?
            }
            (b"nounroll", []) => Effect::Statement(StmtAttributes::NO_UNROLL),
            (b"unroll" | b"opencl_unroll_hint", []) => Effect::Statement(StmtAttributes::UNROLL),
            (b"unroll" | b"opencl_unroll_hint", &[Expr(count)]) => {
                Effect::Statement(match self.bounded::<u32>(count)? {
                    0 | 1 => StmtAttributes::NO_UNROLL,
                    _ => StmtAttributes::UNROLL,
                })
            }
            (b"mode", &[Word(mode)]) => Effect::Mode(mode),
            (b"cleanup", &[Word(function)]) => Effect::Cleanup(function),
            (b"alias", &[Expr(text)]) => Effect::Alias(self.text(text)?),
            (b"ifunc", &[Expr(text)]) => Effect::Indirect(self.text(text)?),
            (b"section", &[Expr(text)]) => Effect::Section(self.text(text)?),
            (b"target", &[Expr(text)]) => Effect::Target(self.text(text)?),
            (b"error", &[Expr(text)]) => Effect::Error(self.text(text)?),
            (b"warning", &[Expr(text)]) => Effect::Warning(self.text(text)?),
            (b"weakref", []) => Effect::WeakReference(None),
            (b"weakref", &[Expr(text)]) => Effect::WeakReference(Some(self.text(text)?)),
            (b"deprecated", []) => Effect::Deprecated(Name::EMPTY),
            (b"deprecated", &[Expr(text), ..]) => Effect::Deprecated(self.text(text)?),
            (b"unavailable", []) => Effect::Unavailable(Name::EMPTY),
            (b"unavailable", &[Expr(text)]) => Effect::Unavailable(self.text(text)?),
            (b"constructor", []) => Effect::Constructor(DEFAULT_PRIORITY),
            (b"constructor", &[Expr(priority)]) => Effect::Constructor(self.bounded(priority)?),
            (b"destructor", []) => Effect::Destructor(DEFAULT_PRIORITY),
            (b"destructor", &[Expr(priority)]) => Effect::Destructor(self.bounded(priority)?),
            (b"visibility", &[Expr(text)]) => {
                let name = self.text(text)?;
                Effect::Visibility(self.visibility(Identifier { name, ..written })?)
            }
            (b"tls_model", &[Expr(text)]) => Effect::TlsModel(self.tls_model(text)?),
            (b"pass_object_size", &[Expr(mode)]) => {
                Effect::PassedSize(LocalFlags::passed_size(self.size_mode(mode)?))
            }
            (b"pass_dynamic_object_size", &[Expr(mode)]) => Effect::PassedSize(
                LocalFlags::passed_size(self.size_mode(mode)?) | LocalFlags::DYNAMIC_SIZE,
            ),
            (b"enable_if", &[Expr(test), Expr(message)]) => {
                self.condition_effect(test, message, Consequence::Enabled)?
            }
            (b"diagnose_if", &[Expr(test), Expr(message), Expr(kind), ..]) => {
                let is_error = self.string_text(kind) == Some(b"error");
                let consequence = if is_error { Consequence::Error } else { Consequence::Warning };
                self.condition_effect(test, message, consequence)?
            }
            (b"nonnull", []) => Effect::NonNull(u64::MAX),
            (b"nonnull", _) => Effect::NonNull(arguments.iter().fold(0, |mask, &argument| {
                mask | self.parameter_index(argument).map_or(0, |it| 1u64.unbounded_shl(it.into()))
            })),
            (b"alloc_size", &[size]) => Effect::AllocSize(self.parameter_index(size)?, None),
            (b"alloc_size", &[size, count]) => {
                Effect::AllocSize(self.parameter_index(size)?, Some(self.parameter_index(count)?))
            }
            (b"format", &[Word(family), string, Expr(first)]) => Effect::Format(Format {
                is_scanf: match AttributeRule::trim(self.spelling(family)) {
                    b"printf" | b"gnu_printf" => false,
                    b"scanf" | b"gnu_scanf" => true,
                    _ => return None,
                },
                string: self.parameter_index(string)?,
                first_argument: self.bounded::<u8>(first)?.checked_sub(1),
            }),
            _ => {
                let name = self.quote(written.name);
                self.error(written.span, format!("wrong arguments to the {name} attribute"));
                return None;
            }
        })
    }

    /// Lets the arguments of an attribute name a function's parameters, until
    /// [`Self::end_parameters`].
    pub fn reopen_parameters(&mut self, parameters: &[Local]) -> (usize, Mark) {
        let start = self.begin_parameters();
        self.function.first_reopened = start.0 as u32;
        for &local in parameters {
            let id = self.unit.locals.push(local);
            self.scopes.bind(Namespace::Ordinary, local.name, Binding::Local(id));
        }
        start
    }

    fn condition_effect(
        &mut self,
        test: ExprId,
        message: ExprId,
        consequence: Consequence,
    ) -> Option<Effect> {
        let (test, message) = (self.value(test), self.text(message)?);
        let first_local = self.function.first_reopened;
        self.conditions.push(Condition { test, first_local, consequence, message });
        Some(Effect::Condition(self.conditions.len() as u32 - 1))
    }

    fn bounded<T: TryFrom<i128>>(&mut self, expr: ExprId) -> Option<T> {
        let (value, span) = (self.constant(expr)?, self.span_of(expr));
        T::try_from(value).map_err(|_| self.error(span, format!("{value} is out of range"))).ok()
    }

    fn parameter_index(&mut self, argument: Argument) -> Option<u8> {
        let Argument::Expr(expr) = argument else { return None };
        self.bounded::<u16>(expr)?.checked_sub(1)?.try_into().ok()
    }

    fn text(&mut self, expr: ExprId) -> Option<Name> {
        let Some(text) = self.string_text(expr).map(<[u8]>::to_vec) else {
            self.error(self.span_of(expr), "expected a string literal as the attribute's argument");
            return None;
        };
        Some(self.intern(&text))
    }

    /// `None` has been reported, unless it is a zero that `may_be_zero` allows.
    pub fn alignment(&mut self, expr: ExprId, may_be_zero: bool) -> Option<Align> {
        let bytes = self.constant(expr).filter(|&bytes| bytes != 0 || !may_be_zero)?;
        let align = u64::try_from(bytes).ok().and_then(Align::from_bytes);
        if align.is_none() {
            self.error(self.span_of(expr), "requested alignment is not a power of 2 up to 4 GiB");
        }
        align
    }

    pub fn visibility(&mut self, word: Identifier) -> Option<Visibility> {
        match self.spelling(word.name) {
            b"default" => Some(Visibility::Default),
            b"hidden" | b"internal" => Some(Visibility::Hidden),
            b"protected" => Some(Visibility::Protected),
            _ => {
                self.error(word.span, format!("unknown visibility {}", self.quote(word.name)));
                None
            }
        }
    }

    fn tls_model(&mut self, expr: ExprId) -> Option<TlsModel> {
        let name = self.text(expr)?;
        match self.spelling(name) {
            b"global-dynamic" => Some(TlsModel::GeneralDynamic),
            b"local-dynamic" => Some(TlsModel::LocalDynamic),
            b"initial-exec" => Some(TlsModel::InitialExec),
            b"local-exec" => Some(TlsModel::LocalExec),
            _ => {
                self.error(self.span_of(expr), format!("unknown TLS model {}", self.quote(name)));
                None
            }
        }
    }

    pub(super) fn ignore_attribute(&mut self, attribute: &Attribute) {
        let Identifier { name, span } = attribute.written;
        self.warn(
            Warning::IgnoredAttributes,
            span,
            format!("{} attribute ignored", self.quote(name)),
        );
    }

    /// Warns of the attributes that would place or name a symbol, in a declaration that makes none,
    /// and of those that `is_also_misplaced`.
    pub(super) fn ignore_symbol_attributes(
        &mut self,
        attributes: &[Attribute],
        is_also_misplaced: fn(Effect) -> bool,
    ) {
        use Effect::*;
        for attribute in attributes {
            let is_misplaced = match attribute.effect {
                Section(_) | Alias(_) | Indirect(_) | WeakReference(_) | TlsModel(_) => true,
                Constructor(_) | Destructor(_) | Flag(SymbolFlags::WEAK) => true,
                other => is_also_misplaced(other),
            };
            if is_misplaced {
                self.ignore_attribute(attribute);
            }
        }
    }

    pub(super) fn refuse_attribute(&mut self, attribute: &Attribute, place: &str) {
        let Identifier { name, span } = attribute.written;
        self.error(span, format!("{} attribute cannot be applied to {place}", self.quote(name)));
    }

    /// What the attributes before a statement say of it.
    pub fn statement_attributes(
        &mut self,
        attributes: &[Attribute],
        is_empty: bool,
    ) -> StmtAttributes {
        let mut all = StmtAttributes::empty();
        for attribute in attributes {
            match attribute.effect {
                Effect::Statement(own) => all |= own,
                Effect::Flag(SymbolFlags::NO_MERGE) => all |= StmtAttributes::NO_MERGE,
                Effect::Flag(SymbolFlags::NO_INLINE) => all |= StmtAttributes::NO_INLINE,
                Effect::Flag(SymbolFlags::ALWAYS_INLINE) => all |= StmtAttributes::ALWAYS_INLINE,
                Effect::FallThrough if is_empty => {}
                _ => self.refuse_attribute(attribute, "this statement"),
            }
        }
        all
    }
}

/// The largest alignment that some attributes ask for.
pub(super) fn requested_align(attributes: &[Attribute]) -> Option<Align> {
    let aligns = attributes.iter().filter_map(|attribute| match attribute.effect {
        Effect::Aligned(align) | Effect::AlignAs(align) => Some(align),
        _ => None,
    });
    aligns.max()
}

pub(super) fn has(attributes: &[Attribute], effect: Effect) -> bool {
    attributes.iter().any(|attribute| attribute.effect == effect)
}

pub(super) fn deprecation(attributes: &[Attribute]) -> Option<Name> {
    attributes.iter().find_map(|attribute| match attribute.effect {
        Effect::Deprecated(message) => Some(message),
        _ => None,
    })
}

impl Attributes {
    /// Those of a function whose body the compiler supplies.
    pub(super) fn of_intrinsic() -> Self {
        let flags = SymbolFlags::ALWAYS_INLINE | SymbolFlags::NO_DEBUG;
        Self { flags, unchecked: Checks::all(), ..Self::default() }
    }

    /// Takes note of an effect, unless it is none of a symbol's business.
    pub(super) fn add(&mut self, effect: Effect) {
        match effect {
            Effect::Flag(flag) => self.flags |= flag,
            Effect::Unchecked(checks) => self.unchecked |= checks,
            Effect::Aligned(align) | Effect::AlignAs(align) => {
                self.align = self.align.max(Some(align))
            }
            Effect::Section(name) => self.section = Some(name),
            Effect::Target(name) => self.target = Some(name),
            Effect::Visibility(visibility) => self.visibility = Some(visibility),
            Effect::TlsModel(model) => self.tls_model = Some(model),
            Effect::Constructor(priority) => self.constructor = Some(priority),
            Effect::Destructor(priority) => self.destructor = Some(priority),
            Effect::NonNull(mask) => self.nonnull |= mask,
            Effect::AllocSize(size, count) => self.alloc_size = Some((size, count)),
            Effect::Format(format) => self.format = Some(format),
            Effect::Deprecated(message) => self.deprecated = Some(message),
            Effect::Unavailable(message) => self.unavailable = Some(message),
            Effect::Warning(message) => self.warning = Some(message),
            Effect::Error(message) => self.error = Some(message),
            _ => {}
        }
    }
}
