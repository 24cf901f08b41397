//! Appends instructions to a block, working out result types from operands.

use std::ops::{Deref, DerefMut};

use crate::align::Align;
use crate::attributes::SignatureId;
use crate::debug::Loc;
use crate::function::{Edges, Function};
use crate::id::{Block, Value};
use crate::inst::{Flags, Inst};
use crate::intrinsic::Intrinsic;
use crate::opcode::Opcode;
use crate::predicate::{FloatPredicate, IntPredicate};
use crate::types::Type;

/// Every instruction goes through [`Builder::emit`], which gives it the current location and
/// promises. Nothing is folded. It dereferences to the function, for constants and queries.
pub struct Builder<'a> {
    function: &'a mut Function,
    pub block: Block,
    pub loc: Loc,
    pub promises: Flags,
}

impl<'a> Builder<'a> {
    pub fn new(function: &'a mut Function, block: Block) -> Self {
        Self { function, block, loc: Loc::NONE, promises: Flags::empty() }
    }

    /// Makes what is emitted from now on part of the replacement for `original`.
    pub fn inherit(&mut self, original: &Inst) {
        self.loc = original.loc;
        self.promises = original.flags & Flags::PROMISES;
    }

    #[inline]
    pub fn emit(&mut self, mut inst: Inst) -> Value {
        use Opcode::*;
        inst.loc = self.loc;
        // Each promise goes only on the kinds of instruction that it is about.
        inst.flags |= self.promises
            & match inst.opcode {
                Call | Invoke | CallBr | Intrinsic | MemCopy | MemMove | MemSet => Flags::PROMISES,
                FCmp => Flags::STRICT_FP | Flags::SIGNALING,
                FAdd | FSub | FMul | FDiv | FRem | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp
                | SiToFp => Flags::STRICT_FP,
                _ => Flags::empty(),
            };
        self.function.append(self.block, inst)
    }

    pub fn binary(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        self.emit(Inst::new(opcode, self.ty(a), &[a, b]))
    }

    /// A binary instruction whose second operand is an integer constant.
    pub fn binary_int(&mut self, opcode: Opcode, a: Value, b: i64) -> Value {
        let b = self.function.int(self.function.ty(a), b);
        self.binary(opcode, a, b)
    }

    /// Converts `value`, unless it has type `ty` already.
    pub fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty { value } else { self.emit(Inst::new(opcode, ty, &[value])) }
    }

    /// Truncates an integer, or widens it with `extension`.
    pub fn resize(&mut self, extension: Opcode, value: Value, ty: Type) -> Value {
        let narrows = ty.scalar_bits() < self.ty(value).scalar_bits();
        self.cast(if narrows { Opcode::Trunc } else { extension }, value, ty)
    }

    pub fn icmp(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        self.emit(Inst::icmp(predicate, self.ty(a).with_scalar(Type::I1), a, b))
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        self.emit(Inst::fcmp(predicate, self.ty(a).with_scalar(Type::I1), a, b))
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Inst::new(Opcode::Select, self.ty(if_true), &[condition, if_true, if_false]))
    }

    /// The address `offset` bytes from `base`.
    pub fn offset(&mut self, base: Value, offset: i64) -> Value {
        if offset == 0 {
            return base;
        }
        let offset = self.function.int(Type::I64, offset);
        self.emit(Inst::ptr_add(self.ty(base), base, offset, 1))
    }

    pub fn load(&mut self, ty: Type, address: Value, align: Align) -> Value {
        self.emit(Inst::load(ty, address, align))
    }

    pub fn store(&mut self, address: Value, value: Value, align: Align) -> Value {
        self.emit(Inst::store(address, value, align))
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, operands: &[Value]) -> Value {
        let inst = self.make_intrinsic(intrinsic, ty, operands);
        self.emit(inst)
    }

    pub fn call(
        &mut self,
        ty: Type,
        sig: SignatureId,
        callee: Value,
        arguments: &[Value],
    ) -> Value {
        let inst = self.make_call(Opcode::Call, ty, sig, callee, arguments);
        self.emit(inst)
    }

    pub fn phi(&mut self, ty: Type, blocks: &[Block], values: &[Value]) -> Value {
        let inst = self.make_phi(ty, blocks, values);
        self.emit(inst)
    }

    /// Ends the block.
    pub fn terminate(&mut self, opcode: Opcode, operands: &[Value], targets: &[Block]) -> Value {
        *self.function.edges_mut(self.block) = Edges::to(targets);
        let inst = self.make(opcode, Type::VOID, operands);
        self.emit(inst)
    }

    pub fn jump(&mut self, target: Block) -> Value {
        self.terminate(Opcode::Jump, &[], &[target])
    }

    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) -> Value {
        self.terminate(Opcode::Branch, &[condition], &[if_true, if_false])
    }
}

impl Deref for Builder<'_> {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        self.function
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Function {
        self.function
    }
}
