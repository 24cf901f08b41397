//! Who calls whom, and which globals are used in ways that cannot be followed.

use wyrm_analysis::{Address, Base, is_traceable};
use wyrm_ir::{
    Flags, FnFlags, Function, GlobalId, GlobalKind, IdSet, IdVec, Module, Opcode, Program,
    Retention, Value,
};

/// What one function does with globals.
#[derive(Clone, Debug, Default)]
pub(crate) struct References {
    /// Direct calls, and their callees.
    pub calls: Vec<(GlobalId, Value)>,
    /// Globals that it does more with than call or read.
    exposed: Vec<GlobalId>,
}

impl References {
    pub fn of(module: &Module, f: &Function) -> Self {
        let mut references =
            Self { calls: Vec::new(), exposed: f.personality.into_iter().collect() };
        for &inst in f.blocks().flat_map(|block| f.insts(block)) {
            let data = &f[inst];
            let harmless = match data.opcode {
                Opcode::Load if data.is_simple_access() => {
                    if data.ty.is_ptr()
                        && let Base::Global(table) = Address::of(f, data.arg(0)).base
                    {
                        references.exposed.extend(entries(module, table));
                    }
                    continue;
                }
                // Whatever uses the result is traced back through it, if it is not too far.
                Opcode::PtrAdd if is_traceable(f, inst) => Some(0),
                Opcode::MemCopy | Opcode::MemMove if !data.flags.contains(Flags::VOLATILE) => {
                    Some(1)
                }
                Opcode::Call | Opcode::Invoke
                    if let Some(callee) = f.direct_callee(inst)
                        && module.signature_of(callee).is_some() =>
                {
                    references.calls.push((callee, inst));
                    Some(0)
                }
                _ => None,
            };
            for (index, &operand) in f.operands(inst).iter().enumerate() {
                if Some(index) != harmless {
                    references.expose(f, operand);
                }
            }
        }
        references
    }

    #[inline]
    fn expose(&mut self, f: &Function, operand: Value) {
        match f.opcode(operand) {
            Opcode::Global | Opcode::PtrAdd => {
                if let Base::Global(global) = Base::Value(operand).origin(f) {
                    self.exposed.push(global);
                }
            }
            Opcode::Composite => {
                f.operands(operand).iter().for_each(|&member| self.expose(f, member))
            }
            _ => {}
        }
    }
}

/// As many functions as the table of a closure has.
const MAX_TABLE_ENTRIES: usize = 4;

pub(crate) struct CallGraph {
    pub references: IdVec<GlobalId, References>,
    exposed: IdSet<GlobalId>,
}

impl CallGraph {
    pub fn new(module: &Module, references: IdVec<GlobalId, References>) -> Self {
        let mut exposed = IdSet::default();
        let mut expose = |global| _ = exposed.insert(global);
        for (id, global) in module.globals.iter() {
            references[id].exposed.iter().copied().for_each(&mut expose);
            if !global.linkage.is_local() || global.retention != Retention::None {
                expose(id);
            }
            match &global.kind {
                GlobalKind::Variable(variable) => {
                    variable
                        .initializer
                        .iter()
                        .flat_map(|data| data.references())
                        .for_each(&mut expose);
                }
                &GlobalKind::Alias { target, .. } | &GlobalKind::IFunc { resolver: target, .. } => {
                    expose(target)
                }
                GlobalKind::Function(_) | GlobalKind::Removed => {}
            }
        }
        module
            .constructors
            .iter()
            .chain(&module.destructors)
            .for_each(|entry| expose(entry.function));
        Self { references, exposed }
    }

    pub fn of(program: &Program) -> Self {
        let of = |body: &Option<Box<Function>>| {
            body.as_deref().map(|f| References::of(&program.module, f))
        };
        let references = program.bodies.as_slice().iter().map(|body| of(body).unwrap_or_default());
        Self::new(&program.module, references.collect())
    }

    /// Whether the only uses of `global`, here or anywhere, are direct calls and plain reads.
    pub fn is_private(&self, global: GlobalId) -> bool {
        !self.exposed.contains(global)
    }

