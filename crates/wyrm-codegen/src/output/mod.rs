//! Joins the compiled functions and the module's data into one object file or assembly file.

mod sections;

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use wyrm_assembler::Machine;
use wyrm_ir::target::{Arch, space};
use wyrm_ir::{
    Data, Global, GlobalId, GlobalKind, Id, IdVec, Linkage, Module, RelocationTarget, Retention,
    Structor, ValueType, Variable, Visibility,
};
use wyrm_object::{
    Architecture, Binding, Chunk, FinishedChunk, FixupKind, Format, Label, Object, Section,
    SectionKind, Symbol, SymbolId, SymbolKind,
};

use crate::context::{Error, Options};
use crate::pipeline::{CompiledFunction, Target};
use crate::symbols::{Extra, Symbols};

/// The priority of a constructor that names none.
const DEFAULT_PRIORITY: u32 = 65535;

/// `functions` holds every function that the module emits, in module order.
pub fn write_object<T: Target>(
    module: &Module,
    functions: Vec<(GlobalId, CompiledFunction)>,
    options: &Options,
) -> Result<Vec<u8>, Error> {
    let mut writer = ObjectWriter::new(module, options, T::ARCHITECTURE);
    if options.format == Format::Assembly {
        writer.object.set_text_style(T::text_style(module, options));
    } else {
        writer.object.identify(T::assembler(module.target.features).identity());
    }
    writer.define_all(functions)?;
    if let bits @ 1.. = flow_property(module) {
        writer.add_property(T::FLOW_PROPERTY, bits)?;
    }
    Ok(writer.object.finish()?)
}

/// The protections of control flow that the object is marked with. AArch64's guarded control stack
/// asks only that returns match calls, as they always do.
fn flow_property(module: &Module) -> u32 {
    const GUARDED_CONTROL_STACK: u32 = 4;
    let flag = module.metadata.module_flag("guarded-control-stack").and_then(|it| it.as_u64());
    let is_guarded = module.target.arch == Arch::AArch64 && flag.is_some_and(|it| it != 0);
    u32::from(module.flow_protection.bits()) | if is_guarded { GUARDED_CONTROL_STACK } else { 0 }
}

/// The name that the linker knows a global by.
pub fn symbol_name(id: GlobalId, global: &Global) -> Cow<'_, [u8]> {
    match &global.name[..] {
        [] => format!("__unnamed_{}", id.index()).into_bytes().into(),
        // A leading byte 1 asks for no mangling, which ELF has none of anyway.
        [1, name @ ..] | name => name.into(),
    }
}

fn symbol(id: GlobalId, global: &Global) -> Symbol<'_> {
    let binding = match global.linkage {
        Linkage::Private => Binding::Private,
        Linkage::Internal => Binding::Local,
        Linkage::External | Linkage::AvailableExternally | Linkage::Common => Binding::Global,
        _ => Binding::Weak,
    };
    let kind = match global.kind {
        _ if global.thread_local.is_some() => SymbolKind::ThreadLocal,
        _ if !global.is_emitted() => SymbolKind::Unknown,
        GlobalKind::Function(_) | GlobalKind::Alias { value_type: ValueType::Function(_), .. } => {
            SymbolKind::Function
        }
        GlobalKind::IFunc { .. } => SymbolKind::IndirectFunction,
        _ => SymbolKind::Data,
    };
    let visibility = match global.visibility {
        Visibility::Default => wyrm_object::Visibility::Default,
        Visibility::Hidden => wyrm_object::Visibility::Hidden,
        Visibility::Protected => wyrm_object::Visibility::Protected,
    };
    Symbol { visibility, ..Symbol::new(symbol_name(id, global), binding, kind) }
}

/// An object that has a symbol for each of a module's globals, with the same number.
pub struct ObjectWriter<'a> {
    module: &'a Module,
    options: &'a Options<'a>,
    architecture: Architecture,
    pub object: Object<'a>,
    extras: FxHashMap<Extra, SymbolId>,
    /// The globals by name. It is filled when first needed.
    names: FxHashMap<Cow<'a, [u8]>, GlobalId>,
    label_counts: IdVec<GlobalId, u32>,
    /// The size of each function.
    sizes: IdVec<GlobalId, u64>,
}

