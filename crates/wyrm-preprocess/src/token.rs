//! Tokens. Keywords are identifiers here; the parser tells them by their names.

use bitflags::bitflags;

use crate::names::{Name, Names};
use crate::sources::Span;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub flags: TokenFlags,
    /// The whole spelling, prefix and quotes included, of any token but a punctuator.
    pub name: Name,
    pub span: Span,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct TokenFlags: u8 {
        const STARTS_LINE = 1 << 0;
        const AFTER_SPACE = 1 << 1;
        /// Names a macro, but was met inside that macro's own expansion.
        const NEVER_EXPANDS = 1 << 2;
        const DIGRAPH = 1 << 3;
        /// In a macro's body: follows `#`.
        const STRINGIFIED = 1 << 4;
        /// In a macro's body: precedes `##`.
        const PASTED = 1 << 5;

        const SPACING = Self::STARTS_LINE.bits() | Self::AFTER_SPACE.bits();
    }
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $other:ident,)* ; $($punctuator:ident $spelling:literal,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Kind {
            #[default]
            $($(#[$doc])* $other,)*
            $($punctuator,)*
        }

        impl Kind {
            /// The spelling of a punctuator.
            pub const fn spelling(self) -> Option<&'static str> {
                match self {
                    $(Self::$punctuator => Some($spelling),)*
                    _ => None,
                }
            }
        }
    };
}

kinds! {
    /// The end of the input, which repeats for ever. It also follows a fatal error.
    End,
    Identifier,
    /// A preprocessing number, which may not be a valid constant.
    Number,
    Character,
    String,
    /// A stray character, or a quote that is never closed with the rest of its line.
    Other,
    /// A pragma that is not the preprocessor's: see [`Preprocessor::pragma`](crate::Preprocessor::pragma).
    Pragma,
    /// In a macro's body: the parameter whose index is the token's name.
    Parameter,
    /// In a macro's body: `__VA_OPT__`, around as many following tokens as the token's name says.
    Optional,
    /// Stands for an empty argument while tokens are pasted.
    Placemarker,
    ;
    LeftParen "(", RightParen ")", LeftBracket "[", RightBracket "]", LeftBrace "{", RightBrace "}",
    Dot ".", Arrow "->", Ellipsis "...", Comma ",", Colon ":", Semicolon ";", Question "?",
    Plus "+", Minus "-", Star "*", Slash "/", Percent "%", PlusPlus "++", MinusMinus "--",
    Amp "&", Pipe "|", Caret "^", Tilde "~", ShiftLeft "<<", ShiftRight ">>",
    Bang "!", AmpAmp "&&", PipePipe "||",
    Less "<", Greater ">", LessEqual "<=", GreaterEqual ">=", EqualEqual "==", BangEqual "!=",
    Equal "=", PlusEqual "+=", MinusEqual "-=", StarEqual "*=", SlashEqual "/=", PercentEqual "%=",
    AmpEqual "&=", PipeEqual "|=", CaretEqual "^=", ShiftLeftEqual "<<=", ShiftRightEqual ">>=",
    Hash "#", HashHash "##",
}

impl Kind {
    /// Whether a token from the source has its spelling in its name.
    #[inline]
    pub(crate) const fn is_named(self) -> bool {
        self as u8 <= Self::Other as u8
    }

    /// How tightly a binary operator binds, from 1 for `||` to 10 for `*`; 0 for other tokens.
    #[inline]
    pub const fn precedence(self) -> u8 {
        use Kind::*;
        match self {
            Star | Slash | Percent => 10,
            Plus | Minus => 9,
            ShiftLeft | ShiftRight => 8,
            Less | Greater | LessEqual | GreaterEqual => 7,
            EqualEqual | BangEqual => 6,
            Amp => 5,
            Caret => 4,
            Pipe => 3,
            AmpAmp => 2,
            PipePipe => 1,
            _ => 0,
        }
    }
}

impl Token {
    #[inline]
    pub fn spelling<'a>(&self, names: &'a Names) -> &'a [u8] {
        if self.kind.is_named() {
            return &names[self.name];
        }
        let digraph = match self.kind {
            _ if !self.flags.contains(TokenFlags::DIGRAPH) => None,
            Kind::LeftBracket => Some("<:"),
            Kind::RightBracket => Some(":>"),
            Kind::LeftBrace => Some("<%"),
            Kind::RightBrace => Some("%>"),
            Kind::Hash => Some("%:"),
            _ => Some("%:%:"),
        };
        digraph.or(self.kind.spelling()).map_or_else(|| &names[self.name], str::as_bytes)
    }

    #[inline]
    pub fn is_spaced(&self) -> bool {
        self.flags.intersects(TokenFlags::SPACING)
    }

    /// Takes on the spacing of the token whose place this one takes.
    #[inline]
    pub(crate) fn set_spacing(&mut self, of: TokenFlags) {
        self.flags = (self.flags - TokenFlags::SPACING) | (of & TokenFlags::SPACING);
    }
}
