//! The module's metadata graph: debug information, loop hints and module flags.
//!
//! What passes need from an instruction's metadata is decoded into [`Notes`](crate::Notes). The
//! graph itself is only carried along, for the printer and for whatever emits debug information.
//! It may have cycles.

use crate::define_id;
use crate::id::{GlobalId, IdVec};
use crate::types::Type;

define_id! {
    /// A node of the module's [`Metadata`].
    pub struct MetadataId = "!";
}

/// Filled by a reader or a front end, and not changed by passes.
#[derive(Debug, Default)]
pub struct Metadata {
    pub nodes: IdVec<MetadataId, MetadataNode>,
    /// Roots such as `!llvm.module.flags`.
    pub named: Vec<(Box<[u8]>, Vec<MetadataId>)>,
}

impl Metadata {
    pub fn add_string(&mut self, text: &[u8]) -> MetadataId {
        self.nodes.push(MetadataNode::String(text.into()))
    }

    pub fn add_tuple(&mut self, operands: impl Into<Box<[Option<MetadataId>]>>) -> MetadataId {
        self.nodes.push(MetadataNode::Tuple { distinct: false, operands: operands.into() })
    }

    /// The nodes under a name such as `llvm.dbg.cu`.
    pub fn roots(&self, name: &str) -> &[MetadataId] {
        self.named.iter().find(|it| *it.0 == *name.as_bytes()).map_or(&[], |(_, roots)| roots)
    }

    fn add_root(&mut self, name: &str, root: MetadataId) {
        match self.named.iter_mut().find(|it| *it.0 == *name.as_bytes()) {
            Some((_, roots)) => roots.push(root),
            None => self.named.push((name.as_bytes().into(), vec![root])),
        }
    }

    /// Lists a `DICompileUnit` where LLVM looks for it.
    pub fn add_unit(&mut self, unit: MetadataId) {
        self.add_root("llvm.dbg.cu", unit);
        self.add_module_flag("Debug Info Version", 3);
    }

    /// Adds an entry to `!llvm.module.flags`, unless there is one with this key.
    pub fn add_module_flag(&mut self, key: &str, value: u32) {
        const WARN_IF_DIFFERENT: u32 = 2;
        if self.module_flag(key).is_none() {
            let [behaviour, value] = [WARN_IF_DIFFERENT, value].map(|number| {
                self.nodes.push(MetadataNode::Scalar { ty: Type::I32, words: [number.into(), 0] })
            });
            let key = self.add_string(key.as_bytes());
            let flag = self.add_tuple([behaviour, key, value].map(Some));
            self.add_root("llvm.module.flags", flag);
        }
    }

