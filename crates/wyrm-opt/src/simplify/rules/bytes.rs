//! Values that are put together byte by byte: byte swaps, and wide loads written as narrow ones.

use smallvec::SmallVec;
use wyrm_analysis::Address;
use wyrm_analysis::effects::memory_access;
use wyrm_ir::Opcode::*;
use wyrm_ir::{Access, Align, Inst, Type, Value};

use crate::simplify::Simplifier;

/// How many instructions back the narrow loads may be.
const LOAD_WINDOW: usize = 64;

/// Where each byte of a value comes from, lowest first. `None` is a zero byte.
type ByteSources = SmallVec<[Option<(Value, u8)>; 8]>;

impl Simplifier<'_> {
    /// Recognizes `a | b` as the bytes of one value, put together in order or in reverse.
    pub(super) fn reassembly(&mut self, a: Value, b: Value) -> Option<Value> {
        let ty = self.f.ty(a);
        if !ty.is_int() || !matches!(ty.bits(), 16 | 32 | 64) {
            return None;
        }
        let bytes = overlay(self.byte_sources(a, 8), self.byte_sources(b, 8))?;
        let (source, _) = bytes[0]?;
        if self.f.opcode(source) == Load
            && let Some(wide) = self.wide_load(&bytes, ty)
        {
            return Some(wide);
        } else if self.f.ty(source) != ty {
            return None;
        }
        let is_in = |order: &mut dyn Iterator<Item = u8>| {
            bytes.iter().zip(order).all(|(&byte, index)| byte == Some((source, index)))
        };
        if is_in(&mut (0..)) {
            rule!(self, "or-reassembles", source);
        } else if is_in(&mut (0..bytes.len() as u8).rev()) {
            rule!(self, "or-byte-swap", self.intrinsic(wyrm_ir::Intrinsic::ByteSwap, &[source]));
        }
        None
    }

    /// One load for low bytes that come from neighbouring addresses, in either order.
    fn wide_load(&mut self, bytes: &ByteSources, ty: Type) -> Option<Value> {
        let parts: SmallVec<[(Value, u8); 8]> = bytes.iter().map_while(|&byte| byte).collect();
        let is_plain = |&(load, _): &(Value, u8)| {
            self.f.opcode(load) == Load
                && self.f[load].is_simple_access()
                && self.is_single_use(load)
        };
        if !matches!(parts.len(), 2 | 4 | 8)
            || self.module.target.legality().needs_alignment()
            || bytes[parts.len()..].iter().any(Option::is_some)
            || parts.iter().all(|part| part.0 == parts[0].0)
            || !parts.iter().all(is_plain)
        {
            return None;
        }
        let address = |&(load, index): &(Value, u8)| {
            let Address { base, offset } = Address::of(self.f, self.f[load].arg(0));
            (base, offset.wrapping_add(index.into()))
        };
        let (base, start) = address(&parts[0]);
        let runs = |step: i64| {
            parts
                .iter()
                .zip(0..)
                .all(|(part, n)| address(part) == (base, start.wrapping_add(n * step)))
        };
        let is_reversed = !runs(1);
        let (lowest, index) = parts[if is_reversed { parts.len() - 1 } else { 0 }];
        let undisturbed = (self.f.insts(self.block).iter().rev().take(LOAD_WINDOW))
            .take_while(|&&inst| !memory_access(self.module, self.f, inst).contains(Access::WRITE));
        let is_fresh = |(load, _): &(Value, u8)| undisturbed.clone().any(|inst| inst == load);
        if is_reversed && !runs(-1) || index != 0 || !parts.iter().all(is_fresh) {
            return None;
        }
        let narrow = Type::int(8 * parts.len() as u32);
        let mut wide = self.emit_load(Inst::load(narrow, self.f[lowest].arg(0), Align::BYTE));
        if is_reversed {
            wide = self.intrinsic(wyrm_ir::Intrinsic::ByteSwap, &[wide]);
        }
        rule!(self, "or-loads", self.cast(ZExt, wide, ty))
    }

    /// `value` is an integer of at most 8 whole bytes.
    fn byte_sources(&self, value: Value, depth: u32) -> ByteSources {
        let size = self.width(value) as usize / 8;
        let opaque = || (0..size as u8).map(|index| Some((value, index))).collect();
        let traced = (depth > 0).then(|| self.trace_bytes(value, size, depth - 1));
        traced.flatten().unwrap_or_else(opaque)
    }

    fn trace_bytes(&self, value: Value, size: usize, depth: u32) -> Option<ByteSources> {
        let (opcode, p, q) = self.def(value);
        let rearranged = |from: &dyn Fn(usize) -> Option<usize>| {
            let bytes = self.byte_sources(p, depth);
            Some((0..size).map(|index| *bytes.get(from(index)?)?).collect())
        };
        match opcode {
            // Only the first operand is followed far, which keeps the walk linear.
            Or => overlay(self.byte_sources(p, depth), self.byte_sources(q, depth.min(3))),
            ZExt | Trunc if self.width(p) <= 64 && self.width(p).is_multiple_of(8) => {
                rearranged(&Some)
            }
            Intrinsic if self.f[value].intrinsic() == Some(wyrm_ir::Intrinsic::ByteSwap) => {
                rearranged(&|index| Some(size - 1 - index))
            }
            Shl | LShr => {
                let by = self.f.as_u64(q).filter(|by| by % 8 == 0 && *by < 64)? as usize / 8;
                rearranged(&|index| {
                    if opcode == Shl { index.checked_sub(by) } else { Some(index + by) }
                })
            }
            And => {
                let mask = self.f.as_u64(q)?.to_le_bytes();
                mask.iter().all(|byte| matches!(byte, 0 | 0xff)).then_some(())?;
                rearranged(&|index| (mask[index] != 0).then_some(index))
            }
            _ => None,
        }
    }
}

/// The bytes of `a | b`, if no byte is set in both.
fn overlay(a: ByteSources, b: ByteSources) -> Option<ByteSources> {
    a.iter().zip(&b).map(|(a, b)| (a.is_none() || b.is_none()).then_some(a.or(*b))).collect()
}
