//! Traps, and the checks of `-fsanitize=` that end in them.
//!
//! Each check has a `nomerge` trap of its own, so the address of a crash says which one failed.

use wyrm_ir::{Flags, FnFlags, IntPredicate, Intrinsic, Opcode, Signature, Type as IrType, Value};

use super::Lowerer;
use crate::ast::{CastKind, Checks, ExprId, ExprKind};
use crate::types::{Length, TypeKind};

/// What went wrong. The numbers are clang's, and end up in the trapping instruction.
#[derive(Clone, Copy)]
enum Failure {
    Addition = 0,
    Unreachable = 1,
    Division = 3,
    Multiplication = 12,
    Bounds = 18,
    Shift = 20,
    Subtraction = 21,
    Null = 22,
}

impl Lowerer<'_> {
    /// One of the trap intrinsics, or the call that `-ftrap-function=` puts in its place.
    pub(super) fn trap(&mut self, kind: Intrinsic, operands: &[Value], flags: Flags) {
        let returns = kind == Intrinsic::DebugTrap;
        let inst = match self.shared.globals.trap_function {
            None => self.f.make_intrinsic(kind, IrType::VOID, operands),
            Some(function) => {
                let mut signature = Signature::new(IrType::VOID, &[IrType::I8][..operands.len()]);
                signature.attrs.flags = FnFlags::NOUNWIND | FnFlags::COLD;
                signature.attrs.flags.set(FnFlags::NORETURN, !returns);
                let signature = self.shared.module.signatures.intern(signature);
                let callee = self.global_address(function);
                self.f.make_call(Opcode::Call, IrType::VOID, signature, callee, operands)
            }
        };
        self.emit(inst.with_flags(flags));
        if !returns {
            self.unreachable();
        }
    }

    fn fail(&mut self, failure: Failure) {
        let code = self.f.int(IrType::I8, failure as i64);
        self.trap(Intrinsic::UbsanTrap, &[code], Flags::NOMERGE);
    }

    fn fail_if(&mut self, is_wrong: Value, failure: Failure) {
        let [trap, next] = [(); 2].map(|()| self.f.add_block());
        self.branch(is_wrong, [trap, next], Some(false));
        self.enter(trap);
        self.fail(failure);
        self.enter(next);
    }

    /// Checks an integer operation. If the check computes the result too, that is returned.
    pub(super) fn checked_arithmetic(
        &mut self,
        opcode: Opcode,
        a: Value,
        b: Value,
        is_signed: bool,
    ) -> Option<Value> {
        let checks_overflow = is_signed && self.checks.contains(Checks::SIGNED_OVERFLOW);
        let (intrinsic, failure) = match opcode {
            Opcode::Add => (Intrinsic::SAddOverflow, Failure::Addition),
            Opcode::Sub => (Intrinsic::SSubOverflow, Failure::Subtraction),
            Opcode::Mul => (Intrinsic::SMulOverflow, Failure::Multiplication),
            Opcode::SDiv | Opcode::SRem | Opcode::UDiv | Opcode::URem => {
                self.check_division(a, b, checks_overflow);
                return None;
            }
            _ => return None,
        };
        (checks_overflow && !self.options.integers_wrap).then(|| {
            let (result, overflows) = self.with_overflow(intrinsic, a, b);
            self.fail_if(overflows, failure);
            result
        })
    }

    fn check_division(&mut self, dividend: Value, divisor: Value, checks_overflow: bool) {
        if self.checks.contains(Checks::DIVISION_BY_ZERO) {
            let is_zero = self.icmp_int(IntPredicate::Eq, divisor, 0);
            self.fail_if(is_zero, Failure::Division);
        }
        if checks_overflow && self.f.as_i64(divisor).is_none_or(|known| known == -1) {
            let ty = self.f.ty(dividend);
            let one = self.f.int(ty, 1);
            let least = self.op_int(Opcode::Shl, one, i64::from(ty.bits()) - 1);
            let is_least = self.icmp(IntPredicate::Eq, dividend, least);
            let negates = self.icmp_int(IntPredicate::Eq, divisor, -1);
            let overflows = self.op(Opcode::And, is_least, negates);
            self.fail_if(overflows, Failure::Division);
        }
    }

    pub(super) fn check_shift(&mut self, value: Value, amount: Value, is_signed_left: bool) {
        let ty = self.f.ty(value);
        let checks_base = is_signed_left
            && self.checks.contains(Checks::SHIFT_BASE)
            && !self.options.integers_wrap;
        if !checks_base && !self.checks.contains(Checks::SHIFT_EXPONENT) {
            return;
        }
        let wide = self.resize(amount, IrType::int(self.f.ty(amount).bits().max(32)), false);
        let is_too_far = self.icmp_int(IntPredicate::Uge, wide, ty.bits().into());
        self.fail_if(is_too_far, Failure::Shift);
        if checks_base {
            // No set bit may reach the sign, or be there already.
            let (top, amount) =
                (self.f.int(ty, i64::from(ty.bits()) - 1), self.resize(amount, ty, false));
            let safe_bits = self.op(Opcode::Sub, top, amount);
            let lost = self.op(Opcode::LShr, value, safe_bits);
            let overflows = self.icmp_int(IntPredicate::Ne, lost, 0);
            self.fail_if(overflows, Failure::Shift);
        }
    }

    /// Checks an index if `pointer` is an array whose length is known.
    pub(super) fn check_bounds(&mut self, pointer: ExprId, index: Value, may_be_end: bool) {
        let ExprKind::Cast(CastKind::Address, array) = self.unit[pointer].kind else { return };
        let TypeKind::Array(_, length) = self.types.kind(self.unit[array].ty) else { return };
        // Old code ends a structure with a short array, and allocates more.
        let is_open_ended = matches!(length, Length::Fixed(count @ (0 | 1))
            if self.shared.source.language.flexible_arrays.allows(count))
            && matches!(self.unit[array].kind, ExprKind::Member(_, field)
                if self.types[self.types[field].record].fields().next_back() == Some(field));
        if self.checks.contains(Checks::ARRAY_BOUNDS)
            && !is_open_ended
            && let Some(length) = self.length(length)
        {
            let outside = if may_be_end { IntPredicate::Ugt } else { IntPredicate::Uge };
            let is_outside = self.icmp(outside, index, length);
            self.fail_if(is_outside, Failure::Bounds);
        }
    }

    pub(super) fn check_not_null(&mut self, mut pointer: Value) {
        if self.checks.contains(Checks::NULL) {
            // The optimizer may assume that an address within an object is not null.
            while self.f.opcode(pointer) == Opcode::PtrAdd {
                pointer = self.f[pointer].arg(0);
            }
            let is_null = self.icmp_int(IntPredicate::Eq, pointer, 0);
            self.fail_if(is_null, Failure::Null);
        }
    }

    pub(super) fn declared_unreachable(&mut self) {
        if self.checks.contains(Checks::UNREACHABLE) {
            self.fail(Failure::Unreachable);
        }
        self.unreachable();
    }
}
