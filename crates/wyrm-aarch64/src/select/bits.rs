//! Logic, shifts, bit fields, and counting and reordering bits.

use wyrm_ir::{Intrinsic, Opcode, Value};

use super::build::{Arg, args};
use super::{Selector, wide_size};
use crate::encoding::{Form, Shift, bit_range, bitmask};

impl Selector<'_> {
    /// If `value` is the complement of a word and has one user, that word.
    fn as_complement(&self, value: Value) -> Option<Value> {
        let inst = &self.f[value];
        (self.can_fold(value, Opcode::Xor)
            && inst.ty.bits() >= 32
            && self.f.as_i64(inst.arg(1)) == Some(-1))
        .then(|| inst.arg(0))
    }

    pub(super) fn logic(&mut self, value: Value) {
        let (inst, size) = (&self.f[value], wide_size(self.f.ty(value)));
        let [plain, inverting, immediate] = match inst.opcode {
            Opcode::And => [Form::And, Form::Bic, Form::AndImm],
            Opcode::Or => [Form::Orr, Form::Orn, Form::OrrImm],
            _ => [Form::Eor, Form::Eon, Form::EorImm],
        };
        let [mut a, mut b] = inst.args();
        if self.as_complement(a).is_some() || self.as_shift(a).is_some() && !self.f.is_constant(b) {
            (a, b) = (b, a);
        }
        let [source, constant] = inst.args();
        let number = self.f.as_u64(constant);
        if let (Opcode::And, Some(mask @ 1..), Some((whole, Shift::Lsr, lowest))) =
            (inst.opcode, number, self.as_shift(source))
            && mask.wrapping_add(1).is_power_of_two()
        {
            let range = bit_range(lowest, mask.count_ones().min((8 << size) - lowest));
            let whole = self.reg(whole);
            self.define(value, Form::Ubfx, size, args![whole, range]);
        } else if let Some(mask) = number.and_then(|it| bitmask(it, size)) {
            let source = self.reg(source);
            self.define(value, immediate, size, args![source, mask]);
        } else if inst.opcode == Opcode::Xor && number == Some(u64::MAX >> (64 - (8 << size))) {
            let source = self.shifted(source);
            self.define(value, Form::Mvn, size, [source]);
        } else {
            let (form, b) = self.as_complement(b).map_or((plain, b), |it| (inverting, it));
            let args = args![self.reg(a), self.shifted(b)];
            self.define(value, form, size, args);
        }
    }

    pub(super) fn shift(&mut self, value: Value) {
        let (inst, size) = (&self.f[value], wide_size(self.f.ty(value)));
        let ([x, amount], bits) = (inst.args(), inst.ty.bits());
        let Some(amount) = self.f.as_u64(amount).map(|it| it as u32 % bits) else {
            // Only the low five or six bits of the amount count.
            let (form, x) = match inst.opcode {
                Opcode::Shl => (Form::Lsl, self.reg(x)),
                Opcode::LShr => (Form::Lsr, self.widened(x, false)),
                _ => (Form::Asr, self.widened(x, true)),
            };
            let amount = self.reg(amount);
            return self.define(value, form, size, args![x, amount]);
        };
        let extract = if inst.opcode == Opcode::LShr { Form::Ubfx } else { Form::Sbfx };
        let (form, x, field) = match (inst.opcode, self.as_shift(x)) {
            (Opcode::Shl, _) if let Some((narrow, extend)) = self.as_extension(x) => {
                let range = bit_range(amount, (8 << extend.size).min(bits - amount));
                (if extend.is_signed { Form::Sbfiz } else { Form::Ubfiz }, narrow, range)
            }
            (Opcode::Shl, _) => (Form::LslImm, x, amount as i32),
            (_, Some((whole, Shift::Lsl, up))) if up <= amount => {
                (extract, whole, bit_range(amount - up, bits - amount))
            }
            _ if bits < 32 => (extract, x, bit_range(amount, bits - amount)),
            (Opcode::LShr, _) => (Form::LsrImm, x, amount as i32),
            _ => (Form::AsrImm, x, amount as i32),
        };
        let x = self.reg(x);
        self.define(value, form, size, args![x, field]);
    }

    /// One of fewer than 32 bits is a rotation.
    pub(super) fn funnel_shift(&mut self, value: Value, is_left: bool) {
        let ([high, low, amount], ty) = (self.f[value].args(), self.f.ty(value));
        let (size, bits) = (wide_size(ty), ty.bits());
        let [mut a, mut b] = [high, low].map(|it| self.widened(it, false));
        // Copies side by side rotate as one does.
        for width in [8, 16].into_iter().filter(|&width| width >= bits) {
            a = self.int(Form::Orr, 2, args![a, Arg::Read(a, Shift::Lsl.by(width))]);
            b = a;
        }
        if let Some(amount) = self.f.as_u64(amount).map(|it| it as u32 % bits) {
            let (b, right) = if is_left && amount == 0 {
                (a, 0)
            } else {
                (b, if is_left { bits - amount } else { amount })
            };
            return self.define(value, Form::Extr, size, args![a, b, right as i32]);
        }
        let amount = self.reg(amount);
        if high == low {
            let right = if is_left { self.int(Form::Neg, 2, args![amount]) } else { amount };
            return self.define(value, Form::Ror, size, args![a, right]);
        }
        // The other half moves by one and then by the rest, which works for an amount of zero too.
        let ([main, other], [forward, by_one, backward]) = match is_left {
            true => ([a, b], [Form::Lsl, Form::LsrImm, Form::Lsr]),
            false => ([b, a], [Form::Lsr, Form::LslImm, Form::Lsl]),
        };
        let (main, other) =
            (self.int(forward, size, args![main, amount]), self.int(by_one, size, args![other, 1]));
        let rest = self.int(Form::Mvn, 2, args![amount]);
        let other = self.int(backward, size, args![other, rest]);
        self.define(value, Form::Orr, size, args![main, other]);
    }

    pub(super) fn count_or_reverse(&mut self, value: Value, intrinsic: Intrinsic) {
        let (x, ty) = (self.reg(self.f[value].arg(0)), self.f.ty(value));
        let size = wide_size(ty);
        let (form, x) = match (intrinsic, ty.bits()) {
            (Intrinsic::ByteSwap, 16) => (Form::Rev16, x),
            (Intrinsic::ByteSwap, 32) => (Form::RevW, x),
            (Intrinsic::ByteSwap, _) => (Form::RevX, x),
            (Intrinsic::BitReverse, _) => (Form::Rbit, x),
            (Intrinsic::Ctlz, _) => (Form::Clz, x),
            (Intrinsic::Cttz, _) => (Form::Clz, self.int(Form::Rbit, size, args![x])),
            _ => {
                let bytes = self.simd(
                    if size == 3 { Form::FmovFromX } else { Form::FmovFromW },
                    size,
                    args![x],
                );
                let counts = self.simd(Form::CntV, 0, args![bytes]);
                let total = self.simd(Form::AddBytesV, 0, args![counts]);
                return self.define(value, Form::FmovToW, 2, args![total]);
            }
        };
        self.define(value, form, size, args![x]);
    }
}
