//! Calls to the C library whose results are known, or cheaper to compute in line.

use wyrm_analysis::{Address, Base};
use wyrm_ir::{Align, Flags, Inst, IntPredicate, Intrinsic, Opcode, TailKind, Type, Value};

use super::Simplifier;
use crate::fold;
use crate::library::builtin_name;

impl<'a> Simplifier<'a> {
    pub(super) fn library_call(&mut self, call: Value) -> Option<Value> {
        let name = builtin_name(self.module, self.f, call)?;
        let inst = self.f[call];
        if inst.flags.intersects(Flags::PROMISES) || inst.tail_kind() == TailKind::MustTail {
            return None;
        }
        let ty = inst.ty;
        match (name, self.f.arguments(call)) {
            (b"strlen", &[text]) if ty.is_int() => {
                let length = self.string(text)?.len();
                rule!(self, "strlen-constant", self.constant(ty, length as i64))
            }
            (b"strcmp", &[a, b]) if ty.is_int() => {
                let order = self.string(a)?.cmp(self.string(b)?);
                rule!(self, "strcmp-constant", self.constant(ty, order as i64))
            }
            (b"memcmp" | b"bcmp", &[a, b, size])
                if ty == Type::I32 && self.f.ty(a).is_ptr() && self.f.ty(b).is_ptr() =>
            {
                self.compare_bytes(a, b, self.f.as_u64(size)?)
            }
            (b"abs" | b"labs" | b"llabs", &[a]) if ty.is_int() && self.f.ty(a) == ty => {
                let minimum_is_poison = self.f.bool(true);
                rule!(self, "abs-call", self.intrinsic(Intrinsic::Abs, &[a, minimum_is_poison]))
            }
            _ => None,
        }
    }

    fn string(&self, pointer: Value) -> Option<&'a [u8]> {
        let Address { base: Base::Global(global), offset } = Address::of(self.f, pointer) else {
            return None;
        };
        fold::data::string(self.module, (global, offset))
    }

    /// Compares a few bytes as one big-endian integer each.
    fn compare_bytes(&mut self, a: Value, b: Value, size: u64) -> Option<Value> {
        if size == 0 || a == b {
            rule!(self, "memcmp-nothing", self.constant(Type::I32, 0));
        }
        let ty = matches!(size, 1 | 2 | 4 | 8).then(|| Type::int(8 * size as u32))?;
        let [a, b] = [a, b].map(|pointer| {
            let bytes = self.emit_load(Inst::load(ty, pointer, Align::BYTE));
            if size == 1 { bytes } else { self.intrinsic(Intrinsic::ByteSwap, &[bytes]) }
        });
        let [above, below] = [IntPredicate::Ugt, IntPredicate::Ult].map(|predicate| {
            let outcome = self.icmp(predicate, a, b);
            self.cast(Opcode::ZExt, outcome, Type::I32)
        });
        rule!(self, "memcmp-small", self.binary(Opcode::Sub, above, below))
    }
}
