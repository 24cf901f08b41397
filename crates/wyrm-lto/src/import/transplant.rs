//! Copies definitions from one program into another, with the types and metadata that they need.

use rustc_hash::FxHashMap;
use wyrm_ir::metadata::{DebugKind, Field, MetadataId, MetadataNode};
use wyrm_ir::{
    Aggregate, Data, FunctionDecl, Global, GlobalId, GlobalKind, IdVec, Linkage, Notes, NotesId,
    Program, Retention, SignatureId, TbaaTag, TbaaType, TbaaTypeId, Translation, Type, ValueType,
    Variable,
};

use crate::link::symbols::name_of;

/// What a compilation unit lists of its own module, none of which comes along.
const LISTS: [Field; 5] =
    [Field::Enums, Field::RetainedTypes, Field::Globals, Field::Imports, Field::Macros];

/// The globals of a program that have symbols, by their names.
pub type Names = FxHashMap<Box<[u8]>, GlobalId>;

pub fn names_of(program: &Program) -> Names {
    let named = |(id, global)| Some((name_of(global)?.into(), id));
    program.module.globals.iter().filter_map(named).collect()
}

pub struct Transplant<'a> {
    from: &'a Program,
    to: &'a mut Program,
    names: &'a mut Names,
    /// The declaration that stands for a global of `from`.
    declare: &'a dyn Fn(GlobalId) -> Global,
    keeps_debug_info: bool,
    globals: FxHashMap<GlobalId, GlobalId>,
    types: FxHashMap<Type, Type>,
    signatures: FxHashMap<SignatureId, SignatureId>,
    notes: FxHashMap<NotesId, NotesId>,
    tbaa_types: FxHashMap<TbaaTypeId, TbaaTypeId>,
    nodes: FxHashMap<MetadataId, MetadataId>,
}

/// What another module would declare to use a global.
pub fn declaration_of(global: &Global) -> Global {
    let function = |signature| GlobalKind::Function(FunctionDecl { signature, has_body: false });
    let variable = |ty, constant| {
        GlobalKind::Variable(Variable {
            ty,
            constant,
            initializer: None,
            externally_initialized: false,
            debug: Vec::new(),
        })
    };
    let kind = match global.kind {
        GlobalKind::Function(FunctionDecl { signature, .. })
        | GlobalKind::IFunc { signature, .. }
        | GlobalKind::Alias { value_type: ValueType::Function(signature), .. } => {
            function(signature)
        }
        GlobalKind::Alias { value_type: ValueType::Data(ty), .. } => variable(ty, false),
        GlobalKind::Variable(Variable { ty, constant, .. }) => {
            variable(ty, constant && !global.linkage.is_interposable())
        }
        GlobalKind::Removed => GlobalKind::Removed,
    };
    Global {
        name: global.name.clone(),
        kind,
        linkage: if global.linkage == Linkage::ExternWeak {
            Linkage::ExternWeak
        } else {
            Linkage::External
        },
        section: None,
        comdat: None,
        retention: Retention::None,
        ..*global
    }
}

impl<'a> Transplant<'a> {
    /// `names` are those of `to`, and are kept up to date.
    pub fn new(
        (from, declare): (&'a Program, &'a dyn Fn(GlobalId) -> Global),
        (to, names): (&'a mut Program, &'a mut Names),
        keeps_debug_info: bool,
    ) -> Self {
        let (globals, types, signatures, notes, tbaa_types, nodes) = Default::default();
        Self {
            from,
            to,
            names,
            declare,
            keeps_debug_info,
            globals,
            types,
            signatures,
            notes,
            tbaa_types,
            nodes,
        }
    }

    /// Gives the counterpart of `global` the definition of `source`, unless it has one. `source` is a
    /// function, or a variable whose initializer holds no addresses.
    pub fn define(&mut self, global: GlobalId, source: GlobalId, linkage: Linkage) -> GlobalId {
        let (id, from) = (self.global(global), self.from);
        let is_open = |it: &Global| it.is_declaration() && it.linkage == Linkage::External;
        let ours = &self.to.module.globals[id];
        let kind = match (&from.bodies[source], &from.module.globals[source].kind, &ours.kind) {
            _ if !is_open(ours) => return id,
            (Some(body), _, GlobalKind::Function(_)) => {
                let body = body.translated(self);
                let declaration = FunctionDecl { signature: body.signature, has_body: true };
                self.to.bodies[id] = Some(Box::new(body));
                GlobalKind::Function(declaration)
            }
            (_, GlobalKind::Variable(variable), GlobalKind::Variable(_)) => {
                let initializer: Option<Data> = variable.initializer.clone();
                GlobalKind::Variable(Variable {
                    ty: self.ty(variable.ty),
                    initializer,
                    debug: Vec::new(),
                    ..*variable
                })
            }
            _ => return id,
        };
        let ours = &mut self.to.module.globals[id];
        (ours.kind, ours.linkage) = (kind, linkage);
        id
    }

