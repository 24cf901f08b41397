//! Describes the functions and variables that a unit defines, as LLVM's debug metadata.
//!
//! This runs once the bodies are lowered, in their order, so the nodes do not depend on threads.

mod types;

use rustc_hash::FxHashMap;
use wyrm_ir::debug::flags;
pub use wyrm_ir::debug::{DebugLevel, DebugOptions};
use wyrm_ir::metadata::{DebugKind, Field, FieldValue, Metadata, MetadataId, MetadataNode};
use wyrm_ir::{Function, GlobalKind, IdVec, Program};
use wyrm_preprocess::{Cursor, Locator, Name, Span, Spot, map_prefix};

use super::Source;
use super::globals::{Globals, body_of};
use crate::ast::{Definition, LabelId, Linkage, LocalId, Reference, Symbol, SymbolFlags, SymbolId};
use crate::types::{Type, VlaId};

/// What lowering needs in order to make debug information.
#[derive(Clone, Copy)]
pub struct DebugSource<'a> {
    pub options: &'a DebugOptions,
    pub locator: &'a Locator<'a>,
    /// The name of the file that is compiled, and the folder that it is compiled in.
    pub file: &'a [u8],
    pub folder: &'a [u8],
}

/// Something in a function that becomes a node.
#[derive(Clone, Copy)]
pub struct Entity {
    pub kind: EntityKind,
    /// An earlier entity.
    pub scope: MetadataId,
    pub spot: Spot,
}

#[derive(Clone, Copy)]
pub enum EntityKind {
    Function,
    Block,
    /// The part of a block that is in another file.
    FileChange,
    Local(LocalId),
    /// The variable that holds the length of an array type.
    Length(VlaId),
    Label(LabelId),
}

/// What lowering a body found. Its debug information names nodes by their places here.
pub struct Outline {
    pub entities: IdVec<MetadataId, Entity>,
    pub casts: Vec<Type>,
}

/// A node under construction. A field that has its default value is left out.
struct Node(Vec<(Field, FieldValue)>);

impl Node {
    #[inline]
    fn new() -> Self {
        Self(Vec::with_capacity(8))
    }

    #[inline]
    fn with(mut self, field: Field, node: impl Into<Option<MetadataId>>) -> Self {
        self.0.extend(node.into().map(|node| (field, node.into())));
        self
    }

    #[inline]
    fn number(mut self, field: Field, number: impl Into<u64>) -> Self {
        self.0.extend(Some(number.into()).filter(|&it| it != 0).map(|it| (field, it.into())));
        self
    }

    /// For a field where zero differs from nothing.
    fn always(mut self, field: Field, value: FieldValue) -> Self {
        self.0.push((field, value));
        self
    }

    #[inline]
    fn finish(self, kind: DebugKind) -> MetadataNode {
        use DebugKind::*;
        let distinct = matches!(kind, CompileUnit | Subprogram | LexicalBlock | GlobalVariable);
        MetadataNode::Debug { kind, distinct, fields: self.0.into() }
    }
}

struct Describer<'a> {
    source: Source<'a>,
    debug: DebugSource<'a>,
    metadata: &'a mut Metadata,
    cursor: Cursor,
    unit: MetadataId,
    folder: MetadataId,
    files: Vec<Option<MetadataId>>,
    names: FxHashMap<Name, MetadataId>,
    types: FxHashMap<Type, MetadataId>,
    /// The types whose nodes are still empty.
    pending: Vec<(Type, MetadataId)>,
    lengths: FxHashMap<VlaId, MetadataId>,
    /// The function of each static local.
    owners: FxHashMap<SymbolId, MetadataId>,
    /// What is to be described even if no variable leads to it.
    retained: Vec<Option<MetadataId>>,
}

/// `outlines` has one entry for each of the functions of `globals`.
pub fn describe(
    (source, debug): (Source, DebugSource),
    globals: &Globals,
    outlines: Vec<Option<Outline>>,
    program: &mut Program,
) {
    let (metadata, options) = (&mut program.module.metadata, debug.options);
    let mut describer = Describer {
        source,
        debug,
        cursor: Cursor::default(),
        unit: metadata.nodes.push(MetadataNode::Dropped),
        folder: metadata.add_string(&map_prefix(&options.prefix_maps, debug.folder)),
        metadata,
        files: vec![None; debug.locator.files.len()],
        names: FxHashMap::default(),
        types: FxHashMap::default(),
        pending: Vec::new(),
        lengths: FxHashMap::default(),
        owners: FxHashMap::default(),
        retained: Vec::new(),
    };
    for (&(symbol, global), outline) in globals.functions.iter().zip(outlines) {
        if let Some((outline, f)) = outline.zip(program.bodies[global].as_mut()) {
            describer.function(&source.unit[symbol], &outline, f);
        }
    }
    let mut variables = Vec::new();
    for (id, global) in globals.needed().filter(|_| options.level == DebugLevel::Full) {
        if let GlobalKind::Variable(variable) = &mut program.module.globals[global].kind
            && let Some(node) = describer.variable(id)
        {
            variable.debug.push(node);
            variables.push(Some(node));
        }
    }
    describer.finish(variables);
}

