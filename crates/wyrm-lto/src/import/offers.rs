//! Sums a module up: its symbols, and optimized copies of what others may want to inline.
//!
//! A copy may use a `static` function or variable, so each of those gets a hidden alias with a name that
//! is unique in the link. Nothing is renamed or duplicated, and every address stays what it was.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use wyrm_ir::{
    FnFlags, Function, Global, GlobalId, GlobalKind, Id, IdSet, IdVec, Linkage, Module, Program,
    Retention, ValueType, Visibility,
};
use wyrm_opt::OptLevel;

use super::transplant::{Names, Transplant, declaration_of, has_debug_info};
use crate::assembly;
use crate::cache::Digest;
use crate::link::symbols::{Role, Symbol, name_of};

/// The most instructions, before optimization and with the callees that may be inlined, in a function
/// that is tried as an offer, and in one that is brought along to be inlined into an offer.
const MAX_OFFER_WEIGHT: usize = 240;
const MAX_HELPER_WEIGHT: usize = 160;
/// Calls that are nested more deeply than this are taken not to be inlined.
const MAX_DEPTH: usize = 12;
const MAX_CONSTANT_BYTES: u64 = 64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Summary<'a> {
    #[serde(borrow)]
    pub symbols: Vec<Symbol<'a>>,
    pub offers: Vec<Offer<'a>>,
    /// The globals that offers use and the module could otherwise drop or keep to itself.
    pub exports: Vec<u32>,
    /// Bitcode that defines each offer.
    pub bodies: &'a [u8],
    /// Code moves only between modules in which this is the same.
    pub machine: Digest,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Offer<'a> {
    pub name: &'a [u8],
    pub is_function: bool,
    /// The dynamic linker cannot put another definition in its place.
    pub is_bound: bool,
    /// The symbols that it uses, apart from aliases.
    #[serde(borrow)]
    pub needs: Vec<&'a [u8]>,
}

/// An encoded [`Summary`] of a module that has these `symbols`.
pub fn summarize(program: &Program, symbols: Vec<Symbol>, level: OptLevel) -> Vec<u8> {
    let module = &program.module;
    let machine = Digest::of(&(
        module.target.arch as u8,
        module.target.features.bits(),
        module.types.max_int_align().bytes(),
        module.flow_protection.bits(),
    ));
    let mut summary = Summary { symbols, machine, ..Summary::default() };
    let Some(aliases) = Aliases::new(&summary.symbols).filter(|_| level != OptLevel::O0) else {
        return crate::cache::encode(&summary);
    };
    let (mut copies, origins) = copy_candidates(program, &aliases);
    let is_promising = wyrm_opt::prepare_for_export(&mut copies, level);
    // A function that is only available here may have no definition anywhere.
    let is_real = |id| module.globals[origins[id]].linkage != Linkage::AvailableExternally;
    for id in copies.module.globals.ids() {
        let global = &mut copies.module.globals[id];
        let is_offered = global.linkage == Linkage::WeakOdr
            && copies.bodies[id]
                .as_ref()
                .is_none_or(|f| is_promising.contains(id) && f.referenced_globals().all(is_real));
        if !is_offered {
            (*global, copies.bodies[id]) = (declaration_of(global), None);
        }
    }
    wyrm_opt::drop_dead_globals(&mut copies);
    for (id, copy) in
        copies.module.globals.iter().filter(|(_, it)| !matches!(it.kind, GlobalKind::Removed))
    {
        let original = &module.globals[origins[id]];
        if original.is_emitted() && original.is_discardable() || original.linkage.is_local() {
            summary.exports.push(origins[id].0);
        }
        if let Some(name) = name_of(original).filter(|_| !copy.is_declaration()) {
            let used = copies.bodies[id].iter().flat_map(|f| f.referenced_globals());
            let needs = used.filter_map(|id| name_of(&module.globals[origins[id]])).collect();
            summary.offers.push(Offer {
                name,
                is_function: copies.bodies[id].is_some(),
                is_bound: original.dso_local,
                needs,
            });
        }
    }
    let bodies =
        if summary.offers.is_empty() { Vec::new() } else { wyrm_llvm::write_bitcode(&copies) };
    crate::cache::encode(&Summary { bodies: &bodies, ..summary })
}

/// Makes what a module's offers use available to the modules that take them.
pub fn export(program: &mut Program, summary: &Summary) {
    let Some(aliases) = Aliases::new(&summary.symbols) else { return };
    for target in summary.exports.iter().map(|&index| GlobalId(index)) {
        let global = &mut program.module.globals[target];
        if !global.linkage.is_local() {
            global.retention = global.retention.max(Retention::Compiler);
            continue;
        }
        let declared = aliases.declaration(&program.module, target);
        let value_type = match &declared.kind {
            GlobalKind::Function(function) => ValueType::Function(function.signature),
            GlobalKind::Variable(variable) => ValueType::Data(variable.ty),
            _ => continue,
        };
        program.add_global(Global {
            kind: GlobalKind::Alias { value_type, target, offset: 0 },
            align: None,
            ..declared
        });
    }
}

/// Names a module's local globals for the rest of the link.
struct Aliases {
    suffix: u64,
}

impl Aliases {
    /// No two modules of a link define the same strong symbol, and an edit seldom changes the first.
    fn new(symbols: &[Symbol]) -> Option<Self> {
        let first = symbols.iter().filter(|it| it.role == Role::Strong).map(|it| it.name).min()?;
        Some(Self { suffix: Digest::of_bytes(first).short() })
    }

