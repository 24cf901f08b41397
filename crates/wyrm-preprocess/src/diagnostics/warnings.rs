//! The table of warnings, under clang's names.
//!
//! A row gives the name, what happens without any flag, and every group that turns it on.

/// What a warning does when no flag mentions it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Initially {
    Off,
    On,
    Error,
}

macro_rules! warnings {
    ($($variant:ident $name:literal $initially:ident [$($group:literal)*],)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Warning {
            $($variant,)*
        }

        pub(super) const ROWS: &[(&str, Initially, &[&str])] =
            &[$(($name, Initially::$initially, &[$($group),*]),)*];
    };
}

warnings! {
    UserWarning "#warnings" On ["cpp"],
    PragmaMessage "#pragma-messages" On [],
    BuiltinMacroRedefined "builtin-macro-redefined" On [],
    DateTime "date-time" Off [],
    ExtraTokens "extra-tokens" On ["endif-labels"],
    IgnoredPragmas "ignored-pragmas" On [],
    MacroRedefined "macro-redefined" On [],
    Multichar "multichar" On ["all" "most"],
    NullCharacter "null-character" On [],
    Undef "undef" Off [],
    UnknownEscapeSequence "unknown-escape-sequence" On [],
    UnknownPragmas "unknown-pragmas" Off ["all" "most"],

    ArrayBounds "array-bounds" On [],
    AttributeWarning "attribute-warning" On [],
    CompareDistinctPointerTypes "compare-distinct-pointer-types" On [],
    ConditionalTypeMismatch "conditional-type-mismatch" On [],
    ConstantConversion "constant-conversion" On ["conversion"],
    DeprecatedDeclarations "deprecated-declarations" On ["deprecated"],
    DiscardsQualifiers "incompatible-pointer-types-discards-qualifiers" On ["incompatible-pointer-types"],
    DivisionByZero "division-by-zero" On ["div-by-zero"],
    ExcessInitializers "excess-initializers" On [],
    ExternInitializer "extern-initializer" On [],
    Format "format" On ["all" "most" "format=2"],
    FormatExtraArguments "format-extra-args" On ["all" "most" "format"],
    FormatInsufficientArguments "format-insufficient-args" On ["all" "most" "format"],
    FormatInvalidSpecifier "format-invalid-specifier" On ["all" "most" "format"],
    FormatSecurity "format-security" On ["all" "most" "format" "format=2"],
    IgnoredAttributes "ignored-attributes" On ["attributes"],
    ImplicitFunctionDeclaration "implicit-function-declaration" Error ["all" "most" "implicit"],
    ImplicitInt "implicit-int" Error ["all" "most" "implicit"],
    ImplicitlyUnsignedLiteral "implicitly-unsigned-literal" On [],
    IncompatibleFunctionPointerTypes "incompatible-function-pointer-types" Error ["incompatible-pointer-types"],
    IncompatiblePointerTypes "incompatible-pointer-types" Error [],
    IntConversion "int-conversion" Error ["conversion" "int-conversions"],
    IntToPointerCast "int-to-pointer-cast" On [],
    LiteralRange "literal-range" On [],
    MissingDeclarations "missing-declarations" On [],
    NonNull "nonnull" On ["all" "most" "format"],
    Parentheses "parentheses" On ["all"],
    Pedantic "pedantic" Off [],
    PointerIntegerCompare "pointer-integer-compare" On [],
    PointerSign "pointer-sign" On [],
    PointerToIntCast "pointer-to-int-cast" On [],
    PointerTypeMismatch "pointer-type-mismatch" On [],
    ReturnMismatch "return-mismatch" Error ["all" "most" "return-type"],
    ReturnStackAddress "return-stack-address" On ["return-local-addr" "dangling"],
    ReturnType "return-type" On ["all" "most"],
    ShiftCountNegative "shift-count-negative" On [],
    ShiftCountOverflow "shift-count-overflow" On [],
    SignCompare "sign-compare" Off ["extra"],
    Switch "switch" On ["all"],
    TentativeDefinitionArray "tentative-definition-array" On [],
    UndefinedInternal "undefined-internal" On [],
    UnknownAttributes "unknown-attributes" On ["attributes"],
    UnusedConstVariable "unused-const-variable" Off ["all" "most" "unused" "unused-variable"],
    UnusedFunction "unused-function" Off ["all" "most" "unused"],
    UnusedLabel "unused-label" Off ["all" "most" "unused"],
    UnusedParameter "unused-parameter" Off ["extra"],
    UnusedResult "unused-result" On ["all" "most" "unused" "unused-value"],
    UnusedValue "unused-value" On ["all" "most" "unused"],
    UnusedVariable "unused-variable" Off ["all" "most" "unused"],
    UserDefined "user-defined-warnings" On [],
    Visibility "visibility" On [],
}

impl Warning {
    /// What follows `-W`.
    pub fn name(self) -> &'static str {
        ROWS[self as usize].0
    }

    pub(crate) fn shows_in_system_headers(self) -> bool {
        matches!(self, Self::UserWarning | Self::PragmaMessage)
    }
}
