//! Atomic and volatile accesses, and fences.
//!
//! A work-group may be spread over two compute units, each with its own first-level cache, and
//! several such pairs share a second-level one. Both write through. So a release only waits for
//! earlier accesses, and an acquire empties the caches that its scope does not share.

use smallvec::SmallVec;
use wyrm_ir::{Flags, IntPredicate, Opcode, Ordering, RmwOp, Scope, Value};

use super::accesses::format_of;
use super::memory::room_of;
use super::{Parts, Selector, parts_of};
use crate::encoding::{Bank, Counts, Format, Inst, Op, Reg};

/// The opcodes for 32 bits, in local memory without a result and in any other memory. `None`
/// stands for compare-and-swap.
fn opcodes(op: Option<RmwOp>) -> (u16, u16) {
    match op {
        None => (0x10, 0x34),
        Some(RmwOp::Xchg) => (0x0d, 0x33),
        Some(RmwOp::Add) => (0x00, 0x35),
        Some(RmwOp::Sub) => (0x01, 0x36),
        Some(RmwOp::Min) => (0x05, 0x38),
        Some(RmwOp::UMin) => (0x07, 0x39),
        Some(RmwOp::Max) => (0x06, 0x3a),
        Some(RmwOp::UMax) => (0x08, 0x3b),
        Some(RmwOp::And) => (0x09, 0x3c),
        Some(RmwOp::Or) => (0x0a, 0x3d),
        Some(RmwOp::Xor) => (0x0b, 0x3e),
        Some(RmwOp::UIncWrap) => (0x03, 0x3f),
        Some(RmwOp::UDecWrap) => (0x04, 0x40),
        Some(other) => unreachable!("legalization expands `{}`", other.name()),
    }
}

impl Selector<'_> {
    pub(super) fn ordered_access(&mut self, value: Value) -> Parts {
        use Ordering::*;
        let inst = &self.f[value];
        let (access, scope) = (inst.access(), inst.scope());
        let is_shared = scope > Scope::Wave && (scope > Scope::Workgroup || !self.fits_one_wave());
        if is_shared && matches!(access.ordering, Release | AcqRel | SeqCst) {
            self.wait_for_all();
        }
        let parts =
            if inst.opcode == Opcode::Fence { Parts::new() } else { self.single_access(value) };
        if is_shared && access.acquires() && inst.opcode != Opcode::Store {
            self.wait_for_all();
            if scope > Scope::Workgroup {
                self.push(Inst::new(Op::buffer_gl1_inv, &[]));
            }
            self.push(Inst::new(Op::buffer_gl0_inv, &[]));
        }
        parts
    }

    /// What turns out not to be under way is taken out of these again.
    fn wait_for_all(&mut self) {
        self.push(Counts { exports: Counts::ANY.exports, ..Counts::NONE }.wait());
        self.push(Inst::new(Op::s_waitcnt_vscnt, &[Reg::NULL.into(), 0.into()]));
    }

    fn single_access(&mut self, value: Value) -> Parts {
        let (inst, operands) = (&self.f[value], self.f.operands(value));
        let (pointer, is_volatile) = (self.f.ty(operands[0]), inst.flags.contains(Flags::VOLATILE));
        let is_plain = matches!(inst.opcode, Opcode::Load | Opcode::Store);
        let Some(format) = format_of(pointer.address_space()) else {
            return self.unsupported(
                format_args!("`{}` through `{pointer}`", inst.opcode.name()),
                inst.ty,
            );
        };
        // The new value of a compare-and-swap comes before the expected one.
        let data: SmallVec<[Parts; 2]> =
            operands[1..].iter().rev().map(|&it| self.parts(it)).collect();
        let size = i64::from(self.f.ty(*operands.get(1).unwrap_or(&value)).bits() / 8);
        let (is_used, is_cached) = (self.uses[value] > 0, format != Format::Ds);
        let op = match inst.opcode {
            _ if is_plain => Op::mover(format, inst.opcode == Opcode::Store, size, false),
            Opcode::AtomicRmw if inst.rmw_op() == RmwOp::FAdd => {
                if is_used {
                    Op::ds_add_rtn_f32
                } else {
                    Op::ds_add_f32
                }
            }
            opcode => {
                let (local, other) = opcodes((opcode == Opcode::AtomicRmw).then(|| inst.rmw_op()));
                let is_wide = u16::from(size == 8);
                Op::numbered(
                    format,
                    if is_cached {
                        other + 0x0e * is_wide
                    } else {
                        local + 0x20 * u16::from(is_used) + 0x40 * is_wide
                    },
                )
            }
        };
        let address = self.address(format, operands[0], 0, room_of(format));
        let registers: Parts = match is_cached && data.len() == 2 {
            true => [self.join_in(Bank::Vector, &data.concat())].into_iter().collect(),
            false => data.iter().map(|parts| self.join_in(Bank::Vector, parts)).collect(),
        };
        let mut access = self.access(op, address, &registers);
        let is_coherent = is_volatile || inst.scope() > Scope::Wave;
        access.modifiers.glc = is_cached && is_used && (!is_plain || is_coherent);
        access.modifiers.dlc = is_cached && is_plain && is_volatile;
        let mut parts: Parts = access.written().flat_map(parts_of).collect();
        if is_cached && !is_plain && !is_used {
            access.operands[0] = Default::default();
        }
        self.keep(access);
        if is_cached && is_plain && is_volatile {
            self.wait_for_all();
        }
        if !is_used {
            return std::iter::repeat_n(0.into(), self.part_types(inst.ty).len()).collect();
        } else if inst.opcode == Opcode::CmpXchg {
            parts.push(self.compare_words(IntPredicate::Eq, &parts, &data[1]));
        }
        parts
    }
}
