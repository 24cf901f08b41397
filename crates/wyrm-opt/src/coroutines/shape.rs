//! Finds where a coroutine begins, suspends and ends, and cuts it at each suspension.

use rustc_hash::FxHashMap;
use wyrm_ir::{
    Align, Block, Builder, Edges, Function, Inst, Loc, Opcode, Type, Unsupported, Value,
};

use super::calls::{Calls, Operation, POINTER_ALIGN, constant};
use super::{HEADER_SIZE, RESUME_OFFSET};

pub const STATE_TYPE: Type = Type::I32;
pub const STATE_ALIGN: Align = Align::at_least(4);

/// A point where the coroutine waits. Its place in the list is its number in the frame.
pub struct Suspension {
    /// It jumps to where the ramp returns.
    pub block: Block,
    /// Blocks that nothing leads to yet, and that go on from here.
    pub resumed: Block,
    pub destroyed: Block,
    pub is_final: bool,
    /// The call just before, if it resumes another coroutine.
    pub transfer: Option<Value>,
}

/// The calls that it names are still in the function, whose entry block holds only its objects.
pub struct Shape {
    /// It stands for the frame's address.
    pub begin: Value,
    /// What the frame's memory is sure to have.
    pub given_align: Align,
    /// The promise's object and its offset.
    pub promise: Option<(Value, u64)>,
    pub state_offset: u64,
    pub suspensions: Vec<Suspension>,
    /// The ends that are reached without an exception.
    pub ends: Vec<Value>,
    /// The calls that ask whether this is the ramp, and the answer there.
    pub questions: Vec<(Value, bool)>,
    pub sizes: Vec<Value>,
    pub aligns: Vec<Value>,
}

fn malformed(what: &str) -> Unsupported {
    Unsupported(format!("a coroutine {what}"))
}

/// The size of an `alloca` that is part of the function's fixed frame.
pub fn object_size(f: &Function, value: Value) -> Option<u64> {
    (f.opcode(value) == Opcode::Alloca && f.block_of(value) == Block::ENTRY)
        .then(|| f.as_u64(f[value].arg(0)))?
}

/// Runs `emit` to put instructions just before `inst`.
pub fn before<T>(f: &mut Function, inst: Value, emit: impl FnOnce(&mut Builder) -> T) -> T {
    let (block, mut insts) = (f.block_of(inst), Vec::new());
    f.take_insts(block, &mut insts);
    let position = insts.iter().rposition(|&it| it == inst).expect("it is in its block");
    f.insert(block, 0, &insts[..position]);
    let mut b = Builder::new(f, block);
    b.loc = b[inst].loc;
    let result = emit(&mut b);
    f.insert(block, f.insts(block).len(), &insts[position..]);
    result
}

impl Shape {
    pub fn cut(f: &mut Function, calls: &Calls) -> Result<Self, Unsupported> {
        let only = |operation| match calls.of(operation).collect::<Vec<_>>()[..] {
            [call] => Ok(call),
            _ => Err(malformed("without exactly one `llvm.coro.id` and one `llvm.coro.begin`")),
        };
        let (id, begin) = (only(Operation::Id)?, only(Operation::Begin)?);
        if f.blocks().any(|block| f.label(block).is_some()) {
            return Err(malformed("that takes the address of a label"));
        }
        isolate_objects(f);
        let promise = Some(f.arguments(id)[1]).filter(|&it| !f.is_zero(it));
        let (promise, end) = match promise.map(|it| (it, object_size(f, it))) {
            None => (None, HEADER_SIZE),
            Some((object, Some(size))) if size <= wyrm_ir::Types::MAX_SIZE => {
                let offset = f[object].align().round_up(HEADER_SIZE);
                (Some((object, offset)), offset + size)
            }
            Some(_) => return Err(malformed("whose promise is not an object on its stack")),
        };
        let given_align = Align::from_bytes(constant(f, f.arguments(id)[0])?);
        let mut shape = Self {
            begin,
            given_align: given_align.unwrap_or(Align::at_least(HEADER_SIZE)),
            promise,
            state_offset: STATE_ALIGN.round_up(end),
            suspensions: Vec::new(),
            ends: Vec::new(),
            questions: calls.of(Operation::IsInRamp).map(|call| (call, true)).collect(),
            sizes: calls.of(Operation::Size).collect(),
            aligns: calls.of(Operation::Align).collect(),
        };
        let uses = f.use_counts();
        let transfers = calls.transfers.iter().map(|&call| (f.block_of(call), call)).collect();
        for call in calls.of(Operation::Suspend) {
            if uses[call] != 1 {
                return Err(malformed("that does more with a suspension than `switch` on it"));
            }
            shape.suspend(f, call, &transfers)?;
        }
        calls.of(Operation::End).try_for_each(|call| shape.end(f, call))?;
        shape.drop_tokens(f, calls);
        Ok(shape)
    }