impl Describer<'_> {
    fn is_detailed(&self) -> bool {
        self.debug.options.level == DebugLevel::Full
    }

    #[inline]
    fn add(&mut self, kind: DebugKind, node: Node) -> MetadataId {
        self.metadata.nodes.push(node.finish(kind))
    }

    #[inline]
    fn name(&mut self, name: Name) -> Option<MetadataId> {
        let add = || self.metadata.add_string(&self.source.names[name]);
        (name != Name::EMPTY).then(|| *self.names.entry(name).or_insert_with(add))
    }

    fn add_file(&mut self, path: &[u8]) -> MetadataId {
        let name = self.metadata.add_string(&map_prefix(&self.debug.options.prefix_maps, path));
        let node = Node::new().with(Field::Filename, name).with(Field::Directory, self.folder);
        self.add(DebugKind::File, node)
    }

    #[inline]
    fn file(&mut self, number: u32) -> MetadataId {
        let number = number as usize;
        let known =
            self.files[number].unwrap_or_else(|| self.add_file(self.debug.locator.files[number]));
        *self.files[number].insert(known)
    }

    /// The start of a node for something that has a name and a place.
    #[inline]
    fn declared(&mut self, name: Name, spot: Spot) -> Node {
        let node = Node::new().with(Field::Name, self.name(name));
        node.with(Field::File, self.file(spot.file)).number(Field::Line, spot.line)
    }

    fn declared_at(&mut self, name: Name, span: Span) -> Node {
        let spot = self.debug.locator.find(span, &mut self.cursor);
        self.declared(name, spot)
    }

    fn function(&mut self, symbol: &Symbol, outline: &Outline, f: &mut Function) {
        let (unit, first) = (self.source.unit, self.metadata.nodes.len() as u32);
        let Some(body) = body_of(symbol) else { return };
        let id = |entity: MetadataId| MetadataId(first + entity.0);
        self.metadata.nodes.resize(first as usize + outline.entities.len(), MetadataNode::Dropped);
        f.debug.map_nodes(id);
        let parameters = unit.types.function(body.ty).map_or(0, |it| it.parameters.len() as u32);
        let mut locals = Vec::new();
        for (entity, &Entity { kind, scope, spot }) in outline.entities.iter().skip(1) {
            let (kind, node) = match kind {
                EntityKind::Function | EntityKind::Block => {
                    let node = self.declared(Name::EMPTY, spot);
                    (
                        DebugKind::LexicalBlock,
                        node.number(Field::Column, spot.column.min(u16::MAX.into())),
                    )
                }
                EntityKind::FileChange => (
                    DebugKind::LexicalBlockFile,
                    Node::new().with(Field::File, self.file(spot.file)),
                ),
                EntityKind::Label(label) => {
                    (DebugKind::Label, self.declared(unit[label].name, spot))
                }
                EntityKind::Local(local) => {
                    let number =
                        Some(local.0 - body.locals.start + 1).filter(|&it| it <= parameters);
                    let node = self
                        .declared(unit[local].name, spot)
                        .number(Field::Arg, number.unwrap_or(0));
                    (DebugKind::LocalVariable, node.with(Field::Type, self.ty(unit[local].ty)))
                }
                EntityKind::Length(vla) => {
                    self.lengths.insert(vla, id(entity));
                    let name =
                        self.metadata.add_string(format!("__vla_length{}", vla.0).as_bytes());
                    let node =
                        Node::new().with(Field::Name, name).with(Field::Type, self.ty(Type::SIZE));
                    (DebugKind::LocalVariable, node.number(Field::Flags, flags::ARTIFICIAL))
                }
            };
            if matches!(kind, DebugKind::LocalVariable | DebugKind::Label) {
                locals.push(Some(id(entity)));
            }
            self.metadata.nodes[id(entity)] = node.with(Field::Scope, id(scope)).finish(kind);
        }
        let own = MetadataId(first);
        self.metadata.nodes[own] =
            self.subprogram(symbol, body.ty, outline.entities.as_slice()[0].spot, locals);
        for &cast in &outline.casts {
            if !self.types.contains_key(&cast) && !unit.types.is_variably_modified(cast) {
                let node = self.ty(cast);
                self.retained.extend(node.map(Some));
            }
        }
        for reference in &unit[symbol.references] {
            if let &Reference::Symbol(other) = reference
                && unit[other].linkage == Linkage::None
            {
                self.owners.insert(other, own);
            }
        }
    }

    fn link_name(&mut self, symbol: &Symbol) -> Option<MetadataId> {
        let differs = symbol.link_name != symbol.name && symbol.linkage != Linkage::None;
        self.name(if differs { symbol.link_name } else { Name::EMPTY })
    }

    fn subprogram(
        &mut self,
        symbol: &Symbol,
        ty: Type,
        spot: Spot,
        locals: Vec<Option<MetadataId>>,
    ) -> MetadataNode {
        let when = |holds: bool, flag: u64| if holds { flag } else { 0 };
        let has_prototype =
            self.source.unit.types.function(symbol.ty).is_some_and(|it| it.has_prototype);
        let bits = when(has_prototype, flags::PROTOTYPED)
            | when(symbol.attributes.flags.contains(SymbolFlags::NO_RETURN), flags::NO_RETURN);
        let own = when(symbol.linkage == Linkage::Internal, flags::LOCAL_TO_UNIT)
            | when(self.source.options.optimizes, flags::OPTIMIZED);
        let ty = if self.is_detailed() { self.ty(ty) } else { None };
        let ty = ty.unwrap_or_else(|| {
            let types = self.metadata.add_tuple([]);
            self.add(DebugKind::SubroutineType, Node::new().with(Field::Types, types))
        });
        (self.declared(symbol.name, spot))
            .with(Field::LinkageName, self.link_name(symbol))
            .with(Field::Type, ty)
            .number(Field::Flags, bits)
            .number(Field::SpFlags, own | flags::DEFINITION)
            .with(Field::Unit, self.unit)
            .with(Field::RetainedNodes, self.metadata.add_tuple(locals))
            .finish(DebugKind::Subprogram)
    }

    fn variable(&mut self, id: SymbolId) -> Option<MetadataId> {
        let symbol = &self.source.unit[id];
        let is_hidden =
            symbol.name == Name::EMPTY || symbol.attributes.flags.contains(SymbolFlags::NO_DEBUG);
        if is_hidden || !matches!(symbol.definition, Definition::Object(_)) {
            return None;
        }
        let node = (self.declared_at(symbol.name, symbol.span))
            .with(Field::LinkageName, self.link_name(symbol))
            .with(Field::Scope, *self.owners.get(&id).unwrap_or(&self.unit))
            .with(Field::Type, self.ty(symbol.ty))
            .number(Field::IsLocal, matches!(symbol.linkage, Linkage::Internal | Linkage::None));
        let variable = self.add(DebugKind::GlobalVariable, node);
        let address = self.metadata.nodes.push(MetadataNode::Expression([].into()));
        let node = Node::new().with(Field::Var, variable).with(Field::Expr, address);
        Some(self.add(DebugKind::GlobalVariableExpression, node))
    }

    fn finish(mut self, variables: Vec<Option<MetadataId>>) {
        let enums = if self.is_detailed() { self.used_enums() } else { Vec::new() };
        self.fill_types();
        let language = match self.source.language.dialect.year {
            ..1999 => gimli::DW_LANG_C89,
            1999..2011 => gimli::DW_LANG_C99,
            _ => gimli::DW_LANG_C11,
        };
        let producer = concat!("wyrm version ", env!("CARGO_PKG_VERSION"));
        let kind = match self.debug.options.level {
            DebugLevel::None => flags::NO_DEBUG,
            DebugLevel::Lines => flags::LINE_TABLES_ONLY,
            DebugLevel::Full => flags::FULL_DEBUG,
        };
        let node = (Node::new().number(Field::Language, language.0))
            .with(Field::File, self.add_file(self.debug.file))
            .with(Field::Producer, self.metadata.add_string(producer.as_bytes()))
            .number(Field::IsOptimized, self.source.options.optimizes)
            .number(Field::EmissionKind, kind)
            .with(Field::Enums, self.metadata.add_tuple(enums))
            .with(Field::RetainedTypes, self.metadata.add_tuple(self.retained))
            .with(Field::Globals, self.metadata.add_tuple(variables));
        self.metadata.nodes[self.unit] = node.finish(DebugKind::CompileUnit);
        self.metadata.add_unit(self.unit);
        self.metadata
            .add_module_flag("Dwarf Version", self.debug.options.version.unwrap_or(5).into());
    }
}
