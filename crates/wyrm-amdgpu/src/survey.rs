//! What must be known about the whole module before any function is compiled: who calls whom,
//! which inputs each function needs, and where the variables in local memory are.

use rustc_hash::FxHashMap;
use wyrm_codegen::Error;
use wyrm_ir::target::space;
use wyrm_ir::{Align, Function, GlobalId, IdSet, IdVec, Module, Opcode};

use crate::abi::Inputs;

/// The local memory of a work-group, in bytes.
const MAX_LOCAL_SIZE: u64 = 1 << 16;

/// About one function. Only `callees` leaves out what the functions that it calls do.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub callees: Vec<GlobalId>,
    pub inputs: Inputs,
    /// It calls through a pointer, or calls what the module does not define.
    pub calls_unknown: bool,
    /// Nothing bounds its stack.
    pub has_dynamic_stack: bool,
    /// For a kernel, the bytes of local memory that its variables take.
    pub local_size: u32,
}

pub struct Survey {
    pub facts: IdVec<GlobalId, Facts>,
    pub local_addresses: FxHashMap<GlobalId, u32>,
    /// The functions, each after those that it calls unless they call it too.
    pub bottom_up: Vec<GlobalId>,
}

impl Survey {
    pub fn new(module: &Module, functions: &[(GlobalId, Function)]) -> Result<Self, Error> {
        let mut facts = IdVec::filled(Facts::default(), module.globals.len());
        functions.iter().for_each(|(id, f)| facts[*id] = own_facts(module, f));
        let mut survey =
            Self { facts, local_addresses: FxHashMap::default(), bottom_up: Vec::new() };
        survey.order(functions);
        while survey.pass_facts_up() {}
        for (id, f) in
            functions.iter().filter(|(_, f)| module.signatures[f.signature].convention.is_kernel())
        {
            let inputs = &mut survey.facts[*id].inputs;
            if !f.params().is_empty() || inputs.contains(Inputs::HIDDEN) {
                inputs.insert(Inputs::ARGUMENTS);
            }
            inputs.insert(Inputs::GROUP_X);
        }
        survey.place_variables(module, functions)?;
        Ok(survey)
    }

    fn order(&mut self, functions: &[(GlobalId, Function)]) {
        let (mut seen, mut open) = (IdSet::default(), IdSet::default());
        let mut work: Vec<_> = functions.iter().map(|(id, _)| (*id, false)).collect();
        while let Some((id, is_leaving)) = work.pop() {
            if is_leaving {
                open.remove(id);
                self.bottom_up.push(id);
            } else if seen.insert(id) {
                open.insert(id);
                let facts = &mut self.facts[id];
                facts.has_dynamic_stack |=
                    facts.callees.iter().any(|&callee| open.contains(callee));
                work.push((id, true));
                work.extend(facts.callees.iter().map(|&callee| (callee, false)));
            }
        }
    }

    /// Says whether anything changed.
    fn pass_facts_up(&mut self) -> bool {
        let summary = |facts: &Facts| (facts.inputs, facts.calls_unknown, facts.has_dynamic_stack);
        let mut has_changed = false;
        for &id in &self.bottom_up {
            let before = summary(&self.facts[id]);
            let callees = self.facts[id].callees.iter().map(|&callee| summary(&self.facts[callee]));
            let after = callees.fold(before, |a, b| (a.0 | b.0, a.1 | b.1, a.2 | b.2));
            let facts = &mut self.facts[id];
            (facts.inputs, facts.calls_unknown, facts.has_dynamic_stack) = after;
            has_changed |= after != before;
        }
        has_changed
    }

    /// Gives each variable one address, at which no kernel that can reach it has another.
    fn place_variables(
        &mut self,
        module: &Module,
        functions: &[(GlobalId, Function)],
    ) -> Result<(), Error> {
        let is_local = |&id: &GlobalId| module.globals[id].address_space == space::LOCAL;
        let is_kernel = |f: &Function| module.signatures[f.signature].convention.is_kernel();
        let used: FxHashMap<GlobalId, Vec<GlobalId>> = functions
            .iter()
            .map(|(id, f)| (*id, f.referenced_globals().filter(is_local).collect()))
            .collect();
        let mut kernels =
            IdVec::<GlobalId, Vec<GlobalId>>::filled(Vec::new(), module.globals.len());
        for (kernel, _) in functions.iter().filter(|(_, f)| is_kernel(f)) {
            let (mut seen, mut work) = (IdSet::default(), vec![*kernel]);
            if self.facts[*kernel].calls_unknown {
                work.extend(functions.iter().filter(|(_, f)| !is_kernel(f)).map(|(id, _)| *id));
            }
            while let Some(id) = work.pop() {
                used[&id]
                    .iter()
                    .filter(|&&it| seen.insert(it))
                    .for_each(|&it| kernels[it].push(*kernel));
                work.extend(self.facts[id].callees.iter().filter(|&&callee| seen.insert(callee)));
            }
        }
        let shape = |id: GlobalId| {
            let (global, types) = (&module.globals[id], &module.types);
            let ty = global.as_variable().map(|variable| variable.ty).unwrap_or_default();
            (types.alloc_size(ty), global.align.unwrap_or(types.align(ty)).max(Align::at_least(4)))
        };
        let mut variables: Vec<GlobalId> = module.globals.ids().filter(is_local).collect();
        // An array of no size is where the memory begins that the host adds at launch.
        variables.sort_by_key(|&id| {
            (shape(id).0 == 0, std::cmp::Reverse((kernels[id].len(), shape(id).1)))
        });
        for id in variables {
            let (global, (size, align)) = (&module.globals[id], shape(id));
            let name = global.name.escape_ascii();
            if global
                .as_variable()
                .and_then(|it| it.initializer.as_ref())
                .is_some_and(|data| !data.is_undefined)
            {
                return Err(Error::unsupported(format!(
                    "an initializer for @{name} in local memory"
                )));
            }
            let end = kernels[id].iter().map(|&kernel| self.facts[kernel].local_size).max();
            let address = align.round_up(end.unwrap_or(0).into());
            if address + size > MAX_LOCAL_SIZE {
                return Err(Error::unsupported(format!(
                    "more than {MAX_LOCAL_SIZE} bytes of local memory, with @{name},"
                )));
            }
            self.local_addresses.insert(id, address as u32);
            kernels[id]
                .iter()
                .for_each(|&kernel| self.facts[kernel].local_size = (address + size) as u32);
        }
        Ok(())
    }
}

/// Whether an `alloca` is part of the fixed frame.
pub fn is_fixed(f: &Function, alloca: wyrm_ir::Value) -> bool {
    f.block_of(alloca) == wyrm_ir::Block::ENTRY && f.as_u64(f[alloca].arg(0)).is_some()
}

fn own_facts(module: &Module, f: &Function) -> Facts {
    let mut facts = Facts::default();
    for &value in f.blocks().flat_map(|block| f.insts(block)) {
        match f.opcode(value) {
            Opcode::Alloca => facts.has_dynamic_stack |= !is_fixed(f, value),
            Opcode::Call => match f.direct_callee(value) {
                Some(callee)
                    if module.signature_of(callee).is_some()
                        && module.globals[callee].is_emitted() =>
                {
                    facts.callees.push(callee);
                }
                _ => {
                    (facts.calls_unknown, facts.has_dynamic_stack) = (true, true);
                    facts.inputs |= Inputs::all() - Inputs::ARGUMENTS;
                }
            },
            _ => facts.inputs |= f[value].intrinsic().map_or(Inputs::empty(), Inputs::of),
        }
    }
    facts
}