    /// The value of the entry of `!llvm.module.flags` with this key.
    pub fn module_flag(&self, key: &str) -> Option<&MetadataNode> {
        self.roots("llvm.module.flags").iter().find_map(|&flag| {
            match *self.nodes[flag].operands() {
                [_, Some(name), Some(value)] if self.nodes[name].as_string()? == key.as_bytes() => {
                    Some(&self.nodes[value])
                }
                _ => None,
            }
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MetadataNode {
    String(Box<[u8]>),
    /// An integer, float or pointer of at most 128 bits, least significant word first.
    Scalar {
        ty: Type,
        words: [u64; 2],
    },
    /// Does not keep the global alive.
    Global(GlobalId),
    /// Any other value. It reads as `null`.
    Dropped,
    Tuple {
        distinct: bool,
        operands: Box<[Option<MetadataId>]>,
    },
    /// The words of a `DIExpression`.
    Expression(Box<[u64]>),
    /// Holds the fields that differ from their defaults.
    Debug {
        kind: DebugKind,
        distinct: bool,
        fields: Box<[(Field, FieldValue)]>,
    },
}

impl MetadataNode {
    pub fn debug(
        kind: DebugKind,
        distinct: bool,
        fields: impl IntoIterator<Item = (Field, FieldValue)>,
    ) -> Self {
        Self::Debug { kind, distinct, fields: fields.into_iter().collect() }
    }

    #[inline]
    pub fn as_string(&self) -> Option<&[u8]> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// The bits of a scalar, zero-extended.
    pub fn as_u64(&self) -> Option<u64> {
        match *self {
            Self::Scalar { words: [low, 0], .. } => Some(low),
            _ => None,
        }
    }

    /// A tuple's operands, and nothing for any other node.
    #[inline]
    pub fn operands(&self) -> &[Option<MetadataId>] {
        match self {
            Self::Tuple { operands, .. } => operands,
            _ => &[],
        }
    }

    #[inline]
    pub fn debug_kind(&self) -> Option<DebugKind> {
        match self {
            Self::Debug { kind, .. } => Some(*kind),
            _ => None,
        }
    }

    #[inline]
    pub fn field(&self, field: Field) -> Option<&FieldValue> {
        let Self::Debug { fields, .. } = self else { return None };
        fields.iter().find(|(name, _)| *name == field).map(|(_, value)| value)
    }

    /// Replaces each node that this one refers to.
    pub fn map_nodes(&mut self, mut map: impl FnMut(MetadataId) -> MetadataId) {
        match self {
            Self::Tuple { operands, .. } => {
                operands.iter_mut().flatten().for_each(|node| *node = map(*node));
            }
            Self::Debug { fields, .. } => {
                for (_, value) in fields {
                    if let FieldValue::Node(node) = value {
                        *node = map(*node);
                    }
                }
            }
            _ => {}
        }
    }

    /// A field that holds a number, or 0 if there is none.
    #[inline]
    pub fn number(&self, field: Field) -> u64 {
        match self.field(field) {
            Some(&FieldValue::Number(number)) => number,
            _ => 0,
        }
    }

    /// A field that holds a node or a string.
    #[inline]
    pub fn node(&self, field: Field) -> Option<MetadataId> {
        match self.field(field) {
            Some(&FieldValue::Node(node)) => Some(node),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FieldValue {
    /// A count, a boolean, flags or a DWARF constant. A signed number is in two's complement.
    Number(u64),
    /// The value of an enumerator.
    Wide(Box<i128>),
    Node(MetadataId),
}

impl From<u64> for FieldValue {
    fn from(number: u64) -> Self {
        Self::Number(number)
    }
}

impl From<MetadataId> for FieldValue {
    fn from(node: MetadataId) -> Self {
        Self::Node(node)
    }
}

/// LLVM's `DI` classes, without the prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum DebugKind {
    Location, Subrange, GenericSubrange, Enumerator, BasicType, StringType, DerivedType,
    CompositeType, SubroutineType, File, CompileUnit, Subprogram, LexicalBlock, LexicalBlockFile,
    CommonBlock, Namespace, Module, TemplateTypeParameter, TemplateValueParameter, GlobalVariable,
    GlobalVariableExpression, LocalVariable, Label, ImportedEntity, Macro, MacroFile, AssignId,
}

macro_rules! fields {
    ($($variant:ident $name:literal)*) => {
        /// A field of a debug information node.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Field {
            $($variant,)*
        }

        impl Field {
            /// The name in LLVM's text.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

fields! {
    Align "align"  Allocated "allocated"  Annotations "annotations"  Apinotes "apinotes"  Arg "arg"
    Associated "associated"  BaseType "baseType"  BitStride "bitStride"  Cc "cc"
    Checksum "checksum"  ChecksumKind "checksumkind"  Column "column"  ConfigMacros "configMacros"
    ContainingType "containingType"  Count "count"  DataLocation "dataLocation"  DataSize "dataSize"
    DebugInfoForProfiling "debugInfoForProfiling"  Declaration "declaration"  Defaulted "defaulted"
    Directory "directory"  Discriminator "discriminator"  DwarfAddressSpace "dwarfAddressSpace"
    DwoId "dwoId"  Elements "elements"  EmissionKind "emissionKind"  Encoding "encoding"
    Entity "entity"  Enums "enums"  ExportSymbols "exportSymbols"  Expr "expr"
    ExtraData "extraData"  File "file"  Filename "filename"  Flags "flags"  Globals "globals"
    Identifier "identifier"  Imports "imports"  IncludePath "includePath"  InlinedAt "inlinedAt"
    IsArtificial "isArtificial"  IsDecl "isDecl"  IsDefinition "isDefinition"
    IsImplicitCode "isImplicitCode"  IsLocal "isLocal"  IsOptimized "isOptimized"
    IsUnsigned "isUnsigned"  Language "language"  Line "line"  LinkageName "linkageName"
    LowerBound "lowerBound"  Macros "macros"  Name "name"  NameTableKind "nameTableKind"
    Nodes "nodes"  Offset "offset"  Producer "producer"  RangesBaseAddress "rangesBaseAddress"
    Rank "rank"  RetainedNodes "retainedNodes"  RetainedTypes "retainedTypes"
    RuntimeLang "runtimeLang"  RuntimeVersion "runtimeVersion"  Scope "scope"  ScopeLine "scopeLine"
    Sdk "sdk"  Size "size"  Source "source"  SpFlags "spFlags"  Specification "specification"
    SplitDebugFilename "splitDebugFilename"  SplitDebugInlining "splitDebugInlining"
    Stride "stride"  StringLength "stringLength"  StringLengthExpression "stringLengthExpression"
    StringLocationExpression "stringLocationExpression"  Sysroot "sysroot"  Tag "tag"
    TargetFuncName "targetFuncName"  TemplateParams "templateParams"
    ThisAdjustment "thisAdjustment"  ThrownTypes "thrownTypes"  Type "type"  Types "types"
    Unit "unit"  UpperBound "upperBound"  Value "value"  Var "var"  VirtualIndex "virtualIndex"
    Virtuality "virtuality"  VtableHolder "vtableHolder"
}
