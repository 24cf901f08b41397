//! `and`, `or` and `xor`, and the rotations that are written with them.

use wyrm_ir::Opcode::{self, *};
use wyrm_ir::{Flags, Inst, Int, Value};

use crate::simplify::Simplifier;

impl Simplifier<'_> {
    /// An existing value that is simpler than `value` and has the same `demanded` bits.
    pub(super) fn for_bits(&self, value: Value, demanded: Int) -> Option<Value> {
        let is_idle = |operand| (self.possible(operand) & demanded).is_zero();
        match self.def(value) {
            (And, p, mask) if self.int(mask).is_some_and(|mask| (!mask & demanded).is_zero()) => {
                Some(p)
            }
            (Or | Xor, p, q) if is_idle(q) => Some(p),
            (Or | Xor, p, q) if is_idle(p) => Some(q),
            // Carries only go upward.
            (Add | Sub, p, q)
                if self.possible(q).trailing_zeros() + demanded.leading_zeros()
                    >= demanded.width() =>
            {
                Some(p)
            }
            _ => None,
        }
    }

    pub(super) fn and(&mut self, a: Value, b: Value) -> Option<Value> {
        if let Some(mask) = self.int(b) {
            return self.mask(a, mask);
        } else if a == b {
            rule!(self, "and-self", a);
        }
        for (x, y) in [(a, b), (b, a)] {
            match self.def(x) {
                (Or, p, q) if p == y || q == y => rule!(self, "and-absorbs-or", y),
                (And, p, q) if p == y || q == y => rule!(self, "and-repeated", x),
                _ if self.as_not(x) == Some(y) => {
                    rule!(self, "and-complement", self.constant(self.f.ty(a), 0))
                }
                _ => {}
            }
        }
        self.join_conditions(true, a, b, false).or_else(|| self.factor(And, a, b))
    }

    fn mask(&mut self, a: Value, mask: Int) -> Option<Value> {
        let ty = self.f.ty(a);
        if (self.possible(a) & !mask).is_zero() {
            rule!(self, "and-redundant", a);
        } else if mask.is_zero() {
            rule!(self, "and-zero", self.constant(ty, 0));
        } else if let Some(simpler) = self.for_bits(a, mask) {
            rule!(self, "and-demanded", self.binary(And, simpler, mask));
        }
        let fits = |narrow| mask.leading_zeros() + self.width(narrow) >= mask.width();
        match self.def(a) {
            (And, p, c) if let Some(c) = self.int(c) => {
                rule!(self, "and-and", self.binary(And, p, c & mask))
            }
            // The copies of the sign are masked away.
            (SExt, p, _) if fits(p) && self.is_single_use(a) => {
                let extended = self.cast(ZExt, p, ty);
                rule!(self, "and-sext", self.binary(And, extended, mask))
            }
            (AShr, ..)
                if let Some((p, by)) = self.shifted(AShr, a)
                    && mask.leading_zeros() >= by
                    && self.is_single_use(a) =>
            {
                let moved = self.shift(LShr, p, by);
                rule!(self, "and-ashr", self.binary(And, moved, mask))
            }
            // zext(p) & C  =>  zext(p & C), so that a test or a store of it stays narrow.
            (ZExt, p, _) if self.is_single_use(a) => {
                let narrow = self.binary(And, p, mask.zext(self.width(p)));
                rule!(self, "and-zext", self.cast(ZExt, narrow, ty))
            }
            _ => None,
        }
    }

    pub(super) fn or(&mut self, inst: &mut Inst) -> Option<Value> {
        let [a, b] = inst.args();
        if let Some(c) = self.int(b) {
            match self.def(a) {
                _ if (c & !Int::new(c.width(), self.bits(a).ones.into())).is_zero() => {
                    rule!(self, "or-redundant", a)
                }
                _ if (self.possible(a) & !c).is_zero() => rule!(self, "or-covered", b),
                (Or, p, c1) if let Some(c1) = self.int(c1) => {
                    rule!(self, "or-or", self.binary(Or, p, c1 | c))
                }
                _ if let Some(simpler) = self.for_bits(a, !c) => {
                    rule!(self, "or-demanded", self.binary(Or, simpler, c))
                }
                _ => {}
            }
        } else if let Some(simpler) = self.or_values(a, b) {
            return Some(simpler);
        }
        if (self.possible(a) & self.possible(b)).is_zero() {
            inst.flags |= Flags::DISJOINT;
        }
        None
    }

    fn or_values(&mut self, a: Value, b: Value) -> Option<Value> {
        if a == b {
            rule!(self, "or-self", a);
        }
        for (x, y) in [(a, b), (b, a)] {
            match (self.def(x), self.def(y)) {
                ((And, p, q), _) if p == y || q == y => rule!(self, "or-absorbs-and", y),
                ((Or, p, q), _) if p == y || q == y => rule!(self, "or-repeated", x),
                _ if self.as_not(x) == Some(y) => {
                    rule!(self, "or-complement", self.constant(self.f.ty(a), -1))
                }
                ((Shl, high, left), (LShr, low, right)) if high == low => {
                    if let Some(rotated) = self.rotation(high, left, right) {
                        return Some(rotated);
                    }
                }
                _ => {}
            }
        }
        (self.join_conditions(false, a, b, false))
            .or_else(|| self.reassembly(a, b))
            .or_else(|| self.factor(Or, a, b))
    }

    pub(super) fn xor(&mut self, a: Value, b: Value) -> Option<Value> {
        if let Some(c) = self.int(b) {
            return self.flip(a, c);
        } else if a == b {
            rule!(self, "xor-self", self.constant(self.f.ty(a), 0));
        }
        for (x, y) in [(a, b), (b, a)] {
            if let (Xor, p, q) = self.def(x)
                && (p == y || q == y)
            {
                rule!(self, "xor-cancels", if p == y { q } else { p });
            }
        }
        self.factor(Xor, a, b)
    }

    fn flip(&mut self, a: Value, c: Int) -> Option<Value> {
        let inst = self.f[a];
        match self.def(a) {
            _ if c.is_zero() => rule!(self, "xor-zero", a),
            (Xor, p, c1) if let Some(c1) = self.int(c1) => {
                rule!(self, "xor-xor", self.binary(Xor, p, c1 ^ c))
            }
            (ICmp, p, q) => {
                rule!(self, "not-icmp", self.icmp(inst.int_predicate().negated(), p, q))
            }
            (FCmp, p, q) if self.is_single_use(a) && !self.has(a, Flags::STRICT_FP) => {
                let negated = Inst::fcmp(inst.float_predicate().negated(), inst.ty, p, q);
                rule!(self, "not-fcmp", self.emit(negated.with_flags(inst.flags)))
            }
            (ZExt, bit, _) if c.is_one() && self.f.opcode(bit) == ICmp && self.is_single_use(a) => {
                let negated = self.not(bit);
                rule!(self, "xor-zext", self.cast(ZExt, negated, inst.ty))
            }
            // ~(p + C)  =>  ~C - p
            (Add, p, c1)
                if c.is_all_ones()
                    && let Some(c1) = self.int(c1) =>
            {
                rule!(self, "not-add", self.subtract_from(!c1, p))
            }
            _ => None,
        }
    }

    /// Does a bitwise operation before, and not after, one that both operands went through.
    fn factor(&mut self, opcode: Opcode, a: Value, b: Value) -> Option<Value> {
        if !self.is_single_use(a) || !self.is_single_use(b) {
            return None;
        }
        match (self.def(a), self.def(b)) {
            ((ZExt, p, _), (ZExt, q, _)) if self.f.ty(p) == self.f.ty(q) => {
                let narrow = self.binary(opcode, p, q);
                rule!(self, "bitwise-zext", self.cast(ZExt, narrow, self.f.ty(a)))
            }
            // (p & q) | (p & s)  =>  p & (q | s)
            ((And, p, q), (And, r, s)) if p == r || q == s => {
                let (common, x, y) = if p == r { (p, q, s) } else { (q, p, r) };
                let rest = self.binary(opcode, x, y);
                rule!(self, "bitwise-and", self.binary(And, common, rest))
            }
            _ => None,
        }
    }

    /// Recognizes `(a << left) | (a >> right)` as a rotation.
    fn rotation(&mut self, a: Value, left: Value, right: Value) -> Option<Value> {
        let width = u128::from(self.width(a));
        let unmasked = |amount| {
            let (inner, mask) = self.with_constant(And, amount)?;
            (width.is_power_of_two() && mask.unsigned() == width - 1).then_some(inner)
        };
        // Where both amounts are 0 the halves are equal, and where one is the width it is poison.
        let completes =
            |amount: Value, other: Value| match self.def(unmasked(other).unwrap_or(other)) {
                (Sub, whole, part) if part == amount || Some(part) == unmasked(amount) => {
                    self.int(whole).is_some_and(|whole| {
                        whole.unsigned() == width || whole.is_zero() && unmasked(other).is_some()
                    })
                }
                _ => self
                    .int(amount)
                    .zip(self.int(other))
                    .is_some_and(|(x, y)| x.unsigned().checked_add(y.unsigned()) == Some(width)),
            };
        let (which, amount) = match (completes(left, right), completes(right, left)) {
            (true, _) => (wyrm_ir::Intrinsic::Fshl, left),
            (_, true) => (wyrm_ir::Intrinsic::Fshr, right),
            _ => return None,
        };
        let amount = unmasked(amount).unwrap_or(amount);
        rule!(self, "or-rotate", self.intrinsic(which, &[a, a, amount]))
    }
}