impl<'a> ObjectWriter<'a> {
    pub fn new(module: &'a Module, options: &'a Options, architecture: Architecture) -> Self {
        // Its folder would make the object depend on where it was built.
        let file_name =
            module.source_filename.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let mut object = Object::new(architecture, options.format, file_name);
        let is_kernel = |id| module.signature_of(id).is_some_and(|it| it.convention.is_kernel());
        for (id, global) in module.globals.iter() {
            let mut symbol = symbol(id, global);
            // AMDGPU's objects are always linked as shared ones, in which a default symbol could be
            // replaced, and so cannot be reached directly.
            if architecture == Architecture::Amdgpu
                && (global.dso_local || is_kernel(id))
                && !global.linkage.is_local()
                && global.visibility == Visibility::Default
            {
                symbol.visibility = wyrm_object::Visibility::Protected;
            }
            let symbol = object.declare(symbol);
            if global.retention == Retention::Linker && !global.is_emitted() {
                object.require(symbol);
            }
        }
        let (extras, names, label_counts) = Default::default();
        let sizes = IdVec::filled(0, module.globals.len());
        Self { module, options, architecture, object, extras, names, label_counts, sizes }
    }

    /// Adds the functions, which come in module order, and all of the module's data.
    pub fn define_all(
        &mut self,
        functions: impl IntoIterator<Item = (GlobalId, CompiledFunction)>,
    ) -> Result<(), Error> {
        let Self { module, options, architecture, .. } = *self;
        let (mut described, mut marked) = (Vec::new(), FxHashSet::default());
        for (id, CompiledFunction { chunk, symbols, label_count, debug }) in functions {
            described.extend(debug.map(|debug| *debug));
            let chunk = self.link(chunk, symbols)?;
            *self.label_counts.entry(id) = label_count;
            self.sizes[id] = chunk.size();
            let section = sections::of_function(module, id, options);
            if architecture == Architecture::AArch64
                && options.format == Format::Elf
                && marked.insert((section.name.clone(), section.comdat.clone(), section.unique))
            {
                // This mapping symbol says that a section starts with code.
                let mark = self.object.declare(Symbol::new(
                    &b"$x"[..],
                    Binding::Local,
                    SymbolKind::Unknown,
                ));
                self.object.define_alias(mark, Symbols::global(id), 0, 0);
            }
            self.object.define(Symbols::global(id), section, chunk);
        }
        // The local memory of a GPU exists only while a kernel runs.
        let is_local =
            |global: &Global| module.target.arch.is_gpu() && global.address_space == space::LOCAL;
        for (id, global) in module.globals.iter().filter(|(_, it)| it.is_emitted() && !is_local(it))
        {
            self.define_data(id, global)?;
        }
        self.add_structors(&module.constructors, SectionKind::InitArray)?;
        self.add_structors(&module.destructors, SectionKind::FiniArray)?;
        if let Some(sources) = options.sources {
            let new_chunk = || Chunk::new(architecture, options.format);
            wyrm_dwarf::write(module, sources, &described, &mut self.object, &new_chunk)?;
        }
        Ok(())
    }

    fn new_chunk(&self) -> Chunk {
        Chunk::new(self.architecture, self.options.format)
    }

    /// Gives the chunk's own symbols their numbers in the object.
    fn link(&mut self, mut chunk: FinishedChunk, symbols: Symbols) -> Result<FinishedChunk, Error> {
        let extras = symbols.into_extras();
        if !extras.is_empty() {
            let ids: Vec<SymbolId> =
                extras.into_iter().map(|extra| self.extra(extra)).collect::<Result<_, _>>()?;
            let first = self.module.globals.len();
            chunk.map_symbols(|id| {
                (id.0 as usize).checked_sub(first).map_or(id, |index| ids[index])
            });
        }
        Ok(chunk)
    }

    fn extra(&mut self, extra: Extra) -> Result<SymbolId, Error> {
        if let Some(&known) = self.extras.get(&extra) {
            return Ok(known);
        }
        let id = match extra {
            Extra::Named(ref name) => self.named(name),
            Extra::Pointer(global) => {
                let name = format!("pointer{}", self.extras.len()).into_bytes();
                let id = self.object.declare(Symbol::new(name, Binding::Private, SymbolKind::Data));
                let mut chunk = self.new_chunk();
                chunk.align(8);
                chunk.address(FixupKind::Absolute64, Symbols::global(global), 0);
                self.object.define(
                    id,
                    Section::standard(SectionKind::ReadOnlyAfterRelocation),
                    chunk.finish()?,
                );
                id
            }
            Extra::Constant { bits, size } => {
                let name = format!("CPI{}", self.extras.len()).into_bytes();
                let id = self.object.declare(Symbol::new(name, Binding::Private, SymbolKind::Data));
                let mut chunk = self.new_chunk();
                chunk.align(size.into());
                chunk.bytes(&bits.to_le_bytes()[..size.into()]);
                let section = Section::standard(SectionKind::Constants(size));
                self.object.define(id, section, chunk.finish()?);
                id
            }
        };
        self.extras.insert(extra, id);
        Ok(id)
    }

