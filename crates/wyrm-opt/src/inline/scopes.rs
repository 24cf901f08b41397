//! Carries `noalias` facts into the caller, as alias scopes.
//!
//! A scope holds for a whole run of its function, and a callee's facts hold for one call. So they
//! are kept only where the call runs at most once.

use smallvec::SmallVec;
use wyrm_analysis::{Aliases, Base, Region};
use wyrm_ir::{AliasScope, Function, Module, Notes, NotesId, Opcode, ParamFlags, Value};

/// Only this many parameters get scopes, and only an access with fewer scopes gets more.
const MAX_PARAMS: usize = 8;
const MAX_SCOPES: usize = 16;

pub(super) struct Scopes<'a> {
    module: &'a Module,
    callee: &'a Function,
    /// Where the callee's numbers start among the caller's, unless they are dropped.
    first: Option<u32>,
    /// The `noalias` parameters. Their domain and scopes are numbered after the callee's own.
    params: SmallVec<[Value; 4]>,
    aliases: Option<Aliases<'a>>,
}

impl<'a> Scopes<'a> {
    /// Takes the numbers that the copy needs from the caller `f`.
    pub fn new(module: &'a Module, f: &mut Function, callee: &'a Function, repeats: bool) -> Self {
        let declared = &module.signatures[callee.signature].params;
        let params: SmallVec<_> = (callee.params().iter().zip(declared))
            .filter(|(_, param)| !repeats && param.attrs.flags.contains(ParamFlags::NOALIAS))
            .map(|(&param, _)| param)
            .take(MAX_PARAMS)
            .collect();
        let first = (!repeats).then_some(f.scope_count);
        if !repeats && (callee.scope_count > 0 || !params.is_empty()) {
            f.scope_count += callee.scope_count + params.len() as u32 + 1;
        }
        let aliases = (!params.is_empty()).then(|| Aliases::new(module, callee));
        Self { module, callee, first, params, aliases }
    }

    /// The notes for the copy of the callee's `inst`.
    #[inline]
    pub fn notes_of(&self, inst: Value) -> NotesId {
        let inst = &self.callee[inst];
        let gains = !self.params.is_empty() && matches!(inst.opcode, Opcode::Load | Opcode::Store);
        if gains || self.callee.scope_count > 0 && inst.notes != NotesId::NONE {
            self.rewritten(inst.notes, gains.then(|| inst.arg(0)))
        } else {
            inst.notes
        }
    }

    fn rewritten(&self, id: NotesId, address: Option<Value>) -> NotesId {
        let old = &self.module.notes[id];
        let moved = |&AliasScope { domain, number }: &_| {
            self.first.map(|by| AliasScope { domain: domain + by, number: number + by })
        };
        let [scopes, noalias] =
            [&old.scopes, &old.noalias].map(|list| list.iter().filter_map(moved).collect());
        let mut notes = Notes { scopes, noalias, ..old.clone() };
        if let (Some(address), Some(aliases), Some(first)) = (address, &self.aliases, self.first)
            && notes.scopes.len() + notes.noalias.len() < MAX_SCOPES
        {
            let (f, domain) = (self.callee, first + self.callee.scope_count);
            let region = Region::around(f, address);
            for (&param, number) in self.params.iter().zip(domain + 1..) {
                if region.address.base.origin(f) == Base::Value(param) {
                    notes.scopes.push(AliasScope { domain, number });
                } else if !aliases.may_overlap(f, &region, &Region::around(f, param)) {
                    notes.noalias.push(AliasScope { domain, number });
                }
            }
        }
        self.module.notes.intern(notes)
    }
}