    fn suspend(
        &mut self,
        f: &mut Function,
        call: Value,
        transfers: &FxHashMap<Block, Value>,
    ) -> Result<(), Unsupported> {
        let (block, &[save, is_final]) = (f.block_of(call), f.arguments(call)) else {
            unreachable!("the declaration has been checked")
        };
        let switch = f.terminator(block);
        if f.opcode(switch) != Opcode::Switch || f.operands(switch)[0] != call {
            return Err(malformed("that does more with a suspension than `switch` on it"));
        }
        let [away, resumed, destroyed] = [-1, 0, 1].map(|case| {
            let index = f.operands(switch).iter().position(|&it| f.as_i64(it) == Some(case));
            f.successors(block)[index.unwrap_or(0)]
        });
        let [resumed, destroyed] = [resumed, destroyed].map(|target| {
            let entry = f.add_block();
            let jump = f.append_jump(entry, target);
            f[jump].loc = f[switch].loc;
            f.edit_phis(target, |f, phi| {
                f.add_incoming(
                    phi,
                    entry,
                    f.incoming_from(phi, block).expect("a phi covers its edges"),
                );
            });
            entry
        });
        for target in f.successors(block).to_vec().into_iter().filter(|&it| it != away) {
            f.remove_predecessor(target, block);
        }
        f.set_terminator(block, Inst::new(Opcode::Jump, Type::VOID, &[]), Edges::to(&[away]));

        // Once it has saved its state, another thread may resume the coroutine.
        let is_final = constant(f, is_final)? != 0;
        let point = if f.opcode(save) == Opcode::Call { save } else { call };
        self.set_state(f, point, Some(self.suspensions.len()), is_final);
        f.remove(call);
        let transfer = transfer_before(f, block, transfers);
        self.suspensions.push(Suspension { block, resumed, destroyed, is_final, transfer });
        Ok(())
    }

    fn set_state(&self, f: &mut Function, point: Value, number: Option<usize>, is_done: bool) {
        before(f, point, |b| {
            if is_done {
                let (address, null) = (b.offset(self.begin, RESUME_OFFSET), b.zero(Type::PTR));
                b.store(address, null, POINTER_ALIGN);
            }
            if let Some(number) = number {
                let address = b.offset(self.begin, self.state_offset as i64);
                let number = b.int(STATE_TYPE, number as i64);
                b.store(address, number, STATE_ALIGN);
            }
        });
    }

    fn end(&mut self, f: &mut Function, call: Value) -> Result<(), Unsupported> {
        if constant(f, f.arguments(call)[1])? == 0 {
            self.ends.push(call);
        } else {
            // A coroutine that an exception leaves is at its final suspension.
            self.set_state(f, call, self.suspensions.iter().position(|it| it.is_final), true);
        }
        // Before LLVM 22 it says whether this is any part but the ramp.
        self.questions.push((call, false));
        Ok(())
    }

    /// Answers the calls that concern eliding the frame, and removes those that only give tokens.
    fn drop_tokens(&self, f: &mut Function, calls: &Calls) {
        let (yes, none) = (f.bool(true), f.zero(Type::TOKEN));
        calls.of(Operation::Alloc).for_each(|call| f.replace(call, yes));
        calls.of(Operation::Frame).for_each(|call| f.replace(call, self.begin));
        calls.of(Operation::Free).for_each(|call| f.replace(call, f.arguments(call)[1]));
        calls
            .of(Operation::Id)
            .chain(calls.of(Operation::Save))
            .for_each(|call| f.replace(call, none));
        f.sweep();
    }
}

/// Leaves the entry block with nothing but the objects of fixed size, so that a part can start
/// anywhere after it.
fn isolate_objects(f: &mut Function) {
    let objects: Vec<_> =
        f.insts(Block::ENTRY).iter().copied().filter(|&it| object_size(f, it).is_some()).collect();
    let rest = f.split_block(Block::ENTRY, 0);
    for object in objects {
        let moved = f.relocate(object);
        f.push(Block::ENTRY, moved);
    }
    let start = f.insts(rest).iter().map(|&it| f[it].loc).find(|&loc| loc != Loc::NONE);
    let jump = f.append_jump(Block::ENTRY, rest);
    f[jump].loc = start.unwrap_or(Loc::NONE);
    f.sweep();
}

/// The call that resumes another coroutine, if nothing else happens between it and the end of `block`.
fn transfer_before(
    f: &Function,
    block: Block,
    transfers: &FxHashMap<Block, Value>,
) -> Option<Value> {
    let last_effect = |block| {
        let is_idle = |&it: &Value| {
            let opcode = f.opcode(it);
            opcode.is_dead()
                || opcode == Opcode::Jump
                || f[it].intrinsic().is_some_and(|it| it.is_lifetime_marker())
        };
        f.insts(block).iter().copied().rfind(|it| !is_idle(it))
    };
    match last_effect(block) {
        Some(last) => transfers.get(&block).copied().filter(|&call| call == last),
        // After an `invoke` of the wrapper, the call is on the edge.
        None => {
            let leads_here = |from: Block| f.successors(from) == [block];
            let on_edge = transfers
                .iter()
                .filter(|&(&from, &call)| leads_here(from) && last_effect(from) == Some(call));
            on_edge.map(|(_, &call)| call).min()
        }
    }
}
