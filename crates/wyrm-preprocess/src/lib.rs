//! From C source files to tokens: reading, lexing, preprocessing, and reporting what is wrong.
//!
//! A [`Preprocessor`] hands out one [`Token`] at a time. It owns the [`Session`], which the parser
//! shares for names, source positions and diagnostics. Source text stays bytes throughout; only
//! diagnostics convert it, lossily.

pub mod diagnostics;
mod lex;
pub mod literal;
mod locator;
mod names;
mod preprocessor;
mod session;
mod sources;
mod text;
mod token;

pub use diagnostics::{Diagnostic, Severity, Warning, WarningPolicy};
pub use locator::{Cursor, Locator, Spot, map_prefix};
pub use names::{Name, Names};
pub use preprocessor::{
    Dependency, Dialect, Environment, Options, Preprocessor, Query, SearchPath,
};
pub use session::Session;
pub use sources::{Place, Sources, Span};
pub use text::{TextOptions, write_text};
pub use token::{Kind, Token, TokenFlags};
