//! Shifts.

use wyrm_ir::Opcode::*;
use wyrm_ir::{Flags, Inst, Int, Type, Value};

use crate::simplify::Simplifier;

impl Simplifier<'_> {
    pub(super) fn any_shift(&mut self, inst: &Inst) -> Option<Value> {
        let [a, b] = inst.args();
        let width = inst.ty.scalar_bits();
        let is_all_sign = inst.opcode == AShr && self.int(a).is_some_and(Int::is_all_ones);
        if self.f.is_zero(a) || self.f.is_zero(b) || is_all_sign {
            rule!(self, "shift-zero", a);
        } else if inst.opcode == AShr && self.is_non_negative(a) {
            rule!(self, "ashr-non-negative", self.binary_with(inst.flags, LShr, a, b));
        }
        // Shifting back undoes a shift that promised to lose nothing.
        let (inner, p, by) = self.def(a);
        let lossless = match (inner, inst.opcode) {
            (Shl, LShr) => Some(Flags::NUW),
            (Shl, AShr) => Some(Flags::NSW),
            (LShr | AShr, Shl) => Some(Flags::EXACT),
            _ => None,
        };
        if by == b && lossless.is_some_and(|promise| self.has(a, promise)) {
            rule!(self, "shift-back", p);
        }
        let by = self.int(b)?.unsigned();
        if by >= width.into() {
            rule!(self, "shift-too-far", self.f.poison(inst.ty));
        }
        let by = by as u32;
        if let Some((p, first)) = self.shifted(inst.opcode, a) {
            let total = first + by;
            if total >= width && inst.opcode != AShr {
                rule!(self, "shift-out", self.constant(inst.ty, 0));
            }
            let (flags, total) = (inst.flags & self.f[a].flags, i64::from(total.min(width - 1)));
            rule!(self, "shift-shift", self.binary_with(flags, inst.opcode, p, total));
        }
        let ones = Int::all_ones(width);
        let demanded = if inst.opcode == Shl { ones.lshr(by) } else { ones.shift_left(by) };
        if let Some(simpler) = self.for_bits(a, demanded) {
            rule!(self, "shift-demanded", self.shift(inst.opcode, simpler, by));
        }
        match inst.opcode {
            Shl => self.shift_left(a, by, ones),
            LShr => self.shift_right(a, by, ones),
            // (zext(p) << n) >> n  =>  sext(p), if that puts the sign of p in the top bit.
            _ if let Some((extended, first)) = self.shifted(Shl, a)
                && let (ZExt, p, _) = self.def(extended)
                && first == by
                && self.width(p) + by == width =>
            {
                rule!(self, "ashr-shl-zext", self.cast(SExt, p, inst.ty))
            }
            _ => None,
        }
    }

    fn shift_left(&mut self, a: Value, by: u32, ones: Int) -> Option<Value> {
        match self.def(a) {
            // (p >> n) << n  =>  p & (-1 << n)
            (opcode @ (LShr | AShr), ..) if let Some((p, first)) = self.shifted(opcode, a) => {
                if first == by {
                    rule!(self, "shl-shr-mask", self.binary(And, p, ones.shift_left(by)));
                } else if self.has(a, Flags::EXACT) {
                    let opcode = if first > by { opcode } else { Shl };
                    rule!(self, "shl-shr-exact", self.shift(opcode, p, first.abs_diff(by)));
                }
                self.shift_and_mask(a, ones, by)
            }
            (And, field, mask) if self.is_single_use(a) => {
                self.shift_and_mask(field, self.int(mask)?, by)
            }
            (Mul, p, c) if let Some(c) = self.int(c) => {
                rule!(self, "shl-mul", self.binary(Mul, p, c.shift_left(by)))
            }
            _ => None,
        }
    }

    /// `((p >> m) & C) << n`  =>  one shift and one mask, unless an address could scale by `n`.
    fn shift_and_mask(&mut self, field: Value, mask: Int, by: u32) -> Option<Value> {
        let (p, first) = self.shifted(LShr, field)?;
        let mask = mask.shift_left(by);
        if by <= 3 || !self.is_single_use(field) || i32::try_from(mask.signed()).is_err() {
            return None;
        }
        let moved = self.shift(if first > by { LShr } else { Shl }, p, first.abs_diff(by));
        rule!(self, "shl-field", self.binary(And, moved, mask))
    }

    /// Recognizes in `value` a rotation of a narrower integer of type `ty`, done in C's `int`.
    pub(super) fn narrow_rotation(&mut self, value: Value, ty: Type) -> Option<Value> {
        let (Or, a, b) = self.def(value) else { return None };
        let (((Shl, wide, left), (LShr, same, right)) | ((LShr, same, right), (Shl, wide, left))) =
            (self.def(a), self.def(b))
        else {
            return None;
        };
        let (ZExt, p, _) = self.def(wide) else { return None };
        let width = u128::from(ty.scalar_bits());
        if wide != same || self.f.ty(p) != ty || !width.is_power_of_two() {
            return None;
        }
        let is_small = |amount| self.possible(amount).unsigned() < width;
        let completes = |amount, other| {
            let (Sub, whole, part) = self.def(self.residue(other, width)) else { return false };
            let whole = self.int(whole).map(Int::unsigned);
            let is_rest = self.f.opcode(other) == Sub && whole == Some(width) && part == amount;
            is_small(amount)
                && (is_rest || is_small(other))
                && whole.is_some_and(|whole| whole % width == 0)
                && self.residue(part, width) == self.residue(amount, width)
        };
        let (which, amount) = match (completes(left, right), completes(right, left)) {
            (true, _) => (wyrm_ir::Intrinsic::Fshl, left),
            (_, true) => (wyrm_ir::Intrinsic::Fshr, right),
            _ => return None,
        };
        let amount = self.resize(ZExt, self.residue(amount, width), ty);
        rule!(self, "rotate-narrow", self.intrinsic(which, &[p, p, amount]))
    }

    /// A plainer value that leaves the same remainder as `value` for a power of two.
    fn residue(&self, mut value: Value, modulus: u128) -> Value {
        let keeps = |bits: Int| bits.unsigned() % modulus == modulus - 1;
        let is_wide = |v| self.width(v) <= Int::MAX_WIDTH && keeps(Int::all_ones(self.width(v)));
        for _ in 0..4 {
            value = match self.def(value) {
                (And, p, mask) if self.int(mask).is_some_and(keeps) => p,
                (ZExt | SExt | Trunc, p, _) if is_wide(p) && is_wide(value) => p,
                _ => break,
            };
        }
        value
    }

    fn shift_right(&mut self, a: Value, by: u32, ones: Int) -> Option<Value> {
        // (p << m) >> n  =>  p << (m - n) or p >> (n - m), masked unless only zeros were lost.
        let (p, first) = self.shifted(Shl, a)?;
        let lost = self.possible(p) & !ones.lshr(first);
        let is_lossless = self.has(a, Flags::NUW) || lost.is_zero();
        if first != by && !is_lossless {
            return None;
        }
        let moved = self.shift(if first > by { Shl } else { LShr }, p, first.abs_diff(by));
        let mask = if is_lossless { ones } else { ones.lshr(by) };
        rule!(self, "lshr-shl", self.binary(And, moved, mask))
    }
}
