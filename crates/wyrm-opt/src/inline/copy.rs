//! Copies the part of a callee that can run into its caller.

use smallvec::SmallVec;
use wyrm_ir::{
    Align, Block, Builder, Edges, Flags, Function, IdSet, IdVec, Inst, Intrinsic, Loc, Location,
    Module, Opcode, ParamFlags, TailKind, Type, Value,
};

use super::cost::Specialization;
use super::scopes::Scopes;
use super::unwind;

#[derive(Default)]
pub(super) struct Copied {
    pub size: usize,
    /// Stack objects of fixed size, which are in no block yet and belong in the entry.
    pub allocas: Vec<Value>,
    pub calls: Vec<CopiedCall>,
}

pub(super) struct CopiedCall {
    pub call: Value,
    /// The block of the callee that it comes from.
    pub origin: Block,
    /// More is known about it than was in the callee.
    pub is_improved: bool,
}

struct Copier<'a> {
    module: &'a Module,
    b: Builder<'a>,
    callee: &'a Function,
    plan: &'a Specialization,
    call: Inst,
    values: IdVec<Value, Value>,
    blocks: IdVec<Block, Block>,
    /// Empty unless both functions have debug information.
    locs: IdVec<Loc, Loc>,
    scopes: Scopes<'a>,
    /// Where control goes when the callee returns, and from where with what.
    continuation: Block,
    returns: (SmallVec<[Block; 2]>, SmallVec<[Value; 2]>),
    phis: Vec<Value>,
    /// The stack objects that came with lifetime markers.
    marked: IdSet<Value>,
    copied: Copied,
}

/// Replaces `call`. The callee's entry goes on where the call was, and the rest of that block
/// becomes a block of its own. `repeats` says whether the call may run more than once.
pub(super) fn run(
    module: &Module,
    f: &mut Function,
    call: Value,
    callee: &Function,
    plan: &Specialization,
    repeats: bool,
) -> Copied {
    let (block, inst) = (f.block_of(call), f[call]);
    let index = f.insts(block).iter().rposition(|&other| other == call);
    let continuation = f.split_block(block, index.expect("a call is in its block") + 1);
    let (first_new, scopes) = (f.block_count(), Scopes::new(module, f, callee, repeats));
    let first_index = f.insts(block).len();
    let target = |old| {
        if old == Block::ENTRY {
            block
        } else if plan.reaches(old) {
            f.add_block()
        } else {
            Block::NONE
        }
    };
    let blocks = callee.blocks().map(target).collect();
    f.personality = f.personality.or(callee.personality);
    f.reserve(callee.value_count());
    let mut copier = Copier {
        module,
        b: Builder::new(f, block),
        callee,
        plan,
        call: inst,
        values: IdVec::filled(Value::NONE, callee.value_count()),
        blocks,
        locs: IdVec::default(),
        scopes,
        continuation,
        returns: Default::default(),
        phis: Vec::new(),
        marked: IdSet::default(),
        copied: Copied::default(),
    };
    copier.b.loc = inst.loc;
    copier.add_call_site();
    copier.pass_arguments(call);
    let stack = copier.save_stack();
    callee.blocks().filter(|&old| plan.reaches(old)).for_each(|old| copier.copy_block(old));
    copier.connect_phis();
    copier.finish(call, (block, first_index), stack);
    let copied = copier.copied;
    if inst.opcode == Opcode::Invoke {
        let new_blocks = f.blocks().skip(first_new).map(|new| (new, 0));
        let region: Vec<_> = [(block, first_index)].into_iter().chain(new_blocks).collect();
        unwind::redirect(module, f, &region, continuation);
        let (jump, normal) =
            (Inst::new(Opcode::Jump, Type::VOID, &[]), f.successors(continuation)[0]);
        f.append(continuation, jump.inheriting(&inst));
        *f.edges_mut(continuation) = Edges::to(&[normal]);
    }
    copied
}

