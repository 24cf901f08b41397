//! Gets an IR value in a register, and knows what the rest of that register holds.

use wyrm_codegen::mir::{Recipe, VReg};
use wyrm_codegen::registers::Class;
use wyrm_codegen::select::{Rules, Symbolic, class_of};
use wyrm_ir::{Block, Inst, Intrinsic as Builtin, Opcode, ParamFlags, Type, Value};

use super::build::{Arg, ZERO, args};
use super::{Selector, wide_size};
use crate::encoding::{Form, bit_range, bitmask, byte_mask, short_float};
use crate::op::{Anchor, Constant, Op};

/// How many instructions deep to look for a reason why a register's upper bits are clear.
const SEARCH_DEPTH: u32 = 3;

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
    pub(super) fn reg_or_zero(&mut self, value: Value) -> Arg {
        if self.f.as_u64(value) == Some(0) { ZERO } else { self.reg(value).into() }
    }

    fn find_reg(&mut self, mut value: Value, hoists: bool) -> VReg {
        while let Some(original) = self.alias(value) {
            value = original;
        }
        let inst = &self.f[value];
        if inst.opcode == Opcode::ExtractValue {
            if inst.ty == Type::I1 {
                self.wants_flag.insert(inst.arg(0));
            }
            return self.member(inst.arg(0), inst.index());
        }
        let in_frame = self.place_in_frame(value);
        if in_frame.is_none() && !inst.opcode.is_constant() {
            return self.vreg(value);
        }
        let hoists = hoists && in_frame.is_none();
        let available_after = if hoists { self.hoisting_point() } else { Block::NONE };
        self.shared_constant(value, available_after, |this| {
            let constant = match in_frame {
                Some((object, offset)) => Constant::InFrame(Anchor::Object(object), offset),
                None => this.describe(value),
            };
            this.recipe(class_of(inst.ty), constant, available_after)
        })
    }

    /// Another value whose register already holds `value`.
    #[inline]
    pub(super) fn alias(&self, value: Value) -> Option<Value> {
        let inst = &self.f[value];
        let is_free = match inst.opcode {
            Opcode::PtrToInt
            | Opcode::IntToPtr
            | Opcode::AddrSpaceCast
            | Opcode::Freeze
            | Opcode::Trunc => true,
            Opcode::BitCast
                if inst.ty.is_float()
                    && let Some((vector, 0)) = self.as_lane(inst.arg(0)) =>
            {
                return Some(vector);
            }
            Opcode::BitCast => class_of(self.f.ty(inst.arg(0))) == class_of(inst.ty),
            Opcode::ZExt | Opcode::SExt if self.is_extended_by_callee(inst) => true,
            Opcode::SExt => self.signed_loads.contains(inst.arg(0)),
            Opcode::ExtractElement => inst.ty.is_float() && self.f.is_zero(inst.arg(1)),
            Opcode::InsertElement => {
                return self
                    .as_first_lane(value)
                    .filter(|&it| class_of(self.f.ty(it)) != Class::Int);
            }
            Opcode::ZExt => self.is_zero_extended(inst.arg(0)),
            _ => false,
        };
        is_free.then(|| inst.arg(0))
    }

    /// Whether an extension repeats what a callee has done to its result, up to 32 bits.
    fn is_extended_by_callee(&self, extension: &Inst) -> bool {
        let call = extension.arg(0);
        let is_signed = extension.opcode == Opcode::SExt;
        let flag = if is_signed { ParamFlags::SIGNEXT } else { ParamFlags::ZEROEXT };
        extension.ty.bits() <= 32 && self.callee_extends(call, flag)
    }

    /// Whether the register of `value` is zero above the value's own bits.
    pub(super) fn is_zero_extended(&self, value: Value) -> bool {
        self.used_bits(value, SEARCH_DEPTH) <= self.f.ty(value).bits()
    }

    /// Whether a value of 64 bits is sure to be its low word, extended in this way.
    pub(super) fn is_extended_word(&self, value: Value, is_signed: bool) -> bool {
        self.used_bits(value, SEARCH_DEPTH) + u32::from(is_signed) <= 32
            || is_signed
                && self.f.opcode(value) == Opcode::SExt
                && self.f.ty(self.f[value].arg(0)).bits() <= 32
    }

    /// The register of `value` is zero above this many bits. It goes by what the rules emit, never
    /// by flags such as `nuw`, so it holds for poison too.
    fn used_bits(&self, value: Value, depth: u32) -> u32 {
        use Opcode::*;
        let (inst, operands) = (&self.f[value], self.f.operands(value));
        let inner =
            |&operand: &Value| if depth == 0 { 64 } else { self.used_bits(operand, depth - 1) };
        let (own, register) = (inst.ty.bits(), inst.ty.bits().max(32));
        match inst.opcode {
            Int => self.f.as_u64(value).map_or(64, |it| 64 - it.leading_zeros()),
            Load if self.signed_loads.contains(value) => 64,
            Intrinsic if let Some(intrinsic) = inst.intrinsic() => match intrinsic {
                Builtin::Ctlz | Builtin::Cttz | Builtin::Ctpop => 7,
                Builtin::Fshl | Builtin::Fshr | Builtin::ByteSwap | Builtin::Abs => register,
                _ => 64,
            },
            SExt if self.alias(value).is_none() => register,
            Load | ICmp | FCmp | ExtractElement | LShr | UDiv | UMin | UMax => own,
            ZExt if !self.is_extended_by_callee(inst) => self.f.ty(operands[0]).bits(),
            Trunc | Freeze => inner(&operands[0]),
            And if self.f.opcode(operands[1]) == Int => self.used_bits(operands[1], 0),
            And | Or | Xor if own == 1 => {
                operands.iter().map(inner).fold(0, u32::max).min(register)
            }
            Phi if operands.len() <= 4 => operands.iter().map(inner).fold(0, u32::max),
            Add | Sub | Mul | And | Or | Xor | Shl | AShr | SDiv | URem | SRem | Select | SMin
            | SMax | FpToSi | FpToUi => register,
            _ => 64,
        }
    }

    /// A register that holds `value`, extended to 32 bits if it has fewer.
    pub(super) fn widened(&mut self, value: Value, is_signed: bool) -> VReg {
        let bits = self.f.ty(value).bits();
        match self.f.as_i64(value) {
            _ if bits >= 32 || !is_signed && self.is_zero_extended(value) => self.reg(value),
            _ if is_signed && self.signed_loads.contains(value) => self.reg(value),
            Some(number) if !is_signed => self.number(number as u64 & ((1 << bits) - 1)),
            Some(number) => self.number(u64::from(number as u32)),
            None => {
                let (form, source) =
                    (if is_signed { Form::Sbfx } else { Form::Ubfx }, self.reg(value));
                self.int(form, 2, args![source, bit_range(0, bits)])
            }
        }
    }

    pub(super) fn extension(&mut self, value: Value) {
        let (inst, source) = (&self.f[value], self.f[value].arg(0));
        let range = bit_range(0, self.f.ty(source).bits());
        if inst.opcode == Opcode::SExt
            && self.f.ty(source) == Type::I1
            && self.can_fold(source, Opcode::ICmp)
        {
            return self.mask_of(value, source);
        }
        let source = self.reg(source);
        match inst.opcode {
            Opcode::SExt => {
                self.define(value, Form::Sbfx, wide_size(inst.ty), args![source, range])
            }
            _ if self.f.ty(inst.arg(0)) == Type::I32 => {
                self.define(value, Form::Mov, 2, args![source])
            }
            _ => self.define(value, Form::Ubfx, 2, args![source, range]),
        }
    }

    pub(super) fn recipe(
        &mut self,
        class: Class,
        constant: Constant,
        available_after: Block,
    ) -> VReg {
        let key = Some((constant, available_after)).filter(|_| available_after != Block::NONE);
        if let Some(&known) = key.and_then(|key| self.hoisted.get(&key)) {
            return known;
        }
        let constant = match constant {
            Constant::Int(number) if self.context.optimize && is_intricate(number) => {
                Constant::Pooled(self.symbols.constant(number.into(), 8), 3)
            }
            _ => constant,
        };
        let (op, uses_frame) = (
            self.operations.ops.push(Op::Constant(constant)),
            matches!(constant, Constant::InFrame(..)),
        );
        let vreg = self.constant(class, Recipe { op, uses_frame, available_after });
        self.hoisted.extend(key.map(|key| (key, vreg)));
        vreg
    }

    /// A register that holds a number which is not in the IR.
    pub(super) fn number(&mut self, value: u64) -> VReg {
        let available_after = self.hoisting_point();
        self.recipe(Class::Int, Constant::Int(value), available_after)
    }

    pub(super) fn vector_constant(&mut self, bits: u128) -> VReg {
        let constant = self.describe_bits(bits, 4);
        self.recipe(Class::Vector, constant, self.hoisting_point())
    }

    fn describe(&mut self, value: Value) -> Constant {
        let inst = &self.f[value];
        if let Some(address) = self.symbolic(value) {
            return match address {
                Symbolic::Near(target, offset) => Constant::Near(target, offset),
                Symbolic::Far(symbol, offset) => Constant::Far(symbol, offset),
            };
        } else if class_of(inst.ty) == Class::Int {
            return Constant::Int(self.f.as_u64(value).unwrap_or(0));
        }
        let (bits, size) = (self.constant_bits(value), wide_size(inst.ty));
        let short = match inst.ty {
            Type::F32 => short_float(f32::from_bits(bits as u32).into()),
            Type::F64 => short_float(f64::from_bits(bits as u64)),
            _ => None,
        };
        match short {
            Some(short) => Constant::Immediate(Form::FmovImm, size, short.into()),
            None => self.describe_bits(bits, size),
        }
    }

    fn describe_bits(&mut self, bits: u128, size: u8) -> Constant {
        self.operations.has_full_vectors |= size == 4;
        // What is above a scalar does not matter, so it may be copies.
        let word = if size == 2 { bits as u64 * 0x1_0000_0001 } else { bits as u64 };
        let immediate = repeated_immediate(word).filter(|_| size < 4 || bits >> 64 == word.into());
        immediate.unwrap_or_else(|| Constant::Pooled(self.symbols.constant(bits, 1 << size), size))
    }
}

