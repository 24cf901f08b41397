//! The words that rules are written in: looking at values, and emitting new ones.

use wyrm_analysis::KnownBits;
use wyrm_ir::{Flags, Function, Inst, Int, IntPredicate, Intrinsic, Opcode, Type, Value};

use super::Simplifier;

/// A value, or an integer that becomes a constant of the type that is needed.
pub(super) trait Operand {
    fn into_value(self, f: &mut Function, ty: Type) -> Value;
}

impl Operand for Value {
    fn into_value(self, _: &mut Function, _: Type) -> Value {
        self
    }
}

impl Operand for Int {
    fn into_value(self, f: &mut Function, ty: Type) -> Value {
        f.int_value(ty, self)
    }
}

impl Operand for i64 {
    fn into_value(self, f: &mut Function, ty: Type) -> Value {
        f.int(ty, self)
    }
}

/// Looking at values.
impl Simplifier<'_> {
    /// The opcode of `value` and its first two operands, which mean nothing if it has fewer.
    #[inline]
    pub(super) fn def(&self, value: Value) -> (Opcode, Value, Value) {
        let inst = &self.f[value];
        let [_, _, a, b, _] = inst.key();
        (inst.opcode, Value(a), Value(b))
    }

    /// Whether `value` is plainly neither poison nor `undef`.
    pub(super) fn is_defined(&self, value: Value) -> bool {
        use Opcode::{Alloca, Float, Freeze, Global, Int, WideInt, Zero};
        matches!(self.f.opcode(value), Int | WideInt | Float | Zero | Global | Freeze | Alloca)
    }

    /// Whether `value` is so undefined that `other` may stand for it. `undef` may be taken to be
    /// any value, but not to be poison.
    pub(super) fn yields_to(&self, value: Value, other: Value) -> bool {
        match self.f.opcode(value) {
            Opcode::Poison => true,
            Opcode::Undef => self.is_defined(other),
            _ => false,
        }
    }

    /// `(a, c)` if `value` is `a opcode c` for a constant `c`.
    #[inline]
    pub(super) fn with_constant(&self, opcode: Opcode, value: Value) -> Option<(Value, Int)> {
        let (actual, a, b) = self.def(value);
        (actual == opcode).then(|| Some((a, self.int(b)?)))?
    }

    /// `(a, n)` if `value` is `a` shifted by a constant `n` that is less than its width.
    #[inline]
    pub(super) fn shifted(&self, opcode: Opcode, value: Value) -> Option<(Value, u32)> {
        let (a, by) = self.with_constant(opcode, value)?;
        (by.unsigned() < by.width().into()).then_some((a, by.unsigned() as u32))
    }

    /// `a` if `value` is `~a`.
    #[inline]
    pub(super) fn as_not(&self, value: Value) -> Option<Value> {
        self.with_constant(Opcode::Xor, value).filter(|(_, c)| c.is_all_ones()).map(|(a, _)| a)
    }

    /// `a` if `value` is `0 - a`.
    #[inline]
    pub(super) fn as_negation(&self, value: Value) -> Option<Value> {
        let (opcode, zero, a) = self.def(value);
        (opcode == Opcode::Sub && self.f.is_zero(zero)).then_some(a)
    }

    #[inline]
    pub(super) fn as_compare(&self, value: Value) -> Option<(IntPredicate, Value, Value)> {
        let (opcode, a, b) = self.def(value);
        (opcode == Opcode::ICmp).then(|| (self.f[value].int_predicate(), a, b))
    }

    /// An integer constant, or the element of a vector of copies of one.
    #[inline]
    pub(super) fn int(&self, value: Value) -> Option<Int> {
        self.f.is_constant(value).then(|| self.f.as_splat_int(value))?
    }

    #[inline]
    pub(super) fn width(&self, value: Value) -> u32 {
        self.f.ty(value).scalar_bits()
    }

    #[inline]
    pub(super) fn has(&self, value: Value, flags: Flags) -> bool {
        self.f[value].flags.contains(flags)
    }

    /// Whether `value` will probably go away if its user does.
    #[inline]
    pub(super) fn is_single_use(&self, value: Value) -> bool {
        self.notes.get(value).is_none_or(|notes| notes.uses <= 1)
    }

    #[inline]
    pub(super) fn bits(&self, value: Value) -> KnownBits {
        match self.f.as_u64(value) {
            Some(constant) => KnownBits::constant(self.width(value), constant),
            None => self.notes.get(value).map(|notes| notes.bits).unwrap_or_default(),
        }
    }

    /// The bits of `value`, which has at most 128 in each lane, that may be set.
    #[inline]
    pub(super) fn possible(&self, value: Value) -> Int {
        !Int::new(self.width(value), self.bits(value).zeros.into())
    }
}

