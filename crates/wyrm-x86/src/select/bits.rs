//! Shifts, rotations, byte swaps and bit counts.

use wyrm_codegen::mir::VReg;
use wyrm_codegen::registers::Class;
use wyrm_ir::target::Features;
use wyrm_ir::{Intrinsic, Opcode, Value};

use super::build::{Extras, Sized, Source, immediate};
use super::{Selector, size_of_type, wide_size};
use crate::abi::RCX;
use crate::encoding::{Mnemonic, Prefix};

impl Selector<'_> {
    pub(super) fn shift(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let [operand, amount] = inst.args();
        // A right shift must not bring in the garbage above a narrow value.
        let (mnemonic, flagless, size) = match inst.opcode {
            Opcode::Shl => (Mnemonic::Shl, Mnemonic::Shlx, wide_size(inst.ty)),
            Opcode::LShr => (Mnemonic::Shr, Mnemonic::Shrx, size_of_type(inst.ty)),
            _ => (Mnemonic::Sar, Mnemonic::Sarx, size_of_type(inst.ty)),
        };
        if inst.opcode == Opcode::Shl && self.f.as_u64(amount) == Some(1) {
            let operand = self.reg(operand);
            self.multiply_in_one_step(result, operand, 2, size);
        } else if !self.f.is_constant(amount) && size >= 4 && self.has(Features::BMI2) {
            let (source, count) =
                (self.reg_or_memory(operand, size), self.reg(self.count(amount, size)));
            self.emit(flagless, &[(result.into(), size), (source, size), (count.into(), size)]);
        } else {
            let args = [(self.reg(operand).into(), size), self.count_operand(amount, size)];
            self.modify(mnemonic, result, &args);
        }
    }

    /// Looks through what cannot change the low bits of a count, which are all that the
    /// processor reads.
    pub(super) fn count(&self, mut amount: Value, size: u8) -> Value {
        let read = if size == 8 { 63 } else { 31 };
        loop {
            let inst = &self.f[amount];
            amount = match inst.opcode {
                Opcode::And
                    if self.f.as_u64(inst.arg(1)).is_some_and(|mask| mask & read == read) =>
                {
                    inst.arg(0)
                }
                Opcode::ZExt | Opcode::SExt
                    if self.f.ty(inst.arg(0)).bits() >= 8 && !self.is_wanted(amount) =>
                {
                    inst.arg(0)
                }
                _ => return amount,
            }
        }
    }

    fn count_operand(&mut self, amount: Value, size: u8) -> Sized {
        match self.f.as_u64(amount) {
            Some(count) => immediate((count % (8 * u64::from(size))) as i64),
            None => (Source::Fixed(self.reg_to_copy(self.count(amount, size)), RCX), 1),
        }
    }

    pub(super) fn funnel_shift(&mut self, value: Value, is_left: bool) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let ([high, low, amount], size) = (inst.args(), size_of_type(inst.ty));
        let (kept, entering) = if is_left { (high, low) } else { (low, high) };
        let (kept, count) = ((self.reg(kept).into(), size), self.count_operand(amount, size));
        if high != low {
            let args = [kept, (self.reg(entering).into(), size), count];
            self.modify(if is_left { Mnemonic::Shld } else { Mnemonic::Shrd }, result, &args);
        } else if let (Source::Immediate(count), 4.., true) =
            (count.0, size, self.has(Features::BMI2))
        {
            let count = if is_left { -count } else { count }.rem_euclid(8 * i64::from(size));
            self.emit(Mnemonic::Rorx, &[(result.into(), size), kept, immediate(count)]);
        } else {
            self.modify(
                if is_left { Mnemonic::Rol } else { Mnemonic::Ror },
                result,
                &[kept, count],
            );
        }
    }

    pub(super) fn byte_swap(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let operand = (self.reg(inst.arg(0)).into(), size_of_type(inst.ty));
        match operand.1 {
            2 => self.modify(Mnemonic::Rol, result, &[operand, immediate(8)]),
            _ => self.modify(Mnemonic::Bswap, result, &[operand]),
        }
    }

    pub(super) fn count_bits(&mut self, value: Value, intrinsic: Intrinsic) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let (size, bits) = (size_of_type(inst.ty), i64::from(inst.ty.bits()));
        let source = (self.reg_or_memory(inst.arg(0), size), size);
        let out = |vreg: VReg| (vreg.into(), size);
        let may_be_zero = intrinsic != Intrinsic::Ctpop && self.f.is_zero(inst.arg(1));
        match intrinsic {
            Intrinsic::Ctpop => self.emit(Mnemonic::Popcnt, &[out(result), source]),
            // An older processor runs `tzcnt` as `bsf`, which differs only for zero.
            Intrinsic::Cttz if !may_be_zero || self.has(Features::BMI) => {
                self.emit(Mnemonic::Tzcnt, &[out(result), source]);
            }
            Intrinsic::Cttz => {
                let extras =
                    Extras { result: Some(result), prefix: Some(Prefix::Rep), ..Extras::default() };
                let args = [out(self.number(bits)), source];
                self.emit_with(Mnemonic::BsfKeep, &args, extras);
            }
            _ if self.has(Features::LZCNT) => self.emit(Mnemonic::Lzcnt, &[out(result), source]),
            _ => {
                let highest = self.temporary(Class::Int);
                if may_be_zero {
                    let args = [out(self.number(2 * bits - 1)), source];
                    self.modify(Mnemonic::BsrKeep, highest, &args);
                } else {
                    self.emit(Mnemonic::Bsr, &[out(highest), source]);
                }
                self.modify(Mnemonic::Xor, result, &[(highest.into(), 4), immediate(bits - 1)]);
            }
        }
    }
}
