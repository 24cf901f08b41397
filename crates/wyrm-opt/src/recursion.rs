//! Turns into a loop a function's last call to itself, as in `return f(n - 1)`.
//!
//! The result may also be combined with something known before the call, as in
//! `return n * f(n - 1)`, if the order does not matter. The loop then accumulates those terms.

use wyrm_ir::{
    Block, Edges, Flags, Function, Inst, Int, Opcode, ParamFlags, TailKind, Type, Value,
};

use crate::tail_calls::{may_leave_early, returned};
use crate::unit::Unit;

struct Site {
    block: Block,
    call: Value,
    /// The instruction that combines the call's result with a term.
    combination: Option<Value>,
}

pub(crate) fn run(unit: &mut Unit) -> bool {
    let flow = unit.flow();
    let mut sites: Vec<Site> =
        flow.cfg.order().iter().filter_map(|&block| site(unit, block)).collect();
    let (module, f) = (unit.module, &mut *unit.f);
    let in_memory = ParamFlags::BYVAL | ParamFlags::SRET;
    if sites.is_empty()
        || !module.globals[unit.global].dso_local
        || module.globals[unit.global].linkage.is_interposable()
        || !may_leave_early(module, f)
        || module.signatures[f.signature]
            .params
            .iter()
            .any(|it| it.attrs.flags.intersects(in_memory))
        || f.values().any(|value| is_tied_to_frame(f, value))
    {
        return false;
    }
    let opcode = sites.iter().find_map(|site| Some(f.opcode(site.combination?)));
    sites.retain(|site| site.combination.is_none_or(|it| Some(f.opcode(it)) == opcode));

    // What held within each call need not hold between them.
    if f.scope_count > 0 {
        f.drop_scopes(module);
    }
    let loc = f[sites[0].call].loc;
    let header = f.split_block(Block::ENTRY, 0);
    let jump = f.append_jump(Block::ENTRY, header);
    f[jump].loc = f.out_of_order(loc);
    let add_phi = |f: &mut Function, start: Value| {
        let phi = f.make_phi(f.ty(start), &[Block::ENTRY], &[start]).at(loc);
        let phi = f.create(phi);
        f.insert(header, 0, &[phi]);
        phi
    };
    let mut phis = Vec::new();
    for (index, old) in f.set_signature(module, f.signature).into_iter().enumerate() {
        phis.push(add_phi(f, f.params()[index]));
        f.replace(old, phis[index]);
    }
    let accumulator = opcode.map(|opcode| {
        let identity = identity(f, opcode, f.ty(sites[0].call));
        (opcode, add_phi(f, identity))
    });
    for Site { call, combination, block } in sites {
        let block = if block == Block::ENTRY { header } else { block };
        for (index, &phi) in phis.iter().enumerate() {
            f.add_incoming(phi, block, f.arguments(call)[index]);
        }
        if let Some((opcode, total)) = accumulator {
            let sum = combination.map_or(total, |sum| {
                let term = f[sum].arg(usize::from(f[sum].arg(0) == call));
                f[sum] = Inst::new(opcode, f.ty(sum), &[total, term]).inheriting(&f[sum]);
                sum
            });
            f.add_incoming(total, block, sum);
        }
        f.remove(call);
        f.set_terminator(block, Inst::new(Opcode::Jump, Type::VOID, &[]), Edges::to(&[header]));
    }
    if let Some((opcode, total)) = accumulator {
        for block in f.blocks() {
            let Some(&ret) = f.insts(block).last().filter(|&&it| f.opcode(it) == Opcode::Ret)
            else {
                continue;
            };
            let result =
                f.create(Inst::new(opcode, f.ty(total), &[total, f[ret].arg(0)]).at(f[ret].loc));
            f.insert_before_terminator(block, result);
            f[ret].set_arg(0, result);
        }
    }
    unit.edges_changed();
    unit.f.sweep();
    true
}

fn site(unit: &Unit, block: Block) -> Option<Site> {
    let f = &*unit.f;
    let (call, combination) = match *f.insts(block) {
        [.., call, _] if f.opcode(call) == Opcode::Call => (call, None),
        [.., call, last, _] if f.opcode(call) == Opcode::Call => (call, Some(last)),
        _ => return None,
    };
    if f.direct_callee(call)? != unit.global {
        return None;
    }
    let accumulates = |last: Value| {
        matches!(f.opcode(last), Opcode::Add | Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor)
            && f.ty(last).is_int()
            && f.ty(last).bits() <= Int::MAX_WIDTH
            && (f[last].arg(0) == call) != (f[last].arg(1) == call)
    };
    let [own, called] = [f.signature, f[call].signature()].map(|id| &unit.module.signatures[id]);
    let result = combination.unwrap_or(call);
    (combination.is_none_or(accumulates)
        && own.same_type(called)
        && called.bundles.is_empty()
        && !f[call].flags.intersects(Flags::PROMISES)
        && matches!(f[call].tail_kind(), TailKind::None | TailKind::Tail)
        && returned(f, block, result))
    .then_some(Site { block, call, combination })
}

/// Whether `value` needs each call to have a frame of its own.
fn is_tied_to_frame(f: &Function, value: Value) -> bool {
    use wyrm_ir::Intrinsic::{FrameAddress, ReturnAddress};
    match f.opcode(value) {
        Opcode::Alloca => true,
        Opcode::Call => f[value].tail_kind() == TailKind::MustTail,
        _ => matches!(f[value].intrinsic(), Some(FrameAddress | ReturnAddress)),
    }
}

fn identity(f: &mut Function, opcode: Opcode, ty: Type) -> Value {
    f.int(
        ty,
        match opcode {
            Opcode::Mul => 1,
            Opcode::And => -1,
            _ => 0,
        },
    )
}
