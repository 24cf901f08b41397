//! Finds the symbols and strings that the object file needs, and makes them globals.

use rustc_hash::FxHashMap;
use wyrm_ir::metadata::{MetadataId, MetadataNode};
use wyrm_ir::target::{Arch, RelocationModel};
use wyrm_ir::{
    self as ir, Align, BlockLabel, FnFlags, FunctionDecl, Global, GlobalId, GlobalKind, IdSet,
    IdVec, KernelNote, Module, Notes, NotesId, RelocationTarget, Retention, Signature, Structor,
    Type as IrType, UnnamedAddr, ValueType, Variable, Visibility,
};
use wyrm_preprocess::Name;

use super::signatures::bytes;
use super::{Fault, Source};
use crate::ast::{
    Base, Body, Data, Definition, ExprId, ExprKind, Initializer, LabelId, Linkage, LocalId,
    Reference, StringId, Symbol, SymbolFlags, SymbolId, Unit,
};
use crate::eval;
use crate::types::{Space, Type, Types};

/// A constant initializer with this many parts is copied from an image and not stored one by one.
const MIN_PARTS_FOR_IMAGE: usize = 9;

/// The globals that stand for the things of a unit.
#[derive(Default)]
pub struct Globals {
    symbols: IdVec<SymbolId, Option<GlobalId>>,
    strings: IdVec<StringId, Option<GlobalId>>,
    /// Private copies of `always_inline` inline definitions, which direct calls use. The wrappers
    /// of `_FORTIFY_SOURCE` are such, and call the library function that has their own name. A kernel
    /// that is called has one too, since only a host can start the original.
    inline_copies: FxHashMap<SymbolId, GlobalId>,
    pub kernel_notes: FxHashMap<GlobalId, Vec<(KernelNote, MetadataId)>>,
    /// The notes of a `float` division and square root that may err.
    pub accuracies: Option<[NotesId; 2]>,
    /// The constant contents that locals start with.
    pub images: FxHashMap<LocalId, GlobalId>,
    /// The bodies to lower.
    pub functions: Vec<(SymbolId, GlobalId)>,
    pub trap_function: Option<GlobalId>,
    pub personality: Option<GlobalId>,
    /// The notes of a loop that may be assumed to end.
    pub finite_loop: NotesId,
    /// Those of a loop that asks to be unrolled, and of one that asks not to be.
    pub unrolled_loop: NotesId,
    pub rolled_loop: NotesId,
}

impl Globals {
    pub fn symbol(&self, symbol: SymbolId) -> GlobalId {
        self.symbols[symbol].expect("a definition lists the symbols that it needs")
    }

    /// The symbols that have globals, in order.
    pub fn needed(&self) -> impl Iterator<Item = (SymbolId, GlobalId)> {
        self.symbols.iter().filter_map(|(symbol, global)| Some((symbol, (*global)?)))
    }

    pub fn callee(&self, symbol: SymbolId) -> GlobalId {
        self.inline_copies.get(&symbol).copied().unwrap_or_else(|| self.symbol(symbol))
    }

    pub fn string(&self, string: StringId) -> GlobalId {
        self.strings[string].expect("a definition lists the strings that it needs")
    }

    /// The function that holds a label, and the label's number there.
    pub fn label(&self, unit: &Unit, label: LabelId) -> (GlobalId, BlockLabel) {
        let function = unit[label].function;
        let first = body_of(&unit[function]).map_or(0, |body| body.labels.start);
        (self.callee(function), BlockLabel(label.0 - first))
    }
}

pub fn body_of(symbol: &Symbol) -> Option<&Body> {
    if let Definition::Function(body) = &symbol.definition { Some(body) } else { None }
}

/// The alignment that a new variable gets. The ABI promises 16 for any array of that size or more.
pub fn variable_align(types: &Types, ty: Type, requested: Option<Align>) -> Align {
    let is_large_array =
        types.is_array(ty) && (types.size(ty) >= 16 || types.is_variable_length(ty));
    let least = if is_large_array { Align::at_least(16) } else { Align::BYTE };
    requested.unwrap_or_else(|| types.align(ty).max(least))
}

