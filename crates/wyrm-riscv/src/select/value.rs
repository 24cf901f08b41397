//! Gets an IR value in a register, and chooses how to make each constant.

use wyrm_codegen::frame::Anchor;
use wyrm_codegen::mir::{Recipe, VReg};
use wyrm_codegen::registers::Class;
use wyrm_codegen::select::Rules;
use wyrm_ir::{Block, Flags, Opcode, Type, Value};

use super::build::{Arg, ZERO};

use super::{Selector, by_width};
use crate::encoding::{Form, cost_of_number, is_small};
use crate::op::Constant;

/// A number that takes more instructions than this is loaded, which takes two and a word of data.
const MAX_STEPS: usize = 4;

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

    /// For a field in which the zero register can stand.
    #[inline]
    pub(super) fn reg_or_zero(&mut self, value: Value) -> Arg {
        if self.f.as_u64(value) == Some(0) { ZERO } else { self.reg(value).into() }
    }

    /// What the register of an integer constant holds: 1 for true, and else its sign above it.
    #[inline]
    pub(super) fn canonical(&self, value: Value) -> Option<i64> {
        let number = self.constant_as(value, self.f.ty(value) != Type::I1);
        number.or_else(|| self.f.is_undefined(value).then_some(0))
    }

    /// The constant that `value` is, if it fits an immediate.
    #[inline]
    pub(super) fn small(&self, value: Value) -> Option<i32> {
        self.canonical(value).filter(|&it| is_small(it)).map(|it| it as i32)
    }

    fn find_reg(&mut self, mut value: Value, hoists: bool) -> VReg {
        while let Some(original) = self.alias(value) {
            value = original;
        }
        let inst = &self.f[value];
        if inst.opcode == Opcode::ExtractValue && !self.has_detour(value) {
            return self.member(inst.arg(0), inst.index());
        }
        let in_frame = self.place_in_frame(value);
        if in_frame.is_none() && !inst.opcode.is_constant() {
            return self.vreg(value);
        }
        let available_after = if hoists { self.hoisting_point() } else { Block::NONE };
        self.shared_constant(value, available_after, |this| {
            let constant = match in_frame {
                Some((object, offset)) => Constant::InFrame(Anchor::Object(object), offset),
                None => this.describe(value),
            };
            this.recipe(this.class_of(inst.ty), constant, available_after)
        })
    }

    /// Another value whose register already holds `value`.
    #[inline]
    pub(super) fn alias(&mut self, value: Value) -> Option<Value> {
        use Opcode::*;
        let inst = &self.f[value];
        if inst.opcode == PtrAdd {
            return self.f.is_zero(inst.arg(1)).then(|| inst.arg(0));
        } else if !(inst.opcode.is_cast() || inst.opcode == Freeze) || self.has_detour(value) {
            return None;
        }
        let source = inst.arg(0);
        let is_free = match inst.opcode {
            PtrToInt | IntToPtr | AddrSpaceCast | Freeze | Trunc => true,
            BitCast => self.class_of(self.f.ty(source)) == self.class_of(inst.ty),
            ZExt | SExt if inst.ty.is_vector() || self.is_wanted(value) => false,
            ZExt if inst.flags.contains(Flags::NNEG) && self.f.ty(source) == Type::I32 => {
                self.is_extended(source, true)
            }
            ZExt | SExt => self.is_extended(source, inst.opcode == SExt),
            _ => false,
        };
        is_free.then_some(source)
    }

    pub(super) fn recipe(
        &mut self,
        class: Class,
        constant: Constant,
        available_after: Block,
    ) -> VReg {
        let op = self.operations.ops.push(crate::op::Op::Constant(constant));
        let uses_frame = matches!(constant, Constant::InFrame(..));
        self.constant(class, Recipe { op, uses_frame, available_after })
    }

    /// A register that holds a number which is not in the IR.
    pub(super) fn number(&mut self, number: i64) -> VReg {
        self.number_at(number, self.hoisting_point())
    }

    pub(super) fn number_at(&mut self, number: i64, available_after: Block) -> VReg {
        let constant = self.describe_number(number);
        self.recipe(Class::Int, constant, available_after)
    }

    pub(super) fn float_constant(&mut self, bits: u64, ty: Type) -> VReg {
        let constant = self.describe_float(bits, ty);
        self.recipe(Class::Vector, constant, self.hoisting_point())
    }

    pub(super) fn vector_constant(&mut self, bits: u128, size: u8) -> VReg {
        let constant = self.describe_vector(bits, size);
        self.recipe(Class::Lanes, constant, self.hoisting_point())
    }

    fn describe(&mut self, value: Value) -> Constant {
        let ty = self.f.ty(value);
        match self.class_of(ty) {
            _ if let Some(address) = self.symbolic(value) => Constant::Symbolic(address),
            Class::Int => self.describe_number(self.canonical(value).unwrap_or(0)),
            Class::Vector => self.describe_float(self.constant_bits(value) as u64, ty),
            Class::Lanes => {
                self.describe_vector(self.constant_bits(value), super::size_of_type(ty.scalar()))
            }
        }
    }

    fn cost(&self, number: i64) -> usize {
        if is_small(number) { 1 } else { cost_of_number(number, self.context.features) }
    }

    fn describe_number(&mut self, number: i64) -> Constant {
        if i32::try_from(number).is_ok() || self.cost(number) <= MAX_STEPS {
            return Constant::Number(number, None);
        }
        Constant::Pooled(self.symbols.constant((number as u64).into(), 8), Form::Ld)
    }

    fn describe_float(&mut self, bits: u64, ty: Type) -> Constant {
        let number = by_width(ty, bits as i64, (bits as i32).into());
        if self.cost(number) == 1 {
            return Constant::Number(number, Some(by_width(ty, Form::FmvDX, Form::FmvWX)));
        }
        let symbol = self.symbols.constant(bits.into(), by_width(ty, 8, 4));
        Constant::Pooled(symbol, by_width(ty, Form::Fld, Form::Flw))
    }

    /// Lanes of the vector's own `size` save a change of the vector type.
    fn describe_vector(&mut self, bits: u128, size: u8) -> Constant {
        let repeats = |&size: &u8| bits == bits.rotate_left(8 << size);
        let lane = |size: u8| (bits as i64) << (64 - (8 << size)) >> (64 - (8 << size));
        match (size..4).find(repeats).filter(|&size| self.cost(lane(size)) <= 2) {
            Some(size) => Constant::Splat(lane(size), size),
            None => Constant::Pooled(
                self.symbols.constant(bits, 16),
                crate::op::VECTOR_LOADS[usize::from(size)],
            ),
        }
    }
}
