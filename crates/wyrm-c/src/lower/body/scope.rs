//! Bringing locals to life, and what happens when control leaves their scopes.
//!
//! A *guard* is a scope with work to do on the way out: a `cleanup` to call, or the stack of a
//! variable-length array to give back. All jumps from within one guard to one place share a chain
//! of blocks that does that work, so the code stays linear in the source.

use rustc_hash::FxHashMap;
use wyrm_ir::{Block, Edges, Flags, Inst, Intrinsic, Opcode, Type as IrType, Value};

use super::place::Place;
use super::{Home, Lowerer, Operand};
use crate::ast::{ExprId, GuardId, Initializer, LocalFlags, LocalId, StmtId};
use crate::lower::globals::variable_align;
use crate::types::Type;

/// A jump ends at most this many lifetimes. Leaving one open is always correct.
const MAX_LIFETIMES_ENDED: usize = 16;

#[derive(Default)]
pub struct Scopes {
    /// The innermost guard that is open.
    pub guard: Option<GuardId>,
    /// The slots whose lifetimes have started, outermost first.
    alive: Vec<Value>,
    /// The stack pointer before each variable-length array.
    saved_stacks: FxHashMap<LocalId, Value>,
    /// The block that leaves a guard, and those around it, on the way to a destination.
    exits: FxHashMap<(GuardId, Block), Block>,
    landing_pads: FxHashMap<GuardId, Block>,
    /// The block that goes on unwinding, and the place of the exception until then.
    resume: Option<(Block, Place)>,
}

/// Where a jump goes, and the scopes that are open there.
#[derive(Clone, Copy)]
pub struct Target {
    pub block: Block,
    pub guard: Option<GuardId>,
    pub alive: usize,
}

