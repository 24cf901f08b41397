//! Works out which members of archives a link loads, and which definition of each symbol wins.
//!
//! Linkers search archives in two ways. GNU `ld` and gold look at each archive when they come to it,
//! or again with its group. lld and mold remember all of them, and serve a later reference from the
//! first that can. Any of them may be installed as `ld`, so both ways are followed, and only what they
//! agree on counts as known.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use wyrm_ir::{IdSet, IdVec, define_id};

use super::inputs::{InputFile, Inputs, UnitId};
use super::line::Line;
use super::symbols::{Role, Symbol};

define_id! {
    struct NameId = "name";
}

/// All that is known about one symbol.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// The unit whose definition every linker chooses.
    pub owner: Option<UnitId>,
    /// A reference to it from one more place could change what the linker does.
    pub is_delicate: bool,
    /// A reference to it can load a member of an archive.
    pub is_in_archive: bool,
}

pub struct Resolution<'a> {
    names: FxHashMap<&'a [u8], NameId>,
    facts: IdVec<NameId, Facts>,
    /// The units that some linker loads.
    pub loaded: IdSet<UnitId>,
}

type Entries = IdVec<UnitId, Vec<(NameId, Role)>>;

impl<'a> Resolution<'a> {
    /// Fails with the reason if the outcome is not one that this module can foresee.
    pub fn new(
        line: &'a Line,
        inputs: &Inputs,
        symbols: &IdVec<UnitId, Vec<Symbol<'a>>>,
    ) -> Result<Self, String> {
        let mut names = FxHashMap::default();
        let mut id = |name: &'a [u8]| {
            let next = NameId(names.len() as u32);
            *names.entry(without_default_version(name)).or_insert(next)
        };
        let mut entries: Entries = (symbols.as_slice().iter())
            .map(|symbols| symbols.iter().map(|symbol| (id(symbol.name), symbol.role)).collect())
            .collect();
        let roots: Vec<_> = line.undefined.iter().map(|name| id(name)).collect();
        let mut facts = IdVec::filled(Facts::default(), names.len());
        redirect_wrapped(line, &names, &mut entries, &mut facts);

        let [searching, remembering] = [false, true]
            .map(|remembers| Linker::run(inputs, &entries, &roots, names.len(), remembers));
        let mut definitions = IdVec::<NameId, u32>::filled(0, names.len());
        let mut is_contested = IdSet::default();
        for (unit, entries) in entries.iter() {
            let is_member = inputs.units[unit].member.is_some();
            let is_left_out = is_member
                && !(searching.loaded.contains(unit) && remembering.loaded.contains(unit));
            for &(name, role) in entries.iter().filter(|(_, role)| role.defines()) {
                definitions[name] += 1;
                facts[name].is_in_archive |= is_member;
                if is_left_out {
                    is_contested.insert(name);
                }
                // Linkers differ on whether a real definition is loaded in place of a common one.
                if is_left_out
                    && role == Role::Strong
                    && searching.states[name].role == Some(Role::Common)
                {
                    return Err(format!(
                        "a common symbol that '{}' defines too",
                        inputs.name(unit)
                    ));
                }
            }
        }
        for (name, facts) in facts.iter_mut() {
            let owner = searching.states[name].owner;
            facts.owner =
                owner.filter(|_| owner == remembering.states[name].owner && !facts.is_delicate);
            facts.is_delicate |= definitions[name] > 1 && is_contested.contains(name);
        }
        let mut loaded = searching.loaded;
        remembering.loaded.iter().for_each(|unit| _ = loaded.insert(unit));
        Ok(Self { names, facts, loaded })
    }

    pub fn facts(&self, name: &[u8]) -> Facts {
        self.names.get(name).map_or_else(Facts::default, |&name| self.facts[name])
    }
}

/// `name@@version` defines `name`.
fn without_default_version(name: &[u8]) -> &[u8] {
    memchr::memchr(b'@', name)
        .filter(|&at| name[at..].starts_with(b"@@"))
        .map_or(name, |at| &name[..at])
}

