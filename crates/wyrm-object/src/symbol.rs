//! Symbols: names for addresses, and who may see them.

use std::borrow::Cow;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    /// Local, and left out of the symbol table if possible. The name gets the prefix `.L`.
    Private,
    Local,
    Global,
    Weak,
}

impl Binding {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Local)
    }
}

/// Whether other modules of the running program can see and replace a symbol.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Default,
    Hidden,
    /// Hidden, and never called from another module even through a pointer.
    Internal,
    Protected,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    Unknown,
    Function,
    Data,
    ThreadLocal,
    /// A function chosen at load time. Define it as an alias of its resolver.
    IndirectFunction,
}

#[derive(Debug, Clone)]
pub struct Symbol<'a> {
    pub name: Cow<'a, [u8]>,
    pub binding: Binding,
    pub visibility: Visibility,
    pub kind: SymbolKind,
}

impl<'a> Symbol<'a> {
    /// A symbol of default visibility.
    pub fn new(name: impl Into<Cow<'a, [u8]>>, binding: Binding, kind: SymbolKind) -> Self {
        Self { name: name.into(), binding, visibility: Visibility::Default, kind }
    }

    /// What precedes the name in the output.
    pub(crate) fn prefix(&self) -> &'static [u8] {
        if self.binding == Binding::Private { b".L" } else { b"" }
    }
}
