//! Decides which objects and values live in a coroutine's frame, and where.
//!
//! Keeping too much there is as wrong as keeping too little: a coroutine still uses its stack after
//! it has freed the frame, or has handed it to another thread.

use std::cmp::Reverse;

use wyrm_ir::{
    Align, Block, Cfg, Dominators, Function, Grouped, IdSet, IdVec, Intrinsic, Module, Opcode,
    ParamFlags, Type, Types, Unsupported, Value,
};

use super::calls::POINTER_ALIGN;
use super::shape::{Shape, object_size};
use crate::level::OptLevel;

#[derive(Clone, Copy)]
pub struct Slot {
    pub offset: u64,
    pub align: Align,
    /// The frame is not aligned enough, so the slot starts at the next multiple of `align`.
    pub is_realigned: bool,
}

pub struct Frame {
    /// For an object its bytes, and for any other value a copy that is stored when it is defined.
    pub slots: IdVec<Value, Option<Slot>>,
    pub size: u64,
    pub align: Align,
}

/// The value that an address is a constant distance from, and that distance.
pub fn root_of(f: &Function, mut address: Value) -> (Value, i64) {
    let mut offset = 0i64;
    while f.opcode(address) == Opcode::PtrAdd
        && let Some(index) = f.as_i64(f[address].arg(1))
    {
        offset = offset.wrapping_add(index.wrapping_mul(f[address].scale().into()));
        address = f[address].arg(0);
    }
    (address, offset)
}

/// Which values a part of a coroutine has computed itself.
pub struct Availability {
    pub cfg: Cfg,
    dominators: Dominators,
}

impl Availability {
    pub fn new(f: &Function) -> Self {
        let cfg = Cfg::new(f);
        Self { dominators: Dominators::new(&cfg), cfg }
    }

    /// Whether every path to `block` passes `definition`, or it is in that block.
    pub fn reaches(&self, definition: Block, block: Block) -> bool {
        definition != Block::NONE
            && self.cfg.is_reachable(definition)
            && self.dominators.dominates(definition, block)
    }

    /// Each operand of `inst` that can be needed, with its position and the block that needs it.
    pub fn uses(&self, f: &Function, inst: Value) -> impl Iterator<Item = (usize, Value, Block)> {
        let place = move |index: usize| match f.opcode(inst) {
            Opcode::Phi => f.phi_blocks(inst)[index],
            _ => f.block_of(inst),
        };
        let all =
            f.operands(inst).iter().enumerate().map(move |(index, &it)| (index, it, place(index)));
        all.filter(|&(_, value, block)| !f.is_constant(value) && self.cfg.is_reachable(block))
    }

    /// The instructions that can run, in order.
    fn insts(&self, f: &Function) -> impl Iterator<Item = Value> {
        self.cfg
            .order()
            .iter()
            .flat_map(|&block| f.insts(block))
            .copied()
            .filter(|&it| !f.opcode(it).is_dead())
    }
}

/// What an instruction does with an object.
#[derive(Clone, Copy, Default, PartialEq)]
enum Touch {
    #[default]
    Read,
    /// It replaces all of the contents.
    Overwrite,
    Start,
    End,
    /// Its address goes where it cannot be followed.
    Escape,
}

/// In the order of the instructions.
type Touches = Grouped<Value, (Block, Touch)>;

fn touches(module: &Module, f: &Function, insts: impl Iterator<Item = Value>) -> Touches {
    let mut all = Vec::new();
    for inst in insts {
        for (index, &operand) in f.operands(inst).iter().enumerate() {
            let (object, offset) = root_of(f, operand);
            let Some(size) = object_size(f, object) else { continue };
            let covers = |bytes: Option<u64>| offset == 0 && bytes.is_some_and(|it| it >= size);
            let touch = match (f.opcode(inst), index) {
                (Opcode::PtrAdd, _) if root_of(f, inst).0 == object => continue,
                (Opcode::Load, _) | (Opcode::MemCopy | Opcode::MemMove, 1) => Touch::Read,
                (Opcode::Store, 0)
                    if covers(Some(module.types.store_size(f.ty(f[inst].arg(1))))) =>
                {
                    Touch::Overwrite
                }
                (Opcode::MemCopy | Opcode::MemSet, 0) if covers(f.as_u64(f[inst].arg(2))) => {
                    Touch::Overwrite
                }
                (Opcode::Store | Opcode::MemCopy | Opcode::MemMove | Opcode::MemSet, 0) => continue,
                _ if f[inst].intrinsic() == Some(Intrinsic::LifetimeStart) => Touch::Start,
                _ if f[inst].intrinsic() == Some(Intrinsic::LifetimeEnd) => Touch::End,
                _ => Touch::Escape,
            };
            all.push((object, (f.block_of(inst), touch)));
        }
    }
    Grouped::new(f.value_count(), &all)
}

/// Whether a walk from `starts` along `next` meets a block that passes `is_goal`.
fn meets<'a>(
    starts: Vec<Block>,
    next: impl Fn(Block) -> &'a [Block],
    is_goal: impl Fn(Block) -> bool,
) -> bool {
    let (mut pending, mut seen) = (starts, IdSet::default());
    while let Some(block) = pending.pop() {
        if is_goal(block) {
            return true;
        }
        pending.extend(next(block).iter().filter(|&&it| seen.insert(it)));
    }
    false
}

