//! The target's part in calls and returns, and parameters, variadic ones included.

use smallvec::SmallVec;
use wyrm_codegen::calls::{Arguments, Convention, Linkage, Passing};
use wyrm_codegen::frame::Anchor;
use wyrm_codegen::mir::{OpId, VReg};
use wyrm_codegen::registers::{Class, Reg, RegSet};
use wyrm_codegen::{Error, inline_asm};
use wyrm_ir::{Block, Param, ParamFlags, Signature, Type, Value};

use super::Selector;
use super::memory::{Address, access_forms};
use crate::abi::{self, ARGUMENT_REGISTERS, STACK_ALIGN};
use crate::encoding::Form;
use crate::op::{Constant, Op};

/// An integer fills its place on the stack, extension and all.
fn stack_forms(ty: Type) -> [Form; 2] {
    access_forms(if ty.is_int() { Type::I64 } else { ty }, STACK_ALIGN)
}

impl<'a> Convention<'a> for Selector<'a> {
    const TAIL_TARGET: Reg = abi::TAIL_TARGET;
    const ARGUMENT_REGISTERS: u8 = abi::ARGUMENT_REGISTERS;
    const VARIADIC_CLASSES: &'static [Class] = &[Class::Int];

    fn arguments(&self, signature: &Signature) -> Result<Arguments, Error> {
        abi::arguments(signature)
    }

    fn argument_register(&self, class: Class, number: u8) -> Reg {
        abi::argument_register(class, number)
    }

    fn caller_saved(&self) -> RegSet {
        self.operations.numbering.caller_saved()
    }

    fn operation(&mut self, linkage: Linkage) -> OpId {
        self.operations.ops.push(Op::Linkage(linkage))
    }

    /// C expects every word to have its sign, also in calls that the optimizer has made up.
    fn outgoing(&mut self, param: &Param, value: Value) -> VReg {
        let (ty, flags) = (self.f.ty(value), param.attrs.flags);
        let is_signed = match ty {
            _ if !ty.is_int() => return self.reg_to_copy(value),
            _ if flags.contains(ParamFlags::ZEROEXT) => false,
            _ if flags.contains(ParamFlags::SIGNEXT) => true,
            Type::I32 | Type::I1 => ty == Type::I32,
            _ => return self.reg_to_copy(value),
        };
        if self.is_extended(value, is_signed) {
            self.reg_to_copy(value)
        } else {
            self.extended(value, is_signed)
        }
    }

    fn in_register(&mut self, vreg: VReg, ty: Type, reg: Reg) -> VReg {
        if !(ty.is_float() && self.operations.numbering.class(reg) == Class::Int) {
            return vreg;
        }
        let bits = self.temporary(Class::Int);
        self.transfer(bits, vreg, ty);
        bits
    }

    fn store_argument(&mut self, area: Anchor, offset: i32, ty: Type, vreg: VReg) {
        self.store_to(Address::in_frame(area, offset), stack_forms(ty)[1], vreg);
    }

    fn load_parameter(&mut self, param: Value, offset: i32) {
        let (result, form) = (self.vreg(param), stack_forms(self.f.ty(param))[0]);
        self.load_to(result, form, Address::in_frame(Anchor::Incoming, offset));
    }
}

impl Selector<'_> {
    pub(super) fn call(&mut self, call: Value) -> Result<(), Error> {
        match self.f.as_inline_asm(self.f.callee(call)) {
            Some(asm) => inline_asm::select(self, call, asm),
            None => self.ordinary_call(call),
        }
    }

    /// Where the first variadic argument is, from the start of those on the stack. The ones that
    /// came in registers are saved just below that.
    fn variadic_start(&self) -> i32 {
        let unnamed = ARGUMENT_REGISTERS - self.parameters.used[Class::Int as usize];
        self.parameters.stack_size - 8 * i32::from(unnamed)
    }

    pub(super) fn receive_parameters(&mut self) {
        let (f, places) = (self.f, self.parameters.places.clone());
        let (mut detours, mut floats) = (SmallVec::<[_; 2]>::new(), SmallVec::<[_; 2]>::new());
        for (&value, &place) in f.params().iter().zip(&places) {
            detours.extend(self.begin_detour(value));
            let is_in_integer = matches!(place, Passing::Reg(reg) if self.operations.numbering.class(reg) == Class::Int);
            if f.ty(value).is_float() && is_in_integer && self.is_wanted(value) {
                let (result, bits) = (self.vreg(value), self.temporary(Class::Int));
                self.remember(value, bits);
                floats.push((value, result, bits));
            }
        }
        let first = if self.operations.variadic_area > 0 {
            self.parameters.used[Class::Int as usize]
        } else {
            ARGUMENT_REGISTERS
        };
        let registers =
            (first..ARGUMENT_REGISTERS).map(|it| abi::argument_register(Class::Int, it));
        let unnamed: Vec<_> = registers.map(|reg| self.unnamed_argument(Class::Int, reg)).collect();
        self.receive(&places);
        for (vreg, offset) in unnamed.into_iter().zip((self.variadic_start()..).step_by(8)) {
            self.store_to(Address::in_frame(Anchor::Incoming, offset), Form::Sd, vreg);
        }
        for (value, result, bits) in floats {
            self.remember(value, result);
            self.transfer(result, bits, f.ty(value));
        }
        detours.into_iter().for_each(|detour| self.end_detour(detour));
    }

    pub(super) fn va_start(&mut self, list: Value) {
        let start = self.variadic_start();
        self.operations.variadic_area =
            STACK_ALIGN.round_up(start.min(0).unsigned_abs().into()) as u32;
        let (list, first) = (
            self.plain_address(list),
            self.recipe(Class::Int, Constant::InFrame(Anchor::Incoming, start), Block::NONE),
        );
        self.store_to(list, Form::Sd, first);
    }
}
