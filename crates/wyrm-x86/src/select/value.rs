//! Gets at an IR value: in a register, as an immediate, or straight from memory.
//!
//! Nothing here emits code, so it is safe between a compare and the user of its flags.

use wyrm_codegen::mir::{Recipe, VReg};
use wyrm_codegen::registers::Class;
use wyrm_codegen::select::{Rules, Symbolic, class_of};
use wyrm_ir::target::Features;
use wyrm_ir::{Block, Opcode, Type, Value};

use super::build::{Memory, Source};
use super::{Selector, is_wide, size_of_type};
use crate::encoding::Modifier;
use crate::op::{Address, Anchor, Constant, Op};

/// How many phis deep to look for a reason why a register's upper bits are clear.
const PHI_DEPTH: u32 = 2;

impl Selector<'_> {
    /// The register that holds `value`. A constant may be lifted out of the current loop.
    #[inline]
    pub(super) fn reg(&mut self, value: Value) -> VReg {
        self.find_reg(value, true)
    }

    /// For a value that will be copied elsewhere, so that making a constant there is as cheap.
    #[inline]
    pub(super) fn reg_to_copy(&mut self, value: Value) -> VReg {
        self.find_reg(value, false)
    }

    fn find_reg(&mut self, mut value: Value, hoists: bool) -> VReg {
        while let Some(original) = self.alias(value) {
            value = original;
        }
        let inst = &self.f[value];
        let frame_address = match inst.opcode {
            Opcode::ExtractValue => {
                if inst.ty == Type::I1 {
                    self.wants_flag.insert(inst.arg(0));
                }
                return self.member(inst.arg(0), inst.index());
            }
            Opcode::Param | Opcode::Call | Opcode::Invoke if inst.ty == Type::I1 => {
                self.wants_flag.insert(value);
                None
            }
            Opcode::Alloca | Opcode::PtrAdd => self.frame_address(value),
            _ => None,
        };
        if frame_address.is_none() && !inst.opcode.is_constant() {
            return self.vreg(value);
        }
        let hoists = hoists && frame_address.is_none();
        let available_after = if hoists { self.hoisting_point() } else { Block::NONE };
        self.shared_constant(value, available_after, |this| {
            let constant = frame_address.unwrap_or_else(|| this.describe(value));
            this.recipe(class_of(inst.ty), constant, available_after)
        })
    }

    /// The register of an `i1` that is passed to this function or returned to it, for a user that
    /// reads only the lowest bit. The others may be garbage.
    pub(super) fn received_bit(&mut self, value: Value) -> Option<VReg> {
        let inst = &self.f[value];
        match inst.opcode {
            Opcode::Param | Opcode::Call | Opcode::Invoke => Some(self.vreg(value)),
            Opcode::ExtractValue if self.f.opcode(inst.arg(0)).is_call() => {
                Some(self.member(inst.arg(0), inst.index()))
            }
            _ => None,
        }
    }

    /// Another value whose register already holds `value`.
    #[inline]
    pub(super) fn alias(&self, value: Value) -> Option<Value> {
        let inst = &self.f[value];
        if !inst.opcode.is_cast() && inst.opcode != Opcode::Freeze {
            return None;
        }
        let (operand, from) = (inst.arg(0), self.f.ty(inst.arg(0)));
        let is_free = match inst.opcode {
            Opcode::PtrToInt | Opcode::IntToPtr | Opcode::AddrSpaceCast => true,
            Opcode::BitCast => {
                class_of(from) == class_of(inst.ty) && from != Type::F80 && inst.ty != Type::F80
            }
            Opcode::Trunc => inst.ty.is_int() && inst.ty != Type::I1,
            Opcode::ZExt => inst.ty.is_int() && self.is_zero_extended(operand, PHI_DEPTH),
            // What is known about a register's upper bits may not hold for poison.
            Opcode::Freeze => inst.ty != Type::I1,
            _ => false,
        };
        is_free.then_some(operand)
    }

    /// Whether the register of `value` is zero above the value's own bits.
    fn is_zero_extended(&self, value: Value, depth: u32) -> bool {
        use Opcode::*;
        let inst = &self.f[value];
        match inst.opcode {
            Int => true,
            Load => inst.ty != Type::I1,
            ZExt => true,
            And if self.f.is_constant(inst.arg(1)) && inst.ty != Type::I1 => true,
            Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | UDiv | URem | SDiv | SRem
            | SExt | Select | SMin | SMax | UMin | UMax | FpToSi => inst.ty == Type::I32,
            Phi if depth > 0 && self.f.operands(value).len() <= 4 => {
                (self.f.operands(value).iter())
                    .all(|&operand| self.is_zero_extended(operand, depth - 1))
            }
            _ => false,
        }
    }

    /// A constant offset into a stack object.
    fn frame_address(&mut self, value: Value) -> Option<Constant> {
        let inst = &self.f[value];
        let (base, offset) = match inst.opcode {
            Opcode::PtrAdd if self.f.opcode(inst.arg(0)) == Opcode::Alloca => {
                (inst.arg(0), self.constant_offset(inst, 0)?)
            }
            _ => (value, 0),
        };
        Some(Constant::Address(Anchor::Object(self.object(base)?), offset))
    }

    pub(super) fn recipe(
        &mut self,
        class: Class,
        constant: Constant,
        available_after: Block,
    ) -> VReg {
        let uses_frame = matches!(constant, Constant::Address(anchor, _) if anchor.is_in_frame());
        let op = self.operations.ops.push(Op::Constant(constant));
        self.constant(class, Recipe { op, uses_frame, available_after })
    }

    /// A register that holds a number which is not in the IR.
    pub(super) fn number(&mut self, value: i64) -> VReg {
        self.recipe(Class::Int, Constant::Int(value), Block::NONE)
    }

    /// A vector register that holds the low `size` bytes of `bits`.
    pub(super) fn vector_constant(&mut self, bits: u128, size: u8) -> VReg {
        let constant = self.describe_bits(bits, size);
        self.recipe(Class::Vector, constant, Block::NONE)
    }

    fn describe(&mut self, value: Value) -> Constant {
        let inst = &self.f[value];
        match self.symbolic(value) {
            Some(Symbolic::Near(target, offset)) => {
                return Constant::Address(Anchor::Near(target), offset);
            }
            Some(Symbolic::Far(symbol, offset)) => return Constant::FromTable(symbol, offset),
            None => {}
        }
        match class_of(inst.ty) {
            Class::Int => Constant::Int(self.f.as_u64(value).unwrap_or(0) as i64),
            Class::Vector if is_wide(inst.ty) && inst.opcode == Opcode::Composite => {
                let (low, high) = self.f.operands(value).split_at(inst.ty.lanes() as usize / 2);
                let halves = [low, high].map(|lanes| self.lane_bits(lanes));
                Constant::PooledHalves(halves.map(|bits| self.symbols.constant(bits, 16)))
            }
            _ => self.describe_bits(self.constant_bits(value), pool_size(inst.ty)),
        }
    }

    fn describe_bits(&mut self, bits: u128, size: u8) -> Constant {
        match bits {
            0 => Constant::VectorZero,
            u128::MAX => Constant::VectorOnes,
            _ => Constant::Pooled(self.symbols.constant(bits, size), size),
        }
    }

    /// `value` as the immediate of an instruction of its own size.
    #[inline]
    pub(super) fn as_immediate(&self, value: Value) -> Option<i64> {
        let number = self.f.as_i64(value)?;
        match self.f.ty(value) {
            Type::I1 => Some(number & 1),
            _ => i32::try_from(number).is_ok().then_some(number),
        }
    }

    /// `value` as a register or memory operand of which `size` bytes are read.
    #[inline]
    pub(super) fn reg_or_memory(&mut self, value: Value, size: u8) -> Source {
        let inst = &self.f[value];
        match inst.opcode {
            Opcode::Load if self.can_fold_as(value, size) => self.address(inst.arg(0)).into(),
            Opcode::Float
                if pool_size(inst.ty) == size
                    && self.hoisting_point() == Block::NONE
                    && !self.f.is_zero(value) =>
            {
                self.pooled(self.constant_bits(value), size).into()
            }
            _ => Source::Any(self.reg(value)),
        }
    }

    /// Like [`Self::reg_or_memory`], or an immediate.
    #[inline]
    pub(super) fn source(&mut self, value: Value, size: u8) -> Source {
        match self.as_immediate(value) {
            Some(number) => Source::Immediate(number),
            None => self.reg_or_memory(value, size),
        }
    }

    #[inline]
    pub(super) fn reg_or_immediate(&mut self, value: Value) -> Source {
        self.as_immediate(value).map_or_else(|| self.reg(value).into(), Source::Immediate)
    }

    /// Whether `value` is a load that an operand of `size` bytes can do instead. Most SSE
    /// instructions fault on memory that is not aligned.
    #[inline]
    pub(super) fn can_fold_as(&self, value: Value, size: u8) -> bool {
        self.can_fold_load(value)
            && size_of_type(self.f.ty(value)) >= size
            && (size < 16 || self.has(Features::AVX) || self.f[value].align().bytes() >= 16)
            && self.is_addressable(self.f[value].arg(0))
    }

    /// A `long double` as the memory operand of an x87 instruction.
    pub(super) fn x87_source(&mut self, mut value: Value) -> Source {
        while let Some(original) = self.alias(value) {
            value = original;
        }
        if self.f.is_constant(value) {
            self.pooled(self.constant_bits(value), 16).into()
        } else {
            Source::Slot(self.reg(value))
        }
    }

    pub(super) fn pooled(&mut self, bits: u128, size: u8) -> Memory {
        Address::at(Anchor::Symbol(self.symbols.constant(bits, size), Modifier::None), 0)
    }
}

fn pool_size(ty: Type) -> u8 {
    size_of_type(ty).next_power_of_two().max(4)
}