    /// Whether each function has one call, which will not be copied, and no other use.
    pub fn called_once(&self, module: &Module) -> IdVec<GlobalId, bool> {
        let mut counts = IdVec::<GlobalId, u32>::filled(0, self.references.len());
        for (caller, references) in self.references.iter() {
            let weight = if is_always_inlined(module, caller) { 2 } else { 1 };
            references.calls.iter().for_each(|&(callee, _)| counts[callee] += weight);
        }
        counts.iter().map(|(global, &count)| count == 1 && self.is_private(global)).collect()
    }

    /// The functions, in groups such that a function's callees are in earlier groups, except
    /// where a call closes a cycle. If it can be, a cycle is cut at a call that is not going to be
    /// inlined.
    pub fn bottom_up(
        &self,
        program: &Program,
        may_inline: impl Fn(GlobalId) -> bool,
    ) -> Vec<Vec<GlobalId>> {
        let all = self.postorder(program, program.functions().map(|(global, _)| global), |_| true);
        let goes_first = |callee| may_inline(callee) || is_always_inlined(&program.module, callee);
        // One more than the index of each function's level, once it has one.
        let mut heights = IdVec::<GlobalId, usize>::filled(0, self.references.len());
        // A function that cuts a cycle copies a callee whose calls are still open. It could not
        // read the targets of those if they were in its group, so it goes after them, alone.
        let mut levels: Vec<Vec<Vec<GlobalId>>> = Vec::new();
        for caller in self.postorder(program, all.into_iter(), goes_first) {
            let index =
                self.callees(program, caller).map(|callee| heights[callee]).max().unwrap_or(0);
            let is_open = |callee| heights[callee] == 0 && callee != caller && goes_first(callee);
            levels.resize(levels.len().max(index + 1), vec![Vec::new()]);
            if self.callees(program, caller).any(is_open) {
                levels[index].push(vec![caller]);
            } else {
                levels[index][0].push(caller);
            }
            heights[caller] = index + 1;
        }
        levels.into_iter().flatten().filter(|group| !group.is_empty()).collect()
    }

    fn callees(&self, program: &Program, caller: GlobalId) -> impl Iterator<Item = GlobalId> {
        let References { calls, exposed } = &self.references[caller];
        let module = &program.module;
        // An inline function that is passed around, alone or in a table, will probably be called here.
        let with_entries = |&global: &GlobalId| entries(module, global).chain([global]);
        let is_inline = |&global: &GlobalId| {
            let hints = FnFlags::ALWAYSINLINE | FnFlags::INLINEHINT;
            module.signature_of(global).is_some_and(|it| it.attrs.flags.intersects(hints))
        };
        let passed = exposed.iter().flat_map(with_entries).filter(is_inline);
        calls
            .iter()
            .map(|&(callee, _)| callee)
            .chain(passed)
            .filter(|&g| program.bodies[g].is_some())
    }

    /// The `roots` in order, except that each comes after the callees that are `followed`.
    fn postorder(
        &self,
        program: &Program,
        roots: impl Iterator<Item = GlobalId>,
        followed: impl Fn(GlobalId) -> bool,
    ) -> Vec<GlobalId> {
        let (mut order, mut stack, mut seen) = (Vec::new(), Vec::new(), IdSet::default());
        for root in roots {
            stack.extend(seen.insert(root).then(|| (root, self.callees(program, root))));
            while let Some((caller, callees)) = stack.last_mut() {
                if let Some(callee) =
                    callees.find(|&callee| followed(callee) && seen.insert(callee))
                {
                    stack.push((callee, self.callees(program, callee)));
                } else {
                    order.push(*caller);
                    stack.pop();
                }
            }
        }
        order
    }
}

/// What `table` points to, if it is a small constant.
fn entries(module: &Module, table: GlobalId) -> impl Iterator<Item = GlobalId> {
    let data = module.globals[table].constant_data();
    data.filter(|it| it.relocations.len() <= MAX_TABLE_ENTRIES)
        .into_iter()
        .flat_map(|it| it.references())
}

fn is_always_inlined(module: &Module, global: GlobalId) -> bool {
    module.signature_of(global).is_some_and(|s| s.attrs.flags.contains(FnFlags::ALWAYSINLINE))
}