    fn declaration(&self, module: &Module, id: GlobalId) -> Global {
        let global = &module.globals[id];
        let mut declared = declaration_of(global);
        if global.linkage.is_local() {
            let own = if global.name.is_empty() {
                id.index().to_string().into_bytes()
            } else {
                global.name.to_vec()
            };
            declared.name =
                [b"wyrm.", &*own, format!(".{:016x}", self.suffix).as_bytes()].concat().into();
            declared.visibility = Visibility::Hidden;
        }
        declared
    }
}

/// A program in which the candidates for offers are `weak_odr`, which keeps them and keeps facts from
/// being drawn from them, and the global that each of its globals stands for.
fn copy_candidates(program: &Program, aliases: &Aliases) -> (Program, IdVec<GlobalId, GlobalId>) {
    let module = &program.module;
    let mut copies = Module::new(module.target.clone());
    copies.types = wyrm_ir::Types::new(module.types.max_int_align());
    let (mut copies, mut names) = (Program::new(copies), Names::default());
    let declare = |id| aliases.declaration(module, id);
    let mut transplant =
        Transplant::new((program, &declare), (&mut copies, &mut names), has_debug_info(program));
    let mut weights =
        Weights { program, misleading: misleading_names(program), known: FxHashMap::default() };

    let is_public =
        |it: &Global| matches!(it.linkage, Linkage::External | Linkage::WeakOdr) && it.is_emitted();
    let public = module
        .globals
        .iter()
        .filter(|(_, it)| is_public(it) && name_of(it).is_some_and(|name| name != b"main"));
    let mut work: Vec<_> = public.map(|(id, _)| (id, Linkage::WeakOdr)).collect();
    let mut is_copied = IdSet::default();
    let mut next = 0;
    while let Some(&(id, linkage)) = work.get(next) {
        next += 1;
        let limit = if linkage == Linkage::WeakOdr { MAX_OFFER_WEIGHT } else { MAX_HELPER_WEIGHT };
        let source = definition_of(module, id);
        let is_wanted = match &program.bodies[source] {
            Some(_) => weights.of(source, 0) <= limit,
            None => is_small_constant(module, source),
        };
        if is_wanted && !module.globals[id].linkage.is_interposable() && is_copied.insert(id) {
            transplant.define(id, source, linkage);
            let used = program.bodies[source].iter().flat_map(|f| f.referenced_globals());
            work.extend(used.map(|id| (id, Linkage::AvailableExternally)));
        }
    }
    let origins = transplant.origins();
    (copies, origins)
}

/// What an alias is another name for, as a C++ constructor often is.
fn definition_of(module: &Module, id: GlobalId) -> GlobalId {
    match module.globals[id].kind {
        GlobalKind::Alias { target, offset: 0, .. }
            if !module.globals[target].linkage.is_interposable() =>
        {
            target
        }
        _ => id,
    }
}

fn is_small_constant(module: &Module, id: GlobalId) -> bool {
    let global = &module.globals[id];
    global.as_variable().is_some_and(|it| module.types.alloc_size(it.ty) <= MAX_CONSTANT_BYTES)
        && global.constant_data().is_some_and(|data| data.relocations.is_empty())
}

/// The globals that another module would misread: the names of a variable that has several, which it
/// would take for several variables, and the declarations that assembly may have given a meaning.
fn misleading_names(program: &Program) -> IdSet<GlobalId> {
    let (mut names, words) = (IdSet::default(), assembly::words(program));
    for (id, global) in program.module.globals.iter() {
        if !global.is_emitted() && name_of(global).is_some_and(|name| words.contains(name)) {
            names.insert(id);
        }
        if let GlobalKind::Alias { value_type: ValueType::Data(_), target, .. } = global.kind {
            names.insert(id);
            names.insert(target);
        }
    }
    names
}

/// Estimates how much a function comes to once its small callees are inlined.
struct Weights<'a> {
    program: &'a Program,
    misleading: IdSet<GlobalId>,
    known: FxHashMap<GlobalId, usize>,
}

impl Weights<'_> {
    /// `usize::MAX` for what cannot be copied.
    fn of(&mut self, id: GlobalId, depth: usize) -> usize {
        let Some(f) = self.program.bodies[id].as_deref() else { return usize::MAX };
        if let Some(&known) = self.known.get(&id) {
            return known;
        }
        self.known.insert(id, usize::MAX);
        if depth > MAX_DEPTH
            || f.inst_count() > MAX_OFFER_WEIGHT
            || !can_move(&self.program.module, f)
            || f.referenced_globals().any(|it| self.misleading.contains(it))
        {
            return usize::MAX;
        }
        let callees = f.referenced_globals().map(|callee| self.of(callee, depth + 1));
        let weight = f.inst_count() + callees.filter(|&it| it <= MAX_HELPER_WEIGHT).sum::<usize>();
        self.known.insert(id, weight);
        weight
    }
}

/// Whether a body means the same in another module, and may be inlined there.
fn can_move(module: &Module, f: &Function) -> bool {
    let stays = FnFlags::NOINLINE | FnFlags::OPTNONE | FnFlags::NAKED | FnFlags::COLD;
    // The linker may discard a local global together with its comdat.
    let is_reachable = |global: &Global| match global.linkage.is_local() {
        true => global.comdat.is_none() && !matches!(global.kind, GlobalKind::IFunc { .. }),
        false => name_of(global).is_some(),
    };
    !module.signatures[f.signature].attrs.flags.intersects(stays)
        // The text may name any symbol of its own module.
        && f.inline_asms().iter().all(|asm| asm.template.is_empty())
        && f.values().all(|value| f[value].block_address().is_none())
        && f.referenced_globals().all(|id| is_reachable(&module.globals[id]))
}
