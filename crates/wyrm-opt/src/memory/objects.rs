//! Drops the copy of a whole stack object by making its two sides one.
//!
//! - A *call slot*: a call fills a temporary that is then only copied. The call gets the
//!   destination instead, if nothing can tell that it is written early.
//! - A *stack move*: the source is not used after the copy, nor the destination before it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_analysis::effects::{argument_flags, may_unwind, memory_access};
use wyrm_analysis::{Address, Aliases, Base, Lifetime, Region, is_writable};
use wyrm_ir::{
    Access, Align, Block, Function, IdVec, Intrinsic, Module, NotesId, Opcode, ParamFlags, Value,
};

use super::is_plain_copy;
use crate::unit::Flow;

/// An object with more users than this is left alone.
const MAX_USERS: usize = 64;
/// How far from the copy the call, and the markers of the temporary's life, may be.
const WINDOW: usize = 24;

struct Uniter<'a, 'b> {
    module: &'a Module,
    f: &'a mut Function,
    flow: &'a Flow,
    aliases: &'a mut Aliases<'b>,
    /// What uses each stack object or an offset from it, other than to make such an offset.
    users: FxHashMap<Value, SmallVec<[Value; 4]>>,
    /// Each instruction's place in its block.
    positions: IdVec<Value, u32>,
}

/// Leaves the function unswept.
pub(super) fn unite(module: &Module, f: &mut Function, flow: &Flow, aliases: &mut Aliases) -> bool {
    let is_candidate = |f: &Function, copy: Value| {
        is_plain_copy(f, copy) && is_whole_object(f, f.resolve(f[copy].arg(1)), f[copy].arg(2))
    };
    if !f.values().any(|copy| is_candidate(f, copy)) {
        return false;
    }
    let positions = IdVec::filled(0, f.value_count());
    let mut uniter = Uniter { module, f, flow, aliases, users: FxHashMap::default(), positions };
    let mut changed = false;
    for copy in uniter.survey() {
        if is_candidate(uniter.f, copy) {
            uniter.f.resolve_operands(copy);
            changed |= uniter.call_slot(copy).or_else(|| uniter.stack_move(copy)).is_some();
        }
    }
    changed
}

fn is_whole_object(f: &Function, pointer: Value, size: Value) -> bool {
    f.opcode(pointer) == Opcode::Alloca
        && f.block_of(pointer) == Block::ENTRY
        && f[pointer].arg(0) == size
}

fn is_marker(f: &Function, inst: Value) -> bool {
    f[inst].intrinsic().is_some_and(Intrinsic::is_lifetime_marker)
}

impl Uniter<'_, '_> {
    /// Fills the tables, and returns the copies in order.
    fn survey(&mut self) -> Vec<Value> {
        let (f, mut copies) = (&*self.f, Vec::new());
        for &block in self.flow.cfg.order() {
            for (&inst, position) in f.insts(block).iter().zip(0..) {
                self.positions[inst] = position;
                copies.extend(is_plain_copy(f, inst).then_some(inst));
                for &operand in f.operands(inst) {
                    if matches!(f.opcode(operand), Opcode::Alloca | Opcode::PtrAdd)
                        && let Base::Value(object) = Base::Value(operand).origin(f)
                        && f.opcode(object) == Opcode::Alloca
                    {
                        self.users.entry(object).or_default().push(inst);
                    }
                }
            }
        }
        copies
    }

    /// The users of `object` other than `copy` and lifetime markers, if there are few enough.
    fn other_users(&self, object: Value, copy: Value) -> Option<impl Iterator<Item = Value>> {
        let users = self.users.get(&object).filter(|users| users.len() <= MAX_USERS)?;
        let is_other = move |&user: &Value| {
            user != copy && !self.f.opcode(user).is_dead() && !is_marker(self.f, user)
        };
        Some(users.iter().copied().filter(is_other))
    }

    fn comes_before(&self, a: Value, b: Value) -> bool {
        let place = |inst| (self.flow.cfg.position(self.f.block_of(inst)), self.positions[inst]);
        place(a) < place(b)
    }

    fn dominates(&self, a: Value, b: Value) -> bool {
        let home = self.f.block_of(a);
        home == Block::NONE
            || self.comes_before(a, b) && self.flow.dominators().dominates(home, self.f.block_of(b))
    }

