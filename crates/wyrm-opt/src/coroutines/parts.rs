//! Makes the three functions of a coroutine.
//!
//! The ramp is the coroutine itself, up to its first suspension. The other two start as one copy that
//! can go on from every suspension in either way, and differ only in their first `switch`.

use wyrm_ir::{
    Block, Builder, Edges, FnAttrs, FnFlags, Function, FunctionDecl, Global, GlobalId, GlobalKind,
    Inst, Intrinsic, Linkage, MemoryEffects, Module, Opcode, ParamFlags, Program, Signature,
    SignatureId, TailKind, Type, UnnamedAddr, Unsupported, Value,
};

use super::calls::POINTER_ALIGN;
use super::frame::{Availability, Frame, Slot, root_of};
use super::shape::{STATE_ALIGN, STATE_TYPE, Shape, Suspension, before, object_size};
use super::{DESTROY_OFFSET, RESUME_OFFSET, debug};
use crate::level::OptLevel;
use crate::unit::Unit;

pub fn split(
    program: &mut Program,
    global: GlobalId,
    f: &mut Function,
    shape: &Shape,
    level: OptLevel,
) -> Result<(), Unsupported> {
    let (mut later, nowhere) = after_suspensions(f, shape);
    let frame = Frame::new(&program.module, shape, [f, &later], level)?;
    let signature = signature_of_parts(&program.module, f, &frame);
    let [resume, destroy] = [".resume", ".destroy"].map(|suffix| {
        let name = [&program.module.globals[global].name, suffix.as_bytes()].concat();
        declare(program, &name, signature)
    });

    Part { f, shape, frame: &frame, base: shape.begin, level }.into_ramp([resume, destroy]);
    later.set_signature(&program.module, signature);
    let base = later.params()[0];
    Part { f: &mut later, shape, frame: &frame, base, level }.rewrite();
    for (part, mut copy) in [(resume, later.clone()), (destroy, later)] {
        let entry = |it: &Suspension| match part == resume {
            true if it.is_final => nowhere,
            true => it.resumed,
            false => it.destroyed,
        };
        dispatch(&mut copy, shape, nowhere, shape.suspensions.iter().map(entry));
        Unit::new(&program.module, part, &mut copy, level, None).compact();
        debug::give_own_scopes(&mut program.module, part, &mut copy);
        program.bodies[part] = Some(Box::new(copy));
    }
    Ok(())
}

/// Adds a local function, whose body is still to come.
pub fn declare(program: &mut Program, name: &[u8], signature: SignatureId) -> GlobalId {
    let kind = GlobalKind::Function(FunctionDecl { signature, has_body: true });
    let (linkage, unnamed_addr) = (Linkage::Internal, UnnamedAddr::Global);
    program.add_global(Global { linkage, unnamed_addr, dso_local: true, ..Global::new(name, kind) })
}

fn signature_of_parts(module: &Module, f: &Function, frame: &Frame) -> SignatureId {
    let of_ramp =
        FnFlags::ALWAYSINLINE | FnFlags::NOUNWIND | FnFlags::NORETURN | FnFlags::WILLRETURN;
    let attrs = module.signatures[f.signature].attrs.clone();
    let mut signature = Signature::new(Type::VOID, &[Type::PTR]);
    signature.attrs = FnAttrs {
        flags: attrs.flags - of_ramp,
        memory: MemoryEffects::UNKNOWN,
        alloc_size: None,
        ..attrs
    };
    let handle = &mut signature.params[0].attrs;
    (handle.flags, handle.align) =
        (ParamFlags::NONNULL | ParamFlags::NOUNDEF, Some(frame.align.min(POINTER_ALIGN)));
    module.signatures.intern(signature)
}

/// Makes a block return just before `inst`, or just after it.
fn return_at(f: &mut Function, inst: Value, is_after: bool) {
    let block = f.block_of(inst);
    let position = f.insts(block).iter().position(|&it| it == inst).expect("it is in its block");
    f.split_block(block, position + usize::from(is_after));
    f.append(block, Inst::new(Opcode::Ret, Type::VOID, &[]).at(f[inst].loc));
}

/// Answers the questions about which part this is, and follows the branches that they decide.
fn answer(f: &mut Function, shape: &Shape, is_ramp: bool) {
    for &(call, in_ramp) in &shape.questions {
        let answer = f.bool(in_ramp == is_ramp);
        if f.ty(call) == Type::VOID { f.remove(call) } else { f.replace(call, answer) }
    }
    f.sweep();
    for block in f.blocks() {
        if let Some(&branch) = f.insts(block).last().filter(|&&it| f.opcode(it) == Opcode::Branch)
            && let Some(condition) = f.as_u64(f[branch].arg(0))
            && let &[taken, other] = f.successors(block)
        {
            let [taken, other] = if condition != 0 { [taken, other] } else { [other, taken] };
            f.set_terminator(block, Inst::new(Opcode::Jump, Type::VOID, &[]), Edges::to(&[taken]));
            if other != taken {
                f.remove_predecessor(other, block);
            }
        }
    }
}

