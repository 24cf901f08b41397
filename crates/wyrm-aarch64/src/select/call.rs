//! The target's part in calls and returns.

use wyrm_codegen::Error;
use wyrm_codegen::calls::{Arguments, Convention, Linkage};
use wyrm_codegen::mir::{OpId, Operand, VReg};
use wyrm_codegen::queries::EXTENSIONS;
use wyrm_codegen::registers::{Class, Reg, RegSet};
use wyrm_ir::{InlineAsm, Opcode, Param, ParamFlags, Signature, Type, Value};

use super::memory::Address;
use super::{Selector, size_of_type};
use crate::abi;
use crate::op::{Anchor, Op};

impl<'a> Convention<'a> for Selector<'a> {
    const TAIL_TARGET: Reg = abi::TAIL_TARGET;

    fn arguments(&self, signature: &Signature) -> Result<Arguments, Error> {
        abi::arguments(signature)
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
        self.load_bytes(result, size, Address::InFrame(Anchor::Incoming, offset));
    }
}

impl Selector<'_> {
    pub(super) fn call(&mut self, call: Value) -> Result<(), Error> {
        match self.f.as_inline_asm(self.f.callee(call)) {
            Some(asm) => self.barrier(call, asm).map_err(|error| error.at(&asm.origin)),
            None => self.ordinary_call(call),
        }
    }

    /// Inline assembly without instructions, whose only work is to hide values from the optimizer.
    /// Each output is the input that is tied to it, or else undefined.
    fn barrier(&mut self, call: Value, asm: &InlineAsm) -> Result<(), Error> {
        if !asm.template.trim_ascii().is_empty()
            || self.f.opcode(call) != Opcode::Call
            || asm.constraints.split(',').any(|it| !it.starts_with('~') && it.contains('{'))
        {
            return Err(Error::unsupported(
                "AArch64 inline assembly that has instructions, labels or named registers",
            ));
        }
        let constraints =
            asm.constraints.split(',').filter(|it| !it.is_empty() && !it.starts_with('~'));
        let is_result = |it: &&str| it.starts_with('=') && !it.contains('*');
        let inputs = constraints.clone().filter(|it| !is_result(it)).zip(self.f.arguments(call));
        let outputs = constraints.clone().enumerate().filter(|(_, it)| is_result(it));
        for ((position, _), index) in outputs.zip(0..) {
            let result = self.result(call, index);
            let is_tied = |(it, _): &(&str, _)| it.split('|').any(|it| it.parse() == Ok(position));
            match inputs.clone().find(is_tied).map(|(_, &input)| self.reg(input)) {
                Some(input) if self.class(input) == self.class(result) => {
                    self.copy_register(result, input)
                }
                Some(_) => {
                    return Err(Error::unsupported(
                        "tying an integer to a float in AArch64 inline assembly",
                    ));
                }
                None => self.announce(&[Operand::write(result)]),
            }
        }
        Ok(())
    }
}
