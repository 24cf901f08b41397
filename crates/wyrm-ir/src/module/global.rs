//! Functions, variables and aliases, as the linker sees them.

use super::data::Data;
use crate::align::Align;
use crate::attributes::SignatureId;
use crate::define_id;
use crate::id::GlobalId;
use crate::metadata::MetadataId;
use crate::types::Type;

#[derive(Clone, Debug)]
pub struct Global {
    /// Empty for a global that has only a number.
    pub name: Box<[u8]>,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// References resolve within the same executable or shared library. Always set for local
    /// linkage, and for hidden or protected globals other than `extern_weak` ones.
    pub dso_local: bool,
    pub unnamed_addr: UnnamedAddr,
    pub thread_local: Option<TlsModel>,
    pub address_space: u32,
    pub align: Option<Align>,
    pub section: Option<Box<[u8]>>,
    pub comdat: Option<ComdatId>,
    pub retention: Retention,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Function(FunctionDecl),
    Variable(Variable),
    /// Another name for `target + offset`.
    Alias {
        value_type: ValueType,
        target: GlobalId,
        offset: i64,
    },
    /// A function whose address `resolver` picks at load time.
    IFunc {
        signature: SignatureId,
        resolver: GlobalId,
    },
    /// Dropped as unreferenced. The slot stays, so that ids keep their meaning.
    Removed,
}

/// What an alias says it points to.
#[derive(Clone, Copy, Debug)]
pub enum ValueType {
    Function(SignatureId),
    Data(Type),
}

#[derive(Clone, Copy, Debug)]
pub struct FunctionDecl {
    pub signature: SignatureId,
    /// Whether the module defines the function. The body is kept apart from the module.
    pub has_body: bool,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Gives the size, and guides how the initializer is printed.
    pub ty: Type,
    /// `None` for a declaration.
    pub initializer: Option<Data>,
    pub constant: bool,
    pub externally_initialized: bool,
    /// `!dbg` attachments.
    pub debug: Vec<MetadataId>,
}

impl Global {
    /// An external global with default properties.
    pub fn new(name: &[u8], kind: GlobalKind) -> Self {
        Self {
            name: name.into(),
            kind,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dso_local: false,
            unnamed_addr: UnnamedAddr::None,
            thread_local: None,
            address_space: 0,
            align: None,
            section: None,
            comdat: None,
            retention: Retention::None,
        }
    }

    pub fn as_variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Function(function) => !function.has_body,
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => false,
            GlobalKind::Removed => true,
        }
    }

    /// Whether the object file holds a definition.
    pub fn is_emitted(&self) -> bool {
        !self.is_declaration() && self.linkage != Linkage::AvailableExternally
    }

    /// Whether the global may be dropped if nothing in the module refers to it.
    pub fn is_discardable(&self) -> bool {
        self.retention == Retention::None
            && (self.is_declaration() || self.linkage.is_discardable())
    }

    /// The initializer, if the variable holds it at all times.
    pub fn constant_data(&self) -> Option<&Data> {
        let variable = self.as_variable()?;
        let fixed = variable.constant && !variable.externally_initialized;
        variable.initializer.as_ref().filter(|_| fixed && !self.linkage.is_interposable())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linkage {
    External,
    Private,
    Internal,
    AvailableExternally,
    LinkOnce,
    LinkOnceOdr,
    Weak,
    WeakOdr,
    Common,
    ExternWeak,
}

impl Linkage {
    /// Other modules cannot name it.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    pub fn is_discardable(self) -> bool {
        self.is_local()
            || matches!(self, Self::AvailableExternally | Self::LinkOnce | Self::LinkOnceOdr)
    }

    /// The linker may choose a definition that behaves differently, so this one says nothing.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::LinkOnce | Self::Weak | Self::Common | Self::ExternWeak)
    }

    /// This very definition is the one that runs, so facts inferred from it hold. An `odr`
    /// definition can be inlined, but another module's copy may be less optimized.
    pub fn is_exact(self) -> bool {
        self == Self::External || self.is_local()
    }
}

/// Who sees a symbol once it is linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    /// Other shared objects see it, and may replace it.
    Default,
    /// They do not see it.
    Hidden,
    /// They see it, and cannot replace it.
    Protected,
}

/// Where the address of a global has no significance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnnamedAddr {
    None,
    Local,
    Global,
}

/// From the most general to the most specific.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TlsModel {
    /// It may be anywhere.
    GeneralDynamic,
    /// It is in the same shared object as the code.
    LocalDynamic,
    /// It is loaded when the program starts.
    InitialExec,
    /// It is in the executable, as the code is.
    LocalExec,
}

/// Who must keep a global that nothing refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Retention {
    None,
    /// It is in `llvm.compiler.used`.
    Compiler,
    /// It is in `llvm.used`.
    Linker,
}

define_id! {
    pub struct ComdatId = "comdat";
}

/// A group of globals that the linker keeps or discards together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comdat {
    pub name: Box<[u8]>,
    /// `any` rather than `nodeduplicate`, the two kinds that ELF has.
    pub deduplicate: bool,
}