/// The copy that starts at every suspension, and a block in it that is never reached. Its values
/// have the ids that they have in `f`.
fn after_suspensions(f: &Function, shape: &Shape) -> (Function, Block) {
    let mut later = f.clone();
    shape.ends.iter().for_each(|&end| return_at(&mut later, end, false));
    for suspension in &shape.suspensions {
        // A chain of coroutines that resume each other must not grow the stack.
        if let Some(call) = suspension.transfer {
            later[call].set_tail_kind(TailKind::MustTail);
            return_at(&mut later, call, true);
        }
    }
    answer(&mut later, shape, false);
    // Only the ramp has a result.
    for block in later.blocks() {
        if later.insts(block).last().is_some_and(|&it| later.opcode(it) == Opcode::Ret) {
            later.set_terminator(block, Inst::new(Opcode::Ret, Type::VOID, &[]), Edges::default());
        }
    }
    let nowhere = later.add_block();
    later.append(nowhere, Inst::new(Opcode::Unreachable, Type::VOID, &[]).at(f[shape.begin].loc));
    let entries = shape.suspensions.iter().flat_map(|it| [it.resumed, it.destroyed]);
    later.edges_mut(Block::ENTRY).targets = entries.chain([nowhere]).collect();
    (later, nowhere)
}

/// Makes a part start at the one of `entries` whose number is in the frame.
fn dispatch(f: &mut Function, shape: &Shape, nowhere: Block, entries: impl Iterator<Item = Block>) {
    let (mut cases, mut targets) = (Vec::new(), vec![nowhere]);
    for (number, entry) in (0..).zip(entries).filter(|it| it.1 != nowhere) {
        cases.push(f.int(STATE_TYPE, number));
        targets.push(entry);
    }
    let state = before(f, f.terminator(Block::ENTRY), |b| {
        let address = b.offset(b.params()[0], shape.state_offset as i64);
        b.load(STATE_TYPE, address, STATE_ALIGN)
    });
    let switch = f.make(Opcode::Switch, Type::VOID, &[&[state], &cases[..]].concat());
    f.set_terminator(Block::ENTRY, switch, Edges::to(&targets));
}

/// A function that is being made to use the frame.
pub struct Part<'a> {
    pub f: &'a mut Function,
    pub shape: &'a Shape,
    pub frame: &'a Frame,
    /// The frame's address.
    pub base: Value,
    pub level: OptLevel,
}

/// Where a part finds an operand, if not where the coroutine did.
#[derive(Clone, Copy)]
enum Source {
    /// This far into a slot.
    InSlot(Slot, i64),
    /// This far from the frame's start or from an object on the part's own stack.
    Offset(Value, i64),
    Copy(Slot, Type),
}

fn slot_address(b: &mut Builder, base: Value, slot: Slot) -> Value {
    if !slot.is_realigned {
        return b.offset(base, slot.offset as i64);
    }
    let beyond = b.offset(base, (slot.offset + slot.align.bytes() - 1) as i64);
    let mask = b.int(Type::I64, -(slot.align.bytes() as i64));
    b.intrinsic(Intrinsic::PtrMask, Type::PTR, &[beyond, mask])
}

impl Source {
    fn emit(self, b: &mut Builder, base: Value) -> Value {
        match self {
            Self::Offset(root, offset) => b.offset(root, offset),
            Self::InSlot(slot, offset) => {
                let start = slot_address(b, base, slot);
                b.offset(start, offset)
            }
            Self::Copy(slot, ty) => {
                let address = slot_address(b, base, slot);
                b.load(ty, address, slot.align)
            }
        }
    }
}

