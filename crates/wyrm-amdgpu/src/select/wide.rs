//! Integers of 64 bits, a word at a time. A high word that is zero or a sign costs little.

use smallvec::smallvec;
use wyrm_ir::Inst;
use wyrm_ir::Opcode::{self, *};

use super::{Parts, Selector};
use crate::encoding::{Op, Operand, Reg};

pub(super) const NOTHING: [Operand; 2] = [Operand::ZERO; 2];

pub(super) fn constant(bits: i64) -> [Operand; 2] {
    [Operand::int(bits as i32), Operand::int((bits >> 32) as i32)]
}

impl Selector<'_> {
    pub(super) fn wide_arithmetic(&mut self, inst: &Inst) -> Parts {
        let [a, b] = inst.args().map(|value| self.parts(value));
        let product = |side: usize| {
            self.foldable(inst.arg(side)).filter(|it| it.opcode == Mul).map(|it| (it, side))
        };
        match inst.opcode {
            Add if let Some((product, side)) = product(0).or(product(1))
                && self.needs_vector([&a, &b][side]) =>
            {
                let [x, y] = product.args().map(|value| self.parts(value));
                self.multiply_add(&x, &y, [&b, &a][side])
            }
            Add | Sub => self.add(inst.opcode, &a, &b),
            Mul => self.multiply_add(&a, &b, &NOTHING),
            Shl | LShr | AShr => self.shift(inst.opcode, &a, b[0]),
            And | Or | Xor => {
                (0..2).map(|index| self.operate(inst.opcode, a[index], b[index])).collect()
            }
            opcode => self.unsupported(format_args!("`{}` on `i64`", opcode.name()), inst.ty),
        }
    }

    pub(super) fn is_sign_extended(&self, parts: &[Operand]) -> bool {
        match *parts {
            [Operand::Constant(low), high] => high == Operand::int(low as i32 >> 31),
            _ => self.signs.get(&parts[1]) == Some(&parts[0]),
        }
    }

    /// A sum or a difference.
    pub(super) fn add(&mut self, opcode: Opcode, a: &[Operand], b: &[Operand]) -> Parts {
        if b[0] == Operand::ZERO || a[0] == Operand::ZERO && opcode == Add {
            return (0..2).map(|index| self.operate(opcode, a[index], b[index])).collect();
        } else if !self.needs_vector(a) && !self.needs_vector(b) {
            let ops = if opcode == Add {
                [Op::s_add_u32, Op::s_addc_u32]
            } else {
                [Op::s_sub_u32, Op::s_subb_u32]
            };
            let high = [a[1], b[1]].map(|part| self.scalar(part));
            return smallvec![self.emit(ops[0], &[a[0], b[0]]), self.emit(ops[1], &high)];
        }
        let ops = if opcode == Add {
            [Op::v_add_co_u32, Op::v_add_co_ci_u32]
        } else {
            [Op::v_sub_co_u32, Op::v_sub_co_ci_u32]
        };
        let low = self.make(ops[0], &[a[0], b[0]]);
        self.push(low);
        smallvec![low.operands[0], self.emit(ops[1], &[a[1], b[1], low.operands[1]])]
    }

    /// `a * b + c`
    pub(super) fn multiply_add(&mut self, a: &[Operand], b: &[Operand], c: &[Operand]) -> Parts {
        let is_vector = self.needs_vector(a) || self.needs_vector(b);
        if let [Operand::Constant(factor), Operand::ZERO] = *b
            && factor.is_power_of_two()
            && (!is_vector || factor == 1 || c == NOTHING)
        {
            let product = self.shift(Shl, a, factor.ilog2().into());
            return self.add(Add, c, &product);
        }
        let is_signed = self.is_sign_extended(a) && self.is_sign_extended(b);
        let mut parts = if is_vector {
            let op = if is_signed { Op::v_mad_i64_i32 } else { Op::v_mad_u64_u32 };
            let addend = self.join(c);
            self.emit_parts(op, &[a[0], b[0], addend])
        } else {
            let high = if is_signed { MulHighS } else { MulHighU };
            smallvec![self.operate(Mul, a[0], b[0]), self.operate(high, a[0], b[0])]
        };
        for (x, y) in [(a[1], b[0]), (a[0], b[1])].into_iter().filter(|_| !is_signed) {
            parts[1] = self.scale_and_add(x, y, parts[1]);
        }
        if is_vector { parts } else { self.add(Add, c, &parts) }
    }

    /// `x * factor + addend`, in one word.
    pub(super) fn scale_and_add(
        &mut self,
        x: Operand,
        factor: Operand,
        addend: Operand,
    ) -> Operand {
        if let Operand::Constant(factor @ 2..) = factor
            && factor.is_power_of_two()
            && x.reg().is_some()
            && addend != Operand::ZERO
        {
            let by = factor.ilog2();
            let scalar = [
                Op::s_lshl1_add_u32,
                Op::s_lshl2_add_u32,
                Op::s_lshl3_add_u32,
                Op::s_lshl4_add_u32,
            ];
            if self.needs_vector(&[x, addend]) {
                return self.emit(Op::v_lshl_add_u32, &[x, by.into(), addend]);
            } else if let Some(&op) = scalar.get(by as usize - 1) {
                return self.emit(op, &[x, addend]);
            }
        }
        let product = self.operate(Mul, x, factor);
        self.operate(Add, addend, product)
    }

    pub(super) fn shift(&mut self, opcode: Opcode, a: &[Operand], amount: Operand) -> Parts {
        let is_vector = self.needs_vector(&[a[0], a[1], amount]);
        match (opcode, amount) {
            (_, Operand::ZERO) => return a.into(),
            (_, Operand::Constant(by @ 32..)) => {
                let moved =
                    self.operate(opcode, a[usize::from(opcode != Shl)], Operand::Constant(by % 32));
                return match opcode {
                    Shl => smallvec![Operand::ZERO, moved],
                    LShr => smallvec![moved, Operand::ZERO],
                    _ => smallvec![moved, self.operate(AShr, moved, 31.into())],
                };
            }
            (Shl, Operand::Constant(by)) if a[0] == Operand::ZERO || a[1] == Operand::ZERO => {
                let carried = self.operate(LShr, a[0], Operand::Constant(32 - by));
                let [low, high] = [a[0], a[1]].map(|part| self.operate(Shl, part, amount));
                return smallvec![low, self.operate(Or, high, carried)];
            }
            (LShr, Operand::Constant(_)) if a[1] == Operand::ZERO => {
                return smallvec![self.operate(LShr, a[0], amount), Operand::ZERO];
            }
            (LShr | AShr, Operand::Constant(_)) if is_vector => {
                let low = self.emit(Op::v_alignbit_b32, &[a[1], a[0], amount]);
                return smallvec![low, self.operate(opcode, a[1], amount)];
            }
            _ => {}
        }
        let whole = self.join(a);
        match (opcode, is_vector) {
            (Shl, true) => self.emit_parts(Op::v_lshlrev_b64, &[amount, whole]),
            (LShr, true) => self.emit_parts(Op::v_lshrrev_b64, &[amount, whole]),
            (_, true) => self.emit_parts(Op::v_ashrrev_i64, &[amount, whole]),
            (Shl, _) => self.emit_parts(Op::s_lshl_b64, &[whole, amount]),
            (LShr, _) => self.emit_parts(Op::s_lshr_b64, &[whole, amount]),
            _ => self.emit_parts(Op::s_ashr_i64, &[whole, amount]),
        }
    }

    /// The high word of the generic addresses that start at `base`.
    pub(super) fn aperture(&mut self, base: Reg) -> Operand {
        self.emit_parts(Op::s_mov_b64, &[base.into()])[1]
    }
}
