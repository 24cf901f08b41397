//! The operators on integers, floats, pointers and vectors.

use wyrm_ir::target::Features;
use wyrm_ir::{
    Flags, FloatPredicate, Inst, IntPredicate, Intrinsic, Opcode, Type as IrType, Value,
};

use super::{Lowerer, Operand};
use crate::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use crate::types::Type;

impl Lowerer<'_> {
    /// `-` or `~`.
    pub(super) fn unary(&mut self, op: UnaryOp, value: Operand, ty: Type) -> Operand {
        let part = self.types.scalar_of(ty);
        if let Operand::Complex(real, imaginary) = value {
            let real = if op == UnaryOp::Negate { self.negate(real, part) } else { real };
            return Operand::Complex(real, self.negate(imaginary, part));
        }
        let value = self.as_scalar(value, ty);
        Operand::Scalar(if op == UnaryOp::Negate {
            self.negate(value, ty)
        } else {
            self.not(value)
        })
    }

    pub(super) fn negate(&mut self, value: Value, ty: Type) -> Value {
        let ir_type = self.f.ty(value);
        if !ir_type.scalar().is_float() {
            let zero = self.f.zero(ir_type);
            return self.arithmetic(BinaryOp::Subtract, zero, value, ty);
        }
        match self.f.as_bits(value) {
            Some(bits) => self.f.bits(ir_type, bits ^ 1 << (ir_type.bits() - 1)),
            None => self.emit(Inst::new(Opcode::FNeg, ir_type, &[value])),
        }
    }

    /// Any operator that evaluates both of its operands, each given with its type.
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: (Operand, Type),
        right: (Operand, Type),
        ty: Type,
    ) -> Operand {
        let (Operand::Scalar(a), Operand::Scalar(b)) = (left.0, right.0) else {
            return self.complex_binary(op, left, right, ty);
        };
        let (a, b) = (self.widen(a, left.1), self.widen(b, right.1));
        let pointee = || self.types.pointee(left.1).unwrap_or(Type::CHAR);
        Operand::Scalar(match op {
            BinaryOp::PointerAdd | BinaryOp::PointerSubtract => {
                self.move_pointer(op, a, b, pointee())
            }
            BinaryOp::PointerDifference => self.distance(a, b, pointee()),
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => self.shift(op, a, b, left.1),
            _ if op.is_comparison() => {
                let holds = self.compare(op, a, b, left.1);
                match self.f.ty(holds) {
                    IrType::I1 => holds,
                    _ => self.resize(holds, self.types.value_type(ty), true),
                }
            }
            _ => self.arithmetic(op, a, b, ty),
        })
    }

    /// An operator whose operands and result all have type `ty`.
    pub(super) fn arithmetic(&mut self, op: BinaryOp, a: Value, b: Value, ty: Type) -> Value {
        let (ir_type, is_signed) = (self.f.ty(a), self.types.is_signed(ty));
        let [float, signed, unsigned] = match op {
            BinaryOp::Add => [Opcode::FAdd, Opcode::Add, Opcode::Add],
            BinaryOp::Subtract => [Opcode::FSub, Opcode::Sub, Opcode::Sub],
            BinaryOp::Multiply => [Opcode::FMul, Opcode::Mul, Opcode::Mul],
            BinaryOp::Divide => [Opcode::FDiv, Opcode::SDiv, Opcode::UDiv],
            BinaryOp::Remainder => [Opcode::FRem, Opcode::SRem, Opcode::URem],
            BinaryOp::And => [Opcode::And; 3],
            BinaryOp::Or => [Opcode::Or; 3],
            BinaryOp::Xor => [Opcode::Xor; 3],
            _ => unreachable!("{op:?} is not arithmetic"),
        };
        if ir_type.scalar().is_float() {
            return self.op(float, a, b);
        }
        let opcode = if is_signed { signed } else { unsigned };
        if !self.checks.is_empty()
            && ir_type.is_int()
            && let Some(result) = self.checked_arithmetic(opcode, a, b, is_signed)
        {
            return result;
        }
        // The lanes of vectors wrap, which the SIMD headers rely on.
        let may_overflow = matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Mul);
        let never_wraps =
            may_overflow && is_signed && ir_type.is_int() && !self.options.integers_wrap;
        self.operate(opcode, a, b, if never_wraps { Flags::NSW } else { Flags::empty() })
    }

    fn shift(&mut self, op: BinaryOp, value: Value, amount: Value, ty: Type) -> Value {
        let is_signed = self.types.is_signed(ty);
        if !self.checks.is_empty() && self.f.ty(value).is_int() {
            self.check_shift(value, amount, is_signed && op == BinaryOp::ShiftLeft);
        }
        let amount = self.resize(amount, self.f.ty(value), false);
        let opcode = match op {
            BinaryOp::ShiftLeft => Opcode::Shl,
            _ if is_signed => Opcode::AShr,
            _ => Opcode::LShr,
        };
        self.op(opcode, value, amount)
    }

    /// Compares two values of type `ty`, giving one `i1` for each lane.
    pub(super) fn compare(&mut self, op: BinaryOp, a: Value, b: Value, ty: Type) -> Value {
        let (float, int) = match op {
            BinaryOp::Equal => (FloatPredicate::Oeq, IntPredicate::Eq),
            BinaryOp::NotEqual => (FloatPredicate::Une, IntPredicate::Ne),
            BinaryOp::Less => (FloatPredicate::Olt, IntPredicate::Ult),
            BinaryOp::LessEqual => (FloatPredicate::Ole, IntPredicate::Ule),
            BinaryOp::Greater => (FloatPredicate::Ogt, IntPredicate::Ugt),
            _ => (FloatPredicate::Oge, IntPredicate::Uge),
        };
        if self.f.ty(a).scalar().is_float() {
            return self.fcmp(float, a, b);
        }
        self.icmp(if self.types.is_signed(ty) { int.to_signed() } else { int }, a, b)
    }

    /// `pointer + count` or `pointer - count`.
    pub(super) fn move_pointer(
        &mut self,
        op: BinaryOp,
        pointer: Value,
        mut count: Value,
        element: Type,
    ) -> Value {
        let mut is_forward = self.f.opcode(count) == Opcode::ZExt;
        if op == BinaryOp::PointerSubtract {
            is_forward = false;
            count = match self.f.as_i64(count) {
                Some(known) => self.f.int(IrType::I64, known.wrapping_neg()),
                None => {
                    let zero = self.size_constant(0);
                    self.op(Opcode::Sub, zero, count)
                }
            };
        }
        match u32::try_from(self.types.size(element)) {
            Ok(scale @ 1..) => self.advance(pointer, count, scale, is_forward),
            _ => {
                let size = self.size_of(element);
                let distance = self.op(Opcode::Mul, count, size);
                self.advance(pointer, distance, 1, is_forward)
            }
        }
    }

    /// The number of elements from `start` to `end`.
    fn distance(&mut self, end: Value, start: Value, element: Type) -> Value {
        let [end, start] = [end, start].map(|it| self.resize_word(it, IrType::I64, false));
        let (bytes, size) = (self.op(Opcode::Sub, end, start), self.size_of(element));
        match self.f.as_u64(size) {
            Some(0 | 1) => bytes,
            Some(size) if size.is_power_of_two() => {
                let shift = self.size_constant(size.ilog2().into());
                self.operate(Opcode::AShr, bytes, shift, Flags::EXACT)
            }
            _ => self.operate(Opcode::SDiv, bytes, size, Flags::EXACT),
        }
    }

    #[inline]
    pub(super) fn is_product(&self, expr: ExprId) -> bool {
        matches!(self.unit[expr].kind, ExprKind::Binary(BinaryOp::Multiply, ..))
    }

    /// Fuses `a * b + c` where that is allowed and the processor gains by it. Each operand says
    /// whether it is written as a product.
    #[inline]
    pub(super) fn contract(
        &mut self,
        op: BinaryOp,
        operands: [(Operand, bool); 2],
        ty: Type,
    ) -> Option<Value> {
        let has_fma = self.features.contains(Features::FMA);
        if !has_fma || !self.promises.contracts || !matches!(op, BinaryOp::Add | BinaryOp::Subtract)
        {
            return None;
        }
        let [(Operand::Scalar(a), left), (Operand::Scalar(b), right)] = operands else {
            return None;
        };
        let is_product = |is_written, value| is_written && self.f.opcode(value) == Opcode::FMul;
        // The operands of `fmuladd`, and which of them a subtraction negates.
        let (mut terms, negated) = if is_product(left, a) {
            ([self.f[a].arg(0), self.f[a].arg(1), b], 2)
        } else if is_product(right, b) {
            ([self.f[b].arg(0), self.f[b].arg(1), a], 0)
        } else {
            return None;
        };
        if op == BinaryOp::Subtract {
            terms[negated] = self.negate(terms[negated], ty);
        }
        Some(self.intrinsic(Intrinsic::FMulAdd, self.f.ty(a), &terms))
    }
}
