//! The one place where instructions are emitted, and shorthands for the common ones.
//!
//! [`Lowerer::emit`] applies what the enclosing statements promise. Since nothing goes around it,
//! `nomerge` covers builtins and helper calls just as it covers the calls that the source spells.

use wyrm_ir::{
    Align, Block, Edges, Flags, FloatPredicate, GlobalId, Inst, IntPredicate, Intrinsic, Opcode,
    Type as IrType, Value,
};

use super::Lowerer;
use crate::ast::{Contraction, FloatPragmas, StmtAttributes};
use crate::lower::CodeOptions;

/// The weights of a branch's expected and unexpected edge, as LLVM has them.
const EXPECTED_WEIGHTS: [u32; 2] = [2000, 1];

/// What the command line, the pragmas and the attributes around a statement say about it.
#[derive(Clone, Copy)]
pub struct Promises {
    pub attributes: StmtAttributes,
    /// For every floating-point operation.
    pub float_flags: Flags,
    /// Whether a product and a sum in one expression may become one operation.
    pub contracts: bool,
}

impl Promises {
    pub fn new(options: &CodeOptions, pragmas: FloatPragmas) -> Self {
        let (attributes, float_flags) = (StmtAttributes::empty(), Flags::empty());
        let mut promises = Self { attributes, float_flags, contracts: false };
        promises.follow(options, pragmas);
        promises
    }

    pub fn follow(&mut self, options: &CodeOptions, pragmas: FloatPragmas) {
        let mut flags = match pragmas.is_precise {
            Some(true) => Flags::empty(),
            Some(false) => Flags::FAST_MATH,
            None => options.fast_math,
        };
        if let Some(may_reassociate) = pragmas.may_reassociate {
            flags.set(Flags::REASSOC, may_reassociate);
        }
        let contraction = pragmas.contraction.unwrap_or(options.contraction);
        flags.set(Flags::CONTRACT, contraction == Contraction::Fast);
        let is_strict = pragmas.is_strict.unwrap_or(options.has_strict_floats);
        self.float_flags = if is_strict { Flags::STRICT_FP } else { flags };
        self.contracts = contraction == Contraction::On && !is_strict;
    }
}

/// The blocks that jump to one place, each with the value that it brings.
#[derive(Default)]
pub struct Arrivals {
    blocks: smallvec::SmallVec<[Block; 4]>,
    values: smallvec::SmallVec<[Value; 4]>,
}

impl Arrivals {
    pub fn add(&mut self, block: Block, value: Value) {
        if block != Block::NONE {
            self.blocks.push(block);
            self.values.push(value);
        }
    }
}