impl Lowerer<'_> {
    /// A new block in the current scope.
    pub(super) fn target(&mut self) -> Target {
        Target {
            block: self.f.add_block(),
            guard: self.scopes.guard,
            alive: self.scopes.alive.len(),
        }
    }

    /// A scope, at whose end a value may be computed.
    pub(super) fn block(&mut self, statements: &[StmtId], value: Option<ExprId>) -> Operand {
        let (guard, alive, promises) = (self.scopes.guard, self.scopes.alive.len(), self.promises);
        let end = self.span;
        for &statement in statements {
            self.statement(statement);
        }
        self.span = end;
        let result = value.map_or(Operand::Void, |value| {
            let result = self.value(value);
            self.detach(result, self.unit[value].ty)
        });
        while let Some(inner) = self.guard_within(self.scopes.guard, guard) {
            self.leave_guard(inner);
        }
        self.end_lifetimes(alive);
        self.scopes.alive.truncate(alive);
        (self.scopes.guard, self.promises) = (guard, promises);
        result
    }

    pub(super) fn declare(&mut self, id: LocalId) {
        let local = &self.unit[id];
        let entity = self.announce_local(id);
        self.span = local.span;
        let spans_label = local.flags.contains(LocalFlags::SPANS_LABEL);
        if let Some(Initializer::Value(value)) = local.initializer
            && !spans_label
            && !self.is_auto_initialized(id)
            && self.can_do_without_memory(id)
        {
            let value = self.value(value);
            self.bind(id, value);
            self.show(entity, None);
        } else {
            let mut pointer = None;
            if self.types.is_variable_length(local.ty) {
                pointer = self.allocate_array(id);
            } else if self.options.optimizes
                && !spans_label
                && self.is_reachable()
                && (local.flags.contains(LocalFlags::ADDRESS_TAKEN)
                    || self.types.size(local.ty) > 16)
            {
                let slot = self.local_place(id).base;
                self.intrinsic(Intrinsic::LifetimeStart, IrType::VOID, &[slot]);
                self.scopes.alive.push(slot);
            }
            self.show(entity, pointer.map(|slot| (slot, true)));
            if self.is_auto_initialized(id) {
                self.auto_initialize(id);
            }
            self.initialize(id);
        }
        self.scopes.guard = local.guard.or(self.scopes.guard);
    }

    fn can_do_without_memory(&self, id: LocalId) -> bool {
        let ty = self.unit[id].ty;
        self.shared.changed_locals.as_ref().is_some_and(|changed| !changed.contains(id))
            && !ty.is_volatile()
            && !ty.is_atomic()
            && self.types.value_type(ty) != IrType::VOID
    }

    /// Gives a local its first value, at a point that dominates all of its uses.
    pub(super) fn bind(&mut self, id: LocalId, value: Operand) {
        if let (Home::Unused, Operand::Scalar(value)) = (*self.home(id), value)
            && self.can_do_without_memory(id)
        {
            *self.home(id) = Home::Value(value);
        } else {
            let place = self.local_place(id);
            self.store(place, value);
        }
    }

    /// Unoptimized code also keeps the array's address in a slot, where a debugger can always find it.
    fn allocate_array(&mut self, id: LocalId) -> Option<Value> {
        let local = &self.unit[id];
        let saved = self.intrinsic(Intrinsic::StackSave, IrType::PTR, &[]);
        self.scopes.saved_stacks.insert(id, saved);
        let (size, align) =
            (self.size_of(local.ty), variable_align(self.types, local.ty, local.align));
        let address = self.emit(Inst::alloca(size, align));
        *self.home(id) = Home::Memory(address, align);
        (!self.options.optimizes).then(|| {
            let (slot, align) = self.slot_for(IrType::PTR);
            self.store_as(Place::new(slot, align, Type::VOID), address);
            slot
        })
    }

    pub(super) fn end_lifetimes(&mut self, kept: usize) {
        for index in (kept..self.scopes.alive.len()).rev() {
            self.intrinsic(Intrinsic::LifetimeEnd, IrType::VOID, &[self.scopes.alive[index]]);
        }
    }

    /// Ends the innermost of the lifetimes that a jump leaves.
    pub(super) fn end_lifetimes_early(&mut self, kept: usize) {
        self.end_lifetimes(kept.max(self.scopes.alive.len().saturating_sub(MAX_LIFETIMES_ENDED)));
    }

    /// `guard`, if it is open inside `outer`.
    fn guard_within(&self, guard: Option<GuardId>, outer: Option<GuardId>) -> Option<GuardId> {
        let outer_depth = outer.map_or(0, |outer| self.unit[outer].depth);
        guard.filter(|&guard| self.unit[guard].depth > outer_depth)
    }

    fn leave_guard(&mut self, guard: GuardId) {
        self.scopes.guard = self.unit[guard].outer;
        let Some(local) = self.unit[guard].local else { return };
        if let Some(call) = self.unit[local].cleanup {
            self.discard(call);
        }
        if let Some(&saved) = self.scopes.saved_stacks.get(&local) {
            self.intrinsic(Intrinsic::StackRestore, IrType::VOID, &[saved]);
        }
    }

    pub(super) fn jump_out(&mut self, target: Target) {
        if self.is_reachable() {
            let way = self.way_out(target.block, target.guard);
            if way == target.block {
                self.end_lifetimes_early(target.alive);
            }
            self.jump(way);
        }
    }

    /// The block that leaves all guards inside `outer` and then goes to `destination`.
    pub(super) fn way_out(&mut self, destination: Block, outer: Option<GuardId>) -> Block {
        let (mut missing, mut guard, mut way) = (Vec::new(), self.scopes.guard, destination);
        while let Some(inner) = self.guard_within(guard, outer) {
            if let Some(&known) = self.scopes.exits.get(&(inner, destination)) {
                way = known;
                break;
            }
            missing.push(inner);
            guard = self.unit[inner].outer;
        }
        let here = (self.block, self.scopes.guard);
        for guard in missing.into_iter().rev() {
            let start = self.f.add_block();
            self.block = start;
            self.leave_guard(guard);
            self.jump(way);
            way = *self.scopes.exits.entry((guard, destination)).or_insert(start);
        }
        (self.block, self.scopes.guard) = here;
        way
    }

    /// Where a call from here unwinds to, if anything is to be done then.
    pub(super) fn landing_pad(&mut self) -> Option<Block> {
        let personality = self.shared.globals.personality?;
        let has_cleanup = |&guard: &GuardId| {
            self.unit[guard].local.is_some_and(|local| self.unit[local].cleanup.is_some())
        };
        let guard = std::iter::successors(self.scopes.guard, |&it| self.unit[it].outer)
            .find(has_cleanup)?;
        if let Some(&known) = self.scopes.landing_pads.get(&guard) {
            return Some(known);
        }
        self.f.personality = Some(personality);
        let ty = self.shared.module.types.tuple(&[IrType::PTR, IrType::I32]);
        let here = (self.block, self.scopes.guard);
        let (resume, exception) = self.scopes.resume.unwrap_or_else(|| self.start_resume(ty));
        let pad = self.f.add_block();
        self.scopes.landing_pads.insert(guard, pad);
        (self.block, self.scopes.guard) = (pad, Some(guard));
        let caught = self.emit(Inst::new(Opcode::LandingPad, ty, &[]).with_flags(Flags::CLEANUP));
        self.store_as(exception, caught);
        let way = self.way_out(resume, None);
        self.jump(way);
        (self.block, self.scopes.guard) = here;
        Some(pad)
    }

    fn start_resume(&mut self, ty: IrType) -> (Block, Place) {
        let (slot, align) = self.slot_for(ty);
        let resume = (self.f.add_block(), Place::new(slot, align, Type::VOID));
        self.block = resume.0;
        let exception = self.load_as(resume.1, ty);
        self.terminate(Inst::new(Opcode::Resume, IrType::VOID, &[exception]), Edges::default());
        *self.scopes.resume.insert(resume)
    }
}
