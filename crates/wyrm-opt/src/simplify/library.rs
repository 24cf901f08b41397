//! Calls to the C library whose results are known, or cheaper to compute in line.
//!
//! A checked function of `_FORTIFY_SOURCE` becomes the plain one where its check cannot fail.

use wyrm_ir::{
    Align, Flags, Inst, IntPredicate, Intrinsic, Opcode, Signature, TailKind, Type, Value,
};

use super::Simplifier;
use crate::fold;
use crate::library::builtin_name;

/// `memchr` in a constant of up to this many bytes becomes comparisons.
const MAX_SEARCHED: u64 = 6;
/// `memcmp` of up to this many bytes becomes loads.
const MAX_COMPARED: u64 = 16;

impl<'a> Simplifier<'a> {
    pub(super) fn library_call(&mut self, call: Value) -> Option<Value> {
        let name = builtin_name(self.module, self.f, call)?;
        let inst = self.f[call];
        if inst.tail_kind() == TailKind::MustTail {
            return None;
        } else if inst.ty == Type::PTR && self.memory.is_write(call) {
            return self.copying_call(name, call);
        } else if inst.flags.intersects(Flags::PROMISES) {
            return None;
        }
        let ty = inst.ty;
        match (name, self.f.arguments(call)) {
            (b"strlen", &[text]) => {
                let length = self.string(text)?.len();
                rule!(self, "strlen-constant", self.constant(ty, length as i64))
            }
            (b"strcmp", &[a, b]) => {
                let order = self.string(a)?.cmp(self.string(b)?);
                rule!(self, "strcmp-constant", self.constant(ty, order as i64))
            }
            (b"memcmp" | b"bcmp", &[a, b, size]) => self.compare_bytes(a, b, self.f.as_u64(size)?),
            (b"memchr", &[text, byte, size]) => {
                let size = self.f.as_u64(size).filter(|&size| size <= MAX_SEARCHED)?;
                let bytes = self.string(text)?.get(..size as usize)?;
                rule!(self, "memchr-constant", self.find_byte(text, bytes, byte))
            }
            (b"abs" | b"labs" | b"llabs", &[a]) => {
                let minimum_is_poison = self.f.bool(true);
                rule!(self, "abs-call", self.intrinsic(Intrinsic::Abs, &[a, minimum_is_poison]))
            }
            (b"sqrt" | b"sqrtf", &[a]) => {
                // IEEE 754 leaves no choice of result, so the host's will do.
                let root = self.as_double(a).filter(|&a| a >= 0.0)?.sqrt();
                let bits =
                    if ty == Type::F32 { (root as f32).to_bits().into() } else { root.to_bits() };
                rule!(self, "sqrt-constant", self.f.bits(ty, bits.into()))
            }
            (b"pow" | b"powf", &[a, b]) if self.as_double(b) == Some(2.0) => {
                rule!(self, "pow-square", self.emit(Inst::new(Opcode::FMul, ty, &[a, a])))
            }
            _ => None,
        }
    }

