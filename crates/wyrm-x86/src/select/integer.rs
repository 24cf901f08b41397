//! Integer arithmetic and conversions between widths.

use wyrm_codegen::mir::{Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_ir::target::Features;
use wyrm_ir::{Intrinsic, Opcode, Type, Value};

use super::address::is_addition;
use super::build::{Extras, Source, immediate};
use super::{Selector, size_of_type, wide_size};
use crate::abi::{RAX, RDX};
use crate::encoding::{Condition, Mnemonic};
use crate::op::Address;

/// How far back to look for the division that goes with a remainder.
const PAIRING_WINDOW: usize = 12;

/// The instruction for an operation that can also be done in place in memory.
pub fn in_place_mnemonic(opcode: Opcode) -> Option<Mnemonic> {
    Some(match opcode {
        Opcode::Add => Mnemonic::Add,
        Opcode::Sub => Mnemonic::Sub,
        Opcode::And => Mnemonic::And,
        Opcode::Or => Mnemonic::Or,
        Opcode::Xor => Mnemonic::Xor,
        _ => return None,
    })
}

/// The condition under which an overflow intrinsic has overflowed.
pub fn overflow_condition(intrinsic: Intrinsic) -> Option<Condition> {
    use Intrinsic::*;
    match intrinsic {
        UAddOverflow | USubOverflow => Some(Condition::B),
        SAddOverflow | SSubOverflow | SMulOverflow | UMulOverflow => Some(Condition::O),
        _ => None,
    }
}

impl Selector<'_> {
    /// The operands of a commutative operation, with the one that can be folded second.
    pub(super) fn foldable_last(&self, [a, b]: [Value; 2], size: u8) -> [Value; 2] {
        let swaps = !self.f.is_constant(b) && (self.f.is_constant(a) || self.can_fold_as(a, size));
        if swaps { [b, a] } else { [a, b] }
    }

    pub(super) fn arithmetic(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let (size, commutes) = (wide_size(inst.ty), inst.opcode.is_commutative());
        let [a, b] = if commutes { self.foldable_last(inst.args(), size) } else { inst.args() };
        let is_sum = is_addition(inst) && inst.ty != Type::I1 && !self.can_fold_as(b, size);
        match (inst.opcode, self.f.as_u64(b)) {
            _ if is_sum && self.try_lea(result, [a, b], size) => {}
            _ if is_sum => {
                let mut sum = Address::based(self.reg(a), 0);
                match self.as_immediate(b) {
                    Some(number) => sum.displacement = number as i32,
                    None => sum.index = Some(self.reg(b)),
                }
                self.add_up(result, sum, size);
            }
            (Opcode::Sub, _) if self.f.is_zero(a) => {
                let operand = self.reg(b);
                self.modify(Mnemonic::Neg, result, &[(operand.into(), size)]);
            }
            (Opcode::Xor, _) if self.as_immediate(b) == Some(-1) => {
                let operand = self.reg(a);
                self.modify(Mnemonic::Not, result, &[(operand.into(), size)]);
            }
            (Opcode::Mul, _) if let Some(factor) = self.as_immediate(b) => {
                self.multiply_by_constant(result, a, factor, size);
            }
            (Opcode::And, Some(mask @ (0xff | 0xffff | 0xffff_ffff))) => {
                let bytes = mask.count_ones() as u8 / 8;
                let source = self.reg_or_memory(a, bytes);
                self.zero_extend(result, (source, bytes));
            }
            // A 32-bit operation clears the upper half, and takes any 32-bit mask.
            (Opcode::And, Some(mask @ ..=0xffff_ffff)) => {
                let operand = self.reg(a);
                self.modify(Mnemonic::And, result, &[(operand.into(), 4), immediate(mask as i64)]);
            }
            (Opcode::And, None) if self.try_bit_manipulation(result, [a, b], size) => {}
            (opcode, _) => {
                let mnemonic = in_place_mnemonic(opcode).unwrap_or(Mnemonic::Imul);
                let args = [(self.reg(a).into(), size), (self.source(b, size), size)];
                let extras = Extras { result: Some(result), commutes, ..Extras::default() };
                self.emit_with(mnemonic, &args, extras);
            }
        }
    }

    /// `a & ~b`, `a & (a - 1)` and `a & ((1 << n) - 1)` are single instructions with BMI.
    fn try_bit_manipulation(&mut self, result: VReg, [a, b]: [Value; 2], size: u8) -> bool {
        let with_minus_one = |this: &Self, value, opcode| {
            let folds =
                this.can_fold(value, opcode) && this.f.as_i64(this.f[value].arg(1)) == Some(-1);
            folds.then(|| this.f[value].arg(0))
        };
        let shifted = |this: &Self, value: Value, constant| {
            let is_shift = this.f.opcode(value) == Opcode::Shl
                && this.f.as_i64(this.f[value].arg(0)) == Some(constant);
            is_shift.then(|| this.f[value].arg(1))
        };
        if !self.has(Features::BMI) || size_of_type(self.f.ty(a)) < 4 {
            return false;
        }
        for (operand, other) in [(a, b), (b, a)] {
            let (inverted, decremented) = (
                with_minus_one(self, other, Opcode::Xor),
                with_minus_one(self, other, Opcode::Add),
            );
            let count = (inverted.and_then(|value| shifted(self, value, -1)))
                .or(decremented.and_then(|value| shifted(self, value, 1)));
            let out = (result.into(), size);
            if let Some(count) = count.filter(|_| self.has(Features::BMI2)) {
                let args = [
                    out,
                    (self.reg_or_memory(operand, size), size),
                    (self.reg(count).into(), size),
                ];
                self.emit(Mnemonic::Bzhi, &args);
            } else if let Some(inverted) = inverted {
                let args = [
                    out,
                    (self.reg(inverted).into(), size),
                    (self.reg_or_memory(operand, size), size),
                ];
                self.emit(Mnemonic::Andn, &args);
            } else if decremented == Some(operand) {
                let args = [out, (self.reg_or_memory(operand, size), size)];
                self.emit(Mnemonic::Blsr, &args);
            } else {
                continue;
            }
            return true;
        }
        false
    }

    /// Uses up to two shifts or `lea`s where they do, since `imul` takes three cycles.
    pub(super) fn multiply_by_constant(
        &mut self,
        result: VReg,
        value: Value,
        factor: i64,
        size: u8,
    ) {
        let is_one_step =
            |factor: i64| matches!(factor, 3 | 5 | 9) || factor > 1 && factor.count_ones() == 1;
        let first =
            [3, 5, 9].into_iter().find(|first| factor % first == 0 && is_one_step(factor / first));
        if is_one_step(factor) {
            let operand = self.reg(value);
            self.multiply_in_one_step(result, operand, factor, size);
        } else if let Some(first) = first.filter(|_| !self.context.prefers_size()) {
            let (operand, partial) = (self.reg(value), self.temporary(Class::Int));
            self.multiply_in_one_step(partial, operand, first, size);
            self.multiply_in_one_step(result, partial, factor / first, size);
        } else if i32::try_from(factor).is_ok() {
            let source = self.reg_or_memory(value, size);
            self.emit(Mnemonic::Imul, &[(result.into(), size), (source, size), immediate(factor)]);
        } else {
            let args =
                [(self.number(factor).into(), size), (self.reg_or_memory(value, size), size)];
            self.modify(Mnemonic::Imul, result, &args);
        }
    }

    pub(super) fn multiply_in_one_step(
        &mut self,
        result: VReg,
        operand: VReg,
        factor: i64,
        size: u8,
    ) {
        if let 2 | 3 | 5 | 9 = factor {
            let sum = Address {
                index: Some(operand),
                scale: factor as u8 - 1,
                ..Address::based(operand, 0)
            };
            self.add_up(result, sum, size);
        } else {
            let amount = immediate(factor.trailing_zeros().into());
            self.modify(Mnemonic::Shl, result, &[(operand.into(), size), amount]);
        }
    }

    /// Multiplies into `rax` and `rdx`, giving the registers of the low and the high half.
    pub(super) fn multiply_wide(
        &mut self,
        mnemonic: Mnemonic,
        operands: [Value; 2],
        halves: [VReg; 2],
    ) {
        let size = size_of_type(self.f.ty(operands[0]));
        let [a, b] = self.foldable_last(operands, size);
        let [a, b] = if self.f.is_constant(b) { [b, a] } else { [a, b] };
        let implicit = [
            Operand::read(self.reg_to_copy(a)).fixed(RAX),
            Operand::write(halves[0]).fixed(RAX),
            Operand::write(halves[1]).fixed(RDX),
        ];
        let source = self.reg_or_memory(b, size);
        self.emit_with(
            mnemonic,
            &[(source, size)],
            Extras { implicit: &implicit, ..Extras::default() },
        );
    }

    pub(super) fn multiply_high(&mut self, value: Value) {
        let inst = &self.f[value];
        let mnemonic = if inst.opcode == Opcode::MulHighS { Mnemonic::Imul } else { Mnemonic::Mul };
        let (low, high) = (self.temporary(Class::Int), self.vreg(value));
        self.multiply_wide(mnemonic, inst.args(), [low, high]);
    }

    pub(super) fn with_overflow(
        &mut self,
        value: Value,
        intrinsic: Intrinsic,
        overflow: Condition,
    ) {
        let operands = self.f[value].args();
        let (result, size) = (self.member(value, 0), size_of_type(self.f.ty(operands[0])));
        let mnemonic = match intrinsic {
            Intrinsic::SAddOverflow | Intrinsic::UAddOverflow => Mnemonic::Add,
            Intrinsic::SSubOverflow | Intrinsic::USubOverflow => Mnemonic::Sub,
            Intrinsic::SMulOverflow => Mnemonic::Imul,
            _ => Mnemonic::Mul,
        };
        if mnemonic == Mnemonic::Mul || mnemonic == Mnemonic::Imul && size == 1 {
            let high = self.temporary(Class::Int);
            self.multiply_wide(mnemonic, operands, [result, high]);
        } else {
            let commutes = mnemonic != Mnemonic::Sub;
            let [a, b] = if commutes { self.foldable_last(operands, size) } else { operands };
            let source = if mnemonic == Mnemonic::Imul {
                self.reg_or_memory(b, size)
            } else {
                self.source(b, size)
            };
            let args = [(self.reg(a).into(), size), (source, size)];
            self.emit_with(
                mnemonic,
                &args,
                Extras { result: Some(result), commutes, ..Extras::default() },
            );
        }
        self.keep_flag(value, overflow);
    }

    pub(super) fn divide(&mut self, value: Value) {
        let inst = &self.f[value];
        let is_signed = matches!(inst.opcode, Opcode::SDiv | Opcode::SRem);
        let (quotient, remainder) =
            if is_signed { (Opcode::SDiv, Opcode::SRem) } else { (Opcode::UDiv, Opcode::URem) };
        let other = if inst.opcode == quotient { remainder } else { quotient };
        let partner = self.paired_divisions.iter().position(|pair| pair.0 == value);
        let partner = partner.map(|index| self.paired_divisions.swap_remove(index).1);
        let earlier = self.f.insts(self.block)[..self.position].iter().rev().take(PAIRING_WINDOW);
        if partner.is_none()
            && let Some(&first) = earlier
                .into_iter()
                .find(|&&v| self.f.opcode(v) == other && self.f[v].args() == inst.args::<2>())
            && self.paired_divisions.iter().all(|pair| pair.0 != first)
        {
            self.vreg(first);
            return self.paired_divisions.push((first, value));
        }

        let size = wide_size(inst.ty);
        let low = self.widened(inst.arg(0), is_signed);
        let divisor = match size_of_type(inst.ty) {
            4.. => self.reg_or_memory(inst.arg(1), size),
            _ => self.widened(inst.arg(1), is_signed).into(),
        };
        let high = if is_signed { self.temporary(Class::Int) } else { self.number(0) };
        if is_signed {
            let implicit = [Operand::read(low).fixed(RAX), Operand::write(high).fixed(RDX)];
            let mnemonic = if size == 8 { Mnemonic::Cqo } else { Mnemonic::Cdq };
            self.emit_with(mnemonic, &[], Extras { implicit: &implicit, ..Extras::default() });
        }
        let mut results = [self.vreg(value), VReg::NONE];
        results[1] = match partner {
            Some(partner) => self.vreg(partner),
            None => self.temporary(Class::Int),
        };
        if inst.opcode == remainder {
            results.reverse();
        }
        let implicit = [
            Operand::read(low).fixed(RAX),
            Operand::read(high).fixed(RDX),
            Operand::write(results[0]).fixed(RAX),
            Operand::write(results[1]).fixed(RDX),
        ];
        let mnemonic = if is_signed { Mnemonic::Idiv } else { Mnemonic::Div };
        self.emit_with(
            mnemonic,
            &[(divisor, size)],
            Extras { implicit: &implicit, ..Extras::default() },
        );
    }

    /// A register that holds `value` extended to at least 32 bits.
    pub(super) fn widened(&mut self, value: Value, is_signed: bool) -> VReg {
        if self.f.ty(value).bits() >= 32 {
            return self.reg_to_copy(value);
        } else if let Some(number) = self.f.as_i64(value) {
            let unsigned = self.f.as_u64(value).unwrap_or(0) as u32;
            return self.number(if is_signed { number as u32 } else { unsigned }.into());
        }
        let result = self.temporary(Class::Int);
        self.extend(result, value, is_signed, 4);
        result
    }

    pub(super) fn resize(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        match inst.opcode {
            Opcode::Trunc => self.lowest_bit(result, inst.arg(0)),
            opcode => self.extend(result, inst.arg(0), opcode == Opcode::SExt, wide_size(inst.ty)),
        }
    }

    /// Only the `freeze` of an `i1` needs code: poison could be any byte.
    pub(super) fn freeze(&mut self, value: Value) {
        let result = self.vreg(value);
        self.lowest_bit(result, self.f[value].arg(0));
    }

    fn lowest_bit(&mut self, result: VReg, value: Value) {
        let operand = self.reg(value);
        self.modify(Mnemonic::And, result, &[(operand.into(), 4), immediate(1)]);
    }

    fn extend(&mut self, result: VReg, value: Value, is_signed: bool, size: u8) {
        let from = size_of_type(self.f.ty(value));
        let source = (self.reg_or_memory(value, from), from);
        if !is_signed {
            self.zero_extend(result, source);
        } else if self.f.ty(value) == Type::I1 {
            let bit = self.temporary(Class::Int);
            self.zero_extend(bit, source);
            self.modify(Mnemonic::Neg, result, &[(bit.into(), size)]);
        } else {
            self.emit(Mnemonic::Movsx, &[(result.into(), size), source]);
        }
    }

    /// Fills all 64 bits of `result`.
    pub(super) fn zero_extend(&mut self, result: VReg, (source, size): (Source, u8)) {
        let mnemonic = if size < 4 { Mnemonic::Movzx } else { Mnemonic::Mov };
        self.emit(mnemonic, &[(result.into(), size.max(4)), (source, size)]);
    }
}
