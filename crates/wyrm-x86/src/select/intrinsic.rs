//! Intrinsics that reach selection, and what touches the stack pointer or the thread pointer.

use wyrm_codegen::Error;
use wyrm_codegen::mir::{InstFlags, Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_codegen::symbols::Symbols;
use wyrm_ir::{Intrinsic, TlsModel, Value};

use super::Selector;
use super::build::{Extras, Source, immediate};
use super::float::rounding_mode;
use super::integer::overflow_condition;
use crate::abi::{self, RAX};
use crate::encoding::{Mnemonic, Modifier, Reg, Segment};
use crate::op::{Address, Anchor, Op};

impl Selector<'_> {
    pub(super) fn intrinsic(&mut self, value: Value) -> Result<(), Error> {
        use Intrinsic::*;
        let inst = &self.f[value];
        let Some(intrinsic) = inst.intrinsic() else { return Err(self.cannot_select(value)) };
        match intrinsic {
            LifetimeStart | LifetimeEnd | VaEnd => {}
            _ if let Some(overflow) = overflow_condition(intrinsic) => {
                self.with_overflow(value, intrinsic, overflow);
            }
            Abs => self.absolute(value),
            ByteSwap => self.byte_swap(value),
            Ctlz | Cttz | Ctpop => self.count_bits(value, intrinsic),
            Fshl | Fshr => self.funnel_shift(value, intrinsic == Fshl),
            FAbs => self.float_absolute(value),
            CopySign => self.copy_sign(value),
            Sqrt => self.square_root(value),
            Fma | FMulAdd => self.fused_multiply_add(value),
            _ if let Some(mode) = rounding_mode(intrinsic) => self.round(value, mode),
            VaStart => self.va_start(inst.arg(0))?,
            VaCopy => self.va_copy(inst.args())?,
            StackSave => {
                let result = self.vreg(value);
                self.stack.is_eager = true;
                self.emit(Mnemonic::Mov, &[(result.into(), 8), (Reg::RSP.into(), 8)]);
            }
            StackRestore => {
                let saved = self.reg_or_memory(inst.arg(0), 8);
                self.emit(Mnemonic::Mov, &[(Reg::RSP.into(), 8), (saved, 8)]);
            }
            FrameAddress | ReturnAddress => self.walk_frames(value, intrinsic == ReturnAddress)?,
            ThreadLocalAddress => self.thread_local_address(value),
            ThreadPointer => {
                let result = self.vreg(value);
                self.thread_pointer(result);
            }
            Prefetch => self.prefetch(value)?,
            Trap => self.emit(Mnemonic::Ud2, &[]),
            DebugTrap => self.emit(Mnemonic::Int3, &[]),
            UbsanTrap => {
                // A handler reads the kind of check from the displacement.
                let kind = self.f.as_u64(inst.arg(0)).unwrap_or(0) as i32;
                self.add(Op::CheckFailed(kind), &[], InstFlags::empty());
            }
            ReadCycleCounter => self.read_cycle_counter(value),
            WideAdd | WideSub | WideULess | WideSLess | WideCmpXchg | WideUMul | WideSMul => {
                self.wide(value, intrinsic)?
            }
            _ => return Err(self.cannot_select(value)),
        }
        Ok(())
    }

    pub(super) fn dynamic_alloca(&mut self, value: Value) -> Result<(), Error> {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let (stack_align, align) =
            (abi::STACK_ALIGN.bytes() as i64, self.dynamic_align(value, abi::STACK_ALIGN)? as i64);
        let slack = align - stack_align;
        let (size, padded) = (self.reg(inst.arg(0)), self.temporary(Class::Int));
        self.add_up(padded, Address::based(size, (slack + stack_align - 1) as i32), 8);
        let rounded = self.modified(
            Mnemonic::And,
            Class::Int,
            &[(padded.into(), 8), immediate(-stack_align)],
        );
        if self.operations.probes_stack {
            let operands =
                [Operand::write_early(self.temporary(Class::Int)), Operand::read(rounded)];
            self.add(Op::ProbeStack, &operands, InstFlags::USES_FRAME);
        } else {
            self.emit(Mnemonic::Sub, &[(Reg::RSP.into(), 8), (rounded.into(), 8)]);
        }
        let start = if slack == 0 { result } else { self.temporary(Class::Int) };
        self.add_up(start, Address::at(Anchor::AboveOutgoing, slack as i32), 8);
        if slack != 0 {
            self.modify(Mnemonic::And, result, &[(start.into(), 8), immediate(-align)]);
        }
        Ok(())
    }

    /// Follows the chain of frame pointers, each of which has a return address above it.
    fn walk_frames(&mut self, value: Value, wants_return_address: bool) -> Result<(), Error> {
        let (depth, result) = (self.frame_depth(value)?, self.vreg(value));
        let mut source = Source::Physical(Reg::RBP);
        if wants_return_address && depth == 0 {
            source = Address::at(Anchor::Incoming, -8).into();
        } else {
            self.operations.has_frame_pointer = true;
            for step in 1..=depth + u64::from(wants_return_address) {
                let frame = self.temporary(Class::Int);
                self.emit(Mnemonic::Mov, &[(frame.into(), 8), (source, 8)]);
                source = Address::based(frame, if step > depth { 8 } else { 0 }).into();
            }
        }
        self.emit(Mnemonic::Mov, &[(result.into(), 8), (source, 8)]);
        Ok(())
    }

    fn thread_local_address(&mut self, value: Value) {
        let (operand, result) = (self.f[value].arg(0), self.vreg(value));
        let Some((global, model)) = self.thread_local(operand) else {
            let address = self.reg(operand);
            return self.add_up(result, Address::based(address, 0), 8);
        };
        let symbol = Symbols::global(global);
        if model < TlsModel::InitialExec {
            let op = self.operations.ops.push(Op::ThreadLocalCall(symbol));
            self.stack.has_calls = true;
            let operands = [Operand::write(result).fixed(RAX)];
            return self.push(op, &operands, abi::CALLER_SAVED, InstFlags::USES_FRAME);
        }
        let thread = self.temporary(Class::Int);
        self.thread_pointer(thread);
        if model == TlsModel::LocalExec {
            let anchor = Anchor::Absolute(symbol, Modifier::TpOff);
            self.add_up(result, Address { anchor, ..Address::based(thread, 0) }, 8);
        } else {
            let offset = Address::at(Anchor::Symbol(symbol, Modifier::GotTpOff), 0);
            self.modify(Mnemonic::Add, result, &[(thread.into(), 8), (offset.into(), 8)]);
        }
    }

    /// The first word of a thread's control block is its own address.
    fn thread_pointer(&mut self, result: VReg) {
        let self_pointer = Address { segment: Some(Segment::Fs), ..Address::at(Anchor::None, 0) };
        self.emit(Mnemonic::Mov, &[(result.into(), 8), (self_pointer.into(), 8)]);
    }

    fn prefetch(&mut self, value: Value) -> Result<(), Error> {
        let &[pointer, _, locality, is_data] = self.f.operands(value) else {
            return Err(self.cannot_select(value));
        };
        if !self.f.is_zero(is_data) {
            let mnemonic = match self.f.as_u64(locality) {
                Some(0) => Mnemonic::Prefetchnta,
                Some(1) => Mnemonic::Prefetcht2,
                Some(2) => Mnemonic::Prefetcht1,
                _ => Mnemonic::Prefetcht0,
            };
            let memory = self.checked_address(pointer)?;
            self.emit(mnemonic, &[(memory.into(), 0)]);
        }
        Ok(())
    }

    fn read_cycle_counter(&mut self, value: Value) {
        let (low, high, result) =
            (self.temporary(Class::Int), self.temporary(Class::Int), self.vreg(value));
        let implicit = [Operand::write(low).fixed(RAX), Operand::write(high).fixed(abi::RDX)];
        self.emit_with(Mnemonic::Rdtsc, &[], Extras { implicit: &implicit, ..Extras::default() });
        let shifted = self.modified(Mnemonic::Shl, Class::Int, &[(high.into(), 8), immediate(32)]);
        self.modify(Mnemonic::Or, result, &[(low.into(), 8), (shifted.into(), 8)]);
    }
}