/// Emitting values. Each is simplified first, so the result may be an existing value.
impl Simplifier<'_> {
    pub(super) fn emit(&mut self, inst: Inst) -> Value {
        let mut inst = inst.at(self.original.loc);
        self.simplify(&mut inst).unwrap_or_else(|| self.number(inst, None))
    }

    pub(super) fn constant(&mut self, ty: Type, value: impl Operand) -> Value {
        value.into_value(self.f, ty)
    }

    pub(super) fn binary(&mut self, opcode: Opcode, a: Value, b: impl Operand) -> Value {
        self.binary_with(Flags::empty(), opcode, a, b)
    }

    pub(super) fn binary_with(
        &mut self,
        flags: Flags,
        opcode: Opcode,
        a: Value,
        b: impl Operand,
    ) -> Value {
        let ty = self.f.ty(a);
        let b = self.constant(ty, b);
        self.emit(Inst::new(opcode, ty, &[a, b]).with_flags(flags))
    }

    pub(super) fn shift(&mut self, opcode: Opcode, a: Value, by: u32) -> Value {
        self.binary(opcode, a, i64::from(by))
    }

    pub(super) fn subtract_from(&mut self, a: impl Operand, b: Value) -> Value {
        let a = self.constant(self.f.ty(b), a);
        self.binary(Opcode::Sub, a, b)
    }

    pub(super) fn not(&mut self, a: Value) -> Value {
        self.binary(Opcode::Xor, a, -1)
    }

    /// Converts `value`, unless it has type `ty` already.
    pub(super) fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.f.ty(value) == ty { value } else { self.emit(Inst::new(opcode, ty, &[value])) }
    }

    /// Truncates an integer, or widens it with `extension`.
    pub(super) fn resize(&mut self, extension: Opcode, value: Value, ty: Type) -> Value {
        let narrows = ty.scalar_bits() < self.width(value);
        self.cast(if narrows { Opcode::Trunc } else { extension }, value, ty)
    }

    pub(super) fn icmp(&mut self, predicate: IntPredicate, a: Value, b: impl Operand) -> Value {
        let ty = self.f.ty(a);
        let b = self.constant(ty, b);
        self.emit(Inst::icmp(predicate, ty.with_scalar(Type::I1), a, b))
    }

    pub(super) fn select(&mut self, condition: Value, a: Value, b: impl Operand) -> Value {
        let ty = self.f.ty(a);
        let b = self.constant(ty, b);
        self.emit(Inst::new(Opcode::Select, ty, &[condition, a, b]))
    }

    pub(super) fn ptr_add(&mut self, flags: Flags, base: Value, index: Value, scale: u32) -> Value {
        self.emit(Inst::ptr_add(self.f.ty(base), base, index, scale).with_flags(flags))
    }

    /// An intrinsic whose result has the type of its first operand.
    pub(super) fn intrinsic(&mut self, which: Intrinsic, operands: &[Value]) -> Value {
        let inst = self.f.make_intrinsic(which, self.f.ty(operands[0]), operands);
        self.emit(inst)
    }
}