impl Lowerer<'_> {
    /// Appends an instruction, with the promises that hold here. Unreachable code gives poison.
    #[inline]
    pub(super) fn emit(&mut self, mut inst: Inst) -> Value {
        if !self.is_reachable() {
            return self.f.poison(inst.ty);
        }
        if !(self.promises.attributes.is_empty() && self.promises.float_flags.is_empty()) {
            inst.flags |= self.promises_about(&inst);
        }
        if let Some([division, root]) = self.shared.globals.accuracies
            && inst.ty.scalar() == IrType::F32
        {
            match (inst.opcode, inst.intrinsic()) {
                (Opcode::FDiv, _) => inst.notes = division,
                (_, Some(Intrinsic::Sqrt)) => inst.notes = root,
                _ => {}
            }
        }
        if let Some(notes) = &mut self.notes {
            inst.loc = notes.locate(self.span, &mut self.f);
        }
        self.f.append(self.block, inst)
    }

    fn promises_about(&self, inst: &Inst) -> Flags {
        use Opcode::*;
        let Promises { attributes, float_flags, .. } = self.promises;
        let strict = float_flags & Flags::STRICT_FP;
        let is_float = |ty: IrType| ty.scalar().is_float();
        let mut call = Flags::empty();
        call.set(Flags::NOMERGE, attributes.contains(StmtAttributes::NO_MERGE));
        match inst.opcode {
            FAdd | FSub | FMul | FDiv | FRem | FCmp | FpTrunc | FpExt => float_flags,
            FpToUi | FpToSi | UiToFp | SiToFp => strict,
            FNeg | Select if is_float(inst.ty) => float_flags - strict,
            Intrinsic if inst.intrinsic().is_some_and(|it| it.is_lifetime_marker()) => {
                Flags::empty()
            }
            Intrinsic | Call | Invoke if is_float(inst.ty) => call | float_flags,
            Intrinsic if self.f.operands_of(inst).iter().any(|&it| is_float(self.f.ty(it))) => {
                call | strict
            }
            Call | Invoke => call | strict,
            Intrinsic | CallBr | MemCopy | MemMove | MemSet => call,
            _ => Flags::empty(),
        }
    }

    #[inline]
    pub(super) fn is_reachable(&self) -> bool {
        self.block != Block::NONE
    }

    /// Ends the current block. What follows is unreachable until another block is entered.
    pub(super) fn terminate(&mut self, inst: Inst, edges: Edges) -> Value {
        let value = self.emit(inst);
        if self.is_reachable() {
            for &target in &edges.targets {
                self.reached.insert(target);
            }
            *self.f.edges_mut(std::mem::replace(&mut self.block, Block::NONE)) = edges;
        }
        value
    }

    pub(super) fn jump(&mut self, target: Block) {
        if self.is_reachable() {
            self.terminate(Inst::new(Opcode::Jump, IrType::VOID, &[]), Edges::to(&[target]));
        }
    }

    /// Goes to the first target if `condition` holds, which `expected` may predict.
    pub(super) fn branch(&mut self, condition: Value, targets: [Block; 2], expected: Option<bool>) {
        if let Some(known) = self.f.as_u64(condition) {
            return self.jump(targets[usize::from(known == 0)]);
        }
        let mut edges = Edges::to(&targets);
        if let Some(expected) = expected {
            edges.weights.extend(EXPECTED_WEIGHTS);
            edges.weights.swap(0, usize::from(!expected));
        }
        self.terminate(Inst::new(Opcode::Branch, IrType::VOID, &[condition]), edges);
    }

    pub(super) fn unreachable(&mut self) {
        if self.is_reachable() {
            self.terminate(Inst::new(Opcode::Unreachable, IrType::VOID, &[]), Edges::default());
        }
    }

    /// Goes on at a block that no later edge will lead to, falling through from the current one.
    /// If no earlier edge does either, the block stays unused.
    pub(super) fn enter(&mut self, block: Block) {
        if self.reached.contains(block) {
            self.enter_open(block);
        }
    }

    /// Goes on at a block that later edges may lead to, falling through from the current one.
    pub(super) fn enter_open(&mut self, block: Block) {
        self.jump(block);
        self.block = block;
    }

    /// The value that was brought to the current block, which must have just been entered.
    pub(super) fn phi(&mut self, ty: IrType, arrivals: &Arrivals) -> Value {
        match arrivals.values[..] {
            [] => self.f.poison(ty),
            [only] => only,
            _ => {
                let phi = self.f.make_phi(ty, &arrivals.blocks, &arrivals.values);
                self.emit(phi)
            }
        }
    }

    /// A slot in the function's frame.
    pub(super) fn slot(&mut self, size: u64, align: Align) -> Value {
        let size = self.size_constant(size);
        let slot = self.f.create(Inst::alloca_as(self.types.arch.stack_pointer(), size, align));
        self.frame.push(slot);
        slot
    }

    /// The address of a function or a variable.
    pub(super) fn global_address(&mut self, id: GlobalId) -> Value {
        let space = self.shared.module.globals[id].address_space;
        self.f.global(self.types.arch.pointer(space), id, 0)
    }

    /// A slot for one value.
    pub(super) fn slot_for(&mut self, ty: IrType) -> (Value, Align) {
        let types = &self.shared.module.types;
        (self.slot(types.alloc_size(ty), types.align(ty)), types.align(ty))
    }

    pub(super) fn size_constant(&mut self, size: u64) -> Value {
        self.f.int(IrType::I64, size as i64)
    }

    pub(super) fn operate(&mut self, opcode: Opcode, a: Value, b: Value, flags: Flags) -> Value {
        self.emit(Inst::new(opcode, self.f.ty(a), &[a, b]).with_flags(flags))
    }

    pub(super) fn op(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        self.operate(opcode, a, b, Flags::empty())
    }

    pub(super) fn op_int(&mut self, opcode: Opcode, a: Value, b: i64) -> Value {
        if b == 0 && matches!(opcode, Opcode::Add | Opcode::Shl | Opcode::LShr | Opcode::AShr) {
            return a;
        }
        let b = self.f.int(self.f.ty(a), b);
        self.op(opcode, a, b)
    }

    pub(super) fn not(&mut self, value: Value) -> Value {
        match self.f.as_i64(value) {
            Some(known) => self.f.int(self.f.ty(value), !known),
            None => self.op_int(Opcode::Xor, value, -1),
        }
    }

    pub(super) fn cast(&mut self, opcode: Opcode, value: Value, ty: IrType) -> Value {
        if self.f.ty(value) == ty { value } else { self.emit(Inst::new(opcode, ty, &[value])) }
    }

    /// Truncates or extends an integer.
    pub(super) fn resize(&mut self, value: Value, ty: IrType, is_signed: bool) -> Value {
        let from = self.f.ty(value);
        if from == ty {
            return value;
        }
        if let Some(known) = self.f.as_int(value).filter(|_| ty.bits() <= 128) {
            return self
                .f
                .bits(ty, if is_signed { known.signed() as u128 } else { known.unsigned() });
        }
        let opcode = match is_signed {
            _ if ty.scalar_bits() < from.scalar_bits() => Opcode::Trunc,
            true => Opcode::SExt,
            false => Opcode::ZExt,
        };
        self.cast(opcode, value, ty)
    }

    pub(super) fn icmp(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        if let (Some(a), Some(b)) = (self.f.as_int(a), self.f.as_int(b)) {
            return self.f.bool(predicate.holds(a, b));
        }
        self.emit(Inst::icmp(predicate, self.f.ty(a).with_scalar(IrType::I1), a, b))
    }

    pub(super) fn icmp_int(&mut self, predicate: IntPredicate, a: Value, b: i64) -> Value {
        let b = self.f.int(self.f.ty(a), b);
        self.icmp(predicate, a, b)
    }

    pub(super) fn fcmp(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        self.emit(Inst::fcmp(predicate, self.f.ty(a).with_scalar(IrType::I1), a, b))
    }

    pub(super) fn extract(&mut self, aggregate: Value, index: u32, ty: IrType) -> Value {
        self.emit(Inst::extract_value(ty, aggregate, index))
    }

    pub(super) fn intrinsic(&mut self, which: Intrinsic, ty: IrType, operands: &[Value]) -> Value {
        let inst = self.f.make_intrinsic(which, ty, operands);
        self.emit(inst)
    }

    /// The result of a `with.overflow` intrinsic, and whether it overflowed.
    pub(super) fn with_overflow(&mut self, which: Intrinsic, a: Value, b: Value) -> (Value, Value) {
        let ty = self.f.ty(a);
        let pair =
            self.intrinsic(which, self.shared.module.types.tuple(&[ty, IrType::I1]), &[a, b]);
        (self.extract(pair, 0, ty), self.extract(pair, 1, IrType::I1))
    }

    /// The address `offset` bytes from `base`, in the same object.
    pub(super) fn offset(&mut self, base: Value, offset: i64) -> Value {
        if offset == 0 {
            return base;
        }
        let index = self.f.int(IrType::I64, offset);
        self.advance(base, index, 1, offset > 0)
    }

    /// The address `index * scale` bytes from `base`, in the same object.
    pub(super) fn advance(
        &mut self,
        base: Value,
        index: Value,
        scale: u32,
        is_forward: bool,
    ) -> Value {
        let ty = self.f.ty(base);
        if let Some(index) = self.f.as_i64(index) {
            let distance = index.wrapping_mul(scale.into());
            if distance == 0 {
                return base;
            } else if let Some((global, start)) = self.f[base].global() {
                return self.f.global(ty, global, start.wrapping_add(distance));
            } else if let Some(start) = self.f.as_i64(base) {
                return self.f.int(ty, start.wrapping_add(distance));
            }
        }
        // Arithmetic on a null pointer is a common way to make a pointer of a number.
        let mut flags = Flags::empty();
        if !self.options.pointers_wrap && !self.f.is_zero(base) {
            flags = Flags::INBOUNDS | Flags::NSW;
            flags.set(Flags::NUW, is_forward);
        }
        self.emit(Inst::ptr_add(ty, base, index, scale).with_flags(flags))
    }
}
