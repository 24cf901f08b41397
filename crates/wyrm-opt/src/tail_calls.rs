//! Marks as `tail` the calls that cannot reach the caller's stack objects, and gives a marked call
//! its own `ret` where it only jumps to one, so that the back end can turn it into a jump.

use wyrm_analysis::effects::calls_returns_twice;
use wyrm_ir::{
    Block, Edges, Function, IdSet, Inst, Intrinsic, Module, Opcode, ParamFlags, TailKind, Type,
    Value,
};

use crate::unit::Unit;

pub(crate) fn run(unit: &mut Unit) -> bool {
    let flow = unit.flow();
    let (module, f) = (unit.module, &mut *unit.f);
    let candidates: Vec<_> =
        flow.cfg.order().iter().filter_map(|&block| Some((block, final_call(f, block)?))).collect();
    if candidates.is_empty() || !may_leave_early(module, f) {
        return false;
    }
    let exposed = blocks_after_stack_use(f, flow.cfg.order());
    let mut edges_changed = false;
    for &(block, call) in candidates.iter().filter(|&&(block, _)| !exposed.contains(block)) {
        f[call].set_tail_kind(TailKind::Tail);
        if f.opcode(f.terminator(block)) == Opcode::Jump {
            let exit = f.terminator(f.successors(block)[0]);
            let result = &[call][..f.operands(exit).len()];
            f.set_terminator(block, Inst::new(Opcode::Ret, Type::VOID, result), Edges::default());
            edges_changed = true;
        }
    }
    if edges_changed {
        unit.edges_changed();
    }
    true
}

/// Whether the function's frame may be given up at its last call.
pub(crate) fn may_leave_early(module: &Module, f: &Function) -> bool {
    let signature = &module.signatures[f.signature];
    signature.variadic_after.is_none()
        && !signature.params.iter().any(|param| param.attrs.flags.contains(ParamFlags::BYVAL))
        && signature.attrs.string("disable-tail-calls") != Some("true")
        && !calls_returns_twice(module, f)
}

/// The call that ends `block`, if all that follows is to return its result.
fn final_call(f: &Function, block: Block) -> Option<Value> {
    let &[.., call, _] = f.insts(block) else { return None };
    (f.opcode(call) == Opcode::Call
        && matches!(f[call].tail_kind(), TailKind::None | TailKind::Tail)
        && returned(f, block, call))
    .then_some(call)
}

/// Whether all that follows `block` is to return `result`, or nothing.
pub(crate) fn returned(f: &Function, block: Block, result: Value) -> bool {
    let exit = match f.opcode(f.terminator(block)) {
        Opcode::Jump => f.successors(block)[0],
        _ => block,
    };
    let ret = f.terminator(exit);
    let does_nothing = |&inst: &Value| {
        inst == ret
            || f.opcode(inst) == Opcode::Phi
            || f[inst].intrinsic() == Some(Intrinsic::LifetimeEnd)
    };
    let is_result = |&value: &Value| {
        value == result
            || f.opcode(value) == Opcode::Phi
                && exit != block
                && f.block_of(value) == exit
                && f.incoming_from(value, block) == Some(result)
    };
    f.opcode(ret) == Opcode::Ret
        && (exit == block || f.insts(exit).iter().all(does_nothing))
        && f.operands(ret).iter().all(is_result)
}

/// The blocks that can run after the address of a stack object has been used for anything.
fn blocks_after_stack_use(f: &Function, order: &[Block]) -> IdSet<Block> {
    let exposes = |&inst: &Value| match f[inst].intrinsic() {
        Some(which) if which.is_lifetime_marker() => false,
        Some(Intrinsic::FrameAddress | Intrinsic::StackSave) => true,
        _ => f.operands(inst).iter().any(|&operand| f.opcode(operand) == Opcode::Alloca),
    };
    let mut exposed = IdSet::default();
    let mut work: Vec<_> =
        order.iter().copied().filter(|&b| f.insts(b).iter().any(exposes)).collect();
    while let Some(block) = work.pop() {
        if exposed.insert(block) {
            work.extend(f.successors(block));
        }
    }
    exposed
}
