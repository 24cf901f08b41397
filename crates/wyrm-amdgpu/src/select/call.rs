//! The start and the end of a function, and calls.

use smallvec::{SmallVec, smallvec};
use wyrm_ir::{CallConv, IntPredicate, Opcode, ParamFlags, Signature, TailKind, Type, Value};

use super::{Parts, Selector, parts_of, width_of};
use crate::abi::{ARGUMENT_REGISTERS, FRAME_POINTER, Inputs, RETURN_ADDRESS, STACK_POINTER};
use crate::encoding::{Bank, Inst, Modifiers, Op, Operand, Reg};

/// The addresses of up to this many globals are worked out once, at the start.
const MAX_EARLY_GLOBALS: usize = 8;
/// The most bytes of arguments that an offset from the stack pointer reaches.
const MAX_STACK_ARGUMENTS: u32 = 4096;

impl Selector<'_> {
    pub(super) fn enter(&mut self) {
        let (f, facts, is_kernel) = (self.f, &self.survey.facts[self.global], self.is_kernel());
        let signature = &self.module.signatures[f.signature];
        let has_stack = !facts.callees.is_empty() || facts.has_dynamic_stack;
        let base = if is_kernel {
            Operand::ZERO
        } else if has_stack {
            FRAME_POINTER.into()
        } else {
            STACK_POINTER.into()
        };
        self.mir.frame = crate::mir::Frame { is_kernel, has_stack, base, size: 0 };
        for (input, from) in
            if is_kernel { facts.inputs.at_launch() } else { Inputs::PASSED.into() }
        {
            if facts.inputs.intersects(input) {
                let copy = self.copy_of(&parts_of(from), from.bank);
                self.inputs.push((input, copy));
            }
        }
        if signature.convention == CallConv::AMDGPU_KERNEL {
            self.load_arguments();
        } else if self.check_convention(signature) {
            self.receive_arguments();
        }
        let is_variable = |&value: &Value| {
            f[value].global().is_some_and(|(id, _)| self.module.signature_of(id).is_none())
        };
        let globals: Vec<Value> = f.values().filter(is_variable).collect();
        for &value in globals.iter().filter(|_| globals.len() <= MAX_EARLY_GLOBALS) {
            self.parts[value] = self.global_address(value);
        }
    }

    pub(super) fn hidden_offset(&self) -> i64 {
        crate::abi::hidden_offset(self.module, self.f) as i64
    }

    pub(super) fn input(&mut self, wanted: Inputs) -> Parts {
        if wanted == Inputs::HIDDEN && self.is_kernel() {
            let arguments = self.input(Inputs::ARGUMENTS);
            return self.moved(&arguments, self.hidden_offset());
        }
        match self.inputs.iter().find(|(input, _)| input.contains(wanted)) {
            Some(&(_, reg)) => parts_of(reg),
            None => {
                self.unsupported("`llvm.amdgcn.kernarg.segment.ptr` outside a kernel", Type::I64)
            }
        }
    }

    fn check_convention(&mut self, signature: &Signature) -> bool {
        let has = |flags| signature.params.iter().any(|param| param.attrs.flags.intersects(flags));
        let words: u32 = signature.params.iter().map(|param| u32::from(width_of(param.ty))).sum();
        let fault = match signature.convention {
            _ if signature.variadic_after.is_some() => "a variadic function".to_owned(),
            _ if has(ParamFlags::BYVAL | ParamFlags::INREG) => {
                "a `byval` or `inreg` argument".to_owned()
            }
            _ if 4 * words > MAX_STACK_ARGUMENTS => {
                format!("passing more than {MAX_STACK_ARGUMENTS} bytes")
            }
            CallConv::C | CallConv::FAST | CallConv::COLD => return true,
            CallConv(number) => format!("calling convention {number} for a called function"),
        };
        self.unsupported(fault, Type::VOID);
        false
    }

    fn receive_arguments(&mut self) {
        let mut numbers = 0u32..;
        for &param in self.f.params() {
            let ty = self.f.ty(param);
            let word = |number| match number {
                ..ARGUMENT_REGISTERS => {
                    self.copy_of(&[Reg::vector(number, 1).into()], Bank::Vector).into()
                }
                _ => {
                    let modifiers = Modifiers {
                        offset: self.mir.frame.reserve(4, 4) as i32,
                        ..Modifiers::default()
                    };
                    self.emit_with(
                        Op::scratch_load_b32,
                        &[Operand::Off, self.mir.frame.base],
                        modifiers,
                    )
                }
            };
            let parts = numbers.by_ref().take(width_of(ty).into()).map(word).collect();
            self.is_divergent = true;
            self.parts[param] = self.received(parts, ty);
        }
    }

    /// An `i1` travels as a number.
    pub(super) fn received(&mut self, parts: Parts, ty: Type) -> Parts {
        if ty != Type::I1 {
            return parts;
        }
        let bit = self.operate(Opcode::And, parts[0], 1.into());
        smallvec![self.compare_words(IntPredicate::Ne, &[bit], &[Operand::ZERO])]
    }

    fn passed(&mut self, value: Value, flags: ParamFlags) -> Parts {
        let (ty, is_signed) = (self.f.ty(value), flags.contains(ParamFlags::SIGNEXT));
        self.is_divergent = true;
        match ty.bits() < 32 && (ty == Type::I1 || is_signed || flags.contains(ParamFlags::ZEROEXT))
        {
            true => smallvec![self.extended(value, is_signed)],
            false => self.parts(value),
        }
    }

    pub(super) fn leave_function(&mut self, results: &[Value]) {
        if self.is_kernel() {
            return self.push(Inst::new(Op::s_endpgm, &[]));
        }
        let flags = self.module.signatures[self.f.signature].result.attrs.flags;
        let words: Vec<Operand> =
            results.iter().flat_map(|&result| self.passed(result, flags)).collect();
        words
            .into_iter()
            .zip(0..)
            .for_each(|(word, number)| self.push(Inst::copy(Reg::vector(number, 1), word)));
        self.push(Inst::new(Op::s_setpc_b64, &[RETURN_ADDRESS.into()]));
    }

    pub(super) fn call(&mut self, call: Value) -> Parts {
        let (f, ty) = (self.f, self.f.ty(call));
        let (callee, signature) = (f.callee(call), &self.module.signatures[f[call].signature()]);
        if f.opcode(callee) == Opcode::InlineAsm {
            return self.unsupported("inline assembly", ty);
        } else if f[call].tail_kind() == TailKind::MustTail {
            return self.unsupported("`musttail`", ty);
        } else if f
            .direct_callee(call)
            .is_some_and(|id| *self.module.globals[id].name == *b"printf")
        {
            return self.unsupported("`printf`", ty);
        } else if self.uniformity.is_divergent(callee) || self.is_seen_late(callee) {
            return self.unsupported("a call through a pointer that lanes may disagree on", ty);
        } else if !self.check_convention(signature) {
            return smallvec![Operand::ZERO; self.part_types(ty).len()];
        }
        let arguments = f.arguments(call).iter().zip(&signature.params);
        let words: Vec<Operand> =
            arguments.flat_map(|(&value, param)| self.passed(value, param.attrs.flags)).collect();
        let known =
            f.direct_callee(call).filter(|id| self.survey.facts[self.global].callees.contains(id));
        let wanted = known.map_or(Inputs::all(), |id| self.survey.facts[id].inputs);
        let inputs = Inputs::PASSED.into_iter().filter(|(input, _)| wanted.intersects(*input));
        let inputs: SmallVec<[_; 8]> = inputs.map(|(input, to)| (to, self.input(input))).collect();
        let target = self.whole(callee);
        let mut jump = self.make(Op::s_swappc_b64, &[target]);
        jump.operands[0] = RETURN_ADDRESS.into();

        let (in_registers, on_stack) = words.split_at(words.len().min(ARGUMENT_REGISTERS as usize));
        for (&word, index) in on_stack.iter().zip(0..) {
            let modifiers = Modifiers { offset: 4 * index, ..Modifiers::default() };
            self.emit_with(
                Op::scratch_store_b32,
                &[Operand::Off, word, STACK_POINTER.into()],
                modifiers,
            );
        }
        in_registers
            .iter()
            .zip(0..)
            .for_each(|(&word, number)| self.push(Inst::copy(Reg::vector(number, 1), word)));
        inputs.iter().for_each(|(to, parts)| self.copy_into(*to, parts));
        self.push(jump);
        self.copies.clear();
        self.displaced.clear();

        let types = self.part_types(ty);
        let results: Parts = (0..types.len() as u32)
            .map(|number| self.copy_of(&[Reg::vector(number, 1).into()], Bank::Vector).into())
            .collect();
        results
            .into_iter()
            .zip(types)
            .flat_map(|(word, ty)| self.received(smallvec![word], ty))
            .collect()
    }
}