pub fn declare(source: Source, module: &mut Module) -> Result<Globals, Fault> {
    let unit = source.unit;
    let globals = Globals {
        symbols: IdVec::filled(None, unit.symbols.len()),
        strings: IdVec::filled(None, unit.strings.len()),
        ..Globals::default()
    };
    let (by_name, by_contents) = Default::default();
    let mut declarer = Declarer { source, module, globals, by_name, by_contents };
    let needed = declarer.needed_symbols();
    declarer.copy_called_kernels(&needed)?;
    // A definition claims its name before any declaration that shares the name.
    for is_defined in [true, false] {
        for &symbol in &needed {
            if declarer.defines_name(symbol) == is_defined {
                declarer.declare_symbol(symbol)?;
            }
        }
    }
    for &symbol in &needed {
        declarer.fill(symbol);
    }
    declarer.add_support();
    Ok(declarer.globals)
}

struct Declarer<'a> {
    source: Source<'a>,
    module: &'a mut Module,
    globals: Globals,
    by_name: FxHashMap<&'a [u8], GlobalId>,
    by_contents: FxHashMap<(&'a [u8], Align), GlobalId>,
}

impl<'a> Declarer<'a> {
    /// All that can be reached from what other files can name, in the order of the source.
    fn needed_symbols(&self) -> Vec<SymbolId> {
        let unit = self.source.unit;
        let mut definers: FxHashMap<Name, SymbolId> = FxHashMap::default();
        let mut pending = Vec::new();
        for (id, symbol) in unit.symbols.iter() {
            if matches!(symbol.definition, Definition::None) {
                continue;
            }
            let attributes = &symbol.attributes;
            if matches!(symbol.linkage, Linkage::External | Linkage::Common)
                || attributes.flags.intersects(SymbolFlags::USED | SymbolFlags::RETAIN)
                || attributes.constructor.or(attributes.destructor).is_some()
            {
                pending.push(id);
            } else if symbol.linkage == Linkage::Internal {
                definers.insert(symbol.link_name, id);
            }
        }
        let mut needed = IdSet::with_capacity(unit.symbols.len());
        while let Some(id) = pending.pop() {
            if !needed.insert(id) {
                continue;
            }
            let symbol = &unit[id];
            match &symbol.definition {
                Definition::None => pending.extend(definers.get(&symbol.link_name)),
                Definition::Alias(other) | Definition::Indirect(other) => pending.push(*other),
                Definition::Function(_) if !self.keeps_body(id) => continue,
                Definition::Function(_) => {}
                Definition::Object(data) => {
                    pending.extend(data.relocations.iter().filter_map(
                        |it| match it.address.base {
                            Base::Symbol(symbol) => Some(symbol),
                            Base::String(_) => None,
                            Base::Label(it) | Base::LabelDifference(it, _) => {
                                Some(unit[it].function)
                            }
                        },
                    ));
                    continue;
                }
            }
            pending.extend(self.referenced_symbols(symbol));
        }
        let mut needed: Vec<_> = needed.iter().collect();
        needed.sort_by_key(|&id| body_of(&unit[id]).map(|body| body.block));
        needed
    }