impl Copier<'_> {
    fn add_call_site(&mut self) {
        let Some(&site) = self.b.debug.location(self.call.loc) else { return };
        if self.callee.debug.subprogram.is_none() {
            return;
        }
        // Two calls at one place, as a macro makes, must stay two inlined instances.
        let site = self.b.debug.add_location(site);
        self.locs = IdVec::filled(Loc::NONE, self.callee.debug.location_count());
        self.locs[Loc::NONE] = site;
        self.b.debug.reserve(self.callee.value_count());
        self.b.debug.lag_count = self.b.debug.lag_count.max(self.callee.debug.lag_count);
    }

    /// The copy of one of the callee's locations. Most of them are no longer in use.
    #[inline]
    fn location(&mut self, old: Loc) -> Loc {
        match self.locs.get(old) {
            Some(&Loc::NONE) => self.copy_location(old),
            Some(&known) if old != Loc::NONE => known,
            _ => self.call.loc,
        }
    }

    fn copy_location(&mut self, old: Loc) -> Loc {
        // Each round copies the outermost call that is missing. Most often none is.
        loop {
            let mut next = old;
            while let Some(location) = self.callee.debug.location(next) {
                let inlined_at = self.locs[location.inlined_at];
                if inlined_at != Loc::NONE {
                    self.locs[next] =
                        self.b.debug.add_location(Location { inlined_at, ..*location });
                    break;
                }
                next = location.inlined_at;
            }
            if next == old {
                return self.locs[old];
            }
        }
    }

    fn pass_arguments(&mut self, call: Value) {
        let params = &self.module.signatures[self.callee.signature].params;
        for (index, (&param, declared)) in self.callee.params().iter().zip(params).enumerate() {
            let mut argument = self.b.resolve(self.b.arguments(call)[index]);
            if declared.attrs.flags.contains(ParamFlags::BYVAL) {
                let (types, ty) = (&self.module.types, declared.attrs.pointee);
                let align = declared.attrs.align.unwrap_or_default().max(types.align(ty));
                let size = self.b.int(Type::I64, types.alloc_size(ty) as i64);
                let own = self.b.create(Inst::alloca_as(declared.ty, size, align));
                self.copied.allocas.push(own);
                self.b.emit(Inst::mem_op(
                    Opcode::MemCopy,
                    [own, argument, size],
                    align,
                    Align::BYTE,
                ));
                argument = own;
            }
            self.values[param] = argument;
        }
    }

    /// Saves the stack pointer, if the callee would leave it moved.
    fn save_stack(&mut self) -> Option<Value> {
        let callee = self.callee;
        let mut values = callee.values().filter(|&value| callee.opcode(value) == Opcode::Alloca);
        let moving = values.find(|&alloca| !is_fixed(callee, alloca))?;
        Some(self.b.intrinsic(Intrinsic::StackSave, callee.ty(moving), &[]))
    }

    #[inline]
    fn value(&mut self, old: Value) -> Value {
        if self.values[old] == Value::NONE {
            self.values[old] = self.b.import_constant(self.callee, old);
        }
        self.values[old]
    }

    fn copy_block(&mut self, old_block: Block) {
        let callee = self.callee;
        self.b.block = self.blocks[old_block];
        for &old in callee.insts(old_block) {
            let inst = callee[old];
            let new = match inst.opcode {
                _ if let Some(bits) = self.plan.constant(old) => self.b.int(inst.ty, bits as i64),
                Opcode::Phi => {
                    self.phis.push(old);
                    self.append(inst)
                }
                Opcode::Alloca if is_fixed(callee, old) => {
                    let size = self.value(inst.arg(0));
                    let alloca = self.b.create(Inst::alloca_as(inst.ty, size, inst.align()));
                    self.copied.allocas.push(alloca);
                    alloca
                }
                Opcode::Ret => {
                    let result = callee.operands(old).first().map(|&result| self.value(result));
                    self.returns.0.push(self.b.block);
                    self.returns.1.extend(result);
                    self.jump(&inst, self.continuation)
                }
                opcode
                    if opcode.is_terminator()
                        && let Some(only) = self.plan.only_successor(old_block) =>
                {
                    self.jump(&inst, self.blocks[only])
                }
                _ => self.copy_inst(old),
            };
            self.values[old] = new;
            if !self.locs.is_empty() && !callee.debug.records_before(old).is_empty() {
                self.copy_records(old);
            }
        }
    }

    fn jump(&mut self, original: &Inst, target: Block) -> Value {
        let block = self.b.block;
        *self.b.edges_mut(block) = Edges::to(&[target]);
        self.append(Inst::new(Opcode::Jump, Type::VOID, &[]).inheriting(original))
    }

    #[inline]
    fn copy_inst(&mut self, old: Value) -> Value {
        let (callee, block) = (self.callee, self.b.block);
        let mut inst = callee[old];
        inst.notes = self.scopes.notes_of(old);
        if inst.has_inline_operands() {
            for (index, &operand) in callee.operands(old).iter().enumerate() {
                inst.set_arg(index, self.value(operand));
            }
        } else {
            let operands: SmallVec<[Value; 8]> =
                callee.operands(old).iter().map(|&v| self.value(v)).collect();
            inst = self.b.with_operands(inst, &operands);
        }
        if inst.opcode.is_terminator() {
            let mut edges = callee.edges(callee.block_of(old)).clone();
            edges.targets.iter_mut().for_each(|target| *target = self.blocks[*target]);
            *self.b.edges_mut(block) = edges;
        } else if inst.intrinsic() == Some(Intrinsic::LifetimeStart) {
            self.marked.insert(inst.arg(0));
        }
        if self.call.flags.contains(Flags::NOMERGE) && has_call_site(&inst) {
            inst.flags |= Flags::NOMERGE;
        }
        if !inst.opcode.is_call() {
            return self.append(inst);
        }
        if inst.tail_kind() == TailKind::Tail {
            inst.set_tail_kind(TailKind::None);
        }
        let call = self.append(inst);
        let mut pairs = callee.operands(old).iter().zip(self.b.operands(call));
        let is_improved =
            pairs.any(|(&old, &new)| !callee.is_constant(old) && self.b.is_constant(new));
        self.copied.calls.push(CopiedCall { call, origin: callee.block_of(old), is_improved });
        call
    }

    #[inline]
    fn append(&mut self, mut inst: Inst) -> Value {
        inst.loc = self.location(inst.loc);
        self.copied.size += 1;
        let block = self.b.block;
        self.b.append(block, inst)
    }

    fn copy_records(&mut self, old: Value) {
        let mut records = self.callee.debug.records_before(old).to_vec();
        for record in &mut records {
            if record.loc != Loc::NONE {
                record.loc = self.location(record.loc);
            }
            // Any other constant would take an id, or keep a global alive, only with `-g`.
            record.map_values(|value| match self.values[value] {
                Value::NONE => self.callee.as_words(value).map(|_| self.value(value)),
                new => Some(new),
            });
        }
        let (block, mut anchor) = (self.b.block, self.values[old]);
        if self.b.insts(block).last() != Some(&anchor) {
            // Records move on from a removed instruction to the next live one.
            anchor = self.b.append(block, Inst::new(Opcode::Removed, Type::VOID, &[]));
        }
        *self.b.debug.records_before_mut(anchor) = records;
    }

    fn connect_phis(&mut self) {
        let (callee, plan) = (self.callee, self.plan);
        for old in std::mem::take(&mut self.phis) {
            let live = callee
                .incoming(old)
                .filter(|&(from, _)| plan.takes_edge(from, callee.block_of(old)));
            let (blocks, values): (SmallVec<[Block; 4]>, SmallVec<[Value; 4]>) =
                live.map(|(from, value)| (self.blocks[from], self.value(value))).unzip();
            let new = self.values[old];
            let stand_in = self.b[new];
            self.b[new] = self.b.make_phi(stand_in.ty, &blocks, &values).inheriting(&stand_in);
        }
    }

    /// Gives the call its result, and bounds the lives of the callee's stack objects.
    fn finish(&mut self, call: Value, (block, index): (Block, usize), stack: Option<Value>) {
        let (ty, (blocks, results)) = (self.call.ty, std::mem::take(&mut self.returns));
        let (mut before, mut after) = (Vec::new(), Vec::new());
        match results[..] {
            [] if ty == Type::VOID => self.b.remove(call),
            [] => {
                let poison = self.b.poison(ty);
                self.b.replace(call, poison);
            }
            [result] => self.b.replace(call, result),
            _ => {
                let phi = self.b.make_phi(ty, &blocks, &results).inheriting(&self.call);
                after.push(self.b.create(phi));
                self.b.replace(call, after[0]);
            }
        }
        let mut marker = |which, operand| {
            let mut inst = self.b.make_intrinsic(which, Type::VOID, &[operand]);
            inst.loc = self.call.loc;
            self.b.create(inst)
        };
        after.extend(stack.map(|saved| marker(Intrinsic::StackRestore, saved)));
        for &alloca in self.copied.allocas.iter().filter(|&&alloca| !self.marked.contains(alloca)) {
            before.push(marker(Intrinsic::LifetimeStart, alloca));
            after.push(marker(Intrinsic::LifetimeEnd, alloca));
        }
        self.b.insert(block, index, &before);
        self.b.insert(self.continuation, 0, &after);
    }
}

/// Whether `inst` is a call or a trap, or may become a call.
fn has_call_site(inst: &Inst) -> bool {
    match (inst.opcode, inst.intrinsic()) {
        (Opcode::MemCopy | Opcode::MemMove | Opcode::MemSet, _) => true,
        (_, Some(which)) if which.is_pure() => inst.ty.is_float(),
        (_, Some(which)) => which.touches_memory() && !which.touches_only_arguments(),
        (opcode, None) => opcode.is_call(),
    }
}

fn is_fixed(f: &Function, alloca: Value) -> bool {
    f.block_of(alloca) == Block::ENTRY && f.as_u64(f[alloca].arg(0)).is_some()
}