impl Part<'_> {
    pub fn is_ramp(&self) -> bool {
        self.base == self.shape.begin
    }

    pub fn slot(&self, value: Value) -> Option<Slot> {
        *self.frame.slots.get(value)?
    }

    fn into_ramp(mut self, [resume, destroy]: [GlobalId; 2]) {
        let begin = self.shape.begin;
        answer(self.f, self.shape, true);
        // What comes after this in its block is told from what comes before by the block alone.
        let block = self.f.block_of(begin);
        let position = self.f.insts(block).iter().position(|&it| it == begin).unwrap_or(0);
        let rest = self.f.split_block(block, position);
        let jump = self.f.append_jump(block, rest);
        self.f[jump].loc = self.f[begin].loc;
        let early = self.rewrite();

        let (f, frame) = (&mut *self.f, self.frame);
        before(f, f.insts(rest)[1], |b| {
            b.loc = b[begin].loc;
            for (offset, part) in [(RESUME_OFFSET, resume), (DESTROY_OFFSET, destroy)] {
                let (address, function) = (b.offset(begin, offset), b.global(Type::PTR, part, 0));
                b.store(address, function, POINTER_ALIGN);
            }
            for (value, slot) in early.into_iter().filter_map(|it| Some((it, frame.slots[it]?))) {
                let address = slot_address(b, begin, slot);
                match object_size(b, value) {
                    Some(_) => b.emit(Inst::mem_op(
                        Opcode::MemCopy,
                        [address, value, b[value].arg(0)],
                        slot.align,
                        slot.align,
                    )),
                    None => b.store(address, value, slot.align),
                };
            }
        });
        f.replace(begin, f.arguments(begin)[1]);
        f.sweep();
    }

    /// Returns the values that are defined, and the objects that are used, before there is a frame.
    fn rewrite(&mut self) -> Vec<Value> {
        let Self { shape, frame, .. } = *self;
        for (calls, bytes) in [(&shape.sizes, frame.size), (&shape.aligns, frame.align.bytes())] {
            for &call in calls {
                let bytes = self.f.int(self.f.ty(call), bytes as i64);
                self.f.replace(call, bytes);
            }
        }
        self.f.sweep();
        let cfg = Availability::new(self.f);
        self.move_records(&cfg);
        let home = if self.is_ramp() { self.f.block_of(shape.begin) } else { Block::ENTRY };
        let mut early = if self.is_ramp() { self.f.params().to_vec() } else { Vec::new() };
        // All is decided on the function as it stands, and only then changed.
        let (mut edits, mut stored) = (Vec::new(), Vec::new());
        for &block in cfg.cfg.order() {
            for inst in self.f.insts(block).to_vec() {
                let f = &*self.f;
                if f[inst].intrinsic().is_some_and(Intrinsic::is_lifetime_marker) {
                    // An object's life may have started in another part.
                    if !self.is_ramp() || self.slot(f[inst].arg(0)).is_some() {
                        self.f.remove(inst);
                    }
                    continue;
                }
                for (index, value, place) in cfg.uses(f, inst) {
                    let root = root_of(f, value).0;
                    if cfg.reaches(home, place) {
                        edits.extend(
                            self.source(&cfg, value, place).map(|it| (inst, index, place, it)),
                        );
                    } else if object_size(f, root).is_some() && cfg.reaches(place, home) {
                        early.push(root);
                    }
                }
                if self.slot(inst).is_some() && object_size(f, inst).is_none() {
                    if cfg.reaches(home, block) { stored.push(inst) } else { early.push(inst) }
                }
            }
        }
        for (inst, index, place, source) in edits {
            let point =
                if self.f.opcode(inst) == Opcode::Phi { self.f.terminator(place) } else { inst };
            self.f.operands_mut(inst)[index] = before(self.f, point, |b| source.emit(b, self.base));
        }
        stored.into_iter().for_each(|value| self.store(value));
        early.sort_unstable();
        early.dedup();
        early
    }

    fn source(&self, cfg: &Availability, value: Value, place: Block) -> Option<Source> {
        let (f, (root, offset)) = (&*self.f, root_of(self.f, value));
        let is_object = object_size(f, root).is_some();
        match self.slot(root) {
            Some(slot) if is_object => Some(Source::InSlot(slot, offset)),
            _ if self.is_ramp() => None,
            _ if root == self.shape.begin => Some(Source::Offset(self.base, offset)),
            _ if cfg.reaches(f.block_of(value), place) => None,
            _ if is_object => Some(Source::Offset(root, offset)),
            _ => self.slot(value).map(|slot| Source::Copy(slot, f.ty(value))),
        }
    }

    /// Copies a value into its slot as soon as it exists.
    fn store(&mut self, value: Value) {
        let (slot, f) = (self.slot(value).expect("it has a slot"), &mut *self.f);
        let block = f.block_of(value);
        let next = if f.opcode(value) == Opcode::Invoke {
            let edge = f.split_edge(block, f.successors(block)[0]);
            f.terminator(edge)
        } else {
            let following = f.insts(block).iter().skip_while(|&&it| it != value).skip(1);
            let mut places =
                following.filter(|&&it| !matches!(f.opcode(it), Opcode::Phi | Opcode::LandingPad));
            *places.next().expect("a block has a terminator")
        };
        before(f, next, |b| {
            let address = slot_address(b, self.base, slot);
            b.store(address, value, slot.align);
        });
    }
}