/// Whether an object is between the start and the end of its life at the end of one of `suspensions`.
fn exists_across(f: &Function, touches: &[(Block, Touch)], suspensions: &IdSet<Block>) -> bool {
    let markers: Vec<_> =
        touches.iter().filter(|it| matches!(it.1, Touch::Start | Touch::End)).collect();
    let (mut starts, mut ends) = (Vec::new(), IdSet::default());
    for &&(block, last) in markers.chunk_by(|a, b| a.0 == b.0).filter_map(<[_]>::last) {
        if last == Touch::Start { starts.push(block) } else { _ = ends.insert(block) }
    }
    let next = |block| if ends.contains(block) { &[][..] } else { f.successors(block) };
    !markers.iter().any(|it| it.1 == Touch::Start)
        || meets(starts, next, |block| suspensions.contains(block) && !ends.contains(block))
}

/// Whether the part that runs after a suspension can read what an object held before.
fn is_read_on_entry(cfg: &Cfg, touches: &[(Block, Touch)]) -> bool {
    let (mut reads, mut fresh) = (Vec::new(), IdSet::default());
    for in_block in touches.chunk_by(|a, b| a.0 == b.0) {
        let block = in_block[0].0;
        reads.extend((in_block[0].1 == Touch::Read).then_some(block));
        if in_block[0].1 != Touch::Read {
            fresh.insert(block);
        }
    }
    let next = |block| if fresh.contains(block) { &[][..] } else { cfg.predecessors(block) };
    meets(reads, next, |block| block == Block::ENTRY)
}

/// The objects that must be in the frame. `whole` is the coroutine, and `later` the copy of it that
/// starts at every suspension.
fn objects(
    module: &Module,
    shape: &Shape,
    [whole, later]: [&Function; 2],
    cfg: &Availability,
    level: OptLevel,
) -> Vec<Value> {
    let all = touches(module, whole, whole.blocks().flat_map(|it| whole.insts(it)).copied());
    let afterwards = touches(module, later, cfg.insts(later));
    let mut suspensions = IdSet::default();
    shape.suspensions.iter().for_each(|it| _ = suspensions.insert(it.block));
    let needs_frame = |&object: &Value| {
        let has = |touch| all[object].iter().any(|it| it.1 == touch);
        // Without optimization a variable keeps its value for a debugger too.
        let is_exposed = has(Touch::Escape) || level == OptLevel::O0 && has(Touch::Start);
        match () {
            () if object_size(whole, object).is_none()
                || shape.promise.is_some_and(|it| it.0 == object) =>
            {
                false
            }
            () if module.notes[whole[object].notes].outside_frame => false,
            () if is_exposed => exists_across(whole, &all[object], &suspensions),
            () => is_read_on_entry(&cfg.cfg, &afterwards[object]),
        }
    };
    whole.insts(Block::ENTRY).iter().copied().filter(needs_frame).collect()
}

/// The values that `later` uses and may not have computed. Fixed places in objects are computed again.
fn values(
    module: &Module,
    shape: &Shape,
    [whole, later]: [&Function; 2],
    cfg: &Availability,
) -> Result<IdSet<Value>, Unsupported> {
    let mut values = IdSet::default();
    for (_, value, block) in cfg.insts(later).flat_map(|inst| cfg.uses(later, inst)) {
        let root = root_of(later, value).0;
        let is_known =
            root == shape.begin || shape.sizes.contains(&value) || shape.aligns.contains(&value);
        if is_known
            || object_size(later, root).is_some()
            || cfg.reaches(later.block_of(value), block)
        {
            continue;
        }
        let params = &module.signatures[whole.signature].params;
        let is_on_stack = match later.opcode(root) {
            Opcode::Param => {
                params[later[root].index() as usize].attrs.flags.contains(ParamFlags::BYVAL)
            }
            opcode => opcode == Opcode::Alloca,
        };
        if is_on_stack || later.ty(value) == Type::TOKEN || later.opcode(value) == Opcode::CallBr {
            return Err(Unsupported(
                "a suspension within the life of a variable-sized or `byval` object".into(),
            ));
        }
        values.insert(value);
    }
    Ok(values)
}

impl Frame {
    pub fn new(
        module: &Module,
        shape: &Shape,
        parts: [&Function; 2],
        level: OptLevel,
    ) -> Result<Self, Unsupported> {
        let ([whole, later], types) = (parts, &module.types);
        let cfg = Availability::new(later);
        let objects = objects(module, shape, parts, &cfg, level).into_iter();
        let mut members: Vec<_> = objects
            .map(|it| (it, object_size(whole, it).unwrap_or(0), whole[it].align()))
            .collect();
        for value in values(module, shape, parts, &cfg)?.iter() {
            let ty = whole.ty(value);
            members.push((value, types.alloc_size(ty), types.align(ty).min(shape.given_align)));
        }
        members.sort_by_key(|&(_, _, align)| Reverse(align));

        let slots = IdVec::filled(None, whole.value_count());
        let mut frame = Self { slots, size: shape.state_offset + 4, align: POINTER_ALIGN };
        if let Some((promise, offset)) = shape.promise {
            frame.align = frame.align.max(whole[promise].align());
            frame.slots[promise] =
                Some(Slot { offset, align: whole[promise].align(), is_realigned: false });
        }
        for (value, size, align) in members {
            let sure = align.min(shape.given_align);
            let offset = sure.round_up(frame.size);
            frame.slots[value] = Some(Slot { offset, align, is_realigned: sure != align });
            frame.align = frame.align.max(sure);
            frame.size = (offset + align.bytes() - sure.bytes()).saturating_add(size);
            if frame.size > Types::MAX_SIZE {
                return Err(Unsupported("a coroutine frame of this size".into()));
            }
        }
        frame.size = frame.align.round_up(frame.size);
        Ok(frame)
    }
}
