//! C's grammar, by recursive descent. What the phrases mean is left to the checker.

use wyrm_preprocess::{Preprocessor, Query};

use crate::ast::Unit;
use crate::options::Options;

/// How deeply statements, expressions, declarators and initializers may nest, all counted together.
pub const MAX_NESTING: u32 = 25_000;
/// The stack that a thread needs to parse or walk a tree of that depth.
pub const STACK_BYTES: usize = 256 << 20;

/// What [`Names::starting_with`](wyrm_preprocess::Names::starting_with) must be given.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    std::iter::empty()
}

/// The value of `__has_builtin` and its relatives.
pub fn answer(_options: &Options, _query: Query, _name: &[u8]) -> u32 {
    0
}

/// Parses and checks a translation unit. If the session then has errors, the unit must not be used.
pub fn parse(preprocessor: &mut Preprocessor, _options: &Options) -> Unit {
    let span = preprocessor.next_token().span;
    preprocessor.session.error(span, "compiling C is not supported yet");
    Unit::default()
}