/// Whether a number would take four instructions to make, and so is better loaded.
fn is_intricate(number: u64) -> bool {
    let is_plain = |shift| matches!((number >> shift) as u16, 0 | u16::MAX);
    ![0, 16, 32, 48].into_iter().any(is_plain) && bitmask(number, 3).is_none()
}

/// The one instruction, if there is one, that fills a vector with copies of a word.
fn repeated_immediate(word: u64) -> Option<Constant> {
    let repeats = |size: u8| word.rotate_left(8 << size) == word;
    let shifted_byte = |form, size: u8, word: u64| {
        let lane = word & ((1 << (8 << size)) - 1);
        let shift = lane.trailing_zeros() % 64 / 8 * 8;
        let arg = (lane >> shift) as i32 | (shift as i32) << 8;
        (repeats(size) && lane >> shift < 256).then_some(Constant::Immediate(form, size, arg))
    };
    let float =
        |size, number| Some(Constant::Immediate(Form::FmovImmV, size, short_float(number)?.into()));
    (byte_mask(word).map(|mask| Constant::Immediate(Form::MoviMask, 3, mask.into())))
        .or_else(|| (0..3).find_map(|size| shifted_byte(Form::Movi, size, word)))
        .or_else(|| (1..3).find_map(|size| shifted_byte(Form::Mvni, size, !word)))
        .or_else(|| float(2, f32::from_bits(word as u32).into()).filter(|_| repeats(2)))
        .or_else(|| float(3, f64::from_bits(word)))
}