    fn referenced_symbols(&self, symbol: &Symbol) -> impl Iterator<Item = SymbolId> + use<'a> {
        self.source.unit[symbol.references].iter().filter_map(|&reference| match reference {
            Reference::Symbol(symbol) => Some(symbol),
            Reference::String(_) => None,
        })
    }

    fn has_inline_copy(symbol: &Symbol) -> bool {
        symbol.linkage == Linkage::InlineOnly
            && symbol.attributes.flags.contains(SymbolFlags::ALWAYS_INLINE)
    }

    /// An inline definition is of no use unless it will be inlined. One that calls its own name
    /// under another spelling means the external definition, and would seem to call itself.
    fn keeps_body(&self, id: SymbolId) -> bool {
        let unit = self.source.unit;
        let symbol = &unit[id];
        let is_namesake =
            |other: SymbolId| other != id && unit[other].link_name == symbol.link_name;
        symbol.linkage != Linkage::InlineOnly
            || Self::has_inline_copy(symbol)
            || self.source.options.optimizes && !self.referenced_symbols(symbol).any(is_namesake)
    }

    fn defines_name(&self, id: SymbolId) -> bool {
        let symbol = &self.source.unit[id];
        !matches!(symbol.definition, Definition::None)
            && self.keeps_body(id)
            && !Self::has_inline_copy(symbol)
    }

    fn add_inline_copy(&mut self, id: SymbolId) -> Result<(), Fault> {
        let symbol = &self.source.unit[id];
        let name = [&self.source.names[symbol.link_name], b".inline"].concat();
        let copy = self.global(symbol, &name, Linkage::Internal, true)?;
        let copy = self.module.globals.push(copy);
        self.globals.inline_copies.insert(id, copy);
        self.globals.functions.push((id, copy));
        Ok(())
    }

    fn copy_called_kernels(&mut self, needed: &[SymbolId]) -> Result<(), Fault> {
        let unit = self.source.unit;
        for &caller in needed.iter().filter(|_| self.source.language.is_opencl()) {
            for id in self.referenced_symbols(&unit[caller]) {
                let is_kernel = unit[id].attributes.flags.contains(SymbolFlags::KERNEL);
                if is_kernel
                    && body_of(&unit[id]).is_some()
                    && !self.globals.inline_copies.contains_key(&id)
                {
                    self.add_inline_copy(id)?;
                }
            }
        }
        Ok(())
    }

    /// Makes the function `global` one that a host can start.
    fn make_kernel(&mut self, id: SymbolId, global: GlobalId) {
        let Some(mut signature) = self.module.signature_of(global).cloned() else { return };
        self.source.make_kernel(self.module, id, &mut signature);
        let signature = self.module.signatures.intern(signature);
        let kernel = &mut self.module.globals[global];
        kernel.kind = GlobalKind::Function(FunctionDecl { signature, has_body: true });
        self.globals.kernel_notes.insert(global, self.source.kernel_notes(self.module, id));
    }

    fn declare_symbol(&mut self, id: SymbolId) -> Result<(), Fault> {
        let Source { unit, names, .. } = self.source;
        let symbol = &unit[id];
        let (name, is_defined) = (&names[symbol.link_name], self.defines_name(id));
        if Self::has_inline_copy(symbol) && body_of(symbol).is_some() {
            self.add_inline_copy(id)?;
        }
        let global = if symbol.linkage == Linkage::None {
            let name = [&names[symbol.name], format!(".{}", self.module.globals.len()).as_bytes()]
                .concat();
            let global = self.global(symbol, &name, Linkage::None, is_defined)?;
            self.module.globals.push(global)
        } else if let Some(&known) = self.by_name.get(name) {
            if is_defined && symbol.linkage != Linkage::InlineOnly {
                let message =
                    format!("the symbol '{}' is defined twice", names.show(symbol.link_name));
                return Err(Fault { span: symbol.span, message });
            }
            let linkage = &mut self.module.globals[known].linkage;
            if *linkage == ir::Linkage::ExternWeak
                && !symbol.attributes.flags.contains(SymbolFlags::WEAK)
            {
                *linkage = ir::Linkage::External;
            }
            self.globals.symbols[id] = Some(known);
            return Ok(());
        } else {
            let global = self.global(symbol, name, symbol.linkage, is_defined)?;
            *self.by_name.entry(name).or_insert(self.module.globals.push(global))
        };
        self.globals.symbols[id] = Some(global);
        if is_defined && body_of(symbol).is_some() {
            self.globals.functions.push((id, global));
            if symbol.attributes.flags.contains(SymbolFlags::KERNEL) {
                self.make_kernel(id, global);
            }
        }
        Ok(())
    }

    /// The global for a symbol, without what refers to other globals.
    fn global(
        &self,
        symbol: &Symbol,
        name: &[u8],
        linkage: Linkage,
        is_defined: bool,
    ) -> Result<Global, Fault> {
        let Source { unit, names, options, .. } = self.source;
        let (types, attributes) = (&unit.types, &symbol.attributes);
        let mut align = attributes.align;
        let kind = if types.function(symbol.ty).is_some() {
            let body = body_of(symbol).filter(|_| is_defined);
            let signature = self.source.function_signature(self.module, symbol, body)?;
            let signature = self.module.signatures.intern(signature);
            if body.is_some() && options.function_align > 1 {
                align = align.max(Align::from_bytes(options.function_align));
            }
            GlobalKind::Function(FunctionDecl { signature, has_body: body.is_some() })
        } else {
            // Only x86-64's ABI has other objects align their arrays alike.
            let must_agree = types.arch != Arch::X86_64
                && (linkage == Linkage::Common
                    || attributes.section.is_some()
                    || attributes.flags.contains(SymbolFlags::WEAK));
            let (size, natural) = match &symbol.definition {
                Definition::Object(data) if must_agree => (data.size, types.align(symbol.ty)),
                Definition::Object(data) => (data.size, variable_align(types, symbol.ty, None)),
                _ => (types.size(symbol.ty), types.align(symbol.ty)),
            };
            align.get_or_insert(natural);
            let element = types.innermost_element(symbol.ty);
            let is_constant = element.is_const() && !element.is_volatile();
            variable(self.storage_type(symbol.ty, size), is_constant && linkage != Linkage::Common)
        };

        let is_variable = matches!(kind, GlobalKind::Variable(_));
        let address_space =
            if is_variable { types.address_type(symbol.ty).address_space() } else { 0 };
        let mut global = Global { align, address_space, ..Global::new(name, kind) };
        let is_weak = attributes.flags.contains(SymbolFlags::WEAK);
        global.linkage = match linkage {
            _ if !is_defined && is_weak => ir::Linkage::ExternWeak,
            _ if !is_defined => ir::Linkage::External,
            Linkage::Internal | Linkage::None => ir::Linkage::Internal,
            Linkage::InlineOnly => ir::Linkage::AvailableExternally,
            _ if is_weak => ir::Linkage::Weak,
            Linkage::Common => ir::Linkage::Common,
            Linkage::External => ir::Linkage::External,
        };
        let is_emitted = is_defined && linkage != Linkage::InlineOnly;
        if !global.linkage.is_local() {
            let general = if is_emitted { options.visibility } else { Visibility::Default };
            global.visibility = attributes.visibility.unwrap_or(general);
        }
        global.dso_local = match options.relocation_model {
            _ if global.linkage == ir::Linkage::ExternWeak => false,
            _ if global.linkage.is_local() || global.visibility != Visibility::Default => true,
            _ if matches!(symbol.definition, Definition::Indirect(_)) => false,
            RelocationModel::Pic => false,
            RelocationModel::Pie => is_emitted,
            RelocationModel::Static => {
                is_emitted || !symbol.is_thread_local && options.binds_lazily
            }
        };
        global.thread_local =
            symbol.is_thread_local.then(|| attributes.tls_model.unwrap_or(options.tls_model));
        if is_emitted {
            global.section = attributes.section.map(|section| names[section].into());
            if attributes.flags.contains(SymbolFlags::RETAIN) {
                global.retention = Retention::Linker;
            } else if attributes.flags.contains(SymbolFlags::USED) {
                global.retention = Retention::Compiler;
            }
        }
        Ok(global)
    }

    /// A type of the right size, which shows scalars and arrays of them for what they are.
    fn storage_type(&self, ty: Type, size: u64) -> IrType {
        let (types, ir_types) = (&self.source.unit.types, &self.module.types);
        let element = types.memory_type(types.innermost_element(ty));
        let stride = ir_types.alloc_size(element);
        match size.checked_div(stride).filter(|count| count * stride == size) {
            Some(1) if !types.is_array(ty) => element,
            Some(count) if let Some(array) = ir_types.array(element, count) => array,
            _ => bytes(self.module, size),
        }
    }

    /// Completes a symbol's global, now that all that it can refer to has one.
    fn fill(&mut self, id: SymbolId) {
        let symbol = &self.source.unit[id];
        let global = self.globals.symbol(id);
        match &symbol.definition {
            Definition::None => {}
            Definition::Function(_) if !self.keeps_body(id) => {}
            Definition::Function(body) => self.prepare_body(symbol, body, global),
            Definition::Object(data) => self.initialize(global, data),
            &Definition::Alias(other) | &Definition::Indirect(other) => {
                let target = self.globals.symbol(other);
                let global = &mut self.module.globals[global];
                let value_type = match &global.kind {
                    GlobalKind::Function(function) => ValueType::Function(function.signature),
                    _ => ValueType::Data(global.as_variable().map_or(IrType::I8, |it| it.ty)),
                };
                global.align = None;
                global.kind = match (&symbol.definition, value_type) {
                    (Definition::Indirect(_), ValueType::Function(signature)) => {
                        GlobalKind::IFunc { signature, resolver: target }
                    }
                    _ => GlobalKind::Alias { value_type, target, offset: 0 },
                };
            }
        }
    }

    fn prepare_body(&mut self, symbol: &Symbol, body: &Body, function: GlobalId) {
        let unit = self.source.unit;
        for &reference in &unit[symbol.references] {
            if let Reference::String(string) = reference {
                self.string(string);
            }
        }
        let is_strict = body.has_strict_floats || self.source.language.has_rounding_modes;
        for local in body.locals.clone().map(LocalId) {
            self.prepare_initializer(local, is_strict);
        }
        let entry =
            |priority: u16| Structor { priority: priority.into(), function, associated: None };
        self.module.constructors.extend(symbol.attributes.constructor.map(entry));
        self.module.destructors.extend(symbol.attributes.destructor.map(entry));
    }

    /// Makes the constants that a local is initialized from.
    fn prepare_initializer(&mut self, local: LocalId, is_strict: bool) {
        let unit = self.source.unit;
        let Some(initializer @ Initializer::Parts(parts)) = unit[local].initializer else { return };
        let (ty, size) = (unit[local].ty, unit.types.size(unit[local].ty));
        let may_round = |value: ExprId| {
            unit.types.is_float(unit.types.scalar_of(unit[value].ty))
                && eval::literal(unit, value).is_none()
        };
        // A sparse array is better cleared first than copied.
        if parts.len() >= MIN_PARTS_FOR_IMAGE
            && !(is_strict && unit[parts].iter().any(|part| may_round(part.value)))
            && unit.types.nonzero_nulls(ty).is_empty()
            && size / 64 <= parts.len() as u64
            && let Some(data) = eval::data(unit, ty, initializer)
            && data.relocations.iter().all(|it| match it.address.base {
                Base::Symbol(symbol) => self.globals.symbols[symbol].is_some(),
                _ => true,
            })
        {
            let align = variable_align(&unit.types, ty, None);
            let image = self.private_constant(".image", self.storage_type(ty, data.size), align);
            self.initialize(image, &data);
            self.globals.images.insert(local, image);
            return;
        }
        for part in &unit[parts] {
            if let ExprKind::String(string) = unit[part.value].kind {
                self.string(string);
            }
        }
    }

    fn private_constant(&mut self, prefix: &str, ty: IrType, align: Align) -> GlobalId {
        let name = format!("{prefix}.{}", self.module.globals.len());
        let types = &self.source.unit.types;
        let space = if self.source.language.is_opencl() { Space::Constant } else { Space::Private };
        self.module.globals.push(Global {
            linkage: ir::Linkage::Private,
            dso_local: true,
            unnamed_addr: UnnamedAddr::Global,
            address_space: types.pointer_into(space).address_space(),
            align: Some(align),
            ..Global::new(name.as_bytes(), variable(ty, true))
        })
    }

    fn string(&mut self, id: StringId) -> GlobalId {
        let unit = self.source.unit;
        let (contents, ty) = (&unit[unit[id].bytes], unit[id].ty);
        let key = (contents, unit.types.align(ty));
        let global = self.by_contents.get(&key).copied().unwrap_or_else(|| {
            let size = contents.len() as u64;
            let global = self.private_constant(".str", self.storage_type(ty, size), key.1);
            self.initialize(
                global,
                &Data { size, bytes: contents.into(), relocations: Vec::new() },
            );
            *self.by_contents.entry(key).or_insert(global)
        });
        *self.globals.strings[id].insert(global)
    }

    fn initialize(&mut self, global: GlobalId, data: &Data) {
        let unit = self.source.unit;
        let block = |globals: &Globals, label| {
            let (function, label) = globals.label(unit, label);
            RelocationTarget::Block(function, label)
        };
        let relocations = data.relocations.iter().map(|relocation| {
            let (target, relative_to) = match relocation.address.base {
                Base::Symbol(it) => (RelocationTarget::Global(self.globals.symbol(it)), None),
                Base::String(it) => (RelocationTarget::Global(self.string(it)), None),
                Base::Label(it) => (block(&self.globals, it), None),
                Base::LabelDifference(first, second) => {
                    (block(&self.globals, first), Some(block(&self.globals, second)))
                }
            };
            let (offset, size, addend) =
                (relocation.offset, relocation.size, relocation.address.offset);
            ir::Relocation { offset, size, target, addend, relative_to }
        });
        let relocations = relocations.collect();
        // OpenCL C allows a `local` variable no initializer, and does not make it zero.
        let is_undefined = self.module.globals[global].address_space == ir::target::space::LOCAL;
        let data = ir::Data { relocations, bytes: data.bytes.clone(), is_undefined };
        if let GlobalKind::Variable(variable) = &mut self.module.globals[global].kind {
            variable.initializer = Some(data);
        }
    }

    /// Adds what no declaration asks for.
    fn add_support(&mut self) {
        let Source { unit, options, language, .. } = self.source;
        for &(span, text) in &unit.file_asm {
            // A line marker tells the assembler where the text is from.
            let origin = self.source.origin(span);
            let name = String::from_utf8_lossy(&origin.file).replace(['"', '\\', '\n'], "?");
            self.module.assembly.extend(format!("# {} \"{name}\"\n", origin.line).bytes());
            self.module.assembly.extend(&unit[text]);
            self.module.assembly.push(b'\n');
        }
        if let Some(name) = &options.trap_function {
            self.globals.trap_function = Some(self.run_time_function(name));
        }
        if language.is_opencl() && !language.opencl.has_exact_division {
            let notes = |ulps: f32| {
                self.module
                    .notes
                    .intern(Notes { accuracy: Some(ulps.to_bits()), ..Notes::default() })
            };
            self.globals.accuracies = Some([2.5, 3.0].map(notes));
        }
        if options.has_exceptions {
            self.globals.personality = Some(self.run_time_function("__gcc_personality_v0"));
        }
        if options.optimizes && language.dialect.year >= 2011 {
            self.globals.finite_loop = self.loop_notes("llvm.loop.mustprogress");
        }
        if options.optimizes && language.is_opencl() {
            self.globals.unrolled_loop = self.loop_notes("llvm.loop.unroll.enable");
            self.globals.rolled_loop = self.loop_notes("llvm.loop.unroll.disable");
        }
    }

    fn loop_notes(&mut self, hint: &str) -> NotesId {
        let nodes = &mut self.module.metadata.nodes;
        let name = nodes.push(MetadataNode::String(hint.as_bytes().into()));
        let hint =
            nodes.push(MetadataNode::Tuple { distinct: false, operands: [Some(name)].into() });
        let operands = [Some(MetadataId(hint.0 + 1)), Some(hint)].into();
        let loop_hints = Some(nodes.push(MetadataNode::Tuple { distinct: true, operands }));
        self.module.notes.intern(Notes { loop_hints, ..Notes::default() })
    }

    fn run_time_function(&mut self, name: &str) -> GlobalId {
        self.by_name.get(name.as_bytes()).copied().unwrap_or_else(|| {
            let mut signature = Signature::default();
            signature.attrs.flags = FnFlags::NOUNWIND;
            let signature = self.module.signatures.intern(signature);
            let kind = GlobalKind::Function(FunctionDecl { signature, has_body: false });
            self.module.globals.push(Global::new(name.as_bytes(), kind))
        })
    }
}

fn variable(ty: IrType, constant: bool) -> GlobalKind {
    let (initializer, debug) = (None, Vec::new());
    GlobalKind::Variable(Variable {
        ty,
        initializer,
        constant,
        externally_initialized: false,
        debug,
    })
}