    fn string(&self, pointer: Value) -> Option<&'a [u8]> {
        fold::data::string(self.module, self.f, pointer)
    }

    /// The address of the first of `bytes`, which are at `text`, that is `wanted`.
    fn find_byte(&mut self, text: Value, bytes: &[u8], wanted: Value) -> Value {
        let (wanted, null) = (self.cast(Opcode::Trunc, wanted, Type::I8), self.f.zero(Type::PTR));
        bytes.iter().enumerate().rfold(null, |later, (index, &byte)| {
            let (is_here, index) = (
                self.icmp(IntPredicate::Eq, wanted, i64::from(byte)),
                self.f.int(Type::I64, index as i64),
            );
            let here = self.ptr_add(Flags::empty(), text, index, 1);
            self.select(is_here, here, later)
        })
    }

    /// The functions that write through their first argument, and return it.
    fn copying_call(&mut self, name: &[u8], call: Value) -> Option<Value> {
        let (name, arguments, room) = match name.strip_prefix(b"__") {
            Some(name) => {
                let (&room, arguments) = self.f.arguments(call).split_last()?;
                (name.strip_suffix(b"_chk")?, arguments, Some(self.f.as_u64(room)?))
            }
            None => (name, self.f.arguments(call), None),
        };
        let (opcode, to, source, size) = match (name, arguments) {
            (b"memcpy", &[to, from, size]) => (Opcode::MemCopy, to, from, size),
            (b"memmove", &[to, from, size]) => (Opcode::MemMove, to, from, size),
            (b"memset", &[to, byte, size]) => (Opcode::MemSet, to, byte, size),
            (b"strcpy", &[to, from]) if let Some(text) = self.string(from) => {
                (Opcode::MemCopy, to, from, self.f.int(Type::I64, text.len() as i64 + 1))
            }
            _ if room == Some(u64::MAX) => return self.drop_check(name, call),
            _ => return None,
        };
        if room.is_some_and(|room| self.possible(size).unsigned() > room.into()) {
            return None;
        }
        let source = match opcode {
            Opcode::MemSet => self.cast(Opcode::Trunc, source, Type::I8),
            _ => source,
        };
        let write = Inst::mem_op(opcode, [to, source, size], Align::BYTE, Align::BYTE);
        let write = self.write_instead(write);
        self.bulk(write);
        self.memory.step(write);
        rule!(self, "copying-call", to)
    }

    /// Calls the plain function, for a destination whose size is not known.
    fn drop_check(&mut self, name: &[u8], call: Value) -> Option<Value> {
        const PLAIN: [&str; 7] =
            ["strcpy", "stpcpy", "strcat", "strncpy", "stpncpy", "strncat", "mempcpy"];
        let name = PLAIN.into_iter().find(|plain| plain.as_bytes() == name)?;
        let arguments = self.f.arguments(call).split_last()?.1.to_vec();
        let site = self.module.signatures[self.original.signature()].clone();
        let params = site.params[..arguments.len()].to_vec();
        let signature = Signature { params, variadic_after: None, bundles: Vec::new(), ..site };
        let (signature, callee) =
            (self.module.signatures.intern(signature), self.f.library_function(name));
        let plain = self.f.make_call(Opcode::Call, Type::PTR, signature, callee, &arguments);
        let plain = self.write_instead(plain);
        self.memory.step(plain);
        rule!(self, "unchecked-call", plain)
    }

    /// Emits `inst` to do the writing of the call that is being visited.
    fn write_instead(&mut self, inst: Inst) -> Value {
        let write = self.f.append(self.block, inst.inheriting(&self.original));
        self.f.operands(write).iter().for_each(|&operand| self.notes.entry(operand).uses += 1);
        self.notes.entry(write);
        self.memory.substitute(write);
        write
    }

    /// An integer of the bytes in order. If their number is no power of two, some in the middle are
    /// there twice, which changes no comparison.
    fn load_bytes(&mut self, pointer: Value, size: u32) -> Value {
        let part = 1 << size.ilog2().min(3);
        let first = self.emit_load(Inst::load(Type::int(8 * part), pointer, Align::BYTE));
        if part == size {
            return first;
        }
        let offset = self.f.int(Type::I64, (size - part).into());
        let address = self.ptr_add(Flags::empty(), pointer, offset, 1);
        let last = self.emit_load(Inst::load(Type::int(8 * part), address, Align::BYTE));
        let [first, last] =
            [first, last].map(|it| self.cast(Opcode::ZExt, it, Type::int(16 * part)));
        let last = self.shift(Opcode::Shl, last, 8 * part);
        self.binary(Opcode::Or, first, last)
    }

    /// Compares a few bytes as one big-endian integer each.
    fn compare_bytes(&mut self, a: Value, b: Value, size: u64) -> Option<Value> {
        if size == 0 || a == b {
            rule!(self, "memcmp-nothing", self.constant(Type::I32, 0));
        }
        let is_cheap = size <= 2 || !self.module.target.legality().needs_alignment();
        (is_cheap && size <= MAX_COMPARED).then_some(())?;
        let [a, b] = [a, b].map(|pointer| {
            let bytes = self.load_bytes(pointer, size as u32);
            if size == 1 { bytes } else { self.intrinsic(Intrinsic::ByteSwap, &[bytes]) }
        });
        let [above, below] = [IntPredicate::Ugt, IntPredicate::Ult].map(|predicate| {
            let outcome = self.icmp(predicate, a, b);
            self.cast(Opcode::ZExt, outcome, Type::I32)
        });
        rule!(self, "memcmp-small", self.binary(Opcode::Sub, above, below))
    }
}
