//! Calls, tail calls and returns.

use smallvec::SmallVec;
use wyrm_codegen::Error;
use wyrm_codegen::mir::{Constraint, InstFlags, Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_codegen::registers::RegSet;
use wyrm_codegen::select::{EXTENSIONS, sret_index};
use wyrm_codegen::symbols::Symbols;
use wyrm_ir::{FnFlags, Opcode, Param, ParamFlags, Signature, TailKind, Type, Value};

use super::build::{Operands, Source, attach};
use super::{Selector, is_wide};
use crate::abi::{self, Arguments, Passing, R11, RAX, Results};
use crate::encoding::{Mnemonic, Modifier};
use crate::op::{Address, Anchor, CallTarget, Callee, Op};

/// Keeps offsets in the argument area well within a displacement.
const MAX_STACK_ARGUMENTS: u64 = 1 << 30;

impl Selector<'_> {
    pub(super) fn call(&mut self, call: Value) -> Result<(), Error> {
        if let Some(asm) = self.f.as_inline_asm(self.f.callee(call)) {
            return wyrm_codegen::inline_asm::select(self, call, asm);
        } else if self.f[call].tail_kind() == TailKind::MustTail {
            return Err(Error::unsupported("this `musttail` call"));
        }
        let (mut operands, mut flags) = (Operands::new(), InstFlags::USES_FRAME);
        let target = self.call_target(call, &mut operands, &mut flags, false);
        let arguments = self.pass_arguments(call, Anchor::Outgoing, &mut operands)?;
        self.stack.outgoing = self.stack.outgoing.max(arguments.stack_size);
        self.stack.align = self.stack.align.max(arguments.stack_align);
        self.stack.has_calls = true;

        let (mut results, mut x87) = (Results::default(), Operands::new());
        let mut loose_bits = RegSet::EMPTY;
        for (ty, index) in self.result_types(self.f.ty(call)).into_iter().zip(0..) {
            let (result, reg) = (Operand::write(self.result(call, index)), results.next(ty)?);
            if ty == Type::I1
                && self.wants_flag.contains(call)
                && !self.callee_extends(call, ParamFlags::ZEROEXT)
            {
                loose_bits |= reg;
            }
            match reg {
                Some(reg) => operands.push(result.fixed(reg)),
                None => x87.push(result.with(Constraint::Slot)),
            }
        }
        operands.extend_from_slice(&x87);
        let callee = self.callee(call, Mnemonic::Call, target);
        let op =
            self.operations.ops.push(Op::Call { callee, loose_bits, x87_results: x87.len() as u8 });
        flags.set(
            InstFlags::UNIQUE,
            self.context.returns_twice || self.has_flag(call, FnFlags::NODUPLICATE),
        );
        self.push(op, &operands, abi::CALLER_SAVED, flags);
        Ok(())
    }

    fn callee(&self, call: Value, mnemonic: Mnemonic, target: CallTarget) -> Callee {
        Callee {
            keeps_upper_halves: self.any_is_wide(self.f.arguments(call)),
            returns_twice: self.context.returns_twice
                && self.has_flag(call, FnFlags::RETURNS_TWICE),
            is_untracked: self.has_flag(call, FnFlags::NOCF_CHECK),
            ..Callee::new(mnemonic, target)
        }
    }

    fn any_is_wide(&self, values: &[Value]) -> bool {
        self.operations.has_wide_vectors && values.iter().any(|&value| is_wide(self.f.ty(value)))
    }

    /// Calls a C library function that takes integers, for its effect.
    pub(super) fn call_library(&mut self, name: &str, arguments: &[VReg]) {
        let operands: Operands = (arguments.iter().zip(abi::INT_ARGUMENTS))
            .map(|(&argument, reg)| Operand::read(argument).fixed(reg))
            .collect();
        let target = CallTarget::Direct(self.symbols.named(name.as_bytes()), Modifier::Plt);
        let callee = Callee::new(Mnemonic::Call, target);
        let op = self.operations.ops.push(Op::plain_call(callee));
        self.stack.has_calls = true;
        self.push(op, &operands, abi::CALLER_SAVED, InstFlags::USES_FRAME);
    }

    /// Any registers that the target needs become the first operands.
    fn call_target(
        &mut self,
        call: Value,
        operands: &mut Operands,
        flags: &mut InstFlags,
        is_tail: bool,
    ) -> CallTarget {
        let callee = self.f.callee(call);
        if let Some(global) = self.f.direct_callee(call) {
            let symbol = Symbols::global(global);
            return if self.is_near(global) {
                CallTarget::Direct(symbol, Modifier::None)
            } else if self.has_flag(call, FnFlags::NONLAZYBIND) {
                CallTarget::Memory(Address::at(Anchor::Symbol(symbol, Modifier::GotPcRel), 0))
            } else {
                CallTarget::Direct(symbol, Modifier::Plt)
            };
        } else if self.f.opcode(callee) == Opcode::Library {
            let name = self.f.library_name(callee);
            return CallTarget::Direct(self.symbols.named(name.as_bytes()), Modifier::Plt);
        }
        // The epilogue before a tail call restores other registers, but not `r11`.
        if is_tail {
            operands.push(Operand::read(self.reg_to_copy(callee)).fixed(R11));
        } else if self.can_fold_as(callee, 8) {
            let memory = self.address(self.f[callee].arg(0));
            return CallTarget::Memory(attach(memory, operands, flags));
        } else {
            operands.push(Operand::read(self.reg(callee)).with(Constraint::RegOrSlot));
        }
        CallTarget::Operand
    }

    /// Stores the arguments that go in the `area` on the stack, and adds the others as operands.
    fn pass_arguments(
        &mut self,
        call: Value,
        area: Anchor,
        operands: &mut Operands,
    ) -> Result<Arguments, Error> {
        let signature = self.signature_at(call);
        abi::check_convention(signature.convention)?;
        if let Some(bundle) = signature.bundles.first() {
            return Err(Error::unsupported(format!("the operand bundle `{}`", bundle.tag)));
        }
        let mut arguments = Arguments::default();
        for (param, &value) in signature.params.iter().zip(self.f.arguments(call)) {
            let passing = arguments.next(&self.context.module.types, param);
            if arguments.stack_size > MAX_STACK_ARGUMENTS {
                return Err(Error::unsupported("a call that passes over 1 GiB of arguments"));
            }
            match passing {
                _ if self.f.is_undefined(value) && !param.attrs.flags.intersects(EXTENSIONS) => {}
                Passing::Reg(reg) => {
                    operands.push(Operand::read(self.extended(param, value)).fixed(reg))
                }
                Passing::Stack(offset)
                    if param.attrs.flags.intersects(EXTENSIONS) && param.ty.bits() < 32 =>
                {
                    let extended = self.extended(param, value);
                    self.store_bytes(Address::at(area, offset as i32), 4, extended);
                }
                Passing::Stack(offset) => self.store_to(Address::at(area, offset as i32), value),
                // A tail call's is in its place already.
                Passing::Copy { .. } if area == Anchor::Incoming => {}
                Passing::Copy { offset, size } => {
                    self.copy(Address::at(area, offset as i32), value, size)
                }
            }
        }
        if signature.variadic_after.is_some() && self.f[call].tail_kind() == TailKind::MustTail {
            // It passes on our own variadic arguments, and the count of vectors among them.
            let unnamed = self.unnamed_registers(&arguments).map(|(class, _, reg)| (class, reg));
            for (class, reg) in unnamed.chain([(Class::Int, RAX)]) {
                operands.push(Operand::read(self.unnamed_argument(class, reg)).fixed(reg));
            }
        } else if signature.variadic_after.is_some() {
            operands.push(Operand::read(self.number(arguments.vectors.into())).fixed(RAX));
        }
        Ok(arguments)
    }

    /// The register to pass or return `value` from, extended to 32 bits if `param` asks for it.
    fn extended(&mut self, param: &Param, value: Value) -> VReg {
        if param.attrs.flags.intersects(EXTENSIONS) && self.f.ty(value).is_int() {
            self.widened(value, param.attrs.flags.contains(ParamFlags::SIGNEXT))
        } else {
            self.reg_to_copy(value)
        }
    }

    pub(super) fn ret(&mut self, ret: Value) -> Result<(), Error> {
        if let Some(position) = self
            .tail_call_before(ret, |callee, is_required| self.fits_tail_call(callee, is_required))
        {
            let call = self.f.insts(self.block)[position];
            self.position = position;
            self.begin(call);
            let (mut operands, mut flags) = (Operands::new(), InstFlags::empty());
            let target = self.call_target(call, &mut operands, &mut flags, true);
            self.pass_arguments(call, Anchor::Incoming, &mut operands)?;
            let op = Op::plain_call(self.callee(call, Mnemonic::Jmp, target));
            let op = self.operations.ops.push(op);
            self.push(op, &operands, RegSet::EMPTY, flags);
            return Ok(());
        }
        let (mut results, mut implicit) = (Results::default(), Operands::new());
        let mut x87 = SmallVec::<[Source; 2]>::new();
        for &value in self.f.operands(ret) {
            match results.next(self.f.ty(value))? {
                Some(_) if self.f.is_undefined(value) => {}
                Some(reg) => {
                    let vreg = self.extended(&self.context.signature.result, value);
                    implicit.push(Operand::read(vreg).fixed(reg));
                }
                None => x87.push(self.x87_source(value)),
            }
        }
        for &source in x87.iter().rev() {
            self.emit(Mnemonic::Fld, &[(source, 10)]);
        }
        if let Some(index) = sret_index(self.context.signature).filter(|_| implicit.is_empty()) {
            implicit.push(Operand::read(self.reg(self.f.params()[index])).fixed(RAX));
        }
        let keeps_upper_halves = self.any_is_wide(self.f.operands(ret));
        self.add(Op::Return { keeps_upper_halves }, &implicit, InstFlags::empty());
        Ok(())
    }

    /// A required tail call has our own prototype, so its arguments fit where ours were. Those were
    /// all loaded on entry, unless they are `byval` or variadic and so stay where they are.
    fn fits_tail_call(&self, callee: &Signature, is_required: bool) -> bool {
        let mut arguments = Arguments::default();
        let mut places =
            callee.params.iter().map(|it| arguments.next(&self.context.module.types, it));
        is_required || places.all(|place| matches!(place, Passing::Reg(_)))
    }
}
