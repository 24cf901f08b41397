//! Addition, subtraction, multiplication, minimum and maximum.

use wyrm_ir::Opcode::*;
use wyrm_ir::{Flags, Inst, Int, Type, Value};

use crate::simplify::Simplifier;

impl Simplifier<'_> {
    pub(super) fn add(&mut self, inst: &Inst) -> Option<Value> {
        let [a, b] = inst.args();
        if let Some(c) = self.int(b) {
            return self.add_constant(inst, a, c);
        } else if inst.ty.scalar() == Type::I1 {
            rule!(self, "add-bool", self.binary(Xor, a, b));
        } else if a == b {
            rule!(self, "add-self", self.binary_with(inst.flags, Shl, a, 1));
        }
        for (x, y) in [(a, b), (b, a)] {
            match self.def(x) {
                // (p - y) + y  =>  p
                (Sub, p, q) if q == y => rule!(self, "add-sub", p),
                // (0 - q) + y  =>  y - q
                (Sub, p, q) if self.f.is_zero(p) => rule!(self, "add-neg", self.binary(Sub, y, q)),
                // (p + C) + y  =>  (p + y) + C, so that constants meet.
                (Add, p, c) if self.int(c).is_some() && self.is_single_use(x) => {
                    let is_counter = |value| self.f.opcode(value) == Phi;
                    if !is_counter(y) && !inst.flags.contains(Flags::NSW) {
                        let sum = self.binary(Add, p, y);
                        rule!(self, "add-constant-last", self.binary(Add, sum, c));
                    }
                }
                // y * C + y  =>  y * (C + 1)
                (Mul, p, c)
                    if p == y
                        && let Some(c) = self.int(c) =>
                {
                    rule!(self, "add-mul", self.binary(Mul, y, c + Int::one(c.width())))
                }
                _ => {}
            }
        }
        None
    }

    fn add_constant(&mut self, inst: &Inst, a: Value, c: Int) -> Option<Value> {
        match self.def(a) {
            _ if c.is_zero() => rule!(self, "add-zero", a),
            // (p + C1) + C  =>  p + (C1 + C), which wraps only if one of the two steps did.
            (Add, p, c1) if let Some(c1) = self.int(c1) => {
                let mut flags = inst.flags & self.f[a].flags;
                if c1.checked_signed(i128::checked_add, c).is_none() {
                    flags -= Flags::NSW;
                }
                rule!(self, "add-add", self.binary_with(flags, Add, p, c1 + c))
            }
            // (C1 - q) + C  =>  (C1 + C) - q
            (Sub, c1, q) if let Some(c1) = self.int(c1) => {
                rule!(self, "add-constant-sub", self.subtract_from(c1 + c, q))
            }
            // ~p + C  =>  (C - 1) - p
            (Xor, ..) if let Some(p) = self.as_not(a) => {
                rule!(self, "add-not", self.subtract_from(c - Int::one(c.width()), p))
            }
            _ => None,
        }
    }

    pub(super) fn sub(&mut self, inst: &Inst) -> Option<Value> {
        let [a, b] = inst.args();
        if a == b {
            rule!(self, "sub-self", self.constant(inst.ty, 0));
        } else if let Some(c) = self.int(b) {
            let keeps = if c == Int::signed_min(c.width()) { Flags::empty() } else { Flags::NSW };
            rule!(self, "sub-constant", self.binary_with(inst.flags & keeps, Add, a, -c));
        }
        let minuend = self.int(a);
        match (self.def(a), self.def(b)) {
            _ if minuend.is_some_and(Int::is_all_ones) => rule!(self, "sub-not", self.not(b)),
            // (p + q) - q  =>  p
            ((Add, p, q), _) if p == b || q == b => {
                rule!(self, "sub-add", if p == b { q } else { p })
            }
            // a - (a + q)  =>  0 - q
            (_, (Add, p, q)) if p == a || q == a => {
                rule!(self, "sub-own-sum", self.subtract_from(0, if p == a { q } else { p }))
            }
            // a - (a - q)  =>  q
            (_, (Sub, p, q)) if p == a => rule!(self, "sub-own-difference", q),
            // (b - q) - b  =>  0 - q
            ((Sub, p, q), _) if p == b => rule!(self, "sub-minuend", self.subtract_from(0, q)),
            // (p + q) - (p + s)  =>  q - s
            ((Add, p, q), (Add, r, s)) if p == r || q == s => {
                let (x, y) = if p == r { (q, s) } else { (p, r) };
                rule!(self, "sub-common-term", self.binary(Sub, x, y))
            }
            // a - (0 - q)  =>  a + q
            (_, (Sub, p, q)) if self.f.is_zero(p) => rule!(self, "sub-neg", self.binary(Add, a, q)),
            // C - (C1 - q)  =>  q + (C - C1)
            (_, (Sub, p, q)) if let Some((c, c1)) = minuend.zip(self.int(p)) => {
                rule!(self, "sub-constant-sub", self.binary(Add, q, c - c1))
            }
            // C - (p + C1)  =>  (C - C1) - p
            (_, (Add, p, q)) if let Some((c, c1)) = minuend.zip(self.int(q)) => {
                rule!(self, "sub-constant-add", self.subtract_from(c - c1, p))
            }
            // 0 - (p - q)  =>  q - p
            (_, (Sub, p, q)) if self.f.is_zero(a) && self.is_single_use(b) => {
                rule!(self, "neg-sub", self.binary(Sub, q, p))
            }
            // 0 - zext(bit)  =>  sext(bit)
            (_, (ZExt, bit, _)) if self.f.is_zero(a) && self.width(bit) == 1 => {
                rule!(self, "neg-zext", self.cast(SExt, bit, inst.ty))
            }
            (_, (Intrinsic, ..)) if self.f.is_zero(a) => self.reverse_order(b),
            // C - b  =>  b ^ C, if C is a low mask that covers b, as in `31 - ctlz(x)`.
            _ if let Some(c) = minuend
                && (!c & self.possible(b)).is_zero() =>
            {
                rule!(self, "sub-no-borrow", self.binary(Xor, b, c))
            }
            ((PtrToInt, p, _), (PtrToInt, q, _)) => self.pointer_difference(p, q),
            // (inttoptr(b) + offset) - b  =>  offset
            ((PtrToInt, p, _), _)
                if let (PtrAdd, start, _) = self.def(p)
                    && matches!(self.def(start), (IntToPtr, address, _) if address == b) =>
            {
                self.pointer_difference(p, start)
            }
            _ => None,
        }
    }

    pub(super) fn mul(&mut self, inst: &Inst) -> Option<Value> {
        let [a, b] = inst.args();
        let c = self.int(b)?;
        match self.def(a) {
            _ if c.is_zero() => rule!(self, "mul-zero", b),
            _ if let Some(log) = c.exact_log2() => {
                let flags = if c.is_negative() { inst.flags - Flags::NSW } else { inst.flags };
                rule!(self, "mul-power", self.binary_with(flags, Shl, a, i64::from(log)))
            }
            _ if c.is_all_ones() => rule!(self, "mul-minus-one", self.subtract_from(0, a)),
            (Mul, p, c1) if let Some(c1) = self.int(c1) => {
                rule!(self, "mul-mul", self.binary(Mul, p, c1 * c))
            }
            (Shl, ..) if let Some((p, by)) = self.shifted(Shl, a) => {
                rule!(self, "mul-shl", self.binary(Mul, p, c.shift_left(by)))
            }
            // (q * C2 + C1) * C  =>  q * (C2 * C) + C1 * C
            (Add, p, c1)
                if let Some((c1, (q, c2))) = self.int(c1).zip(self.with_constant(Mul, p))
                    && self.is_single_use(a) =>
            {
                let product = self.binary(Mul, q, c2 * c);
                rule!(self, "mul-affine", self.binary(Add, product, c1 * c))
            }
            // (p /exact C) * C  =>  p
            (SDiv | UDiv, p, by) if by == b && self.has(a, Flags::EXACT) => {
                rule!(self, "mul-exact-quotient", p)
            }
            _ => None,
        }
    }
}
