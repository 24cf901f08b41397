//! The fields of each kind of debug information node, in text and in bitcode.

use smallvec::{SmallVec, smallvec};
use wyrm_ir::metadata::{DebugKind, Field};

use super::dwarf::{self, Constants};

pub struct Schema {
    pub kind: DebugKind,
    pub name: &'static str,
    /// The code of its bitcode record.
    pub code: u32,
    pub fields: &'static [FieldSchema],
}

impl Schema {
    /// The record of a node without fields: its length, the bits of slot 0 that say which version of
    /// the record it is, and what stands for none in the slots that wyrm does not keep.
    pub fn blank_record(&self) -> SmallVec<[u64; 26]> {
        const ENUM_KIND_SLOT: usize = 24;
        let slots = self.fields.iter().map(|field| field.slot).filter(|&slot| slot != TEXT_ONLY);
        let mut record = smallvec![0; slots.max().unwrap_or(0) + 1];
        record[0] = match self.kind {
            DebugKind::LocalVariable | DebugKind::SubroutineType | DebugKind::CompositeType => 2,
            DebugKind::Enumerator | DebugKind::GlobalVariable | DebugKind::Subrange => 4,
            DebugKind::Subprogram => 6,
            _ => 0,
        };
        if self.kind == DebugKind::CompositeType {
            record[ENUM_KIND_SLOT] = u32::MAX.into();
        }
        record
    }
}

pub struct FieldSchema {
    pub field: Field,
    pub form: Form,
    /// Its operand in the bitcode record. Operand 0 holds `distinct` and other single bits.
    pub slot: usize,
    /// What a number is when the text leaves it out.
    pub default: u64,
    /// LLVM wants it spelt out even when it is null or zero.
    pub required: bool,
}

#[derive(Clone, Copy)]
pub enum Form {
    Number,
    Signed,
    Bool,
    /// A boolean in this bit of its slot.
    Bit(u8),
    Named(&'static Constants),
    Flags(&'static Constants),
    String,
    Node,
    /// A node that is never null, so bitcode does not add one to its number.
    Scope,
    /// A number or a node. Bitcode has a node if this bit of slot 0 is set.
    Size(u8),
    /// A signed number or a node. Zero is not the same as none.
    Bound,
    /// Zero is not the same as none, so bitcode adds one.
    Optional,
    /// An enumerator's value. Bitcode has its width in slot 1, and words from this slot on.
    Wide,
}

impl FieldSchema {
    const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    const fn default(self, default: u64) -> Self {
        Self { default, ..self }
    }

    /// Whether a node stores this value rather than leaving the field out.
    pub fn keeps(&self, number: u64) -> bool {
        self.required || number != self.default || matches!(self.form, Form::Bound | Form::Optional)
    }
}

const fn at(slot: usize, field: Field, form: Form) -> FieldSchema {
    FieldSchema { field, form, slot, default: 0, required: false }
}

/// The slot of a field that only text has.
pub const TEXT_ONLY: usize = usize::MAX;

/// Fields that are read and not kept.
pub const DROPPED_FIELDS: &[&str] = &[
    "atomGroup",
    "atomRank",
    "keyInstructions",
    "coroSuspendIdx",
    "enumKind",
    "num_extra_inhabitants",
];

pub fn schema_of(kind: DebugKind) -> &'static Schema {
    SCHEMAS.iter().find(|schema| schema.kind == kind).expect("every kind has a schema")
}

pub use table::SCHEMAS;

#[rustfmt::skip]
mod table {
    use wyrm_ir::metadata::{DebugKind as Kind, Field::*};

    use super::Form::{self, Bit, Bool, Bound, Named, Node, Number, Optional, Signed, String, Wide};
    use super::{FieldSchema, Schema, TEXT_ONLY, at, dwarf};

    const TAG: FieldSchema = at(1, Tag, Named(&dwarf::TAGS));
    const ENCODING: Form = Named(&dwarf::ENCODINGS);
    const FLAGS: Form = Form::Flags(&dwarf::FLAGS);
    const BOUNDS: &[FieldSchema] =
        &[at(1, Count, Bound), at(2, LowerBound, Bound), at(3, UpperBound, Bound), at(4, Stride, Bound)];

