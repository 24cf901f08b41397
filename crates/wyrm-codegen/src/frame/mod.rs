//! The stack frame: what is in it, where, and which blocks need it.
//!
//! From the stack pointer upward it holds outgoing arguments, spill slots, then the function's own
//! objects with the smallest first, so that most accesses have short offsets. The target puts saved
//! registers and the return address above that.

mod lifetimes;
mod shrink_wrap;

use wyrm_ir::{Align, Block, Function, IdVec, Intrinsic, Opcode, Value, define_id};

use crate::code::{Code, Slot};
use crate::context::{Context, Error};
use crate::mir::Mir;

/// Offsets in the frame must fit a signed 32-bit displacement, with room to spare.
const MAX_FRAME_SIZE: u64 = (1 << 31) - (1 << 20);

define_id! {
    pub struct ObjectId = "object";
}

#[derive(Clone, Copy, Debug)]
pub struct StackObject {
    pub size: u64,
    pub align: Align,
    /// `None` for memory that the target needs for itself.
    pub alloca: Option<Value>,
}

/// A place in the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    Object(ObjectId),
    Incoming,
    Outgoing,
    AboveOutgoing,
}

/// What selection asks of the frame.
#[derive(Debug)]
pub struct Stack {
    pub objects: IdVec<ObjectId, StackObject>,
    /// The most bytes that any call passes on the stack.
    pub outgoing: u64,
    /// The alignment that the stack pointer needs, at least the ABI's.
    pub align: Align,
    pub has_calls: bool,
    /// The stack pointer moves while the function runs.
    pub is_dynamic: bool,
    /// The frame must be set up on entry, whether or not every path needs it.
    pub is_eager: bool,
    /// Inline assembly overwrites the register that would be the frame pointer.
    pub loses_frame_pointer: bool,
    abi_align: Align,
}

impl Stack {
    pub(crate) fn new(f: &Function, abi_align: Align) -> Self {
        let is_dynamic = f.values().any(|value| match f.opcode(value) {
            Opcode::Alloca => !has_fixed_size(f, value),
            _ => f[value].intrinsic() == Some(Intrinsic::StackRestore),
        });
        Self {
            objects: IdVec::default(),
            outgoing: 0,
            align: abi_align,
            has_calls: false,
            is_dynamic,
            is_eager: false,
            loses_frame_pointer: false,
            abi_align,
        }
    }

    /// Whether an `alloca` is in the fixed frame. A frame cannot be both dynamic and realigned,
    /// so in a dynamic one an over-aligned object is allocated dynamically too.
    #[inline]
    pub fn is_static(&self, f: &Function, alloca: Value) -> bool {
        has_fixed_size(f, alloca) && !(self.is_dynamic && f[alloca].align() > self.abi_align)
    }

    pub fn add_object(&mut self, size: u64, align: Align) -> ObjectId {
        self.objects.push(StackObject { size, align, alloca: None })
    }

    /// The alignment that the frame needs, with the objects that it has so far.
    pub fn required_align(&self) -> Align {
        self.objects.as_slice().iter().map(|object| object.align).fold(self.align, Align::max)
    }
}

fn has_fixed_size(f: &Function, alloca: Value) -> bool {
    f.block_of(alloca) == Block::ENTRY && f.as_u64(f[alloca].arg(0)).is_some()
}

/// Offsets from the stack pointer as the prologue leaves it.
#[derive(Debug)]
pub struct Frame {
    pub objects: IdVec<ObjectId, u32>,
    pub slots: IdVec<Slot, u32>,
    /// Where the outgoing arguments end.
    pub outgoing: u32,
    /// Where everything ends.
    pub size: u32,
    /// The largest alignment of anything in the frame.
    pub content_align: Align,
    pub has_calls: bool,
    pub is_dynamic: bool,
}

/// Marks the blocks that need the frame.
pub(crate) fn place_prologue(context: &Context<'_>, mir: &Mir, stack: &Stack, code: &mut Code) {
    shrink_wrap::run(mir, code, stack.is_eager || !context.optimize);
}

/// Places everything in the frame.
pub(crate) fn lay_out(
    context: &Context<'_>,
    mir: &Mir,
    stack: &Stack,
    code: &Code,
) -> Result<Frame, Error> {
    let outgoing = stack.abi_align.round_up(stack.outgoing);
    let (mut end, mut content_align) = (outgoing, Align::BYTE);
    let mut place = |size: u64, align: Align| {
        let start = align.round_up(end);
        end = start.saturating_add(size.max(1)).min(MAX_FRAME_SIZE);
        content_align = content_align.max(align);
        start as u32
    };
    let slot_size = |slot| u64::from(mir.registers.slot_size[code.slots[slot] as usize]);
    let mut slots = IdVec::filled(0, code.slots.len());
    let mut by_size: Vec<Slot> = code.slots.ids().collect();
    by_size.sort_by_key(|&slot| slot_size(slot));
    for slot in by_size {
        slots[slot] = place(slot_size(slot), Align::at_least(slot_size(slot)));
    }

    let (objects, groups) = (stack.objects.as_slice(), lifetimes::groups(context, stack));
    let mut shared = objects.to_vec();
    for (object, &group) in objects.iter().zip(&groups) {
        shared[group].size = shared[group].size.max(object.size);
        shared[group].align = shared[group].align.max(object.align);
    }
    let mut leaders: Vec<usize> = (0..objects.len()).filter(|&i| groups[i] == i).collect();
    // The canary goes on top, where an overflowing buffer reaches it before the return address.
    let is_canary =
        |object: &StackObject| object.alloca.is_some() && object.alloca == context.canary;
    leaders.sort_by_key(|&i| (is_canary(&shared[i]), shared[i].size));
    let mut offsets = vec![0; objects.len()];
    for leader in leaders {
        offsets[leader] = place(shared[leader].size, shared[leader].align);
    }
    if end >= MAX_FRAME_SIZE || stack.required_align().bytes() >= MAX_FRAME_SIZE / 2 {
        return Err(Error::unsupported("a stack frame of 2 GiB or more"));
    }

    Ok(Frame {
        objects: groups.iter().map(|&group| offsets[group]).collect(),
        slots,
        outgoing: outgoing as u32,
        size: end as u32,
        content_align,
        has_calls: stack.has_calls,
        is_dynamic: stack.is_dynamic,
    })
}