    fn named(&mut self, name: &[u8]) -> SymbolId {
        if self.names.is_empty() {
            let named = self.module.globals.iter().filter(|(_, global)| {
                global.linkage != Linkage::Private && !matches!(global.kind, GlobalKind::Removed)
            });
            self.names.extend(named.map(|(id, global)| (symbol_name(id, global), id)));
        }
        match self.names.get(name) {
            Some(&global) => Symbols::global(global),
            None => self.object.declare(Symbol::new(
                name.to_vec(),
                Binding::Global,
                SymbolKind::Unknown,
            )),
        }
    }

    fn define_data(&mut self, id: GlobalId, global: &Global) -> Result<(), Error> {
        let (symbol, types) = (Symbols::global(id), &self.module.types);
        match global.kind {
            GlobalKind::Variable(ref variable @ Variable { initializer: Some(ref data), .. }) => {
                let size = types.alloc_size(variable.ty);
                let align = sections::alignment(self.module, global, variable);
                if global.linkage == Linkage::Common && global.thread_local.is_none() {
                    self.object.define_common(symbol, size.max(1), align.bytes());
                    return Ok(());
                }
                let mut chunk = self.new_chunk();
                chunk.align(align.bytes());
                self.write_data(&mut chunk, data, size);
                let section = sections::of_variable(self.module, id, variable, data, self.options);
                self.object.define(symbol, section, chunk.finish()?);
            }
            GlobalKind::Alias { value_type, target, offset } => {
                let size = match value_type {
                    ValueType::Data(ty) => types.alloc_size(ty),
                    ValueType::Function(_) => self.sizes[target],
                };
                self.object.define_alias(symbol, Symbols::global(target), offset, size);
            }
            GlobalKind::IFunc { resolver, .. } => {
                self.object.define_alias(
                    symbol,
                    Symbols::global(resolver),
                    0,
                    self.sizes[resolver],
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn write_data(&self, chunk: &mut Chunk, data: &Data, size: u64) {
        let write_plain = |chunk: &mut Chunk, start: u64, end: u64| {
            let stored = data.bytes.get(start as usize..(end as usize).min(data.bytes.len()));
            let stored = stored.filter(|bytes| bytes.iter().any(|&byte| byte != 0)).unwrap_or(&[]);
            if !stored.is_empty() {
                chunk.bytes(stored);
            }
            chunk.zeros(end - start - stored.len() as u64);
        };
        let mut written = 0;
        for relocation in &data.relocations {
            write_plain(chunk, written, relocation.offset);
            let (size, target) = (relocation.size.into(), self.target(relocation.target));
            match relocation.relative_to {
                Some(minus) => {
                    chunk.difference(size, target, self.target(minus), relocation.addend)
                }
                None => chunk.address(FixupKind::absolute(size), target, relocation.addend),
            }
            written = relocation.offset + size as u64;
        }
        // Distinct objects have distinct addresses, even empty ones.
        write_plain(chunk, written, size.max(1));
    }

    fn target(&self, target: RelocationTarget) -> wyrm_object::Target {
        let symbol = Symbols::global(target.global());
        match target {
            RelocationTarget::Block(function, label)
                if self.label_counts.get(function).is_some_and(|&count| label.0 < count) =>
            {
                wyrm_object::Target::LabelIn(symbol, Label(label.0))
            }
            // The address of a block that was removed need only be some address.
            _ => symbol.into(),
        }
    }

    /// Tells the linker of a property, which the program has if all its objects do.
    fn add_property(&mut self, kind: u32, bits: u32) -> Result<(), Error> {
        const NT_GNU_PROPERTY_TYPE_0: u32 = 5;
        let (name, property) = (u32::from_le_bytes(*b"GNU\0"), [kind, 4, bits, 0]);
        let header = [4, size_of_val(&property) as u32, NT_GNU_PROPERTY_TYPE_0, name];
        let mut chunk = self.new_chunk();
        chunk.align(8);
        header.iter().chain(&property).for_each(|word| chunk.bytes(&word.to_le_bytes()));
        self.object
            .append(Section::with_suffix(SectionKind::Note, b"gnu.property"), chunk.finish()?);
        Ok(())
    }

    fn add_structors(&mut self, structors: &[Structor], kind: SectionKind) -> Result<(), Error> {
        for structor in structors {
            let associated = structor.associated.map(|id| &self.module.globals[id]);
            if associated.is_some_and(|global| !global.is_emitted()) {
                continue;
            }
            let mut section = match structor.priority {
                DEFAULT_PRIORITY => Section::standard(kind),
                priority => Section::with_suffix(kind, priority.to_string().as_bytes()),
            };
            section.comdat = associated.and_then(|global| sections::group(self.module, global));
            let mut chunk = self.new_chunk();
            chunk.align(8);
            chunk.address(FixupKind::Absolute64, Symbols::global(structor.function), 0);
            self.object.append(section, chunk.finish()?);
        }
        Ok(())
    }
}
