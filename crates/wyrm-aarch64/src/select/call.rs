//! Calls, tail calls, returns and landing pads.

use wyrm_codegen::Error;
use wyrm_codegen::mir::{InstFlags, Operand, VReg};
use wyrm_codegen::queries::EXTENSIONS;
use wyrm_codegen::registers::Class;
use wyrm_codegen::symbols::Symbols;
use wyrm_ir::{FnFlags, InlineAsm, Opcode, Param, ParamFlags, Signature, TailKind, Type, Value};
use wyrm_object::SymbolId;

use super::build::Operands;
use super::memory::Address;
use super::{Selector, size_of_type};
use crate::abi::{self, Arguments, Passing, Results};
use crate::op::{Anchor, Op};

impl Selector<'_> {
    pub(super) fn call(&mut self, call: Value) -> Result<(), Error> {
        if let Some(asm) = self.f.as_inline_asm(self.f.callee(call)) {
            return self.barrier(call, asm).map_err(|error| error.at(&asm.origin));
        } else if self.f[call].tail_kind() == TailKind::MustTail {
            return Err(Error::unsupported("this `musttail` call"));
        }
        let (symbol, mut operands) = self.prepare_call(call, Anchor::Outgoing)?;
        let mut results = Results::default();
        for (ty, index) in self.result_types(self.f.ty(call)).into_iter().zip(0..) {
            operands.push(Operand::write(self.result(call, index)).fixed(results.next(ty)));
        }
        let is_unique = self.context.returns_twice || self.has_flag(call, FnFlags::NODUPLICATE);
        self.add_call(
            symbol,
            &operands,
            if is_unique { InstFlags::UNIQUE } else { InstFlags::empty() },
        );
        Ok(())
    }

    fn result(&mut self, call: Value, index: u32) -> VReg {
        if self.f.ty(call).is_aggregate() { self.member(call, index) } else { self.vreg(call) }
    }

    fn add_call(&mut self, symbol: Option<SymbolId>, operands: &[Operand], flags: InstFlags) {
        let op = self.operations.ops.push(Op::Call { symbol, is_tail: false });
        self.stack.has_calls = true;
        self.push(op, operands, abi::CALLER_SAVED, flags | InstFlags::USES_FRAME);
    }

    /// Calls a C library function that takes integers, for its effect.
    pub(super) fn call_library(&mut self, name: &str, arguments: &[VReg]) {
        let operand =
            |(&argument, number)| Operand::read(argument).fixed(abi::register(Class::Int, number));
        let operands: Operands = arguments.iter().zip(0..).map(operand).collect();
        let symbol = self.symbols.named(name.as_bytes());
        self.add_call(Some(symbol), &operands, InstFlags::empty());
    }

    /// Stores the arguments that go in the `area` on the stack. Returns the callee's symbol if it
    /// has one, and the operands that the call reads.
    fn prepare_call(
        &mut self,
        call: Value,
        area: Anchor,
    ) -> Result<(Option<SymbolId>, Operands), Error> {
        let (signature, callee, mut operands) =
            (self.signature_at(call), self.f.callee(call), Operands::new());
        if let Some(bundle) = signature.bundles.first() {
            return Err(Error::unsupported(format!("the operand bundle `{}`", bundle.tag)));
        }
        let symbol = if self.f.opcode(callee) == Opcode::Library {
            let name = self.f.library_name(callee);
            Some(self.symbols.named(name.as_bytes()))
        } else {
            self.f.direct_callee(call).map(Symbols::global)
        };
        if symbol.is_none() {
            let target = Operand::read(self.reg(callee));
            operands.push(if area == Anchor::Incoming {
                target.fixed(abi::TAIL_TARGET)
            } else {
                target
            });
        }
        let arguments = Arguments::of(signature)?;
        for ((param, &value), &place) in
            signature.params.iter().zip(self.f.arguments(call)).zip(&arguments.places)
        {
            if self.f.is_undefined(value) && !param.attrs.flags.intersects(EXTENSIONS) {
                continue;
            }
            let (vreg, size) = self.extended(param, value);
            match place {
                Passing::Reg(reg) => operands.push(Operand::read(vreg).fixed(reg)),
                Passing::Stack(offset) => {
                    self.store_bytes(Address::InFrame(area, offset), size, vreg)
                }
            }
        }
        if area == Anchor::Outgoing {
            self.stack.outgoing = self.stack.outgoing.max(arguments.stack_size as u64);
        }
        Ok((symbol, operands))
    }

    /// The register to pass or return `value` from, and its size. A `bool` fills at least a byte.
    fn extended(&mut self, param: &Param, value: Value) -> (VReg, u8) {
        let ty = self.f.ty(value);
        let is_extended = ty == Type::I1
            || ty.is_int() && ty.bits() < 32 && param.attrs.flags.intersects(EXTENSIONS);
        let vreg = match is_extended {
            true => self.widened(value, param.attrs.flags.contains(ParamFlags::SIGNEXT)),
            false => self.reg_to_copy(value),
        };
        (vreg, size_of_type(ty))
    }

    pub(super) fn ret(&mut self, ret: Value) -> Result<(), Error> {
        // A required tail call has our own prototype, so its arguments fit where ours were.
        let fits = |callee: &Signature, is_required| {
            is_required || Arguments::of(callee).is_ok_and(|it| it.stack_size == 0)
        };
        if let Some(position) = self.tail_call_before(ret, fits) {
            let call = self.f.insts(self.block)[position];
            self.position = position;
            self.begin(call);
            let (symbol, operands) = self.prepare_call(call, Anchor::Incoming)?;
            self.add(Op::Call { symbol, is_tail: true }, &operands, InstFlags::empty());
            return Ok(());
        }
        let (mut results, mut operands) = (Results::default(), Operands::new());
        for &value in self.f.operands(ret) {
            let reg = results.next(self.f.ty(value));
            if !self.f.is_undefined(value) {
                operands.push(
                    Operand::read(self.extended(&self.context.signature.result, value).0)
                        .fixed(reg),
                );
            }
        }
        self.add(Op::Return, &operands, InstFlags::empty());
        Ok(())
    }

    /// The unwinder leaves the exception and its selector in the first two registers.
    pub(super) fn landing_pad(&mut self, pad: Value) {
        let operands = [(0, abi::X0), (1, abi::X1)]
            .map(|(index, reg)| Operand::write(self.member(pad, index)).fixed(reg));
        self.add(Op::Silent, &operands, InstFlags::SILENT);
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
                None => self.add(Op::Silent, &[Operand::write(result)], InstFlags::SILENT),
            }
        }
        Ok(())
    }
}
