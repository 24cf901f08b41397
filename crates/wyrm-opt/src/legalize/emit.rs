//! Emits instructions of any type, lowering those that are not legal.
//!
//! Splitting makes many operations on constants and zeros, so the simplest of them are folded here.

use wyrm_ir::*;

use super::Legalizer;
use super::parts::Parts;
use crate::fold;

impl Legalizer<'_> {
    pub fn emit(&mut self, inst: Inst) -> Value {
        if self.checker.is_legal(self, &inst) { self.append_legal(inst) } else { self.lower(inst) }
    }

    pub fn append_legal(&mut self, inst: Inst) -> Value {
        self.builder().emit(inst)
    }

    /// A builder that lowers nothing.
    pub fn builder(&mut self) -> Builder<'_> {
        let mut builder = Builder::new(self.function, self.block);
        builder.inherit(&self.original);
        builder
    }

    /// Emits the same operation as `inst` with another result type and other operands.
    pub fn emit_like(&mut self, inst: Inst, ty: Type, operands: &[Value]) -> Value {
        let mut inst = self.with_operands(inst, operands);
        let states_accuracy =
            inst.opcode == Opcode::FDiv || inst.intrinsic() == Some(Intrinsic::Sqrt);
        (inst.ty, inst.notes) = (ty, if states_accuracy { inst.notes } else { NotesId::NONE });
        self.emit(inst)
    }

    pub fn binary(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        let (a, b) = if opcode.is_commutative() && self.is_constant(a) { (b, a) } else { (a, b) };
        self.fold_binary(opcode, a, b)
            .unwrap_or_else(|| self.emit(Inst::new(opcode, self.ty(a), &[a, b])))
    }

    fn fold_binary(&mut self, opcode: Opcode, a: Value, b: Value) -> Option<Value> {
        use Opcode::*;
        if matches!(opcode, Shl | LShr | AShr) && self.is_zero(a) {
            return Some(a);
        }
        let y = self.as_splat_int(b)?;
        match opcode {
            Add | Sub | Or | Xor | Shl | LShr | AShr if y.is_zero() => return Some(a),
            Mul | MulHighU | MulHighS | And if y.is_zero() => return Some(b),
            Mul if y.is_one() => return Some(a),
            And if y.is_all_ones() => return Some(a),
            _ => {}
        }
        let result = fold::int::binary(opcode, self.as_splat_int(a)?, y)?;
        Some(self.function.int_value(self.function.ty(a), result))
    }

    /// An integer constant with the type of `like`.
    pub fn int_like(&mut self, like: Value, value: impl Into<i64>) -> Value {
        self.function.int(self.function.ty(like), value.into())
    }

    /// The constant of any width in which exactly these bits are set.
    pub fn bit_range(&mut self, ty: Type, bits: std::ops::Range<u32>) -> Value {
        let below = |end: u32, word: u32| !u64::MAX.unbounded_shl(end.saturating_sub(64 * word));
        let words: Vec<_> = (0..bits.end.div_ceil(64))
            .map(|word| below(bits.end, word) & !below(bits.start, word))
            .collect();
        self.words(ty, &words)
    }

    pub fn sign_bit(&mut self, ty: Type) -> Value {
        self.bit_range(ty, ty.scalar_bits() - 1..ty.scalar_bits())
    }

    pub fn binary_int(&mut self, opcode: Opcode, a: Value, b: impl Into<i64>) -> Value {
        let b = self.int_like(a, b);
        self.binary(opcode, a, b)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.binary_int(Opcode::Xor, value, -1)
    }

    pub fn negate(&mut self, value: Value) -> Value {
        let zero = self.int_like(value, 0);
        self.binary(Opcode::Sub, zero, value)
    }

    /// All ones if the value is negative, and otherwise zero.
    pub fn sign_fill(&mut self, value: Value) -> Value {
        self.binary_int(Opcode::AShr, value, self.ty(value).scalar_bits() - 1)
    }

    /// `-value` where `sign` is all ones, and `value` where it is zero.
    pub fn negate_if(&mut self, sign: Value, value: Value) -> Value {
        let flipped = self.binary(Opcode::Xor, value, sign);
        self.binary(Opcode::Sub, flipped, sign)
    }

    /// Converts `value`, unless it has type `ty` already.
    pub fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        use Opcode::*;
        let source = self[value];
        match (opcode, self.as_splat_int(value)) {
            _ if source.ty == ty => value,
            (Trunc | ZExt | PtrToInt | IntToPtr, Some(int)) => self.bits(ty, int.unsigned()),
            (SExt, Some(int)) if ty.scalar_bits() <= wyrm_ir::Int::MAX_WIDTH => {
                self.bits(ty, int.signed() as u128)
            }
            (BitCast, _) if self.is_zero(value) => self.zero(ty),
            (BitCast | Trunc | PtrToInt, _) if self.is_undefined(value) => self.undef(ty),
            (BitCast, _)
                if ty.is_scalar()
                    && let Some(bits) = self.as_bits(value) =>
            {
                self.bits(ty, bits)
            }
            (BitCast, _) if source.opcode == BitCast => self.cast(BitCast, source.arg(0), ty),
            _ => self.emit(Inst::new(opcode, ty, &[value])),
        }
    }

    /// Truncates an integer, or widens it with `extension`.
    pub fn resize(&mut self, extension: Opcode, value: Value, ty: Type) -> Value {
        let narrows = ty.scalar_bits() < self.ty(value).scalar_bits();
        self.cast(if narrows { Opcode::Trunc } else { extension }, value, ty)
    }

    pub fn bit_cast(&mut self, value: Value, ty: Type) -> Value {
        self.cast(Opcode::BitCast, value, ty)
    }

    /// The bits of a float, or of each lane, as an integer.
    pub fn as_integer(&mut self, value: Value) -> Value {
        self.bit_cast(value, integer_like(self.ty(value)))
    }

    pub fn icmp(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        match (self.as_int(a), self.as_int(b)) {
            (Some(a), Some(b)) => self.bool(predicate.holds(a, b)),
            _ if a == b && !self.ty(a).is_vector() => {
                self.bool(predicate.accepts(std::cmp::Ordering::Equal))
            }
            (_, Some(b)) if b.is_zero() && predicate == IntPredicate::Ult => self.bool(false),
            _ => self.emit(Inst::icmp(predicate, self.ty(a).with_scalar(Type::I1), a, b)),
        }
    }

    pub fn icmp_int(&mut self, predicate: IntPredicate, a: Value, b: impl Into<i64>) -> Value {
        let b = self.int_like(a, b);
        self.icmp(predicate, a, b)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        self.emit(Inst::fcmp(predicate, self.ty(a).with_scalar(Type::I1), a, b))
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        match self.as_u64(condition) {
            Some(0) => if_false,
            Some(_) => if_true,
            None if if_true == if_false => if_true,
            None => self.emit(Inst::new(
                Opcode::Select,
                self.ty(if_true),
                &[condition, if_true, if_false],
            )),
        }
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, operands: &[Value]) -> Value {
        let inst = self.make_intrinsic(intrinsic, ty, operands);
        self.emit(inst)
    }

    /// An intrinsic whose result has the type of its first operand.
    pub fn apply(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Value {
        self.intrinsic(intrinsic, self.ty(operands[0]), operands)
    }

    /// An intrinsic that gives the low and high words of a number.
    pub fn wide(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Parts {
        let halves = self.intrinsic(intrinsic, self.module.types.tuple(&[Type::I64; 2]), operands);
        self.parts(halves)
    }

    pub fn load(&mut self, ty: Type, address: Value, align: Align) -> Value {
        self.emit(Inst::load(ty, address, align))
    }

    pub fn store(&mut self, address: Value, value: Value, align: Align) -> Value {
        self.emit(Inst::store(address, value, align))
    }

    /// Loads a piece, `offset` bytes in, of what `access` loads.
    pub fn load_piece(&mut self, access: &Inst, ty: Type, offset: u64) -> Value {
        let address = self.builder().offset(access.arg(0), offset as i64);
        self.emit(
            Inst::load(ty, address, access.align().at_offset(offset)).with_flags(access.flags),
        )
    }

    /// Stores a piece, `offset` bytes in, of what `access` stores.
    pub fn store_piece(&mut self, access: &Inst, value: Value, offset: u64) {
        let address = self.builder().offset(access.arg(0), offset as i64);
        self.emit(
            Inst::store(address, value, access.align().at_offset(offset)).with_flags(access.flags),
        );
    }

    /// New memory in the frame for a value of type `ty`, and its alignment.
    pub fn stack_slot(&mut self, ty: Type) -> (Value, Align) {
        let align = self.module.types.align(ty).min(Align::at_least(16));
        let size = self.function.int(Type::I64, self.module.types.alloc_size(ty) as i64);
        let slot =
            self.function.create(Inst::alloca_as(self.target.arch().stack_pointer(), size, align));
        self.stack_slots.push(slot);
        (slot, align)
    }

    /// Emits a loop. `body` maps the state to the next state and to whether to go round again. The
    /// result is the last state that it gave.
    pub fn repeat<const N: usize>(
        &mut self,
        initial: [Value; N],
        body: impl FnOnce(&mut Self, [Value; N]) -> ([Value; N], Value),
    ) -> [Value; N] {
        let starts: Parts = initial.iter().flat_map(|&value| self.registers(value)).collect();
        let (before, header, after) = (self.block, self.add_block(), self.add_block());
        self.move_edges(before, after);
        self.builder().jump(header);
        self.block = header;
        let phis: Parts = starts.iter().map(|&start| self.start_phi(before, start)).collect();
        let mut unassigned = phis.iter().copied();
        let state = initial.map(|value| self.assemble(self.ty(value), &mut unassigned));

        let (next, goes_on) = body(self, state);
        let ends: Parts = next.iter().flat_map(|&value| self.registers(value)).collect();
        for (&phi, end) in phis.iter().zip(ends) {
            self.function.add_incoming(phi, self.block, end);
        }
        self.builder().branch(goes_on, header, after);
        self.block = after;
        next
    }

    fn start_phi(&mut self, from: Block, value: Value) -> Value {
        let ty = self.ty(value);
        self.builder().phi(ty, &[from], &[value])
    }
}

/// The integer type, or vector of integers, with the same shape as `ty`.
pub fn integer_like(ty: Type) -> Type {
    ty.with_scalar(Type::int(ty.scalar_bits()))
}