    /// What each global of `to` stands for, if it had none to begin with.
    pub fn origins(self) -> IdVec<GlobalId, GlobalId> {
        let mut origins = IdVec::filled(GlobalId(0), self.to.module.globals.len());
        self.globals.into_iter().for_each(|(old, new)| origins[new] = old);
        origins
    }

    fn tbaa_type(&mut self, id: TbaaTypeId) -> TbaaTypeId {
        if let Some(&known) = self.tbaa_types.get(&id) {
            return known;
        }
        let TbaaType { name, members } = &self.from.module.tbaa_types[id];
        let members =
            members.iter().map(|&(offset, member)| (offset, self.tbaa_type(member))).collect();
        let new = self.to.module.tbaa_types.intern(TbaaType { name: name.clone(), members });
        *self.tbaa_types.entry(id).or_insert(new)
    }

    fn copy_of_node(&self, id: MetadataId) -> MetadataNode {
        match &self.from.module.metadata.nodes[id] {
            MetadataNode::Global(_) => MetadataNode::Dropped,
            MetadataNode::Debug { kind: kind @ DebugKind::CompileUnit, distinct, fields } => {
                MetadataNode::debug(
                    *kind,
                    *distinct,
                    fields.iter().filter(|(field, _)| !LISTS.contains(field)).cloned(),
                )
            }
            node => node.clone(),
        }
    }
}

impl Translation for Transplant<'_> {
    fn ty(&mut self, ty: Type) -> Type {
        let Some(aggregate) = self.from.module.types.aggregate(ty) else { return ty };
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let new = match aggregate {
            &Aggregate::Array { element, len } => {
                let element = self.ty(element);
                self.to.module.types.array(element, len)
            }
            // Two modules may use one name for different types, and nothing depends on the name.
            Aggregate::Struct(body) => {
                let fields: Vec<_> = body.fields.iter().map(|&field| self.ty(field)).collect();
                self.to.module.types.structure(None, &fields, body.packed)
            }
            Aggregate::Opaque { .. } => Some(self.to.module.types.tuple(&[])),
        };
        *self.types.entry(ty).or_insert(new.expect("the type has the size that it had"))
    }

    fn signature(&mut self, id: SignatureId) -> SignatureId {
        if let Some(&known) = self.signatures.get(&id) {
            return known;
        }
        let mut signature = self.from.module.signatures[id].clone();
        for param in signature.params.iter_mut().chain([&mut signature.result]) {
            (param.ty, param.attrs.pointee) = (self.ty(param.ty), self.ty(param.attrs.pointee));
        }
        *self.signatures.entry(id).or_insert(self.to.module.signatures.intern(signature))
    }

    fn notes(&mut self, id: NotesId) -> NotesId {
        if id == NotesId::NONE {
            return id;
        } else if let Some(&known) = self.notes.get(&id) {
            return known;
        }
        let notes = self.from.module.notes[id].clone();
        let tbaa = notes.tbaa.map(|tag| TbaaTag {
            base: self.tbaa_type(tag.base),
            access: self.tbaa_type(tag.access),
            ..tag
        });
        let loop_hints = notes
            .loop_hints
            .filter(|_| self.keeps_debug_info || !has_debug_info(self.from))
            .map(|it| self.node(it));
        *self.notes.entry(id).or_insert(self.to.module.notes.intern(Notes {
            tbaa,
            loop_hints,
            ..notes
        }))
    }

    fn global(&mut self, id: GlobalId) -> GlobalId {
        if let Some(&known) = self.globals.get(&id) {
            return known;
        }
        let mut declared = (self.declare)(id);
        let name: Box<[u8]> = name_of(&declared).expect("a declaration has a name").into();
        let new = self.names.get(&name).copied().unwrap_or_else(|| {
            match &mut declared.kind {
                GlobalKind::Function(function) => {
                    function.signature = self.signature(function.signature)
                }
                GlobalKind::Variable(variable) => variable.ty = self.ty(variable.ty),
                _ => {}
            }
            *self.names.entry(name).or_insert(self.to.add_global(declared))
        });
        *self.globals.entry(id).or_insert(new)
    }

    /// The graph has cycles and long chains, so each node gets its id first and its contents later.
    fn node(&mut self, root: MetadataId) -> MetadataId {
        let mut unfilled = Vec::new();
        let reserve = |this: &mut Self, unfilled: &mut Vec<_>, old| {
            *this.nodes.entry(old).or_insert_with(|| {
                let new = this.to.module.metadata.nodes.push(MetadataNode::Dropped);
                unfilled.push((old, new));
                new
            })
        };
        let root = reserve(self, &mut unfilled, root);
        while let Some((old, new)) = unfilled.pop() {
            let mut node = self.copy_of_node(old);
            node.map_nodes(|old| reserve(self, &mut unfilled, old));
            if node.debug_kind() == Some(DebugKind::CompileUnit) {
                self.to.module.metadata.add_unit(new);
            }
            self.to.module.metadata.nodes[new] = node;
        }
        root
    }

    fn keeps_debug_info(&self) -> bool {
        self.keeps_debug_info
    }
}

pub fn has_debug_info(program: &Program) -> bool {
    !program.module.metadata.roots("llvm.dbg.cu").is_empty()
}
