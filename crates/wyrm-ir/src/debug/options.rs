//! What a compilation is asked to tell debuggers.

/// How much a debugger is told about C. IR says for itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DebugLevel {
    /// Nothing.
    #[default]
    None,
    /// Lines, and the functions that are inlined.
    Lines,
    /// Types and variables too.
    Full,
}

/// What is written for debuggers.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DebugOptions {
    /// For C and assembly. IR brings its own description.
    pub level: DebugLevel,
    /// Of DWARF: 4 or 5. By default it is what the IR asks for, or else 5.
    pub version: Option<u16>,
    /// What relative paths start from, if not the current folder.
    pub folder: Option<Vec<u8>>,
    /// The prefixes of paths to replace, and their replacements. The last that matches is used.
    pub prefix_maps: Vec<(Vec<u8>, Vec<u8>)>,
    /// Lines are described without columns.
    pub omits_columns: bool,
}
