//! Arithmetic on complex numbers.
//!
//! Products and quotients of floats go to the run-time library where the schoolbook formula would
//! overflow needlessly or turn an infinity into a NaN (C's Annex G).

use wyrm_ir::{Flags, FloatPredicate, Opcode, Type as IrType, Value};

use super::emit::Arrivals;
use super::{Lowerer, Operand};
use crate::ast::BinaryOp::{self, Add, Divide, Multiply, Subtract};
use crate::ast::ExprId;
use crate::types::Type;

type Pair = (Value, Value);

impl Lowerer<'_> {
    /// The parts of a complex or real number.
    pub(super) fn complex(&mut self, id: ExprId) -> Pair {
        let value = self.value(id);
        self.as_complex(value, self.unit[id].ty)
    }

    pub(super) fn as_complex(&mut self, value: Operand, ty: Type) -> Pair {
        if let Operand::Complex(real, imaginary) = value {
            return (real, imaginary);
        }
        (self.as_scalar(value, ty), self.f.zero(self.types.value_type(ty)))
    }

    pub(super) fn complex_binary(
        &mut self,
        op: BinaryOp,
        left: (Operand, Type),
        right: (Operand, Type),
        ty: Type,
    ) -> Operand {
        let part = self.types.scalar_of(left.1);
        let is_real = [left.0, right.0].map(|it| matches!(it, Operand::Scalar(_)));
        let ((a, b), (c, d)) = (self.as_complex(left.0, left.1), self.as_complex(right.0, right.1));
        if op.is_comparison() {
            let (real, imaginary) = (self.compare(op, a, c, part), self.compare(op, b, d, part));
            let both = if op == BinaryOp::Equal { Opcode::And } else { Opcode::Or };
            return Operand::Scalar(self.op(both, real, imaginary));
        }
        let mut apply = |x, y| self.arithmetic(op, x, y, part);
        let (real, imaginary) = match (op, is_real) {
            (Add | Subtract, [_, true]) => (apply(a, c), b),
            (Add, [true, _]) => (apply(a, c), d),
            (Subtract, [true, _]) => (apply(a, c), self.negate(d, part)),
            (Add | Subtract, _) => (apply(a, c), apply(b, d)),
            (_, [_, true]) => (apply(a, c), apply(b, c)),
            (Multiply, [true, _]) => (apply(a, c), apply(a, d)),
            _ => self.full_product(op, [a, b, c, d], ty),
        };
        Operand::Complex(real, imaginary)
    }

    /// `(a + bi) * (c + di)` or the quotient.
    fn full_product(&mut self, op: BinaryOp, terms: [Value; 4], ty: Type) -> Pair {
        let (part, ir_type) = (self.types.scalar_of(ty), self.f.ty(terms[0]));
        let helpers = match ir_type {
            IrType::F32 => ["__mulsc3", "__divsc3"],
            IrType::F64 => ["__muldc3", "__divdc3"],
            IrType::F80 => ["__mulxc3", "__divxc3"],
            IrType::F128 => ["__multc3", "__divtc3"],
            // `float` has range enough for the squares of the narrower formats.
            _ if ir_type.is_float() => {
                let terms = terms.map(|term| self.convert_float(term, IrType::F32));
                let (real, imaginary) = self.schoolbook(op, terms, Type::FLOAT);
                return (self.convert_float(real, ir_type), self.convert_float(imaginary, ir_type));
            }
            _ => return self.schoolbook(op, terms, part),
        };
        if self.promises.float_flags.contains(Flags::NNAN | Flags::NINF | Flags::REASSOC) {
            return self.schoolbook(op, terms, part);
        }
        let call = |this: &mut Self, name| {
            let result = this.call_library(name, ty, &terms.map(|it| (Operand::Scalar(it), part)));
            this.as_complex(result, ty)
        };
        if op == Divide {
            return call(self, helpers[1]);
        }
        // The library is only needed if both parts of the plain product are NaN.
        let plain = self.schoolbook(op, terms, part);
        let [real, imaginary] = [plain.0, plain.1].map(|it| self.fcmp(FloatPredicate::Uno, it, it));
        let is_lost = self.op(Opcode::And, real, imaginary);
        let (careful, end) = (self.f.add_block(), self.f.add_block());
        let mut arrivals = <[Arrivals; 2]>::default();
        let mut arrive = |block, (real, imaginary)| {
            arrivals[0].add(block, real);
            arrivals[1].add(block, imaginary);
        };
        arrive(self.block, plain);
        self.branch(is_lost, [careful, end], Some(false));
        self.enter(careful);
        let recovered = call(self, helpers[0]);
        arrive(self.block, recovered);
        self.enter(end);
        (self.phi(ir_type, &arrivals[0]), self.phi(ir_type, &arrivals[1]))
    }

    fn schoolbook(&mut self, op: BinaryOp, [a, b, c, d]: [Value; 4], part: Type) -> Pair {
        let mut combine = |outer, first: Pair, second: Pair| {
            let [first, second] =
                [first, second].map(|(x, y)| self.arithmetic(Multiply, x, y, part));
            self.arithmetic(outer, first, second, part)
        };
        if op == Multiply {
            return (combine(Subtract, (a, c), (b, d)), combine(Add, (a, d), (b, c)));
        }
        let (real, imaginary) = (combine(Add, (a, c), (b, d)), combine(Subtract, (b, c), (a, d)));
        let norm = combine(Add, (c, c), (d, d));
        (self.arithmetic(Divide, real, norm, part), self.arithmetic(Divide, imaginary, norm, part))
    }
}
