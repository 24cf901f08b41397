//! Intrinsics that reach selection, and what touches the stack pointer or the thread pointer.

use wyrm_codegen::Error;
use wyrm_codegen::calls::{Convention, Linkage};
use wyrm_codegen::frame::Anchor;
use wyrm_codegen::mir::{InstFlags, Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_codegen::symbols::Symbols;
use wyrm_ir::{Intrinsic, TlsModel, Type, Value};

use super::Selector;
use super::build::{ZERO, args};
use super::float::rounding;
use super::memory::Address;
use crate::abi::{self, FP};
use crate::encoding::{Form, Rounding, SP, TP, is_small};
use crate::op::{Constant, Op};

const CYCLE: i32 = 0xc00;

impl Selector<'_> {
    pub(super) fn intrinsic(&mut self, value: Value) -> Result<(), Error> {
        use Intrinsic::*;
        let inst = &self.f[value];
        let Some(intrinsic) = inst.intrinsic() else { return Err(self.cannot_select(value)) };
        match intrinsic {
            LifetimeStart | LifetimeEnd | VaEnd | Prefetch => {}
            Abs => self.absolute(value),
            ByteSwap | Ctlz | Cttz | Ctpop => self.count_or_swap(value, intrinsic),
            Fshl | Fshr => self.rotate(value, intrinsic == Fshl),
            WideAdd | WideSub | WideULess | WideSLess | WideUMul | WideSMul => {
                return self.wide(value, intrinsic);
            }
            FAbs | Sqrt | CopySign | MinNum | MaxNum | MinimumNum | MaximumNum => {
                self.float_arithmetic(value)
            }
            Fma | FMulAdd => self.fused_multiply_add(value),
            _ if let Some(mode) = rounding(intrinsic) => self.round(value, mode),
            LRound | LlRound => self.round_to_integer(value, Rounding::NearestAway),
            LRint | LlRint => self.round_to_integer(value, Rounding::Dynamic),
            VaStart => self.va_start(inst.arg(0)),
            VaCopy => self.copy(inst.arg(0), inst.arg(1), &[(0, 8)]),
            StackSave => {
                self.stack.is_eager = true;
                self.define(value, Form::Addi, args![SP]);
            }
            StackRestore => {
                let saved = self.reg(inst.arg(0));
                self.emit(Form::Addi, args![SP, saved]);
            }
            FrameAddress | ReturnAddress => self.walk_frames(value, intrinsic == ReturnAddress)?,
            ThreadLocalAddress => self.thread_local_address(value),
            ThreadPointer => self.define(value, Form::Addi, args![TP]),
            ReadCycleCounter => self.define(value, Form::Csrrs, args![CYCLE, ZERO]),
            Trap | UbsanTrap => self.emit(Form::Unimp, []),
            DebugTrap => self.emit(Form::Ebreak, []),
            _ => return Err(self.cannot_select(value)),
        }
        Ok(())
    }

    fn round_down(&mut self, x: VReg, align: u64) -> VReg {
        let mask = -(align as i64);
        if is_small(mask) {
            return self.int(Form::Andi, args![x, mask as i32]);
        }
        let mask = self.number(mask);
        self.int(Form::And, args![x, mask])
    }

    pub(super) fn dynamic_alloca(&mut self, value: Value) -> Result<(), Error> {
        let (inst, stack_align) = (&self.f[value], abi::STACK_ALIGN.bytes());
        let align = self.dynamic_align(value, abi::STACK_ALIGN)?;
        let terms = args![self.reg(inst.arg(0)), self.number(align as i64 - 1)];
        let padded = self.int(Form::Add, terms);
        let size = self.round_down(padded, stack_align);
        if self.operations.probes_stack {
            let end = self.int(Form::Sub, args![SP, size]);
            self.add(Op::Probe, &[Operand::read(end)], InstFlags::USES_FRAME);
        } else {
            self.emit(Form::Sub, args![SP, SP, size]);
        }
        let (start, slack) = (self.temporary(Class::Int), (align - stack_align) as i32);
        let op = Op::Constant(Constant::InFrame(Anchor::AboveOutgoing, slack));
        self.add(op, &[Operand::write(start)], InstFlags::USES_FRAME);
        let result = if slack == 0 { start } else { self.round_down(start, align) };
        self.finish_as(value, result);
        Ok(())
    }

    /// Below what a frame pointer points to are the return address and the caller's frame pointer.
    fn walk_frames(&mut self, value: Value, wants_return_address: bool) -> Result<(), Error> {
        let depth = self.frame_depth(value)?;
        (self.operations.has_frame_pointer, self.selection.stack.is_eager) = (true, true);
        let mut current = self.int(Form::Addi, args![FP]);
        for offset in (0..depth).map(|_| -16).chain(wants_return_address.then_some(-8)) {
            let address = Address::based(current, offset);
            current = self.temporary(Class::Int);
            self.load_to(current, Form::Ld, address);
        }
        self.finish_as(value, current);
        Ok(())
    }

    fn thread_local_address(&mut self, value: Value) {
        let (operand, result) = (self.f[value].arg(0), self.vreg(value));
        let Some((global, model)) = self.thread_local(operand) else {
            let address = self.reg(operand);
            return self.transfer(result, address, Type::PTR);
        };
        let is_static = model >= TlsModel::InitialExec;
        let made = if is_static { result } else { self.temporary(Class::Int) };
        self.add(
            Op::ThreadLocal(Symbols::global(global), model),
            &[Operand::write(made)],
            InstFlags::empty(),
        );
        if !is_static {
            let symbol = Some(self.symbols.named(b"__tls_get_addr"));
            let (op, clobbers) =
                (self.operation(Linkage::Call { symbol, is_tail: false }), self.caller_saved());
            let operands =
                [Operand::read(made), Operand::write(result)].map(|it| it.fixed(abi::A0));
            self.stack.has_calls = true;
            self.push(op, &operands, clobbers, InstFlags::USES_FRAME);
        }
    }
}