/// `--wrap=f` makes a reference to `f` one to `__wrap_f`, and one to `__real_f` one to `f`. Whether
/// that happens depends on the object that a reference is in, so none of them may move.
fn redirect_wrapped(
    line: &Line,
    names: &FxHashMap<&[u8], NameId>,
    entries: &mut Entries,
    facts: &mut IdVec<NameId, Facts>,
) {
    let mut targets = FxHashMap::default();
    for name in &line.wrapped {
        let [plain, wrapper, real] = [&b""[..], b"__wrap_", b"__real_"]
            .map(|prefix| names.get(&*[prefix, name].concat()).copied());
        [plain, real].into_iter().flatten().for_each(|name| facts[name].is_delicate = true);
        targets.extend([plain.zip(wrapper), real.zip(plain)].into_iter().flatten());
    }
    for (name, role) in entries.as_mut_slice().iter_mut().flatten() {
        if !role.defines()
            && let Some(&target) = targets.get(name)
        {
            *name = target;
        }
    }
}

#[derive(Clone, Copy, Default)]
struct State {
    /// The strongest claim so far.
    role: Option<Role>,
    owner: Option<UnitId>,
    /// The first member that could define it, for a linker that remembers.
    offered_by: Option<UnitId>,
}

struct Linker<'a> {
    entries: &'a Entries,
    remembers: bool,
    states: IdVec<NameId, State>,
    loaded: IdSet<UnitId>,
}

impl<'a> Linker<'a> {
    fn run(
        inputs: &Inputs,
        entries: &'a Entries,
        roots: &[NameId],
        names: usize,
        remembers: bool,
    ) -> Self {
        let states = IdVec::filled(State::default(), names);
        let mut linker = Self { entries, remembers, states, loaded: IdSet::default() };
        roots.iter().for_each(|&name| linker.states[name].role = Some(Role::Reference));
        let mut groups: VecDeque<_> = inputs.groups.iter().filter(|_| !remembers).collect();
        for (index, file) in inputs.files.iter().enumerate() {
            linker.visit(file);
            while let Some(group) = groups.pop_front_if(|group| group.end <= index + 1) {
                while inputs.files[group.clone()].iter().filter(|file| linker.visit(file)).count()
                    > 0
                {}
            }
        }
        linker
    }

    /// Says whether anything was loaded.
    fn visit(&mut self, file: &InputFile) -> bool {
        let (entries, mut has_loaded) = (self.entries, false);
        // A member may need one that comes before it.
        loop {
            let mut has_changed = false;
            for &unit in &file.units {
                let is_shared = entries[unit].iter().any(|&(_, role)| role == Role::Shared);
                let is_optional = match file.is_archive {
                    true => !file.mode.whole_archive,
                    false => is_shared && file.mode.as_needed && !self.remembers,
                };
                if self.loaded.contains(unit) {
                    continue;
                } else if !is_optional || self.is_needed(unit) {
                    self.load(unit);
                    has_changed = true;
                } else if self.remembers {
                    self.offer(unit);
                }
            }
            has_loaded |= has_changed;
            if !has_changed || self.remembers {
                return has_loaded;
            }
        }
    }

    fn is_needed(&self, unit: UnitId) -> bool {
        let is_missing = |name| self.states[name].role == Some(Role::Reference);
        self.entries[unit].iter().any(|&(name, role)| role.defines() && is_missing(name))
    }

    fn offer(&mut self, unit: UnitId) {
        for &(name, _) in self.entries[unit].iter().filter(|(_, role)| role.defines()) {
            let state = &mut self.states[name];
            if state.owner.is_none() {
                state.offered_by.get_or_insert(unit);
            }
        }
    }

    /// Adds a unit's definitions, and then loads what each of its references asks for.
    fn load(&mut self, unit: UnitId) {
        let mut references = Vec::new();
        let mut next = Some(unit);
        loop {
            if let Some(unit) = next.take().filter(|&unit| self.loaded.insert(unit)) {
                for &(name, role) in self.entries[unit].iter().rev() {
                    let state = &mut self.states[name];
                    references.extend((role == Role::Reference).then_some(name));
                    // A shared library does not hide an earlier archive's offer.
                    if Some(role) > state.role
                        && !(role == Role::Shared && state.offered_by.is_some())
                    {
                        (state.role, state.owner) = (Some(role), role.defines().then_some(unit));
                    }
                }
            }
            let Some(name) = references.pop() else { return };
            next = self.states[name].offered_by.filter(|_| self.states[name].owner.is_none());
        }
    }
}
