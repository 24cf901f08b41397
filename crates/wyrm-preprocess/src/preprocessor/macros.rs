//! The table of macros.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::options::Query;
use crate::names::{Name, Names};
use crate::sources::Span;
use crate::token::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MacroId(u32);

pub struct Macro {
    pub name: Name,
    pub span: Span,
    pub definition: Definition,
    /// Its replacement is being read, so it does not expand.
    pub is_active: bool,
}

pub enum Definition {
    /// The position of the text after the name, which has not been lexed yet.
    Unread(u32),
    Read(Rc<Body>),
    BuiltIn(BuiltIn),
}

#[derive(Default)]
pub struct Body {
    /// `None` for an object-like macro.
    pub parameters: Option<Vec<Name>>,
    pub is_variadic: bool,
    pub tokens: Vec<Token>,
    /// Nothing is substituted or pasted, so the replacement is a copy.
    pub is_plain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Timestamp,
    Pragma,
    HasInclude,
    HasIncludeNext,
    HasEmbed,
    Query(Query),
    /// Using it is an error, by `#pragma GCC poison`.
    Poisoned,
}

const BUILT_IN: [(&str, BuiltIn); 21] = [
    ("__FILE__", BuiltIn::File),
    ("__FILE_NAME__", BuiltIn::FileName),
    ("__BASE_FILE__", BuiltIn::BaseFile),
    ("__LINE__", BuiltIn::Line),
    ("__COUNTER__", BuiltIn::Counter),
    ("__INCLUDE_LEVEL__", BuiltIn::IncludeLevel),
    ("__DATE__", BuiltIn::Date),
    ("__TIME__", BuiltIn::Time),
    ("__TIMESTAMP__", BuiltIn::Timestamp),
    ("_Pragma", BuiltIn::Pragma),
    ("__has_include", BuiltIn::HasInclude),
    ("__has_include_next", BuiltIn::HasIncludeNext),
    ("__has_embed", BuiltIn::HasEmbed),
    ("__has_builtin", BuiltIn::Query(Query::Builtin)),
    ("__has_attribute", BuiltIn::Query(Query::Attribute)),
    ("__has_c_attribute", BuiltIn::Query(Query::CAttribute)),
    ("__has_declspec_attribute", BuiltIn::Query(Query::DeclspecAttribute)),
    ("__has_feature", BuiltIn::Query(Query::Feature)),
    ("__has_extension", BuiltIn::Query(Query::Extension)),
    ("__has_warning", BuiltIn::Query(Query::Warning)),
    ("__is_identifier", BuiltIn::Query(Query::IsIdentifier)),
];

/// Every definition ever made. None is dropped, so an id stays valid after `#undef`.
#[derive(Default)]
pub struct Macros {
    all: Vec<Macro>,
    /// Indexed by name.
    current: Vec<Option<MacroId>>,
    /// What `#pragma push_macro` has saved.
    saved: FxHashMap<Name, Vec<Option<MacroId>>>,
}

impl Macros {
    pub fn new(names: &mut Names) -> Self {
        let mut macros = Self::default();
        for (name, built_in) in BUILT_IN {
            macros.define(names.intern(name.as_bytes()), Span::NONE, Definition::BuiltIn(built_in));
        }
        macros
    }

    #[inline]
    pub fn lookup(&self, name: Name) -> Option<MacroId> {
        *self.current.get(name.index())?
    }

    pub fn define(&mut self, name: Name, span: Span, definition: Definition) -> MacroId {
        let id = MacroId(self.all.len() as u32);
        self.all.push(Macro { name, span, definition, is_active: false });
        self.bind(name, Some(id));
        id
    }

    pub fn bind(&mut self, name: Name, id: Option<MacroId>) {
        if self.current.len() <= name.index() {
            self.current.resize(2 * name.index() + 1, None);
        }
        self.current[name.index()] = id;
    }

    pub fn save(&mut self, name: Name) {
        let id = self.lookup(name);
        self.saved.entry(name).or_default().push(id);
    }

    pub fn restore(&mut self, name: Name) {
        if let Some(id) = self.saved.get_mut(&name).and_then(Vec::pop) {
            self.bind(name, id);
        }
    }

    pub fn defined(&self) -> impl Iterator<Item = MacroId> {
        self.current.iter().copied().flatten()
    }
}

impl Index<MacroId> for Macros {
    type Output = Macro;

    #[inline]
    fn index(&self, id: MacroId) -> &Macro {
        &self.all[id.0 as usize]
    }
}

impl IndexMut<MacroId> for Macros {
    #[inline]
    fn index_mut(&mut self, id: MacroId) -> &mut Macro {
        &mut self.all[id.0 as usize]
    }
}
