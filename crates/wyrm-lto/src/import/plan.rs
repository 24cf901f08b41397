//! Decides what each module takes from the others, and carries that out.
//!
//! A module takes every offer that it names, and what those name in turn. Offers are small and already
//! optimized, so the inliner is left to judge which calls run often enough.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use wyrm_ir::{Global, GlobalKind, IdVec, Linkage, Program, Retention, Type, Variable};

use super::offers::{Offer, Summary};
use super::transplant::{Names, Transplant, declaration_of, has_debug_info, names_of};
use crate::assembly;
use crate::link::inputs::UnitId;
use crate::link::resolve::Resolution;
use crate::link::symbols::{Role, Symbol, name_of};

/// What is added to one module before it is compiled.
#[derive(Default)]
pub struct Plan<'a> {
    /// The names of the offers that it takes from each unit.
    pub imports: BTreeMap<UnitId, Vec<&'a [u8]>>,
    /// The symbols that it must go on naming, so that the linker loads the same members.
    pub kept: Vec<&'a [u8]>,
}

/// The offers that may be taken.
pub struct Market<'a> {
    resolution: &'a Resolution<'a>,
    summaries: &'a IdVec<UnitId, Option<Summary<'a>>>,
    offers: FxHashMap<&'a [u8], (UnitId, &'a Offer<'a>)>,
}

impl<'a> Market<'a> {
    pub fn new(
        resolution: &'a Resolution<'a>,
        summaries: &'a IdVec<UnitId, Option<Summary<'a>>>,
        can_be_interposed: impl Fn(&Offer) -> bool,
    ) -> Self {
        let can_be_named = |name: &&[u8]| {
            let facts = resolution.facts(name);
            facts.owner.is_some() && !facts.is_delicate
        };
        let mut offers = FxHashMap::default();
        for (unit, summary) in summaries.iter() {
            let prevails = |offer: &&Offer| resolution.facts(offer.name).owner == Some(unit);
            let sound = (summary.iter().flat_map(|it| &it.offers).filter(prevails))
                .filter(|offer| !can_be_interposed(offer) && offer.needs.iter().all(can_be_named));
            offers.extend(sound.map(|offer| (offer.name, (unit, offer))));
        }
        Self { resolution, summaries, offers }
    }

    /// `symbols` are the unit's, as the linker would see them.
    pub fn plan(&self, unit: UnitId, symbols: &[Symbol<'a>], optimizes: bool) -> Plan<'a> {
        let machine = |unit| self.summaries[unit].as_ref().map(|it| it.machine);
        let references = symbols.iter().filter(|it| it.role == Role::Reference).map(|it| it.name);
        let mut work: Vec<_> = references.clone().filter(|_| optimizes).collect();
        let (mut imports, mut seen) = (BTreeMap::<_, Vec<_>>::new(), FxHashSet::default());
        while let Some(name) = work.pop() {
            if let Some(&(owner, offer)) = self.offers.get(name)
                && owner != unit
                && machine(owner) == machine(unit)
                && seen.insert(name)
            {
                imports.entry(owner).or_default().push(name);
                work.extend(&offer.needs);
            }
        }
        let loads = |name: &&[u8]| {
            let facts = self.resolution.facts(name);
            facts.is_in_archive || facts.is_delicate
        };
        Plan { imports, kept: references.filter(loads).collect() }
    }
}

/// The [`Summary::bodies`] of a module, read.
pub struct Offers {
    program: Program,
    names: Names,
}

impl Offers {
    pub fn new(program: Program) -> Self {
        Self { names: names_of(&program), program }
    }
}

impl Plan<'_> {
    /// `offers` has those of each unit in `imports`, in order.
    pub fn apply(&self, program: &mut Program, offers: &[&Offers]) {
        let (mut names, keeps_debug_info) = (names_of(program), has_debug_info(program));
        // In this module, such a name means something else than it does in the link.
        let locals = program.module.globals.as_slice().iter().filter(|it| it.linkage.is_local());
        let shadowed: FxHashSet<_> = locals.map(|global| global.name.clone()).collect();
        let assembled = assembly::words(program);
        let is_free = |name| !shadowed.contains(name) && !assembled.contains(name);
        for (wanted, Offers { program: from, names: theirs }) in self.imports.values().zip(offers) {
            let is_visible = |id| name_of(&from.module.globals[id]).is_some_and(is_free);
            let declare = |id| declaration_of(&from.module.globals[id]);
            let mut transplant =
                Transplant::new((from, &declare), (program, &mut names), keeps_debug_info);
            for &id in wanted.iter().filter_map(|&name| theirs.get(name)) {
                if from.bodies[id]
                    .iter()
                    .flat_map(|f| f.referenced_globals())
                    .chain([id])
                    .all(is_visible)
                {
                    transplant.define(id, id, Linkage::AvailableExternally);
                }
            }
        }
        for &name in self.kept.iter().filter(|&&name| !shadowed.contains(name)) {
            let id = names.get(name).copied().unwrap_or_else(|| program.add_global(stand_in(name)));
            program.module.globals[id].retention = Retention::Linker;
        }
    }
}

/// A declaration for a symbol that only the machine code named, such as a library function.
fn stand_in(name: &[u8]) -> Global {
    let variable = Variable {
        ty: Type::I8,
        initializer: None,
        constant: false,
        externally_initialized: false,
        debug: Vec::new(),
    };
    Global::new(name, GlobalKind::Variable(variable))
}
