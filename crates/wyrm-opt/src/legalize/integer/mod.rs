//! Scalar integers: odd widths are computed in the next wider type, and wide ones word by word.

mod bits;
mod divide;
mod words;

use wyrm_ir::Opcode::{Add, And, LShr, Or, SExt, Shl, Sub, Trunc, ZExt};
use wyrm_ir::*;

use super::Legalizer;
use super::parts::{Layout, promoted};

impl Legalizer<'_> {
    pub fn lower_integer(&mut self, inst: Inst, operands: &[Value]) -> Value {
        match inst.opcode {
            Opcode::Load => return self.load_integer(&inst),
            Opcode::Store => return self.store_integer(&inst, operands[1]),
            Trunc => return self.truncate(operands[0], inst.ty),
            ZExt | SExt => return self.extend(inst.opcode, operands[0], inst.ty),
            Opcode::BitCast => return operands[0],
            Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem
                if let Some(result) = self.divide_by_constant(inst) =>
            {
                return result;
            }
            _ => {}
        }
        let Some(ty) = operands.first().map(|&first| self.ty(first)).filter(|ty| ty.is_int())
        else {
            return self.unsupported_operation(inst);
        };
        let lowered = match promoted(ty.bits()) {
            wide if wide != ty => self.promote(inst, operands, wide),
            _ if ty.bits() > 64 => self.split(inst, operands),
            _ => self.expand_bit_operation(inst, operands[0]),
        };
        lowered
            .or_else(|| self.expand(inst, operands))
            .unwrap_or_else(|| self.unsupported_operation(inst))
    }

    /// Widens a value, leaving whatever is cheapest in the new bits.
    pub fn extend_anyhow(&mut self, value: Value, ty: Type) -> Value {
        let value = if let Layout::Promoted(_) = self.layout(self.ty(value)) {
            self.inner(value)
        } else {
            value
        };
        self.resize(ZExt, value, ty)
    }

    fn truncate(&mut self, value: Value, ty: Type) -> Value {
        match (self.layout(self.ty(value)), self.layout(ty)) {
            (_, Layout::Promoted(wide)) => {
                let inner = self.extend_anyhow(value, wide);
                self.join(ty, [inner])
            }
            (Layout::Words, Layout::Words) => {
                let words = self.parts(value);
                self.join(ty, words.into_iter().take(ty.bits() as usize / 64))
            }
            _ => {
                let low = self.inner(value);
                self.cast(Trunc, low, ty)
            }
        }
    }

    fn extend(&mut self, extension: Opcode, value: Value, ty: Type) -> Value {
        let from = self.ty(value);
        match (self.layout(from), self.layout(ty)) {
            (Layout::Promoted(_), _) => {
                let inner = self.inner(value);
                let mut words = self.parts(inner);
                let top = words.pop().expect("an integer has a word");
                words.push(self.extend_in_place(extension, top, from.bits() % 64));
                let inner = self.join(self.ty(inner), words);
                self.resize(extension, inner, ty)
            }
            (_, Layout::Promoted(wide)) => {
                let inner = self.cast(extension, value, wide);
                self.join(ty, [inner])
            }
            (layout, _) => {
                let value = if layout == Layout::Legal {
                    self.cast(extension, value, Type::I64)
                } else {
                    value
                };
                let mut words = self.parts(value);
                let fill = if extension == SExt {
                    self.sign_fill(words[words.len() - 1])
                } else {
                    self.zero(Type::I64)
                };
                words.resize(ty.bits() as usize / 64, fill);
                self.join(ty, words)
            }
        }
    }

    /// Extends the low `bits` bits of a register to all of it.
    fn extend_in_place(&mut self, extension: Opcode, value: Value, bits: u32) -> Value {
        if extension == ZExt {
            return self.binary_int(And, value, (u64::MAX >> (64 - bits)) as i64);
        }
        let unused = self.ty(value).bits() - bits;
        let at_top = self.binary_int(Shl, value, unused);
        self.binary_int(Opcode::AShr, at_top, unused)
    }

    /// Loads an integer as pieces of legal sizes, touching no byte beyond it.
    fn load_integer(&mut self, access: &Inst) -> Value {
        let ty = access.ty;
        let wide = promoted(ty.bits());
        let mut words =
            vec![self.zero(Type::int(wide.bits().min(64))); ty.bits().div_ceil(64) as usize];
        for (start, piece) in pieces(ty) {
            let word = &mut words[start as usize / 64];
            let loaded = self.load_piece(access, piece, u64::from(start / 8));
            if ty == Type::I1 {
                return self.cast(Trunc, loaded, ty);
            }
            let extended = self.cast(ZExt, loaded, self.ty(*word));
            let placed = self.binary_int(Shl, extended, start % 64);
            *word = self.binary(Or, *word, placed);
        }
        let whole = self.join(wide, words);
        self.cast(Trunc, whole, ty)
    }

    fn store_integer(&mut self, access: &Inst, value: Value) -> Value {
        let ty = self.ty(value);
        let whole = match ty.bits() {
            1 => self.cast(ZExt, value, Type::I8),
            bits if bits % 8 == 0 => self.extend_anyhow(value, promoted(bits)),
            bits => self.cast(ZExt, value, promoted(bits)),
        };
        let words = self.parts(whole);
        for (start, piece) in pieces(ty) {
            let shifted = self.binary_int(LShr, words[start as usize / 64], start % 64);
            let piece = self.cast(Trunc, shifted, piece);
            self.store_piece(access, piece, u64::from(start / 8));
        }
        value
    }

    /// Does the operation in a wider type, after extending the operands as far as it needs.
    fn promote(&mut self, inst: Inst, operands: &[Value], wide: Type) -> Option<Value> {
        use Opcode::*;
        let (first, second) = match inst.opcode {
            Add | Sub | Mul | And | Or | Xor => (None, None),
            Shl => (None, Some(ZExt)),
            AShr => (Some(SExt), Some(ZExt)),
            LShr | UDiv | URem | UMin | UMax => (Some(ZExt), Some(ZExt)),
            SDiv | SRem | SMin | SMax => (Some(SExt), Some(SExt)),
            ICmp if inst.int_predicate().is_signed() => (Some(SExt), Some(SExt)),
            ICmp => (Some(ZExt), Some(ZExt)),
            _ => return self.promote_bit_operation(inst, operands, wide),
        };
        let [a, b] =
            [(operands[0], first), (operands[1], second)].map(
                |(operand, extension)| match extension {
                    Some(extension) => self.cast(extension, operand, wide),
                    None => self.extend_anyhow(operand, wide),
                },
            );
        if inst.opcode == ICmp {
            return Some(self.icmp(inst.int_predicate(), a, b));
        }
        let result = self.binary(inst.opcode, a, b);
        Some(self.cast(Trunc, result, inst.ty))
    }

    fn promote_bit_operation(
        &mut self,
        inst: Inst,
        operands: &[Value],
        wide: Type,
    ) -> Option<Value> {
        let (intrinsic, value) = (inst.intrinsic()?, operands[0]);
        let bits = self.ty(value).bits();
        let extra = wide.bits() - bits;
        let result = match intrinsic {
            Intrinsic::Ctpop => {
                let extended = self.cast(ZExt, value, wide);
                self.apply(intrinsic, &[extended])
            }
            Intrinsic::Ctlz => {
                let extended = self.cast(ZExt, value, wide);
                let count = self.apply(intrinsic, &[extended, operands[1]]);
                self.binary_int(Sub, count, extra)
            }
            // A bit just above the value stops the count.
            Intrinsic::Cttz => {
                let (extended, stop) =
                    (self.extend_anyhow(value, wide), self.bit_range(wide, bits..bits + 1));
                let (stopped, is_nonzero) = (self.binary(Or, extended, stop), self.bool(true));
                self.apply(intrinsic, &[stopped, is_nonzero])
            }
            Intrinsic::ByteSwap | Intrinsic::BitReverse => {
                let extended = self.extend_anyhow(value, wide);
                let reversed = self.apply(intrinsic, &[extended]);
                self.binary_int(LShr, reversed, extra)
            }
            _ => return None,
        };
        Some(self.cast(Trunc, result, inst.ty))
    }

    /// The bit operations that may be missing even for a whole register.
    fn expand_bit_operation(&mut self, inst: Inst, value: Value) -> Option<Value> {
        match inst.intrinsic()? {
            Intrinsic::Ctpop => Some(self.count_ones(value)),
            intrinsic @ (Intrinsic::Ctlz | Intrinsic::Cttz) => {
                let may_be_zero = self.is_zero(self.operands_of(&inst)[1]);
                Some(self.count_zeros(value, intrinsic == Intrinsic::Ctlz, may_be_zero))
            }
            Intrinsic::ByteSwap => Some(self.swap_bytes(value)),
            Intrinsic::BitReverse => {
                let swapped = self.apply(Intrinsic::ByteSwap, &[value]);
                Some(
                    [4, 2, 1]
                        .into_iter()
                        .fold(swapped, |value, group| self.swap_groups(value, group)),
                )
            }
            _ => None,
        }
    }

    /// Adds up a list of values, of which there is at least one.
    fn sum(&mut self, values: &[Value]) -> Value {
        values[1..].iter().fold(values[0], |sum, &value| self.binary(Add, sum, value))
    }
}

/// The first bit and the type of each access that makes up a load or store of `ty`.
fn pieces(ty: Type) -> impl Iterator<Item = (u32, Type)> {
    let (mut start, end) = (0, ty.bits().next_multiple_of(8));
    std::iter::from_fn(move || {
        let bits = 1 << (end - start).min(64).checked_ilog2()?;
        start += bits;
        Some((start - bits, Type::int(bits)))
    })
}
