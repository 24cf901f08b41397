//! The target's part in calls and returns.

use wyrm_codegen::Error;
use wyrm_codegen::calls::{Arguments, Convention, Linkage, Passing};
use wyrm_codegen::inline_asm;
use wyrm_codegen::mir::{InstFlags, OpId, Operand, VReg};
use wyrm_codegen::registers::{Class, Reg, RegSet};
use wyrm_codegen::select::EXTENSIONS;
use wyrm_ir::{Param, ParamFlags, Signature, Type, Value};

use super::memory::Address;
use super::{Selector, size_of_type};
use crate::abi;
use crate::op::{Anchor, Constant, Op};

impl<'a> Convention<'a> for Selector<'a> {
    const TAIL_TARGET: Reg = abi::TAIL_TARGET;
    const ARGUMENT_REGISTERS: u8 = abi::ARGUMENT_REGISTERS;
    const VARIADIC_CLASSES: &'static [Class] = &[Class::Int, Class::Vector];

    fn arguments(&self, signature: &Signature) -> Result<Arguments, Error> {
        abi::arguments(&self.context.module.types, signature)
    }

    fn argument_register(&self, class: Class, number: u8) -> Reg {
        abi::register(class, number)
    }

    fn caller_saved(&self) -> RegSet {
        abi::CALLER_SAVED
    }

    fn operation(&mut self, linkage: Linkage) -> OpId {
        self.operations.ops.push(Op::Linkage(linkage))
    }

    /// A `bool` fills at least a byte.
    fn outgoing(&mut self, param: &Param, value: Value) -> VReg {
        let (ty, flags) = (self.f.ty(value), param.attrs.flags);
        if ty == Type::I1 || ty.is_int() && ty.bits() < 32 && flags.intersects(EXTENSIONS) {
            self.widened(value, flags.contains(ParamFlags::SIGNEXT))
        } else {
            self.reg_to_copy(value)
        }
    }

    fn store_argument(&mut self, area: Anchor, offset: i32, ty: Type, vreg: VReg) {
        self.store_bytes(Address::InFrame(area, offset), size_of_type(ty), vreg);
    }

    fn load_parameter(&mut self, param: Value, offset: i32) {
        let (result, size) = (self.vreg(param), size_of_type(self.f.ty(param)));
        let index = self.f.params().iter().position(|&it| it == param);
        if index.is_some_and(|it| self.parameters.places[it] == Passing::Copy(offset)) {
            let copy = Op::Constant(Constant::InFrame(Anchor::Incoming, offset));
            return self.add(copy, &[Operand::write(result)], InstFlags::USES_FRAME);
        }
        self.load_bytes(result, size, Address::InFrame(Anchor::Incoming, offset));
    }
}

impl Selector<'_> {
    pub(super) fn call(&mut self, call: Value) -> Result<(), Error> {
        if let Some(asm) = self.f.as_inline_asm(self.f.callee(call)) {
            return inline_asm::select(self, call, asm);
        }
        let signature = self.signature_at(call);
        if signature.params.iter().any(|it| it.attrs.flags.contains(ParamFlags::BYVAL)) {
            let places = self.arguments(signature)?.places;
            for ((param, &pointer), place) in
                signature.params.iter().zip(self.f.arguments(call)).zip(places)
            {
                if let Passing::Copy(offset) = place {
                    let (from, size) = (
                        self.plain_address(pointer),
                        self.context.module.types.alloc_size(param.attrs.pointee),
                    );
                    self.copy_bytes(Address::InFrame(Anchor::Outgoing, offset), from, size);
                }
            }
        }
        self.ordinary_call(call)
    }
}
