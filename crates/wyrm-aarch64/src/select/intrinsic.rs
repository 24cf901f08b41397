//! Intrinsics that reach selection, and what touches the stack pointer or the thread pointer.

use wyrm_codegen::Error;
use wyrm_codegen::mir::{InstFlags, Operand};
use wyrm_codegen::registers::Class;
use wyrm_codegen::symbols::Symbols;
use wyrm_ir::{Intrinsic, TlsModel, Value};

use super::build::{Arg, args};
use super::float::direct_forms;
use super::memory::Address;
use super::{Selector, size_of_type};
use crate::abi::{self, FP, SP, number};
use crate::encoding::names::{THREAD_POINTER, VIRTUAL_COUNTER};
use crate::encoding::{Extend, Form, bitmask};
use crate::op::{Anchor, Constant, Op};

/// The operands of `brk` that debuggers and the kernel know.
const BREAKPOINT: i32 = 0xf000;
const FAILED_CHECK: i32 = 0x5500;

impl Selector<'_> {
    pub(super) fn intrinsic(&mut self, value: Value) -> Result<(), Error> {
        use Intrinsic::*;
        let inst = &self.f[value];
        let Some(intrinsic) = inst.intrinsic() else { return Err(self.cannot_select(value)) };
        match intrinsic {
            LifetimeStart | LifetimeEnd | VaEnd => {}
            SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow
            | UMulOverflow => self.with_overflow(value, intrinsic),
            Abs => self.absolute(value),
            ByteSwap | BitReverse | Ctlz | Cttz | Ctpop => self.count_or_reverse(value, intrinsic),
            Fshl | Fshr => self.funnel_shift(value, intrinsic == Fshl),
            WideAdd | WideSub | WideULess | WideSLess | WideUMul | WideSMul => {
                self.wide(value, intrinsic)
            }
            _ if let Some([form, _]) = direct_forms(intrinsic) => {
                self.apply(value, form, size_of_type(inst.ty))
            }
            WideCmpXchg => self.compare_exchange_pair(value),
            CopySign => self.copy_sign(value),
            Fma | FMulAdd => self.fused_multiply_add(value),
            VaStart => self.va_start(inst.arg(0)),
            VaCopy => self.va_copy(inst.args()),
            StackSave => {
                self.stack.is_eager = true;
                self.define(value, Form::AddImm, 3, args![number(SP), 0]);
            }
            StackRestore => {
                let saved = self.reg(inst.arg(0));
                self.emit(Form::AddImm, 3, args![number(SP), saved, 0]);
            }
            FrameAddress | ReturnAddress => self.walk_frames(value, intrinsic == ReturnAddress)?,
            ThreadLocalAddress => self.thread_local_address(value),
            ThreadPointer => self.define(value, Form::Mrs, 3, args![i32::from(THREAD_POINTER)]),
            ReadCycleCounter => self.define(value, Form::Mrs, 3, args![i32::from(VIRTUAL_COUNTER)]),
            Prefetch => self.prefetch(value),
            Trap => self.emit(Form::Brk, 0, args![1]),
            DebugTrap => self.emit(Form::Brk, 0, args![BREAKPOINT]),
            UbsanTrap => self.emit(
                Form::Brk,
                0,
                args![FAILED_CHECK | self.f.as_u64(inst.arg(0)).unwrap_or(0) as i32],
            ),
            _ => return Err(self.cannot_select(value)),
        }
        Ok(())
    }

    pub(super) fn dynamic_alloca(&mut self, value: Value) -> Result<(), Error> {
        let (inst, stack_align) = (&self.f[value], abi::STACK_ALIGN.bytes());
        let align = self.dynamic_align(value, abi::STACK_ALIGN)?;
        let round_down = |this: &mut Self, x, align: u64| {
            this.int(
                Form::AndImm,
                3,
                args![x, bitmask(align.wrapping_neg(), 3).unwrap_or_default()],
            )
        };
        let terms = args![self.reg(inst.arg(0)), self.number(align - 1)];
        let padded = self.int(Form::Add, 3, terms);
        let size = round_down(self, padded, stack_align);
        let size = Arg::Read(size, Extend::NONE.by(0));
        if self.operations.probes_stack {
            let bottom = self.int(Form::SubExt, 3, args![number(SP), size]);
            self.add(Op::ProbeStack, &[Operand::read(bottom)], InstFlags::USES_FRAME);
        } else {
            self.emit(Form::SubExt, 3, args![number(SP), number(SP), size]);
        }
        let (start, slack) = (self.temporary(Class::Int), (align - stack_align) as i32);
        self.add(
            Op::Constant(Constant::InFrame(Anchor::AboveOutgoing, slack)),
            &[Operand::write(start)],
            InstFlags::USES_FRAME,
        );
        let result = if slack == 0 { start } else { round_down(self, start, align) };
        self.finish_as(value, result);
        Ok(())
    }

    /// Follows the chain of frame records, each of which is a frame pointer and a return address.
    fn walk_frames(&mut self, value: Value, wants_return_address: bool) -> Result<(), Error> {
        let depth = self.frame_depth(value)?;
        (self.operations.has_frame_pointer, self.selection.stack.is_eager) = (true, true);
        let mut current = self.int(Form::Mov, 3, args![number(FP)]);
        for offset in (0..depth).map(|_| 0).chain(wants_return_address.then_some(8)) {
            let address = Address::Based(current, offset);
            current = self.temporary(Class::Int);
            self.load_bytes(current, 3, address);
        }
        if wants_return_address {
            let operands = [Operand::write(self.vreg(value)), Operand::read(current)];
            self.add(Op::StripSignature, &operands, InstFlags::USES_FRAME);
        } else {
            self.finish_as(value, current);
        }
        Ok(())
    }

    fn thread_local_address(&mut self, value: Value) {
        let (operand, result) = (self.f[value].arg(0), self.vreg(value));
        let Some((global, model)) = self.thread_local(operand) else {
            let address = self.reg(operand);
            return self.copy_register(result, address);
        };
        let op = Op::ThreadLocal(Symbols::global(global), model);
        if model >= TlsModel::InitialExec {
            return self.add(op, &[Operand::write(result)], InstFlags::empty());
        }
        let op = self.operations.ops.push(op);
        self.stack.has_calls = true;
        self.push(
            op,
            &[Operand::write(result).fixed(abi::X0)],
            abi::X1.into(),
            InstFlags::USES_FRAME,
        );
    }

    /// The hint has the kind of access, the level of cache, and whether the data is used once.
    fn prefetch(&mut self, value: Value) {
        let operands = self.f.operands(value);
        let [is_write, locality, is_data] =
            [1, 2, 3].map(|index| self.f.as_u64(operands[index]).unwrap_or(0) as i32);
        if is_data != 0 {
            let policy = if locality == 0 { 1 } else { (3 - locality.min(3)) << 1 };
            let (base, offset) = match self.split_offset(operands[0]) {
                (base, offset @ 0..32768) if offset % 8 == 0 => (base, offset),
                _ => (operands[0], 0),
            };
            let base = self.reg(base);
            self.emit(Form::Prfm, 3, args![(is_write & 1) << 4 | policy, base, offset]);
        }
    }
}
