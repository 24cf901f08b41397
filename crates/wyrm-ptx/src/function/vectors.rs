//! Finds the loads or stores of a block that one vector instruction can do.
//!
//! Loads move up to the first of them, past anything but a write. Stores move down to the last, past
//! nothing else that touches memory.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_analysis::Address;
use wyrm_analysis::effects::memory_access;
use wyrm_ir::{Access, Block, Function, Module, Opcode, Value};

use super::operands::Class;

/// How many accesses are considered together.
const WINDOW: usize = 64;

/// What takes the place of an access: the members by address, or none if another does its work.
pub type Run = SmallVec<[Value; 4]>;

#[derive(Clone, Copy)]
struct Member {
    value: Value,
    position: usize,
    address: Address,
    size: i64,
    class: Class,
}

pub fn find(module: &Module, f: &Function, block: Block) -> FxHashMap<Value, Run> {
    let (mut runs, mut open) = (FxHashMap::default(), Vec::<Member>::new());
    for (position, &value) in f.insts(block).iter().enumerate() {
        let (inst, access) = (&f[value], memory_access(module, f, value));
        let is_plain =
            matches!(inst.opcode, Opcode::Load | Opcode::Store) && inst.is_simple_access();
        let member = is_plain.then(|| {
            let ty = if inst.opcode == Opcode::Store { f.ty(inst.arg(1)) } else { inst.ty };
            Member {
                value,
                position,
                address: Address::of(f, inst.arg(0)),
                size: (ty.bits() / 8).into(),
                class: Class::of(ty),
            }
        });
        let ends = match (open.first().map(|first| f.opcode(first.value)), member) {
            (Some(Opcode::Load), _) => {
                access.contains(Access::WRITE) || inst.opcode == Opcode::Load && !is_plain
            }
            (_, Some(new)) if inst.opcode == Opcode::Store => {
                !open.iter().all(|old| are_apart(old, &new))
            }
            _ => !access.is_empty(),
        };
        if ends || open.len() == WINDOW {
            join(f, &mut open, &mut runs);
        }
        open.extend(member);
    }
    join(f, &mut open, &mut runs);
    runs
}

fn are_apart(a: &Member, b: &Member) -> bool {
    let distance = b.address.offset.wrapping_sub(a.address.offset);
    a.address.base == b.address.base && (distance >= a.size || distance <= -b.size)
}

/// Empties `open`, whose accesses can be done in any order.
fn join(f: &Function, open: &mut Vec<Member>, runs: &mut FxHashMap<Value, Run>) {
    open.sort_by_key(|member| member.address.offset);
    while !open.is_empty() {
        let first = open[0];
        let is_at = |member: &&Member, lane: i64| {
            (member.address.base, member.size, member.class)
                == (first.address.base, first.size, first.class)
                && member.address.offset == first.address.offset.wrapping_add(lane * first.size)
        };
        let mut members: SmallVec<[Member; 4]> =
            (0..4).map_while(|lane| open.iter().find(|it| is_at(it, lane)).copied()).collect();
        let room = f[first.value].align().bytes().min(16) as usize / first.size as usize;
        members.truncate(1 << members.len().min(room).max(1).ilog2());
        open.retain(|other| members.iter().all(|member| member.value != other.value));
        if members.len() > 1 {
            let direction = if f.opcode(first.value) == Opcode::Load { 1 } else { -1 };
            let place = members
                .iter()
                .min_by_key(|member| direction * member.position as i64)
                .unwrap_or(&first)
                .value;
            runs.extend(members.iter().map(|member| (member.value, Run::new())));
            runs.insert(place, members.iter().map(|member| member.value).collect());
        }
    }
}