    fn call_slot(&mut self, copy: Value) -> Option<()> {
        let (module, f) = (self.module, &*self.f);
        let ([to, temporary, size], block) = (f[copy].args(), f.block_of(copy));
        let mut users = self.other_users(temporary, copy)?;
        let call = users.next().filter(|_| users.next().is_none())?;
        drop(users);
        let [start, end] = [call, copy].map(|inst| self.positions[inst] as usize);
        if f.opcode(call) != Opcode::Call || f.block_of(call) != block || start > end {
            return None;
        }
        let insts = f.insts(block);
        let span = Some(&insts[start..end]).filter(|span| span.len() <= WINDOW)?;
        let argument = f.arguments(call).iter().position(|&v| f.resolve(v) == temporary)?;
        let marks = |inst: Value, which| {
            f[inst].intrinsic() == Some(which) && f.resolve(f[inst].arg(0)) == temporary
        };
        // In a loop, the temporary could hold what the last round left in it.
        let is_fresh = !self.flow.repeats(block)
            || insts[..start]
                .iter()
                .rev()
                .take(WINDOW)
                .any(|&i| marks(i, Intrinsic::LifetimeStart));

        let region = Region { notes: NotesId::NONE, ..Region::of(module, f, copy) };
        let object = region.address.base.origin(f);
        let is_lent = argument_flags(module, f, call, argument).contains(ParamFlags::NOCAPTURE);
        // A callee that keeps the address must get no chance to use it or to compare it.
        let is_forgotten = || {
            let ends = |inst| marks(inst, Intrinsic::LifetimeEnd) || f.opcode(inst) == Opcode::Ret;
            let acts = |inst| !is_marker(f, inst) && !memory_access(module, f, inst).is_empty();
            let mut after = insts[end + 1..].iter().copied().take(WINDOW);
            self.aliases.is_private(object) && after.find(|&i| ends(i) || acts(i)).is_some_and(ends)
        };
        let shows_on_unwind = Lifetime::of(module, f, object) < Lifetime::UntilUnwind;
        let can_tell = |&inst: &Value| {
            self.aliases.may_access(f, inst, &region, Access::all())
                || is_marker(f, inst) && f.resolve(f[inst].arg(0)) == temporary
                || shows_on_unwind && f.opcode(inst).is_call() && may_unwind(module, f, inst)
        };
        let align = f[temporary].align();
        let can_be_aligned = f.opcode(to) == Opcode::Alloca || f[copy].align() >= align;
        let is_possible = is_fresh
            && can_be_aligned
            && f.ty(to) == f.ty(temporary)
            && self.aliases.is_own(object)
            && self.dominates(to, call)
            && is_writable(module, f, to, f.as_u64(size)?)
            && (is_lent || is_forgotten())
            && !span.iter().any(can_tell);
        is_possible.then_some(())?;

        self.align_at_least(to, align);
        self.f.operands_mut(call)[argument + 1] = to;
        self.f.remove(copy);
        if let Base::Value(object) = object {
            self.users.entry(object).or_default().push(call);
            if !is_lent {
                self.aliases.let_escape(object);
            }
        }
        Some(())
    }

    fn align_at_least(&mut self, pointer: Value, align: Align) {
        if self.f.opcode(pointer) == Opcode::Alloca && self.f[pointer].align() < align {
            self.f[pointer].set_align(align);
        }
    }

    fn stack_move(&mut self, copy: Value) -> Option<()> {
        let f = &*self.f;
        let [to, from, size] = f[copy].args();
        // An offset may be worked out anywhere, and a comparison could tell the two apart.
        let is_fine = |user, is_in_order| {
            f.opcode(user) == Opcode::PtrAdd || is_in_order && f.opcode(user) != Opcode::ICmp
        };
        // What a block that is on no cycle leads to is all later in reverse postorder.
        let is_possible = Address::of(f, to) != Address::of(f, from)
            && is_whole_object(f, to, size)
            && [to, from].iter().all(|&object| self.aliases.is_private(Base::Value(object)))
            && self.other_users(from, copy)?.all(|u| is_fine(u, self.comes_before(u, copy)))
            && self.other_users(to, copy)?.all(|u| is_fine(u, self.dominates(copy, u)))
            && !self.flow.repeats(f.block_of(copy));
        is_possible.then_some(())?;

        let (kept, dropped) = if self.comes_before(to, from) { (to, from) } else { (from, to) };
        self.align_at_least(kept, self.f[dropped].align());
        // Two variables cannot both be shown in one object.
        self.f.note_missing_write(kept, copy, &[]);
        self.f.remove(copy);
        let mut users = self.users.remove(&dropped)?;
        users.extend(self.users.remove(&kept)?);
        for &user in &users {
            if is_marker(self.f, user) {
                self.f.remove(user);
            }
            // The two may have been accessed as different types.
            self.f[user].notes = NotesId::NONE;
        }
        users.retain(|user| !self.f.opcode(*user).is_dead());
        self.users.insert(kept, users);
        self.f.replace(dropped, kept);
        Some(())
    }
}
