//! What the preprocessor is told by the driver and by the rest of the compiler.

use std::path::PathBuf;

use crate::lex::Syntax;

/// The version of C, as far as the preprocessor cares.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// The year of the standard: 1989, 1999, 2011, 2017 or 2023.
    pub year: u16,
    /// Whether it is `gnu17` and its like, and not `c17`.
    pub is_gnu: bool,
    /// Whether `??=` and its like are replaced.
    pub has_trigraphs: bool,
    /// Whether plain `char` is signed.
    pub char_is_signed: bool,
    /// The text is assembly, in which `#` also starts comments.
    pub is_assembly: bool,
    /// The text is OpenCL C.
    pub is_opencl: bool,
}

impl Default for Dialect {
    fn default() -> Self {
        Self {
            year: 2017,
            is_gnu: true,
            has_trigraphs: false,
            char_is_signed: true,
            is_assembly: false,
            is_opencl: false,
        }
    }
}

impl Dialect {
    /// That of OpenCL C.
    pub fn opencl() -> Self {
        Self { year: 1999, is_gnu: false, is_opencl: true, ..Self::default() }
    }

    pub(crate) fn syntax(self) -> Syntax {
        Syntax {
            is_assembly: self.is_assembly,
            is_c23: self.year >= 2023,
            has_unicode_literals: self.year >= 2011,
            has_digraphs: self.year >= 1999 || self.is_gnu,
        }
    }
}

/// A place to look for headers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SearchPath {
    /// Only for `#include "..."`.
    Quoted(PathBuf),
    /// `-I`
    User(PathBuf),
    /// Its headers give no warnings.
    System(PathBuf),
    /// The headers of [`Environment::built_in_header`].
    BuiltIn,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub dialect: Dialect,
    /// In the order of searching, with the quoted ones first.
    pub search_paths: Vec<SearchPath>,
    /// Where `#embed` looks, after the folder of the current file.
    pub embed_paths: Vec<PathBuf>,
    /// Directives that define the compiler's own macros.
    pub predefined: Vec<u8>,
    /// Directives for `-D`, `-U` and `-include`, read after those.
    pub command_line: Vec<u8>,
    /// Seconds since 1970, for `__DATE__`, `__TIME__` and `__TIMESTAMP__`, which are in UTC.
    pub time: i64,
    /// `-fmacro-prefix-map`: the last prefix that matches `__FILE__` is replaced.
    pub prefix_maps: Vec<(Vec<u8>, Vec<u8>)>,
    /// `-MG`: a header that is not found becomes a dependency instead of an error.
    pub allows_missing_headers: bool,
}

/// An operator such as `__has_builtin`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Builtin,
    Attribute,
    CAttribute,
    DeclspecAttribute,
    Feature,
    Extension,
    /// The name is the flag without its quotes, such as `-Wall`.
    Warning,
    /// `__is_identifier`: whether the name is not a keyword.
    IsIdentifier,
}

/// What only the rest of the compiler knows.
pub trait Environment {
    /// A header that is part of the compiler, such as `stddef.h`.
    fn built_in_header(&self, name: &[u8]) -> Option<&'static [u8]>;

    /// The value of a query. A name with a scope comes as `gnu::packed`.
    fn answer(&self, query: Query, name: &[u8]) -> u32;

    /// Whether Microsoft's pragmas mean anything.
    fn has_ms_extensions(&self) -> bool {
        false
    }
}