    /// The commonest come first.
    pub const SCHEMAS: &[Schema] = &[
        Schema { kind: Kind::Location, name: "DILocation", code: 7, fields: &[
            at(1, Line, Number).required(), at(2, Column, Number), at(3, Scope, Form::Scope).required(),
            at(4, InlinedAt, Node), at(5, IsImplicitCode, Bool),
        ] },
        Schema { kind: Kind::LocalVariable, name: "DILocalVariable", code: 28, fields: &[
            at(2, Name, String), at(6, Arg, Number), at(1, Scope, Node).required(), at(3, File, Node),
            at(4, Line, Number), at(5, Type, Node), at(7, Flags, FLAGS), at(8, Align, Number),
            at(9, Annotations, Node),
        ] },
        Schema { kind: Kind::LexicalBlock, name: "DILexicalBlock", code: 22, fields: &[
            at(1, Scope, Node).required(), at(2, File, Node), at(3, Line, Number), at(4, Column, Number),
        ] },
        Schema { kind: Kind::DerivedType, name: "DIDerivedType", code: 17, fields: &[
            TAG.required(), at(2, Name, String), at(5, Scope, Node), at(3, File, Node), at(4, Line, Number),
            at(6, BaseType, Node).required(), at(7, Size, Form::Size(1)), at(8, Align, Number),
            at(9, Offset, Form::Size(1)), at(10, Flags, FLAGS), at(11, ExtraData, Node),
            at(12, DwarfAddressSpace, Optional), at(13, Annotations, Node),
        ] },
        Schema { kind: Kind::Subprogram, name: "DISubprogram", code: 21, fields: &[
            at(2, Name, String), at(3, LinkageName, String), at(1, Scope, Node), at(4, File, Node),
            at(5, Line, Number), at(6, Type, Node), at(7, ScopeLine, Number), at(8, ContainingType, Node),
            at(10, VirtualIndex, Number), at(16, ThisAdjustment, Signed), at(11, Flags, FLAGS),
            at(9, SpFlags, Form::Flags(&dwarf::SUBPROGRAM_FLAGS)).default(u64::MAX), at(12, Unit, Node),
            at(13, TemplateParams, Node), at(14, Declaration, Node), at(15, RetainedNodes, Node),
            at(17, ThrownTypes, Node), at(18, Annotations, Node), at(19, TargetFuncName, String),
            at(TEXT_ONLY, IsLocal, Bool), at(TEXT_ONLY, IsDefinition, Bool).default(1),
            at(TEXT_ONLY, IsOptimized, Bool), at(TEXT_ONLY, Virtuality, Named(&dwarf::VIRTUALITIES)),
        ] },
        Schema { kind: Kind::SubroutineType, name: "DISubroutineType", code: 19, fields: &[
            at(1, Flags, FLAGS), at(3, Cc, Named(&dwarf::CONVENTIONS)), at(2, Types, Node).required(),
        ] },
        Schema { kind: Kind::CompositeType, name: "DICompositeType", code: 18, fields: &[
            TAG.required(), at(2, Name, String), at(5, Scope, Node), at(3, File, Node), at(4, Line, Number),
            at(6, BaseType, Node), at(7, Size, Form::Size(2)), at(8, Align, Number),
            at(9, Offset, Form::Size(2)), at(10, Flags, FLAGS), at(11, Elements, Node),
            at(12, RuntimeLang, Named(&dwarf::LANGUAGES)), at(13, VtableHolder, Node),
            at(14, TemplateParams, Node), at(15, Identifier, String), at(16, Discriminator, Node),
            at(17, DataLocation, Node), at(18, Associated, Node), at(19, Allocated, Node),
            at(20, Rank, Bound), at(21, Annotations, Node), at(23, Specification, Node),
            at(25, BitStride, Node),
        ] },
        Schema { kind: Kind::Namespace, name: "DINamespace", code: 24, fields: &[
            at(2, Name, String), at(1, Scope, Node).required(), at(0, ExportSymbols, Bit(1)),
        ] },
        Schema { kind: Kind::TemplateTypeParameter, name: "DITemplateTypeParameter", code: 25, fields: &[
            at(1, Name, String), at(2, Type, Node).required(), at(3, Defaulted, Bool),
        ] },
        Schema { kind: Kind::TemplateValueParameter, name: "DITemplateValueParameter", code: 26, fields: &[
            TAG.default(0x30), at(2, Name, String), at(3, Type, Node), at(4, Defaulted, Bool),
            at(5, Value, Node).required(),
        ] },
        Schema { kind: Kind::Enumerator, name: "DIEnumerator", code: 14, fields: &[
            at(2, Name, String).required(), at(3, Value, Wide).required(), at(0, IsUnsigned, Bit(1)),
        ] },
        Schema { kind: Kind::ImportedEntity, name: "DIImportedEntity", code: 31, fields: &[
            TAG.required(), at(5, Name, String), at(2, Scope, Node).required(), at(3, Entity, Node),
            at(6, File, Node), at(4, Line, Number), at(7, Elements, Node),
        ] },
        Schema { kind: Kind::GlobalVariable, name: "DIGlobalVariable", code: 27, fields: &[
            at(2, Name, String), at(3, LinkageName, String), at(1, Scope, Node), at(4, File, Node),
            at(5, Line, Number), at(6, Type, Node), at(7, IsLocal, Bool), at(8, IsDefinition, Bool).default(1),
            at(9, Declaration, Node), at(10, TemplateParams, Node), at(11, Align, Number),
            at(12, Annotations, Node),
        ] },
        Schema { kind: Kind::GlobalVariableExpression, name: "DIGlobalVariableExpression", code: 37, fields: &[
            at(1, Var, Node).required(), at(2, Expr, Node).required(),
        ] },
        Schema { kind: Kind::AssignId, name: "DIAssignID", code: 47, fields: &[] },
        Schema { kind: Kind::Subrange, name: "DISubrange", code: 13, fields: BOUNDS },
        Schema { kind: Kind::GenericSubrange, name: "DIGenericSubrange", code: 45, fields: BOUNDS },
        Schema { kind: Kind::LexicalBlockFile, name: "DILexicalBlockFile", code: 23, fields: &[
            at(1, Scope, Node).required(), at(2, File, Node), at(3, Discriminator, Number).required(),
        ] },
        Schema { kind: Kind::BasicType, name: "DIBasicType", code: 15, fields: &[
            TAG.default(0x24), at(2, Name, String), at(3, Size, Form::Size(1)), at(4, Align, Number),
            at(8, DataSize, Number), at(5, Encoding, ENCODING), at(6, Flags, FLAGS),
        ] },
        Schema { kind: Kind::File, name: "DIFile", code: 16, fields: &[
            at(1, Filename, String).required(), at(2, Directory, String).required(),
            at(3, ChecksumKind, Named(&dwarf::CHECKSUMS)), at(4, Checksum, String), at(5, Source, String),
        ] },
        Schema { kind: Kind::Label, name: "DILabel", code: 40, fields: &[
            at(1, Scope, Node).required(), at(2, Name, String).required(), at(3, File, Node).required(),
            at(4, Line, Number).required(), at(5, Column, Number), at(0, IsArtificial, Bit(1)),
        ] },
        Schema { kind: Kind::CompileUnit, name: "DICompileUnit", code: 20, fields: &[
            at(1, Language, Named(&dwarf::LANGUAGES)).required(), at(2, File, Node).required(),
            at(3, Producer, String), at(4, IsOptimized, Bool), at(5, Flags, String),
            at(6, RuntimeVersion, Number), at(7, SplitDebugFilename, String),
            at(8, EmissionKind, Named(&dwarf::EMISSION_KINDS)), at(9, Enums, Node),
            at(10, RetainedTypes, Node), at(12, Globals, Node), at(13, Imports, Node), at(15, Macros, Node),
            at(14, DwoId, Number), at(16, SplitDebugInlining, Bool).default(1),
            at(17, DebugInfoForProfiling, Bool), at(18, NameTableKind, Named(&dwarf::NAME_TABLES)),
            at(19, RangesBaseAddress, Bool), at(20, Sysroot, String), at(21, Sdk, String),
        ] },
        Schema { kind: Kind::Macro, name: "DIMacro", code: 33, fields: &[
            at(1, Type, Named(&dwarf::MACRO_KINDS)).required(), at(2, Line, Number),
            at(3, Name, String).required(), at(4, Value, String),
        ] },
        Schema { kind: Kind::MacroFile, name: "DIMacroFile", code: 34, fields: &[
            at(1, Type, Named(&dwarf::MACRO_KINDS)).default(3), at(2, Line, Number),
            at(3, File, Node).required(), at(4, Nodes, Node),
        ] },
        Schema { kind: Kind::Module, name: "DIModule", code: 32, fields: &[
            at(2, Scope, Node).required(), at(3, Name, String).required(), at(4, ConfigMacros, String),
            at(5, IncludePath, String), at(6, Apinotes, String), at(1, File, Node), at(7, Line, Number),
            at(8, IsDecl, Bool),
        ] },
        Schema { kind: Kind::StringType, name: "DIStringType", code: 41, fields: &[
            TAG.default(0x12), at(2, Name, String), at(3, StringLength, Node),
            at(4, StringLengthExpression, Node), at(5, StringLocationExpression, Node),
            at(6, Size, Form::Size(1)), at(7, Align, Number), at(8, Encoding, ENCODING),
        ] },
        Schema { kind: Kind::CommonBlock, name: "DICommonBlock", code: 44, fields: &[
            at(1, Scope, Node).required(), at(2, Declaration, Node), at(3, Name, String), at(4, File, Node),
            at(5, Line, Number),
        ] },
    ];
}
