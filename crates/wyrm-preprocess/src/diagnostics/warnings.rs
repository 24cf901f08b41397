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
